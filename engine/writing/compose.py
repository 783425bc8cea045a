"""Has the writer draft one entry. It appends only the record of its model calls."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from engine.memory.tools import MemoryTools, memory_line
from engine.models.asking import afresh, record_failure
from engine.models.errors import ModelError, RequestTooLarge
from engine.models.interface import Request
from engine.models.recording import Caller
from engine.telling import Telling
from engine.variety.polish import polish
from engine.writing.conversation import Toolbox, converse, without_tools
from engine.writing.material import Material
from engine.writing.prompt import Prompt, assemble, retrieve
from engine.writing.prose import Draft, read_draft
from events.story import Story

_SHARES_OF_CONTEXT = (1, 0.5, 0.25)


@dataclass(frozen=True)
class Composition:
    draft: Draft
    prompt: Prompt
    recalled: list[int]


def compose(
    caller: Caller,
    telling: Telling,
    story: Story,
    material: Material,
    outside: Sequence[Toolbox] = (),
    failed_rounds: int = 0,
) -> Composition:
    for share in _SHARES_OF_CONTEXT:
        prompt = assemble(caller.diary, telling, story, material, caller.model.abilities, share)
        try:
            return _drafted(caller, telling, material, prompt, outside, failed_rounds)
        except RequestTooLarge:
            if share == _SHARES_OF_CONTEXT[-1]:
                raise
    raise AssertionError("unreachable")


def _drafted(
    caller: Caller,
    telling: Telling,
    material: Material,
    prompt: Prompt,
    outside: Sequence[Toolbox],
    rounds: int,
) -> Composition:
    writing = telling.settings.writing
    memory = MemoryTools(prompt.recall)
    memory.shown.update(handed.entry for handed in prompt.memories)

    def retrieved_instead() -> str:
        memories = retrieve(prompt.recall, material, writing.retrieved, prompt.memories)
        memory.shown.update(found.entry for found in memories)
        return "\n".join(memory_line(found, caller.diary.zone) for found in memories)

    request = afresh(prompt.request, rounds)
    if telling.settings.variety.in_force().polish:
        request = _polished(caller, telling, material, prompt, request)
    toolboxes = [memory, *outside] if prompt.uses_tools else []
    found: list[str] = []
    draft = converse(caller, request, toolboxes, read_draft, writing.tool_rounds, retrieved_instead, found)
    if repeated := prompt.habits.repeated_in(draft.text):
        again = without_tools(request, found, telling.render("redraft.j2", repeated=repeated))
        try:
            second = read_draft(caller.call(replace(again, seed=again.seed + 7)))
            draft = min(second, draft, key=lambda each: len(prompt.habits.repeated_in(each.text)))
        except ModelError as error:
            record_failure(caller, f"redraft:{telling.branch}:{material.context.position}", error)
    return Composition(draft, prompt, sorted(memory.shown))


def _polished(
    caller: Caller, telling: Telling, material: Material, prompt: Prompt, request: Request
) -> Request:
    polisher = Caller(caller.diary, telling.summariser, "polish", caller.branch)
    facts = [
        material.context.payload.text,
        *(scene.description for scene in prompt.briefing.scenes),
        *(memory_line(memory, caller.diary.zone) for memory in prompt.memories),
    ]
    request = polish(polisher, telling, request, facts)
    caller.calls += polisher.calls
    return request
