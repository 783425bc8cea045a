"""What the writer is told of visits, and what is published when it fails to tell them."""

from datetime import datetime

import pytest

from engine.vision.seeing.embedded import EmbeddedDetector
from engine.vision.seeing.interface import Findings
from events.frames import Frames
from tests.support.checking import draft, judge, with_checker
from tests.support.seeing import found

DAY = "2025-06-05"
NEST, FLOOR = (0.7, 0.6, 0.9, 0.9), (0.1, 0.2, 0.3, 0.6)


@pytest.fixture
def watch(lab, server, monkeypatch):
    """Replays stills, given what is in each by its time."""
    script = {}

    def detect(self, views):
        with lab.open() as diary:
            times = [datetime.fromisoformat(Frames(diary.log).row(view.frame)["time"]) for view in views]
        return iter([Findings(script[f"{time:%Y-%m-%dT%H:%M:%S}"]) for time in times])

    def replay(seen, day=DAY):
        stills = {f"{day}T{clock}:00"[:19]: things for clock, things in seen.items()}
        script.update(stills)
        lab.tell(*stills)
        return next(call for call in reversed(server.of("write")) if "first draft" not in call.text).text

    monkeypatch.setattr(EmbeddedDetector, "detect", detect)
    lab.configure(models={"detector": "local"}, place={"timezone": "UTC"}, variety={"enabled": False})
    server.answers["describe"] = lambda call: f"It is brown, like {call.mark}."
    return replay


def stay(kind, first, last, box=FLOOR, hour=8, **more):
    there = {f"{hour:02}:{minute:02}": [found(kind, box, **more)] for minute in range(first, last + 1, 4)}
    return there | {f"{hour:02}:{last + 1:02}": [], f"{hour:02}:{last + 2:02}": []}


def with_a_small_writer(lab):
    lab.configure(providers={"lab": {"treat_as": {"pen": "small"}}})


def test_the_writer_is_told_what_happened_in_order_and_what_mattered(watch):
    asked = watch(stay("cat", 1, 13) | {"08:30": [found("fox")]} | stay("person", 40, 44))
    lines = [line for line in asked.splitlines() if line.startswith("- ")]
    assert [line.partition(".")[0] for line in lines] == [
        "- At 08:01 a cat came into view, and stayed for 12 minutes",
        "- At 08:30 a fox was in view",
        "- At 08:40 a person came into view, and stayed for 4 minutes",
    ]
    assert "It is brown" in lines[0] and "Build it around a cat and a person and" in asked


def test_the_writer_is_not_told_to_the_minute_when_a_private_person_came(lab, watch):
    lab.configure(privacy={"people": "private"})
    assert "are private" not in watch(stay("cat", 1, 13), "2025-06-04")
    asked = watch(stay("cat", 1, 13) | stay("person", 40, 44) | {"09:50": []})
    assert "At 08:01 a cat came" in asked and "Some time after 8 am a person came into view" in asked
    assert "08:4" not in asked and "The people are private" in asked


def test_a_taught_kind_of_person_is_private_too(lab, watch):
    lab.configure(privacy={"people": "private"})
    asked = watch(stay("postman", 40, 44) | {"09:50": []})
    assert "Some time after 8 am a postman" in asked and "08:4" not in asked


def test_a_small_writer_is_not_told_what_a_private_person_wears(lab, watch, server):
    lab.configure(privacy={"people": "private"})
    with_a_small_writer(lab)
    server.answers["describe"] = lambda call: "A person is wearing a grey cardigan."
    asked = watch(stay("person", 40, 44) | {"09:50": []}).rpartition("2025")[2]
    assert "some time after 8 am" in asked and "cardigan" not in asked and "clothes" not in asked


def test_visits_in_one_minute_are_told_by_the_time_between_them(watch):
    asked = watch({"08:05:00": [found("car")], "08:05:15": [found("dog")]})
    assert "At 08:05 a car was in view" in asked and "15 seconds later a dog was in view" in asked


