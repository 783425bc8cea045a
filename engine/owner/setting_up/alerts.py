"""Where alerts go, and what is watched for."""

import re
from collections.abc import Mapping
from urllib.parse import unquote

from engine.base.variables import VARIABLE
from engine.owner.configuring import SettingsEdit, literal
from events.errors import WatchbookError

URLS, WISHES = ("alerts", "urls"), ("alerts", "watch_for")

# Apprise has schemes that run a program here, and options that read a file. These do neither.
_SERVICES = {
    "ntfy": r"ntfys?://|https://ntfy\.sh/",
    "Pushover": "pover://",
    "Telegram": "tgram://",
    "Email": "mailtos?://",
    "Signal": "signals?://",
    "Discord": r"discord://|https://discord(?:app)?\.com/api/webhooks/",
    "Slack": r"slack://|https://hooks\.slack\.com/services/",
    "Gotify": "gotifys?://",
    "Matrix": "matrixs?://",
    "Pushbullet": "pbul://",
    "Home Assistant": "hassios?://",
    "Webhook": "(?:json|form)s?://",
}
_OPTIONS = (
    "to",
    "from",
    "name",
    "user",
    "pass",
    "token",
    "auth",
    "smtp",
    "mode",
    "priority",
    "sound",
    "tags",
)


def filled(url: str, env: Mapping[str, str]) -> str:
    return VARIABLE.sub(lambda variable: env.get(variable[1], ""), url).strip()


def service_of(address: str) -> str:
    """All that is ever shown of an address, as even its host may be a token."""
    return next((name for name, start in _SERVICES.items() if re.match(start, address, re.IGNORECASE)), "")


def add_address(edit: SettingsEdit, typed: str) -> None:
    address = f"https://{typed}" if typed.lower().startswith("ntfy.sh/") else typed
    if not service_of(literal(address)) or not re.fullmatch(r"\w+://[^\s:/][^\s]*", address):
        raise WatchbookError(
            f"Type one address, such as ntfy://your-topic. These can be added here: {', '.join(_SERVICES)}. "
            "Any other goes in diary.toml."
        )
    if len(re.findall(":/", unquote(address))) > 1:  # Apprise would take it for a list
        raise WatchbookError("Add one address at a time.")
    options = re.split("[?&;]", address.partition("?")[2])
    if any(option and option.partition("=")[0].lower() not in _OPTIONS for option in options):
        raise WatchbookError(
            f"An address that is added here may have only these options: {', '.join(_OPTIONS)}."
        )
    if address not in (filled(url, edit.env) for url in edit.settings.alerts.urls):
        scheme, _, rest = address.partition("://")
        edit.add(URLS, f"${{{edit.keep_secret('ALERT_SECRET_ADDRESS', f'{scheme.lower()}://{rest}')}}}")


def add_wish(edit: SettingsEdit, typed: str) -> None:
    if not (what := " ".join(typed.split())):
        raise WatchbookError("Type something to watch for, such as a fox.")
    if what.casefold() in (wish.what.casefold() for wish in edit.settings.alerts.watch_for):
        raise WatchbookError("That is watched for already.")
    edit.add(WISHES, {"what": what} if edit.has_tables_at(WISHES) else what)
