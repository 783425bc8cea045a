"""Asks who is in each photo, and what that shows of them. Each answer is held to the photo's description."""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from itertools import chain
from typing import Any, get_args

from engine.base.sentences import split_sentences
from engine.config.tables.keeper import KeeperSettings
from engine.diary.calls.fitting import Amounts, share_out
from engine.diary.calls.questions import Answered, Question
from engine.diary.calls.recording import Caller
from engine.diary.recipe import Recipe
from engine.diary.views import views_in
from engine.models.interface import Message, Request
from engine.models.schemas import list_of, object_of, one_of, text_up_to
from engine.writing.briefing.scenes import Briefing, Scene, adding, brief_for, fits_beside_briefing
from engine.writing.checking.evidence import frame_sources
from engine.writing.checking.review import Reviewer
from engine.writing.checking.verdicts import Evidence, Source
from engine.writing.keeping.guesses import Guess, counted_present, settled
from engine.writing.keeping.headcount import Headcount, headcounts
from engine.writing.keeping.likeliest import SHORT_LOOKS, rank_roster
from engine.writing.keeping.mentions import has_other_colours, spotted, tallies
from engine.writing.keeping.naming import names_seen
from engine.writing.keeping.proposals import (
    MOST_OF_A_KIND,
    TEXT_LENGTH,
    KeeperStep,
    Refused,
    choice_of,
    fields_of,
    is_in_english,
    put_alone,
    says_the_same,
    text_of,
)
from engine.writing.keeping.recognition import fits, look_alikes, says_more_from
from events.denials import affirmed
from events.event import NewEvent
from events.journal import Entry, Frame, frames_of
from events.payloads.keeping import NoteKind, SubjectNoted, SubjectSighted
from events.roster import Subject, roster, subject_called
from events.sightings import sightings_in

_NOTES_AN_ENTRY = 2
_MOST_SIGHTINGS = 24
# A small model would make a note of any photo at all.
_WORTH_A_NOTE = re.compile(
    r"\b(?:limp|lame|hurt|injur|wound|blood|bleed|ill\b|sick|swoll|droop|hunch|huddl|fluff|puff|ruffl|ragged|bald"
    r"|bare (?:patch|skin|back|neck)|missing|mou?lt|pale comb|letharg|listless|weak|thin\b|pant(?:s|ing)|gap(?:es|ing)"
    r"|l(?:ies|ying)|motionless|eyes? (?:closed|shut)|brood|chas|fight|bull[yi]|attack|guard|hid(?:es|ing)|alone"
    r"|apart|shy|bold|timid|curious|play|preen|dust.?bath)",
    re.IGNORECASE,
)


def sight(caller: Caller, recipe: Recipe, entry: Entry) -> Iterable[NewEvent]:
    question, _ = sight_question(caller, recipe, entry, joined=False)
    return put_alone(caller, question)


