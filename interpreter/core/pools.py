"""Lowers dice, the pools that are made of them, and what is read from those.

Where only a total is wanted, dice are a plain Roll. Where a rule looks at them, they become an `Inspected` value, and
each way of making a pool is an operation on those.
"""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import lru_cache
from typing import assert_never

from ...grammar import Span, error, limits
from ..dice import AllBut, FaceRange, Pool, make_pool
from ..model import nodes as m
from ..model.traversal import is_random, walk
from . import operations as ops
from . import primitives as p
from .building import NONE, YES, ZERO, apply, if_else, paired, select, sum_of
from .data import ABSENT, DiceValue, Inspected
from .duplicates import unique_faces
from .lowering import Lowering, cost_of, dice_key, number_among
from .operations import FAR, operation

NO_DICE = Inspected(0, None, ())


# One pool of like dice


@operation()
def _face_range(face: int, side: str | None) -> FaceRange:
    if side == "all but":
        return AllBut(face)
    low = -FAR if side == "or less" else face
    high = FAR if side == "or more" else face
    return range(low, high + 1)


def faces_of(formulas: Lowering, test: m.FaceTest | None) -> p.Expression:
    if test is None:
        return NONE
    face, side = test.face, p.Const(test.side)
    if isinstance(face, m.Conditional) and not face.otherwise:
        # "(1 if Skilled)" names no face at all when it does not apply, as 0 may be a face.
        faces = apply(_face_range, formulas.lower(face.value), side)
        return if_else(formulas.lower(face.condition), faces, p.Const(range(0)))
    return apply(_face_range, formulas.lower(face), side)


@operation(fails=True)
def _pool(
    dice: m.Dice,
    how_many: int,
    sides: int | tuple[int, ...],
    rerolled: FaceRange | None,
    exploding_on: FaceRange | None,
    treated: FaceRange | None,
    treated_as: int,
    kept: int | None,
    counting: FaceRange | None,
) -> Pool:
    """`sides` is their number, or each face in rising order."""
    pool = Pool(
        size=how_many,
        faces=sides if isinstance(sides, tuple) else range(1, sides + 1),
        reroll=rerolled or None,
        repeatedly=dice.repeatedly and bool(rerolled),
        explode=dice.explode,
        explode_on=exploding_on,
        explode_once=dice.explode_once,
        treat=(treated, treated_as) if treated else None,
        keep=kept,
        lowest=_keeps_lowest(dice),
        dropping=dice.dropping,
        counting=counting,
        digits=dice.digits,
    )
    return make_pool(dice.span, pool)


def _keeps_lowest(dice: m.Dice | m.Sifted) -> bool:
    return dice.keep is not None and (dice.keep[0] == "lowest") != dice.dropping


def _sifting(formulas: Lowering, dice: m.Dice | m.Sifted) -> list[p.Expression]:
    """The faces that are treated and what as, how many dice are kept, and the faces that are counted."""
    treated = [faces_of(formulas, dice.treat[0]), formulas.lower(dice.treat[1])] if dice.treat else [NONE, ZERO]
    return [*treated, formulas.lower(dice.keep[1]) if dice.keep else NONE, faces_of(formulas, dice.counting)]


def pool_of(formulas: Lowering, dice: m.Dice) -> p.Expression:
    count = formulas.lower(dice.count)
    sides = p.Const(tuple(sorted(dice.faces))) if isinstance(dice.faces, tuple) else formulas.lower(dice.faces)
    throwing = [faces_of(formulas, dice.reroll), faces_of(formulas, dice.explode_on)]
    return apply(_pool, p.Const(dice), count, sides, *throwing, *_sifting(formulas, dice))


def _roll(formulas: Lowering, dice: m.Dice) -> p.Expression:
    return p.Roll(pool_of(formulas, dice), dice.span, dice.explode is not None)


def _on_scale(formulas: Lowering, die: m.ScaleDie, lower_dice: Callable[[m.Dice], p.Expression]) -> p.Expression:
    number = number_among(formulas.lower(die.choice), die.scale.dice)
    return select(number, [lower_dice(dice) for dice in die.scale.dice.values()])


# Rolling several times over


@operation(fails=True)
def passes_of_rolls(count: int, span: Span) -> range:
    if count > limits.DICE:
        raise error(f"This would make {count:,} rolls, and the limit is {limits.DICE:,}.", span)
    return range(count)


