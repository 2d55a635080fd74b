"""Lowers the formulas that make, filter, sort, count or add up a list."""

from typing import assert_never

from ...grammar import Span, error, limits
from ..dice import Pool
from ..model import Bag
from ..model import nodes as m
from . import operations as ops
from . import primitives as p
from .building import YES, ZERO, apply, if_else, with_name
from .data import as_group
from .lowering import Lowering, cost_of
from .operations import operation
from .primitives import Value

Items = tuple[Value, ...]


def _check_size(size: int, span: Span | None) -> None:
    if size > limits.BAG:
        raise error(f"A bag can hold at most {limits.BAG:,} things.", span)


@operation(scans=True)
def bagged(scale: m.Scale, span: Span | None, *parts: Value) -> Bag:
    groups = [as_group(part) for part in parts]
    _check_size(sum(map(len, groups)), span)
    return Bag(sorted((name for group in groups for name in group), key=scale.ranks.__getitem__))


@operation(scans=True)
def all_rows(span: Span, *parts: Value) -> Items:
    groups = [as_group(part) for part in parts]
    _check_size(sum(map(len, groups)), span)
    return tuple(row for group in groups for row in group)


@operation(scans=True)
def _copies(count: int, name: str, span: Span) -> Bag:
    _check_size(count, span)
    return Bag([name] * count)


@operation(scans=True)
def _occurrences(name: str, names: Items) -> int:
    return names.count(name)


@operation(scans=True)
def _in_order(items: Items, keys: tuple[int, ...], highest_first: bool) -> Items:
    return tuple(items[place] for place in sorted(range(len(items)), key=keys.__getitem__, reverse=highest_first))


@operation(fails=True)
def _not_empty(items: Items, span: Span) -> Items:
    if not items:
        raise error("There is nothing to pick from in an empty list.", span, 'Test for "is empty" first.')
    return items


@operation()
def _die_of(sides: int) -> Pool:
    return Pool(1, range(1, sides + 1))


def _random_place(count: p.Expression, span: Span) -> p.Expression:
    """Counting from 0, by a die with a side for each of so many items."""

    def rolled(sides: p.Expression) -> p.Expression:
        place = apply(ops.subtract, p.Roll(apply(_die_of, sides), span, explodes=False), p.Const(1))
        return if_else(apply(ops.equal, sides, p.Const(1)), ZERO, place)

    return with_name(count, rolled)


@operation(scans=True)
def _drawn(items: Items, places: tuple[int, ...]) -> Items:
    """Each place is among those that are left."""
    left = list(items)
    return tuple(left.pop(place) for place in places)


@operation(scans=True)
def drawn_from_bag(bag: Bag, _count: int, places: tuple[int, ...]) -> Bag:
    """They stay in the order of the bag, so the odds need only their count, and not every order of drawing."""
    drawn: list[int] = sorted(_drawn.function(range(len(bag)), places))
    return Bag(bag[place] for place in drawn)


def drawn_at_random(items: p.Expression, count: p.Expression, is_bag: bool, span: Span) -> p.Expression:
    """`items` and `count` must be plain variables or constants."""
    taken = p.Variable()
    place = _random_place(apply(ops.subtract, apply(ops.count, items), taken), span)
    places = p.Collect(taken, apply(ops.passes, count), YES, place, p.Cost(1, span))
    return p.Apply(drawn_from_bag, (items, count, places)) if is_bag else p.Apply(_drawn, (items, places))


def lower(
    formulas: Lowering, formula: m.Group | m.Filter | m.Aggregate | m.Sorted | m.Copies | m.Occurrences
) -> p.Expression:
    span = p.Const(formula.span)
    match formula:
        case m.Group():
            parts = [formulas.lower(part) for part in formula.members]
            if formula.scale and formula.repeats:
                return apply(bagged, p.Const(formula.scale), span, *parts)
            return apply(all_rows, span, *parts) if formula.repeats else apply(ops.union, *parts)
        case m.Filter():
            slot = formulas.variable(formula.slot)
            cost = cost_of([formula.condition], formula.group.span)
            return p.Collect(slot, formulas.lower(formula.group), formulas.lower(formula.condition), slot, cost)
        case m.Aggregate():
            return _aggregate(formulas, formula)
        case m.Sorted():
            return with_name(formulas.lower(formula.group), lambda items: _sorted(formulas, formula, items))
        case m.Copies():
            return apply(_copies, formulas.lower(formula.count), formulas.lower(formula.item), span)
        case m.Occurrences():
            return apply(_occurrences, formulas.lower(formula.item), formulas.lower(formula.group))
        case _:
            assert_never(formula)


def _sorted(formulas: Lowering, formula: m.Sorted, items: p.Expression) -> p.Expression:
    cost = cost_of([formula.key], formula.group.span)
    keys = p.Collect(formulas.variable(formula.slot), items, YES, formulas.lower(formula.key), cost)
    return apply(_in_order, items, keys, p.Const(formula.highest_first))


def _aggregate(formulas: Lowering, formula: m.Aggregate) -> p.Expression:
    group, span = formulas.lower(formula.group), p.Const(formula.span)
    match formula.operator:
        case "number":
            return apply(ops.count, group)
        case "first":
            if formula.value is None:
                return apply(ops.first, group)
            return apply(ops.first_few, group, formulas.lower(formula.value))
        case "random":
            items = apply(_not_empty, group, span)
            return with_name(
                items, lambda named: apply(ops.item, named, _random_place(apply(ops.count, named), formula.span))
            )
        case "total":
            return apply(ops.bounded, apply(ops.total, _measured(formulas, formula, group)), span)
        case "highest" | "lowest":
            return apply(ops.extreme, _measured(formulas, formula, group), p.Const(formula.operator), span)
        case _:
            assert_never(formula.operator)


def _measured(formulas: Lowering, formula: m.Aggregate, group: p.Expression) -> p.Expression:
    assert formula.value
    each = formulas.blank_as_zero(formula.value) if formula.operator == "total" else formulas.lower(formula.value)
    return p.Collect(formulas.variable(formula.slot), group, YES, each, cost_of([formula.value], formula.group.span))
