"""The timer, on a clock that the test moves."""

import io
from datetime import timedelta

import httpx
import pytest
from PIL import Image

from engine.pipeline.live.capturing import take_footage
from tests.support.coop import Coop
from tests.support.lab import OWN_SUMMARISER, draw_still
from tests.support.model_server import USUAL, refusal
from tests.support.yard import picture


def hours(yard):
    return [entry["time"][11:16] for entry in yard.lab.entries()]


def triggers(yard):
    return [entry["trigger"] for entry in yard.lab.entries()]


def test_a_cycle_runs_at_once_and_then_at_each_slot_only(yard):
    for visitor, minutes in (("a", 7), ("b", 30), ("c", 23), ("d", 59), ("e", 1)):
        yard.visitor = visitor
        yard.step(minutes=minutes)
    assert hours(yard) == ["09:07", "10:00", "11:00"]
    assert yard.lab.entries()[-1]["title"] in yard.lab.site_text()
    written = yard.lab.payloads("entry.written")
    assert [entry["start"] for entry in written[1:]] == [entry["end"] for entry in written[:-1]]


def test_a_request_gets_an_entry_even_of_a_visitor_who_has_not_moved(yard):
    yard.cycles(None, "a")
    for _ in range(2):
        yard.engine.requests.signal()
        yard.step(seconds=5)
    assert triggers(yard) == ["timer", "timer", "request", "request"]


def test_sleeping_through_many_slots_costs_one_cycle_and_a_wrong_clock_stalls_nothing(yard):
    yard.cycles("a")
    for visitor, jump in (
        ("b", timedelta(days=3, minutes=10)),
        ("c", timedelta(days=900)),
        ("d", timedelta(days=-899)),
    ):
        yard.visitor, yard.now = visitor, yard.now + jump
        yard.step()
        yard.step(minutes=2)
    assert len(yard.lab.events("cycle.began")) == len(yard.lab.entries()) == 4


@pytest.mark.parametrize(
    ("policy", "expected"),
    [("brief", ["timer", "quiet", "timer", "quiet"]), ("skip", ["timer"] * 2), ("write", ["timer"] * 7)],
)
def test_a_quiet_spell_makes_one_short_entry_or_none(yard, server, policy, expected):
    yard.lab.configure(schedule={"quiet": policy})
    yard.cycles(None, None, None, None, "fox", None, None)
    assert triggers(yard) == expected
    assert sum("about 50 words" in call.text for call in server.of("write")) == expected.count("quiet")
    assert len(server.of("describe")) <= 3


@pytest.mark.parametrize("fault", ["down", "black", "grey", "frozen"])
def test_no_fresh_picture_is_a_recorded_failure_and_no_entry(yard, fault):
    yard.start(over_http=True)
    yard.fixed = picture("a", 0)
    yard.cycles("a")
    if fault in ("black", "grey"):
        Image.new("RGB", (160, 96), fault).save(jpeg := io.BytesIO(), "JPEG")
        yard.fixed = jpeg.getvalue()
    yard.is_up = fault != "down"
    yard.cycles("b")
    assert len(yard.lab.entries()) == 1 and yard.lab.payloads("cycle.began")[-1]["fault"] == fault


@pytest.mark.parametrize("kind", ["describe", "write", "reflect", "summary"])
def test_what_was_seen_while_a_model_was_down_is_written_up_when_it_returns(yard, server, kind):
    yard.lab.configure(models=OWN_SUMMARISER)
    server.answers[kind] = refusal(503, "overloaded")
    yard.cycles("a", "b", "c")
    server.answers[kind] = USUAL[kind]
    yard.cycles("d")
    assert hours(yard) == ["09:00", "10:00", "11:00", "12:00"]
    assert len(yard.lab.events("memory.summarised")) == 4 and yard.lab.json("status")["backlog"] == 0


