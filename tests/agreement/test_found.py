"""Disagreements that the hunt has found, each cut down to its cause."""

from textwrap import dedent

import pytest
from agreement.findings import Findings
from agreement.generator import Case, Member, read_line
from agreement.hunt import examine
from agreement.pages import printed
from agreement.sheets import check_replaced_rule
from helpers import game_of, rules, write
from retinue.interpreter import Game, RetinueError, action_odds, scenario_odds


@pytest.mark.parametrize("points", [0, 1])
def test_a_cap_that_loses_its_value_is_an_error_however_full_the_pool(points):
    source = rules(f"""
        ruleset "T"
        kind Hero:
          Share: number = 1
          HP: pool up to 6 / Share rounded down = {points}
        action Split for Hero:
          lose 1 Share
        scenario "Once":
          given Ada is a Hero
          do Split for Ada
          measure Left is Ada's Share
        """)
    game = game_of("test.rules", Ada={"kind": "Hero"})
    for ask in (
        lambda: action_odds(game, "Ada", "Split"),
        lambda: scenario_odds(source, "Once"),
        lambda: game.do("Ada", "Split", dry_run=True),
        lambda: game.do("Ada", "Split"),
    ):
        with pytest.raises(RetinueError, match="divides by 0"):
            ask()


@pytest.mark.parametrize("reported", ["Pals", '"none"'])
def test_an_empty_report_and_none_at_all_are_one_outcome(reported):
    rules(f"""
        ruleset "T"
        kind Hero:
          Pals: list of Hero
        action Call for Hero:
          if d2 is 2:
            report Crowd is {reported}
        """)
    odds = action_odds(game_of("test.rules", Ada={"kind": "Hero"}), "Ada", "Call")
    assert odds.to_json()["measures"]["Crowd"]["outcomes"] == {"none": "1"}


def case_with_a_pair(text, kind="Fighter", effects=()):
    """The line that holds `<this|that>` differs between the two."""
    texts = ('ruleset "T"' + dedent(text)).split("\n")
    lines = [read_line(line + ("#1" if "|" in line else ""), heeds_hints=True) for line in texts]
    cast = Member("Bo", "Fighter", {}, {}), Member("Ada", kind, {}, dict.fromkeys(effects, "for 1 round"))
    return Case(tuple(lines), (), (cast,), "d2", "number", 0)


def assert_printed_differently(case):
    findings = examine(case, ["print"])
    assert findings.disagreements == []
    assert findings.counts["pairs compared in print"] == 1


def test_sheets_and_cards_give_a_modifier_to_a_roll():
    text = """
        kind Fighter:
          HP: pool up to 5
        effect Inspired on Fighter:
          +<1|2> to Attack
        action Act for Fighter:
          roll d4 against 4 as Attack:
            failure: lose 1 HP"""
    assert_printed_differently(case_with_a_pair(text, effects=["Inspired"]))


REPLACED_REACH = """
kind Fighter:
  HP: pool up to 5
  quietly Reach is 0
kind Captain extends Fighter:
  replace Reach is HP - <3|4>
action Act for Captain:
  repeat 2 times:
    roll d4 + Reach against 4:
      failure: lose 1 HP"""


def test_cards_give_what_replaces_a_quiet_rule():
    assert_printed_differently(case_with_a_pair(REPLACED_REACH, "Captain"))


def test_a_sheet_leaves_out_a_quiet_rule_that_its_kind_replaces():
    findings = Findings()
    check_replaced_rule(findings, case_with_a_pair(REPLACED_REACH).rules)
    assert findings.disagreements == []
    assert findings.counts.total() == 1


def test_a_changes_page_gives_a_quiet_procedure_that_is_printed_by_name():
    text = """
        kind Fighter:
          HP: pool up to 9
        quietly procedure Hurt for Fighter:
          lose <1|5> HP
        action Act for Fighter:
          ask Foe: Fighter
          do Hurt for Foe"""
    assert_printed_differently(case_with_a_pair(text))


def test_an_effect_until_its_bearers_own_event_is_saved_one_way():
    rules("""
        ruleset "T"
        kind Hero
        event Dusk
        effect Cover on Hero
        action Duck for Hero:
          apply Cover until this Hero's Dusk
        """)
    game = game_of("test.rules", Ada={"kind": "Hero"})
    game.do("Ada", "Duck")
    assert "Cover: until Dusk" in game.text


