"""Says, in a GM's words, why a line does not parse and how to mend it."""

from collections.abc import Callable

from .diagnostics import RetinueError, error, nearest
from .records import record
from .source import Source, Span
from .tokens import Word

_COMPARISONS = {
    ">=": "is at least", "≥": "is at least", "<=": "is at most", "≤": "is at most", ">": "is above", "<": "is below",
    "==": "is", "=": "is", "!=": "is not", "≠": "is not", "equals": "is", "exceeds": "is above",
}  # fmt: skip
# What newcomers write, and the language's words for it. The first that fits the place is offered.
_OTHER_WORDS = {
    "else": ["otherwise"], "elif": ["otherwise if"], "elseif": ["otherwise if"], "when": ["if"], "if": ["when"],
    "while": ["when", "repeat until"], "unless": ["when not", "if not"], "true": ["yes"], "false": ["no"],
    "plus": ["+"], "minus": ["-"], "x": ["*"], "times": ["*"], "divided": ["/"], "&": ["and"], "|": ["or"],
    "!": ["not"], "vs": ["against"], "versus": ["against"], "beats": ["over"], "greater": ["above"],
    "more": ["above"], "higher": ["above"], "less": ["below"], "lower": ["below"], "fewer": ["below"],
    "over": ["above"], "under": ["below"], "min": ["minimum"], "max": ["maximum"], "fail": ["failure"],
    "fails": ["failure"], "miss": ["failure"], "succeed": ["success"], "hit": ["success"], "pass": ["success"],
    "critical": ["natural 20"], "crit": ["natural 20"], "integer": ["number"], "int": ["number"],
    "boolean": ["yes or no"], "bool": ["yes or no"], "flag": ["yes or no"], "string": ["text"],
    "increase": ["gain"], "heal": ["gain"], "restore": ["gain"], "decrease": ["lose"], "reduce": ["lose"],
    "subtract": ["lose"], "take": ["lose"], "deal": ["lose"], "pay": ["spend"], "cost": ["spend"],
    "costs": ["spend"], "requires": ["require"], "needs": ["require"], "print": ["say"], "return": ["report"],
    "class": ["kind"], "character": ["kind"], "def": ["action"], "function": ["action"], "move": ["action"],
    "enum": ["scale"], "test": ["example"], "assert": ["expect"], "import": ["include"], "title": ["ruleset"],
    "self": ["this KIND"], "my": ["this KIND's"], "each": ["every"], "where": ["whose"], "from": ["to"],
    "to": ["from"], "on": ["to", "for"], "round": ["rounded"], "rounding": ["rounded"], "keep": ["keeping"],
    "reroll": ["rerolling"], "count": ["counting"], "for": ["on"],
}  # fmt: skip
_PATTERNS = {
    "ruleset": 'ruleset "The Night Watch"',
    "extends": 'extends "watch.rules"',
    "include": 'include "tables.rules"',
    "section": 'section "Combat"',
    "kind": "kind Captain:",
    "scale": "scale Weather: Clear, Rain, Storm",
    "table": "table Weather Penalty:",
    "event": "event New Day every day",
    "on": "on Dusk for Captain:",
    "effect": "effect Shield Wall on Captain:",
    "preset": "preset Veteran is a Captain:",
    "action": "action Keep Watch for Captain:",
    "procedure": "procedure Take Damage for Captain:",
    "example": 'example "A wet night":',
    "scenario": 'scenario "A long week":',
    "ask": "ask Hot Meal: yes or no = no",
    "require": 'require Guards is at least 2 else "Too few guards."',
    "warn": 'warn "Points are left over." if Points is below 6',
    "gain": "gain 1 Guards, or gain Presence to Guards",
    "lose": "lose 1 HP, or lose Damage from HP",
    "spend": "spend 1 Nerve, or spend Cost from Nerve",
    "add": "add Friend to Allies",
    "drop": "drop Friend from Allies",
    "set": "set Guards to 0",
    "roll": "roll d20 + Presence against 15:",
    "success": "success by 5 or more:",
    "failure": "failure by 5 or more:",
    "natural": "natural 20:",
    "apply": "apply Shield Wall to Target for 1 round",
    "end": "end Shield Wall on Target",
    "once": "once per day",
    "takes": 'takes 8 hours, or takes "a swift action"',
    "if": "if HP is above 0:",
    "for": "for each Target in Targets:",
    "repeat": "repeat 3 times:",
    "do": "do Strike for Ada with Target = Bo",
    "report": "report Damage is 2d6",
    "say": 'say "The guards grumble."',
    "given": "given Ada is a Captain with Charisma = 18",
    "dice": "dice show 6, 3",
    "expect": "expect Ada's Guards is 4",
    "wait": "wait 1 round",
    "measure": "measure Guards Left is Ada's Guards",
    "vary": "vary Score from 10 to 20",
    "chart": 'chart "A long week"',
    "change": "change action Keep Watch:",
    "+": "+2 to AC when Guards is above 0",
    "-": "-2 to AC when Guards is 0",
}
_SORTS = {
    "TERM": "a Capitalised name",
    "NUMERAL": "a number",
    "UNIT": "rounds, minutes, hours, days or weeks",
    "STRING": "text in quotes",
}
Advice = tuple[str, str] | None


