"""Watches every camera as its footage arrives, in a process of its own, whatever the diary is doing."""
