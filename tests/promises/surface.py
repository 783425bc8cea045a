"""The names that programs rely on. To promise new ones: python -m tests.promises.surface"""

import inspect
from pathlib import Path
from typing import get_args

import click
from pydantic import BaseModel

import engine
from engine.cli.main import COMMANDS, main
from engine.cli.notebook import NOTEBOOKS
from engine.memory.tools import TOOLS, VISITS_TOOL
from engine.presets import PRESETS, RELEASED, preset_templates
from engine.prompts import shipped_marks
from events.payload import PAYLOAD_TYPES
from tests.support.reference import settings_tables

PROMISED = Path(__file__).with_name("surface.txt")


def surface():
    for name in COMMANDS:
        yield from _command(name, main.get_command(None, name))
    for heading, section in settings_tables():
        yield from (f"setting {heading}.{key}" for key in _keys(section))
    for name, payload in PAYLOAD_TYPES.items():
        if payload.__module__.startswith("events."):
            yield from (f"event {name} {field}" for field in ["", *_keys(payload)])
    for tool in (*TOOLS, VISITS_TOOL):
        yield from (f"tool {tool.name} {argument}" for argument in ["", *tool.parameters["properties"]])
    for preset in PRESETS:
        yield f"preset {preset}"
        yield from (f"template {name}" for name in preset_templates(preset))
    yield from (f"notebook {name}" for name in NOTEBOOKS)
    yield from (f"python engine.{name}" for name in engine.__all__)
    for name, method in inspect.getmembers(engine.Watchbook, inspect.isfunction):
        if name == "__init__" or not name.startswith("_"):
            parameters = inspect.signature(method).parameters.values()
            yield from (
                f"python Watchbook.{name} {each.name} {each.kind.name.lower()}" for each in parameters
            )


def _keys(model):
    """With those of the tables and records within, such as watch_for.hours."""
    for key, field in model.model_fields.items():
        yield key
        for inner in _models_in(field.annotation):
            yield from (f"{key}.{each}" for each in _keys(inner))


def _models_in(annotation):
    if inner := get_args(annotation):
        return [model for each in inner for model in _models_in(each)]
    return [annotation] if isinstance(annotation, type) and issubclass(annotation, BaseModel) else []


def _command(name, command):
    yield f"command {name}"
    for word, each in getattr(command, "commands", {}).items():
        yield from _command(f"{name} {word}", each)
    for option in (each for each in command.params if isinstance(each, click.Option)):
        yield from (f"command {name} {flag}" for flag in [*option.opts, *option.secondary_opts])


def present():
    return {line.strip() for line in surface()}


def promised():
    return set(PROMISED.read_text().splitlines())


if __name__ == "__main__":
    PROMISED.write_text("\n".join(sorted(promised() | present())) + "\n")
    RELEASED.write_text("\n".join(sorted(shipped_marks())) + "\n")
