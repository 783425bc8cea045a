"""Assembles the writer's request. The engine and the notebooks both build it here."""

from collections.abc import Callable, Collection
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from functools import cache, partial

from engine.config.variety.draw import Draw
from engine.config.variety.habits import Habits
from engine.diary import Diary
from engine.diary.calls.asking import request_tokens
from engine.diary.calls.fitting import Amounts, clip
from engine.diary.recipe import Recipe
from engine.diary.views import views_in
from engine.memory.memories import Memory, memory_of
from engine.memory.recall import Recall
from engine.memory.seen import besides, gist
from engine.memory.tools import memory_line
from engine.memory.views import Views, captioned
from engine.models.interface import Abilities, Message, Request
from engine.vision.boredom import band_of
from engine.writing.briefing.account import Account
from engine.writing.briefing.counts import roll_call_line, roll_calls_in
from engine.writing.briefing.material import DIGEST, NEWS, QUIET, Material, weeks_entries, with_context
from engine.writing.briefing.outline import Outline
from engine.writing.briefing.scenes import (
    BESIDE_BRIEFING,
    Briefing,
    Scene,
    adding,
    bare,
    brief,
    fits_beside_briefing,
    interest,
)
from engine.writing.drafting.conversation import ROOM_FOR_FAULTS
from engine.writing.drafting.directions import draw_for, habits_before, suggested_search
from engine.writing.drafting.portions import STATE_STEPS, latest, notes_in, portions, spread
from engine.writing.drafting.scoping import matter_for
from engine.writing.keeping.headcount import headcounts
from engine.writing.keeping.naming import names_by_looks, names_seen, unseen_names
from engine.writing.keeping.state import state_of
from engine.writing.keeping.state_prompt import StateWording
from events.frames import Frames, stands
from events.journal import Entry, Frame, entries
from events.projections.entries import ENTRIES
from events.projections.owner import NOTES
from events.roll_calls import RollCall
from events.roster import roster
from events.story import Story
from events.times import stamp

_NOTE_LIFE = timedelta(days=7)
_MAX_NOTES = 10
_QUIET_WORDS = 50
_IN_A_DIGEST = 15  # entries, spread over the week
_TEMPLATES = {DIGEST: "digest.j2", NEWS: "news.j2"}
_FRESH = timedelta(days=2)


@dataclass(frozen=True)
class Prompt:
    request: Request
    briefing: Briefing
    memories: list[Memory]
    given: list[tuple[int, str]]  # the notes, persona and state, each with its event's position
    recall: Recall
    habits: Habits
    uses_tools: bool
    photo: int | None  # a frame; it stands unless reflection picks another
    shown: Material  # less what there was no room for, which is no evidence
    room: int  # in tokens
    account: Account | None
    outline: Outline | None  # if the template asks for one
    unseen: tuple[str, ...]  # names on the roster that nobody in view can be given
    roll_calls: list[RollCall]


