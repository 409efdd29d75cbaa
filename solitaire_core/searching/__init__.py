"""Searching a space of strategies with Optuna, and keeping the trials safe."""
