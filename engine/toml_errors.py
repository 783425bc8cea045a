"""Explains why a TOML file failed validation."""

import re
from difflib import get_close_matches
from typing import Any, get_args

from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails


def explain(error: ValidationError, model: type[BaseModel], source: object, text: str = "") -> str:
    """Names the line, the key and the cause. It never echoes a value, which could be a secret."""
    messages = []
    for fault in error.errors()[:10]:
        keys = [part for part in fault["loc"] if isinstance(part, str)]
        line = _line_of(keys, text)
        messages.append(f"{source}{f', line {line}' if line else ''}: {_cause(fault, model, keys)}")
    return "\n".join(messages)


def _cause(fault: ErrorDetails, model: type[BaseModel], keys: list[str]) -> str:
    name = ".".join(keys)
    if fault["type"] != "extra_forbidden":
        return f"{name}: {fault['msg'].removeprefix('Value error, ')}"
    beside = list(_table_at(model, keys[:-1]).model_fields)
    if near := get_close_matches(keys[-1].lower(), beside, n=1):
        return f"unknown key {name}. Did you mean {near[0]}?"
    for table in model.model_fields:
        inner = _table_at(model, [table])
        if inner is not model and (near := get_close_matches(keys[-1].lower(), inner.model_fields, 1, 0.85)):
            return f"unknown key {name}. Did you mean {near[0]}, under [{table}]?"
    return f"unknown key {name}. The keys here are {', '.join(beside)}."


def _table_at(model: type[BaseModel], keys: list[str]) -> type[BaseModel]:
    for key in keys:
        annotation: Any = model.model_fields[key].annotation if key in model.model_fields else None
        for candidate in (annotation, *get_args(annotation)):
            if isinstance(candidate, type) and issubclass(candidate, BaseModel):
                model = candidate
    return model


def _line_of(keys: list[str], text: str) -> int | None:
    table: list[str] = []
    best, best_depth = None, 0
    for number, line in enumerate(text.split("\n"), 1):
        if header := re.match(r"\s*\[+([\w.\"' -]+)\]", line):
            found = table = re.findall(r"[\w-]+", header[1])
        elif assignment := re.match(r"([\w.\"' \t-]+)=", line):
            found = table + re.findall(r"[\w-]+", assignment[1])
        else:
            continue
        depth = min(len(found), len(keys))
        if found[:depth] == keys[:depth] and depth > best_depth:
            best, best_depth = number, depth
    return best
