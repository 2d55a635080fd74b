"""Cuts out of a region each piece that has dice of its own and reads only a few other nodes.

A piece is worked out once for each set of values that it reads, and not for each row of the whole table. So a roll
whose target depends on the armour is weighed once for each armour, whatever else is being kept track of.
"""

from collections.abc import Container

from .nodes import GIVEN, Chance, Node

_MOST_INPUTS = 3


class Piece(Chance):
    """Its arguments are the values of the nodes that are `given` to its own `region`."""

    def __init__(self, given: list[Node], region: list[Node]) -> None:
        self.given = given
        self.region = region


def with_pieces_cut(region: list[Node], sources: Container[Node], dominators: dict[Node, Node]) -> list[Node]:
    """The last node of a region is never a piece. The others are tried from the last, so that each piece is large."""
    owned: dict[Node, list[Node]] = {node: [] for node in region}
    with_dice: set[Node] = set()
    for node in region:
        for operand in node.operands:
            if operand in sources and dominators.get(operand) in owned:
                with_dice.add(dominators[operand])
        if (dominator := dominators.get(node)) in owned and dominator:
            owned[dominator].append(node)
            if node in with_dice:
                with_dice.add(dominator)
    cut: set[Node] = set()
    for node in reversed(region[:-1]):
        if node in with_dice and node not in cut and owned[node]:
            inside = _all_owned(node, owned)
            if _cut(inside, sources, dominators):
                cut.update(inside[:-1])
    return [node for node in region if node not in cut]


def _all_owned(node: Node, owned: dict[Node, list[Node]]) -> list[Node]:
    found = [node]
    for each in found:
        found += owned[each]
    return sorted(found, key=lambda each: each.number)


def _cut(inside: list[Node], sources: Container[Node], dominators: dict[Node, Node]) -> bool:
    """Makes the last of some nodes stand for them all, unless they read too many others."""
    own, last = set(inside), inside[-1]
    read = {operand: None for node in inside for operand in node.operands if operand not in own}
    inputs = [operand for operand in read if operand not in sources or dominators.get(operand) not in own]
    if len(inputs) > _MOST_INPUTS:
        return False
    stand_ins = {node: Node(GIVEN, ()) for node in inputs}
    stand_ins[last] = end = Node(last.operation, last.arguments, last.guard)
    region = [*inside[:-1], end]
    for node in region:
        node.take(tuple([stand_ins.get(each, each) if type(each) is Node else each for each in node.arguments]))
    for node in (*inside[:-1], *read):
        users = [stand_ins.get(user, user) for user in node.users if user in own]
        if node in inputs:
            node.users = [user for user in node.users if user not in own] + [last]
            stand_ins[node].users = users
        else:
            node.users = users
            node.guard = tuple([(stand_ins.get(condition, condition), holds) for condition, holds in node.guard])
    last.operation, last.guard = Piece([stand_ins[node] for node in inputs], region), ()
    last.take(tuple(inputs))
    return True
