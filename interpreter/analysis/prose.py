"""Checks what is only printed: prose, an author's own wording, and the lines that describe a definition."""

from typing import assert_never

from ...grammar import error, lines
from ...grammar import expressions as e
from ..model import Definition, Passage
from ..model import nodes as m
from .formulas import check_template
from .scope import Scope


def check_text(scope: Scope, text: e.Template) -> m.Template:
    """It is checked last, when every name has its meaning, so its parts are filled in then."""
    parts: list[str | m.Formula] = []

    def fill() -> None:
        everywhere = scope.copy()
        everywhere.prose, everywhere.locals = True, scope.whole.locals | scope.locals
        parts.extend(check_template(everywhere, text).parts)

    scope.context.last.append(fill)
    return m.Template(text.span, parts)


def check_worded(scope: Scope, line: lines.Line) -> m.Template | None:
    return check_text(scope, line.worded) if line.worded else None


def check_passage(scope: Scope, line: lines.Prose | lines.Note) -> Passage:
    if isinstance(line, lines.Prose):
        return Passage("paragraph", "", check_text(scope, line.text))
    parts: list[str | e.Expr] = []
    for inner in line.body:
        if not isinstance(inner, lines.Prose):
            hint = 'Start the line with ">", or take away its indent.'
            raise error(f"A {line.sort} holds only prose.", inner.span, hint)
        if parts:
            parts.append("\n\n")
        parts += inner.text.parts
    title = line.name.text if line.name else ""
    return Passage(line.sort, title, check_text(scope, e.Template(line.span, tuple(parts))))


def describe_with(scope: Scope, definition: Definition, line: lines.Line) -> bool:
    """Take in a line that describes a definition. False if it is some other sort of line."""
    if isinstance(line, lines.Prose | lines.Note):
        definition.passages.append(check_passage(scope, line))
        return True
    if isinstance(line, lines.Detail):
        _take_detail(scope, definition, line)
        return True
    return False


def _take_detail(scope: Scope, definition: Definition, line: lines.Detail) -> None:
    match line.word:
        case "singular":
            definition.singular = str(line.texts[0].parts[0])
        case "short for":
            definition.long_name = str(line.texts[0].parts[0])
        case "worded":
            definition.worded = check_text(scope, line.texts[0])
        case "means":
            definition.means = tuple(check_text(scope, text) for text in line.texts)
        case "signed":
            definition.signed = True
        case "ours":
            definition.ours = True
        case _:
            assert_never(line.word)


def describe_all(scope: Scope, definition: Definition, line: lines.Line) -> None:
    """Take in a line's `quietly` and `worded`, and a body that may only describe it."""
    definition.quiet = line.quiet
    definition.worded = check_worded(scope, line)
    for inner in line.body:
        with scope.context.reporting():
            if not describe_with(scope, definition, inner):
                hint = "Line it up with the line above."
                raise error(f"Only a description of {definition.name} can be indented under it.", inner.span, hint)
