"""What each sentence of an entry rests on, and the model calls behind the entry."""

import json
from collections.abc import Iterable

from events.event import Event
from events.log import Log
from events.payloads.calls import ModelCalled
from events.payloads.checking import Claim, DraftChecked


def claims_of(log: Log, revision: int) -> list[Claim]:
    """Empty for an entry that was imported, or whose text is the owner's."""
    rows = log.query("SELECT * FROM claims WHERE id = ? ORDER BY sentence", revision)
    return [
        Claim(
            paragraph=row["paragraph"],
            text=row["text"] or "",
            kind=row["kind"],
            sources=json.loads(row["sources"]),
            fault=row["fault"] or "",
        )
        for row in rows
    ]


def frames_cited_by(claims: Iterable[Claim]) -> set[int]:
    """One may stand for its visit, and so need not have been described."""
    return {source.id for claim in claims for source in claim.sources if source.kind == "frame"}


def supported_text(log: Log, revision: int, text: str) -> str:
    """An entry's text less any sentence that was published though unsupported. Only this may be remembered."""
    rows = log.query(
        "SELECT text, kind = 'unsupported' AS fails FROM claims WHERE id = ? ORDER BY sentence", revision
    )
    if not any(row["fails"] for row in rows):
        return text
    return " ".join(row["text"] or "" for row in rows if not row["fails"])


def causes_of(log: Log, positions: list[int], type: str) -> list[int]:
    rows = log.query(
        """SELECT DISTINCT c.position FROM json_each(?) p CROSS JOIN events e ON e.position = p.value
           CROSS JOIN json_each(e.causes) j CROSS JOIN events c ON c.position = j.value
           WHERE +c.type = ? ORDER BY 1""",
        positions,
        type,
    )
    return [row["position"] for row in rows]


def drafts_of(log: Log, revision: int) -> list[DraftChecked]:
    return [
        log.get(at, DraftChecked).payload for at in causes_of(log, _with_held(log, revision), "draft.checked")
    ]


def calls_for(log: Log, revision: int) -> list[Event[ModelCalled]]:
    """Those that wrote and checked this revision, and those of the steps that followed, failed ones too."""
    own = _with_held(log, revision)
    following = log.query(
        """SELECT effect FROM effects JOIN events ON position = effect
           WHERE id IN (SELECT value FROM json_each(?)) AND type NOT IN ('entry.written', 'entry.held')
           AND (branch IS NULL OR branch = (SELECT branch FROM events WHERE position = id))""",
        own,
    )
    positions = causes_of(log, [*own, *(row["effect"] for row in following)], "model.called")
    return [log.get(position, ModelCalled) for position in positions]


def _with_held(log: Log, revision: int) -> list[int]:
    """An entry that the owner accepted was drafted as the held one, and an edited one as the first."""
    first = log.tuples("SELECT edits FROM entries_rows WHERE position = ? AND edits", revision)
    own = [revision, *(position for (position,) in first)]
    return [*own, *causes_of(log, own, "entry.held")]
