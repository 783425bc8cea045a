import re
from zoneinfo import ZoneInfo

import pytest

from events.event import NewEvent
from events.log import Log
from events.payloads.owner import EntryWithdrawn
from events.story import Story
from publish.site import Masthead, build_site
from tests.support.history import add_entry, hour


@pytest.fixture
def log(tmp_path):
    with Log(tmp_path) as log:
        yield log


def build(log):
    build_site(Story(log), Masthead("Yard", "", "en-GB", ZoneInfo("Europe/London")), log.folder / "site")
    return {path: path.read_text() for path in (log.folder / "site").rglob("*.html")}


def test_every_entry_is_reachable_and_every_link_is_a_file(log):
    for at in range(30):
        add_entry(log, hour(at), title=f"Hour {at}")
    pages = build(log)
    reached, waiting = set(), [log.folder / "site/index.html"]
    while waiting:
        reached.add(page := waiting.pop())
        links = {
            (page.parent / link).resolve() for link in re.findall(r'(?:href|src)="([^":]+)"', pages[page])
        }
        assert all(link.is_file() for link in links)
        waiting += [link for link in links - reached if link in pages]
    assert reached == set(pages) and len(pages) == 33
    assert "Sunday, 1 June 2025 · 01:00" in pages[log.folder / "site/entries/1/index.html"]


def test_model_text_stays_text(log):
    hostile = '"><script>alert(1)</script> {{ 7*7 }} <img src=//example.org/x>'
    add_entry(log, hour(0), hostile, title=hostile, description=hostile)
    for page in build(log).values():
        assert "<script" not in page and "<img src=//" not in page and "{{ 7*7 }}" in page


def test_a_withdrawal_removes_our_files_and_no_others(log):
    entry = add_entry(log, hour(0))
    build(log)
    (log.folder / "site/CNAME").write_text("mine")
    log.append(NewEvent(EntryWithdrawn(revisions=[entry.position]), hour(1)))
    build(log)
    left = {path.name for path in (log.folder / "site").rglob("[!.]*")}
    assert left == {"CNAME", "index.html", "style.css"}


def test_references_become_links_with_backlinks_and_other_numbers_do_not(log):
    add_entry(log, hour(0), title="The van")
    add_entry(log, hour(1), "As in Observation #1, not entry 3 or #99. I am her #1 fan. <b>", title="Again")
    add_entry(log, hour(2))
    pages = {path.parent.name: text for path, text in build(log).items()}
    assert (
        '<p>As in <a href="../../entries/1/index.html" title="The van">Observation #1</a>, '
        "not entry 3 or #99. I am her #1 fan. &lt;b&gt;</p>"
    ) in pages["2"]
    assert re.search(r'Mentioned later in\s+<a href="../../entries/2/index.html">Again</a>', pages["1"])
    assert "Mentioned later" not in pages["3"]
