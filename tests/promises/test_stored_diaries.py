"""A diary from each release. If these fail, mend the code or add a migration: never the fixture."""

import shutil
import tomllib

import pytest

from events.schema import FORMAT
from tests.promises.readings import FIXTURES, differences, readings, recorded_readings
from tests.support.checking import with_checker


@pytest.fixture(params=FIXTURES, ids=lambda fixture: fixture.name)
def fixture(request):
    return request.param


@pytest.fixture
def old(fixture, lab):
    shutil.copytree(fixture, lab.folder, dirs_exist_ok=True)
    providers, lab.settings = (
        lab.settings["providers"],
        tomllib.loads((lab.folder / "diary.toml").read_text()),
    )
    lab.configure(providers=providers)
    return lab


def test_each_format_has_a_diary():
    assert {int(fixture.name.split("-")[1]) for fixture in FIXTURES} == set(range(1, FORMAT + 1))


@pytest.mark.parametrize("first", ["verify", "rebuild"])
def test_it_opens_whole(fixture, old, first):
    old.run(first)
    assert list(differences(recorded_readings(fixture), readings(old))) == []
    assert old.json("verify")["faults"] == [] and old.server.calls == []


def test_it_carries_on_with_its_own_prompts_memory_and_roster(old, server):
    with_checker(old)
    before = old.entries()
    old.run(
        "replay", old.still("2025-06-10T09:00"), "--camera", next(iter(old.settings.get("cameras", ["main"])))
    )
    *earlier, new = old.entries()
    assert earlier == before and new["number"] > max(entry["number"] for entry in before)
    assert "Pearl" in server.of("write")[0].text and "A fox sits" in server.of("write")[0].text
    assert old.json("verify")["faults"] == []


def test_its_past_can_be_told_again_from_recorded_settings_and_templates(old):
    with_checker(old)
    old.run("branch", "rewrite", "drier", "--parent", "dry", "--from", "2025-06-02")
    assert [entry["number"] for entry in old.entries("drier")] == [
        entry["number"] for entry in old.entries("dry")
    ]
    assert old.entries("drier")[-1]["model"] == "lab:quill"


@pytest.mark.parametrize("fixture", FIXTURES[1:2], ids=lambda fixture: fixture.name)
def test_its_lessons_and_zones_hold_for_new_footage(old, server):
    with_checker(old)
    old.run("replay", old.still("2025-06-10T09:00"), "--camera", "coop")
    assert '"egg"' in server.of("detect")[0].text
    assert [visit["zones"] for visit in old.json("visits", "--from", "2025-06-10")] == [["nest box"]]
