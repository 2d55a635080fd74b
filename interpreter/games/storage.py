"""Saves a game and its history together, so that a crash at any point leaves both old or both new.

The new text is written beside the game under a name that holds the history's length. Then the history grows, and
then the new text takes the game's place. If that file is ever found, its save did not finish, and the history is
cut back to that length.
"""

import json
import os
import shutil
import time
from collections.abc import Generator
from contextlib import contextmanager, suppress
from pathlib import Path

from ...grammar import error
from ..files import read_text
from .history import LogEntry

_LOCK_SECONDS = 60


class Storage:
    def __init__(self, path: Path) -> None:
        self.name = str(path)
        self.path = Path(os.path.realpath(path))
        self.history = history_path(self.path)
        self.folder = self.path.parent if path.is_symlink() else path.parent
        self._locked = False

    def read(self) -> str:
        return read_text(self.path, self.name)

    @contextmanager
    def locked(self) -> Generator[None]:
        if self._locked:
            yield
            return
        from filelock import FileLock, Timeout

        if not self.path.is_file():
            self.read()
        lock = FileLock(self.path.with_name(f".{self.path.name}.lock"))
        try:
            lock.acquire(timeout=_LOCK_SECONDS, poll_interval=0.01)
        except Timeout:
            raise error(f'Another command is still using "{self.name}".', None, "Finish that one first.") from None
        except OSError as mistake:
            raise self._unsaved(mistake) from None
        self._locked = True
        try:
            yield
        finally:
            self._locked = False
            lock.release()

    def _unsaved(self, mistake: OSError) -> Exception:
        return error(f'"{self.name}" cannot be saved: {mistake.strerror}. It is as it was.')

    def _unfinished(self) -> list[tuple[Path, int]]:
        prefix, suffix = f".{self.path.name}.", ".saving"
        names = (name for name in os.listdir(self.path.parent) if name.startswith(prefix) and name.endswith(suffix))  # noqa: PTH208
        lengths = {name: name.removeprefix(prefix).removesuffix(suffix) for name in names}
        return [(self.path.with_name(name), int(length)) for name, length in lengths.items() if length.isdecimal()]

    def _roll_back(self) -> None:
        for leftover, length in self._unfinished():
            if self.history.exists() and self.history.stat().st_size > length:
                os.truncate(self.history, length)
            leftover.unlink()

    def entries(self) -> list[LogEntry]:
        try:
            data = self.history.read_bytes() if self.history.exists() else b""
            data = data[: min((length for _, length in self._unfinished()), default=len(data))]
        except OSError as mistake:
            raise error(f'"{self.history.name}" cannot be read: {mistake.strerror}.') from None
        entries: list[LogEntry] = []
        for number, line in enumerate(data.split(b"\n"), 1):
            try:
                entries += [LogEntry.from_json(line.decode("utf-8-sig"))] if line.strip() else []
            except (ValueError, KeyError, TypeError, RecursionError):
                hint = (
                    "Delete that line, or move the file away to start a new history. The game itself is not affected."
                )
                raise error(f'Line {number} of "{self.history.name}" is damaged.', None, hint) from None
        return entries

    def save(self, old: str, new: str, entries: list[LogEntry]) -> None:
        with self.locked():
            if self.read() != old:
                raise error(
                    f'"{self.name}" was changed by something else meanwhile, so it was not saved.', None, "Do it again."
                )
            if not os.access(self.path, os.W_OK):
                raise error(f'"{self.name}" is read-only, so it was not saved.')
            try:
                self._roll_back()
                self._write(new, "".join(json.dumps(entry.to_json(), ensure_ascii=False) + "\n" for entry in entries))
            except OSError as mistake:
                with suppress(OSError):
                    self._roll_back()
                raise self._unsaved(mistake) from None

    def _write(self, text: str, log_lines: str) -> None:
        length = self.history.stat().st_size if self.history.exists() else 0
        pending = self.path.with_name(f".{self.path.name}.{length}.saving")
        for path, content in ((pending, text), (self.history, log_lines)):
            is_new = not path.exists()
            with path.open("a+b") as file:
                if is_new:
                    shutil.copymode(self.path, path)
                elif file.tell():
                    file.seek(-1, os.SEEK_END)
                    content = content if file.read(1) == b"\n" else "\n" + content
                file.write(content.encode("utf-8", "replace"))
                file.flush()
                os.fsync(file.fileno())
        # Windows refuses to replace a file while another program is reading it, which is over in a moment.
        for _ in range(20):
            with suppress(PermissionError):
                pending.replace(self.path)
                return
            time.sleep(0.05)
        pending.replace(self.path)


def history_path(game: Path) -> Path:
    return game.with_name(f"{game.name.removesuffix('.yaml')}.history.jsonl")
