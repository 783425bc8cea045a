"""Picks out of an English description the things that a thread may follow."""

import re
import tomllib
from collections.abc import Callable, Iterator
from functools import cache, lru_cache
from importlib.resources import files

from events.beings import Being, beings_in
from events.denials import affirmed
from events.english import EVERYDAY_COLOURS
from events.folding import fold
from events.kinds import PERSON, VEHICLE, lineage, stock_kind
from events.visits_words import counted

_LONGEST_PHRASE = 5


@lru_cache(maxsize=256)
def things_in(description: str) -> dict[str, str]:
    """Each kind, such as "fox" or "white van", or condition, such as "limp", with the sentence that has it."""
    things: dict[str, str] = {}
    for sentence in _sentences(description):
        there = affirmed(fold(sentence))
        beings = {_spelt(being.word): being for being in beings_in(there) if not being.is_denied}
        tokens, found = _tokens(there), []
        for colours, word in _phrases(tokens, _singular, set(beings)):
            being = beings.get(word)
            # People are not told apart, by their colour or by their clothes.
            if being and being.kind != PERSON:
                found.append((colours, _name_of(being)))
            elif not being and _singular(word) in _listed("visitors") and not stock_kind(word):
                found.append(([] if _singular(word) in _listed("people") else colours, _singular(word)))
        told = {name for _, name in found}
        found += [([], name) for name in map(_name_of, beings.values()) if name not in told]
        found += [([], token) for token in tokens if token in _listed("conditions")]
        for colours, name in found:
            things.setdefault(_coloured(colours, name), sentence)
    return things


def hints_at_people(text: str) -> bool:
    """By their clothes, their trade or a pronoun."""
    words = {
        form for token in _tokens(text.lower().replace("couple of", "")) for form in (token, _singular(token))
    }
    if words & _listed("personal"):
        return True
    return bool(words & _listed("personal_or_animal")) and not any(
        lineage(being.kind)[-1] not in (PERSON, VEHICLE) for being in beings_in(text)
    )


def impersonal_things_in(description: str) -> list[str]:
    """Such as "a white van" and "snow". A limp or a red umbrella may be somebody's, and is left out."""
    personal = {PERSON} | _listed("personal") | _listed("carried") | _listed("conditions")
    return [
        thing if thing in _listed("surroundings") and thing != "puddle" else counted(thing, 1)
        for thing in things_in(description)
        if thing.split()[-1] not in personal - _listed("surroundings")
    ]


def former_names_in(description: str) -> set[str]:
    """What earlier releases made threads of: anything with a colour. Their pages' addresses must still answer."""
    names: set[str] = set()
    vague = _listed("vague") | _colours() | _listed("qualities")
    for sentence in _sentences(description):
        there = re.sub(
            r"(?:\b(?:no|not|without|none|neither)\b|n't\b).*?(?=\bbut\b|;|$)", "", sentence.lower()
        )
        tokens = _tokens(there)
        names.update(_listed("conditions").intersection(tokens))
        for colours, word in _phrases(tokens, _former_singular, set()):
            if (head := _former_singular(word)) not in vague and (colours or head in _listed("visitors")):
                names.add(_coloured(colours, head))
    return names


def thread_of_kind(kind: str) -> str:
    """The same for a detector's "chicken" and a description's "hens"."""
    return _spelt(stock_kind(kind) or " ".join(kind.casefold().split()))


def _name_of(being: Being) -> str:
    """A van is no truck to a reader, so the listed visitors keep their own words."""
    word = _singular(_spelt(being.word))
    return word if word in _listed("visitors") else thread_of_kind(being.kind)


def _sentences(description: str) -> list[str]:
    return re.split(r"(?<=[.!?])\s+", description)


def _tokens(text: str) -> list[str]:
    return [_spelt(token) for token in re.findall(r"[a-z]+|[,;:]", text.lower())]


def _coloured(colours: list[str], name: str) -> str:
    return f"{' and '.join(colours)} {name}".strip()


def _phrases(
    tokens: list[str], singular: Callable[[str], str], beings: set[str]
) -> Iterator[tuple[list[str], str]]:
    """The colours and the last word of each phrase that names something."""

    def is_known(word: str) -> bool:
        return word in beings or singular(word) in _listed("visitors")

    def is_verb(word: str) -> bool:
        """Said of a word that follows a noun: the van "stops", "parked", "waiting", "slowly"."""
        is_a_noun = is_known(word) or singular(word) in _listed("not_verbs")
        return word.endswith(("ed", "ing", "s", "ly")) and not is_a_noun

    for at, token in enumerate(tokens):
        if token not in _listed("openers") or _listed("openers") & set(tokens[at + 1 : at + 2]):
            continue
        phrase: list[str] = []
        for word in tokens[at + 1 : at + 1 + _LONGEST_PHRASE]:
            has_noun = any(each not in _colours() | _listed("qualities") for each in phrase)
            if word in ("and", ",") and phrase and not has_noun:
                continue  # a black and white cat
            if (
                not word.isalpha()
                or word in _listed("stops") | _listed("openers")
                or (has_noun and is_verb(word))
            ):
                break
            if has_noun or not word.endswith(("ed", "ing")) or word in _colours() | _listed("not_verbs"):
                phrase.append(word)
            if is_known(word):
                break
        if phrase:
            yield [word for word in phrase[:-1] if word in _colours()], phrase[-1]


def _singular(word: str) -> str:
    """Not the stemmer: this spells a thread's address on the site, which must be readable and never move."""
    ending = r"(?:(?<=ss)|(?<=[xh])|(?<=\bbus))es$|(?<![su])s$"
    return _spelt(word if word in _listed("not_verbs") else re.sub(ending, "", word))


def _former_singular(word: str) -> str:
    """It makes "hous" of "houses", as the addresses do."""
    return _spelt(word if word in _listed("not_verbs") else re.sub(r"(?<=[sxh])es$|(?<![su])s$", "", word))


def _spelt(word: str) -> str:
    return _vocabulary("same_as").get(word, word)


@cache
def _colours() -> frozenset[str]:
    return EVERYDAY_COLOURS | _listed("markings")


@cache
def _vocabulary(name: str) -> dict[str, str]:
    tables = tomllib.loads((files("events") / "threads.toml").read_text(encoding="utf-8"))
    table: dict[str, str] = tables[name]
    return table


@cache
def _listed(name: str) -> frozenset[str]:
    return frozenset(_vocabulary("words")[name].split())
