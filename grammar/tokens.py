"""Splits one line into words, joining Capitalised ones into terms."""

import re
from typing import NamedTuple

from .source import Source

UNITS = ("second", "round", "turn", "minute", "hour", "day", "week", "month", "year")
SPACES = " \t\u00a0\u2009\u202f\u3000\u200b\ufeff"

_LETTER = rf"""[^\s!-/:-@\[-^`{{-~“”„‘’−–—×÷≤≥≠{SPACES}]"""
NOTATION = re.compile(
    r"(?P<count>[0-9]*)d(?P<sides>[0-9]+|%|f)(?P<explode>!{0,2})(?:k(?P<end>[hl]?)(?P<kept>[0-9]*))?"
    r"|(?P<rolled>[0-9]+)k(?P<best>[0-9]+)",
    re.IGNORECASE,
)
_TOKEN = re.compile(
    rf"""[{SPACES}]*(?:
      (?P<COMMENT>\#.*)
    | (?P<STRING>"[^"\n]*"|["“”„][^"“”\n]*["“”])
    | (?P<THROW>(?!DF|Df)(?i:{re.sub(r"[?]P<[a-z]+>", "?:", NOTATION.pattern)})(?!{_LETTER}))
    | (?P<NUMERAL>[0-9]+(?:\.[0-9]+)?)
    | (?P<_APOSTROPHE>(?<![{SPACES}])['’‘][sS](?!{_LETTER})|(?<=[sS])['’])
    | (?P<side>or[{SPACES}]+(?:more|less)(?!{_LETTER}))
    | (?P<word>{_LETTER}+)
    | (?P<symbol>[<>!=]=|[^{SPACES}\n])
    )""",
    re.VERBOSE,
)
_SPELLINGS = {"−": "-", "–": "-", "—": "-", "×": "*", "÷": "/", "license": "licence"}


class Word(NamedTuple):
    """`sort` is a terminal of the grammar, or "plain" for a lower-case word or a symbol."""

    sort: str
    text: str
    start: int
    end: int

    def among(self, *texts: str) -> bool:
        return self.sort == "plain" and self.text in texts


def split(source: Source, start: int, end: int) -> list[Word]:
    words: list[Word] = []
    for match in _TOKEN.finditer(source.text, start, end):
        sort = match.lastgroup or ""
        text, at = match[sort], match.start(sort)
        if sort == "COMMENT":
            break
        if text == ">" and (not words or words[-1].among(":", "replace")):
            words.append(Word("PROSE", source.text[at:end], at, end))
            break
        if sort == "word" and text[0].isalpha() and text[0] == text[0].title():
            _add_term(words, Word("TERM", text, at, match.end()))
        elif sort == "word" and text.removesuffix("s") in UNITS:
            words.append(Word("UNIT", text.removesuffix("s"), at, match.end()))
        elif sort.islower():
            words.append(Word("plain", _SPELLINGS.get(text) or " ".join(text.split()), at, match.end()))
        else:
            words.append(Word(sort, text, at, match.end()))
    _mark_negative_band(words)
    return words


def _add_term(words: list[Word], term: Word) -> None:
    first = len(words) - 1
    while first >= 0 and words[first].among("of", "the"):
        first -= 1
    if first >= 0 and words[first].sort == "TERM":
        text = " ".join(word.text for word in [*words[first:], term])
        words[first:] = [Word("TERM", text, words[first].start, term.end)]
    else:
        words.append(term)


def _mark_negative_band(words: list[Word]) -> None:
    """Tell the band `-1 to 2:` from the modifier `-1 to AC`, which takes more lookahead than the parser has."""
    at = 1 if words and words[0].among("replace", "remove", "change") else 0
    if len(words) < at + 3 or not words[at].among("-") or words[at + 1].sort != "NUMERAL":
        return
    after, *rest = words[at + 2 :]
    to_number = after.among("to") and rest and (rest[0].sort == "NUMERAL" or rest[0].among("-", "+"))
    if to_number or after.among(":", "or more", "or less"):
        words[at] = words[at]._replace(sort="_NEGATIVE")
