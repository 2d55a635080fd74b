"""Lowers what lasts for a time: effects, and the waits of `once per`."""

from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache

from ...grammar import Span, error, fold, limits
from ..model import nodes as m
from ..model.traversal import all_steps
from . import notes
from . import operations as ops
from . import primitives as p
from .body import Atom, Body
from .building import NONE, NOT_THERE, THE_CAST, ZERO, apply, if_else, is_present, note, record
from .changes import as_stored
from .data import ABSENT, Lasting, Member
from .operations import operation
from .primitives import Value
from .values import Values, place_of

_NO_WAIT = Lasting()
# By the name of an event, or None for time: the store and the key of each effect and wait that may be waiting for it.
Awaited = dict[str | None, set[tuple[p.Store, str]]]


@lru_cache(maxsize=1024)
def marks(kind: m.Kind) -> dict[str, m.Entry]:
    """The value that each action of a kind waits on, by the action's key."""
    found: dict[str, m.Entry] = {}
    for action in kind.actions.values():
        for step in all_steps(action.steps):
            if isinstance(step, m.Once) and isinstance(step.per, m.Entry):
                found[fold(step.action)] = kind.entries[step.per.key]
    return found


def awaited_in(rulesets: Iterable[m.Ruleset]) -> Awaited:
    """All that the steps of some rules can start."""
    awaited: Awaited = {}
    for step in (step for ruleset in rulesets for step in _every_step(ruleset)):
        if isinstance(step, m.Apply):
            for end in filter(None, (step.length, step.until, step.only_after)):
                awaited.setdefault(_name_of(end), set()).add(("effects", step.effect.key))
        elif isinstance(step, m.Once) and not isinstance(step.per, m.Entry):
            awaited.setdefault(_name_of(step.per), set()).add(("waits", fold(step.action)))
    return awaited


def _name_of(end: m.Event | m.Length) -> str | None:
    return end.name if isinstance(end, m.Event) else None


def _every_step(ruleset: m.Ruleset) -> Iterator[m.Step]:
    kinds = ruleset.kinds_and_game
    actions = {action for kind in kinds for action in kind.actions.values()}
    handlers = {handler for kind in kinds for each in kind.handlers.values() for handler in each}
    for rule in (*actions, *handlers, *ruleset.reactions, *ruleset.examples.values(), *ruleset.scenarios.values()):
        yield from all_steps(rule.steps)


def bounded_time(seconds: int, span: Span | None) -> int:
    if seconds > limits.SECONDS:
        raise error(f"This makes a time of more than {limits.SECONDS:,} seconds.", span)
    return seconds


time_in_limit = p.Operation(bounded_time)


def seconds_of(body: Body, length: m.Length) -> Atom:
    amount = apply(ops.larger, ZERO, body.shown(length.amount))
    seconds = apply(ops.multiply, amount, p.Const(length.seconds))
    return body.bind(apply(time_in_limit, seconds, p.Const(length.amount.span)))


@operation()
def _effect_lasting(ends: Lasting, seconds: int | None, until_of: Member | None) -> Lasting:
    return ABSENT if seconds == 0 else ends._replace(seconds_left=seconds, until_of=until_of)


@operation()
def _borne_by(lasting: Lasting, bearer: Member) -> Lasting:
    """An event is the bearer's unless it is said to be another's."""
    return lasting._replace(until_of=None) if lasting is not ABSENT and lasting.until_of is bearer else lasting


def _events_awaited(step: m.Apply) -> Lasting:
    until = step.until.name if step.until else None
    return Lasting(until=step.only_after.name, then_until=until) if step.only_after else Lasting(until=until)


def lower_apply(body: Body, step: m.Apply) -> None:
    seconds = seconds_of(body, step.length) if step.length else NONE
    until_of = body.member(step.until_of) if step.until_of else NONE
    if step.until_of and step.effect.kind.ruleset.retires:
        until_of = body.bind(if_else(apply(ops.is_in, until_of, THE_CAST), until_of, NONE))
    lasting = body.bind(apply(_effect_lasting, p.Const(_events_awaited(step)), seconds, until_of))
    given = {
        entry.key: body.bind(as_stored(entry, body.shown(value, entry.short_name))) for entry, value in step.settings
    }
    source = step.effect.source
    if source and body.kind and not body.kind.is_game:
        given[source.key] = body.bind(as_stored(source, body.actor))

    def start(member: Atom) -> None:
        borne = apply(_borne_by, lasting, member) if step.until_of else lasting
        body.emit(p.Write(p.Place("effects", member, step.effect.key), borne))
        body.emit(*forget_fields(member, step.effect))
        _tell(body, step, member, is_present(lasting))
        if given:
            body.when(is_present(lasting), *body.block(lambda: _give_fields(body, step, member, given)))

    _for_each_bearer(body, step, start)


def _tell(body: Body, step: m.Apply | m.End, member: Atom, is_news: p.Expression) -> None:
    if body.audience.traced and not step.quiet:
        body.when(is_news, note(notes.EffectSet, member, p.Const(step.effect), p.Const(isinstance(step, m.Apply))))


