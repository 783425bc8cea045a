import io
import itertools
from datetime import UTC, datetime, timedelta

import pytest
from PIL import Image

from engine.camera import CameraError, Shot
from engine.models.errors import CapReached
from engine.owner.care.tombstones import erase_withdrawn
from engine.owner.talking import add_subject
from engine.owner.withdrawal import withdraw_entry, withdraw_frame
from engine.pipeline.roll_call import call_roll, camera_for, rolls_due, try_roll_calls
from engine.vision.seeing.detectors import open_detector
from engine.vision.seeing.interface import Findings
from engine.vision.snapshots import keep_snapshot
from events.errors import WatchbookError
from events.event import NewEvent
from events.frames import Frames
from events.payloads.detections import Label, LessonTaught
from events.roll_calls import latest_roll_calls, roll_calls_between
from tests.support.lab import draw_still
from tests.support.seeing import found

BEDTIME = datetime(2025, 1, 14, 21, tzinfo=UTC)
NAMES = ("Pearl", "Rusty", "Ink", "Soot")


def hens(count, kind="hen", score=0.9, first=0, **more):
    boxes = [(at / 8, 0.5, at / 8 + 0.1, 0.7) for at in range(first, first + count)]
    return [found(kind, box, score, "taught", **more) for box in boxes]


class Scripted:
    name, is_paid = "local", False

    def __init__(self, *pictures):
        self.pictures, self.shown = itertools.cycle(pictures), []

    def detect(self, views):
        for view in views:
            self.shown.append(view.jpeg)
            if isinstance(picture := next(self.pictures), Exception):
                raise picture
            yield None if picture is None else Findings(picture)


class Roost:
    def __init__(self, lab):
        self.lab, self.now, self.serial = lab, BEDTIME - timedelta(days=1), itertools.count()
        cameras = {"coop": {"source": "rtsp://127.0.0.1/a", "zones": {"perch": [0, 0, 0.25, 1]}}, "run": {}}
        lab.configure(
            cameras=cameras,
            models={"detector": "local"},
            keeper={"subjects": "hens"},
            roll_calls={"bed": {"at": "21:00", "camera": "Coop"}},
        )
        with self.open() as diary:
            self.ids = {name: add_subject(diary, name, "a hen", None).id for name in NAMES}
        self.teach(Label(kind="hen"))
        self.now = BEDTIME

    def open(self):
        """Afresh each time, as after a restart."""
        return self.lab.open(clock=lambda: self.now)

    def set(self, **table):
        self.lab.configure(roll_calls={"bed": table})

    def shots(self, scene="perch"):
        while True:
            path = draw_still(self.lab.footage / f"{next(self.serial)}.jpg", scene)
            yield Shot(path.read_bytes(), self.now)

    def teach(self, *labels):
        with self.open() as diary:
            for shot in itertools.islice(self.shots("lesson"), 3):
                lesson = LessonTaught(image=diary.log.media.put(shot.jpeg), labels=labels, camera="coop")
                diary.log.append(NewEvent(lesson, self.now))

    def named(self, *names):
        ids = [self.ids[name] for name in names]
        return [hens(1, first=at, subject=id, odds={id: 0.9})[0] for at, id in enumerate(ids)]

    def call(self, *pictures, shots=None, detector=None):
        with self.open() as diary:
            call_roll(diary, "bed", self.shots() if shots is None else shots, detector or Scripted(*pictures))
            (call,) = latest_roll_calls(diary.log)
            return call

    def due(self, **later):
        self.now += timedelta(**later)
        with self.open() as diary:
            return rolls_due(diary) == ["bed"]


@pytest.fixture
def roost(lab):
    return Roost(lab)


def test_all_in_is_told_once_with_its_picture(roost):
    assert not roost.due(seconds=-1) and roost.due(seconds=1)
    call = roost.call(hens(4), hens(4), hens(3), hens(4), hens(4))
    assert (call.outcome, call.message, call.camera, call.is_news) == ("all", "4 of 4 in.", "coop", True)
    assert call.frame and not roost.due(minutes=10) and roost.due(days=1)


@pytest.mark.parametrize(
    ("pictures", "why"),
    [
        ([hens(4), hens(3)], "between 3 and 4"),
        ([hens(3) + hens(1, score=0.3, first=3)], "between 3 and 4"),
        ([hens(3) + hens(1, "bird", first=3)], "between 3 and 4"),
        ([hens(3) + hens(1)], "between 3 and 4"),  # one hen with two boxes
        ([hens(3) + hens(1, "fox", first=3)], "looks like a fox"),
        ([hens(4)] * 4 + [hens(4) + hens(1, "cat", first=4)], "looks like a cat"),
        ([hens(4)] * 4 + [hens(5)], "between 4 and 5"),
        ([hens(4), hens(5)], "There seem to be 5"),
        ([hens(4), None, None], "could make nothing"),
        ([hens(4), CapReached("The cap is reached.")], "The cap is reached."),
        ([RuntimeError("no memory")], "no memory"),
    ],
)
def test_a_doubt_is_never_an_all_clear(roost, pictures, why):
    call = roost.call(*pictures)
    assert (call.outcome, call.count, call.is_news) == ("unsure", None, True) and call.frame
    assert call.message.startswith("Cannot tell whether all are in.") and why in call.message


