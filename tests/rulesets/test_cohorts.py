"""Each rule and known value of Brave's cohorts."""

from itertools import product
from random import Random

import pytest
from helpers import game_of, squeezed, value
from retinue.docgen import render
from retinue.interpreter import Refused, RetinueError, action_odds

SIZES = ["Individual", "Small", "Medium", "Large"]


def unit(size="Individual", **fields):
    kind = "Character" if size == "Individual" else "Cohort"
    return {"kind": kind, "Size": size, "AC": 10, "Max HP": 50, "Damage": "1d20"} | {
        key.replace("_", " "): each for key, each in fields.items()
    }


def field(**cast):
    return game_of("cohorts", **cast)


def dealt(game, *dice, by="A", to="B"):
    before = value(game, to, "HP")
    game.do(by, "attack", {"Targets": to}, dice=dice)
    return before - value(game, to, "HP")


@pytest.mark.parametrize(("attacker", "defender"), list(product(range(4), repeat=2)))
def test_all_sixteen_pairs_of_sizes(attacker, defender):
    steps = attacker - defender
    game = field(A=unit(SIZES[attacker], Attack_Bonus=-steps * 4), B=unit(SIZES[defender]))
    assert dealt(game, 10) == 0
    assert dealt(game, 11, 18) == 18 + 5 * steps
    assert dealt(game, 11, 1) == max(0, 1 + 5 * steps)


def test_five_cohorts_against_seven_play_like_individuals():
    names = [f"Red {n}" for n in range(5)] + [f"Blue {n}" for n in range(7)]
    games = [
        field(**{name: unit(size, AC=12, Max_HP=20, Damage="1d8") for name in names})
        for size in ("Individual", "Small")
    ]
    choose = Random(1)
    for turn in range(500):
        attacker = names[turn % 12]
        target = choose.choice(names[5:] if attacker in names[:5] else names[:5])
        faces = [game.do(attacker, "attack", {"Targets": target}, seed=turn).faces[:2] for game in games]
        hp = [[value(game, name, "HP") for name in names] for game in games]
        assert faces[0] == faces[1]
        assert hp[0] == hp[1]
        if 0 in hp[0]:
            break
    assert 12 < turn < 499


def test_the_designers_averages():
    def mean(game):
        return 50 - action_odds(game, "A", "attack", {"Targets": "B"}).measures["B's HP"].mean

    assert mean(field(A=unit(Damage="1d8", Attack_Bonus=99), B=unit("Small"))) == 0.75
    assert mean(field(A=unit("Small", Damage="1d8", Attack_Bonus=99), B=unit())) == 9.5
    game = field(A=unit(), B=unit("Small"))
    assert (dealt(game, 20, 5), dealt(game, 20, 6)) == (0, 1)


def test_many_targets():
    game = field(A=unit("Small"), B=unit(), C=unit(), D=unit(), E=unit("Small"))
    game.do("A", "attack", {"Targets": "B,C,D"}, dice=[20, 1, 1, 20, 2])
    assert [value(game, name, "HP") for name in "BCD"] == [44, 50, 43]
    for attacker, targets in (("A", "B,E"), ("B", "C,D"), ("A", "A")):
        with pytest.raises(Refused):
            game.do(attacker, "attack", {"Targets": targets})


def test_area_attacks_ignore_size():
    game = field(A=unit(), B=unit("Large"), C=unit())
    game.do("A", "area attack", {"Targets": "B,C", "Area Damage": "2d6"}, dice=[3, 4])
    assert (value(game, "B", "HP"), value(game, "C", "HP")) == (43, 43)


@pytest.mark.parametrize(
    ("size", "faces", "effects"),
    [
        ("Individual", [3, 3], set()),
        ("Individual", [3, 4], {"Down"}),
        ("Individual", [5, 5], {"Down"}),
        ("Individual", [5, 6], {"Down", "Slain"}),
        ("Small", [3, 3], set()),
        ("Small", [3, 4], {"Down", "Fleeing"}),
        ("Small", [4, 5], {"Down", "Fleeing"}),
        ("Small", [5, 5], {"Down"}),
        ("Small", [6, 6], {"Down"}),
    ],
)
def test_death_and_injury(size, faces, effects):
    game = field(A=unit(size))
    game.do("A", "take damage", {"Amount": 50}, dice=faces)
    assert set(game.show("A").effects) == effects


def test_at_no_hp():
    game = field(Mook=unit() | {"kind": "Unit"}, Band=unit("Small", Injuries=1, HP=0))
    game.do("Mook", "take damage", {"Amount": 50}, dice=[])
    with pytest.raises(Refused, match="Down"):
        game.do("Mook", "attack", {"Targets": "Band"})
    game.do("Band", "take damage", {"Amount": 0}, dice=[])
    game.do("Band", "take damage", {"Amount": 1}, dice=[6, 6])
    assert "Slain" in game.show("Band").effects
    game.do("Mook", "recover")
    assert (value(game, "Mook", "HP"), value(game, "Mook", "Fighting")) == (50, True)


def test_morale_and_the_banner():
    def flees(faces, answers=None, **band):
        game = field(Sir=unit(Level=10, Knight_Levels=5, CHA=3, Banner="yes"), Band=unit("Small", Morale=8, **band))
        game.do("Band", "morale check", answers, dice=faces)
        return "Fleeing" in game.show("Band").effects

    assert (flees([4, 4]), flees([4, 5])) == (False, True)
    assert (flees([5, 6, 3], {"Standard Bearer": "Sir"}), flees([5, 6, 2], Commanders="Sir")) == (False, True)
    with pytest.raises(RetinueError, match="Knight Levels is 4"):
        field(Sir=unit(Level=10, Knight_Levels=4)).set("Sir", {"Banner": "yes"})


