"""Everything that decides and appends, and the command line."""
