from datetime import date

import pytest

from engine.workbench import travel
from engine.workbench.moments import branches
from engine.workbench.variants import Variant
from events.errors import WatchbookError
from tests.support.coop import request
from tests.support.lab import WRITING
from tests.support.model_server import refusal


def fork_at(lab, day, name="dry", days=2, **values):
    start = travel.snapshot(lab.folder, "main", date(2025, 6, day), 0).at
    return travel.Fork("main", start, days, Variant(name, {"models.writer": "lab:quill", **values}))


def test_a_fork_is_compared_day_by_day_and_leaves_the_live_branch_alone(coop, server):
    server.expect(*WRITING, "keep")
    lab = coop.lab
    coop.cycle("2025-06-14T09:00", "A brown hen pecks.", sure=["Rusty"])
    worried = {"concerns": ["The feeder is empty."], "requests": [request("layer pellets", 8)]}
    coop.cycle("2025-06-15T09:00", "The feeder is empty.", review=worried)
    coop.cycle("2025-06-16T09:00", "A black hen drinks.")
    coop.cycle("2025-06-20T09:00", "A white hen preens.")
    before, after = (travel.snapshot(lab.folder, "main", date(2025, 6, 15), hour) for hour in (8, 24))
    assert (len(before.latest), before.state.items) == (1, [])
    assert [item.text for item in after.state.items] == ["The feeder is empty."]

    entries, settings, calls = lab.entries(), (lab.folder / "diary.toml").read_bytes(), len(server.calls)
    fork = fork_at(lab, 15, **{"write.j2": "Be dry at {{ briefing.scenes }}"})
    assert fork.quote(lab.folder).startswith("2 entries to write") and len(server.calls) == calls
    assert "Entries written on dry: 2." in fork.run(lab.folder)
    assert {(call.model, "Be dry" in call.text) for call in server.of("write")[4:]} == {("quill", True)}
    assert (lab.entries(), (lab.folder / "diary.toml").read_bytes()) == (entries, settings)

    first = travel.parting_day(lab.folder, "dry", date.min)
    compared = travel.compare(lab.folder, "main", "dry", first)
    assert [day.date.day for day in compared.days] == [15, 16]
    (row,) = compared.days[0].rows
    assert [result.text for result in row.results.values()] == [
        entries[1]["text"],
        lab.entries("dry")[1]["text"],
    ]
    assert [figures["Open concerns"] for figures in compared.days[0].figures.values()] == ["1", "0"]
    assert [len(state.ledger.requests) for state in compared.days[0].states.values()] == [1, 0]
    assert [card["Entries"] for card in compared.scorecards.values()] == ["2", "2"]


def test_a_failed_rewrite_carries_on(lab, server):
    server.expect(*WRITING)
    lab.tell("2025-06-14T09:00", "2025-06-15T09:00")
    server.queue("write", server.answers["write"], refusal(404, "model_not_found"))
    with pytest.raises(WatchbookError, match=r"(?s)on dry: 1\..*again to carry on"):
        fork_at(lab, 14).run(lab.folder)
    fork_at(lab, 14).run(lab.folder)
    assert len(lab.entries("dry")) == 2


def test_a_fork_that_cannot_work_is_not_made(lab):
    lab.tell("2025-06-14T09:00")
    refused = {
        "already a branch": fork_at(lab, 14, "main"),
        "cannot name a branch": fork_at(lab, 14, "two words"),
        "wrote nothing": fork_at(lab, 15),
        "'oops' is undefined": fork_at(lab, 14, **{"write.j2": "{{ oops }}"}),
    }
    for complaint, fork in refused.items():
        with pytest.raises(WatchbookError, match=complaint):
            fork.run(lab.folder)
    assert branches(lab.folder) == ["main"]


def test_a_second_fork_needs_a_name_of_its_own(lab, server):
    server.expect(*WRITING)
    lab.tell(*(f"2025-06-{day}T09:00" for day in (13, 14, 15)))
    fork_at(lab, 14, "what-if", days=1).run(lab.folder)
    told = lab.entries("what-if")
    for second in (
        *(fork_at(lab, day, "what-if", days=1) for day in (13, 14, 15)),
        fork_at(lab, 14, "what-if", **{"writing.words": 60}),
    ):
        with pytest.raises(WatchbookError, match="name of its own") as refused:
            second.run(lab.folder)
        assert "--" not in str(refused.value)
    assert lab.entries("what-if") == told and travel.free_name(lab.folder) == "what-if-2"
