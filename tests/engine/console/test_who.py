import re
import subprocess
import sys
from html import unescape
from pathlib import Path

import pytest

from engine.console.pages import who_progress
from engine.console.pages.who_progress import TRIALS
from engine.vision.seeing.wanted import frames_to_ask
from events.detections import detections_in
from events.roster import roster
from events.story import Story
from tests.support.console import check_page, words_of
from tests.support.seeing import found, record_seen
from tests.support.teaching import frames_of, scripted_trial, standing, taught, with_hens
from tests.support.two_views import two_views

LEFT, RIGHT = (0.1, 0.3, 0.4, 0.7), (0.6, 0.3, 0.9, 0.7)


def seen(lab, *finds, minutes=None):
    """A frame for each list of finds."""
    minutes = minutes or range(0, 60 * len(finds), 60)
    lab.tell(*(f"2024-06-01 {8 + each // 60:02}:{each % 60:02}" for each in minutes))
    with lab.open() as diary:
        for frame, each in zip(frames := frames_of(lab), finds, strict=True):
            record_seen(diary.log, frame, *each)
    return frames


def fields_of(page, action):
    form = re.search(rf'action="{action}".*?</form>', page.text, re.DOTALL)[0]
    fields = {}
    for name, value in re.findall(r'type="hidden" name="(\w+)" value="([^"]*)"', form):
        fields.setdefault(name, []).append(unescape(value))
    return fields


def send(served, page, action="/who/answer", status=200, **more):
    answer = served.client.post(action, data=fields_of(page, action) | more)
    assert answer.status_code == status, words_of(answer)
    return answer


def tap(served, page, words, status=200):
    value = re.search(rf'name="answer" value="([^"]*)"[^>]*>{words}<', page.text)[1]
    return send(served, page, status=status, answer=unescape(value))


def follow(served, page, words):
    return served.get(unescape(re.search(rf'href="([^"]*)">{words}', page.text)[1]))


def test_a_frame_is_taught_only_when_each_box_has_its_answer(lab, served):
    stump = found("animal", (0.45, 0.1, 0.55, 0.2))
    lab.configure(keeper={"subjects": "hens"})
    (frame,) = seen(with_hens(lab), [found("chicken", LEFT), found("bird", RIGHT), stump])
    page = tap(served, served.get("/who"), "Pearl")
    assert "2 of 3" in words_of(page) and "disabled>Pearl<" in page.text
    page = tap(served, page, "A stranger")
    assert taught(lab) == {}
    page = tap(served, page, "Nothing there")
    assert taught(lab) == {frame: [("hen", "Pearl", LEFT), ("hen", None, RIGHT)]}
    assert "Taught: Pearl, hen." in words_of(page) and "nothing to ask" in page.text
    assert "nothing is learnt yet" in page.text and not served.console.jobs.of(TRIALS)

    assert "1 of 3" in words_of(send(served, page, "/who/undo"))
    with lab.open() as diary:
        assert taught(lab) == {} and detections_in(diary.log, [frame])[frame][2] == stump
    assert "nothing was undone" in send(served, page, "/who/undo", 409, once=served.mark()).text


def test_undo_brings_back_the_lesson_before_and_a_stale_tab_is_refused(lab, served):
    (frame,) = seen(with_hens(lab), [found("chicken", LEFT)])
    stale = served.get("/who")
    lab.run("teach", "--frame", frame, "--shows", "hen,Rusty")
    assert "since this page was opened" in tap(served, stale, "Pearl", 409).text
    page = tap(served, served.get(f"/who?frame={frame}"), "Pearl")
    assert taught(lab) == {frame: [("hen", "Pearl", None)]}
    send(served, page, "/who/undo")
    assert taught(lab) == {frame: [("hen", "Rusty", None)]}


def test_a_subject_is_added_from_a_crop_and_a_person_never_is(lab, served):
    lab.configure(keeper={"enabled": True, "subjects": "hens"})
    hen, person = seen(with_hens(lab), [found("animal", LEFT)], [found("person", RIGHT)])
    page, new = served.get(f"/who?adding=1&frame={hen}"), {"looks": "speckled", "kind": "hen"}
    assert "is taken" in send(served, page, "/who/add", 409, name="pearl", **new).text
    assert "never named" in send(served, page, "/who/add", 409, name="Al", looks="tall", kind="Man").text
    page = send(served, page, "/who/add", name="<b>Dot", **new)
    assert "&lt;b&gt;Dot is added." in page.text and "<b>Dot" not in page.text
    assert "Pearl" not in page.text and "/who/add" not in page.text
    with lab.open() as diary:
        pearl, _, _ = roster(Story(diary.log))
    assert "never named" in send(served, page, status=409, answer=f"{pearl.id}|hen").text
    tap(served, page, "Person")
    assert taught(lab) == {hen: [("hen", "<b>Dot", LEFT)], person: [("person", None, RIGHT)]}


def test_with_no_roster_a_kind_is_typed(lab, served):
    assert "nothing to ask" in served.text("/who")
    (frame,) = seen(lab, [found("animal", LEFT)])
    page = served.get("/who")
    assert "What is this?" in page.text and "stranger" not in page.text
    assert "a word or two" in send(served, page, status=409, kind="?").text
    send(served, page, kind=" fox ")
    assert taught(lab) == {frame: [("fox", None, LEFT)]}


