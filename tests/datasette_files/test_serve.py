import os
import re
import shutil

import httpx
import pytest
import yaml

from engine.base.bundled_files import bundled
from engine.workbench import log_search
from events.projection import TABLES
from tests.support.checking import draft, with_checker
from tests.support.coop import Coop
from tests.support.lab import TELLING, Lab
from tests.support.model_server import ModelServer
from tests.support.serving import serving

HOSTILE = "<script>alert(1)</script>"
ADDRESS = "https://example.invalid/x"
PASSWORD = "correct hörse battery"
DESCRIBED = yaml.safe_load((bundled("datasette") / "metadata.yaml").read_text())["databases"]["diary"]


@pytest.fixture(scope="module")
def served(tmp_path_factory):
    """One diary and one server for all who only read. It starts empty, and is written while it is served."""
    server = ModelServer()
    coop = Coop(lab := Lab(tmp_path_factory.mktemp("served"), server))
    with_checker(lab, strictness="strict")
    with serving(lab, "serve") as url, httpx.Client(base_url=url, timeout=90) as client:
        assert "watchbook replay" in client.get("/").text
        assert client.get("/diary/entries", params={"_search": "fox"}).status_code == 200
        coop.cycle("2025-06-14T09:00", f"A brown hen pecks by two foxes. {HOSTILE}", sure=["Rusty"])
        invented = draft("A black hen drinks.", f"The sign says {HOSTILE}.", "A dog barked.", title=ADDRESS)
        server.queue("write", invented, invented)
        lab.edit_prompt("summary.j2", "Summarise this entry: {{ entry.text }}")
        server.queue("summary", "", "")
        coop.cycle("2025-06-15T00:30", "A black hen drinks.")
        lab.run("note", HOSTILE, "--at", "2025-06-15T12:00")
        lab.run("branch", "rewrite", "lab:quill", "--model", "lab:quill", "--from", "2025-06-15")
        yield lab, client
    server.close()


def rows(client, name, **parameters):
    response = client.get(f"/diary/{name}.json", params={"_shape": "array", **parameters})
    return response.raise_for_status().json()


def test_every_page_opens_and_model_text_stays_text(served):
    _, client = served
    assert set(DESCRIBED["tables"]) <= {*TABLES, "events", "events_with_text", "texts"}
    firsts = {row["type"]: row["position"] for row in rows(client, "events", _size="max")}
    paths = [
        *("/", "/diary", "/-/entry/1", "/-/entry/2", "/-/entry/2?branch=lab%3Aquill"),
        *(f"/diary/{name}" for name in [*DESCRIBED["tables"], *DESCRIBED["queries"]]),
        *(f"/diary/events/{position}" for position in firsts.values()),
    ]
    for path in paths:
        page = client.get(path)
        assert page.status_code == 200 and HOSTILE not in page.text and f'href="{ADDRESS}' not in page.text, (
            path
        )
    assert "&lt;script&gt;alert" in client.get("/diary/events", params={"type": "frame.described"}).text
    assert "/diary/entries_rows" not in client.get("/diary").text
    for path in ("/-/entry/9", "/-/entry/1?branch=none", "/diary/events/99999", f"/diary/events/{'9' * 30}"):
        assert client.get(path).status_code == 404, path


def test_an_entry_walks_back_to_its_evidence_and_events_lead_both_ways(served):
    lab, client = served
    page, frame = client.get("/-/entry/2").text, lab.events("frame.captured")[1]
    assert (
        f'<a href="#frame-{frame["position"]}">photo 1</a>' in page
        and f'id="frame-{frame["position"]}"' in page
    )
    assert f"/-/media/{frame['payload']['image']}.jpg" in page
    assert "1 of 3 sentences unsupported" in page and "What the camera saw this time" in page
    description = lab.events("frame.described")[1]["position"]
    causes, effects = client.get(f"/diary/events/{description}").text.split("Led to")
    assert f'/diary/events/{frame["position"]}"' in causes.partition("Caused by")[2]
    assert f'/diary/events/{lab.events("entry.written")[1]["position"]}"' in effects


