"""The cameras, each one's picture, and the masks and zones that are drawn on it."""

import json
from collections.abc import Mapping
from functools import partial
from typing import Any
from urllib.parse import quote

from starlette.responses import Response

from engine.base.variables import VARIABLE
from engine.config.settings import Settings
from engine.console.asking import Asked, Done, Shown, Way, act
from engine.console.jobs import Job
from engine.console.pages.pictures import jpeg_response
from engine.console.pages.setup.steps import mark_of, require_unchanged, step
from engine.exchange.publishing import refresh_site
from engine.owner.configuring import CHANGED_ELSEWHERE, SettingsEdit, editing, is_overridden
from engine.owner.setting_up import cameras
from engine.owner.setting_up.trials import grab_picture
from engine.pipeline.live.reloading import open_live
from events.errors import WatchbookError
from events.frames import Frames, cameras_in
from events.masks import Box, masked

CAMERA = "camera"  # the lane
_NO_CAMERA = "There is no such camera any more."


def _mark(settings: Settings, env: Mapping[str, str], name: str) -> str:
    """Of where the camera's pictures come from."""
    if not (camera := settings.all_cameras.get(name)):
        raise WatchbookError(_NO_CAMERA)
    return mark_of(name, camera.source, [env.get(each) for each in VARIABLE.findall(camera.source)])


def _look(asked: Asked, name: str) -> Job | None:
    return asked.jobs.get(CAMERA, _mark(asked.diary.settings, asked.diary.env, name))


def _latest(asked: Asked, name: str) -> Any:
    return Frames(asked.diary.log).of(name).well_dated().stored().latest("id, width, height")


def _picture_of(asked: Asked, name: str) -> dict[str, Any] | None:
    """The one just taken, or else the diary's latest. Its address changes with its masks."""
    version = mark_of(asked.diary.masks().of(name), (job := _look(asked, name)) and job.ended_at)
    if job and job.result:
        address = f"/pictures/camera?camera={quote(name)}&v={version}"
        return {"address": address, "width": job.result[1], "height": job.result[2]}
    row = _latest(asked, name)
    return row and {**row, "address": f"/pictures/frames/{row['id']}?v={version}"}


def _about(asked: Asked, name: str) -> dict[str, Any]:
    diary = asked.diary
    picture, camera = _picture_of(asked, name), diary.settings.all_cameras[name]
    return {
        "name": name,
        "title": diary.settings.view_of(name),
        "view": camera.view,
        "is_on": bool(camera.source),
        "source": cameras.source_in_words(camera.source, diary.env, diary.folder),
        "overridden": [each for each in VARIABLE.findall(camera.source) if is_overridden(each)],
        "picture": picture,
        "masks": diary.settings.masks.of(name),
        "shared": [box for box in diary.settings.privacy.masks if box not in camera.masks],
        "zones": camera.zones,
        "seen": _mark(diary.settings, diary.env, name),
    }


def _list_page(asked: Asked) -> Shown:
    settings = asked.diary.settings
    shown = [name for name, each in settings.all_cameras.items() if each.source or _latest(asked, name)]
    listed = [_about(asked, name) for name in shown]
    return step("cameras", cameras=listed, is_first=cameras.is_first_camera(settings))


def _page(asked: Asked) -> Shown:
    name = asked.text("camera")
    return step("cameras", "camera", job=_look(asked, name), camera=_about(asked, name))


def _picture(asked: Asked) -> Response:
    if not ((job := _look(asked, name := asked.text("camera"))) and job.result):
        raise WatchbookError("That camera has no picture yet.")
    return jpeg_response(masked(job.result[0], asked.diary.masks().of(name)))


def _to_camera(name: str, message: str = "") -> Done:
    return Done(f"/setup/camera?camera={quote(name)}", message)


def _take_picture(asked: Asked, name: str = "") -> Done:
    name = name or asked.text("camera")
    with open_live(asked.folder, read_only=True) as diary:  # as it is after any change
        asked.jobs.start(CAMERA, _mark(diary.settings, diary.env, name), partial(grab_picture, name))
    return _to_camera(name)


def _login(asked: Asked) -> tuple[str, str, str]:
    return asked.text("address"), asked.text("user"), asked.values.get("password", [""])[-1]


def _as_shown(asked: Asked, edit: SettingsEdit) -> str:
    require_unchanged(asked, _mark(edit.settings, edit.env, name := asked.text("camera")))
    return name


def _add(asked: Asked) -> Done:
    with editing(asked.folder) as edit:
        name = cameras.add_camera(edit, asked.text("view"), _login(asked), cameras_in(asked.diary.log))
    return _take_picture(asked, name)


def _change(asked: Asked) -> Done:
    with editing(asked.folder) as edit:
        held = edit.settings.all_cameras[name := _as_shown(asked, edit)].view
        if held != asked.text("was"):
            raise WatchbookError(CHANGED_ELSEWHERE)
        cameras.change_camera(edit, name, asked.text("view"), _login(asked))
    return _take_picture(asked) if any(_login(asked)) else _to_camera(name, "Saved.")


def _remove(asked: Asked) -> Done:
    with editing(asked.folder) as edit:
        cameras.remove_camera(edit, _as_shown(asked, edit), cameras_in(asked.diary.log))
    return Done("/setup/cameras", "That camera is no longer watched. Whatever it saw stays in the diary.")


def _drawn(asked: Asked) -> Box:
    try:
        edges = (
            asked.text(edge).replace(",", ".").rstrip("% ") for edge in ("left", "top", "right", "bottom")
        )
        left, top, right, bottom = (round(float(edge) / 100, 4) for edge in edges)
    except ValueError:
        raise WatchbookError("Draw an area on the picture first, or type its four edges.") from None
    if not (0 <= left < right <= 1 and 0 <= top < bottom <= 1):
        raise WatchbookError("Edges run from 0 to 100, with left less than right and top less than bottom.")
    return left, top, right, bottom


def _draw(asked: Asked) -> Done:
    with editing(asked.folder) as edit:
        name = _as_shown(asked, edit)
        if asked.text("as") == "zone":
            cameras.add_zone(edit, name, asked.text("zone"), _drawn(asked))
        else:
            cameras.add_mask(edit, name, _drawn(asked))
            asked.chores.append(refresh_site)
    return _to_camera(name)


def _rub_out(asked: Asked) -> Done:
    with editing(asked.folder) as edit:
        name, zone = _as_shown(asked, edit), asked.text("zone")
        areas = [*edit.settings.masks.of(name), *edit.settings.all_cameras[name].zones.values()]
        if not (box := next((each for each in areas if json.dumps(each) == asked.text("box")), None)):
            raise WatchbookError(CHANGED_ELSEWHERE)
        if zone:
            cameras.remove_zone(edit, name, zone, box)
        else:
            cameras.remove_mask(edit, name, box)
    return _to_camera(name)


WAYS = [
    Way("/setup/cameras", _list_page),
    act("/setup/cameras", _add),
    Way("/setup/camera", _page),
    Way("/pictures/camera", _picture),
    act("/setup/camera", _change),
    act("/setup/camera/picture", _take_picture),
    act("/setup/camera/remove", _remove),
    act("/setup/camera/draw", _draw),
    act("/setup/camera/rub-out", _rub_out),
]
