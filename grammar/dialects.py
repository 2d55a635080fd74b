"""What other programs mean by the letters after dice, as in `4d6ro1dl1`, in the language's own words."""

import operator
import re
from collections.abc import Callable, Sequence
from itertools import groupby, takewhile
from typing import NamedTuple

ROLL20, FOUNDRY, AVRAE, ROLLER = PROGRAMS = ("Roll20", "Foundry", "Avrae", "RPG Dice Roller")
_TEST = r"!=|<>|[<>]=?|="
_NUMBER = r"(?:(?:(?<=[<>=])|(?<=min)|(?<=max))-)?[0-9]{1,30}(?:\.[0-9]+)?"
_LETTERS = r"!!?p?|m[ai][xn]?|[kdp][hl]?|r[roa]?|xo?|c[sf]|s[ad]?|uo?|[a-z]"
_OPTION = re.compile(rf"(?=[a-z!<>=])(?P<letters>{_LETTERS})?(?P<test>{_TEST})?(?P<number>{_NUMBER})?", re.I | re.A)
# The steps that a die goes through, in the language's order.
_STEPS = ("rerolling", "exploding", "treating", "keeping", "counting")
UNEQUAL = ("!=", "<>")
_COMPARE: dict[str, Callable[[int, int], bool]] = {
    "=": operator.eq, "!=": operator.ne, "<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge,
}  # fmt: skip
# Past so many faces, "treating" each of them is too long to be of use.
_MOST_FACES = 20
_BY_END = {
    "k": "keeping highest",
    "kh": "keeping highest",
    "kl": "keeping lowest",
    "d": "dropping lowest",
    "dl": "dropping lowest",
    "dh": "dropping highest",
    "pl": "dropping lowest",
    "ph": "dropping highest",
}
_LIMITS = {"mi": "or less", "min": "or less", "ma": "or more", "max": "or more"}
# For the letters that are followed by faces: the words for them in each program that has them. `@` is the faces.
# An empty text is for letters that only change how the dice are shown.
_BY_FACE: dict[str, dict[str, str]] = {
    "r": {ROLL20: "rerolling @ repeatedly", FOUNDRY: "rerolling @", ROLLER: "rerolling @ repeatedly"},
    "ro": dict.fromkeys((ROLL20, AVRAE, ROLLER), "rerolling @"),
    "rr": dict.fromkeys((FOUNDRY, AVRAE), "rerolling @ repeatedly"),
    "u": {ROLLER: "rerolling duplicates of @ repeatedly"},
    "uo": {ROLLER: "rerolling duplicates of @"},
    "!": dict.fromkeys((ROLL20, ROLLER), "exploding on @"),
    "!!": dict.fromkeys((ROLL20, ROLLER), "compounding on @"),
    "x": {FOUNDRY: "exploding on @"},
    "xo": {FOUNDRY: "exploding once on @"},
    "e": {AVRAE: "exploding on @"},
    "": dict.fromkeys((ROLL20, ROLLER), "counting @"),
    "cs": {ROLL20: "", FOUNDRY: "counting @", ROLLER: ""},
    "cf": {ROLL20: "", FOUNDRY: "counting @", ROLLER: ""},
}


class Option(NamedTuple):
    """Such as `ro<3`. Any part may be empty."""

    letters: str
    test: str
    number: str

    @property
    def is_by_face(self) -> bool:
        """Whether Avrae keeps or drops the dice that show some faces, as with `k3` and `p<3`."""
        return self.letters in ("k", "p") and self.test in ("", "<", ">") and self.number.isdigit()


class Known(NamedTuple):
    """What the text shows of some dice."""

    size: int | None = None
    lowest_face: int | None = None


class Readings(NamedTuple):
    """Our phrases for some options, by program. Unless it `is_complete`, we have none for some program's meaning."""

    phrases: dict[str, list[str]]
    is_complete: bool

    @property
    def is_in_any_order(self) -> bool:
        """Whether programs agree on the result, although each does the steps in an order of its own."""
        return all(map(_is_in_any_order, self.phrases.values()))


def options_in(text: str) -> list[Option]:
    return [Option(*found.groups("")) for found in _OPTION.finditer(text.lower())]


