"""Every kind of camera: how its `source` is written, and what reads it."""

from dataclasses import dataclass


@dataclass(frozen=True)
class CameraKind:
    name: str
    reader: str  # a module with `work(link) -> Message`, which only a reader process imports
    example: str = ""  # for messages
    schemes: tuple[str, ...] = ()
    hosts: str = ".*"  # a pattern; with `schemes`
    device: str | None = None  # a pattern for the whole source, whose last group to match is the address
    records: bool = True
    shuns_retries: bool = False  # it locks out those who ask often


FOLDER = CameraKind("folder", "engine.camera.reader.folder", "a folder")
WEB = CameraKind("http", "engine.camera.reader.web", "an http(s):// address", ("http", "https"))
FRIGATE = CameraKind(
    "frigate", "engine.camera.reader.frigate", "a frigate:// address", ("frigate", "frigates"), records=False
)
RESOLVER = "engine.camera.reader.pages"  # WEB's reader starts this one for a page.
YOUTUBE_HOSTS = r"(?:[\w-]+\.)*(?:youtube(?:-nocookie)?\.com|youtu\.be)"

# The first that fits is taken. What fits none is a folder.
KINDS = [
    CameraKind("rtsp", "engine.camera.reader.rtsp", "an rtsp:// address", ("rtsp", "rtsps")),
    CameraKind("youtube", WEB.reader, schemes=WEB.schemes, hosts=YOUTUBE_HOSTS, shuns_retries=True),
    WEB,
    FRIGATE,
    CameraKind(
        "usb",
        "engine.camera.reader.usb",
        "usb:0",
        device=r"usb(?::\s*(\d+))?|(/dev/(?:video|v4l/).*)",
        records=False,
    ),
    CameraKind("pi", "engine.camera.reader.pi", "pi", device=r"pi(?::\s*(\d))?"),
]


def examples() -> str:
    return f"{', '.join(kind.example for kind in KINDS if kind.example)} or {FOLDER.example}"