@record
class _Stumble:
    """Where the parser stopped. `span` may be widened by the advice that fits."""

    words: list[Word]
    position: int
    expected: set[str]
    keywords: set[str]
    start: str
    span: Span

    def word(self, offset: int = 0) -> Word:
        at = self.position + offset
        return self.words[at] if 0 <= at < len(self.words) else Word("END", "", self.span.start, self.span.end)

    def cover(self, first: Word, last: Word) -> str:
        self.span = Span(self.span.source, first.start, last.end)
        return self.span.text

    def is_unknown(self, word: Word) -> bool:
        return word.sort == "plain" and word.text[0].isalpha() and word.text not in self.keywords


def explain(
    source: Source, words: list[Word], position: int, expected: set[str], keywords: set[str], start: str
) -> RetinueError:
    end = words[-1].end
    span = Span(source, words[position].start, words[position].end) if position < len(words) else Span(source, end, end)
    stumble = _Stumble(words, position, expected, keywords, start, span)
    message, hint = next(filter(None, (advise(stumble) for advise in _ADVISERS)))
    return error(message, stumble.span, hint)


def _prose(at: _Stumble) -> Advice:
    if at.start != "line" or at.words[0].among(*_PATTERNS) or sum(map(at.is_unknown, at.words)) < 3:
        return None
    at.cover(at.words[0], at.words[-1])
    return "This looks like prose.", 'Start the line with ">" to print it, or with "#" to keep it as a comment.'


def _punctuation(at: _Stumble) -> Advice:
    word, before, after = at.word(), at.word(-1), at.word(1)
    if word.among('"', "“", "”", "„"):
        return "This quote is never closed.", 'Add a " at the end of the text, on the same line.'
    if word.among("'", "‘", "’"):
        if before.sort == "TERM" and before.end == word.start:
            return "A name with an apostrophe needs quotes around it.", 'Write it like "Hunter\'s Mark".'
        return "Text goes in double quotes.", "Write \"like this\", not 'like this'."
    if at.position == 0 and word.among("/", ";", "%"):
        return 'A comment starts with "#".', "Write: # your comment"
    if word.among(".") and before.sort == after.sort == "TERM":
        return "A member's value is written with 's.", f"Write {before.text}'s {after.text}."
    if word.among(".", ";") and after.sort == "END" and "$END" in at.expected:
        return f'A line does not end with "{word.text}".', "Delete it."
    if word.among(";", "and", ",", "then") and after.text in _PATTERNS and after.text.isalpha():
        if word.among("then"):
            return 'A colon takes the place of "then".', 'Write ":" here.'
        return (
            "Each step goes on a line of its own.",
            f'Start a new line at "{after.text}", and indent both steps alike.',
        )
    if word.among("then", "{") and ":" in at.expected:
        return f'A colon takes the place of "{word.text}".', 'Write ":" here, and indent the lines under it.'
    if word.among("%"):
        return "There are no percentages.", "Write a division, such as HP * 50 / 100 rounded down."
    if word.among(")", "]") and not any(earlier.among("(", "[") for earlier in at.words[: at.position]):
        return "This bracket was never opened.", "Delete it, or add the one that opens it."
    if word.sort == "END" or word.among(":"):
        for closing in {")", "]"} & at.expected:
            return "A bracket is still open here.", f'Add "{closing}".'
    return None


def _capitalised_keyword(at: _Stumble) -> Advice:
    for word in (at.words[0], at.word()):
        first = word.text.split(" ")[0].lower()
        starts_line = word is at.words[0]
        if word.sort == "TERM" and (first in _PATTERNS if starts_line else first in at.expected):
            if starts_line and at.position > 1 and at.words[1].among("is", ":", "=") and " " not in word.text:
                continue
            at.span = Span(at.span.source, word.start, word.start + len(first))
            return "The language's own words are lower case.", f'Write "{first}".'
    return None


