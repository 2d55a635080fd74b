"""Lowers formulas to expressions."""

from collections.abc import Collection
from functools import cache
from typing import assert_never

from ..model import nodes as m
from ..model.traversal import is_random
from . import lists, pools
from . import operations as ops
from . import primitives as p
from .building import (
    EMPTY,
    NONE,
    THE_CAST,
    ZERO,
    all_of,
    any_of,
    apply,
    if_else,
    negative,
    select,
    sum_of,
    the_game,
    with_name,
)
from .data import ACTOR
from .lowering import (
    INSIDE,
    Definitions,
    cost_of,
    dice_key,
    is_division,
    locals_named,
    may_be_long,
    number_among,
    success_key,
)

_COMPARISONS = {
    "is": ops.equal,
    "above": ops.above,
    "below": ops.below,
    "at least": ops.at_least,
    "at most": ops.at_most,
    "includes": ops.includes,
}


class Formulas:
    """Lowers the formulas of one rule, and keeps the variable of each local that they name.

    A local that a step defines has a variable of its own. Others go by key, as several steps may bind them: the
    results of actions, and whether a named roll succeeded. Those in `uncertain` may have no value when they are read.
    """

    def __init__(
        self,
        definitions: Definitions,
        known: dict[str, p.Expression] | None = None,
        uncertain: Collection[m.Entry] = (),
    ) -> None:
        self.definitions = definitions
        self._by_key = {} if known is None else known
        self._defined: dict[m.Entry, p.Variable] = {}
        self._uncertain = uncertain

    def by_key(self, key: str) -> p.Expression:
        if key not in self._by_key:
            self._by_key[key] = p.Variable()
        return self._by_key[key]

    def variable(self, key: str) -> p.Variable:
        found = self.by_key(key)
        assert isinstance(found, p.Variable)
        return found

    def define(self, entry: m.Entry) -> p.Variable:
        self._defined[entry] = p.Variable()
        return self._defined[entry]

    def local(self, entry: m.Entry) -> p.Expression:
        return self._defined.get(entry) or self.by_key(entry.key)

    def captured(self, *formulas: m.Formula | None) -> dict[str, p.Expression]:
        """The locals that some formulas need from outside themselves, by key."""
        found: dict[str, p.Expression] = {}
        for formula in formulas:
            for key, entry in locals_named(formula) if formula else ():
                found[key] = self.local(entry) if entry else self.by_key(key)
        return found

    def scope(self, *formulas: m.Formula | None) -> p.Expression:
        """What a note needs, for the formulas to be explained."""
        captured = {ACTOR: self.by_key(ACTOR)} | self.captured(*formulas)
        return p.Apply(ops.scope, (p.Const(tuple(captured)), *captured.values()))

    def function(self, formula: m.Formula) -> tuple[p.Function, dict[str, p.Expression]]:
        """A formula as a function of the locals that it needs, and those locals."""
        captured = self.captured(formula)

        @cache
        def multiplied(times: int) -> p.Function:
            def lower() -> p.FunctionBody:
                inner = Formulas(self.definitions.multiplied(times), uncertain=self._uncertain)
                parameters = tuple(inner.variable(key) for key in captured)
                return p.FunctionBody(parameters, inner.lower(formula), cost_of([formula], formula.span))

            return p.Function(lower, multiplied=multiplied)

        return multiplied(1), captured

    def inside_value(self, read: m.Read) -> "Formulas":
        """For the formula of a value that has no parameters, where it is read."""
        return Formulas(self.definitions, {ACTOR: self.member(read.owner)} if read.owner else {})

    def _multiplied(self, times: int) -> "Formulas":
        """The same locals, with each pool rolled so many times."""
        other = Formulas(self.definitions.multiplied(times), uncertain=self._uncertain)
        other._by_key, other._defined = self._by_key, self._defined
        return other

    def maybe(self, formula: m.Formula | None, otherwise: p.Expression = NONE) -> p.Expression:
        return self.lower(formula) if formula else otherwise

    def lower(self, formula: m.Formula) -> p.Expression:
        match formula:
            case m.Constant():
                return p.Const(formula.value)
            case m.Read():
                owner = self.member(formula.owner) if formula.owner else None
                return self.definitions.read(owner, formula.entry, tuple(map(self.lower, formula.arguments)))
            case m.Actor():
                return self.by_key(ACTOR)
            case m.Local():
                return self._local(formula)
            case m.Sum():
                return apply(ops.bounded, sum_of(self.terms(formula)), p.Const(formula.span))
            case m.Compare():
                return self._compare(formula)
            case (
                m.Dice() | m.Sifted() | m.ScaleDie() | m.Mixed() | m.Totals() | m.Faces() | m.Without() | m.DieOf()
                | m.LargestSet() | m.Unique()
            ):  # fmt: skip
                return self._dice(formula)
            case m.Doubled():
                return self._multiplied(2 * self.definitions.times).lower(formula.dice)
            case m.Extreme():
                return pools.extreme(self, formula)
            case m.TheGame():
                return the_game(formula.kind)
            case m.Acting():
                acting = apply(ops.acting, p.Load(p.TURNS, None), p.Const(formula.kind))
                return apply(ops.somebody, acting, p.Const(formula.span)) if formula.sure else acting
            case m.TableRolls():
                count = formula.count and self._multiplied(1).lower(formula.count)
                return self.definitions.multiplied(1).tables.rolls(formula, count, self._inside)
            case m.Column():
                fields = (p.Const(formula.column), p.Const(formula.table), p.Const(formula.span))
                return apply(ops.column, self.lower(formula.row), *fields)
            case m.Arithmetic():
                return self._arithmetic(formula)
            case m.Rounded():
                rounded = self._rounded(formula)
                return apply(ops.in_units, rounded, p.Const(formula.units)) if formula.units else rounded
            case m.Logic():
                join = all_of if formula.operator == "and" else any_of
                return join(*map(self.lower, formula.operands))
            case m.Not():
                return apply(ops.negation, self.lower(formula.condition))
            case m.Conditional():
                condition = self.lower(formula.condition)
                return if_else(condition, self.lower(formula.value), self.maybe(formula.otherwise, ZERO))
            case m.Between():
                return self._between(formula)
            case m.State():
                return self._state(formula)
            case m.Cap():
                assert formula.pool.owner
                return self.definitions.cap(self.member(formula.pool.owner), formula.pool.entry)
            case m.Under():
                return self.definitions.has(self.member(formula.owner), formula.effect)
            case m.Everyone():
                return self.definitions.everyone(formula.kind)
            case m.OfKind():
                return apply(ops.is_a, self.lower(formula.subject), p.Const(formula.kind))
            case m.Group() | m.Filter() | m.Aggregate() | m.Sorted() | m.Copies() | m.Occurrences():
                return lists.lower(self, formula)
            case m.Cell():
                return self._cell(formula, blank=False)
            case m.Filled():
                return self._filled(formula.cell)
            case m.Rank():
                return apply(ops.rank, self.lower(formula.value), p.Const(formula.scale))
            case m.Stepped():
                start, steps = self.lower(formula.start), self.lower(formula.steps)
                return apply(ops.step_along, start, steps, p.Const(formula.scale))
            case m.Picked():
                number = number_among(self.lower(formula.selector), [name for name, _ in formula.options])
                return select(number, [self.lower(option) for _, option in formula.options])
            case m.Unrolled():
                function, captured = self.function(formula.dice)
                return p.Hold(function, tuple(captured.values()), " ".join(formula.span.text.split()))
            case m.Counted():
                dice = self.by_key(dice_key(formula.roll.entry))
                return apply(pools.count_faces, dice, pools.faces_of(self, formula.test), p.Const(formula.roll.span))
            case m.Mention():
                return p.Const(formula.text)
            case m.Template():
                return apply(ops.text, p.Const(formula.span), *map(self._in_text, formula.parts))
            case _:
                assert_never(formula)

    def member(self, formula: m.Formula) -> p.Expression:
        """A member who must be somebody."""
        value = self.lower(formula)
        if isinstance(formula, m.Actor | m.TheGame):
            return value
        if isinstance(formula, m.Local | m.Read) and not formula.entry.type.optional:
            return value
        return apply(ops.somebody, value, p.Const(formula.span))

    def terms(self, total: m.Sum) -> list[p.Expression]:
        return [self.lower(term) if sign > 0 else negative(self.lower(term)) for sign, term in total.terms]

    def _dice(self, formula: m.Pool | m.DieOf | m.LargestSet) -> p.Expression:
        times = self.definitions.times
        if times == 1:
            return pools.lower(self, formula)
        plain = self._multiplied(1)
        if not is_random(formula):
            return plain.lower(formula)
        return pools.added_up(times, lambda: plain.lower(formula), formula)

    @property
    def _inside(self) -> p.Expression:
        return self._by_key.get(INSIDE, EMPTY)

    def _cell(self, cell: m.Cell, blank: bool) -> p.Expression:
        return self.definitions.tables.cell(
            cell.table, self.lower(cell.key), cell.column, cell.span, self._inside, blank
        )

    def _filled(self, cell: m.Cell | m.Column) -> p.Expression:
        if isinstance(cell, m.Column):
            return apply(ops.has_column, self.lower(cell.row), p.Const(cell.column))
        are_filled = tuple(row.cells[cell.column or 0] is not None for row in cell.table.rows)
        row = self.definitions.tables.row(cell.table, self.lower(cell.key), cell.span)
        return apply(ops.item, p.Const(are_filled), row)

    def _in_text(self, part: str | m.Formula) -> p.Expression:
        """A blank text of a row that was rolled is no text, so that the same rule does not fail by chance."""
        if isinstance(part, m.Column) and part.table.types[part.column].sort == "text":
            return apply(ops.column_or_no_text, self.lower(part.row), p.Const(part.column))
        return p.Const(part) if isinstance(part, str) else self.lower(part)

    def blank_as_zero(self, formula: m.Formula) -> p.Expression:
        """For a total over a list, to which a blank cell adds nothing."""
        if isinstance(formula, m.Cell):
            return self._cell(formula, blank=True)
        if isinstance(formula, m.Column):
            return apply(ops.column_or_zero, self.lower(formula.row), p.Const(formula.column))
        return self.lower(formula)

    def _local(self, local: m.Local) -> p.Expression:
        value = self.local(local.entry)
        if local.entry in self._uncertain:
            value = apply(ops.reported, value, p.Const(local.entry.name), p.Const(local.span))
        type_ = local.entry.type
        if type_.sort == "list" and type_.kind and type_.kind.ruleset.retires:
            return apply(ops.still_in, value, THE_CAST)
        return pools.thrown(value, self.definitions.times) if local.entry.dice else value

    def _compare(self, comparison: m.Compare) -> p.Expression:
        left, right = self.lower(comparison.left), self.lower(comparison.right)
        if comparison.operator == "is" and may_be_long(comparison.left):
            left = apply(ops.scanned, left)
        return apply(_COMPARISONS[comparison.operator], left, right)

    def _divisor(self, division: m.Arithmetic) -> p.Expression:
        return apply(ops.divisor, self.lower(division.right), p.Const(division.right.span))

    def _arithmetic(self, formula: m.Arithmetic) -> p.Expression:
        left, span = self.lower(formula.left), p.Const(formula.span)
        match formula.operator:
            case "/":
                return apply(ops.bounded, apply(ops.divide, left, self._divisor(formula)), span)
            case "*":
                return apply(ops.bounded, apply(ops.multiply, left, self.lower(formula.right)), span)
            case "minimum":
                return apply(ops.larger, left, self.lower(formula.right))
            case "maximum":
                return apply(ops.smaller, left, self.lower(formula.right))
            case _:
                assert_never(formula.operator)

    def _rounded(self, formula: m.Rounded) -> p.Expression:
        division = formula.value
        if formula.direction == "to nearest":
            return apply(ops.round_to_nearest, self.lower(division))
        if not is_division(division):
            return apply(ops.round_down if formula.direction == "down" else ops.round_up, self.lower(division))
        # The commonest case by far, and much quicker with no Fraction in between.
        dividend = self.lower(division.left)
        if formula.direction == "down":
            quotient = apply(ops.floor_divide, dividend, self._divisor(division))
        else:
            quotient = negative(apply(ops.floor_divide, negative(dividend), self._divisor(division)))
        return apply(ops.bounded, quotient, p.Const(formula.span))

    def _between(self, formula: m.Between) -> p.Expression:
        def holds(low: p.Expression, value: p.Expression) -> p.Expression:
            return all_of(apply(ops.at_most, low, value), apply(ops.at_most, value, self.lower(formula.high)))

        return with_name(
            self.lower(formula.low), lambda low: with_name(self.lower(formula.value), lambda value: holds(low, value))
        )

    def _state(self, formula: m.State) -> p.Expression:
        match formula.state:
            case "succeeded" | "failed":
                assert isinstance(formula.subject, m.Local)
                succeeded = self.by_key(success_key(formula.subject.entry))
                return apply(ops.same, succeeded, p.Const(formula.state == "succeeded"))
            case "empty":
                return apply(ops.negation, self.lower(formula.subject))
            case "given":
                return apply(ops.not_same, self.lower(formula.subject), NONE)
            case _:
                assert_never(formula.state)
