"""Advice on the operators and functions that calculators have, and the language says in other words."""

from collections.abc import Sequence
from fractions import Fraction
from typing import NamedTuple

from .. import limits
from ..diagnostics import Mend
from ..shorthand import has_dice, split_at_commas
from ..source import Span
from ..tokens import NOTATION, Word
from .stumble import Advice, Stumble, rewrite
from .wording import IN_WORDS, Wording, bracketed, depth_of, free_names

_FUNCTIONS = {
    "floor": "({}) rounded down",
    "ceil": "({}) rounded up",
    "round": "({}) rounded to nearest",
    "max": "highest of ({})",
    "min": "lowest of ({})",
}
# These look at their number twice.
_OF_A_NAME = {"abs": "highest of ({0}, -{0})", "sign": "(1 if {0} is above 0 otherwise -1 if {0} is below 0)"}
_INEXACT_FUNCTIONS = ("sqrt", "exp", "log", "sin", "cos", "tan")
_NO_POWERS = "The language cannot raise to a power."
# Past this, writing out each factor or each case is too long to be of use.
_MOST_FACTORS = 12
_VALUES = ("TERM", "STRING", "NUMERAL", "THROW", "SHORTHAND")
# The words that can stand between the values of one operand, as in `4d6 keeping highest 3`.
_JOINING = (
    "d", "^", "this", "cap", "number", "of", "die", "roll", "rolls", "highest", "lowest", "keeping", "dropping",
    "rerolling", "duplicates", "repeatedly", "once", "exploding", "compounding", "on", "treating", "counting",
    "without", "all", "but", "or more", "or less",
)  # fmt: skip
_IN_A_PRODUCT = ("*", "/", "rounded", "down", "up")


class _Operands(NamedTuple):
    """The `texts` can each be written several times, once the `steps` have named any dice in them."""

    steps: tuple[str, ...]
    texts: list[str]


def function(at: Stumble) -> Advice | None:
    """`floor(4d10 / 3)`."""
    name = at.word.text
    if not at.after.among("(") or at.after.start != at.word.end:
        return None
    if at.word.among(*_INEXACT_FUNCTIONS):
        return Advice(f'The language cannot work out "{name}".', "Its numbers are exact. Look this up in a table.")
    call = bracketed(at.words[at.position + 1 :])
    arguments = split_at_commas(call[1:-1])
    if name not in (*_FUNCTIONS, *_OF_A_NAME, "pow") or not all(arguments):
        return None
    span = at.covering(at.word, call[-1])
    if name == "pow":
        return _power_of(at, span, *arguments) if len(arguments) == 2 else None
    if name in _OF_A_NAME:
        steps, (number,) = _operands(at, call[1:-1])
        return _advice(IN_WORDS, span, Wording(steps, _OF_A_NAME[name].format(number)))
    ours = _FUNCTIONS[name].format(at.typed(call[1:-1]))
    # Rounding takes in all of a product that comes before it.
    return rewrite(IN_WORDS, span, f"({ours})" if "rounded" in ours and at.before.among("*", "/", "-") else ours)


def power(at: Stumble) -> Advice | None:
    first = at.position - 1 if _is_doubled(at, "*") else at.position
    if not (at.word.among("^") or first < at.position):
        return None
    base, exponent = _operand_before(at, first, _JOINING), _operand_after(at)
    return _power_of(at, at.covering(base[0], exponent[-1]), base, exponent) if base and exponent else None


def _power_of(at: Stumble, span: Span, base: Sequence[Word], exponent: Sequence[Word]) -> Advice:
    times = at.typed(exponent)
    if times in map(str, range(1, _MOST_FACTORS + 1)):
        steps, (factor,) = _operands(at, base)
        return _advice(_NO_POWERS, span, Wording(steps, f"({' * '.join([factor] * int(times))})"))
    if powers := _powers_by_roll(at.typed(base) if len(base) == 1 and base[0].sort == "NUMERAL" else "", times):
        steps, (roll,) = _operands(at, exponent)
        cases = " otherwise ".join(f"{value} if {roll} is {total}" for total, value in powers.items())
        return _advice(_NO_POWERS, span, Wording(steps, f"({cases})"))
    return Advice(_NO_POWERS, "Multiply, or look the number up in a table.")


def _powers_by_roll(base: str, dice: str) -> dict[int, Fraction]:
    """For `2^1d4`. There are none unless it is a plain number, and a few plain dice."""
    found = NOTATION.fullmatch(dice.lower())
    if not base or len(base + dice) > limits.DIGITS or not found or found.end("sides") != len(dice):
        return {}
    number, count, sides = Fraction(base.replace(",", "")), int(found["count"] or 1), found["sides"].replace("%", "100")
    totals = range(-count, count + 1) if sides == "f" else range(count, count * int(sides) + 1)
    if not number or totals.stop > _MOST_FACTORS + 1:
        return {}
    return {total: number**total for total in totals}


