"""Dice, pools and what is read from them, as phrases."""

from typing import Protocol, assert_never

from ..model import nodes as m
from . import phrases as p
from .phrases import Phrase, Tightness
from .words import ordinal

OfDice = m.Pool | m.DieOf | m.LargestSet | m.Doubled | m.Counted
# Dice with so many sides are mostly read as digits, so a flat one has to say what it is.
_LIKE_DIGITS = (66, 666, 6666)


class Numbers(Protocol):
    """What dice need of a voice: words for the values in them."""

    def known(self, formula: m.Formula) -> object: ...

    def value(self, formula: m.Formula) -> Phrase: ...

    def number(self, formula: m.Formula) -> Phrase: ...

    def name(self, formula: m.Formula, singular: bool = False) -> Phrase: ...

    def who(self, formula: m.Formula) -> Phrase: ...

    def so_many(self, count: m.Formula, things: Phrase) -> Phrase: ...

    def is_named(self, formula: m.Formula) -> bool: ...

    def statement(self, formula: m.Formula, holds: bool = True) -> Phrase: ...


def dice_phrase(voice: Numbers, formula: OfDice) -> Phrase:
    def tight(part: m.Formula) -> Phrase:
        return p.Operand(voice.value(part), Tightness.NAME)

    match formula:
        case m.Dice():
            return _sifted(voice, _plain_dice(voice, formula), formula)
        case m.Sifted():
            return _sifted(voice, voice.value(formula.pool), formula)
        case m.Unique():
            return p.Qualified(_plain_dice(voice, formula.dice), _duplicates(voice, formula))
        case m.ScaleDie():
            return _scale_die(voice, formula.choice)
        case m.Mixed():
            parts = p.listing(p.inside(voice.value(part)) for part in formula.parts)
            return p.Words(("a pool of", parts), tightness=Tightness.QUALIFIED, ending="value")
        case m.Totals():
            noun = "total of" if voice.known(formula.count) == 1 else "totals of"
            totals = voice.so_many(formula.count, p.words(noun, tight(formula.each)))
            return p.Words((totals,), tightness=Tightness.SUM, ending="value")
        case m.Faces():
            return voice.name(formula.roll)
        case m.Without():
            cancelled = p.open_ended("less one matching die for each die of", tight(formula.others))
            return p.Qualified(p.inside(voice.value(formula.pool)), cancelled)
        case m.DieOf():
            place = ordinal(formula.place) if formula.place > 1 else ""
            return p.open_ended("the", place, formula.end, "die of", tight(formula.pool))
        case m.LargestSet():
            measure = "face" if formula.wants_face else "size"
            return p.open_ended("the", measure, "of the largest matching set in", tight(formula.pool))
        case m.Doubled():
            dice = voice.who(formula.dice.choice) if isinstance(formula.dice, m.ScaleDie) else voice.value(formula.dice)
            return p.open_ended("twice the dice of", p.Operand(dice, Tightness.NAME))
        case m.Counted():
            faces = p.words("a" if formula.test.side == "all but" else "", _faces(voice, formula.test))
            return p.words("the number of dice showing", faces, "in", voice.name(formula.roll))
        case _:
            assert_never(formula)


def is_plain_dice(voice: Numbers, dice: m.Formula) -> bool:
    if not isinstance(dice, m.Dice) or voice.known(dice.count) is None:
        return False
    return not (dice.reroll or dice.explode or dice.treat or dice.keep or dice.counting)


def _scale_die(voice: Numbers, choice: m.Formula) -> Phrase:
    if voice.known(choice) is not None:
        return p.Amount(voice.known(choice))
    if not isinstance(choice, m.Read | m.Local) or (isinstance(choice, m.Read) and choice.arguments):
        return voice.value(choice)
    says_so = choice.entry.name.rpartition(" ")[2] in ("Die", "Dice")
    return p.words(voice.who(choice), "" if says_so else "die")


