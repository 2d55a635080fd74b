"""Reads the files that users name."""

from pathlib import Path

from ..grammar import Span, error, limits
from ..rulesets import FOLDER


def read_text(path: Path, name: str, span: Span | None = None) -> str:
    """The text of a file exactly as saved, or an error that says why not. `span` is where it was named."""
    try:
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
