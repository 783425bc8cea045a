"""A long diary is sifted by its sketches. Here a few dozen entries count as long."""

import sqlite3
from contextlib import closing

import numpy as np
import pytest

from engine.memory import pools, sketches
from engine.memory.vectors import SCALE, Space
from events.event import NewEvent
from events.payloads.owner import DescriptionCorrected
from events.story import Story
from tests.support.history import add_entry, hour

ROUTINE = "Vixen statue gleams. Pigeons strut along the pavement."


@pytest.fixture(autouse=True)
def short_pages(monkeypatch):
    for name, value in {"_READ_WHOLE": 0, "_PAGE": 12, "_SHORTLIST": 3}.items():
        monkeypatch.setattr(pools, name, value)
    monkeypatch.setattr(sketches, "_WORTH_KEEPING", 2)


def add(diary, descriptions, start=0):
    return [add_entry(diary.log, hour(2 * n), description=text) for n, text in enumerate(descriptions, start)]


def numbers(memories):
    return [memory.entry for memory in memories]


def kept(diary, sql="SELECT count(*) FROM sketches"):
    with closing(sqlite3.connect(diary.cache_folder / "memory.db")) as db, db:
        return db.execute(sql).fetchone()


@pytest.mark.parametrize("faiss", [True, False])
def test_the_one_day_is_found_among_routine_and_few_entries_are_read(hybrid, recall, monkeypatch, faiss):
    if faiss:
        pytest.importorskip("faiss")
    monkeypatch.setattr(sketches, "find_spec", lambda _: faiss)
    monkeypatch.setattr(pools, "_PAGE", 24)
    add(hybrid, [ROUTINE, "One vixen jumps fence.", *[ROUTINE] * 46])
    read, stored_vectors = [], pools.stored_vectors
    monkeypatch.setattr(pools, "stored_vectors", lambda *args: read.extend(args[2]) or stored_vectors(*args))
    assert recall(hybrid).query("reynard")[0].entry == 2
    assert len(read) == 3


def test_the_first_and_last_time_are_found_though_others_are_closer(hybrid, recall):
    add(hybrid, ["Vixen trots.", *["A vixen."] * 8, "Vixen sleeps.", "A heron."])
    assert numbers(recall(hybrid).exists("reynard")) == [10, 9, 8]
    assert numbers(recall(hybrid).sightings("reynard", 1, earliest=True).memories) == [1]


def test_later_entries_change_no_result(hybrid, recall):
    *_, last = add(hybrid, [ROUTINE, "One vixen jumps fence.", *[ROUTINE] * 6])
    story = Story(hybrid.log, up_to=last.position)
    before = recall(hybrid, story).query("reynard")
    add(hybrid, ["A vixen."] * 6, 8)
    assert recall(hybrid).query("reynard")[0].entry > 8
    assert recall(hybrid, story).query("reynard") == before != []


def test_kept_sketches_follow_corrections_and_are_mended(hybrid, recall):
    first, *_ = add(hybrid, ["A vixen.", *["A heron."] * 6])
    assert numbers(recall(hybrid).exists("reynard")) == [1]
    assert kept(hybrid) == (1,)
    corrected = DescriptionCorrected(frames=[first.payload.photo], text="Rain falls. Wind blows. A badger.")
    hybrid.log.append(NewEvent(corrected, hour(99)))
    add(hybrid, ["A vixen."], 7)
    assert numbers(recall(hybrid).exists("reynard")) == [8]
    for column in ("bits", "entries"):
        kept(hybrid, f"UPDATE sketches SET {column} = x'00'")
        assert numbers(recall(hybrid).exists("reynard")) == [8]


@pytest.mark.parametrize(("dimensions", "unrelated"), [(64, 0), (384, 0), (384, 0.7), (1536, 0.1)])
def test_sketches_tell_closeness_whatever_the_embedder(dimensions, unrelated):
    def mix(shared, share, count):
        own = dice.standard_normal((count, dimensions)) / dimensions**0.5
        return share**0.5 * shared + (1 - share) ** 0.5 * own

    dice = np.random.default_rng(0)
    common, topic = mix(0, 0, 1), mix(0, 0, 1)
    vectors = unrelated**0.5 * common + (1 - unrelated) ** 0.5 * mix(topic, 0.6, 200)
    codes = np.rint(SCALE * vectors / np.linalg.norm(vectors, axis=1, keepdims=True)).astype(np.int8)
    space = Space("", dimensions, unrelated, (SCALE * unrelated**0.5 * common[0]).astype(np.float32))
    exact, bits = space.closeness(codes, codes[:1])[:, 0], sketches.sketch(space, codes)
    assert np.abs(sketches.CLOSENESS[sketches.differences(bits[:1], bits)[0]] - exact).mean() < 0.08
    assert np.abs(sketches.closeness_to(space, codes[0], bits) - exact).mean() < 0.06
