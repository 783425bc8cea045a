import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest

from engine.memory import index
from engine.memory.recall import update_index
from events.event import NewEvent
from events.payloads.owner import DescriptionCorrected
from tests.support.history import add_entry, hour
from tests.support.lab import Lab


def run_sql(path, statement):
    with closing(sqlite3.connect(path)) as db, db:
        db.execute(statement)


def test_only_new_entries_are_read_and_embedded(hybrid, embedded, monkeypatch):
    add_entry(hybrid.log, hour(0), description="A fox.")
    update_index(hybrid)
    added, read, passages_of = add_entry(hybrid.log, hour(2), description="A heron."), [], index.passages_of
    monkeypatch.setattr(index, "passages_of", lambda log, at: read.append(at) or passages_of(log, at))
    embedded.clear()
    update_index(hybrid)
    assert read == [added.position]
    assert "A heron." in embedded
    assert "A fox." not in embedded


def test_force_or_another_embedder_embeds_afresh(lab, hybrid, embedded):
    add_entry(hybrid.log, hour(0), description="A fox.")
    update_index(hybrid)
    update_index(hybrid, force=True)
    lab.configure(models={"embedding": "lab:another"})
    with lab.open() as changed:
        update_index(changed)
    update_index(hybrid)
    assert embedded.count("A fox.") == 3


@pytest.mark.parametrize(
    "damage",
    [
        lambda path: shutil.rmtree(path.parent),
        lambda path: path.write_bytes(b"not a database" * 100),
        lambda path: path.write_bytes(b""),
        lambda path: path.write_bytes(path.read_bytes()[:10_000]),
        lambda path: run_sql(path, "PRAGMA user_version = 99"),
        lambda path: run_sql(path, "DROP TABLE passages"),
        lambda path: run_sql(path, "DELETE FROM mark"),
        lambda path: run_sql(path, "DROP TABLE shelves"),
        lambda path: run_sql(path, "UPDATE shelves SET entries = 7"),
        lambda path: run_sql(path, "UPDATE shelves SET dimensions = 128"),
    ],
)
def test_a_damaged_cache_is_rebuilt_to_the_same_results(hybrid, recall, damage):
    add_entry(hybrid.log, hour(0), description="A vixen.")
    memory = recall(hybrid)
    before = memory.query("fox")
    damage(hybrid.cache_folder / "memory.db")
    assert memory.query("fox") == before != []


def test_kept_matches_follow_new_entries_and_corrections(diary, recall, monkeypatch):
    def found(topic):
        return [memory.entry for memory in recall(diary).exists(topic)]

    monkeypatch.setattr(index, "_WORTH_KEEPING", 1)
    first = add_entry(diary.log, hour(0), description="A heron.")
    add_entry(diary.log, hour(2), description="A fox.")
    assert (found("fox"), found("heron")) == ([2], [1])
    add_entry(diary.log, hour(4), description="A fox.")
    assert found("fox") == [3, 2]
    corrected = DescriptionCorrected(frames=[first.payload.frames[0].frame], text="A fox.")
    diary.log.append(NewEvent(corrected, hour(5)))
    assert found("fox") == [3, 2, 1]
    assert b"heron" not in (diary.cache_folder / "memory.db").read_bytes()


def test_a_cache_from_another_log_is_not_believed(diary, recall, tmp_path, server):
    add_entry(diary.log, hour(0), description="A fox.")
    with Lab(tmp_path / "other", server).open() as other:
        add_entry(other.log, hour(0), description="A heron.")
        update_index(other)
    shutil.copytree(other.cache_folder, diary.cache_folder)
    assert recall(diary).exists("fox")
    assert not recall(diary).exists("heron")


def test_a_search_writes_nothing_to_the_log(lab, recall):
    with lab.open() as diary:
        add_entry(diary.log, hour(0), description="A fox.")
    before = diary.log.path.read_bytes()
    with lab.open(read_only=True) as reader:
        assert recall(reader).query("fox")
    assert diary.log.path.read_bytes() == before


def test_processes_share_a_cache_that_they_keep_rebuilding(lab, diary):
    add_entry(diary.log, hour(0), description="A fox.")
    program = """if True:
        import pathlib
        from engine.memory.recall import Diary, Recall, Story, update_index
        diary = Diary.open(pathlib.Path(), read_only=True)
        for _ in range(15):
            update_index(diary, force=True)
            assert Recall(diary, Story(diary.log), diary.settings.memory).exists("fox")
    """
    both = [subprocess.Popen([sys.executable, "-c", program], cwd=lab.folder) for _ in "ab"]
    assert [process.wait(60) for process in both] == [0, 0]
