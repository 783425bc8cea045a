"""Decides how much of an interval a writer is told, and whether as a story of visits or a list of stills."""

from dataclasses import dataclass, replace

from engine.base.sentences import split_sentences
from engine.diary.recipe import Recipe
from engine.memory.views import ONE_VIEW, Views
from engine.models.interface import Abilities
from engine.writing.briefing.account import Account, account_of
from engine.writing.briefing.discretion import discreet_clock, private_moments
from engine.writing.briefing.material import Material, with_context
from engine.writing.briefing.outline import Outline, few_frames, outline_of
from engine.writing.briefing.plain import TimeWording
from events.roster import Subject
from events.story import Story

_MOST_BEATS, _ROOM_A_BEAT = 16, 500  # tokens of the model's context


@dataclass(frozen=True)
class Matter:
    material: Material
    account: Account | None
    clock: TimeWording
    spares_people: bool  # somebody was in view, and people are private
    outline: Outline | None = None  # an owner's template may not ask for one
    is_bare: bool = False  # the writer gets these few facts, and no memories, state or tools


def matter_for(
    recipe: Recipe,
    story: Story,
    material: Material,
    subjects: list[Subject],
    abilities: Abilities,
    views: Views = ONE_VIEW,
) -> Matter:
    account = account_of(story, recipe.settings, material, subjects, views)
    private = private_moments(recipe, material.frames, account)
    clock = discreet_clock(recipe, private)
    if not account or "outline" not in recipe.templates["write.j2"]:
        return Matter(material, account, clock, bool(private))
    if is_bare := abilities.treatment.few_facts:
        material = with_context(material, _bare(material.context.payload.text))
        material = replace(material, frames=few_frames(account, material.frames))
    most = min(_MOST_BEATS, abilities.context_tokens // _ROOM_A_BEAT + 1)
    outline = outline_of(account, material.frames, clock, most, terse=is_bare)
    return Matter(
        material, account, clock, bool(private), replace(outline, spares_people=bool(private)), is_bare
    )


def _bare(context: str) -> str:
    """The date, the weather and any holiday. A small writer puts whatever else it is told into the picture."""
    date, *rest = context.splitlines() or [""]
    kept = (split_sentences(line)[0] for line in rest if line.startswith(("Weather", "Today is")))
    return "\n".join([date, *kept])
