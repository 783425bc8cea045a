"""What a month on the diary's schedule would cost, and whether its models' daily allowances will do."""

import math
from dataclasses import dataclass
from datetime import timedelta
from typing import Any

from engine.config.settings import Settings
from engine.context.schedule import slots_on
from engine.diary import Diary
from engine.diary.calls.quote import Quote, dollars
from engine.diary.calls.spend import daily_limits
from engine.diary.calls.workload import Workload
from engine.models.profile import profile_of
from engine.pipeline.pacing import Pace
from engine.pipeline.watch_cost import a_days_watch
from events.frames import Frames

_MONTH = 30  # days
_RECENT = timedelta(days=7)


@dataclass(frozen=True)
class EntrySize:
    """The frames that an average entry tells, and how many of them need a description of their own."""

    frames: float = 1
    described: float = 1


@dataclass(frozen=True)
class Forecast:
    cycles: int
    entries: int
    frames: float  # in a likely entry
    likely: Quote
    busiest: Quote
    cap: str
    allowances: list[str]
    watch: Quote  # its part of `likely`

    @property
    def watch_share(self) -> str:
        return f"Of that, the watch takes {self.watch.amount}." * bool(self.watch.dollars)

    @property
    def amount(self) -> str:
        """Sentences, without the quote's basis."""
        said = f"A month on this schedule: {self.likely.amount}"
        if not self.likely.dollars:
            return f"{said}."
        frames = round(self.frames)
        said += f", for {self.entries:,} entries of about {frames} frame{'s' * (frames != 1)}."
        said = f"{said} {self.watch_share}".strip()
        if self.busiest.amount != self.likely.amount:
            said += f" If all {self.cycles:,} cycles are busy: {self.busiest.amount}."
        return f"{said} {self.cap}".strip()

    def as_record(self) -> dict[str, Any]:
        counts = {"cycles": self.cycles, "entries": self.entries}
        quotes = {"likely": self.likely, "busiest": self.busiest, "watch": self.watch}
        return counts | {name: quote.as_record() for name, quote in quotes.items()}


def forecast(diary: Diary, settings: Settings, size: EntrySize | None = None) -> Forecast:
    """With no `size`, entries are taken to be like the diary's latest."""
    workload, cycles, most = Workload(diary), _cycles_in_a_month(diary), settings.keyframes.per_block
    size, entries = (
        size or _recent_size(diary, workload),
        round(cycles * _share_told(diary, cycles)),
    )

    def quote(count: int, each: EntrySize) -> tuple[Quote, float]:
        frames = min(each.frames, _paced_frames(workload, settings, count / _MONTH))
        total = Quote(diary)
        shown = min(most, min(frames, each.described) / workload.share_described)
        total.add_chores(workload.of_a_frame, count * shown)
        total.add_chores(workload.of_an_entry(settings, frames, is_live=True), count)
        return total, frames

    (likely, frames), (busiest, _) = quote(entries, size), quote(cycles, EntrySize(most, most))
    day, watch = a_days_watch(diary, settings, cycles / _MONTH), Quote(diary)
    for total, chores in ((likely, day.likely), (watch, day.likely), (busiest, day.busiest)):
        total.add_chores(chores, _MONTH)
    daily, monthly = settings.spend.daily, settings.spend.monthly
    cap = min((c for c in (monthly, daily and daily * _MONTH) if c is not None), default=None)
    is_capped = cap is not None and cap < likely.dollars
    blind = ", and the watch will be blind at times" * bool(watch.dollars)
    stop = f"[spend] allows only {dollars(cap or 0)}, so some entries will wait{blind}." * is_capped
    return Forecast(cycles, entries, frames, likely, busiest, stop, allowances(diary, settings), watch)


def month_in_words(diary: Diary) -> str:
    month = forecast(diary, diary.settings)
    return " ".join(filter(None, [month.amount, month.likely.basis, *month.allowances]))


