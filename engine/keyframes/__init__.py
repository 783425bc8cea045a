"""Finds the moments that matter in a clip."""
