"""Solves a loop exactly: where its chance ends up, though misses and healing lead back to earlier states."""

from collections.abc import Iterator
from fractions import Fraction
from math import gcd, lcm
from typing import NamedTuple

from .budget import Budget
from .counts import Weighted

ENDLESS = -1
# For each state from which the loop goes on, the states that one pass leads to.
Graph = dict[int, Weighted[int]]


class Solved(NamedTuple):
    ends: Weighted[int]
    passes: Fraction


def solve(start: Weighted[int], graph: Graph, budget: Budget) -> Solved:
    """Chance flows through the graph's cycles in order, as whole numbers over one total that grows when it must."""
    mass, total = dict(start[0]), start[1]
    passes = 0
    for cycle in reversed(list(_cycles(graph, budget))):
        budget.check()
        arriving = {state: mass.pop(state, 0) for state in cycle}
        shares = _visits(cycle, arriving, graph, budget)
        if shares is None:
            mass[ENDLESS] = mass.get(ENDLESS, 0) + sum(arriving.values())
            continue
        if (growth := lcm(*(below // gcd(above, below) for above, below in shares.values()))) > 1:
            mass, total, passes = (
                {state: weight * growth for state, weight in mass.items()},
                total * growth,
                passes * growth,
            )
        for state, (above, below) in shares.items():
            share, (weights, out_of) = above * growth // below, graph[state]
            passes += share * out_of
            get = mass.get
            for following, weight in weights.items():
                mass[following] = get(following, 0) + share * weight
        for state in cycle:
            mass.pop(state, None)
    return Solved((mass, total), Fraction(passes, total))


def _visits(
    cycle: list[int], arriving: dict[int, int], graph: Graph, budget: Budget
) -> dict[int, tuple[int, int]] | None:
    """How often each state of a cycle is visited, over the total of its weights; None if there is no way out."""
    if len(cycle) == 1:
        (state,) = cycle
        weights, total = graph[state]
        leaving = total - weights.get(state, 0)
        return {state: (arriving[state], leaving)} if leaving else None
    if all(following in arriving for state in cycle for following in graph[state][0]):
        return None
    # One equation for each state: what leaves it equals what arrives, from outside and from the others.
    rows = {state: {state: graph[state][1], ENDLESS: arriving[state]} for state in cycle}
    holding = {state: {state} for state in cycle}
    for state in cycle:
        for following, weight in graph[state][0].items():
            if following in rows:
                rows[following][state] = rows[following].get(state, 0) - weight
                holding[state].add(following)
    done: dict[int, dict[int, int]] = {}
    for state in cycle:
        pivot = done[state] = rows.pop(state)
        for other in holding.pop(state) & rows.keys():
            budget.check()
            row, factor = rows[other], rows[other].pop(state)
            combined = {
                key: row.get(key, 0) * pivot[state] - pivot.get(key, 0) * factor
                for key in (row.keys() | pivot.keys()) - {state}
            }
            common = gcd(*combined.values())
            rows[other] = {key: value // common for key, value in combined.items()}
            for key in combined.keys() - {ENDLESS}:
                holding[key].add(other)
    shares: dict[int, Fraction] = {}
    for state, row in reversed(done.items()):
        budget.check()
        others = sum(weight * shares[key] for key, weight in row.items() if key not in (state, ENDLESS))
        shares[state] = Fraction(row[ENDLESS] - others) / row[state]
    return {state: (share.numerator, share.denominator) for state, share in shares.items()}


def _cycles(graph: Graph, budget: Budget) -> Iterator[list[int]]:
    """The groups of states that lead to each other, each after all that it leads to (Tarjan's algorithm)."""
    unfinished: list[int] = []
    order: dict[int, int] = {}
    unseen = set(graph)
    for root in graph:
        if root not in unseen:
            continue
        path = [(root, iter(graph[root][0]))]
        unseen.remove(root)
        order[root], earliest = 0, [0]
        unfinished.append(root)
        while path:
            state, following = path[-1]
            for step in following:
                if step in unseen:
                    unseen.remove(step)
                    order[step] = len(unfinished)
                    earliest.append(len(unfinished))
                    unfinished.append(step)
                    path.append((step, iter(graph[step][0])))
                    break
                if step in order and order[step] < earliest[-1]:
                    earliest[-1] = order[step]
            else:
                path.pop()
                reached = earliest.pop()
                if reached < order[state]:
                    earliest[-1] = min(earliest[-1], reached)
                    continue
                budget.check()
                cycle = unfinished[reached:]
                del unfinished[reached:]
                for each in cycle:
                    del order[each]
                yield cycle
