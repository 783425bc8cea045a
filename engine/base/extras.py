"""How to add one of the package's extras, however Watchbook was installed."""

import shlex
import sys
from pathlib import Path


def install_command(extra: str) -> str:
    """It names this very Python, whose pip keeps the Watchbook that it has and fetches only what is missing."""
    root = Path(__file__).parents[2]
    is_a_clone = not (root / "engine" / "bundled").is_dir()
    wanted = ["-e", f"{root}[{extra}]"] if is_a_clone else [f"watchbook[{extra}]"]
    return shlex.join([sys.executable, "-m", "pip", "install", *wanted])
