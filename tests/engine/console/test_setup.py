import io
import re
from contextlib import closing
from types import SimpleNamespace

import pytest
from PIL import Image

from engine.config.presets import preset_templates
from engine.config.settings_file import load_settings
from engine.console.pages.setup.steps import STEPS, step
from engine.diary import load_env
from engine.owner.care.doctor import examine
from engine.owner.configuring import save_secrets
from tests.support.lab import draw_still
from tests.support.streams import free_port
from tests.support.yard import Loopback

MAIN = "/setup/camera?camera=main"
CORNER = {"left": "0", "top": "0", "right": "50", "bottom": "50"}


def seen(served, path):
    return re.search('name="seen" value="(\\w*)"', served.get(path).text)[1]


def settings_of(lab):
    return load_settings(lab.folder, load_env(lab.folder))


def files_of(lab):
    return [(lab.folder / name).read_text() for name in ("diary.toml", ".env")]


def all_pages(served):
    answers = [served.get(path) for path in ("/setup", MAIN, *(f"/setup/{s}" for s in STEPS if s != "cost"))]
    assert {answer.status_code for answer in answers} == {200}
    return "".join(answer.text for answer in answers)


@pytest.fixture
def no_jobs(served, monkeypatch):
    monkeypatch.setattr(served.console.jobs, "start", lambda *_: None)


def test_a_picture_is_shown_under_its_masks_and_one_added_meanwhile_survives(lab, served, tmp_path):
    jpeg = draw_still(tmp_path / "view.jpg", 1).read_bytes()
    with closing(Loopback(lambda: jpeg)) as yard:
        served.post("/setup/cameras", address=f"http://{yard.address}/now.jpg")
        served.settle("camera")
    form = {"camera": "main", "seen": seen(served, MAIN)}
    with (lab.folder / "diary.toml").open("a") as file:
        file.write("masks = [[0.8, 0.8, 1, 1]]  # by hand\n")
    served.post("/setup/camera/draw", **form, **CORNER)

    def brightness():
        picture = Image.open(io.BytesIO(served.get("/pictures/camera?camera=main").content)).convert("L")
        return [picture.getpixel(point) > 10 for point in ((20, 20), (150, 85), (140, 10))]

    assert brightness() == [False, False, True]
    assert "# by hand" in files_of(lab)[0]
    served.post("/setup/camera/rub-out", **form, box="[0.0, 0.0, 0.5, 0.5]")
    assert brightness() == [True, False, True]
    assert "elsewhere" in served.post("/setup/camera/rub-out", **form, box="[0.0, 0.0, 0.5, 0.5]", status=409)
    for edges in ({"left": "60"}, {"top": "nan"}, {"right": ""}):
        served.post("/setup/camera/draw", **form, **CORNER | edges, status=409)


@pytest.mark.parametrize(
    ("path", "page", "fields", "meanwhile"),
    [
        ("/setup/diary", "", {"preset": "coop"}, {"site": {"title": "Mine"}}),
        ("/setup/place", "", {"timezone": "UTC"}, {"place": {"name": "Kew"}}),
        ("/setup/models", "", {"provider": "groq", "key": "k"}, {"models": {"writer": "lab:quill"}}),
        ("/setup/camera/remove", MAIN, {"camera": "main"}, {"camera": {"source": "usb:1"}}),
        ("/setup/alerts/remove", "/setup/alerts", {}, {"alerts": {"watch_for": ["a rat"]}}),
    ],
)
def test_a_stale_page_overwrites_nothing(lab, served, path, page, fields, meanwhile):
    lab.configure(camera={"source": "usb:0"}, alerts={"watch_for": ["a fox", "a rat"]})
    mark = seen(served, page or path)
    lab.configure(**meanwhile)
    before = files_of(lab)
    assert "changed elsewhere" in served.post(path, seen=mark, **fields, status=409)
    assert files_of(lab) == before


@pytest.mark.parametrize(
    "login",
    [
        {"address": "rtsp://cam.invalid/live", "user": "me", "password": "hunter2/#@"},
        {"address": "rtsp://me:hunter2@x@cam.invalid/live"},
        {"address": "http://cam.invalid/snap.cgi?user=me&password=hunter2"},
        {"address": "rtsps://cam.invalid:7441/hunter2AbCdEf0123"},
    ],
)
def test_secrets_go_to_env_and_are_never_read_back(lab, served, no_jobs, login):
    served.post("/setup/cameras", **login)
    served.post("/setup/alerts", address="ntfy://hunter2-topic")
    served.post("/setup/models", seen=seen(served, "/setup/models"), provider="groq", key="gsk_hunter2")
    toml, env = files_of(lab)
    assert (env.count("hunter2"), "hunter2" in toml + all_pages(served)) == (3, False)
    assert "at cam.invalid" in served.text(MAIN)
    served.post("/setup/camera/remove", camera="main", seen=seen(served, MAIN))
    served.post("/setup/alerts/remove", seen=seen(served, "/setup/alerts"))
    assert files_of(lab)[1].count("hunter2") == 1


