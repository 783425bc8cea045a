import re
from collections import Counter

import pytest

from engine.workbench import page, vision
from engine.workbench.moments import days_told, load_moments, numbers_in, offered_moments
from engine.workbench.previews import preview
from engine.workbench.results import PUBLISHED, Result, Trial, TrialRow
from engine.workbench.trials import cautions, quote, run_trial
from engine.workbench.variants import Variant, starting_values, variants_in
from events.errors import WatchbookError
from events.event import NewEvent
from tests.support.checking import draft, with_checker
from tests.support.lab import OWN_SUMMARISER
from tests.support.model_server import refusal, tool_call

DAYS = ("2025-06-14T09:00", "2025-06-15T09:00", "2025-06-16T09:00")
DRY = Variant("B", {"write.j2": "Be dry about {{ briefing.scenes[0].description }}"})
PRICED = {"lab": {"prices": {"pen": {"input": 1000, "output": 1000}}}}


def event_types(lab):
    with lab.open(read_only=True) as diary:
        return Counter(event.payload.type for event in diary.log.read())


def unchanged(lab, step):
    return Variant("A", starting_values(lab.folder, step))


def sent(call):
    return [message["content"] for message in call.body["messages"]]


@pytest.mark.parametrize("setup", ["tools", "small, with no tools", "keeper"])
def test_an_unchanged_template_gives_the_prompt_that_was_sent_and_costs_nothing(lab, server, setup):
    provider = {"tools": False, "treat_as": {"pen": "small"}} if "small" in setup else {}
    lab.configure(providers={"lab": provider}, preset="coop" if setup == "keeper" else "window")
    lab.configure(models=OWN_SUMMARISER)
    lab.tell(*DAYS)
    lab.run("note", "Left since.")
    lab.tell("2025-06-14T09:30")  # revises an entry that the third was told of
    chosen, calls = load_moments(lab.folder, [3]), len(server.calls)
    # A small writer is not asked for a mood, and a keeper's is asked for along with its records.
    for step in ("write", "summary", *["reflect"] * (setup != "keeper" and "small" not in setup)):
        engines, same = sent(server.of(step)[2]), unchanged(lab, step)
        for variant in (None, same):
            assert [turn.text for turn in preview(lab.folder, step, chosen[0], variant).turns] == engines
        assert quote(lab.folder, step, chosen, [same]).startswith("Free")
        (row,) = run_trial(lab.folder, step, chosen, [same]).rows
        published, again = row.results[PUBLISHED], row.results["A"]
        assert [turn.text for turn in again.sent.turns] == engines and len(server.calls) == calls
        assert (again.title, again.text, again.shot) == (published.title, published.text, published.shot)


def test_the_prompt_is_cut_into_its_parts(coop):
    coop.cycle(DAYS[0], "A brown hen pecks.")
    coop.lab.run("note", "The gate is mended.")
    coop.cycle(DAYS[1], "A black hen drinks.")
    shown = preview(coop.lab.folder, "write", load_moments(coop.lab.folder, [2])[0], None)
    parts = {text: part for turn in shown.turns for part, text in turn.spans}
    assert (parts["A black hen drinks."], parts["The gate is mended."]) == ("descriptions", "notes")
    assert {part for text, part in parts.items() if "A brown hen pecks." in text} == {"memories"}
    assert {part for text, part in parts.items() if "Rusty" in text} == {"state"}
    assert set(shown.tokens) == {
        "system",
        "template",
        "context",
        "state",
        "notes",
        "memories",
        "descriptions",
    }


def test_a_preview_looks_nothing_up(lab, server):
    lab.configure(providers={"lab": {"tools": False}})
    lab.tell(*DAYS)
    lab.configure(models={"embedding": "lab:meaning"})
    calls, chosen = len(server.calls), load_moments(lab.folder, [3])
    assert "2 looked-up memories join it" in preview(lab.folder, "write", chosen[0], DRY).note
    quote(lab.folder, "write", chosen, [DRY])
    assert len(server.calls) == calls


def test_a_trial_marks_what_is_unsupported_scores_all_moments_and_records_only_calls(lab, server):
    lab.server.expect("write", "check")
    with_checker(lab, strictness="strict")
    lab.tell(*DAYS[:2])
    before, entries = event_types(lab), lab.entries()
    server.answers["write"] = draft("A shape is in view.", "The ground is bare.", "A dog barked.")
    server.queue("write", tool_call("query_memories", query="shape"))
    chosen = load_moments(lab.folder, [2, 1])
    trial = run_trial(lab.folder, "write", chosen, [DRY])
    result = trial.rows[1].results["B"]
    assert result.text == "A shape is in view. The ground is bare."
    assert [(s.text, s.fault) for s in result.paragraphs[0] if s.cut] == [("A dog barked.", "no dog")]
    shares = {name: card["Unsupported sentences, first drafts"] for name, card in trial.scorecards.items()}
    assert shares == {PUBLISHED: "0%", "B": "33%"} and trial.scorecards["B"]["Entries"] == "2"
    assert set(event_types(lab) - before) == {"model.called"} and lab.entries() == entries

    calls = len(server.calls)
    assert quote(lab.folder, "write", chosen, [DRY]).startswith("Free")
    assert run_trial(lab.folder, "write", chosen, [DRY]).rows[1].results["B"].text == result.text
    assert len(server.calls) == calls
    assert lab.json("branch", "list")[0]["spend"]["calls"] == before["model.called"] - len(
        server.of("describe")
    )


