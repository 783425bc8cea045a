"""Options and output that commands share."""

import json
import re
import sys
from collections.abc import Callable
from datetime import datetime, time
from decimal import Decimal
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar
from zoneinfo import ZoneInfo

import click

from engine.base.progress import printable
from engine.config.tables.schedule import SUN_WORD, time_of_day
from engine.models.settings import model_name
from events.errors import WatchbookError
from events.times import BEGINNING, END

if TYPE_CHECKING:
    from engine.diary import Diary

_PATIENCE = 60.0  # seconds, for the log's lock

Command = TypeVar("Command", bound=Callable[..., Any])

diary_option = click.option(
    "--diary",
    "folder",
    type=click.Path(file_okay=False, path_type=Path),
    envvar="WATCHBOOK_DIARY",
    default=".",
    help="The diary's folder. Default: $WATCHBOOK_DIARY, else the current folder.",
)
branch_option = click.option("--branch", help="The branch to use. Default: the live one.")
at_option = click.option(
    "--at", metavar="TIME", help="When it happened. Default: now, and the next entry hears of it."
)
as_of_option = click.option(
    "--at", metavar="DATE", help="As of this time, or the end of this day. Default: the latest."
)
NUMBER = click.IntRange(0, 2**62)
json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")


def open_to_act(folder: Path) -> "Diary":
    """For an act of the owner's, which gives up on a diary that stays busy."""
    from engine.diary import Diary

    diary = Diary.open(folder)
    diary.log.patience = _PATIENCE
    return diary


def model_option(*names: str, **settings: Any) -> Callable[[Command], Command]:
    return click.option(*names, type=model_name, metavar="PROVIDER:MODEL", **settings)


def parse_time(text: str, zone: ZoneInfo, *, date_means: time = time.min) -> datetime:
    """ISO 8601, or a date and a time by the sun. Without an offset, it is the diary's local time."""
    if SUN_WORD.search(text):
        return _by_the_sun(text, zone)
    try:
        # fromisoformat would read 15.30 as three tenths of a second past three.
        moment = datetime.fromisoformat(re.sub(r"([T ]\d\d)[.,](\d\d)", r"\1:\2", text.strip().upper()))
    except ValueError:
        raise WatchbookError(f"{text!r} is not a time. Write it as 2025-06-14 or 2025-06-14T15:30.") from None
    if not 1900 <= moment.year <= 2999:
        raise WatchbookError(f"{text!r} is outside the years 1900 to 2999. Check the year.")
    if len(text.strip()) <= len("2025-06-14"):
        moment = datetime.combine(moment, date_means)
    return moment if moment.tzinfo else moment.replace(tzinfo=zone)


def _by_the_sun(text: str, zone: ZoneInfo) -> datetime:
    found = re.fullmatch(r"(\d{4}-\d\d-\d\d)[Tt,\s]+(?:at )?(.+)", text.strip())
    if not found:
        raise WatchbookError(f'{text!r} is not a time. Write it with its date: "2025-06-14 sunset+20".')
    try:
        day, when = parse_time(found[1], zone).date(), time_of_day(found[2])
    except ValueError as error:
        raise WatchbookError(f"{text!r} is not a time: {error}.") from None
    # Imported here, as the commands that open no diary must start quickly.
    from engine.config.settings_file import load_settings
    from engine.context.schedule import moment_on
    from engine.diary import load_env

    folder = click.get_current_context().params["folder"]  # from `diary_option`
    if not (moment := moment_on(day, when, load_settings(folder, load_env(folder)).place)):
        raise WatchbookError(f"{text!r} never comes: it is polar day or night there. Give a clock time.")
    return moment.astimezone(zone)


def range_options(*, required: bool = False) -> Callable[[Command], Command]:
    start = click.option("--from", "start", metavar="DATE", required=required, help="The first day or time.")
    end = click.option("--to", "end", metavar="DATE", help="The last day or time. Default: no end.")
    return lambda command: start(end(command))


def parse_range(start: str | None, end: str | None, zone: ZoneInfo) -> tuple[datetime, datetime]:
    """Both ends count, so a last day counts whole."""
    first = parse_time(start, zone) if start else BEGINNING
    last = parse_time(end, zone, date_means=time.max) if end else END
    if last < first:
        raise WatchbookError("--to is before --from. Swap them.")
    return first, last


def parse_at(text: str | None, zone: ZoneInfo, *, date_means: time = time.min) -> datetime | None:
    return None if text is None else parse_time(text, zone, date_means=date_means)


def when(moment: datetime, zone: ZoneInfo) -> str:
    return f"{moment.astimezone(zone):%Y-%m-%d %H:%M}"


def print_json(value: Any) -> None:
    click.echo(json.dumps(value, indent=2, default=_as_text))


def _as_text(value: object) -> str:
    return f"{value:f}" if isinstance(value, Decimal) else str(value)  # str would give 2E-8


def print_text(text: str) -> None:
    click.echo(printable(text).encode(sys.stdout.encoding or "utf-8", "replace"))


camera_option = click.option(
    "--camera", metavar="NAME", help="Whose pictures they are. Default: the diary's only camera."
)
