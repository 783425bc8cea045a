"""`observe`, `run`, `status` and `init` as a user runs them, on the real clock."""

import json
import os
import pty
import signal
import subprocess
import sys
import time
from contextlib import closing
from datetime import UTC, datetime, timedelta

import pytest

from engine.keyframes.likeness import same_picture
from engine.pipeline.live.engine import Engine
from engine.pipeline.live.reloading import open_live
from engine.pipeline.live.worker import Errand, Worker
from tests.support import clips
from tests.support.lab import TELLING, WATCHBOOK, Lab
from tests.support.streams import MediaServer


def until(condition):
    deadline = time.monotonic() + 90
    while not condition():
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.1)


def test_observe_is_one_whole_cycle_and_fails_without_a_fresh_picture(yard, server):
    lab = yard.lab
    assert (
        "160×96" in lab.run("observe", "--dry-run").stdout
        and not server.calls
        and not lab.events("cycle.began")
    )
    (entry,) = lab.json("observe")["entries"]
    assert entry["title"] in lab.site_text()
    lab.run("observe")
    assert "Nothing has changed" in lab.run("observe").stdout
    assert lab.json("observe", "--force")["entries"][0]["trigger"] == "request"
    yard.is_up = False
    assert "503" in lab.run("observe", "--force", fails=True).stderr
    grabs = yard.grabs
    assert len(lab.json("observe", "--force", "--reuse")["entries"]) == 1 and yard.grabs == grabs
    status = lab.json("status")
    assert (status["running"], status["last_cycle"]["result"]) == (False, "ok")
    assert [failure["step"] for failure in status["failures"]] == ["capture"]
    assert "calls of unknown price today" in lab.run("status").stdout


@pytest.mark.parametrize(("minutes", "is_reused"), [(29, True), (31, False)])
def test_a_capture_is_reused_for_half_an_hour(yard, minutes, is_reused):
    yard.now = datetime.now(UTC) - timedelta(minutes=minutes)
    yard.cycles("a")
    yard.visitor, grabs = "b", yard.grabs
    yard.lab.run("observe", "--force", "--reuse")
    first, second = (frame["signature"] for frame in yard.lab.payloads("frame.captured"))
    assert (yard.grabs == grabs, same_picture(first, second)) == (is_reused, is_reused)


def test_without_a_camera_the_commands_say_what_to_set(lab):
    for command in ("observe", "run", "record"):
        assert "[camera]" in lab.run(command, fails=True).stderr


def test_a_running_engine_writes_on_a_signal_or_a_second_observe_and_stops_cleanly(yard):
    yard.server.expect(*TELLING)
    lab = yard.lab
    lab.configure(schedule={"every_minutes": 0, "times": [f"{(time.gmtime().tm_hour + 12) % 24}:00"]})
    assert len(lab.run("run", "--dry-run").stdout.splitlines()) == 10
    engine = subprocess.Popen([*WATCHBOOK, "run", "--diary", lab.folder], stderr=subprocess.PIPE, text=True)
    try:
        until(lambda: (lab.folder / "site/index.html").exists())
        assert "already running" in lab.run("run", fails=True).stderr
        lab.run("status", "--check")
        engine.send_signal(signal.SIGUSR1)
        until(lambda: len(lab.events("cycle.ended")) == 2)
        (entry,) = lab.json("observe")["entries"]
        assert (entry["number"], entry["trigger"]) == (3, "request")
        engine.terminate()
        assert "Traceback" not in engine.communicate(timeout=60)[1] and engine.returncode == 0
    finally:
        engine.kill()
    assert "No engine is running" in lab.run("status", "--check", fails=True).stderr


def test_init_on_a_terminal_asks_shows_a_frame_and_keeps_the_password_out_of_the_settings(yard, tmp_path):
    folder, (terminal, side) = tmp_path / "new", pty.openpty()
    init = subprocess.Popen([*WATCHBOOK, "init", folder], stdin=side, stdout=side, stderr=side)
    answers = [
        f"http://admin:p@ss/w#rd:1@{yard.loopback.address}/snapshot.jpg",
        "n",
        *("The yard", "Mars/Olympus", "america/chicago", "29.96 N, 90.07 W", "us", "ollama", "eyes:8b", ""),
        "y",
    ]
    os.write(terminal, "".join(f"{answer}\n" for answer in answers).encode())
    shown = b""
    while b"watchbook run" not in shown:
        assert b"Traceback" not in shown and b"Error" not in shown, shown.decode()
        shown += os.read(terminal, 65536)
    assert init.wait(60) == 0 and "▀".encode() in shown and (folder / "test-frame.jpg").exists()
    settings = (folder / "diary.toml").read_text()
    assert "w#rd" not in settings and "p@ss/w#rd:1" in (folder / ".env").read_text()
    for line in ('timezone = "America/Chicago"', "longitude = -90.07", 'writer = "ollama:eyes:8b"'):
        assert line in settings
    assert "all_frames = true" in settings
    assert (
        json.loads(yard.lab.run("observe", "--dry-run", "--json", "--diary", folder).stdout)["width"] == 160
    )


def test_init_on_a_terminal_tries_the_camera_that_the_env_file_names(yard, tmp_path):
    folder, (terminal, side) = tmp_path / "new", pty.openpty()
    folder.mkdir()
    (folder / ".env").write_text(f"YOUTUBE_STREAM_URL=http://{yard.loopback.address}/snapshot.jpg\n")
    init = subprocess.Popen([*WATCHBOOK, "init", folder, "--preset", "street"], stdin=side, stdout=side)
    os.write(terminal, b"\n" * 5)
    shown = b""
    while b"Next: " not in shown or not shown.endswith(b"\n"):
        shown += os.read(terminal, 65536)
    assert init.wait(60) == 0 and "▀".encode() in shown and b"Camera:" not in shown
    assert b"Next: watchbook doctor" in shown and "[camera]" not in (folder / "diary.toml").read_text()


def test_a_worker_that_dies_does_not_end_the_watch_and_the_waiting_engine_loads_no_decoder(yard, server):
    server.expect(*TELLING)
    with open_live(yard.lab.folder) as diary:
        worker = Worker(diary)
        engine = Engine(diary, worker.perform)
        server.on_call = lambda _: worker._process.kill()
        engine.step()
        assert "crashed" in yard.alerts[0]
        server.on_call = lambda _: None
        worker.perform(Errand([], "timer"))
    assert len(yard.lab.entries()) == 1
    script = "import sys, engine.cli.run; print(*{'av', 'cv2', 'openai'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", script]).split() == []


def test_record_only_records_and_another_diary_replays_its_clips(lab, server, tmp_path):
    clips.write_clip(tmp_path / "loop.mp4", 8, [clips.Visit(1, 5)])
    with closing(MediaServer(tmp_path)) as media, media.publish("open/yard", tmp_path / "loop.mp4"):
        lab.configure(
            camera={"source": media.rtsp("open/yard", login=""), "record": "always", "clip_seconds": 2}
        )
        recorder = subprocess.Popen([*WATCHBOOK, "record", "--diary", lab.folder], stdout=subprocess.DEVNULL)
        try:
            until(lambda: len(list(lab.folder.glob("recordings/[!.]*"))) >= 2)
        finally:
            recorder.terminate()
        assert recorder.wait(60) == 0 and not server.calls
    stronger = Lab(tmp_path / "stronger", server)
    stronger.run("replay", lab.folder / "recordings")
    assert stronger.entries() and {scan["time_source"] for scan in stronger.payloads("footage.scanned")} == {
        "path"
    }