def _symbols(at: _Stumble) -> Advice:
    word, before, after = at.word(), at.word(-1), at.word(1)
    if word.among("+", "-") and after.among("=") and at.position == 1:
        verb = "gain" if word.text == "+" else "lose"
        return f'A value is changed with "{verb}".', f"For example: {verb} 1 {before.text}"
    if word.among("=") and at.words[0].among("set") and "to" in at.expected:
        return '"set" goes with "to".', 'Write "to" in place of "=".'
    if word.among("is", ":") and "=" in at.expected and at.words[0].among("given", "do", "try", "refuse"):
        return 'After "with", values are given with "=".', f"Write {before.text} = ..."
    if word.sort == "plain" and word.text in _COMPARISONS:
        words = _COMPARISONS[word.text]
        if at.words[0].among("roll") and "against" in at.expected:
            return "A roll names its target in words.", 'Write "against" if a tie succeeds, or "over" if it fails.'
        if "is" in at.expected or before.among("is"):
            return (
                f'"{word.text}" is written in words.',
                f'Write "{words.removeprefix("is ") if before.among("is") else words}".',
            )
    if before.among("+") and word.among(":") and at.word(-2).sort == "NUMERAL":
        word, before = before, at.word(-2)
    if word.among("+", "-") and before.sort == "NUMERAL" and "or more" in at.expected:
        if after.sort == "NUMERAL":
            at.cover(before, after)
            return 'A range is written with "to".', f"Write {before.text} to {after.text}."
        at.cover(before, word)
        return "An open range is written in words.", f"Write {before.text} or {'more' if word.text == '+' else 'less'}."
    if word.among("or", ",") and "or more" in at.expected and after.sort == "NUMERAL":
        return 'A range is written with "to".', f"Write {before.text} to {after.text}."
    if word.sort == "TERM" and at.words[0].among("gain", "lose", "spend") and at.position > 2:
        link = "to" if at.words[0].among("gain") else "from"
        return f'A worked-out amount needs "{link}".', f'Write "{link} {word.text}".'
    if word.among("or") and "or more" in at.expected:
        return (
            'An open range ends in "or more" or "or less".',
            f"Write {before.text} or more, or {before.text} or less.",
        )
    return None


def _field_without_type(at: _Stumble) -> Advice:
    if at.start != "line" or not at.word(-1).among(":") or "optional" not in at.expected:
        return None
    name, word = at.word(-2).text, at.word()
    rest = at.span.source.text[word.start : at.words[-1].end]
    if word.sort in ("NUMERAL", "THROW") or word.among("-", "+", "no"):
        sort = "dice" if word.sort == "THROW" else "yes or no" if word.among("no") else "number"
        return f"{name} needs to say what sort of value it holds.", f"Write {name}: {sort} = {rest}"
    if word.sort == "END":
        return (
            f"{name} needs to say what it is.",
            f'Write "{name}: number", or start the line with "kind", "action" or "table".',
        )
    return None


def _other_word(at: _Stumble) -> Advice:
    word = at.word()
    if word.sort not in ("plain", "UNIT") or (at.is_unknown(word) and at.is_unknown(at.word(1)) and at.position == 0):
        return None
    after_a_step = "$END" in at.expected and "when" not in at.expected and at.words[0].among(*_PATTERNS)
    if word.among("if", "when", "unless") and after_a_step:
        return "A condition goes before its step.", 'Write "if CONDITION:" first, then the step.'
    for mend in _OTHER_WORDS.get(word.text, ()):
        first = mend.split()[0]
        if first in at.expected:
            at.cover(word, at.word(1) if at.word(1).among("than") else word)
            return f'"{at.span.text}" is not how the language says this.', f'Write "{mend}".'
    if word.among("let", "var", "define", "const") and at.position == 0:
        return f'A value needs no "{word.text}".', "Write it like this: Base DC is 12"
    if word.among("the") and "TERM" in at.expected:
        return '"the" is not needed here.', "Delete it."
    if word.among("half", "double", "twice", "floor", "ceil") and "NUMERAL" in at.expected:
        return f'"{word.text}" is written as arithmetic.', "For example: Level / 2 rounded down, or 2 * Level."
    return None


