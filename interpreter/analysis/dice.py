"""Checks dice, the pools that are made of them, and what is read from those."""

from dataclasses import replace
from typing import TypeVar

from ...grammar import error
from ...grammar import expressions as e
from ..model import NUMBER, Scale, Type, traversal
from ..model import nodes as m
from . import names
from .conformance import conform
from .context import AlreadyReported, Context
from .scope import Scope, Typed
from .wanted import on_a_scale, typed

Sifts = TypeVar("Sifts", m.Dice, m.Sifted)


def check_dice(scope: Scope, expr: e.Dice, want: Type | None) -> Typed:
    if want and want.scale and want.scale.dice:
        return _place_on(want.scale, expr)
    failures = scope.context.failures
    count = typed(scope, expr.count, NUMBER)
    faces = expr.faces if isinstance(expr.faces, tuple) else typed(scope, expr.faces, NUMBER)
    dice = _with_words(scope, m.Dice(expr.span, count, faces, expr.digits), expr)
    if scope.context.failures != failures:
        raise AlreadyReported
    _try_fixed_parts(scope.context, dice)
    return dice, NUMBER


def _place_on(scale: Scale, expr: e.Dice) -> Typed:
    """d6 and 1d6 are the same place."""
    written = expr.span.text.lower()
    for value in scale.values:
        if written in (value.lower(), f"1{value.lower()}") or f"1{written}" == value.lower():
            return m.Constant(expr.span, value), Type("choice", scale=scale)
    raise error(
        f'"{expr.span.text}" is not one of the choices here.', expr.span, f"Choose from: {', '.join(scale.values)}."
    )


def _face_test(scope: Scope, test: e.FaceTest) -> m.FaceTest:
    return m.FaceTest(typed(scope, test.face, NUMBER), test.side)


def _with_words(scope: Scope, pool: Sifts, expr: e.Dice | e.Sifted) -> Sifts:
    if not (expr.reroll or expr.explode or expr.treat or expr.keep or expr.counting):
        return pool
    return replace(
        pool,
        reroll=expr.reroll and _face_test(scope, expr.reroll),
        repeatedly=expr.repeatedly,
        explode=expr.explode,
        explode_on=expr.explode_on and _face_test(scope, expr.explode_on),
        explode_once=expr.explode_once,
        treat=expr.treat and (_face_test(scope, expr.treat[0]), typed(scope, expr.treat[1], NUMBER)),
        keep=expr.keep and (expr.keep[0], typed(scope, expr.keep[1], NUMBER)),
        dropping=expr.dropping,
        counting=expr.counting and _face_test(scope, expr.counting),
    )


def _try_fixed_parts(context: Context, dice: m.Dice) -> None:
    """Whatever is fixed about the dice can be tried now, with a harmless stand-in for the rest."""
    if all(traversal.is_constant(part) for part in traversal.children(dice)):
        context.evaluator.pool(dice)
        return
    faces = dice.faces if isinstance(dice.faces, tuple) else _fixed_or(dice.faces, 2)
    keep = dice.keep and (dice.keep[0], _fixed_or(dice.keep[1], 1))
    explode = None if dice.explode_on or dice.explode_once else dice.explode
    context.evaluator.pool(m.Dice(dice.span, _fixed_or(dice.count, 1), faces, explode=explode, keep=keep))


def _fixed_or(formula: m.Formula, stand_in: int) -> m.Formula:
    return formula if traversal.is_constant(formula) else m.Constant(formula.span, stand_in)


def _number_or_pool(scope: Scope, expr: e.Expr) -> m.Formula:
    """A name that was given dice stands for those dice."""
    checked, type_ = scope.infer(expr, NUMBER)
    checked = conform(checked, type_, NUMBER)
    if isinstance(checked, m.Local) and checked.entry in scope.whole.pools:
        checked.entry.has_faces = True
        return m.Faces(checked.span, checked)
    return checked


def holds_dice(formula: m.Formula) -> bool:
    return any(isinstance(part, m.Pool) or traversal.rolls_dice(part) for part in traversal.walk(formula))


def _pool(scope: Scope, expr: e.Expr, words: str) -> m.Formula:
    """Anything that has dice to look at. `words` are those that look."""
    pool = _number_or_pool(scope, expr)
    if not holds_dice(pool):
        hint = "Give it dice such as 4d6, or the name of a roll that this rule has made."
        raise error(f'{expr.span.text} has no dice for "{words}" to look at.', expr.span, hint)
    return pool


def check_sifted(scope: Scope, expr: e.Sifted) -> Typed:
    word = _first_word(expr)
    pool = _number_or_pool(scope, expr.pool)
    if not isinstance(pool, m.Pool):
        hint = "Write the dice just before it, such as 4d6."
        if holds_dice(pool):
            hint = f"Write it inside {expr.pool.span.text}, straight after the dice that it is for."
        raise error(f'"{word}" must follow dice.', expr.pool.span, hint)
    if (expr.reroll or expr.explode) and not _is_yet_to_be_rolled(pool):
        raise error(
            f'It is too late for "{word}" here.', expr.span, "Write it straight after the dice that are rolled."
        )
    return _with_words(scope, m.Sifted(expr.span, pool), expr), NUMBER


