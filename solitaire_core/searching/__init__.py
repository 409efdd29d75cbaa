"""Searching for strategies. Nothing outside this folder imports Optuna."""
