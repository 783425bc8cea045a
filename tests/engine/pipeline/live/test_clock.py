"""A wrong clock does no lasting harm, under `run` or under cron."""

import re
import shlex
import shutil
from datetime import UTC, datetime, timedelta
from decimal import Decimal

import pytest

from engine.diary.calls.spend import spending
from engine.diary.clock.settling import ClockIsWrong
from engine.footage.timing import time_of
from engine.owner.budget import record_money
from engine.owner.care.status import status_of
from engine.owner.talking import add_subject, correct_profile, leave_note
from engine.pipeline.live.cycle import run_cycle
from tests.support.lab import TELLING, draw_still

YEAR = timedelta(days=365)


def set_clock(yard, by, *, seen=False):
    """With `seen`, as a running engine sees it. Else as between two runs."""
    yard.now += by
    if seen:
        booted = yard.engine.timekeeping.booted()
        yard.engine.timekeeping.booted = lambda: booted + by.total_seconds()


def observe(yard, visitor, **later):
    yard.visitor, yard.now = visitor, yard.now + timedelta(**later)
    with yard.lab.open(clock=lambda: yard.now) as diary, yard.lab.asking(*TELLING):
        run_cycle(diary, [], lambda: {"main": yard.grab()}, "timer")


def site(lab):
    folder = lab.folder / "site"
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file() and path.name[0] != "."}


def assert_sound(lab):
    """The projections are those of a rebuild, and the site that of a first build."""
    assert lab.json("verify")["faults"] == []
    built = site(lab)
    for derived in ("site", "cache"):
        shutil.rmtree(lab.folder / derived)
    lab.run("publish")
    assert site(lab) == built


def published(lab):
    pages = "".join(page.decode() for path, page in site(lab).items() if path.suffix in (".html", ".xml"))
    return re.sub("<updated>(?!2026-06)[^<]*", "", pages)  # commands run, and revise, by the real clock


def there_and_back(yard):
    yard.cycles("a", "b")
    set_clock(yard, YEAR)
    for yard.visitor in "cd":
        yard.step(hours=1)
    set_clock(yard, -YEAR)


def test_back_from_a_year_ahead_the_diary_goes_on_and_one_command_mends_it(yard, server):
    lab = yard.lab
    there_and_back(yard)
    wrong = [entry["title"] for entry in lab.entries()[2:]]
    assert all(title in published(lab) for title in wrong)
    yard.cycles("e", "f")
    assert [(entry["time"][:4], entry["misdated"]) for entry in lab.entries()] == [
        *[("2025", False)] * 4,
        *[("2026", True)] * 2,
    ]
    assert "2026" not in published(lab) and not any(title in published(lab) for title in wrong)
    assert_sound(lab)
    (alert,) = yard.alerts
    assert alert in [failure["reason"] for failure in status_of(yard.engine.diary).failures]

    described = len(server.of("describe"))
    lab.run(*shlex.split(alert.partition("run: watchbook ")[2]), asks=TELLING)
    assert len(server.of("describe")) == described
    assert {(entry["time"][:10], entry["misdated"]) for entry in lab.entries()} == {("2025-06-02", False)}
    assert all(frame["description"] in lab.site_text() for frame in lab.json("frames"))
    assert "2026" not in published(lab)
    assert_sound(lab)
    assert status_of(yard.engine.diary).failures == []
    yard.cycles("g")
    assert len(yard.alerts) == 1 and lab.entries()[-1]["trigger"] == "timer"


def test_a_running_engine_reports_the_leap_measures_the_way_back_and_mends_the_site_at_once(yard):
    yard.cycles("a")
    leap = YEAR + timedelta(hours=5, minutes=7)
    set_clock(yard, leap, seen=True)
    yard.visitor = "b"
    yard.step()
    assert "jumped by +365d5h7m" in yard.alerts[0] and "2026" in published(yard.lab)
    set_clock(yard, -leap, seen=True)
    yard.step(minutes=1)
    assert yard.alerts[1].endswith("--by -365d5h7m") and "guess" not in yard.alerts[1]
    assert "2026" not in published(yard.lab)


