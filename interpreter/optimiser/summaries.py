"""What the passes need to know of a primitive and all that is inside it. Each is summed up once, from its parts."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

from ..core import primitives as p
from ..core.footprint import account
from .world import Cell, cell_of


class Summary(NamedTuple):
    """`size` leaves out the routines that it calls, and `variables` are those that it reads.

    It `varies` if it rolls, or reads what a trial can change. It `matters` if it rolls, writes or may fail, and so
    must be run even if its value is not needed.
    """

    size: int
    variables: frozenset[p.Variable]
    varies: bool = False
    matters: bool = False
    writes: bool = False
    refuses: bool = False
    loops: bool = False


_CONSTANT = Summary(1, frozenset())
# Of a routine that comes round to itself, while its body is still being made.
_ANYTHING = Summary(1, frozenset(), True, True, True, True, True)


class Summaries:
    """`routines` is filled in as each one's body is made."""

    def __init__(self, changing: set[Cell]) -> None:
        self.routines: dict[p.Routine, Summary] = {}
        self._changing = changing
        self._known: dict[p.Primitive, Summary] = {}

    def is_changing(self, cell: Cell) -> bool:
        return cell in self._changing

    def of(self, primitive: p.Primitive) -> Summary:
        if isinstance(primitive, p.Const):
            return _CONSTANT
        if primitive not in self._known:
            self._known[primitive] = self._find(primitive)
        return self._known[primitive]

    def of_all(self, primitives: Iterable[p.Primitive]) -> Summary:
        return _together([_CONSTANT, *map(self.of, primitives)])

    def _find(self, primitive: p.Primitive) -> Summary:
        if isinstance(primitive, p.Variable):
            return Summary(1, frozenset([primitive]))
        own = account(primitive)
        is_outside = own.rolls or own.consults or isinstance(primitive, p.Create)
        varies = is_outside or (own.reads is not None and cell_of(own.reads) in self._changing)
        writes = own.writes is not None
        matters = is_outside or writes or own.fails or own.refuses or own.may_never_end
        parts = [Summary(1, frozenset(), varies, matters, writes, own.refuses, isinstance(primitive, p.Collect))]
        parts += map(self.of, own.operands)
        parts += map(self.of_all, own.blocks)
        if own.calls:
            parts.append(self.routines.get(own.calls, _ANYTHING)._replace(size=1, variables=frozenset()))
        summary = _together(parts)
        if own.lends:
            return summary._replace(variables=summary.variables - {own.lends})
        return summary._replace(refuses=False) if isinstance(primitive, p.Attempt) else summary


def _together(parts: list[Summary]) -> Summary:
    sizes, variables, *flags = zip(*parts, strict=True)
    return Summary(sum(sizes), frozenset[p.Variable]().union(*variables), *map(any, flags))


def with_operands(expression: p.Expression, change: Callable[[p.Expression], p.Expression]) -> p.Expression:
    """The same expression, with a change made to each that is directly inside it."""
    match expression:
        case p.Apply():
            return p.Apply(expression.operation, tuple(map(change, expression.arguments)))
        case p.Load():
            return p.Load(with_owner(expression.place, change), expression.default)
        case p.IfElse():
            return p.IfElse(change(expression.condition), change(expression.then), change(expression.otherwise))
        case p.Let():
            return p.Let(expression.variable, change(expression.value), change(expression.result))
        case p.Collect():
            parts = map(change, (expression.items, expression.condition, expression.element))
            items, condition, element = parts
            return p.Collect(expression.variable, items, condition, element, expression.cost)
        case p.Call():
            return p.Call(expression.function, tuple(map(change, expression.arguments)))
        case p.Roll():
            return p.Roll(change(expression.pool), expression.span, expression.explodes)
        case p.Hold():
            return p.Hold(expression.function, tuple(map(change, expression.arguments)), expression.text)
        case p.Throw():
            return p.Throw(change(expression.held))
        case p.Inspect():
            return p.Inspect(change(expression.value), expression.each_die)
        case p.Create():
            return p.Create(change(expression.name), change(expression.kind), expression.origin)
        case p.Noted():
            return change(expression.value)
        case p.Const() | p.Variable() | p.Consult():
            return expression


def with_owner(place: p.Place, change: Callable[[p.Expression], p.Expression]) -> p.Place:
    return p.Place(place.store, change(place.owner), place.key) if place.owner else place
