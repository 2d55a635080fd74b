"""Lowers the order of turns: finding it, letting newcomers into it, and passing the turn on."""

from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from itertools import filterfalse
from operator import itemgetter

from ..model import nodes as m
from ..model.traversal import is_random
from . import notes
from . import operations as ops
from . import primitives as p
from .body import Atom, Audience
from .building import NO, NONE, NOT_THERE, YES, ZERO, all_of, any_of, apply, branch, if_else, note, record
from .clock import Clock
from .data import ACTOR, Member, Turns
from .formulas import Formulas
from .lowering import cost_of
from .operations import operation
from .reactions import Reactions
from .values import Values

Members = tuple[Member, ...]
_TURNS = p.Load(p.TURNS, None)
_IS_ON = apply(ops.not_same, _TURNS, NONE)
_NOBODY_YET = p.Const(Turns((), (), None, 0))
_STEPS_FOR_A_TURN = 4


@operation(scans=True)
def _newcomers(turns: Turns, everyone: Members) -> Members:
    seated = set(turns.order)
    return tuple(filterfalse(seated.__contains__, everyone))


def _followers(newcomers: Members, leaders: Sequence[Member | None]) -> dict[Member | None, list[Member]]:
    followers: dict[Member | None, list[Member]] = {}
    for member, leader in zip(newcomers, leaders, strict=True):
        followers.setdefault(leader, []).append(member)
    return followers


def _with_followers(members: Iterable[Member], followers: dict[Member | None, list[Member]]) -> list[Member]:
    """Each member, then each of its followers with theirs. Those that are listed are taken out of `followers`."""
    if not followers:
        return list(members)
    listed: dict[Member, None] = {}
    pending = list(members)[::-1]
    while pending:
        member = pending.pop()
        listed[member] = None
        pending += reversed(followers.pop(member, []))
    return list(listed)


@operation(scans=True)
def _who_rolls(turns: Turns, newcomers: Members, leaders: tuple[Member | None, ...]) -> Members:
    """Those who follow nobody who takes turns; and of any who follow one another in a ring, the first."""
    if not any(leaders):
        return newcomers
    followers = _followers(newcomers, leaders)
    taking_turns = {*turns.order, *newcomers}
    rolling = {member for member, leader in zip(newcomers, leaders, strict=True) if leader not in taking_turns}
    placed = set(_with_followers([*turns.order, *rolling], followers))
    leader_of = dict(zip(newcomers, leaders, strict=True))
    for member in newcomers:
        if member not in placed and _is_in_a_ring(member, leader_of):
            rolling.add(member)
            placed.update(_with_followers([member], followers))
    return tuple(member for member in newcomers if member in rolling)


def _is_in_a_ring(member: Member, leader_of: dict[Member, Member | None]) -> bool:
    """Those on the way to a ring are taken out of `leader_of`, so that no path is followed twice."""
    path: dict[Member, None] = {}
    at: Member | None = member
    while at in leader_of and at not in path:
        path[at] = None
        at = leader_of[at]
    for before_the_ring in path:
        if before_the_ring is at:
            break
        del leader_of[before_the_ring]
    return at is member and member in path


@operation(scans=True)
def _seated(
    turns: Turns,
    newcomers: Members,
    leaders: tuple[Member | None, ...],
    rolling: Members,
    ranks: tuple[int | None, ...],
) -> Turns:
    """Each who rolled goes before the first who ranks lower."""
    if not turns.order and len(rolling) == len(newcomers) and None not in ranks:
        # The usual start of a fight.
        highest_first = sorted(zip(rolling, ranks, strict=True), key=itemgetter(1), reverse=True)
        order, ranks = zip(*highest_first, strict=True)
        return Turns(order, ranks, turns.acting, 0)
    rank_of = dict(zip((*turns.order, *rolling), (*turns.ranks, *ranks), strict=True))
    waiting = sorted(rolling, key=lambda member: -(rank_of[member] or 0))[::-1]
    merged: list[Member] = []
    for member, rank in zip(turns.order, turns.ranks, strict=True):
        while waiting and rank is not None and (rank_of[waiting[-1]] or 0) > rank:
            merged.append(waiting.pop())
        merged.append(member)
    following = {member: leader for member, leader in zip(newcomers, leaders, strict=True) if member not in rank_of}
    order = _with_followers([*merged, *reversed(waiting)], _followers(tuple(following), list(following.values())))
    passed = order.index(turns.order[turns.passed - 1]) + 1 if turns.passed else 0
    return Turns(tuple(order), tuple(map(rank_of.get, order)), turns.acting, passed)


