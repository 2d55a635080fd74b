"""What the language's constructs mean. Most tests are rule files whose examples hold the expectations."""

from fractions import Fraction

import pytest
from helpers import mistakes, passes, rules, value
from retinue.interpreter import Game, NeedsAnswer, Refused, RetinueError, roll, scenario_odds


@pytest.mark.parametrize(
    ("text", "faces", "total"),
    [
        ("d20", [7], 7),
        ("d%", [100], 100),
        ("4dF", [-1, 0, 1, 1], 1),
        ("(1 + 1)d6 + 2", [3, 4], 9),
        ("2d(2 * 4)", [8, 1], 9),
        ("2d[0, 0, 5]", [5, 0], 5),
        ("4d6kh3", [1, 4, 2, 6], 12),
        ("2d20kl1", [15, 3], 3),
        ("2d6!", [6, 6, 1, 2], 15),
        ("2d6!kh2", [6, 3, 5], 11),
        ("2d6!!kh1", [6, 3, 5], 9),
        ("3d6 rerolling 2 or less", [1, 2, 3, 2, 6], 11),
        ("3d10 treating 10 as 0 keeping highest 1", [10, 2, 4], 4),
        ("4d6 counting 5 or more", [5, 6, 4, 1], 2),
        ("2d6 exploding counting 6", [6, 6, 2, 1], 2),
        ("d4 minimum 3 maximum 3 + 1", [1], 3),
    ],
)
def test_dice(text, faces, total):
    result = roll(text, dice=faces)
    assert (result.total, result.faces) == (total, faces)


@pytest.mark.parametrize(("faces", "cause"), [([7], "cannot show 7"), ([], "Too few"), ([1, 2], "Too many")])
def test_typed_faces_must_fit(faces, cause):
    with pytest.raises(RetinueError, match=cause):
        roll("d6", dice=faces)


def test_a_seed_repeats_and_every_face_comes_up():
    assert roll("20d20", seed=3).faces == roll("20d20", seed=3).faces != roll("20d20", seed=4).faces
    assert set(roll("600d6", seed=1).faces) == {1, 2, 3, 4, 5, 6}


def test_a_large_pool_shows_the_faces_that_its_dice_would_one_at_a_time():
    assert roll("30d7", seed=5).faces == roll(" + ".join(["d7"] * 30), seed=5).faces


def test_pools():
    passes("""
        kind Man:
          Size: number = 7
          Outer: pool up to Size
          Inner: pool up to Outer
          Clock: pool up to 4 = 0
        action Cap First for Man:
          lose 1 Outer
          lose 1 Inner
        action Pool First for Man:
          lose 1 Inner
          lose 1 Outer
        action Pay for Man:
          gain 9 Clock
          spend 8 Inner
        example "trimmed once, in either order":
          given Al is a Man
          given Bo is a Man
          do Cap First for Al
          do Pool First for Bo
          expect Al's Outer is 6 and Al's Inner is 6 and Bo's Outer is 6 and Bo's Inner is 6
        example "a rising cap adds nothing, and a falling one trims":
          given Al is a Man
          set Al's Size to 9
          expect Al's Outer is 7
          set Al's Size to 2
          set Al's Size to 9
          expect Al's Outer is 2 and Al's Inner is 2
        example "a refusal takes back the whole action":
          given Al is a Man
          refuse Pay for Al
          expect Al's Clock is 0 and Al's Inner is 7
        example "bounds":
          given Al is a Man with Outer = 99
          gain 9 to Al's Clock
          lose 99 from Al's Inner
          expect Al's Outer is 7 and Al's Clock is 4 and Al's Inner is 0
    """)


def test_modifiers():
    passes("""
        bonus type Morale
        kind Man:
          AC: number = 10
          Twice: number = 2 * AC
          HP: pool up to 5
          Ward: optional Man
          +1 to Ward's AC
        effect Brave on Man:
          +2 to AC as Morale
          +3 to cap of HP
        effect Bold on Man:
          +4 to AC as Morale
          -1 to AC as Morale
          +d4 to Swing when opponent is Brave
        action Hit for Man:
          ask Foe: Man
          roll d20 as Swing versus Foe
          report Total is Swing
        example "a bonus is never saved into the base":
          given Al is a Man
          apply Brave to Al
          gain 1 to Al's AC
          expect Al's AC is 13 and Al's Twice is 26 and cap of Al's HP is 8 and Al's HP is 5
          gain all Al's HP
          end Brave on Al
          expect Al's AC is 11 and Al's HP is 5
        example "one type counts once each way":
          given Al is a Man
          apply Brave to Al
          apply Bold to Al
          expect Al's AC is 13
        example "reaching another member, and depending on the opponent":
          given Al is a Man
          given Bo is a Man with Ward = Al
          apply Bold to Bo
          dice show 10
          do Hit for Bo with Foe = Al
          expect Total is 10 and Al's AC is 11
          apply Brave to Al
          dice show 10, 3
          do Hit for Bo with Foe = Al
          expect Total is 13
        example "applying again renews":
          given Al is a Man
          apply Brave to Al for 2 rounds
          wait 1 round
          apply Brave to Al for 2 rounds
          wait 1 round
          expect Al is Brave and Al's AC is 12
          wait 1 round
          expect Al has no Brave
    """)


