"""Sets Watchbook up in .venv, then runs the demo or the tests. It needs only Python 3.11 or later.

python3 start.py demo [FOOTAGE ...]
python3 start.py test [PYTEST ARGUMENTS ...]
"""

import hashlib
import os
import platform
import re
import shutil
import subprocess
import sys
from pathlib import Path

HERE = Path(__file__).resolve().parent
VENV = HERE / ".venv"
BIN = VENV / ("Scripts" if os.name == "nt" else "bin")

TORCH = "2.13.0"  # the version that the embedded models are tested with
ARM_TORCH_WITHOUT_CUDA = "2.10.0"  # PyPI's later wheels for ARM Linux all require CUDA
CPU_INDEX = "https://download.pytorch.org/whl/cpu"
PROBE_SECONDS = 15
FOR_TESTS = "local,ray,youtube,dev"  # extras

ABOUT_CUDA = """
This computer has no NVIDIA GPU, but PyTorch's CPU build could not be had from {index}.
PyPI's build is about to be downloaded instead. It runs on the CPU too, but does not load without CUDA's
libraries: about 3 GB to download, and 5 GB on disk. To avoid that, press Ctrl-C, and run this again
with PIP_FIND_LINKS naming a folder that holds this computer's torch-{version}+cpu wheel.
"""


def run(*command: object) -> None:
    if status := subprocess.call([str(part) for part in command]):
        sys.exit(status)


def output_of(*command: object) -> str:
    """Empty if the program is missing, fails or is slow."""
    try:
        return subprocess.check_output(
            [str(part) for part in command], stderr=subprocess.DEVNULL, text=True, timeout=PROBE_SECONDS
        )
    except (OSError, subprocess.SubprocessError):
        return ""


def pip(*arguments: str) -> list[str]:
    return [str(BIN / "python"), "-m", "pip", *arguments]


def has_nvidia_gpu() -> bool:
    return "GPU 0" in output_of("nvidia-smi", "--list-gpus")


def torch_versions(*index: str) -> list[str]:
    """Asks through pip, which knows the owner's proxy and mirrors, and which wheels fit this computer."""
    listing = output_of(*pip("index", "versions", "torch", "--retries", "0", *index))
    found = re.search("^Available versions: (.*)", listing, re.MULTILINE)
    return found[1].split(", ") if found else []


def choose_torch() -> str:
    """Returns the version to ask pip for. A build that only PyTorch's index has is installed here."""
    if platform.system() != "Linux" or has_nvidia_gpu():  # PyPI's wheels bring CUDA only on Linux.
        return TORCH
    installed = output_of(BIN / "python", "-c", "import importlib.metadata as m; print(m.version('torch'))")
    if installed.strip().partition("+")[0] == TORCH:
        return TORCH
    cpu_build, usual = f"{TORCH}+cpu", torch_versions()
    if cpu_build in usual:
        return cpu_build
    if cpu_build in torch_versions("--index-url", CPU_INDEX):
        print(f"There is no NVIDIA GPU, so PyTorch's CPU build is taken from {CPU_INDEX}.", flush=True)
        # What torch depends on comes later, from the usual index.
        options = ["--quiet", "--no-deps", "--retries", "1", "--index-url", CPU_INDEX]
        if subprocess.call(pip("install", *options, f"torch=={cpu_build}")) == 0:
            return cpu_build
    if platform.machine() == "aarch64" and ARM_TORCH_WITHOUT_CUDA in usual:
        print(
            f"PyTorch's CPU build could not be had from {CPU_INDEX}, "
            f"so PyPI's {ARM_TORCH_WITHOUT_CUDA} is taken: its last for ARM that needs no CUDA.",
            flush=True,
        )
        return ARM_TORCH_WITHOUT_CUDA
    if usual and TORCH not in usual:
        sys.exit(
            f"pip finds no PyTorch {TORCH} for this Python on this computer. "
            f"Delete {VENV}, and run this with an older Python, down to 3.11."
        )
    print(ABOUT_CUDA.format(index=CPU_INDEX, version=TORCH), flush=True)
    return TORCH


def install(extras: str) -> None:
    done = VENV / f"installed-{extras}"
    wanted = hashlib.sha256((HERE / "pyproject.toml").read_bytes()).hexdigest()
    if done.exists() and done.read_text() == wanted:
        return
    print(f"Installing Watchbook into {VENV}. The first time takes a few minutes.", flush=True)
    if not shutil.which("pip", path=BIN):
        run(sys.executable, "-m", "venv", VENV)
    run(*pip("install", "--quiet", f"torch=={choose_torch()}", "--editable", f"{HERE}[{extras}]"))
    done.write_text(wanted)


def demo(footage: list[str]) -> None:
    if missing := [path for path in footage if not Path(path).exists()]:
        sys.exit(f"There is no {missing[0]}. Name clips, stills or folders of them.")
    install("local")
    footage = [str(Path(path).absolute()) for path in footage]
    os.chdir(HERE)
    run(BIN / "python", "-m", "demo", *footage)


def test(arguments: list[str]) -> None:
    install(FOR_TESTS)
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
