"""Turns the lossless tree of a file into syntax nodes, and checks that each line has the block that it needs."""

from dataclasses import replace
from functools import lru_cache
from itertools import groupby
from typing import Literal, NamedTuple, assert_never

from . import expressions as e
from . import limits, lines
from .diagnostics import Diagnostic, Mend, RetinueError, error, in_order
from .expression_builder import ExpressionBuilder
from .line_builder import LineBuilder
from .lines import Line, unwrapped, with_body
from .outline import opens_cases, parse_tree
from .parser import parse_words
from .pasted import with_heading_taken
from .source import LINE_END, Source, Span
from .tree import Phrase, Statement

# Under these it is plain what sort of lines to expect, so their mistakes are worth showing even if this line has one.
_PLAIN_OPENINGS = ("kind", "action", "procedure", "trait", "on", "if", "roll", "example", "scenario")


class ParsedFile(NamedTuple):
    """A line that could not be read keeps its place in `lines`, as an `Unreadable`."""

    source: Source
    lines: tuple[Line, ...]
    mistakes: tuple[Diagnostic, ...]


@lru_cache(maxsize=16)
def parse(name: str, text: str) -> ParsedFile:
    """The lines of a rule file, and every mistake of form that it holds. This never raises."""
    tree = parse_tree(Source(name, text))
    reader = _Reader(tree.source)
    parsed = reader.block(tree.statements)
    mistakes = in_order([*tree.mistakes, *reader.mistakes])
    return ParsedFile(tree.source, parsed, tuple(mistakes))


def _body_of(line: Line) -> Literal["needed", "optional", "description", "none"]:
    """What can be indented under a line. A description needs no colon before it."""
    match line:
        case (
            lines.Handler() | lines.Action() | lines.Table() | lines.Script() | lines.Note() | lines.If()
            | lines.ForEach() | lines.Repeat() | lines.Band() | lines.Reaction()
        ):  # fmt: skip
            return "needed"
        case lines.Kind() | lines.Effect() | lines.Preset() | lines.Roll() | lines.TurnOrder():
            return "optional"
        case (
            lines.Field() | lines.Value() | lines.Ask() | lines.Event() | lines.Scale() | lines.BonusType()
            | lines.Units()
        ):  # fmt: skip
            return "description"
        case (
            lines.Header() | lines.UnitLength() | lines.Chart() | lines.Prose() | lines.Require() | lines.Adjust()
            | lines.Assign() | lines.Apply() | lines.End() | lines.Once() | lines.Takes() | lines.Do() | lines.Report()
            | lines.Say() | lines.Given() | lines.DiceShow() | lines.Expect() | lines.Wait() | lines.Measure()
            | lines.Vary() | lines.Detail() | lines.Columns() | lines.Row() | lines.Setting() | lines.Modifier()
            | lines.BareName() | lines.Amendment() | lines.Unreadable() | lines.Create() | lines.Retire()
            | lines.Draw() | lines.NextTurn() | lines.TurnEvents() | lines.TurnRule() | lines.Gives() | lines.Forbids()
        ):  # fmt: skip
            return "none"
        case _:
            assert_never(line)


