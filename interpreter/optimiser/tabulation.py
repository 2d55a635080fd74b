"""Memoisation: what rests only on a few small values is worked out once for each, and then looked up.

Those values are mostly members and small numbers: one member's defence against another, the band for a total, what
is left of a pool after a loss. The plain compiler's code fills the tables in, so no operation is written twice.
"""

from collections.abc import Iterable
from typing import NamedTuple

from ..core import operations as ops
from ..core import pools
from ..core import primitives as p
from ..core.footprint import walk
from ..runtime.compiler import is_operator
from .summaries import Summaries, with_operands

_MOST_VARIABLES = 2
_MOST_ARGUMENTS = 3
# Without a call in it, an expression of this size is as quick as a look-up.
_QUICK = 7
# These take or give lists, though they do not go through them.
_ON_LISTS = {
    *(ops.count, ops.first, ops.total, ops.extreme, ops.pack, ops.listed, ops.passes),
    *(ops.invert_reach, ops.holders_of),
}


class Table(p.Function):
    """A function whose result for the same arguments is the same in every trial."""


class Preparing(NamedTuple):
    """These give what rolls a pool, and what throws held dice. A `Roll` or a `Throw` is left holding one of those."""

    rollers: p.Operation
    throwers: p.Operation


def is_on_dice(operation: p.Operation) -> bool:
    """If it goes through a list, that is only of the dice of one roll."""
    return operation.function.__module__ == pools.__name__


def _is_on_lists(operation: p.Operation) -> bool:
    return operation in _ON_LISTS or (operation.scans and not is_on_dice(operation))


class Tabulator:
    """For the `contents` of one routine. A list makes a poor key, so it first finds the variables that hold one."""

    def __init__(self, contents: Iterable[p.Primitive], summaries: Summaries, preparing: Preparing) -> None:
        self._preparing = preparing
        self._summaries = summaries
        self._lists: set[p.Expression] = set()
        for primitive, _ in walk(contents):
            if isinstance(primitive, p.Bind | p.Let) and self._is_long(primitive.value):
                self._lists.add(primitive.variable)
            elif isinstance(primitive, p.Each | p.Collect):
                self._lists.add(primitive.items)
            elif isinstance(primitive, p.Apply) and _is_on_lists(primitive.operation):
                self._lists.update(primitive.arguments[:1] if primitive.operation is not ops.pack else ())

    def _is_long(self, value: p.Expression) -> bool:
        match value:
            case p.Load():
                return value.place.store == "game" and value.place.key in (p.CAST.key, p.TURNS.key)
            case p.Apply():
                gives_one = value.operation in (ops.count, ops.first, ops.total, ops.extreme, ops.includes)
                return _is_on_lists(value.operation) and not gives_one
            case p.Call():
                return not value.arguments and self._is_long(value.function.body.result)
            case _:
                return isinstance(value, p.Collect) or value in self._lists

    def tabulated(self, expression: p.Expression) -> p.Expression:
        if isinstance(expression, p.Const | p.Variable):
            return expression
        if isinstance(expression, p.Roll) and not isinstance(expression.pool, p.Const):
            rollers = p.Apply(self._preparing.rollers, (expression.pool, p.Const(expression.span)))
            return p.Roll(self.tabulated(rollers), expression.span, expression.explodes)
        if isinstance(expression, p.Throw):
            return p.Throw(self.tabulated(p.Apply(self._preparing.throwers, (expression.held,))))
        summary = self._summaries.of(expression)
        is_keyed = 0 < len(summary.variables) <= _MOST_VARIABLES and summary.variables.isdisjoint(self._lists)
        if is_keyed and not summary.varies and (summary.size > _QUICK or _has_a_call(expression)):
            # The order is that of the expression, and so the same on every run.
            found = dict.fromkeys(each for each, _ in walk([expression]) if isinstance(each, p.Variable))
            variables = [variable for variable in found if variable in summary.variables]
            return self._looked_up(variables, expression, variables)
        if self._can_be_looked_up(expression):
            keys: dict[p.Variable, p.Expression] = {}
            result = self._with_keys(expression, keys, may_branch=True)
            if _has_a_call(result):
                return self._looked_up(keys, result, map(self.tabulated, keys.values()))
        return with_operands(expression, self.tabulated)

    def _looked_up(
        self, parameters: Iterable[p.Variable], result: p.Expression, keys: Iterable[p.Expression]
    ) -> p.Call:
        body = p.FunctionBody(tuple(parameters), result)
        table = Table(lambda: body)
        self._summaries.routines[table] = self._summaries.of(result)
        return p.Call(table, tuple(keys))

    def _can_be_looked_up(self, expression: p.Expression) -> bool:
        if not isinstance(expression, p.Apply) or _is_on_lists(expression.operation):
            return False
        unknown = _unknown_arguments(expression)
        # The lists of bonuses that are stacked are short, and much the same each time.
        is_short = expression.operation is ops.stack or not any(map(self._is_long, unknown))
        return is_short and 0 < len(unknown) <= _MOST_ARGUMENTS

    def _with_keys(
        self, expression: p.Expression, keys: dict[p.Variable, p.Expression], may_branch: bool
    ) -> p.Expression:
        """Keeps a chain of operations, and puts a new variable in place of each value that goes into it."""
        if isinstance(expression, p.Const):
            return expression
        if isinstance(expression, p.Apply) and self._can_be_looked_up(expression):
            is_link = len(_unknown_arguments(expression)) == 1
            if is_link or (may_branch and not is_operator(expression.operation)):
                return with_operands(expression, lambda each: self._with_keys(each, keys, may_branch and is_link))
        key = p.Variable()
        keys[key] = expression
        return key


def _unknown_arguments(apply: p.Apply) -> list[p.Expression]:
    return [argument for argument in apply.arguments if not isinstance(argument, p.Const)]


def _has_a_call(expression: p.Expression) -> bool:
    parts = (part for part, _ in walk([expression]))
    return any(
        isinstance(part, p.Call | p.Collect) or (isinstance(part, p.Apply) and not is_operator(part.operation))
        for part in parts
    )
