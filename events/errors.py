class WatchbookError(Exception):
    """A failure that the owner can act on. Its message says what to do, and is shown without a traceback."""


class NewerDiary(WatchbookError):
    def __init__(self, evidence: str) -> None:
        super().__init__(
            f"This diary was written by a newer Watchbook. {evidence}, which this version does not know. "
            "Nothing was changed. Upgrade Watchbook to open it."
        )


class DamagedDiary(WatchbookError):
    pass


class DiskFault(WatchbookError):
    """The diary is as it was, but its disk is full, read-only or out of reach. Restoring would lose entries."""


class DiaryBusy(WatchbookError):
    """A lock was not free in time."""