def assemble(
    diary: Diary, recipe: Recipe, story: Story, material: Material, abilities: Abilities, share: float = 1
) -> Prompt:
    """`share` is the part of the model's context to use, for a server that holds less than it should."""
    writing, treatment = recipe.settings.writing, abilities.treatment
    past, keeper = story.until(material.just_before), recipe.settings.keeper
    subjects = [each for each in roster(story.until(material.moment)) if keeper.enabled and not each.gone]
    context = int(abilities.context_tokens * share)
    views, roll_calls = views_in(diary), roll_calls_in(story.log, material.interval)
    counted = [roll_call_line(call, recipe) for call in roll_calls]
    # An owner's template that has no place for them gets them with the context.
    as_context = [] if "roll_calls" in recipe.templates["write.j2"] else counted
    matter = matter_for(recipe, story, material, subjects, replace(abilities, context_tokens=context), views)
    material, outline, is_bare = matter.material, matter.outline, matter.is_bare
    recall = Recall(diary, past, recipe.settings.memory, now=material.moment)
    # An outline with no beats is of somebody that the detector missed.
    is_quiet = material.trigger == QUIET and not (outline and not outline.beats)
    uses_tools = abilities.tools and writing.tool_rounds > 0 and not is_bare and not is_quiet
    memories = [] if is_bare else recall.recent(writing.recent_entries)
    week = _week(past, material) if material.trigger == DIGEST else []
    if week:
        memories = [memory_of(past, entry, diary.zone, views) for entry in week]
    elif not (uses_tools or is_bare):
        memories += retrieve(recall, material, writing.retrieved, besides=memories)
    length = min(writing.words, _QUIET_WORDS) if is_quiet else writing.words
    memories.sort(key=lambda memory: memory.time)
    if material.frames:
        length = treatment.words_to_ask(length, len({frame.description for frame in material.frames}))
        if treatment.trimmed_memories:
            memories = [_only_what_differs(memory, material) for memory in memories]
    habits = habits_before(recipe, past, material, " ".join(map(str, outline.beats if outline else [])))
    # The web knows only today, which would be the future to old footage.
    is_fresh = diary.now() - material.moment < _FRESH
    searches = writing.web_search and abilities.web_search and is_fresh
    # The rest is for tool results, or for the faults of a first draft.
    room = min(int(context * (0.75 if uses_tools else 0.9)), context - int(ROOM_FOR_FAULTS * share))
    length = min(length, room // 5)  # at two tokens a word
    state = _state(recipe, story, material, context, views)
    notes = _notes(recipe, story.until(material.moment), past)
    examples = _examples(recipe, is_bare) if treatment.shown_examples else []
    counts = headcounts(story, recipe.settings, material.frames, subjects)
    variety = draw_for(recipe, past, material)
    variables = {
        "boredom": None if is_bare else _boredom(past, material),
        "few_facts": is_bare,
        "spares_people": matter.spares_people,
        "lot": material.context.payload.seed,
        "search": suggested_search(recipe, material) if searches else "",
        "tools": uses_tools,
        "words": length,
        "quiet": is_quiet,
        "views": list(views.values()),
        "roll_calls": counted,
    }

    def names(scene: Scene, already_named: Collection[str] = ()) -> list[str]:
        count = counts[scene.frame.id]
        reads_looks = treatment.told_who_is_seen and count.open_to_looks and scene.frame.reused_from is None
        by_looks = names_by_looks(scene.description, subjects, keeper.subjects, count) if reads_looks else []
        return [*names_seen(count, already_named), *by_looks]

    def new_names(scene: Scene) -> list[str]:
        return names(scene, outline.named if outline else ())

    def remembered(cut: Amounts) -> list[Memory]:
        return (spread if week else latest)(memories, cut["memories"])

    def request_for(cut: Amounts, briefing: Briefing) -> Request:
        told = _with_persona_cut(recipe, cut["persona"])
        asked = told.render(
            _TEMPLATES.get(material.trigger, "write.j2"),
            context="\n".join([clip(material.context.payload.text, cut["context"]), *as_context]),
            state=state(cut["state"]),
            notes=[text for _, text in notes_in(notes, cut)],
            memories=[memory_line(memory, diary.zone) for memory in remembered(cut)],
            variety=variety if cut["directions"] else Draw([], "", "", "", ""),
            habits=habits if cut["directions"] and not is_bare else Habits([], [], []),
            briefing=briefing.saying(names).placed(views),
            outline=outline and outline.showing(briefing.saying(new_names), matter.clock, views),
            **variables,
        )
        return Request(
            (
                Message("system", told.render("system.j2")),
                *examples[: 2 * cut["examples"]],
                Message("user", asked),
            ),
            max_tokens=length * 2,
            temperature=writing.temperature,
            seed=material.context.payload.seed,
            web_search=searches,
        )

    def fits(cut: Amounts) -> bool:
        if material.frames and (cut["memories"] or cut["examples"]):  # today matters more than the past
            return request_tokens(request_for(cut, bare(material.frames))) <= room * BESIDE_BRIEFING
        return fits_beside_briefing(material.frames, matter.clock, partial(request_for, cut), room)

    longest_note = max((len(text) for _, text in notes), default=0)
    whole = {
        "persona": max(map(len, [*_self_knowledge(recipe), keeper.home])),
        "context": len(material.context.payload.text),
        "state": STATE_STEPS * (keeper.enabled and not is_bare),
        "notes": len(notes),
        "newest_note": longest_note,
        "older_notes": longest_note,
        "directions": 1,
        "examples": len(examples) // 2,
        "memories": len(memories),
    }
    cut = portions(whole, material.trigger, fits)
    briefing = brief(
        material.frames,
        matter.clock,
        lambda briefing: request_tokens(request_for(cut, briefing)) <= room,
        terse=treatment.terse_briefing,
    )
    is_whole = briefing == brief(
        material.frames, matter.clock, lambda _: True, terse=treatment.terse_briefing
    )
    frames = material.frames if is_whole else _frames_as_told(material.frames, briefing)
    pictured = {scene.frame.id for scene in briefing.scenes}
    frames = [adding(each, names_seen(counts[each.id])) if each.id in pictured else each for each in frames]
    frames = [
        replace(each, description=captioned(each.description, views.get(each.camera))) for each in frames
    ]
    persona = " ".join(filter(None, _self_knowledge(_with_persona_cut(recipe, cut["persona"]))))
    photos = [entry.photo for entry in week if entry.photo] or [scene.frame for scene in briefing.scenes]
    by_looks = [] if treatment.told_who_is_seen else list(counts.values())
    told_of = [*counted, *(scene.description for scene in briefing.saying(names).scenes)]
    told_of += [each.who for each in matter.account.happenings] if matter.account else []
    return Prompt(
        request=request_for(cut, briefing),
        briefing=briefing,
        memories=remembered(cut),
        given=[*notes_in(notes, cut), (recipe.position, persona), (recipe.position, state(cut["state"]))],
        recall=recall,
        habits=habits,
        uses_tools=uses_tools,
        photo=max(photos, key=interest).id if photos else None,
        shown=replace(
            with_context(material, clip(material.context.payload.text, cut["context"])), frames=frames
        ),
        room=room,
        account=matter.account,
        outline=outline and outline.showing(briefing.saying(names), matter.clock, views),
        unseen=unseen_names(subjects, by_looks, told_of) if material.frames else (),
        roll_calls=roll_calls,
    )


def _self_knowledge(recipe: Recipe) -> list[str]:
    narrator, place = recipe.settings.narrator, recipe.settings.place.name
    return [narrator.name and f"My name is {narrator.name}.", narrator.persona, place and f"This is {place}."]


def _with_persona_cut(recipe: Recipe, length: int) -> Recipe:
    """None of these has a limit of its own."""
    tables = {}
    for name, keys in {"narrator": ("name", "persona"), "place": ("name",), "keeper": ("home",)}.items():
        table = getattr(recipe.settings, name)
        tables[name] = table.model_copy(update={key: clip(getattr(table, key), length) for key in keys})
    return replace(recipe, settings=recipe.settings.model_copy(update=tables))


def _frames_as_told(frames: list[Frame], briefing: Briefing) -> list[Frame]:
    told = {scene.frame.description: scene.description for scene in briefing.scenes}
    return [replace(each, description=told[each.description]) for each in frames if each.description in told]


def _only_what_differs(memory: Memory, material: Material) -> Memory:
    """A small writer copies whatever it reads twice, its own earlier words most of all."""
    if not memory.seen:
        return memory
    return replace(
        memory, seen=besides(memory.seen, material.descriptions) or "The same as this time.", said=""
    )


def _boredom(past: Story, material: Material) -> str | None:
    """To the writer of a first entry, nothing is familiar or different yet."""
    if not past.rows(ENTRIES, columns="id", order="story_time", limit=1):
        return None
    return band_of(past.log, [frame.id for frame in material.frames], material.context.position)


def _week(past: Story, material: Material) -> list[Entry]:
    numbers = weeks_entries(past, material.interval.start)
    return entries(
        past, "id IN (SELECT value FROM json_each(?))", numbers[:: len(numbers) // _IN_A_DIGEST + 1]
    )


def retrieve(recall: Recall, material: Material, count: int, besides: list[Memory]) -> list[Memory]:
    """What a writer with no tools would have looked up."""
    if not (count and material.frames):
        return []
    known = {memory.entry for memory in besides}
    found = recall.query(gist(material.frames), count + len(known))
    return [memory for memory in found if memory.entry not in known][:count]


def _examples(recipe: Recipe, is_outlined: bool) -> list[Message]:
    turns = [turn.strip() for turn in recipe.render("example.j2", outline=is_outlined).split("\n---\n")]
    pairs = zip(turns[::2], turns[1::2], strict=False)
    return [
        turn for asked, answered in pairs for turn in (Message("user", asked), Message("assistant", answered))
    ]


def _state(
    recipe: Recipe, story: Story, material: Material, context: int, views: Views
) -> Callable[[int], str]:
    """A keeper's state for each of its steps. At the last it has a third of the model's context."""
    if not recipe.settings.keeper.enabled:
        return lambda _: ""
    state = state_of(story, recipe.settings.place.zone, material.moment, views)
    wording = StateWording(recipe, state, material.descriptions)
    return cache(lambda steps: wording.within(context / 3 * steps / STATE_STEPS).text if steps else "")


def _notes(recipe: Recipe, now: Story, past: Story) -> list[tuple[int, str]]:
    """Those left since the last entry, however long ago that was, and any others of the past week."""
    last = past.rows(ENTRIES, columns="story_time", order="story_time DESC", limit=1)
    since = min(last[0]["story_time"], stamp(now.at - _NOTE_LIFE)) if last else ""
    rows = now.rows(
        NOTES,
        f"story_time >= ? AND {stands('v.frame')}",
        since,
        columns="position, text, frame",
        order="story_time DESC, position DESC",
        limit=_MAX_NOTES,
    )
    for row in rows:
        if corrected := Frames(now.log).row(row["frame"], "time"):
            when = datetime.fromisoformat(corrected["time"])
            row["text"] = (
                f"What the camera really saw on {recipe.date(when)} at {recipe.clock(when)}: {row['text']}"
            )
    return [(row["position"], row["text"]) for row in reversed(rows) if row["text"]]
