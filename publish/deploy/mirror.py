"""Makes a destination match a built site.

The list of what we put there is kept there too, so it outlasts a lost cache, a restored backup and a
move to another computer. Nothing that it does not name is ever replaced or removed.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Protocol

from events.errors import WatchbookError
from publish.addresses import FRONT
from publish.output import PENDING, format_manifest, parse_manifest, read_manifest, stays_inside

LIST = ".watchbook-deployed"
_PROBE = ".watchbook-trial"
WHOSE = "/diary"  # the line of the list that says whose it is
_BETWEEN_CHECKPOINTS = 5000  # files, so that a long first deploy need not start again


class Destination(Protocol):
    """Names are relative to its folder. Each method raises WatchbookError or OSError if it fails."""

    def read(self, name: str) -> bytes:
        """Empty if there is no such file."""

    def existing(self, source: Path, names: Sequence[str]) -> set[str]: ...

    def send(self, source: Path, names: Sequence[str]) -> None:
        """Each file is replaced in one step."""

    def remove(self, names: Sequence[str]) -> None:
        """And the folders that this leaves empty."""


class InTheWay(WatchbookError):
    def __init__(self, names: set[str]) -> None:
        more = f" and {len(names) - 3} more" if len(names) > 3 else ""
        super().__init__(
            f"The destination already has {', '.join(sorted(names)[:3])}{more}, which Watchbook did not put there. "
            "`watchbook publish --overwrite` replaces files of the same name, and leaves the rest."
        )


@dataclass(frozen=True)
class Deployed:
    sent: int
    removed: int


def finished_files(site: Path) -> dict[str, str]:
    wanted = {name: stamp for name, stamp in read_manifest(site).items() if stays_inside(name)}
    if not wanted or PENDING in wanted.values():
        raise WatchbookError(f"The last build of {site} did not finish. Run `watchbook publish`.")
    return wanted


def mirror(site: Path, destination: Destination, diary: str, *, overwrite: bool = False) -> Deployed:
    """Adds, then replaces, then removes, so that the site is whole wherever this is stopped."""
    wanted = finished_files(site)
    there = _listed(destination, diary, overwrite=overwrite)
    new = [name for name in wanted if name not in there]
    foreign = destination.existing(site, new) if new and not overwrite else set()
    if foreign and not there:
        raise InTheWay(foreign)
    added = [name for name in new if name not in foreign]
    changed = [name for name in wanted if there.get(name, wanted[name]) != wanted[name]]
    stale = [name for name in there if name not in wanted and stays_inside(name)]
    if added or changed or stale:
        there |= dict.fromkeys([*added, *changed, *stale], PENDING)
        _write_file(destination, LIST, format_manifest(there | {WHOSE: diary}))
        rounds = [[name for name in added if name != FRONT], changed + [FRONT] * (FRONT in added)]
        for names in rounds:
            for at in range(0, len(names), _BETWEEN_CHECKPOINTS):
                if at:
                    _write_file(destination, LIST, format_manifest(there | {WHOSE: diary}))
                destination.send(site, batch := names[at : at + _BETWEEN_CHECKPOINTS])
                there |= {name: wanted[name] for name in batch}
        if stale:
            destination.remove(stale)
        kept = {name: stamp for name, stamp in there.items() if name in wanted}
        _write_file(destination, LIST, format_manifest(kept | {WHOSE: diary}))
    if foreign:  # only now, so that it never holds up a withdrawal
        raise InTheWay(foreign)
    return Deployed(len(added) + len(changed), len(stale))


def rehearse(destination: Destination, diary: str) -> None:
    """Fails as a deploy would, and leaves nothing there."""
    _write_file(destination, _PROBE, b"A trial by `watchbook doctor`.\n")
    destination.remove([_PROBE])
    if not _listed(destination, diary):
        with TemporaryDirectory() as scratch:
            Path(scratch, FRONT).touch()
            if foreign := destination.existing(Path(scratch), [FRONT]):
                raise InTheWay(foreign)


def _listed(destination: Destination, diary: str, *, overwrite: bool = False) -> dict[str, str]:
    there = parse_manifest(destination.read(LIST))
    if there.pop(WHOSE, "") not in ("", diary) and not overwrite:
        raise WatchbookError(
            "Another diary is deployed there. Choose another `destination` under [deploy], "
            "or replace it with `watchbook publish --overwrite`."
        )
    return there


def _write_file(destination: Destination, name: str, content: bytes) -> None:
    with TemporaryDirectory() as scratch:
        Path(scratch, name).write_bytes(content)
        destination.send(Path(scratch), [name])
