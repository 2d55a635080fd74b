"""The odds of rules that look at dice, against icepool and against playing every way that the dice can fall."""

from collections import Counter
from fractions import Fraction

import pytest
from helpers import CASES, every_way, rules
from hypothesis import given, settings
from hypothesis import strategies as st
from questions import ICEPOOL, MECHANICS, agree, chances_in, rules_of, weights_in
from retinue.interpreter import Game, action_odds, dice_odds, roll, scenario_odds


@pytest.mark.parametrize(
    ("scenario", "means"),
    [
        ("Wild die", {"Succeeds": 0.8125}),
        ("Best two of a mixed pool", {"Total": 14.682595486}),
        ("Matching sets", {"Width": 2.748689110}),
        ("Six scores", {"Best": 15.661886272, "Total": 73.467592593}),
        ("Cancelling dice", {"Result": 4.701892119}),
        ("Ten against ten", {"Conquers": 0.567592872}),
        ("Symbol dice", {"Clean Win": 0.232366774}),
    ],
)
def test_real_mechanics_are_exact(scenario, means):
    odds = scenario_odds(CASES / "pools.rules", scenario)
    assert odds.exact
    assert {name: round(float(measure.mean), 9) for name, measure in odds.measures.items()} == means


@pytest.mark.parametrize("name", [name for name, each in MECHANICS.items() if not {"slow", "estimated"} & {*each}])
def test_real_mechanics_agree_with_icepool(name):
    mechanic, program = MECHANICS[name], {}
    exec(ICEPOOL + mechanic["icepool"], program)
    odds = scenario_odds(rules(rules_of(mechanic)), "Q")
    assert odds.exact
    ours = {measure: chances_in(weights) for measure, weights in weights_in(odds).items()}
    assert agree(mechanic, ours, {measure: chances_in(die) for measure, die in program["answer"].items()})


def test_a_deal_from_a_deck():
    odds = scenario_odds(CASES / "hirelings.rules", "One deal")
    assert odds.measures["Joker Seen"].chance(True) == Fraction(206, 1431)


LEAVES = ["d3", "2d2", "2d3kh1", "2d2 dropping highest 1", "0d2", "d[0, 2, 2]", "2d2 counting 2", "d2 exploding once"]
LEAVES += ["(2 rolls of d2 + 1)", "(2 rolls of (d2 + 1))", "d2 compounding once", "2d2 treating 1 as 3"]
WORDS = ["keeping highest 2", "keeping lowest 1", "dropping lowest 1", "dropping highest 1", "treating 2 as 0"]
WORDS += ["counting 2 or more", "keeping lowest 2 counting 1"]
READINGS = ["@", "highest die of @", "2nd highest die of @", "2nd lowest die of @", "largest set in @"]
READINGS += ["face of largest set in @"]


@st.composite
def pools(draw):
    first, second = draw(st.sampled_from(LEAVES)), draw(st.sampled_from([*LEAVES, "2"]))
    form = draw(st.sampled_from(["({}, {})", "({}) without ({} + d1)", "({}, d2) without ({}, d1)", "({}, 1) + {}"]))
    pool = form.format(first, second)
    if "+ {}" not in form and draw(st.booleans()):
        pool = f"({pool}) {draw(st.sampled_from(WORDS))}"
    return pool


def played(play):
    outcomes = Counter()
    for value, chance in every_way(play):
        outcomes[value] += chance
    return outcomes


@settings(max_examples=150)
@given(pools(), st.sampled_from(READINGS))
def test_a_formula_has_the_odds_that_it_is_rolled_with(pool, reading):
    text = reading.replace("@", f"({pool})")
    assert dice_odds(text).measures["Total"].outcomes == played(lambda faces: roll(text, dice=faces).total)


