from collections import Counter

from engine.experiments import specimen
from tests.support.serving import browser_page, serving


def event_types(lab):
    with lab.open(read_only=True) as diary:
        return Counter(event.payload.type for event in diary.log.read())


def test_an_unchanged_template_gives_the_prompt_that_was_sent(lab, server):
    lab.tell("2025-06-14T09:00", "2025-06-15T09:00", "2025-06-16T09:00")
    lab.tell("2025-06-14T09:30")
    lab.edit_prompt("system.j2", "Edited since.")
    sent, calls = server.of("write")[1].body["messages"], len(server.calls)
    chosen = specimen(lab.folder, 2)
    assert [message.content for message in chosen.request({}).messages] == [m["content"] for m in sent]
    assert chosen.rewrite({}).text == chosen.entry.text and len(server.calls) == calls


def test_editing_the_prompt_in_a_browser_shows_the_new_entry_beside_the_old(lab, server):
    lab.tell("2025-06-14T09:00")
    before, entries = event_types(lab), lab.entries()
    with serving(lab, "notebook", "prompts", "--headless") as url, browser_page() as page:
        page.goto(url)
        page.get_by_text(entries[0]["text"].split("\n")[0]).wait_for()
        assert event_types(lab) == before

        editor = page.locator("textarea").first
        editor.fill("{{ nonsense }}")
        page.get_by_text("'nonsense' is undefined").wait_for()
        editor.fill("Be dry about {{ briefing.scenes[0].description }}")
        page.get_by_text("The prompt as the writer will get it").click()
        page.get_by_role("region").get_by_text("Be dry about A shape").wait_for()
        server.queue("write", "Title: Dry\n\n<b>Something</b> was there, and then it was not.")
        page.get_by_role("button", name="Write it again").click()
        page.get_by_text("<b>Something</b> was there").wait_for()
    assert event_types(lab) - before == {"model.called": 1} and lab.entries() == entries


def test_an_empty_diary_says_what_to_do(lab):
    with serving(lab, "notebook", "prompts", "--headless") as url, browser_page() as page:
        page.goto(url)
        message = page.get_by_text("no entries yet")
        message.wait_for()
        assert "watchbook replay" in message.inner_text()
