"""Each rule and known value of the minion squads."""

import pytest
from helpers import game_of, squeezed, value
from retinue.docgen import Style, render
from retinue.interpreter import Refused, RetinueError

PRESETS = {
    "Trained Soldiers": (3, 1, 1, "Both", 3, None),
    "Researchers": (1, 3, 2, "Ranged", 1, None),
    "Lawyers": (0, 2, 4, "None", 0, None),
    "Maids": (1, 2, 2, "Melee", 1, "Social"),
    "Skeletons": (3, 1, 0, "Both", 3, "Physical"),
    "Blue Horrors": (2, 3, 0, "Ranged", 2, "Mental"),
    "Feral Barbarians": (4, 0, 0, "Melee", 5, None),
    "Skaven Laborers": (3, 0, 1, "Both", 3, "Mental"),
}


def band(red="Trained Soldiers", **master):
    return game_of(
        "minions",
        Vex={"kind": "Master", "Followers": 2, "Wealth": 2, "Fellowship": 2} | master,
        Red={"kind": red, "Master": "Vex"},
        Blue={"kind": "Trained Soldiers", "Master": "Vex"},
        Ogre={"kind": "Combatant", "Static Defense": 20},
    )


def roll_of(outcome):
    return next(note for _, note in outcome.trace if hasattr(note, "total"))


@pytest.mark.parametrize("preset", PRESETS)
def test_each_preset_costs_six(preset):
    game = band(preset)
    terms = (
        "Physical",
        "Mental",
        "Social",
        "Attacks",
        "Damage Rating",
        "Specialty",
        "Points Spent",
        "Members",
        "Static Defense",
    )
    assert tuple(value(game, "Red", term) for term in terms) == (*PRESETS[preset], 6, 5, 5 * PRESETS[preset][0])


@pytest.mark.parametrize("seventh", [{"Mental": 2}, {"Extra Damage": 1}, {"Specialty": "Social"}])
def test_a_seventh_point_is_refused_with_the_sum(seventh):
    with pytest.raises(
        RetinueError,
        match=r"at most 6, but Points Spent is 7\.\s+Points Spent: 7 = Physical 3 \+ Mental \d \+ Social 1",
    ):
        band().add("Trained Soldiers", "Green", seventh)


def test_building():
    game = band()
    assert "Points are left to spend" in game.add("Squad", "Green", {"Physical": 5}).warnings[0]
    assert [value(game, "Green", term) for term in ("Attacks", "Damage Rating", "Points Spent")] == ["Melee", 3, 5]
    for wrong in ({"Physical": 6}, {"Physical": 0, "Attacks": "Melee"}):
        with pytest.raises(RetinueError):
            game.add("Squad", "Grey", wrong)


@pytest.mark.parametrize(
    ("rolled", "kept", "dice", "best", "bonus"),
    [(5, 3, 5, 3, 0), (12, 6, 10, 7, 0), (13, 6, 10, 7, 0), (11, 11, 10, 10, 10), (15, 10, 10, 10, 25)],
)
def test_over_ten_dice(rolled, kept, dice, best, bonus):
    faces = [9, 8, 7, 6, 5, 4, 3, 2, 2, 2][:dice]
    outcome = band().do(
        "Vex",
        "supported test",
        {"Stat": "Mental", "Helpers": "Red", "Rolled": rolled, "Kept": kept, "TN": 0},
        dice=faces,
    )
    assert roll_of(outcome).total == sum(faces[:best]) + bonus + 1


@pytest.mark.parametrize(
    ("tn", "results"),
    [(25, {"Raises": 0}), (21, {"Raises": 0}), (20, {"Raises": 1}), (26, {"Checks": 0}), (30, {"Checks": 1})],
)
def test_raises_and_checks(tn, results):
    assert band().do("Red", "skill test", {"Stat": "Physical", "TN": tn}, dice=[10, 2, 7, 6, 1, 1]).results == results


def test_a_squads_roll():
    test = {"Stat": "Physical", "TN": 5}
    assert roll_of(band().do("Red", "skill test", test | {"Minions": 2}, dice=[4, 9])).total == 13
    assert roll_of(band("Skeletons").do("Red", "skill test", test | {"Minions": 2}, dice=[1, 1, 1, 7])).total == 8
    assert (
        roll_of(band("Skeletons").do("Red", "skill test", {"Stat": "Mental", "TN": 5, "Minions": 2}, dice=[1, 1])).total
        == 1
    )
    assert (
        roll_of(band("Skeletons").do("Red", "skill test", {"Stat": "Social", "TN": 5}, dice=[10, 10, 3, 4, 1])).total
        == 4
    )
    with pytest.raises(RetinueError, match="from 1 to 5"):
        band().do("Red", "skill test", test | {"Minions": 6})


