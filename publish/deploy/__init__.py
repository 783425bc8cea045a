"""Sends a built site to a folder or a host."""
