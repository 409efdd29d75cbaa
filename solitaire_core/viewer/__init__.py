"""Showing a recorded game."""
