from datetime import UTC, datetime

BEGINNING = datetime(1, 2, 1, tzinfo=UTC)
END = datetime(9999, 12, 29, tzinfo=UTC)


def utc_now() -> datetime:
    return datetime.now(UTC)


def stamp(moment: datetime) -> str:
    """The stored form of a time: UTC and of fixed width, so that text order is time order."""
    if moment.tzinfo is None:
        raise ValueError(f"{moment} has no time zone")
    return moment.astimezone(UTC).isoformat(timespec="microseconds")
