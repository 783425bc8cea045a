from collections.abc import Iterator
from dataclasses import asdict
from datetime import datetime
from pathlib import Path
from typing import Any
from zoneinfo import ZoneInfo

import click

from engine.cli.options import diary_option, json_option, print_json, print_text, when
from engine.diary.calls.spend import Spent
from engine.owner.care.status import Status, status_of
from engine.pipeline.live.reloading import open_live, settings_problems
from events.errors import WatchbookError
from events.log import Row


@click.command("status")
@click.option("--check", is_flag=True, help="Fail unless an engine is running, on time and succeeding.")
@diary_option
@json_option
def command(check: bool, folder: Path, as_json: bool) -> None:
    """Show the last and next cycle, backlog, failures, spend and disk."""
    with open_live(folder, read_only=True) as diary:
        status = status_of(diary)
    for problem in settings_problems(diary):
        click.echo(f"The last good settings are in force until this is mended. {problem}", err=True)
    if as_json:
        print_json(_record(status, diary.zone))
    else:
        print_text("\n".join(_lines(status, diary.zone, has_camera=diary.settings.has_source)))
    if check and status.unhealthy:
        raise WatchbookError(status.unhealthy)


def _record(status: Status, zone: ZoneInfo) -> dict[str, Any]:
    def local(moment: datetime | str) -> str:
        moment = datetime.fromisoformat(moment) if isinstance(moment, str) else moment
        return moment.astimezone(zone).isoformat(timespec="seconds")

    last = status.last_cycle
    return asdict(status) | {
        "last_cycle": last
        and {"time": local(last["time"]), "trigger": last["trigger"], "result": _result(last)},
        "next_cycle": status.next_cycle and local(status.next_cycle),
        "failures": [failure | {"time": local(failure["time"])} for failure in status.failures],
        "cameras": [
            asdict(each) | {"last_picture": each.last_picture and local(each.last_picture)}
            for each in status.cameras
        ],
        "roll_calls": [asdict(call) | {"time": local(call.time)} for call in status.roll_calls],
        "spend": [asdict(spent) | {"since": local(spent.since)} for spent in status.spend],
    }


def _lines(status: Status, zone: ZoneInfo, *, has_camera: bool) -> Iterator[str]:
    last, due = status.last_cycle, status.next_cycle if has_camera else None
    how = "`watchbook run` starts it" if has_camera else "it needs a `source` under [camera]"
    yield f"Engine:     {'running' if status.running else f'not running; {how}'}"
    yield (
        f"Last cycle: {when(datetime.fromisoformat(last['time']), zone)}, {_result(last)}"
        if last
        else "Last cycle: none"
    )
    yield f"Next cycle: {when(due, zone) if due else 'none'}"
    for camera in status.cameras if len(status.cameras) > 1 else ():
        last_picture = (
            f"last picture {when(camera.last_picture, zone)}" if camera.last_picture else "no picture yet"
        )
        trouble = camera.trouble.removeprefix(f"Camera {camera.name}: ")
        yield f"Camera:     {camera.name}, {last_picture}. {trouble}".strip()
    if status.watch_for:
        how = "" if status.running else " (only at each cycle, as no engine is running)"
        yield f"Watch:      {'; '.join(status.watch_for)}{how}"
    for call in status.roll_calls:
        yield f"Roll call:  {call.name}, {when(call.time, zone)}. {call.message}"
    yield f"Backlog:    {status.backlog} intervals to write up, {status.held} entries held for you"
    yield f"Spend:      {'; '.join(map(_spent, status.spend))}"
    if status.tokens:
        used = (
            f"{each['today']:,} of {each['limit']:,} for {model}" for model, each in status.tokens.items()
        )
        yield f"Tokens:     {'; '.join(used)}, today"
        yield from (f"  {sentences}" for sentences in status.pacing)
    yield f"Disk:       {', '.join(f'{part} {size / 1e6:,.0f} MB' for part, size in status.disk.items())}"
    yield f"Failures:   {sum(failure['count'] for failure in status.failures)} in the last day"
    for failure in status.failures:
        latest = when(datetime.fromisoformat(failure["time"]), zone)
        yield f"  {failure['step']}: {failure['count']}, the last at {latest}. {failure['reason']}"


def _result(cycle: Row) -> str:
    if cycle["ended"] is None:
        return "unfinished"
    return f"no picture ({cycle['fault']})" if cycle["fault"] else "failed" if cycle["failure"] else "ok"


def _spent(spent: Spent) -> str:
    cap = "" if spent.cap is None else f" of ${spent.cap:.2f}{' (reached)' * spent.is_capped}"
    unknown = f" and {spent.unpriced_calls} calls of unknown price" * bool(spent.unpriced_calls)
    return f"${spent.dollars:.2f}{cap}{unknown} {'today' if spent.period == 'day' else 'this month'}"
