import subprocess
import sys
import threading
from datetime import UTC, datetime

import httpx
import pytest

from engine.config.settings import Settings
from engine.console.pages.today import ENTRY, QUESTION
from engine.console.pages.waiting import RETRY
from engine.pipeline.alerts.linking import with_a_way_to_act
from tests.support.checking import draft, with_checker
from tests.support.console import check_page
from tests.support.coop import request
from tests.support.lab import TELLING, WATCHBOOK
from tests.support.model_server import USUAL, refusal
from tests.support.streams import free_port, wait_for
from tests.support.vigil import Vigil, fox

HOSTILE = "<img src=x onerror=alert(1)> & {{ 7 * 7 }}"


def hold(lab, when="2025-06-02T09:00"):
    with_checker(lab)
    lab.server.answers["write"] = draft("A van stood by the gate.", "A dog chased it.", title=HOSTILE)
    lab.tell(when)
    lab.server.answers["write"] = USUAL["write"]
    return lab.events("entry.held")[-1]["position"]


def test_today_writes_an_entry_takes_a_note_and_answers_a_question(yard, served, server):
    server.expect(*TELLING, "other")
    assert "The diary is not running" in served.text("/") and "Nothing has been written" in served.text("/")
    assert "Noted" in served.post("/note", text=HOSTILE)
    served.post("/write")
    served.settle(ENTRY)
    (entry,) = yard.lab.entries()
    assert entry["title"] in served.text("/") and HOSTILE in server.of("write")[0].text
    server.answers["other"] = "A shape was in view (entry 1)."
    served.post("/ask", question=HOSTILE)
    served.post("/ask", question="What shape was in view?")
    served.settle(QUESTION)
    assert "A shape was in view" in served.text("/") and "<img src=x" not in served.get("/").text
    yard.lab.run("withdraw", "entry", 1)
    assert "A shape was in view" not in served.text("/")


def test_the_fox_that_an_alert_links_to_is_shown_at_once_and_until_it_is_withdrawn(yard, served):
    vigil = Vigil(yard)
    yard.now = datetime.now(UTC)
    yard.lab.configure(console={"url": served.url})
    (alert,) = vigil.watch(4, run=[fox(1, 9)])
    vigil.diary.log.close()
    (met,) = yard.lab.payloads("wish.met")
    assert alert.endswith("/#spotted") and 'id="spotted"' in served.get("/").text
    assert "You were alerted to A fox in the run" in served.text("/")
    yard.lab.run("withdraw", "frame", met["frame"])
    assert "You were alerted to" not in served.text("/")


@pytest.mark.parametrize(
    ("console", "ending"),
    [
        ({"enabled": True}, "watchbook held"),
        ({"host": "192.168.1.20"}, "watchbook held"),
        ({"enabled": True, "host": "192.168.1.20"}, "http://192.168.1.20:8002/waiting"),
    ],
)
def test_an_alert_links_only_to_a_console_that_a_phone_can_open(console, ending):
    assert (
        with_a_way_to_act(Settings(console=console), "Held.", "/waiting", "watchbook held")
        == f"Held. {ending}"
    )


def test_today_says_what_is_wrong_and_opening_it_changes_nothing(yard, served, server):
    server.answers["write"] = refusal(401, "invalid_api_key")
    yard.lab.run("observe", fails=True)
    (yard.lab.folder / "diary.toml").write_text("[camera\n")
    events = yard.lab.folder.joinpath("diary.db").read_bytes()
    said = served.text("/")
    assert "Writing has failed" in said and "There is a mistake in diary.toml" in said
    assert yard.lab.folder.joinpath("diary.db").read_bytes() == events


def test_a_held_entry_is_marked_and_accepting_it_appends_what_the_command_does(lab, served, server):
    position = hold(lab)
    assert '<mark class="doubted">A dog chased it.</mark>' in served.get("/waiting").text
    assert "no dog" in served.text("/waiting").lower() and "<img src=x" not in served.get("/waiting").text
    server.expect(*TELLING)
    assert "is in the journal" in served.post("/waiting/entries/1/accept", position=position)
    served.settle()
    (written,) = lab.events("entry.written")
    assert (
        written["causes"] == [position]
        and "A van stood" in lab.site_text()
        and lab.events("memory.summarised")
    )
    assert "No entry 1 is held" in served.post("/waiting/entries/1/reject", position=position, status=409)


def test_a_stale_tab_cannot_accept_a_draft_that_it_has_not_shown(lab, served, server):
    position = hold(lab)
    server.expect(*TELLING)
    server.answers["write"] = draft("An umbrella blew past.", "A dog barked.")
    served.post("/waiting/entries/1/retry", position=position)
    served.settle(RETRY)
    assert "An umbrella" in served.text("/waiting")
    for act in ("accept", "reject", "retry"):
        served.post(f"/waiting/entries/1/{act}", position=position, status=409)
    assert lab.entries() == [] and len(lab.json("held")) == 1


