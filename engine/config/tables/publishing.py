"""[site], [deploy] and [hugo]."""

import re
from typing import Annotated, Literal

from pydantic import BeforeValidator, Field, field_validator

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
        default="", repr=False, description='Where the site is sent: a folder, or "user@host:/path".'
    )
    enabled: bool = Field(default=True, description="Set it to false to send nothing for a while.")
    method: Annotated[Literal["rsync", "scp"], AnyCase] = Field(
        default="rsync", description='How files reach a host: "rsync" or "scp".'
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
