"""The [models] and [providers.NAME] tables of diary.toml."""

import re
from decimal import Decimal
from typing import Annotated, Literal
from urllib.parse import urlsplit

from pydantic import AfterValidator, BeforeValidator, ConfigDict, Field, field_validator

from engine.base.section import Section
from engine.models.catalogue import catalogue
from engine.models.treatment import ModelSize

OFF = "off"
BUILTIN = "builtin"


def model_name(text: str, *keywords: str) -> str:
    """Returns `provider:model` or one of `keywords` in its standard spelling, else raises ValueError."""
    if text.strip().lower() in keywords:
        return text.strip().lower()
    provider, _, model = (part.strip() for part in text.partition(":"))
    if not re.fullmatch(r"[\w.-]+", provider) or not model or model.startswith("//"):
        others = "".join(f', or "{keyword}"' for keyword in keywords)
        raise ValueError(f'write it as provider:model, such as "{catalogue()["embedded"]["writer"]}"{others}')
    return f"{provider.lower()}:{model}"


ModelName = Annotated[str, AfterValidator(lambda text: model_name(text))]
ModelNameOrOff = Annotated[str, AfterValidator(lambda text: model_name(text, OFF))]
DetectorName = Annotated[
    Literal["local", "vision", "off"], BeforeValidator(lambda text: str(text).strip().lower())
]
ImageEmbedderName = Annotated[str, AfterValidator(lambda text: model_name(text, BUILTIN, OFF))]


class ModelSettings(Section):
    vision: ModelName = Field(
        default=catalogue()["embedded"]["vision"], description="Describes each keyframe, as provider:model."
    )
    writer: ModelName = Field(
        default=catalogue()["embedded"]["writer"], description="Writes the entries, as provider:model."
    )
    summary: ModelName | None = Field(
        default=None, description="Distils each entry into a memory. Defaults to the writer."
    )
    checker: ModelNameOrOff = Field(
        default=OFF, description='Checks entries against what was seen: a model, or "off".'
    )
    embedding: ModelNameOrOff = Field(
        default=OFF, description='Embeds text for memory search: a model, or "off".'
    )
    detector: DetectorName = Field(
        default="off",
        description='Finds people, vehicles and animals: "local", "vision" (asks that model) or "off".',
    )
    image_embedding: ImageEmbedderName = Field(
        default=BUILTIN, description='Measures how familiar a frame is: a model, "builtin" or "off".'
    )

    @property
    def has_embedded(self) -> bool:
        return any(str(name).partition(":")[0] == "local" for _, name in self)


class SpendSettings(Section):
    daily: Decimal | None = Field(default=None, ge=0, description="The most US dollars for models in a day.")
    monthly: Decimal | None = Field(
        default=None, ge=0, description="The most US dollars for models in a month."
    )


class Price(Section):
    input: Decimal = Field(default=Decimal(0), ge=0, description="US dollars for a million prompt tokens.")
    output: Decimal = Field(default=Decimal(0), ge=0, description="US dollars for a million reply tokens.")


class ProviderSettings(Section):
    """Adds an OpenAI-compatible server, or overrides a built-in provider. An unset key keeps its default."""

    # A key pasted here by mistake must not be echoed.
    model_config = ConfigDict(hide_input_in_errors=True)

    base_url: str | None = Field(
        default=None, description="The server's OpenAI-compatible address, usually ending in /v1."
    )
    api_key_env: str | None = Field(
        default=None, description="The name of the variable, in the environment or .env, that holds the key."
    )
    headers: dict[str, str] = Field(
        default_factory=dict,
        description='Extra HTTP headers. A value takes a secret from .env as "${NAME}".',
    )
    context_tokens: int | None = Field(
        default=None, ge=1024, description="The most that one request may hold, prompt and answer together."
    )
    tools: bool | None = Field(default=None, description="Whether this provider's models can call tools.")
    concurrency: int | None = Field(default=None, ge=1, le=64, description="How many requests run at once.")
    daily_tokens: int | None = Field(
        default=None, ge=0, description="The tokens that one model may use in a day. 0 means no limit."
    )
    prices: dict[str, Price] = Field(
        default_factory=dict,
        description="US dollars for a million tokens, by model: { NAME = { input = 0.15, output = 0.6 } }.",
    )
    treat_as: dict[str, ModelSize] = Field(
        default_factory=dict,
        description='Whether a model is "small" or "large", where its name misleads: { NAME = "small" }.',
    )

    @field_validator("base_url")
    @classmethod
    def _plain_address(cls, url: str | None) -> str | None:
        if url is None:
            return None
        parts = urlsplit(url.strip())
        if parts.scheme not in ("http", "https") or not parts.hostname or parts.port == 0:
            raise ValueError('write the whole address, such as "http://127.0.0.1:8080/v1"')
        if "@" in parts.netloc or parts.query:
            raise ValueError("leave passwords and queries out of the address; name a key with api_key_env")
        return parts.geturl().rstrip("/").removesuffix("/chat/completions")

    @field_validator("headers")
    @classmethod
    def _sendable_headers(cls, headers: dict[str, str]) -> dict[str, str]:
        for name, value in headers.items():
            if not re.fullmatch(r"[A-Za-z0-9_-]+", name) or not (value.isascii() and value.isprintable()):
                raise ValueError('write each on one line of plain letters, as in { X-Team = "${TEAM_ID}" }')
            if name.lower() in ("content-length", "content-type", "transfer-encoding"):
                raise ValueError(f"leave out {name}, which is set for each request")
        return headers

    @field_validator("api_key_env")
    @classmethod
    def _variable_name(cls, name: str | None) -> str | None:
        if name is not None and not re.fullmatch(r"[A-Z_][A-Z0-9_]*", name):
            raise ValueError('name a variable in capitals, such as "LAB_API_KEY", and put the key in .env')
        return name
