"""Runs every cell of each notebook, with stand-ins for the controls that a person would use."""

import runpy
from datetime import date
from types import SimpleNamespace

import marimo as mo
import pytest

from engine.base.bundled_files import bundled
from engine.cli.notebook import NOTEBOOKS
from engine.workbench import footage, moments, page, travel
from engine.workbench.adopting import history
from engine.workbench.variants import Variant, starting_values
from tests.support.clips import Visit, write_clip
from tests.support.lab import WRITING
from tests.support.model_server import refusal
from tests.support.two_views import LEFT, two_views

HOSTILE = "<img src=x onerror=alert(1)>"


def holding(value):
    return SimpleNamespace(value=value)


PRESSED = holding(True)


@pytest.fixture
def notebook(lab, monkeypatch):
    """Returns all that the notebook shows, as HTML."""
    monkeypatch.setenv("WATCHBOOK_DIARY", str(lab.folder))
    shown = []
    notice = page.notice
    # A cell that stops gives `run` no output, so its message is caught on the way.
    monkeypatch.setattr(page, "notice", lambda *given: shown.append(notice(*given)) or shown[-1])

    def run(name, /, **controls):
        shown.clear()
        outputs, _ = runpy.run_path(str(bundled("notebooks") / f"{name}.py"))["app"].run(controls or None)
        html = "".join(mo.as_html(output).text for output in [*outputs, *shown] if output is not None)
        assert HOSTILE not in html
        return html

    return run


@pytest.fixture
def told(lab, server):
    server.answers["describe"] = lambda call: f"A white van {HOSTILE} is by {call.mark}."
    server.queue("write", f"Title: A van {HOSTILE}\n\nA van {HOSTILE} came by, and it stayed for a while.")
    server.queue("describe", "The ground is bare.")
    lab.tell("2025-06-13T09:00", "2025-06-14T09:00", "2025-06-15T15:00")


def edited(lab, step, **templates):
    start = starting_values(lab.folder, step)
    changes = {f"{name}.j2": text for name, text in templates.items()}
    return {"forms": holding({"A": start, "B": start | changes}), "start": start}


def files(lab):
    found = (
        path for path in lab.folder.rglob("*") if path.is_file() and not path.name.endswith(("-shm", "-wal"))
    )
    return {path: (path.stat().st_mtime_ns, path.stat().st_size) for path in found}


def test_the_notebooks_are_listed(lab):
    paths = sorted(bundled("notebooks").glob("*.py"))
    assert sorted(line.split()[0] for line in lab.run("notebook").stdout.splitlines()) == [
        p.stem for p in paths
    ]


def test_an_empty_diary_or_broken_settings_say_what_to_do(lab, notebook):
    for name in NOTEBOOKS:
        assert ("watchbook observe" if name == "keyframes" else "watchbook replay") in notebook(name), name
    lab.configure(writing={"wrods": 100})
    assert "wrods" in notebook("prompts")


def test_opening_calls_no_model_and_writes_nothing(lab, server, told, notebook):
    lab.run("branch", "rewrite", "other", "--model", "lab:quill")
    lab.configure(providers={"lab": {"tools": False}}, models={"embedding": "lab:meaning"})
    before, calls = files(lab), len(server.calls)
    for name in NOTEBOOKS:
        assert "notice problem" not in notebook(name), name
    assert files(lab) == before and len(server.calls) == calls


def test_frames_whose_images_are_gone_do_not_stop_a_notebook(lab, told, notebook):
    for path in (lab.folder / "media").rglob("*.jpg"):
        path.unlink()
    for name in ("prompts", "replay", "memory"):
        assert "no photo" in notebook(name), name


def test_prompts_runs_adopts_and_goes_back(lab, server, told, notebook):
    server.expect("write", "check")
    forms = edited(lab, "write", write="Be dry at {{ briefing.scenes[0].description }}")
    server.queue("write", refusal(404, "model_not_found"))
    assert "Not tried" in notebook("prompts", run=PRESSED, **forms)
    html = notebook("prompts", run=PRESSED, **forms)
    assert "Scorecard" in html and "came by, and it stayed" in html
    assert "Pair by pair, on 3 moments" in html and "Too few to tell from luck" in html
    assert "Run it again first" not in html
    assert sum("Be dry" in call.text for call in server.of("write")) >= 3

    since = holding(Variant("B", forms["start"] | {"writing.words": 60}))
    assert "Run it again first" in notebook(
        "prompts", run=PRESSED, adopt=holding(False), winner=since, **forms
    )

    winner = holding(Variant("B", forms["forms"].value["B"]))
    assert "Saved write.j2" in notebook("prompts", adopt=PRESSED, winner=winner)
    assert (lab.folder / "prompts/write.j2").read_text().startswith("Be dry")
    notebook("prompts", restore=PRESSED, version=holding(history(lab.folder)[-1]))
    assert starting_values(lab.folder, "write") == forms["start"]


