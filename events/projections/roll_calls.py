"""The roll calls that were taken."""
