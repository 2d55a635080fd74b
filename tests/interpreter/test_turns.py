"""The order of turns."""

from fractions import Fraction

import pytest
import yaml
from helpers import game_of, passes, rules, write
from retinue.interpreter import Game, scenario_odds

FIGHT = """
event Start
event Stop
event Up
event Done
event Tick every round
kind Unit:
  Wits: number = 0
  Out: yes or no = no
  Boss: optional Unit
  Began: number = 0
  Ended: number = 0
  Ticks: number = 0
  on Up: gain 1 Began
  on Done: gain 1 Ended
  on Tick: gain 1 Ticks
effect Lit on Unit
turn order for Unit:
  from Start until Stop
  each turn from Up until Done
  ranked by d6 + Wits
  straight after Boss
  skip when Out
"""


def example(steps, names="Al Bo Cy"):
    lines = [f"given {name} is a Unit" for name in names.split()] + [line.strip() for line in steps.splitlines()]
    return 'example "x":\n' + "".join(f"  {line}\n" for line in lines)


def in_turn(names):
    return "\nnext turn\n".join(f"expect acting Unit is {name}" for name in names.split())


def test_the_highest_goes_first_ties_keep_their_order_and_the_clock_moves():
    steps = f"""expect acting Unit is nobody
        dice show 2, 5, 2
        do Start
        {in_turn("Bo Al Cy Bo")}
        expect Bo's Began is 2 and Bo's Ended is 1 and Al's Began is 1 and Al's Ticks is 1
        do Stop
        expect acting Unit is nobody and Bo's Ended is 1"""
    passes(FIGHT + example(steps))


def test_followers_do_not_roll_unless_they_follow_in_a_ring():
    steps = f"""set Al's Boss to Cy
        set Bo's Boss to Al
        set Di's Boss to Ed
        set Ed's Boss to Fi
        set Fi's Boss to Ed
        dice show 3, 4
        do Start
        {in_turn("Ed Di Fi Cy Al Bo")}"""
    passes(FIGHT + example(steps, "Al Bo Cy Di Ed Fi"))


def test_the_skipped_get_no_events_but_what_waits_on_them_ends():
    steps = f"""dice show 3, 2, 1
        do Start
        apply Lit to Al until Bo's Up
        set Bo's Out to yes
        {in_turn("Al Cy")}
        expect Bo's Began is 0 and Al has no Lit
        for each One in every Unit: set One's Out to yes
        next turn
        expect acting Unit is nobody and Al's Ticks is 1
        set Bo's Out to no
        next turn
        expect acting Unit is Bo and Al's Ticks is 2"""
    passes(FIGHT + example(steps))


def test_members_join_and_leave_in_mid_fight():
    steps = f"""dice show 5, 3, 1, 6, 2
        do Start
        next turn
        create a Unit as Early
        create a Unit as Late
        retire Bo
        expect acting Unit is nobody
        next turn
        {in_turn("Late Cy Early Al Late")}"""
    passes(FIGHT + example(steps))


def test_ranks_may_be_found_each_round_and_every_line_is_optional():
    each_round = FIGHT.replace("ranked by", "ranked each round by")
    passes(each_round + example(f"dice show 2, 1, 1, 2\ndo Start\n{in_turn('Al Bo Bo Al')}", "Al Bo"))
    passes("kind Unit\nturn order for Unit\n" + example(f"next turn\n{in_turn('Al Bo Cy Al')}"))


def test_a_handler_may_pass_the_turn_on():
    text = f"{FIGHT}on Up for Unit:\n  if Wits is 1: next turn\n"
    passes(
        text + example(f"set Bo's Wits to 1\ndice show 6, 3, 1\ndo Start\n{in_turn('Al Cy')}\nexpect Bo's Ended is 1")
    )


def test_the_odds_of_going_first():
    scenario = example("do Start\nmeasure First is acting Unit is Al", "Al Bo").replace("example", "scenario")
    assert scenario_odds(rules(FIGHT + scenario), "x").measures["First"].chance(True) == Fraction(21, 36)


def test_a_variant_can_change_it():
    write("fight.rules", FIGHT)
    variant = 'extends "fight.rules"\nchange turn order:\n  replace ranked by Wits\n  remove skip when Out\n'
    passes(variant + example(f"set Cy's Wits to 1\nset Cy's Out to yes\ndo Start\n{in_turn('Cy Al Bo')}"))


@pytest.mark.parametrize(
    ("until", "turns"),
    [("Al's Done", 1), ("Al's next Done", 4), ("Cy's next Done", 3), ("next Done", 2), ("Al's next Up", 3)],
)
def test_the_next_turn_is_not_the_one_under_way(until, turns):
    steps = f"""dice show 3, 2, 1
        do Start
        apply Lit to Bo until {until}
        repeat {turns - 1} times: next turn
        expect Bo has Lit
        next turn
        expect Bo has no Lit"""
    passes(FIGHT + example(steps))


def test_a_next_turn_is_saved_in_words():
    write("fight.rules", FIGHT + "action Light for Unit: apply Lit until this Unit's next Done")
    game = game_of("fight.rules", Al={"kind": "Unit"})
    game.do(None, "Start", dice=[1])
    game.do("Al", "Light")
    for lasting in ("until next Done", "until Done"):
        assert yaml.safe_load(game.text)["cast"]["Al"]["effects"] == {"Lit": lasting}
        game = Game(game.text)
        game.next_turn()
    assert "Lit" not in game.text


def test_what_lasts_until_a_turn_ends_with_the_fight():
    steps = """dice show 3, 2, 1
        do Start
        apply Lit to Al until Bo's next Done
        apply Lit to Bo until Up
        apply Lit to Cy until Tick
        do Stop
        expect Al has no Lit and Bo has no Lit and Cy has Lit"""
    passes(FIGHT + example(steps))


@pytest.mark.parametrize("skip", ["not Deployed", "this Unit is a Drone and not Deployed"])
def test_a_turn_order_can_name_the_values_of_a_sub_kind(skip):
    passes(f"""kind Unit:
  Wits: number = 0
kind Drone extends Unit:
  Owner: Unit
  Deployed: yes or no = yes
turn order for Unit:
  ranked by Wits
  straight after Owner
  skip when {skip}
example "x":
  given Al is a Unit with Wits = 1
  given Bo is a Unit with Wits = 2
  given Eye is a Drone with Owner = Bo
  given Wall is a Drone with Owner = Al, Deployed = no
  next turn
  {in_turn("Bo Eye Al Bo").replace(chr(10), chr(10) + "  ")}
""")