def each_of(count: p.Expression, element: p.Expression, formula: m.Formula) -> p.Expression:
    """A tuple of so many rolls."""
    passes = apply(passes_of_rolls, count, p.Const(formula.span))
    return p.Collect(p.Variable(), passes, YES, element, cost_of([formula], formula.span))


def added_up(times: int, roll: Callable[[], p.Expression], formula: m.Formula) -> p.Expression:
    if times == 2:
        return sum_of([roll(), roll()])
    return apply(ops.total, each_of(p.Const(times), roll(), formula))


@operation()
def _multiplied(held: DiceValue, times: int) -> DiceValue:
    assert held.function.multiplied
    return DiceValue(f"{times} times the dice of {held.text}", held.function.multiplied(times), held.arguments)


def thrown(held: p.Expression, times: int) -> p.Expression:
    return p.Throw(held if times == 1 else apply(_multiplied, held, p.Const(times)))


# Operations on dice that have been rolled


def _pool_with(dice: Sequence[int], dropped: Sequence[int] = (), total: int | None = None) -> Inspected:
    total = sum(dice) if total is None else total
    return Inspected(total, total, tuple(sorted(dice)), tuple(sorted(dropped)))


def _all_dice(parts: Sequence[Inspected]) -> tuple[list[int], list[int]]:
    return [die for part in parts for die in part.dice or ()], [die for part in parts for die in part.dropped]


@operation()
def one_die(total: int) -> Inspected:
    return _pool_with([total])


@operation()
def no_dice(total: int) -> Inspected:
    return Inspected(total, None, ())


@operation(scans=True)
def of_totals(totals: tuple[int, ...]) -> Inspected:
    return _pool_with(totals)


@operation(scans=True)
def together(*parts: Inspected) -> Inspected:
    return _pool_with(*_all_dice(parts))


@operation(scans=True)
def added(*terms: Inspected) -> Inspected:
    """The first dice give the natural result."""
    natural = next((term.natural for term in terms if term.natural is not None), None)
    dice, dropped = _all_dice(terms)
    return Inspected(sum(term.total for term in terms), natural, tuple(sorted(dice)), tuple(sorted(dropped)))


@operation()
def negated(term: Inspected) -> Inspected:
    return term._replace(total=-term.total)


@operation(scans=True)
def better(direction: int, first: Inspected, second: Inspected, keeps_other: bool) -> Inspected:
    """The higher if the direction is 1, and the lower if it is -1. With `keeps_other`, its dice count as dropped."""
    stands, other = (second, first) if (second.total - first.total) * direction > 0 else (first, second)
    if not keeps_other:
        return stands
    return stands._replace(dropped=tuple(sorted([*stands.dropped, *(other.dice or ()), *other.dropped])))


@operation(fails=True)
def _sieve(
    words: m.Sifted, treated: FaceRange | None, treated_as: int, kept: int | None, counting: FaceRange | None
) -> Pool:
    """A pool of no dice, that treats, keeps and counts as the words say."""
    treat = (treated, treated_as) if treated else None
    pool = Pool(
        0, (0,), treat=treat, keep=kept, lowest=_keeps_lowest(words), dropping=words.dropping, counting=counting
    )
    return make_pool(words.span, pool)


def settled(pool: Pool, dice: tuple[int, ...]) -> Inspected:
    """A pool whose dice have been rerolled, exploded and treated already. They are given in rising order."""
    total, kept = pool.score([*dice]), pool.how_many_kept(len(dice))
    if pool.lowest:
        return Inspected(total, total, dice[:kept], dice[kept:])
    return Inspected(total, total, dice[len(dice) - kept :], dice[: len(dice) - kept])


@operation(scans=True)
def sifted(pool: Inspected, sieve: Pool) -> Inspected:
    dice = sorted(map(sieve.treated, pool.dice or ()), reverse=not sieve.lowest)
    kept = sieve.how_many_kept(len(dice))
    return _pool_with(dice[:kept], [*pool.dropped, *dice[kept:]], sieve.score(dice))


@operation(scans=True)
def uncancelled(pool: Inspected, others: Inspected) -> Inspected:
    return _pool_with(list((Counter(pool.dice or ()) - Counter(others.dice or ())).elements()))


