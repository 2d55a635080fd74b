"""Advice on punctuation, and on symbols where the language has words."""

from ..diagnostics import Mend
from ..source import Span
from .phrasebook import COMPARISONS, PATTERNS
from .stumble import Advice, Stumble


def quotes(at: Stumble) -> Advice | None:
    if at.word.among('"', "“", "”", "„"):
        return Advice("This quote is never closed.", 'Add a " at the end of the text, on the same line.')
    if not at.word.among("'", "‘", "’"):
        return None
    if at.before.sort == "TERM" and at.before.end == at.word.start:
        return Advice("A name with an apostrophe needs quotes around it.", 'Write it like "Hunter\'s Mark".')
    return Advice("Text goes in double quotes.", "Write \"like this\", not 'like this'.")


def marks_of_other_languages(at: Stumble) -> Advice | None:
    word, before, after = at.word, at.before, at.after
    if at.position == 0 and word.among("/", ";", "%") and at.start != "expr":
        return Advice('A comment starts with "#".', "Write: # your comment", mend=Mend(at.span, "#"))
    if word.among(".") and before.sort == after.sort == "TERM":
        hint = f"Write {before.text}'s {after.text}."
        return Advice("A member's value is written with 's.", hint, mend=Mend(at.span, "'s "))
    if word.among(".", ";") and after.sort == "END" and "$END" in at.expected:
        return Advice(f'A line does not end with "{word.text}".', "Delete it.", mend=Mend(at.span, ""))
    return None


def joined_steps(at: Stumble) -> Advice | None:
    word, after = at.word, at.after
    step_follows = after.text in PATTERNS and after.text.isalpha()
    colon = Mend(Span(at.source, min(at.before.end, word.start), word.end), ":")
    if word.among("then") and step_follows and ":" in at.expected:
        return Advice('A colon takes the place of "then".', 'Write ":" here.', mend=colon)
    if word.among(";", "and", ",", "then") and step_follows:
        hint = f'Start a new line at "{after.text}", and indent both steps alike.'
        return Advice("Each step goes on a line of its own.", hint)
    if word.among("then", "{") and ":" in at.expected:
        hint = 'Write ":" here, and indent the lines under it.'
        return Advice(f'A colon takes the place of "{word.text}".', hint, mend=colon)
    return None


def percentage(at: Stumble) -> Advice | None:
    if at.word.among("%"):
        return Advice("There are no percentages.", "Write a division, such as HP * 50 / 100 rounded down.")
    return None


def brackets(at: Stumble) -> Advice | None:
    opened = any(earlier.among("(", "[") for earlier in at.words[: at.position])
    if at.word.among(")", "]") and not opened:
        return Advice("This bracket was never opened.", "Delete it, or add the one that opens it.")
    if at.word.sort == "END" or at.word.among(":"):
        here = Span(at.source, at.word.start, at.word.start)
        for closing in (")", "]"):
            if closing in at.expected:
                return Advice("A bracket is still open here.", f'Add "{closing}".', mend=Mend(here, closing))
    return None


def assignment(at: Stumble) -> Advice | None:
    word, before = at.word, at.before
    if word.among("+", "-") and at.after.among("=") and at.position == 1:
        verb = "gain" if word.text == "+" else "lose"
        return Advice(f'A value is changed with "{verb}".', f"For example: {verb} 1 {before.text}")
    if word.among("=") and at.line_starts("set") and "to" in at.expected:
        return Advice('"set" goes with "to".', 'Write "to" in place of "=".', mend=at.spaced("to"))
    if word.among("is", ":") and "=" in at.expected and at.line_starts("given", "do", "try", "refuse"):
        hint = f"Write {before.text} = ..."
        return Advice('After "with", values are given with "=".', hint, mend=at.spaced("="))
    return None


def replacement(at: Stumble) -> Advice | None:
    """`replace Base DC with 12`."""
    if not (at.line_starts("replace") and at.word.among("with", "by", "to", "as") and "is" in at.expected):
        return None
    # Only the name of what is replaced has been read, and what follows cannot be more of that name.
    if ":" not in at.expected or at.position > 4 or at.after.sort == "END":
        return None
    message = '"replace" is followed by the whole new line.'
    return Advice(message, f'Write "is" in place of "{at.word.text}".', mend=at.spaced("is"))


def comparison(at: Stumble) -> Advice | None:
    if at.word.sort != "plain" or at.word.text not in COMPARISONS:
        return None
    if at.line_starts("roll") and "against" in at.expected:
        return Advice("A roll names its target in words.", 'Write "against" if a tie succeeds, or "over" if it fails.')
    words = COMPARISONS[at.word.text]
    if at.before.among("is"):
        words = words.removeprefix("is ")
    elif "is" not in at.expected:
        return None
    message = f'"{at.word.text}" is written in words.'
    is_bracketed = any(word.among("(") for word in at.words)
    if at.start == "expr" and at.after.sort != "END" and not is_bracketed:
        left, right = at.covering(at.words[0], at.before), at.covering(at.after, at.words[-1])
        hint = f'For 1 when it holds and 0 when not, write "1 if {left.text} {words} {right.text}".'
        return Advice(message, hint, left.to(right))
    return Advice(message, f'Write "{words}".', mend=at.spaced(words))


def ranges(at: Stumble) -> Advice | None:
    """`7-9`, `10+` and `4 or 5`, as the key of a band or a row."""
    number, mark, after = at.before, at.word, at.after
    if number.among("+") and mark.among(":") and at.near(-2).sort == "NUMERAL":
        number, mark = at.near(-2), number
    if "or more" not in at.expected:
        return None
    closed = f"{number.text} to {after.text}"
    if mark.among("+", "-") and number.sort == "NUMERAL":
        if after.sort == "NUMERAL":
            span = at.covering(number, after)
            return Advice('A range is written with "to".', f"Write {closed}.", span, Mend(span, closed))
        span = at.covering(number, mark)
        open_range = f"{number.text} or more" if mark.text == "+" else f"{number.text} or less"
        return Advice("An open range is written in words.", f"Write {open_range}.", span, Mend(span, open_range))
    if mark.among("or", ",") and after.sort == "NUMERAL":
        return Advice('A range is written with "to".', f"Write {closed}.")
    if mark.among("or"):
        hint = f"Write {number.text} or more, or {number.text} or less."
        return Advice('An open range ends in "or more" or "or less".', hint)
    return None
