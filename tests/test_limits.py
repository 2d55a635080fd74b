"""Past each limit of docs/limits.md comes a refusal that names it, within a cap on memory and time."""

import json
import re
import subprocess
import sys

import pytest
from helpers import game_of, rules, run, value, write

resource = pytest.importorskip("resource", reason="Windows cannot cap a process's memory")
HERO = "kind Hero:\n  Might: number = 2\n"
GAME = "rules: leadership\ncast:\n"


def term(number):
    return f"Value N{number}"


def doing(steps):
    return f'{HERO}action Act for Hero:\n{steps}\nexample "x":\n  given Al is a Hero\n  do Act for Al\n'


RULES = {
    "5 MB": "# padding\n" * 500_001,
    "1,000 words": "Total is " + " + ".join(["1"] * 100_000),
    "30 levels": doing("\n".join("  " * depth + "if Might is 2:" for depth in range(1, 900)) + " gain 1 Might"),
    "30 cases": "Size is 3\nTotal is:\n" + "".join(f"  {n} if Size is {n}\n" for n in range(5000)) + "  otherwise 0",
    "nested too deeply": "Total is " + "(" * 400 + "1" + ")" * 400,
    "chain of more than 60": "".join(f"{term(n + 1)} is {term(n)} + 1\n" for n in range(80)) + f"{term(0)} is 1",
    "has more than 30 digits": "Total is " + "9" * 100_000,
    "number of more than 30 digits": doing("  repeat 999 times: set Might to Might * Might"),
    "limit is 10,000": doing("  gain 10001d6 Might"),
    "limit is 1,000,000": doing("  gain d1000001 Might"),
    "100,000 characters": f'every Hero:\n  Name: text = "{"a" * 60_000}"\n' + doing('  say "{Name}{Name}"'),
    "1,000,000 steps": doing("  repeat 99999 times:\n    repeat 99999 times: set Might to 2"),
    "400 values": 'scenario "x":\n  vary Size from 1 to 999999999999\n  measure Same is Size',
    "10,000 members": f'{HERO}example "x":\n  given Crowd are 999999999 Heroes\n  expect Crowd is empty',
}
GAMES = {
    "5 MB": GAME + "# padding\n" * 500_001,
    "30 levels": GAME + "  Ada: " + "{a: " * 100_000,
    "10,000 members": GAME + "".join(f"  M{n}: {{kind: Ally}}\n" for n in range(10_001)),
    "aliases": "a0: &a0 [x]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(60)),
}


def chain(first, line, length):
    """Definitions, each made of the one before."""
    return first + "".join(line.format(this=f"V{n + 1}", last=f"V{n}") for n in range(length))


def examples(count, given="given Al is a Hero"):
    return "".join(f'example "e{n}":\n  {given}\n  do Act for Al\n' for n in range(count))


def acting(*steps):
    return f"{HERO}action Act for Hero:\n" + "".join(f"  {step}\n" for step in steps)