def _looked_at(roll: Inspected, name: Span) -> Inspected:
    """It is ABSENT if the roll was not made, and has no dice if only its total was announced."""
    if roll is ABSENT:
        return NO_DICE
    if roll.dice is None:
        raise error(f"The rules look at each die of {name.text}, so its total is not enough.", None, "Give the faces.")
    return roll


@operation()
def named_dice(roll: Inspected, name: Span) -> Inspected:
    roll = _looked_at(roll, name)
    return Inspected(sum(roll.dice or ()), None, roll.dice, roll.dropped)


@operation(scans=True)
def count_faces(roll: Inspected, faces: FaceRange, name: Span) -> int:
    roll = _looked_at(roll, name)
    return sum(die in faces for die in (*(roll.dice or ()), *roll.dropped))


@operation()
def die_at(pool: Inspected, end: str, place: int) -> int:
    dice = pool.dice or ()
    if place > len(dice):
        return 0
    return dice[-place] if end == "highest" else dice[place - 1]


@operation(scans=True)
def largest_set(pool: Inspected, wants_face: bool) -> int:
    size, face = max(((size, face) for face, size in Counter(pool.dice or ()).items()), default=(0, 0))
    return face if wants_face else size


def is_inspected(value: p.Expression) -> bool:
    """Whether it is sure to be an `Inspected`."""
    if isinstance(value, p.IfElse):
        return is_inspected(value.then) and is_inspected(value.otherwise)
    if isinstance(value, p.Apply):
        return value.operation in (one_die, of_totals, together, added, better, sifted, uncancelled, named_dice)
    return isinstance(value, p.Inspect) and value.each_die


def total_of(pool: p.Expression) -> p.Expression:
    return apply(ops.item, pool, ZERO)


# Formulas


def lower(formulas: Lowering, formula: m.Pool | m.DieOf | m.LargestSet) -> p.Expression:
    """Its value as a number."""
    match formula:
        case m.Dice():
            return _roll(formulas, formula)
        case m.ScaleDie():
            return _on_scale(formulas, formula, lambda dice: _roll(formulas, dice))
        case m.Sifted(pool=m.ScaleDie() as die) if all(_is_bare(dice) for dice in die.scale.dice.values()):
            return _on_scale(formulas, die, lambda dice: _roll(formulas, _with_all_words(dice, formula)))
        case m.Mixed():
            return sum_of(formulas.lower(part) for part in formula.parts)
        case m.Totals():
            return apply(ops.bounded, apply(ops.total, _totals(formulas, formula)), p.Const(formula.span))
        case m.Sifted() | m.Faces() | m.Without() | m.Unique():
            return total_of(_pool_inspected(formulas, formula))
        case m.DieOf():
            return apply(die_at, inspected(formulas, formula.pool), p.Const(formula.end), p.Const(formula.place))
        case m.LargestSet():
            return apply(largest_set, inspected(formulas, formula.pool), p.Const(formula.wants_face))
        case _:
            assert_never(formula)


def extreme(formulas: Lowering, formula: m.Extreme) -> p.Expression:
    pick = ops.larger if formula.end == "highest" else ops.smaller
    return paired([formulas.lower(value) for value in formula.values], lambda left, right: apply(pick, left, right))


def _totals(formulas: Lowering, totals: m.Totals) -> p.Expression:
    return each_of(formulas.lower(totals.count), formulas.lower(totals.each), totals)


def _is_bare(dice: m.Dice) -> bool:
    return not (dice.reroll or dice.explode or dice.keep)


def _with_throwing(dice: m.Dice, words: m.Sifted | None) -> m.Dice:
    """Rerolls and explosions are handed down to the dice themselves."""
    if words is None:
        return dice
    dice = replace(dice, reroll=words.reroll, repeatedly=words.repeatedly, explode=words.explode)
    return replace(dice, explode_on=words.explode_on, explode_once=words.explode_once)


def _with_all_words(dice: m.Dice, words: m.Sifted) -> m.Dice:
    dice = _with_throwing(dice, words)
    return replace(dice, treat=words.treat, keep=words.keep, dropping=words.dropping, counting=words.counting)


