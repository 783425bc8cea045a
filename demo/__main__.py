"""Makes a diary as an owner would, of the footage given or of a sample, and says what to look at."""

import json
import shlex
import subprocess
import sys
from collections.abc import Mapping
from datetime import datetime, timedelta
from pathlib import Path
from typing import Any

import tomlkit

from demo import hens, street

ROOT = Path(__file__).parents[1]
SAMPLES = ROOT / ".venv" / "sample"

ABOUT_MODELS = """
Embedded models are small, so their entries are short and plain. Larger models write far better.
To switch, put a key such as GROQ_API_KEY in {diary}/.env and name that provider's
models under [models] in diary.toml, or run Ollama or llama-server. See docs/models.md.
"""


def watchbook(*words: object, quietly: bool = False) -> str:
    command = [sys.executable, "-m", "engine", *map(str, words)]
    done = subprocess.run(command, stdout=subprocess.PIPE if quietly else None, text=True, check=False)
    if done.returncode:
        sys.exit(done.returncode)
    return done.stdout


def settings_of(diary: Path) -> tomlkit.TOMLDocument:
    path = diary / "diary.toml"
    return tomlkit.parse(path.read_text(encoding="utf-8") if path.exists() else "")


def make(diary: Path, preset: str, changes: Mapping[str, Mapping[str, Any]]) -> None:
    if settings_of(diary):
        return
    watchbook("init", diary, "--yes", "--preset", preset)
    settings = settings_of(diary)
    for table, values in changes.items():
        settings.setdefault(table, {}).update(values)
    settings.setdefault("site", {})["all_frames"] = True  # readers may see every frame behind an entry
    (diary / "diary.toml").write_text(tomlkit.dumps(settings), encoding="utf-8")


def tell_the_hens(diary: Path, stills: Path) -> None:
    make(diary, "coop", hens.SETTINGS)
    roster = watchbook("subject", "list", "--json", "--diary", diary, quietly=True)
    for name in sorted(hens.HENS.keys() - {each["name"] for each in json.loads(roster)}):
        watchbook("subject", "add", name, "--looks", hens.HENS[name], "--diary", diary)
    print("\nFirst it learns the hens from pictures of other days. Then it tells the afternoon.", flush=True)
    watchbook("teach", stills / "lessons.csv", "--diary", diary)
    watchbook("replay", *(stills / name for name in hens.AFTERNOON), "--diary", diary)


def tell_a_sample(diary: Path) -> None:
    """A diary that is there already keeps to the sample that it began with."""
    if settings_of(diary).get("preset", "coop") == "coop" and hens.fetch_stills(SAMPLES / "coop"):
        tell_the_hens(diary, SAMPLES / "coop")
    elif clip := street.fetch_clip(SAMPLES):
        make(diary, "window", {})
        print("The sample carries no date, so the demo files it under yesterday lunchtime.", flush=True)
        yesterday = datetime.now().astimezone() - timedelta(days=1)
        watchbook("replay", clip, "--start", f"{yesterday:%Y-%m-%d}T12:30", "--diary", diary)
    else:
        sys.exit("No sample could be fetched. Give footage of your own: python3 start.py demo FOOTAGE")


def show(diary: Path) -> None:
    print("\nWho it saw:\n", flush=True)
    watchbook("visits", "--diary", diary)
    print("\nWhat it wrote:\n", flush=True)
    watchbook("entries", "--diary", diary)
    if json.loads(watchbook("held", "--json", "--diary", diary, quietly=True)):
        print("These drafts made too much up, so they are held back from the journal:\n", flush=True)
        watchbook("held", "--diary", diary)
    if settings_of(diary).get("models", {}).get("writer", "").startswith("local:"):
        print(ABOUT_MODELS.format(diary=diary))
    console = shlex.join([str(Path(sys.executable).with_name("watchbook")), "console", "--diary", str(diary)])
    print(f"To correct it, or to teach it more: {console}")
    print(f"Open {(diary / 'site' / 'index.html').as_uri()}")


def main(footage: list[str]) -> None:
    diary = ROOT / ("my-diary" if footage else "demo-diary")
    if footage:
        make(diary, "window", {})
        watchbook("replay", *footage, "--diary", diary)
    else:
        tell_a_sample(diary)
    show(diary)


if __name__ == "__main__":
    try:
        main(sys.argv[1:])
    except KeyboardInterrupt:
        sys.exit(130)
