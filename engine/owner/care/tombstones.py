"""Replaces the text of all that was withdrawn by tombstones, in a copy of the log."""

import json
import re
from collections.abc import Iterable
from dataclasses import dataclass

from engine.base.sentences import split_sentences
from engine.config.variety.habits import edges_of
from events.claims import causes_of
from events.event import NewEvent
from events.frames import Frames
from events.log import Log, Row
from events.payloads.owner import DiaryErased

_MARK = re.compile(r'\{"\$text":"([0-9a-f]{32})"\}')
# Prompts quote in part, so a sentence is looked for by its opening.
_QUOTE_LENGTHS = (12, 40)
_QUOTING_TYPES = ("model.called", "proposal.dropped", "draft.checked", "alert.sent")
_FINDING_TYPES = ("frame.seen", "lesson.taught")  # their texts are lists and file names, which nothing quotes
_TERM_FIELDS = ("name", "item", "title", "text")
# What the owner did about a withdrawn request. A purchase loses only the request's words for the item.
_ANSWERS = "SELECT id FROM owners_acts_rows WHERE amount IS NULL AND entry IN withdrawn_entries"
_PURCHASES = "SELECT id, item FROM owners_acts_rows WHERE amount IS NOT NULL AND entry IN withdrawn_entries"


@dataclass(frozen=True)
class Erasure:
    texts: int
    images: int
    still_quoted: list[int]  # the positions of standing events that share or quote erased wording


def erase_withdrawn(log: Log) -> Erasure:
    withdrawn = _withdrawn_events(log)
    doomed = _texts_of(row for row in log.rows() if row["position"] in withdrawn)
    doomed |= _replies_behind(log, withdrawn) | _replies_to_the_watch(log)
    thumbnails = _thumbnails(log)
    findings = _texts_of(row for row in log.rows(_FINDING_TYPES) if row["position"] in withdrawn)
    quotes, terms = _quotes_of(log, doomed - thumbnails - findings), _terms_of(log, withdrawn)
    quotes |= _edges_of_entries(log, withdrawn)
    doomed |= thumbnails
    quoting = {
        digest
        for digest, body in log.db.execute("SELECT hash, body FROM texts WHERE body IS NOT NULL")
        if any(quote in body for quote in quotes) or (terms and terms.search(body))
    }
    kept, still_quoted = set(), []
    bought = {row["id"]: row["item"] for row in log.query(_PURCHASES)}
    for row in log.rows():
        texts = _texts_of([row]) - {bought.get(row["position"], "")}
        if row["type"] in _QUOTING_TYPES:
            doomed |= texts & quoting
        elif row["position"] not in withdrawn and row["type"] != "footage.scanned":
            kept |= texts
            still_quoted += [row["position"]] if texts & quoting else []
    erased = sorted(doomed - kept)
    images = _withdrawn_images(log)
    with log.transaction():
        log.append(NewEvent(DiaryErased(texts=len(erased), deleted=images), log.clock()))
        trigger = log.db.tools.table("texts").triggers_dict["texts_refuse_update"]
        log.db.execute("DROP TRIGGER texts_refuse_update")
        log.db.conn.executemany("UPDATE texts SET body = NULL WHERE hash = ? AND body != ''", zip(erased))
        log.db.execute(trigger)
        log.rebuild()
    log.db.tools.vacuum()  # the old pages still held the text
    return Erasure(len(erased), len(images), still_quoted)


def _withdrawn_images(log: Log) -> list[str]:
    """Those that nothing standing shows as well."""
    rows = log.query(
        """SELECT value AS image FROM json_each(?)
           UNION SELECT image FROM entries WHERE image IS NOT NULL AND position IN withdrawn_entries
           EXCEPT SELECT image FROM entries WHERE position NOT IN withdrawn_entries""",
        Frames.withdrawn(log).images(),
    )
    images = {row["image"] for row in rows}
    return sorted(images - set(Frames(log).showing(images).images()))


def _withdrawn_events(log: Log) -> set[int]:
    """The withdrawn entries, frames and lessons, and every event that is about one."""
    entries = {row["id"] for row in log.query("SELECT id FROM withdrawn_entries")}
    frames = set(Frames.withdrawn(log).ids())
    found = entries | frames | set(causes_of(log, sorted(entries), "draft.checked"))
    found |= {row["id"] for row in log.query(_ANSWERS)}
    found |= {row["id"] for row in log.query("SELECT id FROM lessons WHERE withdrawn OR replaced")}
    for row in log.rows():
        fields = json.loads(row["payload"])
        about = [
            fields.get("frame"),
            *fields.get("cited", []),
            *(fields["frames"] if row["type"] == "description.corrected" else []),
        ]
        if (
            fields.get("entry") in entries
            or frames.intersection(about)
            or found.intersection([fields.get("note") if row["type"] == "subject.note_corrected" else None])
            or found.intersection(fields.get("replaces", []))
        ):
            found.add(row["position"])
    return found | _descriptions_drawing_on(log, frames)


