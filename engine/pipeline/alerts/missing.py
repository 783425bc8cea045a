"""How long a subject has been looked for in vain."""

from datetime import datetime, timedelta

from engine.diary import Diary
from engine.keyframes.likeness import same_picture
from engine.writing.keeping.mentions import look_the_same
from events.frames import Frames
from events.log import Log
from events.roster import Subject
from events.sightings import sightings_between
from events.sightings_seen import Sighting
from events.story import Story

_LATELY = timedelta(days=2)


def hours_missing(
    diary: Diary, story: Story, subject: Subject, subjects: list[Subject], since: datetime
) -> float:
    """The hours watched since then. It is 0 if they are too few, or it may have been there among its look-alikes."""
    if not (hours := _hours_watched(diary, story, since)):
        return 0
    by_id = {each.id: each for each in subjects}

    def may_be_it(sighting: Sighting) -> bool:
        others = [by_id[id] for id in sighting.subjects if id != subject.id and id in by_id]
        if sighting.by == "detector":  # if it has named one of the others since, it can tell them apart
            return bool(others) and all((other.last_seen or since) <= since for other in others)
        return bool(others) and look_the_same([subject, *others], diary.settings.keeper.subjects)

    # Look-alikes may go for months with no sure sighting, and the last days will usually do.
    for start in dict.fromkeys([max(since, diary.now() - _LATELY), since]):
        if possibly := list(filter(may_be_it, unsure_since(story, subject, start))):
            return hours if _hours_watched(diary, story, possibly[-1].time) else 0
    return hours


def unsure_since(story: Story, subject: Subject, since: datetime) -> list[Sighting]:
    return [each for each in sightings_between(story, since) if not each.sure and subject.id in each.subjects]


def added_at(log: Log, subject: Subject) -> str:
    """If the clock was ahead then, or unset, the cycles on either side tell better."""
    (row,) = log.query(
        """SELECT recorded_at AS time,
               (SELECT time FROM well_dated_cycles WHERE id < ?1 ORDER BY id DESC LIMIT 1) AS before,
               (SELECT time FROM well_dated_cycles WHERE id > ?1 ORDER BY id LIMIT 1) AS after
           FROM events WHERE position = ?1""",
        subject.id,
    )
    return str(max(row["before"] or "", min(row["time"], row["after"] or row["time"])))


def _hours_watched(diary: Diary, story: Story, since: datetime) -> float:
    """0 if they are too few for an alert. Hours that still wait to be told do not count: nobody has looked yet."""
    enough = diary.settings.alerts.missing_hours
    cycles = diary.log.query(
        """SELECT id, watched FROM well_dated_cycles c
           WHERE time > ?1 AND since >= ?1 AND watched
           AND NOT EXISTS (SELECT 1 FROM intervals WHERE start = c.since AND coalesce(outcome, 'failed') = 'failed')
           AND NOT EXISTS (SELECT 1 FROM entries_rows e WHERE e."end" = c.time AND e.branch = ?2
               AND 'sight:' || e.position NOT IN (SELECT id FROM keeping_done_rows))""",
        since,
        story.branch,
    )
    if sum(cycle["watched"] for cycle in cycles) < enough * 3600:
        return 0
    # A broody hen is not sighted again, as the picture in which she sits does not change.
    frames = Frames.ever(diary.log)
    shown = frames.at(since).earliest("signature, camera") or {"signature": "", "camera": ""}
    sql = (
        "SELECT frame, id FROM camera_tries_rows WHERE camera = ? AND id IN (SELECT value FROM json_each(?))"
    )
    taken_in = dict(diary.log.tuples(sql, shown["camera"], [cycle["id"] for cycle in cycles]))
    views = frames.numbered(taken_in).rows("id, signature")
    unchanged = {
        taken_in[view["id"]] for view in views if same_picture(shown["signature"], view["signature"])
    }
    hours = sum(cycle["watched"] for cycle in cycles if cycle["id"] not in unchanged) / 3600
    return hours if hours >= enough else 0
