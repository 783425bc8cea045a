import random

import pytest

from events.event import NewEvent
from events.frames import Frames
from events.payloads.clock import ClockCameBack, ClockVindicated, FootageRedated
from events.payloads.detections import Label, LessonsWithdrawn, LessonTaught
from events.payloads.keeping import SightingCorrected
from events.payloads.owner import EntryWithdrawn, FrameWithdrawn
from events.verify import log_faults
from events.visits import named_in, visits_between
from tests.support.history import add_entry
from tests.support.seeing import found, record_seen
from tests.support.visiting import NOON, add_clip, add_footage, add_keyframe, add_still, at, opened

LEFT, MIDDLE, RIGHT = (0, 0.4, 0.2, 0.7), (0.4, 0.4, 0.6, 0.7), (0.8, 0.4, 1, 0.7)
HEN, FOX = found("chicken", MIDDLE), found("fox", LEFT)
PEARL, RUSTY = 101, 102


@pytest.fixture
def log(tmp_path):
    with opened(tmp_path) as log:
        yield log
        assert log_faults(log) == []  # a rebuild gives the same


def told(log):
    return [
        (v.kind, (v.start - NOON).total_seconds(), (v.end - NOON).total_seconds(), v.count)
        for v in visits_between(log)
    ]


def stills(log, *frames, every=30):
    return [add_still(log, every * number, *each) for number, each in enumerate(frames)]


def span(start, end, region="a", **more):
    return {"start": start, "end": end, "region": region, **more}


def happen(log, payload):
    return log.append(NewEvent(payload, NOON)).position


def teach(log, frame, *labels):
    image = Frames(log).row(frame)["image"]
    return happen(log, LessonTaught(image=image, frame=frame, labels=list(labels)))


def redate(log, frames, seconds):
    footage = [row["footage"] for row in Frames.ever(log).numbered(frames).rows()]
    rest = {name: [] for name in ("cycles", "retired", "dissolved", "withdrawn", "carried", "dropped")}
    happen(log, FootageRedated(footage=footage, seconds=seconds, asked="", **rest))


def test_stills_ride_out_one_miss_but_not_two(log):
    frames = stills(log, [HEN], [], [HEN, found("chicken", RIGHT)], [], [], [HEN])
    assert told(log) == [("chicken", 0, 60, 2), ("chicken", 150, 150, 1)]
    assert visits_between(log)[0].frames == [frames[0], frames[2]]
    assert [len(visits_between(log, at(a), at(b))) for a, b in ((30, 40), (61, 150), (60, 151))] == [1, 0, 2]


def test_an_empty_still_is_believed_when_stills_are_far_apart(log):
    stills(log, [HEN], [HEN], [], [HEN], every=300)
    assert told(log) == [("chicken", 0, 300, 1), ("chicken", 900, 900, 1)]


def test_unchanged_stills_carry_a_visit_and_an_outage_does_not(log):
    for seconds in (0, 900, 3600):
        add_still(log, seconds, HEN)
    assert len(told(log)) == 3
    for seconds in (300, 600, 1200):  # they came late, and showed nothing new
        add_footage(log, seconds)
    assert told(log) == [("chicken", 0, 1200, 1), ("chicken", 3600, 3600, 1)]
    add_keyframe(log, 1300, add_footage(log, 1300))
    assert told(log)[0] == ("chicken", 0, 1200, 1)


@pytest.mark.parametrize(
    ("kinds", "best"),
    [
        (["animal", "chicken", "bird"], "chicken"),
        (["animal"] * 5 + ["cat"], "animal"),
        (["bird"] * 5 + ["crow"], "bird"),
        (["Man", "person"], "person"),
        (["Door open", "door open", "Door open"], "Door open"),
    ],
)
def test_kinds_that_may_be_the_same_join(log, kinds, best):
    stills(log, *([found(kind)] for kind in kinds))
    assert [visit[0] for visit in told(log)] == [best]


def test_a_fox_among_hens_is_its_own_visit(log):
    stills(log, [HEN], [HEN, FOX], [HEN, found("animal", LEFT)], [HEN], [HEN])
    assert told(log) == [("chicken", 0, 120, 1), ("fox", 30, 60, 1)]


