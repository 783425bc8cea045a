import stat
import tempfile

import pytest
from jinja2 import DictLoader, Environment
from jinja2.exceptions import SecurityError

from publish import compiled
from publish.compiled import CompiledTemplates
from publish.sandbox import Sandbox


@pytest.fixture
def run(tmp_path, monkeypatch):
    """Renders as a new process would, and notes whether that took compiling."""
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))

    def render(source, kind=Environment, filters="", **options):
        monkeypatch.setattr(compiled, "_in_this_process", {})
        loader, cache = DictLoader({"page": source}), CompiledTemplates(filters)
        environment = kind(loader=loader, bytecode_cache=cache, **options)
        environment.filters["money"] = lambda amount: f"{filters}{amount}"
        compile, render.compiled = environment.compile, []
        environment.compile = lambda *given: render.compiled.append(given) or compile(*given)
        return environment.get_template("page").render(text="<b>")

    return render


def test_a_template_is_compiled_once_into_a_private_folder(run, tmp_path):
    assert run("{{ text }}") == "<b>" and run.compiled
    assert run("{{ text }}") == "<b>" and not run.compiled
    assert [stat.S_IMODE(folder.stat().st_mode) for folder in tmp_path.iterdir()] == [0o700]


def test_whatever_changes_the_code_compiles_it_again(run):
    assert [run("{{ text }}"), run("{{ text }}!")] == ["<b>", "<b>!"]
    assert run("{{ text }}!", autoescape=True) == "&lt;b&gt;!"
    assert [run("{{ 5 | money }}", filters=sign) for sign in "$£"] == ["$5", "£5"]
    assert run("{{ text.__class__.__name__ }}") == "str"
    with pytest.raises(SecurityError):
        run("{{ text.__class__.__name__ }}", Sandbox)


@pytest.mark.parametrize("kept", [0, 20, -20])
def test_a_file_that_was_cut_short_is_made_again(run, tmp_path, kept):
    run("{{ text }}")
    (file,) = tmp_path.glob("*/*")
    file.write_bytes(file.read_bytes()[:kept])
    assert run("{{ text }}") == "<b>" and run.compiled
    assert run("{{ text }}") == "<b>" and not run.compiled


def test_it_does_without_the_folder(run, tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "gone"))
    assert run("{{ text }}") == "<b>"
