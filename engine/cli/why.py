from collections.abc import Iterator, Mapping, Sequence
from decimal import Decimal
from pathlib import Path
from textwrap import indent
from typing import Any
from zoneinfo import ZoneInfo

import click

from engine.cli.frames import SeenByFrame, frame_lines, frame_record, seen_in
from engine.cli.options import NUMBER, branch_option, diary_option, json_option, print_json, print_text, when
from engine.diary import Diary
from engine.diary.records import entry_record
from engine.diary.views import views_in
from engine.memory.visits import VisitsFound
from engine.owner.provenance import Provenance, provenance_of
from events.payloads.calls import ModelCalled
from events.payloads.checking import Claim
from events.story import Story
from events.times import END

_CHECKED = {
    "checker": "Each sentence was checked against its sources.",
    "rules": "Only its references and figures were checked, as no checker was set.",
    "unchecked": "Only its references and figures were checked, as the checker was down.",
    "fiction": "It is fiction: nothing was enforced.",
}


@click.command("why")
@click.argument("number", metavar="ENTRY", type=NUMBER)
@click.option(
    "--prompts", "whole", is_flag=True, help="Print every call in full, not only the writer's first."
)
@branch_option
@diary_option
@json_option
def command(number: int, whole: bool, branch: str | None, folder: Path, as_json: bool) -> None:
    """Walk from an entry to its frames, context, memories, drafts, exact prompts and cost."""
    with Diary.open(folder, read_only=True) as diary, diary.log.snapshot():
        story = Story(diary.log, branch, with_misdated=True)
        found = provenance_of(story, number, diary.zone, diary.settings.zones)
        seen, views = seen_in(story, [frame.id for frame in found.frames]), views_in(diary)
    if as_json:
        print_json(_record(found, seen, diary.zone))
    else:
        print_text("\n".join(_lines(found, seen, diary.zone, views, whole)))


def claim_lines(claims: Sequence[Claim]) -> Iterator[str]:
    for claim in claims:
        grounds = claim.fault or ", ".join(f"{source.kind} {source.id}" for source in claim.sources)
        yield f"  {claim.text}\n      [{claim.kind}{': ' * bool(grounds)}{grounds}]"


def _record(found: Provenance, seen: SeenByFrame, zone: ZoneInfo) -> dict[str, Any]:
    context, visits = found.context, VisitsFound(found.visits, found.names, zone, "", END)
    return entry_record(found.entry, zone) | {
        "held": found.held,
        "sentences": [claim.model_dump() for claim in found.claims],
        "frames": [frame_record(frame, zone, seen) for frame in found.frames],
        "visits": [visits.record(visit) for visit in found.visits],
        "context": context and {"position": context.position, "text": context.payload.text},
        "memories": [
            vars(memory) | {"time": memory.time.astimezone(zone).isoformat()} for memory in found.memories
        ],
        "drafts": [draft.model_dump() for draft in found.drafts],
        "calls": [{"position": call.position, **call.payload.model_dump()} for call in found.calls],
        "cost": found.cost,
    }


def _lines(
    found: Provenance, seen: SeenByFrame, zone: ZoneInfo, views: Mapping[str, str], whole: bool
) -> Iterator[str]:
    entry = found.entry
    yield f"Entry {entry.number}{' (held)' * found.held}, {when(entry.time, zone)}: {entry.title}"
    if found.context is None:
        yield "It was imported, so nothing stands behind it." + " The owner has edited it." * bool(
            entry.edits
        )
        return
    if entry.is_owners:
        yield f"Revision {entry.revision}, by the owner. It replaces a text by {entry.model}.\n"
    else:
        renamed = ", with a name changed by the owner" * entry.is_renamed
        yield f"Revision {entry.revision}, by {entry.model}{renamed}. {_CHECKED[entry.checked or 'unchecked']}\n"
    for claim in found.claims:
        yield from claim_lines([claim])
        yield from (f"      The detector saw: {line}." for line in found.sightings(claim, zone, views))
    if not found.claims:
        yield indent(entry.text, "  ")
    yield "\nWhat the camera saw"
    yield from (indent(frame_lines(frame, zone, seen, views), "  ") for frame in found.frames)
    yield f"\nContext {found.context.position}\n{indent(found.context.payload.text, '  ')}"
    if found.memories:
        yield "\nRecalled"
    for memory in found.memories:
        yield f"  Entry {memory.entry}, {when(memory.time, zone)}\n    Seen: {memory.seen}\n    Said: {memory.said}"
    for draft in found.drafts:
        faults = [claim for claim in draft.claims if claim.kind == "unsupported"]
        yield f"\nDraft {draft.attempt}, {draft.title}: {len(faults)} of {len(draft.claims)} sentences unsupported"
        yield from claim_lines(faults)
        if draft.repeated:
            yield f"  It repeated: {' / '.join(draft.repeated)}"
    yield f"\nModel calls, costing {_money(found.cost)} in all"
    first = next((call for call in found.calls if call.payload.purpose == "write"), None)
    for call in found.calls:
        yield f"  {call.position}: {_call_line(call.payload)}"
        if whole or call is first:
            yield indent(_exchange(call.payload), "    | ", lambda _: True)


def _call_line(call: ModelCalled) -> str:
    tokens = (
        f"{call.reply.input_tokens} tokens in, {call.reply.output_tokens} out" if call.reply else "rejected"
    )
    return f"{call.purpose}, {call.model}, {tokens}, {call.seconds:.1f} s, {_money(call.cost)}"


def _exchange(call: ModelCalled) -> str:
    turns = [(message.role, message.content, message.tool_calls) for message in call.messages]
    turns += [("assistant", call.reply.text, call.reply.tool_calls)] if call.reply else []
    return "\n".join(
        "\n".join([f"--- {role}", text, *(f"{tool.name}({tool.arguments})" for tool in tools)])
        for role, text, tools in turns
    )


def _money(cost: Decimal | None) -> str:
    return "an unknown amount" if cost is None else f"${cost:.4f}"