def remainder(at: Stumble) -> Advice | None:
    if not at.word.among("mod", "modulo", "%"):
        return None
    left, right = _operand_before(at, at.position, _JOINING + _IN_A_PRODUCT), _operand_after(at)
    # `50% of HP` and `50% + 1` are percentages.
    if not left or not right or (right[0].sort not in _VALUES and not right[0].among("(", "d")):
        return None
    steps, (whole, divisor) = _operands(at, left, right)
    ours = Wording(steps, f"({whole} - {divisor} * ({whole} / {divisor} rounded down))")
    return Advice(
        f'There is no "{at.word.text}".', f"For the remainder, write {ours}.", at.covering(left[0], right[-1])
    )


def whole_division(at: Stumble) -> Advice | None:
    """`//` divides on Avrae, and starts a comment on RPG Dice Roller."""
    if not _is_doubled(at, "/") or at.position < 2:
        return None
    divisor = _operand_after(at)
    if not any(word.sort in _VALUES for word in divisor[:2]):
        span = at.covering(at.before, at.word)
        return Advice('A comment starts with "#".', 'Write "#" in place of "//".', span, Mend(span, "#"))
    hint = f'To divide, write "/ {at.typed(divisor)} rounded down". A comment starts with "#".'
    return Advice('There is no "//".', hint, at.covering(at.before, divisor[-1]))


def bare_decimal(at: Stumble) -> Advice | None:
    """`1d20 * .5`."""
    is_decimal = at.word.among(".") and at.after.sort == "NUMERAL" and at.word.end == at.after.start
    if not is_decimal or "NUMERAL" not in at.expected:
        return None
    return rewrite("A number starts with a digit.", at.covering(at.word, at.after), f"0.{at.after.text}")


def _advice(message: str, span: Span, ours: Wording) -> Advice:
    return Advice(message, f"Write {ours}.", span, None if ours.steps else Mend(span, ours.formula))


def _is_doubled(at: Stumble, symbol: str) -> bool:
    return at.word.among(symbol) and at.before.among(symbol) and at.before.end == at.word.start


def _operands(at: Stumble, *operands: Sequence[Word]) -> _Operands:
    steps: list[str] = []
    texts: list[str] = []
    for words, name in zip(operands, [*free_names(at), "First", "Second"], strict=False):
        text = at.typed(words)
        if has_dice(words):
            steps.append(f"{name} is {text}")
            texts.append(name)
        else:
            texts.append(text if len(words) in (1, len(bracketed(words))) else f"({text})")
    return _Operands(tuple(steps), texts)


def _ends_a_value(word: Word) -> bool:
    return word.sort in _VALUES or depth_of(word) < 0


def _is_in_an_operand(at: Stumble, index: int, joining: Sequence[str]) -> bool:
    word = at.words[index]
    # Our words for shorthand, such as the "as" of "treating", are not those that were typed.
    is_spelt_out = word.sort == "plain" and word.text.isalpha() and at.typed([word]) != word.text
    opens_a_step = at.start != "expr" and word is at.step[0] and word.sort == "plain"
    return (word.sort in (*_VALUES, "_APOSTROPHE") or word.among(*joining) or is_spelt_out) and not opens_a_step


def _operand_before(at: Stumble, operator: int, joining: Sequence[str]) -> Sequence[Word]:
    start, depth = operator, 0
    for index in reversed(range(operator)):
        word = at.words[index]
        depth -= depth_of(word)
        # A sign belongs to a product, but comes after a power.
        is_sign = "*" in joining and word.among("-") and not (index and _ends_a_value(at.words[index - 1]))
        if depth < 0 or not (depth or depth_of(word) or is_sign or _is_in_an_operand(at, index, joining)):
            break
        start = index
    return at.words[start:operator]


def _operand_after(at: Stumble) -> Sequence[Word]:
    start = end = at.position + 1
    depth = 0
    for index in range(start, len(at.words)):
        before, word = at.words[index - 1 : index + 1]
        is_sign = word.among("-", "+") and not _ends_a_value(before)
        is_another = not depth and word.sort in _VALUES and _ends_a_value(before) and before.end < word.start
        depth += depth_of(word)
        if (
            depth < 0
            or is_another
            or not (depth or depth_of(word) or is_sign or _is_in_an_operand(at, index, _JOINING))
        ):
            break
        end = index + 1
    return at.words[start:end]
