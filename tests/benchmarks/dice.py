"""Exact odds beside icepool and dyce. Every answer is compared with theirs."""

import math
import os
from random import Random
from typing import NamedTuple

from helpers import CASES
from timing import cold, faster, in_turns

TABLE = "{str(k): str(Fraction(n, sum(table.values()))) for k, n in sorted(table.items()) if n}"
ICEPOOL = "from fractions import Fraction; from icepool import Die, d, highest, lowest"
DYCE = "from fractions import Fraction; from dyce import H, P, expand, explode_n"
REWORKED_DUEL = """
from functools import cache
# A round in which both miss changes nothing, so it is left out: Red alone hits, Blue alone does, or both.
blows = H({1: 1, 2: 1, 3: 1})
damage = H(8) + 2
@cache
def red_wins(red, blue):
    if blue <= 0 or red <= 0:
        return H({int(blue <= 0): 1})
    def after(who):
        if who.outcome == 1:
            return expand(lambda a: red_wins(red, max(0, blue - a.outcome)), damage)
        if who.outcome == 2:
            return struck(red, blue)
        return expand(lambda a: struck(red, max(0, blue - a.outcome)), damage)
    return expand(after, blows)
@cache
def struck(red, blue):
    return H({1: 1}) if blue <= 0 else expand(lambda b: red_wins(max(0, red - b.outcome), blue), damage)
for red in range(1, 31):
    for blue in range(1, 31):
        wins = red_wins(red, blue)
answer = Fraction(wins[1], wins.total)"""


class Case(NamedTuple):
    text: str
    icepool: str
    dyce: str
    depth: int = 2


def rolled_and_kept(rolled, kept):
    icepool = f"d(10).explode(depth=9).highest({rolled}, {kept})"
    dyce = f"({rolled} @ P(explode_n(H(10), n=9, min_path_probability=0))).at(slice(-{kept}, None))"
    return Case(f"{rolled}k{kept}", icepool, dyce, 9)


LARGE = [
    Case("100d6", "100 @ d(6)", "100 @ H(6)"),
    Case("20d10kh10", "d(10).highest(20, 10)", "(20 @ P(10)).at(slice(-10, None))"),
    rolled_and_kept(5, 3),
    rolled_and_kept(10, 5),
]


def random_pool(random):
    count, sides = random.choice([2, 3, 4, 5, 6, 8, 10, 12, 16, 24, 40]), random.choice([4, 6, 8, 10, 12, 20])
    text, icepool, dyce = f"{count}d{sides}", f"d({sides})", f"H({sides})"
    match random.choice(["plain", "plain", "fate", "listed", "rerolling", "compounding", "exploding", "treating"]):
        case "fate":
            text, icepool, dyce = f"{count}dF", "Die([-1, 0, 1])", "H([-1, 0, 1])"
        case "listed":
            faces = sorted(random.choices(range(10), k=6))
            text, icepool, dyce = f"{count}d{faces}", f"Die({faces})", f"H({faces})"
        case "rerolling":
            text, icepool = f"{text} rerolling 1", f"{icepool}.reroll([1], depth=1)"
            dyce = f"expand(lambda r: r.h if r.outcome == 1 else r.outcome, {dyce})"
        case "treating":
            text, icepool = f"{text} treating 1 as 3", f"{icepool}.map({{1: 3}})"
            dyce = f"{dyce}.apply(lambda face: 3 if face == 1 else face)"
        case "compounding" | "exploding" as how:
            text, icepool, dyce = f"{text} {how}", f"{icepool}.explode(depth=2)", f"explode_n({dyce}, n=2)"
            if how == "exploding":
                return Case(text, f"({count} @ {icepool})", f"({count} @ {dyce})")
    kept = random.randint(1, count - 1)
    match random.choice(["sum", "highest", "lowest", "counting"]):
        case "sum":
            return Case(text, f"({count} @ {icepool})", f"({count} @ {dyce})")
        case "counting":
            icepool, dyce = (
                f"({count} @ {die}(lambda face: int(face >= 1)))" for die in (f"{icepool}.map", f"{dyce}.apply")
            )
            least = random.randint(1, 4)
            return Case(
                f"{text} counting {least} or more", *(each.replace(">= 1", f">= {least}") for each in (icepool, dyce))
            )
        case end:
            part = f"slice(-{kept}, None)" if end == "highest" else f"slice({kept})"
            return Case(
                f"{text} keeping {end} {kept}", f"{icepool}.{end}({count}, {kept})", f"({count} @ P({dyce})).at({part})"
            )


def random_case(random):
    a, b = random_pool(random), random_pool(random)
    how = random.choice(["", "", "+", "-", "*", "minimum", "half"])
    if how == "half":
        return Case(f"({a.text}) / 2 rounded down", f"{a.icepool} // 2", f"{a.dyce} // 2")
    if how == "minimum":
        return Case(
            f"({a.text}) minimum ({b.text})", f"highest({a.icepool}, {b.icepool})", f"{a.dyce}.apply(max, {b.dyce})"
        )
    return (
        Case(f"({a.text}) {how} ({b.text})", f"{a.icepool} {how} {b.icepool}", f"{a.dyce} {how} {b.dyce}") if how else a
    )


def compare(case, goal, at_least=0.0, runs=3):
    """False if the faster peer takes less than `at_least`, or neither answers. One far behind is tried once."""
    peers = {"icepool": cold(ICEPOOL, f"table = dict({case.icepool})", TABLE, patience=8)}
    tried = {"icepool": peers["icepool"]()}
    if tried["icepool"][0] > at_least:
        peers["dyce"] = cold(DYCE, f"table = dict({case.dyce})", TABLE, patience=2 + min(6, tried["icepool"][0]))
        tried["dyce"] = peers["dyce"]()
    best = min(seconds for seconds, _ in tried.values())
    if not at_least < best < math.inf:
        return False
    close = [name for name in peers if tried[name][0] < 2 * best]
    work = f"table = dice_odds({case.text!r}, depth={case.depth}).measures['Total'].weights"
    ours = cold("from fractions import Fraction; from retinue.interpreter import dice_odds", work, TABLE)
    (seconds, answer), *theirs = in_turns(ours, *(peers[name] for name in close), runs=runs)
    assert all(found in (answer, None) for _, found in tried.values()), case
    best, peer = min(zip((each for each, _ in theirs), close, strict=True))
    faster(case.text, seconds, peer, best, goal)
    return True


def main():
    for case in LARGE:
        compare(case, 10, runs=11)
    imports = "import hashlib; from retinue.interpreter import dice_odds, scenario_odds, analysing"
    work = f"odds = scenario_odds({str(CASES / 'duel.rules')!r}, 'To the death')"
    ours = cold(imports, work, "str(odds.measures['Red Wins'].chance(True))")
    (seconds, answer), (theirs, expected) = in_turns(ours, cold(DYCE, REWORKED_DUEL, "str(answer)"), runs=7)
    assert answer == expected
    faster("duel.rules, against a version reworked for dyce", seconds, "dyce", theirs, 2)
    random, found = Random(int(os.environ.get("SEED", "2"))), 0
    while found < 30:
        found += compare(random_case(random), 2, at_least=0.002)
