from pathlib import Path

import pytest
from helpers import run, starter, value, write
from retinue.interpreter import Game, RetinueError, SwapPlan

OTHER = """
    ruleset "Other"
    extends "leadership"
    replace Leader's Permanent LV is 4
    replace Leader's Charisma: number from 1 to 12 = 10
    remove Leader's Paladin
    remove Cover
    change action Take Cover:
      remove apply Cover
    change action Trigger Check:
      remove +4 when Paladin and Trigger is Fear
    every Leader:
      Renown: number
"""


def there():
    write("other.rules", OTHER)
    game = starter("leadership")
    game.do("Ada", "take cover")
    before = game.text
    assert [(member, entry.name) for member, entry in game.swap("other.rules").needs] == [("Ada", "Renown")]
    assert game.text == before
    return game, game.swap("other.rules", SwapPlan(values={"Ada's Renown": 3}))


def test_what_does_not_fit_is_set_aside_and_comes_back():
    game, swap = there()
    for aside in (
        "(Paladin): yes",
        "(Charisma): 18",
        "(Cover): for 1 round",
        '(LP): "6, now 4"',
        '(Current LV): "7, now 4"',
    ):
        assert aside in game.text
    assert "Permanent LV 7 -> 4" in swap.fates["Ada"]
    game.swap("leadership")
    assert [value(game, "Ada", term) for term in ("Paladin", "Charisma", "Current LV", "LP", "AC")] == [
        True,
        18,
        7,
        6,
        28,
    ]
    assert "(Renown): 3" in game.text
    assert not game.swap("other.rules").needs


def test_points_come_back_only_if_the_pool_has_not_changed():
    game, _ = there()
    game.do("Ada", "take cover")
    game.do("Ada", "short rest")
    game.swap("leadership")
    assert (value(game, "Ada", "Current LV"), value(game, "Ada", "LP")) == (7, 4)


def test_a_higher_cap_adds_no_points():
    write("more.rules", 'extends "leadership"\nreplace Leader\'s Permanent LV is 9\n')
    game = starter("leadership")
    game.swap("more.rules")
    assert game.show("Ada").spelled("Current LV") == "7 of 9"


def test_between_systems_only_what_is_confirmed_is_carried():
    game = starter("minions")
    proposal = game.swap("cohorts", SwapPlan({"Vex": "Character"}), dry_run=True).proposals[0]
    assert proposal == ("Vex", "Character", {"Followers": "3"})
    needed = {"Max HP": 9, "Damage": "1d6", "CHA": 5}
    game.swap("cohorts", SwapPlan({"Vex": "Character"}, {"AC": "Static Defense"}, needed))
    assert [sheet.name for sheet in game.show_all()] == ["Vex"]
    assert (value(game, "Vex", "Followers"), value(game, "Vex", "AC")) == (0, 22)
    game.swap("minions")
    assert (value(game, "Vex", "Followers"), str(value(game, "Guards", "Master"))) == (3, "Vex")
    game.swap("cohorts", SwapPlan(carry={"Followers": "Followers"}))
    assert (value(game, "Vex", "Followers"), value(game, "Vex", "Max HP")) == (3, 9)


def test_a_misspelt_decision_changes_nothing():
    with pytest.raises(RetinueError, match="Vexx"):
        starter("minions").swap("cohorts", SwapPlan({"Vexx": "Character"}))


def test_editing_the_rules_under_a_game_says_how_to_go_on():
    write("mine.rules", "kind Man:\n  Gold: number = 0\n")
    write("g.yaml", "rules: mine.rules\ncast:\n  Al:\n    kind: Man\n    Gold: 7\n")
    write("mine.rules", "kind Man:\n  Coins: number = 0\n")
    told = run("show g.yaml", 1).stderr
    assert "g.yaml:5:5" in told
    assert "rename it here" in told
    assert "retinue swap" in told
    run("swap g.yaml mine.rules --carry Coins=Gold")
    assert "Coins: 7" in Path("g.yaml").read_text("utf-8")


def test_rules_are_named_from_the_games_folder():
    write("rules/house.rules", 'extends "leadership"\nreplace Base DC is 1\n')
    Path("games").mkdir()
    run("new leadership games/g.yaml")
    run("swap games/g.yaml rules/house.rules")
    assert value(Game(Path("games/g.yaml").read_text("utf-8"), folder="games"), "Ada", "Status DC") == 1
    Path("rules/house.rules").unlink()
    run("undo games/g.yaml")