def _first_word(expr: e.Sifted) -> str:
    if expr.reroll:
        return "rerolling"
    if expr.explode:
        return expr.explode
    if expr.keep:
        return "dropping" if expr.dropping else "keeping"
    return "treating" if expr.treat else "counting"


def _is_yet_to_be_rolled(pool: m.Formula) -> bool:
    """Whether it is all plain dice, to which rerolls and explosions can be handed down."""
    if isinstance(pool, m.Mixed):
        return all(_is_yet_to_be_rolled(part) for part in pool.parts)
    if isinstance(pool, m.ScaleDie):
        return all(_is_yet_to_be_rolled(dice) for dice in pool.scale.dice.values())
    return isinstance(pool, m.Dice) and not (pool.reroll or pool.explode or pool.keep)


def check_unique(scope: Scope, expr: e.Unique) -> m.Formula:
    dice = typed(scope, expr.dice, NUMBER)
    if not isinstance(dice, m.Dice) or dice.reroll or dice.explode or dice.treat or dice.keep or dice.counting:
        hint = 'Write it straight after them, as in "4d6 rerolling duplicates keeping highest 3".'
        raise error('"rerolling duplicates" must follow plain dice.', expr.dice.span, hint)
    return m.Unique(expr.span, dice, expr.test and _face_test(scope, expr.test), expr.repeatedly)


def check_counted(scope: Scope, expr: e.Counted) -> Typed:
    if (found := on_a_scale(scope, expr.roll)) and found[1].dice:
        return check_sifted(scope, e.Sifted(expr.span, expr.roll, counting=expr.test))
    test = _face_test(scope, expr.test)
    if not (isinstance(expr.roll, e.Name) and scope.locals.get(expr.roll.key) in scope.whole.pools):
        names.named_roll(scope, expr.roll)
    # Unlike its success, a roll's dice can be read only where the roll is in sight.
    roll, _ = scope.infer(expr.roll)
    if not isinstance(roll, m.Local):
        raise error(f"{expr.roll.span.text} is not the name of a roll here.", expr.roll.span)
    roll.entry.has_faces = True
    return m.Counted(expr.span, roll, test), NUMBER


def check_mixed(scope: Scope, expr: e.Mixed) -> m.Formula:
    return m.Mixed(expr.span, tuple(_number_or_pool(scope, part) for part in expr.parts))


def check_totals(scope: Scope, expr: e.Totals) -> m.Formula:
    count = typed(scope, expr.count, NUMBER)
    each = typed(scope, expr.each, NUMBER)
    if not traversal.is_random(each):
        raise error(f"{expr.each.span.text} is not something to roll.", expr.each.span, "For example: 6 rolls of 3d6")
    return m.Totals(expr.span, count, each)


def check_without(scope: Scope, expr: e.Without) -> m.Formula:
    return m.Without(expr.span, _pool(scope, expr.pool, "without"), _pool(scope, expr.others, "without"))


def check_die_of(scope: Scope, expr: e.DieOf) -> m.Formula:
    return m.DieOf(expr.span, _pool(scope, expr.pool, f"{expr.end} die of"), expr.end, expr.place)


def check_largest_set(scope: Scope, expr: e.LargestSet) -> m.Formula:
    return m.LargestSet(expr.span, _pool(scope, expr.pool, "largest set in"), expr.wants_face)


def check_doubled(scope: Scope, expr: e.Doubled) -> m.Formula:
    failures = scope.context.failures
    dice = typed(scope, expr.dice, NUMBER)
    if scope.context.failures == failures and not traversal.is_random(dice):
        hint = 'Its dice must not be rolled yet: define it with "dice". To double a number, write 2 * before it.'
        raise error(f"{expr.dice.span.text} has no dice to roll twice.", expr.dice.span, hint)
    return m.Doubled(expr.span, dice)


def dice_reach(context: Context, dice: m.Formula) -> tuple[int, int] | None:
    """The least and the most that plain, fixed dice can show."""
    if not isinstance(dice, m.Dice) or dice.explode or dice.treat or dice.counting or dice.repeatedly:
        return None
    if not all(traversal.is_constant(part) for part in traversal.children(dice)):
        return None
    pool = context.evaluator.pool(replace(dice, digits=1))
    # The least of a d66 is 11.
    ones = int("1" * dice.digits)
    return pool.score([pool.faces[0] * ones] * pool.size), pool.score([pool.faces[-1] * ones] * pool.size)


def can_show(dice: m.Formula | None, number: int) -> bool:
    """False only for what one d66 skips over, such as 17."""
    is_one_die = isinstance(dice, m.Dice) and isinstance(dice.count, m.Constant) and dice.count.value == 1
    if not isinstance(dice, m.Dice) or dice.digits == 1 or not is_one_die:
        return True
    return all(digit in "123456" for digit in str(number))