@pytest.mark.parametrize("heading", ["when HP falls for Hero", "on Dusk for Hero"])
@pytest.mark.parametrize(("edit", "scars"), [("replace {}: gain 5 Scars", 5), ("remove {}", 0)])
def test_a_variant_edits_all_that_share_a_heading(heading, edit, scars):
    rules(f"""
        ruleset "T"
        kind Hero:
          HP: pool up to 4
          Scars: number = 0
        event Dusk
        {heading}: gain 1 Scars
        {heading}: gain 2 Scars
        action Bleed for Hero:
          lose 1 HP
          do Dusk
        """)
    write("house.rules", f'ruleset "House"\nextends "test.rules"\n{edit.format(heading)}\n')
    game = game_of("house.rules", Ada={"kind": "Hero"})
    game.do("Ada", "Bleed")
    assert game.show("Ada").to_json()["values"]["Scars"] == scars


def test_a_quiet_roll_that_is_taken_back_is_said_not_to_count():
    rules("""
        ruleset "T"
        kind Hero:
          Luck: number = 0
        quietly procedure Gamble for Hero:
          roll d3 against 3:
            failure: require Luck is 1
        action Act for Hero:
          try Gamble
        """)
    game = game_of("test.rules", Ada={"kind": "Hero"})
    assert "None of that counts" in game.do("Ada", "Act", dice=[1]).to_json()["text"]


@pytest.mark.parametrize(
    "step",
    [
        "add Foe to Pals",
        "set Pals to Foe",
        "set Rival to Foe",
        "create a Hero with Rival = Foe",
        "apply Haunted with Ghost = Foe",
        "apply Haunted until Foe's Dusk",
        "do Curse for Foe with Victim = this Hero",
    ],
)
def test_a_retired_member_is_written_nowhere(step):
    rules(f"""
        ruleset "T"
        kind Hero:
          Pals: list of Hero
          Rival: optional Hero
        event Dusk
        effect Haunted on Hero:
          Ghost: optional Hero
          on Dusk: set Rival to source
        procedure Curse for Hero:
          ask Victim: Hero
          apply Haunted to Victim
        action Slay for Hero:
          ask Foe: Hero
          retire Foe
          {step}
        """)
    game = game_of("test.rules", Ada={"kind": "Hero"}, Bo={"kind": "Hero"})
    game.do("Ada", "Slay", {"Foe": "Bo"})
    assert "Bo" not in game.text
    assert Game(game.text).show("Ada").name == "Ada"


def test_a_retired_member_cannot_fill_a_field_that_needs_somebody():
    rules("""
        ruleset "T"
        kind Hero
        kind Squire:
          Master: Hero
        action Slay for Hero:
          ask Foe: Hero
          retire Foe
          create a Squire with Master = Foe
        """)
    game = game_of("test.rules", Ada={"kind": "Hero"}, Bo={"kind": "Hero"})
    with pytest.raises(RetinueError, match="Bo has left the game"):
        game.do("Ada", "Slay", {"Foe": "Bo"})


def test_a_limit_that_follows_the_passing_of_time_is_printed_there():
    text = """
        kind Fighter
        event Bell passes 2 rounds
        action Act for Fighter:
          {}
          {}"""
    steps = ["do Bell", "once per round"]
    pages = [printed(rules(text.format(*order), f"{order[0]}.rules"), "reference") for order in (steps, steps[::-1])]
    assert ["Limit:" in page for page in pages] == [False, True]
    assert "once per round" in pages[0].lower()


def test_a_changes_page_gives_a_tables_new_die():
    rows = ':\n  1 to 2: "Drinks"\n  3 or more: "Hums"'
    rules(f'ruleset "T"\ntable Quirk by d4{rows}')
    variant = rules(f'ruleset "V"\nextends "test.rules"\nreplace table Quirk by d6{rows}', "v.rules")
    assert "| Roll **d4** | Roll **d6** |" in printed(variant, "changes")


def test_cards_give_a_table_whose_every_row_is_taken():
    source = rules("""
        ruleset "T"
        kind Hero:
          Pack: bag of Gear
        table Gear:
          | Gear | Price |
          | Torch | 1 |
          | Rope | 2 |
        action Stock Up for Hero:
          set Pack to every Gear
        """)
    assert "Torch" in printed(source, "cards")


def test_nothing_reacts_to_a_cap_that_a_given_member_lowers():
    source = rules("""
        ruleset "T"
        kind Hero:
          HP: pool up to 4
          Scars: number = 0
          Victim: optional Hero
          -2 to cap of Victim's HP
          when HP falls: gain 1 Scars
        scenario "x":
          given Bo is a Hero
          given Ada is a Hero with Victim = Bo
          measure Marks is 10 * Bo's HP + Bo's Scars
        """)
    assert scenario_odds(source, "x").measures["Marks"].outcomes == {20: 1}
