"""Turns a diary into files for readers."""
