import click


@click.command("edit")
def command() -> None:
    """Put your own text in an entry."""
