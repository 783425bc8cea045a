import pytest

from tests.support.history import add_entry, hour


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
