import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from engine.models.errors import BadReply
from engine.models.interface import Reply
from engine.models.replies import read_json, read_prose

REFRAIN = "\n".join(f"At {hour} a {who} came by. Nothing else moved." for hour, who in enumerate("abcdefg"))
VARIED = " ".join(f"word{number}" for number in range(200))


@pytest.mark.parametrize(
    "text",
    [
        "<think>hmm</think>A cat sits.",
        "<THINK>\nhmm\n</THINK>\n\nA cat sits.\n",
        "hmm, so.</think>A cat sits.",
        "A cat <thinking>or is it</thinking>sits.<think>yes</think>",
        "```markdown\r\nA cat sits.\r\n```",
        "\ufeffA cat\x00 sits.",
    ],
)
def test_only_the_answer_is_kept(text):
    assert read_prose(Reply(text)) == "A cat sits."


@pytest.mark.parametrize(
    "text", [REFRAIN, "猫が座っている。", "No, no, no, no. Not the van again.", "A b c\n" + "-" * 72]
)
def test_sound_prose_passes(text):
    assert read_prose(Reply(text)) == text


@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        (Reply(" \n"), "empty"),
        (Reply("<think>hmm</think>"), "empty"),
        (Reply("<think>hmm"), "unclosed"),
        (Reply("", "length"), "token limit before"),
        (Reply("A cat", "length"), "cut off at the token limit"),
        (Reply("A cat"), "fragment"),
        (Reply("... ... ... ..."), "fragment"),
        (Reply("A cat sits. " * 200, "length"), "loop.*token limit"),
        (Reply("A cat sits. " * 200), "loop"),
        (Reply(VARIED + " and a van" * 8 + " an"), "loop"),
        (Reply("A cat sits" + "!" * 300), "loop"),
        (Reply("I cannot help.", "filtered"), "declined"),
        (Reply("Let me look that up.", "tool_calls"), "called a tool"),
        (Reply("x" * 100_001), "longer than"),
    ],
)
def test_bad_prose_names_its_cause(reply, cause):
    with pytest.raises(BadReply, match=cause):
        read_prose(reply)


def test_the_least_length_is_the_callers():
    assert read_prose(Reply("<think>hmm</think>A cat."), min_words=2) == "A cat."


@pytest.mark.parametrize(
    "wrapping",
    [
        "%s",
        "```json\n%s\n```",
        'Sure! Here is {the} "answer:\n```\n%s\n```\nUse {} if there is none.',
        '<think>{"mood": "wrong"}</think>%s',
        'The shape is {"mood": "..."}, so: %s',
    ],
)
def test_json_is_unwrapped(wrapping):
    answer = {"mood": 'calm } "really"', "seen": [{"id": 1}]}
    assert read_json(Reply(wrapping % json.dumps(answer))) == answer


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("No idea.", "no JSON"),
        ("[1, 2]", "no JSON"),
        ('[{"a": 1}, {"a": 2}]', "list"),
        ('{"a": {"b": 1}, "c": ', "not closed"),
        ('{"a": oops, "b": {"c": 1}}', "malformed"),
        ('{a: {"c": 1}}', "malformed"),
        ('{"a": NaN}', "malformed"),
        ('{"a": 1e999}', "malformed"),
        ('{"a": "\\ud800"}', "malformed"),
        pytest.param('{"a":' * 10_000, "nested", id="deep"),
    ],
)
def test_bad_json_names_its_cause(text, cause):
    with pytest.raises(BadReply, match=cause):
        read_json(Reply(text))


@settings(derandomize=True, database=None, deadline=None)
@given(st.lists(st.sampled_from([*'{}[]":,\\ a1', "<think>", "</think>", "```"])).map("".join))
def test_any_text_gives_an_object_or_a_bad_reply(text):
    try:
        assert isinstance(read_json(Reply(text)), dict)
    except BadReply as error:
        assert str(error).startswith("The reply")
