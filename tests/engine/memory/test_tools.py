import json

import pytest

from engine.memory.tools import MOST_MEMORIES, MemoryTools
from tests.support.history import add_entry, hour


@pytest.fixture
def tools(diary, recall):
    add_entry(diary.log, hour(23.5), "The fox looked smug.", description="A fox\ntrots by.")
    add_entry(diary.log, hour(60), "Nothing much.")
    return MemoryTools(recall(diary))


def test_a_result_has_the_number_the_local_time_and_labels(tools):
    found = tools.run("query_memories", '{"query": "fox"}')
    assert found == "Entry 1, Mon 2025-06-02 00:30. Seen: A fox Said: The fox looked smug."
    assert tools.shown == {1}
    assert tools.run("get_recent_memories", '{"count": "1"}').startswith("Entry 2,")
    assert tools.shown == {1, 2}


def test_exists_says_yes_or_no(tools):
    assert tools.run("check_memory_exists", '{"topic": "elephant"}').startswith("No")
    assert not tools.shown
    assert tools.run("check_memory_exists", '{"topic": "foxes"}').startswith("Yes.\nEntry 1,")


@pytest.mark.parametrize(
    ("bounds", "found"),
    [
        ({"after": "2025-06-02", "before": "2025-06-02"}, True),
        ({"after": "2025-06-02T00:00:00Z", "before": "", "top_k": None}, True),
        ({"before": "2025-06-01"}, False),
        ({"after": "2025-06-03"}, False),
    ],
)
def test_bounds_are_local_days_and_included(tools, bounds, found):
    assert tools.run("query_memories", json.dumps({"query": "fox", **bounds})).startswith("Entry 1") == found


@pytest.mark.parametrize(
    ("name", "arguments", "said"),
    [
        ("query_memories", '{"query": "fox"', "JSON object"),
        ("query_memories", '["fox"]', "JSON object"),
        ("query_memories", "[" * 3000, "JSON object"),
        ("query_memories", '{"query": "\\ud800"}', "JSON object"),
        ("query_memories", "", "Bad query"),
        ("query_memories", '{"query": 5}', "Bad query"),
        ("query_memories", '{"query": "fox", "top_k": NaN}', "Bad top_k"),
        ("query_memories", '{"query": "fox", "after": "spring"}', "YYYY-MM-DD"),
        ("query_memories", '{"query": "fox", "before": "9999-12-31"}', "YYYY-MM-DD"),
        ("query_memories", json.dumps({"query": "fox " * 5000}), "too long"),
        ("forget", "{}", "No such tool"),
    ],
    ids=lambda value: value[:24],
)
def test_a_mistake_gets_a_short_answer(tools, name, arguments, said):
    answer = tools.run(name, arguments)
    assert said in answer
    assert len(answer) < 100


@pytest.mark.parametrize(("count", "lines"), [(10**30, MOST_MEMORIES), (-1, 1), (None, 3)])
def test_counts_are_bounded(diary, tools, count, lines):
    for later in range(MOST_MEMORIES):
        add_entry(diary.log, hour(100 + later))
    assert len(tools.run("get_recent_memories", json.dumps({"count": count})).splitlines()) == lines