SCENARIO = 'scenario "x":\n  given Al is a Hero\n  do Act for Al\n  measure Got is Al\'s Might\n'
CROWD = "given Al is a Hero\n  given Rest are 9999 Heroes"
DOUBLING_DICE = chain("dice V0 is d6\n", "dice {this} is {last} + {last}\n", 40)
NEAR_ENDLESS_DIE = f"d[1{', 2' * 400}] exploding"
SEVEN_DEEP = "".join(" " * depth + "if Might is 2:\n" for depth in range(1, 8)) + " " * 8 + "do {last}\n"
THOUSANDS = "create 9990 Heroes"
TURNS = "event Fight\nevent Starts\nturn order for Hero:\n  from Fight\n  each turn from Starts\n"
DECK = "scale Card: Plain, Joker\nevery Hero:\n  Deck: bag of Card = 2 Plain and Joker\n"
# For each: a command, a small file that is heavy for it, and what the command must say.
HEAVY = {
    "doubling dice": (
        "check",
        DOUBLING_DICE.replace("d6", "0d6") + acting("gain V40 to Might") + examples(1),
        "1,000,000 steps",
    ),
    "doubling dice, weighed": ("odds x", DOUBLING_DICE + acting("gain V40 to Might") + SCENARIO, "200,000 steps"),
    "a deep chain": (
        "odds x",
        chain("procedure V0 for Hero:\n gain d2 Might\n", "procedure {this} for Hero:\n" + SEVEN_DEEP, 50)
        + acting("do V50")
        + SCENARIO,
        "Got: mean",
    ),
    "many long examples": ("check", acting("repeat 400000 times: gain 1 Might") + examples(30), "5,000 steps"),
    "long lists compared": (
        "check",
        acting("A is every Hero", "B is A whose Might is 2", "repeat 400000 times:", "  if A is B: gain 1 Might")
        + examples(1, CROWD),
        "1,000,000 steps",
    ),
    "a total of fractions": (
        "odds x",
        f'{HERO}scenario "x":\n  given Men are 9999 Heroes\n  given Al is a Hero\n  for each One in Men:\n'
        "    gain 1 to Al's Might\n    set One's Might to Al's Might\n"
        f"  measure Got is total 1 / (Might + {10**25}) among Men",
        "30 digits",
    ),
    "a crowd that all roll": (
        "odds x",
        acting("for each One in every Hero: gain d6 to One's Might")
        + f'scenario "x":\n  {CROWD}\n  do Act for Al\n  measure Got is total Might among Rest',
        "estimated",
    ),
    "a mean of fractions": ("odds x", f'scenario "x":\n  measure Got is 1 / (d100000 + {10**20})', "estimated"),
    "a crowd that all watch the crowd": (
        "check",
        "as soon as total Might among every Hero is 0 for Hero: gain 1 Might\n"
        + acting(THOUSANDS, "for each One in every Hero: gain 1 to One's Might")
        + examples(1),
        "1,000,000 steps",
    ),
    "handlers that each tell everyone": (
        "check",
        "event Bell\non Bell for Hero: do Bell\n" + acting("create 11 Heroes", "do Bell") + examples(1),
        "1,000,000 steps",
    ),
    "members who create members": (
        "check",
        "event Bell\non Bell for Hero:\n  create 2 Heroes as Young\n  for each One in Young: do Bell for One\n"
        + acting("do Bell")
        + examples(1),
        "more than 40 handlers",
    ),
    "tables that roll on each other": (
        "odds x",
        "table Ping:\n  - end\n{}table Pong:\n  - end\n{}".format("  - {Pong}{Pong}\n" * 40, "  - {Ping}{Ping}\n" * 40)
        + 'scenario "x":\n  measure Got is a roll on Ping',
        "more than 30 deep",
    ),
    "pools that choose between each other": (
        "odds x",
        'scenario "x":\n  V0 is 2d2\n  W0 is 2d3\n'
        + "".join(
            f"  {new}{n + 1} is {first}{n} if d2 is 1 otherwise {second}{n}\n"
            for n in range(60)
            for new, first, second in ("VVW", "WWV")
        )
        + "  measure Got is highest die of V60",
        "Got",
    ),
    "a doubling bag": ("check", DECK + acting("repeat 99 times: add Deck to Deck") + examples(1), "10,000 things"),
    "dice doubled again and again": (
        "check",
        chain("dice V0 is d6\n", "dice {this} is twice the dice of {last}\n", 50)
        + acting("gain V50 to Might")
        + examples(1),
        "limit is 10,000",
    ),
    "turns that are all skipped": (
        "check",
        f"{TURNS}  skip when Might is 2\n"
        + acting(THOUSANDS, "do Fight", "repeat 99999 times: next turn")
        + examples(1),
        "1,000,000 steps",
    ),
    "turns that pass themselves on": (
        "check",
        f"{TURNS}on Starts for Hero: next turn\n" + acting(THOUSANDS, "do Fight") + examples(1),
        "more than 40 handlers",
    ),
    "a sweep of a fixed value": (
        "odds x Base=1..400",
        "Base is 1\n" + acting(*["roll d20 against Base:", "  success: gain 1 Might"] * 100) + SCENARIO,
        "too much work",
    ),
}


