"""Writes the corpus into a real diary."""

import io
from collections.abc import Sequence
from datetime import timedelta
from pathlib import Path

from corpus import NOW, Page
from PIL import Image

from engine.diary import Diary
from events.event import NewEvent
from events.journal import next_number
from events.payloads.entries import ContextRecorded, EntryWritten, MemorySummarised, ToldFrame
from events.payloads.footage import FrameCaptured
from events.payloads.seeing import FrameDescribed

_BATCH = 10  # appends slow down as one transaction grows
SETTINGS = '[place]\ntimezone = "UTC"\n[context]\nweather = "off"\nnews = "off"\n'


def open_diary(folder: Path, pages: Sequence[Page] = ()) -> Diary:
    """Adds those of the pages that it does not have yet."""
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "diary.toml").write_text(SETTINGS)
    diary = Diary.open(folder, clock=lambda: NOW)
    for start in range(next_number(diary.log) - 1, len(pages), _BATCH):
        with diary.log.transaction():
            for page in pages[start : start + _BATCH]:
                write_page(diary, page)
    return diary


def describe_page(diary: Diary, page: Page) -> list[ToldFrame]:
    log, jpeg, told = diary.log, io.BytesIO(), []
    Image.new("RGB", (8, 8)).save(jpeg, "JPEG")
    image = log.media.put(jpeg.getvalue())
    for place, text in enumerate(page.descriptions, 1):
        time = page.time - timedelta(minutes=10 * (len(page.descriptions) - place))
        frame = log.append(
            NewEvent(FrameCaptured(image=image, width=8, height=8, role="peak"), time)
        ).position
        description = log.append(NewEvent(FrameDescribed(frame=frame, text=text, model="corpus"), time))
        told.append(ToldFrame(frame=frame, description=description.position))
    return told


def write_page(diary: Diary, page: Page) -> None:
    log, frames = diary.log, describe_page(diary, page)
    context = log.append(NewEvent(ContextRecorded(text="", facts="{}", seed=0), page.time))
    entry = EntryWritten(
        number=page.number,
        revision=1,
        start=page.time - timedelta(hours=1),
        end=page.time + timedelta(hours=1),
        title=page.title,
        text=page.text,
        trigger="footage",
        model="corpus",
        frames=frames,
        photo=None,
        context=context.position,
        telling=0,
    )
    position = log.append(NewEvent(entry, page.time, branch="main")).position
    log.append(
        NewEvent(MemorySummarised(entry=position, said=page.summary, tone=""), page.time, branch="main")
    )
