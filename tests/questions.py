"""The mechanics in cases/mechanics.toml, which the tests check against icepool and the benchmark times beside it."""

import tomllib
from fractions import Fraction
from pathlib import Path

MECHANICS = tomllib.loads((Path(__file__).parent / "cases" / "mechanics.toml").read_text(encoding="utf-8"))
ICEPOOL = """
from functools import cache
from itertools import accumulate
import icepool
from icepool import Again, Deck, Die, MultisetEvaluator, Pool, UnsupportedOrder, Vector, multiset_function
from icepool import d, d4, d6, d8, d10, d12, d20, d100, highest, lowest, map_and_time, one_hot, tupleize, vectorize
"""


def rules_of(mechanic):
    return 'ruleset "Mechanic"\n' + mechanic["rules"]


def weights_in(odds):
    """By each measure's name, followed in a sweep by the values of the case."""
    cases = getattr(odds, "cells", {(): odds})
    return {
        " ".join(map(str, (name, *case))): measure.weights
        for case, each in cases.items()
        for name, measure in each.measures.items()
    }


def chances_in(weights):
    """For JSON. icepool adds up yes and no as 1 and 0, and so may give either."""
    total = sum(weights.values())
    return {str(int(value)): str(Fraction(weight, total)) for value, weight in weights.items() if weight}


def agree(mechanic, ours, theirs):
    """Each has the `chances_in` each measure."""
    if not mechanic.get("cut_off") or ours.keys() != theirs.keys():
        return ours == theirs
    values = [(name, value) for name in ours for value in {*ours[name], *theirs[name]}]
    return all(
        abs(Fraction(ours[name].get(value, 0)) - Fraction(theirs[name].get(value, 0))) < 1e-6 for name, value in values
    )
