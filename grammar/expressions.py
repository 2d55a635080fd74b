"""Syntax nodes for formulas and conditions, as they were written. Analysis turns them into the model's formulas.

`Expr` is a closed union: each pass over it is a `match` that ends in `assert_never`.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import KW_ONLY
from fractions import Fraction
from functools import cached_property
from typing import Literal, assert_never

from .records import node
from .source import Span, fold

Operator = Literal["*", "/", "minimum", "maximum"]
Direction = Literal["down", "up", "to nearest"]
Order = Literal["above", "below", "at least", "at most"]
StateWord = Literal["given", "empty", "succeeded", "failed"]
Side = Literal["or more", "or less"]
Explosion = Literal["exploding", "compounding"]
KeptEnd = Literal["highest", "lowest"]
Aggregator = Literal["number", "total", "highest", "lowest", "first", "random"]


@node
class _Expr:
    span: Span


@node
class Constant(_Expr):
    """A number, yes or no, a name from a scale, a text, or nobody."""

    value: int | Fraction | bool | str | None


@node
class Name(_Expr):
    """`written` is the name alone, without any brackets around it. A name that is only implied has none.

    What is in quotes may turn out to be text. If it has anything in braces, `template` is how it reads as text.
    """

    text: str
    quoted: bool = False
    written: Span | None = None
    template: Template | None = None

    @cached_property
    def key(self) -> str:
        return fold(self.text)


@node
class This(_Expr):
    kind: Name


@node
class Every(_Expr):
    kind: Name


@node
class Possessive(_Expr):
    owner: Expr
    name: Name


@node
class Lookup(_Expr):
    subject: Expr
    keys: tuple[Expr, ...]


@node
class Cap(_Expr):
    pool: Expr


@node
class Chosen(_Expr):
    selector: Expr


@node
class Sum(_Expr):
    """Terms, each with its sign as 1 or -1."""

    terms: tuple[tuple[int, Expr], ...]


@node
class Arithmetic(_Expr):
    operator: Operator
    left: Expr
    right: Expr


@node
class Rounded(_Expr):
    value: Expr
    direction: Direction


@node
class Compare(_Expr):
    operator: Order | Literal["is", "includes", "has"]
    left: Expr
    right: Expr


@node
class Between(_Expr):
    value: Expr
    low: Expr
    high: Expr


@node
class State(_Expr):
    subject: Expr
    state: StateWord


@node
class IsA(_Expr):
    subject: Expr
    kind: Name


@node
class Not(_Expr):
    condition: Expr


@node
class Logic(_Expr):
    operator: Literal["and", "or"]
    operands: tuple[Expr, ...]


@node
class Conditional(_Expr):
    value: Expr
    condition: Expr
    otherwise: Expr | None


@node
class Filter(_Expr):
    group: Expr
    condition: Expr


@node
class Aggregate(_Expr):
    operator: Aggregator
    value: Expr | None
    group: Expr


@node
class FaceTest:
    face: Expr
    side: Side | Literal["all but"] | None


@node
class _Sifting(_Expr):
    """The words that can follow dice. If `dropping`, `keep` says which dice are left out instead."""

    _: KW_ONLY
    reroll: FaceTest | None = None
    repeatedly: bool = False
    explode: Explosion | None = None
    explode_on: FaceTest | None = None
    explode_once: bool = False
    treat: tuple[FaceTest, Expr] | None = None
    keep: tuple[KeptEnd, Expr] | None = None
    dropping: bool = False
    counting: FaceTest | None = None


@node
class Dice(_Sifting):
    """`faces` is the number of sides, or each face in turn. `d66` has 6 sides and 2 `digits`."""

    count: Expr
    faces: Expr | tuple[int, ...]
    digits: int = 1


@node
class Sifted(_Sifting):
    pool: Expr


@node
class Unique(_Expr):
    """`4d6 rerolling duplicates`. With a `test`, only those of some faces."""

    dice: Expr
    test: FaceTest | None
    repeatedly: bool


@node
class Mixed(_Expr):
    parts: tuple[Expr, ...]


@node
class Totals(_Expr):
    count: Expr
    each: Expr


@node
class Without(_Expr):
    pool: Expr
    others: Expr


@node
class DieOf(_Expr):
    pool: Expr
    end: KeptEnd
    place: int


@node
class LargestSet(_Expr):
    pool: Expr
    wants_face: bool


@node
class Doubled(_Expr):
    dice: Expr


@node
class Extreme(_Expr):
    end: KeptEnd
    values: tuple[Expr, ...]


@node
class Acting(_Expr):
    kind: Name


@node
class Sorted(_Expr):
    group: Expr
    key: Expr
    highest_first: bool


@node
class Copies(_Expr):
    count: Expr
    item: Name


@node
class Occurrences(_Expr):
    item: Expr
    group: Expr


@node
class Quantity(_Expr):
    """`8 gp 9 sp`: each count, with its unit."""

    parts: tuple[tuple[Expr, Name], ...]


@node
class TableRolls(_Expr):
    table: Name
    count: Expr | None
    different: bool = False


@node
class Counted(_Expr):
    """How many dice of a named roll show a face."""

    roll: Expr
    test: FaceTest


@node
class Link(_Expr):
    """`[[Term]]` in prose."""

    term: Expr


@node
class Template(_Expr):
    """Text with `{Term}`s and links between its pieces."""

    parts: tuple[str | Expr, ...]


Expr = (
    Constant | Name | This | Every | Possessive | Lookup | Cap | Chosen | Sum | Arithmetic | Rounded | Compare
    | Between | State | IsA | Not | Logic | Conditional | Filter | Aggregate | Dice | Counted | Link | Template
    | Sifted | Mixed | Totals | Without | DieOf | LargestSet | Doubled | Extreme | Acting | Sorted | Copies
    | Occurrences | Quantity | TableRolls | Unique
)  # fmt: skip


def children(expr: Expr) -> list[Expr]:
    """The expressions directly inside one."""
    match expr:
        case Constant() | Name():
            return []
        case This() | Every() | Acting():
            return [expr.kind]
        case Possessive():
            return [expr.owner, expr.name]
        case Lookup():
            return [expr.subject, *expr.keys]
        case Cap() | DieOf() | LargestSet():
            return [expr.pool]
        case Chosen():
            return [expr.selector]
        case Sum():
            return [term for _, term in expr.terms]
        case Arithmetic() | Compare():
            return [expr.left, expr.right]
        case Rounded():
            return [expr.value]
        case Between():
            return [expr.value, expr.low, expr.high]
        case State():
            return [expr.subject]
        case IsA():
            return [expr.subject, expr.kind]
        case Not():
            return [expr.condition]
        case Logic():
            return list(expr.operands)
        case Conditional():
            return [part for part in (expr.value, expr.condition, expr.otherwise) if part]
        case Filter():
            return [expr.group, expr.condition]
        case Aggregate():
            return [part for part in (expr.value, expr.group) if part]
        case Dice():
            faces = [] if isinstance(expr.faces, tuple) else [expr.faces]
            return [expr.count, *faces, *_parts_of_sifting(expr)]
        case Sifted():
            return [expr.pool, *_parts_of_sifting(expr)]
        case Unique():
            return [expr.dice, expr.test.face] if expr.test else [expr.dice]
        case Mixed():
            return list(expr.parts)
        case Totals():
            return [expr.count, expr.each]
        case Without():
            return [expr.pool, expr.others]
        case Doubled():
            return [expr.dice]
        case Extreme():
            return list(expr.values)
        case Sorted():
            return [expr.group, expr.key]
        case Copies():
            return [expr.count, expr.item]
        case Occurrences():
            return [expr.item, expr.group]
        case Quantity():
            return [count for count, _ in expr.parts]
        case TableRolls():
            return [part for part in (expr.count, expr.table) if part]
        case Counted():
            return [expr.roll, expr.test.face]
        case Link():
            return [expr.term]
        case Template():
            return [part for part in expr.parts if not isinstance(part, str)]
        case _:
            assert_never(expr)


def _parts_of_sifting(dice: Dice | Sifted) -> list[Expr]:
    parts = [test.face for test in (dice.reroll, dice.explode_on) if test]
    if dice.treat:
        test, value = dice.treat
        parts += [test.face, value]
    if dice.keep:
        parts.append(dice.keep[1])
    if dice.counting:
        parts.append(dice.counting.face)
    return parts


def walk(expr: Expr) -> Iterator[Expr]:
    """An expression and all that is inside it."""
    pending = [expr]
    while pending:
        part = pending.pop()
        yield part
        pending += reversed(children(part))