def test_the_canned_queries_answer_their_questions(served):
    lab, client = served
    assert [(row["number"], row["branch"]) for row in rows(client, "journal", up_to="2025-06-14")] == [
        (1, "main")
    ]
    day = rows(client, "day", day=" 2025-06-15 ")  # its entry is of the 14th in UTC
    assert [row["kind"] for row in day] == ["seen", "written", "written", "noted"] and day == rows(
        client, "day"
    )

    for subject in ("rusty", "Fox"):
        (seen,) = rows(client, "last_seen", subject=subject)
        assert seen["time"].startswith("2025-06-14T08:00") and seen["image"]
    assert len(rows(client, "last_seen")) == 4
    assert sum(row["calls"] for row in rows(client, "cost_by_model")) == len(lab.server.calls)
    assert [(row["step"], row["times"]) for row in rows(client, "failed")] == [("summary", 1)]
    assert {(row["text"], row["fault"]) for row in rows(client, "unsupported")} == {
        ("A dog barked.", "no dog")
    }


def test_search_and_facets_follow_the_log(served):
    lab, client = served
    shutil.rmtree(lab.folder / "cache", ignore_errors=True)
    typed = {"sql": "SELECT MATCHING ('fox') != '[]'", "_shape": "arrayfirst"}
    assert client.get("/diary.json", params=typed).json() == [1]
    assert [row["id"] for row in rows(client, "entries", _search="drinking hens")] == [2]
    assert rows(client, "entries", _search="“hen black”") == []
    assert (
        len(rows(client, "frames", _search="fox")) == 1
        and 'name="_search"' in client.get("/diary/frames").text
    )
    for odd in ('"', "AND (", "text: *", "\0", "type", "a" * 5000):
        assert rows(client, "descriptions", _search=odd) == [], odd

    def facet(**parameters):
        found = client.get("/diary/events.json", params={"_facet_size": 100, **parameters}).json()
        return {row["value"]: row["count"] for row in found["facet_results"]["type"]["results"]}

    assert facet()["model.called"] == len(lab.server.calls) and facet() == facet(position__gt=0)
    assert facet(branch="lab:quill")["entry.written"] == 1


def test_it_changes_nothing_and_serves_only_media_under_todays_masks(served):
    lab, client = served
    assert client.get("/diary.json", params={"sql": "delete from entries_rows"}).status_code == 400
    image = rows(client, "frames")[0]["image"]
    stored = (lab.folder / f"media/{image[:2]}/{image}.jpg").read_bytes()
    assert client.get(f"/-/media/{image}.jpg").content == stored
    lab.configure(privacy={"masks": [[0, 0, 0.5, 1]]})
    with lab.open(read_only=True) as diary:
        assert stored != client.get(f"/-/media/{image}.jpg").content == diary.picture(image)
    (link := lab.folder / f"media/ff/{'f' * 64}.jpg").parent.mkdir(exist_ok=True)
    link.symlink_to(lab.folder / "diary.toml")
    for path in (f"/-/media/{'f' * 64}.jpg", f"/-/media/{'0' * 64}.jpg", "/-/media/..%2Fdiary.toml"):
        assert client.get(path, follow_redirects=True).status_code == 404, path
    assert "base_url" not in client.get("/diary.toml").text
    assert client.get("/diary.db").status_code == 403
    assert client.get("/", headers={"host": "elsewhere.invalid"}).status_code == 403


def test_a_port_that_is_taken_says_what_to_do(lab, server):
    for command in (["serve"], ["notebook", "prompts"]):
        assert (
            "Give another --port"
            in lab.run(*command, "--port", httpx.URL(server.url).port, fails=True).stderr
        )


