"""Finds the answer among a chat template's markup. What the marks look like is data, in markup.toml.

They were checked against the chat templates that come with llama.cpp, and against public reports about LM
Studio, MLX, Ollama, SGLang and vLLM. Thinking that has no mark at all is caught only by its usual openings.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache

from engine.models.catalogue import catalogue

# In the middle of a sentence, a word in square brackets is more likely to be what a sign says.
_PLAIN_TAG = (
    r"<\s?/?\w{1,20}(?: \w+=[^<>\n]{1,100})?\s?>|(?:\[/|(?<![a-z] )\[)[A-Z]{3,12}\]|\[/?(?i:think(?:ing)?)\]"
)
_ESCAPED_TAG = re.compile(r"&lt;([/|]?[\w:]{1,40}\|?)&gt;")
_JSON_STRING = r'(?<=[{:\[,])\s{0,40}+"(?:[^"\\\n]|\\.)*+"(?=\s*+[:,}\]])'
_SPEAKER = re.compile(r" ?([A-Za-z]{2,12})(?=[ \t]*+(?:\n|<|\Z))")
_NAME_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+|[^\W\d_A-Za-z]+")


@dataclass(frozen=True)
class Unwrapped:
    text: str
    is_still_thinking: bool
    tool_calls: str  # all from the first mark of a call onwards, as it came
    has_ended: bool  # a mark shows that the text is whole


@dataclass(frozen=True)
class _Piece:
    role: str  # "text", "unknown", or one of the roles in markup.toml
    text: str


def unwrap(reply: str, *, is_json: bool = False) -> Unwrapped:
    """With `is_json`, a mark inside a JSON string is that string's own affair."""
    reply = _ESCAPED_TAG.sub(r"<\1>", reply)
    pieces = _without_unknown_preface(list(_pieces_of(reply.strip(), is_json)))
    last_thought = max((at for at, piece in enumerate(pieces) if piece.role == "thought"), default=-1)
    shown: list[str] = []
    thinking = echoing = answered = ended = has_begun = False
    first_call = len(pieces)
    for at, piece in enumerate(pieces):
        if thinking and at < last_thought and piece.role != "thought":
            continue  # reasoning may mention any mark
        match piece.role:
            case "text" if not (thinking or echoing or ended) and (shown or piece.text.strip()):
                shown.append(piece.text)
                has_begun = True
            case "thinking" if not (ended or echoing):
                thinking = has_begun = True
            case "thought" if not ended:
                if not thinking:  # some templates open the block in the prompt
                    shown, first_call = [], len(pieces)
                thinking = False
            case "answer" if not (answered or echoing):
                shown, answered, thinking, ended = [], True, False, False
            case "end" | "own_turn":
                ended = ended or (bool(shown) and not thinking)
                thinking = echoing = False
            case "next_turn" if has_begun:
                ended = bool(shown) and not thinking
                break
            case "next_turn":
                echoing = True
            case "call" if not (ended or echoing):
                first_call = min(first_call, at)
            case "noise" | "unknown" if shown and not (thinking or ended):
                shown.append("\0")
    calls = "".join(piece.text for piece in pieces[first_call:])
    return Unwrapped(_closed_up("".join(shown)), thinking, calls, ended)


def has_markup(text: str) -> bool:
    return any(piece.role != "text" for piece in _pieces_of(text, is_json=False))


def _closed_up(text: str) -> str:
    """Each NUL is a dropped token, which must neither join two words nor leave a gap."""
    text = re.sub(r"(?<=[A-Za-z.,!?])\0++(?=[A-Za-z])|(?<! ) ++\0[\0 ]*+(?=\w)", " ", text)
    return re.sub(r"(?<! ) *+\0++", "", text).replace("\0", "").strip()


def _without_unknown_preface(pieces: list[_Piece]) -> list[_Piece]:
    """Unknown tokens round a first passage, with a sentence after them, are some new family's reasoning."""
    if [piece.role for piece in pieces[:3]] == ["unknown", "text", "unknown"] and _closes(pieces[2].text):
        after = "".join(piece.text for piece in pieces[3:] if piece.role == "text").strip()
        if after and not after[0].islower() and after[0] not in ".,;:!?":
            return pieces[3:]
    return pieces


def _pieces_of(reply: str, is_json: bool) -> Iterator[_Piece]:
    marks, position = _marks(is_json), 0
    while mark := marks.search(reply, position):
        if mark.start() > position:
            yield _Piece("text", reply[position : mark.start()])
        role, position = str(mark.lastgroup), mark.end()
        if role == "tag":
            role = _role_in_name(mark[0]) or "text"
        elif role == "token":
            role = _role_in_name(mark[0]) or "unknown"
            speaker = _SPEAKER.match(reply, position)
            if speaker and role not in ("thinking", "thought", "answer") and (turn := _turn_of(speaker[1])):
                role, position = turn, speaker.end()
        yield _Piece(role, mark[0])
    yield _Piece("text", reply[position:])


def _turn_of(speaker: str) -> str | None:
    words, name = catalogue("markup")["words"], speaker.lower()
    return "own_turn" if name in words["own"] else "next_turn" if name in (*words["others"], "tool") else None


def _role_in_name(token: str) -> str | None:
    name, closes = _words_of(token), _closes(token)
    kinds = {kind for kind, words in catalogue("markup")["words"].items() if name.intersection(words)}
    if "thinking" in kinds:
        return "thought" if closes else "thinking"
    if "call" in kinds:
        return "call"
    if "answer" in kinds:
        return "end" if closes else "answer"
    if "end" in kinds or (
        closes and (kinds & {"turn", "own", "others"} or ("closing" in kinds and len(name) == 1))
    ):
        return "end"
    if "others" in kinds:
        return "next_turn"
    if kinds & {"own", "turn"}:
        return "own_turn"
    return "noise" if "noise" in kinds else None


def _words_of(token: str) -> set[str]:
    return {word.lower() for word in _NAME_WORD.findall(re.sub(r" \w+=.*", "", token))}


def _closes(token: str) -> bool:
    if re.match(r"\W{1,3}/|<[^|｜]+[|｜]>", token):
        return True
    return not _words_of(token).isdisjoint(catalogue("markup")["words"]["closing"])


@cache
def _marks(is_json: bool) -> re.Pattern[str]:
    known = catalogue("markup")
    by_role: dict[str, list[str]] = {"text": [_JSON_STRING]} if is_json else {}
    for role in ("call", "thinking", "thought", "answer", "end", "own_turn", "next_turn", "noise"):
        by_role[role] = [pattern for family in known["families"].values() for pattern in family.get(role, ())]
    by_role |= {"token": known["shapes"], "tag": [_PLAIN_TAG]}
    return re.compile("|".join(f"(?P<{role}>{'|'.join(patterns)})" for role, patterns in by_role.items()))
