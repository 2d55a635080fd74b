"""Lowers the steps that change a member's values: gain, lose, spend, add, drop, draw, set and clear."""

from collections import Counter

from ...grammar import Span, error
from ..model import Bag
from ..model import nodes as m
from ..model.traversal import is_constant
from . import notes
from . import operations as ops
from . import primitives as p
from .body import Atom, Body
from .building import (
    NO,
    NONE,
    NOT_THERE,
    THE_CAST,
    YES,
    ZERO,
    all_of,
    apply,
    if_else,
    is_absent,
    record,
    select_by_kind,
)
from .data import ABSENT, Cast, Member
from .lists import bagged, drawn_at_random
from .operations import operation
from .primitives import Value
from .values import kinds_with, place_of, versions_of


@operation(fails=True)
def _present(value: int | None, member: Member, entry: m.Entry, span: Span) -> int:
    if value is None:
        raise error(f"{member} has no {entry.name} to change.", span)
    return value


def _after_gaining(old: Atom, amount: Atom, high: Atom, span: p.Const) -> p.Expression:
    """With no amount, all that there is room for. A value that is already past its limit stays where it is."""
    unlimited = old if amount is NONE else apply(ops.bounded, apply(ops.add, old, amount), span)
    wanted = high if amount is NONE else apply(ops.smaller, apply(ops.add, old, amount), high)
    return if_else(apply(ops.same, high, NONE), unlimited, apply(ops.larger, old, wanted))


def _after_losing(old: Atom, amount: Atom, low: Atom, span: p.Const) -> p.Expression:
    if amount is NONE:
        return apply(ops.smaller, old, apply(_or_zero, low))
    left = apply(ops.subtract, old, amount)
    limited = apply(ops.smaller, old, apply(ops.larger, left, low))
    return if_else(apply(ops.same, low, NONE), apply(ops.bounded, left, span), limited)


@operation()
def _or_zero(low: int | None) -> int:
    return low or 0


def _version(member: p.Expression, entry: m.Entry) -> p.Expression:
    return select_by_kind(member, kinds_with(entry), lambda kind: kind.entries[entry.key], p.Const)


def _owner(body: Body, place: m.Read) -> Atom:
    assert place.owner
    return body.member(place.owner)


def _base(body: Body, member: Atom, entry: m.Entry) -> p.Expression:
    return body.values.if_had(member, entry, body.values.base(member, entry))


def _is_had(body: Body, member: Atom, entry: m.Entry) -> p.Expression:
    """No step changes a value of a trait or an effect for a member who lacks that."""
    return body.values.has(member, entry.root.within) if entry.root.within else YES


@operation(fails=True)
def _unless_gone(member: Member | None, cast: Cast, entry: m.Entry) -> Member | None:
    if member is None or ops.is_in.function(member, cast):
        return member
    if not entry.type.optional:
        raise error(f"{member} has left the game, and so cannot be anyone's {entry.name}.", entry.span)
    return None


def as_stored(entry: m.Entry, value: p.Expression) -> p.Expression:
    """A bag goes back into the order of its scale, and a member who has been retired is kept nowhere."""
    if entry.type.repeats:
        return apply(bagged, p.Const(entry.type.scale), NONE, value)
    if not (entry.type.kind and entry.type.kind.ruleset.retires):
        return value
    if entry.type.sort == "list":
        return apply(ops.still_in, value, THE_CAST)
    return apply(_unless_gone, value, THE_CAST, p.Const(entry))


def _write(body: Body, member: Atom, entry: m.Entry, value: p.Expression) -> None:
    place = place_of(member, entry)
    if body.audience.traced and any(map(follows_formula, versions_of(entry))):
        was_following = all_of(is_absent(p.Load(place, ABSENT)), _has_formula(member, entry))
        body.when(was_following, p.Note(record(notes.FormulaLeft, member, _version(member, entry))))
    body.emit(p.Write(place, value))


def follows_formula(entry: m.Entry) -> bool:
    """Whether a field's default moves with the game, until the field is given a value."""
    return entry.sort == "field" and not entry.dice and entry.value is not None and not is_constant(entry.value)


def _has_formula(member: Atom, entry: m.Entry) -> p.Expression:
    return select_by_kind(member, kinds_with(entry), lambda kind: follows_formula(kind.entries[entry.key]), p.Const)


def lower_adjust(body: Body, step: m.Adjust) -> None:
    if step.verb in ("add", "drop"):
        for place in step.places:
            _regroup(body, step, _owner(body, place), place.entry)
        return
    amount = body.bind(apply(ops.larger, ZERO, body.shown(step.amount))) if step.amount else NONE
    for place in step.places:
        _adjust(body, step, _owner(body, place), place.entry, amount)


