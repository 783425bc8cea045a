from datetime import date

from engine.workbench import searching
from tests.engine.memory.conftest import embedded  # noqa: F401

SEEN = {
    "2025-06-02T09:00": "A red fox trots past.",
    "2025-06-03T09:00": "A white van is parked.",
    "2025-06-11T09:00": "A red fox sniffs the gate.",
    "2025-06-16T09:00": "Rain falls on bare ground.",
}
LAST = date(2025, 6, 16)


def told(lab):
    lab.server.queue("describe", *SEEN.values())
    lab.tell(*SEEN)


def found(lab, query, until=LAST):
    search = searching.search(lab.folder, "main", until, query)
    return search, {method.name: [find.memory.entry for find in method.finds] for method in search.methods}


def test_each_kind_of_search_shows_what_it_found_and_why(lab, embedded):  # noqa: F811
    told(lab)
    search, entries = found(lab, "the fox on 2 June")
    assert entries == {"Keywords": [1, 3], "Last seen": [3, 1]} and not embedded
    assert search.dates == "2025-06-02 to 2025-06-02" and "fox" in search.terms[0][0]
    reason = search.methods[0].finds[0].reasons[0]
    assert (reason.text, reason.seen, reason.firm) == ("A red fox trots past.", True, True)
    assert found(lab, "fox", date(2025, 6, 10))[1]["Keywords"] == [1]

    lab.configure(models={"embedding": "lab:meaning"})
    entries = found(lab, "reynard")[1]
    assert entries["Keywords"] == [] and set(entries["Meaning"]) == set(entries["Both"]) == {1, 3}

    lab.configure(models={"embedding": "lab:gone"})
    search, entries = found(lab, "van")
    assert entries["Both"] == [2] and "keywords alone" in search.warnings[0]


def test_threads_are_of_the_period(lab):
    told(lab)
    (label, thread), *_ = searching.recent_threads(lab.folder, "main", LAST, 30).items()
    assert label == "red fox (2 entries)" and not searching.recent_threads(lab.folder, "main", LAST, 7)
    cards = searching.thread_cards(lab.folder, "main", thread)
    assert [shot.description for _, shot in cards] == ["A red fox sniffs the gate.", "A red fox trots past."]
