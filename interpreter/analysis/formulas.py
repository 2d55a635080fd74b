"""Checks formulas: gives each a type, and swaps its names for what they mean."""

from typing import assert_never

from ...grammar import error
from ...grammar import expressions as e
from ..model import FLAG, FRACTION, NOBODY, NUMBER, TEXT, Definition, Effect, Entry, Kind, Type, traversal
from ..model import nodes as m
from . import arithmetic, conditions, dice, lists, names, paths
from .conformance import ROW, a_member_of, whole_if_in_units
from .context import Context
from .narrowing import identity
from .scope import Scope, Typed
from .wanted import any_list, as_its_cell, typed

NO_DICE_IN_VALUE = "A value that is worked out cannot roll dice."
_TYPES: dict[type, Type] = {bool: FLAG, int: NUMBER, str: TEXT, type(None): NOBODY}


def new_scope(
    context: Context, user: Definition | None = None, kind: Kind | None = None, within: Effect | None = None
) -> Scope:
    """The scope at the start of a definition."""
    return Scope(context, _infer, user, kind, within)


def _infer(scope: Scope, expr: e.Expr, want: Type | None) -> Typed:
    failures = scope.context.failures
    checked, type_ = _check(scope, expr, want)
    if scope.proven:
        type_ = scope.proven.get(identity(checked), type_)
    if want:
        checked, type_ = _as_wanted(checked, type_, want)
    if not scope.prose:
        if isinstance(checked, m.Read):
            paths.require_arguments(checked, expr)
        # A whole row is about to be narrowed to one column, which may roll nothing.
        is_a_whole_row = isinstance(checked, m.Cell) and type_ == ROW
        if scope.no_dice and traversal.rolls_dice(checked) and not is_a_whole_row:
            raise error(scope.no_dice, expr.span, _where_dice_go(scope, expr))
    if isinstance(checked, m.Cell) and type_ == ROW and want != ROW:
        hint = f"Add the column, as in {expr.span.text}'s {checked.table.columns[0]}."
        raise error(f"The table {checked.table.name} has several columns.", expr.span, hint)
    # A missing row or a division by 0 that would fail in every game is a mistake now.
    can_fail = isinstance(checked, m.Cell | m.Arithmetic) and type_ != ROW
    if can_fail and scope.context.failures == failures and traversal.is_constant(checked):
        scope.context.evaluator.value(checked)
    return checked, type_


def _as_wanted(formula: m.Formula, type_: Type, want: Type) -> Typed:
    """A row of one cell will do for that cell, and a place on a scale of dice for a roll of them."""
    if want.sort not in ("row", "list", "member") or want.scale:
        formula, type_ = as_its_cell(formula, type_)
    is_a_die = type_.sort == "choice" and not type_.optional
    if is_a_die and type_.scale and type_.scale.dice and want.sort in ("number", "fraction"):
        return m.ScaleDie(formula.span, formula, type_.scale), NUMBER
    return formula, type_


def _where_dice_go(scope: Scope, dice: e.Expr) -> str:
    if scope.no_dice == NO_DICE_IN_VALUE:
        return 'For dice that are rolled at each use, write "NAME: dice = 1d8" or "dice NAME is 1d8".'
    is_a_number = isinstance(scope.user, Entry) and scope.user.stored and scope.user.type.sort == "number"
    if is_a_number and scope.kind and not scope.kind.is_game:
        creating = f"create {a_member_of(scope.kind)} with {scope.user_name} = {dice.span.text}"
        return f'To roll it for each new member, write "{creating}". To roll it at each use, make it "dice".'
    return "Roll them in an action, and name the result."


