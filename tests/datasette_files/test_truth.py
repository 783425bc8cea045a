"""One diary with every kind of mishap in it, served once. It is nine hours ahead of UTC."""

import csv
import io
import re
from datetime import UTC, datetime, timedelta
from decimal import Decimal
from types import SimpleNamespace
from zoneinfo import ZoneInfo

import httpx
import pytest
from datasette.utils import module_from_path

from engine.base.bundled_files import bundled
from engine.cli.options import print_json
from engine.workbench.typed_times import spans_typed
from events.event import NewEvent
from events.payloads.calls import TextsEmbedded
from events.payloads.live import CameraTried, CycleBegan
from events.payloads.owner import NoteLeft
from events.payloads.seeing import DescriptionAmended
from tests.datasette_files.test_serve import PASSWORD, rows
from tests.support.checking import draft, judge, with_checker
from tests.support.lab import WATCHBOOK, Lab
from tests.support.model_server import ModelServer, refusal, tool_call
from tests.support.serving import browser_page, serving

TOKYO = ZoneInfo("Asia/Tokyo")
FORMULA = "=SUM(1+1)*7"
SNOW = "Snow lies deep."
COSTS = ["2E-8", "8", "64"]
MANY = 1100  # more rows than Datasette's largest page


def tell(lab, when, seen, *written):
    lab.server.queue("describe", seen)
    lab.server.queue("write", *written[:-1])
    lab.server.answers["write"] = written[-1]
    lab.tell(when)


def live_through(lab, root):
    """Entry 1 stands, 2 went unchecked, 3 is the owner's, 4 is withdrawn, 5 is rejected and 6 is held."""
    with_checker(lab)
    lab.run("subject", "add", "Éclair", "--looks", "brown hen")
    tell(lab, "2025-12-24T08:00", "A fox trots.", draft("A fox trots.", SNOW, title="Fox"))
    lab.server.answers["check"] = refusal(400, "invalid_request")
    asked = tool_call("query_memories", query="red sledge")
    tell(lab, "2025-12-25T08:00", "A van waits by a yak.", asked, draft("A van waits.", SNOW, title="Van"))
    lab.server.answers["check"] = judge
    tell(lab, "2025-12-26T08:00", "A crow lands.", draft("A crow lands.", SNOW, title="Crow"))
    tell(lab, "2025-12-27T08:00", "A boy waves.", draft("A boy waves.", SNOW, title="Boy"))
    lab.configure(privacy={"approval": True})
    tell(lab, "2025-12-28T08:00", "A bin falls.", draft("A bin falls.", SNOW, title="Bin"))
    tell(lab, "2025-12-29T08:00", "A kite flies.", draft("A kite flies.", SNOW, title="Kite"))
    (own := root / "own.txt").write_text("Rook\n\nIt was a rook.")
    lab.run("edit", 3, "--file", own)
    lab.run("withdraw", "entry", 4)
    lab.run("held", "reject", 5)
    lab.run("correct", "description", lab.events("frame.captured")[0]["position"], "A cat trots.")
    lab.run("note", FORMULA)
    van = lab.events("frame.described")[1]
    amended = DescriptionAmended(
        frame=van["payload"]["frame"], description=van["position"], text="A van waits."
    )
    with lab.open() as diary, diary.log.transaction():
        diary.log.append(NewEvent(amended, diary.now()))
        for cost in [*COSTS, *["0"] * MANY]:
            call = TextsEmbedded(model="lab:dear", texts=1, input_tokens=1, seconds=0, cost=Decimal(cost))
            diary.log.append(NewEvent(call, diary.now()))
        for hour in (7, 8, 9):
            at = datetime(2025, 12, 30, hour, tzinfo=TOKYO)
            tries = [CameraTried(camera="gate"), CameraTried(camera="run", fault="down", reason="No answer.")]
            diary.log.append(NewEvent(CycleBegan(trigger="timer", since=at, intervals=[], cameras=tries), at))


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    root, server = tmp_path_factory.mktemp("mishaps"), ModelServer()
    live_through(lab := Lab(root, server, place={"timezone": "Asia/Tokyo"}), root)
    program = ["sh", "-c", f'exec "$@" 2>"{root / "stderr"}"', "sh", *WATCHBOOK]
    with serving(lab, "serve", program=program) as url, httpx.Client(base_url=url, timeout=90) as client:
        yield SimpleNamespace(lab=lab, client=client, url=url, stderr=root / "stderr", get=client.get)
    server.close()


