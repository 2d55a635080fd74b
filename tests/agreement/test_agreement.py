"""A quick run of the hunt for disagreement, and tests of the hunt itself."""

from collections import Counter
from fractions import Fraction

import pytest
from agreement.choosing import case_of, shrunk
from agreement.constructs import all_constructs, constructs_in
from agreement.hunt import CHECKS, examine
from agreement.mattering import constructs_that_matter
from agreement.playing import every_roll
from agreement.themes import THEMES
from agreement.trimming import trimmed
from helpers import rules
from retinue.interpreter import RetinueError, roll

NEVER_GENERATED = {
    # Examples test rules, and charts print odds. Neither takes part in play.
    *('"example"', "dice_show", '"show"', "expect", '"expect"', '"refuse"', "chart", '"chart"'),
}
AT_THE_HEART_OF = {
    "traits": ("becomes", "edge", "gives", "forbids"),
    "reactions": ("as_soon_as", "when_moves", '"try"'),
    "turns": ("next_turn", "ranked", "straight_after", "skip_when"),
    "members": ("create", "retire", "sorted_by", "random_among"),
    "tables": ("bullet", "pasted", "table_rolls"),
    "bags": ("draw", "copies", "quantity"),
    "pools": ("mixed", "dropping", "die_of", "without", "doubled"),
}
# Longer rulesets take longer to play through.
FEW_LINES = 30
BATCH = 50
COMPARED = {
    "odds": "scenarios weighed exactly",
    "print": "pairs compared in print",
    "sheets": "numbers compared on sheets and cards",
    "saving": "moves compared in a reopened game",
    "trials": "scenarios optimised",
}


def is_accepted(text):
    try:
        rules(text)
    except RetinueError:
        return False
    return True


def test_the_generator_makes_all_that_the_grammar_has():
    """When this fails for a new construct, give it a line in productions.py or terms.py."""
    missing = all_constructs() - NEVER_GENERATED
    for seed in range(3000):
        case = case_of(seed)
        text = case.rules + case.scenario
        if missing & constructs_in(text) and is_accepted(text):
            missing -= constructs_in(text)
        if not missing:
            break
    assert missing == set()
    assert all_constructs() >= NEVER_GENERATED


@pytest.mark.parametrize("first", range(0, 5 * BATCH, BATCH))
@pytest.mark.parametrize("check", CHECKS)
def test_play_agrees_with(check, first):
    """To see a failure shrunk: python tests/agreement/hunt.py SEED 1"""
    counts, disagreements = Counter(), {}
    for seed in range(first, first + BATCH):
        findings = examine(case_of(seed), [check])
        counts += findings.counts
        if findings.sorts:
            disagreements[seed] = findings.sorts
    assert disagreements == {}
    assert counts[COMPARED[check]] > 0.7 * BATCH


def test_the_oracle_finds_every_roll():
    tree = every_roll(lambda faces: roll("d2 rerolling 1 + d[0, 0, 5]", dice=faces).total)
    twelfths = {1: 2, 2: 6, 6: 1, 7: 3}
    assert tree.chances(int) == {total: Fraction(ways, 12) for total, ways in twelfths.items()}
    assert tree.unexplored == 0


def has_a_loop(case):
    return "repeat" in case.rules and is_accepted(case.rules)


def test_a_failing_case_shrinks_to_a_few_lines():
    sizes = {seed: len(case_of(seed).lines) for seed in range(200) if "repeat" in case_of(seed).rules}
    seed = min((seed for seed in sizes if sizes[seed] > 12), key=sizes.get)
    smaller = shrunk(seed, has_a_loop, tries=120)
    assert len(smaller.lines) < 0.7 * sizes[seed]
    assert len(trimmed(smaller, has_a_loop).lines) <= 6


@pytest.mark.parametrize("theme", THEMES)
def test_each_theme_bears_on_play(theme):
    """To count how often each construct does: python tests/agreement/hunt.py 0 1000 --matters"""
    missing = set(AT_THE_HEART_OF[theme])
    for seed in range(3000):
        case = case_of(seed)
        if len(case.lines) <= FEW_LINES and missing & constructs_in(case.rules) and is_accepted(case.rules):
            missing -= constructs_that_matter(case, missing)
        if not missing:
            break
    assert missing == set()
