"""A shelf holds two entries here, so that a few make a long diary."""

import errno
import os
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing

import numpy as np
import pytest

from engine.memory import shelf, shelves
from engine.memory.index import with_index
from engine.memory.recall import update_index, update_text
from events.errors import DiskFault
from events.event import NewEvent
from events.payloads.owner import DescriptionCorrected, EntryWithdrawn
from events.story import Story
from tests.support.history import add_entry, add_fork, hour

ROUTINE = "Vixen statue gleams."


@pytest.fixture(autouse=True)
def small_shelves(monkeypatch):
    monkeypatch.setattr(shelves, "ENTRIES_A_SHELF", 2)


def add_days(diary, *descriptions, first=0, branch="main"):
    return [
        add_entry(diary.log, hour(24 * day), description=text, branch=branch)
        for day, text in enumerate(descriptions, first)
    ]


def files(diary):
    return sorted((diary.cache_folder / "memory-vectors").iterdir())


def scores(memory, query):
    """Each entry's, which is a finer test than their order."""
    found, reach = {}, memory._reach()

    def note(_, ranking):
        found.update(zip(reach.values(), ranking.scores.tolist(), strict=True))
        return []

    memory._search(query, reach, note)
    return found


def stored(diary):
    """Every revision that a shelf names, and every vector."""

    def read(index):
        found = index.shelves.of("lab:meaning/256").values()
        named = {id for each in found for id in [*each.revisions.tolist(), *each.neighbours.tolist()]}
        return named, {row.tobytes() for each in found for row in each.vectors[:]}

    return with_index(diary.cache_folder, diary.log, read)


