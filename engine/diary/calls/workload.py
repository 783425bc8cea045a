"""The calls and tokens that a frame or an entry takes: a first guess, corrected by the diary's own calls."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import astuple, dataclass, replace
from functools import cache, cached_property, partial

from engine.config.settings import Settings
from engine.diary import Diary
from engine.diary.recipe import recipe_at
from engine.models.profile import profile_of
from events.claims import calls_for
from events.payloads.entries import EntryWritten

_ENTRIES_SAMPLED = 20
_VISION_CALLS_SAMPLED = 100
_IF_EDITED = (
    0.01  # calls of a step that makes none unless its template is edited; the diary's own will correct it
)


@dataclass(frozen=True)
class Work:
    """Averages, so none need be whole."""

    calls: float = 0
    input_tokens: float = 0
    output_tokens: float = 0

    @property
    def tokens(self) -> float:
        return self.input_tokens + self.output_tokens

    def __add__(self, other: "Work") -> "Work":
        return Work(
            self.calls + other.calls,
            self.input_tokens + other.input_tokens,
            self.output_tokens + other.output_tokens,
        )

    def __mul__(self, times: float) -> "Work":
        return Work(self.calls * times, self.input_tokens * times, self.output_tokens * times)


@dataclass(frozen=True)
class Chore:
    purpose: str
    model: str
    work: Work
    is_guess: bool = True


@dataclass(frozen=True)
class _Guess:
    """One call's tokens: so many, so many more for each frame, and for each word of the entry."""

    role: str  # a key of [models]
    prompt: tuple[float, float, float]
    reply: tuple[float, float, float]
    calls: Callable[[Settings], float] = lambda _: 1
    joins: Callable[[Settings], bool] = lambda _: False  # it is asked in the reflection's call


def _drafting_calls(settings: Settings) -> int:
    has_tools = profile_of(settings.models.writer, settings.providers).tools and settings.writing.tool_rounds
    return 2 if has_tools else 1


def _is_large(settings: Settings) -> bool:
    return not profile_of(settings.models.writer, settings.providers).treatment.reflects_by_rule


def _has_own_summariser(settings: Settings) -> bool:
    return settings.models.summary not in (None, "", settings.models.writer)


def _summary_calls(settings: Settings) -> float:
    return 1 if _is_large(settings) or _has_own_summariser(settings) else _IF_EDITED


def _keeping_calls(settings: Settings) -> float:
    return settings.keeper.enabled * (1 if _is_large(settings) else 0.3)


# Both tables go by the purpose that a call is recorded with. `benchmarks/cost.py` shows how near they come.
# A call of the vision model is charged for an image besides.
_FOR_A_FRAME = {"detect": Work(1, 200, 60), "describe": Work(1, 90, 70)}
_FOR_AN_ENTRY = {
    "polish": _Guess("summary", (400, 60, 0), (150, 0, 0), lambda s: s.variety.in_force().polish),
    "write": _Guess("writer", (850, 70, 0), (0, 0, 0.7), _drafting_calls),
    "check": _Guess("checker", (330, 85, 2.4), (10, 0, 0.7), lambda s: s.has_checker),
    "reflect": _Guess("writer", (70, 35, 0.9), (15, 0, 0), lambda s: 1 if _is_large(s) else _IF_EDITED),
    "summary": _Guess(
        "summary",
        (55, 0, 1.1),
        (65, 0, 0),
        _summary_calls,
        lambda s: _is_large(s) and not _has_own_summariser(s),
    ),
    "sight": _Guess(
        "writer", (450, 45, 0), (20, 15, 0), _keeping_calls, lambda s: _is_large(s) and s.has_checker
    ),
    "review": _Guess("writer", (560, 0, 1.1), (50, 0, 0), _keeping_calls, _is_large),
    "consolidate": _Guess("summary", (400, 0, 0), (80, 0, 0), lambda s: 0.1 * s.keeper.enabled),
    "lookout": _Guess("summary", (150, 70, 0), (15, 0, 0), lambda s: len(s.alerts.watch_for)),
}


def _guesses(settings: Settings, frames: float) -> Iterator[Chore]:
    def tokens(fixed: float, a_frame: float, a_word: float) -> float:
        return fixed + a_frame * frames + a_word * settings.writing.words

    asked = {
        purpose: guess
        for purpose, guess in _FOR_AN_ENTRY.items()
        if guess.calls(settings) and (frames or purpose in ("polish", "write", "check", "summary"))
    }
    joined = [guess for guess in asked.values() if frames and guess.joins(settings)]
    for purpose, guess in asked.items():
        prompt, reply = tokens(*guess.prompt), tokens(*guess.reply)
        for other in joined if purpose == "reflect" else ():
            prompt += tokens(*other.prompt[:2], 0)  # the entry is shown once
            reply += tokens(*other.reply)
        model = getattr(settings.models, guess.role) or settings.models.writer
        prompt = min(prompt, profile_of(model, settings.providers).context_tokens)
        yield Chore(
            purpose,
            model,
            Work(1, prompt, reply) * (_IF_EDITED if guess in joined else guess.calls(settings)),
        )


