"""How the demo fetches its sample. A server on loopback stands in for the sample's home."""

import csv
import io

import pytest
from PIL import Image

from demo import hens
from tests.engine.camera.rig import WebCamera, content, status

with (hens._HERE / "lessons.csv").open(encoding="utf-8") as table:
    LESSONS = list(csv.DictReader(table))
NAMES = [*hens.AFTERNOON, *(row["file"] for row in LESSONS)]


@pytest.fixture
def web(monkeypatch):
    web = WebCamera()
    Image.new("RGB", (32, 24)).save(still := io.BytesIO(), "JPEG")
    for name in NAMES:
        web.serve(f"/first/{name}", content(still.getvalue()))
        web.serve(f"/second/{name}", content(still.getvalue()))
    monkeypatch.setattr(hens, "SOURCES", {name: web.url(f"/{name}") for name in ("first", "second")})
    yield web
    web.close()


def test_the_lessons_are_of_other_days_than_the_one_that_is_told():
    assert {name[:8] for name in hens.AFTERNOON}.isdisjoint(row["file"][:8] for row in LESSONS)
    assert {row["subject"] for row in LESSONS} == {"", *hens.HENS}


def test_each_still_is_fetched_once(web, tmp_path):
    assert hens.fetch_stills(tmp_path) and hens.fetch_stills(tmp_path)
    assert {path.name for path in tmp_path.iterdir()} == {*NAMES, "lessons.csv"}
    assert len(web.requests) == len(NAMES)


@pytest.mark.parametrize("answer", [status(404), content(b"<!doctype html>Log in", "text/html")])
def test_what_is_no_still_is_not_kept_and_the_next_source_is_asked(web, tmp_path, answer):
    second = web.routes[f"/second/{NAMES[5]}"]
    web.serve(f"/first/{NAMES[5]}", answer)
    web.serve(f"/second/{NAMES[5]}", answer)
    assert not hens.fetch_stills(tmp_path) and not (tmp_path / NAMES[5]).exists()
    web.serve(f"/second/{NAMES[5]}", second)
    assert hens.fetch_stills(tmp_path)
