"""Parses the words of one line with the Lark grammar."""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from lark import Lark, ParseTree, Token, Tree, UnexpectedToken

from . import limits, tables
from .cache import cache_folder
from .diagnostics import error
from .rereading import read_another_way
from .source import Source, Span
from .tokens import Word
from .tree import Phrase, Start

_MOST_REREADINGS = 8
_DEEPEST = 2 * limits.NESTING


class _Parser(NamedTuple):
    """`terminals` has the name of each keyword and sign that it knows."""

    lark: Lark
    terminals: dict[str, str]


_parsers: dict[str, _Parser] = {}


def parser_for(start: Start) -> _Parser:
    """The smallest that has this rule, unless one that has it is loaded already."""
    if start not in _parsers:
        part = "dice" if start in tables.PARTS["dice"] else "rules"
        lark = _load(part)
        terminals = {terminal.pattern.value: terminal.name for terminal in lark.terminals}
        _parsers.update(dict.fromkeys(tables.PARTS[part], _Parser(lark, terminals)))
    return _parsers[start]


def _load(part: str) -> Lark:
    built = tables.GRAMMAR.with_name(tables.file_name(part))
    if built.exists():
        return tables.load_tables(built)
    # The grammar has been edited since the package was built, or Lark is of another version.
    folder = cache_folder()
    return tables.make_parser(part, folder and folder / f"grammar-{part}.pickle")


class _Shape(NamedTuple):
    """A phrase with the numbers of its words in place of the words. `last` is that of its last word."""

    rule: str
    first: int
    last: int
    parts: "tuple[_Shape | int | None, ...]"


class _Stuck(NamedTuple):
    """The word at `position` is none of those `expected`."""

    position: int
    expected: set[str]


def parse_words(source: Source, words: Sequence[Word], start: Start) -> Phrase:
    """What `words` make, read as the grammar's rule `start`. Raises RetinueError if they make nothing."""
    if len(words) > limits.LINE_WORDS or words[-1].sort == "EXCESS":
        whole = Span(source, words[0].start, words[-1].end)
        raise error(f"This line has more than {limits.LINE_WORDS:,} words.", whole, "Give its parts names.")
    shape = _parse(words, start)
    if isinstance(shape, _Shape):
        return _phrase(shape, source, words, 0)
    # Most files have no shorthand, and no mistakes.
    from .shorthand import spell_out

    words, unclear = spell_out(source, words, start)
    shape = _parse(words, start)
    if isinstance(shape, _Shape):
        return _phrase(shape, source, words, 0)
    keywords = parser_for("line").terminals
    reread, stuck = words, shape
    for _ in range(_MOST_REREADINGS):
        reread = read_another_way(reread, stuck.position, stuck.expected, keywords)
        if not reread:
            break
        stuck = _parse(reread, start)
        if isinstance(stuck, _Shape):
            return _phrase(stuck, source, reread, 0)
        # A reading that gets well past a unit or a count is the one that was meant, and its mistake is further on.
        if shape.position + 2 < stuck.position < len(reread) and len(reread) >= len(words):
            words, shape = reread, stuck
    from .mistakes import Stumble, explain

    stumble = Stumble(source, words, shape.position, shape.expected, keywords.keys(), start, unclear, parse_words)
    raise explain(stumble)


def _parse(words: Sequence[Word], start: Start) -> _Shape | _Stuck:
    names = parser_for(start).terminals
    terminals = [names.get(word.text, "UNKNOWN") if word.sort == "plain" else word.sort for word in words]
    return _parse_terminals(tuple(terminals), start)


@lru_cache(maxsize=4096)
def _parse_terminals(terminals: tuple[str, ...], start: Start) -> _Shape | _Stuck:
    """Most lines differ from some other only in their names and numbers, so each run of terminals is parsed once."""
    lark, names = parser_for(start)
    parser = lark.parse_interactive("", start)  # pyright: ignore[reportUnknownMemberType]
    position = 0
    try:
        for terminal in terminals:
            parser.feed_token(Token(terminal, terminal, position, 1, 1, 1, 1, position))
            position += 1
        return _shape(parser.feed_eof(), 0)  # pyright: ignore[reportUnknownMemberType, reportUnknownArgumentType]
    except UnexpectedToken:
        accepted: set[str] = parser.accepts()  # pyright: ignore[reportUnknownVariableType]
        spellings = {name: text for text, name in names.items()}
        return _Stuck(position, {spellings.get(terminal, str(terminal)) for terminal in accepted})


def _shape(tree: ParseTree, depth: int) -> _Shape:
    """What is too deep is cut off here, and refused by `_phrase`."""
    parts: list[_Shape | int | None] = []
    children = _terms_of_sum(tree) if tree.data == "add" else tree.children
    for child in children if depth <= _DEEPEST else ():
        if isinstance(child, Tree):
            parts.append(_shape(child, depth + 1))
        else:
            parts.append(child.start_pos if child else None)
    return _Shape(str(tree.data), tree.meta.start_pos, tree.meta.end_pos, tuple(parts))


def _phrase(shape: _Shape, source: Source, words: Sequence[Word], depth: int) -> Phrase:
    start, end = words[shape.first].start, words[shape.last].end
    if depth > _DEEPEST:
        raise error("This line is nested too deeply.", Span(source, start, end), "Give its parts names.")
    parts: list[Phrase | Word | None] = []
    for part in shape.parts:
        if isinstance(part, _Shape):
            parts.append(_phrase(part, source, words, depth + 1))
        else:
            parts.append(None if part is None else words[part])
    return Phrase(shape.rule, start, end, tuple(parts))


def _terms_of_sum(tree: ParseTree) -> list[ParseTree | Token]:
    """The grammar nests a sum to the left. This gives its terms in a row, with the signs between them."""
    backwards: list[ParseTree | Token] = []
    left: ParseTree | Token = tree
    while isinstance(left, Tree) and left.data == "add":
        left, sign, term = left.children
        backwards += [term, sign]
    return [left, *reversed(backwards)]
