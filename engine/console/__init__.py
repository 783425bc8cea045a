"""The owner's pages, for a phone. Every act is the function that its command calls."""
