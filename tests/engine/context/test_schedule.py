from datetime import UTC, datetime, time, timedelta
from itertools import islice, pairwise, takewhile
from pathlib import Path

import pytest

from engine.config.settings_file import parse_settings
from engine.context.schedule import next_slot, slots_after
from events.errors import WatchbookError

LONDON = "[place]\ntimezone = 'Europe/London'\nlatitude = 51.5\nlongitude = 0\n"


def settings(schedule="", place=LONDON, preset="window", **env):
    return parse_settings(f"preset = '{preset}'\n{place}[schedule]\n{schedule}", Path("diary.toml"), env)


def slots_on(day, settings):
    zone = settings.place.zone
    start = datetime.fromisoformat(day).replace(tzinfo=zone).astimezone(UTC) - timedelta(seconds=1)
    return list(
        takewhile(lambda slot: f"{slot.astimezone(zone):%Y-%m-%d}" == day, slots_after(start, settings))
    )


def clocks(day, settings):
    return [f"{slot.astimezone(settings.place.zone):%H:%M}" for slot in slots_on(day, settings)]


def test_each_preset_has_its_schedule_and_the_owners_replaces_it():
    assert clocks("2025-06-02", settings(preset="street")) == ["09:00", "16:20"]
    assert len(clocks("2025-06-02", settings(preset="coop"))) == 48
    assert len(clocks("2025-06-02", settings())) == 12
    assert clocks("2025-06-02", settings("times = ['7:15']", preset="coop")) == ["07:15"]
    assert len(clocks("2025-06-02", settings("quiet = 'skip'", preset="coop"))) == 48


@pytest.mark.parametrize(("day", "count"), [("2025-03-30", 46), ("2025-10-26", 50)])
def test_an_interval_keeps_its_pace_when_the_clocks_change(day, count):
    slots = slots_on(day, settings("every_minutes = 30"))
    assert len(slots) == count and {b - a for a, b in pairwise(slots)} == {timedelta(minutes=30)}


def test_a_fixed_time_comes_once_when_the_clocks_skip_or_repeat_it():
    fixed = settings("times = ['1:30', '9:00']")
    assert clocks("2025-03-30", fixed) == ["02:30", "09:00"]
    assert clocks("2025-10-26", fixed) == ["01:30", "09:00"]


def test_a_window_gives_one_time_a_day_that_a_restart_does_not_change():
    windows = settings("windows = ['8:00-10:00', '11pm to 1am']")
    start = datetime(2025, 1, 1, 3, tzinfo=UTC)
    slots = list(islice(slots_after(start, windows), 60))
    assert all(8 <= slot.hour < 10 for slot in slots[::2]) and all(
        slot.hour in (23, 0) for slot in slots[1::2]
    )
    assert len({slot.time() for slot in slots}) > 55
    assert [next_slot(slot, windows) for slot in slots[:-1]] == slots[1:]


def test_daylight_only_follows_the_sun_through_a_polar_night():
    assert clocks("2025-12-21", settings("every_minutes = 120\ndaylight_only = true")) == [
        "10:00",
        "12:00",
        "14:00",
    ]
    svalbard = "[place]\ntimezone = 'Europe/Oslo'\nlatitude = 78.2\nlongitude = 15.6\n"
    first = next_slot(
        datetime(2025, 11, 15, tzinfo=UTC), settings("times = ['12:00']\ndaylight_only = true", svalbard)
    )
    assert (first.month, first.day) in ((2, 15), (2, 16))
    assert next_slot(first, settings("times = ['1:00']\ndaylight_only = true")) is None


@pytest.mark.parametrize(
    "typed", ["['9:00', '16:20']", "'09:00, 4:20 PM'", "['9am', '16.20']", "[09:00:00, 16:20:00]"]
)
def test_times_as_people_type_them(typed):
    assert settings(f"times = {typed}").schedule.times == (time(9), time(16, 20))


@pytest.mark.parametrize(
    ("schedule", "cause"),
    [
        ("times = [9]", "time of day"),
        ("times = ['25:00']", "time of day"),
        ("times = ['13pm']", "time of day"),
        ("windows = ['9:00']", "9:00-11:00"),
        ("daylight_only = true", "latitude"),
    ],
)
def test_a_mistake_names_its_line_and_cause(schedule, cause):
    with pytest.raises(WatchbookError, match=f"line [23].*{cause}"):
        settings(schedule, place="")


def test_a_robot_diary_env_carries_over_under_the_settings_file():
    env = {
        "YOUTUBE_STREAM_URL": "https://www.youtube.com/watch?v=abc",
        "DIARY_WRITING_MODEL": "openai/gpt-oss-20b",
        "ENABLE_WEB_SEARCH": "True",
        "USE_PROMPT_OPTIMIZATION": "false",
        "OBSERVATION_TIMES": "8:00, 17:45",
        "MEMORY_RETENTION_DAYS": "30",
        "MAX_MEMORY_ENTRIES": " 50",
    }
    moved = settings(preset="coop", **env)
    assert (moved.camera.source, moved.models.writer) == (
        env["YOUTUBE_STREAM_URL"],
        "groq:openai/gpt-oss-20b",
    )
    assert (moved.writing.web_search, moved.variety.polish) == (True, False)
    assert (moved.memory.retention_days, moved.memory.max_entries) == (30, 50)
    assert clocks("2025-06-02", moved) == ["08:00", "17:45"]
    assert clocks("2025-06-02", settings("times = ['6:00']", **env)) == ["06:00"]
    morning, evening = clocks("2025-06-02", settings(USE_SCHEDULED_OBSERVATIONS="true", **env))
    assert "07:15" <= morning <= "08:45" and "17:00" <= evening <= "18:30" and morning != "08:00"
    env["OBSERVATION_INTERVAL_HOURS"] = "8"  # it counts only when the schedule is switched off
    assert clocks("2025-06-02", settings(**env)) == ["08:00", "17:45"]
    hourly = settings(USE_SCHEDULED_OBSERVATIONS="false", **env)
    assert clocks("2025-06-02", hourly) == ["00:00", "08:00", "16:00"]
    with pytest.raises(WatchbookError, match="cannot follow the sun"):
        settings(USE_SCHEDULED_OBSERVATIONS="true", OBSERVATION_TIMES="dawn")
    with pytest.raises(WatchbookError, match=r"MAX_MEMORY_ENTRIES, in \.env"):
        settings(MAX_MEMORY_ENTRIES="lots")
