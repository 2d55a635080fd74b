import shutil

import pytest
from helpers import CASES, mistakes, rules, run, squeezed, starter, value, write
from retinue.docgen import render
from retinue.interpreter import Game, Refused, RetinueError, load_rules, roll_table


@pytest.fixture(autouse=True)
def _the_watch(_in_a_folder_of_its_own):
    shutil.copy(CASES / "watch.rules", "watch.rules")


def varied(text):
    page = squeezed(render(rules(f'ruleset "Mine"\nextends "watch.rules"\n{text}\n'), "markdown").decode()).replace(
        "*", ""
    )
    return Game("rules: test.rules\ncast: {Ada: {kind: Captain, Charisma: 18, Guards: 4}}"), page


@pytest.mark.parametrize(
    ("change", "face", "guards", "printed"),
    [
        ("", 7, 3, "Fail by 1–4 | Lose 1 Guards"),
        ("replace Base DC is 11", 7, 4, "starts from 11"),
        ("replace Captain's Presence is 0", 7, 1, "Presence is 0"),
        ("change table Weather Penalty:\n  replace Clear: 4", 7, 2, "| Clear | 4 |"),
        ("change action Keep Watch:\n  +1", 7, 4, "Add +1"),
        ("change action Keep Watch:\n  replace ask Hot Meal = yes", 7, 4, "with Hot Meal"),
        (
            "change action Keep Watch:\n  replace ask Hot Meal = yes\n  replace -4 when Hot Meal",
            7,
            2,
            "−4 with Hot Meal",
        ),
        ("change action Keep Watch:\n  remove failure", 7, 4, "Fail by 1–4 | No change"),
        ("change action Keep Watch:\n  replace failure: lose 3 Guards", 7, 1, "Fail by 1–4 | Lose 3 Guards"),
        ("change action Keep Watch:\n  success by 2 or more: gain 2 Guards", 10, 6, "Succeed by 2–9 | Gain 2"),
        ("change action Keep Watch:\n  replace roll d8 against 9", 7, 3, "Roll d8 against 9"),
        ("change action Keep Watch:\n  spend 2 Guards", 8, 2, "Cost: 2 Guards"),
        ("change action Keep Watch:\n  replace > New words.", 7, 3, "New words."),
        ("replace action Keep Watch:\n  gain d8 Guards", 1, 5, "Gain d8 Guards"),
    ],
)
def test_a_small_change_moves_both_play_and_page(change, face, guards, printed):
    game, page = varied(change)
    game.do("Ada", "keep watch", dice=[face])
    assert value(game, "Ada", "Guards") == guards
    assert printed in page


def test_costs_requirements_fields_and_actions():
    game, page = varied(
        "change action Close Ranks:\n  replace require Guards is at least 5\n  replace spend 3 Nerve\n"
        "remove Hire\nevery Captain:\n  Medals: number = 2\nchange kind Captain:\n"
        "  remove +1 to AC when Guards is above 0"
    )
    with pytest.raises(Refused, match=r"at least 5 Guards, but Guards is 4\. \[Mine\]"):
        game.do("Ada", "close ranks")
    game.do("Ada", "close ranks", force=True)
    assert [value(game, "Ada", term) for term in ("Nerve", "Medals", "AC")] == [1, 2, 14]
    assert "Hire" not in page
    game, _ = varied("change action Close Ranks:\n  remove require Guards is at least 2\n  remove spend 1 Nerve")
    game.set("Ada", {"Guards": 0})
    assert game.do("Ada", "close ranks").changes


def test_named_paragraphs():
    write("base.rules", 'paragraph "Intro":\n  > Old.\nruling "Ties":\n  > Tied.\n')
    page = render(
        rules('extends "base.rules"\nreplace paragraph "Intro":\n  > New.\nremove ruling "Ties"\n'), "markdown"
    ).decode()
    assert ("New." in page, "Old." in page, "Tied." in page) == (True, False, False)


def test_removing_what_is_in_use_names_its_users():
    told = mistakes('ruleset "Mine"\nextends "watch.rules"\nremove Base DC\nremove Captain\'s Presence\n')
    for user in ("Watch DC still uses", "Full Strength still uses", "Keep Watch still uses"):
        assert user in told


def test_redefining_needs_replace():
    assert 'start this line with "replace"' in mistakes('extends "watch.rules"\nBase DC is 3\n')


def test_explanations_name_the_variant():
    game, _ = varied("replace Captain's Watch DC is 20\nchange action Keep Watch:\n  +1")
    lines = game.do("Ada", "keep watch", dice=[7]).lines()
    assert any("Watch DC: 20 [Mine]" in line for line in lines)
    assert any("+1" in line and "[Mine]" in line for line in lines)


def test_a_clash_is_settled_by_a_third_variant():
    write("a.rules", 'ruleset "A"\nextends "watch.rules"\nreplace Base DC is 1\nremove Hire\n')
    write("b.rules", 'ruleset "B"\nextends "watch.rules"\nreplace Base DC is 2\nchange action Hire:\n  spend 1 Nerve\n')
    both = 'extends "a.rules"\nextends "b.rules"\nreplace Base DC is 3\n'
    assert mistakes(both).count("both change this") == 1
    rules(both + "replace action Hire for Captain:\n  gain 1 Guards\n")
    assert value(Game("rules: test.rules\ncast: {Ada: {kind: Captain}}"), "Ada", "Watch DC") == 3