def test_an_interval_that_the_writer_always_garbles_is_given_up_after_three_tries(yard, server):
    server.answers["write"] = lambda call: "" if "09:00 (photo" in call.text else USUAL["write"](call)
    yard.cycles("a", "b", "c", "d")
    assert hours(yard) == ["10:00", "11:00", "12:00"] and yard.lab.json("status")["backlog"] == 0
    assert sum("09:00 (photo" in call.text for call in server.of("write")) == 6


def test_the_cap_stops_calls_loses_no_frame_and_alerts_once(yard, server):
    prices = {name: {"input": 100} for name in ("eyes", "pen")}  # a cent a call
    yard.lab.configure(spend={"daily": 0.06}, providers={"lab": {"prices": prices}})
    yard.cycles("a", "b", "c", "d", "e")
    assert len(server.calls) == 6 and [alert[:42] for alert in yard.alerts] == [
        "This day's model calls have cost $0.06, an"
    ]
    yard.lab.configure(spend={"daily": 1, "monthly": 0.24})
    yard.visitor = "f"
    yard.step(days=1)
    assert len(yard.lab.entries()) == len(yard.lab.events("memory.summarised")) == 6
    yard.cycles("g")
    assert len(yard.lab.entries()) == 6 and "`monthly`" in yard.alerts[-1]


def test_edits_apply_from_the_next_cycle_and_broken_ones_leave_the_last_good_in_force(yard, server):
    lab = yard.lab
    yard.cycles("a")
    lab.edit_prompt("system.j2", "You are a heron.")
    lab.configure(writing={"words": 77})
    yard.cycles("b")
    for broken in ("{% if %}", "{{ herron }}"):
        lab.edit_prompt("system.j2", broken)
        (lab.folder / "diary.toml").write_text("[writing]\nwrods = 5")
        yard.cycles(broken)
    assert all("heron" in call.text and "77 words" in call.text for call in server.of("write")[1:])
    assert len(server.of("write")) == 4 and lab.json("status")["backlog"] == 0
    assert "The last good settings are in force" in lab.run("status").stderr
    assert ["Did you mean words" in yard.alerts[0], *("system.j2" in alert for alert in yard.alerts[1:])] == [
        True
    ] * 3


def test_live_and_replay_do_not_retell_each_other(yard, server):
    yard.lab.tell("2025-06-02T08:10")
    yard.cycles("a", "b")
    calls = len(server.calls)
    yard.lab.replay()
    assert len(server.calls) == calls
    told = [frame["frame"] for n in (1, 2, 3) for frame in yard.lab.json("frames", "--entry", n)]
    assert len(told) == len(set(told)) == 3


def test_a_file_that_reaches_a_watched_folder_late_revises_its_entry(yard, tmp_path):
    yard.cycles("a", "b", "c")
    take_footage(yard.engine.diary, [draw_still(tmp_path / "IMG_20250602_093000.jpg", "late")])
    yard.cycles("d")
    assert [entry["revision"] for entry in yard.lab.entries()] == [1, 2, 1, 1]


def test_each_week_gets_one_digest_of_its_entries(yard, server):
    yard.lab.configure(schedule={"every_minutes": 0, "times": ["9:00"], "digest": "Thursday"})
    yard.cycles(*"abcde")
    assert triggers(yard) == ["timer"] * 4 + ["digest", "timer"]
    (asked,) = [call.text for call in server.of("write") if "Look back over this week" in call.text]
    assert [f"Entry {n}," in asked for n in (1, 2, 3, 4)] == [True, True, True, False]
    assert yard.lab.entries()[4]["photo"] and "--- system" in yard.lab.run("why", 5).stdout
    yard.lab.run("branch", "rewrite", "again", "--model", "lab:quill")
    assert [entry["model"] for entry in yard.lab.entries("again")] == ["lab:quill"] * 6
    yard.lab.run("verify")