def test_calls_of_the_leap_count_against_no_day_and_stay_in_the_month(yard):
    yard.lab.configure(providers={"lab": {"prices": {"eyes": {"input": 1000, "output": 0}}}})
    there_and_back(yard)
    diary = yard.engine.diary
    assert next(spending(diary)).dollars == Decimal("0.2")
    yard.cycles("e")
    assert [spent.dollars for spent in spending(diary)] == [Decimal("0.3"), Decimal("0.5")]
    for days in (1, 364):
        yard.now += timedelta(days=days)
        assert next(spending(diary)).dollars == 0


@pytest.mark.parametrize("acts_while_ahead", [True, False])
def test_the_owners_acts_reach_the_next_prompt(coop, yard, server, acts_while_ahead):
    yard.cycles("a")
    set_clock(yard, YEAR)
    for yard.visitor in "bc":
        yard.step(hours=1)
    diary = yard.engine.diary
    set_clock(yard, -YEAR * (not acts_while_ahead))
    leave_note(diary, "The gate sticks.", None)
    leave_note(diary, "Harvest supper.", datetime(2025, 9, 1, tzinfo=UTC))
    add_subject(diary, "Pip", "speckled bantam", None)
    correct_profile(diary, "Rusty", "Copper", None, None)
    record_money(diary, None, "purchase", "7.25", "grit", "", None)
    set_clock(yard, -YEAR * acts_while_ahead)
    yard.cycles("d")
    prompt = server.of("write")[-1].text
    assert [word for word in ("The gate sticks.", "Pip", "Copper", "7.25") if word not in prompt] == []
    assert "Harvest" not in prompt and "2026" not in prompt + published(yard.lab)
    assert yard.lab.payloads("keeping.done")[-1]["step"] == "consolidate"
    assert_sound(yard.lab)


def test_a_diary_that_was_off_for_months_carries_on_in_silence(yard):
    observe(yard, "a")
    observe(yard, "b", days=200)
    yard.cycles("c")
    assert [entry["misdated"] for entry in yard.lab.entries()] == [False] * 3 and yard.alerts == []


def test_entries_come_back_if_it_was_the_return_that_was_wrong(yard, server):
    observe(yard, "a")
    observe(yard, "b", days=200)
    observe(yard, "c", days=-199)
    leave_note(yard.start().diary, "The gate sticks.", None)
    assert [entry["misdated"] for entry in yard.lab.entries()] == [False, False, True]
    observe(yard, "d", days=199, hours=2)
    assert all(
        not entry["misdated"] and entry["title"] in published(yard.lab) for entry in yard.lab.entries()
    )
    assert "The gate sticks." in server.of("write")[-1].text
    assert_sound(yard.lab)


def test_when_the_leaps_day_really_comes_its_frames_are_not_told_as_that_days(yard):
    observe(yard, "a")
    observe(yard, "b", days=3, hours=1)
    observe(yard, "c", days=-3)
    for visitor in "def":
        observe(yard, visitor, days=1, minutes=10)
    assert [len(entry["frames"]) for entry in yard.lab.payloads("entry.written")] == [1] * 6
    assert sum(entry["misdated"] for entry in yard.lab.entries()) == 1