def _descriptions_drawing_on(log: Log, frames: set[int]) -> set[int]:
    """Of other frames, for which the model was shown these too. Only the last amendment of each still stands."""
    sql = """SELECT d.id FROM effects_rows e JOIN descriptions_rows d ON d.id = e.effect
             WHERE e.id IN (SELECT value FROM json_each(?))"""
    wordings = {id: [id] for (id,) in log.tuples(sql, sorted(frames))}
    for row in log.rows(["description.amended"]):
        wordings.get(json.loads(row["payload"])["description"], []).append(row["position"])
    return {position for first, *later in wordings.values() for position in [first, *later[:-1]]}


def _thumbnails(log: Log) -> set[str]:
    """The signatures of withdrawn frames, and those with which their files ended."""
    frames = Frames.withdrawn(log).rows("id, footage")
    rows = log.query(
        """SELECT payload FROM events WHERE position IN (SELECT value FROM json_each(?))
           UNION SELECT json_extract(payload, '$.ending') FROM events
           WHERE position IN (SELECT value FROM json_each(?))""",
        [frame["id"] for frame in frames],
        [frame["footage"] for frame in frames],
    )
    return _texts_of(row for row in rows if row["payload"])


def _replies_behind(log: Log, withdrawn: set[int]) -> set[str]:
    """The models' own words for those events, with their reasoning and any drafts that were not used."""
    rows = log.query(
        """SELECT json_extract(call.payload, '$.reply') AS payload
           FROM events e, json_each(e.causes) cause JOIN events call ON call.position = cause.value
           WHERE e.position IN (SELECT value FROM json_each(?)) AND call.type = 'model.called'""",
        sorted(withdrawn),
    )
    return _texts_of(row for row in rows if row["payload"])


def _replies_to_the_watch(log: Log) -> set[str]:
    """In withdrawn hours. Most are about pictures that were never kept."""
    rows = log.query(
        """SELECT json_extract(e.payload, '$.reply') AS payload FROM model_calls_rows c
           JOIN withdrawn_hours_rows h ON h.start <= c.time AND c.time < h."end" JOIN events e ON e.position = c.id
           WHERE c.purpose IN ('watch', 'detect')"""
    )
    return _texts_of(row for row in rows if row["payload"])


def _texts_of(rows: Iterable[Row]) -> set[str]:
    return {digest for row in rows for digest in _MARK.findall(row["payload"])}


def _quotes_of(log: Log, digests: set[str]) -> set[str]:
    shortest, longest = _QUOTE_LENGTHS
    rows = log.query("SELECT body FROM texts WHERE hash IN (SELECT value FROM json_each(?))", sorted(digests))
    sentences = (sentence for row in rows for sentence in split_sentences(row["body"] or ""))
    quotes = {s[:longest] for s in sentences if len(s) >= shortest and not s.startswith("{")}
    return {spelling for quote in quotes for spelling in _spellings(quote)}


def _edges_of_entries(log: Log, withdrawn: set[int]) -> set[str]:
    """Later prompts name an entry's first and last words, so that the writer will not repeat them."""
    sql = "SELECT text FROM entries WHERE position IN (SELECT value FROM json_each(?))"
    return {edge for (text,) in log.tuples(sql, sorted(withdrawn)) for edge in edges_of(text or "")}


def _terms_of(log: Log, withdrawn: set[int]) -> re.Pattern[str] | None:
    """Finds the names, items and titles that are too short for a quote, unless something standing has them too."""
    digests: dict[bool, set[str]] = {True: set(), False: set()}
    purchases = {row["id"] for row in log.query(_PURCHASES)}
    for row in log.rows():
        if row["type"] not in _QUOTING_TYPES:
            fields = json.loads(row["payload"])
            named = json.dumps([fields.get(field) for field in _TERM_FIELDS], separators=(",", ":"))
            digests[row["position"] in withdrawn or row["position"] in purchases].update(_MARK.findall(named))
    rows = log.query(
        "SELECT trim(body) AS term FROM texts WHERE hash IN (SELECT value FROM json_each(?)) AND length(body) < ?",
        sorted(digests[True] - digests[False]),
        _QUOTE_LENGTHS[1],
    )
    terms = [re.escape(each) for row in rows if row["term"] for each in _spellings(row["term"])]
    return re.compile(rf"(?:(?<!\w)|(?<=\\n))(?:{'|'.join(terms)})(?!\w)") if terms else None


def _spellings(text: str) -> set[str]:
    """Replies and tool results hold it inside JSON."""
    return {text, json.dumps(text)[1:-1], json.dumps(text, ensure_ascii=False)[1:-1]}
