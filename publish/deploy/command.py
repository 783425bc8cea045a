"""Deploys by a command of the owner's."""

import os
import re
import shutil
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

from events.deadlines import OutOfTime
from events.errors import WatchbookError
from publish.deploy.mirror import finished_files
from publish.deploy.programs import run_program

_SECONDS = 900
_COLOURING = re.compile(r"\x1b\[[\d;?]*[A-Za-z]")


def program_of(command: Sequence[str], diary: Path, environment: Mapping[str, str]) -> str:
    name = os.path.expanduser(command[0].replace("{diary}", str(diary)))  # noqa: PTH111  pathlib drops "./"
    is_a_path = "/" in name or os.sep in name
    if not (found := shutil.which(diary / name if is_a_path else name, path=environment.get("PATH"))):
        raise WatchbookError(
            "The first item of `command` under [deploy] is no program that can be run. Install it, or give its "
            "path and make it executable. Each argument is an item of its own."
        )
    return str(Path(found).absolute())


def run_command(
    command: Sequence[str],
    site: Path,
    diary: Path,
    environment: Mapping[str, str],
    redact: Callable[[str], str],
) -> None:
    """It runs in the site's folder, so that a tool which uploads "." cannot upload the diary and its keys."""
    finished_files(site)
    program = program_of(command, diary, environment)
    arguments = [each.replace("{site}", str(site)).replace("{diary}", str(diary)) for each in command[1:]]
    name = Path(program).name
    try:
        done = run_program([program, *arguments], site, environment, _SECONDS)
    except OutOfTime:
        raise WatchbookError(
            f"{name} was stopped after {_SECONDS / 60:g} minutes. Try `command` under [deploy] by hand, in {site}."
        ) from None
    if done.returncode:
        said = _COLOURING.sub("", done.stderr.strip() or done.stdout)
        said = "".join(letter if letter.isprintable() else " " for letter in redact(said)[-2000:])
        said = " ".join(said.split())[-400:].rstrip(".") or "nothing"
        raise WatchbookError(
            f"{name} failed with status {done.returncode}, and said: {said}. Check `command` under [deploy]."
        )
