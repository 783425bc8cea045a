from contextlib import suppress
from pathlib import Path

import click

from engine.base.progress import Reporter
from engine.cli.options import diary_option
from engine.diary import Diary
from engine.diary.clock.settling import settle_clock
from engine.exchange.publishing.building import FOLDER, write_site
from engine.exchange.publishing.delivering import deliver
from events.errors import WatchbookError
from publish.preview import preview_server


@click.command("publish")
@click.option("--preview", is_flag=True, help="Serve the site on this computer, and deploy nothing.")
@click.option(
    "--port", type=click.IntRange(1, 65535), default=8000, show_default=True, help="The preview's port."
)
@click.option("--overwrite", is_flag=True, help="Replace files of the same name that are at the destination.")
@diary_option
def command(preview: bool, port: int, overwrite: bool, folder: Path) -> None:
    """Write the journal to site/ as plain static files, and deploy it if [deploy] says where."""
    with Diary.open(folder) as diary:
        settle_clock(diary)
        problems, site = write_site(diary), diary.folder / FOLDER
        if not preview:
            click.echo(f"Open {(site / 'index.html').as_uri()}")
            try:
                deliver(diary, overwrite=overwrite, by_hand=True, tell=click.echo)
            except WatchbookError as error:
                problems.append(str(error))
    if preview:
        _serve(folder, site, port)
    elif problems:
        raise WatchbookError("\n".join(problems))


def _serve(folder: Path, site: Path, port: int) -> None:
    def refresh() -> None:
        try:
            with Diary.open(folder, read_only=True) as diary:
                problems = write_site(diary)
        except (WatchbookError, OSError) as error:
            problems = [str(error)]
        for problem in problems:
            Reporter().warn(problem)

    with preview_server(site, port, refresh) as server, suppress(KeyboardInterrupt):
        click.echo(f"Open http://127.0.0.1:{port}/ and reload to see your edits. Ctrl-C stops it.")
        server.serve_forever()