def test_blending_in_gives_the_ac_but_not_the_reduction():
    game = field(A=unit(), B=unit(), Host=unit("Medium"))
    game.do("B", "blend in", {"Cohort": "Host"})
    assert (dealt(game, 18), dealt(game, 19, 3)) == (0, 3)
    game.do("B", "step out")
    assert dealt(game, 11, 3) == 3


@pytest.mark.parametrize(
    ("size", "faces", "through"),
    [
        ("Individual", [15, 10], True),
        ("Individual", [14, 10], False),
        ("Large", [3, 10], True),
        ("Large", [2, 10], False),
    ],
)
def test_breaking_in(size, faces, through):
    outcome = field(A=unit(size, STR=2), B=unit("Small", STR=2)).do("A", "break in", {"Cohort": "B"}, dice=faces)
    assert ("You break in." in str(outcome)) is through


@pytest.mark.parametrize(
    ("size", "width", "depth", "legal"),
    [
        ("Small", 10, 10, True),
        ("Small", 10, 25, True),
        ("Small", 15, 15, True),
        ("Small", 25, 25, True),
        ("Small", 5, 25, False),
        ("Small", 30, 10, False),
        ("Medium", 20, 50, True),
        ("Medium", 15, 50, False),
        ("Large", 40, 100, True),
        ("Large", 40, 105, False),
    ],
)
def test_formations(size, width, depth, legal):
    game = field(A=unit(size))
    if legal:
        game.do("A", "form up", {"New Width": width, "New Depth": depth})
        assert (value(game, "A", "Width"), value(game, "A", "Depth")) == (width, depth)
    else:
        with pytest.raises(Refused):
            game.do("A", "form up", {"New Width": width, "New Depth": depth})


def commands(size, leader, ally=None, **band):
    game = field(A=unit(**{"CHA": 3} | leader), B=unit(**{"CHA": 3} | (ally or {})), Band=unit(size, **band))
    try:
        game.do("A", "take command", {"Cohort": "Band", "Allies": "B" if ally else ""})
    except Refused:
        return False
    return True


def test_command():
    for size, level in (("Small", 6), ("Medium", 9)):
        assert (commands(size, {"Level": level - 1}), commands(size, {"Level": level})) == (False, True)
    assert commands("Small", {"Level": 3}, {"Level": 3})
    assert not commands("Small", {"Level": 3}, {"Level": 3, "CHA": 2})
    knight = {"Level": 10, "Knight_Levels": 5, "Banner": "yes"}
    assert [
        commands("Large", knight, Lawful="yes"),
        commands("Large", knight),
        commands("Large", {"Level": 10}, Lawful="yes"),
    ] == [True, False, False]
    assert [value(field(A=unit(CHA=1, Authority=rank)), "A", "Command CHA") for rank in (0, 1, 2)] == [1, 3, 4]
    assert [value(field(A=unit(size)), "A", "Headcount") for size in SIZES[1:]] == [15, 60, 240]
    with pytest.raises(RetinueError, match="from 1 to 10"):
        field(A=unit()).set("A", {"Level": 11})


def test_loyalty_and_slots():
    game = field(A=unit(Level=6, CHA=3), B=unit(Level=6, CHA=3, Followers=1), One=unit("Small"), Two=unit("Small"))
    with pytest.raises(Refused, match="follower slots"):
        game.do("B", "take command", {"Cohort": "One"})
    game.do("A", "take command", {"Cohort": "One", "Allies": "B"})
    assert [str(value(game, "One", "Leader")), value(game, "A", "Free Slots"), value(game, "B", "Free Slots")] == [
        "A",
        0,
        2,
    ]
    with pytest.raises(Refused, match="serve one cohort"):
        game.do("A", "take command", {"Cohort": "Two"})
    for name, followers in (("A", 1), ("B", 4)):
        with pytest.raises(RetinueError):
            game.set(name, {"Followers": followers})
    game.do("One", "release")
    assert value(game, "A", "Free Slots") == 3


def test_one_man_army():
    game = field(A=unit(One_Man_Army=1), B=unit("Small"), C=unit())
    assert (dealt(game, 12), dealt(game, 13, 4)) == (0, 1)
    assert (dealt(game, 10, to="C"), dealt(game, 11, 4, to="C")) == (0, 4)
    assert (dealt(game, 20, 4, by="B", to="A"), dealt(game, 20, 4, by="C", to="A")) == (8, 4)


def test_the_horn():
    game = field(
        A=unit(Level=6, CHA=3, Horn="yes"),
        B=unit(CHA=3, Horn="yes"),
        Own=unit("Small", Commanders=["A", "B"]),
        Other=unit("Small"),
    )
    for player in "AB":
        game.do(player, "sound horn")
        assert [value(game, name, term) for name in ("Own", "Other") for term in ("Attack Bonus", "AC")] == [
            2,
            12,
            0,
            10,
        ]
    for player in "AB":
        game.do(player, "stop playing")
    assert value(game, "Own", "AC") == 10


def test_the_page_shows_which_numbers_are_ours():
    page = squeezed(render("cohorts", "markdown").decode())
    for words in (
        "| Small | 15 | 6 | 10 | 25 |",
        "| Medium | 60 | 9† | 20† | 50† |",
        "| Large | 240† | 12 |",
        "Death and Injury†",
        "ours, not Dwiz's",
    ):
        assert words in page
    for words in ("a move and an action", "outside a fight", "siege tactics", "3 slots and 2 hands"):
        assert words in page