def sight_question(
    caller: Caller, recipe: Recipe, entry: Entry, *, joined: bool
) -> tuple[Question, Briefing | None]:
    """With the photos that it lists, if it asks anything. With `joined`, it is worded to follow another prompt."""
    turn, keeper = KeeperStep(caller, entry, "sight"), recipe.settings.keeper
    subjects = [subject for subject in roster(turn.story) if not subject.gone]
    told = frames_of(turn.story, entry.number)
    counts = headcounts(turn.story, recipe.settings, told, subjects)
    frames = [
        frame
        for frame in told
        if not _is_reused(frame) and (counts[frame.id].open_to_looks or counts[frame.id].seen)
    ]
    if not frames:
        return Question(None, lambda _: [*_carried_over(turn, told, counts), turn.done()]), None

    by_looks = any(
        subject.id in counts[frame.id].open_to_looks and fits(subject, frame.description)
        for frame in frames
        for subject in subjects
    )
    # Asked who is in a photo, a small model names everybody. So it is asked only for notes, on a sure sighting.
    treatment, is_edited = caller.model.abilities.treatment, recipe.is_edited("sight.j2")
    by_rule = treatment.sightings_by_rule and is_in_english(recipe)
    asks_who, room = by_looks and not by_rule, caller.model.abilities.context_tokens

    views = views_in(caller.diary)

    def request_for(shown: list[Subject], briefing: Briefing) -> Request:
        named = briefing.saying(lambda scene: names_seen(counts[scene.frame.id])).placed(views)
        prompt = recipe.render("sight.j2", subjects=shown, briefing=named, by_looks=asks_who, joined=joined)
        most = min(len(briefing.scenes) * len(shown), _MOST_SIGHTINGS, room // 120) * asks_who
        schema = _schema(shown, len(briefing.scenes), most)
        return Request((Message("user", prompt),), 160 + 28 * most, schema=schema, shows_form=not is_edited)

    seen = [subject.label for frame in frames for subject in counts[frame.id].seen]
    ranked = rank_roster(subjects, "\n".join([*(f.description for f in frames), *seen]), keeper.subjects)

    def leaves_room(cut: Amounts) -> bool:
        shown = ranked.first(cut["count"], cut["looks"])
        return fits_beside_briefing(frames, recipe.clock, partial(request_for, shown), room)

    whole = {"count": len(subjects), "looks": ranked.longest_looks}
    wishes = [("count", 3 * ranked.likely), ("looks", 2 * SHORT_LOOKS), *whole.items()]
    cut = share_out(whole, {"count": 1, "looks": SHORT_LOOKS}, wishes, leaves_room)
    shown = ranked.first(cut["count"], cut["looks"])
    briefing = brief_for(caller.model, frames, recipe.clock, partial(request_for, shown))
    ruled = _by_rule(briefing, subjects, keeper.subjects) if by_rule else []

    def may_be_noted(scene: Scene) -> bool:
        description, there = scene.frame.description, counts[scene.frame.id].seen
        is_ruled_sure = any(each["sure"] and each["photo"] == scene.photo for each in ruled)
        is_told_apart = is_ruled_sure or any(not look_alikes(who, description, there) for who in there)
        needs_cue = treatment.screened_proposals and is_in_english(recipe) and not is_edited
        return is_told_apart and (not needs_cue or bool(_WORTH_A_NOTE.search(affirmed(description))))

    def settle(answer: Answered) -> Iterable[NewEvent]:
        proposed = answer.pop("sightings", None)
        doubts = _doubts(Reviewer(caller, recipe), answer.get("notes"), shown, briefing, counts)
        judges = _Judges(turn, subjects, briefing, keeper, doubts)
        return chain(
            turn.judge_each("sightings", proposed if asks_who else ruled, judges.guess),
            judges.sightings(frames, counts),
            _carried_over(turn, told, counts),
            turn.judge(answer, {"notes": judges.note}),
        )

    if asks_who or (not turn.is_overtaken and any(map(may_be_noted, briefing.scenes))):
        return Question(request_for(shown, briefing), settle), briefing
    return Question(None, settle), None


def _is_reused(frame: Frame) -> bool:
    return frame.reused_from is not None and not frame.corrected


def _carried_over(turn: KeeperStep, frames: list[Frame], counts: dict[int, Headcount]) -> Iterator[NewEvent]:
    """A description is reused for the same picture, so whoever was in the first is still there."""
    for frame in filter(_is_reused, frames):
        earlier = sightings_in(turn.story, [frame.reused_from or 0])
        guesses = [Guess(frozenset(each.subjects), each.sure) for each in earlier]
        yield from _recorded(turn, frame, guesses, counts[frame.id])


def _recorded(turn: KeeperStep, frame: Frame, guesses: list[Guess], count: Headcount) -> Iterator[NewEvent]:
    known = sightings_in(turn.story, [frame.id])  # from an earlier revision, perhaps
    for who, sure in settled(guesses, count):
        if ids := sorted(who - {id for each in known if each.sure or not sure for id in each.subjects}):
            yield turn.event(
                SubjectSighted(entry=turn.entry.position, frame=frame.id, subjects=ids, sure=sure)
            )


def _by_rule(briefing: Briefing, subjects: list[Subject], plural: str) -> list[dict[str, Any]]:
    return [
        {"photo": scene.photo, "who": [subject.label for subject in candidates], "sure": sure}
        for scene in briefing.scenes
        for candidates, sure in spotted(scene.frame.description, subjects, plural)
    ]


def _doubts(
    reviewer: Reviewer, notes: Any, subjects: list[Subject], briefing: Briefing, counts: dict[int, Headcount]
) -> dict[str, str]:
    """The fault of each note that its photo's description does not support. Found before the lock is taken."""
    zone, doubts = reviewer.writer.diary.zone, {}
    roll = Source("context", 0, " ".join(f"{subject.label} is a {subject.looks}." for subject in subjects))
    for note in (notes if isinstance(notes, list) else [notes])[:MOST_OF_A_KIND]:
        with suppress(Refused):
            fields = fields_of(note)
            if frame := briefing.frame_named(fields.get("photo")):
                frame = adding(frame, names_seen(counts[frame.id]))
                evidence = Evidence(frame.time.astimezone(zone), (*frame_sources([frame], zone), roll))
                verdicts, _ = reviewer.judge(split_sentences(text := text_of(fields.get("text"))), evidence)
                if faults := [verdict.fault for verdict in verdicts if verdict.kind == "unsupported"]:
                    doubts[text] = faults[0]
    return doubts


def _schema(subjects: list[Subject], photos: int, most: int) -> dict[str, Any]:
    photo = {"type": "integer", "enum": list(range(1, photos + 1))}
    who = one_of([subject.label for subject in subjects])
    sighting = object_of(photo=photo, who=list_of(who, len(subjects)), sure={"type": "boolean"})
    note = object_of(photo=photo, who=who, kind=one_of(get_args(NoteKind)), text=text_up_to(TEXT_LENGTH))
    return object_of(
        sightings=list_of(sighting if most else photo, most), notes=list_of(note, _NOTES_AN_ENTRY)
    )


@dataclass(frozen=True)
class _Judges:
    turn: KeeperStep
    subjects: list[Subject]
    briefing: Briefing
    keeper: KeeperSettings
    doubts: dict[str, str]
    guesses: dict[int, list[Guess]] = field(default_factory=dict)  # by frame

    def guess(self, proposal: Any) -> None:
        fields = fields_of(proposal)
        frame, who = self._frame(fields), fields.get("who")
        named = [self._subject(name) for name in (who if isinstance(who, list) else [who])]
        candidates = [
            subject
            for subject in named
            if fits(subject, frame.description)
            and not has_other_colours(frame.description, subject, self.keeper.subjects)
        ]
        if not candidates:
            raise Refused("Nothing in the photo's description fits their looks.")
        sure = len({subject.id for subject in named}) == 1 and str(fields.get("sure")).lower() == "true"
        if sure and (alike := look_alikes(candidates[0], frame.description, self.subjects)):
            candidates, sure = candidates + alike, False
        guess = Guess(frozenset(subject.id for subject in candidates), sure)
        self.guesses.setdefault(frame.id, []).append(guess)

    def sightings(self, frames: list[Frame], counts: dict[int, Headcount]) -> Iterator[NewEvent]:
        """Lazy, so that every guess is in. A frame's guesses are weighed together."""
        for frame in frames:
            guesses = self.guesses.get(frame.id, [])
            present = counted_present(
                guesses, tallies(frame.description, self.subjects, self.keeper.subjects)
            )
            yield from _recorded(self.turn, frame, [*guesses, *present], counts[frame.id])

    def note(self, proposal: Any) -> SubjectNoted:
        fields = fields_of(proposal)
        frame, who = self._frame(fields), self._subject(fields.get("who"))
        id, there = who.id, sightings_in(self.turn.story, [frame.id])
        kind, text = choice_of(fields.get("kind"), get_args(NoteKind)), text_of(fields.get("text"))
        if self.turn.is_overtaken:
            raise Refused("Later entries have been written since.")
        if not any(seen.sure and id in seen.subjects for seen in there):
            raise Refused("The subject was not surely seen in that photo.")
        company = [subject for subject in self.subjects if any(subject.id in seen.subjects for seen in there)]
        if look_alikes(who, frame.description, company):
            raise Refused("The description does not tell the subject from another in that photo.")
        if text in self.doubts:
            raise Refused(f"The photo's description does not support it: {self.doubts[text]}")
        if not says_more_from(text, frame.description, self.subjects):
            raise Refused("It has nothing in common with the photo's description.")
        (notes,) = [subject.notes_on(kind) for subject in roster(self.turn.story) if subject.id == id]
        if any(says_the_same(text, note.text) for note in notes):
            raise Refused("It is already noted.")
        if len(notes) >= self.keeper.max_notes:
            raise Refused(f"The subject has {self.keeper.max_notes} {kind} notes.")
        return SubjectNoted(entry=self.turn.entry.position, subject=id, kind=kind, text=text, frame=frame.id)

    def _frame(self, fields: dict[str, Any]) -> Frame:
        if frame := self.briefing.frame_named(fields.get("photo")):
            return frame
        raise Refused("There is no such photo.")

    def _subject(self, name: Any) -> Subject:
        if subject := subject_called(self.subjects, name):
            return subject
        raise Refused("That is nobody on the roster.")