def test_it_says_what_was_wrong_with_the_camera(roost):
    def failing():
        yield next(roost.shots())
        raise CameraError("The camera hung up.")

    assert "no picture" in roost.call(hens(4), shots=[]).message
    assert "frozen" in roost.call(hens(4), shots=itertools.repeat(next(roost.shots()))).message
    assert "too few pictures. The camera hung up." in roost.call(hens(4), shots=failing()).message


def test_with_no_detector_the_owner_still_gets_the_picture(roost):
    roost.lab.configure(models={"detector": "off"})
    with roost.open() as diary:
        call_roll(diary, "bed", roost.shots(), None)
        (call,) = latest_roll_calls(diary.log)
    assert call.outcome == "unsure" and "no detector" in call.message and call.frame


def test_an_untaught_detector_that_finds_too_few_calls_nobody_missing(roost):
    roost.set(camera="run")
    call = roost.call([])
    assert call.outcome == "unsure" and "watchbook teach" in call.message
    assert roost.call([each.model_copy(update={"by": "detector"}) for each in hens(4)]).outcome == "all"


def test_boxes_of_eggs_that_overlap_may_be_of_one_egg(roost):
    roost.teach(Label(kind="egg"))
    roost.set(kind="egg", expect=2)
    assert roost.call([*hens(1, "egg"), found("egg", (0.06, 0.5, 0.16, 0.7))]).outcome == "unsure"
    assert roost.call(hens(2, "egg")).message == "2 of 2 eggs."


def test_a_spare_hen_does_not_stand_for_the_duck(roost):
    with roost.open() as diary:
        add_subject(diary, "Puddle", "white duck", None)
    roost.teach(Label(kind="duck"))
    assert roost.call(hens(5)).outcome == "unsure"
    assert roost.call(hens(4) + hens(1, "duck", first=4)).message == "5 of 5 in."


def test_among_hens_known_by_sight_a_stranger_makes_up_no_number(roost):
    roost.teach(*(Label(kind="hen", subject=id) for id in roost.ids.values()))
    assert "not recognised" in roost.call(roost.named(*NAMES[1:]) + hens(1, first=3)).message
    assert "none of them looks like Pearl" in roost.call(roost.named("Ink", *NAMES[1:])).message
    assert roost.call(roost.named(*NAMES)).outcome == "all"


def test_the_missing_are_named_only_when_the_rest_are_known(roost):
    roost.now = BEDTIME.replace(hour=17, minute=42)
    with roost.open() as diary:
        sighting = keep_snapshot(
            diary, "run", next(roost.shots("run")), ("local", Findings(roost.named("Pearl")))
        )
    roost.now = BEDTIME
    partly = roost.named("Rusty", "Ink") + hens(1, first=2)
    assert roost.call(partly).message == "3 of 4 in. Rusty and Ink are in. Cannot tell who is missing."
    black = {roost.ids["Ink"]: 0.5, roost.ids["Soot"]: 0.45}
    lookalikes = roost.named("Rusty") + hens(2, first=1, odds=black)
    assert roost.call(lookalikes).message == "3 of 4: Pearl was last seen in the run at 17:42."
    with roost.open() as diary:
        withdraw_frame(diary, sighting, delete=False)
        assert not any("17:42" in call.message for call in roll_calls_between(diary.log))
    assert roost.call(lookalikes).message == "3 of 4: Pearl is missing."


def test_it_looks_again_ever_more_seldom_until_morning_and_keeps_one_frame(roost):
    minutes = []
    for minute in range(0, 12 * 60, 5):
        if roost.due(minutes=5 * bool(minute)):
            minutes.append(minute)
            assert roost.call(hens(3)).is_news == (minute == 0)
    assert minutes == [0, 5, 10, 15, 25, 40, 60, 90, 135, 205, 310, 430]
    with roost.open() as diary:
        assert len(Frames(diary.log).ids()) == len(roll_calls_between(diary.log)) == 1


def test_only_a_change_is_news(roost):
    told = []
    for pictures in ([hens(2)], [hens(3)], [hens(3), hens(4)], [hens(3)], [hens(2), hens(3)], [hens(4)]):
        told.append(roost.call(*pictures).is_news)
        roost.now += timedelta(minutes=5)
    assert told == [True, True, True, False, False, True] and not roost.due(hours=1)


def test_a_late_count_says_so_and_a_missed_one_is_not_made_up(roost):
    assert roost.due(hours=4)
    assert roost.call(hens(4)).message.endswith("it was due yesterday at 21:00, and taken at 01:00.")
    assert not roost.due(days=1, hours=6)
    roost.set(at="9:00")
    assert roost.due(hours=2) and not roost.due(hours=5)


