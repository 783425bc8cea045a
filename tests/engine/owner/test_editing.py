"""An edit is a revision that is the owner's, and no model takes it back."""

import shutil

import pytest

from engine.branches.scorecard import samples_of
from engine.memory.recall import Recall
from engine.owner import holding
from engine.owner.editing import edit_entry, title_and_body
from events.errors import WatchbookError
from events.journal import held_entries
from events.story import Story
from events.times import BEGINNING, END
from tests.support.coop import request
from tests.support.rebuilding import rebuilding_changes_nothing  # noqa: F401

MODELS = "Title: Over the fence\n\nI thought about a wheelbarrow. It was a slow sort of thought."
OWNERS = "My own title\n\nIt was really a pheasant."
POST = "---\ndate: 2025-05-02T12:00:00Z\ntitle: Old news\nmood: glad\n---\nA wheelbarrow stood there.\n"


def edit(lab, number, text=OWNERS, *options, fails=False):
    (path := lab.folder / "mine.txt").write_text(text)
    return lab.run("edit", number, "--file", path, *options, fails=fails)


def published(lab):
    files = (
        path for path in (lab.folder / "site").rglob("*") if path.suffix in (".html", ".xml", ".js", ".txt")
    )
    return "".join(path.read_text() for path in files)


def said(lab, query):
    with lab.open(read_only=True) as diary:
        return [memory.said for memory in Recall(diary, Story(diary.log), diary.settings.memory).query(query)]


def test_the_text_is_the_owners_everywhere_and_the_old_one_is_gone(lab, server):
    lab.configure(site={"url": "https://example.org/"})
    server.queue("write", MODELS)
    lab.tell("2025-06-02T09:00", "2025-06-02T09:02")
    lab.run("publish")
    (before,) = lab.entries()
    assert "wheelbarrow" in published(lab) and said(lab, "wheelbarrow") and before["mood"]
    edit(lab, 1)
    changes = {
        "title": "My own title",
        "text": "It was really a pheasant.",
        "revision": 2,
        "checked": "owner",
    }
    assert lab.entries() == [before | changes | {"model": None, "edited_by_owner": True}]
    site = published(lab)
    assert "in the owner’s words" in site and "(a model)" not in site and "wheelbarrow" not in site
    assert "Revision 2, by the owner." in lab.run("why", 1).stdout
    assert said(lab, "pheasant") == ["The owner wrote: It was really a pheasant."] and not said(
        lab, "wheelbarrow"
    )
    assert "so already" in edit(lab, 1).stdout
    server.calls.clear()
    lab.tell("2025-06-03T09:00")
    assert not any("wheelbarrow" in call.text or "slow sort" in call.text for call in server.calls)


def test_scorecards_leave_the_owners_text_out(lab):
    lab.tell("2025-06-02T09:00", "2025-06-03T09:00")
    edit(lab, 1)
    with lab.open() as diary:
        assert [each.text for each in samples_of(Story(diary.log), BEGINNING, END)] == [
            lab.entries()[1]["text"]
        ]


@pytest.mark.parametrize(
    "text", ["T\r\n\r\nOne.  \r\n\r\n\r\nTwo.\r\n", "\n# T\nOne.\n \nTwo.", "T\rOne.\r\rTwo."]
)
def test_line_ends_and_a_heading_mark_make_no_difference(text):
    assert title_and_body(text) == ("T", "One.\n\nTwo.")


def test_bad_input_changes_nothing(lab):
    lab.tell("2025-06-02T09:00")
    before = lab.entries()
    assert "needs a title" in edit(lab, 1, "Only a title", fails=True).output
    assert "Shorten it" in edit(lab, 1, "T\n" + "a" * 20_001, fails=True).output
    assert "no entry 7" in edit(lab, 7, fails=True).output
    assert "cannot be the photo" in edit(lab, 1, OWNERS, "--photo", 1, fails=True).output
    assert "Say what to change" in lab.run("edit", 1, fails=True).output
    assert lab.entries() == before


def test_the_keeper_does_not_review_or_ask_again(coop):
    lab = coop.lab
    coop.cycle("2025-06-02T09:00", "A brown hen.", sure=["Rusty"], review={"requests": [request("Grit", 4)]})
    state, calls = coop.state(), len(coop.server.calls)
    edit(lab, 1)
    lab.replay()
    assert len(coop.server.calls) == calls and coop.state() == state


def test_late_footage_is_held_and_survives_another_edit(lab):
    lab.tell("2025-06-02T09:00")
    edit(lab, 1)
    lab.tell("2025-06-02T09:02")
    assert [entry["title"] for entry in lab.entries()] == ["My own title"]
    edit(lab, 1, "Again\nOnce more.")
    (held,) = lab.json("held")
    assert "would replace your own text" in lab.run("held").stdout
    lab.run("held", "accept", 1)
    assert [(entry["text"], entry["revision"], entry["model"]) for entry in lab.entries()] == [
        (held["text"], 4, "lab:pen")
    ]


def test_a_revision_in_flight_is_held(lab, server):
    lab.tell("2025-06-02T09:00")

    def meanwhile(call):
        if call.kind == "write":
            with lab.open() as diary:
                edit_entry(diary, None, 1, OWNERS)

    server.on_call = meanwhile
    lab.tell("2025-06-02T09:02")
    assert [entry["title"] for entry in lab.entries()] == ["My own title"] and len(lab.json("held")) == 1


