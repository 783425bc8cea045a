"""The two ways of moving files over SSH. Neither runs a shell command on the host."""

import re
import stat
from collections.abc import Iterable, Sequence
from pathlib import Path, PurePosixPath

from publish.deploy.ssh import Connection


def _folders(names: Iterable[str]) -> list[str]:
    """Outermost first."""
    return sorted({str(parent) for name in names for parent in PurePosixPath(name).parents[:-1]})


def _taken(path: Path) -> bytes:
    content = path.read_bytes() if path.exists() else b""
    path.unlink(missing_ok=True)
    return content


class Rsync:
    def __init__(self, connection: Connection) -> None:
        self._connection = connection
        self._there = f"{connection.remote.login}:{connection.remote.path.rstrip('/')}/"
        self._rsync = ["rsync", "-e", f'ssh -F "{connection.config}"', "--timeout=120", "--compress"]
        # Without --no-implied-dirs, a link to a folder on the host would be replaced by a folder.
        self._copy = [
            *self._rsync,
            "--files-from=-",
            "--ignore-times",
            "--no-implied-dirs",
            "--chmod=ugo=rwX",
        ]

    def read(self, name: str) -> bytes:
        copy = self._connection.scratch / "fetched"
        self._connection.run([*self._rsync, self._there + name, copy], absent="No such file or directory (2)")
        return _taken(copy)

    def existing(self, source: Path, names: Sequence[str]) -> set[str]:
        trial = ["--dry-run", "--existing", "--out-format=%n", "--8-bit-output"]
        said = self._connection.run(
            [*self._copy, *trial, f"{source}/", self._there], [f"/{n}" for n in names]
        )
        return set(said.split("\n")) & set(names)

    def send(self, source: Path, names: Sequence[str]) -> None:
        self._connection.run([*self._copy, f"{source}/", self._there], [f"/{name}" for name in names])

    def remove(self, names: Sequence[str]) -> None:
        """An empty folder is mirrored there, with all but these names excluded, and so left alone."""
        (nothing := self._connection.scratch / "nothing").mkdir(exist_ok=True)
        doomed = [*(f"{folder}/" for folder in _folders(names)), *names]
        rules = ["+ /" + re.sub(r"([*?\[])", r"\\\1", name) for name in doomed]
        options = ["--recursive", "--delete", "--include-from=-", "--exclude=*"]
        self._connection.run([*self._rsync, *options, f"{nothing}/", self._there], rules)


class Scp:
    """It speaks SFTP, as scp itself does since OpenSSH 9, because that can also rename and remove."""

    def __init__(self, connection: Connection) -> None:
        self._connection = connection

    def _batch(self, commands: Iterable[str]) -> list[str]:
        """What each command printed. One that starts with a dash may fail."""
        connection, path = self._connection, _quoted(self._connection.remote.path)
        command = ["sftp", "-C", "-F", connection.config, "-b", "-", connection.remote.login]
        said = connection.run(command, [f"-mkdir {path}", f"cd {path}", *commands])
        return [part.partition("\n")[2].strip() for part in re.split("^sftp> ", said, flags=re.MULTILINE)[3:]]

    def read(self, name: str) -> bytes:
        copy = self._connection.scratch / "fetched"
        if self._found([name]):
            self._batch([f"get {_quoted(name)} {_quoted(copy)}"])
        return _taken(copy)

    def existing(self, source: Path, names: Sequence[str]) -> set[str]:
        return self._found(names)

    def _found(self, names: Sequence[str]) -> set[str]:
        listed = self._batch(f"-ls -1a {_quoted(name)}" for name in names)
        return {name for name, listing in zip(names, listed, strict=True) if listing}

    def send(self, source: Path, names: Sequence[str]) -> None:
        commands = [f"-mkdir {_quoted(folder)}" for folder in _folders(names)]
        for name in names:
            commands.append(f"put {_quoted(source / name)} {_part(name)}")
            if not (source / name).stat().st_mode & stat.S_IROTH:  # or the web server could not read it
                commands.append(f"chmod 644 {_part(name)}")
            commands.append(f"rename {_part(name)} {_quoted(name)}")
        self._batch(commands)

    def remove(self, names: Sequence[str]) -> None:
        self._batch(
            [
                *(f"-rm {_part(name)}" for name in names),
                *(f"rm {_quoted(name)}" for name in sorted(self._found(names))),
                *(f"-rmdir {_quoted(folder)}" for folder in reversed(_folders(names))),
            ]
        )


def _part(name: str) -> str:
    return _quoted(PurePosixPath(name).with_name(f".{PurePosixPath(name).name}.part"))


def _quoted(path: object) -> str:
    return '"{}"'.format(re.sub("^-", "./-", str(path)).replace('"', '\\"'))
