"""Puts the shorthand of virtual tabletops and dice bots into the language's own words.

Each new word has the span of the shorthand that it stands for, so messages quote what was typed. Shorthand that has no
one meaning becomes a single word that no rule takes, and mistakes/dice.py then explains it.
"""

import re
from collections.abc import Sequence
from typing import NamedTuple

from . import dialects, limits
from .dialects import AVRAE, FOUNDRY, ROLL20, ROLLER, UNEQUAL, Known, Option
from .source import Source
from .tokens import Word, split
from .tree import Start

_DICE = re.compile(r"(?<![\w.])(?=[0-9d])(?i:(?P<count>[0-9]*)d(?P<sides>[0-9]+|%|f(?:\.[12](?![0-9]))?))")
_COMMAND = re.compile(r"[/!.](?:r|roll|gr|gmroll)\s", re.IGNORECASE)
# A Fate die with four blanks.
_SPARSE_FATE = "[-1, 0, 0, 0, 0, 1]"
_VALUES = ("TERM", "STRING", "NUMERAL", "THROW")
_DICE_SORTS = ("THROW", "SHORTHAND")
_NOT_CODE = ("STRING", "PROSE", "PASTED", "BULLET", "REPEATED")


class Shorthand(NamedTuple):
    """`readings` are our words for it, by program, and `dice` our words for it without its options.

    Each `@` in those is one of its `parts`, in order. Unless it `is_complete`, it has some other reading too.
    """

    start: int
    end: int
    options: list[Option]
    dice: str
    readings: dict[str, str]
    is_complete: bool
    is_in_any_order: bool = True
    parts: Sequence[Sequence[Word]] = ()

    @property
    def has_another_use(self) -> bool:
        """Whether it could as well be arithmetic, a comparison or a count: `2d6x10`, `1d6!=5`, `2d6>=7`, `2d6cs!=1`."""
        return any(
            (letters == "x" and number and not test)
            or (letters == "!" and test == "=")
            or (letters in ("cs", "cf") and test in UNEQUAL)
            or not letters
            for letters, test, number in self.options
        )

    @property
    def meaning(self) -> str | None:
        meanings = set(self.readings.values())
        is_clear = len(meanings) == 1 and self.is_complete and self.is_in_any_order and not self.has_another_use
        return meanings.pop() if is_clear else None


class Spelt(NamedTuple):
    """`unclear` holds the shorthand that each word of the sort "SHORTHAND" stands for."""

    words: list[Word]
    unclear: dict[Word, Shorthand]


def spell_out(source: Source, words: Sequence[Word], start: Start) -> Spelt:
    return _Speller(source, words).spell(start)


