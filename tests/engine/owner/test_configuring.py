import pytest

from engine.config.settings_file import load_settings
from engine.diary import load_env
from engine.owner.configuring import editing, save_secrets
from engine.owner.setting_up import alerts, cameras
from engine.owner.setting_up.place import position_in
from events.errors import WatchbookError

BOX = (0.5, 0.5, 1.0, 1.0)
TYPED = """# Our hens
[site]
title = "Old"  # as on the gate

[cameras."Hen Run"]
source = "usb:0"
masks = [
    [0, 0, 0.2, 0.2],  # next door
]

# Last of all
[alerts]
watch_for = "a fox"
"""


def test_a_change_keeps_comments_and_order(tmp_path):
    (path := tmp_path / "diary.toml").write_text(TYPED)
    with editing(tmp_path) as edit:
        edit.set(("site", "title"), "New")
        cameras.add_mask(edit, "hen run", BOX)
        alerts.add_wish(edit, "a rat")
    assert path.read_text() == (
        TYPED.replace("Old", "New")
        .replace("door\n", "door\n    [0.5, 0.5, 1.0, 1.0],\n")
        .replace('"a fox"', '["a fox", "a rat"]')
    )


@pytest.mark.parametrize(
    "typed",
    [
        "",
        'camera.source = "pi"\ncamera.zones.gate = [0, 0, 1, 1]\nalerts.watch_for = { what = "a fox" }',
        'camera = { source = "pi" }\nalerts = { watch_for = ["a fox"] }',
        '[camera]\nsource = "pi"\n[[alerts.watch_for]]\nwhat = "a fox"\n[camera.zones]\ngate = [0, 0, 1, 1]',
        '[cameras.main]\r\nsource = "pi"\r\n[site]\r\n[cameras.shed]\r\nsource = "usb:1"\r\n',
    ],
)
def test_it_does_not_matter_how_the_file_is_laid_out(tmp_path, typed):
    (tmp_path / "diary.toml").write_text(typed)
    before = load_settings(tmp_path, {})
    with editing(tmp_path) as edit:
        cameras.add_mask(edit, "main", BOX)
        cameras.add_zone(edit, "main", 'St. Mary\'s "box"', BOX)
        alerts.add_wish(edit, "a rat")
    settings = load_settings(tmp_path, {})
    assert settings.masks.of("main") == (BOX,)
    assert settings.zones["main"] == {**before.zones.get("main", {}), 'St. Mary\'s "box"': BOX}
    with editing(tmp_path) as edit:
        cameras.remove_mask(edit, "main", BOX)
        cameras.remove_zone(edit, "main", 'St. Mary\'s "box"', BOX)
        edit.drop(alerts.WISHES, len(before.alerts.watch_for))
    assert load_settings(tmp_path, {}).model_dump() == before.model_dump()


def test_nothing_is_written_if_it_is_invalid_or_an_editor_saved_meanwhile(tmp_path):
    (path := tmp_path / "diary.toml").write_text(TYPED)
    with pytest.raises(WatchbookError, match=r"^place.timezone: unknown"), editing(tmp_path) as edit:
        edit.keep_secret("SOME_KEY", "secret")
        edit.set(("place", "timezone"), "Nowhere")
    assert path.read_text() == TYPED
    with pytest.raises(WatchbookError, match="changed elsewhere"), editing(tmp_path) as edit:
        edit.set(("site", "title"), "New")
        path.write_text(TYPED + "# later\n")
    assert (path.read_text(), (tmp_path / ".env").exists()) == (TYPED + "# later\n", False)


@pytest.mark.parametrize(
    "key", ["mcp.x.command", "hugo.site", "deploy.destination", "camera.cookies", "cameras.x", "console.host"]
)
def test_only_the_listed_keys_can_be_set(tmp_path, key):
    (tmp_path / "diary.toml").write_text("")
    with pytest.raises(WatchbookError, match="can be set only in"), editing(tmp_path) as edit:
        edit.set(key.split("."), "x")


@pytest.mark.parametrize("secret", ["it's", 'a"b #c', "a\\nb\\'c", "${OTHER}", " é ", "ends\\"])
def test_a_secret_is_kept_exactly_and_privately_among_the_other_lines(tmp_path, secret):
    (path := tmp_path / ".env").write_text("# mine\nexport a_key=old\n\nOTHER=kept  # too")
    save_secrets(tmp_path, {"A_KEY": secret})
    save_secrets(tmp_path, {"B_KEY": "later"})
    assert [load_env(tmp_path)[name] for name in ("A_KEY", "OTHER", "B_KEY")] == [secret, "kept", "later"]
    assert path.read_text().startswith("# mine\n\nOTHER=kept  # too\nA_KEY=")
    assert path.stat().st_mode & 0o777 == 0o600
    with pytest.raises(WatchbookError, match="line break"):
        save_secrets(tmp_path, {"A_KEY": "x\nDEPLOY_DESTINATION=y"})


@pytest.mark.parametrize(
    "typed",
    [
        "51.5, -0.25",
        "(51.5,−0.25)",
        "51.5° N, 0.25° W",
        "51°30'00.0\"N 0°15'00.0\"W",
        "51° 30′ n, 0° 15′ w",
        "51,5; -0,25",
        "51,5, -0,25",
        "https://www.google.com/maps/place/Kew/@51.5,-0.25,17z/data=x",
        "https://www.openstreetmap.org/#map=17/51.5/-0.25",
        "https://maps.apple.com/?ll=51.5%2C-0.25&q=Kew",
    ],
)
def test_coordinates_are_read_as_maps_give_them(typed):
    assert position_in(typed) == {"latitude": 51.5, "longitude": -0.25}


@pytest.mark.parametrize("typed", ["51.5", "51,48", "0.25 W, 51.5 N", "95, 0", "51°70' 0", "Kew"])
def test_unclear_coordinates_are_refused(typed):
    with pytest.raises(ValueError, match=r"(?i)latitude|minutes"):
        position_in(typed)
