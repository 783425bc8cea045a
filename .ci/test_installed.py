"""Proves that the tests which .ci/newest-python runs are run on the installed wheel."""

import shlex
import subprocess
import sys
import sysconfig
from importlib.metadata import version
from importlib.util import find_spec
from pathlib import Path

import engine
import events
import publish
from engine.base.bundled_files import bundled
from engine.base.extras import install_command

INSTALLED = Path(sysconfig.get_path("purelib"))


def test_the_packages_and_their_files_are_the_wheels():
    for package in engine, events, publish:
        assert Path(package.__file__).parent.parent == INSTALLED
    for folder in "notebooks", "datasette":
        assert bundled(folder).is_relative_to(INSTALLED / "engine")


def test_a_child_process_gets_the_wheel_too():
    found = subprocess.check_output(
        [sys.executable, "-c", "import engine; print(engine.__file__)"], text=True
    )
    assert Path(found.strip()).is_relative_to(INSTALLED)


def test_the_command_runs_without_the_local_extra():
    command = Path(sysconfig.get_path("scripts"), "watchbook")
    assert version("watchbook") in subprocess.check_output([command, "--version"], text=True)
    assert find_spec("torch") is None


def test_the_advice_for_adding_an_extra_needs_no_clone_and_no_registrys_watchbook():
    subprocess.run([*shlex.split(install_command("youtube")), "--dry-run", "--no-index"], check=True)
