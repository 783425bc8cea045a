"""What is known about one model: the catalogue's facts, then the owner's overrides."""

import difflib
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from fnmatch import fnmatchcase
from typing import Literal, TypeVar

from engine.base.variables import VARIABLE
from engine.models.catalogue import catalogue
from engine.models.errors import ModelUnusable
from engine.models.settings import Price, ProviderSettings
from engine.models.treatment import TREATMENTS, ModelSize, Treatment, size_in_name

_Given = TypeVar("_Given")


@dataclass(frozen=True)
class Profile:
    """The defaults describe an OpenAI-compatible server that we know nothing about."""

    provider: str
    model: str
    back_end: str = "engine.models.chat"  # a module with `open_model(profile, key)`
    sdk: Literal["openai", "groq"] = "openai"
    base_url: str | None = None
    api_key_env: str | None = None
    keyless_elsewhere: bool = False  # at an address of the owner's, the usual key may be missing
    headers: Mapping[str, str] = field(default_factory=dict, repr=False, hash=False)
    secrets: tuple[str, ...] = field(default=(), repr=False)  # what the headers took from .env
    context_tokens: int = 8192
    size: ModelSize = "large"
    concurrency: int = 1
    tools: bool = True
    web_search: bool = False
    cap_field: str = "max_tokens"
    sampling: bool = True  # takes a temperature and a seed
    schema: Literal["shown", "hidden", "ignored"] = "hidden"  # hidden: enforced, but the model never sees it
    reasoning_effort: str | None = None
    reasoning_tokens: int = 4000
    image_tokens: int = 1000  # what a keyframe counts for; providers range from about 250 up
    daily_tokens: int | None = None  # a free tier's allowance, for one model
    free: bool = False
    states_cost: bool = False  # each reply says what it cost, in dollars
    price: Price | None = None
    processor: str | None = None  # a repository to take the image processor from, in place of the model's
    subfolder: str = ""  # where in its repository an image embedder keeps its files
    download_gb: float | None = None
    caveat: str = ""  # for `doctor` to say, after the model's name
    problem: str | None = None  # why the settings cannot work

    @property
    def name(self) -> str:
        return f"{self.provider}:{self.model}"

    @property
    def is_embedded(self) -> bool:
        return self.provider == "local"

    @property
    def treatment(self) -> Treatment:
        return TREATMENTS[self.size]

    @property
    def reasoning_room(self) -> int:
        """Tokens added to the output cap, which reasoning spends too."""
        return min(self.reasoning_tokens, self.context_tokens // 4)

    def key_from(self, env: Mapping[str, str]) -> str:
        return env.get(self.api_key_env, "").strip() if self.api_key_env else ""

    def with_secrets_from(self, env: Mapping[str, str]) -> "Profile":
        names = [name for value in self.headers.values() for name in VARIABLE.findall(value)]
        secrets = {name: env.get(name, "").strip() for name in names}
        for name, secret in secrets.items():
            if not (secret and secret.isascii() and secret.isprintable()):
                problem = (
                    f"The headers under [providers.{self.provider}] need {name}. Set it in the environment or "
                    "in the diary's .env, on one line of plain letters."
                )
                return replace(self, problem=self.problem or problem)
        headers = {
            name: VARIABLE.sub(lambda at: secrets[at[1]], value) for name, value in self.headers.items()
        }
        return replace(self, headers=headers, secrets=tuple(secrets.values()))

    def check(self, key: str) -> None:
        if self.problem:
            raise ModelUnusable(self.problem)
        if self.api_key_env and not key and not self.keyless_elsewhere:
            raise ModelUnusable(
                f"{self.name} needs a key. Set {self.api_key_env} in the environment or in the diary's .env."
            )
        if not (key.isascii() and key.isprintable()):
            raise ModelUnusable(f"{self.api_key_env} holds characters that no key has. Copy the key again.")


def profile_of(name: str, providers: Mapping[str, ProviderSettings]) -> Profile:
    provider, _, model = (part.strip() for part in name.partition(":"))
    provider = provider.lower()
    built_in = catalogue()["providers"]
    tables = {table.lower(): settings for table, settings in providers.items()}

    facts = dict(built_in.get(provider, {}))
    if size := size_in_name(model):
        facts["size"] = size
    for pattern, quirks in catalogue()["models"].items():
        if fnmatchcase(f"{provider}:{model}".lower(), pattern.lower()):
            facts |= quirks
    table = tables.get(provider)
    if table is None or table.api_key_env or table.base_url in (None, facts.get("base_url")):
        facts.pop("keyless_elsewhere", None)
    if table is not None:
        facts |= table.model_dump(exclude_none=True, exclude={"prices", "treat_as"})
        facts["price"] = _given_for(model, table.prices)
        if size := _given_for(model, table.treat_as):
            facts["size"] = size

    facts["daily_tokens"] = facts.get("daily_tokens") or None

    if not model:
        facts["problem"] = f'"{name}" does not name a model. Write it as provider:model.'
    elif provider not in built_in and not facts.get("base_url"):
        nearest = difflib.get_close_matches(provider, sorted({*built_in, *tables} - {provider}), n=1)
        facts["problem"] = (
            f'{name} names the provider "{provider}", which has no address. '
            + (f'Did you mean "{nearest[0]}"? ' if nearest else "")
            + f"Set base_url under [providers.{provider}] in diary.toml, or use one of {', '.join(built_in)}."
        )
    return Profile(provider=provider, model=model, **facts)


def _given_for(model: str, by_model: Mapping[str, _Given]) -> _Given | None:
    """To Ollama, `llama3.2` and `llama3.2:latest` are one model."""
    given = {name.lower().removesuffix(":latest"): value for name, value in by_model.items()}
    return given.get(model.lower().removesuffix(":latest"))
