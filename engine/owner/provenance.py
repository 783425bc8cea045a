"""Walks from an entry back to all that it was made from. It reads the log alone."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime
from decimal import Decimal
from zoneinfo import ZoneInfo

from engine.memory.memories import Memory, memory_of
from events.claims import calls_for, causes_of, claims_of, drafts_of, frames_cited_by
from events.event import Event
from events.journal import Entry, Frame, as_entry, entries, entry_numbered, frames_of, held_entries
from events.payloads.calls import ModelCalled
from events.payloads.checking import Claim, DraftChecked
from events.payloads.entries import ContextRecorded, EntryWritten
from events.roster import names_of
from events.story import Story
from events.visits import Visit, Zones, visits_showing
from events.visits_words import in_a_line


@dataclass(frozen=True)
class Provenance:
    entry: Entry
    held: bool
    claims: list[Claim]
    frames: list[Frame]
    visits: list[Visit]  # that the cited frames belong to, whether or not those were described
    names: dict[int, str]  # of their subjects
    context: Event[ContextRecorded] | None
    memories: list[Memory]
    drafts: list[DraftChecked]
    calls: list[Event[ModelCalled]]  # the vision model's too, which all branches share

    @property
    def cost(self) -> Decimal | None:
        costs = [call.payload.cost for call in self.calls]
        return None if None in costs else sum(filter(None, costs), Decimal(0))

    def sightings(self, claim: Claim, zone: ZoneInfo, views: Mapping[str, str]) -> list[str]:
        """In plain words, the visits that a sentence rests on."""
        cited = frames_cited_by([claim])
        return [
            visit_line(visit, self.names, zone, views)
            for visit in self.visits
            if not cited.isdisjoint(visit.frames)
        ]


def visit_line(visit: Visit, names: Mapping[int, str], zone: ZoneInfo, views: Mapping[str, str]) -> str:
    where = f" in {views[visit.camera]}" if visit.camera in views else ""
    return in_a_line(visit, names, f"{visit.start.astimezone(zone):%H:%M}{where}")


def provenance_of(story: Story, number: int, zone: ZoneInfo, zones: Zones) -> Provenance:
    """A held entry comes before a published revision of the same number, as it is the newer."""
    log = story.log
    held = [event for event in held_entries(story) if event.payload.number == number]
    entry = as_entry(story, held[0]) if held else entry_numbered(story, number)
    if entry.model is None:
        return Provenance(entry, False, [], [], [], {}, None, [], [], [])
    written, frames = log.get(entry.position, EntryWritten).payload, frames_of(story, number)
    sql = "SELECT id FROM standing_looks WHERE frame IN (SELECT value FROM json_each(?))"
    looks = [id for (id,) in log.tuples(sql, [frame.id for frame in frames])]
    accounts = [*looks, *(frame.description_id for frame in frames)]
    vision = [log.get(position, ModelCalled) for position in causes_of(log, accounts, "model.called")]
    claims = claims_of(log, entry.position)
    visits = visits_showing(log, frames_cited_by(claims), zones)
    return Provenance(
        entry=entry,
        held=bool(held),
        claims=claims,
        frames=frames,
        visits=visits,
        names=names_of(story),
        context=log.get(written.context, ContextRecorded),
        memories=_memories(story, written.recalled, entry.time, zone),
        drafts=drafts_of(log, entry.position),
        calls=[*vision, *calls_for(log, entry.position)],
    )


def _memories(story: Story, numbers: list[int], at: datetime, zone: ZoneInfo) -> list[Memory]:
    past = story.until(at)
    return [
        memory_of(past, entry, zone)
        for entry in entries(past, "id IN (SELECT value FROM json_each(?))", numbers)
    ]