def test_beyond_loopback_needs_a_password(lab, monkeypatch):
    started = []
    monkeypatch.setattr(os, "execv", lambda _, arguments: started.append(" ".join(arguments)))
    lab.run("serve")
    for password in ("", "short"):
        (lab.folder / ".env").write_text(f"WATCHBOOK_PASSWORD={password}")
        assert "needs a login" in lab.run("serve", "--host", "0.0.0.0", fails=True).output
    assert "give an IP address" in lab.run("serve", "--host", "my.host", fails=True).output
    (lab.folder / ".env").write_text(f"WATCHBOOK_PASSWORD='{PASSWORD}'")
    assert "plain HTTP" in lab.run("serve", "--host", "0.0.0.0").output
    assert [re.search(r"--host (\S+)", line)[1] for line in started] == ["127.0.0.1", "0.0.0.0"]
    assert PASSWORD not in started[1]


def test_with_a_password_every_page_needs_the_login(lab):
    lab.tell("2025-06-14T09:00")
    (lab.folder / ".env").write_text(f"WATCHBOOK_PASSWORD='{PASSWORD}'")
    photo = f"/-/media/{lab.payloads('frame.captured')[0]['image']}.jpg"
    with serving(lab, "serve") as url, httpx.Client(base_url=url, timeout=90) as client:
        for path in ("/", "/diary/events.json?_search=shape", "/-/entry/1", photo, "/-/metadata"):
            assert client.get(path).status_code == client.get(path, auth=("me", "wrong")).status_code == 401
        assert client.get("/", headers={"authorization": "Basic ?a"}).status_code == 401
        assert not (lab.folder / "cache/log-search.db").exists()
        assert client.get(photo, auth=("me", PASSWORD), headers={"host": "pi.local"}).status_code == 200


def test_a_damaged_or_foreign_search_cache_is_made_afresh(lab, server, tmp_path):
    other = Lab(tmp_path / "other", server)
    for diary, seen in ((lab, "A red fox trots."), (other, "A white yak waits.")):
        server.queue("describe", seen)
        diary.tell("2025-06-14T09:00")
        log_search.catch_up(diary.folder)
    cache, expected = lab.folder / "cache/log-search.db", log_search.matching(lab.folder, "fox")
    for spoil in (
        lambda: shutil.copy(other.folder / "cache/log-search.db", cache),
        lambda: cache.write_text("x" * 999),
    ):
        spoil()
        log_search.catch_up(lab.folder)
        assert (
            log_search.matching(lab.folder, "fox")
            == expected
            != "[]"
            == log_search.matching(lab.folder, "yak")
        )


def test_a_dropped_branch_shows_only_in_the_log_and_in_what_a_fork_inherited(lab):
    lab.tell("2025-06-14T09:00", "2025-06-15T09:00")
    lab.run(
        "branch", "rewrite", "dry", "--model", "lab:quill", "--set", "models.vision=lab:lens", asks=TELLING
    )
    lab.run("branch", "fork", "child", "--parent", "dry", "--at", "2025-06-15")
    inherited, own = (entry["title"] for entry in lab.entries("dry"))
    showing = ("/diary/journal", "/diary/entries", "/diary/day?day=2025-06-15")
    with serving(lab, "serve") as url, httpx.Client(base_url=url, timeout=90) as client:
        assert all(own in client.get(path).text for path in showing)
        lab.run("branch", "drop", "dry")
        assert not any(own in client.get(path).text for path in showing)
        assert all(inherited in client.get(path).text for path in (*showing[:2], "/-/entry/1?branch=child"))
        assert client.get("/-/entry/2?branch=dry").status_code == 404
        assert "on dry" not in client.get("/-/entry/2").text
        assert [row["id"] for row in rows(client, "branches")] == ["child"]
        assert len({row["id"] for row in rows(client, "claims")}) == 3
        assert all(client.get(f"/diary/{name}").status_code == 200 for name in DESCRIBED["tables"])
        assert own in client.get("/diary/events", params={"type": "entry.written"}).text
        lab.run("branch", "drop", "child")
        assert inherited not in client.get("/diary/journal").text
