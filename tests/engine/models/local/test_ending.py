import pytest

from engine.models.local.ending import early_end

FIRST = "A white van came at nine."


@pytest.mark.parametrize(
    ("text", "share_used", "ending"),
    [
        (f"{FIRST}\n", 0.5, None),
        (f"Title: Van\n\n{FIRST}\n\nTitle:", 0.1, f"Title: Van\n\n{FIRST}"),
        (f"{FIRST}\n", 0.75, FIRST),
        (f"{FIRST} Then", 0.75, None),
        (f"{FIRST} Then", 0.9, FIRST),
        (f"{FIRST} Then it went", 0.9, None),
        (f"{FIRST} Then it went", 1, FIRST),
        ('She said, "Go." Then', 0.9, 'She said, "Go."'),
        ("It came with Mr. Fox", 0.9, None),
        ("It came at 9 a.m. and", 0.9, None),
        ("It was 3.5", 0.9, None),
        ("Things seen:\n1. A", 0.9, None),
        ("Well. This sentence is nearly all of the reply and it never", 1, None),
        (f"{FIRST} It left. {FIRST} It", 0.1, f"{FIRST} It left."),
        ("It rained. Still. It rained. Then", 0.1, None),
        (f"{FIRST} It had" + " a door," * 9, 0.1, FIRST),
        ("a door, " * 9, 0.1, "a door, " * 9),
    ],
)
def test_early_end(text, share_used, ending):
    assert early_end(text, share_used) == ending