def _adjust(body: Body, step: m.Adjust, member: Atom, entry: m.Entry, amount: Atom) -> None:
    span = p.Const(step.span)
    base = _base(body, member, entry)
    old = body.bind(apply(_present, base, member, p.Const(entry), span) if entry.type.optional else base)
    if step.verb == "gain":
        new = body.bind(_after_gaining(old, amount, body.bind(body.values.limit(member, entry, "high")), span))
    else:
        low = body.bind(body.values.limit(member, entry, "low"))
        if step.verb == "spend":
            low = body.bind(apply(_or_zero, low))
        if step.verb == "spend" and step.amount:
            reason = record(notes.CannotPay, p.Const(step), body.doing, member, _version(member, entry), amount, old)
            body.when(apply(ops.below, apply(ops.subtract, old, amount), low), p.Refuse(reason))
        new = body.bind(_after_losing(old, amount, low, span))

    def change() -> None:
        if not step.quiet:
            body.note(notes.Adjusted, p.Const(step), member, _version(member, entry), old, new, amount)
        _write(body, member, entry, new)

    body.when(all_of(apply(ops.unequal, new, old), _is_had(body, member, entry)), *body.block(change))


def _regroup(body: Body, step: m.Adjust, member: Atom, entry: m.Entry) -> None:
    old = body.bind(_base(body, member, entry))
    moved = body.bind(apply(ops.listed, body.shown(step.amount))) if step.amount else old
    if entry.type.repeats and step.verb == "add":
        new = apply(bagged, p.Const(entry.type.scale), p.Const(step.span), old, moved)
    elif entry.type.repeats:
        new = apply(_taken_out, old, moved)
    else:
        new = apply(ops.union, old, as_stored(entry, moved)) if step.verb == "add" else apply(ops.without, old, moved)
    if step.verb == "add" and body.audience.traced and not step.quiet and not entry.type.repeats:
        repeated = body.bind(apply(ops.shared, moved, old))
        body.when(repeated, p.Note(record(notes.AlreadyListed, member, p.Const(entry), repeated)))
    body.when(_is_had(body, member, entry), *body.block(lambda: _write(body, member, entry, new)))


@operation(scans=True)
def _taken_out(bag: Bag, names: tuple[str, ...]) -> Bag:
    return Bag((Counter(bag) - Counter(names)).elements())


def lower_draw(body: Body, step: m.Draw) -> None:
    wanted = body.bind(apply(ops.larger, ZERO, body.shown(step.count))) if step.count else p.Const(1)
    member, entry = _owner(body, step.place), step.place.entry
    items = body.bind(_base(body, member, entry))
    has = body.bind(apply(ops.count, items))
    too_few = record(notes.TooFew, p.Const(step), body.doing, wanted, has)
    body.when(apply(ops.below, has, wanted), p.Refuse(too_few))
    # The GM may have forced a draw of more than there is.
    count = body.bind(apply(ops.smaller, wanted, has))
    drawn = body.bind(drawn_at_random(items, count, entry.type.repeats, step.span))
    left = apply(_taken_out if entry.type.repeats else ops.without, items, drawn)
    body.when(count, *body.block(lambda: _write(body, member, entry, left)))
    if not step.quiet:
        body.note(notes.Drew, member, p.Const(entry), drawn)
    if step.entry:
        value = drawn if step.count else apply(_first_drawn, drawn, p.Const(step.span))
        body.emit(p.Bind(body.formulas.define(step.entry), value))


@operation()
def _first_drawn(drawn: tuple[Value, ...], span: Span) -> Value:
    if not drawn:
        raise error("There is nothing left to draw.", span)
    return drawn[0]


def lower_assign(body: Body, step: m.Assign) -> None:
    member, entry = _owner(body, step.place), step.place.entry
    if step.value is None:
        body.emit(p.Write(place_of(member, entry), NOT_THERE))
        return
    value = body.value(step.value)
    if entry.sort == "pool":
        value = body.bind(apply(ops.larger, ZERO, apply(ops.smaller, value, body.values.cap(member, entry))))
    elif entry.type.sort in ("list", "text"):
        value = body.bind(as_stored(entry, apply(ops.scanned, value)))
    else:
        value = body.bind(body.values.in_range(member, entry, as_stored(entry, value), p.Const(step.span)))
    written = body.block(lambda: _write(body, member, entry, value))
    is_news = apply(ops.negation, _is_its_default(body, member, entry, value))
    body.when(all_of(is_news, _is_had(body, member, entry)), *written)


def _is_its_default(body: Body, member: Atom, entry: m.Entry, value: Atom) -> p.Expression:
    """A field that is set to the fixed default that it already has stays out of the game file."""
    if not body.audience.at_table or entry.sort == "pool" or entry.dice:
        return NO
    is_fixed = if_else(_has_formula(member, entry), NO, YES)
    is_unwritten = is_absent(p.Load(place_of(member, entry), ABSENT))
    return all_of(is_fixed, is_unwritten, apply(ops.equal, value, body.values.base(member, entry)))
