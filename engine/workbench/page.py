"""The controls and messages that the notebooks share."""

import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from datetime import date
from pathlib import Path
from typing import Any

import marimo as mo

from engine.branches.changes import Values, is_template
from engine.config.settings_file import FILE_NAME
from engine.workbench.adopting import would_change
from engine.workbench.moments import SPANS, Offer, branches
from engine.workbench.results import Trial
from engine.workbench.sandbox import reading
from engine.workbench.variants import Variant
from engine.workbench.views import view
from events.errors import WatchbookError

_TICKED_AT_FIRST = 3
_MOST_IN_A_LINE = 3
_LABELS = {
    "models.writer": "Model",
    "models.vision": "Vision model",
    "models.summary": "Model (empty for the writer)",
    "writing.words": "Words",
    "writing.temperature": "Temperature",
    "variety.enabled": "Variety",
    "variety.avoid_repetition": "avoid repetition",
    "variety.challenge_share": "challenges",
}
_RANGES: dict[str, tuple[float, float, float]] = {
    "writing.words": (40, 2000, 1),
    "writing.temperature": (0, 2, 0.05),
    "variety.styles": (0, 5, 1),
    "variety.challenge_share": (0, 1, 0.05),
}


def diary_folder() -> Path:
    folder = Path(os.environ.get("WATCHBOOK_DIARY", ".")).resolve()
    if not (folder / FILE_NAME).is_file():
        mo.stop(True, notice(f"There is no diary in {folder}. Set WATCHBOOK_DIARY to its folder.", "problem"))
    return folder


def notice(text: str, kind: str = "info") -> Any:
    return view("notice", text, kind)


@contextmanager
def in_place() -> Iterator[None]:
    """Stops the cell, and those that need it, with the reason that the work inside failed."""
    try:
        yield
    except (WatchbookError, OSError) as error:
        mo.stop(True, notice(str(error), "problem"))


def line(*items: Any) -> Any:
    return mo.hstack(list(items), justify="start", align="center", gap=0.7, wrap=True)


def choice(options: Any, label: str, at: int = 0) -> Any:
    """A drop-down that always has a value."""
    return mo.ui.dropdown(options, value=list(options)[at], label=label, allow_select_none=False)


def branch_picker(folder: Path) -> Any:
    with in_place():
        return choice(branches(folder), "Branch")


def camera_picker(folder: Path, *, offers_all: bool = False) -> Any:
    """Its value is None for all cameras, and in a diary that has only one."""
    with in_place(), reading(folder) as diary:
        names = diary.cameras()
    options = {name: name for name in names if len(names) > 1}
    return choice({"(all)": None, **options} if offers_all or not options else options, "Camera")


def if_several(picker: Any) -> list[Any]:
    """A picker with no choice in it is not shown."""
    return [picker] if len(picker.options) > 1 else []


def day_picker(first: date, last: date, kept: dict[str, date], label: str) -> Any:
    """`kept` outlasts the picker, which is made again for each branch."""
    day = min(max(kept.get("day", last), first), last)
    return mo.ui.date(first, last, day, label=label, on_change=lambda day: kept.update(day=day))


def day_within(day: date, first: date, last: date) -> date:
    """A date picker's limits hold for its calendar, but not for what is typed."""
    if not first <= day <= last:
        raise WatchbookError(f"{day} is outside the diary. Pick a day from {first} to {last}.")
    return day


def day_of(picker: Any) -> date:
    return day_within(picker.value, picker.start, picker.stop)


def browser(first: date, last: date) -> Any:
    """Which part of the past to offer."""
    return mo.ui.dictionary(
        {
            "days": choice(SPANS, "Show"),
            "until": mo.ui.date(first, last, last, label="up to"),
        }
    )


def tick_boxes(offers: Sequence[Offer], every: bool) -> Any:
    return mo.ui.array(
        [mo.ui.checkbox(every or at < _TICKED_AT_FIRST, label=offer.label) for at, offer in enumerate(offers)]
    )


def gallery(offers: Sequence[Offer], boxes: Any) -> Any:
    return view("gallery", [(offer, box.text) for offer, box in zip(offers, boxes, strict=True)])


def ticked(offers: Sequence[Offer], boxes: Any) -> list[int]:
    return [offer.id for offer, is_ticked in zip(offers, boxes.value, strict=True) if is_ticked]


def form_for(values: Values) -> Any:
    return mo.ui.dictionary({key: _control(key, value) for key, value in values.items()})


