"""What models have cost, and the caps and daily allowances that limit it."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime, time, timedelta
from decimal import Decimal

from engine.config.settings import Settings
from engine.diary import Diary
from engine.models.errors import CapReached
from engine.models.pricing import cost_of
from engine.models.profile import profile_of

# A call that was recorded before the last one of an earlier period was dated by a clock that was ahead.
_SPENT = """SELECT total(cost) AS dollars, count(*) - count(cost) AS unpriced FROM model_calls
    WHERE time >= ?1 AND time < ?2 AND CASE WHEN id IN (SELECT id FROM misdated_rows) THEN ?3 ELSE id > coalesce((
        SELECT id FROM model_calls WHERE time < ?1 AND id NOT IN (SELECT id FROM misdated_rows)
        ORDER BY time DESC LIMIT 1
    ), 0) END"""


@dataclass(frozen=True)
class Spent:
    period: str  # day or month, by the local calendar
    since: datetime
    dollars: Decimal
    unpriced_calls: int
    cap: Decimal | None

    @property
    def is_capped(self) -> bool:
        return self.cap is not None and self.dollars >= self.cap

    @property
    def complaint(self) -> str:
        key = "daily" if self.period == "day" else "monthly"
        return (
            f"This {self.period}'s model calls have cost ${self.dollars:.2f}, and the cap is ${self.cap:.2f}. "
            f"Frames are kept, and written up next {self.period}, or once you raise `{key}` under [spend]."
        )


def spending(diary: Diary) -> Iterator[Spent]:
    """Calls made while the clock was ahead have no known day, so they count only in a month."""
    today, caps = diary.now().astimezone(diary.zone).date(), diary.settings.spend
    first = today.replace(day=1)
    for period, days, cap in (
        ("day", (today, today + timedelta(days=1)), caps.daily),
        ("month", (first, (first + timedelta(days=31)).replace(day=1)), caps.monthly),
    ):
        since, until = (datetime.combine(day, time(), diary.zone) for day in days)
        (row,) = diary.log.query(_SPENT, since, until, period == "month")
        dollars = Decimal(f"{row['dollars']:.9f}".rstrip("0"))
        yield Spent(period, since, dollars, row["unpriced"], cap)


def has_cap(diary: Diary) -> bool:
    return diary.settings.spend.daily is not None or diary.settings.spend.monthly is not None


def is_metered(diary: Diary, model: str) -> bool:
    """A model that is known to cost nothing carries on past any cap."""
    return has_cap(diary) and cost_of(model, 1000, 1000, diary.settings.providers) != 0


def check_caps(diary: Diary, model: str) -> None:
    if is_metered(diary, model):
        for spent in spending(diary):
            if spent.is_capped:
                raise CapReached(spent.complaint)


def daily_limits(settings: Settings) -> dict[str, int]:
    """The tokens that each model in use is allowed in a day, for those that have a limit."""
    models = settings.models
    names = [name for name in (models.vision, models.writer, models.summary, models.checker) if name]
    return {name: limit for name in names if (limit := profile_of(name, settings.providers).daily_tokens)}


def tokens_today(diary: Diary, model: str) -> int:
    now = diary.now()
    (row,) = diary.log.query(
        """SELECT total(input_tokens) + total(output_tokens) AS tokens FROM model_calls
           WHERE time >= ? AND time <= ? AND model = ?""",
        datetime.combine(now.astimezone(diary.zone).date(), time(), diary.zone),
        now,
        model,
    )
    return int(row["tokens"])
