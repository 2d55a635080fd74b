"""The operations that formulas lower to: on numbers, lists, members and texts. Others stand beside their lowering."""

import math
import operator
from collections.abc import Callable, Mapping, Sequence
from fractions import Fraction
from typing import NoReturn

from ...grammar import Span, error, fold, limits
from ..english.words import spell, spell_range
from ..model import Quantity
from ..model import nodes as m
from .data import ABSENT, Cast, Holders, Member, Row, Turns, as_group
from .primitives import Operation, Value

Number = int | Fraction
# Beyond any number that a rule can make, for the open end of a range.
FAR = 10 * limits.LARGEST


def operation(*, fails: bool = False, scans: bool = False) -> Callable[[Callable[..., Value]], Operation]:
    return lambda function: Operation(function, fails, scans)


# The compiler writes these as Python's own operators.

add = Operation(operator.add)
subtract = Operation(operator.sub)
multiply = Operation(operator.mul)
remainder = Operation(operator.mod)
equal = Operation(operator.eq)
unequal = Operation(operator.ne)
above = Operation(operator.gt)
below = Operation(operator.lt)
at_least = Operation(operator.ge)
at_most = Operation(operator.le)
same = Operation(operator.is_)
not_same = Operation(operator.is_not)
negation = Operation(operator.not_)
item = Operation(operator.getitem)


@operation()
def floor_divide(dividend: Number, divisor: Number) -> int:
    return dividend // divisor


@operation()
def pack(*values: Value) -> tuple[Value, ...]:
    return values


# Numbers

larger = Operation(max)
smaller = Operation(min)
size = Operation(abs)
round_down = Operation(math.floor)
round_up = Operation(math.ceil)
divide = Operation(Fraction)
passes = Operation(range)


@operation()
def round_to_nearest(number: Number) -> int:
    return (2 * number + 1) // 2


def within_limit(number: Number, span: Span | None) -> Number:
    """The number, unless it has too many digits. A whole fraction becomes an int."""
    if type(number) is int and -limits.LARGEST < number < limits.LARGEST:
        return number
    if abs(number.numerator) >= limits.LARGEST or number.denominator >= limits.LARGEST:
        raise error(f"This makes a number of more than {limits.DIGITS} digits.", span)
    return number.numerator if number.denominator == 1 else number


bounded = Operation(within_limit)


@operation()
def total(numbers: tuple[Number, ...]) -> Number:
    if Fraction not in map(type, numbers):
        return sum(numbers)
    # Each fraction could make the sum longer, and so the next slower to add.
    result: Number = 0
    for number in numbers:
        result = within_limit(result + number, None)
    return result


@operation(fails=True)
def divisor(number: Number, span: Span) -> Number:
    if number == 0:
        raise error("This divides by 0.", span)
    return number


@operation(fails=True)
def in_range(value: Value, low: int | None, high: int | None, name: str, span: Span | None) -> Value:
    if value is None:
        return value
    if (low is not None and value < low) or (high is not None and value > high):
        allowed = spell_range(low, high) if low is None or high is None else f"from {low} to {high}"
        raise error(f"{name} must be {allowed}, not {value}.", span)
    return value


@operation(fails=True)
def fail(message: str, span: Span) -> NoReturn:
    raise error(message, span)


@operation()
def in_units(number: int, units: m.Units) -> int:
    return Quantity(number, units.units)


# Scales


@operation()
def rank(name: str, scale: m.Scale) -> int:
    return scale.ranks[name]


@operation()
def step_along(name: str, steps: int, scale: m.Scale) -> str:
    place = scale.ranks[name] + steps
    return scale.values[max(0, min(place, len(scale.values) - 1))]


# Lists

count = Operation(len)
listed = Operation(as_group)
includes = Operation(operator.contains, scans=True)


@operation(scans=True)
def scanned(value: Value) -> Value:
    """A list or a text that is about to be compared with another."""
    return value


@operation(scans=True)
def union(*parts: Value) -> tuple[Value, ...]:
    return tuple({each: None for part in parts for each in as_group(part)})


@operation(scans=True)
def chain(*parts: tuple[Value, ...]) -> tuple[Value, ...]:
    return tuple(each for part in parts for each in part)


@operation(scans=True)
def without(items: tuple[Value, ...], others: tuple[Value, ...]) -> tuple[Value, ...]:
    dropped = set(others)
    return tuple(each for each in items if each not in dropped)