class _Speller:
    def __init__(self, source: Source, words: Sequence[Word]) -> None:
        self.text = source.text
        self.words = words
        self.next = 0
        self.spelt = Spelt([], {})
        # Where each bracket that is still open is, among the words spelt so far.
        self.open: list[int] = []

    def spell(self, start: Start) -> Spelt:
        first, done = self.words[0], self.spelt.words
        command = _COMMAND.match(self.text, first.start, self.words[-1].end)
        if command and start in ("expr", "line") and len(self.words) > 2 and self.words[1].end < command.end():
            self.next = 2
            if start == "line":
                done.append(Word("plain", "roll", first.start, self.words[1].end))
        while self.next < len(self.words):
            word = self.words[self.next]
            if word.among("[") and self.skip_label():
                continue
            if shorthand := self.closed_by(word) if word.among(")", "}") else self.dice_at(word):
                self.add(shorthand)
                continue
            if word.among("(", "{"):
                self.open.append(len(done))
            done.append(word)
            self.next += 1
        return self.spelt

    def add(self, shorthand: Shorthand) -> None:
        done = self.spelt.words
        while done and done[-1].start >= shorthand.start:
            done.pop()
        while self.next < len(self.words) and self.words[self.next].start < shorthand.end:
            self.next += 1
        if shorthand.meaning is None:
            done.append(Word("SHORTHAND", self.text[shorthand.start : shorthand.end], shorthand.start, shorthand.end))
            self.spelt.unclear[done[-1]] = shorthand
            return
        parts = iter(shorthand.parts)
        for word in split(Source("", shorthand.meaning), 0, len(shorthand.meaning)):
            done += next(parts) if word.text == "@" else [word._replace(start=shorthand.start, end=shorthand.end)]

    def skip_label(self) -> bool:
        """As in `1d6[fire]`. The word before it takes in its text."""
        done = self.spelt.words
        rest = self.words[self.next :]
        length = next((place for place, word in enumerate(rest) if word.among("]")), 0)
        if not done or not length:
            return False
        before, is_spelt = done[-1], done[-1] is not self.words[self.next - 1]
        could_be_a_key = any(word.sort in _VALUES for word in rest[:length])
        if not (is_spelt or before.sort in ("THROW", "NUMERAL") or (before.among(")") and not could_be_a_key)):
            return False
        if before.sort != "SHORTHAND":
            done[-1] = before._replace(end=rest[length].end)
        self.next += length + 1
        return True

    def options_from(self, start: int) -> tuple[list[Option], int]:
        """With where they end. There are none unless a word ends there too."""
        touching = self.next
        while touching + 1 < len(self.words) and self.words[touching].end == self.words[touching + 1].start:
            touching += 1
        end = dialects.end_of_options(self.text, start, self.words[touching].end)
        if not any(word.end == end for word in self.words[self.next : touching + 1]):
            return [], start
        return dialects.options_in(self.text[start:end]), end

    def dice_at(self, word: Word) -> Shorthand | None:
        found = None if word.sort in _NOT_CODE else _DICE.match(self.text, word.start, self.words[-1].end)
        if not found:
            return None
        options, end = self.options_from(found.end())
        sides = found["sides"].lower()
        if (word.sort == "THROW" and word.end == end) or not (options or "." in sides):
            return None
        # With one die, `d20>10` is a plain comparison, which has advice of its own.
        is_comparison = len(options) == 1 and not options[0].letters and options[0].test != "<>"
        if found["count"] in ("", "1") and is_comparison and not self.follows_bracket:
            return None
        is_counted = not self.follows_bracket and len(found["count"]) <= limits.DIGITS
        known = Known(int(found["count"] or 1) if is_counted else None, -1 if sides[0] == "f" else 1)
        return _of_plain_dice(word.start, end, options, found["count"], sides, known)

    @property
    def follows_bracket(self) -> bool:
        return self.next > 0 and self.words[self.next - 1].among(")")

    def closed_by(self, bracket: Word) -> Shorthand | None:
        if not self.open:
            return None
        done, at = self.spelt.words, self.open.pop()
        opening, inside = done[at], done[at + 1 :]
        before = done[at - 1] if at else None
        options, end = self.options_from(bracket.end)
        parts = split_at_commas(inside)
        if not all(parts) or opening.text + bracket.text not in ("()", "{}"):
            return None
        if bracket.among("}"):
            opens_a_block = before and (before.sort in _VALUES or before.among(")", ":"))
            return None if opens_a_block or not has_dice(inside) else _of_group(opening.start, end, options, parts)
        if options and before and before.among("d") and options[0].letters:
            return _of_dice(opening.start, end, options, "(@)", Known(lowest_face=1))._replace(parts=[inside])
        if options and options[0].letters[:1] in ("k", "p"):
            return _of_set(opening.start, end, options, parts)
        return None


def split_at_commas(words: Sequence[Word]) -> list[list[Word]]:
    parts: list[list[Word]] = [[]]
    depth = 0
    for word in words:
        depth += word.among("(", "[") - word.among(")", "]")
        if word.among(",") and depth == 0:
            parts.append([])
        else:
            parts[-1].append(word)
    return parts


def has_dice(words: Sequence[Word]) -> bool:
    return any(word.sort in _DICE_SORTS or word.among("d") for word in words)


def _of_plain_dice(start: int, end: int, options: list[Option], count: str, sides: str, known: Known) -> Shorthand:
    die = "d" + {"f": "F", "f.2": "F", "f.1": _SPARSE_FATE}.get(sides, sides)
    dice, is_fate = count + die, sides[0] == "f"
    if options in ([("!p", "", "")], [("!!p", "", "")]) and len(sides) <= limits.DIGITS:
        # Taking 1 from each further die comes to the same as taking 1 from each that explodes.
        top = 1 if is_fate else int(sides.replace("%", "100"))
        reading = f"{dice} exploding treating {top} as {max(0, top - 1)}"
        return Shorthand(start, end, options, dice, {ROLL20: reading}, is_complete=True)
    limited = {option.letters[:2]: option.number for option in options if option.number.isdigit() and not option.test}
    if len(options) == 2 and limited.keys() == {"mi", "ma"} and count:
        reading = f"{count} rolls of ({die} minimum {limited['mi']} maximum {limited['ma']})"
        return Shorthand(start, end, options, dice, {FOUNDRY: reading}, int(limited["mi"]) <= int(limited["ma"]))
    if known.size is not None and (reading := _with_more_dice(options, dice, die, known.size)):
        return Shorthand(start, end, options, dice, {AVRAE: reading}, is_complete=True)
    if known.size is not None and (reading := _limited_to_a_fraction(options, die, known.size)):
        return Shorthand(start, end, options, dice, {ROLLER: reading}, is_complete=False)
    return _of_dice(start, end, options, dice, known)


def _with_more_dice(options: list[Option], dice: str, die: str, count: int) -> str:
    """Avrae's `4d6rol1` rerolls the lowest die, and `4d6rah1` adds a die for the highest."""
    if len(options) < 2 or options[0] not in (("ro", "", ""), ("ra", "", "")):
        return ""
    (letters, test, number), later = options[1], options[2:]
    if letters not in ("l", "h") or test or not number.isdigit():
        return ""
    keeping = dialects.on_avrae(later, Known())
    if keeping is None or any(option.letters[:1] not in ("k", "p") for option in later):
        return ""
    picked = min(int(number), count)
    if options[0].letters == "ra":
        return " ".join([f"({dice}, {min(picked, 1)}{die})", *keeping])
    end = "lowest" if letters == "l" else "highest"
    return " ".join([f"({dice} dropping {end} {picked}, {picked}{die})", *keeping])


