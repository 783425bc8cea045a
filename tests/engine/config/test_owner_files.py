"""Files as people and Windows editors save them: the same result, or the file, the line and the cause."""

from contextlib import suppress
from datetime import time
from functools import partial
from pathlib import Path
from unicodedata import normalize
from zoneinfo import ZoneInfo

import pytest
from dotenv import set_key
from hypothesis import given
from hypothesis import strategies as st

from engine.config.owner_files.env import read_env
from engine.config.presets import preset_templates
from engine.config.prompts import PromptError, load_templates, render
from engine.config.settings_file import load_settings, parse_settings
from engine.config.variety.lists import lists_in
from engine.exchange.importing.posts import read_post
from engine.exchange.importing.source import JournalFolder
from engine.exchange.publishing.owners_files import read_owners_work
from engine.owner.editing import title_and_body
from engine.pipeline.roll_call.roll import roll_of
from events.errors import WatchbookError

UTC = ZoneInfo("UTC")
short = {"ids": lambda value: ascii(value)[:30]}


def put(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


def settings(text):
    return parse_settings(text, Path("diary.toml"))


@pytest.mark.parametrize(
    ("table", "line", "cause"),
    [
        ("camera", r'source = "D:\footage"', "single quotes"),
        ("camera", r'source = "C:\Users"', r"Invalid hex value.*'D:\\clips'"),
        ("camera", r'source = "D:\\clips\"', r"Illegal character.*'D:\\clips'"),
        ("deploy", r'ssh_key = "keys\new"', "single quotes"),
        ("camera", "source = rtsp://sam:s3cret@camera/yard", "column 10: Invalid value"),
        ("camera", 'source = "rtsp://sam:s3cret@camera/yard', "Illegal character"),
        ("camera", "source = “s3cret”", "column 10: .*straight quotes"),
        ("camera", 'source = "“pi”"', "curly quotes"),
        ("camera", 'source\xa0= "pi"', "column 7: .*no-break space"),
        ("camera", 'source: "s3cret"', "column 7: Expected '='"),
        ("camera", 'source = """s3cret\nquota_gb = 2', "Unterminated string.*left open"),
        ("camera", "[camera]", "camera.*twice"),
        ("camera", "quota_gb = 2,5", r"column 13: .*2\.5"),
        ("camera", 'quota_gb = "10 GB"', "valid number.*in GB"),
        ("camera", 'quota_gb = "s3cret"', "valid number"),
        ("camera", "clip_seconds = true", "plain number"),
        ("camera", 'Source = "pi"', r"Did you mean source\?"),
        ("camera", 'preset = "coop"', "above the first table"),
        ("camera", 'timezone = "UTC"', r"under \[place\] or \[footage\]"),
        ("camera", 'password = "s3cret"', r"go in \.env"),
        ("footage", 'timezone = "s3cret"', "Europe/London"),
        ("place", 'timezone = "EST"', "no summer time"),
        ("place", 'timezone = "GMT+2"', "Name a city"),
        ("privacy", "approval = True", "column 12: Invalid value.*true"),
        ("privacy", "masks = [0, 0, 0.5, 0.5]", r"brackets of its own.*\[\[0, 0"),
        ("cameras.run", "ignore = [[0, 0, 0,5, 0,1]]", "points and not commas"),
        ("cameras.run.zones", "nest box = [0, 0, 1, 1]", "A name with a space or an accent"),
        ("place", "[cameras.allée]", "A name with a space or an accent"),
        ("place", '[camera.coop]\nsource = "pi"', r"Did you mean \[cameras.coop\]"),
        ("roll_calls", 'at = "21:00"', r"such as \[roll_calls.night\]"),
        ("deploy", 'branch = "pages"', r"Did you mean git_branch\?"),
        ("schedule", "times = [9.00]", "time of day in quotes"),
        ("schedule", 'times = ["9:00" "16:20"]', "column 17: Unclosed array"),
        ("schedule", 'times = ["9:00",', "left open"),
        ("schedule", 'digest = "Mon"', "schedule.digest: Input should be 'monday'"),
        ("memory", "max_entries = 1.000", "two ways"),
        ("budget", 'weekly = "2.500"', "two ways"),
    ],
    **short,
)
def test_a_mistake_in_settings_is_named_without_its_value(table, line, cause):
    with pytest.raises(WatchbookError, match=rf"^diary.toml, line 3: .*{cause}") as raised:
        settings(f"# Hens\n[{table}]\n{line}\n")
    assert "s3cret" not in str(raised.value) and "\n" not in str(raised.value)


def test_settings_as_people_type_them():
    typed = settings(
        "[camera]\nsource = 'D:\\footage '\nquota_gb = '2.5'\n[privacy]\napproval = 'Yes'\n"
        '[narrator]\npersona = "Dry.\\nBrief."\n[place]\nlatitude = 51.500\nlongitude = 1.000\n'
        '[schedule]\ntimes = ["9.00", "4:20\u202fPM"]\nwindows = ["1:00-3:00 pm", "11 to 1pm", "10–2 am"]'
    )
    assert (typed.camera.source, typed.camera.quota_gb, typed.privacy.approval) == ("D:\\footage", 2.5, True)
    assert (typed.narrator.persona, typed.place.position) == ("Dry.\nBrief.", (51.5, 1))
    assert typed.schedule.times == (time(9), time(16, 20))
    assert [(start.hour, end.hour) for start, end in typed.schedule.windows] == [(13, 15), (11, 13), (22, 2)]


def test_a_backslash_is_noticed_however_the_camera_is_spelt():
    with pytest.raises(WatchbookError, match="single quotes"):
        settings('[cameras."Hen  Run"]\nsource = "D:\\footage"')


def test_a_name_is_the_same_however_its_accents_were_saved(lab):
    apart = partial(normalize, "NFD")
    lab.configure(
        cameras={apart("Allée"): {"zones": {apart("café door"): [0, 0, 0.5, 1]}}},
        roll_calls={
            "night": {"at": "21:00", "camera": "allée", "zone": "Café_door", "kind": apart("œuf cassé")}
        },
    )
    lab.run("subject", "add", apart("Renée"), "--looks", "white hen")
    picture = lab.still("2025-06-01T09:00")
    lab.run("teach", picture, "--camera", "allée", "--shows", "hen,Renée", "--shows", "œuf cassé")
    with lab.open() as diary:
        roll = roll_of(diary, "night")
    assert (roll.zone, list(roll.kinds)) == ((0, 0, 0.5, 1), ["œuf cassé"])
    assert title_and_body(apart("Renée\nA café.")) == ("Renée", "A café.")


def test_zones_that_an_alert_could_not_tell_apart_are_refused():
    with pytest.raises(WatchbookError, match="a name of its own"):
        settings('[camera.zones]\n"nest box" = [0, 0, 1, 1]\nnest_box = [0, 0, 1, 0.5]')


_PIECES = (
    '[ ] [[ ]] { } = , . " \' """ \\ # 1 0.5 true 09:00:00 2025-06-14 preset camera source place schedule'
)
_PIECES += " windows times privacy masks providers prices mcp budget weekly footage start pattern timezone"


@given(st.lists(st.sampled_from([*_PIECES.split(), "\n", "\n", " = ", "\xa0"]), max_size=14).map("".join))
def test_any_settings_are_read_or_refused_with_their_file(text):
    try:
        settings(text)
    except WatchbookError as error:
        assert str(error).startswith("diary.toml")


@pytest.mark.parametrize(
    ("present", "meant"),
    [
        (["diary.toml.txt"], "diary.toml"),
        (["diary.toml", "diary.toml.txt"], "diary.toml"),
        (["diary.toml.toml"], "diary.toml"),
        (["diary.toml", ".env", ".env.txt"], ".env"),
        (["diary.toml", "env.txt"], ".env"),
        *(
            (["diary.toml", f"prompts/{name}"], "write.j2")
            for name in ("Write.j2.txt", "write.txt", "writer.j2")
        ),
        (["diary.toml", "prompts/sytem.j2"], "system.j2"),
        (["diary.toml", "prompts/variety.toml.txt"], "variety.toml"),
    ],
)
def test_a_misnamed_file_is_not_passed_over(tmp_path, present, meant):
    for name in present:
        put(tmp_path / name, "")
    with pytest.raises(WatchbookError, match=f"{present[-1]} is never read. Rename it to {meant},"):
        load_templates(tmp_path, load_settings(tmp_path, read_env(tmp_path / ".env", {})).preset)


@pytest.mark.parametrize(
    ("line", "value"),
    [
        *((f"{start}KEY=abc", "abc") for start in ("export ", "set ", "SET ", "$env:", "\t", "KEY=old\n")),
        ("key\xa0= abc\xa0 # the new one", "abc"),
        ("KEY=abc\nKEY=", "abc"),
        ("KEY=a#b$c${NOTHING}", "a#b$c${NOTHING}"),
        (r"KEY=C:\temp\new", r"C:\temp\new"),
        (r"KEY='C:\temp\new'", r"C:\temp\new"),
        ("KEY=${HOME}/key", "/home/sam/key"),
        ("KEY='${HOME}'", "${HOME}"),
        (r'KEY="-----BEGIN KEY-----\nabc"', "-----BEGIN KEY-----\nabc"),
    ],
)
def test_env_as_people_type_it(tmp_path, line, value):
    path = put(tmp_path / ".env", f"\ufeff# Keys\n{line}\nNEXT=1".replace("\n", "\r\n"))
    saved = read_env(path, {"HOME": "/home/sam"})
    assert (saved["KEY"], saved["NEXT"]) == (value, "1")


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        *((line, "NAME=value") for line in ("s3cret", "KEY: s3cret", "setx KEY s3cret", '"KEY=s3cret"')),
        ("KEY\u200b=s3cret", "NAME=value"),
        ("KEY=“s3cret”", "straight quotes"),
        ("KEY=s3cret\u200b", "invisible"),
        ('KEY="s3cret', "quotes in pairs"),
        ("KEY='s3cret's'", "quotes in pairs"),
        ('KEY="s3cret\nOTHER=1"', "one line"),
        (r'KEY="C:\temp\s3cret"', "single quotes"),
        ("CAMERA_PASSWORD=s3cret #1", "starts a comment"),
        ("KEY=s3cret".encode("utf-16-le"), "Save it as UTF-8"),
        ("KEY=s3crét".encode("cp1252"), "Save it as UTF-8"),
    ],
    **short,
)
def test_no_line_of_env_is_dropped_in_silence(tmp_path, line, cause):
    path = put(tmp_path / ".env", b"A=1\n\n" + (line if isinstance(line, bytes) else line.encode()) + b"\n")
    with pytest.raises(WatchbookError, match=rf"\.env, line 3: .*{cause}") as raised:
        read_env(path, {})
    assert "s3cr" not in str(raised.value)


