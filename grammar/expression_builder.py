"""Turns the phrases of formulas and texts into syntax nodes."""

import re
from collections.abc import Callable
from dataclasses import replace
from fractions import Fraction
from typing import ClassVar

from . import expressions as e
from . import limits
from .diagnostics import error
from .parser import parse_words
from .source import Source, Span, composed
from .tokens import NOTATION, Word, split
from .tree import Phrase

# What follows "is". It makes a condition, given the whole span and what came before "is".
Predicate = Callable[[Span, e.Expr], e.Expr]

_SLOT = re.compile(r"\\(?P<escaped>[{}])|(?<![{$])\{(?P<value>[\w\"(][^{}\n]*)\}(?!\})|\[\[(?P<link>[^][\n]+)\]\]")
_OPENING_A_SLOT = ("(", "a", "random", "number", "total", "highest", "lowest", "first", "margin")


def parse_expression(span: Span) -> e.Expr:
    """A formula that stands alone. Raises RetinueError if it has a mistake of form."""
    words = split(span.source, span.start, span.end)
    if not words:
        raise error("There is nothing here.", span, "Write a number or dice, such as 2d6 + 1.")
    return ExpressionBuilder(span.source).expression(parse_words(span.source, words, "expr"))


class ExpressionBuilder:
    """Each rule of the grammar is built by the method of its name, from its span and its parts.

    A rule whose parts are the fields of its node, in order, is listed in `DIRECT` instead. Pyright cannot see these
    calls, so tests/grammar/test_builders.py makes every one of them, and holds each to its annotations.
    """

    DIRECT: ClassVar[dict[str, Callable[..., object]]] = {
        "conditional": e.Conditional,
        "not_": e.Not,
        "result": e.State,
        "rounded": e.Rounded,
        "cap": e.Cap,
        "chosen": e.Chosen,
        "possessive": e.Possessive,
        "this": e.This,
        "every": e.Every,
        "aggregate": e.Aggregate,
        "acting": e.Acting,
        "occurrences": e.Occurrences,
        "copies": e.Copies,
        "without": e.Without,
        "doubled": e.Doubled,
    }

    def __init__(self, source: Source) -> None:
        self.source = source

    def expression(self, phrase: Phrase) -> e.Expr:
        built = self.build(phrase)
        assert isinstance(built, e.Expr)
        return built

    def build(self, phrase: Phrase) -> object:
        if self.is_wording(phrase.rule):
            return " ".join(part.text for part in phrase.parts if isinstance(part, Word))
        parts = [self.build(part) if isinstance(part, Phrase) else part for part in phrase.parts]
        return self.builder_of(phrase.rule)(Span(self.source, phrase.start, phrase.end), *parts)

    @staticmethod
    def is_wording(rule: str) -> bool:
        """Whether a rule is just a choice of words, and so becomes their text."""
        return rule.endswith("_word") or rule in ("outcome", "direction", "sign", "side")

    def builder_of(self, rule: str) -> Callable[..., object]:
        return self.DIRECT.get(rule) or getattr(self, rule)

    def several(self, _: Span, *items: object) -> tuple[object, ...]:
        return items

    # Names, numbers and texts

    def name(self, span: Span, word: Word) -> e.Name:
        if word.sort == "TERM":
            return e.Name(span, word.text, False, span)
        if not word.text[1:-1].strip():
            hint = 'For a text that starts empty, write "optional text", with no "=". To empty it again, use "clear".'
            raise error("There is nothing between these quotes.", span, hint)
        return self.text_or_name(span, Span(self.source, span.start + 1, span.end - 1))

    def text_or_name(self, span: Span, inside: Span) -> e.Name:
        """What is in quotes, or in a cell of a pasted table."""
        text = composed(inside.text).strip()
        template = self.template(inside, rolls=True) if "{" in text or "\\}" in text else None
        return e.Name(span, text, True, span, template)

    def die_name(self, span: Span, word: Word) -> e.Name:
        """One place on a scale of dice."""
        return e.Name(span, word.text.lower().replace("df", "dF"), False, span)

    def local(self, span: Span, word: str) -> e.Name:
        return e.Name(span, word, False, span)

    def nobody(self, span: Span) -> e.Constant:
        return e.Constant(span, None)

    def truth(self, span: Span, word: Word) -> e.Constant:
        return e.Constant(span, word.text == "yes")

    def number(self, span: Span, word: Word) -> e.Constant:
        return _number(span, word.text.replace(",", ""))

    def text(self, span: Span, _: Word) -> e.Template:
        return self.quoted_template(span)

    def quoted_template(self, span: Span) -> e.Template:
        return self.template(Span(self.source, span.start + 1, span.end - 1), rolls=True)

    def template(self, span: Span, rolls: bool) -> e.Template:
        """Find the `{Term}`s and `[[Term]]`s in a text, and any `rolls`. Other brackets are just text."""
        text = self.source.text
        parts: list[str | e.Expr] = []
        done = span.start
        for match in _SLOT.finditer(text, span.start, span.end):
            sort = match.lastgroup or ""
            inner = Span(self.source, *match.span(sort))
            if sort == "escaped":
                part = match[sort]
            elif not _is_a_slot(split(self.source, inner.start, inner.end), rolls and sort == "value"):
                continue
            elif sort == "link":
                part = e.Link(inner, parse_expression(inner))
            else:
                part = parse_expression(inner)
            parts += [composed(text[done : match.start()]), part]
            done = match.end()
        return e.Template(span, (*parts, composed(text[done : span.end])))

    # Conditions

    def last_case(self, _: Span, value: e.Expr) -> e.Expr:
        return value

    def either(self, span: Span, *operands: e.Expr) -> e.Logic:
        return e.Logic(span, "or", operands)

    def both(self, span: Span, *operands: e.Expr) -> e.Logic:
        return e.Logic(span, "and", operands)

    def holds(self, span: Span, subject: e.Expr, predicate: Predicate) -> e.Expr:
        return predicate(span, subject)

    def holds_not(self, span: Span, subject: e.Expr, predicate: Predicate) -> e.Not:
        return e.Not(span, predicate(span, subject))

    def compared(self, _: Span, order: e.Order | None, right: e.Expr) -> Predicate:
        return lambda span, left: e.Compare(span, order or "is", left, right)

    def between(self, _: Span, low: e.Expr, high: e.Expr) -> Predicate:
        return lambda span, value: e.Between(span, value, low, high)

    def is_a(self, _: Span, kind: e.Name) -> Predicate:
        return lambda span, subject: e.IsA(span, subject, kind)

    def state(self, _: Span, state: e.StateWord) -> Predicate:
        return lambda span, subject: e.State(span, subject, state)

    def includes(self, span: Span, group: e.Expr, member: e.Expr) -> e.Compare:
        return e.Compare(span, "includes", group, member)

    def has(self, span: Span, member: e.Expr, name: e.Name) -> e.Compare:
        return e.Compare(span, "has", member, name)

    def has_no(self, span: Span, member: e.Expr, name: e.Name) -> e.Not:
        return e.Not(span, self.has(span, member, name))

    # Arithmetic and lists

    def add(self, span: Span, first: e.Expr, *signs_and_terms: str | e.Expr) -> e.Sum:
        terms: list[tuple[int, e.Expr]] = [(1, first)]
        # A first term with a minus before it is already a sum of one.
        if isinstance(first, e.Sum) and len(first.terms) == 1:
            terms = list(first.terms)
        sign = 1
        for part in signs_and_terms:
            if isinstance(part, str):
                sign = -1 if part == "-" else 1
            else:
                terms.append((sign, part))
        return e.Sum(span, tuple(terms))

    def arithmetic(self, span: Span, left: e.Expr, operator: e.Operator, right: e.Expr) -> e.Arithmetic:
        return e.Arithmetic(span, operator, left, right)

    def signed(self, span: Span, sign: str, value: e.Expr) -> e.Expr:
        if isinstance(value, e.Constant) and type(value.value) is int:
            return e.Constant(span, -value.value if sign == "-" else value.value)
        return e.Sum(span, ((-1, value),)) if sign == "-" else value

    def negative(self, span: Span, value: e.Expr) -> e.Expr:
        return self.signed(span, "-", value)

    def count(self, span: Span, group: e.Expr) -> e.Aggregate:
        return e.Aggregate(span, "number", None, group)

    def row_total(self, span: Span, row: e.Expr) -> e.Aggregate:
        return e.Aggregate(span, "total", None, row)

    def filter(self, span: Span, group: e.Expr, condition: e.Expr) -> e.Expr:
        # In `number of Allies whose ...`, it is the allies that are filtered.
        if isinstance(group, e.Aggregate):
            return replace(group, span=span, group=e.Filter(group.group.span.to(span), group.group, condition))
        return e.Filter(span, group, condition)

    def sorted_by(self, span: Span, group: e.Expr, key: e.Expr, first: e.KeptEnd | None) -> e.Expr:
        # In `first among Allies sorted by ...`, it is the allies that are sorted.
        if isinstance(group, e.Aggregate):
            return replace(group, span=span, group=self.sorted_by(group.group.span.to(span), group.group, key, first))
        return e.Sorted(span, group, key, first == "highest")

    def random_among(self, span: Span, group: e.Expr) -> e.Aggregate:
        return e.Aggregate(span, "random", None, group)

    def in_unit(self, _: Span, count: e.Expr, unit: Word) -> tuple[e.Expr, e.Name]:
        written = Span(self.source, unit.start, unit.end)
        return count, e.Name(written, unit.text, False, written)

    def quantity(self, span: Span, count: e.Expr, unit: Word, *smaller: tuple[e.Expr, e.Name]) -> e.Quantity:
        return e.Quantity(span, (self.in_unit(span, count, unit), *smaller))

    def table_rolls(self, span: Span, count: e.Expr, different: str | None, _: str, table: e.Name) -> e.TableRolls:
        return e.TableRolls(span, table, count, different is not None)

    def table_roll(self, span: Span, table: e.Name) -> e.TableRolls:
        return e.TableRolls(span, table, None)

    def lookup(self, span: Span, subject: e.Expr, *keys: e.Expr) -> e.Lookup:
        return e.Lookup(span, subject, keys)

    def brackets(self, span: Span, inner: e.Expr) -> e.Expr:
        return replace(inner, span=span)

    # Dice

    def notation(self, span: Span, word: Word) -> e.Dice:
        parts = NOTATION.fullmatch(word.text.lower())
        assert parts
        if parts["rolled"]:
            count, best = _number(span, parts["rolled"]), _number(span, parts["best"])
            return e.Dice(span, count, e.Constant(span, 10), explode="compounding", keep=("highest", best))
        sides, digits = parts["sides"].replace("%", "100"), 1
        if sides in ("66", "666"):
            sides, digits = "6", len(sides)
        faces = (-1, 0, 1) if sides == "f" else _number(span, sides)
        explode: e.Explosion | None = None
        if parts["explode"]:
            explode = "exploding" if parts["explode"] == "!" else "compounding"
        keep: tuple[e.KeptEnd, e.Expr] | None = None
        if parts["end"] is not None:
            keep = ("lowest" if parts["end"] == "l" else "highest", _number(span, parts["kept"] or "1"))
        return e.Dice(span, _number(span, parts["count"] or "1"), faces, digits, explode=explode, keep=keep)

    def counted_notation(self, span: Span, count: e.Expr, word: Word) -> e.Dice:
        if word.text[0].isdigit():
            raise error("These dice are counted twice.", span, "Write (Level)d6, or (Level) * 2d6.")
        return replace(self.notation(span, word), count=count)

    def sided_dice(self, span: Span, count: e.Expr | None, faces: e.Expr | tuple[e.Expr, ...]) -> e.Dice:
        count = count or e.Constant(span, 1)
        if isinstance(faces, tuple):
            return e.Dice(span, count, tuple(map(whole_number, faces)))
        return e.Dice(span, count, faces)

    def face_test(self, _: Span, face: e.Expr, side: e.Side | None) -> e.FaceTest:
        return e.FaceTest(face, side)

    def all_but(self, _: Span, face: e.Expr) -> e.FaceTest:
        return e.FaceTest(face, "all but")

    def mixed(self, span: Span, *parts: e.Expr) -> e.Mixed:
        return e.Mixed(span, parts)

    def totals_of(self, span: Span, count: e.Expr, _: str, each: e.Expr) -> e.Totals:
        return e.Totals(span, count, each)

    def extreme(self, span: Span, end: e.KeptEnd, values: e.Expr) -> e.Extreme:
        if not isinstance(values, e.Mixed):
            hint = f'Write "{end} of (A, B)", "{end} die of Roll", or "{end} HP among Allies".'
            raise error(f'"{end} of" takes several values in brackets.', span, hint)
        return e.Extreme(span, end, values.parts)

    def ordinal(self, span: Span, word: Word) -> int:
        place = whole_number(_number(span, word.text[:-2]))
        if place == 0:
            raise error("Dice are counted from the 1st.", span)
        return place

    def die_of(self, span: Span, place: int | None, end: e.KeptEnd, pool: e.Expr) -> e.DieOf:
        return e.DieOf(span, pool, end, place or 1)

    def largest_set(self, span: Span, pool: e.Expr) -> e.LargestSet:
        return e.LargestSet(span, pool, wants_face=False)

    def face_of_set(self, span: Span, pool: e.Expr) -> e.LargestSet:
        return e.LargestSet(span, pool, wants_face=True)

    def rerolling(self, span: Span, pool: e.Expr, test: e.FaceTest, often: str | None) -> e.Dice | e.Sifted:
        dice = _sifting(pool)
        _say_once("rerolling", span, dice.reroll)
        return replace(dice, span=span, reroll=test, repeatedly=often == "repeatedly")

    def unique(self, span: Span, dice: e.Expr, test: e.FaceTest | None, often: str | None) -> e.Unique:
        return e.Unique(span, dice, test, often == "repeatedly")

    def exploding(
        self, span: Span, pool: e.Expr, word: e.Explosion, once: str | None, test: e.FaceTest | None
    ) -> e.Dice | e.Sifted:
        dice = _sifting(pool)
        _say_once(word, span, dice.explode)
        return replace(dice, span=span, explode=word, explode_once=once is not None, explode_on=test)

    def treating(self, span: Span, pool: e.Expr, test: e.FaceTest, value: e.Expr) -> e.Dice | e.Sifted:
        dice = _sifting(pool)
        # Faces are treated in turn, and all before any are kept or counted.
        if dice.treat and not (dice.keep or dice.counting):
            dice = e.Sifted(span, dice)
        _say_once("treating", span, dice.treat)
        return replace(dice, span=span, treat=(test, value))

    def keeping(self, span: Span, pool: e.Expr, end: e.KeptEnd, count: e.Expr | None) -> e.Dice | e.Sifted:
        return replace(_yet_to_be_kept(span, pool), span=span, keep=(end, count or e.Constant(span, 1)))

    def dropping(self, span: Span, pool: e.Expr, end: e.KeptEnd, count: e.Expr | None) -> e.Dice | e.Sifted:
        return replace(_yet_to_be_kept(span, pool), span=span, keep=(end, count or e.Constant(span, 1)), dropping=True)

    def counting(self, span: Span, pool: e.Expr, test: e.FaceTest) -> e.Dice | e.Sifted | e.Counted:
        if isinstance(pool, e.Name):
            return e.Counted(span, pool, test)
        dice = _sifting(pool)
        _say_once("counting", span, dice.counting)
        return replace(dice, span=span, counting=test)