@pytest.mark.parametrize("step", ["reflect", "summary"])
def test_prompts_tunes_the_later_steps_blind(lab, server, told, notebook, step):
    server.expect(step)
    browse = page.browser(*moments.days_told(lab.folder))
    controls = {"browse": browse, "also": holding(""), "blind": holding(True), "step": holding(step)}
    controls["every"] = holding(False)
    forms = edited(lab, step, **{step: starting_values(lab.folder, step)[f"{step}.j2"] + "Be quick."})
    html = notebook("prompts", run=PRESSED, **controls, **forms)
    assert "Pick the best of each" in html and "Published" not in html
    assert sum("Be quick." in call.text for call in server.of(step)) == 3


def test_vision_runs_and_adopts(lab, server, told, notebook):
    server.expect("describe")
    forms = edited(lab, "describe", describe="Count the hens.")
    assert "B · lab:owl" in notebook("vision", run=PRESSED, models=holding("lab:owl"), **forms)
    assert [call.model for call in server.of("describe")[3:]] == ["owl"] * 6
    winner = holding(Variant("B", {"models.vision": "lab:owl"}))
    assert "Saved models.vision" in notebook("vision", adopt=PRESSED, winner=winner)


def test_keyframes_scores_a_clip_and_saves_areas(lab, notebook):
    lab.run("replay", write_clip(lab.footage / "20250614_090000.mp4", 12, [Visit(4, 8)]))
    assert "<b>1</b>regions of activity" in notebook("keyframes")
    areas = {"ignore": [], "masks": [[0, 0, 1, 1]]}
    tuned = footage.with_tuning(footage.saved_settings(lab.folder), areas, sensitivity=2)
    html = notebook("keyframes", save=PRESSED, sliders={}, tuned=tuned)
    assert "<b>0</b>regions of activity" in html and footage.saved_settings(lab.folder) == tuned


def test_only_a_diary_with_several_cameras_is_asked_which(lab, notebook):
    assert "Camera" not in notebook("seeing")
    two_views(lab)
    for name in ("keyframes", "seeing", "vision", "overview"):
        html = notebook(name)
        assert "Camera" in html and "notice problem" not in html, name
    run, drawn = page.choice(["coop", "run"], "Camera", 1), {"ignore": [], "masks": [LEFT]}
    tuned = footage.with_tuning(footage.saved_settings(lab.folder), drawn, "run")
    notebook("keyframes", camera=run, save=PRESSED, sliders={}, tuned=tuned)
    assert footage.areas_of(footage.saved_settings(lab.folder), "run") == drawn


def test_replay_forks_and_compares(lab, told, notebook):
    lab.server.expect(*WRITING)
    at = travel.snapshot(lab.folder, "main", date(2025, 6, 13), 0).at
    fork = travel.Fork("main", at, 2, Variant("what-if", {"models.writer": "lab:quill"}))
    assert "Entries written on what-if: 2" in notebook("replay", run=PRESSED, fork=fork)
    html = notebook("replay")
    assert lab.entries("what-if")[0]["title"] in html and "At the end of the day" in html


def test_memory_searches_and_overview_draws(told, notebook):
    html = notebook("memory", run=PRESSED, query=holding("white van"))
    assert "Entry 3</b>" in html and "a plain match" in html and "white van (2 entries)" in html
    html = notebook("overview")
    assert "<b>unknown</b>spent" in html and "$0.00" not in html
    assert "<b>3</b>entries" in html and all(title in html for title in ("Activity", "Moods", "Latency"))


def test_the_overview_shows_the_failures_of_a_diary_with_no_entries(lab, server, notebook):
    server.answers["describe"] = refusal(404, "model_not_found")
    lab.run("replay", lab.still("2025-06-14T09:00"), fails=None)
    html = notebook("overview")
    assert "<b>0</b>entries" in html and "Why it failed" in html and "<b>0</b>failures" not in html


def test_a_folder_with_no_diary_is_explained_without_flags(notebook, monkeypatch, tmp_path):
    monkeypatch.setenv("WATCHBOOK_DIARY", str(tmp_path))
    for name in NOTEBOOKS:
        html = notebook(name)
        assert "Set WATCHBOOK_DIARY" in html and "--diary" not in html, name