def end_of_options(text: str, start: int, end: int) -> int:
    while (found := _OPTION.match(text, start, end)) and found.end() > start:
        start = found.end()
    return start


def readings(options: Sequence[Option], known: Known) -> Readings:
    meanings = [_meanings(option, known) for option in options]
    if not all(meanings):
        return Readings({}, is_complete=False)
    # Options may come from several programs. Each is then read as the first program that has it does.
    programs = [program for program in PROGRAMS if all(program in meaning for meaning in meanings)]
    programs = programs or [program for program in PROGRAMS if any(program in meaning for meaning in meanings)]
    if any(option.is_by_face and (option.test or option.letters == "p") for option in options):
        programs = [AVRAE]
    found: dict[str, list[str]] = {}
    for program in programs:
        phrases = [meaning.get(program, next(iter(meaning.values()))) for meaning in meanings]
        if program == AVRAE and _selects_as_only_avrae_does(options):
            phrases = on_avrae(options, known)
        elif program == ROLLER:
            phrases = _on_roller(phrases, known)
        if phrases is not None and _can_be_said_together(phrases := [phrase for phrase in phrases if phrase]):
            found[program] = phrases
    return Readings(found, len(found) == len(programs))


def _verb(phrase: str) -> str:
    return phrase.partition(" ")[0].replace("compounding", "exploding")


def _can_be_said_together(phrases: Sequence[str]) -> bool:
    verbs = [_verb(phrase) for phrase in phrases]
    if any("duplicates" in phrase for phrase in phrases) and {"exploding", "treating"} & set(verbs):
        return False
    return all(verbs.count(verb) == 1 for verb in verbs if verb not in ("dropping", "treating"))


def _on_roller(phrases: Sequence[str], known: Known) -> list[str] | None:
    """It rerolls duplicates before it keeps, and each keeping or dropping looks at all the dice."""
    phrases = sorted(phrases, key=lambda phrase: "duplicates" not in phrase)
    by_end = [phrase for phrase in phrases if _verb(phrase) in ("keeping", "dropping")]
    if _is_in_any_order(by_end):
        return phrases
    if known.size is None or any(phrase.startswith("exploding") for phrase in phrases):
        return None
    # Of two that are alike, the later stands.
    counts = {(verb, end): int(number) for verb, end, number in map(str.split, by_end)}
    dropping: list[str] = []
    for end, other_end in (("lowest", "highest"), ("highest", "lowest")):
        dropped = max(counts.get(("dropping", end), 0), known.size - counts.get(("keeping", other_end), known.size))
        dropping += [f"dropping {end} {dropped}"] if dropped else []
    others = [phrase for phrase in phrases if phrase not in by_end]
    return sorted([*others, *dropping], key=lambda phrase: _verb(phrase) == "counting")


def _selects_as_only_avrae_does(options: Sequence[Option]) -> bool:
    """A lone `k3` is taken to keep the highest three, as it does everywhere else."""
    selecting = [option for option in options if option.letters[:1] in ("k", "p")]
    return len(selecting) > 1 or any(option.letters == "p" or option.test for option in selecting)


def on_avrae(options: Sequence[Option], known: Known) -> list[str] | None:
    """A run of `k`s, or of `p`s, selects each die that any of them does."""
    phrases: list[str] = []
    has_kept = has_zeros = False
    for first_letter, group in groupby(options, lambda option: option.letters[:1]):
        run = list(group)
        meanings = [_meanings(option, known).get(AVRAE) for option in run]
        plainly = [meaning for meaning in meanings if meaning is not None]
        if len(plainly) < len(run):
            return None
        if first_letter not in ("k", "p"):
            more = None if has_zeros else plainly
        elif all(option.is_by_face for option in run):
            more = None if has_kept else _treating_as_0(run, known)
            has_zeros = True
        else:
            # The zeros that stand for dropped dice must never be the ones that are picked.
            picks_zeros = has_zeros and ((known.lowest_face or 0) < 1 or any("lowest" in each for each in plainly))
            overlaps = len({option.letters for option in run}) < len(run) or any(option.is_by_face for option in run)
            more = None if picks_zeros or overlaps else plainly
            has_kept = True
        if more is None:
            return None
        phrases += more
    return phrases


