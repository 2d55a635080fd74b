"""Reads the rows of a table that was pasted in Markdown, and the cells of those and of lists."""

import re
from collections.abc import Container
from dataclasses import replace
from itertools import pairwise

from . import expressions as e
from . import lines
from .diagnostics import RetinueError, error
from .expression_builder import ExpressionBuilder, parse_expression
from .pasted_dice import dice_in_heading, parse_printed
from .source import Span, fold

_BAR = re.compile(r"(?<!\\)\|")
_RULE = re.compile(r"[|\s:]*[-–—][-–—|\s:]*")
_BLANKS = ("", "-", "–", "—", "−", "--")
_EMPHASIS = re.compile(r"(\*\*|__|\*|_|`)(?P<inside>[^*_`]+)\1")
_NUMBER = r"[-−–+]?(?:[1-9]\d{0,2}(?:,\d{3}){1,9}|\d{1,30})"
_KEY = re.compile(
    rf"(?P<low>{_NUMBER})\s*(?:(?:[-–—−]|to)\s*(?P<high>{_NUMBER})"
    r"|(?P<more>\+|or (?:more|higher|above|better)|and (?:up|above|over))"
    r"|(?P<less>-|or (?:less|lower|below|under|fewer)))?",
    re.IGNORECASE,
)
_LIST_MARK = re.compile(r",\s*(?:or|and)|[,/&]|or|and", re.IGNORECASE)
_COUNT = re.compile(r"(?P<count>[0-9]{1,9}|[0-9]{0,3}d[0-9]{1,3})(?:\s*[x×])?\s+")
_BETWEEN_ITEMS = (re.compile(r"[,;](?:\s*and\s)?"), re.compile(r"\s(?:and|&)\s"))


def pasted_row(builder: ExpressionBuilder, span: Span) -> lines.Row:
    """Until the whole table is known, its heading and the line under that are rows like any other."""
    first, *others = _cells(span)
    texts = [None if cell.text in _BLANKS else builder.text_or_name(cell, cell) for cell in others]
    values = [text and cell_value(builder, text.span) for text in texts]
    return lines.Row(span, _key(builder, first), tuple(values), tuple(texts))


def _cells(row: Span) -> list[Span]:
    bars = [bar.start() for bar in _BAR.finditer(row.source.text, row.start, row.end)]
    if bars[-1] != row.end - 1 or len(bars) == 1:
        bars.append(row.end)
    return [_trimmed(Span(row.source, left + 1, right)) for left, right in pairwise(bars)]


def _trimmed(cell: Span) -> Span:
    """Without the spaces around it, or the marks that make all of it bold."""
    start = cell.end - len(cell.text.lstrip())
    cell = Span(cell.source, start, start + len(cell.text.strip()))
    if marked := _EMPHASIS.fullmatch(cell.source.text, cell.start, cell.end):
        return Span(cell.source, *marked.span("inside"))
    return cell


def _key(builder: ExpressionBuilder, cell: Span) -> lines.Range:
    # Until the whole table is known, "1/2" may be a name.
    listed = [] if "/" in cell.text else _listed(cell)
    # "100,101" is two numbers, and "1,500" is one.
    written = None if listed and _is_unbroken(listed) else _range(cell, cell.text)
    if written:
        return written
    if listed:
        return _joined(cell, listed)
    name = builder.text_or_name(cell, cell)
    return lines.Range(cell, name, name)


def _range(cell: Span, text: str) -> lines.Range | None:
    written = _KEY.fullmatch(text)
    if written is None:
        return None
    low = _key_number(cell, written["low"])
    if written["high"]:
        # "00-09" starts at 0.
        low = low if written["low"].strip("0") or not written["high"].strip("0") else e.Constant(cell, 0)
        return lines.Range(cell, low, _key_number(cell, written["high"]))
    return lines.Range(cell, None if written["less"] else low, None if written["more"] else low)


def _listed(cell: Span) -> list[lines.Range]:
    """The parts of a key such as "4, 5", "4/5" or "1-2 or 3". Any other key has none."""
    parts = [_range(cell, text.strip()) for text in _LIST_MARK.split(cell.text)]
    ranges = [part for part in parts if part]
    return ranges if len(ranges) == len(parts) > 1 else []


def _is_unbroken(ranges: list[lines.Range]) -> bool:
    ends = [(_whole(first.high), _whole(second.low)) for first, second in pairwise(ranges)]
    return all(high is not None and low == high + 1 for high, low in ends)


def _whole(end: e.Expr | None) -> int | None:
    return end.value if isinstance(end, e.Constant) and isinstance(end.value, int) else None


def _joined(cell: Span, ranges: list[lines.Range]) -> lines.Range:
    if not _is_unbroken(ranges):
        hint = (
            'Give each number a row of its own. For all the numbers from one to another, write a range such as "1-6".'
        )
        raise error(f'A row is for one number or one unbroken range, and "{cell.text}" is neither.', cell, hint)
    return lines.Range(cell, ranges[0].low, ranges[-1].high)


def _key_number(cell: Span, digits: str) -> e.Constant:
    """Percentile dice show 100 as 00."""
    if len(digits) > 1 and not digits.strip("0"):
        return e.Constant(cell, 10 ** len(digits))
    return e.Constant(cell, int(digits.replace(",", "").replace("−", "-").replace("–", "-")))


