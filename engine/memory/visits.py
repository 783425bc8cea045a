"""Questions about visits, asked in the owner's names for things. The command, the tools and Datasette share it."""

from dataclasses import dataclass, field
from datetime import datetime
from typing import Any
from zoneinfo import ZoneInfo

from engine.diary import Diary
from engine.diary.views import views_in
from engine.memory.views import Views
from events.cameras import camera_key
from events.errors import WatchbookError
from events.folding import name_key
from events.roster import roster, subject_called
from events.story import Story
from events.times import BEGINNING, END
from events.visits import Visit
from events.visits_wanted import Wanted, find_visits


@dataclass(frozen=True)
class VisitsFound:
    visits: list[Visit]
    names: dict[int, str]
    timezone: ZoneInfo
    asked: str  # the subject and the zone, as the diary spells them
    as_of: datetime
    views: Views = field(default_factory=dict)

    @property
    def seconds(self) -> float:
        return round(sum(visit.seconds for visit in self.visits), 1)

    @property
    def total(self) -> str:
        count = len(self.visits)
        return f"{count:,} visit{'s' * (count != 1)}{self.asked}, lasting {duration(self.seconds)} in all."

    def record(self, visit: Visit) -> dict[str, Any]:
        start, end = (
            t.astimezone(self.timezone).isoformat(timespec="seconds") for t in (visit.start, visit.end)
        )
        return {
            "camera": visit.camera,
            "start": start,
            "end": end,
            "seconds": round(visit.seconds, 1),
            "kind": visit.kind,
            "count": visit.count,
            "subjects": self._named(visit),
            "zones": visit.zones,
            "came_from": visit.came_from,
            "went_to": visit.went_to,
            "frames": visit.frames,
        }

    def line(self, visit: Visit) -> str:
        start, end = (time.astimezone(self.timezone) for time in (visit.start, visit.end))
        hours = f"{start:%a %Y-%m-%d %H:%M:%S}"
        if visit.seconds >= 1:
            hours += (
                f" to {end:{'%Y-%m-%d ' * (end.date() != start.date())}%H:%M:%S} ({duration(visit.seconds)})"
            )
        parts = [
            visit.kind + f", {visit.count} at once" * (visit.count > 1),
            ", ".join(self._named(visit)),
            visit.came_from and f"came from the {visit.came_from}",
            visit.zones and f"in the {', '.join(visit.zones)}",
            visit.went_to and f"went to the {visit.went_to}",
            visit.end >= self.as_of and "still in view",
        ]
        if view := self.views.get(visit.camera):
            hours += f", in {view}"
        return f"{hours}: {'; '.join(str(part) for part in parts if part)}"

    def _named(self, visit: Visit) -> list[str]:
        return [self.names[subject] for subject in visit.subjects if subject in self.names]


def ask_about_visits(
    diary: Diary,
    story: Story,
    start: datetime | None = None,
    end: datetime | None = None,
    *,
    kind: str | None = None,
    subject: str | None = None,
    zone: str | None = None,
    camera: str | None = None,
) -> VisitsFound:
    """Knows nothing later than the story does. Its errors repeat nothing that was asked, as a writer's are evidence."""
    kind, subject, zone = (" ".join((each or "").split()) or None for each in (kind, subject, zone))
    subjects, zones = roster(story), diary.settings.zone_names
    who = subject_called(subjects, subject) if subject else None
    if subject and not who:
        names = ", ".join(each.label for each in subjects)
        raise WatchbookError(f"No subject has that name. The roster has {names or 'nobody'}.")
    where = next((name for name in zones if zone and name_key(name) == name_key(zone)), None)
    if zone and not where:
        known = f"The zones are: {', '.join(zones)}." if zones else "Draw one with `zones` under [camera]."
        raise WatchbookError(f"No zone has that name. {known}")
    views, typed = views_in(diary), camera_key(camera or "")
    cameras = [name for name in diary.cameras() if typed in ("", name, camera_key(views.get(name, name)))]
    if not cameras:
        raise WatchbookError(f"No camera has that name. The cameras are: {', '.join(diary.cameras())}.")
    wanted = Wanted(start or BEGINNING, end or END, kind, who.id if who else None, where, story.at)
    return VisitsFound(
        [visit for visit in find_visits(diary.log, wanted, diary.settings.zones) if visit.camera in cameras],
        {each.id: each.label for each in subjects},
        diary.zone,
        (f" by {who.label}" if who else "")
        + (f" to the {where}" if where else "")
        + (f" in {views[cameras[0]]}" if typed and views else ""),
        story.at,
        views,
    )


def duration(seconds: float) -> str:
    """In its largest unit and the next."""
    minutes, rest = divmod(round(seconds), 60)
    parts = {"hour": minutes // 60, "minute": minutes % 60, "second": 0 if minutes >= 60 else rest}
    return " ".join(f"{n:,} {unit}{'s' * (n != 1)}" for unit, n in parts.items() if n) or "a moment"
