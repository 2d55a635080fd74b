"""Finds the shape of a run of terminals, by following the grammar's LALR tables.

Each terminal is put on a stack. Whenever the next one shows that the top of the stack completes a production, that
much is replaced by the phrase that it makes. At the end, one phrase is left.
"""

from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from . import tables
from .cache import cache_folder
from .tables import END, Production
from .tree import Start


def _load_tables() -> tables.Tables:
    built = tables.GRAMMAR.with_name(tables.file_name())
    if built.exists():
        return tables.load_tables(built)
    # The grammar has been edited since the package was built.
    folder = cache_folder()
    return tables.make_tables(folder and folder / "grammar.pickle")


_MOVES, _STARTS, TERMINALS = _load_tables()
_SPELLINGS = {terminal: text for text, terminal in TERMINALS.items()}


class Shape(NamedTuple):
    """A phrase with the numbers of its words in place of the words. `last` is that of its last word."""

    rule: str
    first: int
    last: int
    parts: "tuple[Part, ...]"


class Stuck(NamedTuple):
    """The word at `position` is none of those `expected`."""

    position: int
    expected: set[str]


Part = Shape | int | None
# The number of the first word of a symbol, and the parts that it gives to the phrase around it.
_Symbol = tuple[int, list[Part]]


@lru_cache(maxsize=4096)
def shape_of(terminals: tuple[str, ...], start: Start) -> Shape | Stuck:
    """Most lines differ from some other only in their names and numbers, so each run of terminals is parsed once."""
    states = [_STARTS[start]]
    symbols: list[_Symbol] = []
    for position, terminal in enumerate((*terminals, END)):
        for production in _completed(states, terminal):
            _replace_top(symbols, production, position)
        following = _MOVES[states[-1]].get(terminal)
        if not isinstance(following, int):
            return Stuck(position, _expected(states))
        states.append(following)
        symbols.append((position, [position]))
    _, (whole,) = symbols[0]
    assert isinstance(whole, Shape)
    return whole


def _completed(states: list[int], terminal: str) -> Iterator[Production]:
    """Each production that ends before the terminal. The states move on past it."""
    while isinstance(production := _MOVES[states[-1]].get(terminal), tuple):
        rule, length = production[:2]
        del states[len(states) - length :]
        following = _MOVES[states[-1]][rule]
        assert isinstance(following, int)
        states.append(following)
        yield production


def _replace_top(symbols: list[_Symbol], production: Production, position: int) -> None:
    _, length, phrase, yields_to_one_part, kept = production
    bottom = len(symbols) - length
    first = symbols[bottom][0] if length else position
    parts: list[Part] = []
    for place in kept:
        parts += [None] if place is None else symbols[bottom + place][1]
    if phrase == "add" and isinstance(left := parts[0], Shape) and left.rule == "add":
        # The grammar nests a sum to the left. Its terms are wanted in a row, with the signs between them.
        parts[:1] = left.parts
    if phrase and not (yields_to_one_part and len(parts) == 1):
        parts = [Shape(phrase, first, position - 1, tuple(parts))]
    symbols[bottom:] = [(first, parts)]


def _expected(states: list[int]) -> set[str]:
    """A state may complete a production on a terminal that then has no place, so each is tried to its end."""
    expected: set[str] = set()
    for terminal in filter(str.isupper, _MOVES[states[-1]]):
        trial = list(states)
        for _ in _completed(trial, terminal):
            pass
        if terminal in _MOVES[trial[-1]]:
            expected.add(_SPELLINGS.get(terminal, terminal))
    return expected
