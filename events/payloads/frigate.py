"""What Frigate has tracked. All are shared facts. What each thing was is in its frames' `frame.seen`."""

from events.payload import Payload, UtcTime


class FrigateTracked(Payload, type="frigate.tracked"):
    """One of Frigate's objects, as it stands now. It supersedes earlier word of the same object."""

    camera: str
    object: str  # Frigate's id for it
    start: UtcTime
    end: UtcTime  # until it is over, when it was last known to be there
    is_over: bool
    zones: list[str] = []  # in the order that it entered them
    frame: int | None = None  # a new picture of it


class FrigateCaughtUp(Payload, type="frigate.caught_up"):
    """Frigate's list of this camera's objects has been read as far as `through`."""

    camera: str
    through: UtcTime
