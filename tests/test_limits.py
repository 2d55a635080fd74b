"""Past each limit of docs/limits.md comes a refusal that names it, within a cap on memory and time."""

import subprocess
import sys

import pytest
from helpers import run, write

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


def cap():
    resource.setrlimit(resource.RLIMIT_CPU, (10, 10))
    resource.setrlimit(resource.RLIMIT_DATA, (400 * 2**20, 400 * 2**20))


def refusal(file):
    command = [sys.executable, "-m", "retinue.frontends.cli", "check", file]
    result = subprocess.run(command, capture_output=True, encoding="utf-8", preexec_fn=cap, check=False)
    output = result.stdout + result.stderr
    assert result.returncode in (1, 2) and "Traceback" not in output and len(output) < 20_000
    return output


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