def test_what_is_masked_or_withdrawn_is_not_asked_about(lab, served):
    gone, kept = seen(lab, [found("animal", score=0.1)], [found("cat", LEFT), found("dog", RIGHT)])
    stale = served.get(f"/who?frame={gone}")
    lab.run("withdraw", "frame", gone)
    lab.configure(camera={"masks": [[0, 0, 0.5, 1]]})
    send(served, stale, status=409, kind="fox")
    page = served.get(f"/who?frame={gone}")
    assert fields_of(page, "/who/answer")["frame"] == [str(kept)] and "Cat" not in page.text
    assert "Dog" in follow(served, follow(served, page, "Skip"), "Go through").text


def test_withdrawn_hours_are_not_asked_about(lab, served):
    (frame,) = seen(lab, [found("animal")])
    lab.run("withdraw", "entry", 1)
    assert "nothing to ask" in served.text("/who") and "nothing to ask" in served.text(f"/who?frame={frame}")


def test_a_lesson_and_its_undoing_reach_the_site(lab, served):
    seen(lab, [found("animal")])
    page, index = served.get("/who"), lab.folder / "site" / "index.html"
    for action, more in (("/who/answer", {"kind": "fox"}), ("/who/undo", {})):
        index.unlink()
        page = send(served, page, action, **more)
        served.settle()
        assert index.is_file()


def test_accuracy_is_shown_as_trials_end(lab, served, monkeypatch):
    frames = seen(lab, [found("animal")], [found("animal")], [])
    lab.configure(models={"detector": "local"})
    monkeypatch.setenv("PYTHONPATH", str(Path(__file__).parents[3]))
    monkeypatch.setattr(who_progress, "_trial", scripted_trial)
    for frame, share in zip(frames, ("50% right", "75% right"), strict=False):
        send(served, served.get(f"/who?frame={frame}"), kind="fox")
        served.settle(TRIALS)
        assert share in (words := served.text("/who"))
    assert "Fox: there or not 1 of 2 after 1 lessons 3 of 4" in words


def test_cameras_take_turns(lab, served):
    frames = two_views(lab)
    lab.configure(models={"detector": "vision"})
    page = served.get("/who")
    for _ in frames:
        page = send(served, page, answer="|")
    assert [each["camera"] for each in lab.payloads("lesson.taught")] == list(frames)
    assert "The hen run: 1 lesson so far" in words_of(page) and "does not learn" in page.text


def test_the_queue_leaves_a_sitting_and_has_empty_views(lab):
    sitting, sure = [found("chicken", score=0.4)], [found("chicken", score=0.9)]
    frames = seen(lab, *[sitting] * 4, sure, sure, [], minutes=[0, 1, 2, 3, 200, 400, 410])
    with lab.open() as diary:
        asked = [frame for frame, _ in frames_to_ask(diary.log, diary.cameras()[0])]
    assert asked[0] in frames[:4] and set(asked[1:3]) == set(frames[4:6]) and asked[3] == frames[6]
    assert sorted(asked) == frames


def test_the_queue_prefers_whoever_is_least_taught(lab):
    with with_hens(lab).open() as diary:
        pearl, rusty = ([found("chicken", subject=each.id)] for each in roster(Story(diary.log)))
    frames = seen(lab, rusty, pearl, pearl, minutes=[0, 200, 400])
    lab.run("teach", "--frame", frames[1], "--shows", "hen,Pearl")
    with lab.open() as diary:
        assert next(frames_to_ask(diary.log, diary.cameras()[0]))[0] == frames[0]


def test_the_page_loads_no_decoder():
    check = "import sys, engine.console.pages.who; assert not {'cv2', 'av', 'torch'} & set(sys.modules)"
    subprocess.run([sys.executable, "-c", check], check=True)


def test_on_a_phone_a_missed_hen_is_tapped_and_nothing_is_done_twice(lab, served, phone):
    lab.configure(keeper={"subjects": "hens"})
    missed, plain, _ = seen(with_hens(lab), [], [found("chicken", LEFT)], [found("chicken", LEFT)])
    phone.goto(f"{served.url}/who?frame={missed}")
    phone.locator(".whole").tap()
    phone.get_by_role("button", name="Larger").tap()
    phone.wait_for_url(re.compile(r"at=0\.2[78]"))
    check_page(phone)
    phone.get_by_role("button", name="Rusty").tap()
    finish = phone.get_by_role("button", name="That is all")
    finish.wait_for()
    phone.context.set_offline(True)
    finish.tap()
    phone.get_by_text("could not be reached").wait_for()
    phone.context.set_offline(False)
    finish.tap()
    phone.get_by_text("Taught: Rusty.").wait_for()
    assert taught(lab) == {missed: [("hen", "Rusty", pytest.approx((0.28, 0.28, 0.72, 0.72), abs=0.01))]}

    stale = phone.context.new_page()
    for page in (stale, phone):
        page.goto(f"{served.url}/who?frame={plain}")
    phone.get_by_role("button", name="Pearl").dblclick()
    phone.get_by_text("Taught: Pearl.").wait_for()
    stale.get_by_role("button", name="Rusty").tap()
    stale.get_by_text("since this page was opened").wait_for()
    assert len(standing(lab)) == len(lab.payloads("lesson.taught")) == 2