def test_a_region_gives_the_edges_and_the_ways_across_files(log):
    man = found("person")
    add_clip(log, 0, 10, [span(4, 10, path=[(4.5, LEFT), (8, MIDDLE)])], {8: [man]})
    second = [span(0, 7, path=[(1, MIDDLE), (6, RIGHT)]), span(12, 15, "b")]
    add_clip(log, 10, 20, second, {6: [], 13: [man, man]})
    assert told(log) == [("person", 4, 17, 1), ("person", 22, 25, 2)]
    assert [(v.came_from, v.went_to) for v in visits_between(log)] == [("left", "right"), (None, None)]
    visit = visits_between(log, zones={"main": {"gate": (0.75, 0, 1, 1), "roof": (0, 0, 1, 0.2)}})[0]
    assert (visit.zones, visit.came_from, visit.went_to) == (["gate"], "left", "gate")


def test_a_guest_does_not_inherit_a_region_that_others_keep_open(log):
    add_clip(log, 0, 300, [span(10, 300)], {20: [HEN]})
    for start in (300, 600, 900):
        add_clip(log, start, 300, [span(0, 300)], {100: [HEN, FOX]} if start == 600 else {})
    assert told(log) == [("chicken", 10, 1200, 1), ("fox", 600, 900, 1)]


def test_a_hen_that_settles_is_there_until_she_is_seen_to_leave(log):
    add_clip(log, 0, 300, [span(10, 80, stays=True)], {20: [HEN]})
    add_clip(log, 300, 300, [], {})
    add_clip(log, 600, 300, [span(200, 210, "b")], {205: [HEN]})
    assert told(log) == [("chicken", 10, 810, 1)]


def test_seeing_again_lessons_and_withdrawals_are_followed(log):
    frames = stills(log, *[[HEN]] * 5)
    record_seen(log, frames[0], FOX)
    assert told(log) == [("fox", 0, 0, 1), ("chicken", 30, 120, 1)]
    lesson = teach(log, frames[2])  # the owner's "nothing here" is no miss
    assert told(log)[1:] == [("chicken", 30, 30, 1), ("chicken", 90, 120, 1)]
    happen(log, LessonsWithdrawn(lessons=[lesson]))
    teach(log, frames[1], Label(kind="Hen"), Label(kind="Hen"))
    happen(log, FrameWithdrawn(frames=[frames[0], frames[4]]))
    assert told(log) == [("Hen", 30, 90, 2)]


def test_withdrawn_hours_hold_no_part_of_a_visit(log):
    for start in range(-600, 4200, 600):
        add_clip(log, start, 600, [span(0, 600)], {300: [HEN]} if start in (-600, 600, 3600) else {})
    entry = add_entry(log, NOON)
    happen(log, EntryWithdrawn(revisions=[entry.position], number=entry.payload.number))
    add_still(log, 1000, FOX)
    assert told(log) == [("chicken", -600, 0, 1), ("chicken", 3600, 4200, 1)]


def test_redated_footage_takes_its_visits_along(log):
    frames = stills(log, *[[HEN]] * 4)
    frames += add_clip(log, 5000, 60, [span(5, 15)], {10: [FOX]})
    redate(log, frames[2:], 3600)
    assert told(log) == [("chicken", 0, 30, 1), ("chicken", 3660, 3690, 1), ("fox", 8605, 8615, 1)]
    redate(log, frames[2:], -3600)
    assert told(log) == [("chicken", 0, 90, 1), ("fox", 5005, 5015, 1)]


def test_what_a_wrong_clock_dated_is_left_out(log):
    add_still(log, 86400, HEN)
    leap = happen(log, ClockCameBack(after=0, ahead_by=86400, measured=True, acts=[], effective=NOON))
    assert told(log) == []
    happen(log, ClockVindicated(came_back=leap, acts=[], effective=NOON))
    assert len(told(log)) == 1


