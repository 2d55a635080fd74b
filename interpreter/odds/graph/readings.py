"""Rewrites a cone so that pools are weighed by what is read of them, and not handful by handful.

Pools that are put together, cancelled or compared make a group. If nothing but counts, sums, ranks and sets is read of
a group, one node takes its place, which gives the odds of all those readings at once (sweeping.py).
"""

from collections.abc import Callable, Mapping
from typing import NamedTuple

from ...core import operations as ops
from ...core import pools
from ...core.primitives import Value
from ..chances import Weighted
from ..independent import COMPARISONS
from ..sweeping import readings_of
from .nodes import (
    HANDFUL,
    TOTAL,
    Chance,
    Node,
    SignedSum,
    Solving,
    dominators_of,
    independent_among,
    is_read_once,
    linked,
)
from .planning import POOLS_IN, Planner, Signed, is_among, pools_in, totals_in

_READERS = (pools.count_faces, pools.die_at, pools.largest_set)


def sweep_pools(nodes: list[Node], odds_of: Callable[[Node], Weighted[Value]]) -> list[Node]:
    """`odds_of` is for an independent node that is one die of a pool."""
    read_only = _only_read(nodes)
    if not read_only:
        return nodes
    has_totals = any(totals_in(pool) for pool in read_only)
    independent = independent_among(nodes, dominators_of(nodes)) if has_totals else set[Node]()
    for group in _groups(nodes, read_only):
        dice = [each for pool in group.pools for each in totals_in(pool) if is_read_once(each) and each in independent]
        parameters = _parameters(group, dice)
        has_dice = dice or any(pool.operation is HANDFUL for pool in group.pools)
        # Its readings cannot all be found at once if one of them may decide another.
        if has_dice and all(each.number < group.readers[0].number for each in parameters):
            _sweep(group, parameters, {each: odds_of(each) for each in dice})
    return linked(nodes[-1])


def _is_reader(node: Node) -> bool:
    return node.operation in _READERS or (node.operation is ops.item and node.arguments[1] == 0)


def _only_read(nodes: list[Node]) -> dict[Node, None]:
    """The pools whose dice are only read, or made into other such pools."""
    found: dict[Node, None] = {}
    for node in reversed(nodes):
        is_used_pool = node.operation in POOLS_IN and node.users
        if is_used_pool and all(user in found or _is_reader(user) for user in node.users):
            found[node] = None
    return dict.fromkeys(reversed(found))


class _Group(NamedTuple):
    """Each of its `readers` reads one of its pools, or compares two dice."""

    pools: list[Node]
    readers: list[Node]


def _groups(nodes: list[Node], read_only: Mapping[Node, None]) -> list[_Group]:
    leaders = {pool: pool for pool in read_only}

    def leader_of(pool: Node) -> Node:
        while leaders[pool] is not pool:
            leaders[pool] = leaders[leaders[pool]]
            pool = leaders[pool]
        return pool

    readers = [node for node in nodes if _is_reader(node) and is_among(node.arguments[0], read_only)]
    comparisons = _comparisons(readers)
    links = [(pool, part) for pool in read_only for part in pools_in(pool) if is_among(part, read_only)]
    links += [(each.arguments[0].arguments[0], each.arguments[1].arguments[0]) for each in comparisons]
    for first, second in links:
        leaders[leader_of(second)] = leader_of(first)
    groups: dict[Node, _Group] = {}
    for pool in read_only:
        groups.setdefault(leader_of(pool), _Group([], [])).pools.append(pool)
    compared = {die for comparison in comparisons for die in comparison.operands}
    for reader in sorted([*readers, *comparisons], key=lambda node: node.number):
        if reader not in compared:
            pool = (reader.arguments[0] if reader in comparisons else reader).arguments[0]
            groups[leader_of(pool)].readers.append(reader)
    return list(groups.values())


def _comparisons(readers: list[Node]) -> dict[Node, None]:
    """Those of dice that are only ever compared with one another. For just one, it is quicker to keep them apart."""
    dice = {each for each in readers if each.operation is pools.die_at and each.arguments[1] == "highest"}
    while True:
        found = {user: None for die in readers if die in dice for user in die.users if _compares(user, dice)}
        only_compared = {die for die in dice if die.users and all(user in found for user in die.users)}
        if only_compared == dice:
            return found if len(found) > 1 else {}
        dice = only_compared


def _compares(node: Node, dice: set[Node]) -> bool:
    return node.operation in COMPARISONS and len(node.operands) == 2 and dice.issuperset(node.operands)


def _parameters(group: _Group, dice: list[Node]) -> list[Node]:
    """The other nodes that it rests on, such as the size of a pool."""
    inside = {*group.pools, *dice}
    found: dict[Node, None] = {}
    for node in (*group.pools, *group.readers):
        if node.operation not in COMPARISONS:
            operands = [each for each in totals_in(node) if type(each) is Node] or node.operands
            found |= {operand: None for operand in operands if operand not in inside}
    return list(found)


def _sweep(group: _Group, parameters: list[Node], dice: dict[Node, Weighted[Value]]) -> None:
    guards = [pool.guard for pool in group.pools if pool.operation is HANDFUL] + [die.guard for die in dice]
    guard = tuple([condition for condition in guards[0] if all(condition in other for other in guards)])
    if [node.operation for node in (*group.pools, *group.readers)] == [HANDFUL, ops.item]:
        (reader,) = group.readers
        reader.operation, reader.guard = TOTAL, guard
        reader.take(group.pools[0].arguments)
        return
    readings = _with_terms_gathered(group.readers)
    # The readers are about to be rewritten, so the plan is made from what they are now.
    sources = [[(sign, Node(each.operation, each.arguments)) for sign, each in terms] for terms in readings.values()]

    def odds(solver: Solving, *values: Value) -> Weighted[Value]:
        plan = Planner(solver, group.pools, dict(zip(parameters, values, strict=True)), dice).plan(sources)
        if plan not in solver.known:
            solver.known[plan] = readings_of(plan, solver.pools, solver.budget)
            solver.budget.keep(len(solver.known[plan][0]) * 250)
        return solver.known[plan]

    swept = Node(Chance(odds), tuple(parameters), guard)
    swept.number = group.readers[0].number - 0.5
    for place, reader in enumerate(readings):
        reader.operation = ops.item
        reader.take((swept, place))


def _with_terms_gathered(readers: list[Node]) -> dict[Node, Signed]:
    """Readers that are only terms of one sum, as in "successes less ones", are read as one, by the first."""
    readings: dict[Node, Signed] = {}
    firsts: dict[Node, tuple[int, Node]] = {}
    for reader in readers:
        total = reader.users[0] if len(reader.users) == 1 else reader
        places = [place for place, each in enumerate(total.arguments) if each is reader]
        is_linear = reader.operation is not pools.largest_set and reader.operation not in COMPARISONS
        if not (isinstance(total.operation, SignedSum) and len(places) == 1 and is_linear):
            readings[reader] = [(1, reader)]
            continue
        signs, arguments = list(total.operation.signs), list(total.arguments)
        first_sign, first = firsts.setdefault(total, (signs[places[0]], reader))
        readings.setdefault(first, []).append((first_sign * signs[places[0]], reader))
        if first is not reader:
            del signs[places[0]], arguments[places[0]]
            total.operation = SignedSum(signs)
            total.take(tuple(arguments))
    return readings
