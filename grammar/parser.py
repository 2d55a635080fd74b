"""Parses the words of one line by the grammar in rules.lark."""

from collections.abc import Sequence

from . import limits
from .diagnostics import error
from .rereading import read_another_way
from .shapes import TERMINALS, Shape, Stuck, shape_of
from .source import Source, Span
from .tokens import Word
from .tree import Phrase, Start

_MOST_REREADINGS = 8
_DEEPEST = 2 * limits.NESTING


def parse_words(source: Source, words: Sequence[Word], start: Start) -> Phrase:
    """What `words` make, read as the grammar's rule `start`. Raises RetinueError if they make nothing."""
    if len(words) > limits.LINE_WORDS or words[-1].sort == "EXCESS":
        whole = Span(source, words[0].start, words[-1].end)
        raise error(f"This line has more than {limits.LINE_WORDS:,} words.", whole, "Give its parts names.")
    shape = _parse(words, start)
    if isinstance(shape, Shape):
        return _phrase(shape, source, words, 0)
    # Most files have no shorthand, and no mistakes.
    from .shorthand import spell_out

    words, unclear = spell_out(source, words, start)
    shape = _parse(words, start)
    if isinstance(shape, Shape):
        return _phrase(shape, source, words, 0)
    reread, stuck = words, shape
    for _ in range(_MOST_REREADINGS):
        reread = read_another_way(reread, stuck.position, stuck.expected, TERMINALS)
        if not reread:
            break
        stuck = _parse(reread, start)
        if isinstance(stuck, Shape):
            return _phrase(stuck, source, reread, 0)
        # A reading that gets well past a unit or a count is the one that was meant, and its mistake is further on.
        if shape.position + 2 < stuck.position < len(reread) and len(reread) >= len(words):
            words, shape = reread, stuck
    from .mistakes import Stumble, explain

    stumble = Stumble(source, words, shape.position, shape.expected, TERMINALS.keys(), start, unclear, parse_words)
    raise explain(stumble)


def _parse(words: Sequence[Word], start: Start) -> Shape | Stuck:
    terminals = [TERMINALS.get(word.text, "UNKNOWN") if word.sort == "plain" else word.sort for word in words]
    return shape_of(tuple(terminals), start)


def _phrase(shape: Shape, source: Source, words: Sequence[Word], depth: int) -> Phrase:
    start, end = words[shape.first].start, words[shape.last].end
    if depth > _DEEPEST:
        raise error("This line is nested too deeply.", Span(source, start, end), "Give its parts names.")
    parts: list[Phrase | Word | None] = []
    for part in shape.parts:
        if isinstance(part, Shape):
            parts.append(_phrase(part, source, words, depth + 1))
        else:
            parts.append(None if part is None else words[part])
    return Phrase(shape.rule, start, end, tuple(parts))