def assert_as_played(steps):
    """The steps report Got."""
    lines = "".join(f"  {step}\n" for step in steps)
    rules(
        "table Sign by d3:\n  columns Hit, Edge\n  1: 0, 1\n  2: 1, 0\n  3: 2, -1\n"
        f"kind Hero:\n  Skill: number = 2\naction Act for Hero:\n{lines}"
        'scenario "x":\n  given Al is a Hero\n  do Act for Al\n  measure Found is Got\n'
    )
    game = Game("rules: test.rules\ncast: {Al: {kind: Hero}}")
    expected = played(lambda faces: game.do("Al", "act", dice=faces, dry_run=True).results["Got"])
    in_action, in_scenario = action_odds(game, "Al", "act"), scenario_odds("test.rules", "x")
    assert (in_action.exact, in_scenario.exact) == (True, True)
    assert in_action.measures["Got"].outcomes == in_scenario.measures["Found"].outcomes == expected


@settings(max_examples=60)
@given(
    st.sampled_from(["roll {} as Red", "Red is {}"]),
    pools() | st.sampled_from(LEAVES[:8]),
    st.lists(st.sampled_from([*READINGS, "@ counting 2", "@ counting Skill or more"]), min_size=1, max_size=3),
)
def test_a_named_pool_has_the_odds_that_it_is_played_with(naming, pool, readings):
    got = " + ".join(f"{100**place} * ({each.replace('@', 'Red')})" for place, each in enumerate(readings))
    assert_as_played([naming.format(pool), f"report Got is {got}"])


@pytest.mark.parametrize(
    "steps",
    [
        ["roll (Skill)d3 as Red", "gain 1 Skill", "report Got is highest die of Red"],
        ["roll 2d3 as Red", "repeat 2 times: gain (highest die of Red) Skill", "report Got is Skill"],
        ["roll 2d3 as Red", "if highest die of Red is 3: gain 1 Skill", "report Got is Skill"],
        ["roll 2d3 as Red", "if d2 is 1: gain (lowest die of Red) Skill", "report Got is Skill"],
        ["roll 2d2 as Red", "roll (highest die of Red)d2 as Blue", "report Got is Blue counting 2"],
        ["roll 2d2 as Red", "report Got is 2 rolls of (d2 + highest die of Red)"],
        ["roll 2d3 as Red", "roll 2d3 as Blue", "Left is Red without Blue", "report Got is Left + 10 * Blue"],
        ["roll 2d3 as Red:", "  natural 6: gain 1 Skill", "report Got is 10 * Skill + lowest die of Red"],
        ["roll 3d2 exploding once as Red", "report Got is 10 * (Red counting 2) + (Red counting 1)"],
        ["roll 2d2 + 1 as Red:", "  advantage", "report Got is 10 * Red + lowest die of Red"],
        ["roll highest die of 2d3 + d2:", "  natural 6: gain 1 Skill", "report Got is Skill"],
        ["Rows is 3 rolls on Sign", "report Got is 10 * (total Hit among Rows) + (total Edge among Rows)"],
        ["Rows is 2 rolls on Sign and a roll on Sign", "report Got is number of (Rows whose Hit is 1)"],
        ["Rows is 3 rolls on Sign", "report Got is number of (Rows whose Hit is above total Edge among Rows)"],
        [
            "Rows is 3 rolls on Sign",
            "report Got is 10 * (total Hit among Rows) + (total Edge among (first 1 among Rows))",
        ],
    ],
    ids="; ".join,
)
def test_dice_are_weighed_as_they_are_played(steps):
    assert_as_played(steps)


def test_a_large_exploding_pool_is_exact():
    steps = "  roll 8d10 exploding as Pool\n  measure Net is (Pool counting 8 or more) - (Pool counting 1)"
    odds = scenario_odds(rules(f'scenario "x":\n{steps}'), "x")
    # Each first die leads to 10/9 dice, of which three in ten are hits and one in ten is a 1.
    assert (odds.exact, float(odds.measures["Net"].mean)) == (True, pytest.approx(8 * 10 / 9 * 0.2))
