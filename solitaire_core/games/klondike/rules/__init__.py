"""Klondike's numbered rules."""
