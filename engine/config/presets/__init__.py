"""A preset is a folder here: settings.toml, and the templates that differ from those in common/."""

import tomllib
from pathlib import Path
from typing import Any

_HERE = Path(__file__).parent
RELEASED = _HERE / "released.txt"  # the hash of every template that a release has copied into diaries
DEFAULT_PRESET = "window"
PRESETS = sorted(path.parent.name for path in _HERE.glob("*/settings.toml"))
PURPOSES = {
    "system.j2": "Who the writer is",
    "write.j2": "The request for an entry",
    "directions.j2": "How to tell it; part of write.j2",
    "owner_notes.j2": "Your notes; part of write.j2",
    "variety.toml": "The styles and directions that variety draws",
    "example.j2": "Worked examples, for a small writer",
    "digest.j2": "The weekly digest",
    "news.j2": "An entry about the news",
    "redraft.j2": "A second draft",
    "polish.j2": "A rewording of the request",
    "describe.j2": "A frame's description",
    "detect.j2": "What is in a frame, if a vision model detects",
    "check.j2": "A chat checker's verdicts",
    "reflect.j2": "An entry's mood and photo",
    "summary.j2": "An entry's summary, for memory",
    "state.j2": "A keeper's records, as it is shown them",
    "sight.j2": "Who a keeper sees in each photo",
    "review.j2": "What an entry changes in a keeper's records",
    "consolidate.j2": "Merging a keeper's oldest notes",
    "lookout.j2": "Whether to alert you",
    "judge.j2": "Which of two branches' entries is better",
    "ask.j2": "The answer to `watchbook ask`",
}


def preset_named(name: str) -> str:
    if name.strip().lower() not in PRESETS:
        raise ValueError(f"there is no preset {name!r}; choose from {', '.join(PRESETS)}")
    return name.strip().lower()


def preset_settings(preset: str) -> dict[str, Any]:
    return tomllib.loads((_HERE / preset / "settings.toml").read_text(encoding="utf-8"))


def preset_templates(preset: str) -> dict[str, str]:
    """By name. Each is in force unless the diary's prompts/ holds an edited file of that name."""
    return {
        path.name: path.read_text(encoding="utf-8")
        for folder in ("common", preset)
        for path in sorted((_HERE / folder).iterdir())
        if path.name != "settings.toml"
    }
