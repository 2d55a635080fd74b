"""Lowers the steps by which members come and go: `given`, `create` and `retire`."""

import re
import unicodedata
from collections.abc import Sequence
from functools import cached_property

from ...grammar import CONTROLS, Span, error, fold, limits
from ..english.words import possessive
from ..model import nodes as m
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
    apply,
    branch,
    check,
    each,
    family,
    is_present,
    switch_by_kind,
    the_game,
)
from .changes import as_stored
from .data import ABSENT, Cast, Lasting, Member, Turns
from .lowering import cost_of
from .members import Upkeep, check_room, joined, numbered_names, pools_of
from .operations import operation
from .primitives import Value
from .turns import without_members
from .values import place_of
from .waits import marks

_folded = p.Operation(fold)
# What a game file or a command could not take in a name.
_NOT_IN_A_NAME = re.compile(rf"[=,]|{CONTROLS.pattern}")
# This leaves room for a number.
_LONGEST_NAME = limits.NAME - 10


def lower_given(body: Body, upkeep: Upkeep, step: m.Given) -> None:
    names: p.Expression = p.Const((step.entry.name,))
    if step.count:
        names = apply(numbered_names, p.Const(step.entry.name), body.formulas.lower(step.count))
    kind: Atom = p.Const(step.kind)
    if step.selector:
        named = apply(_folded, body.formulas.lower(step.selector))
        kind = body.bind(apply(ops.item, p.Const(step.kind.ruleset.kinds), named))
    _bring_in(body, upkeep, step, _new_members(body, step, names, kind, step.entry.key))


@operation()
def _passes(count: int) -> range:
    check_room(count)
    return range(count)


def _tidied(name: str) -> str:
    words = _NOT_IN_A_NAME.sub(" ", unicodedata.normalize("NFC", name)).split()
    name = " ".join(words)[:_LONGEST_NAME].rstrip()
    return name.strip("() ") if name.startswith("(") else name


@operation(scans=True)
def _free_names(cast: Cast, wanted: tuple[str, ...], kind: m.Kind, always_numbered: bool) -> tuple[str, ...]:
    """The second Wolf is "Wolf 2"."""
    taken = set(cast)
    last_numbers: dict[str, int] = {}
    names: list[str] = []
    for each_wanted in wanted:
        base = _tidied(each_wanted)
        base = name = base if fold(base) else _tidied(kind.name)
        number = last_numbers.get(base, 0 if always_numbered else 1)
        while fold(name) in taken or (always_numbered and name is base):
            number += 1
            name = f"{base} {number}"
        last_numbers[base] = number
        taken.add(fold(name))
        names.append(name)
    return tuple(names)


def lower_create(body: Body, upkeep: Upkeep, step: m.Create) -> None:
    count = body.value(step.count) if step.count else p.Const(1)
    name = body.shown(step.name, "Name") if step.name else p.Const(step.kind.name)
    wanted = body.bind(p.Collect(p.Variable(), apply(_passes, count), YES, name, cost_of([step.name], step.span)))
    always_numbered = p.Const(step.count is not None and step.name is None)
    names = apply(_free_names, THE_CAST, wanted, p.Const(step.kind), always_numbered)
    members = _new_members(body, step, names, p.Const(step.kind), str(step.span))
    _bring_in(body, upkeep, step, members)
    if not step.quiet:
        body.note(notes.Joined, members)


def _new_members(body: Body, step: m.Given | m.Create, names: p.Expression, kind: Atom, origin: str) -> Atom:
    name = p.Variable()
    cost = cost_of([value for _, value in step.settings], step.span)
    return body.bind(
        p.Collect(name, names, YES, p.Create(name, kind, origin), p.Cost(cost.steps + len(step.settings), step.span))
    )


def _bring_in(body: Body, upkeep: Upkeep, step: m.Given | m.Create, members: Atom) -> None:
    member = p.Variable()

    def give_values() -> None:
        for entry, formula in step.settings:
            value = as_stored(entry, body.value(formula, entry.name))
            body.emit(
                p.Write(place_of(member, entry), apply(ops.larger, ZERO, value) if entry.sort == "pool" else value)
            )

    def check_values() -> None:
        span = p.Const(step.span) if isinstance(step, m.Create) else NONE
        for entry, _ in step.settings:
            written = p.Load(place_of(member, entry), ABSENT)
            checked = body.values.in_range(member, entry, written, span) if entry.sort == "field" else written
            body.emit(*(() if checked is written else check(checked)))
        if any(map(marks, family(step.kind))):
            body.emit(p.Invoke(upkeep.marking(step.kind), (member,)))

    body.emit(*each(member, members, body.block(give_values)))
    body.emit(p.Write(p.CAST, apply(joined, THE_CAST, members)))
    body.emit(*each(member, members, body.block(check_values)))
    pools = pools_of(family(step.kind))
    if any(entry.sort == "pool" for entry, _ in step.settings):
        body.emit(p.Invoke(upkeep.trimming_these(pools), (members,)))
    if pools:
        body.emit(p.Invoke(upkeep.starting(pools), (members,)))
    if step.entry:
        body.emit(p.Bind(body.formulas.define(step.entry), members if step.count else apply(ops.first, members)))


