"""Lowers time and events: effects and waits run out, and handlers run."""

from collections.abc import Callable, Mapping, Sequence
from functools import cache, cached_property

from ...grammar import Span
from ..model import nodes as m
from . import notes
from . import operations as ops
from . import primitives as p
from .body import Atom, Audience
from .building import (
    NO,
    NONE,
    THE_CAST,
    THE_CLOCK,
    YES,
    ZERO,
    apply,
    branch,
    is_absent,
    is_present,
    note,
    switch_by_kind,
    the_game,
)
from .data import ABSENT
from .formulas import Formulas
from .operations import operation
from .reactions import Reactions, can_run, guarded
from .values import Values
from .waits import Awaited, after_event, after_time, awaited_in, forget_fields, time_in_limit

# The effects of a kind, and the keys of its actions: all that can be running for a member of it.
_Lastings = tuple[tuple[m.Effect, ...], tuple[str, ...]]
_EVERYONE = p.Apply(ops.members_of, (THE_CAST,))
# Each stop of the clock looks at every event that recurs.
_EVENTS_IN_A_STEP = 4


@operation()
def _seconds_to_next(clock: int, most: int, periods: tuple[int, ...]) -> int:
    """How far the clock can move before an event recurs, up to the most."""
    return min([most, *(period - clock % period for period in periods)])


