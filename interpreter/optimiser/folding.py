"""Constant folding: works out now whatever is the same in every trial.

A value that no trial changes is as good as a constant if all members agree on it, and so is a member's kind. Most of
a ruleset is about cases that one scenario never meets, and this is what lets those be dropped.
"""

from collections.abc import Sequence
from contextlib import suppress
from fractions import Fraction
from typing import NamedTuple

from ...grammar import RetinueError
from ..core import operations as ops
from ..core import primitives as p
from ..core.building import EMPTY, NO, NONE, YES, all_of
from ..core.data import ABSENT, Member
from ..core.primitives import Value
from ..model import Kind
from ..runtime.running import evaluate
from .ranges import Ranges
from .summaries import Summaries
from .world import Cell, TrialWorld, cell_of, is_of_members

# What no trial reaches may make no sense, such as a value of nobody. It is left as it is.
_NO_SENSE = (RetinueError, ArithmeticError, AttributeError, LookupError, TypeError, ValueError, AssertionError)
_STEPS_TO_COMPILE_A_PRIMITIVE = 15


def _agreed(values: Sequence[Value]) -> p.Const | None:
    first = values[0]
    return p.Const(first) if all(type(value) is type(first) and value == first for value in values) else None


def _is_zero(expression: p.Expression) -> bool:
    return isinstance(expression, p.Const) and type(expression.value) is int and expression.value == 0


class Changes(NamedTuple):
    """All that a trial may do: the cells that it writes, those that it clears, and the kinds that it creates."""

    written: set[Cell]
    cleared: set[Cell]
    recruited: set[Kind]


class Folder:
    def __init__(self, world: TrialWorld, changes: Changes) -> None:
        self.summaries = Summaries(changes.written)
        self.ranges = Ranges(self._values_of)
        self.changing = changes.written
        self._cleared = changes.cleared
        self.has_fractions = False
        self._world = world
        self._members = [*world.founders, *(Member("", kind) for kind in changes.recruited)]
        self._kinds = {member.kind for member in self._members}

    def fold(self, expression: p.Expression) -> p.Expression:
        """For an expression whose operands have been folded."""
        match expression:
            case p.Apply():
                folded = self._apply(expression)
            case p.Load():
                folded = self._load(expression)
            case p.IfElse():
                folded = self._if_else(expression)
            case p.Let():
                is_read = expression.variable in self.summaries.of(expression.result).variables
                folded = expression if is_read else self._after(expression.value, expression.result)
            case p.Collect():
                folded = self._worked_out(self._collect(expression))
            case p.Call() | p.Hold():
                folded = self._worked_out(expression)
            case _:
                folded = expression
        if isinstance(folded, p.Const) and isinstance(folded.value, Fraction):
            self.has_fractions = True
        return folded

    def at_start(self, cell: Cell, default: Value = ABSENT) -> p.Const | None:
        """What a cell holds as a trial starts, if that is the same for all who have it."""
        if not is_of_members(cell):
            return p.Const(self._world.at_start(self._world, cell, default))
        return _agreed([self._world.at_start(owner, cell, default) for owner in self._owners(cell)] or [default])

    def _owners(self, cell: Cell) -> list[Member]:
        store, key = cell
        self._world.spend(len(self._members) // 4)
        return [member for member in self._members if store != "values" or key in member.kind.entries]

    def _values_of(self, load: p.Load) -> list[Value]:
        cell = cell_of(load.place)
        if cell in self.changing or not is_of_members(cell):
            return []
        return [self._world.at_start(owner, cell, load.default) for owner in self._owners(cell)]

    def _is_always_there(self, place: p.Place) -> bool:
        cell = cell_of(place)
        if place.store != "values" or cell in self._cleared:
            return False
        return all(place.key in owner.values for owner in self._owners(cell))

    def _after(self, unread: p.Expression, result: p.Expression) -> p.Expression:
        return p.Let(p.Variable(), unread, result) if self.summaries.of(unread).matters else result

    def _worked_out(self, expression: p.Expression) -> p.Expression:
        summary = self.summaries.of(expression)
        if summary.varies or summary.variables:
            return expression
        self._world.spend(summary.size * _STEPS_TO_COMPILE_A_PRIMITIVE)
        with suppress(*_NO_SENSE):
            return p.Const(evaluate(self._world, expression, {}))
        return expression

    def _load(self, load: p.Load) -> p.Expression:
        cell, owner = cell_of(load.place), load.place.owner
        if cell in self.changing:
            return p.Load(load.place, ABSENT) if self._is_always_there(load.place) else load
        if isinstance(owner, p.Const) and isinstance(owner.value, Member):
            return p.Const(self._world.at_start(owner.value, cell, load.default))
        agreed = self.at_start(cell, load.default)
        return self._after(owner or NONE, agreed) if agreed else load

    def _if_else(self, choice: p.IfElse) -> p.Expression:
        then, otherwise = choice.then, choice.otherwise
        if isinstance(then, p.Const) and isinstance(otherwise, p.Const) and _agreed([then.value, otherwise.value]):
            return self._after(choice.condition, then)
        return choice

    def _collect(self, collect: p.Collect) -> p.Expression:
        items = collect.items
        is_empty = isinstance(items, p.Const) and not items.value
        if is_empty or (isinstance(collect.condition, p.Const) and not collect.condition.value):
            return self._after(items, EMPTY)
        is_filtered = isinstance(items, p.Collect) and items.element is items.variable
        if isinstance(items, p.Collect) and is_filtered and not self.summaries.of(items.condition).matters:
            # One loop does for both.
            both = all_of(p.Let(items.variable, collect.variable, items.condition), collect.condition)
            return p.Collect(collect.variable, items.items, both, collect.element, collect.cost)
        return collect

    def _apply(self, apply: p.Apply) -> p.Expression:
        operation, arguments = apply.operation, apply.arguments
        values = [argument.value for argument in arguments if isinstance(argument, p.Const)]
        if len(values) == len(arguments):
            with suppress(*_NO_SENSE):
                return p.Const(operation.function(*map(self._world.scan, values)))
            return apply
        first, last = arguments[0], arguments[-1]
        if operation is ops.same and isinstance(first, p.Load) and isinstance(last, p.Const) and last.value is ABSENT:
            return self._after(first, NO) if self._is_always_there(first.place) else apply
        if operation is ops.divide:
            self.has_fractions = True
        if operation in (ops.add, ops.subtract) and _is_zero(last):
            return first
        if operation is ops.add and _is_zero(first):
            return last
        if operation is ops.for_kind and isinstance(last, p.Const):
            agreed = _agreed([last.value[kind] for kind in self._kinds if kind in last.value] or [0])
            return self._after(first, agreed) if agreed else apply
        if operation is ops.is_a and isinstance(last, p.Const):
            answers = {kind.is_a(last.value) for kind in self._kinds}
            if answers == {True}:
                return p.Apply(ops.not_same, (first, NONE))
            return apply if True in answers else self._after(first, NO)
        if operation is ops.is_in and isinstance(last, p.Const):
            self._world.spend(len(self._members))
            is_everyone_in = all(operation.function(member, last.value) for member in self._members)
            return self._after(first, YES) if is_everyone_in else apply
        return self.ranges.unchecked(apply) or apply
