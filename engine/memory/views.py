"""Says which view a fact is of, where a diary has several cameras."""

from collections.abc import Iterable, Mapping
from types import MappingProxyType

Views = Mapping[str, str]  # by camera, what it looks at
ONE_VIEW: Views = MappingProxyType({})


def located(sentence: str, view: str, names: Iterable[str] = ()) -> str:
    """For a sentence of our own making. `names` are those that it may begin with, which keep their capitals."""
    if not view or sentence.startswith(f"In {view}, "):
        return sentence
    is_proper = sentence.startswith(("I ", *names))
    return f"In {view}, {sentence if is_proper else sentence[:1].lower() + sentence[1:]}"


def captioned(description: str, view: str | None) -> str:
    """For a model's words or the owner's, which are left as they are."""
    return f"In {view}: {description}" if view and description else description