def table(response):
    return list(csv.DictReader(io.StringIO(response.raise_for_status().text)))


def words(response):
    return " ".join(re.sub("<[^>]+>", "", response.raise_for_status().text).split())


def test_no_export_holds_a_formula(site):
    assert table(site.get("/diary/notes.csv"))[0]["text"] == f"'{FORMULA}"
    (text,) = rows(site.client, "texts", body=FORMULA)
    assert table(site.get(f"/diary/texts/{text['hash']}.csv"))[0]["body"] == f"'{FORMULA}"
    assert f"'{FORMULA}" in [row["what"] for row in table(site.get("/diary/day.csv?day=today"))]
    sql = "select ' +1' as '@a', '-b' as b, -3 as c, 2e-8 as d"
    assert table(site.get("/diary.csv", params={"sql": sql})) == [
        {"'@a": "' +1", "b": "'-b", "c": "-3", "d": "0.00000002"}
    ]
    assert site.get("/diary.csv", params={"sql": "select nothing from events"}).status_code == 400


def test_an_export_has_every_row_once_while_the_log_grows(site):
    ours = {"model": "lab:dear"}
    for path, asked in [
        ("/diary/model_calls.csv", ours),
        ("/diary/model_calls.csv", ours | {"_size": "max", "_next": 50, "_dl": "on"}),
        ("/diary.csv", {"sql": "select id from model_calls where model = :model"} | ours),
    ]:
        assert len(table(site.get(path, params=asked))) == MANY + len(COSTS)
    assert len(table(site.get("/diary/model_calls.csv?_size=7"))) == 7
    with (
        site.client.stream("GET", "/diary/events_with_text.csv?_stream=on") as export,
        site.lab.open() as diary,
    ):
        head, long_ago = diary.log.head(), datetime(2020, 1, 1, tzinfo=UTC)
        diary.log.append(NewEvent(NoteLeft(text="Meanwhile.", effective=long_ago), long_ago))
        export.read()
    assert [int(row["position"]) for row in table(export)] == list(range(head, 0, -1))


@pytest.mark.parametrize(
    ("asked", "days"),
    [
        ({"time__date": "2025-12-25"}, [25]),
        ({"time": "25 Dec 2025"}, [25]),
        ({"time__startswith": "2025-12-25"}, [25]),
        ({"time": "2025-12-25 08:00:00"}, [25]),
        ({"time": "2025-12-24T23:00:00.000000+00:00"}, [25]),
        ({"time__gt": "2025-12-25", "time__lt": "2025-12-26"}, [25]),
        ({"time__gt": "2025-12-28 08:00:00"}, [29]),
        ({"time__lte": "2025-12-25", "role__not": "none"}, [24, 25]),
        ({"time__in": "2025-12-24, 2025-12-26"}, [24, 26]),
        ({"time__not": "2025-12"}, []),
        ({"time__like": "%-26 08:%"}, [26]),
        ({"time__contains": "26 08:00"}, [26]),
    ],
)
def test_filters_are_in_the_time_that_cells_show(site, asked, days):
    found = rows(site.client, "frames", _sort="time", **asked)
    assert [datetime.fromisoformat(row["time"]).astimezone(TOKYO).day for row in found] == days


def test_a_time_copied_from_any_cell_finds_its_row(site):
    for name, column in (("entries", "end"), ("entries", "story_time"), ("events", "recorded_at")):
        shown = re.search(
            rf'<td class="col-{column} [^>]*><time title="(.*?)">(.*?)<', site.get(f"/diary/{name}").text
        )
        for lookup in (column, f"{column}__glob"):
            assert shown[1] in [row[column] for row in rows(site.client, name, **{lookup: shown[2]})]
    first, second = spans_typed("2025-10-26 01:30:00", ZoneInfo("Europe/London"))
    assert second.start - first.start == timedelta(hours=1)


