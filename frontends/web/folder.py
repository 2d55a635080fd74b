"""The folder that is served. Nothing outside it, and nothing in it but rule and game files, is read or written."""

import os
import re
import shutil
import zlib
from pathlib import Path
from threading import Lock

from ...grammar import RetinueError, error
from ...interpreter import bundled
from ...interpreter.files import GAME_ENDINGS, read_text
from ...interpreter.games.storage import history_path

GAMES = GAME_ENDINGS
RULES = (".rules",)
_MOST_LISTED = 500


class Conflict(RetinueError):
    """The file has changed since the page last saw it."""


class Folder:
    def __init__(self, root: Path) -> None:
        self.root = root.resolve()
        self._saving = Lock()

    def path(self, name: str, endings: tuple[str, ...]) -> Path:
        # Checked as text first, since on Windows even resolving a path can reach another machine or a device.
        parts = name.split("/")
        if any(
            not part or part.startswith(".") or re.search(r'[\\:*?"<>|\x00-\x1f]', part) or len(part) > 200
            for part in parts
        ):
            raise error(
                f'"{name}" cannot be a file\'s name here.', None, 'Leave out \\ : * ? " < > | and any dot at its start.'
            )
        path = Path(os.path.realpath(self.root.joinpath(*parts)))
        if not path.is_relative_to(self.root) or path.suffix.lower() not in endings:
            raise error(f'"{name}" is not a {" or ".join(endings)} file in the folder that is being served.')
        if path.suffix.lower() in GAMES and history_path(path).is_symlink():
            raise error(f'The history of "{name}" is a link to another file.', None, "Put the file itself there.")
        return path

    def rules(self, name: str) -> list[str]:
        """What to hand to `load_rules`, for bundled names or files, several stacked by commas."""
        names = [name] if name.endswith(RULES) and self.path(name, RULES).is_file() else name.split(",")
        return [each if each in bundled() else str(self.path(each, RULES)) for each in names]

    def listed(self, endings: tuple[str, ...]) -> list[str]:
        """In the folder and in those directly inside it."""
        files = (file for pattern in ("*", "*/*") for file in self.root.glob(pattern) if file.suffix.lower() in endings)
        names = (file.relative_to(self.root).as_posix() for file in files)
        return sorted(name for name in names if self._is_offered(name, endings))[:_MOST_LISTED]

    def _is_offered(self, name: str, endings: tuple[str, ...]) -> bool:
        try:
            text = self.read(name, endings)
        except RetinueError:
            return False
        return endings == RULES or bool(re.search(r"(?i)(?:^|[{,\ufeff\n])\s*\"?rules\"?\s*:", text))

    def read(self, name: str, endings: tuple[str, ...]) -> str:
        return read_text(bundled()[name] if name in bundled() else self.path(name, endings), name)

    def stamp(self, name: str, also: list[str]) -> str:
        """Differs once a file has changed, or any of the rule files that it uses."""
        inside = (file for file in map(Path, also) if file.is_relative_to(self.root) and file.is_file())
        files = [file for file in inside if file.resolve().is_relative_to(self.root)]
        times = [file.stat().st_mtime_ns if file.is_file() else 0 for file in files]
        return f"{version(self.read(name, GAMES + RULES))}/{zlib.crc32(repr(times).encode())}"

    def save_rules(self, name: str, text: str, based_on: str) -> str:
        """Keeps the file's line ends and byte-order mark, and gives its new version."""
        path = self.path(name, RULES)
        with self._saving:
            old = read_text(path, name) if path.exists() else ""
            if path.exists() and version(old) != based_on:
                raise Conflict(*error(f'"{name}" has been changed elsewhere, so it was not saved.').diagnostics)
            text = "\ufeff" * old.startswith("\ufeff") + (text.replace("\n", "\r\n") if "\r\n" in old else text)
            pending = path.with_name(f".{path.name}.{os.getpid()}.saving")
            try:
                pending.write_bytes(text.encode(errors="replace"))
                if old:
                    shutil.copymode(path, pending)
                pending.replace(path)
            except OSError as mistake:
                pending.unlink(missing_ok=True)
                raise error(f'"{name}" cannot be saved: {mistake.strerror}.') from None
        return version(text)


def version(text: str) -> str:
    data = text.encode(errors="replace")
    return f"{len(data)}-{zlib.crc32(data):x}"
