"""The three memory tools and the one for visits, as a writer's model calls them."""

from collections.abc import Iterable, Sequence
from dataclasses import asdict
from datetime import date, datetime
from typing import Annotated, Any
from zoneinfo import ZoneInfo

from pydantic import AfterValidator, BaseModel, BeforeValidator, ValidationError

from engine.diary import Diary
from engine.diary.views import views_in
from engine.memory.dates import moments
from engine.memory.memories import Memory
from engine.memory.recall import Recall
from engine.memory.visits import VisitsFound, ask_about_visits
from engine.models.interface import Tool
from events.errors import WatchbookError
from events.story import Story
from events.visits import has_visits

MOST_MEMORIES = 10
_LONGEST_ARGUMENTS = 4000


def _tool(name: str, description: str, **types: str) -> Tool:
    properties = {parameter: {"type": kind} for parameter, kind in types.items()}
    required = [parameter for parameter in types if parameter in ("query", "topic")]
    return Tool(name, description, {"type": "object", "properties": properties, "required": required})


TOOLS = (
    _tool(
        "query_memories",
        "Search past entries. Dates: YYYY-MM-DD.",
        query="string",
        top_k="integer",
        after="string",
        before="string",
    ),
    _tool("get_recent_memories", "The latest entries.", count="integer"),
    _tool("check_memory_exists", "Has this come up before?", topic="string"),
)
_OF_VISITS = dict.fromkeys(["kind", "subject", "zone", "after", "before"], "string")
VISITS_TOOL = _tool(
    "query_visits", "How often and how long something was in view. Dates: YYYY-MM-DD.", **_OF_VISITS
)


def _day(value: Any) -> date | None:
    if value is None or value == "":
        return None
    day = datetime.fromisoformat(str(value).strip().upper()).date()
    if not 1900 <= day.year <= 2999:
        raise ValueError("the year is out of range")
    return day


Count = Annotated[
    int,
    BeforeValidator(lambda count: 3 if count is None else count),
    AfterValidator(lambda count: min(max(count, 1), MOST_MEMORIES)),
]
TypedDay = Annotated[date | None, BeforeValidator(_day)]


class QueryArguments(BaseModel):
    query: str
    top_k: Count = 3
    after: TypedDay = None
    before: TypedDay = None

    def run(self, recall: Recall) -> list[Memory]:
        """Both days count: a model that wants one day gives it twice."""
        return recall.query(self.query, self.top_k, *moments(self.after, self.before, recall.diary.zone))


class RecentArguments(BaseModel):
    count: Count = 3

    def run(self, recall: Recall) -> list[Memory]:
        return recall.recent(self.count)


class ExistsArguments(BaseModel):
    topic: str

    def run(self, recall: Recall) -> list[Memory]:
        return recall.exists(self.topic)


class VisitArguments(BaseModel):
    kind: str | None = None
    subject: str | None = None
    zone: str | None = None
    camera: str | None = None
    after: TypedDay = None
    before: TypedDay = None

    def find(self, diary: Diary, story: Story) -> VisitsFound:
        start, end = moments(self.after, self.before, diary.zone)
        return ask_about_visits(
            diary, story, start, end, kind=self.kind, subject=self.subject, zone=self.zone, camera=self.camera
        )


Arguments = QueryArguments | RecentArguments | ExistsArguments
_ARGUMENTS: dict[str, type[Arguments | VisitArguments]] = {
    "query_memories": QueryArguments,
    "get_recent_memories": RecentArguments,
    "check_memory_exists": ExistsArguments,
    VISITS_TOOL.name: VisitArguments,
}


def memory_line(memory: Memory, zone: ZoneInfo) -> str:
    parts = [f"Entry {memory.entry}, {memory.time.astimezone(zone):%a %Y-%m-%d %H:%M}."]
    parts += [f"{label}: {text}" for label, text in (("Seen", memory.seen), ("Said", memory.said)) if text]
    return " ".join(" ".join(parts).split())


def memory_record(memory: Memory, zone: ZoneInfo) -> dict[str, Any]:
    return asdict(memory) | {"time": memory.time.astimezone(zone).isoformat(timespec="seconds")}


def tools_for(diary: Diary, moment: datetime) -> tuple[Tool, ...]:
    if not has_visits(diary.log, moment):
        return TOOLS
    zones, cameras = ", ".join(diary.settings.zone_names), ", ".join(views_in(diary))
    about = (
        VISITS_TOOL.description + f" Zones: {zones}." * bool(zones) + f" Cameras: {cameras}." * bool(cameras)
    )
    return *TOOLS, _tool(VISITS_TOOL.name, about, **_OF_VISITS, **({"camera": "string"} if cameras else {}))


class MemoryTools:
    def __init__(self, recall: Recall, visits_until: datetime | None = None) -> None:
        """An entry is dated by its last frame, and a visit may go on after that."""
        self.recall, self.visits_until = recall, visits_until or recall.now
        self.shown: set[int] = set()
        self.tools = tools_for(recall.diary, recall.now)

    def keep_only(self, handed: Iterable[Memory], results: Sequence[str]) -> None:
        """Leaves in `shown` only the entries that reached the writer: a result may have been cut to fit."""
        quoted = {
            entry for entry in self.shown if any(f"\nEntry {entry}, " in f"\n{text}" for text in results)
        }
        self.shown = quoted | {memory.entry for memory in handed}

    def run(self, name: str, arguments: str) -> str:
        """`arguments` is JSON as the model wrote it. A mistake is answered, so that the model can mend it."""
        if name not in (names := [tool.name for tool in self.tools]):
            return f"No such tool. Tools: {', '.join(names)}."
        if len(arguments) > _LONGEST_ARGUMENTS:
            return "The arguments are too long. Use a few words."
        try:
            call = _ARGUMENTS[name].model_validate_json(
                "{}" if arguments.strip() in ("", "null") else arguments.encode(errors="replace")
            )
        except ValidationError as error:
            return complaint(error)
        if isinstance(call, VisitArguments):
            return self._visits(call)
        memories = call.run(self.recall)
        self.shown.update(memory.entry for memory in memories)
        lines = "\n".join(memory_line(memory, self.recall.diary.zone) for memory in memories)
        if isinstance(call, ExistsArguments):
            return f"Yes.\n{lines}" if memories else "No, not in those words."
        return lines or "Nothing found."

    def _visits(self, call: VisitArguments) -> str:
        """The total comes first and then the latest, since the end may be cut to fit."""
        diary = self.recall.diary
        try:
            found = call.find(diary, Story(diary.log, self.recall.story.branch, self.visits_until))
        except WatchbookError as error:
            return str(error)
        latest = found.visits[::-1][:MOST_MEMORIES]
        return "\n".join([found.total, *map(found.line, latest)]) if latest else "Nothing found."


def complaint(error: ValidationError) -> str:
    problem = error.errors()[0]
    if not problem["loc"]:
        return "The arguments must be a JSON object."
    name = problem["loc"][0]
    return f"Bad {name}: {'write it as YYYY-MM-DD' if name in ('after', 'before') else problem['msg']}."
