"""What a handout is made of, whatever its format. Each template has a macro for each block."""

from collections.abc import Iterable, Iterator
from typing import Literal, NamedTuple


class Span(NamedTuple):
    """`link` is an anchor, which may be in another document and is then no link."""

    text: str
    bold: bool = False
    italic: bool = False
    link: str = ""


Text = tuple[Span, ...]


def plain(text: Text) -> str:
    return "".join(span.text for span in text)


def words(text: str, bold: bool = False) -> Text:
    return (Span(text, bold),)


class Heading(NamedTuple):
    level: int
    text: str
    anchor: str = ""
    tag: str = ""


class Paragraph(NamedTuple):
    """One that `leads` into the next block is kept with it."""

    text: Text
    style: Literal["body", "meta", "term", "small"] = "body"
    anchors: tuple[str, ...] = ()
    leads: bool = False


class Bullets(NamedTuple):
    """`start` is the first number, or None for bullets."""

    items: "tuple[tuple[Block, ...], ...]"
    start: int | None = None


class Table(NamedTuple):
    """Each letter of `align` is l, c or r for a column, in capitals if the column takes up the spare width."""

    header: tuple[str, ...]
    rows: tuple[tuple[Text, ...], ...]
    align: str


class Callout(NamedTuple):
    sort: Literal["ruling", "example", "gm"]
    title: str
    blocks: "tuple[Block, ...]"


class StatBlock(NamedTuple):
    title: str
    subtitle: str
    stats: tuple[tuple[str, str], ...]
    blocks: "tuple[Block, ...]" = ()
    anchor: str = ""


class Bar(NamedTuple):
    """A length from 0 to 1, and its label, for each series."""

    label: str
    lengths: tuple[float, ...]
    values: tuple[str, ...]


class Chart(NamedTuple):
    title: str
    bars: tuple[Bar, ...]
    series: tuple[str, ...] = ()


class Tracker(NamedTuple):
    label: str
    boxes: int
    filled: int
    note: str = ""


class Fields(NamedTuple):
    """Boxes on a sheet, each with its label and its value. A value of True or False is a tick box."""

    fields: tuple[tuple[str, str | bool], ...]


class Group(NamedTuple):
    """A card, or a panel of the screen."""

    title: str
    tag: str
    blocks: "tuple[Block, ...]"


class Index(NamedTuple):
    """Each term with what it is, and its anchor."""

    title: str
    entries: tuple[tuple[str, str, str], ...]


Block = Heading | Paragraph | Bullets | Table | Callout | StatBlock | Chart | Tracker | Fields | Group | Index


class Part(NamedTuple):
    """It starts a page. `blocks` run in two columns, between the `opening` and `closing` that span the page.

    With `notes`, what is left of its last page is ruled for writing on.
    """

    title: str
    subtitle: str
    opening: tuple[Block, ...] = ()
    blocks: tuple[Block, ...] = ()
    closing: tuple[Block, ...] = ()
    notes: bool = False


class Document(NamedTuple):
    layout: Literal["pages", "screen", "cards"]
    title: str
    parts: tuple[Part, ...]
    footer: str = ""

    @property
    def anchors(self) -> set[str]:
        return anchors_in(block for part in self.parts for block in (*part.opening, *part.blocks, *part.closing))


def anchors_in(blocks: Iterable[Block]) -> set[str]:
    return {
        anchor
        for block in every_block(blocks)
        for anchor in getattr(block, "anchors", None) or [getattr(block, "anchor", "")]
        if anchor
    }


def every_block(blocks: Iterable[Block]) -> Iterator[Block]:
    for block in blocks:
        yield block
        for inner in block.items if isinstance(block, Bullets) else [getattr(block, "blocks", ())]:
            yield from every_block(inner)


def lines_of(blocks: Iterable[Block]) -> list[Text]:
    """Blocks as bare lines of text, for comparing or measuring them."""
    lines: list[Text] = []
    for block in every_block(blocks):
        if isinstance(block, Paragraph):
            lines.append(block.text)
        elif isinstance(block, Table):
            for first, *rest in block.rows:
                named = block.header[1:] if len(rest) > 1 else ("",)
                cells = [
                    (Span(", " * bool(at) + f"{name} ".lstrip()), *cell)
                    for at, (name, cell) in enumerate(zip(named, rest, strict=False))
                ]
                lines.append((*first, Span(": "), *(span for cell in cells for span in cell)))
        elif isinstance(block, StatBlock):
            lines += [words(f"{name} {value}") for name, value in block.stats]
    return lines
