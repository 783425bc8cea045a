import subprocess
import sys
import zipfile
from pathlib import Path

ROOT = Path(__file__).parent.parent


def test_the_wheel_carries_every_file_that_the_commands_need(tmp_path):
    subprocess.run(
        [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path], cwd=ROOT, check=True
    )
    names = set(zipfile.ZipFile(next(tmp_path.glob("*.whl"))).namelist())
    places = {
        "events": "",
        "publish": "",
        "engine": "",
        "notebooks": "engine/bundled/",
        "datasette": "engine/bundled/",
    }
    wanted = {
        prefix + path.relative_to(ROOT).as_posix()
        for folder, prefix in places.items()
        for path in (ROOT / folder).rglob("*")
        if path.is_file() and not {"__pycache__", "__marimo__"} & set(path.parts)
    }
    assert {name for name in names if ".dist-info/" not in name} == wanted
    assert not (ROOT / "datasette/__init__.py").exists(), "it would shadow the library"
