"""What the owner can say back to a diary."""
