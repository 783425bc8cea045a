"""What the detector can vouch for in one interval, and which of it matters most."""

import math
from dataclasses import dataclass, field

from engine.config.settings import Settings
from engine.writing.briefing.customs import Customs
from engine.writing.briefing.happenings import Company, Happening, companies_of, happenings_in
from engine.writing.briefing.material import Material
from events.beings import beings_in
from events.detections import detections_in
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

    @property
    def main(self) -> list[Company]:
        """In the order that they came. What was only "an animal" in some stills is likely the hen of the others."""
        narrower = {kind for each in self.companies for kind in lineage(each.kind)[1:]}
        distinct = [each for each in self.companies if not (each.is_of_stills and each.kind in narrower)]
        return sorted(distinct[:MAIN], key=lambda company: company.happenings[0].visit.start)


def account_of(
    story: Story, settings: Settings, material: Material, subjects: list[Subject]
) -> Account | None:
    """None unless a detector has looked at every frame that is told. The owner's correction outranks it."""
    log, frames = story.log, material.frames
    found = detections_in(log, [frame.id for frame in frames])
    if not frames or len(found) < len(frames):
        return None
    names = {subject.id: subject.name for subject in subjects if subject.name}
    corrected = [frame for frame in frames if frame.corrected]
    happenings = [
        each
        for each in happenings_in(log, material.interval, names, settings.zones)
        if all(_agrees(frame.description, each) for frame in corrected if frame.id in each.visit.frames)
    ]
    companies = sorted(companies_of(happenings), key=_weight, reverse=True)
    customs = Customs(log, settings.place.zone, material.interval.start)
    unusual = [(each, line) for each in companies[:_MOST_WEIGHED] for line in customs.broken_by(each)]
    odd = [company for company, _ in unusual]
    companies.sort(key=lambda company: company not in odd)
    return Account(happenings, companies, unusual)


def _weight(company: Company) -> float:
    frames = sum(len(each.visit.frames) for each in company.happenings)
    return math.log1p(company.seconds) + math.log1p(frames) + company.most_at_once + bool(company.name)


def _agrees(correction: str, happening: Happening) -> bool:
    said = [each for each in beings_in(correction) if not each.is_denied]
    kind = happening.visit.kind
    is_named = any(word.casefold() in correction.casefold() for word in happening.names)
    return is_named or any(each.may_be(kind) for each in said) or not stock_kind(kind)
