"""Weighs a loop that goes on until something happens.

It lists the states that the loop can reach, and where one pass leads from each, and chains.py solves that exactly.
A loop that counts something has no end of states, so it is followed pass by pass until what is left is negligible.
"""

from collections.abc import Collection
from contextlib import suppress
from fractions import Fraction
from math import lcm
from typing import Protocol

from .budget import Budget, TooLarge, dividing, multiplying
from .chains import ENDLESS, Graph, solve
from .chances import Weighted, chance_of_any, joined, reduced
from .results import NEGLIGIBLE

Chances = Weighted[int]
# Listing states gives up when it has used this part of the budget, which leaves the rest for following passes.
_PART_FOR_LISTING = 0.6
_PART_FOR_SOLVING = 0.8
# So many states are put through a pass at a time: few at first, so that little is lost if they prove too many.
_SMALLEST_BATCH = 16
_LARGEST_BATCH = 200


class Passes(Protocol):
    """One loop, whose states are numbers. It `is_counted` if its number of passes is wanted.

    It `wants_mean` if that number is itself a measure.
    """

    sure_to_end: bool
    is_counted: bool
    wants_mean: bool
    keeps_tally: bool

    def split(self, chances: Chances) -> tuple[Chances, Chances]:
        """The states in which it ends, and those in which it goes on."""
        ...

    def after_one(self, chances: Chances) -> Chances: ...

    def from_each(self, states: Collection[int]) -> Graph:
        """Where one pass leads from each state by itself."""
        ...

    def counted(self, passes: int, chances: Chances) -> Chances:
        """The same states, having ended after so many passes."""
        ...


class Loops:
    """`endless` is the chance of never ending so far."""

    def __init__(self, budget: Budget) -> None:
        self.endless = Fraction(0)
        self._budget = budget
        self._depth = 0

    def run(self, loop: Passes, chances: Chances) -> tuple[Chances, Fraction | None]:
        """The states that it ends in; and if it is counted, the exact mean of its passes if that is known."""
        if loop.sure_to_end:
            return self._follow(loop, chances, Fraction(0)), None
        self._depth += 1
        result = self._solve_or_follow(loop, chances)
        self._depth -= 1
        return result

    def _solve_or_follow(self, loop: Passes, chances: Chances) -> tuple[Chances, Fraction | None]:
        budget = self._budget
        # A loop inside another may be met many times, so each leaves out less.
        negligible = chance_of_any(chances) * NEGLIGIBLE / (4 if self._depth == 1 else 100)
        graph = None if loop.keeps_tally else self._graph(loop, chances)
        if graph is None:
            return self._follow(loop, chances, negligible), None
        if not _always_ends(graph, budget):
            return self._solved(loop, chances, graph, negligible, budget)
        if loop.wants_mean or not loop.is_counted:
            # Where all states lead to one another, as with healing, their equations can be too much work.
            with suppress(TooLarge), budget.part(budget.left * _PART_FOR_SOLVING) as part:
                return self._solved(loop, chances, graph, negligible, part)
        return self._along(loop, chances, graph, negligible), None

    def _solved(
        self, loop: Passes, chances: Chances, graph: Graph, negligible: Fraction, budget: Budget
    ) -> tuple[Chances, Fraction | None]:
        (weights, total), passes = solve(chances, graph, budget)
        budget.spend(dividing(total.bit_length()))
        endless = Fraction(weights.pop(ENDLESS, 0), total)
        self.endless += endless
        if loop.is_counted:
            return self._along(loop, chances, graph, endless + negligible), passes
        return reduced((weights, total), budget), None

    def _graph(self, loop: Passes, chances: Chances) -> Graph | None:
        """Where one pass leads from each state that the loop can reach; None if they are too many to list."""
        budget = self._budget
        reserve = budget.left * (1 - _PART_FOR_LISTING)
        graph: Graph = {}
        fresh = list(chances[0])
        seen = {*fresh, ENDLESS}
        while fresh:
            batch = min(_LARGEST_BATCH, max(_SMALLEST_BATCH, len(graph)))
            _, (going_on, _) = loop.split((dict.fromkeys(fresh[:batch], 1), 1))
            del fresh[:batch]
            more = loop.from_each(going_on) if going_on else {}
            graph |= more
            for leads_to, out_of in more.values():
                unseen = [following for following in leads_to if following not in seen]
                seen.update(unseen)
                fresh += unseen
                budget.keep(len(leads_to) * (130 + out_of.bit_length() / 7))
            if budget.left < reserve:
                budget.has_run_out = True
                return None
        return graph

    def _along(self, loop: Passes, chances: Chances, graph: Graph, left_over: Fraction) -> Chances:
        """Follows the graph until no more than so much is left over."""
        budget = self._budget
        steps = _Steps(graph, budget)
        weights, total = chances
        ends: list[dict[int, int]] = []
        while True:
            ended = {state: weight for state, weight in weights.items() if state not in graph and state != ENDLESS}
            ends.append(loop.counted(len(ends), (ended, total))[0] if loop.is_counted else ended)
            budget.keep(len(ended) * (130 + total.bit_length() / 7))
            if (sum(weights.values()) - sum(ended.values())) * left_over.denominator <= left_over.numerator * total:
                break
            going_on = {state: weight for state, weight in weights.items() if state not in ended}
            weights, total = steps.after_one((going_on, total))
        all_ends: dict[int, int] = {}
        scale = 1
        for ended in reversed(ends):
            budget.spend(1 + len(ended) * (0.2 + multiplying(total.bit_length() / 2, total.bit_length() / 2)))
            for state, weight in ended.items():
                all_ends[state] = all_ends.get(state, 0) + weight * scale
            scale *= steps.total
        return all_ends, total

    def _follow(self, loop: Passes, chances: Chances, negligible: Fraction) -> Chances:
        """Pass after pass, until what might yet end is negligible."""
        budget = self._budget
        results: list[Chances] = []
        passes = 0
        while True:
            ended, chances = loop.split(chances)
            if ended[0]:
                results.append(loop.counted(passes, ended) if loop.is_counted else ended)
                budget.keep(len(ended[0]) * (130 + ended[1].bit_length() / 7))
            budget.spend(10 + chances[1].bit_length() / 500)
            if sum(chances[0].values()) * negligible.denominator <= negligible.numerator * chances[1]:
                return joined(results, budget)
            chances = reduced(loop.after_one(chances), budget)
            passes += 1


