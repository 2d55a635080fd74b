"""Value range analysis: finds the least and the most that a whole number can be.

Every sum in a rule is checked against the limit on digits, and every amount is raised to 0. Where the range shows that
such a check can never do anything, it is dropped.
"""

from collections.abc import Callable
from typing import NamedTuple

from ...grammar import limits
from ..core import operations as ops
from ..core import primitives as p
from ..core.primitives import Value
from ..dice import Pool


class Range(NamedTuple):
    least: int
    most: int


def _of_values(values: list[Value]) -> Range | None:
    """An amount in units is not a plain int, and the checks may change its type."""
    return Range(min(values), max(values)) if values and all(type(value) is int for value in values) else None


def _of_pool(pool: Pool) -> Range | None:
    kept = pool.how_many_kept(pool.size)
    if not pool.is_plain:
        return None
    return Range(kept * pool.numbers[0], kept * pool.top) if pool.counting is None else Range(0, kept)


class Ranges:
    """`values_of` gives all that a `Load` can find, or nothing if that is not known."""

    def __init__(self, values_of: Callable[[p.Load], list[Value]]) -> None:
        self._values_of = values_of
        self._known: dict[p.Expression, Range | None] = {}

    def note(self, variable: p.Variable, value: p.Expression) -> None:
        """For a variable that is bound only once."""
        self._known[variable] = self.of(value)

    def unchecked(self, apply: p.Apply) -> p.Expression | None:
        """If it is a check that would always give back one of its arguments, that argument."""
        match apply:
            case p.Apply(ops.bounded, (value, _)):
                found = self.of(value)
                return value if found and found.least > -limits.LARGEST and found.most < limits.LARGEST else None
            case p.Apply(ops.larger, (p.Const() as floor, value)):
                lowest, found = self.of(floor), self.of(value)
                return value if lowest and found and lowest.most <= found.least else None
            case _:
                return None

    def of(self, expression: p.Expression) -> Range | None:
        if expression not in self._known:
            self._known[expression] = self._find(expression)
        return self._known[expression]

    def _find(self, expression: p.Expression) -> Range | None:
        match expression:
            case p.Const(value):
                return _of_values([value])
            case p.Load():
                return _of_values(self._values_of(expression))
            case p.Roll(p.Const(pool)):
                return _of_pool(pool)
            case p.Let():
                return self.of(expression.result)
            case p.IfElse(_, one, other) | p.Apply(ops.larger | ops.smaller, (one, other)):
                left, right = self.of(one), self.of(other)
                return left and right and _of_values([*left, *right])
            case p.Apply(ops.add | ops.subtract | ops.multiply as operation, (one, other)):
                left, right = self.of(one), self.of(other)
                return left and right and _of_values([operation.function(a, b) for a in left for b in right])
            case _:
                return None
