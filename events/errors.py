class WatchbookError(Exception):
    """A failure that the owner can act on. Its message says what to do, and is shown without a traceback."""
