"""What the house has reported."""
