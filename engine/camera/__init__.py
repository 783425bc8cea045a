"""Live cameras: a picture now, and footage as it arrives. Appends no events.

Whatever talks to a camera runs in a child process (`reader`), which can always be killed, takes its memory
with it, and has no way to print.
"""

from engine.camera.interface import Camera, CameraError, Feed, Gap, Glance, Onlooker, Shot
from engine.camera.opening import open_camera
from engine.camera.source import secrets_of

__all__ = ["Camera", "CameraError", "Feed", "Gap", "Glance", "Onlooker", "Shot", "open_camera", "secrets_of"]
