"""Simulated fights of twenty members, each beside a plain Python script of the same fight.

Our time is all that `scenario_odds` takes, optimising included. The two must agree on the mean of each measure.
"""

import random
import time
from statistics import fmean, variance

import scripts
from helpers import ROOT
from retinue.interpreter import load_rules, scenario_odds
from timing import command, report, side_by_side

TRIALS = 10_000
CASES = ROOT / "tests" / "cases"
TUNED_TO = [
    ("cohorts", "Five against fifteen", {"Foes": "Mooks"}, scripts.five_against_fifteen),
    (CASES / "melee.rules", "Ten a side", {}, scripts.ten_a_side),
    (CASES / "barrow.rules", "The barrow opens", {}, scripts.the_barrow_opens),
    (CASES / "shieldwall.rules", "Two walls meet", {}, scripts.two_walls_meet),
    (CASES / "gulch.rules", "Noon", {}, scripts.noon),
]
NOT_TUNED_TO = [
    (CASES / "boarding.rules", "Over the rail", {}, scripts.over_the_rail),
    (CASES / "wyrm.rules", "The hunt", {}, scripts.the_hunt),
]


def compare(source, name, values, script):
    rules, found = load_rules(source), {}

    def ours():
        found["odds"] = scenario_odds(rules, name, values, trials=TRIALS, seed=1)

    def theirs():
        random.seed(1)
        found["endings"] = [script() for _ in range(TRIALS)]

    our_time, their_time = side_by_side(ours, theirs, runs=3, clock=time.process_time)
    for measure, values in zip(found["odds"].measures.values(), zip(*found["endings"], strict=True), strict=True):
        standard_error = (2 * variance(map(float, values)) / TRIALS) ** 0.5
        assert abs(measure.mean - fmean(values)) < 4 * standard_error, (name, float(measure.mean), fmean(values))
    speed = their_time / our_time
    figure = f"{TRIALS / our_time:6,.0f} a second, a script {TRIALS / their_time:6,.0f}: {speed:.2f}x"
    report(name, figure, "0.5x", speed >= 0.5)


def main():
    for fight in TUNED_TO:
        compare(*fight)
    print("  Written after the tuning:")
    for fight in NOT_TUNED_TO:
        compare(*fight)
    (seconds,) = side_by_side(command('odds cohorts "five against fifteen"'), runs=3)
    report('retinue odds cohorts "five against fifteen"', f"{seconds:.2f} s", "5 s", seconds <= 5)