def without_members(turns: Turns, leaving: frozenset[Member]) -> Turns:
    places = [place for place, member in enumerate(turns.order) if member not in leaving]
    return Turns(
        order=tuple(turns.order[place] for place in places),
        ranks=tuple(turns.ranks[place] for place in places),
        acting=None if turns.acting in leaving else turns.acting,
        passed=sum(place < turns.passed for place in places),
    )


# Takes a tuple of the parts.
as_turns = p.Operation(Turns._make)
_ORDER, _RANKS, _ACTING, _PASSED = (apply(ops.item, _TURNS, p.Const(number)) for number in range(len(Turns._fields)))
_HAS_NEXT = all_of(_IS_ON, apply(ops.below, _PASSED, apply(ops.count, _ORDER)))
# Nobody if the round is over.
_NEXT_UP = if_else(_HAS_NEXT, apply(ops.item, _ORDER, _PASSED), NONE)


def _with(acting: p.Expression, passed: p.Expression) -> p.Expression:
    return apply(as_turns, apply(ops.pack, _ORDER, _RANKS, acting, passed))


def _moved_on(acting: p.Expression) -> p.Expression:
    return _with(acting, apply(ops.add, _PASSED, p.Const(1)))


class TurnTaking:
    """Each of its procedures takes what is being done."""

    def __init__(
        self, order: m.TurnOrder, values: Values, clock: Clock, reactions: Reactions, audience: Audience
    ) -> None:
        self._order = order
        self._values = values
        self._clock = clock
        self._reactions = reactions
        self._audience = audience

    def _note(self, maker: Callable[..., object], *fields: p.Expression) -> p.Block:
        return (note(maker, *fields),) if self._audience.traced else ()

    def _set(self, turns: p.Expression, doing: Atom) -> p.Block:
        return self._reactions.around((p.Write(p.TURNS, turns),), None, doing)

    def _set_round(self, number: p.Expression) -> p.Block:
        """Only the table is told which round it is, so that the odds can merge one round with the next."""
        return (p.Write(p.ROUND, number),) if self._audience.at_table else ()

    def after_everyone(self, event: m.Event, doing: Atom) -> p.Block:
        if event is self._order.opens:
            return (p.Invoke(self._opening, (doing,)),)
        if event is self._order.closes:
            ending = [*self._set_round(NOT_THERE), *self._set(NOT_THERE, doing)]
            # Or what lasts until a turn would wait for the next fight.
            for each_turn in (self._order.turn_starts, self._order.turn_ends):
                ending += self._clock.lapse(each_turn, None, doing) if each_turn else ()
            return tuple(ending)
        return ()

    @cached_property
    def next_turn(self) -> p.Procedure:
        def lower() -> p.ProcedureBody:
            doing, acting = p.Variable(), p.Variable()
            order = self._order
            ending = self._told(notes.TurnEnded, order.turn_ends, acting, doing)
            # A handler of the turn's end may have passed the turn on itself.
            now = if_else(_IS_ON, _ACTING, NONE)
            is_unmoved = any_of(apply(ops.same, now, acting), apply(ops.same, now, NONE))
            going_on = (
                p.Bind(acting, now),
                *branch(apply(ops.not_same, acting, NONE), ending),
                *branch(all_of(_IS_ON, is_unmoved), (p.Invoke(self._passing_on, (doing, NO)),)),
            )
            starting: p.Block = (p.Invoke(self._opening, (doing,)),)
            if order.opens:
                starting = (p.Refuse(record(notes.NoFight, p.Const(order))), *starting)
            return p.ProcedureBody((doing,), branch(_IS_ON, going_on, starting))

        return p.Procedure(lower)

    def _told(self, heading: Callable[..., object], event: m.Event | None, member: Atom, doing: Atom) -> p.Block:
        firing = self._clock.fire(event, member, doing) if event else ()
        return (*self._note(heading, member), *firing, *self._note(notes.Closed))

    @cached_property
    def _opening(self) -> p.Procedure:
        def lower() -> p.ProcedureBody:
            doing = p.Variable()
            statements = (
                *self._set_round(p.Const(1)),
                *self._set(_NOBODY_YET, doing),
                p.Invoke(self._passing_on, (doing, YES)),
            )
            return p.ProcedureBody((doing,), statements)

        return p.Procedure(lower)

    @cached_property
    def _seating(self) -> p.Procedure:
        """Lets in whoever is missing from the order."""

        def lower() -> p.ProcedureBody:
            order = self._order
            newcomers, leaders, rolling, ranks = (p.Variable() for _ in range(4))
            seating = (
                p.Bind(leaders, self._for_each(newcomers, order.after)),
                p.Bind(rolling, apply(_who_rolls, _TURNS, newcomers, leaders)),
                p.Bind(ranks, self._for_each(rolling, order.rank)),
                p.Write(p.TURNS, apply(_seated, _TURNS, newcomers, leaders, rolling, ranks)),
                *self._note(notes.OrderFound, _ORDER),
            )
            everyone = self._values.everyone(order.kind)
            finding = p.Bind(newcomers, apply(_newcomers, _TURNS, everyone))
            # Whoever leaves the game leaves the order, so it is enough to count.
            some_are_missing = apply(ops.below, apply(ops.count, _ORDER), apply(ops.count, everyone))
            return p.ProcedureBody((), branch(all_of(_IS_ON, some_are_missing), (finding, *seating)))

        return p.Procedure(lower)

    def _for_each(self, members: p.Variable, formula: m.Formula | None) -> p.Expression:
        """Each one's own value of a formula, or None."""
        member = p.Variable()
        formulas = Formulas(self._values, {ACTOR: member})
        value = formulas.maybe(formula)
        if formula and self._audience.traced and is_random(formula):
            name = apply(ops.text, p.Const(formula.span), member)
            value = p.Noted(value, notes.amount_rolled, (p.Const(formula), name, formulas.scope(formula)))
        return p.Collect(member, members, YES, value, cost_of([formula], self._order.span))

    @cached_property
    def _passing_on(self) -> p.Procedure:
        """Also takes whether the round has only just begun. If all of a new round are skipped, nobody is acting."""

        def lower() -> p.ProcedureBody:
            doing, is_new_round, member = p.Variable(), p.Variable(), p.Variable()
            finding = p.Invoke(self._finding, (doing,), (member,))
            nobody = apply(ops.same, member, NONE)
            in_next_round = (*self._next_round(doing), finding)
            starting = (
                *self._set(_moved_on(member), doing),
                *self._told(notes.TurnBegun, self._order.turn_starts, member, doing),
            )
            statements = (
                p.Spend(p.Const(_STEPS_FOR_A_TURN), self._order.span),
                *self._set(_with(NONE, _PASSED), doing),
                finding,
                *branch(all_of(nobody, _IS_ON, apply(ops.negation, is_new_round)), in_next_round),
                *branch(nobody, (), starting),
            )
            return p.ProcedureBody((doing, is_new_round), branch(_IS_ON, statements))

        return p.Procedure(lower)

    def _next_round(self, doing: Atom) -> p.Block:
        number = apply(ops.add, p.Load(p.ROUND, 1), p.Const(1))
        afresh = _NOBODY_YET if self._order.each_round else _with(NONE, ZERO)
        return (
            *self._set_round(number),
            *self._note(notes.RoundBegun, p.Load(p.ROUND, 1)),
            p.Write(p.TURNS, afresh),
            *self._clock.wait(p.Const(self._order.kind.ruleset.units["round"]), doing),
        )

    @cached_property
    def _finding(self) -> p.Procedure:
        """Passes over those who are skipped. It gives who is next up in this round, or nobody."""

        def lower() -> p.ProcedureBody:
            doing, member = p.Variable(), p.Variable()
            order = self._order
            next_up = p.Bind(member, _NEXT_UP)
            statements: list[p.Statement] = [p.Invoke(self._seating, ()), next_up]
            if order.skip:
                is_skipped = Formulas(self._values, {ACTOR: member}).lower(order.skip)
                skipping: list[p.Statement] = [
                    p.Spend(p.Const(cost_of([order.skip], None).steps), order.span),
                    p.Write(p.TURNS, _moved_on(NONE)),
                    *self._note(notes.Skipped, member),
                ]
                # Or what lasts until their turn would never end.
                for event in (order.turn_starts, order.turn_ends):
                    skipping += self._clock.lapse(event, member, doing) if event else ()
                goes_on = all_of(apply(ops.not_same, member, NONE), is_skipped)
                statements.append(p.While(goes_on, (*skipping, next_up), sure_to_end=True))
            return p.ProcedureBody((doing,), tuple(statements), (member,))

        return p.Procedure(lower)
