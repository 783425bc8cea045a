"""A keeper's state as lines for a terminal."""

from collections.abc import Mapping
from decimal import Decimal
from zoneinfo import ZoneInfo

from engine.cli.options import when
from engine.writing.keeping.money import show
from engine.writing.keeping.state import State
from events.ledger import Ledger
from events.roster import Subject


def roster_lines(subjects: list[Subject], zone: ZoneInfo, views: Mapping[int, str]) -> list[str]:
    """`views` is where each was last seen."""
    lines = []
    for subject in subjects:
        where = f", in {views[subject.id]}" if subject.id in views else ""
        seen = (
            f"Last seen {when(subject.last_seen, zone)}{where}."
            if subject.last_seen
            else "Not yet surely seen."
        )
        named = " Named by the keeper." * (subject.named_by == "keeper")
        lines.append(f"{subject.label}: {subject.looks}. {seen}{named}{' Gone.' * subject.gone}")
        lines += [
            f"  {note.kind} note {note.id}, {when(note.time, zone)}: {note.text}" for note in subject.notes
        ]
    return lines or ["Nobody is on the roster. Add someone: watchbook subject add NAME --looks TEXT"]


def budget_lines(ledger: Ledger, zone: ZoneInfo) -> list[str]:
    def money(amount: Decimal) -> str:
        return show(amount, ledger.currency)

    lines = [
        f"Week of {ledger.week}: {money(ledger.available)} available.",
        f"  Allowance {money(ledger.allowance)}, brought forward {money(ledger.brought_forward)}, "
        f"donated {money(ledger.donated)}, spent {money(ledger.spent)}.",
    ]
    for request in ledger.requests:
        lines.append(
            f"Request {request.id}, {request.status}: {request.item}, about {money(request.cost)}, "
            f"{request.priority} priority. {request.reason}"
        )
    for act in ledger.acts:
        if act.amount is not None:
            details = ", ".join(filter(None, [money(act.amount), act.item, act.note]))
            lines.append(f"{act.kind.title()}, {when(act.date, zone)}: {details}")
    return lines + unmatched_lines(ledger, zone)


def unmatched_lines(ledger: Ledger, zone: ZoneInfo) -> list[str]:
    return [
        f"Approved on {when(act.date, zone)}, with no matching request on this branch: {act.item}"
        for act in ledger.unmatched_approvals
    ]


def state_lines(state: State, zone: ZoneInfo, *, observations: bool = True) -> list[str]:
    sections = {
        "Roster": roster_lines(state.subjects, zone, state.last_views) if state.subjects else [],
        **{
            f"{kind.title()}s": [f"{when(item.opened, zone)} {item.text}" for item in state.of_kind(kind)]
            for kind in ("concern", "plan", "storyline")
        },
        "Recent observations": [
            f"{when(seen.time, zone)} {seen.text}" for seen in state.observations if observations
        ],
        "Budget": budget_lines(state.ledger, zone) if state.ledger else [],
    }
    lines = [f"As of {when(state.at, zone)}"]
    for heading, section in sections.items():
        lines += ["", heading, *(f"  {line}" for line in section)] if section else []
    return lines