def whole_number(written: e.Expr) -> int:
    if not isinstance(written, e.Constant) or not isinstance(written.value, int):
        raise error("This must be a whole number.", written.span)
    return written.value


def _number(span: Span, digits: str) -> e.Constant:
    if len(digits) > limits.DIGITS:
        raise error(f"This number has more than {limits.DIGITS} digits.", span)
    if "." not in digits:
        return e.Constant(span, int(digits))
    value = Fraction(digits)
    return e.Constant(span, value.numerator if value.denominator == 1 else value)


def _sifting(pool: e.Expr) -> e.Dice | e.Sifted:
    return pool if isinstance(pool, e.Dice | e.Sifted) else e.Sifted(pool.span, pool)


def _yet_to_be_kept(span: Span, pool: e.Expr) -> e.Dice | e.Sifted:
    """Dice are kept and dropped in turn, so dropping from both ends leaves the middle ones."""
    dice = _sifting(pool)
    if not dice.keep:
        return dice
    if dice.counting:
        raise error('"counting" comes after all the keeping and dropping.', span)
    return e.Sifted(span, dice)


def _say_once(word: str, span: Span, already: object) -> None:
    if already:
        raise error(f'These dice already say how they are "{word}".', span, "Say it once.")


def _is_a_slot(words: list[Word], rolls: bool) -> bool:
    if len(words) > 1 and words[0].among("this", "acting"):
        return words[1].sort in ("TERM", "STRING")
    if rolls and any(word.sort == "THROW" or word.among("roll", "rolls", "among", "of") for word in words):
        return words[0].sort in ("THROW", "NUMERAL", "TERM", "STRING") or words[0].among(*_OPENING_A_SLOT)
    return bool(words) and (words[0].sort in ("TERM", "STRING") or words[0].among("margin", "opponent", "source"))