def test_order_does_not_matter_and_parents_handle_events_first():
    write("a.rules", 'ruleset "A"\nextends "watch.rules"\non Dusk for Captain: set Nights Awake to Nights Awake * 10\n')
    write("b.rules", 'ruleset "B"\nextends "watch.rules"\non Dusk for Captain: gain 5 Nights Awake\n')
    for order in ("a.rules, b.rules", "b.rules, a.rules"):
        game = Game(f"rules: [{order}]\ncast: {{Ada: {{kind: Captain}}}}")
        game.do(None, "dusk")
        assert value(game, "Ada", "Nights Awake") == 15


def test_a_variant_inherits_scenarios_but_not_examples():
    ruleset = rules('extends "watch.rules"\nreplace Base DC is 1\n').rulesets[0]
    assert (list(ruleset.scenarios), list(ruleset.examples)) == (["alongweek"], [])


def test_files_are_found_from_the_file_that_names_them():
    write("deep/one.rules", 'extends "..\\\\watch.rules"\ninclude "two.rules"\n'.replace("\\\\", "\\"))
    write("deep/two.rules", "replace Base DC is 2\n")
    assert value(Game("rules: deep/one.rules\ncast: {Ada: {kind: Captain}}"), "Ada", "Watch DC") == 2
    write("loop.rules", 'extends "test.rules"\n')
    assert "circle" in mistakes('extends "loop.rules"\n')
    assert "another computer" in mistakes('extends "//host/share/x.rules"\n')
    assert "neither a bundled ruleset nor" in mistakes('include "secrets.txt"\n')


def test_changes_stacked_without_extends_are_a_variant():
    write("house.rules", "replace Base DC is 9\n")
    assert (
        value(Game("rules: [leadership, house.rules]\ncast: {Ada: {kind: Leader, Level: 9}}"), "Ada", "Status DC") == 9
    )
    assert [each.title for each in load_rules("leadership,minions,cohorts").rulesets] == [
        load_rules(n).title for n in ("leadership", "minions", "cohorts")
    ]


def test_unrelated_rulesets_keep_their_own_names():
    for title, base in (("One", 1), ("Two", 2)):
        write(
            f"{title}.rules",
            (
                f'ruleset "{title}"\nBase is {base}\nevent Dawn every day\nkind Unit:\n'
                "  Pay: number = 0\non Dawn for Unit: gain Base to Pay\n"
            ),
        )
    game = Game("rules: [One.rules, Two.rules]\ncast: {A: {kind: Unit of One}, B: {kind: Unit of Two}}")
    game.do(None, "dawn")
    assert (value(game, "A", "Pay"), value(game, "B", "Pay"), game.clock) == (1, 2, "1 day")
    with pytest.raises(RetinueError, match="Unit of One"):
        game.add("Unit", "C")


def test_diff():
    shutil.copy(CASES / "harsh-watch.rules", "harsh.rules")
    told = run("diff watch.rules harsh.rules").output
    for expected in (
        "now: Watch DC is 12 + 2 × Nights Awake.",
        "Hire: removed",
        "now: Fail by 5–14: Lose 3 Guards",
        '"A wet second night": It expects',
    ):
        assert expected in told
    assert '"No hiring twice in a week": "Hire" was removed' in told
    assert "The wall holds" not in told
    rules('extends "watch.rules"\nreplace Captain\'s Presence is 1\n')
    told = run("diff watch.rules test.rules").output
    assert "Captain's Nerve, through Captain's Presence" in told
    assert "Captain's Watch DC" not in told
    assert "Nothing differs" in run("diff watch.rules watch.rules").output


def test_an_edited_file_is_never_served_from_the_cache():
    write("house.rules", 'extends "leadership"\nreplace Base DC is 11\n')
    game = starter("leadership")
    game.swap("house.rules")
    assert value(game, "Ada", "Status DC") == 11
    write("house.rules", 'extends "leadership"\nreplace Base DC is 12\n')
    assert value(Game(game.text), "Ada", "Status DC") == 12


LOOT = 'ruleset "T"\ntable Loot:\n  | d6 | Gold | Gems |\n  |---|---|---|\n  | 1-6 | 1 | 0 |\n'


@pytest.mark.parametrize(
    "change",
    [
        "change table Loot by d8:\n  7 to 8: 2, 50",
        "change table Loot:\n  | d8 | Gold | Gems |\n  |---|---|---|\n  | 7-8 | 2 | 50 |",
    ],
)
def test_a_change_gives_a_table_other_dice(change):
    write("base.rules", LOOT)
    variant = rules(f'ruleset "V"\nextends "base.rules"\n{change}')
    assert roll_table(variant, "Loot", dice=[7]).row.cells == (2, 50)


def test_pasted_columns_in_another_order_are_refused():
    write("base.rules", LOOT)
    change = "change table Loot:\n  | d6 | Gems | Gold |\n  |---|---|---|\n  replace | 1-6 | 2 | 50 |"
    assert "are Gold, Gems" in mistakes(f'ruleset "V"\nextends "base.rules"\n{change}')


def test_a_change_gives_an_event_another_time():
    write("base.rules", 'ruleset "T"\nevent Payday every week\n')
    variant = rules('ruleset "V"\nextends "base.rules"\nchange event Payday every 2 days:\n  > Sooner.')
    assert variant.rulesets[0].events["payday"].every == 2 * 24 * 60 * 60
