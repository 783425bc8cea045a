"""A step's prompt, as it was sent or would be, cut into its parts. Nothing here calls a model or writes.

Unchanged files give byte for byte the prompt that the engine sent, and so its recorded reply. They differ if
what it quoted has since been corrected or withdrawn, or if its web search is now for footage too old for one.
"""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from engine.base.sentences import split_sentences
from engine.branches.changes import changed_keys
from engine.diary import Diary
from engine.diary.calls.asking import estimate_tokens
from engine.diary.recipe import Recipe, recipe_in_files
from engine.memory.summary import summarise
from engine.memory.tools import TOOLS
from engine.models.interface import Message, Request
from engine.workbench.moments import Moment
from engine.workbench.sandbox import first_request, reading
from engine.workbench.variants import Variant
from engine.writing.drafting.directions import draw_for
from engine.writing.drafting.prompt import Prompt, assemble
from engine.writing.drafting.rehearsal import without_lookups
from engine.writing.reflect import reflect
from events.claims import calls_for
from events.payloads.calls import ModelCalled, RecordedMessage

TEMPLATE = "template"
_MEMORY_LINE = r"Entry \d+, \w+ \d{4}-\d\d-\d\d .*"


@dataclass(frozen=True)
class Turn:
    role: str
    spans: list[tuple[str, str]]  # each part's name, and its text

    @property
    def text(self) -> str:
        return "".join(text for _, text in self.spans)


@dataclass(frozen=True)
class Preview:
    turns: list[Turn]
    note: str

    @property
    def tokens(self) -> dict[str, int]:
        """The engine's own estimate, which errs high."""
        texts: dict[str, str] = {}
        for part, text in (span for turn in self.turns for span in turn.spans):
            texts[part] = texts.get(part, "") + text
        return dict(Counter({part: estimate_tokens(text) for part, text in texts.items()}).most_common())


def model_for(step: str, recipe: Recipe) -> str:
    return recipe.summariser if step == "summary" else recipe.writer


def request_for(diary: Diary, step: str, moment: Moment, recipe: Recipe) -> Request | None:
    """The step's first request, less any memories that would be looked up for it. None if it makes none."""
    if step == "write":
        prompt = _assembled(diary, moment, recipe)
        return replace(prompt.request, tools=TOOLS if prompt.uses_tools else ())
    # The mood is not known until reflection is over.
    entry, run = (
        (replace(moment.entry, mood=None), reflect) if step == "reflect" else (moment.entry, summarise)
    )
    return first_request(diary, model_for(step, recipe), lambda caller: run(caller, recipe, entry))


def sent_call(diary: Diary, step: str, moment: Moment) -> ModelCalled | None:
    calls = (call.payload for call in calls_for(diary.log, moment.entry.position))
    return next((call for call in calls if call.purpose == step), None)


def is_as_written(moment: Moment, recipe: Recipe) -> bool:
    return not changed_keys(moment.recipe, recipe)


def looks_up(diary: Diary, step: str, recipe: Recipe) -> bool:
    writing = recipe.settings.writing
    has_tools = diary.model(recipe.writer).abilities.tools and writing.tool_rounds > 0
    return step == "write" and writing.retrieved > 0 and not has_tools


def preview(folder: Path, step: str, moment: Moment, variant: Variant | None) -> Preview:
    """With no variant, the prompt that the engine sent, from the log."""
    with reading(folder) as diary:
        recipe = variant.applied_to(recipe_in_files(diary)) if variant else moment.recipe
        known, sent = _known_parts(diary, step, moment, recipe), sent_call(diary, step, moment)
        searches = looks_up(diary, step, recipe)
        if variant is None or (sent and searches and is_as_written(moment, recipe)):
            if sent is None:
                return Preview([], "The log has no such call for this entry.")
            counted = sent.reply and sent.reply.input_tokens
            note = f"Sent to {sent.model}" + (f", which counted {counted:,} tokens." if counted else ".")
            return Preview(turns_of(sent.messages, known), note)
        request = request_for(diary, step, moment, recipe)
    if request is None:
        return Preview([], "This entry has no frames, so the step is skipped.")
    turns = turns_of(request.messages, known)
    if sent and [turn.text for turn in turns] == [message.content for message in sent.messages]:
        note = "Byte for byte the prompt that the engine sent."
    else:
        note = f"For {model_for(step, recipe)}, with room for {request.max_tokens} tokens in reply."
        note += (
            f" Up to {recipe.settings.writing.retrieved} looked-up memories join it as it runs." * searches
        )
    tools = (
        " The memory tools go with it" + ", and those of your MCP servers" * bool(diary.settings.mcp) + "."
    )
    return Preview(turns, note + tools * bool(request.tools))


def turns_of(messages: Sequence[Message | RecordedMessage], known: Mapping[str, str]) -> list[Turn]:
    """A template can put anything anywhere, so the parts are found by their text."""
    *opening, last = messages
    return [
        *(Turn(m.role, [("system" if m.role == "system" else "example", m.content)]) for m in opening),
        Turn(last.role, list(_spans(last.content, known))),
    ]


def _spans(text: str, known: Mapping[str, str]) -> Iterator[tuple[str, str]]:
    done = 0
    for found in re.finditer(
        "|".join([_MEMORY_LINE, *map(re.escape, sorted(known, key=len, reverse=True))]), text
    ):
        yield TEMPLATE, text[done : found.start()]
        yield known.get(found.group(), "memories"), found.group()
        done = found.end()
    yield TEMPLATE, text[done:]


def _assembled(diary: Diary, moment: Moment, recipe: Recipe) -> Prompt:
    abilities = diary.model(recipe.writer).abilities
    return assemble(diary, without_lookups(recipe), moment.story(diary), moment.material, abilities)


def _known_parts(diary: Diary, step: str, moment: Moment, recipe: Recipe) -> dict[str, str]:
    """Each piece of text that the step hands to its template, with the part that it belongs to."""
    material = moment.material
    described = [frame.description for frame in material.frames]
    parts = {"descriptions": [*described, *(piece for text in described for piece in split_sentences(text))]}
    if step == "write":
        prompt = _assembled(diary, moment, recipe)
        drawn = draw_for(recipe, moment.story(diary).until(material.just_before), material)
        *notes, _, (_, state) = prompt.given
        parts["descriptions"] += [scene.description for scene in prompt.briefing.scenes]
        parts["context"] = [material.context.payload.text]
        parts["state"] = [state]
        parts["notes"] = [text for _, text in notes]
        parts["variety"] = [*drawn.styles, drawn.perspective, drawn.focus, drawn.challenge, drawn.stage]
    else:
        parts["entry"] = [moment.entry.title, moment.entry.text, *split_sentences(moment.entry.text)]
    lines = (
        (line.strip(), part) for part, texts in parts.items() for text in texts for line in text.split("\n")
    )
    return {line: part for line, part in lines if len(line) > 3}
