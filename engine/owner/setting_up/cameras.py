"""Cameras, with their masks and zones."""

import re
from collections.abc import Collection, Mapping
from contextlib import suppress
from pathlib import Path
from urllib.parse import quote, unquote, urlsplit

from engine.camera import CameraError
from engine.camera.kinds import FOLDER
from engine.camera.settings import CAMERA_NAME, CameraSettings
from engine.camera.source import parse_source
from engine.config.settings import Settings
from engine.footage.recorders import cameras_in_folder
from engine.owner.configuring import CHANGED_ELSEWHERE, Key, SettingsEdit, literal
from events.cameras import SOLE_CAMERA, camera_key, zone_key
from events.errors import WatchbookError
from events.masks import Box

_LOGIN = re.compile(r"(\w+://[^:/@]*:)(?!\$\{)(.+)(@[^@]*)")
_TOKEN = re.compile(r"(?:pass|pwd|token|key|auth|sig|secret)\w*=|\?.*=|[a-z\d_-]{16}", re.IGNORECASE)
_KINDS_OF_ADDRESS = (
    "It starts with rtsp://, http:// or frigate://, or it is usb:0, pi, or a folder of pictures."
)


def without_password(source: str, variable: str) -> tuple[str, str]:
    """The source with the variable in its password's place, and the password."""
    found = _LOGIN.fullmatch(source)
    return (f"{found[1]}${{{variable}}}{found[3]}", unquote(found[2])) if found else (source, "")


def variable_stem(camera: str, ending: str = "PASSWORD") -> str:
    return "_".join(["CAMERA", *re.findall("[A-Z0-9]+", camera.upper() * (camera != SOLE_CAMERA)), ending])


def source_in_words(source: str, env: Mapping[str, str], folder: Path) -> str:
    """Never more of an address than its host, as any other part may be a token."""
    try:
        found = parse_source(source, env, folder)
    except CameraError:
        return "an address that cannot be read" if source else "switched off"
    if found.kind.schemes:
        return f"the {found.kind.name} address at {urlsplit(found.address).netloc.rpartition('@')[2]}"
    return f"the folder {found.address}" if found.kind is FOLDER else f"the {found.kind.name} camera"


def is_first_camera(settings: Settings) -> bool:
    """It needs no name."""
    return not settings.has_source and SOLE_CAMERA in settings.all_cameras


def add_camera(edit: SettingsEdit, called: str, login: tuple[str, str, str], known: Collection[str]) -> str:
    """`login` is its address, user and password, and `known` the cameras in the log. Returns its name."""
    if not login[0]:
        raise WatchbookError(f"Type the camera's address. {_KINDS_OF_ADDRESS}")
    name, is_first = camera_key(called).removeprefix("the "), is_first_camera(edit.settings)
    if is_first and not _can_take_a_name(edit, name, login[0], known):
        change_camera(edit, SOLE_CAMERA, called or edit.settings.all_cameras[SOLE_CAMERA].view, login)
        return SOLE_CAMERA
    if not name:
        raise WatchbookError("With several cameras, each needs a name. Readers of the site will see it.")
    if name in edit.settings.all_cameras:
        raise WatchbookError("Another camera has that name.")
    edit.set(("cameras", name, "source"), _source(edit, name, *login))
    if is_first:
        edit.set(("cameras", name, "view"), _as_a_view(called))
    for roll in (roll for roll, each in edit.settings.roll_calls.items() if not each.camera and not is_first):
        edit.set(
            ("roll_calls", roll, "camera"), next(iter(edit.settings.all_cameras))
        )  # the only one until now
    if name in known and (masks := edit.settings.masks.own.get(SOLE_CAMERA)):  # it had those until now
        edit.set(("cameras", name, "masks"), [list(box) for box in masks])
    return name


def change_camera(edit: SettingsEdit, name: str, view: str, login: tuple[str, str, str]) -> None:
    """A new address gets nothing of the old one. With none, the login is for the address that it has."""
    (address, user, password), table = login, _table_of(edit, name)
    if view != (camera := edit.settings.all_cameras[name]).view:
        edit.set((*table, "view"), _as_a_view(view) or None)
    if any(login):
        address = address or parse_source(camera.source, edit.env, edit.folder).address
        edit.set((*table, "source"), _source(edit, name, address, user, password))


def remove_camera(edit: SettingsEdit, name: str, known: Collection[str]) -> None:
    """One that has taken pictures keeps its table, as its masks still cover them."""
    table = _table_of(edit, name)
    if known and (name in known or name == SOLE_CAMERA):
        edit.set((*table, "source"), "")
        return
    if any(name in wish.cameras for wish in edit.settings.alerts.watch_for):
        raise WatchbookError("Something is watched for on that camera. Remove it first, under Alerts.")
    edit.set(table, None)
    if name == SOLE_CAMERA and edit.env.get("YOUTUBE_STREAM_URL"):
        edit.set((*table, "source"), "")


