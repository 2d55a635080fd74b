"""Loops in the graph. A pass is a graph of its own, from what is given at its start to the values at its end.

Only the values that bear on the question are carried from pass to pass. All the states that a pass may start in are put
through it together, as the rows of one table, and odds/loops.py does the rest.
"""

from __future__ import annotations

from collections.abc import Collection, Iterable
from fractions import Fraction
from typing import NamedTuple, Protocol, cast

from ...core import operations as ops
from ...core.primitives import Value
from ..chains import Graph
from ..chances import Weighted, certain, mapped, mixed, reduced
from ..loops import Loops
from ..sweeping import CannotSweep
from .columns import Column, column_of
from .nodes import GIVEN, Chance, Node, Solving, Special, Untraceable, cone, linked
from .tables import Table

State = tuple[Value, ...]
Chances = Weighted[int]
# A loop with so many ways still to list is left to the weigher, which takes longer to start but lists them faster.
_MOST_WAYS = 10_000


class Pass(NamedTuple):
    """Each of the nodes that are `given` at its start has one of the `results` at its end.

    Those numbered before `since` are all given, and some are from outside the loop and so are their own results.
    `checked` fails if the pass does. `unlimited` has the places of the values that may grow for ever.
    It is made so many `times`, or else for as long as it `goes_on`.
    """

    given: list[Node]
    results: list[Value]
    goes_on: Value
    checked: Value
    since: float
    unlimited: set[int]
    sure_to_end: bool = True
    times: int | None = None

    def read_by(self, value: Value) -> set[int]:
        """The places of what is given that a value rests on."""
        nodes = set(cone(value, self.since)) if type(value) is Node else set[Node]()
        return {place for place, node in enumerate(self.given) if node in nodes}

    def bearing_on(self, places: Iterable[int]) -> set[int]:
        """Those, and all that they rest on after any number of passes."""
        found: set[int] = set()
        fresh = set(places)
        while fresh:
            found |= fresh
            fresh = self.read_by(Node(ops.pack, tuple([self.results[place] for place in fresh]))) - found
        return found

    def rests_on_itself(self, place: int) -> bool:
        return place in self.bearing_on(self.read_by(self.results[place]))


class Repetition(Special):
    """Takes the first value of each that is given. Gives a tuple of the last, followed by the number of passes."""

    def __init__(self, one_pass: Pass) -> None:
        self.one_pass = one_pass


class Asked(Protocol):
    """solver.py's Question."""

    copies: dict[Node, Node]
    root: Node

    def fill(self, table: Table, given: Iterable[Node]) -> Column: ...


class LoopSolving(Solving, Protocol):
    mean_passes: dict[Repetition, Fraction | None]

    def question(self, nodes: list[Node], since: float, sweeps: bool) -> Asked: ...


def specialise_loops(nodes: list[Node]) -> list[Node]:
    """The last loop goes first, as what it needs decides what is wanted of those before it."""
    while loop := next((node for node in reversed(nodes) if isinstance(node.operation, Repetition)), None):
        wanted = {user.arguments[1] for user in loop.users if user.operation is ops.item}
        looping = Looping(cast("Repetition", loop.operation), wanted, is_measured=nodes[-1] in loop.users)
        start = Node(ops.pack, tuple([loop.arguments[place] for place in looping.carried]))
        start.number = loop.number - 0.5
        loop.operation = looping
        loop.take((start if start.operands else start.arguments,))
        nodes = linked(nodes[-1])
    return nodes


class Looping(Chance):
    """A loop, for a question that wants some of its results. It takes a tuple of those that are `carried`."""

    def __init__(self, repetition: Repetition, wanted: Collection[int], is_measured: bool) -> None:
        one_pass = repetition.one_pass
        deciding = one_pass.bearing_on(one_pass.read_by(one_pass.goes_on) | one_pass.read_by(one_pass.checked))
        carried = deciding | one_pass.bearing_on(place for place in wanted if place < len(one_pass.given))
        undeciding = (carried - deciding) & one_pass.unlimited
        super().__init__(self._from_one_state)
        self.repetition = repetition
        self.carried = tuple(sorted(carried))
        self.counts_passes = len(one_pass.given) in wanted
        self.wants_mean = is_measured
        self.keeps_tally = any(map(one_pass.rests_on_itself, undeciding))

    def _from_one_state(self, solver: LoopSolving, start: State) -> Weighted[State]:
        return self.from_start(solver, certain(start))

    def from_start(self, solver: LoopSolving, start: Weighted[State]) -> Weighted[State]:
        key = (self.repetition, self.carried, self.counts_passes, self.wants_mean, tuple(start[0].items()), start[1])
        if key not in solver.known:
            try:
                solver.known[key] = self._solved(solver, start, sweeps=True)
            except CannotSweep:
                solver.known[key] = self._solved(solver, start, sweeps=False)
        ends, solver.mean_passes[self.repetition] = solver.known[key]
        return ends

    def _solved(
        self, solver: LoopSolving, start: Weighted[State], sweeps: bool
    ) -> tuple[Weighted[State], Fraction | None]:
        """With the mean of its passes, if that is wanted and known."""
        one_pass = self.repetition.one_pass
        passes = _Passes(solver, self, sweeps)
        loops = Loops(solver.budget)
        first = mapped(start, passes.number_of, solver.budget)
        ends, mean = loops.run(passes, first) if one_pass.times is None else (passes.after(one_pass.times, first), None)
        if loops.endless:
            # That is a chance of the whole scenario, and not of one node.
            raise Untraceable

        def in_full(number: int) -> State:
            state = passes.states[number]
            values: list[Value] = [None] * (len(one_pass.given) + 1)
            for place, value in zip((*self.carried, -1), state, strict=False):
                values[place] = value
            return tuple(values)

        return mapped(ends, in_full, solver.budget), mean