def test_a_comment_after_a_password_may_hold_a_hash(tmp_path):
    path = put(tmp_path / ".env", "CAMERA_PASSWORD=s3cret # for camera #2\n")
    assert read_env(path, {}) == {"CAMERA_PASSWORD": "s3cret"}


@given(st.text("ab #$\\'\"=“{}", min_size=1, max_size=12))
def test_a_password_that_init_saved_comes_back(tmp_path_factory, password):
    path = put(tmp_path_factory.getbasetemp() / "saved" / ".env", "")
    set_key(path, "CAMERA_PASSWORD", password)
    assert read_env(path, {}) == {"CAMERA_PASSWORD": password}


def test_what_cannot_be_seen_in_a_template_changes_nothing(tmp_path):
    put(
        tmp_path / "prompts/system.j2",
        'A\xa0cafe\u0301. \r\n{% if true %} \r\n{% include "Voice.j2" %}{% endif %}',
    )
    put(tmp_path / "prompts/Voice.j2", "Be dry.")
    put(tmp_path / "prompts/write.j2", preset_templates("coop")["write.j2"].replace("\n", " \r\n") + "\r\n")
    templates = load_templates(tmp_path, "window")
    assert render(templates, "system.j2") == "A café.\nBe dry."
    assert templates["write.j2"] == preset_templates("window")["write.j2"]


