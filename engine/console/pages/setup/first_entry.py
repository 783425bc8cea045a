"""The first entry as it is written, and how to keep the diary running."""

import shlex

from engine.console.asking import Asked, Done, Shown, Way, act
from engine.console.pages.setup.steps import step
from engine.console.pages.today import ENTRY, write_now
from engine.owner.configuring import editing
from engine.pipeline.live.requests import is_running
from events.errors import WatchbookError
from events.journal import entries
from events.story import Story

# Read from the log, so that it is the same when a running engine does the work.
_PROGRESS = {
    "frame.captured": "Took a picture.",
    "frame.seen": "Looked for who is there.",
    "frame.described": "Described what it shows.",
    "context.recorded": "Noted the date, the sky and the weather.",
    "draft.checked": "Checked a draft against what was seen.",
    "entry.written": "Wrote the entry.",
    "entry.reflected": "Chose its photo and its mood.",
}
_SINCE = "SELECT type FROM events WHERE position > ? ORDER BY position LIMIT 2000"


def _page(asked: Asked) -> Shown:
    diary, log = asked.diary, asked.diary.log
    job = asked.jobs.get(ENTRY, "now")
    happened = dict.fromkeys(row["type"] for row in log.query(_SINCE, asked.number("after", log.head())))
    return step(
        "entry",
        job=job if job and (asked.text("after") or not job.is_over) else None,
        lines=[_PROGRESS[each] for each in happened if each in _PROGRESS],
        entry=next(iter(entries(Story(log), last=1)), None),
        has_source=diary.settings.has_source,
        is_embedded=diary.settings.models.has_embedded,
        is_running=is_running(diary.folder),
        is_served=diary.settings.console.enabled,
        console=diary.settings.console,
        command=f"watchbook run --diary {shlex.quote(str(diary.folder))}",
    )


def _write(asked: Asked) -> Done:
    if not asked.diary.settings.has_source:
        raise WatchbookError("Add a camera first.")
    head = asked.diary.log.head()
    if not (job := asked.jobs.get(ENTRY, "now")) or job.is_over:
        asked.jobs.start(ENTRY, "now", write_now)
    return Done(f"/setup/entry?after={head}")


def _serve(asked: Asked) -> Done:
    with editing(asked.folder) as edit:
        edit.set(("console", "enabled"), is_on := asked.text("enabled") == "yes")
    return Done(
        "/setup/entry#running",
        f"From its next start, the diary will {'' if is_on else 'not '}serve these pages.",
    )


WAYS = [Way("/setup/entry", _page), act("/setup/entry", _write), act("/setup/serve", _serve)]
