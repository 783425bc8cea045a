"""Forks, rewrites, compares and chooses branches."""