@pytest.mark.parametrize(
    ("comparison", "face", "band"),
    [
        ("against", 10, "won 0"),
        ("against", 9, "lost 1"),
        ("over", 10, "lost 0"),
        ("over", 11, "won 1"),
        ("under", 10, "lost 0"),
        ("at or under", 10, "won 0"),
        ("at or under", 7, "won 3"),
        ("against", 14, "won 4"),
        ("against", 15, "well"),
        ("against", 19, "superbly"),
        ("against", 20, "natural"),
        ("under", 20, "natural"),
    ],
)
def test_one_band_runs(comparison, face, band):
    rules(f"""
        kind Man
        action Try for Man:
          roll d20 {comparison} 10:
            success by 5 or more: say "well"
            success: say "won {{margin}}"
            natural 20: say "natural"
            success by 8 or more: say "superbly"
            failure: say "lost {{margin}}"
    """)
    outcome = Game("rules: test.rules\ncast: {Al: {kind: Man}}").do("Al", "try", dice=[face])
    assert [note.text for _, note in outcome.trace if type(note).__name__ == "Said"] == [band]


def test_a_named_roll_is_rolled_once_and_a_dice_field_at_each_use():
    passes("""
        kind Man:
          Axe: dice = d8
        action Swing for Man:
          roll 2d6 keeping highest 1 as Luck
          report Doubled is Luck + Luck
          report Sixes is Luck counting 6
          report Chops is Axe + Axe
        example "x":
          given Al is a Man
          dice show 6, 6, 1, 8
          do Swing for Al
          expect Doubled is 12 and Sixes is 2 and Chops is 9
    """)
    with pytest.raises(RetinueError, match="total is not enough"):
        Game("rules: test.rules\ncast: {Al: {kind: Man}}").do("Al", "swing", totals=[6])


def test_time_and_events():
    passes("""
        a round lasts 10 seconds
        a turn lasts 10 minutes
        event Dawn every day
        event Peace passes 1 round
        kind Man:
          Level: number = 1
          Script: number = 0
        kind Elf extends Man
        effect Lit on Man
        on Dawn for Elf: set Script to Script * 10 + 2
        on Dawn for Man: set Script to Script * 10 + 1
        action Pray for Man:
          takes 1 week
          once per Dawn
        action Train for Man:
          once per Level gained
        action Nap for Man:
          once per 2 turns
        example "each day crossed, kind before sub-kind":
          given Al is an Elf
          wait 47 hours
          expect Al's Script is 12
          wait 1 hour
          expect Al's Script is 1212
        example "calling it moves the clock to the next":
          given Al is a Man
          wait 23 hours
          apply Lit to Al for 2 hours
          do Dawn
          expect Al's Script is 1 and Al is Lit
          wait 1 hour
          expect Al's Script is 1 and Al has no Lit
        example "one member only":
          given Al is a Man
          given Bo is a Man
          apply Lit to every Man for 1 round
          do Dawn for Bo
          expect Al's Script is 0 and Bo's Script is 1 and Al is Lit and Bo has no Lit
          do Peace
          expect Al has no Lit
        example "once per":
          given Al is a Man
          do Pray for Al
          refuse Pray for Al
          do Dawn
          do Pray for Al
          refuse Train for Al
          set Al's Level to 3
          do Train for Al
          do Train for Al
          refuse Train for Al
          do Nap for Al
          wait 119 rounds
          refuse Nap for Al
          wait 1 round
          do Nap for Al
    """)


def test_scales_and_lists_of_their_names():
    passes("""
        scale Harm: Fine, Hurt, Dead
        scale Trait: Loyal, Wild, Hurt
        kind Man:
          Harm: Harm = Fine
          Hurt: number = 4
          Traits: list of Trait
        example "x":
          given Al is a Man with Traits = Loyal and Wild
          gain 1 to Al's Harm
          expect Al's Harm is Hurt or Dead
          expect Al's Hurt is 4 and Al's Harm + 5 is Dead and Al's Harm - Fine is 1
          lose 1 - 3 from Al's Harm
          expect Al's Harm is Hurt
          drop Wild from Al's Traits
          add Loyal to Al's Traits
          expect number of Al's Traits is 1 and Al's Traits include Loyal
    """)


