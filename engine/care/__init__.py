"""Looks after a diary that runs unattended: status, checks, alerts and backups."""
