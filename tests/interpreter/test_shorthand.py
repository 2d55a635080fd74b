"""What other programs write for dice is read with the same meaning, or refused with our words for it."""

import re
from collections import Counter
from fractions import Fraction
from itertools import product
from pathlib import Path

import pytest
from advice import odds_of_advice, words_for
from helpers import game_of, mistakes, passes, rules
from retinue.grammar import Source
from retinue.grammar.outline import parse_tree
from retinue.interpreter import RetinueError, dice_odds, roll

SECTIONS = Path(__file__).with_name("shorthand.txt").read_text(encoding="utf-8").split("\n== ")[1:]
OF_PEERS = [
    (heading, *line.split("  ->  ")) for heading, *lines in map(str.splitlines, SECTIONS) for line in lines if line
]
AVRAE, ROLLER = "Avrae", "RPG Dice Roller"


def refusal(text):
    with pytest.raises(RetinueError) as caught:
        roll(text)
    (diagnostic,) = caught.value.diagnostics
    return f"{diagnostic.message} {diagnostic.hint}"


@pytest.mark.parametrize(("heading", "text", "expected"), OF_PEERS, ids=[text for _, text, _ in OF_PEERS])
def test_the_expressions_of_other_libraries(heading, text, expected):
    mean, margin = map(float, expected.split(" ± "))
    if heading == "Read":
        ours = dice_odds(text, seed=1).measures["Total"].mean
    else:
        assert refusal(text)
        ours = sum(total * chance for total, chance in odds_of_advice(text, heading)[1].items())
    assert float(ours) == pytest.approx(mean, abs=margin)


def unique_once(faces, is_tested=lambda face: True):
    """Each die has a second face ready, which stands if its first matches an earlier die."""
    standing = []
    for first, second in zip(faces[::2], faces[1::2], strict=True):
        standing.append(second if first in standing and is_tested(first) else first)
    return sum(standing)


def product_of_kept(faces, kept):
    """Of two dice times two more. Of dice that tie, the earlier counts as the lower."""
    places = sorted(range(4), key=faces.__getitem__)[kept]
    return sum(faces[place] for place in places if place < 2) * sum(faces[place] for place in places if place >= 2)


def score(is_success, is_failure):
    return 1 if is_success else -is_failure


