"""Random scenarios that share dice between members, pools and loops, against play with every run of faces."""

import os
from collections import Counter
from fractions import Fraction
from itertools import islice
from random import Random

import pytest
from helpers import every_way, rules
from retinue.interpreter import RetinueError, scenario_odds
from retinue.interpreter.dice import TypedDice
from retinue.interpreter.odds.budget import TooLarge
from retinue.interpreter.odds.scenarios import Scenario

SEEDS = int(os.environ.get("SEEDS", "150"))
MOST_WAYS = 1500
RULES = """
scale Card: Low, Mid, High
scale Die: d2, d3
table Sign by d3:
  columns Hit, Edge
  1: 0, 1
  2: 1, 0
  3: 2, -1
every game:
  Deck: bag of Card = 2 Low and Mid and 2 High
kind Hero:
  HP: pool up to 3
  Score: number = 0
  Rank: number from 0 to 2 = 1
  Weapon: Die = d2
  Damage: dice = d2
  Rival: optional Hero
effect Dazed on Hero:
  -1 to Blow
  disadvantage on Blow
action Strike for Hero:
  ask Foe: Hero
  require HP is above 0
  roll d3 against 2 as Blow:
    natural 3: lose Damage from Foe's HP
    success: lose 1 from Foe's HP
    failure: apply Dazed
action Gamble for Hero:
  gain 1 Score
  spend d2 from HP
  gain 2 Score
"""
WORDS = {
    "who": ["Al", "Bo"],
    "few": ["1", "2", "2", "(<who>'s Rank)", "(<who>'s Rank + 1)"],
    "dice": [
        *("<few>d2", "2d3", "2d2", "3d2", "d3", "d[0, 2, 2]", "d[-1, 1]", "d2 exploding once", "2d2 exploding once"),
        *("d3 rerolling 1 exploding once on 2 or more", "3d2kh2", "2d3kl1", "3d2 dropping highest 1"),
        *("2d2 counting 2", "2d3 treating 1 as 0", "(d3, d2)", "(d2, d2 + 1, 2)", "(<few> rolls of (d2 + 1))"),
        *("((d3, 2d2) keeping highest 2)", "((d3, d2) treating 1 as 0 keeping lowest 1)", "(<who>'s Weapon, d2)"),
    ],
    "pool": ["Red", "Red", "Blue", "(Red without Blue)", "(Blue without Red)", "(Red, Blue)", "((Red, Blue) <words>)"],
    "words": ["keeping highest 2", "dropping lowest 1", "keeping lowest 2", "treating 2 as 0", "dropping highest 1"],
    "rank": ["highest die of <pool>", "2nd highest die of <pool>"],
    "read": [
        *("<rank>", "lowest die of <pool>", "2nd lowest die of <pool>", "largest set in <pool>", "Red", "Blue"),
        *("face of largest set in <pool>", "Red counting 2 or more", "Blue counting 1", "Red counting <few>"),
        *("<pool> + 0", "1 if <rank> is above <rank> otherwise 0", "1 if <rank> is <rank> otherwise 0"),
        "(1 if highest die of Red is at least highest die of Blue) + (2 if <rank> is below 2nd highest die of Blue)",
    ],
    "number": [
        *("(<read>)", "(<read>)", "(<read>)", "<who>'s HP", "<who>'s Score", "<who>'s Rank", "2", "d2"),
        *("(<number> - <number>)", "(<number> + <number>)", "(<number> maximum <number>)", "(<number> * 2)"),
        *(
            "(<number> if <test> otherwise <number>)",
            "(4 / (<who>'s HP + 1) rounded down)",
            "(2 / <who>'s HP rounded up)",
        ),
        *("(number of every Hero whose HP is below 3)", "(total Score among every Hero whose HP is above 1)"),
        *("(highest HP among every Hero)", "(number of Low in Deck)", "(total Hit among (<few> rolls on Sign))"),
        "(random among every Hero)'s HP",
    ],
    "test": ["<number> is above <number>", "<who> has Dazed", "(every Hero whose HP is 3) is empty", "d2 is 1"],
    "step": [
        *("gain <number> to <who>'s Score", "lose <number> from <who>'s HP", "lose <number> from <who>'s Score"),
        *("gain <number> to <who>'s Rank", "try Strike for <who> with Foe = <who>", "try Gamble for <who>"),
        *("do Strike for Al with Foe = Bo", "gain 1 to <who>'s Weapon", "draw <few> from Deck", "set Al's Rival to Bo"),
        "add (Low if <test> otherwise High) to Deck",
        *("if <test>:\n  <step>", "if <test>:\n  <step>\notherwise:\n  <step>", "repeat <number> times:\n  <step>"),
        *("repeat 5 times:\n  lose d[0, 1] from <who>'s HP", "for each One in every Hero:\n  <own>"),
        "for each One in every Hero whose HP is below 3:\n  <own>",
        "repeat until Al's HP is 0 or <test>:\n  lose d2 from Al's HP\n  <step>",
    ],
    "own": ["lose <number> from One's HP", "gain <number> to One's Score", "try Gamble for One"],
}


