"""The `watchbook` command. Each subcommand is imported only when it runs, to keep start-up short."""

import atexit
import gc
import os
import sqlite3
import sys
from contextlib import nullcontext
from difflib import get_close_matches
from importlib import import_module
from typing import Any

import click

from engine.base.importing import importing_for_good
from engine.owner.failures import explain_failure
from events.errors import WatchbookError

# By task, each command and its summary. A command is `command` in the module of its name.
TASKS = {
    "Start": {
        "init": "Make a diary.",
        "import": "Bring in an existing Markdown journal.",
        "doctor": "Try each part, and say how to fix what fails.",
    },
    "Write entries": {
        "replay": "Turn footage into entries and a site.",
        "run": "Watch a live camera, on the schedule.",
        "observe": "Look through the camera, and write an entry now.",
        "record": "Only record clips, for another machine to replay.",
        "scan": "Only find the keyframes in footage.",
    },
    "Read and share": {
        "entries": "Print the journal.",
        "publish": "Write the journal as a static site, and deploy it.",
        "ask": "Answer a question from the diary.",
        "visits": "List who came, when, and for how long.",
        "threads": "List the things that recur.",
        "export": "Write the journal and state as plain files.",
        "mcp": "Serve the diary's memory to an MCP client.",
    },
    "Talk back": {
        "console": "Set up and mind a diary from a phone.",
        "held": "Review the entries that wait for you.",
        "note": "Leave the writer a note.",
        "edit": "Put your own text in an entry.",
        "correct": "Correct a description, sighting, profile or note.",
        "redate": "Give footage its true time, and tell it again.",
        "withdraw": "Take an entry or frame out of the diary.",
    },
    "Teach it to see": {
        "teach": "Show it what is in your pictures, and who.",
        "look": "Say what it sees in a picture.",
    },
    "Mind a flock": {
        "subject": "See and add to the roster, and list sightings.",
        "budget": "Answer requests, and record purchases and donations.",
        "state": "Show what the keeper knew at a date.",
    },
    "Tune prompts": {
        "prompts": "List the templates, and copy one to edit.",
        "notebook": "Try prompts and models on recorded days.",
        "branch": "Tell the same days again, compare, and choose.",
        "score": "Measure a range of entries.",
        "see": "Run the detector over old frames.",
        "redescribe": "Give old frames new descriptions.",
    },
    "Look inside": {
        "why": "Show the evidence behind an entry.",
        "frames": "List frames and their descriptions.",
        "context": "Show what the writer is told about the world.",
        "log": "Print the events.",
        "serve": "Explore the log in Datasette.",
    },
    "Maintain": {
        "status": "Show cycles, backlog, failures, spend and disk.",
        "backup": "Copy the diary, even while it runs.",
        "restore": "Make a diary from a backup.",
        "erase": "Copy the diary without what was withdrawn.",
        "verify": "Check the log, projections and media.",
        "rebuild": "Recompute the projections from the log.",
        "backfill": "Embed old frames and memories.",
    },
}
COMMANDS = [name for commands in TASKS.values() for name in commands]
_MODULES = {"import": "import_journal"}  # `import` is a keyword


class LazyGroup(click.Group):
    _owns_the_process = False

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        self._owns_the_process = True
        os.environ.setdefault("PYDANTIC_DISABLE_PLUGINS", "1")  # the search for them opens every package
        atexit.register(gc.freeze)  # Python's last collections would only take the modules apart
        return super().__call__(*args, **kwargs)

    def list_commands(self, ctx: click.Context) -> list[str]:
        return COMMANDS

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        with importing_for_good() if self._owns_the_process else nullcontext():
            command: click.Command = import_module(f"engine.cli.{_MODULES.get(cmd_name, cmd_name)}").command
        return command

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        if args[0] not in COMMANDS and (near := get_close_matches(args[0].lower(), COMMANDS, 1)):
            ctx.fail(f"No such command {args[0]!r}. Did you mean {near[0]!r}?")
        return super().resolve_command(ctx, args)

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        width = max(map(len, COMMANDS))
        for task, commands in TASKS.items():
            with formatter.section(task):
                formatter.write_dl([(name.ljust(width), summary) for name, summary in commands.items()])

    def invoke(self, ctx: click.Context) -> None:
        try:
            super().invoke(ctx)
        except BrokenPipeError:
            raise  # click ends quietly when a reader such as `head` leaves
        except (WatchbookError, OSError, MemoryError, sqlite3.DatabaseError) as error:
            raise click.ClickException(explain_failure(error)) from None
        except KeyboardInterrupt:
            click.echo("\nStopped. Finished work is kept; run the same command to carry on.", err=True)
            sys.exit(130)


@click.group(cls=LazyGroup, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="watchbook")
def main() -> None:
    """Watchbook gives a camera a diary.

    \b
    To begin:
      watchbook init yard
      watchbook replay FOOTAGE --diary yard

    `watchbook COMMAND --help` says more of each command.
    """