@operation(scans=True)
def shared(items: tuple[Value, ...], others: tuple[Value, ...]) -> tuple[Value, ...]:
    kept = set(others)
    return tuple(each for each in items if each in kept)


@operation()
def first(items: tuple[Value, ...]) -> Value:
    return items[0] if items else None


@operation(scans=True)
def first_few(items: tuple[Value, ...], how_many: int) -> tuple[Value, ...]:
    return items[: max(0, how_many)]


@operation(fails=True)
def extreme(numbers: tuple[Number, ...], which: str, span: Span) -> Number:
    if not numbers:
        raise error(f"There is no {which} of an empty list.", span, 'Test for "is empty" first.')
    return max(numbers) if which == "highest" else min(numbers)


# Members


@operation(fails=True)
def somebody(member: Member | None, span: Span) -> Member:
    if member is None:
        raise error(f"{span.text} is nobody.", span)
    return member


@operation()
def is_a(member: Member | None, kind: m.Kind) -> bool:
    return member is not None and member.kind.is_a(kind)


@operation()
def for_kind(member: Member, by_kind: Mapping[m.Kind, Value]) -> Value:
    return by_kind[member.kind]


@operation()
def acting(turns: Turns | None, kind: m.Kind) -> Member | None:
    return turns.acting if turns and turns.acting and turns.acting.kind.is_a(kind) else None


def _is_in(member: Member, cast: Cast) -> bool:
    return member.kind.is_game or cast.get(fold(member.name)) is member


is_in = Operation(_is_in)


@operation(scans=True)
def still_in(members: tuple[Member, ...], cast: Cast) -> tuple[Member, ...]:
    present = set(cast.values())
    return tuple([member for member in members if member in present or member.kind.is_game])


@operation(scans=True)
def members_of(cast: Cast) -> tuple[Member, ...]:
    return tuple(cast.values())


@operation(fails=True)
def reported(value: Value, name: str, span: Span) -> Value:
    if value is ABSENT:
        raise error(f"{name} has no value, as nothing reported it this time.", span)
    return value


# Modifiers


@operation()
def invert_reach(reaches: Sequence[tuple[Member, tuple[Member, ...]]]) -> Holders:
    holders = Holders({})
    for holder, reached in reaches:
        for member in reached:
            holders.of.setdefault(member, []).append(holder)
    return holders


@operation()
def holders_of(holders: Holders, member: Member) -> tuple[Member, ...]:
    return tuple(holders.of.get(member, ()))


def counting_bonuses(bonuses: Sequence[tuple[str, int]]) -> list[int]:
    """Which bonuses count, by place, given each one's type and amount. Of a type, only the largest each way does."""
    untyped: list[int] = []
    best: dict[tuple[str, bool], int] = {}
    for place, (bonus_type, amount) in enumerate(bonuses):
        if not bonus_type:
            untyped.append(place)
            continue
        rival = best.setdefault((bonus_type, amount < 0), place)
        if abs(amount) > abs(bonuses[rival][1]):
            best[bonus_type, amount < 0] = place
    return sorted([*untyped, *best.values()])


@operation()
def stack(types: tuple[str, ...], *amounts: tuple[int, ...]) -> int:
    """The total of some modifiers. Each has a type, and an amount for each of its holders."""
    bonuses = [(bonus_type, amount) for bonus_type, each in zip(types, amounts, strict=True) for amount in each]
    return sum(bonuses[place][1] for place in counting_bonuses(bonuses))


# Rolled rows


@operation(fails=True)
def column(row: Row, number: int, table: m.Table, span: Span) -> Value:
    if row.cells[number] is None:
        raise error(f"This row of {table.name} is blank there: {row}.", span, 'Test for that with "is given".')
    return row.cells[number]


@operation()
def has_column(row: Row, number: int) -> bool:
    return row.cells[number] is not None


@operation()
def column_or_no_text(row: Row, number: int) -> Value:
    return row.cells[number] or ""


@operation()
def column_or_zero(row: Row, number: int) -> Value:
    return row.cells[number] or 0


@operation()
def or_else(value: Value, fallback: Value) -> Value:
    return fallback if value is ABSENT else value


# Texts


@operation(scans=True)
def text(span: Span, *parts: Value) -> str:
    joined = "".join(map(spell, parts))
    if len(joined) > limits.TEXT:
        raise error(f"This makes a text of more than {limits.TEXT:,} characters.", span)
    return joined


@operation()
def scope(keys: tuple[str, ...], *values: Value) -> dict[str, Value]:
    return dict(zip(keys, values, strict=True))
