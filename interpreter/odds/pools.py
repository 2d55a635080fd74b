"""The exact distribution of a pool of dice."""

from collections import Counter
from collections.abc import Callable
from fractions import Fraction
from math import comb

from ..dice import Pool
from .budget import Budget
from .counts import Counts, Weighted, counts_of, keep_first, merged, repeat


def top_chance(pool: Pool) -> Fraction:
    return Fraction(1 if isinstance(pool.faces, range) else pool.faces.count(pool.top), len(pool.faces))


def cut_off(pool: Pool, depth: int) -> Fraction:
    """At most the chance that some die would have gone on exploding past the depth."""
    if not pool.explode:
        return Fraction(0)
    first, total = _first_face(pool)
    return min(Fraction(1), pool.size * Fraction(first[pool.top], total) * top_chance(pool) ** depth)


def depth_for(pool: Pool, allowed: Fraction) -> int:
    chance, depth, each_further = (
        cut_off(pool, 0) if pool.size == 1 else pool.size * cut_off(pool._replace(size=1), 0),
        0,
        top_chance(pool),
    )
    while chance >= allowed:
        chance, depth = chance * each_further, depth + 1
    return depth


def _first_face(pool: Pool) -> Weighted[int]:
    plain, sides = Counter(pool.faces), len(pool.faces)
    again = sum(ways for face, ways in plain.items() if face in pool.reroll) if pool.reroll else 0
    if not again or not pool.reroll:
        return plain, sides
    return {face: ways * (again + (0 if face in pool.reroll else sides)) for face, ways in plain.items()}, sides * sides


def _chains(pool: Pool, depth: int) -> Weighted[tuple[int, int]]:
    """How one die ends: the top faces that it passed through, and its last face."""
    faces, total = _first_face(pool)
    if not pool.explode:
        return {(0, face): weight for face, weight in faces.items()}, total
    plain, sides = Counter(pool.faces), len(pool.faces)
    chains: dict[tuple[int, int], int] = {}
    for tops in range(depth + 1):
        scale = sides ** (depth - tops)
        chains |= {(tops, face): weight * scale for face, weight in faces.items() if face != pool.top or tops == depth}
        faces = {face: faces[pool.top] * ways for face, ways in plain.items()}
    return chains, total * sides**depth


def _tally(chains: dict[tuple[int, int], int], value: Callable[[int, int], int]) -> dict[int, int]:
    tally: dict[int, int] = {}
    for (tops, face), weight in chains.items():
        key = value(tops, face)
        tally[key] = tally.get(key, 0) + weight
    return tally


def pool_counts(pool: Pool, depth: int, budget: Budget) -> Counts:
    if pool.size == 0 or pool.keep == 0:
        return Counts(0, [1], 1)
    budget.check(len(pool.faces) * (depth + 1) * 1.5e-6)
    chains, total = _chains(pool, depth)
    top, treated, counting = pool.top, pool.treated, pool.counting
    score: Callable[[int], int] = (lambda value: value) if counting is None else lambda value: int(value in counting)
    if pool.explode == "exploding" and pool.keep is not None:
        return counts_of(*_kept_of_growing_pool(pool, depth, budget))
    if pool.explode == "exploding":
        die = _tally(chains, lambda tops, face: tops * score(treated(top)) + score(treated(face)))
    elif pool.keep is None or pool.keep >= pool.size:
        die = _tally(chains, lambda tops, face: score(treated(tops * top + face)))
    else:
        values = _tally(chains, lambda tops, face: treated(tops * top + face))
        # The sweep is quickest where scores fall, so a pool that keeps its lowest is swept negated.
        sign = -1 if pool.lowest else 1
        faces = [(sign * score(value), values[value]) for value in sorted(values, reverse=not pool.lowest)]
        kept = keep_first(faces, pool.size, pool.keep, budget)
        return kept.negated() if pool.lowest else kept
    return repeat(counts_of(die, total), pool.size, budget)


def _kept_of_growing_pool(pool: Pool, depth: int, budget: Budget) -> Weighted[int]:
    """Each top face is a die of its own. Dice that end a chain are alike, unless rerolls or `treating` part them."""
    assert pool.keep
    if pool.reroll or pool.treat:
        sets, total = kept_sets(pool, depth, budget)
        scores: dict[int, int] = {}
        for values, weight in sets.items():
            scores[pool.score(list(values))] = scores.get(pool.score(list(values)), 0) + weight
        return scores, total
    sides, on_top = len(pool.faces), pool.faces.count(pool.top)
    lesser = pool._replace(faces=pool.faces[:-on_top], explode=None)
    one_chain = Counts(
        0,
        [on_top**tops * (sides - on_top) * sides ** (depth - tops) for tops in range(depth + 1)],
        sides ** (depth + 1),
    )
    cases: dict[tuple[int, int, int], int] = {}
    for ended in range(pool.size + 1):
        endless = pool.size - ended
        ways = comb(pool.size, ended) * on_top ** ((depth + 1) * endless)
        for tops, weight in (
            repeat(one_chain, ended, budget).shifted((depth + 1) * endless).table()
            if ended
            else {(depth + 1) * endless: 1}
        ).items():
            kept_tops = min(tops, max(0, pool.keep - ended) if pool.lowest else pool.keep)
            kept_lesser = min(ended, pool.keep - kept_tops)
            case = (kept_tops, ended * bool(kept_lesser), kept_lesser)
            cases[case] = cases.get(case, 0) + ways * weight
    parts: dict[int, dict[int, int]] = {}
    for (kept_tops, ended, kept_lesser), weight in cases.items():
        counts = pool_counts(lesser._replace(size=ended, keep=kept_lesser), 0, budget)
        part = parts.setdefault(counts.total * one_chain.total**pool.size, {})
        for value, ways in counts.shifted(kept_tops * pool.score([pool.top])).table().items():
            part[value] = part.get(value, 0) + weight * ways
    return merged(parts)


def kept_sets(pool: Pool, depth: int, budget: Budget) -> Weighted[tuple[int, ...]]:
    """The values of the kept dice, in rising order, for rules that look at more than their total."""
    chains, total = _chains(pool, depth)
    additions: dict[tuple[int, ...], int] = {}
    for (tops, face), weight in chains.items():
        dice = [pool.top] * tops + [face] if pool.explode == "exploding" else [tops * pool.top + face]
        values = tuple(pool.kept(list(map(pool.treated, dice))))
        additions[values] = additions.get(values, 0) + weight
    sets: dict[tuple[int, ...], int] = {(): 1}
    for _ in range(pool.size):
        budget.check(len(sets) * len(additions) * 1e-6)
        grown: dict[tuple[int, ...], int] = {}
        for values, weight in sets.items():
            for more, ways in additions.items():
                key = tuple(sorted(pool.kept([*values, *more])))
                grown[key] = grown.get(key, 0) + weight * ways
        sets = grown
    return sets, total**pool.size
