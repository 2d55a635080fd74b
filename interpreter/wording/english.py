"""Small matters of English."""

import re
from collections.abc import Iterable, Mapping

_SILENT_H = re.compile(r"hour|honou?r|honest|heir", re.IGNORECASE)
_SOUNDED_U = re.compile(r"uni[^dmn]|us[aeu]|ut[ei]|eu|one\b", re.IGNORECASE)
_ADJECTIVE = re.compile(
    r"((?<!e)ed|ing|ous|ful|less|ble|ive|ient|down|slain|(?<=[dkolz])en|prone|dead|blind|deaf|drunk|hurt|lost|hungry|thirsty|ready"
    r"|asleep|awake|alive|afraid|loyal|armed|wet|sick|safe|special|adjacent|present|stable)$|^(in|on|at|under|out) ",
    re.IGNORECASE,
)


def article(noun: str) -> str:
    """The "a" or "an" that goes before a noun."""
    if re.match(r"[A-Z]{2,3}\b", noun):
        return "an" if noun[0] in "AEFHILMNORSX" else "a"
    vowel = noun[:1].lower() in "aeiou" and not _SOUNDED_U.match(noun)
    return "an" if vowel or _SILENT_H.match(noun) else "a"


def plural(noun: str) -> str:
    if is_plural(noun):
        return noun
    if re.search(r"[^aeiou]y$", noun):
        return noun[:-1] + "ies"
    if noun.lower().endswith("man") and noun.lower() not in ("human", "shaman"):
        return noun[:-2] + "en"
    if re.search(r"(?i)(el|wol|dwar|thie|hal|lea|staf)f$|(kni|li|wi)fe$", noun):
        return re.sub(r"f+e?$", "ves", noun)
    return noun + ("es" if re.search(r"(?i)(s|x|z|sh|ch|hero|echo)$", noun) else "s")


def is_adjective(term: str) -> bool:
    """A guess at whether one "is" this or "has" it. An author's `means` overrules it."""
    return bool(_ADJECTIVE.search(term))


def is_plural(term: str) -> bool:
    return term.endswith("s") and not term.endswith(("ss", "us", "is"))


def possessive(noun: str) -> str:
    return "your" if noun == "you" else f"{noun}'" if noun.endswith("s") else f"{noun}'s"


def join(items: Iterable[str], word: str = "and") -> str:
    *most, last = list(items) or [""]
    return f"{', '.join(most)} {word} {last}" if most else last


def capital(text: str) -> str:
    return text[:1].upper() + text[1:]


def sentence(text: str) -> str:
    return capital(text) + ("" if text.endswith((".", "!", "?", ":")) else ".")


def time_in_words(seconds: int, units: Mapping[str, int]) -> str:
    """Such as "1 day 2 hours 1 round"."""
    parts: list[str] = []
    for unit, length in sorted(units.items(), key=lambda item: -item[1]):
        count, seconds = divmod(seconds, length)
        if count:
            parts.append(f"{count} {unit}{'' if count == 1 else 's'}")
    return " ".join(parts) or "0"
