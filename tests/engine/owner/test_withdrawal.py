"""A withdrawn entry comes back by no route, and takes along what was concluded from it."""

import shutil

import pytest

from engine.owner.withdrawal import withdraw_entry
from events.event import NewEvent
from events.payloads.owner import EntryWithdrawn
from tests.support.coop import Coop, request
from tests.support.lab import Lab
from tests.support.rebuilding import rebuilding_changes_nothing  # noqa: F401

SECRET = "Title: Over the fence\n\nThe neighbour hid a wheelbarrow. I watched it go by, slowly."
DAYS = ("2025-06-02T09:00", "2025-06-03T09:00", "2025-06-04T09:00")
POST = "---\ndate: 2025-06-02T12:00\ntitle: Old news\n---\nThe neighbour hid a wheelbarrow.\n"


def numbers(lab, branch=None):
    return [entry["number"] for entry in lab.entries(branch)]


def erased(lab, folder):
    copy = Lab(folder, lab.server)
    shutil.rmtree(copy.folder)
    lab.run("erase", copy.folder)
    return copy


def withdraw_as_format_1_did(lab, event):
    with lab.open() as diary:
        diary.log.append(NewEvent(EntryWithdrawn(revisions=[event["position"]]), diary.now()))


def test_its_hours_leave_the_tellings_that_other_branches_already_have(lab, server):
    lab.tell(*DAYS)
    server.queue("write", SECRET)
    lab.run("branch", "rewrite", "dry", "--model", "lab:quill")
    lab.configure(site={"branches": ["dry"]})
    lab.run("publish")
    assert "wheelbarrow" in lab.site_text()
    lab.run("withdraw", "entry", 1)
    assert numbers(lab) == numbers(lab, "dry") == [2, 3] and "wheelbarrow" not in lab.site_text()


@pytest.mark.parametrize("is_old", [False, True])
def test_no_later_branch_tells_its_hours_or_pays_to(lab, server, is_old):
    lab.tell(*DAYS)
    lab.run("branch", "fork", "early", "--at", "2025-06-01")
    if is_old:
        withdraw_as_format_1_did(lab, lab.events("entry.written")[0])
    else:
        lab.run("withdraw", "entry", 1)
    lab.still("2025-06-02T09:20")  # late footage
    server.calls.clear()
    lab.replay("--agent-model", "lab:quill")
    lab.run("branch", "use", "lab:quill")
    assert numbers(lab) == [2, 3] and len(server.of("write")) == 2
    lab.run("branch", "use", "early")
    lab.replay()
    assert numbers(lab) == [2, 3] and not (lab.folder / "site/entries/1").exists()


def test_an_older_withdrawal_leaves_other_tellings_but_says_so_and_lets_none_be_retold(lab):
    lab.tell(*DAYS)
    lab.run("branch", "rewrite", "dry", "--model", "lab:quill")
    withdraw_as_format_1_did(lab, lab.events("entry.written")[0])
    assert "withdraw entry 1" in lab.run("branch", "use", "dry").stderr and numbers(lab) == [1, 2, 3]
    lab.run("branch", "rewrite", "drier", "--model", "lab:nib")
    assert numbers(lab, "drier") == [2, 3]


def test_a_rewrite_under_way_keeps_none_of_what_is_withdrawn_meanwhile(lab, server, tmp_path):
    lab.tell(*DAYS)
    (tmp_path / "old.md").write_text(POST)
    lab.run("import", tmp_path / "old.md")

    def withdraw(call):
        with lab.open() as diary:
            for number in (1, 2, 4):
                withdraw_entry(diary, "main", number, delete=False)
        return SECRET

    server.queue("write", withdraw)
    lab.run("branch", "rewrite", "dry", "--model", "lab:quill")
    assert numbers(lab, "dry") == [3]