@pytest.mark.parametrize("latitude", [51.5, 64, 78, -78])
@pytest.mark.parametrize("month", [6, 12])
def test_there_is_a_roll_call_every_day_wherever_the_coop_is(roost, latitude, month):
    roost.lab.configure(place={"latitude": latitude, "longitude": 0})
    roost.set(at="sunset+20")
    roost.now, starts, was_due = datetime(2025, month, 20, 10, tzinfo=UTC), 0, True
    with roost.open() as diary:
        for _ in range(3 * 48):
            roost.now += timedelta(minutes=30)
            is_due = bool(rolls_due(diary))
            starts, was_due = starts + (is_due and not was_due), is_due
    assert starts >= 2


def test_a_taught_count_and_a_taught_state(roost):
    roost.set(kind="Eggs")
    assert "does not know 'Eggs'" in roost.call([]).message
    roost.teach(Label(kind="egg"), Label(kind="closed door"))
    call = roost.call(hens(3, "egg") + hens(1, first=4))
    assert (call.outcome, call.kind, call.count, call.message) == ("counted", "egg", 3, "There are 3 eggs.")
    roost.set(kind="closed door", expect=1)
    call = roost.call(hens(4))
    assert (call.outcome, call.message) == ("short", "There is no closed door.")
    call = roost.call(hens(1, "closed door"))
    assert (call.outcome, call.message) == ("all", "There is a closed door.")


def test_only_those_in_the_zone_and_outside_ignored_areas_count(roost):
    roost.set(zone="Perch")
    assert roost.call(hens(4)).count == 2
    roost.lab.configure(cameras={"coop": {"ignore": [[0, 0, 0.12, 1]]}})
    assert roost.call(hens(4)).count == 1


def test_the_detector_sees_nothing_that_is_masked(roost):
    roost.lab.configure(cameras={"coop": {"masks": [[0, 0, 0.5, 1]]}})
    roost.call(detector=(detector := Scripted(hens(4))))
    assert len(detector.shown) == 5
    for jpeg in detector.shown:
        darkest, lightest = Image.open(io.BytesIO(jpeg)).convert("L").crop((0, 0, 70, 90)).getextrema()
        assert lightest - darkest < 8


def test_a_hosted_model_is_not_paid_to_count_an_unchanged_view_again(roost, server):
    roost.lab.configure(models={"detector": "vision"})
    things = [{"kind": "bird", "label": "hen", "sure": True, "box": [100, 100, 300, 300]}]
    server.answers["detect"] = lambda call: {"things": things}
    with server.expecting("detect"):
        for scene in ("perch", "perch", "another"):
            with roost.open() as diary:
                call_roll(diary, "bed", roost.shots(scene), open_detector(diary, "coop"))
                assert latest_roll_calls(diary.log)[0].count == 1
                paid = len(list(diary.log.rows(["model.called"])))
            assert paid == (6 if scene == "another" else 3)


def test_a_roll_call_falls_and_is_erased_with_its_frame(roost):
    frame = roost.call(hens(3)).frame
    assert roost.call(hens(3)).frame == frame
    with roost.open() as diary:
        withdraw_frame(diary, frame, delete=True)
        assert roll_calls_between(diary.log) == latest_roll_calls(diary.log) == []
        erase_withdrawn(diary.log)
        assert not diary.log.one("SELECT 1 FROM texts WHERE body LIKE '3 of 4%'")


def test_it_falls_with_its_hours_and_so_does_a_later_repeat(roost):
    roost.call(hens(3))
    roost.now += timedelta(hours=2)
    roost.call(hens(3))
    roost.lab.configure(models={"detector": "off"})
    roost.lab.run("replay", roost.lab.still("2025-01-14 21:01"), "--camera", "run")
    with roost.open() as diary:
        withdraw_entry(diary, None, 1, delete=False)
        assert roll_calls_between(diary.log) == latest_roll_calls(diary.log) == []


@pytest.mark.parametrize(
    ("table", "cause"),
    [
        ({"camera": "barn"}, "no camera 'barn'. This diary has: coop, run"),
        ({"camera": ""}, "say which camera"),
        ({"zone": "nest"}, "no zone 'nest'. It has: perch"),
        ({"expect": 4}, "needs a kind"),
        ({"kind": "egg"}, "watchbook teach"),
        ({"camera": "run"}, "a source"),
    ],
)
def test_one_that_cannot_succeed_says_why(roost, table, cause):
    with roost.open() as diary:
        assert try_roll_calls(diary) == "bed counts the roster of 4 in the coop at 21:00"
    roost.set(**table)
    with pytest.raises(WatchbookError, match=cause), roost.open() as diary:
        try_roll_calls(diary)


def test_the_only_camera_needs_no_naming(lab):
    lab.configure(roll_calls={"bed": {"at": "21:00"}}, models={"detector": "vision"})
    with lab.open() as diary:
        assert camera_for(diary.settings, "bed") == "main"
        with pytest.raises(WatchbookError, match="Nobody is on the roster"):
            try_roll_calls(diary)
