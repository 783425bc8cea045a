import pytest

from engine.owner.teaching.sightings import labels_for
from tests.support.seeing import found, record_seen
from tests.support.teaching import frames_of, taught, with_hens

PEARL, RUSTY = 1, 2
LEFT, RIGHT = (0.1, 0.1, 0.3, 0.3), (0.6, 0.6, 0.9, 0.9)
CASES = {
    "one box and one name": ([found("bird", LEFT)], [PEARL], [("hen", PEARL, LEFT)]),
    "a wrong name": ([found("hen", LEFT, subject=RUSTY)], [PEARL], [("hen", PEARL, LEFT)]),
    "the other box by elimination": (
        [found("hen", LEFT), found("hen", RIGHT, subject=RUSTY)],
        [PEARL, RUSTY],
        [("hen", RUSTY, RIGHT), ("hen", PEARL, LEFT)],
    ),
    "two boxes, either of which may be either": (
        [found("hen", LEFT), found("chicken", RIGHT)],
        [PEARL, RUSTY],
        [("hen", PEARL, None), ("hen", RUSTY, None)],
    ),
    "the owner's own boxes": (
        [found("hen", LEFT, by="owner"), found("hen", RIGHT, by="owner")],
        [PEARL, RUSTY],
        [("hen", None, LEFT), ("hen", None, RIGHT)],
    ),
    "a hen that was missed": ([found("egg", LEFT)], [PEARL], [("hen", PEARL, None), ("egg", None, LEFT)]),
    "a stump": ([found("chicken", LEFT)], [], []),
    "none of ours, but not empty": (
        [found("person", LEFT), found("fox", RIGHT)],
        [],
        [("person", None, LEFT), ("fox", None, RIGHT)],
    ),
    "a bird that may be a crow": ([found("bird", LEFT)], [], None),
    "a cat that may be the hen": ([found("cat", LEFT)], [PEARL], None),
}


@pytest.mark.parametrize("case", CASES)
def test_labels_follow_from_the_names_and_the_detections(case):
    detections, named, expected = CASES[case]
    labels = labels_for(detections, named, {PEARL: "hen", RUSTY: "hen"})
    assert (labels and [(each.kind, each.subject, each.box) for each in labels]) == expected


def test_a_corrected_sighting_is_a_lesson_once_its_frame_has_been_seen(lab):
    lab.configure(keeper={"subjects": "hens"})
    with_hens(lab).tell("2025-06-14T09:00")
    (frame,) = frames_of(lab)
    lab.run("correct", "sighting", frame, "Rusty")
    assert taught(lab) == {}

    with lab.open() as diary:
        record_seen(diary.log, frame, found("bird", LEFT), found("person", RIGHT))
    assert "shows Pearl, person" in lab.run("correct", "sighting", frame, "pearl").output
    assert taught(lab) == {frame: [("hen", "Pearl", LEFT), ("person", None, RIGHT)]}
    lab.run("correct", "sighting", frame)
    assert taught(lab) == {frame: [("person", None, RIGHT)]}
    assert [len(each["subjects"]) for each in lab.payloads("sighting.corrected")] == [1, 1, 0]