def work_of_a_look(settings: Settings) -> Work:
    """A first guess at one of the watch's calls."""
    image = Work(input_tokens=profile_of(settings.models.vision, settings.providers).image_tokens)
    return _FOR_A_FRAME["detect" if settings.models.detector == "vision" else "describe"] + image


class Workload:
    """It reads the diary's history once, when that is first needed."""

    def __init__(self, diary: Diary) -> None:
        self._diary = diary

    @cached_property
    def of_a_frame(self) -> list[Chore]:
        """One that is shown to the vision model. Only this model's calls tell what it counts for an image."""
        settings, recorded = self._diary.settings, self._vision_calls
        model = settings.models.vision
        image = Work(input_tokens=profile_of(model, settings.providers).image_tokens)
        calls = {"detect": float(settings.models.detector == "vision"), "describe": self.share_described}
        return [
            Chore(purpose, model, recorded[purpose] * (times / recorded[purpose].calls), is_guess=False)
            if purpose in recorded
            else Chore(purpose, model, (_FOR_A_FRAME[purpose] + image) * times)
            for purpose, times in calls.items()
            if times
        ]

    @cached_property
    def share_described(self) -> float:
        """Of the frames shown to the vision model. One that it finds empty needs no description."""
        recorded = self._vision_calls
        if self._diary.settings.models.detector != "vision" or recorded.keys() != _FOR_A_FRAME.keys():
            return 1
        return min(1, recorded["describe"].calls / recorded["detect"].calls)

    @cached_property
    def _vision_calls(self) -> dict[str, Work]:
        rows = self._diary.log.tuples(
            """SELECT purpose, count(*), total(input_tokens), total(output_tokens) FROM (
                   SELECT * FROM model_calls WHERE model = ? AND branch IS NULL AND input_tokens > 0
                   AND purpose IN (SELECT value FROM json_each(?)) ORDER BY id DESC LIMIT ?
               ) GROUP BY purpose""",
            self._diary.settings.models.vision,
            list(_FOR_A_FRAME),
            _VISION_CALLS_SAMPLED,
        )
        return {purpose: Work(*sums) for purpose, *sums in rows}

    def of_an_entry(self, settings: Settings, frames: float, *, is_live: bool = False) -> list[Chore]:
        """Writing, checking and the steps after, for an entry that tells so many frames."""
        chores = _guesses(settings, frames)
        return [self._corrected(chore) for chore in chores if is_live or chore.purpose != "lookout"]

    @cached_property
    def recent_entries(self) -> dict[int, EntryWritten]:
        """By position, on any branch. Those after the last call are a dry run's blanks, or unfinished."""
        log = self._diary.log
        rows = log.tuples(
            """SELECT position FROM events WHERE type = 'entry.written'
               AND position < (SELECT max(id) FROM model_calls) ORDER BY position DESC LIMIT ?""",
            _ENTRIES_SAMPLED,
        )
        return {at: log.get(at, EntryWritten).payload for (at,) in rows if not log.is_erased(at)}

    def _corrected(self, chore: Chore) -> Chore:
        """Scaled by how far off the guess was for recent entries: this model's if it has any, else all."""
        is_rare = chore.work.calls < 1  # how often a rare step was asked says nothing of a usual one
        past = [
            pair for pair in self._guessed_and_recorded[chore.purpose] if (pair[0].work.calls < 1) == is_rare
        ]
        pairs = [pair for pair in past if pair[0].model == chore.model] or past
        if not pairs:
            return chore
        guessed = sum((guess.work for guess, _ in pairs), Work())
        recorded = sum((work for _, work in pairs), Work())
        parts = zip(astuple(chore.work), astuple(recorded), astuple(guessed), strict=True)
        work = Work(*(part * was / thought for part, was, thought in parts))
        return Chore(chore.purpose, chore.model, work, is_guess=False)

    @cached_property
    def _guessed_and_recorded(self) -> dict[str, list[tuple[Chore, Work]]]:
        recipe, pairs = cache(partial(recipe_at, self._diary)), defaultdict(list)
        for position, entry in self.recent_entries.items():
            recorded: dict[str, Work] = defaultdict(Work)
            for call in (event.payload for event in calls_for(self._diary.log, position)):
                if call.reply and call.reply.input_tokens:  # some servers give no counts
                    recorded[call.purpose] += Work(1, call.reply.input_tokens, call.reply.output_tokens or 0)
            for guess in _guesses(recipe(entry.telling).settings, len(entry.frames)) if recorded else ():
                if guess.purpose in recorded or guess.work.calls < 1:  # a rare step's absence counts too
                    pairs[guess.purpose].append((guess, recorded[guess.purpose]))
        return pairs


def own_descriptions(diary: Diary, settings: Settings) -> list[Chore]:
    """What a branch's own description of one frame takes. Nothing is detected again."""
    eyes = diary.settings.with_changes({"models": {"vision": settings.models.vision, "detector": "off"}})
    return Workload(replace(diary, settings=eyes)).of_a_frame
