"""[site], [deploy] and [hugo]."""

import re
from typing import Annotated, Literal, Self

from pydantic import BeforeValidator, Field, field_validator, model_validator

from engine.base.section import AnyCase, Section

_Trimmed = Annotated[str, BeforeValidator(lambda typed: typed.strip() if isinstance(typed, str) else typed)]
_Names = Annotated[
    tuple[_Trimmed, ...], BeforeValidator(lambda typed: [typed] if isinstance(typed, str) else typed)
]
_WEB_ADDRESS = re.compile(r"https?://[^\s/@?#<>\"']+(?:[/?#][^\s<>\"]*)?", re.IGNORECASE)


def _web_address(typed: str) -> str:
    address = typed if re.match(r"[a-z]+:(?!\d)", typed, re.IGNORECASE) else f"https://{typed}"
    if not _WEB_ADDRESS.fullmatch(address):
        raise ValueError('give a web address with no login in it, such as "https://example.org/hens/".')
    return address


class SiteSettings(Section):
    title: str = Field(default="Watchbook", description="The journal's name.")
    tagline: str = Field(default="", description="A line shown under the name.")
    url: _Trimmed = Field(
        default="", description="The site's address, for the sitemap, feed and social cards."
    )
    look: Annotated[Literal["linen", "brass", "meadow"], AnyCase] = Field(
        default="linen", description='Its colours and type: "linen", "brass" or "meadow".'
    )
    photos: bool = Field(default=True, description="Set it to false for a journal of text alone.")
    all_frames: bool = Field(
        default=False,
        description="Publish every frame that an entry was written from, and not only its photo.",
    )
    branches: _Names = Field(
        default=(),
        max_length=20,
        description="The branches that readers may switch to, besides the live one.",
    )
    donate: _Trimmed = Field(default="", description="A link for donations, shown on a keeper's budget page.")

    @field_validator("url")
    @classmethod
    def _folder_on_the_web(cls, typed: str) -> str:
        if re.search("[?#]", typed):
            raise ValueError("give the address without ? or #.")
        return typed and _web_address(typed).removesuffix("index.html").rstrip("/") + "/"

    @field_validator("donate")
    @classmethod
    def _link(cls, typed: str) -> str:
        return typed and _web_address(typed)


class DeploySettings(Section):
    destination: _Trimmed = Field(
        default="",
        repr=False,
        description='Where the site is sent: a folder, "user@host:/path", or a git repository.',
    )
    enabled: bool = Field(default=True, description="Set it to false to send nothing for a while.")
    method: Annotated[Literal["rsync", "scp", "git", "command"], AnyCase] = Field(
        default="rsync", description='How files reach a host: "rsync", "scp", "git" or "command".'
    )
    git_branch: _Trimmed = Field(
        default="gh-pages",
        max_length=100,
        description="The git branch that holds the site, and nothing else.",
    )
    command: tuple[str, ...] = Field(
        default=(),
        repr=False,
        description="A program and its arguments, run in the site's folder in place of sending it to a destination.",
    )
    ssh_key: _Trimmed = Field(default="", description="The private key's file. Default: whatever ssh uses.")
    host_address: _Trimmed = Field(
        default="",
        repr=False,
        pattern=r"^(\w[\w.:-]*|:[\da-fA-F:.]+)?$",
        description="An IP address or name to connect to, in place of the destination's host.",
    )
    port: int | None = Field(
        default=None, ge=1, le=65535, description="The SSH port. Default: whatever ssh uses."
    )

    @property
    def is_set(self) -> bool:
        return bool(self.destination or self.command)

    @field_validator("git_branch")
    @classmethod
    def _branch_name(cls, typed: str) -> str:
        if not re.fullmatch(r"(?!HEAD$|refs/|.*\.lock(/|$))\w[\w-]*([./]\w[\w-]*)*", typed):
            raise ValueError('give a plain name, such as "gh-pages".')
        return typed

    @field_validator("command", mode="before")
    @classmethod
    def _listed(cls, typed: object) -> object:
        if isinstance(typed, str) or (isinstance(typed, list) and any("\0" in str(each) for each in typed)):
            raise ValueError(
                'give a list of words, such as ["netlify", "deploy", "--prod"]. No shell reads it.'
            )
        return typed

    @model_validator(mode="after")
    def _one_way(self) -> Self:
        if self.command and self.destination:
            raise ValueError("give `command` or `destination`, and not both.")
        if self.method == "command" and not self.command:
            raise ValueError('method = "command" needs a `command`.')
        return self


class HugoSettings(Section):
    site: _Trimmed = Field(default="", description="The folder of a Hugo site to write the entries into.")
    section: _Trimmed = Field(
        default="posts",
        pattern=r"^\w[\w-]*(/\w[\w-]*)*$",
        description="The folder under content/ that they go in.",
    )
    build: bool = Field(
        default=False, description="Run Hugo afterwards, and deploy its site in place of site/."
    )
