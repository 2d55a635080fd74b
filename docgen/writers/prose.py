"""An author's prose as blocks. Of Markdown, only emphasis and lists mean anything; all else is printed as typed.

Whatever Markdown must not see is held back behind a numbered mark, made of characters that no rule file can hold.
"""

import re
from collections.abc import Iterator, Sequence
from functools import cache, lru_cache
from typing import TYPE_CHECKING

from ...interpreter.model import nodes as m
from ..model import Block, Bullets, Paragraph, Span, Text, words
from .page import Page
from .voice import PageVoice

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.token import Token

_HELD = re.compile("\x06([0-9]+)\x07")
# An escaped star, and a plus or a minus that starts a line of numbers, are text and not Markdown.
_LITERAL = re.compile(r"\\([*_])|^( *\+| *-(?= ?[0-9]+(?:$|[ ,.d])(?<!\. )(?:to |on |$)))", re.MULTILINE)
_MAY_BE_MARKDOWN = re.compile(r"[*_]|^ *(-|[0-9]+[.)])( |$)", re.MULTILINE)
_DEEPEST_LIST = 40


@cache
def _markdown() -> "MarkdownIt":
    from markdown_it import MarkdownIt

    return MarkdownIt("zero", {"maxNesting": 1000}).enable(["emphasis", "list", "newline"])


@lru_cache(maxsize=256)
def _tokens_of(source: str) -> "Sequence[Token]":
    """From one preview to the next, nearly all of the prose is the same."""
    return _markdown().parse(source)


def prose(page: Page, voice: PageVoice, template: m.Template) -> list[Block]:
    reader = _Reader()
    parts: list[str] = []
    for part in template.parts:
        parts.append(part if isinstance(part, str) else reader.hold(page.text(voice.in_prose(part))))
    source = _LITERAL.sub(lambda found: reader.hold(words(found[1] or found[2].strip())), "".join(parts))
    page.space.take(len(source))
    too_deep = any(len(re.findall(r"[-*] |[.)] |  ", line[:200])) > _DEEPEST_LIST for line in source.split("\n"))
    if _MAY_BE_MARKDOWN.search(source) and not too_deep:
        return reader.blocks(iter(_tokens_of(source)))
    paragraphs = (" ".join(line.strip() for line in each.strip().split("\n")) for each in re.split(r"\n\s*\n", source))
    return [Paragraph(reader.restored(paragraph)) for paragraph in paragraphs if paragraph]


class _Reader:
    def __init__(self) -> None:
        self._held: list[Text] = []

    def hold(self, text: Text) -> str:
        self._held.append(text)
        return f"\x06{len(self._held) - 1}\x07"

    def restored(self, source: str, bold: bool = False, italic: bool = False) -> Text:
        spans: list[Span] = []
        # Splitting gives text and the numbers of marks by turns.
        for at, part in enumerate(_HELD.split(source)):
            spans += self._held[int(part)] if at % 2 else words(part)
        return tuple(Span(span.text, bold or span.bold, italic, span.link) for span in spans if span.text)

    def blocks(self, tokens: "Iterator[Token]") -> list[Block]:
        """Up to the token that closes the item that they are in."""
        blocks: list[Block] = []
        for token in tokens:
            if token.type == "inline":
                blocks.append(Paragraph(self._inline(token.children or [])))
            elif token.type in ("bullet_list_open", "ordered_list_open"):
                items: list[tuple[Block, ...]] = []
                while next(tokens).type == "list_item_open":
                    items.append(tuple(self.blocks(tokens)))
                start = int(token.attrs.get("start", 1)) if token.tag == "ol" else None
                blocks.append(Bullets(tuple(items), start))
            elif token.type == "list_item_close":
                break
        return blocks

    def _inline(self, tokens: "list[Token]") -> Text:
        spans: list[Span] = []
        depth = {"strong": 0, "em": 0}
        for token in tokens:
            if token.tag in depth:
                depth[token.tag] += token.nesting
            else:
                source = token.content if token.type == "text" else " "
                spans += self.restored(source, depth["strong"] > 0, depth["em"] > 0)
        return tuple(spans)