@pytest.mark.parametrize("back", [timedelta(hours=3), timedelta(days=20241)], ids=["three hours", "1970"])
def test_a_clock_that_is_behind_waits_and_warns_and_then_carries_on(yard, server, back):
    yard.cycles("a", "b", "c", "d")
    before, calls, grabs = (site(yard.lab), yard.lab.entries()), len(server.calls), yard.grabs
    set_clock(yard, -back)
    yard.visitor = "e"
    yard.engine.requests.signal()
    for _ in range(4):
        yard.step(minutes=40)
    with pytest.raises(ClockIsWrong, match="Cycles wait"):
        observe(yard, "e")
    assert (site(yard.lab), yard.lab.entries(), len(server.calls), yard.grabs) == (*before, calls, grabs)
    (alert,) = yard.alerts
    assert "clock reads" in alert and status_of(yard.engine.diary).failures[0]["step"] == "clock"
    leave_note(yard.engine.diary, "The gate sticks.", None)
    assert yard.lab.events("note.left")[0]["occurred_at"].startswith("2025-06-02T11:00")
    set_clock(yard, back)
    yard.step()
    assert yard.lab.entries()[:-1] == before[1] and "The gate sticks." in server.of("write")[-1].text


def test_a_new_diary_waits_for_an_unset_clock(yard):
    yard.now = datetime(1970, 1, 1, tzinfo=UTC)
    yard.step()
    assert yard.lab.entries() == [] and "not been set" in yard.alerts[0]
    yard.now = datetime(2025, 6, 2, 8, tzinfo=UTC)
    yard.step()
    assert len(yard.lab.entries()) == 1


def test_days_of_cycles_are_doubted_only_once_the_clock_has_held_for_a_day(yard):
    for visitor in "abc":
        observe(yard, visitor, hours=20)
    with pytest.raises(ClockIsWrong):
        observe(yard, "d", days=-100)
    observe(yard, "d", hours=25)
    assert [entry["misdated"] for entry in yard.lab.entries()] == [False, True, True, True]


def test_observe_fails_behind_the_log_until_the_diary_is_redated(yard):
    lab, yard.now = yard.lab, datetime.now(UTC) + timedelta(hours=3)
    observe(yard, "a")
    assert "Cycles wait" in lab.run("observe", fails=True).output
    lab.run("observe", fails=True)
    assert len(yard.alerts) == 1 and re.search("clock: .*Cycles wait", lab.run("status").output)
    lab.run("redate", "--from", "2025-01-01", "--by", "-3h", asks=TELLING)
    yard.visitor = "b"
    lab.run("observe")


def test_a_clip_that_the_fall_misnamed_keeps_its_true_time(yard, monkeypatch):
    yard.cycles("a")
    clips = yard.lab.folder / "recordings"
    clips.mkdir()
    cut_off = clips / "20250602T045900.000Z.ts"
    monkeypatch.setattr(
        yard.engine.watch, "stop", lambda: cut_off.exists() or cut_off.write_bytes(bytes(999))
    )
    set_clock(yard, -timedelta(hours=3), seen=True)
    yard.step()
    assert [clip.name for clip in clips.iterdir()] == ["20250602T075900.000Z.ts"]


def test_a_note_is_not_dated_by_a_card_from_the_future(lab, server):
    lab.tell("2025-06-14T09:00", "2099-06-14T09:00")
    lab.run("note", "The gate sticks.")
    lab.tell("2025-06-15T09:00")
    assert "The gate sticks." in server.of("write")[-1].text


def test_an_unset_clock_does_not_spoil_the_time_in_a_files_name(tmp_path):
    path = draw_still(tmp_path / "1749888000.jpg", "a")
    found = time_of(path, UTC, None, datetime(1970, 1, 1, tzinfo=UTC))
    assert found.moment == datetime(2025, 6, 14, 8, tzinfo=UTC)


def test_status_fails_while_cycles_wait_for_the_clock(yard):
    yard.cycles("a")
    set_clock(yard, timedelta(hours=-3))
    assert "Cycles wait until it has caught up" in status_of(yard.engine.diary).unhealthy


def test_a_misdated_entry_can_be_explained_and_withdrawn(yard):
    there_and_back(yard)
    yard.step(hours=1)
    number = next(entry["number"] for entry in yard.lab.entries() if entry["misdated"])
    assert "--- system" in yard.lab.run("why", number).stdout
    yard.lab.run("withdraw", "entry", number)
    assert number not in [entry["number"] for entry in yard.lab.entries()]
