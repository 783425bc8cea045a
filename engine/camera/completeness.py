"""Whether a file's own structure says that its writer has finished."""

import os
from pathlib import Path
from typing import BinaryIO

_MATROSKA, _SEGMENT = bytes.fromhex("1a45dfa3"), bytes.fromhex("18538067")
_MAX_BOXES = 64


def looks_finished(path: Path) -> bool:
    """False also for formats that cannot say, such as TS and fragmented MP4."""
    with path.open("rb") as file:
        head = file.read(256)
        size = file.seek(0, os.SEEK_END)
        file.seek(max(0, size - 64))
        tail = file.read()
        if head.startswith(b"\xff\xd8"):
            return path.suffix.lower() in (".jpg", ".jpeg") and tail.rstrip(b"\0\r\n").endswith(b"\xff\xd9")
        if head.startswith(b"\x89PNG"):
            return tail[-8:-4] == b"IEND"
        if head.startswith(b"RIFF"):  # WebP and AVI
            return int.from_bytes(head[4:8], "little") + 8 == size
        if head.startswith(_MATROSKA) and (at := head.find(_SEGMENT) + 4) > 4:
            return at + 8 + int.from_bytes(head[at + 1 : at + 8]) == size
        return head[4:8] == b"ftyp" and _has_whole_boxes(file, size)


def _has_whole_boxes(file: BinaryIO, size: int) -> bool:
    at = 0
    names: list[bytes] = []
    while at < size and len(names) < _MAX_BOXES:
        file.seek(at)
        header = file.read(16)
        length = int.from_bytes(header[:4])
        length = int.from_bytes(header[8:]) if length == 1 else length
        if length < 8:
            return False
        at += length
        names.append(header[4:8])
    return at == size and b"moov" in names and b"mdat" in names and b"moof" not in names
