"""Traits, reactions, turns, recruits, tables, bags, amounts and pools, on the page.

Each wording here is written from the rules that it stands beside.
"""

import re
import textwrap

import pytest
from helpers import CASES, game_of, rules, write
from retinue.docgen import Style, render
from retinue.docgen.changes import diff
from retinue.docgen.odds import bins_of, headline
from retinue.interpreter.model import Unit
from retinue.interpreter.odds import Measure

KEEP = """
ruleset "Keep"
units Money: 1 gp = 10 sp
scale Die: d4, d6, d8
scale Card: Plain, Joker
event Dawn
event Turn Starts
event Turn Ends
event Alarm:
  ask Noise: number = 1
table Gear:
  | Gear  | Price | Note       |
  |-------|-------|------------|
  | Torch | 1 sp  | -2 in wind |
  | Rope  | 25 sp | Long       |
table Loot:
  - {1d6} rats
  - a map of {Place}
table Place:
  - the north
  - the south
every game:
  Treasury: Money = 10 gp
  Fear: pool up to 9
  Night: yes or no = no
  Deck: bag of Card = 5 Plain and 2 Joker
kind Guard:
  HP: pool up to 10
  Wits: number = 1
  Wage: Money = 12 sp
  Weapon: Die = d6
  Pack: bag of Gear
  Boss: optional Guard
  Men is every Guard whose Boss is this Guard
turn order for Guard:
  each turn from Turn Starts until Turn Ends
  ranked by d20 + Wits
effect Shaken on Guard:
  Degree: number = 1
  -Degree to Attack Roll
trait Regeneration for Guard:
  > Wounds close as you watch.
  Rate: number = 2
  on Dawn: gain Rate to HP
  action Surge:
    gain 3 HP
preset Troll is a Guard:
  Regeneration = yes
  Rate = 5
action Attack for Guard:
  roll d20 against 10 as Attack Roll:
    failure: lose 1 HP
on Alarm for Guard: gain Noise to Wits
"""
DOCUMENTS = ["reference", "screen", "cards", "sheet"]


def doing(steps):
    return rules(f"{KEEP}action Act for Guard:\n{textwrap.indent(steps, '  ')}\n")


def cursed(lines):
    return rules(f"{KEEP}effect Cursed on Guard:\n{textwrap.indent(lines, '  ')}\n")


def printed(source, document="reference", **style):
    return render(source, "markdown", document, Style(charts=False, **style)).decode().replace("*", "")


def assert_told_apart(old, new, name):
    assert [document for document in DOCUMENTS if printed(old, document) == printed(new, document)] == []
    assert [each.name for each in diff(old, new, gm=False).differences] == [name]


