"""Asks each adviser in turn what went wrong. The first that knows is believed, so the most particular come first."""

from collections.abc import Callable

from ..diagnostics import Mend, RetinueError, error
from . import amounts, arithmetic, dice, names, rolls, steps, symbols, tables, turns, units, words
from .phrasebook import PATTERNS, SORTS
from .stumble import Advice, Stumble
from .trial import is_borne_out

_Adviser = Callable[[Stumble], Advice | None]


def _guess(advise: _Adviser) -> _Adviser:
    """An adviser that goes by a word or two, and so is believed only if its mend makes sense of the whole line."""

    def tried(at: Stumble) -> Advice | None:
        advice = advise(at)
        return None if advice and advice.mend and not is_borne_out(at, advice.mend) else advice

    return tried


_ADVISERS: tuple[_Adviser, ...] = (
    dice.repeated_roll,
    dice.shorthand,
    dice.advantage,
    dice.inline_roll,
    dice.several_faces,
    dice.marked_remark,
    arithmetic.function,
    arithmetic.power,
    arithmetic.whole_division,
    arithmetic.bare_decimal,
    units.currency_sign,
    units.unit_with_a_taken_name,
    names.text_without_quotes,
    tables.step_in_a_row,
    tables.named_band,
    tables.look_up,
    turns.line_of_turn_order,
    turns.whose_turn,
    turns.until_a_turn,
    turns.handing_over,
    turns.action_of_the_gm,
    rolls.own_dice_on_a_table,
    rolls.reroll,
    rolls.band_of_faces,
    rolls.critical,
    rolls.exact_band,
    rolls.every_roll,
    rolls.band_with_a_condition,
    amounts.overflow,
    _guess(amounts.change_by),
    _guess(amounts.count_to_create),
    steps.when_without_a_change,
    _guess(steps.member_as_subject),
    steps.while_loop,
    steps.several_uses,
    steps.ask_with_a_condition,
    steps.change_of_kind,
    steps.named_action,
    steps.removal,
    steps.bag_with_wrong_verb,
    steps.type_after_condition,
    words.list_of_plain_values,
    _guess(words.several_values),
    words.prose,
    symbols.quotes,
    symbols.marks_of_other_languages,
    symbols.joined_steps,
    arithmetic.remainder,
    symbols.percentage,
    symbols.brackets,
    words.capitalised_keyword,
    symbols.assignment,
    symbols.replacement,
    symbols.comparison,
    symbols.ranges,
    _guess(words.range_in_a_condition),
    _guess(amounts.amount_without_link),
    words.field_without_type,
    _guess(words.condition_after_step),
    _guess(words.missing_value),
    _guess(words.synonym),
    _guess(words.needless_word),
    names.title_without_quotes,
    _guess(words.number_in_words),
    _guess(names.name_without_quotes),
    _guess(names.misspelt_keyword),
    dice.remark,
    _guess(names.term_without_capitals),
    words.synonym_of_opening,
    turns.until_no_event,
)
_OPERANDS = ("TERM", "NUMERAL", "THROW")


def explain(at: Stumble) -> RetinueError:
    answers = (advise(at) for advise in _ADVISERS)
    advice = next((answer for answer in answers if answer), None) or _general_advice(at)
    return error(advice.message, advice.span or at.span, advice.hint, mend=advice.mend)


def _general_advice(at: Stumble) -> Advice:
    word, before = at.word, at.before
    example = _example(at)
    hint = f"{_what_is_needed(at)} {example}".strip()
    if at.start == "expr":
        hint = hint or "Dice and numbers are joined with +, -, * or /, as in 2d6 + 1."
    if word.sort == "END":
        if at.position == 1 and before.sort in ("TERM", "STRING"):
            hint = f'Write "{before.text} is 1" or "{before.text}: number", or "> {before.text}" for prose.'
            return Advice("A name alone is not a rule.", hint)
        return Advice("This line stops too soon.", hint)
    if at.position == 0:
        if at.start == "expr":
            return Advice(f'"{word.text}" is not dice or a number.', "For example: 2d6 + 1")
        hint = example or 'Prose starts with ">", and game terms with a capital letter.'
        return Advice(f'A line cannot start with "{word.text}".', hint)
    if word.sort == "THROW" and before.sort == "TERM":
        mend = Mend(at.covering(before, word), f"({before.text}){word.text}")
        return Advice("A computed number of dice goes in brackets.", f"Write {mend.text}.", mend=mend)
    if word.sort in _OPERANDS and before.sort in _OPERANDS and not example:
        message = f'Something is missing between "{before.text}" and "{word.text}".'
        return Advice(message, "Join them with +, -, * or a comma.")
    return Advice(f'"{at.span.text}" does not fit here.', hint)


def _example(at: Stumble) -> str:
    """A sound line of the sort that was being written."""
    if at.start == "row":
        return "A row reads like this: 1 to 4: 2"
    opening = at.words[0].text
    for index in range(1, at.position):
        text = at.words[index].text
        if text in PATTERNS and text.isalpha() and at.words[index - 1].among(":", "replace", "remove", "quietly"):
            opening = text
    if at.start == "line" and opening in PATTERNS:
        return f"For example: {PATTERNS[opening]}"
    return ""


def _what_is_needed(at: Stumble) -> str:
    if at.position and {"NUMERAL", "TERM"} <= at.expected:
        return "It needs a number or a Capitalised name."
    options = sorted(f'"{text}"' for text in at.expected if not text.isupper())
    options += [description for sort, description in SORTS.items() if sort in at.expected]
    if 0 < len(options) <= 3:
        return f"It needs {' or '.join(options)}."
    return ""