def allowances(diary: Diary, settings: Settings) -> list[str]:
    """A few sentences for each daily limit that a busy day would reach."""
    if not daily_limits(settings):
        return []
    workload, a_day, most = Workload(diary), _cycles_in_a_month(diary) / _MONTH, settings.keyframes.per_block
    frames, said = _paced_frames(workload, settings, a_day), {}
    watching = a_days_watch(diary, settings, a_day).likely
    for model, limit in daily_limits(settings).items():
        pace, effects = Pace(workload, settings, model), []
        if model == settings.models.vision and frames < most:
            effects.append(
                f"To last the day, it is paced: if all {a_day:.0f} cycles are busy, each gets about "
                f"{frames:.0f} of its {most} frames. Quiet hours leave their share to later ones."
            )
        if (an_entry := pace.tokens(frames)) * a_day > limit:
            effects.append(
                f"That is enough for about {limit // an_entry:.0f} entries, and a day has {a_day:.0f} cycles. "
                "Further entries wait until it is renewed. Fewer cycles under [schedule] would avoid that."
            )
        if (watched := sum(each.work.tokens for each in watching if each.model == model)) > limit / 2:
            effects.append(
                f"The watch alone is likely to want {round(watched, -3):,.0f}, and is blind once they are used. "
                "Watch fewer cameras or hours, or use the embedded detector."
            )
        if effects:
            said[model] = " ".join([f"{model} is allowed {limit:,} tokens a day.", *effects])
    tables = ", ".join(sorted({f"[providers.{model.partition(':')[0]}]" for model in said}))
    return [*said.values(), f"On a plan with no such limit, set `daily_tokens = 0` under {tables}."] * bool(
        said
    )


def days_needed(job: Quote, settings: Settings) -> list[str]:
    """A sentence for each model whose allowance the job would outlast."""
    limits = {model: profile_of(model, settings.providers).daily_tokens for model in job.work}
    return [
        f"This needs about {round(work.tokens, -3):,.0f} tokens of {model}, or {math.ceil(work.tokens / limit)} "
        "days' allowance. It stops when the provider refuses, and the same command carries on."
        for model, work in job.work.items()
        if (limit := limits[model]) and work.tokens > limit
    ]


def _cycles_in_a_month(diary: Diary) -> int:
    today = diary.now().astimezone(diary.zone).date()
    return sum(len(slots_on(today + timedelta(days), diary.settings)) for days in range(_MONTH))


def _paced_frames(workload: Workload, settings: Settings, entries_a_day: float) -> float:
    """The most that an average entry can have, when all want more."""
    most, model = settings.keyframes.per_block, settings.models.vision
    if model not in daily_limits(settings) or not entries_a_day:
        return most
    pace = Pace(workload, settings, model)
    each = pace.usable / entries_a_day
    whole = pace.share(each, [most])
    part = (each - pace.tokens(whole)) / (pace.tokens(whole + 1) - pace.tokens(whole))
    return min(most, whole + max(0, part))


def _recent_size(diary: Diary, workload: Workload) -> EntrySize:
    if not (told := [entry.frames for entry in workload.recent_entries.values() if entry.frames]):
        return EntrySize()
    ids = [each.frame for frames in told for each in frames]
    share = len(Frames(diary.log).numbered(ids).described_first_hand().ids()) / len(set(ids))
    return EntrySize(len(ids) / len(told), share * len(ids) / len(told))


def _share_told(diary: Diary, cycles_a_month: int) -> float:
    """Of the last week's cycles that saw anything, once there is a day's worth. Until then, all."""
    (row,) = diary.log.query(
        """SELECT count(*) AS cycles, total(EXISTS (
               SELECT 1 FROM intervals WHERE start = since AND outcome IS NOT 'quiet'
           )) AS told FROM well_dated_cycles WHERE time >= ? AND fault = ''""",
        diary.now() - _RECENT,
    )
    return float(row["told"] / row["cycles"]) if row["cycles"] >= max(1, cycles_a_month / _MONTH) else 1
