import re
import socket
from ipaddress import ip_address

from pydantic import Field, field_validator

from engine.base.section import Section


def listening_address(typed: str) -> str:
    try:
        return str(
            ip_address("127.0.0.1" if typed.strip().lower() == "localhost" else typed.strip().strip("[]"))
        )
    except ValueError:
        raise ValueError(
            "give an IP address, such as 192.168.1.20, or 0.0.0.0 for all of this computer's"
        ) from None


class ConsoleSettings(Section):
    enabled: bool = Field(default=False, description="Whether `run` serves the owner's console too.")
    host: str = Field(
        default="127.0.0.1",
        description="Where it listens. Beyond this computer, it needs WATCHBOOK_PASSWORD in .env.",
    )
    port: int = Field(default=8002, ge=1, le=65535, description="Its port.")
    url: str = Field(
        default="",
        description="The address that you open it by, if that is not this computer's. Alerts link to it.",
    )

    _listens = field_validator("host")(listening_address)

    @field_validator("url")
    @classmethod
    def _only_a_host(cls, url: str) -> str:
        if url and not re.fullmatch(r"https?://(?:[\w.-]+|\[[\da-f:]+\])(?::\d{1,5})?/?", url, re.IGNORECASE):
            raise ValueError(
                'write it with no path, such as "https://hens.example.org" or "http://pi.local:8002"'
            )
        return url.lower().rstrip("/")

    @property
    def address(self) -> str:
        """With no slash at its end."""
        host = ip_address(self.host)
        name = f"[{host}]" if host.version == 6 else str(host)
        own = f"{socket.gethostname().partition('.')[0].lower()}.local"
        return self.url or f"http://{own if host.is_unspecified else name}:{self.port}"

    @property
    def reaches_a_phone(self) -> bool:
        return bool(self.url) or (self.enabled and not ip_address(self.host).is_loopback)
