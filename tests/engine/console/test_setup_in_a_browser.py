from contextlib import closing

import pytest
from playwright.sync_api import expect

from engine.config.settings_file import load_settings
from engine.diary import load_env
from tests.support.console import Served, check_page
from tests.support.lab import TELLING, draw_still
from tests.support.yard import Loopback

PATIENCE = {"timeout": 90_000}


def walk(page, served, server, camera, alerts, look=check_page):
    """From an empty folder to the first entry. `camera` is its address, user and password."""
    button, link = (lambda name, role=role: page.get_by_role(role, name=name) for role in ("button", "link"))
    server.answers["other"] = lambda _: "Good morning."
    page.goto(served.url)
    page.get_by_text("A hen coop").tap()
    look(page)
    button("Make the diary").tap()
    page.get_by_label("Name", exact=True).first.fill("Henrietta")
    page.get_by_label("Looks").first.fill("brown, with a white tail")
    look(page)
    button("Save, and go on").dblclick()

    for label, typed in zip(("The camera’s address", "User", "Password"), camera, strict=True):
        page.get_by_label(label).fill(typed)
    look(page)
    button("Add it").tap()
    expect(page.locator(".canvas")).to_be_visible(**PATIENCE)
    area = page.locator(".canvas").bounding_box()

    def at(x, y):
        return area["x"] + x * area["width"], area["y"] + y * area["height"]

    touch = page.context.new_cdp_session(page)
    for kind, points in (
        ("Start", [at(0.02, 0.02)]),
        ("Move", [at(0.2, 0.3)]),
        ("Move", [at(0.3, 0.4)]),
        ("End", []),
    ):
        touches = [{"x": x, "y": y} for x, y in points]
        touch.send("Input.dispatchTouchEvent", {"type": f"touch{kind}", "touchPoints": touches})
        page.wait_for_timeout(300)  # a finger lifted in motion is a fling, and Chromium swallows the next tap
    button("Black it out").tap()
    expect(button("Remove Mask 1")).to_be_visible()
    page.touchscreen.tap(*at(0.9, 0.9))
    page.touchscreen.tap(*at(0.6, 0.5))
    page.get_by_label("A name for a zone").fill("nest box")
    button("Name it").tap()
    expect(button("Remove Zone: nest box")).to_be_visible()
    look(page)
    link("Go on to the place").tap()

    page.get_by_label("Coordinates").fill("51°28'40.1\"N 0°00'05.3\"W")
    look(page)
    page.context.set_offline(True)
    button("Save, and go on").tap()
    expect(page.get_by_role("alert")).to_contain_text("could not be reached")
    page.context.set_offline(False)
    with (served.folder / "diary.toml").open("a") as file:  # there is no weather service to ask here
        file.write('\n[context]\nweather = "off"\n')
    button("Save, and go on").tap()

    expect(page.locator("#hosted")).to_be_visible()
    look(page)
    own = page.locator("#own")
    own.locator("summary").tap()
    own.get_by_label("Its address").fill(server.url)
    own.get_by_label("A model that can see").fill("eyes-30b")
    own.get_by_label("Who is in each picture").select_option("vision")
    with server.expecting("other", "detect", "keep", "lookout", *TELLING):
        own.get_by_role("button").tap()
        expect(page.get_by_text("They work.")).to_be_visible(**PATIENCE)
        look(page)
        link("Go on to the alerts").tap()
        page.get_by_label("An address for alerts").fill(f"json://{alerts.address}")
        button("Add it").tap()
        expect(page.get_by_text("A test alert was sent")).to_be_visible(**PATIENCE)
        page.get_by_label("Something to be told of").fill("a fox")
        button("Watch").tap()
        expect(button("Remove A fox")).to_be_visible()
        button("Count them then").tap()
        expect(button("Remove Bedtime 20 minutes after sunset")).to_be_visible()
        look(page)
        link("Go on to the cost").tap()
        expect(page.locator(".amount")).to_have_text("Free", **PATIENCE)
        page.get_by_label("The most to spend").fill("$5")
        look(page)
        button("Save, and go on").tap()
        button("Write the first entry").dblclick()
        expect(page.locator("article")).to_be_visible(**PATIENCE)
    look(page)


def test_a_phone_takes_an_empty_folder_to_its_first_entry(tmp_path, chromium, server):
    (folder := tmp_path / "diary").mkdir()
    jpeg, errors = draw_still(tmp_path / "view.jpg", 1).read_bytes(), []
    served = Served(folder)
    served.folder = folder
    with chromium(timezone_id="Europe/Paris") as context, closing(Loopback(lambda: jpeg)) as yard:
        page = context.new_page()
        page.on("pageerror", errors.append)
        try:
            walk(page, served, server, (f"http://{yard.address}/now.jpg", "admin", "p@ss/w#rd"), yard)
            expect(page.get_by_text("Described what it shows.")).to_be_visible()
            page.get_by_role("button", name="Keep these pages").tap()
            expect(page.get_by_text("The running diary serves these pages too.")).to_be_visible()
            page.goto(f"{served.url}/setup")
            check_page(page)
            served.settle()
        finally:
            served.close()
    settings = load_settings(folder, load_env(folder))
    assert (settings.preset, settings.place.timezone, settings.spend.monthly) == ("coop", "Europe/Paris", 5)
    assert settings.camera.masks[0] == pytest.approx((0, 0, 0.3, 0.4), abs=0.01)
    assert settings.camera.zones["nest box"] == pytest.approx((0.6, 0.5, 0.9, 0.9), abs=0.01)
    assert (settings.console.enabled, len(server.of("write")), errors) == (True, 1, [])
    assert yard.alerts[0].startswith("This is a test.")