def test_an_occasional_entry_is_about_the_news_alone(yard, server):
    yard.lab.configure(
        schedule={"every_minutes": 0, "times": ["9:00"], "news_every_days": 2},
        context={"news": "https://news.invalid/rss", "news_share": 0},
    )

    def feed(_):
        item = f"<item><title>Comet seen on day {yard.now.day}</title></item>"
        return httpx.Response(200, text=f"<rss version='2.0'><channel>{item}</channel></rss>")

    yard.start().diary.transport = httpx.MockTransport(feed)
    yard.cycles(*"abc")
    assert triggers(yard) == ["timer", "news", "timer", "timer", "news"]
    assert (
        "Comet seen on day 4" in server.of("write")[-1].text and "(photo" not in server.of("write")[-1].text
    )


def test_with_approval_nothing_is_public_until_it_is_accepted(yard):
    yard.lab.configure(privacy={"approval": True})
    yard.cycles("a", "b")
    first, second = yard.lab.json("held")
    assert yard.lab.entries() == [] and first["title"] not in yard.lab.site_text()
    yard.lab.run("held", "accept", first["number"])
    assert first["title"] in yard.lab.site_text() and second["title"] not in yard.lab.site_text()


def test_a_quiet_coop_with_a_hen_unseen_is_told_once_with_its_unsure_sightings(yard, server):
    Coop(yard.lab)
    yard.lab.configure(alerts={"missing_hours": 3}, schedule={"quiet": "write"})

    def sight(*sightings):
        seen = [{"photo": 1, "who": who, "sure": len(who) == 1} for who in sightings]
        server.answers["keep"] = lambda call: (
            {"sightings": seen} if "sightings" in call.schema["properties"] else {}
        )

    server.answers["describe"] = lambda call: (
        f"A brown hen, a white hen and a black hen with a red comb, {call.mark}."
    )
    sight(["Rusty"], ["Ink"], ["unnamed 4"])
    yard.cycles("a")
    yard.is_up = False  # hours that nobody watched do not count
    yard.cycles(*"bcde")
    yard.is_up = True
    sight(["Rusty"], ["unnamed 4"], ["Ink", "Rusty"])  # who are no look-alikes
    yard.cycles(*"fg")
    assert not [alert for alert in yard.alerts if alert.startswith("Ink")]
    yard.cycles(*"hij")
    (alert,) = [alert for alert in yard.alerts if alert.startswith("Ink")]
    assert "3 watched daylight hours, since Mon 02 Jun, 09:00. Unsure sightings since: 3" in alert
    assert not [alert for alert in yard.alerts if alert.startswith("Rusty")]


def test_one_picture_that_the_server_refuses_holds_up_no_other(yard, server):
    def describe(call):
        is_the_first = call.image == server.of("describe")[0].image
        return (
            refusal(400, "bad_request", "Could not process it.") if is_the_first else USUAL["describe"](call)
        )

    server.answers["describe"] = describe
    yard.cycles(*"abcd")
    assert hours(yard) == ["10:00", "11:00", "12:00"] and yard.lab.json("status")["backlog"] == 0


def test_a_mistake_in_a_template_that_is_seldom_used_stops_nothing(yard, server):
    yard.lab.edit_prompt("redraft.j2", "{{ falts }}")
    yard.cycles("a")
    server.queue("write", "Title: Late\n\nA van came by the gate at 4:20 PM.")
    yard.cycles("b")
    assert len(yard.lab.entries()) == 2 and "redraft.j2" in yard.alerts[0]


def test_a_held_news_entry_is_not_written_again_the_next_day(yard):
    yard.lab.configure(
        schedule={"every_minutes": 0, "times": ["9:00"], "news_every_days": 7},
        context={"news": "https://news.invalid/rss", "news_share": 0},
        privacy={"approval": True},
    )
    feed = "<rss version='2.0'><channel><item><title>Comet seen on day {}</title></item></channel></rss>"
    yard.start().diary.transport = httpx.MockTransport(
        lambda _: httpx.Response(200, text=feed.format(yard.now.day))
    )
    yard.cycles(*"ab")
    assert [entry["trigger"] for entry in yard.lab.json("held")] == ["timer", "news", "timer"]
