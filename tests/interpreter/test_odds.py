"""Odds against known values, against icepool, and against playing every roll through the ordinary interpreter."""

import csv
import io
import json
import re
from collections import Counter
from fractions import Fraction
from xml.etree import ElementTree

import icepool
import pytest
from helpers import CASES, every_way, game_of, rules, run, starter, write
from hypothesis import given, settings
from hypothesis import strategies as st
from retinue.interpreter import Game, Refused, RetinueError, action_odds, dice_odds, load_rules, roll, scenario_odds


def total(text, **options):
    return dice_odds(text, **options).measures["Total"]


def test_known_dice():
    assert total("4d6kh3").mean == Fraction(15869, 1296)
    assert round(float(total("100d6").chance(350)), 12) == 0.023322606015
    assert round(float(total("20d10kh10").mean), 12) == 78.642857133581
    assert (total("5k3").at_least(20), total("5k3").at_least(25)) == (Fraction(35897, 50000), Fraction(416697, 1000000))
    assert (total("2d8").mean, total("1d8 + 5").mean, total("d8 - 5 minimum 0").mean) == (9, 9.5, 0.75)
    assert (total("3d6").median, total("3d6").at_most(4)) == (10, Fraction(4, 216))


def test_known_scenarios():
    duel = scenario_odds(CASES / "duel.rules", "To the death")
    assert duel.measures["Red Wins"].chance(True) == Fraction(2839322604716052920585185, 5234360309688286033477632)
    left = scenario_odds("leadership", "Six fights", {"Score": 20}).measures["LV Left"]
    assert (left.chance(0), left.chance(7), left.mean) == (
        Fraction(7999453, 12800000),
        Fraction(189, 80000),
        Fraction(56894527, 64000000),
    )
    for dots, dead, chance in ((1, 1, Fraction(1, 2)), (2, 5, Fraction(16, 25)), (3, 10, Fraction(831, 1250))):
        assert scenario_odds("minions", "Attrition", {"Dots": dots, "Dead": dead}).measures["Passes"].mean == chance
    assert scenario_odds("cohorts", "Functional HP", {"Toughness": 5}).measures["Hits"].mean == Fraction(1832, 243)
    mook = scenario_odds("cohorts", "Functional HP", {"Toughness": 5, "Step Damage": 0}).measures["Hits"]
    assert 15 * mook.mean == 15 * Fraction(9, 8) ** 4
    squad = game_of("minions", Red={"kind": "Trained Soldiers"})
    assert action_odds(squad, "Red", "skill test", {"Stat": "Physical", "TN": 20}).measures["Result"].chance(
        "Succeed"
    ) == Fraction(35897, 50000)


@st.composite
def pools(draw):
    """Some dice, and the same dice in icepool."""
    count, sides = draw(st.integers(0, 6)), draw(st.integers(2, 8))
    faces = draw(
        st.one_of(st.none(), st.lists(st.integers(-3, 6), min_size=2, max_size=5).filter(lambda f: len(set(f)) > 1))
    )
    text, plain = (f"{count}d{faces}", icepool.Die(faces)) if faces else (f"{count}d{sides}", icepool.d(sides))
    die, top = plain, plain.max_outcome()
    if draw(st.booleans()):
        low = draw(st.integers(1, 2))
        text, die = f"{text} rerolling {low} or less", die.map(lambda face: plain if face <= low else face)
    if draw(st.booleans()):
        further = plain.explode([top], depth=1)
        text, die = f"{text} compounding", die.map(lambda face: further + top if face == top else face)
    if draw(st.integers(0, 3)) == 0:
        text, die = f"{text} treating 2 as 7", die.map(lambda face: 7 if face == 2 else face)
    pool = die.pool(count)
    if count and draw(st.booleans()):
        end, kept = draw(st.sampled_from(["highest", "lowest"])), draw(st.integers(1, count))
        text, pool = f"{text} keeping {end} {kept}", getattr(pool, end)(kept)
    if draw(st.integers(0, 2)) == 0:
        side, test = draw(
            st.sampled_from(
                [
                    ("", lambda face: face == 3),
                    (" or more", lambda face: face >= 3),
                    (" or less", lambda face: face <= 3),
                ]
            )
        )
        return f"{text} counting 3{side}", pool.keep_outcomes(test).size() if count else icepool.Die([0])
    return text, pool.sum() if count else icepool.Die([0])


