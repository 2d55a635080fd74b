"""Makes PDF and PNG from Typst source, with whatever typesetter is handed in."""

import json
import re
import unicodedata
from collections.abc import Sequence
from typing import Protocol

from ...grammar import RetinueError, error
from ...interpreter.caching import remembered
from .fitting import Fitting, Mark, fit

# The templates read their fitting from this. Only this text differs from one pass to the next, which lets Typst
# reuse what it has laid out.
_FITTING = "{fitting}"


class TypesettingError(Exception):
    """The typesetter's own message."""


class Typesetter(Protocol):
    """Runs Typst. The source must be able to read no other file. Each method may raise TypesettingError."""

    @property
    def version(self) -> str:
        """Is the same whenever the same source lays out the same, or "" if that cannot be known."""
        ...

    def marks(self, source: str) -> Sequence[Mark]:
        """The value and the position of each `<mark>`, in order."""
        ...

    def pdf(self, source: str) -> bytes: ...

    def png(self, source: str) -> list[bytes]:
        """One for each page."""
        ...

    def with_more_fonts(self) -> "Typesetter | None":
        """One to try when this one's fonts lack a character."""
        ...


def typeset(source: str, png: bool, typesetter: Typesetter) -> list[bytes]:
    """The PDF, or a PNG for each page."""
    try:
        fitted = _with_fitting(source, _fitting(source, typesetter))
        return typesetter.png(fitted) if png else [typesetter.pdf(fitted)]
    except TypesettingError as mistake:
        missing = _missing_characters(mistake)
        if missing and (other := typesetter.with_more_fonts()):
            return typeset(source, png, other)
        raise _explained(mistake, missing) from None


def _with_fitting(source: str, fitting: Fitting) -> str:
    return source.replace(_FITTING, json.dumps(fitting).replace('"', '\\"'), 1)


def _fitting(source: str, typesetter: Typesetter) -> Fitting:
    def work() -> Fitting:
        return fit(lambda fitting: typesetter.marks(_with_fitting(source, fitting)))

    if "<mark>" not in source:
        return {}
    return remembered("fitting", source + typesetter.version, work) if typesetter.version else work()


def _missing_characters(mistake: TypesettingError) -> str:
    found = re.search(r'text `?"(.+?)"`? could not be displayed', str(mistake))
    return re.sub(r"\\u\{([0-9a-f]+)\}", lambda code: chr(int(code[1], 16)), found[1]) if found else ""


def _explained(mistake: TypesettingError, missing: str) -> RetinueError:
    if not missing:
        return error(f"The page could not be set: {str(mistake).splitlines()[0]}")
    names = ", ".join(f"U+{ord(each):04X} {unicodedata.name(each, '')}".strip() for each in missing)
    message = f'No font on this computer has the character "{missing}" ({names}).'
    return error(message, None, "Install a font that has it, or print to .html.")