def test_secrets_already_in_the_settings_are_not_shown_even_when_they_fail(lab, served):
    dead = f"127.0.0.1:{free_port()}"
    lab.configure(
        camera={"source": f"http://me:hunter2@{dead}/hunter2x?t=hunter2y", "timeout": 2},
        alerts={"urls": [f"json://me:hunter2@{dead}/hunter2z"]},
    )
    served.post("/setup/camera/picture", camera="main")
    served.post("/setup/alerts/test")
    served.settle("camera", "alerts")
    pages = all_pages(served)
    assert "gave no picture" in pages
    assert "did not take the message" in pages
    assert "hunter2" not in pages


def test_a_new_camera_address_gets_no_stored_password(lab, served, no_jobs):
    served.post("/setup/cameras", address="rtsp://old.invalid/live", user="me", password="first")
    served.post("/setup/camera", camera="main", seen=seen(served, MAIN), password="second")
    assert settings_of(lab).camera.source == "rtsp://me:${CAMERA_PASSWORD_2}@old.invalid/live"
    served.post("/setup/camera", camera="main", seen=seen(served, MAIN), address="rtsp://new.invalid/live")
    assert settings_of(lab).camera.source == "rtsp://new.invalid/live"
    assert not re.search("first|second", files_of(lab)[1])


def test_a_new_server_gets_no_stored_key(lab, served, server):
    save_secrets(lab.folder, dict.fromkeys(["OLD_KEY", "SERVER_API_KEY", "OPENAI_API_KEY"], "hunter2"))
    old = {"base_url": "http://old.invalid/v1", "api_key_env": "OLD_KEY", "headers": {"X-Key": "${OLD_KEY}"}}
    lab.configure(providers={"server": old})
    server.answers["other"] = lambda _: "Good morning."
    for key in ("", "fresh-key"):
        with server.expecting("describe", "other"):
            fields = {
                "provider": "server",
                "address": server.url.removesuffix("/v1"),
                "vision": "eyes",
                "key": key,
            }
            served.post("/setup/models", seen=seen(served, "/setup/models"), **fields)
            served.settle("models")
        assert "They work." in served.text("/setup/models")
    assert "hunter2" not in "".join(str(call.headers) for call in server.calls)
    assert server.calls[-1].headers["authorization"] == "Bearer fresh-key"


@pytest.mark.parametrize(
    ("path", "fields"),
    [
        ("cameras", {"address": "http://cam.invalid/?k=${GROQ_API_KEY}"}),
        ("cameras", {"address": "${CAMERA_SECRET_ADDRESS}"}),
        ("cameras", {"address": "rtsp://cam.invalid", "user": "me", "password": "${GROQ_API_KEY}"}),
        ("cameras", {"address": "rtsp://cam.invalid", "user": "me", "password": "x\nHUGO_SITE_PATH=y"}),
        ("cameras", {"address": "rtsp://me:p@ss/word@cam.invalid/live"}),
        ("cameras", {"address": "192.168.1.20/live"}),
        ("alerts", {"address": "json://hook.invalid/${GROQ_API_KEY}"}),
        ("alerts", {"address": "macosx://_"}),
        ("alerts", {"address": "ntfy://topic,dbus://"}),
        ("alerts", {"address": "discord://1/2?%74emplate=.env"}),
        ("models", {"provider": "groq", "key": "${OPENAI_API_KEY}"}),
        ("models", {"provider": "server", "address": "http://me:key@lab.invalid", "vision": "eyes"}),
        ("models", {"provider": "mine", "key": "key"}),
    ],
)
def test_what_names_a_variable_or_starts_a_program_is_refused(lab, served, no_jobs, path, fields):
    before = files_of(lab)
    served.post(f"/setup/{path}", seen=seen(served, "/setup/models"), **fields, status=409)
    assert files_of(lab) == before


def test_only_the_catalogues_models_are_ever_loaded_here(lab, served, no_jobs, monkeypatch):
    monkeypatch.setattr("engine.models.local.extra.missing", lambda _: [])
    assert "They download 5.9 GB" in served.text("/setup/models")
    for provider in ("local", "ollama"):
        served.post(
            "/setup/models", seen=seen(served, "/setup/models"), provider=provider, vision="local:own/code"
        )
        assert not any(str(name).startswith("local:own") for _, name in settings_of(lab).models)
    assert not settings_of(lab).models.has_embedded


def test_a_key_in_the_environment_is_said_to_come_first(served, no_jobs, monkeypatch):
    monkeypatch.setenv("GROQ_API_KEY", "from-outside")
    assert "GROQ_API_KEY is set in this computer’s environment" in served.text("/setup/models")
    fields = {"seen": seen(served, "/setup/models"), "provider": "groq"}
    assert "comes before" in served.post("/setup/models", **fields, key="typed", status=409)
    assert "groq:" in served.post("/setup/models", **fields)


