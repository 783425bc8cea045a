"""From the command line: try a drier voice, see whether it is, adopt it and go back."""

import pytest

from tests.support.checking import draft, with_checker

DRY = ("--set", "narrator.persona=You are dry, and 2 = 2.")


def days(count):
    return [f"2025-06-{day:02}T09:00" for day in range(1, count + 1)]


def obeys(call):
    aside = (
        f"Then {call.mark} left." if "You are dry" in call.text else f"Oh, I wonder at lovely {call.mark}!"
    )
    return draft(f"A shape is by {call.mark}.", f"The {call.mark} ground is bare.", aside)


def test_a_drier_voice_is_tried_proved_adopted_and_taken_back(lab, server):
    with_checker(lab)
    server.answers["write"] = obeys
    lab.tell(*days(10))
    settings = (lab.folder / "diary.toml").read_text()
    said = lab.run("branch", "rewrite", "dry", *DRY, "--from", "2025-06-02", "--to", "2025-06-09").stderr
    assert "Changed on dry: narrator.persona." in said and "Entries to tell again: 8." in said
    assert (lab.folder / "diary.toml").read_text() == settings

    found = lab.json("branch", "compare", "dry")["contrast"]
    flourishes = found["shifts"][0]
    assert (found["pairs"], flourishes["lower"], flourishes["second"], flourishes["chance"]) == (
        8,
        8,
        0,
        2 / 256,
    )
    main, dry = lab.json("score", "--branch", "main", "--branch", "dry")
    assert (main["entries"], dry["entries"], dry["contrast"]) == (8, 8, found)
    text = lab.run("branch", "compare", "dry").stdout
    assert "dry has fewer flourishes, less musing" in text
    assert (
        "from 0.4 fewer to 0.4 more unsupported" in text and "Entries that dry lacks or has held: 1" in text
    )
    assert "As of" not in text
    assert "Too few" in lab.run("score", "--branch", "main", "--branch", "dry", "--to", "2025-06-08").stdout

    assert (
        "replaced: 8. Changed in the diary's files: narrator.persona."
        in lab.run("branch", "use", "dry").stdout
    )
    lab.tell("2025-06-11T09:00")
    assert "You are dry, and 2 = 2." in server.of("write")[-1].text
    advice = lab.run("branch", "use", "main").stdout.partition("To write them: watchbook ")[2].splitlines()[0]
    lab.run(*advice.split())
    assert len(lab.entries()) == 11 and "lovely" in lab.entries()[-1]["text"]
    assert (lab.folder / "diary.toml").read_text().strip() == settings.strip()


def test_with_no_option_a_rewrite_tries_todays_files_and_with_one_it_names_what_it_leaves_out(lab, server):
    lab.tell(*days(1))
    lab.configure(narrator={"persona": "You are dry."})
    assert "Changed on today: narrator.persona." in lab.run("branch", "rewrite", "today").stderr
    assert "You are dry." in server.of("write")[-1].text
    said = lab.run("branch", "rewrite", "short", "--set", " Writing.Words = 60").stderr
    assert "without the later changes to narrator.persona" in said
    assert (
        "about 60 words" in server.of("write")[-1].text and "You are dry" not in server.of("write")[-1].text
    )


def test_what_else_sets_the_voice_is_named_until_it_is_dealt_with(lab, server, tmp_path):
    def warned(name, *changes):
        return lab.run("branch", "fork", name, *changes).stderr

    assert "(style, perspective, challenge, personality)" in warned("a", *DRY)
    assert "(perspective, challenge, personality)" in warned("b", *DRY, "--set", "variety.styles=0")
    assert "Warning" not in warned("c", *DRY, "--set", "variety.enabled=False")
    assert "Warning" not in warned("d", "--model", "lab:quill")
    (tmp_path / "dry.j2").write_text("Be dry about {{ briefing.scenes }}")
    assert "Warning" not in warned("e", "--prompt", tmp_path / "dry.j2")
    lab.configure(providers={"lab": {"treat_as": {"pen": "small"}}}, variety={"enabled": False})
    assert "example.j2" in warned("f", *DRY)
    (tmp_path / "example.j2").write_text("")
    assert "Warning" not in warned("g", *DRY, "--prompt", tmp_path / "example.j2")
    lab.edit_prompt("system.j2", "You gush.")
    assert "no template passes it on" in lab.run("branch", "fork", "h", *DRY, fails=True).stderr


@pytest.mark.parametrize(
    ("changes", "complaint"),
    [
        (["--prompt", "bare.j2"], "would not be told what the camera saw"),
        (["--prompt", "slip.j2"], "'breifing' is undefined"),
        (["--prompt", "bare.j2", "--prompt", "slip.j2"], "Two files would replace write.j2"),
        (["--model", "lba:pen"], 'Did you mean "lab"'),
        (["--set", "persona=Dry."], "Did you mean narrator.persona?"),
        (["--set", "camera.source=x"], "not one of a branch's own settings"),
        (["--set", "writing.words"], "Give writing.words a value"),
        (["--set", "writing.words=lots"], "writing.words: Input should be a valid integer"),
    ],
)
def test_a_change_that_cannot_work_costs_nothing_and_makes_no_branch(
    lab, server, tmp_path, monkeypatch, changes, complaint
):
    lab.tell(*days(1))
    monkeypatch.chdir(tmp_path)
    (tmp_path / "bare.j2").write_text("You are dry. {# briefing #}")
    (tmp_path / "slip.j2").write_text("{{ breifing }}")
    server.calls.clear()
    for command in ("fork", "rewrite"):
        assert complaint in lab.run("branch", command, "dry", *changes, fails=True).stderr
    assert not server.calls and len(lab.json("branch")) == 1


def test_a_comparison_says_what_it_cannot_show(lab):
    lab.configure(models={"checker": "off"})
    lab.tell(*days(2))
    lab.run("branch", "fork", "same")
    assert "no moment differently" in lab.run("branch", "compare", "same").stdout
    assert "another branch" in lab.run("branch", "compare", "main", fails=True).stderr
    lab.run("branch", "rewrite", "dry", *DRY)
    assert "Invention is unknown" in lab.run("branch", "compare", "dry").stdout
