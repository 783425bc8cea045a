"""Typed, versioned payloads, and their stored form, in which free text, unless empty, is replaced by its hash."""

import hashlib
import json
from collections.abc import Callable
from datetime import UTC, datetime
from typing import Annotated, Any, ClassVar, TypeVar

from pydantic import (
    AfterValidator,
    AwareDatetime,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    PlainSerializer,
    SerializationInfo,
    SerializerFunctionWrapHandler,
    WrapSerializer,
)

from events.errors import NewerDiary

TEXT_MARK = "$text"
Upgrade = Callable[[dict[str, Any]], dict[str, Any]]


def text_hash(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:32]


def _storable(text: object) -> object:
    # Models and file names can yield NULs and lone surrogates, which SQLite cannot hold as text.
    return text.encode(errors="replace").decode().replace("\0", "") if isinstance(text, str) else text


def _by_hash(text: str, info: SerializationInfo) -> Any:
    if info.context is None:
        return text
    texts, is_erased = info.context
    while is_erased(digest := text_hash(text)):
        text += " "  # new text that equals erased text must not read as erased, nor bring that back
    texts[digest] = text  # even if empty, as a projection holds its hash
    return {TEXT_MARK: digest} if text else ""


def _list_by_hash(items: Any, dump: SerializerFunctionWrapHandler, info: SerializationInfo) -> Any:
    if info.context is None or not items:
        return dump(items)
    return _by_hash(json.dumps(dump(items), separators=(",", ":")), info)


def _list_from(stored: object) -> object:
    return json.loads(stored or "[]") if isinstance(stored, str) else stored


def _in_utc(moment: datetime) -> datetime:
    return moment.astimezone(UTC)


Text = Annotated[str, BeforeValidator(_storable), PlainSerializer(_by_hash)]
_Item = TypeVar("_Item")
# A list that is stored as one text, so that `erase` can take it out. It then reads as empty.
Erasable = Annotated[list[_Item], BeforeValidator(_list_from), WrapSerializer(_list_by_hash)]
UtcTime = Annotated[AwareDatetime, AfterValidator(_in_utc)]


class Record(BaseModel):
    """A payload, or a part of one."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False, defer_build=True)


class Payload(Record):
    """Subclass with `type=` to register an event type.

    `upgrades[n]` turns a stored payload of version n + 1 into the next version. To change a payload's
    shape, append one; stored events are upgraded as they are read, and never rewritten.
    """

    type: ClassVar[str]
    on_branch: ClassVar[bool]
    upgrades: ClassVar[tuple[Upgrade, ...]] = ()

    def __init_subclass__(cls, *, type: str, on_branch: bool = False) -> None:
        super().__init_subclass__()
        cls.type, cls.on_branch = type, on_branch
        PAYLOAD_TYPES[type] = cls

    @classmethod
    def version(cls) -> int:
        return len(cls.upgrades) + 1

    def images(self) -> list[str]:
        """The hashes of the images that this event brings into the diary."""
        return []


PAYLOAD_TYPES: dict[str, type[Payload]] = {}


def encode(payload: Payload, is_erased: Callable[[str], bool]) -> tuple[str, dict[str, str]]:
    """The stored JSON, and the texts that it names, by hash."""
    texts: dict[str, str] = {}
    return payload.model_dump_json(context=(texts, is_erased)), texts


def text_filler(text_of: Callable[[str], str]) -> json.JSONDecoder:
    """Reads stored JSON, with each text in place of its hash."""
    return json.JSONDecoder(object_hook=lambda part: text_of(part[TEXT_MARK]) if TEXT_MARK in part else part)


def decode(type: str, version: int, stored: str, filler: json.JSONDecoder) -> Payload:
    payload_type = PAYLOAD_TYPES.get(type)
    if payload_type is None or version > payload_type.version():
        raise NewerDiary(f"It holds a {type} event of version {version}")
    fields = filler.decode(stored)
    for upgrade in payload_type.upgrades[version - 1 :]:
        fields = upgrade(fields)
    return payload_type.model_validate(fields)
