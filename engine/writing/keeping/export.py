"""A keeper's state as plain data, for `state`, `export` and comparisons."""

import csv
import io
import json
from datetime import datetime
from decimal import Decimal
from pathlib import Path
from typing import Any
from zoneinfo import ZoneInfo

from engine.writing.keeping.money import plain
from engine.writing.keeping.state import State
from events.frames import Frames, cameras_in
from events.ledger import Act, Ledger
from events.masks import Masks
from events.media import relative_path, write_atomically
from events.roster import Subject, roster
from events.sightings import sightings_between
from events.story import Story
from publish.markdown import write_journal

Data = dict[str, Any]


def _local(moment: datetime | None, zone: ZoneInfo) -> str | None:
    return moment.astimezone(zone).isoformat(timespec="seconds") if moment else None


def memory_data(state: State, zone: ZoneInfo) -> Data:
    observations = [
        {"time": _local(seen.time, zone), "entry": seen.entry, "text": seen.text}
        for seen in state.observations
    ]
    return {"recent_observations": observations} | {
        f"{kind}s": [{"opened": _local(item.opened, zone), "text": item.text} for item in state.of_kind(kind)]
        for kind in ("concern", "plan", "storyline")
    }


def subject_data(subject: Subject, zone: ZoneInfo) -> Data:
    notes = {
        f"{kind}_notes": [
            {"id": note.id, "time": _local(note.time, zone), "text": note.text, "corrected": note.by_owner}
            for note in subject.notes_on(kind)
        ]
        for kind in ("personality", "health")
    }
    return {
        "label": subject.label,
        "name": subject.name,
        "named_by": subject.named_by,
        "looks": subject.looks,
        "gone": subject.gone,
        "last_seen": _local(subject.last_seen, zone),
    } | notes


def budget_data(ledger: Ledger | None, zone: ZoneInfo) -> Data | None:
    if ledger is None:
        return None

    def money(amount: Decimal | None) -> str | None:
        return None if amount is None else plain(amount, ledger.currency)

    def acts(chosen: list[Act]) -> list[Data]:
        return [
            {"date": _local(a.date, zone), "item": a.item, "amount": money(a.amount), "note": a.note}
            for a in chosen
        ]

    return {
        "currency": ledger.currency,
        "week": ledger.week.isoformat(),
        **{
            name: money(getattr(ledger, name))
            for name in ("allowance", "brought_forward", "donated", "spent", "available")
        },
        "requests": [
            {
                "id": request.id,
                "time": _local(request.time, zone),
                "item": request.item,
                "priority": request.priority,
                "reason": request.reason,
                "cost": money(request.cost),
                "status": request.status,
                "answer": request.answer,
            }
            for request in ledger.requests
        ],
        "purchases": acts([act for act in ledger.acts if act.kind == "purchase"]),
        "donations": acts([act for act in ledger.acts if act.kind == "donation"]),
        "unmatched_approvals": acts(ledger.unmatched_approvals),
    }


def state_data(state: State, zone: ZoneInfo) -> Data:
    return {
        "at": _local(state.at, zone),
        "memory": memory_data(state, zone),
        "subjects": [subject_data(subject, zone) for subject in state.subjects],
        "budget": budget_data(state.ledger, zone),
    }


def sightings_csv(story: Story, zone: ZoneInfo) -> str:
    labels = {subject.id: subject.label for subject in roster(Story(story.log, story.branch))}
    out, has_several = io.StringIO(), len(cameras_in(story.log)) > 1
    table = csv.writer(out)
    table.writerow(["time", "subject", "sure", "by", "frame", "photo", *["camera"] * has_several])
    for seen in sightings_between(story):
        who = " or ".join(labels[id] for id in seen.subjects)
        (image,) = Frames(story.log).numbered([seen.frame]).images()
        table.writerow(
            [
                _local(seen.time, zone),
                f"'{who}" if who.startswith(("=", "+", "-", "@")) else who,  # or a spreadsheet would run it
                "yes" if seen.sure else "no",
                seen.by,
                seen.frame,
                relative_path(image),
                *[seen.camera] * has_several,
            ]
        )
    return out.getvalue()


def export_files(
    story: Story, state: State, subjects: str, zone: ZoneInfo, folder: Path, masks: Masks
) -> int:
    """Returns the number of entries."""
    data, roster_name = state_data(state, zone), subjects.lower().replace(" ", "-")
    roster_name = "subjects" if roster_name in ("memory", "budget") else roster_name
    for name, part in (("memory", "memory"), (roster_name, "subjects"), ("budget", "budget")):
        text = json.dumps(data[part], indent=2, ensure_ascii=False)
        write_atomically(folder / f"{name}.json", f"{text}\n".encode())
    # The mark tells a spreadsheet that this is UTF-8.
    write_atomically(folder / "sightings.csv", sightings_csv(story, zone).encode("utf-8-sig"))
    return write_journal(story, zone, folder / "journal", masks)
