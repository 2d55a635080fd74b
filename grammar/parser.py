"""Parses the words of one line with the Lark grammar."""

import re
from pathlib import Path
from typing import Any

from lark import Lark, Token, UnexpectedToken

from . import limits
from .builder import Builder
from .cache import cache_folder
from .diagnostics import error
from .expressions import Expr, Link, Template
from .mistakes import explain
from .source import Source, Span
from .tokens import Word, split

GRAMMAR = Path(__file__).with_name("rules.lark")
STARTS = ["line", "row", "case", "expr"]

_SLOT = re.compile(
    r"\\(?P<escaped>[{}])|(?<![{$])\{(?P<value>[^\W\d_][^{}\n]*|\"[^{}\n]*)\}(?!\})|\[\[(?P<link>[^][\n]+)\]\]"
)


_LARK: Any = Lark(
    GRAMMAR.read_text(encoding="utf-8"),
    parser="lalr",
    lexer="basic",
    start=STARTS,
    propagate_positions=True,
    cache=str(folder / "grammar.pickle") if (folder := cache_folder()) else False,
)
_TERMINALS: dict[str, str] = {terminal.pattern.value: terminal.name for terminal in _LARK.terminals}


def parse_words(source: Source, words: list[Word], start: str) -> Any:
    """The node that `words` make, read as the grammar's rule `start`."""
    if len(words) > limits.LINE_WORDS:
        whole = Span(source, words[0].start, words[-1].end)
        raise error(f"This line has more than {limits.LINE_WORDS:,} words.", whole, "Give its parts names.")
    parser = _LARK.parse_interactive("", start)
    position = 0
    try:
        for word in words:
            terminal = _TERMINALS.get(word.text, "UNKNOWN") if word.sort == "plain" else word.sort
            parser.feed_token(Token(terminal, word.text, word.start, 1, 1, 1, 1, word.end))
            position += 1
        tree = parser.feed_eof()
    except UnexpectedToken:
        spellings = {terminal: text for text, terminal in _TERMINALS.items()}
        expected = {spellings.get(terminal) or str(terminal) for terminal in parser.accepts()}
        raise explain(source, words, position, expected, set(_TERMINALS), start) from None
    return Builder(source, parse_template).build(tree)


def parse_expression(span: Span) -> Expr:
    words = split(span.source, span.start, span.end)
    if not words:
        raise error("There is nothing here.", span, "Write a number or dice, such as 2d6 + 1.")
    return parse_words(span.source, words, "expr")


def _names_a_term(words: list[Word]) -> bool:
    return words[0].among("margin", "opponent") or words[len(words) > 1 and words[0].among("this")].sort in (
        "TERM",
        "STRING",
    )


def parse_template(span: Span) -> Template:
    """Find the `{Term}`s and `[[Term]]`s in a text. Brackets around anything else are just text."""
    source = span.source
    parts: list[str | Expr] = []
    done = span.start
    for match in _SLOT.finditer(source.text, span.start, span.end):
        sort = match.lastgroup or ""
        inner = Span(source, *match.span(sort))
        if sort == "escaped":
            part = match[sort]
        elif (words := split(source, inner.start, inner.end)) and _names_a_term(words):
            term = parse_expression(inner)
            part = Link(inner, term) if sort == "link" else term
        else:
            continue
        parts += [source.text[done : match.start()], part]
        done = match.end()
    return Template(span, (*parts, source.text[done : span.end]))
