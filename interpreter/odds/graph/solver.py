"""Finds the odds of a node.

Its cone is copied and rewritten for the question: loops carry only what is wanted of them, chains of additions become
sums, and pools are swept by what is read of them. Then the odds of each independent node are found in turn, from those
of the independent nodes below it. Where those are its very operands there is often a quick way, such as a convolution
for a sum. Otherwise they go in a table (tables.py).
"""

from collections.abc import Hashable, Iterable, Mapping
from fractions import Fraction

from ....grammar import RetinueError
from ...core import operations as ops
from ...core.primitives import Value
from .. import independent
from ..budget import Budget
from ..chances import Weighted, certain, mixed, reduced
from ..pools import PoolOdds
from ..sweeping import CannotSweep
from .columns import Column, applied, column_of
from .likeness import Likenesses, named_in, shape_of
from .loops import Looping, Repetition, specialise_loops
from .nodes import (
    CHOOSE,
    GIVEN,
    MISHAPS,
    Chance,
    Failure,
    Guard,
    Node,
    SignedSum,
    Untraceable,
    cone,
    copied,
    dominators_of,
    independent_among,
    is_of,
    linked,
)
from .pieces import with_pieces_cut
from .readings import sweep_pools
from .sums import Tally, with_sums_flattened
from .tables import Elimination, Table, added_up, odds_with

Odds = Weighted[Value]
_WORK_FOR_A_NODE = 7
# Cutting a region into pieces pays only if it has more nodes than this.
_SMALL_REGION = 12


class Solver:
    """`sound` has the nodes that have been seen never to fail, and `mean_passes` the mean length of each loop."""

    def __init__(self, pools: PoolOdds, budget: Budget, likenesses: Likenesses | None = None) -> None:
        self.likenesses = likenesses or Likenesses()
        self.pools = pools
        self.budget = budget
        self.known: dict[Hashable, Value] = {}
        self.sound: set[Node] = set()
        self.mean_passes: dict[Repetition, Fraction | None] = {}

    def odds(self, value: Value) -> Odds:
        """Raises whatever keeps the value from being worked out, if that has any chance."""
        if type(value) is not Node:
            return certain(value)
        nodes = cone(value)
        if any(node.operation is GIVEN for node in nodes):
            raise Untraceable
        try:
            question = Question(self, nodes)
        except CannotSweep:
            question = Question(self, nodes, sweeps=False)
        odds = question.known[question.root]
        if question.has_failed:
            raise_any_failure(odds[0])
        else:
            self.sound.update(question.kept)
        return odds

    def exact_mean(self, value: Value) -> Fraction | None:
        """That of a loop's passes is known, though the odds of the longest lengths are left out."""
        loop = value.arguments[0] if is_of(value, ops.item) else None
        if type(loop) is not Node or not isinstance(loop.operation, Repetition):
            return None
        is_count = value.arguments[1] == len(loop.operation.one_pass.given)
        return self.mean_passes.get(loop.operation) if is_count else None

    def question(self, nodes: list[Node], since: float, sweeps: bool) -> "Question":
        return Question(self, nodes, since, sweeps)


def raise_any_failure(values: Iterable[Value]) -> None:
    for value in values:
        if type(value) is Failure:
            raise value.error if isinstance(value.error, RetinueError) else Untraceable from None


