"""Rewrites a cone so that pools are weighed by what is read of them, and not handful by handful.

Pools that are put together, cancelled or compared make a group. If nothing but counts, sums, ranks and sets is read of
a group, one node takes its place, which gives the odds of all those readings at once (sweeping.py).
"""

from collections.abc import Callable, Container, Mapping
from typing import NamedTuple

from ...core import operations as ops
from ...core import pools
from ...core.data import Inspected
from ...core.primitives import Value
from ...dice import FaceRange, Pool
from .. import plans
from ..chances import Weighted, certain, mapped
from ..independent import COMPARISONS
from ..sweeping import CannotSweep, readings_of
from .building import is_whole_list
from .nodes import HANDFUL, TOTAL, Chance, Node, SignedSum, Solving, independent_among, linked

# For each way of making a pool, which of its arguments are pools too.
_POOLS_IN = {
    HANDFUL: slice(0),
    pools.one_die: slice(0),
    pools.of_totals: slice(0),
    pools.named_dice: slice(1),
    pools.sifted: slice(1),
    pools.uncancelled: slice(2),
    pools.together: slice(None),
}
_READERS = (pools.count_faces, pools.die_at, pools.largest_set)
Signed = list[tuple[int, Node]]


def sweep_pools(nodes: list[Node], odds_of: Callable[[Node], Weighted[Value]]) -> list[Node]:
    """`odds_of` is for an independent node that is one die of a pool."""
    read_only = _only_read(nodes)
    if not read_only:
        return nodes
    independent = independent_among(nodes) if any(_totals_in(pool) for pool in read_only) else set[Node]()
    for group in _groups(nodes, read_only):
        dice = [each for pool in group.pools for each in _totals_in(pool) if _is_own_die(each, independent)]
        parameters = _parameters(group, dice)
        has_dice = dice or any(pool.operation is HANDFUL for pool in group.pools)
        # Its readings cannot all be found at once if one of them may decide another.
        if has_dice and all(each.number < group.readers[0].number for each in parameters):
            _sweep(group, parameters, {each: odds_of(each) for each in dice})
    return linked(nodes[-1])


def _is_reader(node: Node) -> bool:
    return node.operation in _READERS or (node.operation is ops.item and node.arguments[1] == 0)


def _pools_in(pool: Node) -> tuple[Value, ...]:
    return pool.arguments[_POOLS_IN[pool.operation]]


def _only_read(nodes: list[Node]) -> dict[Node, None]:
    """The pools whose dice are only read, or made into other such pools."""
    found: dict[Node, None] = {}
    for node in reversed(nodes):
        is_used_pool = node.operation in _POOLS_IN and node.users
        if is_used_pool and all(user in found or _is_reader(user) for user in node.users):
            found[node] = None
    return dict.fromkeys(reversed(found))


def _totals_in(pool: Node) -> tuple[Value, ...]:
    """The numbers that are its dice."""
    if pool.operation is pools.one_die:
        return pool.arguments
    if pool.operation is pools.of_totals and is_whole_list(pool.arguments[0]) and len(pool.arguments[0].users) == 1:
        return pool.arguments[0].arguments
    return ()


def _is_own_die(total: Value, independent: set[Node]) -> bool:
    if type(total) is not Node or total not in independent or len(total.users) != 1:
        return False
    return sum(each is total for each in total.users[0].arguments) == 1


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

    readers = [node for node in nodes if _is_reader(node) and _is_among(node.arguments[0], read_only)]
    comparisons = _comparisons(readers)
    links = [(pool, part) for pool in read_only for part in _pools_in(pool) if _is_among(part, read_only)]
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


def _is_among(value: Value, nodes: Container[Node]) -> bool:
    return type(value) is Node and value in nodes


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
            operands = [each for each in _totals_in(node) if type(each) is Node] or node.operands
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
        plan = _Planner(solver, group.pools, dict(zip(parameters, values, strict=True)), dice).plan(sources)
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


