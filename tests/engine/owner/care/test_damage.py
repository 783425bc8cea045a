"""Damage stays small, and a backup restores."""

import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from engine.owner.care import backup as backing_up
from engine.owner.care.copying import scratch_in
from engine.pipeline.live.quota import keep_quota
from events.errors import DamagedDiary
from events.event import NewEvent
from events.frames import Frames
from events.leftovers import writing_in
from events.log import Log
from events.media import image_hash
from events.payloads.owner import NoteLeft
from events.verify import find_faults
from tests.support.clips import Visit, write_clip

_PAGE = 4096


@pytest.fixture
def backup(lab, tmp_path):
    """Of two entries, and before that of one."""
    for day in (1, 2):
        lab.tell(f"2025-06-0{day}T09:00")
        lab.run("backup", tmp_path / "backup")
    return tmp_path / "backup"


@pytest.fixture
def new(tmp_path):
    return tmp_path / "new"


def zero_page_of(folder, name):
    with closing(sqlite3.connect(folder / "diary.db")) as db:
        (page,) = db.execute("SELECT rootpage FROM sqlite_master WHERE name = ?", [name]).fetchone()
    with (folder / "diary.db").open("r+b") as file:
        file.seek((page - 1) * _PAGE)
        file.write(bytes(_PAGE))


def photos_in(folder):
    return sorted(folder.glob("media/*/*.jpg"))


def truncate(photo):
    photo.write_bytes(photo.read_bytes()[:700])


def is_whole(photo):
    return image_hash(photo.read_bytes()) == photo.stem


def entries_in(lab, folder):
    return lab.json("entries", "--diary", folder)


def everything_in(folder):
    return b"".join(path.read_bytes() for path in folder.rglob("*") if path.is_file())


either_harm = pytest.mark.parametrize("harm", [truncate, Path.unlink])


@pytest.mark.parametrize("table", ["events", "texts", "sqlite_master"])
def test_a_damaged_log_replaces_no_backup(lab, backup, new, table):
    before = lab.entries()
    if table == "sqlite_master":
        (lab.folder / "diary.db").write_bytes(bytes(_PAGE) + (lab.folder / "diary.db").read_bytes()[_PAGE:])
    else:
        zero_page_of(lab.folder, table)
    damaged = (lab.folder / "diary.db").read_bytes()
    for command in (["backup", backup], ["erase", new], ["rebuild"], ["verify", "--mend"]):
        assert "restore" in lab.run(*command, fails=True).stderr
    assert lab.json("verify", fails=True)["faults"] and (lab.folder / "diary.db").read_bytes() == damaged
    lab.run("restore", backup, new)
    assert entries_in(lab, new) == before


@pytest.mark.parametrize("part", ["entries_rows", "events_by_type", "projection_schema"])
def test_damage_beside_the_events_loses_nothing(lab, backup, new, part):
    lab.tell("2025-06-03T09:00")
    before = lab.entries()
    zero_page_of(lab.folder, part)
    assert "watchbook rebuild" in lab.run("verify", fails=True).stderr
    assert "every event was saved" in lab.run("backup", backup, fails=True).stderr
    zero_page_of(backup, part)
    lab.run("restore", backup, new)
    lab.run("rebuild")
    assert entries_in(lab, new) == lab.entries() == before and lab.json("verify")["faults"] == []


@pytest.mark.parametrize(
    "harm",
    [
        lambda folder: zero_page_of(folder, "events"),
        lambda folder: (folder / "diary.db").write_bytes(b""),
        lambda folder: truncate(folder / "diary.db"),
        lambda folder: (folder / "diary.db").unlink(),
    ],
)
def test_restore_falls_back_on_the_backup_before_and_the_next_backup_heals(lab, backup, new, harm):
    harm(backup)
    assert "backup before it was used" in lab.run("restore", backup, new, fails=True).stderr
    assert entries_in(lab, new) == lab.entries()[:1]
    lab.run("backup", backup)
    for source, count in ((backup, 2), (backup / "earlier", 1)):
        shutil.rmtree(new)
        lab.run("restore", source, new)
        assert len(entries_in(lab, new)) == count


def test_with_both_logs_damaged_nothing_is_restored(lab, backup, new):
    for folder in (backup, backup / "earlier"):
        zero_page_of(folder, "texts")
    assert "nothing was restored" in lab.run("restore", backup, new, fails=True).stderr
    assert not new.exists()