@pytest.mark.parametrize("is_old", [False, True])
def test_a_held_telling_of_its_hours_cannot_be_accepted(lab, is_old):
    lab.tell(DAYS[0])
    lab.run("branch", "fork", "early", "--at", "2025-06-01")
    lab.run("branch", "use", "early")
    lab.configure(privacy={"approval": True})
    lab.replay()
    if is_old:
        withdraw_as_format_1_did(lab, lab.events("entry.written")[0])
    else:
        lab.run("withdraw", "entry", 1, "--branch", "main")
    for act in ("accept", "retry"):
        lab.run("held", act, 1, fails=True)
    assert lab.entries() == []


def test_later_entries_that_draw_on_it_are_listed_and_a_held_one_must_be_written_afresh(lab, server):
    lab.configure(writing={"recent_entries": 2})
    server.queue("describe", "A man pushes a wheelbarrow.")
    lab.tell(DAYS[0])
    texts = [
        "I remember how a man pushed a wheelbarrow, back in entry 1, some time ago.",
        "In entry 1 there was a wheelbarrow, and the one who pushed it was a man.",
    ]
    for day, text in zip(DAYS[1:], texts, strict=True):
        server.queue("write", f"Title: Again\n\n{text}")
        lab.tell(day)
        lab.configure(privacy={"approval": True})
    assert "still stand:\n  main: 2" in lab.run("withdraw", "entry", 1).stdout
    assert "draws on entry 1" in lab.run("held", "accept", 3, fails=True).stderr


def test_rejecting_a_draft_leaves_its_hours_to_other_branches(lab):
    lab.configure(privacy={"approval": True})
    lab.tell(DAYS[0])
    lab.run("held", "reject", 1)
    lab.replay("--agent-model", "lab:quill")
    assert numbers(lab, "lab:quill") == [1]


@pytest.mark.parametrize("is_erased", [False, True])
def test_a_withdrawn_post_is_imported_on_no_branch(lab, tmp_path, is_erased):
    lab.tell(*DAYS)
    (post := tmp_path / "old.md").write_text(POST)
    lab.run("import", post)
    lab.run("withdraw", "entry", 4)
    lab.run("branch", "rewrite", "dry", "--model", "lab:quill")
    lab.run("branch", "use", "dry")
    lab = erased(lab, tmp_path / "copy") if is_erased else lab
    assert lab.json("import", post)["imported"] == 0
    post.write_text(POST.replace("hid", "has hidden"))
    assert "was withdrawn" in lab.run("import", post, "--update", fails=True).output
    assert numbers(lab) == [1, 2, 3]


def test_an_earlier_export_does_not_bring_it_back(lab, tmp_path):
    lab.tell(*DAYS)
    lab.run("export", tmp_path / "out")
    lab.run("branch", "fork", "early", "--at", "2025-06-01")
    lab.run("withdraw", "entry", 1)
    assert lab.json("import", tmp_path / "out/journal", "--branch", "early")["imported"] == 2


def test_a_digest_of_it_goes_too_and_no_later_prompt_has_its_words(lab, server):
    lab.configure(schedule={"digest": "monday"})
    server.queue("describe", "A man pushes a wheelbarrow.")
    server.queue("write", SECRET)
    lab.tell(*DAYS)
    lab.run("correct", "description", lab.json("frames")[0]["frame"], "A woman hides a wheelbarrow.")
    server.answers["write"], usual = (
        lambda call: SECRET if "week" in call.text else usual(call),
        server.answers["write"],
    )
    lab.tell("2025-06-09T09:00")
    server.answers["write"] = usual
    (digest,) = [entry["number"] for entry in lab.entries() if entry["trigger"] == "digest"]
    assert f"went with it: {digest}." in lab.run("withdraw", "entry", 1).stdout
    assert digest not in numbers(lab) and "A woman hides" not in lab.site_text()
    server.calls.clear()
    lab.tell("2025-06-05T09:00", "2025-06-10T09:00")
    assert server.of("write") and not any("hides a wheelbarrow" in call.text for call in server.calls)


