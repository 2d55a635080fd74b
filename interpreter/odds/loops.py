"""Weighs a loop that goes on until something happens.

It lists the states that the loop can reach, and where one pass leads from each, and chains.py solves that exactly.
A loop that counts something has no end of states, so it is followed pass by pass until what is left is negligible.
"""

from collections.abc import Collection
from fractions import Fraction
from typing import Protocol

from .budget import Budget, dividing
from .chains import ENDLESS, Graph, solve
from .chances import Weighted, chance_of_any, joined, reduced
from .results import NEGLIGIBLE

Chances = Weighted[int]
# Listing states gives up when it has used this part of the budget, which leaves the rest for following passes.
_PART_FOR_LISTING = 0.6
# So many states are put through a pass at a time.
_BATCH = 200


class Passes(Protocol):
    """One loop, whose states are numbers. It `is_counted` if its number of passes is wanted."""

    sure_to_end: bool
    is_counted: bool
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
            return self._follow(loop, chances, Fraction(0), Fraction(0)), None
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
            return self._follow(loop, chances, Fraction(0), negligible), None
        (weights, total), passes = solve(chances, graph, budget)
        budget.spend(dividing(total.bit_length()))
        endless = Fraction(weights.pop(ENDLESS, 0), total)
        if loop.is_counted:
            return self._follow(loop, chances, endless, negligible), passes
        self.endless += endless
        return reduced((weights, total), budget), None

    def _graph(self, loop: Passes, chances: Chances) -> Graph | None:
        """Where one pass leads from each state that the loop can reach; None if they are too many to list."""
        budget = self._budget
        reserve = budget.left * (1 - _PART_FOR_LISTING)
        graph: Graph = {}
        fresh = list(chances[0])
        seen = {*fresh, ENDLESS}
        while fresh:
            _, (going_on, _) = loop.split((dict.fromkeys(fresh[:_BATCH], 1), 1))
            del fresh[:_BATCH]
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

    def _follow(self, loop: Passes, chances: Chances, endless: Fraction, negligible: Fraction) -> Chances:
        """Pass after pass, until what might yet end is negligible. `endless` is the chance that it never does."""
        budget = self._budget
        expected = self.endless + endless
        results: list[Chances] = []
        passes = 0
        while True:
            ended, chances = loop.split(chances)
            if ended[0]:
                results.append(loop.counted(passes, ended) if loop.is_counted else ended)
                budget.keep(len(ended[0]) * (130 + ended[1].bit_length() / 7))
            budget.spend(10 + 3 * dividing(chances[1].bit_length()))
            still_endless = max(Fraction(0), expected - self.endless)
            if chance_of_any(chances) - still_endless <= negligible:
                self.endless += still_endless
                return joined(results, budget)
            chances = reduced(loop.after_one(chances), budget)
            passes += 1
