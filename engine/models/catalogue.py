"""Reads catalogue.toml, the only place that names particular models."""

import tomllib
from functools import cache
from importlib.resources import files
from typing import Any


@cache
def catalogue() -> dict[str, Any]:
    return tomllib.loads(files("engine.models").joinpath("catalogue.toml").read_text(encoding="utf-8"))
