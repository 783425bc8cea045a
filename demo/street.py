"""The second choice of sample, for a computer that reaches only package mirrors: a clip of people on a road."""

import hashlib
import subprocess
import tarfile
import tempfile
import urllib.request
from pathlib import Path

URL = "https://raw.githubusercontent.com/opencv/opencv/4.x/samples/data/vtest.avi"
SHA256 = "45cddc9490be69345cbdab64ca583be65987e864ca408038e648db99e10516cf"


def from_opencv() -> bytes:
    with urllib.request.urlopen(URL, timeout=20) as response:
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


def fetch_clip(folder: Path) -> Path | None:
    kept = folder / "vtest.avi"
    if kept.exists() and hashlib.sha256(kept.read_bytes()).hexdigest() == SHA256:
        return kept
    for source, fetch in (("OpenCV's repository", from_opencv), ("Debian's opencv-doc", from_debian)):
        print(f"Fetching OpenCV's sample clip, vtest.avi, from {source}.", flush=True)
        try:
            clip = fetch()
        except (OSError, subprocess.CalledProcessError, tarfile.TarError) as error:
            print(f"That did not work: {error}", flush=True)
            continue
        if hashlib.sha256(clip).hexdigest() == SHA256:
            folder.mkdir(parents=True, exist_ok=True)
            kept.write_bytes(clip)
            return kept
        print("That copy has the wrong hash.", flush=True)
    return None
