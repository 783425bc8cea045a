from contextlib import suppress
from pathlib import Path

_MANIFEST = ".watchbook-files"


class OutputFolder:
    """A folder that we share with its owner: only files that we once wrote are ever removed."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._manifest = folder / _MANIFEST
        folder.mkdir(parents=True, exist_ok=True)
        self._manifest.touch()
        self._ours = set(self._manifest.read_text(encoding="utf-8").split("\n")) - {""}
        self._written: set[str] = set()

    def write(self, name: str, content: bytes) -> None:
        """Replaces the file in one step, and leaves it alone if it is unchanged."""
        self._written.add(name)
        if name not in self._ours:
            # Listed first, so that a crash leaves no file that we have forgotten.
            with self._manifest.open("a", encoding="utf-8") as manifest:
                manifest.write(f"\n{name}")
            self._ours.add(name)
        self._replace(self._folder / name, content)

    def remove_the_rest(self) -> None:
        for name in self._ours - self._written:
            path = self._folder / name
            if path.resolve().is_relative_to(self._folder.resolve()):
                path.unlink(missing_ok=True)
                with suppress(OSError):  # until a folder that still holds something
                    for parent in Path(name).parents[:-1]:
                        (self._folder / parent).rmdir()
        self._replace(self._manifest, "\n".join(sorted(self._written)).encode())

    @staticmethod
    def _replace(path: Path, content: bytes) -> None:
        if not path.exists() or path.read_bytes() != content:
            path.parent.mkdir(parents=True, exist_ok=True)
            part = path.with_name(f".{path.name}.part")
            part.write_bytes(content)
            part.replace(path)