def cap():
    resource.setrlimit(resource.RLIMIT_CPU, (10, 10))
    resource.setrlimit(resource.RLIMIT_DATA, (400 * 2**20, 400 * 2**20))


def capped(*arguments, statuses):
    command = [sys.executable, "-m", "retinue.frontends.cli", *arguments]
    result = subprocess.run(command, capture_output=True, encoding="utf-8", preexec_fn=cap, check=False)
    output = result.stdout + result.stderr
    assert result.returncode in statuses and "Traceback" not in output and len(output) < 20_000
    return output


def refusal(file):
    return capped("check", file, statuses=(1, 2))


@pytest.mark.parametrize("case", HEAVY)
def test_small_but_heavy_rules(case):
    command, text, told = HEAVY[case]
    verb, *rest = command.split()
    assert told in capped(verb, write("heavy.rules", text), *rest, statuses=(0, 1))


def test_explosions_count_as_steps():
    write("dice.rules", acting(f"repeat 10000 times: gain ({NEAR_ENDLESS_DIE}) to Might"))
    game = write("game.yaml", "rules: dice.rules\ncast: {Al: {kind: Hero}}")
    assert "1,000,000 steps" in capped("do", game, "Al", "act", "--seed", "1", statuses=(1,))


def test_the_values_that_an_action_changes_count_as_work():
    slow = chain("V0[X] is X\n", "{this}[X] is {last}[2 * X] - {last}[2 * X + 1]\n", 7)
    write(
        "slow.rules", f"{slow}every Hero:\n  Level: number = 1\n  +V7[Level] to Might\n" + acting("gain d100000 Might")
    )
    game = write("game.yaml", "rules: slow.rules\ncast: {Al: {kind: Hero}}")
    assert "too many ways" in capped("odds", game, "Al", "act", statuses=(1,))


@pytest.mark.parametrize(
    "steps",
    [
        ['repeat 16 times: set Name to "{Name}{Name}"', f"{THOUSANDS} with Name = Name"],
        ["create 2000 Heroes", "All is every Hero", "for each One in All: set One's Pals to All"],
    ],
    ids=["a text", "a list"],
)
def test_one_long_value_given_to_a_crowd_is_not_written_out(steps):
    write("crowd.rules", 'every Hero:\n  Name: text = "a"\n  Pals: list of Hero\n' + acting(*steps))
    game = write("game.yaml", "rules: crowd.rules\ncast: {Al: {kind: Hero}}")
    assert re.search("5 MB|1,000,000 steps", capped("do", game, "Al", "act", statuses=(1, 2)))


def test_a_long_story_is_cut_short_but_the_action_is_done():
    rules(acting("repeat 50000 times: gain 1 Might"))
    game = game_of("test.rules", Al={"kind": "Hero"})
    assert len(str(game.do("Al", "act")).splitlines()) < 10_010
    assert value(game, "Al", "Might") == 50_002


def test_both_sides_of_a_comparison_share_the_work():
    def trials(options):
        data = json.loads(run(f"odds 10000d10000 --json {options}").stdout)
        return data["trials"], data.get("vs", {}).get("trials")

    (alone, _), (first, second) = trials(""), trials("--vs 10000d10000")
    assert alone / 3 < first <= second < 2 * alone / 3


@pytest.mark.parametrize("limit", RULES)
def test_rules(limit):
    assert limit in refusal(write("large.rules", RULES[limit]))


@pytest.mark.parametrize("limit", GAMES)
def test_games(limit):
    assert limit in refusal(write("large.yaml", GAMES[limit]))


def test_a_long_chain_of_variants():
    write("v0.rules", 'ruleset "V0"\nSize is 0')
    for n in range(1, 101):
        write(f"v{n}.rules", f'ruleset "V{n}"\nextends "v{n - 1}.rules"\nreplace Size is {n}')
    run("check v99.rules")
    assert "100 files" in refusal("v100.rules")