class Question:
    """`known` has the odds of the independent nodes of its own copy of a cone, whose last node is its `root`.

    Nodes numbered before `since` are given. `kept` has those of the cone that bear on the root.
    """

    def __init__(self, solver: Solver, nodes: list[Node], since: float = 0, sweeps: bool = True) -> None:
        solver.budget.spend(_WORK_FOR_A_NODE * len(nodes))
        self._solver = solver
        self.has_failed = False
        self.copies = copied(nodes, since)
        self.root = self.copies[nodes[-1]]
        own = specialise_loops(linked(self.root))
        self.kept = nodes
        if len(own) != len(nodes):
            wanted = set(own)
            self.kept = [node for node in nodes if self.copies[node] in wanted]
        own = with_sums_flattened(own)
        if sweeps:
            own = sweep_pools(own, self._odds_apart)
        self.known: dict[Node, Odds] = {}
        self._dominators = dominators_of(own)
        independent_nodes = independent_among(own, self._dominators)
        for node in own:
            if node in independent_nodes:
                self.known[node] = self._independent_odds(node)
        self._rest = self._in_pieces(self._region(self.root)) if self.root not in self.known else []

    def _odds_apart(self, node: Node) -> Odds:
        apart = Question(self._solver, cone(node))
        self.has_failed |= apart.has_failed
        return apart.known[apart.root]

    def fill(self, table: Table, given: Iterable[Node]) -> Column:
        """For a root that rests on what is given. The table has a column for each of those."""
        given = [node for node in given if node.users]
        if self.root in self.known:
            table.join(self.root, [(list(range(len(table.weights))), self.known[self.root])])
        else:
            self._eliminate(self._rest, table, given)
        column = table.columns[self.root]
        if column.has_failures:
            raise_any_failure(column.values)
        return column

    def _eliminate(self, nodes: list[Node], table: Table, given: Iterable[Node] = ()) -> None:
        elimination = Elimination(self._solver, nodes, self.known, table)
        elimination.run(given)
        self.has_failed |= elimination.has_failed

    def _region(self, node: Node) -> list[Node]:
        """The node, and what it rests on short of the independent nodes and what is given."""
        found = {node}
        pending = [node]
        while pending:
            for operand in pending.pop().operands:
                if operand not in found and operand not in self.known and operand.operation is not GIVEN:
                    found.add(operand)
                    pending.append(operand)
        return sorted(found, key=lambda each: each.number)

    def _independent_odds(self, node: Node) -> Odds:
        region = self._region(node) if node.operands else [node]
        likenesses = self._solver.likenesses
        shape = shape_of(region, self.known) if node.operands else None
        guard = _common_guard(region, self.known) if node.operands and node.users else node.guard
        odds = likenesses.find(shape)
        if odds is None:
            named = named_in(region, self.known)
            odds = self._new_odds(node, region)
            if not self.has_failed:
                likenesses.keep(shape, odds, named)
        node.guard = guard
        return odds

    def _new_odds(self, node: Node, region: list[Node]) -> Odds:
        odds = self._quick_odds(node) if len(region) == 1 else None
        if odds is None:
            odds = self._odds_by_table(node, region)
        self.has_failed |= Failure in map(type, odds[0])
        # Chances in lowest terms keep the numbers of a long chain short.
        return reduced(odds, self._solver.budget) if node.operands and node.users and len(odds[0]) < 50 else odds

    def _odds_by_table(self, node: Node, region: list[Node]) -> Odds:
        budget, tally = self._solver.budget, Tally(self.known)
        is_tally = (
            len(region) > 1 and isinstance(node.operation, SignedSum) and not self.has_failed and tally.rewrite(node)
        )
        table = Table({}, [1], 1, budget)
        self._eliminate(self._in_pieces(self._region(node) if is_tally else region), table)
        odds = table.odds_of(node)
        if is_tally and Failure in map(type, odds[0]):
            raise Untraceable
        return tally.totals(odds, budget) if is_tally else odds

    def _in_pieces(self, region: list[Node]) -> list[Node]:
        if len(region) <= _SMALL_REGION:
            return region
        self._solver.budget.spend(3 * len(region))
        return with_pieces_cut(region, self.known, self._dominators)

    def _quick_odds(self, node: Node) -> Odds | None:
        """For a node whose operands are all independent."""
        if not node.operands:
            is_chance = isinstance(node.operation, Chance)
            return odds_with(self._solver, node, ()) if is_chance else certain(_worked_out(node))
        if self.has_failed and any(Failure in map(type, self.known[operand][0]) for operand in node.operands):
            return None
        if isinstance(node.operation, Chance):
            return self._odds_of_chance(node) if len(node.operands) == 1 else None
        reads_one_twice = sum(type(argument) is Node for argument in node.arguments) > len(node.operands)
        return None if reads_one_twice else self._odds_of_operation(node)

    def _odds_of_chance(self, node: Node) -> Odds:
        weights, total = self.known[node.operands[0]]
        if isinstance(node.operation, Looping):
            return node.operation.from_start(self._solver, (weights, total))
        cases = ((weight, odds_with(self._solver, node, [value])) for value, weight in weights.items())
        return mixed(cases, total, self._solver.budget)

    def _odds_of_operation(self, node: Node) -> Odds | None:
        operation, budget = node.operation, self._solver.budget
        if len(node.operands) == 1 and not isinstance(operation, SignedSum):
            weights, total = self.known[node.operands[0]]
            arguments = [column_of(list(weights)) if type(each) is Node else each for each in node.arguments]
            return added_up(applied(operation, arguments, len(weights), budget).values, weights.values()), total
        parts = [self.known[each] if type(each) is Node else certain(each) for each in node.arguments if _is_key(each)]
        if len(parts) < len(node.arguments):
            return None
        if isinstance(operation, SignedSum):
            return independent.signed_sum(zip(operation.signs, parts, strict=True), budget)
        if operation is CHOOSE:
            (weights, total), then, otherwise = parts
            return mixed(((weight, then if holds else otherwise) for holds, weight in weights.items()), total, budget)
        return independent.paired(operation, *parts, budget=budget) if len(parts) == 2 else None


def _is_key(value: object) -> bool:
    return isinstance(value, Hashable)


def _worked_out(node: Node) -> Value:
    """For a node with no dice in it, which is most likely there because it fails."""
    try:
        return node.operation.function(*node.arguments)
    except MISHAPS as mishap:
        return Failure(mishap)


def _common_guard(region: list[Node], known: Mapping[Node, Odds]) -> Guard:
    """An independent node is not needed under any condition on which none of its dice are rolled."""
    with_dice = [each for each in region if isinstance(each.operation, Chance)]
    with_dice += [operand for each in region for operand in each.operands if operand in known]
    guard = with_dice[0].guard
    for other in with_dice[1:]:
        if not guard:
            break
        guard = tuple([condition for condition in guard if condition in other.guard])
    return guard
