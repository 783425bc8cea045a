"""What a diary gives its readers: the same after any upgrade, though keys may be added."""

import json
import re
from pathlib import Path

FIXTURES = sorted(Path(__file__).parent.glob("format-*"))
COMMANDS = [
    "entries",
    "entries --branch dry",
    "held",
    "frames",
    "frames --seen",
    "visits",
    "state",
    "state --at 2025-06-02",
    "budget",
    "branch list",
    "why 2",
]


def readings(lab):
    lab.run("publish")
    site, feed = lab.folder / "site", lab.folder / "site/feed.xml"
    addresses = [
        path.relative_to(site) for path in site.rglob("*") if path.suffix in (".html", ".xml", ".txt")
    ]
    return {
        **{command: lab.json(*command.split()) for command in COMMANDS},
        "log": [json.loads(line) for line in lab.run("log", "--json").stdout.splitlines()],
        "addresses": dict.fromkeys(sorted(map(str, addresses)), True),
        "feed ids": re.findall("<id>(.*?)</id>", feed.read_text()) if feed.exists() else [],
    }


def recorded_readings(fixture):
    return json.loads((fixture / "readings.json").read_text())


def differences(old, new, where=""):
    if isinstance(old, dict) and isinstance(new, dict):
        for key, value in old.items():
            yield from differences(value, new.get(key, "<missing>"), f"{where}/{key}")
    elif isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
        for index, pair in enumerate(zip(old, new, strict=True)):
            yield from differences(*pair, f"{where}/{index}")
    elif old != new:
        yield f"{where}: {old!r} became {new!r}"