def test_a_failure_takes_the_place_of_its_result_and_is_not_the_diarys(lab, server):
    lab.server.expect("write", "check")
    lab.tell(*DAYS[:2])
    lab.configure(models={"checker": "lab:judge"})  # which the server refuses
    server.answers["write"] = lambda call: (
        refusal(404, "model_not_found") if call.model == "gone" else draft("A shape is here.", "It is bare.")
    )
    tried = [Variant("A", {"models.writer": "lab:gone"}), DRY]
    server.answers["check"] = refusal(400, "invalid_request")
    trial = run_trial(lab.folder, "write", load_moments(lab.folder, [1, 2]), tried)
    assert "gone" in trial.rows[0].results["A"].error and "Not tried" in trial.rows[1].results["A"].error
    assert "checker failed" in trial.rows[0].results["B"].note
    assert [card["Failed"] for card in trial.scorecards.values()] == ["0", "2", "0"]
    assert not lab.events("step.failed")

    blind = page.results(trial, page.ballots(trial), blind=True).text
    assert "A has no result here" in blind and "Not tried" in blind and "The checker failed here" in blind
    picks = [{name: number for number, name in trial.shuffled(row).items()}["B"] for row in trial.rows]
    assert trial.wins(picks) == {"B": 2, PUBLISHED: 0}
    assert "B against Published: 2 to 0" in trial.verdict(picks) and "A failed on 2 of 2" in trial.verdict(
        picks
    )


def test_a_failure_is_no_loss_and_the_winner_of_the_picks_is_offered():
    a, b, failed = Result("a"), Result("b"), Result(error="down")
    tried = [Variant(name, {"write.j2": name}) for name in "AB"]

    def picking(name, *rows):
        rows = [
            TrialRow(str(at), [], dict(zip((PUBLISHED, "A", "B"), row, strict=True)))
            for at, row in enumerate(rows)
        ]
        trial = Trial(rows, {name: {} for name in rows[0].results}, variants=tried)
        picks = [{name: number for number, name in trial.shuffled(row).items()}[name] for row in rows]
        return trial.verdict(picks), page.winner_picker(tried, trial, picks).value

    verdict, offered = picking("A", *[(a, a, failed)] * 3)
    assert "3 to 0" not in verdict and "B failed on 3 of 3" in verdict and offered.name == "A"
    assert "B: 1 to 0" in picking("A", (a, a, failed), (a, a, b))[0]
    assert picking("B", (a, a, b))[1].name == "B"
    assert picking(PUBLISHED, (Result("p"), a, b))[1] is None


def test_the_cost_is_quoted_first_and_counts_toward_the_cap(lab, server):
    lab.server.expect("write", "check")
    lab.tell(*DAYS)
    lab.configure(providers=PRICED, spend={"daily": 0.4})
    chosen = load_moments(lab.folder, [1, 2, 3])
    assert re.match(
        r"6 new calls, about \$\d\.\d\d\..* \$0.00 of \$0.40", quote(lab.folder, "write", chosen, [DRY])
    )
    assert "lab:new is unknown" in quote(
        lab.folder, "write", chosen, [Variant("A", {"models.writer": "lab:new"})]
    )
    errors = [row.results["B"].error for row in run_trial(lab.folder, "write", chosen, [DRY]).rows]
    assert errors[:2] == ["", ""] and "the cap is $0.40" in errors[2]  # a draft and its check cost $0.24


def test_a_slow_writers_time_is_quoted(lab):
    lab.tell(*DAYS)
    chosen = load_moments(lab.folder, [1, 2, 3])
    assert "minutes" not in quote(lab.folder, "write", chosen, [DRY])
    with lab.open() as diary:
        call = next(e.payload for e in diary.log.read(["model.called"]) if e.payload.purpose == "write")
        slow = call.model_copy(update={"model": "lab:snail", "seconds": 100})
        diary.log.append(NewEvent(slow, diary.now()))
    snail = Variant("A", {"models.writer": "lab:snail"})
    assert "Recent calls suggest 5 minutes of the models' time." in quote(
        lab.folder, "write", chosen, [snail]
    )


def test_blind_picks_are_shuffled_and_tallied(lab):
    lab.server.expect("write", "check")
    lab.tell(*DAYS[:2])
    trial = run_trial(lab.folder, "write", load_moments(lab.folder, [1, 2]), [unchanged(lab, "write"), DRY])
    orders = {tuple(type(trial)(trial.rows, {}, seed).shuffled(trial.rows[0]).values()) for seed in range(60)}
    assert orders == {("A", "B"), ("B", "A")}  # A wrote the published text again, and stands for both
    first, second = ({name: number for number, name in trial.shuffled(row).items()} for row in trial.rows)
    assert trial.wins([first["B"], None]) is None
    assert trial.wins([first["B"], second["B"]]) == {"B": 2, PUBLISHED: 0, "A": 0}
    assert trial.wins([first["B"], second["A"]]) == {
        "B": 1,
        PUBLISHED: 1,
        "A": 1,
    }


