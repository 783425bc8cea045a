import pytest
from hypothesis import given
from hypothesis import strategies as st

from events.references import find_references


def numbers(text):
    return [reference.number for reference in find_references(text)]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("As in Observation #45, the van came.", [45]),
        ("I said so in entry 45.", [45]),
        ("ENTRY No. 7 was wetter.", [7]),
        ("Entry\xa012 had a fox.", [12]),
        ("#45 had a fox too.", [45]),
        ("The same fox (#45) is back.", [45]),
        ("Unlike #45, it is dry.", [45]),
        ("It was in entries 3, 5 and 7.", [3, 5, 7]),
        ("See #3 and #4.", [3, 4]),
        ("Observations 3–5 were dull.", [3, 5]),
        ("In entry 4, 12 people came.", [4]),
        ("In entries 3 and 4, 20 minutes apart, it rained.", [3, 4]),
        ("Entry 9's fox is back.", [9]),
        ("I have not seen him since #111.", [111]),
        ("Not since **entry 8** has it snowed.", [8]),
    ],
)
def test_references_are_found(text, expected):
    assert numbers(text) == expected


@pytest.mark.parametrize(
    "text",
    [
        "I am her #1 fan.",
        "#1 fan, said his shirt.",
        "The sky was #87CEEB.",
        "The sky, #336699, was clear.",
        "A grey close to #333.",
        "The colour is close to #123.",
        "A parcel came for the door of #12.",
        "He went to #12 Royal Street.",
        "The people who live in #14 are away.",
        "House #12 has a new gate.",
        "She lives at #12.",
        "The #9 bus was late.",
        "Hen #3 is moulting.",
        "A No Entry 24 hours sign.",
        "I made this entry 10 minutes late.",
        "Observation 12:30 was missed.",
        "Entry 2025-06-14",
        "https://example.org/page#12 and &#39;",
        "entry 0",
        "entry " + "9" * 5000,
    ],
    ids=lambda text: text[:40],
)
def test_other_numbers_are_not_references(text):
    assert numbers(text) == []


def test_a_reference_covers_what_a_link_would():
    text = "See Observation #45, and entries 3 and 7."
    assert [text[found.start : found.end] for found in find_references(text)] == [
        "Observation #45",
        "entries 3",
        "7",
    ]


PIECES = st.sampled_from(
    ["entry", "Entries", "observation", "#", " ", ", ", " and ", "-", "no.", "1", "45", "٣"]
)


@given(st.lists(PIECES | st.text(max_size=3), max_size=30).map("".join))
def test_references_in_any_text_are_ordered_and_end_with_their_number(text):
    end = 0
    for found in find_references(text):
        assert end <= found.start < found.end <= len(text)
        assert text[found.start : found.end].endswith(str(found.number))
        end = found.end


@given(st.integers(1, 9_999_999), st.sampled_from(["entry {}", "Observation #{}", "entry no. {}", "see #{}"]))
def test_any_entry_number_is_read(number, form):
    assert numbers(f"It rained then too; {form.format(number)}.") == [number]


def test_a_reply_that_is_all_references_is_read_to_its_end():
    assert len(numbers("entry 1, " * 11_000)) == 11_000
