import errno
import sqlite3
import subprocess
import sys

import pytest

from engine.cli.main import COMMANDS, TASKS
from engine.owner.failures import explain_failure

HEAVY = {"torch", "transformers", "cv2", "polars", "marimo", "altair", "datasette", "ray"}


def imported_by(*arguments):
    command = [sys.executable, "-X", "importtime", "-m", "engine", *arguments]
    result = subprocess.run(command, capture_output=True, text=True, check=True)
    return result.stdout, {line.rpartition("|")[2].strip() for line in result.stderr.splitlines()}


def test_help_groups_the_commands_by_task_and_imports_little():
    text, modules = imported_by("--help")
    assert [task for task in TASKS if f"\n{task}:\n" not in text] == []
    assert [name for name in COMMANDS if text.count(f"\n  {name} ") != 1] == []
    assert "click" in modules and not modules & {*HEAVY, "numpy", "pydantic", "av", "openai"}


def test_status_imports_nothing_that_sees_writes_or_sends(lab):
    with lab.open():
        pass
    text, modules = imported_by("status", "--diary", str(lab.folder))
    slow = {"numpy", "av", "cv2", "PIL", "openai", "groq", "httpx", "jinja2", "sqlite_utils", "babel", "tqdm"}
    assert "Last cycle: none" in text
    assert "pydantic" in modules and not modules & {*HEAVY, *slow}


@pytest.mark.parametrize("name", COMMANDS)
def test_each_command_has_help(lab, name):
    assert f"Usage: main {name} " in lab.run(name, "-h").stdout


def test_a_misspelt_command_gets_the_nearest(lab):
    assert "Did you mean 'replay'?" in lab.run("Replya", fails=True).stderr


def test_a_path_that_cannot_be_written_is_named_with_advice(lab, tmp_path):
    (tmp_path / "card").write_text("")
    said = lab.run("export", tmp_path / "card" / "out", fails=True).stderr
    assert str(tmp_path / "card") in said and "Check the path" in said and "Errno" not in said


def test_failures_of_the_machine_say_what_to_do(tmp_path):
    full = OSError(errno.ENOSPC, "No space left on device", "site/index.html")
    assert explain_failure(full).startswith("No space left on device: site/index.html. Make room")
    holder, waiter = (sqlite3.connect(tmp_path / "a.db", timeout=0) for _ in range(2))
    holder.execute("BEGIN EXCLUSIVE")
    with pytest.raises(sqlite3.DatabaseError) as locked:
        waiter.execute("BEGIN EXCLUSIVE")
    assert "Close any other program" in explain_failure(locked.value)
    holder.close()
    waiter.close()