def test_a_draft_among_the_prompts_is_pointed_out_once(lab):
    for name in ("write-dry.j2", "write.j2.bak", "write.j2~"):
        lab.edit_prompt(name, "Be dry.")
    told = lab.tell("2025-06-14T09:00").stderr
    assert told.count("is not used") == told.count("write-dry.j2 is not used") == 1


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("{{ nmae }}", "'nmae' is undefined. Its variables are name"),
        ("{{ name or “Moss” }}", "curly quotes"),
        ("{% include 'gone.j2' %}", "there is no template prompts/gone.j2"),
        ("{% include 'part.j2' %}", "includes itself"),
        ("{{ 'x' * 10**12 }}", "1,000,000 steps"),
        ("{{ 9 ** (9 ** 9) }}", "too large"),
        ("{% for a in range(99999) %}{% for b in range(99999) %}{% endfor %}{% endfor %}", "1,000,000 steps"),
    ],
)
def test_a_mistake_is_named_in_the_template_that_holds_it(text, cause):
    templates = {"write.j2": "{% include 'part.j2' %}", "part.j2": f"One.\n{text}"}
    with pytest.raises(PromptError, match=f"^prompts/part.j2, line 2: .*{cause}"):
        render(templates, "write.j2", name="")


@pytest.mark.parametrize(("text", "cause"), [("\n", "is empty"), (r"{\rtf1\ansi Write.}", "rich text")])
@pytest.mark.parametrize("name", ["write.j2", "detect.j2", "judge.j2"])
def test_a_prompt_that_was_not_saved_as_text_is_refused(tmp_path, name, text, cause):
    put(tmp_path / "prompts" / name, text)
    with pytest.raises(WatchbookError, match=cause):
        load_templates(tmp_path, "window")


