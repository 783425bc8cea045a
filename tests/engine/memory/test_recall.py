import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from engine.memory import flat
from events.event import NewEvent
from events.payloads.entries import EntryImported
from events.payloads.owner import DescriptionCorrected, EntryWithdrawn, FrameWithdrawn
from events.payloads.seeing import FrameDescribed
from events.story import Story
from tests.support.history import add_entry, add_fork, hour


def numbers(memories):
    return [memory.entry for memory in memories]


def add_days(diary, *descriptions):
    return [add_entry(diary.log, hour(24 * day), description=text) for day, text in enumerate(descriptions)]


def test_seen_and_said_hold_the_passages_that_matched(either, recall):
    add_entry(either.log, hour(0), "Slow day. I dreamt of a fox.", description="Grass grows. A fox trots by.")
    add_entry(either.log, hour(2), "A fox, surely!", description="Grass grows.")
    found = {memory.entry: (memory.seen, memory.said) for memory in recall(either).query("fox")}
    assert found == {1: ("A fox trots by.", "I dreamt of a fox."), 2: ("", "A fox, surely!")}


def test_an_imported_entry_has_only_said(diary, recall):
    diary.log.append(
        NewEvent(EntryImported(number=7, title="Old", text="A fox came."), hour(0), branch="main")
    )
    (memory,) = recall(diary).query("fox")
    assert (memory.entry, memory.seen, memory.said) == (7, "", "A fox came.")


@pytest.mark.parametrize(
    ("description", "query"),
    [
        ("Two foxes are playing.", "When did the fox play?"),
        ("A goose stands guard.", "geese"),
        ("The children fell over.", "child falling"),
        ("A truck is reversing.", "lorries"),
        ("A cyclist passes.", "Have I seen any bikes?"),
        ("The café is open.", "CAFE"),
        ("The neighbour's ladder is up.", "neighbor’s ladder"),
        ("The van is white.", "white van"),
        ("A white delivery van waits.", "white vans"),
        ("庭に狐がいます。白い車が通ります。", "白い車"),
        ("एक बिल्ली बैठी है", "बिल्ली"),
    ],
)
def test_keywords_alone_take_ordinary_rewording(diary, recall, description, query):
    add_days(diary, "When did the rain stop? I have seen it.", description, "A hen.")
    assert numbers(recall(diary).query(query)) == numbers(recall(diary).exists(query)) == [2]
    assert recall(diary).query(query)[0].seen in description


@pytest.mark.parametrize(
    "topic", ["elephant", "white van", "fox on a bicycle", "the", "", "an elephant passes"]
)
def test_a_topic_never_seen_does_not_exist(either, recall, topic):
    add_days(either, "A red van, a white car.", "A fox passes. A bicycle passes.")
    assert recall(either).exists(topic) == []


def test_exists_gives_the_latest_sightings_before_mere_mentions(either, recall):
    add_days(either, *["A fox."] * 4, "A fox, far off, slips through the long wet grass.")
    add_entry(either.log, hour(200), "I miss the fox.")
    assert numbers(recall(either).exists("fox")) == [5, 4, 3]
    assert numbers(recall(either).sightings("fox", 2, earliest=True).memories) == [1, 2]


def test_any_query_stays_text(either, recall):
    add_days(either, "A fox passes.")
    assert numbers(recall(either).query('fox" OR (NEAR(* ^ AND text:')) == [1]
    syntax = [
        '"',
        "'",
        "*",
        "NOT",
        "(",
        "white",
        "fox",
        " ",
        "\0",
        "\ud800",
        "\u0301",
        "in ",
        "may ",
        "31 ",
        "白",
    ]

    @settings(max_examples=40, suppress_health_check=list(HealthCheck))
    @given(st.lists(st.sampled_from(syntax) | st.text(max_size=5)).map("".join))
    def check(query):
        assert numbers(recall(either).query(query)) in ([], [1])

    check()


def test_a_fork_sees_none_of_its_parents_later_telling(either, recall):
    add_days(either, "A fox sits.", "A fox runs.")
    add_fork(either.log, "other", "main", hour(10))
    add_entry(either.log, hour(48), branch="other", description="A fox digs.")
    assert sorted(numbers(recall(either).query("fox"))) == [1, 2]
    assert sorted(numbers(recall(either, Story(either.log, "other")).query("fox"))) == [1, 3]


def test_later_entries_and_other_branches_change_no_result(either, recall):
    add_days(either, "A fox sits.", "A heron stands.", "A heron flies.")
    story = Story(either.log, at=hour(60), up_to=either.log.head())
    before = recall(either, story).query("fox heron")
    add_fork(either.log, "other", "main", hour(0))
    for later in range(1, 9):
        add_entry(either.log, hour(later), branch="other", description="A fox sits.")
        add_entry(either.log, hour(100 + later), description="A fox sits.")
    add_entry(either.log, hour(12), description="A fox and a heron.")
    assert recall(either, story).query("fox heron") == before
    assert before[0].entry == 1


