"""Reads the files that owners edit."""

import tomllib
from pathlib import Path
from typing import Any

from events.errors import WatchbookError

MAX_BYTES = 256_000


def read_text(path: Path) -> str:
    if path.stat().st_size > MAX_BYTES:
        raise WatchbookError(f"{path} is larger than the limit of {MAX_BYTES // 1000} kB.")
    try:
        return path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError as error:
        line = error.object[: error.start].count(b"\n") + 1
        raise WatchbookError(f"{path}, line {line}: this is not UTF-8 text. Save it as UTF-8.") from None


def parse_toml(text: str, name: object) -> dict[str, Any]:
    try:
        return tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        raise WatchbookError(
            f'{name} is not valid TOML: {error}. Text needs straight quotes, as in name = "Rusty"; '
            "true and false are in lower case; and a path with backslashes needs 'single quotes'."
        ) from None
    except RecursionError:
        raise WatchbookError(f"{name} is nested too deeply.") from None