def test_attacks():
    assert (
        band().do("Red", "attack", {"Target": "Ogre", "Distance": 30}, dice=[9, 9, 8, 1, 1]).results["Rending Damage"]
        == 20
    )
    assert band().do("Red", "attack", {"Target": "Ogre"}, dice=[9, 9, 1, 1, 1]).results == {}
    for preset, distance in (("Trained Soldiers", 31), ("Feral Barbarians", 1), ("Lawyers", 0)):
        with pytest.raises(Refused):
            band(preset).do("Red", "attack", {"Target": "Ogre", "Distance": distance})


def test_losses_reach_the_master():
    game = band()
    game.do("Red", "attack", {"Target": "Blue"}, dice=[9, 9, 7, 1, 1])
    assert (value(game, "Blue", "Members"), value(game, "Vex", "Deaths")) == (2, 3)
    game.do("Red", "defend", {"Attack Total": 14})
    game.do("Red", "defend", {"Attack Total": 15})
    game.do("Blue", "blast", {"Rating": 4})
    assert [value(game, *each) for each in (("Red", "Members"), ("Blue", "Members"), ("Vex", "Deaths"))] == [4, 0, 6]
    with pytest.raises(Refused, match="Members is 0"):
        game.do("Blue", "attack", {"Target": "Red"})


def test_support():
    test = {"Stat": "Social", "Rolled": 2, "Kept": 2, "TN": 5}
    assert roll_of(band("Lawyers").do("Vex", "supported test", test | {"Helpers": "Red,Blue"}, dice=[1, 2])).total == 7
    assert roll_of(band("Maids").do("Vex", "supported test", test | {"Helpers": "Red"}, dice=[1, 5, 2])).total == 9
    with pytest.raises(Refused, match="Minions is 3 and Fellowship is 2"):
        band().do("Vex", "supported test", test | {"Helpers": "Red", "Minions": 3})


@pytest.mark.parametrize(
    ("master", "dots"),
    [
        ({"Wealth": 5}, 2),
        ({"Wealth": 1, "Backing": 5}, 1),
        ({"Upkeep": "Holdings"}, 0),
        ({"Upkeep": "Backing", "Backing": 2}, 2),
        ({"Lost Dots": 1}, 1),
    ],
)
def test_upkeep_decides_how_many_squads_are_fielded(master, dots):
    game = band(**master)
    assert [value(game, name, "Fielded") for name in ("Red", "Blue")] == [dots >= 1, dots >= 2]
    assert game.problems() == []
    if dots < 2:
        with pytest.raises(Refused):
            game.do("Blue", "attack", {"Target": "Ogre"})
        game.set("Red", {"In Reserve": "yes"})
        assert value(game, "Blue", "Fielded") is (dots == 1)


def test_an_unconscious_master_gives_no_orders():
    with pytest.raises(Refused, match="Vex's Conscious is no"):
        band(Conscious="no").do("Red", "attack", {"Target": "Ogre"})


@pytest.mark.parametrize(
    ("answers", "faces", "passed"),
    [
        ({}, [4, 4], True),
        ({}, [4, 3], False),
        ({"Cruelty": "yes"}, [6, 6], False),
        ({"Cruelty": "yes"}, [10, 1, 2], True),
    ],
)
def test_attrition(answers, faces, passed):
    game = band()
    game.do("Red", "blast", {"Rating": 2})
    game.do("Blue", "blast", {"Rating": 1})
    game.do("Vex", "attrition test", answers, dice=faces)
    assert [value(game, "Vex", "Deaths"), value(game, "Vex", "Lost Dots"), value(game, "Red", "Members")] == (
        [0, 0, 5] if passed else [0, 1, 3]
    )


def test_only_cruelty_forces_a_test_with_no_deaths():
    with pytest.raises(Refused):
        band().do("Vex", "attrition test")
    assert roll_of(band().do("Vex", "attrition test", {"Cruelty": "yes"}, dice=[1, 1])).target.value == "10"


def test_the_weekly_retry():
    game = band()
    for deaths in (4, 2):
        game.do("Red" if deaths == 4 else "Blue", "blast", {"Rating": deaths})
        game.do("Vex", "attrition test", dice=[1, 1])
    for faces, lost, members in (([3, 3], 2, 1), ([3, 4], 1, 5)):
        game.wait("6 days")
        with pytest.raises(Refused, match="Negotiating"):
            game.do("Vex", "retry attrition")
        game.wait("1 day")
        game.do("Vex", "retry attrition", dice=faces)
        assert (value(game, "Vex", "Lost Dots"), value(game, "Red", "Members")) == (lost, members)


def test_narrative_rules_are_printed():
    page = squeezed(render("minions", "markdown").decode())
    for words in ("master's initiative", "even a suicidal one", "nothing unbidden", "save you by any means", "Rending"):
        assert words in page
    sheet = render(band("Feral Barbarians"), "markdown", "sheet", Style(only="Red")).decode()
    assert "cannot speak coherently" in sheet
    assert "complex order may go wrong" in sheet
