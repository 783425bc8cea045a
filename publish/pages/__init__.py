"""Which pages there are, and what goes on each. The templates say how it looks."""
