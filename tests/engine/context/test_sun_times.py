from datetime import date, datetime, time, timedelta

import pytest
from astral import Observer, sun
from pydantic import TypeAdapter

from engine.config.settings import Settings
from engine.config.tables.context import PlaceSettings
from engine.config.tables.schedule import SunTime, TimeOfDay, Window
from engine.context.schedule import is_within, moment_on, slots_on
from engine.pipeline.intervals import scheduled
from events.errors import WatchbookError
from tests.engine.context.test_schedule import clocks, settings

LONDON = PlaceSettings(timezone="Europe/London", latitude=51.5, longitude=0)
TROMSO = PlaceSettings(timezone="Europe/Oslo", latitude=69.65, longitude=18.96)
REYKJAVIK = PlaceSettings(timezone="Atlantic/Reykjavik", latitude=64.15, longitude=-21.94)
APIA = PlaceSettings(timezone="Pacific/Apia", latitude=-13.83, longitude=-171.76)
a_time, a_window = TypeAdapter(TimeOfDay).validate_python, TypeAdapter(Window).validate_python


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("sunset+20", "sunset+20"),
        (" DAWN ", "dawn"),
        ("Sunrise - 1h", "sunrise-60"),
        ("sunset + 1h30m", "sunset+90"),
        ("dusk−1.5 hours", "dusk-90"),
        ("sundown plus 0:45", "sunset+45"),
        ("20 minutes after sunset", "sunset+20"),
        ("half an hour before sun-up", "sunrise-30"),
        ("midnight", "00:00:00"),
    ],
)
def test_a_time_is_read_as_people_type_it(typed, meant):
    assert str(a_time(typed)) == meant


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("sunset-sunrise", "sunset sunrise"),
        ("sunset+20 to dawn", "sunset+20 dawn"),
        ("sunset-20-sunrise-1h", "sunset-20 sunrise-60"),
        ("From dusk till dawn", "dusk dawn"),
        ("sunset - 10 pm", "sunset 22:00:00"),
        ("sunset-22:00", "sunset 22:00:00"),
        ("9:00 to sunset+20min", "09:00:00 sunset+20"),
    ],
)
def test_so_is_a_window(typed, meant):
    assert " ".join(map(str, a_window(typed))) == meant


@pytest.mark.parametrize(
    ("table", "cause"),
    [
        ("times = ['sunset+']", '"sunset\\+20"'),
        ("times = ['sunset 20']", '"sunset\\+20"'),
        ("times = ['sunset+20h']", "at most 6 hours"),
        ("windows = ['sunset']", "write a window"),
    ],
)
def test_a_bad_one_names_its_cause(table, cause):
    with pytest.raises(WatchbookError, match=cause):
        settings(table)


@pytest.mark.parametrize("table", ["times = 'dawn'", "windows = '16:00-dusk'", "[roll_calls.bed]"])
def test_the_sun_needs_a_position(table):
    with pytest.raises(WatchbookError, match="latitude and longitude"):
        settings(table, place="")


def test_they_survive_being_stored():
    typed = settings("times = 'Sunrise - 1h, 9:00'\nwindows = ['sunset-20 to dawn']\n[roll_calls.bed]")
    assert Settings.model_validate(typed.model_dump()) == typed
    assert Settings.model_validate_json(typed.model_dump_json()) == typed


@pytest.mark.parametrize("place", [LONDON, APIA])
@pytest.mark.parametrize("event", ["dawn", "sunrise", "sunset", "dusk"])
def test_the_times_agree_with_astrals_own_and_fall_on_the_day(place, event):
    for day in (date(2025, 3, 30), date(2025, 6, 14), date(2025, 12, 21)):
        theirs = getattr(sun, event)(Observer(*place.position), day, tzinfo=place.zone)
        ours = moment_on(day, SunTime(event, 20), place) - timedelta(minutes=20)
        assert abs(ours - theirs) < timedelta(minutes=2)


def test_a_sunset_after_midnight_is_the_evenings():
    assert f"{moment_on(date(2025, 6, 21), SunTime('sunset'), REYKJAVIK):%d %H}" == "22 00"
    northern = Settings(place=REYKJAVIK, schedule={"times": "sunset"})
    slots = [slot for days in range(40) for slot in slots_on(date(2025, 6, 1) + timedelta(days), northern)]
    assert len(slots) == 40


@pytest.mark.parametrize(
    ("place", "day", "window", "hours"),
    [
        (LONDON, "06-14", "sunset-sunrise", [0, 1, 2, 3, 4, 22, 23]),
        (LONDON, "06-14", "22:00-2:00", [0, 1, 22, 23]),
        (LONDON, "06-14", "sunset-21:00", []),
        (LONDON, "12-14", "sunset-18:00", [16, 17]),
        (LONDON, "12-14", "19:00-sunset", []),
        (LONDON, "12-14", "sunrise-midnight", range(8, 24)),
        (TROMSO, "12-21", "sunset-sunrise", range(24)),
        (TROMSO, "12-21", "sunrise-sunset", []),
        (TROMSO, "06-21", "sunset-sunrise", []),
        (TROMSO, "06-21", "sunrise-sunset", range(24)),
    ],
)
def test_the_hours_within_a_window(place, day, window, hours):
    moments = [
        datetime.combine(date.fromisoformat(f"2025-{day}"), time(hour), place.zone) for hour in range(24)
    ]
    assert [each.hour for each in moments if is_within(each, [a_window(window)], place)] == list(hours)


def test_a_polar_day_has_no_sunset_but_keeps_its_cycle():
    day = date(2025, 6, 21)
    assert moment_on(day, SunTime("sunset"), TROMSO) is None
    assert len(slots_on(day, Settings(place=TROMSO, schedule={"times": "sunset"}))) == 1


def test_cycles_and_a_replays_intervals_follow_the_sun():
    typed = settings("times = ['sunrise', 'sunset']\ndaylight_only = true")
    assert clocks("2025-06-14", typed) == ["04:43", "21:18"]
    noon = datetime(2025, 6, 14, 12, tzinfo=LONDON.zone)
    (interval,) = scheduled([(noon, noon)], typed)
    assert [interval.start, interval.end] == slots_on(noon.date(), typed)


def test_commands_take_a_date_with_a_time_by_the_sun(lab):
    assert "latitude" in lab.run("note", "Hm.", "--at", "2025-06-14 dusk", fails=True).output
    lab.configure(place={"latitude": 51.5, "longitude": 0})
    lab.run("note", "Shut the door.", "--at", "2025-06-14 Sunset+20")
    assert lab.payloads("note.left")[0]["effective"].startswith("2025-06-14T20:38")
    lab.run("visits", "--from", "2025-06-14 sunset", "--to", "2025-06-15Tdawn")
    assert "with its date" in lab.run("note", "Hm.", "--at", "sunset", fails=True).output
    lab.configure(place={"latitude": 78})
    assert "polar" in lab.run("note", "Hm.", "--at", "2025-06-14 dusk", fails=True).output