def test_names_are_voted_on_and_the_owner_comes_first(log):
    sure, unsure = (
        found("hen", subject=RUSTY, odds={RUSTY: 0.97}),
        found("hen", odds={RUSTY: 0.6, PEARL: 0.3}),
    )
    frames = stills(log, [sure], [unsure], [sure], [])
    assert list(named_in(log, frames).values()) == [[RUSTY], [RUSTY], [RUSTY], []]
    happen(log, SightingCorrected(frame=frames[0], subjects=[PEARL]))
    assert list(named_in(log, frames).values()) == [[PEARL], [None], [RUSTY], []]
    assert visits_between(log)[0].subjects == [PEARL, RUSTY]
    assert log.one("SELECT subjects, frames FROM visits") == {
        "subjects": f"[{PEARL},{RUSTY}]",
        "frames": str(frames[:3]).replace(" ", ""),
    }


@pytest.mark.parametrize("seed", range(3))
def test_the_order_in_which_things_happen_makes_no_difference(tmp_path, seed):
    chance = random.Random(seed)

    def anything():
        hens = [found("chicken", box, odds={RUSTY: chance.uniform(0.6, 1)}) for box in (MIDDLE, RIGHT)]
        return [each for each in (*hens, FOX) if chance.random() < 0.5]

    times = [0]
    for _ in range(39):
        times.append(times[-1] + chance.choice([20, 20, 20, 100, 400, 700]))
    truth = {time: anything() for time in times}
    with opened(tmp_path / "a") as tidy, opened(tmp_path / "b") as messy:
        in_order = {time: add_still(tidy, time, *truth[time]) for time in times}
        frames = {time: add_still(messy, time + 7, *anything()) for time in chance.sample(times, len(times))}
        for time in chance.sample(times, len(times)):
            record_seen(messy, frames[time], *truth[time])
            redate(messy, [frames[time]], -7)
        assert sorted(told(messy)) == sorted(told(tidy))
        assert [named_in(messy, [frames[t]])[frames[t]] for t in times] == list(
            named_in(tidy, in_order.values()).values()
        )
        assert log_faults(messy) == []


def test_a_region_that_goes_on_lengthens_a_visit_that_stills_have_followed(log):
    add_clip(log, 0, 300, [span(10, 300)], {20: [FOX]})
    for seconds in (100, 200, 250):
        add_still(log, seconds)
    add_clip(log, 300, 300, [span(0, 50)], {})
    assert told(log) == [("fox", 10, 350, 1)]


@pytest.mark.parametrize("seed", [5, 11, 24, 40])
def test_a_rebuild_sums_up_clips_and_stills_as_they_were_summed_up_on_arrival(log, seed):
    chance, region, acts, unseen = random.Random(seed), 0, [], []
    for start in range(0, 3600, 120):
        region += chance.random() < 0.5
        times = sorted(chance.choice([(0, 120), (0, 40), (70, 120), (30, 60)]))
        active = [span(*times, str(region), stays=chance.random() < 0.3, path=[(times[0], LEFT)])]
        acts.append((start, active * (chance.random() < 0.7)))
        acts += [(start + chance.randrange(120), None) for _ in range(chance.choice([0, 0, 0, 3]))]
    with log.transaction():
        for start, active in sorted(acts, key=lambda act: act[0] + chance.choice([0, 0, 0, 900])):
            footage = add_footage(log, start, 0 if active is None else 120, active or ())
            if active is None:
                unseen.append(add_keyframe(log, start, footage))
            elif active and chance.random() < 0.7:
                unseen.append(add_keyframe(log, start + active[0]["start"] + 5, footage, active[0]["region"]))
            while unseen and chance.random() < 0.7:
                record_seen(log, unseen.pop(), *chance.choice([[], [HEN], [HEN], [FOX], [HEN, FOX]]))
    assert told(log) and log_faults(log) == []


def test_work_grows_no_faster_than_a_visit_that_lasts_all_day(tmp_path):
    def steps(count):
        taken = []
        with opened(tmp_path / str(count)) as log:
            log.db.conn.set_progress_handler(lambda: taken.append(1), 1000)
            with log.transaction():
                frames = [add_keyframe(log, n * 30, add_footage(log, n * 30)) for n in range(count)]
                for frame in reversed(frames):
                    record_seen(log, frame, found("hen", odds={RUSTY: 0.9}))
                assert len(told(log)) == 1
                for number, frame in enumerate(frames):
                    record_seen(log, frame, *[HEN] * (number % 10 > 1))
            log.rebuild()
        return len(taken)

    assert steps(300) < 3.3 * steps(100)