def test_a_sub_kind_replaces_what_it_inherits():
    passes("""
        event Bell
        kind Man:
          Pay: number = 0
          Rate is 1
        kind Lord extends Man:
          replace Rate is 5
        action Earn for Man: gain Rate to Pay
        action Work for Man: do Earn
        replace action Earn for Lord: gain 2 * Rate to Pay
        on Bell for Man: gain 100 Pay
        replace on Bell for Lord: gain 1000 Pay
        example "x":
          given Al is a Man
          given Bo is a Lord
          for each One in every Man: do Work for One
          do Bell
          expect Al's Pay is 101 and Bo's Pay is 1010
    """)
    assert "must stay" in mistakes("kind A:\n  X: number = 1\nkind B extends A:\n  replace X: yes or no = no\n")


def test_asks():
    rules(
        "kind Man\naction Bet for Man:\n  ask Stake: number from 1 to 5\n"
        "  roll d6 as Luck\n  ask Push: yes or no = no\n  report Won is Stake * Luck + (1 if Push)\n"
    )
    game = Game("rules: test.rules\ncast: {Al: {kind: Man}}")
    with pytest.raises(NeedsAnswer, match="Stake"):
        game.do("Al", "bet")
    with pytest.raises(RetinueError, match="from 1 to 5, not 6"):
        game.do("Al", "bet", {"stake": 6})
    heard = []

    def prompt(ask, so_far):
        heard.append((ask.name, any("d6 showing 4" in line for line in so_far)))
        return {"Stake": "2", "Push": "yes"}[ask.name]

    assert game.do("Al", "bet", dice=[4], prompt=prompt).results["Won"] == 9
    assert heard == [("Stake", False), ("Push", True)]


def test_a_default_stays_live_until_it_is_given_a_value():
    rules(
        "kind Man:\n  Level: number = 1\n  Pay: number = 2 * Level\naction Quit for Man:\n  require Pay is above 99\n"
    )
    game = Game("rules: test.rules\ncast: {Al: {kind: Man}}")
    game.set("Al", {"Level": 4})
    assert value(game, "Al", "Pay") == 8
    game.set("Al", {"Pay": 8})
    game.set("Al", {"Level": 5})
    assert value(game, "Al", "Pay") == 8
    game.set("Al", {"Pay": ""})
    with pytest.raises(Refused, match="Quit requires that Pay is above 99, but Pay is 10"):
        game.do("Al", "quit")


@pytest.mark.parametrize(
    ("one", "several"), [("Hero", "Heroes"), ("Dwarf", "Dwarves"), ("Dwarf", "Dwarfs"), ("Spy", "Spies")]
)
def test_a_kind_may_be_named_in_the_plural(one, several):
    passes(f'kind {one}\nexample "x":\n  given Band are 3 {several}\n  expect number of Band is 3')


@pytest.mark.parametrize(("sixths", "whole"), [(-4, -1), (-3, 0), (2, 0), (3, 1), (9, 2), (15, 3), (20, 3)])
def test_rounding_to_nearest_takes_a_half_up(sixths, whole):
    passes(f'example "x":\n  expect {sixths} / 6 rounded to nearest is {whole}\n')


def test_a_chosen_value_can_be_changed():
    passes("""kind Hero:
  Might: number = 5
  Wits: number = 5
action Age for Hero:
  ask Stat: one of Might, Wits
  lose 1d4 from chosen Stat
action Train for Hero:
  ask Stat: one of Might, Wits
  set chosen Stat to chosen Stat * 2
example "x":
  given Al is a Hero
  dice show 3
  do Age for Al with Stat = Wits
  do Train for Al with Stat = Might
  expect Al's Wits is 2 and Al's Might is 10
""")


def test_a_subtraction_that_looks_like_a_range_is_warned_of():
    (warning,) = rules("kind Crew:\n  Heat: number = 0\n  Hot is Heat is 4-5").warnings
    assert warning.hint == 'Write "from 4 to 5".'


@pytest.mark.parametrize(("target", "twentieths"), [(-5, 19), (11, 10), (30, 1)])
def test_a_natural_band_can_overrule_the_total(target, twentieths):
    text = f"""scenario "s":
  roll d20 against {target} as Attack:
    natural 20 succeeds: Face is 20
    natural 1 fails: Face is 1
  measure Hit is Attack succeeded
  measure Miss is Attack failed
"""
    measures = scenario_odds(rules(text), "s").measures
    assert measures["Hit"].chance(True) == measures["Miss"].chance(False) == Fraction(twentieths, 20)
