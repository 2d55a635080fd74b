"""The nodes of the graph. Each is an operation on some arguments, which are other nodes or plain values."""

from __future__ import annotations

from collections.abc import Hashable, Iterable
from itertools import count
from operator import attrgetter
from typing import Protocol

from ....grammar import RetinueError
from ...core.data import Inspected
from ...core.primitives import Operation, Value
from ...dice import Pool
from ...model import Bag
from ..budget import Budget, TooLarge
from ..chances import Weighted
from ..drawing import hands
from ..pools import PoolOdds

# The conditions under which some dice are rolled, each with whether it holds.
Guard = tuple[tuple["Node", bool], ...]
# Both sides of a branch are worked out for every way that the dice fall. So an operation may be given values that play
# would never give it, such as nobody in place of a number, and go wrong in any of these ways.
MISHAPS = (RetinueError, ArithmeticError, AttributeError, LookupError, TypeError, ValueError)
_numbers = count()
_number_of = attrgetter("number")


class Untraceable(TooLarge):
    """The rules cannot be made into a graph, as when the dice decide whose value is changed."""


class Node:
    """Its `number` is larger than those of its `operands`, which are the different nodes among its arguments."""

    __slots__ = ("arguments", "guard", "number", "operands", "operation", "users")

    def __init__(self, operation: Operation, arguments: tuple[Value, ...], guard: Guard = ()) -> None:
        self.operation = operation
        self.guard = guard
        self.number: float = next(_numbers)
        self.users: list[Node] = []
        self.take(arguments)

    def take(self, arguments: tuple[Value, ...]) -> None:
        self.arguments = arguments
        self.operands: list[Node] = []
        for argument in arguments:
            if type(argument) is Node and argument not in self.operands:
                self.operands.append(argument)


class Failure:
    """Stands for a value that could not be worked out. It matters only if play would have come to it."""

    __slots__ = ("error",)

    def __init__(self, error: Exception) -> None:
        # Its frames could hold on to whole tables.
        self.error = error.with_traceback(None)


class Solving(Protocol):
    """solver.py has the one implementation. `known` is for odds that are worth keeping."""

    pools: PoolOdds
    budget: Budget
    known: dict[Hashable, Value]

    def odds(self, value: Value) -> Weighted[Value]: ...


class Special(Operation):
    """An operation that the solver has to deal with itself, and that may hold more than a function."""

    __setattr__ = object.__setattr__


class Chance(Special):
    """Its function takes the solver and then the arguments, and gives odds."""


class SignedSum(Special):
    """Adds up its arguments, each times its sign."""

    def __init__(self, signs: Iterable[int]) -> None:
        self.signs = tuple(signs)


def _choose(condition: Value, then: Value, otherwise: Value) -> Value:
    return then if condition else otherwise


def _totals(solver: Solving, pool: Pool) -> Weighted[int]:
    return solver.pools.totals(pool, solver.budget)


def _handfuls(solver: Solving, pool: Pool) -> Weighted[Inspected]:
    return solver.pools.handfuls(pool, solver.budget)


def _hands(solver: Solving, bag: Bag, count: int) -> Weighted[Bag]:
    return hands(bag, count, solver.budget)


CHOOSE = Operation(_choose)
# A node whose values are given from outside, such as a value at the start of a loop's pass.
GIVEN = Operation(NotImplemented)
TOTAL = Chance(_totals)
HANDFUL = Chance(_handfuls)
HAND = Chance(_hands)


def is_of(value: Value, *operations: Operation) -> bool:
    return type(value) is Node and value.operation in operations


def is_read_once(value: Value) -> bool:
    """Whether it is a node of a linked cone that is just one argument of just one other."""
    if type(value) is not Node or len(value.users) != 1:
        return False
    return sum([each is value for each in value.users[0].arguments]) == 1


def cone(root: Node, since: float = 0) -> list[Node]:
    """The node and all that it depends on, in order. Those numbered before `since` are listed, but not looked into."""
    found = {root}
    pending = [root]
    while pending:
        node = pending.pop()
        if node.number >= since:
            for operand in node.operands:
                if operand not in found:
                    found.add(operand)
                    pending.append(operand)
    return sorted(found, key=_number_of)


def linked(root: Node) -> list[Node]:
    """Its cone, with each node's `users` listed afresh."""
    nodes = cone(root)
    for node in nodes:
        node.users = []
        for operand in node.operands:
            operand.users.append(node)
    return nodes


def copied(nodes: Iterable[Node], since: float = 0) -> dict[Node, Node]:
    """A copy of a cone, which may be rewritten to suit one question. Those numbered before `since` become GIVEN."""
    copies: dict[Node, Node] = {}
    for node in nodes:
        if node.number < since:
            copies[node] = Node(GIVEN, ())
            continue
        arguments = tuple([copies[each] if type(each) is Node else each for each in node.arguments])
        guard = tuple([(copies.get(each, each), holds) for each, holds in node.guard]) if node.guard else ()
        copies[node] = Node(node.operation, arguments, guard)
    return copies


def dominators_of(nodes: list[Node]) -> dict[Node, Node]:
    """For each node of a linked cone, the first that every path from it to the root goes through.

    The root has none, and nor has what is GIVEN, as that matters beyond the root too.
    """
    places = {node: place for place, node in enumerate(nodes)}
    dominators: dict[Node, Node] = {}
    for node in reversed(nodes[:-1]):
        if node.operation is GIVEN:
            continue
        dominator = node.users[0]
        for other in node.users[1:]:
            while other is not dominator:
                if places[other] < places[dominator]:
                    other = dominators[other]
                else:
                    dominator = dominators[dominator]
        dominators[node] = dominator
    return dominators


def independent_among(nodes: list[Node], dominators: dict[Node, Node]) -> set[Node]:
    """The nodes that keep their dice to themselves: nothing that they rest on has a dominator beyond them."""
    places = {node: place for place, node in enumerate(nodes)}
    # For each node, the furthest place of any dominator in its cone, its own included.
    furthest: dict[Node, int] = {}
    independent: set[Node] = set()
    for place, node in enumerate(nodes):
        reach = len(nodes) if node.operation is GIVEN else max([furthest[each] for each in node.operands], default=0)
        if reach <= place:
            independent.add(node)
        furthest[node] = max(reach, places[dominators[node]]) if node in dominators else reach
    return independent