def test_a_stay_in_a_zone_has_a_line_of_its_own(lab, watch):
    lab.configure(camera={"zones": {"nest box": list(NEST)}})
    hen = {
        f"08:{minute:02}": [found("hen", NEST if 8 <= minute <= 16 else FLOOR)] for minute in range(0, 25, 4)
    }
    assert "At 08:08 a hen was in the nest box for 8 minutes." in watch(hen)


@pytest.mark.parametrize(
    ("is_small", "told"),
    [
        (True, "Between 08:01 and 08:13 a hen was in the nest box."),
        (False, "All of that was in the nest box."),
    ],
)
def test_a_visit_that_keeps_to_a_zone_is_told_as_a_stay_there(lab, watch, is_small, told):
    lab.configure(camera={"zones": {"nest box": list(NEST)}})
    if is_small:
        with_a_small_writer(lab)
    assert told in watch(stay("hen", 1, 13, NEST))
    assert told not in watch(stay("hen", 1, 13, NEST) | {"08:09": [found("hen", FLOOR)]}, "2025-06-06")


def test_a_small_writer_is_told_a_name_once(lab, watch):
    with_a_small_writer(lab)
    lab.configure(keeper={"enabled": True})
    lab.run("subject", "add", "Pearl", "--looks", "white hen")
    (pearl,) = (each["position"] for each in lab.events("subject.added"))
    asked = watch(stay("hen", 1, 13, subject=pearl, odds={pearl: 0.99}))
    assert "I had Pearl for company." in asked and "(white hen)" not in asked


def test_a_visit_is_cut_to_the_interval_and_its_future_is_not_told(watch, server):
    watch({clock: [found("cat")] for clock in ("09:48", "09:56", "10:03", "10:09")} | {"10:12": []})
    first, second = (call.text for call in server.of("write"))
    assert "At 09:48 a cat came into view, and was still there 8 minutes later." in first
    assert "At 10:00 a cat was already in view, until 10:09." in second


def test_what_is_unusual_comes_from_this_cameras_own_days(watch):
    watch(stay("hen", 50, 54) | stay("truck", 10, 10, hour=9), "2025-06-02")
    assert "Unusual" not in watch(stay("hen", 46, 50), "2025-06-03")
    assert "Unusual" not in watch(stay("hen", 52, 56), "2025-06-04")
    asked = watch(stay("hen", 10, 14) | stay("truck", 20, 20, hour=9) | stay("fox", 40, 40, hour=9))
    assert {line for line in asked.splitlines() if line.startswith("Unusual")} == {
        "Unusual: The day's first hen came 40 minutes earlier than usual.",
        "Unusual: This is the first truck that the camera has seen since Monday.",
        "Unusual: This is the first fox that the camera has seen.",
    }


def test_many_visits_are_summed_up(lab, watch):
    lab.configure(keyframes={"per_block": 3})
    cars = {f"{8 + at // 5:02}:{at % 5 * 12:02}": [found("car")] for at in range(10)}
    asked = watch(cars)
    assert "- Ten times between 08:00 and 09:48, a car came into view." in asked
    assert asked.count("\n- ") <= 4


@pytest.mark.parametrize("checker", ["off", "lab:pen"])
def test_visits_overrule_prose_whatever_the_checker_says(lab, watch, server, checker):
    lab.configure(models={"checker": checker})
    true = ["A cat came and stayed for twelve minutes.", "I was glad of the company, as I always am."]
    false = ["A rat sat there.", "Two cats came in.", "The cat stayed for an hour."]
    server.answers["write"] = draft(*true, *false, title="Company")
    watch(stay("cat", 1, 13))
    assert lab.entries()[0]["text"].split() == " ".join(true).split()


def test_what_the_owner_corrected_is_not_told_as_a_visit(lab, watch, server):
    watch({"08:30": [found("rat")]})
    lab.run("correct", "description", lab.json("why", 1)["frames"][0]["frame"], "Only a stump.")
    lab.run("branch", "rewrite", "again")
    assert "Only a stump." in server.of("write")[-1].text and " rat " not in server.of("write")[-1].text