def fill_the_disk(monkeypatch):
    def full(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(shelves.os, "fsync", full)


def test_alike_is_right_after_any_adding_and_removing(tmp_path, monkeypatch):
    monkeypatch.setattr(shelf, "_ROWS_AT_ONCE", 5)
    rng, held = np.random.default_rng(1), {}
    with closing(sqlite3.connect(":memory:")) as db:
        db.execute(shelves.SCHEMA)
        for step in range(40):
            kept, number = shelves.Shelves(db, tmp_path), int(rng.integers(4))
            free = [id for id in range(100 * number, 100 * number + 50) if id not in held]
            new = {id: rng.integers(-9, 10, (rng.integers(1, 5), 6), np.int8) for id in free[:4]}
            if new:
                kept.add("e", number, new, 120)
            held |= new
            if step % 5 == 1:
                gone = rng.choice(list(held), 3, replace=False)
                kept.remove(gone)
                held = {id: codes for id, codes in held.items() if id not in gone}
            kept.sweep()
            if step == 12:
                next(tmp_path.glob(f"{number}-*")).unlink()
                held = {id: codes for id, codes in held.items() if id // 100 != number}
        assert sorted(id for each in kept.of("e").values() for id in each.revisions) == sorted(held)
        for number, each in kept.of("e").items():
            codes = np.vstack([held[id] for id in each.revisions]).astype(int)
            counted = [id for id in held if abs(id // 100 - number) <= 1 and id % 3]
            expected = sum((codes @ held[id].T > 120).any(axis=1) for id in counted)
            found = each.entries_alike(np.arange(len(codes)), np.isin(each.neighbours, counted))
            assert (each.vectors[:] == codes).all()
            assert found.tolist() == expected.tolist()


def test_an_entry_alone_on_its_shelf_is_as_routine_as_the_rest(hybrid, recall):
    add_days(hybrid, *[ROUTINE] * 8)
    for memory in (recall(hybrid), recall(hybrid, max_entries=6)):
        found = scores(memory, "reynard")
        assert max(found.values()) == pytest.approx(min(found.values()))
    assert found[8] < scores(recall(hybrid, max_entries=1), "reynard")[8]


def test_no_score_depends_on_what_is_out_of_reach_or_on_the_order_of_indexing(hybrid, recall):
    for day, text in enumerate([ROUTINE, "A vixen.", ROUTINE, "A heron.", "A fox sits."]):
        add_days(hybrid, text, first=day)
        update_index(hybrid)
    story = Story(hybrid.log, up_to=hybrid.log.head())
    before = scores(recall(hybrid, story), "fox")
    add_fork(hybrid.log, "other", "main", hour(0))
    add_days(hybrid, *["A vixen."] * 5, branch="other")
    add_days(hybrid, "A vixen.", ROUTINE, first=5)
    for force in (False, True):
        update_index(hybrid, force=force)
        assert scores(recall(hybrid, story), "fox") == before
    assert len(set(before.values())) > 3


def test_a_new_entry_rewrites_two_shelves_and_a_search_none(hybrid, recall):
    add_days(hybrid, *[ROUTINE] * 8)
    update_index(hybrid)
    before = files(hybrid)
    assert recall(hybrid).query("fox")
    assert files(hybrid) == before
    add_days(hybrid, "A heron.", first=8)
    update_index(hybrid)
    assert (len(files(hybrid)), files(hybrid)[:3]) == (5, before[:3])


def rot(path, at):
    """As a failing card does, with no change to the file's time, before the next process starts."""
    status, data = path.stat(), bytearray(path.read_bytes())
    data[data.index(at) + 4] ^= 1
    path.write_bytes(data)
    os.utime(path, ns=(status.st_atime_ns, status.st_mtime_ns))
    shelves._mapped.clear()


@pytest.mark.parametrize(
    "damage",
    [
        lambda path: path.unlink(),
        lambda path: path.write_bytes(b""),
        lambda path: path.write_bytes(path.read_bytes()[:-300]),
        lambda path: path.write_bytes(path.read_bytes()[:-300] + bytes(300)),
        lambda path: rot(path, b""),
        lambda path: rot(path, b"IxSQ"),
    ],
)
def test_only_a_damaged_shelfs_entries_are_embedded_again(hybrid, embedded, recall, damage):
    add_days(hybrid, ROUTINE, "A vixen.", "A heron.", ROUTINE)
    before = scores(recall(hybrid), "fox")
    damage(files(hybrid)[1])
    embedded.clear()
    assert scores(recall(hybrid), "fox") == before
    assert "A vixen." in embedded
    assert ROUTINE not in embedded
    assert len(files(hybrid)) == 3


def test_a_copied_cache_is_kept(hybrid, embedded, recall, tmp_path):
    add_days(hybrid, "A vixen.")
    update_index(hybrid)
    copy = hybrid.cache_folder.rename(tmp_path / "copy")
    shutil.copytree(copy, hybrid.cache_folder, copy_function=shutil.copyfile)
    assert recall(hybrid).exists("fox")
    assert embedded.count("A vixen.") == 1


@pytest.mark.parametrize("is_full", [False, True])
def test_what_is_taken_back_leaves_every_shelf(hybrid, recall, monkeypatch, is_full):
    first, second, _ = add_days(hybrid, "Mr Zyxwvut sunbathes.", "Mrs Zyxwvut sings.", "A vixen.")
    update_index(hybrid)
    _, before = stored(hybrid)
    hybrid.log.append(NewEvent(EntryWithdrawn(revisions=[first.position]), hour(99)))
    hybrid.log.append(NewEvent(DescriptionCorrected(frames=[second.payload.photo], text="A hen."), hour(99)))
    with monkeypatch.context() as patch:
        if is_full:
            fill_the_disk(patch)
        update_text(hybrid)
    assert len(files(hybrid)) == (0 if is_full else 1)
    assert stored(hybrid)[0].isdisjoint([first.position, second.position])
    assert [memory.entry for memory in recall(hybrid).exists("fox")] == [3]
    assert len(before - stored(hybrid)[1]) == 2


def test_a_full_disk_is_told_and_loses_no_vector(hybrid, embedded, recall, monkeypatch):
    add_days(hybrid, "A heron.")
    update_index(hybrid)
    before = files(hybrid)
    add_days(hybrid, "A vixen.", first=1)
    with monkeypatch.context() as patch:
        fill_the_disk(patch)
        with pytest.raises(DiskFault, match="No space left"):
            update_index(hybrid)
    assert files(hybrid) == before
    assert recall(hybrid).exists("fox")
    assert embedded.count("A heron.") == 1


def test_a_kill_between_two_shelves_changes_no_score(lab, hybrid, embedded, recall):
    add_days(hybrid, ROUTINE, "A heron.")
    update_index(hybrid)
    add_days(hybrid, "Vixen statue shines.", first=2)
    program = """if True:
        import os, pathlib
        from engine.memory import recall, shelves
        shelves.ENTRIES_A_SHELF, write = 2, shelves.Shelves._write
        shelves.Shelves._write = lambda *arguments: write(*arguments) or os._exit(9)
        recall.update_index(recall.Diary.open(pathlib.Path(), read_only=True))
    """
    assert subprocess.run([sys.executable, "-c", program], cwd=lab.folder, check=False).returncode == 9
    assert len(files(hybrid)) == 3
    after = scores(recall(hybrid), "fox")
    assert (len(files(hybrid)), embedded.count(ROUTINE)) == (2, 1)
    update_index(hybrid, force=True)
    assert scores(recall(hybrid), "fox") == after
