"""The parts of a JSON schema for a model's answer."""

from typing import Any


def list_of(items: dict[str, Any], most: int) -> dict[str, Any]:
    return {"type": "array", "items": items, "maxItems": most}


def object_of(**properties: dict[str, Any]) -> dict[str, Any]:
    return {
        "type": "object",
        "properties": properties,
        "required": list(properties),
        "additionalProperties": False,
    }


def one_of(choices: list[str] | tuple[str, ...]) -> dict[str, Any]:
    return {"type": "string", "enum": list(choices)}


def text_up_to(length: int) -> dict[str, Any]:
    return {"type": "string", "maxLength": length}
