"""The time and memory of every bundled scenario, and of two questions that are too large."""

from helpers import SYSTEMS, write
from retinue.interpreter import load_rules
from timing import cold, report

IMPORTS = "import resource; from retinue.interpreter import Sweep, dice_odds, scenario_odds"
FACTS = "[isinstance(odds, Sweep), odds.exact, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024]"
BILLION = """
    ruleset "Large"
    scenario "A billion":
      A is d1000
      B is d1000
      C is d1000
      measure Mixed is A * 1000000 + B * 1000 + C
"""


def weigh(what, question):
    seconds, (sweep, exact, megabytes) = cold(IMPORTS, f"odds = {question}", FACTS)()
    limit = 2 if exact and not sweep else 10
    figure = f"{seconds:5.2f} s, {megabytes} MB, {'exact' if exact else 'estimated'}"
    report(what, figure, f"{limit} s and 300 MB", seconds <= limit and megabytes < 300)


def main():
    for system in SYSTEMS:
        for scenario in load_rules(system).rulesets[0].scenarios.values():
            weigh(f"{system}: {scenario.name}", f"scenario_odds({system!r}, {scenario.name!r})")
    weigh("A billion states", f"scenario_odds({write('large.rules', BILLION)!r}, 'A billion')")
    weigh("10000d10000", "dice_odds('10000d10000')")
