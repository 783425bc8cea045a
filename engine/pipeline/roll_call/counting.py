"""From the detections in several pictures to one count. When in doubt, it is unsure."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from engine.pipeline.roll_call.roll import Roll
from engine.vision.seeing.see import is_ignored
from events.kinds import ANIMAL, lineage, may_be_the_same
from events.payloads.detections import Detection
from events.payloads.roll_calls import RollOutcome
from events.sightings_seen import all_there
from events.visits import is_in
from events.visits_vote import area, shared_area
from events.visits_words import counted

# Scores, by who found it. A tail can score 0.5 as a hen of its own, and a stump 0.6 with the stock models.
_CLEAR = {"owner": 0.0, "taught": 0.6, "detector": 0.85, "vision": 0.8}
# With more of the smaller box inside the other, they may be of one thing. Hens huddle, and eggs do not.
_ONE_ANIMAL, _ONE_THING = 0.6, 0.25
_AGREEING = 0.75  # of the pictures
_SURE, _FAMILIAR, _POSSIBLE = 0.9, 0.25, 0.15  # odds of who it is
_WHOLE = (0, 0, 1, 1)


@dataclass(frozen=True)
class RollTally:
    outcome: RollOutcome
    count: int | None = None
    doubt: str = ""
    reason: str = ""  # whole sentences
    present: frozenset[int] = frozenset()  # the subjects who are surely among them
    best: int | None = None  # the picture that shows it


@dataclass(frozen=True)
class _Glance:
    """One picture's count."""

    clear: list[Detection]
    doubtful: int
    stranger: str  # what it looks like

    @property
    def most(self) -> int:
        return len(self.clear) + self.doubtful


def tally(roll: Roll, pictures: Sequence[Sequence[Detection]]) -> RollTally:
    glances, expected = [_glance(roll, found) for found in pictures], roll.expected
    counts = [len(glance.clear) for glance in glances]
    best = max(range(len(glances)), key=lambda at: (bool(glances[at].stranger), glances[at].most))

    def agreed(is_so: Sequence[bool]) -> bool:
        return sum(is_so) >= _AGREEING * len(glances)

    if stranger := glances[best].stranger:
        return RollTally(
            "unsure", None, "stranger", f"There may be a stranger among them: {stranger}.", best=best
        )
    if expected and _counts_animals(roll) and (most := max(counts)) > expected:
        if counts.count(most) == 1 < len(counts):
            return RollTally(
                "unsure", None, "counts", f"The count is between {min(counts)} and {most}.", best=best
            )
        reason = f"There seem to be {most}, so one may be a stranger."
        return RollTally("unsure", None, "stranger", reason, best=counts.index(most))
    if expected and agreed([count >= expected for count in counts]):
        return _settled("all", glances, min(count for count in counts if count >= expected))
    if not roll.is_taught:
        reason = "The detector cannot count them until it has lessons on this camera, from `watchbook teach`."
        return RollTally("unsure", None, "untaught", reason, best=best)
    # One may hide behind another, so a picture with fewer is outvoted. One with more is not.
    most = max(glance.most for glance in glances)
    if agreed([count == most for count in counts]):
        return _settled("short" if expected else "counted", glances, most)
    reason = f"The count is between {min(counts)} and {most}."
    return RollTally("unsure", None, "counts", reason, best=best)


def _settled(outcome: RollOutcome, glances: Sequence[_Glance], count: int) -> RollTally:
    agreeing = [at for at, glance in enumerate(glances) if len(glance.clear) == count]
    named = Counter(subject for at in agreeing for subject in _surely_among(glances[at].clear))
    present = frozenset(subject for subject, times in named.items() if times >= _AGREEING * len(agreeing))
    best = max(agreeing, key=lambda at: sum(each.score for each in glances[at].clear))
    return RollTally(outcome, count, present=present, best=best)


def _glance(roll: Roll, found: Sequence[Detection]) -> _Glance:
    clear: list[Detection] = []
    doubtful, stranger, heads = 0, "", Counter[str]()
    for each in sorted((each for each in found if _is_within(roll, each)), key=lambda each: -each.score):
        is_clear = each.score >= _CLEAR[each.by] and not (roll.zone and each.box == _WHOLE)
        kind = next((kind for kind in roll.kinds if lineage(kind)[0] in lineage(each.kind)), None)
        if kind and is_clear and not any(_may_be_one(each, other) for other in clear):
            clear.append(each)
            heads[kind] += 1
            if roll.knows_each and each.subject is None and sum(each.odds.values()) < _FAMILIAR:
                stranger = stranger or f"one {each.kind} is not recognised"
        elif any(may_be_the_same(each.kind, kind) for kind in roll.kinds):
            doubtful += 1
        elif roll.expected and _counts_animals(roll) and ANIMAL in lineage(each.kind):
            stranger = f"one looks like {counted(each.kind, 1)}"
    if len(roll.kinds) > 1:  # a spare hen does not make up for the duck
        spare = [kind for kind, count in roll.kinds.items() if heads[kind] > (count or 0)]
        stranger = stranger or (f"there is one {spare[0]} too many" if spare else "")
    if roll.knows_each and len(clear) == roll.expected:
        possible = {id for each in clear for id in _guesses(each)}
        unseen = [member.label for member in roll.members if member.id not in possible]
        stranger = stranger or (f"none of them looks like {unseen[0]}" if unseen else "")
    return _Glance(clear, doubtful, stranger)


def _counts_animals(roll: Roll) -> bool:
    return bool(roll.members) or any(ANIMAL in lineage(kind) for kind in roll.kinds)


def _is_within(roll: Roll, found: Detection) -> bool:
    box = found.box or _WHOLE
    return not is_ignored(box, roll.ignored) and (roll.zone is None or is_in(box, roll.zone))


def _may_be_one(first: Detection, second: Detection) -> bool:
    if not first.box or not second.box or _WHOLE in (first.box, second.box):
        return False
    most = _ONE_ANIMAL if ANIMAL in lineage(first.kind) else _ONE_THING
    return shared_area(first.box, second.box) > most * min(area(first.box), area(second.box))


def _guesses(found: Detection) -> dict[int, float]:
    odds = found.odds or ({found.subject: 1.0} if found.subject else {})
    return {id: each for id, each in odds.items() if each >= _POSSIBLE}


def _surely_among(heads: Sequence[Detection]) -> set[int]:
    """It asks more than the detector does for a name, since a wrong one has the wrong hen looked for."""
    known = [guesses for guesses in map(_guesses, heads) if sum(guesses.values()) >= _SURE]
    return {id for guesses in known if len(guesses) == 1 for id in guesses} | all_there(known)