def test_money_is_a_number(site, capsys):
    assert [row["cost"] for row in rows(site.client, "model_calls", _sort_desc="cost", _size=2)] == [64, 8]
    assert [row["cost"] for row in rows(site.client, "model_calls", cost__gt="8.5")] == [64]
    (cheapest,) = rows(site.client, "model_calls", cost__gt=0, cost__lt="0.000001")
    for path in (f"/diary/model_calls?id={cheapest['id']}", f"/diary/events/{cheapest['id']}"):
        assert "0.00000002" in site.get(path).text
    print_json([Decimal("0E-9"), Decimal("2E-8"), Decimal("1E+1"), Decimal("12.50")])
    assert re.findall('"(.*)"', capsys.readouterr().out) == ["0.000000000", "0.00000002", "10", "12.50"]


def test_the_log_gives_money_in_plain_figures(site):
    costs = {payload["cost"] for payload in site.lab.payloads("texts.embedded")}
    assert {"0.00000002", "8", "64"} <= costs and "2E-8" not in site.lab.run("log").stdout


def test_a_facet_counts_the_diarys_own_days_and_each_leads_to_its_rows(site):
    asked = {"_facet_date": ["time", "image"], "_size": 0, "role__not": "none"}
    facets = site.get("/diary/frames.json", params=asked).json()["facet_results"]
    assert facets["time"]["results"][0]["value"] == "2025-12-24"  # at 08:00, which in UTC is the 23rd
    for day in facets["time"]["results"]:
        chosen = site.get(day["toggle_url"]).json()
        assert chosen["filtered_table_rows_count"] == day["count"]
        assert [each["selected"] for each in chosen["facet_results"]["time"]["results"]] == [True]
    assert facets["image"]["results"] == [] and "2025-12-24" in words(
        site.get("/diary/frames?_facet_date=time")
    )


def test_nothing_spent_prints_as_0(lab):
    assert [spent["dollars"] for spent in lab.json("status")["spend"]] == ["0", "0"]


def test_the_front_page_and_a_day_show_what_is_held_what_failed_and_when_a_note_was_left(site):
    front = words(site.get("/"))
    assert "1 entry waits" in front and "Kite" in front and "Bin" not in front and "Boy" not in front
    assert "Camera run gave no picture 3 times" in front and "The step check failed" in front

    def day(typed):
        return [(row["kind"], row["what"]) for row in rows(site.client, "day", day=typed)]

    assert day("") == day("30 Dec 2025") == [("no picture", "No answer. (3 times)")]
    assert day("2025-12-29") == [("seen", "A kite flies."), ("held", f"Kite\n\nA kite flies. {SNOW}")]
    assert [kind for kind, _ in day("2025-12-28")] == ["seen"]
    assert {("noted", FORMULA), ("corrected", "A cat trots.")} < set(day("Today"))
    assert ("camera", 3) in [(row["step"], row["times"]) for row in rows(site.client, "failed")]


def test_what_is_gone_says_so_and_no_link_is_dead(site):
    def statuses(name):
        return [(row["id"], row["status"]) for row in rows(site.client, name, _sort="position")]

    assert statuses("entries") == [
        (1, "standing"),
        (2, "standing"),
        (3, "replaced"),
        (4, "withdrawn"),
        (3, "standing"),
    ]
    assert statuses("held") == [(5, "rejected"), (6, "held")]
    assert [row["status"] for row in rows(site.client, "claims", _search="boy")] == ["withdrawn"]
    assert "This entry was withdrawn" in words(site.get("/-/entry/4", follow_redirects=True))
    assert "This draft was rejected" in words(site.get("/-/entry/5", follow_redirects=True))
    pages = "".join(site.get(f"/diary/{name}").text for name in ("entries", "held", "entry_numbers"))
    for link in set(re.findall(r'href="([^"]*)">(?:<s>)?Entry&nbsp;', pages)):
        assert site.get(link, follow_redirects=True).status_code == 200


