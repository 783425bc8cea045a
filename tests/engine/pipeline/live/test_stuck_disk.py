"""A full or read-only disk, with the refusals that SQLite and the system give on a real one."""

import errno
import os
import socket
import sqlite3
import threading
from contextlib import closing, suppress
from pathlib import Path

import pytest

from engine.cli import run
from engine.pipeline.alerts import notifying
from engine.pipeline.alerts.notifying import Alert
from events import database
from events.errors import WatchbookError


class Disk:
    """Refuses what needs room in the folder. SQLite's other ways of reading are the real ones."""

    def __init__(self, folder, monkeypatch, *, is_read_only):
        self.is_stuck = True
        connect, open_file = database.connect, os.open

        def refusing_connect(path, options):
            if self.is_stuck and path.parent == folder and options in ("mode=ro", "mode=rwc"):
                error = sqlite3.OperationalError("disk I/O error")
                error.sqlite_errorcode = (
                    sqlite3.SQLITE_CANTOPEN if is_read_only else sqlite3.SQLITE_IOERR_SHMSIZE
                )
                raise error
            return connect(path, options)

        def refusing_open(path, flags, *rest, **options):
            is_a_mark_or_write_lock = Path(path) in (folder / ".alerted", folder / ".write.lock")
            if self.is_stuck and is_read_only and is_a_mark_or_write_lock:
                raise OSError(errno.EROFS, "Read-only file system", str(path))
            return open_file(path, flags, *rest, **options)

        monkeypatch.setattr(database, "connect", refusing_connect)
        monkeypatch.setattr(os, "open", refusing_open)


@pytest.fixture(params=["full", "read-only"])
def disk(request, yard, lab, monkeypatch, tmp_path):
    lab.tell("2025-06-01T09:00")
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    return Disk(lab.folder, monkeypatch, is_read_only=request.param == "read-only")


@pytest.mark.parametrize("is_outdated", [False, True])
def test_it_is_read_and_backed_up_to_another_disk(disk, lab, tmp_path, is_outdated):
    if is_outdated:
        with closing(sqlite3.connect(lab.folder / "diary.db")) as db, db:
            db.execute("UPDATE projection_schema SET fingerprint = 'of an older version'")
    lab.run("verify")
    lab.run("backup", tmp_path / "backup")
    lab.run("restore", tmp_path / "backup", tmp_path / "new")
    assert lab.json("entries", "--diary", tmp_path / "new") == lab.entries() != []


def test_observe_alerts_once_for_each_spell_and_never_advises_restoring(disk, lab, yard):
    for _ in range(2):
        said = lab.run("observe", fails=True).stderr
        assert "Nothing that was recorded is lost" in said and "estore" not in said
    assert len(yard.alerts) == 1
    disk.is_stuck = False
    lab.run("observe")
    disk.is_stuck = True
    lab.run("observe", fails=True)
    assert len(yard.alerts) == 2


def test_run_alerts_once_and_waits_for_the_disk(disk, lab, yard, monkeypatch):
    waits = []

    def sleep(seconds):
        waits.append(seconds)
        disk.is_stuck = len(waits) < 3

    def stop(_):
        raise KeyboardInterrupt

    monkeypatch.setattr(run, "time", type("Clock", (), {"sleep": staticmethod(sleep)}))
    monkeypatch.setattr(run.signal, "signal", lambda *_: None)
    monkeypatch.setattr(run.Engine, "step", stop)
    assert "Watching the" in lab.run("run").stderr and len(waits) == 3 and len(yard.alerts) == 1


def test_a_log_that_will_not_open_is_an_alert_too(lab, yard):
    lab.tell("2025-06-01T09:00")
    (lab.folder / "diary.db").write_bytes(b"")
    for command in ("run", "observe"):
        lab.run(command, fails=True)
    assert ["diary.db is empty" in alert for alert in yard.alerts] == [True]


def test_an_alert_server_that_drips_holds_up_nothing(lab, monkeypatch):
    done = threading.Event()

    def drip(listener):
        with suppress(OSError), listener.accept()[0] as connection:
            connection.sendall(b"HTTP/1.1 200 OK\r\ncontent-length: 1000000\r\n\r\n")
            while not done.wait(0.05):
                connection.sendall(b" ")

    monkeypatch.setattr(notifying, "_MOST_SECONDS", 0.3)
    with socket.create_server(("127.0.0.1", 0)) as listener:
        threading.Thread(target=drip, args=[listener], daemon=True).start()
        lab.configure(alerts={"urls": [f"json://127.0.0.1:{listener.getsockname()[1]}/"]})
        with lab.open() as diary:
            for complaint in ("did not answer within", "an earlier message"):
                with pytest.raises(WatchbookError, match=complaint):
                    notifying.notify(diary, Alert("test", "A fox."))
        done.set()
