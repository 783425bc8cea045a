"""Measures a run of entries, so that two prompts or models can be compared by more than taste."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from decimal import Decimal
from statistics import fmean

from engine.base.sentences import words
from engine.branches.scorecard.voice import flourishes
from engine.config.variety.habits import RECENT, SMALL_WORDS, word_runs
from events.claims import calls_for, claims_of, drafts_of
from events.english import stem
from events.journal import Entry, Frame, as_entry, entries, frames_of, held_entries
from events.payloads.calls import ModelCalled
from events.payloads.checking import Claim
from events.references import find_references
from events.story import Story

_OPENING_WORDS = 3
_WORDS_OF_A_MENTION = 2
_PHRASES_NAMED = 5


@dataclass(frozen=True)
class ScoredText:
    """One entry, or one experiment's draft."""

    text: str
    frames: Sequence[Frame]
    claims: Sequence[Claim]
    first_draft: Sequence[Claim]
    calls: Sequence[ModelCalled]
    checking_seconds: float = 0
    dangling: int = 0  # references to no earlier entry
    held: bool = False


@dataclass(frozen=True)
class Scorecard:
    """Shares run from 0 to 1, and are None where there was nothing to count. The last five are an entry's mean."""

    entries: int
    held: int
    unjudged_sentences: int
    unsupported_in_drafts: float | None
    unsupported_published: float | None
    bad_references_in_drafts: int
    bad_references_published: int
    mentioned: float | None
    copied: float | None
    musing: float | None
    flourishes: float | None  # in 100 words
    repeated_openings: float | None
    stock_phrases: dict[str, float]
    similarity: float | None
    words: float | None
    input_tokens: float | None
    output_tokens: float | None
    seconds: float | None
    cost: Decimal | None  # US dollars; None if any call's price is unknown


def samples_of(story: Story, start: datetime, end: datetime) -> list[ScoredText]:
    in_range = ("story_time BETWEEN ? AND ?", start, end)
    held = [as_entry(story, event) for event in held_entries(story, *in_range)]
    both = [
        *((entry, False) for entry in entries(story, *in_range) if not entry.is_owners),
        *((entry, True) for entry in held),
    ]
    return [sample_of(story, entry, held=is_held) for entry, is_held in sorted(both, key=lambda e: e[0].time)]


def sample_of(story: Story, entry: Entry, *, held: bool = False) -> ScoredText:
    log, drafts = story.log, drafts_of(story.log, entry.position)
    cited = [reference.number for reference in find_references(entry.text)]
    earlier = entries(story, "id IN (SELECT value FROM json_each(?)) AND story_time < ?", cited, entry.time)
    return ScoredText(
        text=entry.text,
        frames=frames_of(story, entry.number),
        claims=claims_of(log, entry.position),
        first_draft=drafts[0].claims if drafts else [],
        calls=[call.payload for call in calls_for(log, entry.position)],
        checking_seconds=sum(draft.seconds for draft in drafts),
        dangling=len(set(cited) - {found.number for found in earlier}),
        held=held,
    )


def score(samples: Sequence[ScoredText]) -> Scorecard:
    published = [sample for sample in samples if not sample.held]
    texts = [sample.text for sample in published]
    length = sum(len(text.split()) for text in texts)
    claims = [claim for sample in published for claim in sample.claims]
    drafted = [claim for sample in samples for claim in sample.first_draft]
    written = [sample for sample in samples if sample.calls]
    replies = [[call.reply for call in sample.calls if call.reply] for sample in written]
    costs = [call.cost for sample in written for call in sample.calls]
    return Scorecard(
        entries=len(published),
        held=len(samples) - len(published),
        unjudged_sentences=sum(claim.kind == "unchecked" for claim in claims),
        unsupported_in_drafts=_mean([claim.kind == "unsupported" for claim in drafted]),
        unsupported_published=_mean([claim.kind == "unsupported" for claim in claims]),
        bad_references_in_drafts=_bad_references(drafted),
        bad_references_published=sum(max(s.dangling, _bad_references(s.claims)) for s in published),
        mentioned=_mean([told for sample in published for told in _mentions(sample)]),
        copied=_mean([is_copied for sample in published for is_copied in _copied_runs(sample)]),
        musing=_mean([claim.kind == "musing" for claim in claims if claim.kind != "unchecked"]),
        flourishes=round(100 * sum(map(flourishes, texts)) / length, 1) if length else None,
        repeated_openings=_repeated_openings(texts),
        stock_phrases=_stock_phrases(texts),
        similarity=_similarity(texts),
        words=_mean([len(text.split()) for text in texts]),
        input_tokens=_mean([sum(reply.input_tokens or 0 for reply in each) for each in replies]),
        output_tokens=_mean([sum(reply.output_tokens or 0 for reply in each) for each in replies]),
        seconds=_mean([_seconds(sample) for sample in written]),
        cost=sum(filter(None, costs), Decimal(0)) / len(written) if costs and None not in costs else None,
    )