@operation(scans=True)
def _staying(cast: Cast, leaving: frozenset[Member]) -> Cast:
    staying = Cast(cast)
    for member in leaving:
        if staying.get(fold(member.name)) is member:
            del staying[fold(member.name)]
    return staying


@operation(scans=True)
def _as_set(members: tuple[Member, ...]) -> frozenset[Member]:
    return frozenset(members)


@operation(fails=True, scans=True)
def _value_without(
    value: Value, leaving: frozenset[Member], member: Member, entry: m.Entry, span: Span | None
) -> Value:
    if entry.type.sort == "list":
        return tuple(each for each in value if each not in leaving)
    if value not in leaving:
        return value
    if member.kind.entries[entry.key].required:
        message = f"{value} is {possessive(member.name)} {entry.name}, which cannot be nobody."
        raise error(message, span, f"Set it to another, or remove {member} first.")
    return ABSENT


@operation()
def _lasting_without(lasting: Lasting, leaving: frozenset[Member]) -> Lasting:
    return lasting._replace(until_of=None) if lasting.until_of in leaving else lasting


@operation(scans=True)
def _turns_without(turns: Turns, leaving: frozenset[Member]) -> Turns:
    return without_members(turns, leaving)


# The values of a kind that can name a member, and the keys of its effects.
_Mentions = tuple[tuple[m.Entry, ...], tuple[str, ...]]


def _mentions(kind: m.Kind) -> _Mentions:
    entries = tuple(entry.root for entry in kind.entries.values() if entry.stored and entry.type.kind)
    return entries, tuple(kind.effects)


class Retiring:
    def __init__(self, rulesets: Sequence[m.Ruleset]) -> None:
        self._rulesets = rulesets

    @cached_property
    def procedure(self) -> p.Procedure:
        """Takes some members, and the place to blame. They leave every list, and every field that can be nobody."""

        def lower() -> p.ProcedureBody:
            members, span, leaving, staying, member = (p.Variable() for _ in range(5))
            games = [the_game(ruleset.game) for ruleset in self._rulesets if ruleset.game]
            turns = p.Load(p.TURNS, None)
            is_on = apply(ops.not_same, turns, NONE) if any(each.turn_order for each in self._rulesets) else NO
            statements = (
                p.Bind(leaving, apply(_as_set, members)),
                p.Write(p.CAST, apply(_staying, THE_CAST, leaving)),
                *branch(is_on, (p.Write(p.TURNS, apply(_turns_without, turns, leaving)),)),
                p.Bind(staying, apply(ops.chain, apply(ops.members_of, THE_CAST), apply(ops.pack, *games))),
                p.Spend(apply(ops.count, staying), None),
                p.Each(member, staying, (p.Invoke(self._forgetting(), (member, leaving, span)),)),
            )
            return p.ProcedureBody((members, span), branch(members, statements))

        return p.Procedure(lower)

    def _forgetting(self) -> p.Procedure:
        member, leaving, span = p.Variable(), p.Variable(), p.Variable()

        def forget(mentions: _Mentions) -> p.Block:
            entries, effects = mentions
            statements: list[p.Statement] = [p.Spend(p.Const((len(entries) + len(effects)) // 8), None)]
            for entry in entries:
                place = place_of(member, entry)
                value = p.Load(place, ABSENT)
                left = p.Variable()
                finding = p.Bind(left, apply(_value_without, value, leaving, member, p.Const(entry), span))
                # A value is cleared only in so many words, so that the optimiser can tell which never are.
                writing = branch(is_present(left), (p.Write(place, left),), (p.Write(place, NOT_THERE),))
                statements += branch(is_present(value), (finding, *writing))
            for key in effects:
                place = p.Place("effects", member, key)
                lasting = p.Load(place, ABSENT)
                statements += branch(is_present(lasting), (p.Write(place, apply(_lasting_without, lasting, leaving)),))
            return tuple(statements)

        def lower() -> p.ProcedureBody:
            kinds = [kind for ruleset in self._rulesets for kind in ruleset.kinds_and_game]
            return p.ProcedureBody((member, leaving, span), switch_by_kind(member, kinds, _mentions, forget))

        return p.Procedure(lower, for_member=True)
