"""A real sshd on loopback, with its own keys, settings and port."""

import getpass
import os
import shutil
import socket
import subprocess
import time
from contextlib import contextmanager
from pathlib import Path
from types import SimpleNamespace

import pytest


def new_key(path):
    subprocess.run(["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", path], check=True)
    return path


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


@contextmanager
def running_sshd(folder):
    program = shutil.which("sshd", path=f"{os.environ['PATH']}:/usr/sbin")
    if not (program and shutil.which("rsync")):
        pytest.skip("sshd and rsync are not both installed")
    if os.getuid() == 0:
        Path("/run/sshd").mkdir(exist_ok=True)  # sshd will not start as root without it
    key, port = new_key(folder / "the owner's key"), free_port()
    shutil.copy(f"{key}.pub", folder / "authorized")
    settings = [
        f"ListenAddress 127.0.0.1:{port}",
        f"HostKey {new_key(folder / 'host')}",
        f"AuthorizedKeysFile {folder / 'authorized'}",
        *("PidFile none", "StrictModes no", "UsePAM no", "AuthenticationMethods publickey"),
        *("DisableForwarding yes", "KexAlgorithms curve25519-sha256", "Subsystem sftp internal-sftp"),
        f"SetEnv HOME={folder}",  # so that no login script of this machine's runs
    ]
    (folder / "config").write_text("\n".join(settings) + "\n")
    log = folder / "log"
    process = subprocess.Popen([program, "-D", "-f", folder / "config", "-E", log], stdin=subprocess.DEVNULL)
    try:
        deadline = time.monotonic() + 60
        while not (log.exists() and "Server listening" in log.read_text()):
            assert process.poll() is None and time.monotonic() < deadline, "sshd did not start"
            time.sleep(0.02)
        yield SimpleNamespace(
            user=getpass.getuser(),
            key=key,
            port=port,
            logins=lambda: log.read_text().count("Accepted publickey"),
        )
    finally:
        process.terminate()
        process.wait()
