"""Runs another program with no shell and no terminal, and ends it and its children at a deadline."""

import os
import signal
import subprocess
import sys
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryFile

from events.deadlines import OutOfTime, under_its_own_deadline


@under_its_own_deadline()
def run_program(
    command: Sequence[str], folder: Path, environment: Mapping[str, str], seconds: float, given: str = ""
) -> subprocess.CompletedProcess[str]:
    # Files, not pipes: a child that stays behind would hold a pipe open.
    with TemporaryFile() as stdin, TemporaryFile() as stdout, TemporaryFile() as stderr:
        stdin.write(given.encode(errors="surrogateescape"))
        stdin.seek(0)
        process = subprocess.Popen(
            command,
            cwd=folder,
            env=environment,
            stdin=stdin,
            stdout=stdout,
            stderr=stderr,
            start_new_session=True,
        )
        try:
            status = process.wait(seconds)
        except subprocess.TimeoutExpired:
            raise OutOfTime from None
        finally:
            if process.poll() is None:
                _end(process)
        stdout.seek(0)
        stderr.seek(0)
        output, errors = (
            stdout.read().decode(errors="surrogateescape"),
            stderr.read().decode(errors="replace"),
        )
        return subprocess.CompletedProcess(command, status, output, errors)


def _end(process: subprocess.Popen[bytes]) -> None:
    if sys.platform != "win32":
        with suppress(OSError):
            os.killpg(process.pid, signal.SIGKILL)
    process.kill()
    process.wait()