def test_an_alert_links_to_its_request_which_is_approved_and_bought_with_taps(yard, coop, served, phone):
    yard.lab.configure(console={"url": served.url})
    yard.server.answers["keep"] = lambda call: (
        {"requests": [request("A splint", 4)]} if "requests" in call.schema["properties"] else {}
    )
    yard.cycles("a")
    (alert,) = yard.alerts
    phone.goto(alert.split()[-1])
    assert "watchbook budget" not in alert and yard.lab.events("budget.decided") == []
    check_page(phone)
    phone.get_by_role("button", name="Approve").dblclick()
    phone.get_by_label("What it cost").first.fill("4,5,6")
    phone.get_by_role("button", name="I bought it").tap()
    assert "is not an amount" in phone.get_by_role("alert").inner_text()
    phone.get_by_label("What it cost").first.fill("$4.50")
    phone.get_by_role("button", name="I bought it").tap()
    phone.get_by_text("Recorded: $4.50 spent.").wait_for()
    assert len(yard.lab.events("budget.decided")) == len(yard.lab.events("budget.recorded")) == 1


def test_a_lost_connection_loses_no_words_and_does_nothing_twice(lab, served, phone):
    hold(lab)
    phone.goto(served.url)
    check_page(phone)
    phone.get_by_label("Something that the writer").fill("The door sticks.")
    phone.route(
        "**/note", lambda route: (route.fetch(), route.abort()), times=1
    )  # it arrives, and no answer does
    phone.get_by_role("button", name="Leave the note").tap()
    assert "could not be reached" in phone.get_by_role("alert").inner_text()
    phone.get_by_role("button", name="Leave the note").tap()
    phone.get_by_text("Noted.").wait_for()
    assert [note["text"] for note in lab.payloads("note.left")] == ["The door sticks."]

    phone.get_by_role("link", name="Waiting 1").tap()
    phone.get_by_text("Edit it, then accept").tap()
    check_page(phone)
    phone.get_by_label("Title").fill("The van")
    phone.get_by_label("Text").fill("A van stood by the gate.")
    lab.server.expect(*TELLING)
    phone.get_by_role("button", name="Publish in my words").tap()
    phone.get_by_text("Nothing is waiting").wait_for()
    served.settle()
    assert [(entry["title"], entry["checked"]) for entry in lab.entries()] == [("The van", "owner")]


def test_an_act_does_not_wait_long_for_the_log(lab, served):
    taken, over = threading.Event(), threading.Event()

    def rebuild():
        with lab.open() as diary, diary.log.transaction():
            taken.set()
            over.wait(60)

    threading.Thread(target=rebuild).start()
    taken.wait(60)
    try:
        assert "busy" in served.post("/note", text="Hello.", status=503)
    finally:
        over.set()


def test_run_serves_it_and_an_act_counts_in_the_middle_of_a_cycle(yard, server):
    lab, port, released = yard.lab, free_port(), threading.Event()
    position = hold(lab)
    lab.configure(console={"enabled": True, "port": port})
    server.expect(*TELLING)
    server.calls.clear()
    server.answers["write"] = lambda call: released.wait(60) and USUAL["write"](call)
    engine = subprocess.Popen([*WATCHBOOK, "run", "--diary", lab.folder])
    try:
        wait_for(lambda: server.of("write"))
        assert f"already, at http://127.0.0.1:{port}/" in lab.run("console", fails=True).stderr
        with httpx.Client(base_url=f"http://127.0.0.1:{port}", timeout=30) as client:
            once = client.get("/waiting").text.partition('name="once" value="')[2].partition('"')[0]
            assert (
                client.post(
                    "/waiting/entries/1/accept", data={"once": once, "position": position}
                ).status_code
                == 303
            )
            assert [entry["number"] for entry in lab.entries()] == [1] and not lab.events("cycle.ended")
            released.set()
            wait_for(lambda: lab.events("cycle.ended"))
            client.post("/write", data={"once": once})
            wait_for(lambda: lab.payloads("cycle.began")[-1]["trigger"] == "request")
    finally:
        released.set()
        engine.terminate()
        assert engine.wait(60) == 0


def test_the_console_loads_nothing_heavy(lab):
    lab.tell("2025-06-02T09:00")
    program = f"""
import sys, httpx, pathlib
from engine.base.progress import Reporter
from engine.config.tables.console import ConsoleSettings
from engine.console.serving import serving
with serving(pathlib.Path(sys.argv[1]), ConsoleSettings(port=(port := {free_port()})), Reporter()):
    for path in ("", "waiting", "who", "entries", "entries/1", "subjects", "setup"):
        assert httpx.get(f"http://127.0.0.1:{{port}}/{{path}}", follow_redirects=True).status_code == 200, path
sys.exit(sorted(set("av cv2 torch marimo polars apprise openai groq".split()) & set(sys.modules)) or None)"""
    assert subprocess.run([sys.executable, "-c", program, lab.folder], check=False).returncode == 0


def test_a_sentence_that_was_cut_from_a_held_entry_is_shown_with_its_fault(lab, served):
    lab.configure(privacy={"approval": True})
    with_checker(lab)
    lab.server.answers["write"] = draft(
        "A van stood by the gate.", "It was as in entry 99.", "The ground was bare."
    )
    lab.tell("2025-06-02T09:00")
    assert "Taken out: It was as in entry 99." in served.text("/waiting")


def test_with_approval_on_a_new_draft_is_not_promised_to_the_journal(lab, server, served):
    lab.configure(privacy={"approval": True})
    lab.tell("2025-06-01T09:00")
    (held,) = lab.events("entry.held")
    server.expect("write", "check")
    assert "It will wait here for you" in served.post("/waiting/entries/1/retry", position=held["position"])
    served.settle(RETRY)
    assert len(lab.events("entry.held")) == 2 and not lab.entries()
