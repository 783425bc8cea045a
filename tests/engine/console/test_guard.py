import httpx
import pytest

from engine.console.guard import PASSWORD
from events.errors import WatchbookError
from tests.support.console import Served

SECRET = "correct horse battery"


def set_password(lab, password=SECRET):
    (lab.folder / ".env").write_text(f"{PASSWORD}='{password}'\n")


def notes(lab):
    return [note["text"] for note in lab.payloads("note.left")]


def test_with_a_password_no_page_picture_or_act_is_had_without_it(lab, served):
    lab.tell("2025-06-02T09:00")
    (frame,) = lab.json("frames")
    assert served.get(picture := f"/pictures/frames/{frame['frame']}").headers["content-type"] == "image/jpeg"
    set_password(lab)
    mark = served.mark()
    for route in served.console.app.routes:
        path = route.path_format.format_map(dict.fromkeys(route.param_convertors, 1))
        if not path.startswith(("/login", "/logout", "/static/")):
            answer = served.client.request(
                min(route.methods), path, data={"once": mark}, follow_redirects=False
            )
            assert answer.status_code == 401 or answer.headers["location"].startswith("/login?to="), path
    assert served.client.post("/login", data={"password": SECRET, "to": picture}).content[:2] == b"\xff\xd8"
    set_password(lab, SECRET + "!")
    assert served.get(picture).status_code == 401


def test_wrong_guesses_are_limited_even_if_the_right_one_follows(lab, served):
    set_password(lab)
    guesses = [*"abcde", SECRET]
    assert [served.client.post("/login", data={"password": each}).status_code for each in guesses] == [
        *[401] * 5,
        429,
    ]


@pytest.mark.parametrize(
    "to", ["//elsewhere.example", "https://elsewhere.example", "/\\elsewhere.example", "/\t/x"]
)
def test_logging_in_leads_to_no_other_site(lab, served, to):
    set_password(lab)
    answer = served.client.post("/login", data={"password": SECRET, "to": to}, follow_redirects=False)
    assert answer.headers["location"] == "/" and "httponly" in answer.headers["set-cookie"].lower()


@pytest.mark.parametrize(
    "headers",
    [
        {"Host": "rebound.example"},
        {"Host": "127.0.0.1.rebound.example:80"},
        {"Host": "192.168.1.20"},
        {"X-Forwarded-For": "203.0.113.9"},
    ],
)
def test_with_no_password_only_this_computers_own_name_is_served(served, headers):
    assert served.get("/", headers=headers).status_code == 403


def test_its_own_url_is_served_behind_a_proxy_once_there_is_a_password(lab, served):
    lab.configure(console={"url": "https://Hens.example/"})
    assert served.get("/", headers={"Host": "hens.example"}).status_code == 403
    set_password(lab)
    assert "password" in served.get("/", headers={"Host": "hens.example"}).text
    assert served.get("/", headers={"Host": "other.example"}).status_code == 403


def test_a_forged_request_does_nothing(lab, served):
    form = {"text": "Forged.", "once": served.mark()}
    answers = [
        served.client.post("/note", data=form, headers={"Origin": "http://127.0.0.1:1"}),
        served.client.post("/note", data=form, headers={"Origin": "null"}),
        served.client.post("/note", data=form, headers={"Sec-Fetch-Site": "cross-site"}),
        served.client.post("/note", data=form | {"once": "made up"}),
        served.client.post("/note", data={"text": "Forged."}),
    ]
    assert {each.status_code for each in answers} == {403}
    assert served.get("/note", params=form).status_code == 404 and notes(lab) == []


def test_the_same_form_sent_twice_acts_once_and_a_huge_one_is_refused(lab, served):
    form = {"text": "The door sticks.", "once": served.mark()}
    assert [served.client.post("/note", data=form).status_code for _ in range(2)] == [200, 200]
    assert "limit" in served.post("/note", text="x" * 300_000, status=413)
    assert notes(lab) == ["The door sticks."]


def test_beyond_this_computer_it_does_not_start_without_a_long_password(lab):
    set_password(lab, "short")
    with pytest.raises(WatchbookError, match=PASSWORD):
        Served(lab.folder, "0.0.0.0")
    assert PASSWORD in lab.run("console", "--host", "0.0.0.0", fails=True).stderr


def test_it_can_be_added_to_a_home_screen_and_loads_nothing_from_elsewhere(served):
    manifest = served.get("/static/console.webmanifest").json()
    assert all(served.get(icon["src"]).content[:4] == b"\x89PNG" for icon in manifest["icons"])
    assert "default-src 'self'" in served.get("/").headers["content-security-policy"]
    assert httpx.get(f"{served.url}/static/..%2Fguard.py").status_code == 404
