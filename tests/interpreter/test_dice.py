"""Pools of dice: what typed faces come to, what is refused, and their odds against rolling them every way."""

from collections import Counter
from fractions import Fraction

import icepool
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from retinue.interpreter import RetinueError
from retinue.interpreter.dice import NeedsDice, Pool, RandomDice, TypedDice, make_pool
from retinue.interpreter.odds.budget import Budget
from retinue.interpreter.odds.pools import PoolOdds
from retinue.interpreter.play.faces import faces_in_words, pool_in_words

D6 = range(1, 7)


def typed(pool, faces):
    dice = TypedDice(faces)
    rolled = dice.roll(make_pool(None, pool), None)
    dice.finish()
    return rolled


@pytest.mark.parametrize(
    ("pool", "faces", "total", "words"),
    [
        (Pool(2, D6, reroll=range(1, 2)), [1, 1, 4], 5, "1 rerolled to 1, 4"),
        (Pool(2, D6, reroll=range(1, 3), repeatedly=True), [1, 2, 3, 4], 7, "1 rerolled to 2 rerolled to 3, 4"),
        (Pool(1, D6, explode="exploding", explode_on=range(5, 7)), [5, 6, 2], 13, "5, 6, 2"),
        (Pool(2, D6, explode="exploding", explode_once=True), [6, 6, 2], 14, "6, 6, 2"),
        (Pool(1, D6, explode="compounding", explode_on=range(1, 7), explode_once=True), [1, 3], 4, "1+3"),
        (Pool(4, D6, keep=1, dropping=True), [3, 1, 5, 1], 9, "3, 1, 5, (1)"),
        (Pool(2, D6, keep=1, lowest=True, dropping=True), [3, 5], 3, "3, (5)"),
        (Pool(2, D6, keep=3, dropping=True), [3, 5], 0, "(3), (5)"),
        (Pool(2, D6, explode="exploding", keep=1, dropping=True), [6, 2, 3], 9, "6, (2), 3"),
        (Pool(2, D6, digits=2), [3, 5, 1, 1], 46, "35, 11"),
        (Pool(1, D6, digits=3), [6, 1, 2], 612, "612"),
        (Pool(1, D6, digits=2, explode="compounding"), [6, 6, 1, 6], 82, "66+16"),
        (Pool(1, D6, avoiding=(range(1, 3),)), [2, 1, 5], 5, "5 after rolling again on 2, 1"),
        (Pool(1, D6, avoiding=(range(1, 3),)), [5], 5, "5"),
        (Pool(1, D6, digits=2, avoiding=(range(11, 17),)), [1, 4, 2, 1], 21, "21 after rolling again on 14"),
    ],
)
def test_typed_faces(pool, faces, total, words):
    rolled = typed(pool, faces)
    assert (rolled.total, rolled.faces, faces_in_words([rolled])) == (total, faces, words)


def test_pools_in_words():
    assert pool_in_words(Pool(1, D6, digits=2)) == "d66"
    assert pool_in_words(Pool(4, D6, keep=1, dropping=True)) == "4d6 dropping the lowest 1,"


def test_a_d66_is_asked_for_as_two_d6():
    with pytest.raises(NeedsDice, match="this rolls 2d6"):
        typed(Pool(1, D6, digits=2), [])


@pytest.mark.parametrize(
    ("pool", "message"),
    [
        (Pool(1, D6, reroll=D6, repeatedly=True), "rerolled for ever"),
        (Pool(1, D6, explode="exploding", explode_on=D6), "explode for ever"),
        (Pool(1, D6, digits=2, explode="compounding", explode_on=range(11, 67)), "explode for ever"),
        (Pool(2, D6, avoiding=(range(7, 13), range(2, 7))), "come up already"),
        (Pool(1, D6, digits=2, avoiding=tuple(range(10 * n + 1, 10 * n + 7) for n in D6)), "come up already"),
        (Pool(2, (0, 5), avoiding=(range(1), range(5, 6), range(10, 11))), "come up already"),
        (Pool(0, D6, avoiding=(range(1),)), "come up already"),
        (Pool(2, D6, keep=-1, dropping=True), "would drop -1 dice"),
    ],
)
def test_what_could_never_end_is_refused(pool, message):
    with pytest.raises(RetinueError, match=message):
        make_pool(None, pool)