def test_search_reads_each_rows_own_words_as_they_stand(site):
    for name in ("descriptions", "frames"):
        found = {word: len(rows(site.client, name, _search=word)) for word in ("cats", "fox", "van", "yak")}
        assert found == {"cats": 1, "fox": 0, "van": 1, "yak": 0}
    assert rows(site.client, "last_seen", subject="yak") == []
    assert [row["text"] for row in rows(site.client, "claims", _search="foxes")] == ["A fox trots."]
    for name in ("éclair", "E\u0301CLAIR ", "eclair"):
        assert [row["what"] for row in rows(site.client, "last_seen", subject=name)] == ["Éclair, brown hen"]
        assert rows(site.client, "how_often", subject=name) == rows(
            site.client, "how_often", subject="Éclair"
        )


def test_an_entry_shows_tool_calls_a_checker_that_was_down_and_the_owners_hand(site):
    page = site.get("/-/entry/2")
    assert re.search(r"assistant</span><pre>query_memories\(.*red sledge", page.text)
    assert "The checker was down" in words(page) and "checker was down" not in words(site.get("/-/entry/1"))
    own = words(site.get("/-/entry/3"))
    assert "It was a rook." in own and "The text is the owner's. It replaces one by lab:pen" in own
    assert "revision 1 on main (replaced)" in own
    assert "by the owner" in words(site.get("/")) and "the owner, in place of" in words(
        site.get("/diary/entries")
    )
    assert [row["writer"] for row in rows(site.client, "journal")] == ["the owner", "lab:pen", "lab:pen"]
    assert [row["kind"] for row in rows(site.client, "day", day="2025-12-26")] == [
        "seen",
        "written by the owner",
    ]


def test_a_date_is_read_or_refused(site):
    assert [row["number"] for row in rows(site.client, "journal", up_to="24 Dec 2025")] == [1]
    for path, cause in {
        "day?day=soon": "is not a date",
        "day.csv?day=2025-02-30": "is not a date",
        "journal?up_to=3/4/2025": "more than one day",
        "cost_by_model?days=a+week": "not a number of days",
        "how_often.json?days=0": "not a number of days",
        "entries?story_time__gt=soon": "is not a date",
    }.items():
        refused = site.get(f"/diary/{path}")
        assert refused.status_code == 400 and cause in refused.text, path


def test_a_typo_in_the_settings_is_named_and_a_missing_page_prints_no_traceback(site):
    (site.lab.folder / "diary.toml").write_text("[place\n")
    try:
        assert "diary.toml" in words(site.get("/")) and "last good settings" in words(site.get("/"))
        assert "08:00" in words(site.get("/-/entry/1")) and len(rows(site.client, "last_seen")) == 1
    finally:
        site.lab.configure()
    assert "last good settings" not in words(site.get("/"))
    assert {site.get(path).status_code for path in ("/nowhere", "/-/entry/99", "/diary/none")} == {404}
    assert "Traceback" not in site.stderr.read_text()


def test_a_password_counts_from_when_it_is_saved(site):
    def answers(text):
        (site.lab.folder / ".env").write_text(text)
        return [site.get("/-/versions", auth=login).status_code for login in (None, ("me", PASSWORD))]

    try:
        assert answers(f"WATCHBOOK_PASSWORD='{PASSWORD}'") == [401, 200]
        assert answers("WATCHBOOK_PASSWORD='another long one'") == [401, 401]
        assert answers("WATCHBOOK_PASSWORD='unclosed") == [503, 503]
    finally:
        assert answers("") == [200, 200]
    access = module_from_path(bundled("datasette") / "plugins/watchbook_access.py", "access")
    from_afar = {"server": ("192.0.2.1", 8001), "headers": [(b"host", b"localhost")]}
    assert access._refusal(site.lab.folder, from_afar).status == 403


def test_it_fits_a_phone(site):
    with browser_page(viewport={"width": 390, "height": 800}) as page:
        for path in ("/diary/day?day=2025-12-26", "/-/entry/2", "/diary/entries?_search=fox", "/"):
            page.goto(site.url + path)
            assert page.evaluate("document.documentElement.scrollWidth") <= 390, path
            assert all(box.bounding_box()["width"] > 200 for box in page.locator("[type=search]").all())
