"""Reads a game's values from outside the rules, and does the upkeep that the GM's own changes need."""

from collections.abc import Sequence
from functools import lru_cache

from ...grammar import RetinueError, Span
from ..core import primitives as p
from ..core.body import Audience
from ..core.data import ABSENT, Member, Scope
from ..core.formulas import Formulas
from ..core.lowering import is_roll_key, locals_named
from ..core.members import pools_in_play, with_members
from ..core.primitives import Value
from ..core.program import Program, program_of
from ..core.waits import marks
from ..model import Entry, Modifier
from ..model import nodes as m
from ..model.traversal import is_random
from .compiler import code_of
from .running import evaluate
from .world import TooLong, World

# Outside a transaction, each question adds this to the steps that are left. So a large game can be shown whole, while
# a file whose every value takes a million steps cannot keep anything busy.
_STEPS_FOR_A_QUESTION = 500
_MEMBER = p.Variable()


def program(world: World) -> Program:
    return program_of(world.rules.rulesets)


def _allow_a_question(world: World) -> None:
    if not world.in_transaction:
        world.steps_left = min(world.most_steps, max(0, world.steps_left) + _STEPS_FOR_A_QUESTION)


def _ask(world: World, expression: p.Expression, member: Member | None) -> Value:
    _allow_a_question(world)
    return evaluate(world, expression, {_MEMBER: member})


def read(world: World, member: Member | None, entry: Entry, arguments: tuple[Value, ...] = ()) -> Value:
    """The value with its modifiers. Dice are rolled."""
    if arguments:
        return _ask(world, _reading(program(world), entry, arguments), member)
    return _ask(world, _kept_reading(program(world), entry), member)


def _reading(lowered: Program, entry: Entry, arguments: tuple[Value, ...] = ()) -> p.Expression:
    return lowered.values.read(_MEMBER if entry.owner else None, entry, tuple(map(p.Const, arguments)))


# A page reads the same values of each member, after every change.
_kept_reading = lru_cache(maxsize=512)(_reading)


def base(world: World, member: Member, entry: Entry, arguments: tuple[Value, ...] = ()) -> Value:
    """The value without modifiers: what is written down, or else its formula."""
    return _ask(world, program(world).values.base(_MEMBER, entry, tuple(map(p.Const, arguments))), member)


def cap(world: World, member: Member, pool: Entry) -> int:
    return _ask(world, program(world).values.cap(_MEMBER, pool), member)


def bounds(world: World, member: Member, entry: Entry) -> tuple[int | None, int | None]:
    values = program(world).values
    low, high = values.limit(_MEMBER, entry, "low"), values.limit(_MEMBER, entry, "high")
    return _ask(world, low, member), _ask(world, high, member)


def check_bounds(world: World, member: Member, entry: Entry, value: Value, span: Span | None = None) -> None:
    if entry.low or entry.high:
        _ask(world, program(world).values.in_range(_MEMBER, entry, p.Const(value), p.Const(span)), member)


def modifiers_of(world: World, member: Member, entry: Entry) -> tuple[tuple[Modifier, Member], ...]:
    """Each modifier that applies to a value, with its holder, whether or not another of its type is larger."""
    if entry.root not in member.kind.modifiers:
        return ()
    return _ask(world, program(world).values.applying(_MEMBER, entry), member)


def has_effect(world: World, member: Member, effect: m.Effect) -> bool:
    """Whether it has a trait, or is under an effect or one that gives it."""
    return member.kind.is_a(effect.kind) and _ask(world, program(world).values.has(_MEMBER, effect), member)


def barred(world: World, member: Member, action: m.Action) -> m.Effect | None:
    """The trait or the effect that the action is within and the member lacks, or one of theirs that forbids it."""
    function = program(world).barring.function(action)
    reason = function and _ask(world, p.Call(function, (_MEMBER,)), member)
    return reason.effect if reason else None


def holds(world: World, member: Member, condition: m.Formula) -> bool:
    """For a condition of its kind."""
    return _ask(world, p.Call(program(world).function(condition), (_MEMBER,)), member)


def work_out(world: World, formula: m.Formula, scope: Scope) -> Value:
    """The value of any formula, given the locals that it names."""
    formulas = Formulas(program(world).values, {key: p.Const(value) for key, value in scope.items()})
    return _ask(world, formulas.lower(formula), None)


def peek(world: World, formula: m.Formula, scope: Scope) -> Value:
    """The value of a formula, or None where finding it would roll dice, fail, or need a local that is not known."""
    if is_random(formula):
        return None
    for key, _ in locals_named(formula):
        if key not in scope or (scope[key] is ABSENT and not is_roll_key(key)):
            return None
    try:
        return work_out(world, formula, scope)
    except TooLong:
        if world.in_transaction:
            raise
    except RetinueError:
        pass
    return None


def start_waits(world: World, member: Member) -> None:
    """`once per Level` counts from the level at which the member is first seen."""
    if marks(member.kind):
        _allow_a_question(world)
        code_of(program(world).upkeep.marking(member.kind))(world, member)


def join(world: World, members: Sequence[Member]) -> None:
    """Brings new members into the game."""
    world.write(None, world.game, p.CAST.key, with_members(world.members, members))
    for member in members:
        for key, value in member.values.items():
            if member.kind.entries[key].sort == "field":
                check_bounds(world, member, member.kind.entries[key], value)
        start_waits(world, member)


def pools_of_game(world: World) -> tuple[Entry, ...]:
    """Every pool that a member of the game has, or could be created with."""
    return pools_in_play((member.kind for member in world), world.rules.rulesets)


def settle(world: World, audience: Audience | None = None) -> None:
    """Trims every pool to its cap, and writes down those that have not started yet.

    With an audience, the reactions to the trimming are run for it.
    """
    if pools := pools_of_game(world):
        upkeep = program(world).upkeep
        trimming = program(world).procedures(audience).trimming if audience else upkeep.trimming
        code_of(trimming(pools))(world)
        code_of(upkeep.starting(pools))(world, (*world, *world.wholes))