def _treating_as_0(run: Sequence[Option], known: Known) -> list[str] | None:
    """Our words for dropping the dice that show some faces, or all but those."""
    keeps, numbers = run[0].letters == "k", [int(option.number) for option in run]
    if keeps and len(run) == 1 and not run[0].test:
        return [f"treating all but {numbers[0]} as 0"]
    if max(numbers) - min(numbers) > _MOST_FACES:
        return None

    def is_dropped(face: int) -> bool:
        return any(selects(option, face, AVRAE) for option in run) != keeps

    # The first of these stands for all the faces below it too, and the last for all those above.
    near = range(min(numbers) - 1, max(numbers) + 2)
    low = list(takewhile(is_dropped, near))
    high = list(takewhile(is_dropped, reversed(near)))
    dropped = [written(face) for face in near if is_dropped(face) and face not in (*low, *high)]
    if low and (known.lowest_face is None or low[-1] >= known.lowest_face):
        dropped.insert(0, f"{written(low[-1])} or less")
    if high:
        dropped.append(f"{written(high[-1])} or more")
    return [f"treating {each} as 0" for each in dropped]


def _is_in_any_order(phrases: Sequence[str]) -> bool:
    steps = [_STEPS.index(_verb(phrase).replace("dropping", "keeping")) for phrase in phrases]
    keeping = _STEPS.index("keeping")
    ends = sorted(phrase.split()[:2] for phrase, step in zip(phrases, steps, strict=True) if step == keeping)
    keeps_once = len(ends) < 2 or ends == [["dropping", "highest"], ["dropping", "lowest"]]
    return keeps_once and steps == sorted(steps) and sum(step < keeping for step in steps) < 2


def _meanings(option: Option, known: Known) -> dict[str, str]:
    letters, test, number = option
    if "." in number or (test and not number):
        return {}
    if letters in _BY_END and not test and (number or letters != "d"):
        programs = {"k": PROGRAMS, "d": (ROLL20, FOUNDRY, ROLLER), "p": (AVRAE,)}[letters[0]]
        return dict.fromkeys(programs, f"{_BY_END[letters]} {number or 1}")
    if option.is_by_face:
        # Its words depend on the options beside it.
        return {AVRAE: ""}
    if letters in _LIMITS and number and not test:
        face = written(int(number))
        return dict.fromkeys(PROGRAMS, f"treating {face} {_LIMITS[letters]} as {face}")
    if letters in ("s", "sa", "sd") and not number:
        return dict.fromkeys(PROGRAMS, "")
    meanings = _BY_FACE.get(letters, {})
    if letters == "cs" and test in (">=", "<="):
        meanings = {FOUNDRY: meanings[FOUNDRY]}
    # `ra` adds at most one die to the whole pool.
    if letters == "ra" and number and known.size == 1:
        meanings = {AVRAE: "exploding once on @"}
    if test in UNEQUAL:
        meanings = {program: words for program, words in meanings.items() if program == ROLLER}
    if number:
        return {each: words.replace("@", faces(option, each)) for each, words in meanings.items()}
    if letters in ("cs", "cf", "e"):
        return {}
    lowest = written(known.lowest_face or 1)
    return {each: re.sub(" (on|of) @", "", words).replace("@", lowest) for each, words in meanings.items()}


def test_of(option: Option, program: str) -> str:
    """As arithmetic has it. On Roll20 alone, < and > take in the number itself."""
    if program == ROLL20 and option.test in ("<", ">"):
        return f"{option.test}="
    return option.test.replace("<>", "!=") or "="


def selects(option: Option, face: int, program: str) -> bool:
    return _COMPARE[test_of(option, program)](face, int(option.number))


def faces(option: Option, program: str) -> str:
    test, number = test_of(option, program), int(option.number)
    step = 0 if "=" in test else 1
    if test.startswith(">"):
        return f"{written(number + step)} or more"
    if test.startswith("<"):
        return f"{written(number - step)} or less"
    return f"all but {written(number)}" if test == "!=" else written(number)


def written(face: int) -> str:
    return f"({face})" if face < 0 else str(face)