def _give_fields(body: Body, step: m.Apply, member: Atom, given: dict[str, Atom]) -> None:
    for entry in step.effect.fields.values():
        if entry.key not in given:
            continue
        value: p.Expression = given[entry.key]
        if entry.sort == "pool":
            value = apply(ops.larger, ZERO, apply(ops.smaller, value, body.values.cap(member, entry)))
        else:
            value = body.values.in_range(member, entry, value, p.Const(step.span))
        body.emit(p.Write(place_of(member, entry), value))


def forget_fields(member: p.Expression, effect: m.Effect) -> p.Block:
    return tuple(p.Write(place_of(member, entry), NOT_THERE) for entry in effect.fields.values() if entry.stored)


def lower_end(body: Body, step: m.End) -> None:
    def end(member: Atom) -> None:
        _tell(body, step, member, is_present(p.Load(p.Place("effects", member, step.effect.key), ABSENT)))
        body.emit(p.Write(p.Place("effects", member, step.effect.key), NOT_THERE), *forget_fields(member, step.effect))

    _for_each_bearer(body, step, end)


def _for_each_bearer(body: Body, step: m.Apply | m.End, change: Callable[[Atom], None]) -> None:
    if isinstance(step.who, m.Actor):
        change(body.actor)
        return
    member = p.Variable()
    members = body.bind(apply(ops.listed, body.shown(step.who)))
    body.emit(p.Spend(apply(ops.multiply, apply(ops.count, members), p.Const(1 + len(step.effect.fields))), step.span))
    body.emit(p.Each(member, members, body.block(lambda: change(member))))


def _stored(wait: Lasting) -> Lasting:
    return ABSENT if wait == _NO_WAIT else wait


@operation()
def _is_too_soon(step: m.Once, wait: Lasting, now: Value) -> bool:
    if isinstance(step.per, m.Event):
        return wait.until is not None
    if isinstance(step.per, m.Length):
        return wait.seconds_left is not None
    return now <= wait.mark if step.gained else now == wait.mark


@operation()
def _wait_after_use(step: m.Once, wait: Lasting, now: Value, too_soon: bool) -> Lasting:
    """`now` is the length in seconds, or the value that it waits on."""
    if isinstance(step.per, m.Event):
        return wait._replace(until=step.per.name)
    if isinstance(step.per, m.Length):
        return _stored(wait._replace(seconds_left=now or None))
    if not step.gained:
        return wait._replace(mark=now)
    # Each point gained allows one use. A use that the GM forces takes none.
    return wait if too_soon else wait._replace(mark=wait.mark + 1)


def lower_once(body: Body, step: m.Once) -> None:
    place = p.Place("waits", body.actor, fold(step.action))
    wait = body.bind(p.Load(place, _NO_WAIT))
    now = NONE
    if isinstance(step.per, m.Entry):
        now = body.bind(body.values.read(body.actor, step.per))
    elif isinstance(step.per, m.Length):
        now = seconds_of(body, step.per)
    too_soon = body.bind(apply(_is_too_soon, p.Const(step), wait, now))
    body.when(too_soon, p.Refuse(record(notes.TooSoon, p.Const(step), body.actor, wait, now)))
    body.emit(p.Write(place, apply(_wait_after_use, p.Const(step), wait, now, too_soon)))


@operation()
def _with_mark(wait: Lasting, value: Value) -> Lasting:
    return wait._replace(mark=value) if wait.mark is None else wait


def start_marks(values: Values, member: p.Variable, waited_on: tuple[tuple[str, m.Entry], ...]) -> p.Block:
    """`once per Level` counts from the level at which the member is first seen."""
    statements: list[p.Statement] = []
    for key, entry in waited_on:
        place = p.Place("waits", member, key)
        statements.append(p.Write(place, apply(_with_mark, p.Load(place, _NO_WAIT), values.read(member, entry))))
    return tuple(statements)


# An effect ends at the first of its ends. A wait lasts until all of its parts are over.


def _runs_out(lasting: Lasting, seconds: int) -> bool:
    return lasting.seconds_left is not None and lasting.seconds_left <= seconds


@operation()
def after_time(lasting: Lasting, is_effect: bool, seconds: int, clock_moves: bool) -> Lasting:
    """If the clock does not move, only what would have run out is changed."""
    if _runs_out(lasting, seconds):
        return ABSENT if is_effect else _stored(lasting._replace(seconds_left=None))
    if clock_moves and lasting.seconds_left is not None:
        return lasting._replace(seconds_left=lasting.seconds_left - seconds)
    return lasting


@operation()
def after_event(
    lasting: Lasting, is_effect: bool, event: str, watched: bool, bearer: Member | None, only: Member | None
) -> Lasting:
    """`only` is the one member who is told, unless everyone is."""
    awaited = (lasting.until_of if watched else None) or bearer
    if lasting.until != event or only not in (None, awaited):
        return lasting
    if lasting.then_until:
        return lasting._replace(until=lasting.then_until, then_until=None)
    return ABSENT if is_effect else _stored(lasting._replace(until=None))
