"""Full-text search of the whole log, for Datasette. The index is a cache that holds words, and no text."""

import sqlite3
import threading
from contextlib import closing
from functools import lru_cache
from pathlib import Path

from filelock import FileLock

from engine.memory.terms import TOKENIZER, spaced
from events.log import Log

_PAGE = 5000
_LONGEST_QUERY = 500
_SCHEMA = f"""
    CREATE VIRTUAL TABLE IF NOT EXISTS words USING fts5(
        text, type, content='', columnsize=0, tokenize="{TOKENIZER}");
    CREATE TABLE IF NOT EXISTS marks (position INTEGER PRIMARY KEY, digest TEXT)"""
# The texts of clips and frames are mostly tiny pictures.
_TEXTS = """SELECT position, type, (
                SELECT group_concat(body, char(10)) FROM json_tree(payload) part
                JOIN texts ON hash = part.value WHERE part.key = '$text') AS text
            FROM events WHERE position > ? AND position <= ?
            AND +type NOT IN ('footage.scanned', 'frame.captured') AND instr(payload, '"$text"')"""


def catch_up(folder: Path) -> None:
    """Indexes the events that are new. A cache that is damaged, or of another log, is made afresh."""
    path = _path(folder)
    path.parent.mkdir(exist_ok=True)
    with FileLock(path.with_suffix(".lock")), Log(folder, read_only=True) as log:
        try:
            _index(path, log)
        except sqlite3.DatabaseError:
            path.unlink()
            _index(path, log)


def matching(folder: Path, query: str, type: str = "") -> str:
    """A JSON list of the positions of the events that have all the words, and each "quoted phrase"."""
    if not (phrases := _phrases(query)) or not _path(folder).exists():
        return "[]"
    with closing(sqlite3.connect(_path(folder), timeout=60)) as cache:
        expression = f"text: ({phrases})"
        expression += f' AND type: "{_token(type)}"' if type else ""
        found = cache.execute("SELECT json_group_array(rowid) FROM words WHERE words MATCH ?", [expression])
        return str(found.fetchone()[0])


def has_words(text: str | None, query: str) -> bool:
    """As `matching`, for one of an event's several texts."""
    if not (text and (phrases := _phrases(query))):
        return False
    scratch = _scratch(threading.get_ident())
    try:
        scratch.execute("INSERT INTO words (rowid, text) VALUES (1, ?)", [spaced(text)])
        return bool(scratch.execute("SELECT 1 FROM words WHERE words MATCH ?", [phrases]).fetchall())
    finally:
        scratch.rollback()


@lru_cache
def _scratch(thread: int) -> sqlite3.Connection:
    scratch = sqlite3.connect(":memory:", check_same_thread=False)
    scratch.executescript(_SCHEMA)
    return scratch


def _phrases(query: str) -> str:
    pieces = query[:_LONGEST_QUERY].replace("\0", " ").translate(str.maketrans("“”", '""')).split('"')
    phrases = [*(word for piece in pieces[::2] for word in piece.split()), *pieces[1::2]]
    return " ".join(f'"{spaced(phrase)}"' for phrase in phrases)


def _token(type: str) -> str:
    return "".join(filter(str.isalpha, type))


def _path(folder: Path) -> Path:
    return folder / "cache" / "log-search.db"


def _index(path: Path, log: Log) -> None:
    def digest_at(position: int) -> str | None:
        return (log.one("SELECT digest FROM events WHERE position = ?", position) or {}).get("digest")

    with closing(sqlite3.connect(path, timeout=60)) as cache:
        cache.executescript(_SCHEMA)
        done, digest = cache.execute("SELECT coalesce(max(position), 0), digest FROM marks").fetchone()
        if digest != digest_at(done):
            raise sqlite3.DatabaseError("the index is of another log")
        head = log.head()
        for start in range(done, head, _PAGE):
            end = min(head, start + _PAGE)
            rows = [
                (row["position"], spaced(row["text"] or ""), _token(row["type"]))
                for row in log.query(_TEXTS, start, end)
            ]
            with cache:
                cache.executemany("INSERT INTO words (rowid, text, type) VALUES (?, ?, ?)", rows)
                cache.execute("DELETE FROM marks")
                cache.execute("INSERT INTO marks VALUES (?, ?)", [end, digest_at(end)])
