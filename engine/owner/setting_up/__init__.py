"""What an owner types to set a diary up, and the changes to its files that follow."""
