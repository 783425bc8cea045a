"""Turns described frames into entries."""
