"""Cameras by name. Every clip, frame, lesson and visit belongs to one."""

SOLE_CAMERA = "main"  # the one under [camera], which events from before there were others belong to


def camera_key(typed: str) -> str:
    """A camera's name as the log has it, whatever its letter case."""
    return " ".join(typed.lower().split())


def zone_key(name: str) -> str:
    """Frigate spells "nest box" as nest_box."""
    return camera_key(name.replace("_", " "))