STEPS = {
    "roll highest of (d8, d6 + 1)": "Roll the higher of d8 and (d6 + 1).",
    "roll lowest of (d8, d6, Wits)": "Roll the lowest of d8, d6 and Wits.",
    "roll (d12, 2d8) keeping highest 2": "Roll a pool of d12 and 2d8, keeping the highest 2.",
    "roll 6 rolls of (4d6 dropping lowest 1)": "Roll 6 totals of (4d6, dropping the lowest).",
    "roll 3d6 exploding on 5 or more": "Roll 3d6, adding another die for each 5 or more.",
    "roll 3d6 exploding once": "Roll 3d6, adding another die for each 6 among the first dice.",
    "roll 3d6 rerolling 1 repeatedly": "Roll 3d6, rerolling any 1 as often as it comes up.",
    "roll 3d6 counting all but 1": "Roll 3d6, counting each face other than 1.",
    "roll 3d6 rerolling duplicates": "Roll 3d6, rerolling any die that matches an earlier die once.",
    "roll 3d6 rerolling duplicates of 5 or more repeatedly keeping highest 2":
        "Roll 3d6, rerolling any 5 or more that matches an earlier die until it differs or no new face is left, "
        "keeping the highest 2.",
    "roll d66 + d(66)": "Roll d66 + d66 (66 sides).",
    "roll Weapon + 1": "Roll your Weapon die + 1.",
    "roll twice the dice of (2d6 + 1)": "Roll twice the dice of (2d6 + 1).",
    "roll 4d6 as Red\ngain 2nd highest die of Red to Wits": "Add the 2nd highest die of Red to Wits.",
    "roll 4d6 as Red\ngain largest set in Red to Wits": "Add the size of the largest matching set in Red to Wits.",
    "roll 2d6 as Red\nroll 2d6 as Blue\nquietly Left is Red without Blue\ngain highest die of Left to Wits":
        "Left is Red, less one matching die for each die of Blue. Add the highest die of Left to Wits.",
    "quietly Most is 2\nroll 5d6 exploding on 5 or more dropping lowest Most":
        "Roll 5d6, adding another die for each 5 or more and dropping the lowest 2.",
    "ask What: Gear\nspend What's Price from Treasury": "Cost: the Price of the What from the Treasury",
    "gain 2d6 gp to Wage": "Add 2d6 gp to Wage.",
    "gain 15 sp * Wits to Treasury": "Add (1 gp 5 sp) × Wits to the Treasury.",
    "set Wage to Wage / 2 rounded down": "Set Wage to Wage ÷ 2, rounded down to whole sp.",
    "if not Night: set Night to yes": "If Night does not apply, Night now applies.",
    "add 3 Torch to Pack": "Add 3 Torch to your Pack.",
    "if Pack is empty: lose 1 HP": "If your Pack is empty, lose 1 HP.",
    "gain number of Rope in Pack to Wits": "Add the number of Rope in your Pack to Wits.",
    "gain total Price among Pack to Wage": "Add the total Price among the items in your Pack to Wage.",
    "draw 2 from Deck as Hand": "Draw 2 at random from the Deck as the Hand.",
    "clear Deck": "The Deck goes back to 5 Plain and 2 Joker.",
    "report Haul is 2 different rolls on Loot": "Haul is 2 different rolls on Loot.",
    "report Scout is random among Men": "Scout is one picked at random from the Men.",
    "retire first among (Men sorted by HP)": "Remove from the game whichever of the Men has the lowest HP.",
    "retire this Guard": "Remove yourself from the game.",
    'create 1d4 Troll named "Grub" with Boss = this Guard':
        "Bring 1d4 new Trolls into the game, each named “Grub”, each with you as the Boss.",
    "quietly Count is number of every Guard\ncreate a Troll\ngain Count to Wits":
        "Count is the number of Guards. Bring a new Troll into the game. Add Count to Wits.",
    "quietly Up is acting Guard\nnext turn\nif Up is this Guard: gain 1 HP":
        "Up is the acting Guard. The turn ends and the next one starts.",
    "require acting Guard is this Guard": "Requires: it is your turn",
    "apply Shaken to Men until this Guard's Turn Starts": "until the start of your next turn.",
    "apply Shaken to Men until Turn Starts": "until the start of their next turn.",
    "apply Shaken until Turn Ends": "You are Shaken until your turn next ends.",
    "spend 1 Fear": "Cost: 1 Fear",
    "gain 2 Fear\nlose 1 Fear": "Add 2 Fear. Remove 1 Fear.",
    "gain (2 if Night otherwise 1) to Weapon": "Move Weapon (2 if Night applies; otherwise 1) steps up.",
    "gain Wits to Weapon": "Move Weapon (Wits, at least 0) steps up.",
    'if Night: say "A critical!"\notherwise: say "They do it."':
        "If Night applies, announce “A critical!”; otherwise, they do it.",
    'say "{Wits}"': "Announce Wits.",
    "ask Foe: Guard\nif Night:\n  gain 1 to Foe's HP\n  lose 1 HP": "the Foe gains 1 HP; then you lose 1 HP.",
    "roll d6 against 4:\n  success:\n    gain 1 HP\n    gain 1 Wits\nlose 2 HP": "add 1 to Wits.\n\nLose 2 HP.",
    "ask Bribe: yes or no\nroll d20:\n  advantage when Bribe": "Roll with advantage if Bribe applies.",
    "try Attack": "Resolve Attack, if that is allowed.",
    "do Alarm with Noise = 3": "Trigger Alarm for everyone, with 3 as the Noise.",
    "apply Shaken to Men until this Guard's Dawn with Degree = 2": "Shaken (Degree 2) until Dawn for you.",
    "roll d20:\n  advantage when Night": "Roll d20. Roll with advantage if Night applies.",
}  # fmt: skip


