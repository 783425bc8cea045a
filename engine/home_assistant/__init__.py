"""Shows the diary in Home Assistant, and takes its button, notes and readings."""