def _names(at: _Stumble) -> Advice:
    word, before, after = at.word(), at.word(-1), at.word(1)
    naming = at.words[0].among("kind", "action", "procedure", "effect", "table", "event", "scale", "preset")
    takes_a_text = at.words[0].among("ruleset", "section", "example", "scenario", "extends", "include", "say")
    if takes_a_text and at.position and at.words[1:] and at.words[1].sort != "STRING":
        last = at.words[-2] if at.words[-1].among(":") else at.words[-1]
        return "This needs quotes around it.", f'Write "{at.cover(at.words[1], last)}".'
    if before.sort == "TERM" and (at.position == 1 or (naming and at.position == 2)):
        joins = word.among("and", "or", "to", "in", "a", "with", "at", "from", "-") and after.sort != "NUMERAL"
        if joins or (word.sort in ("_APOSTROPHE", "NUMERAL") and naming):
            last = next((w for w in reversed(at.words) if w.start < _name_end(at)), word)
            return "This name needs quotes around it.", f'Write "{at.cover(before, last)}".'
    if before.sort == after.sort == "TERM" and word.among("to", "in", "at", "with", "on") and at.start == "row":
        return "This name needs quotes around it.", f'Write "{at.cover(before, after)}".'
    if not at.is_unknown(word):
        return None
    keyword = nearest(
        word.text, [text for text in at.expected if text.islower()] + ["rounds", "days"] * ("UNIT" in at.expected)
    )
    defines = after.among("is", ":", "=")
    if (
        keyword
        and len(word.text) > 3
        and abs(len(keyword) - len(word.text)) < 3
        and not (defines and "TERM" in at.expected and at.position == 0 and word.text[:3] != keyword[:3])
    ):
        return f'"{word.text}" is not a word of the language.', f'Did you mean "{keyword}"?'
    if (
        "TERM" in at.expected and (at.position or defines or at.is_unknown(after)) and at.start != "expr"
    ) or before.sort == "TERM":
        first = before if before.sort == "TERM" else word
        offset = 0
        while at.is_unknown(at.word(offset + 1)) or at.word(offset + 1).sort == "TERM":
            offset += 1
        term = " ".join(map(_capitalised, at.cover(first, at.word(offset)).replace("_", " ").split()))
        return "Each word of a game term starts with a capital letter.", f'Write "{term}".'
    return None


def _capitalised(word: str) -> str:
    return word if word in ("of", "the") else word.upper() if len(word) == 2 else word[0].upper() + word[1:]


def _name_end(at: _Stumble) -> int:
    stops = (word for word in at.words[at.position + 1 :] if word.among("for", "on", "is", ":", "extends", "by"))
    return next((word.start for word in stops), at.words[-1].end)


def _anything_else(at: _Stumble) -> Advice:
    word, before = at.word(), at.word(-1)
    opening = next(
        (w for w in reversed(at.words[: at.position]) if w.text in _PATTERNS and w.text.isalpha() and _opens(at, w)),
        at.words[0],
    )
    pattern = f"For example: {_PATTERNS[opening.text]}" if opening.text in _PATTERNS and at.start == "line" else ""
    if at.start == "row":
        pattern = "A row reads like this: 1 to 4: 2"
    options = sorted(f'"{text}"' for text in at.expected if not text.isupper())
    options += [words for sort, words in _SORTS.items() if sort in at.expected]
    if "NUMERAL" in at.expected and "TERM" in at.expected and at.position:
        needed = "It needs a number or a Capitalised name."
    else:
        needed = f"It needs {' or '.join(options)}." if 0 < len(options) <= 3 else ""
    if word.sort == "END":
        if at.position == 1 and before.sort in ("TERM", "STRING"):
            return (
                "A name alone is not a rule.",
                f'Write "{before.text} is 1" or "{before.text}: number", or "> {before.text}" for prose.',
            )
        return "This line stops too soon.", f"{needed} {pattern}".strip()
    if at.position == 0 and at.start == "expr":
        return f'"{word.text}" is not dice or a number.', "For example: 2d6 + 1"
    if at.position == 0:
        return (
            f'A line cannot start with "{word.text}".',
            pattern or 'Prose starts with ">", and game terms with a capital letter.',
        )
    if word.sort == "THROW" and before.sort == "TERM":
        return "A computed number of dice goes in brackets.", f"Write ({before.text}){word.text}."
    if word.sort in ("TERM", "NUMERAL", "THROW") and before.sort in ("TERM", "NUMERAL", "THROW") and not pattern:
        return f'Something is missing between "{before.text}" and "{word.text}".', "Join them with +, -, * or a comma."
    return f'"{at.span.text}" does not fit here.', f"{needed} {pattern}".strip()


def _opens(at: _Stumble, word: Word) -> bool:
    index = at.words.index(word)
    return index == 0 or at.words[index - 1].among(":", "replace", "remove", "quietly")


_ADVISERS: tuple[Callable[[_Stumble], Advice], ...] = (
    _prose,
    _punctuation,
    _capitalised_keyword,
    _symbols,
    _field_without_type,
    _other_word,
    _names,
    _anything_else,
)
