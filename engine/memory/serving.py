"""The memory tools, and the one for visits, as an MCP server."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Annotated

from mcp.server import MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import ToolAnnotations
from pydantic import BaseModel, Field, ValidationError

from engine.diary import Diary
from engine.diary.recipe import recipe_of
from engine.memory.recall import Recall
from engine.memory.tools import (
    Arguments,
    ExistsArguments,
    QueryArguments,
    RecentArguments,
    VisitArguments,
    complaint,
    memory_record,
)
from engine.models.settings import OFF
from events.errors import WatchbookError
from events.story import Story
from events.visits import has_visits

MOST_VISITS = 50
_READS = ToolAnnotations(read_only_hint=True, open_world_hint=False)
_Day = Annotated[str | None, Field(description="A local date, YYYY-MM-DD. That day is included.")]


class Recalled(BaseModel):
    entry: int = Field(description="The entry's number.")
    time: str
    title: str
    seen: str = Field(description="From descriptions of the camera's frames: evidence of what happened.")
    said: str = Field(description="From the diary's prose, which may embroider.")
    tone: str


class Existence(BaseModel):
    exists: bool
    memories: list[Recalled]


class Visited(BaseModel):
    camera: str
    view: str | None = Field(description="What the camera looks at, if there are several.")
    start: str
    end: str
    seconds: float
    kind: str
    count: int = Field(description="The most in view at once.")
    subjects: list[str]
    zones: list[str]
    came_from: str | None = Field(description="A zone, or a side of the picture.")
    went_to: str | None


class VisitCount(BaseModel):
    count: int = Field(description="Of all the visits that fit.")
    seconds: float = Field(description="Their total time.")
    visits: list[Visited] = Field(description=f"The latest {MOST_VISITS}, newest first.")


def memory_server(diary: Diary, branch: str | None) -> MCPServer:
    server = MCPServer(
        "watchbook", instructions="A camera's diary. Cite entries by number.", log_level="ERROR"
    )

    @contextmanager
    def answering() -> Iterator[Story]:
        try:
            # Made for each call, so that it follows new entries and a change of live branch.
            yield Story(diary.log, branch)
        except ValidationError as error:
            raise ToolError(complaint(error)) from None
        except (WatchbookError, OSError) as error:
            raise ToolError(diary.redact(str(error))) from None

    def recalled(kind: type[Arguments], **arguments: object) -> list[Recalled]:
        with answering() as story:
            recall = Recall(diary, story, recipe_of(diary, story.branch).settings.memory)
            memories = kind.model_validate(arguments).run(recall)
        return [Recalled(**memory_record(memory, diary.zone)) for memory in memories]

    @server.tool(annotations=_READS)
    def query_memories(query: str, top_k: int = 3, after: _Day = None, before: _Day = None) -> list[Recalled]:
        """Searches the diary. Gives up to 10 entries, best first, with the passages that matched."""
        return recalled(QueryArguments, query=query, top_k=top_k, after=after, before=before)

    @server.tool(annotations=_READS)
    def get_recent_memories(count: int = 3) -> list[Recalled]:
        """Gives up to 10 of the latest entries, newest first."""
        return recalled(RecentArguments, count=count)

    @server.tool(annotations=_READS)
    def check_memory_exists(topic: str) -> Existence:
        """Says whether a topic of a few words has come up, and gives the latest entries that have it."""
        memories = recalled(ExistsArguments, topic=topic)
        return Existence(exists=bool(memories), memories=memories)

    def query_visits(
        kind: Annotated[str | None, Field(description="Such as fox, person, or animal for them all.")] = None,
        subject: Annotated[str | None, Field(description="A name on the roster.")] = None,
        zone: Annotated[str | None, Field(description="A named part of the view.")] = None,
        after: _Day = None,
        before: _Day = None,
        camera: Annotated[str | None, Field(description="A camera's name, if there are several.")] = None,
    ) -> VisitCount:
        """Counts and times what came into view. With a subject or zone, only the time that fits is counted."""
        with answering() as story:
            asked = {"kind": kind, "subject": subject, "zone": zone, "after": after, "before": before}
            found = VisitArguments.model_validate(asked | {"camera": camera}).find(diary, story)
        latest = [
            Visited(**found.record(visit), view=found.views.get(visit.camera))
            for visit in found.visits[::-1][:MOST_VISITS]
        ]
        return VisitCount(count=len(found.visits), seconds=found.seconds, visits=latest)

    if diary.settings.models.detector != OFF or has_visits(diary.log):
        server.tool(annotations=_READS)(query_visits)
    return server