@operation()
def _times_due(seconds: int, periods: tuple[int, ...]) -> int:
    return sum(seconds // period for period in periods)


@operation()
def _first_name(doing: str, name: str) -> str:
    return doing or name


def blamed(doing: Atom, name: str) -> p.Expression:
    """What a refusal is blamed on: whatever is being done, or if nothing is yet, the one named."""
    return apply(_first_name, doing, p.Const(name))


class Clock:
    """All rulesets in a game share one clock.

    `handler` gives a handler's procedure: of its member, of what is being done, and of the answer to each of its
    event's asks. `after_everyone` gives what follows when everyone has been told of an event.
    """

    def __init__(
        self,
        rulesets: Sequence[m.Ruleset],
        values: Values,
        reactions: Reactions,
        audience: Audience,
        handler: Callable[[m.Handler], p.Procedure],
        after_everyone: Callable[[m.Event, Atom], p.Block],
    ) -> None:
        self._rulesets = rulesets
        self._values = values
        self._reactions = reactions
        self._audience = audience
        self._handler = handler
        self._after_everyone = after_everyone
        self._kinds = [kind for ruleset in rulesets for kind in ruleset.kinds_and_game]
        self.recurring = [event for ruleset in rulesets for event in ruleset.events.values() if event.every]
        self._waiting = cache(self._waiting_procedure)
        self._firing = cache(self._firing_procedure)
        self._changing = cache(self._changing_procedure)

    def tell(self, events: Mapping[m.Event, Sequence[Atom]], only: Atom | None, doing: Atom) -> p.Block:
        """Tells everyone, or one member, of an event: the one of its name in each ruleset, with its answers.

        The clock is shared, so telling one member does not move it, but ends what of theirs would have run out.
        """
        seconds = p.Variable()
        statements: list[p.Statement] = []
        if any(event.passes or event.every for event in events):
            statements.append(p.Bind(seconds, apply(ops.larger, ZERO, *map(_seconds_passed_by, events))))
            if only:
                statements += self._reactions.around((p.Invoke(self._aging(), (only, seconds, NO)),), only, doing)
            else:
                statements += self.wait(seconds, doing, leaving_out=tuple(events))
        for event, answers in events.items():
            statements += self.fire(event, only, doing, answers)
        return tuple(statements)

    def fire(self, event: m.Event, only: Atom | None, doing: Atom, answers: Sequence[Atom] | None = None) -> p.Block:
        """Ends what waits for an event, and runs its handlers. With no `answers`, its asks take their defaults."""
        statements: list[p.Statement] = []
        if answers is None:
            answers = variables = [p.Variable() for _ in event.asks]
            defaults = [Formulas(self._values).maybe(ask.value) for ask in event.asks.values()]
            statements += map(p.Bind, variables, defaults)
        statements.append(p.Invoke(self._firing(event, only is None), (only or NONE, doing, *answers)))
        return tuple(statements)

    def lapse(self, event: m.Event, only: Atom | None, doing: Atom) -> p.Block:
        """Ends what waits for an event."""
        if not self._is_awaited(event):
            return ()
        if only and not self._is_watched(event):
            return self._reactions.around((p.Invoke(self._changing(event), (only, only)),), only, doing)
        members = p.Variable()
        ending = self._for_members(members, self._changing(event), event.span, only or NONE)
        return (p.Bind(members, _EVERYONE), *self._reactions.around(ending, None, doing))

    @cached_property
    def _awaited(self) -> Awaited:
        return awaited_in(self._rulesets)

    def _is_awaited(self, event: m.Event | None) -> bool:
        """None stands for time. At the table, the GM can have anything wait for anything."""
        return self._audience.at_table or (event and event.name) in self._awaited

    def _lastings_of(self, kind: m.Kind, event: m.Event | None) -> _Lastings:
        """Those that an event, or with None time, can change."""
        if event and not _hears(kind, event):
            return (), ()
        if self._audience.at_table:
            return tuple(kind.effects.values()), tuple(kind.actions)
        waiting = self._awaited.get(event and event.name, set())
        effects = tuple(effect for effect in kind.effects.values() if ("effects", effect.key) in waiting)
        return effects, tuple(key for key in kind.actions if ("waits", key) in waiting)

    def _is_watched(self, event: m.Event) -> bool:
        """At the table, the GM can have any effect last until another member is told of any event."""
        return event.watched or self._audience.at_table

    def wait(self, seconds: Atom, doing: Atom, leaving_out: tuple[m.Event, ...] = ()) -> p.Block:
        recurring = tuple(event for event in self.recurring if event not in leaving_out)
        return (p.Invoke(self._waiting(recurring), (seconds, doing)),)

    def _note(self, maker: Callable[..., object], *fields: p.Expression) -> p.Block:
        return (note(maker, *fields),) if self._audience.traced else ()

    def _for_members(self, members: Atom, procedure: p.Procedure, span: Span | None, *arguments: Atom) -> p.Block:
        member = p.Variable()
        return (
            p.Spend(apply(ops.add, p.Const(1), apply(ops.count, members)), span),
            p.Each(member, members, (p.Invoke(procedure, (member, *arguments)),)),
        )

    def _waiting_procedure(self, recurring: tuple[m.Event, ...]) -> p.Procedure:
        """The clock stops at each time that an event recurs. A handler may move it on further."""

        def lower() -> p.ProcedureBody:
            seconds, doing, end, stretch, now, members = (p.Variable() for _ in range(6))
            periods = p.Const(tuple(event.every for event in recurring))
            to_the_end = apply(ops.subtract, end, THE_CLOCK)
            one_stretch: list[p.Statement] = [
                p.Spend(p.Const(1 + len(recurring) // _EVENTS_IN_A_STEP), None),
                p.Bind(stretch, apply(_seconds_to_next, THE_CLOCK, to_the_end, periods)),
                p.Bind(now, apply(ops.add, THE_CLOCK, stretch)),
                p.Write(p.CLOCK, now),
            ]
            if self._is_awaited(None):
                aging = self._for_members(members, self._aging(), None, stretch, YES)
                one_stretch += (p.Bind(members, _EVERYONE), *self._reactions.around(aging, None, doing))
            for event in recurring:
                is_due = apply(ops.equal, apply(ops.remainder, now, p.Const(event.every)), ZERO)
                opening = self._note(notes.EventRecurred, p.Const(event), now)
                one_stretch += branch(is_due, (*opening, *self.fire(event, None, doing), *self._note(notes.Closed)))
            statements = (
                # Counted first, so that a wait of a million days is refused at once.
                p.Spend(apply(_times_due, seconds, periods), None),
                p.Bind(end, apply(time_in_limit, apply(ops.add, THE_CLOCK, seconds), p.Const(None))),
                p.While(apply(ops.below, THE_CLOCK, end), tuple(one_stretch), sure_to_end=True),
            )
            return p.ProcedureBody((seconds, doing), statements)

        return p.Procedure(lower)

    def _firing_procedure(self, event: m.Event, everyone: bool) -> p.Procedure:
        """Takes the member who is told, which is ignored if everyone is; what is being done; and the answers."""

        def lower() -> p.ProcedureBody:
            only, outer, doing, members = (p.Variable() for _ in range(4))
            answers = [p.Variable() for _ in event.asks]
            statements: list[p.Statement] = [
                p.Bind(doing, blamed(outer, event.name)),
                p.Bind(members, _all_who_hear(event) if everyone else apply(ops.pack, only)),
                *self.lapse(event, None if everyone else only, doing),
            ]
            for stage in sorted({handler.stage for handler in event.handlers}):
                statements += self._for_members(members, self._handling(event, stage), event.span, doing, *answers)
            if everyone:
                statements += self._after_everyone(event, doing)
            return p.ProcedureBody((only, outer, *answers), tuple(statements))

        return p.Procedure(lower)

    def _handling(self, event: m.Event, stage: tuple[int, int]) -> p.Procedure:
        """Runs a member's handlers of one stage."""
        member, doing = p.Variable(), p.Variable()
        parameters = (member, doing, *(p.Variable() for _ in event.asks))

        def handlers_of(kind: m.Kind) -> tuple[m.Handler, ...]:
            if not _hears(kind, event):
                return ()
            return tuple(handler for handler in kind.handlers.get(event.key, ()) if handler.stage == stage)

        def run(handlers: tuple[m.Handler, ...]) -> p.Block:
            statements: list[p.Statement] = []
            for handler in handlers:
                opening = self._note(notes.HandlerBegun, member, p.Const(handler))
                steps = (*opening, p.Invoke(self._handler(handler), parameters), *self._note(notes.Closed))
                if handler.recurs:
                    steps = guarded(member, handler, steps)
                statements += branch(can_run(self._values, member, handler), steps)
            return tuple(statements)

        def lower() -> p.ProcedureBody:
            return p.ProcedureBody(parameters, switch_by_kind(member, self._kinds, handlers_of, run))

        return p.Procedure(lower, for_member=True)

    def _aging(self) -> p.Procedure:
        """Takes a member, the seconds that pass, and whether the clock moves."""
        return self._changing(None)

    def _changing_procedure(self, event: m.Event | None) -> p.Procedure:
        """Changes all that is running for a member, after an event or with None after some time."""

        def lastings_of(kind: m.Kind) -> _Lastings:
            return self._lastings_of(kind, event)

        def lower() -> p.ProcedureBody:
            parameters = _parameters_for(event)

            def change(lastings: _Lastings) -> p.Block:
                # A procedure for each, so that only the kinds in the game are lowered.
                own = p.Procedure(lambda: self._change_each(event, lastings), for_member=True)
                return (p.Invoke(own, parameters),) if any(lastings) else ()

            return p.ProcedureBody(parameters, switch_by_kind(parameters[0], self._kinds, lastings_of, change))

        return p.Procedure(lower, for_member=True)

    def _change_each(self, event: m.Event | None, lastings: _Lastings) -> p.ProcedureBody:
        member, *occasion = parameters = _parameters_for(event)

        def changed(place: p.Place) -> p.Write:
            lasting, is_effect = p.Load(place, ABSENT), p.Const(place.store == "effects")
            if event is None:
                return p.Write(place, apply(after_time, lasting, is_effect, *occasion))
            # Unless the event is watched, this is run only for those who are told of it.
            told = (YES, member, *occasion) if self._is_watched(event) else (NO, NONE, NONE)
            return p.Write(place, apply(after_event, lasting, is_effect, p.Const(event.name), *told))

        effects, actions = lastings
        statements: list[p.Statement] = [p.Spend(p.Const((len(effects) + len(actions)) // 12), None)]
        for effect in effects:
            place = p.Place("effects", member, effect.key)
            ended = (*forget_fields(member, effect), *self._note(notes.EffectEnded, member, p.Const(effect)))
            told = branch(is_absent(p.Load(place, ABSENT)), ended) if ended else ()
            statements += branch(is_present(p.Load(place, ABSENT)), (changed(place), *told))
        for key in actions:
            place = p.Place("waits", member, key)
            statements += branch(is_present(p.Load(place, ABSENT)), (changed(place),))
        return p.ProcedureBody(parameters, tuple(statements))


def _parameters_for(event: m.Event | None) -> tuple[p.Variable, ...]:
    """The member; and who alone is told of the event, or else the seconds and whether the clock moves."""
    return tuple(p.Variable() for _ in range(2 if event else 3))


def _all_who_hear(event: m.Event) -> p.Expression:
    """The game itself comes first, if it has a handler."""
    game = next((handler.kind for handler in event.handlers if handler.kind.is_game), None)
    return apply(ops.chain, apply(ops.pack, the_game(game)), _EVERYONE) if game else _EVERYONE


def _hears(kind: m.Kind, event: m.Event) -> bool:
    return kind.ruleset.events.get(event.key) is event


def _seconds_passed_by(event: m.Event) -> p.Expression:
    """One that recurs moves the clock on to its next time."""
    if event.passes or not event.every:
        return p.Const(event.passes)
    period = p.Const(event.every)
    return apply(ops.subtract, period, apply(ops.remainder, THE_CLOCK, period))
