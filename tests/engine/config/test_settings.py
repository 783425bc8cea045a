import pytest
from click.testing import CliRunner

from engine.cli.main import main
from engine.config.presets import PRESETS, preset_templates
from engine.config.prompts import PromptError, load_templates, render
from engine.config.settings_file import load_settings
from engine.diary import load_env
from events.errors import WatchbookError


def load(folder, text):
    (folder / "diary.toml").write_bytes(text if isinstance(text, bytes) else text.encode())
    return load_settings(folder, {})


def test_an_empty_file_is_a_diary(tmp_path):
    assert load(tmp_path, "").preset == "window"


def test_a_file_saved_on_windows_reads_the_same(tmp_path):
    text = 'preset = "Street"\n\n[narrator]\nname = "Zoë"\n'
    assert load(tmp_path, "\ufeff" + text.replace("\n", "\r\n")) == load(
        tmp_path, text.replace("Street", "street")
    )


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("\n[models]\nwritter = 'a:b'", r"line 3: unknown key models.writter. Did you mean writer\?"),
        ("[modles]\nwriter = 'a:b'", r"line 1: unknown key modles. Did you mean models\?"),
        ("timezone = 'UTC'", r"Did you mean timezone, under \[place\]"),
        ("[providers.lab]\nbaseurl = 'x'", r"line 2: .*Did you mean base_url\?"),
        ("[writing]\nblock_minutes = 0", "line 2: writing.block_minutes"),
        ("preset = 'coup'", "choose from coop, street, window"),
        ("preset = 3", "line 1: preset"),
        ("\npreset = “coop”", "line 2.*straight quotes"),
        ("preset = 'coop'".encode("utf-16"), "Save it as UTF-8"),
        ("#" * 300_000, "limit"),
        ("a = " + "[" * 5000, "nested too deeply"),
    ],
    ids=lambda value: str(value)[:24],
)
def test_a_mistake_is_named(tmp_path, text, message):
    with pytest.raises(WatchbookError, match=message):
        load(tmp_path, text)


def test_the_owners_place_replaces_the_presets_whole(tmp_path):
    place = load(tmp_path, "preset = 'street'\n[place]\ntimezone = 'Europe/Paris'").place
    assert (place.name, place.latitude, place.subdivision) == ("", None, None)


def test_the_environment_outranks_the_env_file(tmp_path, monkeypatch):
    (tmp_path / ".env").write_bytes('\ufeffONE=a$b${c}\r\nexport TWO="file"\r\n'.encode())
    monkeypatch.setenv("TWO", "real")
    assert [load_env(tmp_path)[name] for name in ("ONE", "TWO")] == ["a$b${c}", "real"]


@pytest.mark.parametrize("preset", PRESETS)
def test_init_makes_a_diary_once(tmp_path, preset):
    arguments = ["init", str(tmp_path), "--preset", preset]
    assert " GB" in CliRunner().invoke(main, arguments).output
    assert load_settings(tmp_path, {}).preset == preset
    assert {path.name for path in (tmp_path / "prompts").iterdir()} == {"system.j2", "write.j2"}
    assert load_templates(tmp_path, preset) == preset_templates(preset)
    assert "already a diary" in CliRunner().invoke(main, arguments).output


def test_init_picks_a_provider_whose_key_is_set_and_does_not_copy_the_key(tmp_path):
    result = CliRunner().invoke(main, ["init", str(tmp_path)], env={"GROQ_API_KEY": "gsk_s3cret"})
    assert "GROQ_API_KEY is set" in result.output
    assert load_settings(tmp_path, {}).models.writer.startswith("groq:")
    assert not any(b"s3cret" in path.read_bytes() for path in tmp_path.rglob("*") if path.is_file())


def test_templates_saved_on_windows_read_the_same(tmp_path):
    (tmp_path / "prompts").mkdir()
    (tmp_path / "prompts" / "System.J2").write_bytes("\ufeffBe dry.\r\nBe brief.\r\n".encode())
    assert load_templates(tmp_path, "window")["system.j2"] == "Be dry.\nBe brief.\n"


def test_a_template_cannot_reach_python_and_its_values_stay_text():
    assert render({"a.j2": "{{ sign }}"}, "a.j2", sign="{{ 7 * 7 }}") == "{{ 7 * 7 }}"
    with pytest.raises(PromptError, match="unsafe"):
        render({"a.j2": "{{ sign.__class__.__name__ }}"}, "a.j2", sign="")
