"""What the package imports and what it asks to have installed are the same, within bounds."""

import ast
import re
import shlex
import sys
import tomllib
from importlib.metadata import distributions, packages_distributions
from pathlib import Path

from packaging.requirements import Requirement
from packaging.version import Version

from engine.base.extras import install_command

ROOT = Path(__file__).parent.parent
FOLDERS = ("events", "publish", "engine", "notebooks", "datasette")
# For those that may be absent, and so cannot be looked up.
KNOWN = {"faiss": "faiss-cpu", "pydantic_core": "pydantic"}
FROM_APT = {"picamera2"}
LOADED_BY_NAME = {"groq", "openai", "tzdata"}
FREE_TO_RISE = {
    "genai-prices": "its releases carry today's prices",
    "holidays": "its releases carry newly declared holidays",
    "tzdata": "its releases carry changes to the clocks",
    "yt-dlp": "an old one stops working when YouTube changes",
    "markupsafe": "we use only Markup and escape, which Jinja needs too",
    "tqdm": "it only draws a progress bar",
}


def plain(name):
    return re.match(r"[\w.-]+", name)[0].lower().replace("_", "-")


def declared():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    extras = [
        each for name, extra in project["optional-dependencies"].items() if name != "dev" for each in extra
    ]
    return [*project["dependencies"], *extras]


def upper_bounds():
    return {
        plain(requirement): Version(clause.version)
        for requirement in declared()
        for clause in Requirement(requirement).specifier
        if clause.operator == "<"
    }


def imported():
    for path in (path for folder in FOLDERS for path in (ROOT / folder).rglob("*.py")):
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            if isinstance(node, ast.Import):
                yield from (alias.name.partition(".")[0] for alias in node.names)
            elif isinstance(node, ast.ImportFrom) and not node.level:
                yield node.module.partition(".")[0]


def test_each_import_is_declared_with_a_lower_bound_and_each_dependency_is_used():
    outside = set(imported()) - sys.stdlib_module_names - {"events", "publish", "engine"} - FROM_APT
    installed = {module: names[0] for module, names in packages_distributions().items()} | KNOWN
    assert {plain(installed.get(module, module)) for module in outside} | LOADED_BY_NAME == set(
        map(plain, declared())
    )
    assert [requirement for requirement in declared() if ">=" not in requirement] == []


def test_each_dependency_has_an_upper_bound_or_a_reason_to_have_none():
    assert set(map(plain, declared())) - set(upper_bounds()) == set(FREE_TO_RISE)


def test_an_upper_bound_admits_the_installed_release_and_no_later_one_that_may_break_it():
    installed = {plain(each.name): Version(each.version) for each in distributions()}
    for name, bound in upper_bounds().items():
        if release := installed.get(name):  # An extra may be absent.
            next_break = f"{release.major + 1}" if release.major else f"0.{release.minor + 1}"
            assert release < bound <= Version(next_break), name


def test_in_a_clone_an_extra_is_added_to_this_python_from_any_folder():
    assert shlex.split(install_command("ray")) == [
        sys.executable,
        "-m",
        "pip",
        "install",
        "-e",
        f"{ROOT}[ray]",
    ]


def test_the_container_has_each_program_that_a_deploy_method_runs():
    installed = re.search("apt-get install(.*)", (ROOT / "deploy/Dockerfile").read_text())[1].split()
    assert {"git", "rsync", "openssh-client"} <= set(installed)