def test_an_edited_template_gets_the_scenes_that_it_always_had(lab, watch):
    with_a_small_writer(lab)
    lab.edit_prompt("write.j2", "{% for s in briefing.scenes %}SCENE {{ s.description }}{% endfor %} Title:")
    asked = watch(stay("cat", 1, 13))
    assert "SCENE" in asked and "came into view" not in asked
    assert "came into view" not in lab.entries()[0]["text"]


def test_a_small_writer_gets_only_the_main_visits(lab, watch):
    with_a_small_writer(lab)
    watch(stay("dog", 1, 5), "2025-06-04")
    asked = watch(stay("cat", 1, 13) | {"08:30": [found("fox")]} | stay("person", 40, 44)).rpartition("2025")[
        2
    ]
    assert "08:13 I had a cat for company" in asked and "08:44 I had somebody for company" in asked
    assert not any(word in asked for word in ("fox", "not listed", "Earlier", "summer", "Moon"))


def test_the_plain_account_tells_what_a_small_writer_did_not(lab, watch, server):
    with_a_small_writer(lab)
    server.answers["write"] = draft("A rat sat on the stump.", "I wonder at it all.", title="The Rat")
    watch(stay("cat", 1, 13))
    (entry,) = lab.entries()
    assert entry["text"] == "Between 08:01 and 08:13 I had a cat for company. I wonder at it all."
    assert entry["title"] == "12 minutes with a cat"
    assert lab.json("why", 1)["sentences"][0]["kind"] == "seen"


def test_a_small_writer_tries_again_afresh_if_it_generalises_or_copies_an_example(lab, watch, server):
    with_a_small_writer(lab)
    told = "I watched a cat from 08:01 to 08:13."
    thoughts = [
        "They were all brown.",
        "I have never been anywhere, and I am never late.",
        "I was glad of it.",
    ]
    server.queue("write", *(draft(told, thought, title="A Cat") for thought in thoughts))
    watch(stay("cat", 1, 13))
    assert lab.entries()[0]["text"] == f"{told} I was glad of it."
    assert len({call.text for call in server.of("write")}) == 1


def test_a_small_writer_does_not_try_again_while_its_own_thought_stands(lab, watch, server):
    with_a_small_writer(lab)
    server.answers["write"] = draft("A cat stayed for an hour.", "I was glad of it.", title="A Cat")
    watch(stay("cat", 1, 13))
    assert lab.entries()[0]["text"] == "Between 08:01 and 08:13 I had a cat for company. I was glad of it."
    assert len(server.of("write")) == 1


@pytest.mark.parametrize("title", ["First Visit", "Another Cat", "The Second Cat", "A Cat Alone"])
def test_a_small_writer_does_not_know_who_came_before(lab, watch, server, title):
    with_a_small_writer(lab)
    server.answers["write"] = draft("I watched a cat from 08:01 to 08:13.", "I was glad of it.", title=title)
    watch(stay("cat", 1, 13))
    assert lab.entries()[0]["title"] == "12 minutes with a cat"


def test_a_small_writer_that_cannot_stand_loses_all_that_the_checker_doubted(lab, watch, server):
    with_checker(lab)
    lab.configure(providers={"lab": {"treat_as": {"pen": "small"}}})
    server.answers["write"] = draft("An umbrella blew by.", "A rat was limping about.", title="Rat")
    watch({"08:30": []})
    assert [(each["title"], each["text"]) for each in lab.entries()] == [
        ("A quiet spell", "I saw nobody this time.")
    ]


def test_a_redraft_sees_its_first_draft_and_no_labels_and_only_new_lines_are_checked(lab, server):
    def with_labels(call):
        return {
            at: {**each, "fault": each["fault"] and "not in F1 or F2"} for at, each in judge(call).items()
        }

    with_checker(lab)
    server.answers["check"] = with_labels
    good, bad, new = "A van came and stood by the gate.", "A dog ran circles round it.", "A man came later."
    server.queue("write", draft(good, bad), draft(good, new))
    lab.tell(f"{DAY}T09:00")
    *_, first, note = server.of("write")[1].body["messages"]
    assert (first["role"], first["content"]) == ("assistant", draft(good, bad))
    assert "not in the notes" in note["content"] and "F1" not in note["content"]
    assert new in server.of("check")[1].text and good not in server.of("check")[1].text
    assert lab.entries()[0]["text"] == f"{good} {new}"