def test_filters_come_before_ranking(either, recall):
    add_days(either, *["A fox."] * 5, "A fox, far off, slips through the long wet grass.")
    assert numbers(recall(either).query("fox", 1, after=hour(120))) == [6]
    assert numbers(recall(either).query("fox", 9, after=hour(24), before=hour(48))) == [2]
    assert numbers(recall(either, max_entries=1).query("fox", 1)) == [6]


def test_retention_narrows_recall_and_deletes_nothing(either, recall):
    add_days(either, "A fox.", "A heron.", "A crow.")
    by_days, by_count = recall(either, now=hour(49), retention_days=2), recall(either, max_entries=2)
    for narrowed in (by_days, by_count):
        assert numbers(narrowed.recent(9)) == [3, 2]
        assert numbers(narrowed.recent(1)) == [3]
        assert narrowed.recent(0) == narrowed.exists("fox") == narrowed.query("fox", before=hour(1)) == []
    assert numbers(recall(either).exists("fox")) == [1]


def test_dates_in_a_query_lead(either, recall):
    add_days(either, "A fox.", "A fox, far off.", "A heron.")
    assert numbers(recall(either, now=hour(50)).query("fox yesterday")) == [2, 1]
    assert numbers(recall(either, now=hour(50)).query("What happened on 3 June?")) == [3]
    assert recall(either, now=hour(50)).query("What happened in May?") == []


def test_a_revision_replaces_the_entry(either, recall):
    first = add_entry(either.log, hour(0), "I saw a fox.")
    assert recall(either).exists("fox")
    add_entry(either.log, hour(0), "It was a badger.", revision=2)
    assert not recall(either).exists("fox")
    assert recall(either).exists("badger")
    assert recall(either, Story(either.log, up_to=first.position)).exists("fox")


def test_an_entry_keeps_the_description_that_it_used(diary, recall):
    (entry,) = add_days(diary, "A fox.")
    diary.log.append(
        NewEvent(FrameDescribed(frame=entry.payload.photo, text="A badger.", model="m:2"), hour(0))
    )
    assert recall(diary).exists("fox")
    assert not recall(diary).exists("badger")


@pytest.mark.parametrize(
    "change",
    [
        lambda entry: DescriptionCorrected(frames=[entry.payload.photo], text="A badger."),
        lambda entry: FrameWithdrawn(frames=[entry.payload.photo]),
        lambda entry: EntryWithdrawn(revisions=[entry.position]),
    ],
)
def test_what_the_owner_takes_back_leaves_search_and_the_cache_file(either, recall, change):
    entry, *_ = add_days(either, "Mr Zyxwvut is sunbathing.", "A hen.", "A fox.")
    memory = recall(either)
    assert memory.exists("zyxwvut")
    either.log.append(NewEvent(change(entry), hour(99)))
    assert memory.query("zyxwvut") == []
    assert bool(memory.exists("badger")) == isinstance(change(entry), DescriptionCorrected)
    assert all(b"yxwvut" not in path.read_bytes() for path in either.cache_folder.rglob("*.*"))


@pytest.mark.parametrize("faiss", [True, False])
def test_vectors_find_what_shares_no_word(hybrid, recall, monkeypatch, faiss):
    module = pytest.importorskip("faiss") if faiss else None
    monkeypatch.setattr(flat, "_faiss", lambda: module)
    crowd = " ".join(f"Pigeon {number // 50} {number % 50} lands." for number in range(500))
    add_days(hybrid, crowd, "A vixen.", "A heron.")
    assert numbers(recall(hybrid).query("fox")) == numbers(recall(hybrid).exists("fox")) == [2]


def test_routine_does_not_crowd_out_the_one_day(hybrid, recall):
    add_days(hybrid, "One vixen jumps fence.", *["Vixen statue gleams."] * 12)
    assert recall(hybrid).query("reynard")[0].entry == 1


def test_a_query_of_several_sentences_goes_by_its_rarest(either, recall):
    routine = "Several pigeons strut along the wet pavement. Parked cars line the quiet kerb."
    add_days(either, "A heron stands.", *[routine] * 6)
    assert recall(either).query(f"{routine} A heron flies.")[0].entry == 1


def test_a_failing_embedder_leaves_keywords_and_warns_once(lab, embedded, recall, capsys):
    lab.configure(models={"embedding": "lab:gone"})
    with lab.open() as diary:
        add_days(diary, "A fox.")
        assert numbers(recall(diary).query("fox")) == numbers(recall(diary).exists("fox")) == [1]
    assert capsys.readouterr().err.count("keywords alone") == 1


@pytest.mark.real_models
def test_a_real_embedder_finds_a_paraphrase_and_says_no(lab, recall):
    pytest.importorskip("sentence_transformers")
    lab.configure(models={"embedding": "local:sentence-transformers/all-MiniLM-L6-v2"})
    with lab.open() as diary:
        add_days(
            diary, "A red van is parked.", "Four men lift a piano into a truck.", "Rain falls on the lawn."
        )
        assert recall(diary).query("When was a big musical instrument hauled away?")[0].entry == 2
        assert recall(diary).exists("elephant") == recall(diary).exists("a white van is parked") == []
