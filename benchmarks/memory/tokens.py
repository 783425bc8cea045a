"""Prompt tokens over a whole cycle, and what is recalled, against preloading 50 summaries.

    python benchmarks/memory/tokens.py [--embedder local:MODEL] [--part tuning] [--keep DIR]

Each cycle runs the engine's own steps and prompts on a new branch. Only the model's replies are scripted.
A cycle counts tool definitions, every tool round, reflection and the summary, and no redraft, by SmolLM2's
tokenizer. Each round sends the whole prompt again. "Recalled" is how often the right entry reached the writer: the
scripted call asks the question, and retrieval sees only a frame with the near miss in it.
"""

import argparse
import json
import random
import tempfile
from collections.abc import Callable
from contextlib import nullcontext
from dataclasses import asdict, dataclass, field, replace
from datetime import timedelta
from pathlib import Path
from unittest.mock import patch

from accuracy import share
from corpus import ENTRIES, HAPPENINGS, NOW, Page, Question, ordinary_page, pages, questions
from diaries import describe_page, open_diary
from embedders import DEFAULT, remembering, with_embedding
from transformers import AutoTokenizer

from engine.context.snapshot import record_context
from engine.diary import Diary
from engine.diary.recipe import recipe_in_files, record_recipe
from engine.memory.recall import Recall
from engine.models.interface import Abilities, Reply, Request, ToolCall
from engine.writing.briefing.material import Material, untold_frames
from engine.writing.entry import finish_entry, standing_entry, write_entry
from events.event import NewEvent
from events.payloads.branches import BranchForked
from events.payloads.entries import EntryWritten
from events.story import Story
from events.times import Interval

TOKENIZER = "HuggingFaceTB/SmolLM2-1.7B-Instruct"
PRELOADED = 50
_TOKENS_A_MESSAGE = 5  # the chat template's role and end marks


@dataclass(frozen=True)
class Mode:
    name: str
    writing: dict[str, int] = field(default_factory=dict)
    calls: tuple[tuple[str, str], ...] = ()  # one a round: the tool, and the argument that takes the question


MODES = [
    Mode("Preloading 50 summaries", {"recent_entries": PRELOADED, "tool_rounds": 0, "retrieved": 0}),
    Mode("Tools, none called"),
    Mode("Tools, one round", calls=(("query_memories", "query"),)),
    Mode("Tools, one round, with tool_rounds = 1", {"tool_rounds": 1}, (("query_memories", "query"),)),
    Mode("Tools, two rounds", calls=(("query_memories", "query"), ("check_memory_exists", "topic"))),
    Mode("Retrieved for the writer", {"tool_rounds": 0}),
]


@dataclass
class ScriptedWriter:
    name: str
    page: Page
    calls: list[ToolCall]
    requests: list[Request] = field(default_factory=list)
    abilities = Abilities(context_tokens=128_000, tools=True)

    def complete(self, request: Request) -> Reply:
        self.requests.append(request)
        if request.tools and self.calls:
            return Reply("", "tool_calls", (self.calls.pop(0),))
        if request.schema:
            return Reply(json.dumps({"mood": "calm", "photo": 1, "summary": self.page.summary}))
        writing = request.messages[0].role == "system"
        return Reply(f"Title: {self.page.title}\n\n{self.page.text}" if writing else self.page.summary)


def prompt_tokens(request: Request, count: Callable[[str], int]) -> int:
    """Tool definitions and calls are counted as the JSON that is sent."""
    parts = [message.content for message in request.messages]
    parts += [json.dumps(asdict(call)) for message in request.messages for call in message.tool_calls]
    parts += [json.dumps({"type": "function", "function": asdict(tool)}) for tool in request.tools]
    return sum(map(count, parts)) + _TOKENS_A_MESSAGE * len(request.messages)