def test_no_absence_or_stillness_is_claimed_over_somebody_that_only_a_description_saw(watch, server):
    for day in ("2025-06-01", "2025-06-02"):
        watch(stay("person", 1, 5), day)
    server.queue("describe", "A woman is striding out of the room.")
    assert "be brief" not in watch({"08:30": []}, "2025-06-04")
    assert "Unusual" not in watch(stay("person", 1, 5))


def test_a_crowd_is_a_least_number_and_has_no_one_way(lab, watch):
    def crowd(left):
        return [found("person", (left + at / 10, 0.4, left + at / 10 + 0.08, 0.7)) for at in range(5)]

    asked = watch({"08:05:00": crowd(0), "08:05:10": crowd(0.2), "08:05:20": crowd(0.5), "08:09": []})
    assert "At 08:05 at least five people came into view, and stayed for 20 seconds." in asked


def test_a_small_writer_is_given_no_label_to_copy(lab, watch, server):
    with_a_small_writer(lab)
    server.answers["describe"] = lambda call: "The floor is wooden."
    assert "- I saw nobody this time. The floor was wooden.\n" in watch({"08:30": []})


def test_the_checker_is_shown_what_an_entry_said_when_the_writer_recalls_itself(lab, server):
    with_checker(lab)
    server.queue("write", draft("A van came and stood by the gate.", "I would like to see a white hat."))
    server.queue("write", draft("A van came later.", "In entry 1 I asked for a white hat."))
    lab.tell("2025-06-04T09:00", f"{DAY}T09:00")
    assert "I would like to see a white hat." in server.of("check")[-1].text


def test_a_hen_that_sits_unpictured_has_not_come_again(watch):
    asked = watch(
        {"08:01": [found("hen", NEST)], "08:20": [found("hen", NEST)], "08:45": [found("hen", FLOOR)]}
    )
    assert "At 08:01 a hen came into view, and stayed for 19 minutes." in asked
    assert "At 08:45 a hen was in view." in asked


@pytest.mark.parametrize(
    "beyond",
    [
        "A hen sat for 8 minutes.",
        "A hen turned up at 08:40.",
        "A hen stayed, and left.",
        "At 08:48 a hen sat.",
        "I saw a hen on Saturday.",
    ],
)
def test_stills_show_a_small_writer_no_arrival_and_no_lasting_posture(lab, watch, server, beyond):
    with_a_small_writer(lab)
    server.answers["describe"] = lambda call: "A hen is sitting."
    server.answers["write"] = draft(beyond, "I was glad.")
    watch({"08:01": [found("animal")], "08:05": [], "08:06": []} | stay("hen", 40, 48))
    assert lab.entries()[0]["text"] == "Between 08:40 and 08:48 I had a hen for company. I was glad."


def test_one_still_among_several_does_not_make_two_of_one(lab, watch, server):
    with_a_small_writer(lab)
    server.answers["describe"] = lambda call: "A hen is brown and plump."
    asked = watch(stay("hen", 1, 13) | {"08:05": [found("hen", FLOOR), found("hen", NEST)]})
    assert "I had a hen for company. The hen was brown and plump." in asked


@pytest.mark.parametrize("more", [{"08:05": [found("hen", FLOOR), found("hen", NEST)]}, stay("hen", 40, 44)])
def test_a_title_makes_no_more_of_stills_than_the_entry_does(lab, watch, server, more):
    with_a_small_writer(lab)
    server.answers["write"] = draft("A rat sat on the stump.", "I wonder at it all.", title="The Rat")
    watch(stay("hen", 1, 13) | more)
    assert lab.entries()[0]["title"].endswith(" minutes with a hen")
