from events.event import Event
from events.payloads.budget import BudgetConfigured, BudgetDecided, BudgetRequested, MoneyMoved
from events.projection import PROSE, Projector, Table, projects

# Amounts are text, so that they stay exact.
ALLOWANCES = Table(
    "allowances",
    {
        "id": "INTEGER",
        "weekly": "TEXT",
        "currency": "TEXT",
        "carry_over": "INTEGER",
        "week_starts": "INTEGER",
    },
    versioned=True,
)
REQUESTS = Table(
    "requests",
    {"id": "INTEGER", "item": PROSE, "priority": "TEXT", "reason": PROSE, "cost": "TEXT", "entry": "INTEGER"},
    versioned=True,
)
# `kind` is approved, declined, purchase or donation.
OWNERS_ACTS = Table(
    "owners_acts",
    {"id": "INTEGER", "kind": "TEXT", "item": PROSE, "amount": "TEXT", "note": PROSE, "date": "TEXT"},
    versioned=True,
)


@projects(BudgetConfigured)
def _configured(tables: Projector, event: Event[BudgetConfigured]) -> None:
    terms = event.payload.model_dump()
    tables.put_version(ALLOWANCES, event, id=event.position, story_time=terms.pop("effective"), **terms)


@projects(BudgetRequested)
def _requested(tables: Projector, event: Event[BudgetRequested]) -> None:
    tables.put_version(REQUESTS, event, id=event.position, **event.payload.model_dump())


@projects(BudgetDecided)
def _decided(tables: Projector, event: Event[BudgetDecided]) -> None:
    act = event.payload.model_dump()
    act.update(kind="approved" if act.pop("approved") else "declined", story_time=act.pop("effective"))
    tables.put_version(OWNERS_ACTS, event, id=event.position, date=event.occurred_at, **act)


@projects(MoneyMoved)
def _moved(tables: Projector, event: Event[MoneyMoved]) -> None:
    act = event.payload.model_dump()
    act.update(story_time=act.pop("effective"))
    tables.put_version(OWNERS_ACTS, event, id=event.position, date=event.occurred_at, **act)