def filled(text, random):
    while "<" in text:
        before, _, rest = text.partition("<")
        word, _, after = rest.partition(">")
        line = before.rpartition("\n")[2]
        indent = "\n" + " " * (len(line) - len(line.lstrip()))
        text = before + random.choice(WORDS[word]).replace("\n", indent) + after
    return text


def scenario_of(seed):
    random = Random(seed)
    steps = ["roll <dice> as Red", random.choice(["roll <dice> as Blue", "Blue is <dice>"])]
    for _ in range(random.randint(0, 2)):
        steps.insert(random.choice([2, len(steps)]), "<step>")
    if random.random() < 0.3:
        steps.insert(0, "gain d2 - 1 to Al's Rank")
    steps += ["measure First is <number>", "measure Second is 10 * <number> + <number>"]
    lines = "".join(f"\n  {step}" for step in ["given Al is a Hero", "given Bo is a Hero", *steps])
    return filled(f'scenario "x":{lines}\n', random)


def played(source):
    """The chances of each measure; or "an error", or None if there are too many ways to try."""
    (ruleset,) = source.rulesets
    trial = Scenario(ruleset, ruleset.scenarios["x"], ()).trials({})

    def play(faces):
        trial.world.dice, trial.world.steps_left = TypedDice(faces), 10**6
        try:
            return trial._whole.run(trial.world, found := {}) or [found[each] for each in trial._whole.outputs]
        except RetinueError as error:
            raise getattr(error, "cause", error) from None
        finally:
            trial.world.empty()

    try:
        ways = list(islice(every_way(play), MOST_WAYS))
    except RetinueError:
        return "an error"
    measures = [Counter(), Counter()]
    for values, chance in ways:
        for measure, value in zip(measures, values, strict=True):
            measure[value] += chance
    return measures if sum(chance for _, chance in ways) == Fraction(1) else None


def weighed(source):
    try:
        odds = scenario_odds(source, "x")
    except RetinueError:
        return "an error"
    assert odds.exact
    return [measure.outcomes for measure in odds.measures.values()]


def no_tracing(*_):
    raise TooLarge


@pytest.mark.parametrize("first", range(0, SEEDS, 50))
def test_both_ways_of_weighing_agree_with_play(first, monkeypatch):
    compared = 0
    for seed in range(first, first + 50):
        text = scenario_of(seed)
        try:
            source = rules(RULES + text, f"{seed}.rules")
        except RetinueError:
            continue
        if expected := played(source):
            assert weighed(source) == expected, text
            with monkeypatch.context() as patch:
                patch.setattr(Scenario, "_traced", no_tracing)
                assert weighed(source) == expected, text
            compared += expected != "an error"
    assert compared >= 15
