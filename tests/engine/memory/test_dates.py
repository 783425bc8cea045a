from datetime import date

import pytest

from engine.memory.dates import period_in

SATURDAY = date(2025, 6, 28)


@pytest.mark.parametrize(
    ("words", "first", "last"),
    [
        ("2025-04-12", "2025-04-12", "2025-04-12"),
        ("the 18th of March", "2025-03-18", "2025-03-18"),
        ("MAY 17th, 2023", "2023-05-17", "2023-05-17"),
        ("25 Dec", "2024-12-25", "2024-12-25"),
        ("in February", "2025-02-01", "2025-02-28"),
        ("in July", "2024-07-01", "2024-07-31"),
        ("last June", "2024-06-01", "2024-06-30"),
        ("March 2024", "2024-03-01", "2024-03-31"),
        ("in 2024", "2024-01-01", "2024-12-31"),
        ("yesterday", "2025-06-27", "2025-06-27"),
        ("the day before yesterday", "2025-06-26", "2025-06-26"),
        ("this morning", "2025-06-28", "2025-06-28"),
        ("last week", "2025-06-16", "2025-06-22"),
        ("last month", "2025-05-01", "2025-05-31"),
        ("the last week", "2025-06-21", "2025-06-28"),
        ("past 3 days", "2025-06-25", "2025-06-28"),
        ("two days ago", "2025-06-26", "2025-06-26"),
        ("on Monday", "2025-06-23", "2025-06-23"),
        ("last Saturday", "2025-06-21", "2025-06-21"),
        ("before May", None, "2025-04-30"),
        ("since Monday", "2025-06-23", None),
        ("after March before 2 May", "2025-04-01", "2025-05-01"),
        ("3 May 9 June", "2025-05-03", "2025-06-09"),
    ],
)
def test_a_period_is_read_and_taken_out(words, first, last):
    period = period_in(f"fox {words} here", SATURDAY)
    assert [day and str(day) for day in (period.first, period.last)] == [first, last]
    assert period.rest == "fox here"


@pytest.mark.parametrize(
    "question", ["it may rain", "the band's march", "when did it last come", "31 February", "9999 years ago"]
)
def test_other_words_are_no_period(question):
    assert period_in(question, SATURDAY) is None
