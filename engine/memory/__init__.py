"""What the writer remembers, and how it is found again."""