def test_a_withdrawn_digest_is_written_on_no_other_branch(lab):
    lab.configure(schedule={"digest": "monday"})
    lab.tell(*DAYS, "2025-06-09T09:00")
    (digest,) = [event for event in lab.events("entry.written") if event["payload"]["trigger"] == "digest"]
    withdraw_as_format_1_did(lab, digest)
    lab.replay("--agent-model", "lab:quill")
    assert numbers(lab, "lab:quill") == numbers(lab)


def test_what_the_keeper_concluded_goes_and_the_money_still_adds_up(lab, server, tmp_path):
    coop, words = Coop(lab), ("Pearl", "Grit", "Oats", "Straw", "That limp", "Favours")
    coop.cycle(
        DAYS[0],
        "A brown hen favours a leg, beside a white hen.",
        sure=["Rusty"],
        sight={"notes": [{"photo": 1, "who": "Rusty", "kind": "health", "text": "Favours a leg."}]},
        entry="I shall call the white hen Pearl, and I need things.",
        review={
            "concerns": ["That limp."],
            "names": [{"who": "unnamed 4", "name": "Pearl"}],
            "requests": [request("Grit", 4), request("Oats", 2), request("Straw", 3)],
        },
    )
    for act in ("approve Grit", "approve Oats", "purchase Oats 2.5", "decline Straw", "purchase straw 1"):
        lab.run("budget", *act.split())
    coop.cycle(DAYS[1], "A black hen pecks.")
    assert all(word in coop.prompt for word in words)

    assert "The name Pearl went with it" in lab.run("withdraw", "entry", 1).stdout
    coop.cycle(DAYS[2], "A black hen sits.")
    copy = erased(lab, tmp_path / "copy")
    stored = (copy.folder / "diary.db").read_bytes().decode(errors="replace")
    for text in (coop.prompt, lab.site_text(), lab.run("state").stdout, stored):
        assert [word for word in words if word in text] == []
    assert lab.json("budget") == copy.json("budget") and copy.json("budget")["spent"] == "3.50"
    copy.run("verify")


def test_the_answer_to_a_withdrawn_request_passes_to_no_older_one(lab):
    coop = Coop(lab)
    coop.cycle(DAYS[0], "A black hen pecks.", review={"requests": [request("Grit", 4)]})
    lab.run("budget", "decline", "Grit")
    coop.cycle("2025-06-20T09:00", "A black hen sits.", review={"requests": [request("Grit", 5)]})
    lab.run("budget", "approve", "Grit")
    lab.run("withdraw", "entry", 2)
    assert [each["status"] for each in lab.json("budget")["requests"]] == ["declined"]


@pytest.mark.parametrize("withdrawn", ["a merged one", "the one that merged"])
def test_a_merged_note_falls_and_the_rest_of_its_notes_come_back(lab, withdrawn):
    coop, habits = Coop(lab), ["Hides eggs.", "Chases moths.", "Sleeps late.", "Sings at dusk."]
    lab.configure(keeper={"max_notes": 6})
    for day, habit in enumerate(habits, 2):
        note = {"photo": 1, "who": "Rusty", "kind": "personality", "text": habit}
        coop.cycle(
            f"2025-06-0{day}T09:00", f"A brown hen {habit.lower()}", sure=["Rusty"], sight={"notes": [note]}
        )

    def notes():
        return [note["text"] for note in coop.hen("Rusty")["personality_notes"]]

    assert notes() == ["Merged 3 notes.", habits[3]]
    number = 1 if withdrawn == "a merged one" else 4
    lab.run("withdraw", "entry", number)
    assert notes() == [habit for habit in habits if habit != habits[number - 1]]
    note["text"] = "Digs holes."
    coop.cycle("2025-06-08T09:00", "A brown hen digs holes.", sure=["Rusty"], sight={"notes": [note]})
    assert notes() == ["Merged 3 notes.", "Digs holes."]
