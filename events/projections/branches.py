from events.event import Event
from events.payloads.branches import BranchChosen, BranchForked, TellingConfigured
from events.projection import Projector, Table, projects

BRANCHES = Table("branches", {"id": "TEXT", "parent": "TEXT", "forked_at": "TEXT", "position": "INTEGER"})
LIVE_CHOICES = Table("live_choices", {"id": "INTEGER", "branch": "TEXT"})
TELLINGS = Table("tellings", {"id": "INTEGER", "branch": "TEXT", "time": "TEXT"}, indexes=["(branch)"])


@projects(BranchForked)
def _forked(tables: Projector, event: Event[BranchForked]) -> None:
    fork = event.payload
    tables.put(BRANCHES, id=event.branch, parent=fork.parent, forked_at=fork.at, position=event.position)


@projects(BranchChosen)
def _chosen(tables: Projector, event: Event[BranchChosen]) -> None:
    tables.put(LIVE_CHOICES, id=event.position, branch=event.branch)


@projects(TellingConfigured)
def _configured(tables: Projector, event: Event[TellingConfigured]) -> None:
    tables.put(TELLINGS, id=event.position, branch=event.branch, time=event.occurred_at)
