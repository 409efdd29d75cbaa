"""Strategies as values, and as users write them. Nothing here plays."""