def test_what_would_hardly_ever_end_is_stopped():
    with pytest.raises(RetinueError, match="gave only what had come up already"):
        RandomDice(1).roll(make_pool(None, Pool(100, D6, avoiding=(range(600),))), None)


def chances(weights, total):
    return {key: Fraction(weight, total) for key, weight in weights.items() if weight}


def face_ranges():
    return st.builds(lambda low, length: range(low, low + length), st.integers(0, 4), st.integers(1, 2))


POOLS = st.builds(
    Pool,
    size=st.integers(0, 3),
    faces=st.sampled_from([range(1, 3), range(1, 4), (-1, 0, 1), (1, 1, 4)]),
    reroll=st.none() | face_ranges(),
    repeatedly=st.booleans(),
    explode=st.sampled_from([None, "exploding", "compounding"]),
    explode_on=st.none() | face_ranges(),
    explode_once=st.booleans(),
    treat=st.none() | st.tuples(face_ranges(), st.integers(0, 5)),
    keep=st.none() | st.integers(0, 3),
    lowest=st.booleans(),
    dropping=st.booleans(),
    counting=st.none() | face_ranges(),
    digits=st.just(1),
    avoiding=st.just(()) | st.tuples(face_ranges()),
)


def by_icepool(pool):
    """The chance of each (total, kept dice), with explosions two deep."""
    plain = icepool.Die(pool.faces)
    first = plain
    if pool.reroll:
        again = icepool.Reroll if pool.repeatedly else plain
        first = plain.map(lambda face: again if face in pool.reroll else face)
    bursting = pool.explode_on or [max(pool.faces)]

    def go_on(faces):
        return plain.map(lambda face: (*faces, face)) if faces[-1] in bursting else faces

    die = first.map(lambda face: (face,))
    for length in range(1, 1 if not pool.explode else 2 if pool.explode_once else 3):
        die = die.map(lambda faces, length=length: go_on(faces) if len(faces) == length else faces, star=False)
    if pool.explode == "compounding":
        die = die.map(lambda faces: (sum(faces),), star=False)

    def result(faces):
        values = sorted(pool.treat[1] if pool.treat and face in pool.treat[0] else face for face in faces)
        values = values if pool.lowest else values[::-1]
        if pool.keep is not None:
            values = values[: max(0, len(values) - pool.keep)] if pool.dropping else values[: pool.keep]
        total = sum(value in pool.counting for value in values) if pool.counting else sum(values)
        return icepool.Reroll if any(total in each for each in pool.avoiding) else (total, tuple(sorted(values)))

    dice = icepool.Die([()])
    for _ in range(pool.size):
        dice = icepool.map(lambda so_far, more: tuple(sorted(so_far + more)), dice, die, star=False)
    return dice.map(result, star=False)


@settings(max_examples=300)
@given(POOLS)
def test_odds_of_pools_agree_with_icepool(pool):
    try:
        make_pool(None, pool)
    except RetinueError:
        assume(False)
    die = by_icepool(pool)
    assume(not die.is_empty())
    odds, budget = PoolOdds(2, Fraction(0)), Budget(1e9)
    totals = die.marginals[0]
    assert chances(*odds.totals(pool, budget)) == chances(totals, totals.denominator())
    handfuls, total = odds.handfuls(pool, budget)
    found = Counter()
    for handful, weight in handfuls.items():
        found[handful.total, handful.dice] += weight
    assert chances(found, total) == chances(die, die.denominator())


def test_odds_of_digits():
    odds = PoolOdds(None, Fraction(1, 10**9))
    weights, total = odds.totals(Pool(1, D6, digits=2), Budget(1e6))
    assert (weights, total) == ({10 * tens + ones: 1 for tens in D6 for ones in D6}, 36)


def test_a_die_that_explodes_once_is_not_cut_off():
    odds = PoolOdds(None, Fraction(1, 10**9))
    weights, total = odds.totals(Pool(1, D6, explode="exploding", explode_once=True), Budget(1e6))
    assert (max(weights), Fraction(weights[12], total), odds.cut_off) == (12, Fraction(1, 36), 0)
