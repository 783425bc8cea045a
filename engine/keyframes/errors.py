from events.errors import WatchbookError


class BadFootage(WatchbookError):
    """One file cannot be used. It is named and skipped, and the rest goes on."""
