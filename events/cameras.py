"""Cameras by name. Every clip, frame, lesson and visit belongs to one."""

import unicodedata

from events.folding import name_key

SOLE_CAMERA = "main"  # the one under [camera], which events from before there were others belong to


def camera_key(typed: str) -> str:
    """A camera's name as the log has it, whatever its letter case, and however its accents were saved."""
    return " ".join(unicodedata.normalize("NFC", typed).lower().split())


def zone_key(name: str) -> str:
    """Frigate spells "nest box" as nest_box."""
    return name_key(name.replace("_", " "))