@pytest.mark.parametrize("moves", [0, 1])
def test_a_backup_stopped_as_it_swaps_its_logs_still_restores(lab, backup, new, monkeypatch, moves):
    lab.tell("2025-06-03T09:00")
    move, allowed = backing_up.move_database, iter(range(moves))

    def move_or_stop(*folders):
        if next(allowed, None) is None:
            raise KeyboardInterrupt
        move(*folders)

    monkeypatch.setattr(backing_up, "move_database", move_or_stop)
    lab.run("backup", backup, fails=True)
    lab.run("restore", backup, new)
    assert entries_in(lab, new) == lab.entries()[:2]


def test_no_part_of_a_backup_keeps_what_was_erased_or_deleted(lab, backup, new, tmp_path):
    words = lab.entries()[0]["title"].encode()
    shutil.copytree(backup / "earlier", backup / ".copying-killed00")
    shutil.copytree(lab.folder, tmp_path / ".copying-killed00" / "diary")
    for photo in photos_in(backup):
        shutil.copy(photo, photo.with_name(".killed00.part"))
    lab.run("withdraw", "frame", lab.events("frame.captured")[0]["position"], "--delete-image")
    lab.run("withdraw", "entry", 1)
    lab.run("backup", backup)
    assert len(list(backup.glob("media/*/*"))) == 1
    lab.run("restore", backup / "earlier", tmp_path / "old")
    assert entries_in(lab, tmp_path / "old") == lab.entries() and words in everything_in(backup)
    lab.run("erase", new)
    lab.run("backup", backup, "--diary", new)
    assert words not in everything_in(backup) and not list(tmp_path.rglob(".copying-*"))


def test_a_copy_or_write_that_is_under_way_is_no_leftover(lab, backup, new, tmp_path):
    part = photos_in(lab.folder)[0].with_name(".underway.part")
    with scratch_in(tmp_path) as scratch, writing_in(part.parent):
        part.touch()
        lab.run("restore", backup, new)
        lab.run("verify", "--mend")
        assert scratch.exists() and part.exists()
    lab.run("verify", "--mend")
    assert not part.exists()


@either_harm
def test_a_bad_photo_in_the_diary_is_named_and_all_else_is_saved(lab, backup, new, tmp_path, harm):
    harm(photo := photos_in(lab.folder)[0])
    assert "The backup is whole" in lab.run("backup", backup, fails=True).stderr
    assert all(map(is_whole, photos_in(backup))) and len(photos_in(backup)) == 2
    for command, copy in (("backup", tmp_path / "second"), ("erase", new)):
        assert photo.name in lab.run(command, copy, fails=True).stderr
        assert entries_in(lab, copy) == lab.entries() and list(map(is_whole, photos_in(copy))) == [True]
    lab.run("publish")
    lab.run("status")
    shutil.rmtree(lab.footage)
    lab.run("verify", "--from", tmp_path / "second", fails=True)
    lab.run("verify", "--from", backup)
    assert is_whole(photo)


@either_harm
def test_a_bad_photo_in_the_backup_is_named_and_the_next_backup_mends_it(lab, backup, new, harm):
    harm(photo := photos_in(backup)[0])
    assert photo.name in lab.run("restore", backup, new, fails=True).stderr
    assert entries_in(lab, new) == lab.entries() and list(map(is_whole, photos_in(new))) == [True]
    lab.run("backup", backup)
    assert is_whole(photo)


def test_a_photo_is_mended_from_its_footage_wherever_that_now_is(lab, tmp_path):
    lab.tell("2025-06-01T09:00")
    for day, masks in ((2, [[0, 0, 0.2, 0.2]]), (3, [[0, 0, 0.2, 0.2], [0.7, 0.7, 1, 1]])):
        lab.configure(privacy={"masks": masks})
        lab.tell(f"2025-06-0{day}T09:00")
    for photo in photos_in(lab.folder):
        truncate(photo)
    lab.configure(keyframes={"aspect": "4:3"})
    (tmp_path / "moved").mkdir()
    next(lab.footage.iterdir()).rename(tmp_path / "moved" / "renamed.jpg")
    assert len(lab.json("verify", "--mend", fails=True)["faults"]) == 1
    assert lab.json("verify", "--from", tmp_path / "moved")["faults"] == []


def test_photos_are_mended_from_a_clip_though_a_scan_would_now_give_others(lab):
    write_clip(lab.footage / "20250601_090000.mp4", 8, [Visit(3, 6)], gop=40)
    lab.replay()
    lab.configure(keyframes={"ignore": [[0, 0, 1, 1]], "aspect": "4:3"})
    assert len(photos_in(lab.folder)) > 1
    for photo in photos_in(lab.folder):
        photo.unlink()
    assert lab.json("verify", fails=True)["faults"] and not lab.json("verify", "--mend")["faults"]


