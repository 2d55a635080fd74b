"""A chart is worked out again when, and only when, the rules that it rests on have changed."""

from contextlib import suppress
from itertools import islice

import pytest
from agreement.choosing import case_of
from agreement.pairs import changed_rules
from helpers import rules, squeezed, write
from retinue import docgen
from retinue.interpreter import RetinueError, caching, odds
from retinue.interpreter.analysis.reliance import scenario_digest
from retinue.interpreter.service import DiskFiles, DiskGame, Service
from retinue.interpreter.service.printing import EditedRules
from retinue.interpreter.service.workbench import PreviewChart

RULES = """
ruleset "Ledges"
> A hard climb.
Fare is 7
Bar is 11
event Hour every 1 hour
kind Climber:
  Grip: number = 0
  Luck: number = 3
  Height: number = 0
  +2 to Grip when Height is above 5
preset Goat is a Climber:
  Grip = 6
action Haggle for Climber:
  roll d6 against Fare:
    success: gain 1 Luck
action Climb for Climber:
  > Hand over hand.
  roll d20 + Grip against Bar:
    success: gain 1 Height
on Hour for Climber:
  gain 0 Height
scenario "Bargain":
  given Bo is a Climber
  do Haggle for Bo
  measure Lucky is (Bo's Luck is 4)
chart "Bargain"
scenario "Ledge":
  given Ada is a Climber
  do Climb for Ada
  wait 1 hour
  measure Up is (Ada's Height is above 0)
chart "Ledge"
"""
UNRELATED = [
    ("A hard climb.", "A long climb.\n\n> With a second paragraph."),
    ("  > Hand over hand.\n", ""),
    ("Grip = 6", "Grip = 7"),
    ("Bar is 11", "Rope is 50\nBar is 11"),
    ("Fare is 7", "Fare is 4"),
    ("d6 against Fare:", "d6 against Fare + 1:"),
]
# Each with the chance of getting up, which is otherwise that of 11 or more on a d20.
RELATED = [
    ("Bar is 11", "Bar is 12", "45.0%"),
    ("Grip: number = 0", "Grip: number = 3", "65.0%"),
    ("above 5", "below 5", "60.0%"),
    ("gain 0 Height", "gain 1 Height", "100%"),
    ("Ada is a Climber", "Ada is a Goat", "80.0%"),
    (
        "preset Goat",
        "  as soon as Height is 1:\n    lose (1d2 - 1) from Height\npreset Goat",
        "25.0%",
    ),
]


@pytest.fixture
def weighed(monkeypatch):
    """The names of the scenarios whose odds are worked out, starting from an empty cache."""
    names, work_out = [], odds.scenario_odds

    def counting(rules, name, *others, **options):
        names.append(name)
        return work_out(rules, name, *others, **options)

    monkeypatch.setattr(odds, "scenario_odds", counting)
    monkeypatch.setattr(caching, "cache_folder", lambda: None)
    monkeypatch.setattr(caching, "_recent", {})
    return names


def printed(text):
    return squeezed(docgen.render(rules(text), "markdown").decode().rpartition("Ledge")[2])


def previewed(text):
    service = Service(DiskFiles(), DiskGame, docgen.DocgenPrinter)
    return str(service.run(PreviewChart(EditedRules(write("test.rules", RULES), text), "Ledge")))


@pytest.mark.parametrize("shown", [printed, previewed])
@pytest.mark.parametrize(("old", "new"), UNRELATED)
def test_an_unrelated_edit_does_not_work_a_chart_out_again(weighed, shown, old, new):
    assert old in RULES
    assert "50.0%" in shown(RULES)
    assert "50.0%" in shown(RULES.replace(old, new))
    assert weighed.count("Ledge") == 1


@pytest.mark.parametrize("shown", [printed, previewed])
@pytest.mark.parametrize(("old", "new", "chance"), RELATED)
def test_a_related_edit_changes_a_chart(weighed, shown, old, new, chance):
    assert chance not in shown(RULES)
    assert chance in shown(RULES.replace(old, new))
    assert weighed.count("Ledge") == 2


def digest_and_odds(text):
    loaded = rules(text)
    (scenario,) = loaded.rulesets[0].scenarios.values()
    return scenario_digest(loaded.rulesets[0], scenario), lambda: outcome(loaded, scenario.name)


def outcome(loaded, name):
    try:
        return odds.scenario_odds(loaded, name, seed=0, trials=30).to_json()
    except RetinueError:
        return "fails"


def test_generated_rules_with_one_digest_play_alike():
    compared = 0
    for case in map(case_of, range(60)):
        for _, lines in islice(changed_rules(case), 4):
            with suppress(RetinueError):
                digest, played = digest_and_odds(case.rules + case.scenario)
                other_digest, other_played = digest_and_odds("\n".join([*lines, case.scenario]))
                if digest == other_digest:
                    assert played() == other_played(), "\n".join([case.rules, *lines, case.scenario])
                    compared += 1
    assert compared >= 10
