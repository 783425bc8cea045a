"""Counts who or what is there at a set time."""
