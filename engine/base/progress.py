import errno
import re
import sys
from collections.abc import Iterable, Iterator
from typing import TypeVar

T = TypeVar("T")


def printable(text: str) -> str:
    """Drops control characters, so that a model's or a file's text cannot drive the terminal."""
    return re.sub(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]", "", text)


class Reporter:
    """Tells the owner how long work is going, on standard error."""

    def note(self, message: str) -> None:
        from tqdm import tqdm  # slow to import

        try:
            tqdm.write(printable(message), file=sys.stderr)
        except OSError as error:  # output that goes to a file on a failing disk must not stop the alert
            if error.errno not in (errno.ENOSPC, errno.EDQUOT, errno.EROFS, errno.EIO):
                raise

    def warn(self, message: str) -> None:
        self.note(f"Warning: {message}")

    def track(self, items: Iterable[T], label: str, total: int) -> Iterator[T]:
        """A bar on a terminal; elsewhere, about ten plain lines."""
        if total and sys.stderr.isatty():
            from tqdm import tqdm

            yield from tqdm(items, desc=label, total=total, unit="", leave=False)
            return
        for done, item in enumerate(items, 1):
            yield item
            if done == total or done % max(1, total // 10) == 0:
                self.note(f"{label}: {done} of {total}")
