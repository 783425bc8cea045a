"""What the steps of the set-up share."""

import hmac
import re
import secrets
from typing import Any

from engine.console.asking import Asked, Shown
from engine.console.jobs import Job
from engine.console.rendering import without_commands
from engine.owner.configuring import CHANGED_ELSEWHERE
from events.errors import WatchbookError

STEPS = {
    "diary": "The diary",
    "cameras": "Cameras",
    "place": "The place",
    "models": "Models",
    "alerts": "Alerts",
    "cost": "Cost",  # after the alerts, as the watch may be most of it
    "entry": "First entry",
}
_SALT = secrets.token_bytes()  # or a mark would let a password be guessed


def mark_of(*values: object) -> str:
    """A form carries the mark of what it showed, so that it cannot overwrite a later change."""
    return hmac.new(_SALT, ascii(values).encode(), "sha256").hexdigest()[:24]


def require_unchanged(asked: Asked, mark: str) -> None:
    if asked.text("seen") != mark:
        raise WatchbookError(CHANGED_ELSEWHERE)


def step(name: str, template: str = "", *, job: Job | None = None, **values: Any) -> Shown:
    at = list(STEPS).index(name)
    # Past its scheme, any part of an address may be a token.
    failure = re.sub(r"(?<=\w://)\S*[^\s.,)]", "…", without_commands(job.failure)) if job else ""
    failure = re.sub(r" in `source`(?: under \[[^]]*\])?", "", failure)  # here they have boxes of their own
    around = {"steps": list(STEPS.items()), "at": at, "job": job, "failure": failure}
    return Shown(f"setup/{template or name}.html", around | values, bool(job and not job.is_over))
