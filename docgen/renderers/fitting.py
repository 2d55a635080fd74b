"""Fits a document to its pages: level columns, and no last page left nearly empty.

The document is laid out once as it is, with a mark before each block. From the marks comes each part's length in
pages, and from that a scale for its type which makes it fill a whole number of them. It is laid out again at that
scale to find the block that should start the last column. If a part then still spills over, it is shrunk a little more.
"""

import math
from collections.abc import Callable, Sequence
from itertools import groupby
from typing import NamedTuple

# By each part's number: the scale of its type, and the block that starts its last column or else -1.
Fitting = dict[int, list[float]]

_MARGIN = 15
_SMALLEST, _LARGEST = 0.9, 1.22
_STRANDED, _FULL_ENOUGH = 0.3, 0.62
_MOST_TRIES = 4
# A longer part keeps its size of type: laying it out afresh takes seconds, to save one page in very many.
_MOST_PAGES_SCALED = 20
# Text takes up room as about this power of its size.
_GROWTH = 1.7


class Mark(NamedTuple):
    """Where a block starts, in points. The last two of a part are where its columns end, and where it does."""

    part: int
    block: int
    may_break: bool
    head: float
    foot: float
    page: int
    x: float
    y: float


def fit(lay_out: Callable[[Fitting], Sequence[Mark]]) -> Fitting:
    def parts(fitting: Fitting) -> dict[int, list[Mark]]:
        return {part: list(marks) for part, marks in groupby(lay_out(fitting), key=lambda mark: mark.part)}

    laid = parts({})
    scales = {part: _scale(_pages(marks)) for part, marks in laid.items()}
    fitting: Fitting = {}
    for _ in range(_MOST_TRIES):
        if any(scale != 1 for scale in scales.values()):
            laid = parts({part: [scale, -1] for part, scale in scales.items()})
        fitting = {part: [scales[part], _last_column(marks)] for part, marks in laid.items()}
        # Columns are never quite level, so a part that was judged to fill its pages may still spill over.
        spilled = [part for part, marks in parts(fitting).items() if _is_stranded(marks)]
        if not spilled:
            break
        scales |= {part: round(scales[part] * 0.975, 3) for part in spilled}
    return fitting


def _is_stranded(marks: list[Mark]) -> bool:
    first, last = marks[0], marks[-1]
    return 0 < last.page - first.page <= _MOST_PAGES_SCALED and last.y - last.head < _STRANDED * (last.foot - last.head)


def _columns(marks: list[Mark]) -> tuple[float, float]:
    """Where the columns start on their last page, and their length there if laid end to end."""
    end = marks[-2]
    first = marks[1] if len(marks) > 3 else end
    top = first.y if first.page == end.page else end.head
    length = end.y - top
    if end.x > marks[0].x + 1:
        length += end.foot - top
    return top, length


def _pages(marks: list[Mark]) -> float:
    """How long a part is, in pages, once its last columns are level."""
    start, end, last = marks[0], marks[-2], marks[-1]
    top, length = _columns(marks)
    height = last.foot - last.head
    # What follows the columns starts below the longer one, which is the whole page if the first has filled up.
    below = min(top + length, end.foot)
    closing = max(0, height * (last.page - end.page) + last.y - below) if last.block == -2 else 0
    return end.page - start.page + (top - end.head + length / 2 + closing) / height


def _scale(pages: float) -> float:
    """Shrinks a part to lose its last page if that is little enough, and otherwise grows it to fill that page."""
    if pages % 1 >= _FULL_ENOUGH or pages > _MOST_PAGES_SCALED:
        return 1
    whole = math.floor(pages)
    if pages > 1:
        shrunk = ((whole - 0.07) / pages) ** (1 / _GROWTH)
        if shrunk >= _SMALLEST:
            return round(shrunk, 3)
    return round(min(_LARGEST, ((whole + 0.76) / pages) ** (1 / _GROWTH)), 3)


def _last_column(marks: list[Mark]) -> int:
    """The right column gets a margin, as a break that made it overflow would cost a page."""
    end = marks[-2]
    top, length = _columns(marks)
    left = (mark for mark in marks if mark.may_break and mark.page == end.page and mark.x < marks[0].x + 1)
    breaks = ((max(mark.y - top, length - (mark.y - top) + _MARGIN), mark.block) for mark in left)
    longer, block = min(breaks, default=(math.inf, -1))
    return block if longer < min(length, end.foot - top) else -1
