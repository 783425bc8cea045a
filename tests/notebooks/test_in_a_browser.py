from contextlib import contextmanager

from playwright.sync_api import expect

from engine.workbench.footage import saved_settings
from tests.support.clips import Visit, write_clip
from tests.support.lab import WRITING
from tests.support.model_server import refusal
from tests.support.serving import browser_page, serving


@contextmanager
def walking(lab, notebook, **options):
    with serving(lab, "notebook", notebook, "--headless") as url, browser_page(**options) as page:
        page.goto(url)
        yield page, lambda text: page.get_by_text(text).locator("visible=true").first.wait_for()


def is_ticked(radio):
    expect(radio).to_be_checked(timeout=90_000)


def test_a_prompt_is_edited_tried_and_adopted_and_the_next_entry_uses_it(lab, server):
    lab.tell("2025-06-14T09:00")
    entries, calls = lab.entries(), len(server.calls)
    with walking(lab, "prompts") as (page, see):

        def edit(template):
            page.locator(".cm-content:visible").first.click()
            page.keyboard.press("ControlOrMeta+A")
            page.keyboard.insert_text(template)

        see("Byte for byte the prompt that the engine sent")
        edit("{{ nonsense }}")
        see("'nonsense' is undefined")
        edit("Be dry about {{ briefing.scenes[0].description }}")
        see("Be dry about A shape")
        see("2 new calls")
        page.get_by_role("radio", name="Memory summary").click()
        see("Model (empty for the writer)")
        page.get_by_role("radio", name="Writing").click()
        see("Be dry about {{ briefing")
        assert len(server.calls) == calls

        server.expect("check")
        server.queue("write", "Title: Dry\n\n<b>Something</b> was there, and then it was not.")
        page.get_by_role("button", name="Run the variants").click()
        see("<b>Something</b> was there, and then it was not.")
        see(entries[0]["title"])
        page.get_by_role("button", name="Adopt for the engine").click()
        see("Saved write.j2")
        see("Nothing would change")
    assert lab.entries() == entries
    lab.tell("2025-06-15T09:00")
    assert "Be dry about A shape" in server.of("write")[-1].text


def test_two_branches_are_picked_from_blind_and_then_judged(lab, server):
    server.answers["write"] = lambda call: f"Title: By {call.model}\n\nA shape came by {call.mark}, and left."
    server.answers["judge"] = lambda call: {
        "reason": "<b>Plainer</b>.",
        "better": "A" if "By quill" in call.text.partition("Entry B:")[0] else "B",
    }
    lab.tell(*(f"2025-06-0{day}T09:00" for day in range(1, 7)))
    lab.run("branch", "rewrite", "drier", "--model", "lab:quill")
    with walking(lab, "replay") as (page, see):
        see("Over the days that both told")
        page.get_by_role("radio", name="Pick blind").click()
        see("Pick the best of each")
        assert not page.get_by_text("Over the days that both told").count()
        cards = page.locator(".card", has=page.locator("h3", has_text="By quill"))
        numbers = [byline.strip() for byline in cards.locator(".byline").all_inner_texts()]
        assert len(numbers) == 6 and set(numbers) <= {"1", "2"}
        for row, number in enumerate(numbers):
            page.get_by_role("radio", name=number, exact=True).nth(row).click()
        see("drier against main: 6 to 0. By luck: 1 in 32. That is beyond luck.")

        page.get_by_role("radio", name="Ask a judge").click()
        see("new calls")
        assert not server.of("judge")
        server.expect("judge", "write", "check")
        page.get_by_role("button", name="Judge the pairs").click()
        see("drier leads by 6 to 0. That is beyond luck, and beyond the control")
        page.get_by_text("The judge's reasons").click()
        see("<b>Plainer</b>.")
        page.get_by_role("radio", name="Pick blind").click()
        see("drier against main: 6 to 0.")

        server.expect(*WRITING)
        page.get_by_role("spinbutton", name="year").first.click()
        page.keyboard.type("2031")
        see("is outside the diary")
        page.get_by_role("spinbutton", name="year").first.click()
        page.keyboard.type("2025")
        page.get_by_role("button", name="Fork and rewrite").click()
        see("Entries written on what-if:")
        expect(page.get_by_role("textbox", name="Call it")).to_have_value("what-if-2", timeout=90_000)
        page.locator("select").first.select_option("what-if")
        see("Thursday 5 June 2025, 12:00")


