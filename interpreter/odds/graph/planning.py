"""Turns a group of pools in the graph into a plan for sweeping.py."""

from collections.abc import Container

from ...core import pools
from ...core.data import Inspected
from ...core.primitives import Value
from ...dice import FaceRange, Pool
from .. import plans
from ..chances import Weighted, certain, mapped
from ..independent import COMPARISONS
from ..sweeping import CannotSweep
from .building import is_whole_list
from .nodes import HANDFUL, Node, Solving

# For each way of making a pool, which of its arguments are pools too.
POOLS_IN = {
    HANDFUL: slice(0),
    pools.one_die: slice(0),
    pools.of_totals: slice(0),
    pools.named_dice: slice(1),
    pools.sifted: slice(1),
    pools.uncancelled: slice(2),
    pools.together: slice(None),
}
# Some readers, each with its sign.
Signed = list[tuple[int, Node]]


def pools_in(pool: Node) -> tuple[Value, ...]:
    return pool.arguments[POOLS_IN[pool.operation]]


def totals_in(pool: Node) -> tuple[Value, ...]:
    """The numbers that are its dice."""
    if pool.operation is pools.one_die:
        return pool.arguments
    if pool.operation is pools.of_totals and is_whole_list(pool.arguments[0]) and len(pool.arguments[0].users) == 1:
        return pool.arguments[0].arguments
    return ()


def is_among(value: Value, nodes: Container[Node]) -> bool:
    return type(value) is Node and value in nodes


class Planner:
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
            first, second = map(self._one_die, reader.arguments)
            return plans.Compared(first, second, reader.operation)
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
        if not is_among(pool, self._group):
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
            return self._add(plans.Together(tuple(map(self._step, pools_in(pool)))))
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
        return None if pool.operation is pools.uncancelled else self._sorts_of_totals(pool, sieves)

    def _sorts_of_totals(self, pool: Node, sieves: tuple[Pool, ...]) -> tuple[plans.Alike, ...]:
        sizes: dict[plans.Alike, int] = {}
        for total in totals_in(pool) or self._value(pool.arguments[0]):
            odds = self._dice[total] if is_among(total, self._dice) else certain(self._value(total))
            die = self._alike(odds, sieves)
            sizes[die] = sizes.get(die, 0) + 1
        return tuple([die._replace(size=size) for die, size in sizes.items()])

    def _sorts_of_parts(self, pool: Node, sieves: tuple[Pool, ...]) -> tuple[plans.Alike | plans.Growing, ...] | None:
        parts = pools_in(pool)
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
