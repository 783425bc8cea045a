"""What the detector can vouch for in one interval, and which of it matters most."""

import math
from collections import Counter
from dataclasses import dataclass, field
from functools import cache, partial

from engine.config.settings import Settings
from engine.memory.views import ONE_VIEW, Views
from engine.writing.briefing.customs import Customs
from engine.writing.briefing.happenings import Company, Happening, companies_of, happenings_in
from engine.writing.briefing.material import Material
from events.beings import beings_in
from events.detections import detections_in
from events.flock import kind_in
from events.folding import name_key
from events.kinds import lineage, stock_kind
from events.roster import Subject
from events.story import Story

MAIN = 2  # companies
_MOST_WEIGHED = 12


@dataclass(frozen=True)
class Account:
    happenings: list[Happening] = field(default_factory=list)
    companies: list[Company] = field(default_factory=list)  # those that matter most come first
    unusual: list[tuple[Company, str]] = field(default_factory=list)
    views: tuple[str, ...] = ()  # of all the cameras, if there are several

    @property
    def main(self) -> list[Company]:
        """In the order that they came. Everyone has a place before anyone has one for a second view."""
        firsts: dict[tuple[str, str], Company] = {}
        distinct = [
            each for each in self.companies if not any(_is_a_blur_of(each, other) for other in self.companies)
        ]
        distinct.sort(key=lambda each: firsts.setdefault((each.kind, each.name), each) is not each)
        return sorted(distinct[:MAIN], key=lambda company: company.happenings[0].visit.start)


def _is_a_blur_of(vague: Company, exact: Company) -> bool:
    """What was only "an animal" in some stills is likely the hen of the others, unless it was beside them all."""
    if not (vague.is_of_stills and vague.camera == exact.camera and vague.kind in lineage(exact.kind)[1:]):
        return False
    places = (place for each in exact.happenings for place in each.visit.course)
    with_all = {place.frame for place in places if len(place.members) == exact.most_at_once}
    return not any(with_all.intersection(each.visit.frames) for each in vague.happenings)


def account_of(
    story: Story, settings: Settings, material: Material, subjects: list[Subject], views: Views = ONE_VIEW
) -> Account | None:
    """None unless a detector has looked at every frame that is told. The owner's correction outranks it."""
    log, frames = story.log, material.frames
    found = detections_in(log, [frame.id for frame in frames])
    if not frames or len(found) < len(frames):
        return None
    names = {subject.id: subject.name for subject in subjects if subject.name}
    flocks = Counter(kind_in(subject.looks, settings.keeper.subjects) for subject in subjects)
    corrected = [frame for frame in frames if frame.corrected]
    happenings = [
        each
        for each in happenings_in(log, material.interval, names, settings.zones, views, flocks)
        if all(_agrees(frame.description, each) for frame in corrected if frame.id in each.visit.frames)
    ]
    companies = sorted(companies_of(happenings), key=_weight, reverse=True)
    customs = cache(partial(Customs, log, settings.place.zone, material.interval.start))
    unusual = [
        (each, line) for each in companies[:_MOST_WEIGHED] for line in customs(each.camera).broken_by(each)
    ]
    odd = [company for company, _ in unusual]
    companies.sort(key=lambda company: company not in odd)
    return Account(happenings, companies, unusual, tuple(views.values()))


def _weight(company: Company) -> float:
    frames = sum(len(each.visit.frames) for each in company.happenings)
    return math.log1p(company.seconds) + math.log1p(frames) + company.most_at_once + bool(company.name)


def _agrees(correction: str, happening: Happening) -> bool:
    said = [each for each in beings_in(correction) if not each.is_denied]
    kind = happening.visit.kind
    is_named = any(name_key(word) in name_key(correction) for word in happening.names)
    return is_named or any(each.may_be(kind) for each in said) or not stock_kind(kind)