def cell_value(builder: ExpressionBuilder, cell: Span) -> e.Expr:
    """A number, an amount or dice. Anything else is text, even such as "1-2" or "80/320"."""
    text = builder.text_or_name(cell, cell)
    if "#" in cell.text or "[" in cell.text or not re.match(r"[-−–+]?\s*(\d|d[\d%]|\(+\d*d[\d%])", cell.text):
        return text
    try:
        # As in "10 lb."
        value = parse_printed(Span(cell.source, cell.start, cell.start + len(cell.text.removesuffix("."))))
    except RetinueError:
        return text
    parts = list(e.walk(value))
    if not all(isinstance(part, e.Constant | e.Dice | e.Sum | e.Arithmetic | e.Quantity) for part in parts):
        return text
    has_dice = any(isinstance(part, e.Dice) for part in parts)
    is_negated = isinstance(value, e.Sum) and len(value.terms) == 1
    return value if has_dice or is_negated or isinstance(value, e.Constant | e.Quantity) else text


def as_bag(cell: Span, keys: Container[str], depth: int = 0) -> e.Expr | None:
    """Such as "Rope, Flint and Steel, 2 Torches", if each of its names has one of those keys."""
    if item := _item(cell, keys):
        return item
    if depth == len(_BETWEEN_ITEMS):
        return None
    marks = _BETWEEN_ITEMS[depth].finditer(cell.source.text, cell.start, cell.end)
    ends = [cell.start, *(end for mark in marks for end in mark.span()), cell.end]
    items: list[e.Expr] = []
    for start, end in zip(ends[::2], ends[1::2], strict=True):
        part = as_bag(_trimmed(Span(cell.source, start, end)), keys, depth + 1)
        if part is None:
            return None
        items += part.operands if isinstance(part, e.Logic) else [part]
    return e.Logic(cell, "and", tuple(items))


def _item(written: Span, keys: Container[str]) -> e.Expr | None:
    if fold(written.text) in keys:
        return e.Name(written, written.text, True, written)
    counted = _COUNT.match(written.source.text, written.start, written.end)
    if counted is None:
        return None
    name = Span(written.source, counted.end(), written.end)
    for text in (name.text, name.text.removesuffix("s"), name.text.removesuffix("es")):
        if fold(text) in keys:
            count = parse_expression(Span(written.source, *counted.span("count")))
            return e.Copies(written, count, e.Name(name, text, True, name))
    return None


def with_heading_taken(line: lines.Line) -> lines.Line:
    """If it is a pasted table, its first row names its columns, and may say what is rolled on it."""
    table = lines.unwrapped(line)
    if not isinstance(table, lines.Table):
        return line
    pasted = [row for row in table.body if isinstance(row, lines.Row) and row.span.text.startswith("|")]
    rules = {row for row in pasted if _RULE.fullmatch(row.span.text)}
    # Rows that a variant adds come with no heading, unless a line of dashes shows that they do.
    is_added = isinstance(line, lines.Amendment) and line.verb == "change"
    if not pasted or (is_added and not rules):
        return line
    heading = pasted[0]
    body: list[lines.Line] = []
    for inner in table.body:
        if inner is heading:
            body.append(_columns(heading))
        elif inner not in rules:
            body.append(inner)
    by = table.by or _rolled_or_named(heading)
    if _is_keyed_by_numbers(by, body):
        body = [_with_slashes_read(inner) for inner in body]
    if isinstance(by, e.Sum) or (isinstance(by, e.Dice) and by.treat):
        body = _counted_from_zero(body)
    table = replace(table, by=by, body=tuple(body))
    return replace(line, line=table) if isinstance(line, lines.Amendment) else table


def _is_keyed_by_numbers(by: e.Expr | None, body: list[lines.Line]) -> bool:
    if by and any(isinstance(part, e.Dice) for part in e.walk(by)):
        return True
    keys = [inner.key for inner in body if isinstance(inner, lines.Row) and inner.key]
    return any(isinstance(key.low or key.high, e.Constant) for key in keys)


def _with_slashes_read(line: lines.Line) -> lines.Line:
    """Among numbers, "4/5" is 4 or 5."""
    if isinstance(line, lines.Row) and line.key and (listed := _listed(line.key.span)) and "/" in line.key.span.text:
        return replace(line, key=_joined(line.key.span, listed))
    return line


def _counted_from_zero(body: list[lines.Line]) -> list[lines.Line]:
    """Under such as "d100 - 1", a row "00" just above the row for 1 is for 0."""
    rows = [inner for inner in body if isinstance(inner, lines.Row)]
    first, second = (rows[0].key, rows[1].key) if len(rows) > 1 else (None, None)
    if not (first and second and first.span.text == "00" and _whole(second.low) == 1):
        return body
    zero = e.Constant(first.span, 0)
    return [replace(rows[0], key=lines.Range(first.span, zero, zero)) if inner is rows[0] else inner for inner in body]


def _columns(heading: lines.Row) -> lines.Columns:
    names = [name for name in heading.texts if name]
    if not names or len(names) < len(heading.texts):
        hint = "The first line names every column, as in | d6 | Weather |. For a plain list, start each row with -."
        raise error("This table needs a heading for each column after the first.", heading.span, hint)
    return lines.Columns(heading.span, tuple(names))


def _rolled_or_named(heading: lines.Row) -> e.Expr | None:
    """The dice in the heading of the keys, as in "Roll (2d6)"; or else that heading."""
    cell = _cells(heading.span)[0]
    if dice := dice_in_heading(cell):
        return dice
    return e.Name(cell, cell.text, quoted=True) if cell.text else None