def test_the_log_is_mended_under_a_process_that_holds_it_open(lab):
    lab.tell("2025-06-01T09:00")
    zero_page_of(lab.folder, "notes_rows")
    with lab.open() as running:
        lab.run("rebuild")
        running.log.append(NewEvent(NoteLeft(text="Still here.", effective=running.now()), running.now()))
        assert find_faults(running.log) == []


@either_harm
def test_a_loss_can_be_accepted_and_the_photo_may_turn_up_again(lab, tmp_path, new, harm):
    lab.tell("2025-06-01T09:00")
    (photo,) = photos_in(lab.folder)
    jpeg = photo.read_bytes()
    harm(photo)
    shutil.rmtree(lab.footage)
    lab.run("verify", "--accept-loss")
    assert lab.payloads("images.lost") == [{"lost": [photo.stem]}] and photo.stem[:20] not in lab.site_text()
    for command in (["verify"], ["backup", tmp_path / "backup"], ["restore", tmp_path / "backup", new]):
        lab.run(*command)
    lab.run("export", tmp_path / "export")
    photo.write_bytes(jpeg)
    lab.tell("2025-06-02T09:00")
    assert "now back" in lab.run("verify").stderr
    lab.run("verify", "--mend")
    assert photo.stem[:20] in lab.site_text() and lab.json("verify")["faults"] == []


def test_a_photo_that_the_owner_deleted_is_never_mended(lab, backup):
    lab.run("withdraw", "frame", lab.events("frame.captured")[0]["position"], "--delete-image")
    lab.run("verify", "--from", backup, "--from", lab.footage)
    assert len(photos_in(lab.folder)) == 1


def test_the_store_refuses_a_damaged_photo_and_mends_it_when_it_comes_again(tmp_path):
    with Log(tmp_path) as log:
        image = log.media.put(b"a whole photo")
        log.media.path(image).write_bytes(b"a who")
        with pytest.raises(DamagedDiary, match=f"{image}.jpg is damaged"):
            log.media.get(image)
        assert log.media.get(log.media.put(b"a whole photo")) == b"a whole photo"


def test_the_quota_prunes_past_a_missing_photo_and_the_earlier_backup_stays_whole(lab, tmp_path, new):
    lab.tell("2025-06-01T09:05", "2025-06-01T09:10", "2025-06-01T09:15")
    lab.run("backup", tmp_path / "backup")
    with lab.open() as diary:
        spare = Frames(diary.log).dispensable_images(diary.now())
        diary.log.media.path(spare[0]).unlink()
        camera = diary.settings.camera.model_copy(update={"quota_gb": 1e-9})
        diary.settings = diary.settings.model_copy(update={"camera": camera})
        keep_quota(diary)
        assert len(photos_in(lab.folder)) == 3 - len(spare) and find_faults(diary.log) == []
    lab.run("backup", tmp_path / "backup")
    lab.run("restore", tmp_path / "backup" / "earlier", new)
    lab.run("backup", tmp_path / "backup")
    assert len(photos_in(new)) == 3 and len(photos_in(tmp_path / "backup")) == 3 - len(spare)


@pytest.mark.parametrize("harm", [lambda path: path.write_bytes(b""), Path.unlink])
def test_an_empty_log_beside_photos_is_not_a_new_diary(lab, backup, new, harm):
    harm(lab.folder / "diary.db")
    (wal := lab.folder / "diary.db-wal").write_bytes(b"what is left")
    for command in (["verify"], ["replay", lab.footage], ["backup", backup], ["rebuild"], ["status"]):
        assert "entries are not there" in lab.run(*command, fails=True, asks=()).stderr
    assert wal.read_bytes() == b"what is left"
    lab.run("restore", backup, new)


def test_a_mistake_in_the_settings_does_not_stop_a_backup(lab, backup):
    (lab.folder / "diary.toml").write_text("preset = ")
    (lab.folder / "prompts" / "gone.j2").symlink_to("nowhere")
    assert "Backed up" in lab.run("backup", backup).stdout


def test_a_damaged_photo_stops_neither_an_export_nor_a_reused_capture(yard, tmp_path):
    lab = yard.lab
    (entry,) = lab.json("observe")["entries"]
    (lab.folder / entry["photo"]).write_bytes(b"\xff\xd8")
    lab.run("export", tmp_path / "out")
    assert len(list(tmp_path.glob("out/journal/*.md"))) == 1 and not list(
        tmp_path.glob("out/journal/photos/*")
    )
    yard.visitor = "b"
    assert len(lab.json("observe", "--force", "--reuse")["entries"]) == 1 and yard.grabs == 2
