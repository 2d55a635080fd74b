"""Texts that users wrote, and places within them."""

import re
import unicodedata
from typing import NamedTuple

from .records import record

CONTROLS = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")
_SEPARATORS = re.compile(r"[\s_\-\u2010-\u2015\u200b]+")


@record
class Source:
    """A file or an argument. `name` is what messages call it, and `variant` is the title of the variant it is in."""

    name: str
    text: str
    variant: str = ""


class Span(NamedTuple):
    source: Source
    start: int
    end: int

    @property
    def text(self) -> str:
        return self.source.text[self.start : self.end]

    @property
    def line(self) -> int:
        return self.source.text.count("\n", 0, self.start) + 1

    @property
    def column(self) -> int:
        return self.start - self.source.text.rfind("\n", 0, self.start)

    def to(self, last: "Span") -> "Span":
        return Span(self.source, self.start, last.end)

    def __str__(self) -> str:
        return f"{self.source.name}:{self.line}:{self.column}"


def fold(name: str) -> str:
    """The form in which names are compared: case, spaces, hyphens and underscores do not count."""
    return _SEPARATORS.sub("", unicodedata.normalize("NFC", name)).replace("’", "'").casefold()


def printable(text: str) -> str:
    """Replace the characters that could take over a terminal."""
    return CONTROLS.sub("\ufffd", text)
