"""What `init` asks on a terminal. Each answer is tried before it is kept."""

import io
import shutil
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import click
from PIL import Image
from pydantic import ValidationError

from engine.camera import open_camera
from engine.camera.settings import MOST_CAMERAS, CameraSettings
from engine.config.settings import Settings
from engine.config.tables.context import PlaceSettings
from engine.models.choice import choose_models, hosted_keys
from engine.models.settings import model_name
from engine.owner.configuring import free_variable
from engine.owner.setting_up.cameras import variable_stem, without_password
from engine.owner.setting_up.place import position_in
from events.cameras import SOLE_CAMERA, camera_key
from events.errors import WatchbookError
from events.times import utc_now

_SOLE_PASSWORD = "CAMERA_PASSWORD"
_PREVIEW_COLUMNS = 64


@dataclass
class Answers:
    tables: dict[str, dict[str, Any]] = field(default_factory=dict)
    secrets: dict[str, str] = field(default_factory=dict)
    test_frames: dict[str, bytes] = field(default_factory=dict)  # by camera


@dataclass(frozen=True)
class _TriedCamera:
    source: str
    password: str  # taken out of the source
    jpeg: bytes  # empty if it gave none


def interview(folder: Path, env: Mapping[str, str], usual: Mapping[str, Any]) -> Answers:
    """`usual` is the settings that the preset and .env give."""
    answers = Answers()
    click.echo("Press Enter to skip a question or take the answer in brackets. All can be changed later.\n")
    _ask_cameras(answers, usual.get("camera", {}).get("source"), folder, env)
    _ask_place(answers, usual.get("place", {}))
    _ask_models(answers, env)
    question = "Each entry's photo is public. May readers also see the other frames that it was written from?"
    answers.tables["site"] = {"all_frames": click.confirm(question)}
    return answers


def _ask(question: str, read: Callable[[str], Any] = str, default: str = "", **options: Any) -> Any:
    while typed := click.prompt(question, default=default, show_default=bool(default), **options).strip():
        try:
            return read(typed)
        except ValidationError as error:
            click.echo(f"  {error.errors()[0]['msg'].removeprefix('Value error, ')}")
        except ValueError as error:
            click.echo(f"  {error}")
    return None


def _ask_cameras(answers: Answers, in_env: str | None, folder: Path, env: Mapping[str, str]) -> None:
    if in_env:
        click.echo("Trying the camera that .env names.")
    carried = _tried(in_env, "", folder, env) if in_env else None
    if not (first := carried or _ask_camera(folder, env)):
        return
    cameras = {SOLE_CAMERA: first}
    while len(cameras) < MOST_CAMERAS and click.confirm("Another camera?"):
        if not (another := _ask_camera(folder, env)):
            break
        if len(cameras) == 1 and not carried:  # the one in .env has no table to name it by
            cameras = {_ask_name("A name for the first camera, such as coop", ()): first}
        cameras[_ask_name("A name for the new camera", cameras)] = another
    for name, camera in cameras.items():
        answers.test_frames |= {name: camera.jpeg} if camera.jpeg else {}
        if camera is carried:
            continue
        source = camera.source
        if camera.password:
            own = free_variable(variable_stem(name), {*env, *answers.secrets})
            variable = _SOLE_PASSWORD if len(cameras) == 1 else own
            answers.secrets[variable] = camera.password
            source = source.replace(f"${{{_SOLE_PASSWORD}}}", f"${{{variable}}}", 1)
        if len(cameras) == 1:
            answers.tables["camera"] = {"source": source}
        else:
            answers.tables.setdefault("cameras", {})[name] = {"source": source}


def _ask_name(question: str, taken: Collection[str]) -> str:
    def free(typed: str) -> str:
        if camera_key(typed) in taken:
            raise ValueError("Another camera has that name.")
        return next(iter(Settings(cameras={typed: CameraSettings()}).cameras))

    while not (name := _ask(question, free)):
        click.echo("  With several cameras, each needs a name. Readers of the site will see it.")
    return str(name)


def _ask_camera(folder: Path, env: Mapping[str, str]) -> _TriedCamera | None:
    while source := _ask("Camera: an rtsp:// or http:// address, a YouTube page, usb:0, pi, or a folder"):
        source, password = without_password(source, _SOLE_PASSWORD)
        if Path(source).expanduser().is_dir():
            source = str(Path(source).expanduser().resolve())
        if camera := _tried(source, password, folder, env):
            return camera
    return None


def _tried(source: str, password: str, folder: Path, env: Mapping[str, str]) -> _TriedCamera | None:
    """Shows the camera's picture, or says why there is none and asks. None if it is not to be kept."""
    env = {**env, _SOLE_PASSWORD: password} if password else env
    try:
        jpeg = open_camera(CameraSettings(source=source), env, utc_now, folder).grab().jpeg
    except ValidationError as error:
        click.echo(f"  {error.errors()[0]['msg']}")
        return None
    except WatchbookError as error:
        click.echo(f"  {error}")
        return _TriedCamera(source, password, b"") if click.confirm("Keep this camera anyway?") else None
    click.echo(_preview(jpeg))
    return _TriedCamera(source, password, jpeg)


def _preview(jpeg: bytes) -> str:
    """Two pixels to a character: the upper half block in one colour, on a ground of the other."""
    picture = Image.open(io.BytesIO(jpeg)).convert("RGB")
    width = min(_PREVIEW_COLUMNS, shutil.get_terminal_size().columns - 1)
    rows = max(1, round(width * picture.height / picture.width / 2))
    pixels = picture.resize((width, 2 * rows), Image.Resampling.BOX).tobytes()

    def colour(x: int, y: int) -> tuple[int, int, int]:
        red, green, blue = pixels[3 * (y * width + x) :][:3]
        return red, green, blue

    return "\n".join(
        "".join(click.style("▀", fg=colour(x, 2 * row), bg=colour(x, 2 * row + 1)) for x in range(width))
        for row in range(rows)
    )


def _ask_place(answers: Answers, usual: Mapping[str, Any]) -> None:
    if usual and click.confirm(f"Is the camera at {usual['name']}?", default=True):
        return
    place = {
        "name": _ask("Where it looks, in words (this is public)"),
        "timezone": _ask(
            "Time zone", lambda typed: PlaceSettings(timezone=typed).timezone, PlaceSettings().timezone
        ),
        **(_ask("Latitude and longitude, for sun and weather (never published)", position_in) or {}),
        "country": _ask("Country, for holidays", lambda typed: PlaceSettings(country=typed).country),
    }
    answers.tables["place"] = {key: value for key, value in place.items() if value is not None}


def _ask_models(answers: Answers, env: Mapping[str, str]) -> None:
    keys = hosted_keys()
    usual = choose_models(env)["writer"].partition(":")[0]
    choices = click.Choice(["local", *keys, "ollama", "llama"], case_sensitive=False)
    provider = click.prompt("Local models need no key, but write worst. Whose models", usual, type=choices)
    if provider in ("ollama", "llama"):
        vision = _ask("Its model that can see", lambda typed: model_name(f"{provider}:{typed}"), "default")
        writer = _ask(
            "Its model that writes", lambda typed: model_name(f"{provider}:{typed}"), vision.partition(":")[2]
        )
        answers.tables["models"] = {"vision": vision, "writer": writer, "checker": writer}
        return
    if provider != "local" and keys[provider] not in env and (key := _ask(keys[provider], hide_input=True)):
        answers.secrets[keys[provider]] = key
    answers.tables["models"] = choose_models({**env, **answers.secrets}, provider)
