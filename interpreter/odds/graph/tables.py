"""Variable elimination, for nodes that share their dice.

A table has a column for each node that is still to be read, and a row for each way that those can be, with its weight.
Dice are joined to it as late as they can be, as each multiplies its rows. Anything else is worked out as early as it
can be, so that what it reads can be dropped, and rows that are left alike can merge. A sum takes in each term as that
comes. So ten members who each save against one blast need only two columns: the blast, and how many have fallen.
"""

from collections.abc import Hashable, Iterable, Mapping
from itertools import chain, repeat
from math import lcm

from ...core import operations as ops
from ...core.primitives import Value
from ..budget import Budget, multiplying
from ..chances import Weighted, certain, reduced
from .columns import Column, applied, column_of, within_limit
from .nodes import GIVEN, MISHAPS, Chance, Failure, Guard, Node, SignedSum, Solving
from .pieces import Piece

# Merging is worth its cost between two joins if the table has this many rows.
_MANY_ROWS = 200
_WORK_FOR_A_MISHAP = 20


class Table:
    def __init__(self, columns: dict[Node, Column], weights: list[int], total: int, budget: Budget) -> None:
        self.columns = columns
        self.weights = weights
        self.total = total
        self._budget = budget
        self._may_merge = False

    def drop(self, node: Node) -> None:
        del self.columns[node]
        self._may_merge = True

    def _work_for_a_row(self) -> float:
        return sum([0.04 + column.work for column in self.columns.values()])

    def merge(self) -> None:
        if not self._may_merge or len(self.weights) == 1:
            return
        self._may_merge = False
        columns = self.columns
        self._budget.spend(3 + len(self.weights) * (0.2 + self._work_for_a_row() + self.total.bit_length() / 8000))
        merged = self.odds(*columns)[0]
        if len(merged) == len(self.weights):
            return
        self.weights = list(merged.values())
        for node, values in zip(columns, zip(*merged, strict=True), strict=True):
            columns[node] = Column(list(values), *columns[node][1:])

    def odds(self, *nodes: Node) -> Weighted[tuple[Value, ...]]:
        rows = zip(*[self.columns[node].values for node in nodes], strict=True) if nodes else repeat(())
        return added_up(rows, self.weights), self.total

    def odds_of(self, node: Node) -> Weighted[Value]:
        column = self.columns[node]
        self._budget.spend(len(self.weights) * (0.15 + column.work + self.total.bit_length() / 8000))
        return added_up(column.values, self.weights), self.total

    def odds_by(self, origin: Node, node: Node) -> dict[int, Weighted[Value]]:
        """The odds of a node in lowest terms, for each of some numbers that began with a row of weight 1."""
        origins, column = self.columns[origin].values, self.columns[node]
        self._budget.spend(len(self.weights) * (0.3 + column.work + self.total.bit_length() / 4000))
        found: dict[int, dict[Value, int]] = {number: {} for number in sorted(set(origins))}
        for number, value, weight in zip(origins, column.values, self.weights, strict=True):
            weights = found[number]
            weights[value] = weights.get(value, 0) + weight
        return {number: reduced((weights, self.total), self._budget) for number, weights in found.items()}

    def join(self, node: Node, groups: Iterable[tuple[list[int], Weighted[Value]]]) -> None:
        """Each group is some rows, by number, with the odds of the node in them."""
        groups = list(groups)
        out_of = lcm(*[total for _, (_, total) in groups])
        size = sum([len(rows) * len(weights) for rows, (weights, _) in groups])
        bits, more_bits = self.total.bit_length(), out_of.bit_length()
        self._budget.spend(4 + size * (0.15 + 0.03 * len(self.columns) + multiplying(bits, more_bits)))
        self._budget.hold(size * (70 + 12 * len(self.columns) + (bits + more_bits) / 8))
        order: list[int] = []
        values: list[Value] = []
        weights: list[int] = []
        for rows, (shares, total) in groups:
            scale = out_of // total
            before = [self.weights[row] * scale for row in rows]
            order += rows * len(shares)
            values += shares if len(rows) == 1 else chain.from_iterable([repeat(each, len(rows)) for each in shares])
            weights += [weight * share for share in shares.values() for weight in before]
        for other, column in self.columns.items():
            self.columns[other] = Column(list(map(column.values.__getitem__, order)), *column[1:])
        outcomes = column_of([value for _, (shares, _) in groups for value in shares])
        self.columns[node] = Column(values, *outcomes[1:])
        self.weights, self.total = weights, self.total * out_of


def added_up(keys: Iterable[Value], weights: Iterable[int]) -> dict[Value, int]:
    sums: dict[Value, int] = {}
    sum_of = sums.get
    for key, weight in zip(keys, weights, strict=False):
        sums[key] = sum_of(key, 0) + weight
    return sums


def odds_with(solver: Solving, node: Node, values: Iterable[Value]) -> Weighted[Value]:
    """The odds of a Chance, given a value for each of its operands."""
    known = dict(zip(node.operands, values, strict=True))
    for value in known.values():
        if type(value) is Failure:
            return certain(value)
    solver.budget.spend(3)
    try:
        return node.operation.function(
            solver, *[known[each] if type(each) is Node else each for each in node.arguments]
        )
    except MISHAPS as mishap:
        if not node.guard:
            # Play is sure to come to this.
            raise
        solver.budget.spend(_WORK_FOR_A_MISHAP)
        return certain(Failure(mishap))