# Each has the sides of the dice that are rolled, and the total of their faces by that program's own rules.
# A total of None is rolled again.
BY_THE_RULES = [
    (AVRAE, "3d6k1k2k3", [6] * 3, lambda f: sum(x for x in f if x in (1, 2, 3))),
    (AVRAE, "3d6k2k5", [6] * 3, lambda f: sum(x for x in f if x in (2, 5))),
    (AVRAE, "3d6k>4k<2", [6] * 3, lambda f: sum(x for x in f if x in (1, 5, 6))),
    (AVRAE, "3d6p2p>4", [6] * 3, lambda f: sum(x for x in f if x in (1, 3, 4))),
    (AVRAE, "3d4k2ph1", [4] * 3, lambda f: sum([x for x in f if x == 2][1:])),
    (AVRAE, "(d4 - 2, d4)k>0", [4, 4], lambda f: max(f[0] - 2, 0) + f[1]),
    (AVRAE, "(d4 + d4)k5", [4, 4], lambda f: 5 * (sum(f) == 5)),
    (AVRAE, "((4d4kh3)kl2)kh1", [4] * 4, lambda f: sorted(f)[2]),
    (AVRAE, "3d4kh1kl1", [4] * 3, lambda f: max(f) + min(f)),
    (AVRAE, "3d4rol1", [4] * 4, lambda f: sum(f) - min(f[:3])),
    (AVRAE, "2d4roh1kh1", [4] * 3, lambda f: max(min(f[:2]), f[2])),
    (AVRAE, "2d4ral2", [4] * 3, sum),
    (AVRAE, "1d4ra4", [4] * 2, lambda f: f[0] + f[1] * (f[0] == 4)),
    (AVRAE, "2d4ra4", [4] * 3, lambda f: f[0] + f[1] + f[2] * (4 in f[:2])),
    (AVRAE, "1 + 2 * d6 % d4 * 3", [6, 4], lambda f: 1 + 2 * f[0] % f[1] * 3),
    (AVRAE, "-d6 % 4 - 1", [6], lambda f: -f[0] % 4 - 1),
    (AVRAE, "3d4ro1pl1 % 3", [4] * 6, lambda f: sum(sorted(f[i + 3] if f[i] == 1 else f[i] for i in range(3))[1:]) % 3),
    (AVRAE, "2 * 9 // d4 * 3", [4], lambda f: 2 * 9 // f[0] * 3),
    (ROLLER, "3d4u", [4] * 3, lambda f: sum(f) if len(set(f)) == 3 else None),
    (ROLLER, "3d5kh2u", [5] * 3, lambda f: sum(f) - min(f) if len(set(f)) == 3 else None),
    (ROLLER, "3d2u", [2], lambda f: 1 + 2 + f[0]),
    (ROLLER, "3d3uo", [3] * 6, unique_once),
    (ROLLER, "3d3uo<=2", [3] * 6, lambda f: unique_once(f, lambda face: face <= 2)),
    (ROLLER, "2d3u>2", [3, 3, 2], lambda f: f[0] + (f[2] if f[:2] == (3, 3) else f[1])),
    (ROLLER, "1d6ro!=5", [6, 6], lambda f: 5 if f[0] == 5 else f[1]),
    (ROLLER, "3d4<>2", [4] * 3, lambda f: 3 - f.count(2)),
    (ROLLER, "3d4>2f!=1", [4] * 3, lambda f: sum(score(x > 2, x != 1) for x in f)),
    (ROLLER, "4d4kh3dl2", [4] * 4, lambda f: sum(sorted(f)[2:])),
    (ROLLER, "4d4dh1kl2", [4] * 4, lambda f: sum(sorted(f)[:2])),
    (ROLLER, "2d4max2.5", [4] * 2, lambda f: sum(min(x, Fraction(5, 2)) for x in f)),
    (ROLLER, "{2d4*2d3}d1", [4, 4, 3, 3], lambda f: product_of_kept(f, slice(1, None))),
    (ROLLER, "{2d4*2d3}k2", [4, 4, 3, 3], lambda f: product_of_kept(f, slice(2, None))),
    (ROLLER, "{2d4*2d3}dh1", [4, 4, 3, 3], lambda f: product_of_kept(f, slice(3))),
    (ROLLER, "{2d4*2d3}kl2", [4, 4, 3, 3], lambda f: product_of_kept(f, slice(2))),
    (ROLLER, "{3d4+5}kh2", [4] * 3, lambda f: sum(f) - min(f) + 5),
    (ROLLER, "{d4, d8/2}>2", [4, 8], lambda f: (f[0] > 2) + (f[1] > 4)),
    (ROLLER, "2*{d4, d8/2}>2f<2", [4, 8], lambda f: 2 * (score(f[0] > 2, f[0] < 2) + score(f[1] > 4, f[1] < 4))),
    (ROLLER, "-2d4^2*3", [4, 4], lambda f: -(sum(f) ** 2) * 3),
    (ROLLER, "2**d4 + 1", [4], lambda f: 2 ** f[0] + 1),
    (ROLLER, "abs(d6 - 4) * sign(d3 - 2)", [6, 3], lambda f: abs(f[0] - 4) * (f[1] - 2)),
    (ROLLER, "round(d6 / 4)", [6], lambda f: (f[0] + 2) // 4),
    (ROLLER, "d4 * .5", [4], lambda f: Fraction(f[0], 2)),
]


@pytest.mark.parametrize(("program", "text", "sides", "total"), BY_THE_RULES, ids=[each[1] for each in BY_THE_RULES])
def test_our_words_have_the_same_odds(program, text, sides, total):
    ways = Counter(map(total, product(*(range(1, each + 1) for each in sides))))
    del ways[None]
    assert odds_of_advice(text, program)[1] == {each: Fraction(count, ways.total()) for each, count in ways.items()}


@pytest.mark.parametrize(
    ("text", "mean"),
    [
        # Each die is rolled three times on average, and each roll is worth 2.
        ("2d3!<>2", 12),
        # Each die is rolled four times in three, and all but its first roll lose 1.
        ("2d4!!p<2", 2 * (4 / 3 * 2.5 - 1 / 3)),
    ],
)
def test_the_mean_of_dice_that_explode(text, mean):
    _, chances = odds_of_advice(text, ROLLER)
    assert float(sum(total * chance for total, chance in chances.items())) == pytest.approx(mean, abs=1e-4)


@pytest.mark.parametrize(
    ("text", "faces", "total"), [("d6/4+d6", [6, 3], 4), ("d6/4*2", [3], 1), ("(3/2)d6", [5], 5), ("d(5/2)", [2], 2)]
)
def test_the_advice_to_round_can_be_followed(text, faces, total):
    with pytest.raises(RetinueError) as caught:
        roll(text)
    (found,) = caught.value.diagnostics
    _, words = words_for(found.hint, AVRAE)
    assert roll(text[: found.span.start] + words + text[found.span.end :], dice=faces).total == total


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("2d6!<>7", "explode for ever"),
        ("2d6r!=7", "rerolled for ever"),
        ("101d1000u", "the limit is 100"),
        ("{2d6+1}!", "cannot roll"),
        ("sqrt(4d6)", "in a table"),
        ("2^1d100", "in a table"),
        ("(2 + 1)d10>=7f1", '"roll (2 + 1)d10 as Pool"'),
    ],
)
def test_what_a_refusal_says(text, words):
    assert words in refusal(text)