def _pool_inspected(formulas: Lowering, pool: m.Pool, throwing: m.Sifted | None = None) -> p.Expression:
    match pool:
        case m.Dice():
            return p.Inspect(_roll(formulas, _with_throwing(pool, throwing)), each_die=True)
        case m.ScaleDie():
            return _on_scale(formulas, pool, lambda dice: _pool_inspected(formulas, dice, throwing))
        case m.Mixed():
            return apply(together, *(_part(formulas, part, throwing) for part in pool.parts))
        case m.Totals():
            return apply(of_totals, _totals(formulas, pool))
        case m.Unique():
            return apply(of_totals, unique_faces(pool, pool_of(formulas, pool.dice), faces_of(formulas, pool.test)))
        case m.Sifted():
            assert isinstance(pool.pool, m.Pool)
            inner = _pool_inspected(formulas, pool.pool, pool if pool.reroll or pool.explode else None)
            return apply(sifted, inner, apply(_sieve, p.Const(pool), *_sifting(formulas, pool)))
        case m.Faces():
            return apply(named_dice, formulas.by_key(dice_key(pool.roll.entry)), p.Const(pool.span))
        case m.Without():
            return apply(uncancelled, inspected(formulas, pool.pool), inspected(formulas, pool.others))
        case _:
            assert_never(pool)


def _part(formulas: Lowering, part: m.Formula, throwing: m.Sifted | None) -> p.Expression:
    """Of a mixed pool. What is no pool, or is a count, is one die."""
    if not isinstance(part, m.Pool):
        return apply(one_die, formulas.lower(part))
    dice = _pool_inspected(formulas, part, throwing)
    return apply(one_die, total_of(dice)) if isinstance(part, m.Dice | m.Sifted) and part.counting else dice


def inspected(formulas: Lowering, formula: m.Formula, each_die: bool = True) -> p.Expression:
    """Any number, with what its dice showed. Without `each_die`, only its natural result need be right."""
    if not _is_built_up(formula):
        value = formulas.lower(formula)
        return p.Inspect(value, each_die) if is_random(formula) else apply(no_dice, value)
    if isinstance(formula, m.Pool):
        return _pool_inspected(formulas, formula)
    if isinstance(formula, m.Sum):
        terms = [signed(inspected(formulas, term, each_die), sign) for sign, term in formula.terms]
        return apply(added, *terms)
    if isinstance(formula, m.Extreme):
        direction = p.Const(1 if formula.end == "highest" else -1)
        values = [inspected(formulas, value, each_die) for value in formula.values]
        return paired(values, lambda left, right: apply(better, direction, left, right, YES))
    if isinstance(formula, m.Conditional):
        otherwise = inspected(formulas, formula.otherwise, each_die) if formula.otherwise else p.Const(NO_DICE)
        return if_else(formulas.lower(formula.condition), inspected(formulas, formula.value, each_die), otherwise)
    if isinstance(formula, m.Read) and formula.entry.value:
        return inspected(formulas.inside_value(formula), formula.entry.value, each_die)
    return p.Inspect(formulas.lower(formula), each_die)


def signed(term: p.Expression, sign: int) -> p.Expression:
    return term if sign > 0 else apply(negated, term)


def _is_built_up(formula: m.Formula) -> bool:
    """Whether its dice are other than just those that are rolled for it."""
    if isinstance(formula, m.Read):
        return _is_plain_name_for_a_pool(formula.entry)
    if isinstance(formula, m.Sum | m.Conditional):
        return any(_is_built_up(part) for part in walk(formula) if not isinstance(part, m.Sum | m.Conditional))
    return isinstance(formula, m.Pool | m.Extreme) and not isinstance(formula, m.Dice | m.ScaleDie)


@lru_cache(maxsize=1024)
def _is_plain_name_for_a_pool(entry: m.Entry) -> bool:
    """Such as `dice Wild is highest of (Trait, d6)`, if nothing adds to it or replaces it, and it names no other."""
    if entry.sort != "derived" or not entry.dice or entry.parameters or entry.value is None or entry.within:
        return False
    kinds = entry.root.owner.ruleset.families[entry.root.owner] if entry.root.owner else []
    if any(kind.entries[entry.key] is not entry or entry in kind.modifiers for kind in kinds):
        return False
    parts = [part for part in walk(entry.value) if not isinstance(part, m.Read | m.Sum | m.Conditional)]
    names_another = any(
        isinstance(part, m.Read) and _is_plain_name_for_a_pool(part.entry) for part in walk(entry.value)
    )
    return not names_another and any(map(_is_built_up, parts))