class _Reader:
    def __init__(self, source: Source) -> None:
        self.source = source
        self.mistakes: list[Diagnostic] = []

    def block(self, statements: tuple[Statement, ...]) -> tuple[Line, ...]:
        block: list[Line] = []
        for statement in statements:
            try:
                read = self.statement(statement)
            except RetinueError as mistake:
                self.mistakes += mistake.diagnostics
                read = [self.stand_in(statement, self.body_under_mistake(statement))]
            if statement.misaligned:
                # It may belong in some other block, so whatever it seems to mean here cannot be trusted.
                read = [self.stand_in(statement)]
            block += read
        return _with_prose_joined(block)

    def stand_in(self, statement: Statement, body: tuple[Line, ...] = ()) -> lines.Unreadable:
        first = statement.words[0]
        opening = first.text if first.sort == "plain" else ""
        return lines.Unreadable(statement.span, opening, body=body)

    def body_under_mistake(self, statement: Statement) -> tuple[Line, ...]:
        reported = len(self.mistakes)
        body = self.block(tuple(child for child in statement.children if child.read_as != "case"))
        if not statement.words[0].among(*_PLAIN_OPENINGS):
            del self.mistakes[reported:]
        return body

    def statement(self, statement: Statement) -> list[Line]:
        """Its line, and after it a stand-in for each line that was wrongly indented under it."""
        if statement.phrase is None:
            return [self.salvaged(statement)]
        cases, children = None, statement.children
        if opens_cases(statement.words):
            cases, children = self.cases(statement)
        line = LineBuilder(self.source, cases).line(statement.phrase)
        if not children:
            return [self.without_body(statement, line)]
        head = unwrapped(line)
        if head.body:
            hint = "Move what follows that colon onto a line of its own, and indent both."
            self.report("The line above already has its step, after the colon.", children[0].span, hint)
        elif _body_of(head) == "none":
            self.mistakes += _stray_indent(children[0]).diagnostics
        else:
            if _body_of(head) != "description" and not statement.words[-1].among(":"):
                end = Span(self.source, statement.span.end, statement.span.end)
                self.report("This line needs a colon at its end.", end, 'Add ":" here.', Mend(end, ":"))
            return [with_heading_taken(with_body(line, self.block(children)))]
        return [line, *(self.stand_in(child) for child in children)]

    def report(self, message: str, span: Span, hint: str, mend: Mend | None = None) -> None:
        self.mistakes.append(Diagnostic(message, span, hint, mend=mend))

    def salvaged(self, statement: Statement) -> Line:
        """A heading whose only fault is a stray mark at its end, as in `kind Hero;`, can still be understood."""
        words = list(statement.words)
        while words and words[-1].among(":", ";", ".", "{", "then"):
            words.pop()
        if statement.mistakes and statement.children and 0 < len(words) < len(statement.words):
            try:
                line = LineBuilder(self.source).line(parse_words(self.source, words, statement.read_as))
            except RetinueError:
                line = None
            if line and not line.body and _body_of(line) in ("needed", "optional"):
                self.mistakes += statement.mistakes
                return with_body(line, self.block(statement.children))
        raise RetinueError(*statement.mistakes)

    def without_body(self, statement: Statement, line: Line) -> Line:
        if statement.children or (isinstance(line, lines.Amendment) and line.verb == "remove"):
            return line
        innermost = unwrapped(line)
        while innermost.body:
            innermost = innermost.body[0]
        if statement.words[-1].among(":"):
            hint = "Indent its lines under it."
        elif _body_of(innermost) == "needed":
            hint = "End it with a colon, and indent its lines under it."
        else:
            return line
        self.report("Nothing is written under this line.", statement.span, hint)
        if innermost is not unwrapped(line):
            return self.stand_in(statement)
        end = Span(self.source, statement.span.end, statement.span.end)
        return with_body(line, (lines.Unreadable(end),))

    def cases(self, statement: Statement) -> tuple[e.Expr, tuple[Statement, ...]]:
        """The value written in cases under `Name is:`, and the lines after the last case."""
        cases = [child for child in statement.children if child.read_as == "case"]
        if not cases or not cases[-1].words[0].among("otherwise"):
            hint = 'Write a line "VALUE if CONDITION" for each case, then "otherwise VALUE".'
            raise error('A value in cases must end with "otherwise".', statement.span, hint)
        if len(cases) - 1 > limits.NESTING:
            raise error(f"This value has more than {limits.NESTING} cases.", statement.span, "Use a table.")
        builder = ExpressionBuilder(self.source)
        value = builder.expression(_phrase_of_case(cases[-1]))
        for case in reversed(cases[:-1]):
            written = builder.expression(_phrase_of_case(case))
            if not isinstance(written, e.Conditional) or written.otherwise:
                raise error("This case does not say when it applies.", written.span, 'Write "VALUE if CONDITION".')
            value = replace(written, otherwise=value)
        return value, statement.children[len(cases) :]


def _phrase_of_case(case: Statement) -> Phrase:
    if case.children:
        raise _stray_indent(case.children[0])
    if case.phrase is None:
        raise RetinueError(*case.mistakes)
    return case.phrase


def _stray_indent(statement: Statement) -> RetinueError:
    message = "This line is indented, but the line above does not open a block."
    return error(message, statement.span, "Line it up with the line above.")


def _with_prose_joined(block: list[Line]) -> tuple[Line, ...]:
    """Make one text of each run of prose lines. The run may start with `replace`."""
    joined: list[Line] = []
    for is_prose, group in groupby(block, key=lambda line: isinstance(line, lines.Prose)):
        if not is_prose:
            joined += group
            continue
        run = [line for line in group if isinstance(line, lines.Prose)]
        before = joined[-1] if joined else None
        if isinstance(before, lines.Amendment) and isinstance(before.line, lines.Prose):
            joined[-1] = replace(before, line=_one_text([before.line, *run]))
        else:
            joined.append(_one_text(run))
    return tuple(joined)


def _one_text(run: list[lines.Prose]) -> lines.Prose:
    """A blank line in the run starts a paragraph."""
    first = previous = run[0]
    parts = list(first.text.parts)
    for prose in run[1:]:
        line_ends = LINE_END.findall(prose.span.source.text, previous.span.end, prose.span.start)
        parts += ["\n" * min(len(line_ends), 2), *prose.text.parts]
        previous = prose
    span = first.span.to(previous.span)
    return lines.Prose(span, e.Template(span, tuple(parts)), quiet=first.quiet)