class _Passes:
    """The passes of one loop, for odds/loops.py. That knows each of the `states` by its number."""

    def __init__(self, solver: LoopSolving, loop: Looping, sweeps: bool) -> None:
        one_pass, carried = loop.repetition.one_pass, loop.carried
        self.sure_to_end = one_pass.sure_to_end
        self.is_counted = loop.counts_passes
        self.wants_mean = loop.wants_mean
        self.keeps_tally = loop.keeps_tally
        self.states: list[State] = []
        self._numbers: dict[State, int] = {}
        self._goes_on: dict[int, bool] = {}
        self._graph: Graph = {}
        self._ways = 0
        self._budget = solver.budget
        self._given = [one_pass.given[place] for place in carried]
        results = Node(ops.pack, tuple([one_pass.results[place] for place in carried]))
        self._test = solver.question(cone(Node(_first, (one_pass.goes_on,)), one_pass.since), one_pass.since, sweeps)
        ending = results if results.operands and one_pass.checked == 0 else Node(_first, (results, one_pass.checked))
        self._pass = solver.question(cone(ending, one_pass.since), one_pass.since, sweeps)
        self._origin = Node(GIVEN, ())

    def number_of(self, state: State) -> int:
        number = self._numbers.get(state)
        if number is None:
            number = self._numbers[state] = len(self.states)
            self.states.append(state)
        return number

    def _table(self, question: Asked, chances: Chances, with_origins: bool) -> Table:
        """A table that has been through the question, from a row for each state."""
        weights, total = chances
        self._budget.spend(10 + len(weights) * (0.2 + 0.1 * len(self._given)))
        columns: dict[Node, Column] = {}
        states = [self.states[number] for number in weights]
        for place, node in enumerate(self._given):
            if node in question.copies and question.copies[node].users:
                columns[question.copies[node]] = column_of([state[place] for state in states])
        given = list(columns)
        if with_origins:
            columns[self._origin] = Column(list(weights))
        table = Table(columns, list(weights.values()), total, self._budget)
        question.fill(table, given)
        return table

    def split(self, chances: Chances) -> tuple[Chances, Chances]:
        weights, total = chances
        if fresh := {number: 1 for number in weights if number not in self._goes_on}:
            table = self._table(self._test, (fresh, 1), with_origins=True)
            origins, verdicts = table.columns[self._origin].values, table.columns[self._test.root].values
            self._goes_on.update(zip(origins, verdicts, strict=True))
        self._budget.spend(len(weights) / 4)
        ended = {number: weight for number, weight in weights.items() if not self._goes_on[number]}
        going_on = {number: weight for number, weight in weights.items() if self._goes_on[number]}
        return (ended, total), (going_on, total)

    def after(self, times: int, chances: Chances) -> Chances:
        for _ in range(times):
            chances = reduced(self.after_one(chances), self._budget)
        return chances

    def after_one(self, chances: Chances) -> Chances:
        weights, total = chances
        if self.keeps_tally:
            table = self._table(self._pass, chances, with_origins=False)
            return mapped(table.odds_of(self._pass.root), self.number_of, self._budget)
        if fresh := [state for state in weights if state not in self._graph]:
            self.from_each(fresh)
        return mixed([(weight, self._graph[state]) for state, weight in weights.items()], total, self._budget)

    def from_each(self, states: Collection[int]) -> Graph:
        if self._graph and (len(self.states) - len(self._graph)) * self._ways / len(self._graph) > _MOST_WAYS:
            raise Untraceable
        table = self._table(self._pass, (dict.fromkeys(states, 1), 1), with_origins=True)
        graph: Graph = {}
        for state, (ends, out_of) in table.odds_by(self._origin, self._pass.root).items():
            self._budget.spend(2 + len(ends) * (0.25 + table.columns[self._pass.root].work))
            graph[state] = {self.number_of(end): weight for end, weight in ends.items()}, out_of
            self._ways += len(ends)
        self._graph |= graph
        return graph

    def counted(self, passes: int, chances: Chances) -> Chances:
        return mapped(chances, lambda number: self.number_of((*self.states[number], passes)), self._budget)


@ops.operation()
def _first(value: Value, *_checked: Value) -> Value:
    return value