def today(question: Question, place: int) -> Page:
    """An ordinary spell, but for a frame with something like the happening in it: its near miss."""
    page = ordinary_page(random.Random(place), ENTRIES + place, NOW + timedelta(hours=2 * place))
    page.descriptions[1] = f"{HAPPENINGS[question.happening]['near']} {page.descriptions[1]}"
    return page


def summaries_alone() -> object:
    """The engine would show each preloaded memory's `seen` too, which would flatter the saving."""
    recent = Recall.recent
    return patch.object(Recall, "recent", lambda *given: [replace(each, seen="") for each in recent(*given)])


def cycle(diary: Diary, mode: Mode, question: Question, page: Page) -> tuple[list[Request], list[int]]:
    name = f"lab:{MODES.index(mode)}-{page.number}"
    calls = [ToolCall("call_1", tool, json.dumps({key: question.text})) for tool, key in mode.calls]
    writer = diary.models[name] = ScriptedWriter(name, page, calls)
    diary.log.append(NewEvent(BranchForked(parent="main", at=NOW), NOW, branch=name))
    settings = diary.settings.with_changes({"models": {"writer": name}, "writing": mode.writing})
    recipe = record_recipe(diary, replace(recipe_in_files(diary), branch=name, settings=settings))
    interval = Interval(page.time - timedelta(hours=1), page.time + timedelta(hours=1))
    frames = untold_frames(Story(diary.log, name), interval)
    context = record_context(diary, frames[-1].time, seed=page.number)
    with summaries_alone() if mode is MODES[0] else nullcontext():
        write_entry(diary, recipe, Material(interval, frames, context, "footage"))
    del writer.requests[len(mode.calls) + 1 :]  # a redraft, which is the fault of the scripted prose
    finish_entry(diary, recipe, interval)
    entry = standing_entry(Story(diary.log, name), interval)
    return writer.requests, diary.log.get(entry.position, EntryWritten).payload.recalled


def report(diary: Diary, asked: list[Question]) -> None:
    tokenizer = AutoTokenizer.from_pretrained(TOKENIZER)
    days = [today(question, place) for place, question in enumerate(asked, 1)]
    for page in days:
        describe_page(diary, page)
    print(
        "| Mode | Writer's tokens | Fewer | Whole cycle | Fewer | Recalled | Of the last 50 |\n|" + "---|" * 7
    )
    preload: list[float] = []
    for mode in MODES:
        cycles = [cycle(diary, mode, question, page) for question, page in zip(asked, days, strict=True)]
        sizes = [
            (
                request.messages[0].role == "system",
                prompt_tokens(request, lambda t: len(tokenizer.tokenize(t))),
            )
            for requests, _ in cycles
            for request in requests
        ]
        totals = [sum(size for writing, size in sizes if writing), sum(size for _, size in sizes)]
        preload = preload or totals
        cells = [
            f"{own / len(asked):,.0f} | {1 - own / base:.0%}"
            for own, base in zip(totals, preload, strict=True)
        ]
        found = [
            (each.answers, each.answers & set(shown)) for each, (_, shown) in zip(asked, cycles, strict=True)
        ]
        cells.append(share(hit for _, hit in found))
        cells.append(share(hit for answers, hit in found if max(answers) > ENTRIES - PRELOADED))
        print(f"| {mode.name} | {' | '.join(cells)} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--embedder", default=DEFAULT)
    parser.add_argument("--part", choices=["tuning", "held_out"], default="held_out")
    parser.add_argument("--keep", type=Path, help="a folder that keeps the vectors between runs")
    options = parser.parse_args()
    corpus = pages()
    asked = [each for each in questions(options.part, corpus) if each.answers and not each.dated]
    with (
        tempfile.TemporaryDirectory() as temporary,
        open_diary(Path(temporary), corpus) as diary,
        remembering(options.embedder, options.keep or Path(temporary)),
    ):
        report(with_embedding(diary, options.embedder), asked)


if __name__ == "__main__":
    main()
