import pytest

from engine.owner.talking import add_subject
from tests.support.history import add_entry, hour
from tests.support.seeing import found
from tests.support.visiting import add_seen_entry, add_still


@pytest.fixture(autouse=True)
def entries(diary):
    descriptions = [
        "A white van, muddy to the roof, is creeping past the gate.",
        "A white van. The white van waits.",
        "In the distance, behind the hedge, a white van is turning round.",
        "A white car follows a red van.",
        "A heron stands on the shed.",
    ]
    for day, description in enumerate(descriptions):
        add_entry(diary.log, hour(24 * day), description=description)


def cited(answer):
    return [entry["entry"] for entry in answer["entries"]]


@pytest.mark.parametrize(("word", "number"), [("last", 3), ("first", 1)])
def test_last_and_first_go_by_time_and_not_by_rank(lab, server, word, number):
    server.queue("other", "The extract does not say.")
    answer = lab.json("ask", f"When did the white van {word} come?")
    assert (answer["known"], cited(answer)) == (True, [number])
    assert f"{number} June 2025 at 01:00 (entry {number})" in answer["answer"]
    assert server.calls[0].text.count("the camera saw:") == 1


def test_the_answer_is_printed_with_what_it_cites(lab, server):
    server.queue("other", "On 5 June (entry 5).")
    assert lab.run("ask", "any", "herons?").stdout == (
        "On 5 June (entry 5).\n\nEntry 5, Thu 2025-06-05 01:00. Seen: A heron stands on the shed.\n"
    )
    assert [call["purpose"] for call in lab.payloads("model.called")] == ["ask"]


@pytest.mark.parametrize(
    ("reply", "numbers"),
    [
        ("See entries 1, 2 and 3.", [1, 2, 3]),
        ("Entry 2, 2025-06-02.", [2]),
        ("By an unknown driver [1].", [1]),
    ],
)
def test_citations_are_read_as_models_write_them(lab, server, reply, numbers):
    server.queue("other", reply)
    assert sorted(cited(lab.json("ask", "white van?"))) == numbers


@pytest.mark.parametrize(
    "question", ["When did the elephant last come?", "Any herons on 2025-06-01?", "Why?"]
)
def test_nothing_found_calls_no_model(lab, server, question):
    answer = lab.json("ask", question)
    assert (answer["known"], answer["entries"], server.calls) == (False, [], [])
    assert "do not know" in answer["answer"]


@pytest.mark.parametrize(
    "reply",
    [
        "UNKNOWN",
        "Unknown.",
        "Entry 5 does not mention food.",
        "I don’t know.",
        "**UNKNOWN** (entry 5 is a heron)",
    ],
)
def test_the_model_may_not_know(lab, server, reply):
    server.queue("other", reply)
    answer = lab.json("ask", "What did the heron on the shed eat?")
    assert (answer["known"], answer["entries"]) == (False, [])


@pytest.mark.parametrize("reply", ["It was in entry 99.", "It was in entry 1.", "It was at Christmas."])
def test_an_answer_that_cites_nothing_shown_is_not_passed_on(lab, server, reply):
    server.queue("other", reply, reply)
    answer = lab.json("ask", "heron?")
    assert (answer["known"], cited(answer)) == (False, [5])
    assert reply not in answer["answer"]


def test_a_question_about_a_day_gets_its_entries(lab, server):
    server.queue("other", "A car followed a van (entry 4).")
    assert cited(lab.json("ask", "What happened on 4 June 2025?")) == [4]


@pytest.mark.parametrize("question", [" ", "van " * 500], ids=["empty", "long"])
def test_a_question_has_a_limit(lab, question):
    assert "1,000 characters" in lab.run("ask", question, fails=True).stderr


