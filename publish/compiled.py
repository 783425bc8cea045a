"""Keeps compiled templates for the next process, as compiling them takes longer than a cycle's own work.

They are code, so they are never kept in a diary's folder, which may have come from somebody else. They go in
Jinja's temporary folder, which only this user can open.
"""

from contextlib import suppress

import jinja2
from jinja2.bccache import Bucket

_OPTIONS = ("autoescape", "trim_blocks", "lstrip_blocks", "keep_trailing_newline")
_in_this_process: dict[str, bytes] = {}


class CompiledTemplates(jinja2.BytecodeCache):
    """A folder that cannot be used, or a damaged file, costs only time."""

    def __init__(self, filters: str = "") -> None:
        """`filters` must change when any added filter does, as Jinja applies one to a constant as it compiles."""
        self._filters = filters

    def get_bucket(
        self, environment: jinja2.Environment, name: str, filename: str | None, source: str
    ) -> Bucket:
        options = [getattr(environment, option) for option in _OPTIONS]
        guarded = sorted(getattr(environment, "intercepted_binops", ()))
        made_from = repr([jinja2.__version__, self._filters, options, guarded, source])
        return super().get_bucket(environment, f"{type(environment).__name__} {name}", filename, made_from)

    def load_bytecode(self, bucket: Bucket) -> None:
        bucket.bytecode_from_string(_in_this_process.get(bucket.key, b""))
        if bucket.code is None:
            with suppress(Exception):  # a damaged file can raise anything
                _folder().load_bytecode(bucket)

    def dump_bytecode(self, bucket: Bucket) -> None:
        _in_this_process[bucket.key] = bucket.bytecode_to_string()
        with suppress(OSError, RuntimeError):
            _folder().dump_bytecode(bucket)


def _folder() -> jinja2.FileSystemBytecodeCache:
    """Made for each use, as that is when Jinja checks who owns the folder."""
    return jinja2.FileSystemBytecodeCache(pattern="watchbook-%s")