def test_another_photo_leaves_the_text_the_models_and_outlasts_an_edit(lab):
    lab.tell("2025-06-02T09:00", "2025-06-02T09:02")
    (before,) = lab.entries()
    other = next(frame for frame in lab.json("why", 1)["frames"] if frame["photo"] != before["photo"])
    lab.run("edit", 1, "--photo", other["frame"])
    assert lab.entries() == [before | {"photo": other["photo"]}]
    edit(lab, 1)
    assert lab.entries()[0]["photo"] == other["photo"]


def test_a_fork_that_inherited_the_text_loses_it_too(lab, server):
    server.queue("write", MODELS)
    lab.tell("2025-06-02T09:00", "2025-06-03T09:00")
    lab.run("branch", "rewrite", "dry", "--from", "2025-06-03", "--model", "lab:quill")
    lab.configure(site={"branches": ["dry"]})
    lab.run("publish")
    edit(lab, 1)
    assert lab.entries("dry")[0]["title"] == "My own title" and "wheelbarrow" not in published(lab)
    edit(lab, 1, "Only here\nOn the fork.", "--branch", "dry")
    assert lab.entries()[0]["title"] == "My own title"


def test_a_digest_can_be_edited_and_goes_with_what_it_retold(lab, tmp_path):
    lab.configure(schedule={"digest": "monday"})
    lab.tell("2025-06-02T09:00", "2025-06-03T09:00", "2025-06-04T09:00", "2025-06-09T09:00")
    (digest,) = [entry for entry in lab.entries() if entry["trigger"] == "digest"]
    edit(lab, digest["number"])
    (edited,) = [entry for entry in lab.entries() if entry["trigger"] == "digest"]
    assert (edited["title"], edited["photo"]) == ("My own title", digest["photo"])
    lab.run("withdraw", "entry", 1)
    lab.run("erase", tmp_path / "clean")
    assert b"really a pheasant" not in (tmp_path / "clean/diary.db").read_bytes()


@pytest.mark.skipif(not shutil.which("hugo"), reason="Hugo is not installed")
def test_an_imported_entry_is_edited_in_hugo_too_and_not_imported_twice(lab):
    blog = lab.folder / "blog"
    for name, text in {
        "config.toml": "baseURL = '/'",
        "layouts/_default/single.html": "{{ .Content }}",
        "content/posts/old.md": POST,
    }.items():
        (blog / name).parent.mkdir(parents=True, exist_ok=True)
        (blog / name).write_text(text)
    lab.configure(hugo={"site": "blog", "build": True})
    lab.run("import", blog / "content/posts")
    lab.run("publish")
    assert "Entry 1 is edited, but its own post" in edit(lab, 1).stderr
    built = "".join(page.read_text() for page in (blog / "public").rglob("*.html"))
    assert "pheasant" in built and "In the owner’s words" in built and "wheelbarrow" not in built
    assert (blog / "content/posts/old.md").read_text() == POST
    lab.run("import", blog / "content/posts/old.md")
    assert [(each["title"], each["mood"], each["revision"]) for each in lab.entries()] == [
        ("My own title", "glad", 2)
    ]


def test_a_rename_is_carried_in_whole_words_and_keeps_the_evidence(coop):
    lab = coop.lab
    lab.run("subject", "add", "Old Ink", "--looks", "grey hen")
    coop.cycle(
        "2025-06-02T09:00",
        "A black hen.",
        entry="I like Ink, and Ink's walk. Inky ink is not Old Ink, I feel.",
    )
    coop.cycle("2025-06-03T09:00", "A white hen.", entry="I wonder about the weather.")
    lab.run("publish")
    before = lab.json("why", 1)
    lab.run("correct", "profile", "Ink", "--name", r"Jet\1")
    assert "main: 1\n" in lab.run("correct", "profile", r"jet\1", "--name", "Jet", "--in-entries").stdout
    after = lab.json("why", 1)
    assert after["text"] == "I like Jet, and Jet's walk. Inky ink is not Old Ink, I feel."
    assert [each["kind"] for each in after["sentences"]] == [each["kind"] for each in before["sentences"]]
    assert (after["mood"], after["cost"], after["edited_by_owner"]) == (before["mood"], before["cost"], True)
    assert "with a name changed by the owner" in published(lab) and "like Ink" not in published(lab)
    assert "No entry had" in lab.run("correct", "profile", "Jet", "--name", "Jet", "--in-entries").stdout


def test_an_entry_is_accepted_beside_a_run_and_finished_by_a_later_cycle(lab, yard, monkeypatch):
    monkeypatch.setattr("engine.pipeline.live.backlog._FINISHED_LATER", 1)
    monkeypatch.setattr(holding, "_FINISH_SECONDS", 0)
    lab.configure(privacy={"approval": True})
    yard.cycles(1, 2)
    with lab.open() as running, running.sole_run():
        for number in (1, 2):
            lab.run("held", "accept", number, asks=())
    assert [entry["mood"] for entry in lab.entries()] == [None, None]
    yard.cycles(3)
    assert all(entry["mood"] for entry in lab.entries())


def test_a_stale_draft_and_a_busy_run_are_refused(lab, monkeypatch):
    monkeypatch.setattr(holding, "_RETRY_SECONDS", 0.01)
    lab.configure(privacy={"approval": True})
    lab.tell("2025-06-02T09:00")
    with lab.open() as diary:
        (shown,) = held_entries(Story(diary.log))
        with diary.sole_run():
            assert "Another run is at work" in lab.run("held", "retry", 1, fails=True).output
        lab.run("held", "retry", 1)
        for act, text in ((holding.accept, [None]), (holding.retry, []), (holding.reject, [])):
            with pytest.raises(WatchbookError, match="written again since"):
                act(diary, None, 1, *text, shown.position)
