"""Advice on what dice bots and virtual tabletops write, where the language says it in other words or cannot say it."""

import re

from ..diagnostics import Mend
from ..dialects import PROGRAMS, UNEQUAL
from ..shorthand import Shorthand
from .named_dice import filled, with_names
from .phrasebook import COMPARISONS
from .stumble import Advice, Stumble, rewrite
from .wording import IN_WORDS, Wording

_OUR_WORDS = (
    'After the dice can come "keeping highest 3", "dropping lowest 1", "exploding on 5 or more", "compounding", '
    '"rerolling 1", "treating 1 as 2" or "counting 5 or more".'
)
_OUR_ORDER = (
    "Here each die is rerolled, explodes and is treated, in that order; then dice are kept and dropped in turn."
)
_MARKED_REMARK = re.compile(r"/\*(?P<plain>.*?)\*/|\*\*(?P<bold>[^*]+)\*\*")


def repeated_roll(at: Stumble) -> Advice | None:
    if at.word.sort != "REPEATED":
        return None
    times, dice = at.before.text, at.word.text.lstrip("# ").rstrip()
    hint = f'Write "{times} rolls of ({dice})", or in a rule "repeat {times} times:".'
    return Advice('"#" does not repeat a roll: it starts a comment.', hint, at.covering(at.before, at.word))


def for_advantage(word: str) -> str | None:
    """What to write in place of a dice bot's word for advantage or disadvantage."""
    if word not in ("adv", "advantage", "dis", "disadv", "disadvantage"):
        return None
    end = "highest" if word.startswith("adv") else "lowest"
    return f'Roll two dice and keep one: "2d20 keeping {end} 1".'


def advantage(at: Stumble) -> Advice | None:
    hint = for_advantage(at.word.text)
    if hint is None or (at.start != "expr" and not any(word.sort == "THROW" for word in at.words)):
        return None
    return Advice(IN_WORDS, hint)


def inline_roll(at: Stumble) -> Advice | None:
    """`[[2d6+1]]`, as on Roll20."""
    text = at.typed(at.words)
    if at.start != "expr" or not (text.startswith("[[") and text.endswith("]]")):
        return None
    return rewrite("A roll needs no square brackets.", at.covering(at.words[0], at.words[-1]), text[2:-2].strip())


def several_faces(at: Stumble) -> Advice | None:
    """`counting 3 to 4` and `counting 2, 4 or 6`."""
    if not (at.near(-2).among("counting") and at.word.among("to", ",")):
        return None
    hint = (
        'Name the roll, and add or subtract counts: "Pool counting 2 + Pool counting 4", '
        'or "Pool counting 3 or more - Pool counting 5 or more".'
    )
    return Advice('A count is of one face, of a face "or more" or "or less", or of "all but" one.', hint)


def marked_remark(at: Stumble) -> Advice | None:
    """`2d6 /* fire */` and `2d6 **fire**`."""
    found = _MARKED_REMARK.fullmatch(at.source.text, at.before.start, at.words[-1].end)
    if not found or at.position < 2:
        return None
    remark = (found["plain"] or found["bold"] or "").strip()
    return rewrite('A comment starts with "#".', at.covering(at.before, at.words[-1]), f"# {remark}")


def remark(at: Stumble) -> Advice | None:
    """`1d20 + 5 to hit`, as it is typed to a dice bot."""
    rest = at.words[at.position :]
    is_prose = all(word.text.isalpha() for word in rest) and any(map(at.is_unknown, rest))
    if at.start != "expr" or not at.position or "$END" not in at.expected or not is_prose:
        return None
    span = at.covering(at.word, rest[-1])
    hint = f'If it is only a remark, write "# {span.text}". {_OUR_WORDS}'
    return Advice(f'"{span.text}" does not fit here.', hint, span)


def shorthand(at: Stumble) -> Advice | None:
    found = at.unclear.get(at.word)
    if found is None:
        return None
    readings = {program: Wording((), filled(at, found, words)) for program, words in found.readings.items()}
    readings |= with_names(at, found)
    if not readings:
        return Advice(f'The language cannot roll "{at.word.text}".', _OUR_WORDS)
    by_words: dict[Wording, list[str]] = {}
    for program in PROGRAMS:
        if program in readings:
            by_words.setdefault(readings[program], []).append(program)
    caution = "" if found.is_in_any_order else f" {_OUR_ORDER}"
    other_use = _other_use(at, found)
    if len(by_words) == 1 and not other_use:
        ((ours, programs),) = by_words.items()
        whose = "" if found.is_complete or found.parts else f", as on {' and '.join(programs)}"
        mend = None if caution or whose or ours.steps else Mend(at.span, ours.formula)
        return Advice(IN_WORDS, f"Write {ours}{whose}.{caution}", mend=mend)
    choices = [f"{ours}, as on {' and '.join(programs)}" for ours, programs in by_words.items()]
    hint = f"Write {'; or '.join([*choices, *other_use])}.{caution}"
    return Advice(f'"{at.word.text}" can mean more than one thing.', hint)


def _other_use(at: Stumble, found: Shorthand) -> list[str]:
    if len(found.options) != 1 or found.parts or not found.has_another_use:
        return []
    letters, test, number = found.options[0]
    dice = found.dice
    if letters == "x":
        return [f'"{dice} * {number}", to multiply']
    if letters in ("cs", "cf"):
        return [f'"{dice} counting all but {number}", to count them']
    comparison = f"{dice} {COMPARISONS['!=' if letters + test in UNEQUAL else test]} {number}"
    return [f'"{f"1 if {comparison}" if at.start == "expr" else comparison}", to compare the total']