def test_blind_picks_outlast_the_switch_and_choose_what_is_offered(lab, server):
    lab.tell("2025-06-14T09:00")
    server.expect("describe")
    server.answers["describe"] = lambda call: (
        refusal(404, "model_not_found") if call.model == "gone" else f"The {call.model} sees a hen."
    )
    with walking(lab, "vision") as (page, see):
        page.get_by_role("textbox", name="Models").fill("lab:owl, lab:kite, lab:gone")
        page.keyboard.press("Enter")
        see("Variant A · lab:gone")
        page.get_by_role("switch").click()
        page.get_by_role("button", name="Describe the frames").click()
        see("A · lab:gone has no result here")
        number = page.locator(".card", has_text="The owl").locator(".byline").inner_text().strip()
        page.get_by_role("radio", name=number, exact=True).click()
        see("Your picks")
        is_ticked(page.get_by_role("radio", name="Variant A · lab:owl"))
        page.get_by_role("switch").click()
        see("Recorded lab:eyes")
        page.get_by_role("switch").click()
        see("Your picks")
        is_ticked(page.get_by_role("radio", name=number, exact=True))
        page.get_by_role("button", name="Adopt for the engine").click()
        see("Saved models.vision")
    assert saved_settings(lab.folder).models.vision == "lab:owl"


def test_tuning_outlasts_a_change_of_clip_and_a_save_keeps_a_newer_mask(lab):
    for name, seconds in (("090000", 8), ("100000", 10)):
        write_clip(lab.footage / f"20250614_{name}.mp4", seconds, [Visit(3, 6)])
    lab.replay()
    with walking(lab, "keyframes") as (page, see):
        see("samples of 10 s")
        page.get_by_role("slider").first.press("ArrowRight")
        see("Not saved yet")
        page.locator("select").first.select_option(label="footage/20250614_090000.mp4 (8 s)")
        see("samples of 8 s")
        lab.configure(privacy={"masks": [[0, 0, 0.5, 0.5]]})
        page.get_by_role("button", name="Save to the diary").click()
        see("Saved keyframes.sensitivity in")
        saved = saved_settings(lab.folder)
        assert (saved.keyframes.sensitivity, len(saved.privacy.masks)) == (1.1, 1)
        page.get_by_role("button", name="Remove this area").click()
        see("Not saved yet")
        page.get_by_role("button", name="Save to the diary").click()
        see("Saved privacy.masks in")
    saved = saved_settings(lab.folder)
    assert (saved.keyframes.sensitivity, len(saved.privacy.masks)) == (1.1, 0)


def test_enter_searches_and_the_query_outlasts_a_change_of_branch(lab):
    lab.tell("2025-06-14T09:00")
    lab.run("branch", "rewrite", "other", "--model", "lab:quill")
    with walking(lab, "memory") as (page, see):
        box = page.get_by_placeholder("a fox by the fence")
        box.fill("shape")
        box.press("Enter")
        see("Searched for")
        page.locator("select").first.select_option("other")
        see(lab.entries("other")[0]["title"])
        assert box.input_value() == "shape"


def test_the_overview_fits_a_phone(lab, server):
    lab.configure(providers={"lab": {"prices": {"pen": {"input": 100, "output": 100}}}})
    lab.tell("2025-06-12T09:00", "2025-06-13T09:00")
    lab.run("replay", write_clip(lab.footage / "20250614_150000.mp4", 8, [Visit(3, 6)]))
    server.answers["describe"] = refusal(404, "model_not_found")
    lab.run("replay", lab.still("2025-06-15T09:00"), fails=None)
    with walking(lab, "overview", viewport={"width": 390, "height": 800}) as (page, see):
        see("Why it failed")
        charts = page.locator(".charts :is(canvas, svg.marks)")
        expect(charts).to_have_count(page.locator(".charts > div").count(), timeout=90_000)
        for chart in [*charts.all(), page.locator("table.words")]:
            box = chart.bounding_box()
            assert box["width"] > 280 and box["x"] + box["width"] <= 390
