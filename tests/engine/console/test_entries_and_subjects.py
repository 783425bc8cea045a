import re
import subprocess
import sys
from html import unescape

from playwright.sync_api import expect

from events.event import NewEvent
from events.payloads.entries import EntryImported
from tests.support.console import check_page
from tests.support.history import hour


def hidden(served, path, name):
    return [unescape(each) for each in re.findall(f'name="{name}" value="([^"]*)"', served.get(path).text)]


def two_frames(coop):
    """In one entry. Returns the one that is not its photo."""
    coop.cycle("2025-06-02T09:00", "A brown hen.", sure=["Rusty"])
    coop.cycle("2025-06-02T09:02", "A white hen.", entry="I am fond of Rusty, I think.")
    why = coop.lab.json("why", 1)
    return next(frame for frame in why["frames"] if frame["photo"] != why["photo"])


def test_these_pages_load_no_decoder():
    code = "import sys, engine.console.pages.subjects; sys.exit(bool({'cv2', 'av'} & sys.modules.keys()))"
    subprocess.run([sys.executable, "-c", code], check=True)


def test_the_list_is_paged_newest_first_and_text_stays_text(lab, served):
    assert "Nothing has been written yet" in served.text("/entries")
    with lab.open() as diary, diary.log.transaction():
        for number in range(1, 26):  # in pairs of one time, which a page must be able to part
            post = EntryImported(number=number, title=f"<b>Day {number}</b>", text="<script>x</script>")
            diary.log.append(NewEvent(post, hour(number // 4 * 24), branch="main"))

    def listed(path):
        return list(map(int, re.findall(r"<b>Day (\d+)", served.text(path))))

    assert listed("/entries") == list(range(25, 5, -1)) and "/entries?before=6" in served.get("/entries").text
    assert listed("/entries?before=6") == [5, 4, 3, 2, 1]
    assert listed(f"/entries?day={hour(0):%Y-%m-%d}") == [3, 2, 1]
    assert listed("/entries?day=9999-12-31")[0] == 25 and served.get("/entries?day=soon").status_code == 404
    for path in ("/entries", "/entries/3", "/entries/3/edit", "/entries/3/withdraw"):
        assert not re.search("<script>x|<b>Day", served.get(path).text)
    assert served.get("/entries/99").status_code == 404


def test_an_entry_and_its_frames_are_put_right(coop, served):
    lab, other = coop.lab, two_frames(coop)
    page = f"/entries/1/frames/{other['frame']}"
    served.post(f"{page}/photo")
    assert lab.entries()[0]["photo"] == other["photo"]

    described = {"was": other["description"], "text": "A pheasant."}
    assert "The words of entry 1 stay as they were" in served.post(f"{page}/description", **described)
    assert "has changed since" in served.post(f"{page}/description", status=409, **described)

    ink = hidden(served, page, "subject")[1]
    who = {"was": hidden(served, page, "was")[1], "subject": ink}
    served.post(f"{page}/who", **who)
    assert coop.hen("Ink")["last_seen"] and "has changed since" in served.post(
        f"{page}/who", status=409, **who
    )
    assert served.get(f"/pictures/subjects/{ink}").headers["content-type"] == "image/jpeg"

    assert "Withdraw" in served.text(f"{page}/withdraw")
    assert "has changed since" in served.post(f"{page}/withdraw", status=409)
    told = hidden(served, f"{page}/withdraw", "told")
    assert told == ["What was written from it still stands, for you to check: entry 1."]
    assert told[0] in served.post(f"{page}/withdraw", told=told, delete="yes")
    assert not (lab.folder / other["photo"]).exists() and served.get(page).status_code == 404
    assert served.get(f"/pictures/subjects/{ink}").status_code == 404


def test_the_owner_is_told_first_what_a_withdrawal_takes_along(coop, served):
    coop.lab.configure(schedule={"digest": "monday"})
    naming = {"names": [{"who": "unnamed 4", "name": "Pearl"}]}
    coop.cycle("2025-06-02T09:00", "A white hen.", entry="I shall call the white hen Pearl.", review=naming)
    for day in ("03", "04", "09"):
        coop.cycle(f"2025-06-{day}T09:00", f"A brown hen at place {day}.")
    (digest,) = [entry["number"] for entry in coop.lab.entries() if entry["trigger"] == "digest"]
    form = {name: hidden(served, "/entries/1/withdraw", name) for name in ("told", "position")}
    assert form["told"] == [
        f"What retold it will go too: entry {digest}.",
        "The name Pearl, which was given in it, will go too.",
    ]
    assert len(coop.lab.entries()) == 5
    assert " ".join(form["told"]).replace("will go", "went") in served.post("/entries/1/withdraw", **form)
    assert len(coop.lab.entries()) == 3


def test_the_roster_is_minded(coop, served):
    two_frames(coop)
    assert "Dot is added" in served.post("/subjects", name="Dot", looks="speckled hen")
    assert "is taken" in served.post("/subjects", status=409, name="dot", looks="another")
    rusty = re.findall(r'href="(/subjects/\d+)"', served.get("/subjects").text)[0]
    assert "in entry 1 too" in served.post(f"{rusty}/name", was="Rusty", name="Ginger", in_entries="yes")
    assert "fond of Ginger" in served.text("/entries/1")
    assert "has changed since" in served.post(f"{rusty}/name", status=409, was="Rusty", name="Red")
    served.post(f"{rusty}/looks", was="brown hen", looks="ginger hen")
    served.post(f"{rusty}/gone")
    assert "already" in served.post(f"{rusty}/gone", status=409)
    assert coop.lab.json("subject")[0].items() >= {"looks": "ginger hen", "gone": True}.items()
    assert "marked as back" in served.post(f"{rusty}/back")


def test_on_a_phone(coop, served, phone):
    other, stale = two_frames(coop), phone.context.new_page()
    stale.goto(f"{served.url}/entries/1/edit")
    phone.goto(f"{served.url}/entries")
    for link in ("A day", "Edit the words"):
        check_page(phone)
        phone.get_by_role("link", name=link).tap()
        phone.wait_for_load_state()
    phone.get_by_label("Text").fill("Rusty was really asleep.")
    phone.context.set_offline(True)
    phone.get_by_role("button", name="Save").tap()
    expect(phone.get_by_role("alert")).to_contain_text("could not be reached")
    check_page(phone)
    phone.context.set_offline(False)
    phone.get_by_role("button", name="Save").dblclick()
    expect(phone.get_by_text("in your words")).to_be_visible()
    assert len(coop.lab.events("entries.edited")) == 1

    stale.get_by_label("Text").fill("Something else.")
    stale.get_by_role("button", name="Save").tap()
    expect(stale.get_by_role("alert")).to_contain_text("has changed since")
    expect(stale.get_by_label("Text")).to_have_value("Something else.")

    phone.goto(f"{served.url}/entries/1/frames/{other['frame']}")
    check_page(phone)
    phone.get_by_role("link", name="Withdraw the picture").tap()
    expect(phone.get_by_text("cannot be undone")).to_be_visible()
    check_page(phone)
    phone.get_by_role("button", name="Withdraw it").dblclick()
    expect(phone.get_by_role("status")).to_contain_text("The picture is withdrawn", timeout=60_000)

    phone.goto(f"{served.url}/subjects")
    check_page(phone)
    phone.get_by_role("link", name="Rusty").tap()
    phone.get_by_label("Name", exact=True).fill("Ginger")
    phone.get_by_label("Change it in old entries too").check()
    check_page(phone)
    phone.get_by_role("button", name="Rename").tap()
    expect(phone.get_by_role("status")).to_contain_text("The name is now Ginger, in entry 1 too.")
