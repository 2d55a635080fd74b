"""What a `change` says again of the line that it changes, as `change table Loot by d8:` does of the table's dice."""

from collections.abc import Iterable
from dataclasses import replace
from typing import TypeGuard

from ...grammar import error, fold, lines
from ...grammar import expressions as e
from ...grammar.lines import Line

# For each sort of line, the parts that do not help to find it.
_PARTS: dict[type, tuple[str, ...]] = {
    lines.Table: ("by",),
    lines.Event: ("every", "passes"),
    lines.Kind: ("parent",),
    lines.Action: ("parent",),
    lines.Preset: ("kind",),
}


def with_restated(old: Line, selector: Line) -> Line:
    """The old line itself, unless the selector says something new."""
    for part in _PARTS.get(type(old), ()) if type(selector) is type(old) else ():
        was, now = getattr(old, part), getattr(selector, part)
        # A pasted heading such as "Roll" only labels the keys.
        is_label = isinstance(old, lines.Table) and isinstance(now, e.Name) and now.quoted
        if now and not is_label and not (was and fold(was.span.text) == fold(now.span.text)):
            old = replace(old, **{part: now})
    return old


def is_pasted_heading(line: Line) -> TypeGuard[lines.Columns]:
    return isinstance(line, lines.Columns) and line.span.text.startswith("|")


def check_columns(heading: lines.Columns, table: Iterable[Line]) -> None:
    """Cells go by their places, so under a heading in another order they would land in the wrong columns."""
    for old in table:
        if isinstance(old, lines.Columns) and [name.key for name in old.names] != [name.key for name in heading.names]:
            hint = 'Put them in that order, or give the whole table again under "replace table".'
            columns = ", ".join(name.text for name in old.names)
            raise error(f"The columns of this table are {columns}.", heading.span, hint)