@pytest.mark.parametrize(("steps", "words"), STEPS.items())
def test_a_step_is_told_in_plain_words(steps, words):
    assert words in printed(doing(steps))


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("roll 4d6 dropping lowest 2", "roll 4d6 keeping lowest 2"),
        ("roll 4d6 rerolling 1", "roll 4d6 rerolling 1 repeatedly"),
        ("roll 4d6 compounding", "roll 4d6 compounding once"),
        ("roll 4d6 exploding", "roll 4d6 exploding on 5 or more"),
        ("roll d66", "roll d(66)"),
        ("roll highest of (d6, d8) + 1", "roll highest of (d6, d8 + 1)"),
        ("roll (2d6, d8) keeping highest 1", "roll (2d6, d8 keeping highest 1)"),
        ("roll 3 rolls of (2d6 + 1)", "roll (3 rolls of 2d6) + 1"),
        ("roll 5d6 as Red\ngain largest set in Red to HP", "roll 5d6 as Red\ngain face of largest set in Red to HP"),
        ("roll d20:\n  advantage", "roll d20:\n  disadvantage"),
        ("gain 5 sp to Wage", "gain 5 gp to Wage"),
        ("report Haul is 2 rolls on Loot", "report Haul is 2 different rolls on Loot"),
        ("retire first among (Men sorted by HP)", "retire first among (Men sorted by HP highest first)"),
        ("for each One in Men sorted by HP: retire One", "for each One in Men sorted by Wits: retire One"),
        ("do Attack", "try Attack"),
        ("ask Noise: number\ndo Alarm", "ask Noise: number\ndo Alarm with Noise = Noise"),
        ("apply Shaken", "apply Shaken with Degree = 3"),
        ("apply Shaken to Men until Dawn", "apply Shaken to Men until this Guard's Dawn"),
        ("create a Guard", "create a Guard with Regeneration = yes"),
    ],
)
def test_steps_that_play_differently_print_differently(first, second):
    assert_told_apart(doing(first), doing(second), "Act")


@pytest.mark.parametrize("document", DOCUMENTS)
@pytest.mark.parametrize(
    ("lines", "words"),
    [
        ("gives Shaken", "You are also Shaken."),
        ("forbids every action", "You can take no action."),
        ("forbids every action except Attack\naction Beg:\n  end Cursed", "You can take no action but Attack or Beg."),
        ("forbids Attack and Surge when HP is 1", "You cannot use Attack or Surge while HP is 1."),
        ("Wits becomes 0 when Night", "Wits become 0 while Night applies."),
        ("cap of HP becomes cap of HP - 1", "The cap on HP becomes that number − 1."),
        ("disadvantage on Attack Roll", "Disadvantage on Attack Roll."),
        ("disadvantage on Attack Roll", "with disadvantage the worse"),
        ("Degree: number = 2\non Dawn: lose 1 Degree", "On Dawn, subtract 1 from Cursed Degree."),
        ("on Alarm: lose Noise from HP", "On Alarm (with the Noise), lose HP equal to the Noise."),
        ("on Dawn:\n  if source is given: gain 1 to source's HP", "the source of Cursed gains 1 HP."),
        ("on Turn Ends: lose 1 HP", "At the end of your turn, lose 1 HP."),
        ("as soon as HP is 10: end Cursed", "As soon as HP is 10, you are no longer Cursed."),
        ("when HP rises by Gain: lose Gain from Wits", "Whenever HP rises by some amount (the Gain), subtract Gain"),
    ],
)  # fmt: skip
def test_what_an_effect_does_is_on_every_document(lines, words, document):
    assert words in printed(cursed(lines), document)


