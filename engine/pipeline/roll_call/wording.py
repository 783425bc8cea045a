"""A count in plain sentences."""

from datetime import datetime, timedelta

from engine.diary import Diary
from engine.pipeline.roll_call.counting import RollTally
from engine.pipeline.roll_call.roll import Roll
from events.frames import Frames
from events.roster import Subject
from events.sightings import sightings_between
from events.story import Story
from events.visits_words import counted, listed, plural
from events.withdrawals import in_withdrawn_hours


def put_in_words(diary: Diary, roll: Roll, tally: RollTally) -> tuple[str, list[int]]:
    """With the frames that it tells of."""
    kind, count, expected = next(iter(roll.kinds), ""), tally.count or 0, roll.expected
    if tally.outcome == "unsure":
        return f"Cannot tell {_question(roll, kind)}. {tally.reason}", []
    if not roll.members:
        if expected and (expected > 1 or count > 1):
            return f"{count} of {expected} {plural(kind)}." if count <= expected else _there_are(
                kind, count
            ), []
        return _there_are(kind, count, is_state=bool(expected)), []
    present = [each for each in roll.members if each.id in tally.present]
    rest = [each for each in roll.members if each.id not in tally.present]
    if tally.outcome == "all":
        return f"{count} of {expected} in.", []
    if len(present) != count:
        known = f" {listed([each.label for each in present])} {'is' if len(present) == 1 else 'are'} in."
        return f"{count} of {expected} in.{known if present else ''} Cannot tell who is missing.", []
    sightings = [_last_seen(diary, each) for each in rest]
    told = "; ".join(words for words, _ in sightings)
    return f"{count} of {expected}: {told}.", [frame for _, frame in sightings if frame]


def lateness(diary: Diary, due: datetime) -> str:
    return f"This count is late: it was due {_when(diary, due)}, and taken {_when(diary, diary.now())}."


def _question(roll: Roll, kind: str) -> str:
    if roll.members or not kind:
        return "whether all are in"
    return (
        f"whether there is {counted(kind, 1)}" if roll.expected == 1 else f"how many {plural(kind)} there are"
    )


def _there_are(kind: str, count: int, *, is_state: bool = False) -> str:
    if is_state:
        return f"There is {counted(kind, 1) if count else f'no {kind}'}."
    return f"There is 1 {kind}." if count == 1 else f"There are {count or 'no'} {plural(kind)}."


def _last_seen(diary: Diary, subject: Subject) -> tuple[str, int | None]:
    if when := subject.last_seen:
        for sighting in sightings_between(Story(diary.log), when, when + timedelta(microseconds=1)):
            row = Frames(diary.log).row(sighting.frame, "camera")
            is_hers = sighting.sure and subject.id in sighting.subjects
            if row and is_hers and not in_withdrawn_hours(diary.log, [sighting.frame]):
                view = diary.settings.view_of(row["camera"])
                return f"{subject.label} was last seen in {view} {_when(diary, when)}", sighting.frame
    return f"{subject.label} is missing", None


def _when(diary: Diary, moment: datetime) -> str:
    local = moment.astimezone(diary.zone)
    days_ago = (diary.now().astimezone(diary.zone).date() - local.date()).days
    return {0: "", 1: "yesterday "}.get(days_ago, f"on {local.day} {local:%B} ") + f"at {local:%H:%M}"