def test_picks_and_measures_say_whether_they_could_be_luck(lab):
    lab.server.expect("write", "check")
    lab.tell(*(f"2025-06-0{day}T09:00" for day in range(1, 7)))
    chosen, same = load_moments(lab.folder, range(1, 7)), unchanged(lab, "write")
    tried = [same, Variant("B", {"narrator.persona": "You are dry."})]
    assert [text[:24] for text in cautions(lab.folder, chosen, tried)] == ["Variant B: Variety gives"]
    trial = run_trial(lab.folder, "write", chosen, tried)
    assert [(each.second, each.pairs) for each in trial.contrasts] == [("B", 6)]

    def verdict(names):
        numbers = [{name: number for number, name in trial.shuffled(row).items()} for row in trial.rows]
        return trial.verdict([each[name] for each, name in zip(numbers, names, strict=True)])

    assert verdict("BBBBBB") == "B against Published = A: 6 to 0. By luck: 1 in 32. That is beyond luck."
    assert "5 to 1. By luck: 1 in 5. That could be luck." in verdict("BBBBBA")
    assert "nothing to choose" in run_trial(lab.folder, "write", chosen, [same]).verdict(["1"] * 6)


@pytest.mark.parametrize(
    ("values", "complaint"),
    [
        ({"write.j2": "Be dry."}, "would not be told what the camera saw"),
        ({"write.j2": "Fine.\n{% if %}"}, "prompts/write.j2, line 2"),
        ({"write.j2": "{{ nonsense }}"}, "'nonsense' is undefined. Its variables are"),
        ({"write.j2": "x" * 300_000}, "larger than the limit"),
        ({"variety.toml": "styles = ["}, "variety.toml"),
        ({"models.writer": "pen"}, "Variant A, models.writer: write it as provider:model"),
        ({"writing.words": None}, "writing.words"),
    ],
)
def test_a_broken_variant_says_what_is_wrong(lab, values, complaint):
    lab.tell(DAYS[0])
    with pytest.raises(WatchbookError, match=complaint):
        quote(lab.folder, "write", load_moments(lab.folder, [1]), [Variant("A", values)])


def test_only_forms_that_differ_take_part():
    start, edited = {"write.j2": "a"}, {"write.j2": "b"}
    assert [v.name for v in variants_in({"A": start, "B": start, "C": edited}, start)] == ["A", "C"]
    assert [v.name for v in variants_in({"A": edited, "B": start, "C": edited}, start)] == ["A"]


def test_moments_are_offered_from_any_part_of_the_past(lab):
    lab.tell("2025-05-20T09:00", "2025-06-01T09:00", *(f"2025-06-14T{hour:02}:00" for hour in (5, 9, 13)))
    first, last = days_told(lab.folder)

    def offered(until, days):
        return [offer.id for offer in offered_moments(lab.folder, until, days)]

    assert (offered(last, 0), offered(last, 30), offered(first, 0)) == ([5, 4, 3, 2, 1], [5, 2, 1], [1])
    assert numbers_in(" #12, 40;7 ") == [12, 40, 7]
    for bad in (
        lambda: numbers_in("twelve"),
        lambda: load_moments(lab.folder, []),
        lambda: load_moments(lab.folder, [9]),
    ):
        with pytest.raises(WatchbookError):
            bad()


def test_frames_go_by_prompts_by_models_under_the_masks(lab, server):
    server.expect("describe")
    lab.tell(*DAYS[:2])
    offers = vision.offered_frames(lab.folder, vision.days_seen(lab.folder)[1], 0)
    assert (
        re.fullmatch(r"\w+, -?\d\.\d\d alike", offers[0].caption) and offers[1].caption == "no boredom score"
    )
    chosen = vision.load_frames(lab.folder, [offer.id for offer in offers])
    prompts = [unchanged(lab, "describe"), Variant("B", {"describe.j2": "Count the hens."})]
    tried = vision.by_model(prompts, "lab:eyes, lab:owl")
    assert vision.quote(lab.folder, chosen, tried).startswith("6 new calls")
    before = event_types(lab)
    trial = vision.run_trial(lab.folder, chosen, tried)
    assert list(trial.scorecards) == [
        "Recorded",
        "A · lab:eyes",
        "A · lab:owl",
        "B · lab:eyes",
        "B · lab:owl",
    ]
    assert event_types(lab) - before == {"model.called": 6}
    assert (server.calls[-1].model, server.calls[-1].text) == ("owl", "Count the hens.")

    unmasked = server.calls[-1].image
    lab.configure(privacy={"masks": [[0, 0, 0.5, 1]]})
    vision.run_trial(lab.folder, chosen[-1:], tried[-1:])
    with lab.open(read_only=True) as diary:
        assert unmasked != server.calls[-1].image == diary.picture(chosen[-1].frame.image)
