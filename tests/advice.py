"""Does what a refusal of some dice says to do, as someone who comes from a given program would."""

import re
from fractions import Fraction
from pathlib import Path

from retinue.interpreter import RetinueError, load_rules, roll, scenario_odds

MOST_REFUSALS = 5


def followed(text, program):
    """The steps that name any dice, and the formula. Fractions in its total are left in it."""
    steps = []
    for _ in range(MOST_REFUSALS):
        try:
            roll(text)
        except RetinueError as refusal:
            found = refusal.diagnostics[0]
        else:
            return steps, text
        if steps and found.span.text.istitle() and found.span.text.isalpha():
            return steps, text
        if "whole number" in found.message and found.span.text == without_remark(text):
            return steps, text
        more_steps, words = words_for(found.hint, program)
        steps += more_steps
        text = text[: found.span.start] + words + text[found.span.end :]
    raise AssertionError(f"The advice leads nowhere: {text}")


def words_for(hint, program):
    choices = hint.split("; or ")
    choice = next(each for each in choices if len(choices) == 1 or program in each)
    before, _, after = choice.rpartition(" in a rule, and then ")
    return re.findall('"([^"]+)"', before), re.findall('"([^"]+)"', after)[0]


def without_remark(text):
    return text.partition("#")[0].strip()


def odds_of_advice(text, program):
    """The odds as a whole, and the chance of each total to two decimal places."""
    steps, formula = followed(text, program)
    lines = [*steps, f"measure Hundredths is (100 * ({without_remark(formula)})) rounded to nearest"]
    path = Path("advice.rules").resolve()
    rules = load_rules(path, texts={path: "\n  ".join(['scenario "Advice":', *lines])})
    odds = scenario_odds(rules, "Advice", seed=1)
    return odds, {Fraction(total, 100): chance for total, chance in odds.measures["Hundredths"].outcomes.items()}
