"""Does an operation to whole columns of values at once."""

from collections.abc import Iterable, Sized
from fractions import Fraction
from itertools import repeat, starmap
from typing import NamedTuple, cast

from ....grammar import limits
from ...core import operations as ops
from ...core.data import Cast, Inspected, Member, Row, Turns
from ...core.primitives import Operation, Value
from ...model import Bag
from ..budget import Budget
from .nodes import CHOOSE, MISHAPS, Failure

# Python does these itself, so quickly that it is no saving to look for rows that are alike.
_BUILT_IN = {
    *(ops.add, ops.subtract, ops.multiply, ops.larger, ops.smaller, ops.size, ops.negation, ops.item),
    *(ops.equal, ops.unequal, ops.above, ops.below, ops.at_least, ops.at_most, ops.same, ops.not_same),
}
_SMALL = {int, bool, type(None), object, Member}
_LONG = {tuple, Bag, Cast, str, Inspected, Turns}
_WORK_FOR_A_FAILURE = 1
_WORK_FOR_A_FRACTION = 8
_ITEMS_IN_A_UNIT = 12


class Column(NamedTuple):
    """`work` is what it takes, beyond the usual, to handle any one of its values."""

    values: list[Value]
    work: float = 0
    has_failures: bool = False


def work_for(value: object) -> float:
    """Beyond what a small number takes."""
    sort = type(value)
    if sort in _SMALL:
        return 0
    if sort is Fraction:
        return _WORK_FOR_A_FRACTION
    if sort in (tuple, Bag, Cast):
        return len(cast("Sized", value)) / _ITEMS_IN_A_UNIT
    if isinstance(value, str):
        return len(value) / (10 * _ITEMS_IN_A_UNIT)
    if isinstance(value, Inspected):
        return (len(value.dice or ()) + len(value.dropped)) / _ITEMS_IN_A_UNIT
    if sort is Failure:
        return _WORK_FOR_A_FAILURE
    if isinstance(value, Turns):
        return len(value.order) / _ITEMS_IN_A_UNIT
    return 0.4 if sort is Row else 0.1


def column_of(values: list[Value]) -> Column:
    sorts = set(map(type, values))
    if sorts <= _SMALL:
        return Column(values)
    if sorts.isdisjoint(_LONG):
        return Column(
            values,
            max(work_for(next(each for each in values if type(each) is sort)) for sort in sorts),
            Failure in sorts,
        )
    return Column(values, max(map(work_for, values)), Failure in sorts)


def _values(argument: Column | Value, rows: int) -> Iterable[Value]:
    return argument.values if type(argument) is Column else repeat(argument, rows)


def applied(operation: Operation, arguments: list[Column | Value], rows: int, budget: Budget) -> Column:
    """An argument that is no column is the same in every row."""
    work, has_failures = 0.0, False
    for argument in arguments:
        if type(argument) is Column:
            work = max(work, argument.work)
            has_failures |= argument.has_failures
        elif operation.scans or type(argument) is Fraction:
            work += work_for(argument)
    budget.spend(4 + rows * (0.06 + 0.02 * len(arguments)))
    if operation is CHOOSE:
        chosen = _chosen(arguments, rows)
        return column_of(chosen) if has_failures or any(map(_is_large, arguments[1:])) else Column(chosen)
    if operation is ops.pack and not has_failures:
        packed = list(zip(*[_values(argument, rows) for argument in arguments], strict=True))
        return Column(packed, (work + 0.03) * len(arguments))
    if operation in _BUILT_IN and not has_failures:
        budget.spend(0 if operation is ops.item else rows * work)
        try:
            return column_of(list(map(operation.function, *[_values(argument, rows) for argument in arguments])))
        except MISHAPS:
            pass
    return _row_by_row(operation, [_values(argument, rows) for argument in arguments], rows, work, budget)


def _is_large(argument: Column | Value) -> bool:
    return argument.work > 0 if type(argument) is Column else type(argument) not in _SMALL


def _chosen(arguments: list[Column | Value], rows: int) -> list[Value]:
    condition = arguments[0]
    cases = zip(*[_values(argument, rows) for argument in arguments], strict=True)
    if not condition.has_failures:
        return [then if holds else otherwise for holds, then, otherwise in cases]
    return [each[0] if type(each[0]) is Failure else CHOOSE.function(*each) for each in cases]


def _row_by_row(
    operation: Operation, arguments: list[Iterable[Value]], rows: int, work: float, budget: Budget
) -> Column:
    """It is done once for each different row of the columns."""
    columns = [cast("list[Value]", each) for each in arguments if type(each) is list]
    keys = columns[0] if len(columns) == 1 else list(zip(*columns, strict=True))
    budget.spend(rows * (0.1 + work))
    cases = dict(zip(keys, zip(*arguments, strict=True), strict=True))
    budget.spend(len(cases) * (0.5 + (_WORK_FOR_A_FRACTION if operation is ops.divide else 0) + 3 * work))
    results = _all_at_once(operation, cases.values()) if work < _WORK_FOR_A_FAILURE and not operation.scans else None
    if results is None:
        results = _one_by_one(operation, cases.values(), budget)
    column = column_of(results)
    if len(results) == rows:
        return column
    return Column(list(map(dict(zip(cases, results, strict=True)).__getitem__, keys)), *column[1:])


def _all_at_once(operation: Operation, cases: Iterable[tuple[Value, ...]]) -> list[Value] | None:
    try:
        return list(starmap(operation.function, cases))
    except MISHAPS:
        return None


def _one_by_one(operation: Operation, cases: Iterable[tuple[Value, ...]], budget: Budget) -> list[Value]:
    """For what may fail, or may make long lists and texts."""
    results: list[Value] = []
    for case in cases:
        try:
            results.append(_failure_in(case) if Failure in map(type, case) else operation.function(*case))
        except MISHAPS as mishap:
            results.append(Failure(mishap))
        work = work_for(results[-1])
        budget.spend(0.5 + work)
        budget.hold(len(results) * work * 8 * _ITEMS_IN_A_UNIT)
    return results


def _failure_in(values: Iterable[Value]) -> Failure:
    return next(value for value in values if type(value) is Failure)


def within_limit(numbers: Column, budget: Budget) -> Column:
    """A number with too many digits becomes a failure, and a whole fraction an int."""
    values = numbers.values
    is_whole = numbers.work < _WORK_FOR_A_FRACTION and not numbers.has_failures
    try:
        if is_whole and min(values) > -limits.LARGEST and max(values) < limits.LARGEST:
            return numbers
    except MISHAPS:
        pass
    return _row_by_row(ops.bounded, [values, repeat(None, len(values))], len(values), numbers.work, budget)
