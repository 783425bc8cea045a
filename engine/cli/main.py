"""The `watchbook` command. Each subcommand is imported only when it runs, to keep start-up short."""

import sys
from importlib import import_module

import click

from events.errors import WatchbookError

# Command: (module in this package, summary).
COMMANDS = {
    "init": ("init", "Make a diary."),
    "replay": ("replay", "Turn footage into entries and a site."),
    "observe": ("observe", "Look through the camera, and write an entry now."),
    "run": ("run", "Keep watching, on the schedule."),
    "record": ("record", "Only record clips, for another machine to replay."),
    "status": ("status", "Show cycles, backlog, failures, spend and disk."),
    "doctor": ("doctor", "Try each part, and say how to fix what fails."),
    "scan": ("scan", "Find the keyframes in footage."),
    "entries": ("entries", "Print the journal."),
    "context": ("context", "Show what the writer is told about the world."),
    "import": ("import_journal", "Bring in an existing Markdown journal."),
    "ask": ("ask", "Answer a question from the diary."),
    "mcp": ("mcp", "Serve the diary's memory to an MCP client."),
    "frames": ("frames", "List frames and their descriptions."),
    "why": ("why", "Show the evidence behind an entry."),
    "threads": ("threads", "List the things that recur."),
    "score": ("score", "Measure a range of entries."),
    "held": ("held", "Review the entries that wait for you."),
    "note": ("note", "Leave the writer a note."),
    "correct": ("correct", "Correct a description, sighting or profile."),
    "withdraw": ("withdraw", "Take an entry or frame out of the diary."),
    "erase": ("erase", "Copy the diary without what was withdrawn."),
    "subject": ("subject", "See and add to a keeper's roster."),
    "sightings": ("sightings", "Print a keeper's sightings as CSV."),
    "budget": ("budget", "Answer requests, and record purchases and donations."),
    "state": ("state", "Show what the keeper knew at a date."),
    "branch": ("branch", "List, fork, rewrite, compare and choose branches."),
    "export": ("export", "Write a branch's state and journal as plain files."),
    "publish": ("publish", "Write the journal as a static site."),
    "serve": ("serve", "Explore the log in Datasette."),
    "notebook": ("notebook", "Open a notebook on this diary."),
    "log": ("log", "Print the events."),
    "backfill": ("backfill", "Embed old frames and memories."),
    "redescribe": ("redescribe", "Give old frames new descriptions."),
    "backup": ("backup", "Copy the diary, even while it runs."),
    "restore": ("restore", "Make a diary from a backup, and verify it."),
    "rebuild": ("rebuild", "Recompute the projections from the log."),
    "verify": ("verify", "Check the log, projections and media."),
}


class LazyGroup(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        command: click.Command = import_module(f"engine.cli.{COMMANDS[cmd_name][0]}").command
        return command

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Commands"):
            formatter.write_dl([(name, summary) for name, (_, summary) in COMMANDS.items()])

    def invoke(self, ctx: click.Context) -> None:
        try:
            super().invoke(ctx)
        except BrokenPipeError:
            raise  # click ends quietly when a reader such as `head` leaves
        except (WatchbookError, OSError) as error:
            raise click.ClickException(str(error)) from None
        except KeyboardInterrupt:
            click.echo("\nStopped. Finished work is kept; run the same command to carry on.", err=True)
            sys.exit(130)


@click.group(cls=LazyGroup)
@click.version_option(package_name="watchbook")
def main() -> None:
    """Watchbook gives a camera a diary."""
