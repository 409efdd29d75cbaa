"""Figures from tables of results, each with its interval."""
