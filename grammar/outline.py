"""Reads a whole rule file: nests its lines by their indents, and parses each one apart so that all mistakes show."""

import unicodedata
from dataclasses import replace
from functools import lru_cache

from . import limits, lines
from .diagnostics import Diagnostic, RetinueError, error, in_order
from .expressions import Conditional, Expr, Template
from .parser import parse_words
from .records import record
from .source import CONTROLS, Source, Span
from .tokens import SPACES, Word, split

_NEEDS_BODY = (
    lines.Handler, lines.Action, lines.Table, lines.Story, lines.Note,
    lines.If, lines.ForEach, lines.Repeat, lines.Band,
)  # fmt: skip
_OPENS_BLOCK = (*_NEEDS_BODY, lines.Kind, lines.Effect, lines.Preset, lines.Roll)
_TAKES_DETAILS = (lines.Field, lines.Value, lines.Ask, lines.Event, lines.Scale, lines.BonusType)
_UNFINISHED = (",", "+", "-", "*", "/", "and", "or", "with", "otherwise")


@record
class _Unparsed:
    indent: str
    words: list[Word]
    children: "list[_Unparsed]"


@lru_cache(maxsize=16)
def parse(name: str, text: str) -> tuple[lines.Line, ...]:
    """The lines of a rule file. Raises RetinueError with every mistake of form that it holds.

    The lines are shared between callers, who copy what they change.
    """
    text = unicodedata.normalize("NFC", text).removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
    source = Source(name, text)
    if control := CONTROLS.search(text):
        span = Span(source, *control.span())
        raise error(f"There is an invisible control character here (U+{ord(control[0]):04X}).", span, "Delete it.")
    reader = _Reader(source)
    parsed = reader.block(reader.nest(), "line")
    if reader.problems:
        raise RetinueError(*in_order(reader.problems))
    return parsed


