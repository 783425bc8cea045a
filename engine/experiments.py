"""Tries a prompt against the recorded past. An experiment adds only spend and cached replies to the log."""

from dataclasses import dataclass, replace
from pathlib import Path

from engine.diary import Diary
from engine.models.interface import Request
from engine.models.recording import Caller
from engine.prompts import check_syntax
from engine.telling import Telling, telling_at
from engine.writing.blocks import Interval
from engine.writing.compose import compose
from engine.writing.material import Material, material_of
from engine.writing.prompt import assemble
from engine.writing.prose import Draft
from events.event import Event
from events.journal import Entry, Frame, entries, entry_numbered
from events.payloads.telling import ContextRecorded, EntryWritten
from events.story import Story


@dataclass(frozen=True)
class Specimen:
    """A written entry, with all that is needed to write it again."""

    folder: Path
    entry: Entry
    material: Material
    telling: Telling

    def photo(self, frame: Frame) -> bytes:
        with Diary.open(self.folder, read_only=True) as diary:
            return diary.log.media.get(frame.image)

    def request(self, edits: dict[str, str]) -> Request:
        """What the writer would be sent with these templates replaced. It calls no model."""
        telling = self._edited(edits)
        with Diary.open(self.folder, read_only=True) as diary:
            abilities = diary.model(telling.writer).abilities
            return assemble(diary, telling, self._story(diary), self.material, abilities).request

    def rewrite(self, edits: dict[str, str]) -> Draft:
        telling = self._edited(edits)
        with Diary.open(self.folder) as diary:
            caller = Caller(diary, telling.writer, "experiment")
            return compose(caller, telling, self._story(diary), self.material).draft

    def _edited(self, edits: dict[str, str]) -> Telling:
        templates = {**self.telling.templates, **edits}
        check_syntax(templates)
        return replace(self.telling, templates=templates)

    def _story(self, diary: Diary) -> Story:
        return Story(diary.log, self.telling.branch, up_to=self.entry.position - 1)


def rehearse_templates(diary: Diary, telling: Telling) -> None:
    """Raises if a template that every entry needs cannot be rendered. It calls no model."""
    now = diary.now()
    frame = Frame(0, now, "", 1, 1, "peak", 1, "A van is parked.", 0, None, corrected=False)
    context = Event(0, ContextRecorded(text="It is noon.", facts="{}", seed=0), now, now, None, None, ())
    material = Material(Interval(now, now), [frame], context, "timer")
    unretrieved = replace(telling, settings=telling.settings.with_changes({"writing": {"retrieved": 0}}))
    assemble(diary, unretrieved, Story(diary.log), material, diary.model(telling.writer).abilities)
    telling.render("describe.j2", boredom=None)


def written_blocks(folder: Path, last: int = 500) -> dict[str, int]:
    """Labels and numbers of the live branch's latest entries, newest first."""
    with Diary.open(folder, read_only=True) as diary:
        written = entries(Story(diary.log), "model IS NOT NULL", last=last)
        return {
            f"{entry.number}. {entry.time.astimezone(diary.zone):%Y-%m-%d %H:%M} {entry.title}": entry.number
            for entry in reversed(written)
        }


def specimen(folder: Path, number: int) -> Specimen:
    with Diary.open(folder, read_only=True) as diary:
        story = Story(diary.log)
        entry = entry_numbered(story, number)
        telling = telling_at(diary, diary.log.get(entry.position, EntryWritten).payload.telling)
        return Specimen(folder, entry, material_of(story, entry), telling)