@pytest.mark.parametrize(
    ("first", "second", "name"),
    [
        ("forbids Attack", "forbids every action except Attack", "Cursed"),
        ("Wits becomes 2", "Wits becomes Wits + 2", "Cursed"),
        ("when HP falls: end Cursed", "when HP rises: end Cursed", "Reactions of Cursed"),
        ("on Dawn: lose 1 HP", "on Dawn: lose 2 HP", "Dawn, for Cursed"),
        ("Depth: number = 1", "Depth: number = 2", "Cursed's Depth"),
    ],
)
def test_effects_that_play_differently_print_differently(first, second, name):
    assert_told_apart(cursed(first), cursed(second), name)


@pytest.mark.parametrize(
    ("old", "new", "name"),
    [
        ("ranked by", "ranked each round by", "Taking turns"),
        ("+ Wits\n", "+ Wits\n  straight after Boss\n", "Taking turns"),
        ("+ Wits\n", "+ Wits\n  skip when Shaken\n", "Taking turns"),
        ("Noise: number = 1", "Noise: number = 2", "Alarm"),
        ("gain Rate to HP", "gain Rate to Wits", "Dawn, for Regeneration"),
        ("  Regeneration = yes\n", "", "Troll"),
    ],
)
def test_other_rules_that_play_differently_print_differently(old, new, name):
    before, after = rules(KEEP), rules(KEEP.replace(old, new))
    assert printed(before) != printed(after)
    assert [each.name for each in diff(before, after, gm=False).differences] == [name]
    assert diff(before, rules(KEEP)).differences == []


def test_tables_are_numbered_and_amounts_are_in_their_units():
    page = printed(rules(KEEP))
    rows = ["| d2 | Loot |", "| 1 | 1d6 rats |", "| 2 | a map of (a roll on Place) |", "| Rope | 2 gp 5 sp | Long |"]
    assert [each for each in [*rows, "1 gp = 10 sp.", "Wage (usually 1 gp 2 sp)"] if each not in page] == []
    assert "+Long" not in page


@pytest.mark.parametrize("document", ["cards", "sheet"])
def test_a_table_brings_along_those_that_it_rolls_on(document):
    assert "the south" not in printed(rules(KEEP), document)
    assert "the south" in printed(doing('report Find is "{Loot}"'), document)


def test_a_member_has_only_their_own_traits():
    game = game_of(str(write("keep.rules", KEEP)), Ada={"kind": "Guard"}, Grug={"kind": "Troll"})
    ada, grug = (printed(game, "sheet", only=name) for name in ("Ada", "Grug"))
    of_the_trait = ["Wounds close as you watch.", "Rate 5", "Surge", "On Dawn, gain HP equal to Rate."]
    assert [each for each in of_the_trait if each not in grug] == []
    assert not re.search("Regeneration|Rate|Surge", ada)
    ada_card, grug_card = printed(game, "cards").partition("## Ada")[2].split("## Grug")
    assert "Wounds close" in grug_card and "Wounds close" not in ada_card


def test_a_sheet_leaves_out_a_procedure_that_only_a_trait_leads_to():
    more = "trait Turret for Guard:\n  on Dawn: do Aim\nprocedure Aim for Guard:\n  do Fire\n"
    more += "procedure Fire for Guard:\n  lose 7 HP\n"
    game = game_of(str(write("keep.rules", KEEP + more)), Ada={"kind": "Guard"}, Bo={"kind": "Guard", "Turret": True})
    assert not re.search("Aim|Fire", printed(game, "sheet", only="Ada"))
    assert "Lose 7 HP." in printed(game, "sheet", only="Bo")


@pytest.mark.parametrize("document", ["cards", "sheet"])
def test_a_value_of_no_kind_is_defined_wherever_it_is_named(document):
    more = "Least is 1\ndice Pool[Size] is (Size + Least)d6\naction Act for Guard:\n  roll Pool[Wits]\n"
    assert "Pool for Size is (Size + 1)d6." in printed(rules(KEEP + more), document)