def _always_ends(graph: Graph, budget: Budget) -> bool:
    """Whether there is a way out from every state. Most lead straight to one that is known to have one."""
    unsure = dict.fromkeys(graph)
    while unsure:
        count = len(unsure)
        budget.spend(count)
        for state in reversed(list(unsure)):
            leads_to, out_of = graph[state]
            if ENDLESS in leads_to:
                return False
            if not unsure.keys() >= leads_to.keys() or sum(leads_to.values()) < out_of:
                del unsure[state]
        if len(unsure) == count:
            return False
    return True


class _Steps:
    """Takes chances along a graph, a pass at a time. Its ways are put over one `total`, so no factors need be found."""

    def __init__(self, graph: Graph, budget: Budget) -> None:
        budget.spend(sum(len(leads_to) / 4 + dividing(out_of.bit_length()) for leads_to, out_of in graph.values()))
        self.total = lcm(*[out_of for _, out_of in graph.values()])
        self._ways = {ENDLESS: [(ENDLESS, self.total)]}
        for state, (leads_to, out_of) in graph.items():
            scale = self.total // out_of
            self._ways[state] = [(following, share * scale) for following, share in leads_to.items()]
        self._budget = budget

    def after_one(self, chances: Chances) -> Chances:
        weights, total = chances
        ways = sum([len(self._ways[state]) for state in weights])
        self._budget.spend(4 + ways * (0.2 + multiplying(total.bit_length(), self.total.bit_length())))
        following_weights: dict[int, int] = {}
        for state, weight in weights.items():
            for following, share in self._ways[state]:
                following_weights[following] = following_weights.get(following, 0) + weight * share
        return following_weights, total * self.total