class _Planner:
    """Makes the plan of a group, given a value for each of its parameters, and the odds of each of its own `dice`."""

    def __init__(
        self, solver: Solving, group: list[Node], values: dict[Node, Value], dice: dict[Node, Weighted[Value]]
    ) -> None:
        self._solver = solver
        self._group = set(group)
        self._values = values
        self._dice = dice
        self._steps: list[plans.Step] = []
        self._places: dict[Node, int] = {}

    def plan(self, sources: list[Signed]) -> plans.Plan:
        readings = tuple(map(self._reading, sources))
        self._solver.budget.spend(5 + 4 * len(self._steps))
        return plans.Plan(tuple(self._steps), readings)

    def _value(self, argument: Value) -> Value:
        return self._values[argument] if type(argument) is Node else argument

    def _add(self, step: plans.Step) -> int:
        if isinstance(step, plans.Rolled) or step not in self._steps:
            self._steps.append(step)
            return len(self._steps) - 1
        return self._steps.index(step)

    def _reading(self, terms: Signed) -> plans.Reading:
        reader = terms[0][1]
        if reader.operation in COMPARISONS:
            return plans.Compared(
                self._one_die(reader.arguments[0]), self._one_die(reader.arguments[1]), reader.operation
            )
        if reader.operation is pools.largest_set:
            return plans.Largest(self._step(reader.arguments[0]), reader.arguments[1])
        return plans.Linear(tuple([self._term(sign, each) for sign, each in terms]))

    def _term(self, sign: int, reader: Node) -> plans.Term:
        pool = reader.arguments[0]
        if reader.operation is pools.die_at:
            return plans.Term(sign, self._one_die(reader))
        if reader.operation is pools.count_faces:
            return plans.Term(sign, self._step(pool), self._value(reader.arguments[1]), with_dropped=True)
        return plans.Term(sign, self._step(pool), self._counted_by(pool))

    def _counted_by(self, pool: Node) -> FaceRange | None:
        """The faces that it counts, if its total is not the sum of its dice."""
        return self._value(pool.arguments[-1]).counting if pool.operation in (HANDFUL, pools.sifted) else None

    def _one_die(self, reader: Node) -> int:
        pool, end, place = reader.arguments
        return self._add(plans.Window(self._step(pool), place - 1, place, end == "highest"))

    def _step(self, pool: Value) -> int:
        if not _is_among(pool, self._group):
            return self._as_it_fell(self._value(pool))
        if pool not in self._places:
            self._places[pool] = self._new_step(pool)
        return self._places[pool]

    def _new_step(self, pool: Node) -> int:
        operation, arguments = pool.operation, pool.arguments
        if (sorts := self._sorts(pool, ())) is not None:
            return self._add(plans.Rolled(sorts))
        if operation is HANDFUL:
            return self._kept(self._add(plans.Rolled(self._thrown(pool, ()))), self._value(arguments[0]))
        if operation is pools.uncancelled:
            return self._add(plans.Cancelled(self._step(arguments[0]), self._step(arguments[1])))
        if operation is not pools.sifted:
            return self._add(plans.Together(tuple(map(self._step, _pools_in(pool)))))
        sieve = self._value(arguments[1])
        if not sieve.treat:
            return self._kept(self._step(arguments[0]), sieve)
        # Only dice that are as they fell, and are read in no other way, can be treated beforehand.
        sorts = self._sorts_of_parts(pool, (sieve,))
        if sorts is None:
            raise CannotSweep
        return self._kept(self._add(plans.Rolled(sorts)), sieve)

    def _kept(self, step: int, words: Pool) -> int:
        if words.keep is None:
            return step
        if not words.dropping:
            return self._add(plans.Window(step, 0, words.keep, not words.lowest))
        window = plans.Window(step, words.keep, None, words.lowest)
        size = plans.Plan(tuple(self._steps), ()).sizes()[step]
        return self._add(window if size is None else plans.turned(window, size))

    def _sorts(self, pool: Node, sieves: tuple[Pool, ...]) -> tuple[plans.Alike | plans.Growing, ...] | None:
        """Its dice, if it keeps them all as they fall. Each of the `sieves` then treats them."""
        if pool.operation is HANDFUL:
            return self._thrown(pool, sieves) if self._value(pool.arguments[0]).keep is None else None
        if pool.operation in (pools.together, pools.named_dice):
            return self._sorts_of_parts(pool, sieves)
        if pool.operation is pools.sifted:
            sieve = self._value(pool.arguments[1])
            return self._sorts_of_parts(pool, (sieve, *sieves)) if sieve.keep is None else None
        if pool.operation is pools.uncancelled:
            return None
        sizes: dict[plans.Alike, int] = {}
        for total in _totals_in(pool) or self._value(pool.arguments[0]):
            die = self._alike(
                self._dice[total] if _is_among(total, self._dice) else certain(self._value(total)), sieves
            )
            sizes[die] = sizes.get(die, 0) + 1
        return tuple([die._replace(size=size) for die, size in sizes.items()])

    def _sorts_of_parts(self, pool: Node, sieves: tuple[Pool, ...]) -> tuple[plans.Alike | plans.Growing, ...] | None:
        parts = _pools_in(pool)
        are_its_own = all(type(part) is Node and part in self._group and len(part.users) == 1 for part in parts)
        if not are_its_own or len(set(parts)) < len(parts):
            return None
        sorts = [self._sorts(part, sieves) for part in parts]
        return None if None in sorts else tuple([sort for each in sorts for sort in each or ()])

    def _thrown(self, node: Node, sieves: tuple[Pool, ...]) -> tuple[plans.Alike | plans.Growing]:
        pool: Pool = self._value(node.arguments[0])
        if pool.avoiding:
            raise CannotSweep
        if pool.explode == "exploding":
            return (plans.Growing(pool, sieves),)
        return (self._alike(self._solver.pools.one_die(pool, self._solver.budget), sieves)._replace(size=pool.size),)

    def _alike(self, die: Weighted[Value], sieves: tuple[Pool, ...]) -> plans.Alike:
        if set(map(type, die[0])) != {int}:
            raise CannotSweep
        for sieve in sieves:
            die = mapped(die, sieve.treated, self._solver.budget)
        self._solver.budget.spend(len(die[0]) / 4)
        return plans.Alike(1, tuple(die[0].items()), die[1])

    def _as_it_fell(self, roll: Value) -> int:
        if not isinstance(roll, Inspected) or roll.dice is None:
            raise CannotSweep

        def showing(faces: tuple[int, ...]) -> int:
            sorts = [self._alike(certain(face), ())._replace(size=faces.count(face)) for face in dict.fromkeys(faces)]
            return self._add(plans.Rolled(tuple(sorts)))

        kept = showing(roll.dice)
        if not roll.dropped:
            return kept
        return self._add(plans.Together((kept, self._add(plans.Window(showing(roll.dropped), 0, 0, True)))))
