"""Optimised trials, on what generated rulesets are too small to reach. tests/agreement/trials.py does the rest."""

import pytest
from agreement.trials import differences, trials_of
from helpers import ROOT, rules
from retinue.interpreter import RetinueError, load_rules, scenario_odds
from retinue.interpreter.dice import RandomDice
from retinue.interpreter.odds.trials import ScenarioTrials

CASES = ROOT / "tests" / "cases"
FIGHTS = [
    ("cohorts", "Five against fifteen", {"Foes": "Mooks"}),
    ("cohorts", "Five against fifteen", {"Foes": "Cohort"}),
    (CASES / "melee.rules", "Ten a side", {}),
    (CASES / "barrow.rules", "The barrow opens", {}),
    (CASES / "shieldwall.rules", "Two walls meet", {}),
    (CASES / "gulch.rules", "Noon", {}),
    (CASES / "boarding.rules", "Over the rail", {}),
    (CASES / "wyrm.rules", "The hunt", {}),
]
CAMP = """
    ruleset "Camp"
    event Dawn
    kind Scout:
      Food: number from 0 = 3
      Steps: number = 0
      Guide: optional Scout
      Luck: dice = 1d4
      Pace is (total Steps among every Scout) + Food
    action March for Scout:
      gain d3 Steps
      once per Dawn
      spend d2 from Food
      require Pace is below 40
    action Lead for Scout:
      gain 1 Steps
      for each Other in every Scout whose Guide is this Scout: try March for Other
      Omen is d4
      require Omen is above 1
    scenario "Trek":
      given Ada is a Scout with Food = 9
      given Band are 3 Scouts with Guide = Ada
"""


def trek(*lines):
    return rules(CAMP + "".join(f"      {line}\n" for line in lines))


@pytest.mark.parametrize(("source", "name", "values"), FIGHTS)
def test_a_fight_ends_as_a_plain_trial_does(source, name, values):
    assert list(differences(trials_of(load_rules(source), name, values), 25)) == []


@pytest.mark.parametrize(
    "lines",
    [
        # Refusals after changes, one inside another, under a value that is remembered.
        ["repeat 6 times:", "  try Lead for Ada", "  if d2 is 1: do Dawn", "measure Pace is Ada's Pace"],
        [
            "repeat 3 times:",
            "  set Ada's Luck to 2d6 + 1",
            "  gain Ada's Luck to Ada's Steps",
            "measure X is Ada's Steps",
        ],
        ["if d2 is 1: retire Ada", "measure Led is number of Band whose Guide is given"],
        ["if d2 is 1: clear Ada's Food", "measure Food is Ada's Food"],
        ["create d3 Scouts with Food = d6", "measure Food is total Food among every Scout"],
        ["measure X is 5d6 rerolling 1 exploding on 5 or more keeping highest 3", "measure Y is 3d4 compounding"],
        ["measure X is (d4)d(d200) + d66", "measure Y is largest set in (6d6 treating 1 as 6)"],
        [
            "roll Ada's Luck + d6 against 6 as Test:",
            "  natural 4: gain 1 to Ada's Steps",
            "measure X is Test counting 4",
        ],
        ["measure X is d6 / d4 + d3 / 2"],
        ["measure X is 12 / (d6 - 1)"],
    ],
)
def test_a_scenario_ends_as_a_plain_trial_does(lines):
    assert list(differences(trials_of(trek(*lines), "Trek", {}), 60)) == []


def without_optimising(monkeypatch, ask):
    with monkeypatch.context() as patch:
        patch.setattr(ScenarioTrials, "optimised", lambda *_: (None, 0))
        return ask()


def test_a_seed_gives_the_same_odds_either_way(monkeypatch):
    def ask():
        return scenario_odds(CASES / "barrow.rules", "The barrow opens", trials=150, seed=3).to_json()

    assert ask() == without_optimising(monkeypatch, ask)


@pytest.mark.parametrize("step", ["Share is 6 / (d3000 - 1)", "if d3000 is 1: spend 10 from Ada's Food"])
def test_a_rare_error_is_worded_as_by_a_plain_trial(monkeypatch, step):
    failing = trek(step, "measure X is d6")

    def ask():
        with pytest.raises(RetinueError) as raised:
            scenario_odds(failing, "Trek", trials=50_000, seed=1)
        return raised.value.diagnostics[0].message

    assert ask() == without_optimising(monkeypatch, ask)


def test_a_rare_trial_that_never_ends_is_counted(monkeypatch):
    endless = trek("Fate is d3000", "repeat until Fate is above 1: gain d2 to Ada's Steps", "measure X is d6")

    def ask():
        return scenario_odds(endless, "Trek", trials=4000, seed=1)

    assert ask().endless > 0
    assert ask().to_json() == without_optimising(monkeypatch, ask).to_json()


def test_optimising_stops_at_the_work_allowed():
    trials = trials_of(load_rules(CASES / "melee.rules"), "Ten a side", {})
    assert trials.optimised(RandomDice(), 5_000) == (None, 5_000)


def test_the_usual_allowance_is_enough_for_a_fight_of_twenty():
    odds = scenario_odds("cohorts", "Five against fifteen", seed=1, seconds=0.001)
    assert [case["trials"] for case in odds.to_json()["cases"]] == [10_000, 10_000]


def test_an_open_range_of_faces_is_not_taken_for_a_list():
    source = rules('scenario "x":\n  measure Total is 3d4 rerolling duplicates of 2 or more')
    assert list(differences(trials_of(source, "x", {}), 20)) == []
