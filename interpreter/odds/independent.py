"""Quick ways to the odds of an operation on independent whole numbers. Each gives None if it does not apply."""

from bisect import bisect_left
from collections.abc import Iterable
from itertools import accumulate
from math import comb, gcd

from ...grammar import limits
from ..core import operations as ops
from ..core.primitives import Operation, Value
from ..model import Quantity
from .budget import Budget, multiplying
from .chances import Weighted
from .counts import Counts, add, combine, counts_of, repeat
from .results import units_of

_WHOLE = {int, Quantity}
COMPARISONS = (ops.equal, ops.unequal, ops.above, ops.below, ops.at_least, ops.at_most)
# Values are listed with all that lie between them, if that makes no more than so many times as many.
_MOST_SPREAD = 20


def signed_sum(terms: Iterable[tuple[int, Weighted[Value]]], budget: Budget) -> Weighted[Value] | None:
    """Each term has its sign."""
    constant = 0
    times: dict[tuple[tuple[tuple[int, int], ...], int], int] = {}
    units = ()
    for sign, (weights, total) in terms:
        budget.spend(2 + len(weights) / 4)
        sorts = set(map(type, weights))
        if not sorts <= _WHOLE:
            return None
        if Quantity in sorts:
            units = units_of(weights)
        if len(weights) == 1 and total in weights.values():
            constant += sign * int(next(iter(weights)))
            continue
        key = (tuple([(sign * int(value), weight) for value, weight in weights.items()]), total)
        times[key] = times.get(key, 0) + 1
    weights, total = added([((dict(pairs), total), count) for (pairs, total), count in times.items()], budget, constant)
    if max(-min(weights), max(weights)) >= limits.LARGEST:
        return None
    return ({Quantity(value, units): weight for value, weight in weights.items()} if units else weights), total


def added(dice: list[tuple[Weighted[int], int]], budget: Budget, constant: int = 0) -> Weighted[int]:
    """The sum of so many of each die. They are counted from their least values, in the largest step that fits all."""
    if len(dice) == 1 and dice[0][1] == 1:
        weights, total = dice[0][0]
        return {value + constant: weight for value, weight in weights.items()}, total
    least = [min(weights) for (weights, _), _ in dice]
    step = gcd(*[value - low for ((weights, _), _), low in zip(dice, least, strict=True) for value in weights]) or 1
    listed = Counts(0, [1], 1)
    scattered: list[Weighted[int]] = []
    for ((weights, total), times), low in zip(dice, least, strict=True):
        constant += times * low
        die = {(value - low) // step: weight for value, weight in weights.items()}
        if not _is_worth_listing(die, times):
            scattered += [(die, total)] * times
            continue
        counts = counts_of(die, total)
        counts = repeat(counts, times, budget) if times > 1 else counts
        listed = add(listed, counts, budget) if listed.total > 1 else counts
    weights, total = listed.table(), listed.total
    for die, out_of in scattered:
        size = len(weights) * len(die)
        budget.spend(size * (0.15 + multiplying(total.bit_length(), out_of.bit_length())))
        budget.hold(size * (40 + total.bit_length() / 16))
        sums: dict[int, int] = {}
        for more, ways in die.items():
            for value, weight in weights.items():
                sums[value + more] = sums.get(value + more, 0) + weight * ways
        weights, total = sums, total * out_of
    budget.spend(len(weights) / 5)
    return {constant + step * value: weight for value, weight in weights.items()}, total


def _is_worth_listing(die: dict[int, int], times: int) -> bool:
    if max(die) <= _MOST_SPREAD * len(die):
        return True
    # At most so many different sums can be made.
    return max(die) * times <= _MOST_SPREAD * comb(min(times, 50) + len(die) - 1, min(times, 50))


def paired(
    operation: Operation, first: Weighted[Value], second: Weighted[Value], *, budget: Budget
) -> Weighted[Value] | None:
    """For a comparison, a product, or the larger or the smaller."""
    sorts = {*map(type, first[0]), *map(type, second[0])}
    if operation in COMPARISONS and sorts <= _WHOLE:
        return _compared(operation, first, second, budget)
    if operation not in (ops.larger, ops.smaller, ops.multiply) or sorts != {int}:
        return None
    if any(max(weights) - min(weights) > _MOST_SPREAD * len(weights) for weights, _ in (first, second)):
        return None
    budget.spend(0.3 * (len(first[0]) + len(second[0])))
    counts = combine(operation.function, counts_of(*first), counts_of(*second), budget)
    return counts and (counts.table(), counts.total)


def _compared(operation: Operation, first: Weighted[int], second: Weighted[int], budget: Budget) -> Weighted[bool]:
    (weights, total), (others, out_of) = first, second
    budget.spend(len(others) / 2 + len(weights) * (0.5 + 2 * multiplying(total.bit_length(), out_of.bit_length())))
    values = sorted(others)
    lower = [0, *accumulate([others[value] for value in values])]
    above = sum([weight * lower[bisect_left(values, value)] for value, weight in weights.items()])
    equal = sum([weight * others.get(value, 0) for value, weight in weights.items()])
    below = sum(weights.values()) * lower[-1] - above - equal
    results: dict[bool, int] = {}
    for lead, weight in ((1, above), (0, equal), (-1, below)):
        if weight:
            holds = operation.function(lead, 0)
            results[holds] = results.get(holds, 0) + weight
    return results, total * out_of