class Elimination:
    """Fills in a table as far as its last node. `sources` has the odds of the independent nodes that the others read.

    `has_failed` is whether any node failed in any row.
    """

    def __init__(
        self, solver: Solving, nodes: list[Node], sources: Mapping[Node, Weighted[Value]], table: Table
    ) -> None:
        self.has_failed = False
        self._solver = solver
        self._nodes = nodes
        self._sources = sources
        self._table = table
        self._done: set[Node] = set()
        self._waiting = {node: len(node.operands) for node in nodes}
        self._uses: dict[Node, int] = {}
        self._just_joined: Node | None = None

    def run(self, given: Iterable[Node] = ()) -> None:
        """The table has a column already for each that is `given`."""
        for node in given:
            self._arrive(node)
        for node in self._nodes:
            if not isinstance(node.operation, Chance):
                self._need(node)
        self._need(self._nodes[-1])

    def _need(self, node: Node) -> None:
        if node in self._done:
            return
        if node not in self._sources:
            for operand in node.operands:
                self._need(operand)
        if node not in self._done:
            self._join(node)
            self._arrive(node)

    def _arrive(self, first: Node) -> None:
        """Works out all that was waiting only for this node, and all that was waiting only for those."""
        arrived = [first]
        while arrived:
            node = arrived.pop()
            self._done.add(node)
            self.has_failed |= self._table.columns[node].has_failures
            if node is self._nodes[-1]:
                continue
            self._uses[node] = len(node.users)
            for user in node.users:
                self._waiting[user] -= 1
                if isinstance(user.operation, SignedSum):
                    self._add_term(user, user.operation, node)
                elif not self._waiting[user] and not isinstance(user.operation, Chance):
                    self._work_out(user)
                else:
                    continue
                if not self._waiting[user]:
                    arrived.append(user)

    def _release(self, node: Node) -> None:
        self._uses[node] -= 1
        if not self._uses[node]:
            self._table.drop(node)

    def _work_out(self, node: Node) -> None:
        table = self._table
        if len(table.weights) > _MANY_ROWS and self._just_joined and self._just_joined not in table.columns:
            # As when a d20 has come down to a hit or a miss.
            self._just_joined = None
            table.merge()
        arguments = [table.columns[each] if type(each) is Node else each for each in node.arguments]
        table.columns[node] = applied(node.operation, arguments, len(table.weights), self._solver.budget)
        for operand in node.operands:
            self._release(operand)

    def _add_term(self, node: Node, total: SignedSum, term: Node) -> None:
        table, budget = self._table, self._solver.budget
        signed = list(zip(total.signs, node.arguments, strict=True))
        budget.spend(len(signed) / 8)
        so_far: Value = table.columns.get(node) or sum([sign * each for sign, each in signed if type(each) is not Node])
        for sign, each in signed:
            if each is term:
                operation = ops.add if sign > 0 else ops.subtract
                so_far = applied(operation, [so_far, table.columns[term]], len(table.weights), budget)
        table.columns[node] = so_far if self._waiting[node] and not so_far.work else within_limit(so_far, budget)
        self._release(term)

    def _join(self, node: Node) -> None:
        table = self._table
        table.merge()
        self._just_joined = node
        rolled, skipped = self._rows_within(node.guard)
        if node in self._sources:
            groups = [(rolled, self._sources[node])]
        elif isinstance(node.operation, Piece):
            cases = self._cases(node, rolled)
            groups = list(zip(cases.values(), self._odds_of_piece(node.operation, list(cases)), strict=True))
        else:
            groups = [
                (rows, odds_with(self._solver, node, values)) for values, rows in self._cases(node, rolled).items()
            ]
        if skipped:
            # Nothing comes of dice that are not rolled, so any one outcome will do.
            outcome = next((value for _, (weights, _) in groups for value in weights), None)
            groups.append((skipped, certain(outcome)))
        table.join(node, [group for group in groups if group[0]])
        if node not in self._sources:
            for operand in node.operands:
                self._release(operand)

    def _odds_of_piece(self, piece: Piece, cases: list[tuple[Value, ...]]) -> list[Weighted[Value]]:
        """All the cases are worked out together, as the rows of a table of its own."""
        origin = Node(GIVEN, ())
        columns = {node: column_of([case[place] for case in cases]) for place, node in enumerate(piece.given)}
        table = Table(columns | {origin: Column(list(range(len(cases))))}, [1] * len(cases), 1, self._solver.budget)
        elimination = Elimination(self._solver, piece.region, self._sources, table)
        elimination.run(piece.given)
        self.has_failed |= elimination.has_failed
        return list(table.odds_by(origin, piece.region[-1]).values())

    def _rows_within(self, guard: Guard) -> tuple[list[int], list[int]]:
        """The rows in which its conditions hold, as far as the table has them; and the others."""
        table = self._table
        rows, others = list(range(len(table.weights))), list[int]()
        for condition, holds in guard:
            if condition in self._done and (column := table.columns.get(condition)):
                self._solver.budget.spend(len(rows) / 8)
                values = column.values
                others += [row for row in rows if bool(values[row]) is not holds]
                rows = [row for row in rows if bool(values[row]) is holds]
        return rows, others

    def _cases(self, node: Node, rows: list[int]) -> dict[tuple[Hashable, ...], list[int]]:
        """The rows, by the values of the node's operands."""
        columns = [self._table.columns[operand] for operand in node.operands]
        self._solver.budget.spend(len(self._table.weights) * sum([0.3 + column.work for column in columns]))
        keys = list(zip(*[column.values for column in columns], strict=True))
        cases: dict[tuple[Hashable, ...], list[int]] = {}
        for row in rows:
            cases.setdefault(keys[row] if keys else (), []).append(row)
        return cases
