"""Makes PDF and PNG with Typst."""

import json
import re
import tempfile
import unicodedata
from collections.abc import Callable
from functools import cache
from itertools import groupby
from typing import Any, NamedTuple

from ..grammar import RetinueError, error

# Gives the Typst source, with a column break before each of some blocks: its part's number, and its own.
Source = Callable[[set[tuple[int, int]]], str]
_MARKS = "query(<mark>).map(m => { let at = m.location().position(); (..m.value.slice(0, 3), at.page, at.x / 1pt, at.y / 1pt, m.value.at(3)) })"
_MARGIN = 15


@cache
def _fonts(system: bool) -> Any:
    import typst

    return typst.Fonts(include_system_fonts=system)


def typeset(source: Source, png: bool) -> list[bytes]:
    """The PDF, or a PNG for each page."""
    try:
        import typst
    except ImportError:
        raise error("PDF and PNG need Typst, which is not installed here.", None, "Print to .html, and from your browser to PDF.") from None
    # Typst may read any file under its root, so the root is an empty folder.
    with tempfile.TemporaryDirectory() as root:
        # The built-in fonts lay out the same everywhere, so the system's are used only for what they lack.
        for system in (False, True):
            try:
                text = source(set())
                compiler = typst.Compiler(text.encode(), root=root, font_paths=_fonts(system))
                if "#mark(" in text and (breaks := _balance(json.loads(compiler.eval(_MARKS)))):
                    compiler = typst.Compiler(source(breaks).encode(), root=root, font_paths=_fonts(system))
                pdf: Any = compiler.compile(format="pdf", pdf_standards=["ua-1"])
                pages: Any = compiler.compile(format="png", ppi=144) if png else pdf
                return pages if isinstance(pages, list) else [pages]  # pyright: ignore[reportUnknownVariableType]
            except RuntimeError as mistake:
                missing = re.search(r'text "(.+?)" could not be displayed', str(mistake))
                if system or not missing:
                    raise _explained(mistake, missing) from None
    raise AssertionError


def _explained(mistake: RuntimeError, missing: re.Match[str] | None) -> RetinueError:
    if not missing:
        return error(f"The page could not be set: {str(mistake).splitlines()[0]}")
    text = re.sub(r"\\u\{([0-9a-f]+)\}", lambda code: chr(int(code[1], 16)), missing[1])
    names = ", ".join(f"U+{ord(each):04X} {unicodedata.name(each, '')}".strip() for each in text)
    return error(f'No font on this computer has the character "{text}" ({names}).', None, "Install a font that has it, or print to .html.")


class _Mark(NamedTuple):
    """Where a block starts, in points. The last of each part is where the part ends."""

    part: int
    block: int
    may_break: bool
    page: int
    x: float
    y: float
    foot: float


def _balance(found: list[list[Any]]) -> set[tuple[int, int]]:
    """Where to break the last page of each part, so that its two columns come out as level as they can."""
    breaks: set[tuple[int, int]] = set()
    for part, group in groupby((_Mark(*each) for each in found), key=lambda mark: mark.part):
        *marks, end = group
        left = [mark for mark in marks if mark.page == end.page and mark.x < marks[0].x + 1]
        top = marks[0].y if marks[0].page == end.page else min(mark.y for mark in (*marks, end) if mark.page > marks[0].page)
        spills = end.x > marks[0].x + 1
        whole = end.y - top + (end.foot - top) * spills
        # The right column gets a margin, as a break that made it overflow would cost a page.
        levels = [(max(mark.y - top, whole - (mark.y - top) + _MARGIN), mark.block) for mark in left if mark.may_break]
        if levels and min(levels)[0] < min(whole, end.foot - top):
            breaks.add((part, min(levels)[1]))
    return breaks