def _faces(voice: Numbers, test: m.FaceTest) -> Phrase:
    if test.side == "all but":
        return p.words("face other than", p.Operand(voice.value(test.face), Tightness.NAME))
    return p.words(p.Operand(voice.value(test.face), Tightness.NAME, followed=bool(test.side)), test.side or "")


def _plain_dice(voice: Numbers, dice: m.Dice) -> Phrase:
    die = _die(voice, dice)
    if voice.is_named(dice.count):
        each = p.Operand(voice.name(dice.count, singular=True), Tightness.NAME)
        return p.Words((p.glued("1", die), "per", each), tightness=Tightness.QUALIFIED, ending="value")
    if isinstance(dice.count, m.Constant) and dice.count.value == 1 and not dice.span.text.startswith("1"):
        return die
    return p.glued(p.Operand(voice.number(dice.count), Tightness.NUMBER), die)


def _die(voice: Numbers, dice: m.Dice) -> Phrase:
    if dice.faces == (-1, 0, 1):
        return "dF"
    if isinstance(dice.faces, tuple):
        return p.glued("d[", p.separated(map(p.Amount, dice.faces), ", "), "]")
    if dice.digits > 1:
        return "d" + "6" * dice.digits
    die = p.glued("d", p.Operand(voice.number(dice.faces), Tightness.NUMBER))
    sides = voice.known(dice.faces)
    return p.Aside(die, f"{sides} sides") if sides in _LIKE_DIGITS else die


def _sifted(voice: Numbers, pool: Phrase, dice: m.Dice | m.Sifted) -> Phrase:
    options: list[Phrase] = []
    if dice.reroll:
        options.append(_reroll(voice, dice.reroll, dice))
    if dice.explode:
        options.append(_explosion(voice, dice))
    if dice.treat:
        test, value = dice.treat
        options.append(
            p.words("treating any", _faces(voice, test), "as", p.Operand(voice.value(value), Tightness.NAME))
        )
    if dice.keep:
        end, kept = dice.keep
        how_many = "" if voice.known(kept) == 1 else p.Operand(voice.number(kept), Tightness.NAME)
        options.append(p.words("dropping the" if dice.dropping else "keeping the", end, how_many))
    if dice.counting:
        options.append(p.words("counting each", _faces(voice, dice.counting)))
    return p.Qualified(pool, p.listing(options)) if options else pool


def _reroll(voice: Numbers, test: m.FaceTest, dice: m.Dice | m.Sifted) -> Phrase:
    face, often = test.face, "as often as it comes up" if dice.repeatedly else "once"
    # Where the condition fails the face is 0, which an ordinary die never shows or falls below.
    is_ordinary = isinstance(dice, m.Dice) and not isinstance(dice.faces, tuple)
    never_otherwise = is_ordinary and test.side in (None, "or less")
    if isinstance(face, m.Conditional) and face.otherwise is None and never_otherwise:
        faces = _faces(voice, m.FaceTest(face.value, test.side))
        return p.Words(("rerolling any", faces, often, "if", voice.statement(face.condition)), ending="condition")
    return p.words("rerolling any", _faces(voice, test), often)


def _duplicates(voice: Numbers, dice: m.Unique) -> Phrase:
    which = _faces(voice, dice.test) if dice.test else "die"
    often = "until it differs or no new face is left" if dice.repeatedly else "once"
    return p.words("rerolling any", which, "that matches an earlier die", often)


def _explosion(voice: Numbers, dice: m.Dice | m.Sifted) -> Phrase:
    faces = _faces(voice, dice.explode_on) if dice.explode_on else _top_face(voice, dice)
    if dice.explode == "exploding":
        return p.words("adding another die for each", faces, "among the first dice" if dice.explode_once else "")
    return p.words("rolling any", faces, "just once more" if dice.explode_once else "again", "and adding to that die")


def _top_face(voice: Numbers, dice: m.Dice | m.Sifted) -> Phrase:
    if isinstance(dice, m.Sifted) or isinstance(dice.faces, tuple) or voice.known(dice.faces) is None:
        return "top face"
    return "6" * dice.digits if dice.digits > 1 else voice.number(dice.faces)
