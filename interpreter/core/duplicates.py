"""Lowers `rerolling duplicates`. Each die is rolled by itself, knowing the faces of those before it."""

from ...grammar import Span, error, limits
from ..dice import FaceRange, Pool
from ..model import nodes as m
from . import operations as ops
from . import primitives as p
from .building import EMPTY, apply, if_else, with_name
from .lowering import cost_of
from .operations import operation

Faces = tuple[int, ...]


@operation(fails=True)
def _how_many(pool: Pool, span: Span) -> int:
    if pool.size > limits.DIFFERENT_ROLLS:
        raise error(
            f"This rerolls duplicates among {pool.size:,} dice, and the limit is {limits.DIFFERENT_ROLLS}.", span
        )
    return pool.size


@operation()
def _one_die(pool: Pool) -> Pool:
    return pool._replace(size=1)


@operation()
def _duplicates(earlier: Faces, tested: FaceRange | None) -> Faces:
    """The faces on which the next die is rerolled."""
    return tuple(face for face in dict.fromkeys(earlier) if tested is None or face in tested)


@operation(scans=True)
def _avoiding(die: Pool, faces: Faces) -> Pool:
    if all(number in faces for number in die.numbers):
        return die
    return die._replace(avoiding=tuple(range(face, face + 1) for face in faces))


@operation(scans=True)
def _with_face(earlier: Faces, face: int) -> Faces:
    """They are sorted, so that the odds can merge rolls that differ only in their order."""
    return tuple(sorted((*earlier, face)))


def _next_face(dice: m.Unique, die: p.Expression, duplicates: p.Expression) -> p.Expression:
    def roll(pool: p.Expression) -> p.Expression:
        return p.Roll(pool, dice.span, False)

    if dice.repeatedly:
        return roll(apply(_avoiding, die, duplicates))
    return with_name(roll(die), lambda first: if_else(apply(ops.includes, duplicates, first), roll(die), first))


def unique_faces(dice: m.Unique, pool: p.Expression, tested: p.Expression) -> p.Expression:
    """A tuple of the faces that stand."""

    def lower() -> p.FunctionBody:
        count, die, faces, earlier = p.Variable(), p.Variable(), p.Variable(), p.Variable()

        def with_the_rest(face: p.Expression) -> p.Expression:
            return p.Call(function, (count, die, faces, apply(_with_face, earlier, face)))

        rest = with_name(_next_face(dice, die, apply(_duplicates, earlier, faces)), with_the_rest)
        result = if_else(apply(ops.below, apply(ops.count, earlier), count), rest, earlier)
        return p.FunctionBody((count, die, faces, earlier), result, cost_of([dice], dice.span))

    def from_the_first(named: p.Expression) -> p.Expression:
        return p.Call(function, (apply(_how_many, named, p.Const(dice.span)), apply(_one_die, named), tested, EMPTY))

    function = p.Function(lower)
    return with_name(pool, from_the_first)