def combined(parts):
    def join(a, b, how):
        text = f"({a[0]}) {how} ({b[0]})"
        return text, {
            "+": a[1] + b[1],
            "-": a[1] - b[1],
            "*": a[1] * b[1],
            "minimum": icepool.highest(a[1], b[1]),
            "maximum": icepool.lowest(a[1], b[1]),
        }[how]

    return st.builds(join, parts, parts, st.sampled_from(["+", "-", "+", "-", "*", "minimum", "maximum"])) | parts.map(
        lambda a: (f"({a[0]}) / 2 rounded down", a[1] // 2)
    )


@settings(max_examples=250)
@given(st.recursive(pools() | st.integers(0, 5).map(lambda n: (str(n), icepool.Die([n]))), combined, max_leaves=3))
def test_dice_agree_with_icepool(case):
    text, die = case
    expected = {value: Fraction(ways, die.denominator()) for value, ways in die.items() if ways}
    assert total(text, depth=2, seconds=60).outcomes == expected


@pytest.mark.parametrize(("count", "sides"), [(40, 6), (300, 2), (25, 20), (60, 3)])
def test_large_sums_agree_with_icepool(count, sides):
    die = count @ icepool.d(sides)
    assert total(f"{count}d{sides}").weights == dict(die.items())


@pytest.mark.parametrize(
    "text",
    [
        "2d3!",
        "2d3!kh2",
        "3d2!kl2",
        "2d3!kh3",
        "2d3!kl3",
        "2d3 rerolling 1 exploding keeping highest 2",
        "2d3 exploding counting 2 or more",
        "(d3)d3",
        "2d(d3)",
    ],
)
def test_dice_that_add_dice_agree_with_playing_them(text):
    played = Counter()
    for result, chance in every_way(lambda faces: roll(text, dice=faces).total, most=13):
        played[result] += chance
    slack = 1 - sum(played.values()) + Fraction(1, 10**9)
    assert slack < 0.02
    outcomes = total(text).outcomes
    assert all(-Fraction(1, 10**9) <= outcomes[value] - played[value] <= slack for value in outcomes)
    assert played.keys() <= outcomes.keys()


FIGHTERS = """
bonus type Luck
event Dawn every day
kind Man:
  Might: number = 1
  Grit: pool up to 2
  HP: pool up to 2 + Grit
  Tally: number = 0
  Axe: dice = d2
  Guard is 2 + Might
  +d2 to Swing when Grit is 2
effect Sore on Man:
  -1 to Might
  -1 to cap of HP
on Dawn for Man: gain 1 HP
procedure Hurt for Man:
  ask Amount: number
  lose Amount from HP
  report Left is HP
procedure Practise for Man:
  roll d2 as Swing
"""
AMOUNTS = st.sampled_from(
    [
        "1",
        "d2",
        "Axe",
        "d2 - d2",
        "Might",
        "Foe's Grit",
        "(d3 minimum 2)",
        "2d2kh1",
        "d2 * Might",
        "(d2 if Foe is Sore)",
        "Tally",
    ]
)
TESTS = st.sampled_from(
    [
        "HP is above 2",
        "Foe is Sore",
        "d2 is 1",
        "Foe's Guard is 3",
        "Tally is 0",
        "(every Man whose HP is below 4) is empty",
    ]
)


@st.composite
def step_lines(draw, depth=1):
    amount = draw(AMOUNTS)
    simple = [
        f"lose {amount} from Foe's HP",
        f"gain {amount} to Tally",
        f"lose {amount} from Grit",
        f"spend {amount} from Grit",
        f"set Might to {amount}",
        "apply Sore to Foe for 1 day",
        "end Sore",
        f"do Hurt for Foe with Amount = {amount}",
        "require HP is above 2",
    ]
    if not depth or draw(st.booleans()):
        return [draw(st.sampled_from(simple))]

    def inside():
        return [f"  {line}" for line in draw(step_lines(depth - 1))]

    def band(name):
        return [f"  {name}:", *(f"  {line}" for line in inside())]

    match draw(st.integers(0, 4)):
        case 0:
            return [f"if {draw(TESTS)}:", *inside(), "otherwise:", *inside()]
        case 1:
            target = draw(st.sampled_from(["against Foe's Guard", "over d2 + 1", "at or under 3"]))
            return [
                f"roll d3 + {amount} {target}:",
                *band("natural 1"),
                *band("failure"),
                "  success: lose margin / 2 rounded up from Foe's HP",
            ]
        case 2:
            return [
                "if 1 is 1:",
                "  roll d3 against 3 as Swing:",
                *(f"  {line}" for line in band("success by 1 or more")),
                draw(st.sampled_from(["  gain Swing to Tally", "  if Swing succeeded: lose 1 HP"])),
            ]
        case 3:
            return [
                "if 1 is 1:",
                "  roll 2d3kh1 as Pool",
                "  lose Pool counting 3 from Foe's HP",
                "  gain Pool to Tally",
            ]
        case _:
            return [f"roll d2 + {amount}:", *band("2 or less"), *band("3 or more")]


def action_text(name, steps):
    return f"action {name} for Man:\n  ask Foe: Man\n" + "".join(f"  {line}\n" for step in steps for line in step)


GAME = "rules: test.rules\ncast: {Al: {kind: Man}, Bo: {kind: Man}}"


@settings(max_examples=60)
@given(st.lists(step_lines(), min_size=1, max_size=2))
def test_actions_agree_with_playing_every_roll(steps):
    rules(FIGHTERS + action_text("Act", steps))
    game = Game(GAME)

    def play(faces):
        try:
            outcome = game.do("Al", "act", {"Foe": "Bo"}, dice=faces, dry_run=True)
        except Refused:
            return {"Refused": True}
        return {f"{change.member}'s {change.term}": change.new for change in outcome.changes}

    ways = list(every_way(play))
    if all("Refused" in found for found, _ in ways):
        with pytest.raises(Refused):
            action_odds(game, "Al", "act", {"Foe": "Bo"})
        return
    measures = action_odds(game, "Al", "act", {"Foe": "Bo"}).measures
    for name, usual in {"Bo's HP": 4, "Al's HP": 4, "Al's Grit": 2, "Al's Tally": 0, "Refused": False}.items():
        expected = Counter()
        for found, chance in ways:
            expected[found.get(name, usual)] += chance
        assert (measures[name].outcomes if name in measures else {usual: 1}) == expected


@settings(max_examples=45)
@given(
    st.lists(step_lines(), min_size=1, max_size=2),
    step_lines(),
    st.sampled_from(["Al's HP", "Bo's HP", "Al's Tally", "Bo's Guard", "Bo's Tally"]),
)
def test_scenarios_agree_with_playing_every_roll(first, second, measure):
    scenario = f"""
scenario "x":
  given Al is a Man
  given Bo is a Man
  try First for Al with Foe = Bo
  if Bo's HP is above 2: try Second for Bo with Foe = Al
  wait 1 day
  try Second for Al with Foe = Bo
  measure Asked is {measure}
"""
    loaded = rules(FIGHTERS + action_text("First", first) + action_text("Second", [second]) + scenario)

    def after(states, who, action, foe, when=lambda _: True):
        following = Counter()
        for text, chance in states.items():

            def play(faces, text=text):
                game = Game(text)
                try:
                    if when(game):
                        game.do(who, action, {"Foe": foe}, dice=faces) if who else game.wait("1 day")
                except Refused:
                    pass
                return game.text

            for result, part in every_way(play):
                following[result] += chance * part
        return following

    states = after({GAME: 1}, "Al", "first", "Bo")
    states = after(states, "Bo", "second", "Al", lambda game: game.show("Bo").values["HP"] > 2)
    expected = Counter()
    for text, chance in after(after(states, None, "", ""), "Al", "second", "Bo").items():
        expected[Game(text).show(measure[:2]).values[measure[5:]]] += chance
    assert scenario_odds(loaded, "x", seconds=60).measures["Asked"].outcomes == expected


def walker(body, measures, start="Place = 2"):
    indented = "".join(f"    {line}\n" for line in body[1:])
    text = (
        "kind Man:\n  Place: pool up to 6\n  Steps: number = 0\n  Noise: number = 0\n"
        f'scenario "x":\n  given Al is a Man with {start}\n  {body[0]}\n{indented}'
    )
    return scenario_odds(rules(text + "".join(f"  measure {line}\n" for line in measures)), "x", seed=1)


def test_loops_with_cycles():
    """The gambler's ruin: from 2 of 6, with even chances, 1/3 to win and 2 x 4 steps on average."""
    body = [
        "repeat until Al's Place is 0 or Al's Place is 6 as Length:",
        "if d2 is 1: gain 1 to Al's Place",
        "otherwise: lose 1 from Al's Place",
    ]
    odds = walker(
        [*body, "gain d100 to Al's Noise", "gain 1 to Al's Steps"],
        ["Wins is (Al's Place is 6)", "Time is Length", "Tally is Al's Steps"],
    )
    assert odds.exact
    assert (odds.measures["Wins"].mean, odds.measures["Time"].mean, odds.measures["Time"].chance(2)) == (
        Fraction(1, 3),
        8,
        Fraction(1, 4),
    )
    assert 0 < odds.measures["Tally"].left_out < Fraction(1, 10**9)
    assert odds.measures["Tally"].chance(4) == odds.measures["Time"].chance(4) == Fraction(3, 16)


def test_a_scenario_that_may_never_end():
    body = [
        "repeat until Al's Place is 6 as Length:",
        "if Al's Place is above 0 and d2 is 1: gain 1 to Al's Place",
        "otherwise: lose 1 from Al's Place",
    ]
    odds = walker(body, ["Done is Al's Place", "Time is Length"])
    assert (odds.endless, odds.measures["Done"].outcomes) == (Fraction(2, 3), {6: Fraction(1, 3)})
    assert "never ends, with a chance of 66.67%" in run("odds test.rules x").output


def test_state_that_no_measure_needs_costs_nothing():
    crowd = "".join(f"  given M{letter} is a Man\n" for letter in "abcdefghijkl")
    blows = "".join(f"    do Suffer for M{letter}\n" for letter in "abcdefghijkl")
    text = (
        "kind Man:\n  HP: pool up to 99\n  Luck: number = 0\naction Suffer for Man:\n"
        f'  lose d6 HP\n  repeat 9 times: gain d20 Luck\nscenario "x":\n{crowd}  repeat 3 times:\n'
        f"{blows}  measure Left is Ma's HP\n"
    )
    odds = scenario_odds(rules(text), "x")
    assert (odds.exact, odds.measures["Left"].mean) == (True, 99 - Fraction(21, 2))


def test_exploding_dice_say_what_is_cut_off():
    odds = dice_odds("10k5 + 3d6!")
    assert 0 < odds.cut_off < Fraction(1, 10**9)
    assert total("d6!", depth=1).outcomes == {
        **dict.fromkeys(range(1, 6), Fraction(1, 6)),
        **dict.fromkeys(range(7, 13), Fraction(1, 36)),
    }
    assert "one roll in a billion" in run("odds 5k3").output


def test_too_large_a_question_is_estimated_and_says_so():
    text = (
        'kind Man:\n  Score: number = 0\nscenario "x":\n  given Men are 9 Men\n'
        "  for each One in Men: set One's Score to d10\n"
        "  measure Best is total Score among (first 1 among Men sorted by Score highest first)\n"
    )
    odds = scenario_odds(rules(text), "x", seconds=0.2, seed=5)
    low, high = odds.measures["Best"].interval(odds.measures["Best"].weights[10])
    assert not odds.exact
    assert low < 1 - 0.9**9 < high
    assert odds.to_json() == scenario_odds(load_rules("test.rules"), "x", seconds=0.2, seed=5).to_json()
    assert isinstance(odds.to_json()["measures"]["Best"]["mean"], float)
    told = run("odds 10000d10000 --seed 1").output
    assert "estimated by simulation" in told
    assert abs(float(re.search(r"mean ~([\d,.]+)", told)[1].replace(",", "")) - 50_005_000) < 40_000


def test_simulation_agrees_with_exact_odds():
    seen = []
    estimate = scenario_odds(CASES / "duel.rules", "To the death", trials=2000, seed=1, progress=seen.append).measures[
        "Red Wins"
    ]
    low, high = estimate.mean_interval
    assert low < 2839322604716052920585185 / 5234360309688286033477632 < high
    assert seen == sorted(seen)
    assert seen[-1] == 1


def test_odds_leave_the_game_alone():
    game = starter("cohorts")
    before = [sheet.to_json() for sheet in game.show_all()]
    odds = action_odds(game, "Spearmen", "attack", {"Targets": "Ogre,Chief"})
    assert odds.measures["Attack Roll against Ogre"].chance("Succeed") == Fraction(11, 20)
    assert [sheet.to_json() for sheet in game.show_all()] == before


def test_sweeps_and_their_formats():
    write("easy.rules", 'ruleset "=Easy"\nextends "minions"\nreplace Attrition Base is 4\n')
    command = "odds minions attrition Dots=1 Dead=1..2 --vs easy.rules"
    assert [line.split() for line in run(command).output.splitlines()[3:5]] == [
        ["1", "50.00%", "60.00%"],
        ["2", "40.00%", "50.00%"],
    ]
    data = json.loads(run(command + " --json").stdout)
    assert [case["measures"]["Passes"]["outcomes"]["yes"] for case in data["cases"] + data["vs"]["cases"]] == [
        "1/2",
        "2/5",
        "3/5",
        "1/2",
    ]
    rows = list(csv.DictReader(io.StringIO(run(command + " --csv").stdout)))
    assert [(row["rules"], row["Dead"], row["fraction"]) for row in rows if row["value"] == "yes"][-1] == (
        "'=Easy",
        "2",
        "1/2",
    )
    run(command + " -o chart.svg")
    assert "60.0%" in "".join(ElementTree.parse("chart.svg").getroot().itertext())
    with pytest.raises(RetinueError, match='Did you mean "Dots"'):
        scenario_odds("minions", "attrition", {"Dotts": 1})


def test_the_json_of_dice():
    data = json.loads(run("odds 4d6kh3 --json").stdout)
    assert (data["exact"], data["measures"]["Total"]["mean"], data["measures"]["Total"]["outcomes"]["3"]) == (
        True,
        "15869/1296",
        "1/1296",
    )


def test_a_sweep_of_a_fixed_value_does_not_try_the_presets_again():
    loaded = rules(
        """
        Most is 5
        kind Hero:
          Might: number = 1
          require Might is at most Most
        preset Giant is a Hero:
          Might = 4
        scenario "Plain":
          given Al is a Hero
          measure Room is Most - Al's Might
        """
    )
    sweep = scenario_odds(loaded, "Plain", {"Most": [2, 3]})
    assert [odds.measures["Room"].mean for odds in sweep.cells.values()] == [1, 2]


def test_exact_odds_are_never_estimated():
    text = 'scenario "x":\n  A is d400\n  B is d400\n  measure Wins is A * B is above A + B'
    source, seen = rules(text), []
    assert not scenario_odds(source, "x", seconds=0.02).exact
    odds = scenario_odds(source, "x", seconds=0.02, exact=True, weighing=seen.append)
    wins = sum(a * b > a + b for a in range(1, 401) for b in range(1, 401))
    assert (odds.exact, odds.measures["Wins"].chance(True)) == (True, Fraction(wins, 400**2))
    assert len(seen) > 2
    assert seen == sorted(seen)


def test_exact_odds_that_cannot_be_had_say_so():
    assert "too many outcomes" in run("odds 10000d10000 --exact", status=1).output
    assert "both exact and from trials" in run("odds d6 --exact --trials 5", status=1).output


def test_like_members_are_weighed_apart():
    text = """
        kind Man:
          HP: pool up to 9
        scenario "x":
          given Men are 60 Men
          Blast is 2d6
          for each One in Men:
            roll d4 against 4:
              failure: lose Blast from One's HP
          measure Fallen is number of Men whose HP is 0
        """
    odds = scenario_odds(rules(text), "x")
    # Ten blasts in 36 are deadly, and then each man falls three times in four.
    assert (odds.exact, odds.measures["Fallen"].chance(60)) == (True, Fraction(10, 36) * Fraction(3, 4) ** 60)