class _Reader:
    def __init__(self, source: Source) -> None:
        self.source = source
        self.problems: list[Diagnostic] = []

    def span(self, line: _Unparsed) -> Span:
        return Span(self.source, line.words[0].start, line.words[-1].end)

    def nest(self) -> list[_Unparsed]:
        top: list[_Unparsed] = []
        open_lines: list[_Unparsed] = []
        for line in self.logical_lines():
            while open_lines and len(line.indent) <= len(open_lines[-1].indent):
                open_lines.pop()
            if len(open_lines) > limits.NESTING:
                raise error(f"This line is indented more than {limits.NESTING} levels deep.", self.span(line))
            siblings = open_lines[-1].children if open_lines else top
            level = siblings[0].indent if siblings else line.indent
            above = open_lines[-1].indent if open_lines else ""
            if line.indent != level or not line.indent.startswith(above):
                self.problems.append(self.uneven(line, level, above))
            siblings.append(line)
            open_lines.append(line)
        return top

    def uneven(self, line: _Unparsed, level: str, above: str) -> Diagnostic:
        if len(set(line.indent + level + above)) > 1:
            return Diagnostic(
                "This block is indented with both tabs and spaces.", self.span(line), "Use one or the other."
            )
        unit = "tabs" if "\t" in level else "spaces"
        hint = f"Indent it by {len(level)} {unit}, not {len(line.indent)}."
        return Diagnostic("This line does not line up with the lines above it.", self.span(line), hint)

    def logical_lines(self) -> list[_Unparsed]:
        found: list[_Unparsed] = []
        start = brackets = 0
        for text in self.source.text.split("\n"):
            words = split(self.source, start, start + len(text.rstrip()))
            start += len(text) + 1
            if not words:
                continue
            indent = "".join(c if c == "\t" else " " for c in text[: len(text) - len(text.lstrip(SPACES))])
            last = found[-1] if found else None
            if last and len(indent) > len(last.indent) and _runs_on(last.words, brackets, words):
                last.words += words
            else:
                found.append(_Unparsed(indent, words, []))
                brackets = 0
            brackets += sum(word.among("(", "[") - word.among(")", "]") for word in words)
        return found

    def block(self, block: list[_Unparsed], start: str) -> tuple[lines.Line, ...]:
        parsed: list[lines.Line] = []
        for unparsed in block:
            try:
                parsed.append(self.line(unparsed, start))
            except RetinueError as mistake:
                self.problems += mistake.diagnostics
                # Look for further mistakes under it, where it is plain what sort of lines those are.
                if unparsed.words[0].among("kind", "action", "procedure", "on", "if", "roll", "example", "scenario"):
                    self.block(unparsed.children, "line")
        return self.join_prose(parsed)

    def line(self, unparsed: _Unparsed, start: str) -> lines.Line:
        line: lines.Line = parse_words(self.source, unparsed.words, start)
        outer, head = line, line.line if isinstance(line, lines.Edit) else line
        colon = unparsed.words[-1].among(":")
        if isinstance(head, lines.Value) and head.value is None:
            head.value, details = self.cases(unparsed)
            head.body = self.block(details, "line")
        elif unparsed.children and not head.body:
            if isinstance(head, _OPENS_BLOCK) and not colon:
                raise self.missing_colon(unparsed)
            if not isinstance(head, _OPENS_BLOCK + _TAKES_DETAILS):
                raise self.stray_indent(unparsed)
            head.body = self.block(unparsed.children, "row" if isinstance(head, lines.Table) else "line")
        elif unparsed.children:
            hint = "Move what follows that colon onto a line of its own, and indent both."
            raise error("The line above already has its step, after the colon.", self.span(unparsed.children[0]), hint)
        elif not (isinstance(outer, lines.Edit) and outer.verb == "remove"):
            while head.body:
                head = head.body[0]
            if colon or isinstance(head, _NEEDS_BODY):
                hint = "Indent its lines under it." if colon else "End it with a colon, and indent its lines under it."
                raise error("Nothing is written under this line.", self.span(unparsed), hint)
        return outer

    def missing_colon(self, line: _Unparsed) -> RetinueError:
        end = line.words[-1].end
        return error("This line needs a colon at its end.", Span(self.source, end, end), 'Add ":" here.')

    def stray_indent(self, line: _Unparsed) -> RetinueError:
        hint = "Line it up with the line above."
        return error(
            "This line is indented, but the line above does not open a block.", self.span(line.children[0]), hint
        )

    def cases(self, line: _Unparsed) -> tuple[Expr, list[_Unparsed]]:
        """The value written in cases under `Name is:`, and the lines after the last case."""
        last = next((i for i, case in enumerate(line.children) if case.words[0].among("otherwise")), None)
        if last is None:
            hint = 'Write a line "VALUE if CONDITION" for each case, then "otherwise VALUE".'
            raise error('A value in cases must end with "otherwise".', self.span(line), hint)
        if last > limits.NESTING:
            raise error(f"This value has more than {limits.NESTING} cases.", self.span(line), "Use a table.")
        value: Expr | None = None
        for case in reversed(line.children[: last + 1]):
            if case.children:
                raise self.stray_indent(case)
            parsed: Expr = parse_words(self.source, case.words, "case")
            if value is None:
                value = parsed
            elif isinstance(parsed, Conditional) and parsed.otherwise is None:
                value = replace(parsed, otherwise=value)
            else:
                raise error("This case does not say when it applies.", parsed.span, 'Write "VALUE if CONDITION".')
        assert value
        return value, line.children[last + 1 :]

    def join_prose(self, block: list[lines.Line]) -> tuple[lines.Line, ...]:
        """Make one text of each run of prose lines. A blank line in the run starts a paragraph."""
        joined: list[lines.Line] = []
        runs: dict[lines.Prose, list[str | Expr]] = {}
        previous: lines.Prose | None = None
        for line in block:
            if previous and isinstance(line, lines.Prose):
                gap = self.source.text.count("\n", previous.span.end, line.span.start)
                runs[previous] += ["\n" * min(gap, 2), *line.text.parts]
                previous.span = previous.span.to(line.span)
                continue
            joined.append(line)
            head = line.line if isinstance(line, lines.Edit) else line
            previous = head if isinstance(head, lines.Prose) else None
            if previous:
                runs[previous] = list(previous.text.parts)
        for prose, parts in runs.items():
            prose.text = Template(prose.span, tuple(parts))
        return tuple(joined)


def _runs_on(words: list[Word], open_brackets: int, following: list[Word]) -> bool:
    """Whether a line is continued by the more deeply indented one after it."""
    if words[-1].among(":") or words[-1].sort == "PROSE" or (len(words) == 1 and words[0].among("otherwise")):
        return False
    adds_text = following[0].among("else", "worded") and len(following) > 1 and following[1].sort == "STRING"
    return open_brackets > 0 or words[-1].among(*_UNFINISHED) or adds_text or following[0].among("and", "or")
