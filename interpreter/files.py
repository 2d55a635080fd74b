"""Reads the files that users name."""

from collections.abc import Generator
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path

from ..grammar import Span, error, limits
from ..rulesets import FOLDER

GAME_ENDINGS = (".yaml", ".yml")
_within: ContextVar[Path | None] = ContextVar("within", default=None)


def is_game(name: str) -> bool:
    return name.lower().endswith(GAME_ENDINGS)


@contextmanager
def confined_to(folder: Path) -> Generator[None]:
    """Meanwhile, read nothing but the bundled files and those inside a folder."""
    token = _within.set(folder.resolve())
    try:
        yield
    finally:
        _within.reset(token)


def read_text(path: Path, name: str, span: Span | None = None) -> str:
    """The text of a file exactly as saved, or an error that says why not. `span` is where it was named."""
    try:
        if (folder := _within.get()) and not any(
            path.resolve().is_relative_to(each) for each in (folder, FOLDER.resolve())
        ):
            raise error(f'"{name}" is outside the folder that is being served.', span, "Copy it into that folder.")
        if not path.is_file():
            raise error(f'"{name}" is not a file.' if path.exists() else f'There is no file "{name}".', span)
        if path.stat().st_size > limits.FILE_BYTES:
            raise error(f'"{name}" is larger than {limits.FILE_BYTES // 1_000_000} MB.', span)
        return path.read_bytes().decode("utf-8")
    except UnicodeDecodeError as mistake:
        line = mistake.object.count(b"\n", 0, mistake.start) + 1
        hint = 'Save it again as plain text, choosing the encoding "UTF-8".'
        raise error(f'"{name}" is not UTF-8 text (see line {line}).', span, hint) from None
    except (OSError, ValueError) as mistake:
        raise error(f'"{name}" cannot be read: {getattr(mistake, "strerror", mistake)}.', span) from None


def bundled() -> dict[str, Path]:
    """The rulesets and variants that come with Retinue."""
    return {path.stem: path for path in sorted(FOLDER.glob("*.rules"), key=lambda path: path.stem)}
