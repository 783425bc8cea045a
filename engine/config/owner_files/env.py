"""Reads .env with dotenv's parser, and refuses the lines that dotenv would drop or garble."""

import io
import re
from collections import ChainMap
from collections.abc import Mapping
from pathlib import Path

from dotenv.parser import Binding, parse_stream

from engine.base.variables import VARIABLE
from engine.config.owner_files import MAX_BYTES, mistake, read_text, refuse_misnamed
from events.errors import WatchbookError

_WINDOWS_EXPORT = re.compile(r"^[ \t]*+(?:set[ \t]++(?!=)|\$env:)", re.IGNORECASE | re.MULTILINE)
_NAME = re.compile(r"[A-Za-z_][\w.-]*", re.ASCII)


def read_env(path: Path, environment: Mapping[str, str]) -> dict[str, str]:
    """Names count in any letter case. Of two values for one name the later counts, unless it is empty."""
    refuse_misnamed(path, "env", "env.txt", ".env.env")
    return _values_in(read_text(path), path, environment) if path.is_file() else {}


def env_with(path: Path, values: Mapping[str, str]) -> str:
    """The file's text with these set, or taken out if empty. Every other line stays as it is."""
    before, lines = read_text(path) if path.is_file() else "", []
    for binding in parse_stream(io.StringIO(before)):
        line = binding.original.string
        named = re.match(r"(\s*)(?:export\s+|set\s+|\$env:)?(\w+)\s*=", line, re.IGNORECASE)
        lines.append(named[1] if named and named[2].upper() in values else line)
    text = "".join(lines)
    text += "\n" * bool(text and not text.endswith("\n"))
    for name, value in values.items():
        if not (_NAME.fullmatch(name) and value.isprintable()):
            raise WatchbookError("That holds a line break or an invisible character. Type it again.")
        escaped = re.sub(r"['\\]", r"\\\g<0>", value)
        text += f"{name}='{escaped}'\n" * bool(value)  # nothing in single quotes is filled in
    read = _values_in(text, path, {})
    if len(text.encode()) > MAX_BYTES or any(read.get(name, "") != value for name, value in values.items()):
        raise WatchbookError(f"That cannot be kept in {path.name} as it was typed, so nothing was changed.")
    return text


def _values_in(text: str, path: Path, environment: Mapping[str, str]) -> dict[str, str]:
    saved: dict[str, str] = {}
    for binding in parse_stream(io.StringIO(_WINDOWS_EXPORT.sub("", text))):
        typed = binding.original.string
        spelt = typed.partition("=")[2].strip()
        if cause := _fault_in(binding, spelt):
            blank_lines = typed.removesuffix(typed.lstrip()).count("\n")
            raise mistake(path, binding.original.line + blank_lines, cause)
        if binding.key and (value := binding.value):
            value = value if spelt.startswith("'") else _filled(value, ChainMap({**environment}, saved))
            saved[binding.key] = saved[binding.key.upper()] = value
    return saved


def _filled(value: str, known: Mapping[str, str]) -> str:
    """What names no variable stays, as it may be part of a password."""
    return VARIABLE.sub(lambda variable: known.get(variable[1], variable[0]), value)


def _fault_in(binding: Binding, spelt: str) -> str | None:
    """`spelt` is all that follows the equals sign."""
    name, value, is_quoted = binding.key, binding.value, spelt.startswith(("'", '"'))
    if name is None and not binding.error:
        return None
    if name is None or value is None:
        return "write it as NAME=value, with any quotes in pairs, or start the line with # to switch it off."
    if not _NAME.fullmatch(name):
        return "a name holds only letters, digits and _, with no quotes. Type it again as NAME=value."
    if not is_quoted and value.startswith(tuple("“”„‘’«`")):
        return "these are not straight quotes. Remove them, or use 'straight ones'."
    if re.search("[\u200b\u200e\u200f\u2060\ufeff]", value):
        return "the value holds an invisible character, as text from a web page can. Type it again."
    if is_quoted and re.search(r"[\x00-\x1f]", value) and "-----BEGIN" not in value:
        return "keep the value on one line, and put it in 'single quotes' if it holds a backslash."
    comment = re.search(r"\s#(\S?)", binding.original.string)
    if not is_quoted and "PASS" in name.upper() and comment and comment[1]:
        return "a # after a space starts a comment. Put the password in 'single quotes'."
    return None
