"""Scalar replacement: keeps each part of a fight's `Turns` in a place of its own.

Passing a turn then writes a number and a member, where it would make a new record three times over. The record is put
together only for an operation that needs all of it, such as letting newcomers in.
"""

from ..core import operations as ops
from ..core import primitives as p
from ..core.building import NO, NONE, NOT_THERE, YES, apply, branch
from ..core.data import ABSENT, Member, Turns
from ..core.turns import as_turns
from .world import TrialWorld, cell_of

_IS_ON = p.Place("game", None, "turns are taken")
_PARTS = tuple(p.Place("game", None, f"turns' {name}") for name in Turns._fields)
_ACTING = _PARTS[Turns._fields.index("acting")]
CELLS_OF_TURNS = {cell_of(place) for place in (_IS_ON, *_PARTS)}
_NO_TURNS = Turns((), (), None, 0)


@ops.operation()
def _with_only(acting: Member | None) -> Turns:
    return _NO_TURNS._replace(acting=acting)


def split_turns(world: TrialWorld) -> None:
    """For the state that trials start from."""
    world.game[_IS_ON.key] = world.turns is not None
    world.game.update(zip((place.key for place in _PARTS), world.turns or _NO_TURNS, strict=True))


def _load(place: p.Place) -> p.Load:
    return p.Load(place, ABSENT)


def with_parts_read(expression: p.Expression) -> p.Expression:
    """For an expression whose operands are still as they were lowered."""
    match expression:
        case p.Apply(ops.item, (p.Load(p.TURNS), p.Const(int(number)))):
            return _load(_PARTS[number])
        case p.Apply(ops.not_same, (p.Load(p.TURNS, default), p.Const(other))) if other is default:
            return _load(_IS_ON)
        case p.Apply(ops.acting, (p.Load(p.TURNS), kind)):
            return p.Apply(ops.acting, (p.Apply(_with_only, (_load(_ACTING),)), kind))
        case p.Load(p.TURNS, default):
            return p.IfElse(_load(_IS_ON), apply(as_turns, apply(ops.pack, *map(_load, _PARTS))), p.Const(default))
        case _:
            return expression


def writing_parts(value: p.Expression) -> p.Block:
    """What stands for a write of the whole record."""
    match value:
        case p.Apply(operation, (p.Apply(ops.pack, parts),)) if operation is as_turns:
            changed = [
                (place, part) for place, part in zip(_PARTS, parts, strict=True) if not _is_read_from(part, place)
            ]
            variables = [p.Variable() for _ in changed]
            binding = (p.Bind(variable, part) for variable, (_, part) in zip(variables, changed, strict=True))
            writing = (p.Write(place, variable) for variable, (place, _) in zip(variables, changed, strict=True))
            return (*binding, *writing)
        case _:
            turns = p.Variable()
            ending = p.Write(_IS_ON, NO), p.Write(_ACTING, NONE)
            each = (p.Write(place, apply(ops.item, turns, p.Const(number))) for number, place in enumerate(_PARTS))
            return p.Bind(turns, value), *branch(
                apply(ops.same, turns, NOT_THERE), ending, (p.Write(_IS_ON, YES), *each)
            )


def _is_read_from(value: p.Expression, place: p.Place) -> bool:
    read = with_parts_read(value)
    return isinstance(read, p.Load) and read.place is place
