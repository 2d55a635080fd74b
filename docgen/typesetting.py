"""Makes PDF and PNG with Typst, and fits the pages: level columns, and no last page left nearly empty."""

import json
import math
import re
import tempfile
import unicodedata
from collections.abc import Callable
from functools import cache
from itertools import groupby
from pathlib import Path
from typing import Any, NamedTuple

from ..grammar import RetinueError, error
from ..interpreter.caching import remembered

# The templates read their fitting from this, by each part's number. Only this text differs from one pass to the
# next, which lets Typst reuse what it has laid out.
FITTING = "{fitting}"
_MARKS = "query(<mark>).map(m => { let at = m.location().position(); (..m.value, at.page, at.x / 1pt, at.y / 1pt) })"
_MARGIN = 15
_SMALLEST, _LARGEST = 0.9, 1.22
_FULL_ENOUGH, _STRANDED = 0.62, 0.3
_MOST_TRIES = 4


class _Mark(NamedTuple):
    """Where a block starts, in points. The last two of a part are where its columns end, and where it does."""

    part: int
    block: int
    may_break: bool
    head: float
    foot: float
    page: int
    x: float
    y: float


@cache
def _fonts(system: bool) -> Any:
    import typst

    return typst.Fonts(include_system_fonts=system)


def typeset(source: str, png: bool) -> list[bytes]:
    """The PDF, or a PNG for each page."""
    try:
        import typst
    except ImportError:
        raise error(
            "PDF and PNG need Typst, which is not installed here.",
            None,
            "Print to .html, and from your browser to PDF.",
        ) from None

    def run(system_fonts: bool) -> list[bytes]:
        def compiler(fitting: dict[int, list[float]]) -> Any:
            text = source.replace(FITTING, json.dumps(fitting).replace('"', '\\"'), 1)
            return typst.Compiler(text.encode(), root=root, font_paths=_fonts(system_fonts))

        def fit() -> dict[int, list[float]]:
            return _fit(lambda fitting: json.loads(compiler(fitting).eval(_MARKS)))

        fitting = (
            {}
            if "<mark>" not in source
            else fit()
            if system_fonts
            else remembered("fitting", source + str(Path(typst.__file__).stat().st_mtime_ns), fit)
        )
        # Only the strict standard makes a missing character an error, so it is checked for PNG too.
        pdf = compiler(fitting).compile(format="pdf", pdf_standards=["ua-1"])
        pages = compiler(fitting).compile(format="png", ppi=144) if png else pdf
        return pages if isinstance(pages, list) else [pages]  # pyright: ignore[reportUnknownVariableType]

    # Typst may read any file under its root, so the root is an empty folder.
    with tempfile.TemporaryDirectory() as root:
        try:
            try:
                return run(system_fonts=False)
            except RuntimeError as mistake:
                # The built-in fonts lay out the same everywhere, so the system's are used only for what they lack.
                if not _missing(mistake):
                    raise
                return run(system_fonts=True)
        except RuntimeError as mistake:
            raise _explained(mistake) from None


def _missing(mistake: RuntimeError) -> str:
    found = re.search(r'text `?"(.+?)"`? could not be displayed', str(mistake))
    return re.sub(r"\\u\{([0-9a-f]+)\}", lambda code: chr(int(code[1], 16)), found[1]) if found else ""


def _explained(mistake: RuntimeError) -> RetinueError:
    if not (text := _missing(mistake)):
        return error(f"The page could not be set: {str(mistake).splitlines()[0]}")
    names = ", ".join(f"U+{ord(each):04X} {unicodedata.name(each, '')}".strip() for each in text)
    return error(
        f'No font on this computer has the character "{text}" ({names}).',
        None,
        "Install a font that has it, or print to .html.",
    )


def _fit(lay_out: Callable[[dict[int, list[float]]], list[list[Any]]]) -> dict[int, list[float]]:
    """For each part, the scale of its type and the block that starts its last column."""

    def parts(fitting: dict[int, list[float]]) -> dict[int, list[_Mark]]:
        marks = (_Mark(*each) for each in lay_out(fitting))
        return {part: list(group) for part, group in groupby(marks, key=lambda mark: mark.part)}

    laid = parts({})
    scales = {part: _scale(_pages(marks)) for part, marks in laid.items()}
    fitting: dict[int, list[float]] = {}
    for _ in range(_MOST_TRIES):
        if any(scale != 1 for scale in scales.values()):
            laid = parts({part: [scale, -1] for part, scale in scales.items()})
        fitting = {part: [scales[part], _last_column(marks)] for part, marks in laid.items()}
        # Columns are never quite level, so a part that was judged to fill its pages may still spill over.
        if all(_STRANDED < _pages(marks) % 1 < 0.85 or _pages(marks) < 0.85 for marks in laid.values()):
            break
        spilled = [part for part, marks in parts(fitting).items() if _is_stranded(marks)]
        if not spilled:
            break
        scales |= {part: round(scales[part] * 0.975, 3) for part in spilled}
    return fitting


def _is_stranded(marks: list[_Mark]) -> bool:
    first, last = marks[0], marks[-1]
    return last.page > first.page and last.y - last.head < _STRANDED * (last.foot - last.head)


def _columns(marks: list[_Mark]) -> tuple[float, float]:
    """Where the columns start on their last page, and their length there if laid end to end."""
    _, first, *_, end, _ = marks if len(marks) > 3 else [marks[0], marks[-2], *marks[-2:]]
    top = first.y if first.page == end.page else end.head
    return top, end.y - top + (end.foot - top) * (end.x > marks[0].x + 1)


def _pages(marks: list[_Mark]) -> float:
    """How long a part is, in pages, once its last columns are level."""
    start, end, last = marks[0], marks[-2], marks[-1]
    top, length = _columns(marks)
    height = last.foot - last.head
    # What follows the columns starts below the longer one, which is the whole page if the first has filled up.
    below = min(top + length, end.foot)
    closing = max(0, height * (last.page - end.page) + last.y - below) if last.block == -2 else 0
    return end.page - start.page + (top - end.head + length / 2 + closing) / height


def _scale(pages: float) -> float:
    """Text takes up room as about the 1.7th power of its size."""
    if pages % 1 >= _FULL_ENOUGH:
        return 1
    shrunk = ((math.floor(pages) - 0.07) / pages) ** (1 / 1.7) if pages > 1 else 0
    return round(shrunk if shrunk >= _SMALLEST else min(_LARGEST, ((math.floor(pages) + 0.76) / pages) ** (1 / 1.7)), 3)


def _last_column(marks: list[_Mark]) -> int:
    """The right column gets a margin, as a break that made it overflow would cost a page."""
    end = marks[-2]
    top, length = _columns(marks)
    left = (mark for mark in marks if mark.may_break and mark.page == end.page and mark.x < marks[0].x + 1)
    longer, block = min(
        ((max(mark.y - top, length - (mark.y - top) + _MARGIN), mark.block) for mark in left), default=(math.inf, -1)
    )
    return block if longer < min(length, end.foot - top) else -1