def test_a_removed_camera_keeps_the_masks_that_cover_its_pictures(lab, served):
    lab.tell("2025-06-01T09:00")
    lab.configure(camera={"source": "usb:0", "masks": [[0, 0, 0.5, 0.5]]})
    assert "switched off" in served.post("/setup/camera/remove", camera="main", seen=seen(served, MAIN))
    assert (settings_of(lab).has_source, settings_of(lab).masks.of("main")) == (False, ((0, 0, 0.5, 0.5),))


def test_another_kind_keeps_edited_prompts_and_subjects_are_named_all_or_none(lab, served, no_jobs):
    lab.edit_prompt("system.j2", "Mine.")
    lab.run("prompts", "describe")
    served.post("/setup/diary", seen=seen(served, "/setup/diary"), preset="coop", title="<b>Hens")
    prompts = [(lab.folder / "prompts" / name).read_text() for name in ("system.j2", "describe.j2")]
    assert prompts == ["Mine.", preset_templates("coop")["describe.j2"]]
    assert "<b>Hens" not in all_pages(served)
    assert "Bea looks like" in served.post(
        "/setup/subjects", name=["Ada", "Bea"], looks=["red", ""], status=409
    )
    served.post("/setup/subjects", name=["Ada", "", ""], looks=["red", "white", ""])
    assert len(lab.json("subject", "list")) == 2


@pytest.mark.parametrize(
    ("called", "has_frames", "name"),
    [("The Coop", False, "coop"), ("Mum’s hens", False, "main"), ("coop", True, "main")],
)
def test_a_first_camera_takes_its_name_unless_frames_belong_to_it(
    lab, served, no_jobs, called, has_frames, name
):
    if has_frames:
        lab.tell("2025-06-01T09:00")
    served.post("/setup/cameras", address="rtsp://one.invalid/live", view=called)
    assert list(settings_of(lab).all_cameras) == [name]
    assert called in settings_of(lab).all_cameras[name].view


def test_a_roll_call_is_added_and_removed_and_does_not_stop_a_second_camera(lab, served, no_jobs):
    lab.configure(
        preset="coop",
        camera={"source": "usb:0"},
        models={"detector": "vision"},
        roll_calls={"Bedtime": {"at": "21:00"}},
    )
    served.post("/setup/cameras", address="usb:1", view="run")
    path = "/setup/alerts/roll-call"
    for at, camera, words in (
        ("dusk", "run", "needs your coordinates"),
        ("soon", "run", "Type a time"),
        ("9 pm", "main", "already"),
        ("22:00", "barn", "elsewhere"),
    ):
        assert words in served.post(path, at=at, camera=camera, status=409)
    assert "Bedtime 2 at 22:30, in the run" in served.post(path, at="10.30 pm", camera="run")
    assert [each.camera for each in settings_of(lab).roll_calls.values()] == ["main", "run"]
    served.post(f"{path}/remove", seen=(mark := seen(served, "/setup/alerts")))
    assert list(settings_of(lab).roll_calls) == ["bedtime 2"] and "counting at 22:30" in served.text("/setup")
    served.post(f"{path}/remove", seen=mark, status=409)


def test_each_cap_is_said_and_so_is_a_model_that_it_cannot_count(lab, served):
    assert "There is no cap" in served.text("/setup")
    lab.configure(spend={"daily": 0.5})
    assert "At most $0.50 a day" in served.text("/setup")
    said = served.post("/setup/cost", seen=seen(served, "/setup/cost"), cap="5")
    assert "At most $0.50 a day and $5.00 a month. It cannot count lab:eyes or lab:pen" in said


def test_a_watched_folder_is_said_to_alert_late(lab, served, tmp_path):
    cameras = {"coop": {"source": str(tmp_path)}, "run": {"source": "usb:0"}}
    lab.configure(cameras=cameras, alerts={"watch_for": [{"what": "a fox", "cameras": "run"}]})
    assert "finished each file" not in served.text("/setup/alerts")
    lab.configure(alerts={"watch_for": ["a fox"], "urls": ["json://127.0.0.1"]})
    with lab.open() as diary:
        (found,) = examine(diary, "watch")
    for said in (found.detail, served.text("/setup/alerts")):
        assert "A folder is watched for the coop, so" in said


def test_a_refused_login_names_no_setting_that_the_page_lacks():
    job = SimpleNamespace(
        failure="Check the user and password in `source` under [cameras.run].", is_over=True
    )
    assert step("cameras", job=job).values["failure"] == "Check the user and password."


def test_the_last_step_says_how_to_let_a_phone_in_until_one_can(lab, served):
    lab.tell("2025-06-01T09:00")
    assert "WATCHBOOK_PASSWORD" in served.text("/setup/entry")
    lab.configure(console={"url": served.url})
    assert "WATCHBOOK_PASSWORD" not in served.text("/setup/entry")
