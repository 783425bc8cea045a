"""What one cycle did, read back from the log, so that it can be told to a process that did not run it."""

from dataclasses import dataclass

from events.journal import Entry, entries, held_entries
from events.log import Log
from events.payloads.live import CycleBegan
from events.story import Story


@dataclass(frozen=True)
class CycleOutcome:
    entries: list[Entry]
    held: list[int]
    quiet: bool
    failures: list[str]
    warnings: list[str]  # of the cameras that gave no picture, if another did


def outcome_of(log: Log, cycle: int) -> CycleOutcome:
    (row,) = log.query("SELECT * FROM cycles WHERE id = ?", cycle)
    story, its_own = Story(log), ("position > ?", cycle)
    unfinished = "The cycle did not finish. `watchbook status` shows what failed." * (row["ended"] is None)
    tries = log.get(cycle, CycleBegan).payload.cameras
    faults = [each.reason for each in tries if each.reason]
    return CycleOutcome(
        entries=entries(story, *its_own),
        held=[event.payload.number for event in held_entries(story, *its_own)],
        quiet=bool(log.one("SELECT 1 FROM intervals WHERE start = ? AND outcome = 'quiet'", row["since"])),
        failures=list(filter(None, [*(faults if row["fault"] else []), row["failure"], unfinished])),
        warnings=[] if row["fault"] else faults,
    )