@pytest.mark.parametrize(
    ("text", "faces", "total"),
    [
        ("4d6dl1", [3, 1, 5, 4], 12),
        ("4D6D1", [3, 1, 5, 4], 12),
        ("5d6dh1dl1", [6, 1, 2, 3, 4], 9),
        ("2d6ro1", [1, 1, 4], 5),
        ("2d6rr<3", [1, 2, 3, 4], 7),
        ("3d10cs>=7", [7, 6, 10], 2),
        ("{1d8!,1d6!}kh1", [7, 6, 3], 9),
        ("{2d6, 1d8, 3}kh2", [1, 1, 5], 8),
        ("{{d4, d4}kl1, d4}kh1 + 1", [3, 4, 2], 4),
        ("1d6xo", [6, 6], 12),
        ("3d6u", [3, 3, 4, 4, 3, 1], 8),
        ("2d6uo", [3, 3, 3], 6),
        ("4d6rol1", [3, 1, 5, 4, 2], 14),
        ("1d6!5", [5, 6], 11),
        ("1d6!p", [6, 6, 2], 12),
        ("(1 + 1)d6ro1", [1, 2, 3], 5),
        ("2d(3 + 3)kh1", [2, 5], 5),
        ("1d6[fire] + 2[Cold iron] + (1d4)[acid]", [3, 1], 6),
        ("/r 1d20 + 5", [10], 15),
        ("/roll 2d20kh1 # to hit", [10, 12], 12),
    ],
)
def test_shorthand_with_one_meaning(text, faces, total):
    assert roll(text, dice=faces).total == total


@pytest.mark.parametrize(
    ("text", "readings"),
    [
        ("2d6r1", ['"2d6 rerolling 1 repeatedly", as on Roll20', '"2d6 rerolling 1", as on Foundry']),
        ("2d6ro<3", ['"2d6 rerolling 3 or less", as on Roll20', '"2d6 rerolling 2 or less", as on Avrae']),
        ("8d10cs>7", ['"8d10", as on Roll20', '"8d10 counting 8 or more", as on Foundry']),
        ("2d6x10", ['"2d6 exploding on 10"', '"2d6 * 10"']),
        ("2d6>=7", ['"2d6 counting 7 or more"', '"1 if 2d6 is at least 7"']),
        ("1d6!=5", ['"1d6 exploding on 5"', '"1 if 1d6 is not 5"']),
        ("{2d6+1d8}kh2", ['"(2d6, 1d8) keeping highest 2", as on Roll20', "as on Foundry"]),
        ("3d6cs>3cf<3", ['"3d6", as on Roll20']),
    ],
)
def test_shorthand_with_several_meanings(text, readings):
    assert [reading for reading in readings if reading not in refusal(text)] == []


def test_shorthand_in_a_rule():
    passes(
        """
        kind Hero:
          Might: number = 0
        action Train for Hero:
          /r {Might + 1d4, 2d6ro1}kh1 as Best
          gain Best + 1d4[bless] to Might
        example "x":
          given Al is a Hero
          dice show 2, 1, 3, 4, 2
          do Train for Al
          expect Al's Might is 9
        """
    )


def test_a_message_quotes_what_was_typed():
    message = mistakes("kind Hero:\n  Blow: dice = 2 + 1d1rr1 + 3")
    assert message.count("^") == len("1d1rr1")
    assert "2:20: error: Every face of this die is rerolled" in message


def test_the_tree_keeps_what_was_typed():
    text = "action Hit for Hero:\n  /r {1d8!,1d6!}kh1 + 4d6dl1[fire]  # why\n"
    tree = parse_tree(Source("", text))
    assert (str(tree), tree.statements[0].children[0].mistakes) == (text, ())


@pytest.mark.parametrize("typed", ["4d6dl1", "1d8[slashing] + 1d6[fire]", "{1d8!,1d6!}kh1"])
def test_a_dice_field_stays_as_typed(typed):
    rules("kind Hero:\n  Spare: dice = d4")
    game = game_of("test.rules", Al={"kind": "Hero"})
    game.set("Al", {"Spare": typed})
    assert typed in game.text
    assert str(game.show("Al").values["Spare"]) == typed


@pytest.mark.parametrize(("typed", "ours"), [("1d20+5 adv", "2d20 keeping highest 1"), ("[[2d6+1]]", '"2d6+1"')])
def test_a_bots_own_forms_get_our_words(typed, ours):
    with pytest.raises(RetinueError, match=re.escape(ours)):
        dice_odds(typed)
