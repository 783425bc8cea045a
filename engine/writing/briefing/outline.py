"""Joins an account to the descriptions, as the story that the writer is told."""

from dataclasses import dataclass, field, replace
from datetime import datetime

from engine.memory.views import ONE_VIEW, Views, located
from engine.vision.describing.narrow import NOTHING_NOTICED
from engine.writing.briefing.account import Account
from engine.writing.briefing.happenings import Company, Happening
from engine.writing.briefing.plain import NOBODY, TimeWording, sentence_of, summary_of
from engine.writing.briefing.retelling import detail_in, in_the_past, retold
from engine.writing.briefing.scenes import Briefing, interest
from events.beings import beings_in
from events.journal import Frame
from events.people import people_told_of
from events.visits_words import counted, plural

_TOLD_ONE_BY_ONE = 6  # visits of one company, beyond which they are summed up
_FEW_PICTURES = 3
_MOST_UNUSUAL = 3


@dataclass(frozen=True)
class Beat:
    """One fact from the detector, or one moment of which there is only a description."""

    fact: str
    times: tuple[datetime, ...]
    frames: tuple[int, ...]
    pictures: list[str] = field(default_factory=list)
    company: Company | None = None  # if it sums one up

    def __str__(self) -> str:
        return " ".join([self.fact, *self.pictures])


@dataclass(frozen=True)
class Outline:
    beats: list[Beat]
    unusual: list[Beat]
    main: list[str]  # who mattered most
    left_out: int  # visits; a small writer is not told of them, as it would copy the remark
    is_terse: bool
    spares_people: bool = False  # a terse one then leaves out what they wear, which is all that it would add

    @property
    def named(self) -> set[str]:
        """Those that a terse one names in its summings-up. A small writer would copy a second mention."""
        companies = [beat.company for beat in self.beats if beat.company and self.is_terse]
        return {name for company in companies for each in company.happenings for name in each.names}

    def showing(self, briefing: Briefing, clock: TimeWording, views: Views = ONE_VIEW) -> "Outline":
        """With each description beside its visit."""
        beats = [replace(beat, pictures=[]) for beat in self.beats]
        for scene in briefing.scenes:
            owners = [beat for beat in beats if scene.frame.id in beat.frames]
            if beat := min(owners, key=lambda beat: len(beat.frames), default=None):
                is_long = clock(beat.times[0]) != clock(beat.times[-1])
                when = (
                    f" at {clock(scene.frame.time)}" if is_long else " a moment later" * bool(beat.pictures)
                )
                seen = f"Seen{when}: {scene.description}"
                if self.is_terse and self.spares_people and people_told_of(scene.description):
                    seen = ""
                elif self.is_terse:
                    said = scene.description.removeprefix(NOTHING_NOTICED)
                    seen = (
                        detail_in(said, beat.company, clock(scene.frame.time))
                        if beat.company
                        else in_the_past(said)
                    )
                beat.pictures.extend({seen} - {"", *beat.pictures})
            else:
                seen = located(f"Seen at {', '.join(scene.times)}:", views.get(scene.frame.camera, ""))
                beats.append(Beat(seen, (scene.frame.time,), (), [scene.description]))
        return replace(self, beats=sorted(beats, key=lambda beat: beat.times[0]))


def outline_of(
    account: Account, frames: list[Frame], clock: TimeWording, most: int, *, terse: bool
) -> Outline:
    """A terse one has only the main companies, each summed up."""
    companies = account.main if terse else account.companies[:most]
    is_brief = terse or len(account.happenings) > most
    summed = [each for each in companies if is_brief or len(each.happenings) > _TOLD_ONE_BY_ONE]
    summary = retold if terse else summary_of
    beats = [replace(_beat(summary(each, clock), each.happenings), company=each) for each in summed]
    alone = [each for company in companies if company not in summed for each in company.happenings]
    if not terse:  # those that were described are worth a line of their own, and so is a stay in a zone
        described = {frame.id for frame in frames}
        among = [each for company in summed if len(company.happenings) > 1 for each in company.happenings]
        extra = [each for each in account.happenings if each.zone]
        extra += [each for each in among if described.intersection(each.visit.frames)]
        alone += extra[: max(0, most - len(beats) - len(alone))]
    alone.sort(key=lambda each: each.visit.start)
    for previous, each in zip([None, *alone], alone, strict=False):
        beats.append(_beat(sentence_of(each, clock, None if summed else previous), [each]))
    if not account.happenings and not any(
        being for frame in frames for being in beings_in(frame.description) if not being.is_denied
    ):
        beats = [Beat(NOBODY, (frames[0].time, frames[-1].time), tuple(frame.id for frame in frames))]
    unusual = [
        _beat(located(line, each.view, each.happenings[0].names), each.happenings[:1])
        for each, line in account.unusual
        if each in companies
    ]
    return Outline(
        beats,
        unusual[: 1 if terse else _MOST_UNUSUAL],
        [_called(company) for company in account.main],
        0 if terse else sum(len(each.happenings) for each in account.companies if each not in companies),
        terse,
    )


def few_frames(account: Account, frames: list[Frame]) -> list[Frame]:
    """The best of each main company's, for a writer that must not be given much. The owner's word always stays."""
    kept = {frame.id for frame in frames if frame.corrected}
    for company in account.main:
        own = {frame for each in company.happenings for frame in each.visit.frames}
        best = sorted((frame for frame in frames if frame.id in own), key=interest, reverse=True)
        kept.update(
            frame.id for frame in best[: min(len(company.happenings), _FEW_PICTURES // len(account.main))]
        )
    return [frame for frame in frames if frame.id in kept] or frames


def _beat(fact: str, happenings: list[Happening]) -> Beat:
    times = sorted(time for each in happenings for time in (each.visit.start, each.visit.end))
    return Beat(fact, tuple(times), tuple(frame for each in happenings for frame in each.visit.frames))


def _called(company: Company) -> str:
    is_one = company.most_told == len(company.happenings) == 1
    who = company.name or (counted(company.kind, 1) if is_one else f"the {plural(company.kind)}")
    return who + f" in {company.view}" * bool(company.view)
