"""Our words for something that another program says more briefly."""

from collections.abc import Sequence
from string import ascii_uppercase
from typing import NamedTuple

from ..tokens import Word
from .stumble import Stumble

IN_WORDS = "The language says this in words."


class Wording(NamedTuple):
    """A formula that looks at the same roll twice needs `steps` before it, to give that roll a name."""

    steps: tuple[str, ...]
    formula: str

    def __str__(self) -> str:
        if not self.steps:
            return f'"{self.formula}"'
        steps = ", ".join(f'"{step}"' for step in self.steps)
        return f'{steps} in a rule, and then "{self.formula}"'


def depth_of(word: Word) -> int:
    return word.among("(", "[", "{") - word.among(")", "]", "}")


def bracketed(words: Sequence[Word]) -> Sequence[Word]:
    """From the bracket that they start with up to its partner, if it has one."""
    depth = 0
    for count, word in enumerate(words, start=1):
        depth += depth_of(word)
        if depth == 0:
            return words[:count]
    return ()


def free_names(at: Stumble) -> list[str]:
    """The letters that the line does not use as names already."""
    taken = {word.text for word in at.words}
    return [letter for letter in ascii_uppercase if letter not in taken]