def test_traits_effects_and_turns_stand_under_headings_that_say_whose_they_are():
    more = "kind Archer extends Guard\nkind Cook extends Guard\neffect Hidden on Archer:\n  +1 to Wits\n"
    more += "trait Keen for Archer\ntrait Tall for Archer\nevent Dusk:\n  > It grows dark.\n"
    parts = re.split(r"^### (.*)$", printed(rules(KEEP + more)), flags=re.MULTILINE)
    under = list(zip(parts[1::2], parts[2::2], strict=True))
    expected = {
        "takes one turn a round": "Taking turns · Guard",
        "Shaken (effect)": "Effects · Guard",
        "Hidden (effect)": "Effects · Archer",
        "Keen (trait)": "Traits · Archer",
        "Tall (trait)": "Traits · Archer",
        "It grows dark": "Events",
    }
    assert {words: next(heading for heading, text in under if words in text) for words in expected} == expected


def test_a_leader_who_depends_on_a_condition_is_told_once():
    page = printed(rules(KEEP.replace("+ Wits\n", "+ Wits\n  straight after (Boss if Night otherwise nobody)\n")))
    assert "If Night applies and you have a Boss, do not roll, but go straight after your Boss." in page


def test_a_turn_order_tells_of_a_sub_kinds_leader_and_of_what_its_close_ends():
    text = KEEP.replace("+ Wits\n", "+ Wits\n  straight after Owner\n  from Dawn until Dusk\n")
    page = printed(rules(f"{text}event Dusk\nkind Hound extends Guard:\n  Owner: Guard\n"))
    assert "If you are a Hound, do not roll, but go straight after your Owner." in page
    assert "Whatever lasts until a turn starts or ends is also over at Dusk." in page


def test_the_whole_game_has_a_sheet():
    page = printed(game_of(str(write("keep.rules", KEEP)), Ada={"kind": "Guard"}), "sheet")
    assert "Treasury 10 gp · Deck 5 Plain and 2 Joker" in page.partition("# The whole game")[2]


def test_a_sheet_keeps_the_name_of_what_reactions_and_recruits_change():
    more = "every Guard:\n  Scars: number = 0\n  Crowd is number of every Guard\n  when HP falls: gain 1 Scars\n"
    more += "action Act for Guard:\n  create a Guard\n  roll d6 + Scars + Crowd\n"
    game = game_of(str(write("keep.rules", KEEP + more)), Ada={"kind": "Guard"})
    assert "Roll d6 + Scars + Crowd." in printed(game, "sheet")


def test_a_procedure_does_not_choose_a_member_whom_it_is_always_given():
    more = "procedure Aid for Guard:\n  ask Friend: Guard\n  gain 1 to Friend's HP\naction Act for Guard:\n  do Aid"
    assert "Choose a Friend" in printed(rules(f"{KEEP}{more}\n"))
    assert "Choose a Friend" not in printed(rules(f"{KEEP}{more} with Friend = this Guard\n"))


def test_odds_of_amounts_are_in_their_units():
    units = (Unit("gp", 10, "gp"), Unit("sp", 1, "sp"))
    measure = Measure("Pay", dict.fromkeys(range(51), 1), 51, units=units)
    assert headline(measure) == "2.50 gp"
    assert [label for label, _ in bins_of([measure], 5)][:2] == ["0 gp to 1 gp 6 sp", "1 gp 7 sp to 3 gp 3 sp"]


@pytest.mark.parametrize("format", ["pdf", "html", "markdown", "homebrewery"])
@pytest.mark.parametrize("name", ["skirmish", "hirelings", "pools"])
def test_no_hidden_name_reaches_the_page(read, name, format):
    for document in DOCUMENTS:
        page = read(CASES / f"{name}.rules", format, document).text
        assert name.title() in page or name.upper() in page.upper()
        assert re.findall(r"[a-z]#\d|The Game|Turn order|'s Degree|the the\b", page) == []