@pytest.fixture
def roost(diary):
    """Four hens in entries 6 to 9, and three chickens in entry 10. Since then, the camera has seen two."""
    ids = [add_subject(diary, name, "a hen", hour(0)).id for name in ("Rusty", "Pearl", "Ink", "Soot")]
    hens = [found("hen", (n / 4, 0, n / 4 + 0.2, 1), by="taught", subject=id) for n, id in enumerate(ids)]
    for day in (6, 7, 8, 9):
        add_seen_entry(diary.log, 24 * day, "All four hens are in.", *hens)
    add_seen_entry(diary.log, 24 * 10, "Three shapes are on the perch.", *hens[:3])
    add_still(diary.log, 3600 * (24 * 10 - 10), *hens[:2])


@pytest.mark.parametrize(
    "question",
    [
        "are all four hens in?",
        "Is everyone home?",
        "how many hens now?",
        "Who's there?",
        "What was the latest count?",
        "were all four hens in at the last check?",
        "Did the hens go in tonight?",
        "what happened this week?",
    ],
)
def test_a_question_about_now_has_the_latest_entry_and_head_count(lab, server, roost, question):
    server.queue("other", "No, there were three (entry 10).")
    assert cited(lab.json("ask", question)) == [10]
    notes = [line for line in server.calls[0].text.splitlines() if line.startswith("- ")]
    assert notes[0].endswith(
        "at 03:00: Two hens were in view. Surely there: Rusty and Pearl. "
        "On the roster, but not made out: Ink and Soot. (camera)"
    )
    latest = next(note for note in notes if "(entry" in note)
    assert "(entry 10)" in latest and "Rusty, Pearl and Ink were in view" in latest


def test_an_answer_may_rest_on_the_last_look_which_is_printed_under_it(lab, server, roost):
    server.queue("other", "Only two are (camera).")
    printed = lab.run("ask", "are all four hens in?").stdout
    assert (
        printed.startswith("Only two are (camera).\n\nThe camera's last look") and "Ink and Soot" in printed
    )


@pytest.mark.parametrize(
    "question",
    [
        "When were all four hens last in?",
        "Were all four hens in on 2025-06-07?",
        "Have I ever seen four hens?",
    ],
)
def test_a_question_about_the_past_is_not_given_the_present(lab, server, roost, question):
    server.queue("other", "UNKNOWN")
    lab.run("ask", question)
    assert "(camera)" not in server.calls[0].text and "Three shapes" not in server.calls[0].text


def test_with_no_detector_the_latest_entry_still_leads(lab, server):
    server.queue("other", "No, a heron is (entry 5).")
    assert cited(lab.json("ask", "Is the white van there?")) == [5]
    assert server.calls[0].text.index("heron") < server.calls[0].text.index("white van")


@pytest.mark.parametrize(
    ("question", "day", "number"),
    [
        ("When did the fox come?", 8, 7),
        ("when was a Fox last seen", 8, 7),
        ("What time did the fox visit on 7 June 2025?", 7, 6),
    ],
)
def test_when_somebody_came_is_answered_from_the_visits(lab, diary, server, question, day, number):
    add_seen_entry(diary.log, 24 * 6, "A fox.", found("fox"))
    add_seen_entry(diary.log, 24 * 7, "A fox.", found("fox"))
    answer = lab.json("ask", question)
    assert answer["answer"].startswith("The camera last saw a fox on ") and not server.calls
    assert answer["answer"].endswith(f" {day} June 2025 at 01:00 (entry {number}).")
    assert (answer["known"], cited(answer)) == (True, [number])


def test_a_visit_does_not_answer_for_more_than_its_kind_or_once_it_is_corrected(lab, diary, server):
    add_seen_entry(diary.log, 24 * 6, "A red van.", found("van"))
    rat = add_seen_entry(diary.log, 24 * 7, "A rat.", found("rat"))
    lab.run("correct", "description", rat, "Only a stump.")
    server.answers["other"] = "UNKNOWN"
    with lab.asking("other"):
        assert cited(lab.json("ask", "When did the white van last come?")) == [3]
        assert not lab.json("ask", "When did the rat come?")["known"]