def _check(scope: Scope, expr: e.Expr, want: Type | None) -> Typed:
    match expr:
        case e.Name():
            return names.resolve(scope, expr, want)
        case e.Constant():
            return m.Constant(expr.span, expr.value), _TYPES.get(type(expr.value), FRACTION)
        case e.Possessive():
            return paths.check_possessive(scope, expr)
        case e.Compare():
            return conditions.check_compare(scope, expr), FLAG
        case e.Sum():
            return arithmetic.check_sum(scope, expr, want)
        case e.Template():
            return check_template(scope, expr), TEXT
        case e.Link():
            return names.check_link(scope, expr)
        case e.This():
            return paths.check_this(scope, expr)
        case e.Lookup():
            return paths.check_lookup(scope, expr, want)
        case e.Cap():
            return paths.check_cap(scope, expr)
        case e.Chosen():
            return paths.check_chosen(scope, expr)
        case e.Arithmetic():
            return arithmetic.check_arithmetic(scope, expr)
        case e.Rounded():
            return arithmetic.check_rounded(scope, expr)
        case e.Dice():
            return dice.check_dice(scope, expr, want)
        case e.Counted():
            return dice.check_counted(scope, expr)
        case e.Sifted():
            return dice.check_sifted(scope, expr)
        case e.Unique():
            return dice.check_unique(scope, expr), NUMBER
        case e.Mixed():
            return dice.check_mixed(scope, expr), NUMBER
        case e.Totals():
            return dice.check_totals(scope, expr), NUMBER
        case e.Without():
            return dice.check_without(scope, expr), NUMBER
        case e.DieOf():
            return dice.check_die_of(scope, expr), NUMBER
        case e.LargestSet():
            return dice.check_largest_set(scope, expr), NUMBER
        case e.Doubled():
            return dice.check_doubled(scope, expr), NUMBER
        case e.Extreme():
            return arithmetic.check_extreme(scope, expr)
        case e.Quantity():
            return arithmetic.check_quantity(scope, expr)
        case e.Acting():
            return paths.check_acting(scope, expr)
        case e.Sorted():
            return lists.check_sorted(scope, expr)
        case e.Copies():
            return lists.check_copies(scope, expr, want)
        case e.Occurrences():
            return lists.check_occurrences(scope, expr), NUMBER
        case e.TableRolls():
            return lists.check_table_rolls(scope, expr)
        case e.Between():
            return conditions.check_between(scope, expr), FLAG
        case e.State():
            return conditions.check_state(scope, expr), FLAG
        case e.IsA():
            return conditions.check_is_a(scope, expr), FLAG
        case e.Not():
            return m.Not(expr.span, typed(scope, expr.condition, FLAG)), FLAG
        case e.Logic() if _joins_lists(expr):
            return any_list(scope, expr)
        case e.Logic():
            return conditions.check_logic(scope, expr), FLAG
        case e.Conditional():
            return conditions.check_conditional(scope, expr, want)
        case e.Every():
            return lists.check_every(scope, expr)
        case e.Filter():
            return lists.check_filter(scope, expr)
        case e.Aggregate():
            return lists.check_aggregate(scope, expr)
        case _:
            assert_never(expr)


def check_template(scope: Scope, text: e.Template) -> m.Template:
    parts: list[str | m.Formula] = []
    for part in text.parts:
        if isinstance(part, str):
            parts.append(part)
            continue
        with scope.context.reporting():
            parts.append(_slot(scope, part))
    return m.Template(text.span, tuple(parts))


def _slot(scope: Scope, expr: e.Expr) -> m.Formula:
    """What is in braces. The name of a table there is a roll on it."""
    tables = scope.context.ruleset.tables
    if isinstance(expr, e.Name) and expr.key in tables and not scope.prose and not names.find(scope, expr):
        expr = e.TableRolls(expr.span, expr, None)
    if not isinstance(expr, e.TableRolls):
        return whole_if_in_units(*scope.infer(expr))[0]
    if scope.no_dice and not scope.prose:
        raise error(scope.no_dice, expr.span, _where_dice_go(scope, expr))
    return lists.rolls_in_text(scope, expr)


def _joins_lists(expr: e.Logic) -> bool:
    """Whether its "and" is that of `2 Torch and Rope`, and not one between conditions."""
    is_plain = (isinstance(each, e.Copies | e.TableRolls) and each.count is not None for each in expr.operands)
    return expr.operator == "and" and any(is_plain)
