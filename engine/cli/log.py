import json
from difflib import get_close_matches
from pathlib import Path

import click

from engine.cli.options import diary_option, json_option, print_text
from engine.diary import Diary
from events.payload import PAYLOAD_TYPES


def _known_types(context: click.Context, option: click.Parameter, types: tuple[str, ...]) -> list[str]:
    for name in types:
        if name.lower() not in PAYLOAD_TYPES:
            near = get_close_matches(name.lower(), PAYLOAD_TYPES, cutoff=0)
            raise click.BadParameter(f"there is no event type {name!r}. The nearest are {', '.join(near)}.")
    return [name.lower() for name in types]


@click.command("log")
@click.option("--type", "types", metavar="TYPE", multiple=True, callback=_known_types, help="Only this type.")
@diary_option
@json_option
def command(types: list[str], folder: Path, as_json: bool) -> None:
    """Print the events, one a line, with their text in place."""
    with Diary.open(folder, read_only=True) as diary:
        for event in diary.log.read(types):
            payload = event.payload.model_dump(mode="json")
            if not as_json:
                when = f"{event.occurred_at.astimezone(diary.zone):%Y-%m-%d %H:%M:%S}"
                brief = json.dumps(payload, ensure_ascii=False)[:100]
                print_text(
                    f"{event.position:>6} {when} {event.payload.type:<20} {event.branch or '-'} {brief}"
                )
                continue
            record = {
                "position": event.position,
                "type": event.payload.type,
                "version": event.payload.version(),
                "branch": event.branch,
                "key": event.key,
                "occurred_at": event.occurred_at.isoformat(),
                "recorded_at": event.recorded_at.isoformat(),
                "causes": event.causes,
                "payload": payload,
            }
            click.echo(json.dumps(record))
