"""Finds, before anything is paid for, what would stop a changed recipe or drown out its voice."""

from engine.branches.changes import changed_keys
from engine.branches.reach import templates_in, variables_in
from engine.config.variety.lists import lists_in
from engine.diary import Diary
from engine.diary.recipe import Recipe
from engine.models.providers import check_usable
from engine.models.settings import OFF
from engine.writing.drafting.rehearsal import rehearse_templates
from events.errors import WatchbookError

_VOICE = {"narrator.persona", "system.j2", "write.j2", "directions.j2"}


def vet(diary: Diary, before: Recipe, after: Recipe) -> None:
    """Raises if `after` could not write an entry. It calls no model."""
    eyes = {after.settings.models.vision} if changes_eyes(before, after) else set()
    for model in sorted(_models(after) - _models(before) - {OFF} | eyes):
        check_usable(model, diary.settings.providers, diary.env)
    rehearse_templates(diary, after)
    refuse_blind_prompt(before, after)


def changes_eyes(before: Recipe, after: Recipe) -> bool:
    describing = {"models.vision", *templates_in(after.templates, "describe.j2")}
    return not describing.isdisjoint(changed_keys(before, after))


def refuse_blind_prompt(before: Recipe, after: Recipe) -> None:
    if "briefing" in variables_in(before.templates, "write.j2") - variables_in(after.templates, "write.j2"):
        raise WatchbookError(
            "The new write.j2 never uses `briefing`, so the writer would not be told what the camera saw. "
            "Edit a copy of prompts/write.j2, or put a line about the voice in narrator.persona."
        )


def rival_voices(diary: Diary, before: Recipe, after: Recipe) -> list[str]:
    """If the voice was changed: what would keep it from the writer, or sets a voice of its own."""
    changed, rivals = set(changed_keys(before, after)), []
    if not changed & _VOICE or "preset" in changed:
        return []
    persona = after.settings.narrator.persona.partition("\n")[0].strip()
    if persona not in after.render("system.j2") and "narrator" not in variables_in(
        after.templates, "write.j2"
    ):
        rivals.append("No template passes the persona on. Put {{ narrator.persona }} in system.j2.")
    variety, lists = after.settings.variety.in_force(), lists_in(after.templates)
    drawn = {
        "style": variety.styles and lists.styles,
        "perspective": variety.perspective and lists.perspectives,
        "challenge": variety.challenge_share and lists.challenges,
        "personality": variety.drift and lists.stages,
    }
    if (
        any(drawn.values())
        and "variety.toml" not in changed
        and "variety" in variables_in(after.templates, "write.j2")
    ):
        rivals.append(
            f"Variety gives each entry directions of its own ({', '.join(filter(drawn.get, drawn))}), which can "
            "pull against the new voice. Edit the lists in variety.toml (`watchbook prompts variety`), "
            "or set variety.enabled to false."
        )
    if (
        "example.j2" not in changed
        and diary.model(after.writer).abilities.treatment.shown_examples
        and any(after.render("example.j2", outline=outline) for outline in (True, False))
    ):
        rivals.append(
            f"{after.writer} is small, so it is shown the entries in example.j2, and will follow their voice. "
            "Write them again in the new one (`watchbook prompts example`)."
        )
    return rivals


def _models(recipe: Recipe) -> set[str]:
    return {
        recipe.writer,
        recipe.summariser,
        recipe.settings.models.checker,
        recipe.settings.models.vision,
    }