def _mean(values: Sequence[float]) -> float | None:
    return round(fmean(values), 3) if values else None


def _seconds(sample: ScoredText) -> float:
    """A chat checker's calls are in the checking time already."""
    return sample.checking_seconds + sum(call.seconds for call in sample.calls if call.purpose != "check")


def _bad_references(claims: Sequence[Claim]) -> int:
    return sum(claim.kind == "unsupported" and bool(find_references(claim.text)) for claim in claims)


def _stems(text: str) -> set[str]:
    return {stem(word) for word in words(text) if word not in SMALL_WORDS}


def _mentions(sample: ScoredText) -> list[bool]:
    """For each happening, whether the entry has words that only its description gave."""
    described = {frame.description: _stems(frame.description) for frame in sample.frames}
    peaks = {frame.description for frame in sample.frames if frame.role == "peak"}
    uses = Counter(stem for stems in described.values() for stem in stems)
    said, told = _stems(sample.text), []
    for description in peaks or described:
        own = {stem for stem in described[description] if uses[stem] == 1} or described[description]
        told.append(len(own & said) >= min(_WORDS_OF_A_MENTION, len(own)))
    return told


def _copied_runs(sample: ScoredText) -> list[bool]:
    given = {run for frame in sample.frames for run in word_runs(frame.description)}
    return [run in given for run in word_runs(sample.text)] if given else []


def _repeated_openings(texts: Sequence[str]) -> float | None:
    """The share that open as an earlier one did."""
    openings = {tuple(words(text)[:_OPENING_WORDS]) for text in texts}
    return round((len(texts) - len(openings)) / (len(texts) - 1), 3) if len(texts) > 1 else None


def _stock_phrases(texts: Sequence[str]) -> dict[str, float]:
    counts = Counter(run for text in texts for run in dict.fromkeys(word_runs(text)))
    named: dict[tuple[str, ...], float] = {}
    for run, count in counts.most_common(50 * _PHRASES_NAMED):
        overlaps = any(len(set(run) & set(other)) >= len(run) - 1 for other in named)
        if count > 1 and not overlaps and not SMALL_WORDS.issuperset(run) and len(named) < _PHRASES_NAMED:
            named[run] = round(count / len(texts), 3)
    return {" ".join(run): share for run, share in named.items()}


def _similarity(texts: Sequence[str]) -> float | None:
    """The mean share of words that an entry has in common with the closest of its recent forerunners."""
    stems = list(map(_stems, texts))
    return _mean(
        [
            max(len(own & other) / max(1, len(own | other)) for other in stems[max(0, at - RECENT) : at])
            for at, own in enumerate(stems)
            if at
        ]
    )


def scorecard_rows(card: Scorecard) -> dict[str, str]:
    """The card in words, for a terminal or a notebook."""

    def share(value: float | None) -> str:
        return "-" if value is None else f"{value:.0%}"

    def count(value: float | None) -> str:
        return "-" if value is None else f"{value:,.0f}"

    return {
        "Entries": count(card.entries),
        "Held": count(card.held),
        "Unsupported sentences, first drafts": share(card.unsupported_in_drafts),
        "Unsupported sentences, published": share(card.unsupported_published),
        "Sentences that no checker judged": count(card.unjudged_sentences),
        "Bad references, first drafts": count(card.bad_references_in_drafts),
        "Bad references, published": count(card.bad_references_published),
        "Happenings mentioned": share(card.mentioned),
        "Wording copied from descriptions": share(card.copied),
        "Sentences that only muse": share(card.musing),
        "Flourishes in 100 words": "-" if card.flourishes is None else f"{card.flourishes:.1f}",
        "Repeated openings": share(card.repeated_openings),
        "Entries with the commonest phrase": share(max(card.stock_phrases.values(), default=None)),
        "Similarity to a recent entry": share(card.similarity),
        "Words an entry": count(card.words),
        "Tokens in, an entry": count(card.input_tokens),
        "Tokens out, an entry": count(card.output_tokens),
        "Seconds an entry": count(card.seconds),
        "Cost an entry": "unknown" if card.cost is None else f"${card.cost:.4f}",
    }
