"""Ends an alert with the way to act on it."""

from engine.base.sentences import shorten
from engine.config.settings import Settings

_LONGEST = 800  # characters, so that no service cuts the link off


def with_a_way_to_act(settings: Settings, message: str, page: str, command: str) -> str:
    """The link only opens a page, since a phone may fetch it for a preview."""
    console = settings.console
    way = console.address + page if console.reaches_a_phone else command
    return f"{shorten(message, _LONGEST)} {way}".strip()