def _limited_to_a_fraction(options: list[Option], die: str, count: int) -> str:
    """`6d6min2.5`. A die shows a whole number, so they are counted in tenths or hundredths."""
    if len(options) != 1 or options[0].letters not in ("min", "max") or options[0].test:
        return ""
    whole, _, decimals = options[0].number.partition(".")
    scale = "1" + "0" * len(decimals)
    limit = f"{options[0].letters}imum {whole}{decimals}"
    return f"({count} rolls of ({scale} * {die} {limit}) / {scale})" if decimals else ""


def _of_dice(start: int, end: int, options: list[Option], dice: str, known: Known) -> Shorthand:
    found = dialects.readings(options, known)
    readings = {program: " ".join([dice, *phrases]) for program, phrases in found.phrases.items()}
    return Shorthand(start, end, options, dice, readings, found.is_complete, found.is_in_any_order)


def _of_group(start: int, end: int, options: list[Option], parts: list[list[Word]]) -> Shorthand:
    """`{1d8, 1d6}kh1`, in which each part counts as one die."""
    found = dialects.readings(options, Known(size=len(parts) if len(parts) > 1 else None))
    is_complete = found.is_complete
    readings: dict[str, str] = {}
    for program, phrases in found.phrases.items():
        verbs = {phrase.split()[0] for phrase in phrases}
        # Where there is only one part, some programs look at each die in it.
        looks_inside = (
            len(parts) == 1 and verbs and (program == ROLL20 or (program == ROLLER and "counting" not in verbs))
        )
        pool = _as_one_pool(parts[0])
        if not verbs <= {"keeping", "dropping", "counting"}:
            readings.clear()
            break
        if looks_inside and not pool:
            is_complete = False
        elif program != AVRAE:
            readings[program] = " ".join([pool, *phrases]) if looks_inside else _of_totals(parts, phrases)
    # Other programs keep the fractions that these words round away.
    is_complete = is_complete and not any("rounded" in reading for reading in readings.values())
    return Shorthand(start, end, options, _totals(parts), readings, is_complete, found.is_in_any_order, parts)


def _of_set(start: int, end: int, options: list[Option], parts: list[list[Word]]) -> Shorthand:
    """Avrae's `(2d6, 2d6)kh1`. It is never taken, as our words after such brackets look at each die."""
    phrases = dialects.on_avrae(options, Known())
    readings: dict[str, str] = {}
    keeps_already = len(parts) == 1 and any(word.sort in _DICE_SORTS and "k" in word.text.lower() for word in parts[0])
    is_too_late = keeps_already and any(option.is_by_face for option in options)
    if phrases and not is_too_late and sum(phrase.startswith("keeping") for phrase in phrases) < 2:
        is_one_pool = len(parts) == 1 and not any(word.among("+", "-", "*", "/") for word in parts[0])
        readings[AVRAE] = " ".join(["(@)", *phrases]) if is_one_pool else _of_totals(parts, phrases)
    return Shorthand(start, end, options, _totals(parts), readings, is_complete=False, parts=parts)


def _of_totals(parts: list[list[Word]], phrases: list[str]) -> str:
    if not phrases:
        return "(@)" if len(parts) == 1 else f"({' + '.join('(@)' for _ in parts)})"
    for end, other_end in (("highest", "lowest"), ("lowest", "highest")):
        if len(parts) > 1 and phrases in ([f"keeping {end} 1"], [f"dropping {other_end} {len(parts) - 1}"]):
            return f"{end} of ({', '.join('@' for _ in parts)})"
    return " ".join([_totals(parts), *phrases])


def _totals(parts: list[list[Word]]) -> str:
    """A pool with one die for each part."""
    return f"({', '.join(map(_as_one_die, parts))})"


def has_fractions(words: Sequence[Word]) -> bool:
    divides = any(word.among("/") or (word.sort == "NUMERAL" and "." in word.text) for word in words)
    return divides and not any(word.among("rounded", "floor", "ceil", "round") for word in words)


def _as_one_die(words: Sequence[Word]) -> str:
    if has_fractions(words):
        return "1 roll of ((@) rounded down)" if has_dice(words) else "(@) rounded down"
    if has_dice(words):
        return "1 roll of (@)"
    # A name may stand for several dice.
    return "(@) + 0" if any(word.sort in ("TERM", "STRING") for word in words) else "@"


def _as_one_pool(words: Sequence[Word]) -> str:
    """Nothing, unless they are only dice that are added."""
    dice, signs = words[::2], words[1::2]
    if any(word.sort != "THROW" for word in dice) or not all(sign.among("+") for sign in signs):
        return ""
    listed = ", ".join(word.text for word in dice)
    return listed if len(dice) == 1 else f"({listed})"
