"""Where a game and its history are kept.

On the disk they are saved together, so that a crash at any point leaves both old or both new. The new text is written
beside the game under a name that holds the history's length. Then the history grows, and then the new text takes the
game's place. If that file is ever found, its save did not finish, and the history is cut back to that length.
"""

from __future__ import annotations

import os
from collections.abc import Generator
from contextlib import AbstractContextManager, contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Protocol

from ...grammar import RetinueError, error
from ..files import move_durably, read_text, sync_folder, write_durably

if TYPE_CHECKING:
    from .history import LogEntry

_LOCK_SECONDS = 60


class StoredGame(Protocol):
    """One game and its history. Its rules are named from `folder`.

    `name` is what messages call it. `file_name` is the same by whatever path or link the game was reached.
    """

    name: str
    file_name: str
    folder: Path

    def read(self) -> str: ...

    def entries(self) -> list[LogEntry]: ...

    def locked(self) -> AbstractContextManager[None]:
        """Meanwhile, keep other writers out."""
        ...

    def save(self, old: str, new: str, entries: list[LogEntry]) -> None:
        """Replace the text and add to the history: both, or neither. It is refused if the text is no longer `old`."""
        ...


class GameStore(Protocol):
    def __call__(self, path: Path, /) -> StoredGame:
        """The game of that name, whether or not there is one yet."""
        ...


def history_path(game: Path) -> Path:
    return game.with_name(f"{game.name.removesuffix('.yaml')}.history.jsonl")


class DiskGame:
    """The class itself is the store of games on the disk."""

    def __init__(self, path: Path) -> None:
        self.name = str(path)
        self._path = Path(os.path.realpath(path))
        self._history = history_path(self._path)
        self._is_locked = False
        self.file_name = self._path.name
        self.folder = self._path.parent if path.is_symlink() else path.parent

    def read(self) -> str:
        return read_text(self._path, self.name)

    def entries(self) -> list[LogEntry]:
        try:
            data = self._history.read_bytes() if self._history.exists() else b""
            for _, length in self._unfinished_saves():
                data = data[:length]
        except OSError as mistake:
            raise error(f'"{self._history.name}" cannot be read: {mistake.strerror}.') from None
        lines = enumerate(data.split(b"\n"), 1)
        return [self._entry(line, number) for number, line in lines if line.strip()]

    def _entry(self, line: bytes, number: int) -> LogEntry:
        from .history import LogEntry

        try:
            return LogEntry.from_json(line.decode("utf-8-sig"))
        except (ValueError, KeyError, TypeError, RecursionError):
            hint = "Delete that line, or move the file away to start a new history. The game itself is not affected."
            raise error(f'Line {number} of "{self._history.name}" is damaged.', None, hint) from None

    @contextmanager
    def locked(self) -> Generator[None]:
        if self._is_locked:
            yield
            return
        from filelock import FileLock, Timeout

        if not self._path.is_file():
            # This says why not.
            self.read()
        lock_path = self._path.with_name(f".{self._path.name}.lock")
        lock = FileLock(lock_path)
        try:
            lock.acquire(timeout=_LOCK_SECONDS, poll_interval=0.01)
        except Timeout:
            raise error(f'Another command is still using "{self.name}".', None, "Finish that one first.") from None
        except OSError as mistake:
            raise self._not_saved(mistake) from None
        self._is_locked = True
        try:
            yield
        finally:
            self._is_locked = False
            # The file goes while it is still held: a waiter that wins a deleted file sees so, and tries again.
            # Before 3.29.5 filelock deleted it on release too, which could by then be the next holder's file.
            # Windows refuses to delete it here, and there filelock does.
            with suppress(OSError):
                lock_path.unlink()
            lock.release()

    def save(self, old: str, new: str, entries: list[LogEntry]) -> None:
        with self.locked():
            if self.read() != old:
                message = f'"{self.name}" was changed by something else meanwhile, so it was not saved.'
                raise error(message, None, "Do it again.")
            if not os.access(self._path, os.W_OK):
                raise error(f'"{self.name}" is read-only, so it was not saved.')
            try:
                self._roll_back()
                self._write(new, "".join(f"{entry.to_line()}\n" for entry in entries))
            except OSError as mistake:
                with suppress(OSError):
                    self._roll_back()
                raise self._not_saved(mistake) from None

    def _write(self, text: str, log_lines: str) -> None:
        length = self._history.stat().st_size if self._history.exists() else 0
        pending = self._path.with_name(f".{self._path.name}.{length}.saving")
        write_durably(pending, text.encode(errors="replace"), like=self._path)
        if length == 0:
            write_durably(self._history, b"", like=self._path)
        elif not self._history_ends_in_newline():
            log_lines = "\n" + log_lines
        # Both names have to be on the disk before the history grows.
        sync_folder(self._path.parent)
        write_durably(self._history, log_lines.encode(errors="replace"), like=self._path)
        move_durably(pending, self._path)

    def _history_ends_in_newline(self) -> bool:
        with self._history.open("rb") as file:
            file.seek(-1, os.SEEK_END)
            return file.read(1) == b"\n"

    def _unfinished_saves(self) -> list[tuple[Path, int]]:
        """The file that each left behind, and how long the history was before it."""
        prefix, suffix = f".{self._path.name}.", ".saving"
        found: list[tuple[Path, int]] = []
        for name in os.listdir(self._path.parent):  # noqa: PTH208
            length = name[len(prefix) : -len(suffix)]
            if name.startswith(prefix) and name.endswith(suffix) and length.isdecimal():
                found.append((self._path.with_name(name), int(length)))
        return found

    def _roll_back(self) -> None:
        for leftover, length in self._unfinished_saves():
            if self._history.exists() and self._history.stat().st_size > length:
                os.truncate(self._history, length)
            leftover.unlink()

    def _not_saved(self, mistake: OSError) -> RetinueError:
        return error(f'"{self.name}" cannot be saved: {mistake.strerror}. It is as it was.')
