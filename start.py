"""Sets Watchbook up in .venv, then runs the demo or the tests. It needs only Python 3.11 or later.

python3 start.py demo [FOOTAGE ...]
python3 start.py test [PYTEST ARGUMENTS ...]
"""

import hashlib
import json
import os
import shutil
import subprocess
import sys
import tarfile
import tempfile
import urllib.request
from datetime import datetime, timedelta
from pathlib import Path

HERE = Path(__file__).resolve().parent
VENV = HERE / ".venv"
BIN = VENV / ("Scripts" if os.name == "nt" else "bin")
TORCH = "torch==2.13.0"  # the version that the embedded models are tested with

SAMPLE = VENV / "sample" / "vtest.avi"
SAMPLE_URL = "https://raw.githubusercontent.com/opencv/opencv/4.x/samples/data/vtest.avi"
SAMPLE_SHA256 = "45cddc9490be69345cbdab64ca583be65987e864ca408038e648db99e10516cf"

ABOUT_MODELS = """
Embedded models are small: they misread pictures and embroider. Larger models write far better.
To switch, put a key such as GROQ_API_KEY in {diary}/.env and name that provider's
models under [models] in diary.toml, or run Ollama or llama-server. See docs/models.md.
"""


def run(*command: object) -> None:
    if status := subprocess.call([str(part) for part in command]):
        sys.exit(status)


def install(extras: str) -> None:
    done = VENV / f"installed-{extras}"
    wanted = hashlib.sha256((HERE / "pyproject.toml").read_bytes()).hexdigest()
    if done.exists() and done.read_text() == wanted:
        return
    print(f"Installing Watchbook into {VENV}. The first time takes a few minutes.", flush=True)
    if not shutil.which("pip", path=BIN):
        run(sys.executable, "-m", "venv", VENV)
    run(BIN / "python", "-m", "pip", "install", "--quiet", TORCH, "--editable", f"{HERE}[{extras}]")
    done.write_text(wanted)


def from_opencv() -> bytes:
    with urllib.request.urlopen(SAMPLE_URL, timeout=20) as response:
        return bytes(response.read())


def from_debian() -> bytes:
    """Unpacks Debian's opencv-doc with package lists of its own, so that it needs no root."""
    with tempfile.TemporaryDirectory() as scratch:
        Path(scratch, "lists", "partial").mkdir(parents=True)
        apt = ["apt-get", "-qq", f"-oDir::State::Lists={scratch}/lists", f"-oDir::Cache={scratch}"]
        subprocess.run([*apt, "update"], capture_output=True, check=False)  # one dead source is no matter
        subprocess.run([*apt, "download", "opencv-doc"], cwd=scratch, capture_output=True, check=True)
        unpack = ["dpkg-deb", "--fsys-tarfile", str(next(Path(scratch).glob("*.deb")))]
        with (
            subprocess.Popen(unpack, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as unpacking,
            tarfile.open(fileobj=unpacking.stdout, mode="r|") as archive,
        ):
            for member in archive:
                if member.name.endswith("/data/vtest.avi") and (content := archive.extractfile(member)):
                    return content.read()
    raise OSError("opencv-doc holds no vtest.avi")


def sample_clip() -> Path:
    if SAMPLE.exists() and hashlib.sha256(SAMPLE.read_bytes()).hexdigest() == SAMPLE_SHA256:
        return SAMPLE
    for source, fetch in (("OpenCV's repository", from_opencv), ("Debian's opencv-doc", from_debian)):
        print(f"Fetching OpenCV's sample clip, vtest.avi, from {source}.", flush=True)
        try:
            clip = fetch()
        except (OSError, subprocess.CalledProcessError, tarfile.TarError) as error:
            print(f"That did not work: {error}", flush=True)
            continue
        if hashlib.sha256(clip).hexdigest() == SAMPLE_SHA256:
            SAMPLE.parent.mkdir(exist_ok=True)
            SAMPLE.write_bytes(clip)
            return SAMPLE
        print("That copy has the wrong hash.", flush=True)
    sys.exit("The sample clip could not be fetched. Give footage of your own: python3 start.py demo FOOTAGE")


def demo(footage: list[str]) -> None:
    if missing := [path for path in footage if not Path(path).exists()]:
        sys.exit(f"There is no {missing[0]}. Name clips, stills or folders of them.")
    install("local")
    diary = HERE / ("my-diary" if footage else "demo-diary")
    if not footage:
        yesterday = datetime.now().astimezone() - timedelta(days=1)
        footage = [str(sample_clip()), "--start", f"{yesterday:%Y-%m-%d}T12:30"]
        print("The sample carries no date, so the demo files it under yesterday lunchtime.", flush=True)
    if not (diary / "diary.toml").exists():
        run(BIN / "watchbook", "init", diary, "--yes")
        with (diary / "diary.toml").open("a", encoding="utf-8") as settings:
            settings.write("\n[site]\nall_frames = true  # readers may see every frame behind an entry\n")
    run(BIN / "watchbook", "replay", *footage, "--diary", diary)
    print(flush=True)
    run(BIN / "watchbook", "entries", "--diary", diary)
    if json.loads(subprocess.check_output([BIN / "watchbook", "held", "--json", "--diary", diary])):
        print("These drafts made too much up, so they are held back from the journal:\n", flush=True)
        run(BIN / "watchbook", "held", "--diary", diary)
    if 'writer = "local:' in (diary / "diary.toml").read_text(encoding="utf-8"):
        print(ABOUT_MODELS.format(diary=diary))
    print(f"Open {(diary / 'site' / 'index.html').as_uri()}")


def test(arguments: list[str]) -> None:
    install("local,ray,youtube,dev")
    os.chdir(HERE)
    run(BIN / "python", "-m", "pytest", "-q", "-n", "2", *arguments)


if __name__ == "__main__":
    if sys.version_info < (3, 11):  # noqa: UP036  This file may be run by any Python.
        sys.exit("Watchbook needs Python 3.11 or later.")
    commands = {"demo": demo, "test": test}
    if len(sys.argv) < 2 or sys.argv[1] not in commands:
        sys.exit(__doc__)
    try:
        commands[sys.argv[1]](sys.argv[2:])
    except KeyboardInterrupt:
        sys.exit(130)
