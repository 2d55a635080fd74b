"""Where the parser stopped, and what an adviser can say about it."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from typing import NamedTuple

from ..diagnostics import Mend, nearest
from ..records import node
from ..shorthand import Shorthand
from ..source import Source, Span
from ..tokens import Word
from ..tree import Start
from .surroundings import Surroundings, surroundings_in


class Advice(NamedTuple):
    """With no `span`, it is about the word at which the parser stopped."""

    message: str
    hint: str
    span: Span | None = None
    mend: Mend | None = None


@node
class Stumble:
    """The word at `position` is not among those `expected`. The sort of the word past the last is "END".

    An adviser can `parse` other words, to try a guess out.
    """

    source: Source
    words: Sequence[Word]
    position: int
    expected: set[str]
    keywords: Collection[str]
    start: Start
    unclear: Mapping[Word, Shorthand]
    parse: Callable[[Source, Sequence[Word], Start], object]

    def near(self, offset: int) -> Word:
        index = self.position + offset
        if 0 <= index < len(self.words):
            return self.words[index]
        end = self.words[-1].end
        return Word("END", "", end, end)

    @property
    def word(self) -> Word:
        return self.near(0)

    @property
    def before(self) -> Word:
        return self.near(-1)

    @property
    def after(self) -> Word:
        return self.near(1)

    @property
    def span(self) -> Span:
        return self.covering(self.word, self.word)

    @property
    def step(self) -> Sequence[Word]:
        """The line; or if the parser got past a colon or a word such as "quietly", what comes after that."""
        openers = [index for index in range(self.position) if self.words[index].among(":", "quietly", "replace")]
        return self.words[openers[-1] + 1 if openers else 0 :] or [self.word]

    @property
    def file(self) -> Surroundings:
        return surroundings_in(self.source)

    def covering(self, first: Word, last: Word) -> Span:
        return Span(self.source, first.start, last.end)

    def typed(self, words: Sequence[Word]) -> str:
        return self.covering(words[0], words[-1]).text

    def line_starts(self, *texts: str) -> bool:
        return self.words[0].among(*texts)

    def is_unknown(self, word: Word) -> bool:
        """Whether it is a lower-case word that the language does not have."""
        return word.sort == "plain" and word.text[0].isalpha() and word.text not in self.keywords

    def nearest_keyword(self, word: Word, keywords: Iterable[str]) -> str | None:
        """The one of which it may be a misspelling."""
        if not self.is_unknown(word) or len(word.text) <= 3:
            return None
        keyword = nearest(word.text, keywords)
        return keyword if keyword and abs(len(keyword) - len(word.text)) < 3 else None

    def spaced(self, text: str) -> Mend:
        """Puts words in place of the one that does not fit, with a space on each side."""
        if self.before.end == self.word.start:
            text = " " + text
        if self.after.start == self.word.end and self.after.sort != "END":
            text += " "
        return Mend(self.span, text)


def rewrite(message: str, span: Span, text: str) -> Advice:
    """The advice to write `text` in place of `span`."""
    return Advice(message, f'Write "{text}".', span, Mend(span, text))


def put_in_quotes(message: str, span: Span) -> Advice:
    return Advice(message, f'Write "{span.text}".', span, Mend(span, f'"{span.text}"'))
