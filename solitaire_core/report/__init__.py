"""Reports: plots, words and templates, all from stored results. Nothing here plays a game."""