def add_mask(edit: SettingsEdit, camera: str, box: Box) -> None:
    table = _table_of(edit, camera)
    if box not in edit.settings.masks.of(camera):
        edit.add((*table, "masks"), list(box))


def remove_mask(edit: SettingsEdit, camera: str, box: Box) -> None:
    table = _table_of(edit, camera)
    if box in (own := edit.settings.all_cameras[camera].masks):
        edit.drop((*table, "masks"), own.index(box))
    elif box in (shared := edit.settings.privacy.masks):
        edit.drop(("privacy", "masks"), shared.index(box))
    else:
        raise WatchbookError(CHANGED_ELSEWHERE)


def add_zone(edit: SettingsEdit, camera: str, name: str, box: Box) -> None:
    table, name = _table_of(edit, camera), " ".join(name.split())
    if not 0 < len(name) <= 60:
        raise WatchbookError("Give the zone a name of up to 60 letters, such as nest box.")
    if zone_key(name) in map(zone_key, edit.settings.all_cameras[camera].zones):
        raise WatchbookError("This camera has a zone of that name. Remove it first, or choose another.")
    edit.set((*table, "zones", name), list(box))


def remove_zone(edit: SettingsEdit, camera: str, name: str, box: Box) -> None:
    table, settings = _table_of(edit, camera), edit.settings
    if settings.all_cameras[camera].zones.get(name) != box:
        raise WatchbookError(CHANGED_ELSEWHERE)
    if any(zone_key(name) in map(zone_key, wish.zones) for wish in settings.alerts.wishes_on(camera)):
        raise WatchbookError("Something is watched for in that zone. Remove it first, under Alerts.")
    edit.set((*table, "zones", name), None)


def _can_take_a_name(edit: SettingsEdit, name: str, address: str, known: Collection[str]) -> bool:
    """A first camera can, unless something already belongs to [camera], or it is a recorder's folder of several."""
    settings = edit.settings
    wished = [camera for wish in settings.alerts.watch_for for camera in wish.cameras]
    is_spoken_of = SOLE_CAMERA in (
        name,
        *known,
        *wished,
        *(each.camera for each in settings.roll_calls.values()),
    )
    is_blank = not settings.cameras and settings.camera == CameraSettings()
    if is_spoken_of or not is_blank or not CAMERA_NAME.fullmatch(name):
        return False
    with suppress(CameraError, RuntimeError, OSError):
        found = parse_source(address, {}, edit.folder)
        return found.kind is not FOLDER or not cameras_in_folder(Path(found.address))
    return True


def _as_a_view(typed: str) -> str:
    has_article = not typed or re.match(r"(the|an?|my|our) |\S+['’]s ", typed, re.IGNORECASE)
    return typed if has_article else f"the {typed}"


def _table_of(edit: SettingsEdit, camera: str) -> Key:
    if camera not in edit.settings.all_cameras:
        raise WatchbookError(CHANGED_ELSEWHERE)
    return edit.settings.table_of(camera).split(".")


def _source(edit: SettingsEdit, name: str, address: str, user: str, password: str) -> str:
    """What diary.toml will say. Whatever may be secret goes to .env."""
    for typed in (address, unquote(address), user, password):
        literal(typed)
    scheme, is_url, rest = address.partition("://")
    if not is_url:
        if user or password:
            raise WatchbookError(
                "A user and password go only with an address such as rtsp://192.168.1.20/live."
            )
        _check(edit, address)
        return address
    authority = re.split("[/?#]", rest)[0]
    path, (login, _, host) = rest.removeprefix(authority), authority.rpartition("@")
    if "@" in path and (login or not re.fullmatch(r"[^:]*|.*\..*:\d+", host)):
        raise WatchbookError(
            "It is unclear where the password ends. Type it in its own box, not in the address."
        )
    user, password = user or unquote(login.partition(":")[0]), password or unquote(login.partition(":")[2])
    rest = host + (path.replace("@", "%40") if user else path)
    if password and not user:
        raise WatchbookError("Type the camera's user name too. It is often admin.")
    before = f"{scheme}://{quote(user, safe='')}:" if user else ""
    whole = f"{before}{quote(password, safe='')}@{rest}" if user else f"{scheme}://{rest}"
    _check(edit, whole)
    if _TOKEN.search(path) or (user and not password):
        return f"${{{edit.keep_secret(variable_stem(name, 'SECRET_ADDRESS'), whole)}}}"
    return f"{before}${{{edit.keep_secret(variable_stem(name), password)}}}@{rest}" if password else whole


def _check(edit: SettingsEdit, address: str) -> None:
    try:
        found = parse_source(address, {}, edit.folder)
        is_usable = found.kind is not FOLDER or Path(found.address).is_dir()
    except (CameraError, RuntimeError, OSError):
        is_usable = False
    if not is_usable:
        raise WatchbookError(f"That is not a camera's address, or a folder that exists. {_KINDS_OF_ADDRESS}")
