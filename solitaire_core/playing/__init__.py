"""Players: strategies at work on one deal at a time."""
