import re
import shutil
import tomllib

import pytest

from engine.config.presets import PRESETS, PURPOSES, preset_templates
from engine.owner.new_diary import create_diary
from engine.workbench.adopting import adopt
from engine.workbench.variants import Variant


def copies(folder):
    return {path.name: path.read_text() for path in (folder / "prompts").glob("*")}


def test_the_list_has_every_template_and_says_which_are_the_owners(lab):
    assert all(PURPOSES.keys() == preset_templates(preset).keys() for preset in PRESETS)
    lab.edit_prompt("Ask.j2", "{% broken")
    (lab.folder / "prompts/news.j2").write_bytes("café".encode("utf-16"))
    rows = [line.split() for line in lab.run("prompts").stdout.splitlines()[:-2]]
    assert [row[0] for row in rows] == list(PURPOSES)
    assert {name: state for name, state, *_ in rows if state in ("copied", "edited")} == {
        "system.j2": "copied",
        "write.j2": "copied",
        "news.j2": "edited",
        "ask.j2": "edited",
    }


@pytest.mark.parametrize("typed", ["describe", " Describe.J2", "prompts/describe.j2"])
def test_a_copy_is_of_the_diarys_own_preset(lab, typed):
    lab.configure(preset="coop")
    before, coop = copies(lab.folder), preset_templates("coop")
    assert lab.run("prompts", typed, "variety", "describe").stdout.count("Copied") == 2
    assert copies(lab.folder) == before | {name: coop[name] for name in ("describe.j2", "variety.toml")}


def test_a_file_that_is_there_is_kept_and_counts(lab, server, tmp_path):
    lab.edit_prompt("Describe.j2", "Count the hens.")
    before = copies(lab.folder)
    assert "Describe.j2. For a fresh copy" in lab.run("prompts", "describe").stdout
    assert copies(lab.folder) == before
    lab.tell("2025-06-14T09:00")
    assert server.of("describe")[-1].text == "Count the hens."

    (tmp_path / "new/prompts").mkdir(parents=True)
    (tmp_path / "new/prompts/System.j2").write_text("Mine.")
    create_diary(tmp_path / "new", "window", {}, {})
    assert copies(tmp_path / "new") == {"System.j2": "Mine.", "write.j2": before["write.j2"]}


def test_a_mistake_is_named_and_copies_nothing(lab, tmp_path):
    before = copies(lab.folder)
    assert "Did you mean describe.j2?" in lab.run("prompts", "ask", "descibe", fails=True).stderr
    for typed in ("", "../diary.toml", "settings.toml", "x" * 100_000):
        assert len(said := lab.run("prompts", typed, fails=True).stderr) < 200 and "no template" in said
    assert "watchbook init" in lab.run("prompts", "ask", "--diary", tmp_path / "none", fails=True).stderr
    assert copies(lab.folder) == before and not (tmp_path / "none").exists()
    (lab.folder / "prompts/ask.j2").symlink_to("unmounted/ask.j2")
    assert "leads nowhere" in lab.run("prompts", "ask", fails=True).stderr
    assert (lab.folder / "prompts/ask.j2").is_symlink()


def test_a_diary_with_no_templates_is_told_backed_up_branched_and_tuned(lab, server, tmp_path):
    shutil.rmtree(lab.folder / "prompts")
    lab.tell("2025-06-14T09:00")
    lab.run("backup", tmp_path / "backup")
    lab.run("restore", tmp_path / "backup", tmp_path / "restored")
    assert "Copied" in lab.run("prompts", "judge", "--diary", tmp_path / "restored").stdout

    (tmp_path / "describe.j2").write_text("Count the hens.")
    lab.run("branch", "fork", "hens", "--prompt", tmp_path / "describe.j2")
    lab.run("branch", "use", "hens")
    assert copies(lab.folder) == {"describe.j2": "Count the hens."}
    lab.run("branch", "use", "main")
    adopt(lab.folder, Variant("B", {"directions.j2": "Mind the gate."}))
    lab.tell("2025-06-15T09:00")
    assert server.of("describe")[-1].text.startswith("Describe this photo")
    assert "Mind the gate." in server.of("write")[-1].text


def test_each_hint_in_a_new_diary_can_be_uncommented(tmp_path):
    create_diary(tmp_path, "street", {"place": {"timezone": "Europe/Paris", "country": "FR"}}, {})
    typed = re.sub(r"(?m)^# (\w+ = )", r"\1", (tmp_path / "diary.toml").read_text())
    place = tomllib.loads(typed)["place"]
    assert (place["country"], place["latitude"]) == ("FR", 51.48)