def form_layout(form: Any) -> Any:
    controls: Mapping[str, Any] = form.elements
    editors = {key: control for key, control in controls.items() if is_template(key)}
    variety = [
        control for key, control in controls.items() if key.startswith("variety.") and key not in editors
    ]
    persona = [control for key, control in controls.items() if key == "narrator.persona"]
    others = [control for key, control in controls.items() if key.startswith(("models.", "writing."))]
    rows = [line(*each) for each in (others, variety) if each]
    return mo.vstack(
        [*persona, *rows, mo.ui.tabs(editors) if len(editors) > 1 else next(iter(editors.values()))]
    )


def _control(key: str, value: Any) -> Any:
    label = _LABELS.get(key, key.partition(".")[2])
    if is_template(key):
        language = "toml" if key.endswith(".toml") else "jinja"
        return mo.ui.code_editor(
            value, language=language, max_height=380, show_copy_button=False, debounce=300
        )
    if isinstance(value, bool):
        return mo.ui.checkbox(value, label=label)
    if key in _RANGES:
        least, most, step = _RANGES[key]
        if isinstance(value, int | float):  # diary.toml may go further than the control would
            least, most = min(least, value), max(most, value)
        if isinstance(step, int) and most > 100:
            return mo.ui.number(least, most, step, value, label=label, debounce=True)
        return mo.ui.slider(least, most, step, value, label=label, show_value=True, debounce=True)
    if key == "narrator.persona":
        return mo.ui.text_area(
            value, placeholder="Persona: “You are dry and exact. You never…”", rows=2, full_width=True
        )
    return mo.ui.text(value, label=label)


def blind_switch() -> Any:
    return mo.ui.switch(label="Pick blind: shuffled, with the names hidden. Switch it on before you run.")


def ballots(trial: Trial | None) -> Any:
    if trial is None:
        return mo.ui.array([])
    return mo.ui.array(
        [mo.ui.radio(list(trial.shuffled(row)), inline=True, label="**The best is**") for row in trial.rows]
    )


def results(trial: Trial, picks: Any, blind: bool) -> Any:
    if not blind:
        return mo.vstack([view("row", row, row.results) for row in trial.rows])
    pieces = []
    for row, pick in zip(trial.rows, picks, strict=True):
        hidden = {number: row.results[name] for number, name in trial.shuffled(row).items()}
        pieces.append(view("row", row, hidden, blind=True))
        faults = [
            f"{name} has no result here. {each.error}" for name, each in row.results.items() if each.error
        ]
        faults += sorted({each.warning for each in row.results.values() if each.warning})
        pieces += [notice(fault, "problem") for fault in faults] + [pick] * bool(hidden)
    return mo.vstack(pieces)


def findings(trial: Trial, picks: Sequence[str | None], blind: bool) -> Any:
    """The figures would give the names away, so they wait for the last blind pick."""
    figures = [*(view("contrast", each) for each in trial.contrasts), view("scorecard", trial.scorecards)]
    if not blind:
        return mo.vstack(figures)
    if (wins := trial.wins(picks)) is None:
        return notice("Pick the best of each, and the names will be shown.")
    return mo.vstack(
        [view("section", "Your picks"), view("tiles", wins), notice(trial.verdict(picks)), *figures]
    )


def winner_picker(tried: Sequence[Variant], trial: Trial | None, picks: Sequence[str | None]) -> Any:
    best: str | None = tried[-1].name
    if trial:
        # Once one is adopted, its values are those of the first form.
        ran_as = {
            next((ran.name for ran in trial.variants if ran.values == each.values), each.name): each.name
            for each in tried
        }
        best = ran_as.get(trial.favourite(list(ran_as), picks) or "")
    options = {f"Variant {each.name}": each for each in tried}
    return mo.ui.radio(options, value=best and f"Variant {best}", inline=len(options) <= _MOST_IN_A_LINE)


def adoption(
    folder: Path, winner: Any, button: Any, trial: Trial | None, how: str, start: Values | None = None
) -> Any:
    variant: Variant | None = winner.value
    if variant is None:
        lost = notice("None of these variants won your picks, so none is chosen.")
        return mo.vstack([view("section", "Adopt", how), lost, winner])
    with in_place():
        changes = would_change(folder, variant, start)
    pieces = [
        view("section", "Adopt", how),
        view("differences", changes, "Nothing would change: this variant is what the engine uses."),
    ]
    if trial and changes and variant not in trial.variants:
        pieces.append(notice("The results above are not of this variant as it is now. Run it again first."))
    elif trial and (failures := trial.failures(variant.name)):
        pieces.append(notice(f"This variant failed on {failures} of {len(trial.rows)}.", "problem"))
    return mo.vstack([*pieces, line(winner, button)])
