"""The owner acts while a model is at work."""

import io
import threading

import pytest
from PIL import Image

from engine.owner.talking import correct_description
from engine.owner.withdrawal import withdraw_entry, withdraw_frame
from tests.support.lab import OWN_SUMMARISER
from tests.support.model_server import USUAL, refusal

SECRET = "The neighbour is hanging out her washing."
DAYS = [f"2025-06-0{day}T09:00" for day in (1, 2, 3)]


def during(lab, kind, act, skip=0):
    """Returns the calls that come after the act."""
    later, count = [], iter(range(99))

    def on_call(call):
        if done:
            later.append(call)
        elif call.kind == kind and next(count) == skip:
            with lab.open() as diary:
                act(diary)
            done.append(True)

    done, lab.server.on_call = [], on_call
    return later


def is_masked(jpeg):
    picture = Image.open(io.BytesIO(jpeg)).convert("L")
    return max(picture.crop((0, 0, picture.width // 3, picture.height // 3)).tobytes()) < 20


def echoing(server):
    """A writer and a summariser that repeat what they were told."""
    for kind in ("write", "summary"):
        server.answers[kind] = lambda call, kind=kind: f"{USUAL[kind](call)} {SECRET * (SECRET in call.text)}"


@pytest.mark.parametrize("kind", ["describe", "write"])
def test_a_mask_and_approval_added_during_a_replay_hold_from_that_instant(lab, server, kind):
    later = during(
        lab, kind, lambda _: lab.configure(privacy={"masks": [[0, 0, 0.5, 0.5]], "approval": True}), 1
    )
    lab.tell(*DAYS)
    sent = [call.image for call in later if call.image]
    assert len(sent) == (2 if kind == "describe" else 1) and all(map(is_masked, sent))
    assert (len(lab.entries()), len(lab.json("held"))) == (1, 2)
    shown = list((lab.folder / "site").rglob("*.jpg"))
    assert shown and all(is_masked(photo.read_bytes()) for photo in shown)


@pytest.mark.parametrize("concurrency", [1, 3])
def test_a_request_that_fails_is_not_sent_again_without_a_new_mask(lab, server, concurrency):
    lab.configure(providers={"lab": {"concurrency": concurrency}})
    server.queue("describe", *[refusal(503, "overloaded")] * concurrency)
    everyone = threading.Barrier(concurrency, lambda: lab.configure(privacy={"masks": [[0, 0, 0.5, 0.5]]}))
    server.on_call = lambda _: len(server.calls) <= concurrency and everyone.wait(30)
    lab.tell("2025-06-01T09:00", "2025-06-01T09:10", "2025-06-01T09:20")
    assert [is_masked(call.image) for call in server.of("describe")] == [False] * concurrency + [True] * 3


def test_a_mask_counts_though_another_table_has_a_mistake(lab, server):
    edit = {"privacy": {"masks": [[0, 0, 0.5, 0.5]]}, "writing": {"wrods": 5}}
    later = during(lab, "describe", lambda _: lab.configure(**edit))
    lab.tell(*DAYS[:2])
    assert [is_masked(call.image) for call in later if call.image] == [True, True]


@pytest.mark.parametrize("kind", ["describe", "write", "check"])
@pytest.mark.parametrize("act", ["withdraw", "correct"])
def test_a_frame_withdrawn_or_corrected_meanwhile_is_not_sent_written_or_published(lab, server, kind, act):
    def remove(diary):
        frame = first(diary)
        if act == "withdraw":
            withdraw_frame(diary, frame, delete=True)
        else:
            correct_description(diary, frame, "The yard is empty.")

    echoing(server)
    server.queue("describe", SECRET)
    later = during(lab, kind, remove, skip=kind == "describe")
    lab.tell("2025-06-01T09:00", "2025-06-01T09:30")
    (entry,) = lab.entries()
    assert later and not any(SECRET in call.text for call in later)
    assert "neighbour" not in entry["text"] + lab.site_text() and entry["revision"] == 1
    lab.run("verify")


def test_a_site_edit_during_a_replay_is_not_undone_by_its_build(lab):
    lab.configure(site={"all_frames": True, "tagline": "At 12 Acacia Avenue"})
    lab.tell("2025-06-01T09:00", "2025-06-01T09:30")
    photos = len(list((lab.folder / "site").rglob("*.jpg")))
    assert "Acacia" in lab.site_text()
    during(lab, "write", lambda _: lab.configure(site={"all_frames": False, "tagline": ""}))
    lab.tell("2025-06-01T09:45")
    assert "Acacia" not in lab.site_text() and len(list((lab.folder / "site").rglob("*.jpg"))) < photos


def test_deploying_switched_off_during_a_cycle_sends_nothing(yard, tmp_path):
    yard.lab.configure(deploy={"destination": str(tmp_path / "www")})
    yard.cycles("a")
    during(yard.lab, "write", lambda _: yard.lab.configure(deploy={"enabled": False}))
    yard.cycles("b")
    assert (yard.lab.folder / "site/entries/2").exists() and (tmp_path / "www/entries/1").exists()
    assert not (tmp_path / "www/entries/2").exists()


def test_a_frame_withdrawn_while_the_lookout_reads_it_is_not_sent_again_or_recorded(yard, server):
    yard.lab.configure(alerts={"watch_for": ["somebody at their chores"]})
    server.queue("describe", SECRET)
    server.queue("lookout", "")  # which would have it asked again
    later = during(yard.lab, "lookout", lambda diary: withdraw_frame(diary, first(diary), delete=False))
    yard.cycles("a")
    assert SECRET in server.of("lookout")[0].text and not any(SECRET in call.text for call in later)
    assert yard.lab.payloads("wish.met") == []


def test_an_alert_does_not_quote_a_frame_that_was_withdrawn_while_another_was_sent(yard, server, monkeypatch):
    def notify(diary, alert):
        sent.append(alert.message)
        if len(sent) == 1:
            withdraw_frame(diary, first(diary), delete=False)
        return {}

    sent = []
    monkeypatch.setattr("engine.pipeline.alerts.sending.notify_each", notify)
    yard.lab.configure(alerts={"watch_for": ["a neighbour", "washing"]})
    server.queue("describe", SECRET)
    server.answers["lookout"] = {"shown": True, "photo": 1}
    yard.cycles("a")
    assert len(yard.lab.payloads("wish.met")) == 2 and [SECRET in message for message in sent] == [True]


def test_an_answer_does_not_rest_on_an_entry_that_is_withdrawn_meanwhile(lab, server):
    server.queue("describe", SECRET)
    lab.tell(DAYS[0])
    server.queue("other", "She hung out her washing (entry 1).")
    during(lab, "other", lambda diary: withdraw_entry(diary, None, 1, delete=False))
    assert lab.json("ask", "Who was hanging out washing?", asks=["other"])["entries"] == []


def first(diary):
    return next(diary.log.read(["frame.captured"])).position


def test_an_interval_whose_only_frame_is_withdrawn_meanwhile_gets_no_entry(yard):
    during(yard.lab, "write", lambda diary: withdraw_frame(diary, first(diary), delete=False))
    yard.cycles("a")
    assert yard.lab.entries() == [] and yard.lab.json("status")["backlog"] == 0


@pytest.mark.parametrize(("kind", "skip"), [("reflect", 0), ("summary", 0), ("write", 1)])
def test_an_entry_withdrawn_meanwhile_reaches_no_later_prompt(lab, server, kind, skip):
    lab.configure(models=OWN_SUMMARISER)
    echoing(server)
    server.queue("describe", SECRET)
    later = during(lab, kind, lambda diary: withdraw_entry(diary, None, 1, delete=False), skip)
    lab.tell(*DAYS[:2])
    assert later and not any(SECRET in call.text for call in later)
    assert [entry["number"] for entry in lab.entries()] == [2] and "neighbour" not in lab.site_text()


def test_an_entry_withdrawn_while_it_is_being_revised_stays_withdrawn(lab):
    lab.tell("2025-06-01T09:00")
    during(lab, "write", lambda diary: withdraw_entry(diary, None, 1, delete=False))
    lab.tell("2025-06-01T09:30")
    assert lab.entries() == []
