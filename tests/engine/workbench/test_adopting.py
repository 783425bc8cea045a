import pytest

from engine.branches.choosing import put_in_files
from engine.config.settings_lock import settings_lock
from engine.diary.recipe import recipe_in_files
from engine.workbench import vision
from engine.workbench.adopting import adopt, history, would_change
from engine.workbench.moments import load_moments
from engine.workbench.trials import run_trial
from engine.workbench.variants import Variant, starting_values
from events.errors import DiaryBusy, WatchbookError


def files(lab):
    return {path: path.read_bytes() for path in lab.folder.rglob("*") if path.suffix in (".j2", ".toml")}


def test_the_next_entry_uses_what_was_adopted_and_history_takes_it_back(lab, server):
    lab.tell("2025-06-14T09:00")
    lab.edit_prompt("Write.j2", "{{ briefing }}\nEdited by hand, and never run.")
    settings = lab.folder / "diary.toml"
    settings.write_text(f"# My own comment\n{settings.read_text()}")
    settings.chmod(0o600)
    entries = lab.entries()
    changes = {
        "write.j2": "{{ briefing }}\r\nBe dry.\r\n",
        "models.writer": "lab:quill",
        "variety.enabled": False,
    }
    variant = Variant("B", starting_values(lab.folder, "write") | changes)
    assert {change.key: change.lines for change in would_change(lab.folder, variant)} == {
        "write.j2": [" {{ briefing }}", "-Edited by hand, and never run.", "+Be dry."],
        "models.writer": ["-lab:pen", "+lab:quill"],
        "variety.enabled": ["-True", "+False"],
    }
    with lab.asking("write", "check"):
        run_trial(lab.folder, "write", load_moments(lab.folder, [1]), [variant])
    adopt(lab.folder, variant)
    assert lab.entries() == entries and "Nothing was changed" in adopt(lab.folder, variant)
    assert settings.read_text().startswith("# My own comment") and settings.stat().st_mode & 0o777 == 0o600
    lab.tell("2025-06-15T09:00")
    assert server.of("write")[-1].model == "quill" and server.of("write")[-1].text.endswith("\nBe dry.")

    adopted, by_hand, first = history(lab.folder)
    assert "write.j2, models.writer" in adopted.label and "the first version" in first.label
    adopt(lab.folder, by_hand)
    lab.tell("2025-06-16T09:00")
    assert server.of("write")[-1].model == "pen" and server.of("write")[-1].text.endswith("never run.")


def test_a_vision_prompt_and_model_are_adopted(lab, server):
    lab.tell("2025-06-13T09:00")
    variant = Variant("B", {"describe.j2": "Count the hens.", "models.vision": "lab:owl"})
    (offer,) = vision.offered_frames(lab.folder, vision.days_seen(lab.folder)[1], 0)
    with lab.asking("describe"):
        vision.run_trial(lab.folder, vision.load_frames(lab.folder, [offer.id]), [variant])
    said = adopt(lab.folder, variant)
    lab.tell("2025-06-14T09:00")
    assert (server.of("describe")[2].model, server.of("describe")[2].text) == (
        "owl",
        "Count the hens.",
    ) and "was lab:eyes" in said


@pytest.mark.parametrize(
    ("values", "complaint"),
    [
        *(
            ({name: "{{ oops }}"}, name)
            for name in ("write.j2", "digest.j2", "reflect.j2", "summary.j2", "describe.j2")
        ),
        ({"write.j2": "Be dry."}, "would not be told what the camera saw"),
        ({"models.writer": "lba:pen"}, 'Did you mean "lab"'),
        *(
            ({f"models.{role}": "lab:pne"}, "lab:pne has never answered")
            for role in ("writer", "summary", "vision")
        ),
        ({"models.summary": "groq:any"}, "needs a key"),
    ],
)
def test_what_would_stop_the_engine_is_not_adopted(lab, values, complaint):
    before = files(lab)
    with pytest.raises(WatchbookError, match=complaint):
        adopt(lab.folder, Variant("A", values))
    assert files(lab) == before and not history(lab.folder)


def test_what_was_changed_since_the_page_opened_is_not_overwritten(lab):
    start = starting_values(lab.folder, "write")
    lab.configure(writing={"words": 77})
    lab.edit_prompt("write.j2", "{{ briefing }} By hand.")
    before = files(lab)
    with pytest.raises(WatchbookError, match=r"after this page was opened: write\.j2\."):
        adopt(lab.folder, Variant("B", start | {"write.j2": "{{ briefing }} Be dry."}), start)
    assert files(lab) == before
    adopt(lab.folder, Variant("B", start | {"narrator.persona": "Dry."}), start)
    changed = {"narrator.persona": "Dry.", "writing.words": 77, "write.j2": "{{ briefing }} By hand."}
    assert starting_values(lab.folder, "write") == start | changed


def test_a_recipe_is_written_under_the_lock_and_never_over_a_newer_one(lab, monkeypatch):
    monkeypatch.setattr("engine.config.settings_lock._PATIENCE", 0)
    with lab.open() as diary:
        today = recipe_in_files(diary)
        wanted = Variant("B", {"writing.words": 60, "write.j2": "{{ briefing }}"}).applied_to(today)
        with settings_lock(lab.folder), pytest.raises(DiaryBusy):
            put_in_files(diary, today, wanted)
        lab.configure(writing={"words": 77})
        before = files(lab)
        with pytest.raises(WatchbookError, match="changed elsewhere"):
            put_in_files(diary, today, wanted)
    assert files(lab) == before