def test_a_focus_that_could_never_be_drawn_is_named():
    text = 'focus = [\n  { text = "a", when = "Full Moon" },\n  { text = "b", when = ["%s"] },\n]'
    assert [focus.when for focus in lists_in({"variety.toml": text % "Fall"}).focus] == [
        ["full_moon"],
        ["autumn"],
    ]
    with pytest.raises(WatchbookError, match=r"variety.toml, line 3: focus.when: choose from night"):
        lists_in({"variety.toml": text % "rainy"})
    with pytest.raises(WatchbookError, match=r"line 5: unknown key stages.txt. Did you mean text"):
        lists_in({"variety.toml": "[[stages]]\nfrom_entry = 0\ntext = 'a'\n[[stages]]\ntxt = 'b'"})


def test_a_misnamed_file_of_the_site_is_not_passed_over(tmp_path):
    for name in ("templates/bsae.html", "templates/mine.css", "templates/part.html", "pages/about.md.txt"):
        put(tmp_path / name, "Words.")
    put(tmp_path / "templates/entry.html", '{% include "part.html" %}')
    problems = read_owners_work(tmp_path, UTC)[1]
    meant = [problem.partition("Rename it to ")[2].partition(",")[0] for problem in problems]
    assert meant == ["about.md", "base.html", "custom.css"]


@pytest.mark.parametrize(
    ("line", "part", "value"),
    [
        ("title: Day #3", "title", "Day #3"),
        ("title: Rain # check this", "title", "Rain"),
        ("title: [Untitled]", "title", "[Untitled]"),
        ("title: “Dust baths”", "title", "Dust baths"),
        ("title:\xa0Zoe\u0308", "title", "Zoë"),
        ("title: !!python/name:os.system x", "title", "x"),
        ("number: #12", "number", 12),
        ("date: 2025-06-07\ntime: 9.05", "written_time", "2025-06-07T09:05:00"),
        ("mood: ~", "written_time", "2025-06-14T15:30:00"),
    ],
)
def test_front_matter_as_people_type_it(tmp_path, line, part, value):
    put(tmp_path / "2025-06-14_1530.md.txt", f"\ufeff---\r\n{line}\r\n---\r\nWords.")
    (path,) = JournalFolder(tmp_path).posts()
    assert getattr(read_post(path, UTC), part) == value


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("title: Day 1: rain", "mapping values are not allowed here"),
        (r'photo: "photos\hens.jpg"', "unknown escape character.*single quotes"),
        ("title: Rain\x1b", "special characters are not allowed"),
    ],
    **short,
)
def test_a_mistake_in_front_matter_is_named(tmp_path, line, cause):
    with pytest.raises(WatchbookError, match=rf"2025-06-14.md, line 3: .*{cause}"):
        read_post(put(tmp_path / "2025-06-14.md", f"---\nmood: calm\n{line}\n---\nWords."), UTC)


@pytest.mark.parametrize("line", ["draft: on", "draft: “true”", "draft: ja", "published: No"])
def test_a_draft_stays_out_however_it_is_marked(tmp_path, line):
    assert read_post(put(tmp_path / "2025-06-14.md", f"---\n{line}\n---\nWords."), UTC) is None


_YAML = [
    "\n",
    "\n",
    ": ",
    " ",
    "- ",
    "&a ",
    "*a",
    "!!merge ",
    "<<",
    "\\U",
    "\\ud800",
    "9",
    "\x1b",
    "\x85",
    "2025-06-14",
]
_YAML += "title date number cover image tags [ ] { } \" ' # | ? ,".split()  # noqa: SIM905


@given(st.lists(st.sampled_from(_YAML), max_size=14).map("".join))
def test_any_front_matter_gives_a_post_or_our_own_error(tmp_path_factory, text):
    path = put(tmp_path_factory.getbasetemp() / "2025-06-14.md", f"---\n{text}\n---\nWords.")
    with suppress(WatchbookError):
        assert read_post(path, UTC).text == "Words."
