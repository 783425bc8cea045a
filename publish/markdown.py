"""The journal as Markdown files with YAML front matter, which `watchbook import` reads back."""

import json
import re
from functools import partial
from pathlib import Path
from zoneinfo import ZoneInfo

from events.errors import WatchbookError
from events.frames import masks_on
from events.journal import Entry, entries
from events.masks import NO_MASKS, Masks, masked
from events.story import Story
from publish.output import File, file_of, key_of, read_manifest, sync

# Front matter says `generator: watchbook`, which tells a reader that the text is escaped.
GENERATOR = "watchbook"

_UNPRINTABLE = r"\x00-\x08\x0b-\x1f\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff"
# Tags, links and images, shortcodes, fenced blocks, and whatever a reader would take for our own heading
# or trim. Entities hide them in every dialect; a backslash does not.
_LIVE_IN_TEXT = re.compile(rf"[<\[{{`\\{_UNPRINTABLE}]|&(?=#?\w+;)|~(?=~~)|\A[#\s]|\s\Z")
_LIVE_IN_FRONT_MATTER = re.compile(rf"[<\[{{`\xa0{_UNPRINTABLE}]")  # `import` reads a bare \xa0 as a space
# All that any dialect of Markdown, or Hugo, gives a meaning to: bare addresses, lists and indents too.
_MARKUP = re.compile(
    rf"[!#$&*+/:<=>@\[\\\]^_`{{|}}~{_UNPRINTABLE}]|(?<=www)\.|(?<=\d)[.)](?!\d)|^[-\t ]|-(?=-)",
    re.MULTILINE | re.IGNORECASE,
)


def plain_markdown(text: str) -> str:
    """Markdown that shows exactly this text. It is stricter than `escape`, and harder on the eye."""
    return _MARKUP.sub(lambda live: f"&#{ord(live[0])};", text)


def escape(text: str) -> str:
    return _LIVE_IN_TEXT.sub(lambda live: f"&#{ord(live[0])};", text)


def unescape(text: str) -> str:
    return re.sub(r"&#([0-9]{1,5});", lambda entity: chr(int(entity[1])), text)


def write_journal(story: Story, zone: ZoneInfo, folder: Path, masks: Masks = NO_MASKS) -> int:
    """Returns the number of entries. A damaged photo is left out, and an earlier export's leftovers are removed."""
    with story.log.snapshot():
        journal = entries(story)
        deleted = {row["id"] for row in story.log.query("SELECT id FROM images WHERE deleted")}
    photos = {
        image: f"photos/{image[:16]}.jpg"
        for entry in journal
        if (image := entry.image) and image not in deleted and not story.log.media.fault(image)
    }
    pages = {f"{entry.time.astimezone(zone):%Y-%m-%d}_entry_{entry.number}.md": entry for entry in journal}
    for path in (folder / name for name in pages.keys() - read_manifest(folder).keys()):
        if path.exists() and f"generator: {GENERATOR}".encode() not in path.read_bytes():
            raise WatchbookError(
                f"{path} was not written by an export. Move it, or export to another folder."
            )

    def photo(image: str) -> bytes:
        return masked(story.log.media.get(image), masks_on(story.log, masks, image))

    files = [
        File(name, key_of(repr(masks) if masks else "[]"), partial(photo, image))
        for image, name in photos.items()
    ]
    files += [
        file_of(name, _page(entry, zone, photos.get(entry.image or "")).encode())
        for name, entry in pages.items()
    ]
    sync(folder, files)
    return len(journal)


def _page(entry: Entry, zone: ZoneInfo, photo: str | None) -> str:
    fields = {"title": entry.title, "mood": entry.mood, "trigger": entry.trigger, "photo": photo}
    front_matter = [
        "---",
        f"number: {entry.number}",
        f"timestamp: {entry.time.astimezone(zone).isoformat()}",
        *(f"{key}: {yaml_line(value)}" for key, value in fields.items()),
        f"generator: {GENERATOR}",
        "---",
    ]
    heading = " ".join(entry.title.split())
    blocks = [heading and f"# {escape(heading)}", photo and f"![]({photo})", escape(entry.text)]
    return "\n\n".join(filter(None, ["\n".join(front_matter), *blocks])) + "\n"


def yaml_line(value: str | None) -> str:
    """One quoted line, harmless even in a viewer that takes front matter for Markdown."""
    quoted = json.dumps(value, ensure_ascii=False)
    return _LIVE_IN_FRONT_MATTER.sub(lambda live: f"\\u{ord(live[0]):04x}", quoted)
