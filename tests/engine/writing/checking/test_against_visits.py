"""What the rules refute from visits and the sun, with no model."""

from dataclasses import replace
from datetime import timedelta

import pytest

from engine.writing.briefing.account import Account
from engine.writing.briefing.happenings import Happening, companies_of
from engine.writing.checking.check import check
from engine.writing.checking.rules import faults_in
from engine.writing.checking.verdicts import Evidence, Source
from events.visits import Visit
from tests.support.evidence import at


def came(clock, seconds, kind, *names, count=1, ways=(None, None), zone=""):
    start = at(clock)
    visit = Visit(1, "", start, start + timedelta(seconds=seconds), kind, count, [], [1], *ways, [])
    return Happening(visit, names, " and ".join(names) or f"a {kind}", zone=zone)


def evidence_of(*happenings, described="", context="", **more):
    account = Account(list(happenings), companies_of(list(happenings)))
    sources = (Source("frame", 1, described, (at("09:05"),)), Source("context", 2, context))
    return Evidence(at("09:50"), sources, account, **more)


STREET = evidence_of(
    came("09:05:00", 3, "car", ways=("left", "right")),
    came("09:05:10", 4, "car", count=2, ways=("left", "right")),
    came("09:05:30", 3, "car"),
    came("09:20", 300, "person"),
    came("09:40", 10, "bird"),
    described="A white van is at the kerb.",
    light="day",
)
COOP = evidence_of(
    came("09:05", 720, "hen", "Pearl"),
    came("09:30", 1200, "hen", "Rusty", count=2),
    came("09:35", 300, "hen", "Rusty", zone="nest box"),
    context="Your chickens:\n- Pearl: white hen.\n- Rusty: brown hen.\n- Soot: black hen.\nBudget: $10 available.",
    unseen=("Soot",),
    is_keeper=True,
    light="day",
)
NOBODY = evidence_of(context="Your chickens:\n- Pearl: white hen.", is_keeper=True, light="night")


@pytest.mark.parametrize(
    ("evidence", "sentence"),
    [
        *((STREET, each) for each in [
            "A hatchback came along, from left to right.",
            "Four cars went by, two of them at once.",
            "Cars passed three times, and then a man came and stayed for five minutes.",
            "A man came after the cars.",
            "Fifteen minutes later somebody stood there for a few minutes.",
            "A white van stood at the kerb.",
            "A dog would have liked it, but no dog came.",
            "He stood like a heron, a second sentry.",
            "Dogs are a mystery to me.",
            "At first nobody came.",
            "Yesterday a fox came by moonlight.",
            "There is a full moon tonight, and it will shine on all this.",
        ]),
        *((COOP, each) for each in [
            "Pearl came first, and stayed for twelve minutes.",
            "Rusty came after Pearl, and sat in the nest box for five minutes.",
            "Two of my three hens were in view at once.",
            "I did not see Soot, and I worry about Soot.",
            "Soot was last seen on Monday.",
            "I would like some leg bands, about $6.",
            "I am asking for leg bands, which cost about $6, out of my $10.",
        ]),
        (NOBODY, "No hens came, and the chicken coop was dark in the moonlight."),
    ],
)  # fmt: skip
def test_what_the_visits_bear_out_stands(evidence, sentence):
    assert faults_in(sentence, evidence) == []


@pytest.mark.parametrize(
    ("evidence", "sentence", "fault"),
    [
        (STREET, "A rat sat on the stump.", "no rat was seen this time"),
        (STREET, "A pigeon landed.", "the camera saw only a bird, and not what kind"),
        (STREET, "Five cars went by.", "the most in view at once was two cars"),
        (STREET, "Three cars went by together.", "the most in view at once was two cars"),
        (STREET, "Cars came six times.", "there were five visits in all"),
        (STREET, "A car went from right to left.", "nothing was seen to go from right to left"),
        (STREET, "A man came, and then the cars.", "a car came before a person"),
        (STREET, "The cars came after the man.", "a car came before a person"),
        (STREET, "The man stayed for half an hour.", 'nothing took "half an hour"; the longest visit lasted 5 minutes'),
        (STREET, "Nobody came all morning.", "a person did come"),
        (STREET, "The moon cast a soft glow on the street.", "it is daytime"),
        (COOP, "All three hens were in.", "the most in view at once was two hens"),
        (COOP, "The small brown bird was Soot, the black hen.", "Soot was not recognised this time"),
        (COOP, "Soot pecked at the straw.", "Soot was not recognised this time"),
        (COOP, "Rusty came first.", "Pearl came first"),
        (COOP, "There was no sign of Pearl.", "Pearl did come"),
        (COOP, "Pearl stayed for two minutes.", 'nothing took "2 minutes"; the longest visit lasted 12 minutes'),
        (COOP, "I need leg bands, and have $4 left.", '"$4" is not in the notes for this entry'),
        (STREET, "I would like a hat, about $6.", '"$6" is not in the notes for this entry'),
        (NOBODY, "A hen walked in.", "no hen was seen this time"),
        (NOBODY, "Sunlight lay on the straw.", "the sun is down"),
    ],
)  # fmt: skip
def test_what_the_visits_refute_fails(evidence, sentence, fault):
    assert faults_in(sentence, evidence) == [fault]


def test_order_is_followed_from_one_sentence_to_the_next():
    verdicts = check(["A man stood there.", "Then a car went by."], STREET, None)
    assert [(each.kind, each.hard) for each in verdicts] == [("unchecked", False), ("unsupported", True)]


def test_with_no_detector_nothing_is_refuted():
    assert faults_in("Five rats stayed for an hour.", replace(STREET, account=None)) == []


def test_a_descriptions_own_count_and_the_time_between_two_pictures_may_be_told():
    evidence = evidence_of(came("09:00", 3000, "hen", count=2), described="One hen sits in the corner.")
    evidence = replace(evidence, sources=(*evidence.sources, Source("frame", 3, "Straw.", (at("09:17"),))))
    assert faults_in("I saw only one hen plainly.", evidence) == []
    assert faults_in("She was sleek twelve minutes later.", evidence) == []


def test_only_a_clip_shows_an_arrival_whatever_words_the_notes_have():
    hen, fox = replace(came("09:05", 60, "hen"), is_of_stills=True), came("09:20", 10, "fox")
    evidence = evidence_of(hen, fox, described="I saw a hen, sometimes two, and a fox.", has_few_facts=True)
    assert faults_in("A hen arrived.", evidence) == ['the notes do not say "arrived"']
    assert faults_in("A fox arrived.", evidence) == []
