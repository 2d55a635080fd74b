"""Cuts long blocks up, for cards and Homebrewery's columns, in which text does not flow on by itself."""

from collections.abc import Iterator

from .model import (
    Block,
    Bullets,
    Callout,
    Group,
    Heading,
    Index,
    Paragraph,
    Part,
    Span,
    StatBlock,
    Table,
    Text,
    lines_of,
    plain,
)

_MOST_LETTERS = 330
_MOST_ROWS = 8
_TABLE_LETTERS = 54
# A Homebrewery column holds about 58 lines of 58 letters. What overflows it is lost, so they are broken early.
_COLUMN_LINES = 50
_LINE_LETTERS = 52


def pieces(block: Block) -> Iterator[Block]:
    size = sum(len(plain(line)) for line in lines_of([block]))
    if isinstance(block, Table) and (len(block.rows) > _MOST_ROWS or size > _MOST_LETTERS):
        if any(len(plain(cell)) > _MOST_LETTERS // 2 for row in block.rows for cell in row):
            yield from (piece for line in lines_of([block]) for piece in pieces(Paragraph(line)))
        else:
            step = max(1, min(_MOST_ROWS, len(block.rows) * _MOST_LETTERS // size))
            step -= step % 2 * (step > 1)  # Keeps the stripes in step.
            yield from (
                block._replace(rows=block.rows[at : at + step], header=() if at else block.header)
                for at in range(0, len(block.rows), step)
            )
    elif isinstance(block, Bullets) and (size > _MOST_LETTERS or len(block.items) > _MOST_ROWS):
        for number, item in enumerate(block.items):
            first, *rest = [piece for inner in item for piece in pieces(inner)] or [Paragraph(())]
            yield Bullets(((first,),), None if block.start is None else block.start + number)
            yield from rest
    elif isinstance(block, Callout) and (size > _MOST_LETTERS or len(lines_of([block])) > _MOST_ROWS):
        yield from (block._replace(blocks=(piece,)) for inner in block.blocks for piece in pieces(inner))
    elif isinstance(block, Paragraph) and size > _MOST_LETTERS:
        yield from (block._replace(text=text) for text in _cut(block.text))
    else:
        yield block


def narrowest(table: Table) -> list[int]:
    """The letters that each column needs for its longest word and its padding."""
    rows = [*([table.header] if table.header else []), *([plain(cell) for cell in row] for row in table.rows)]
    longest = (max(map(len, " ".join(column).split()), default=0) for column in zip(*rows, strict=True))
    return [min(letters, 20) + 2 for letters in longest]


def narrowed(table: Table) -> list[Table]:
    """A table that is too wide for a column as several, each with the first column."""
    needs, runs = narrowest(table), [[0]]
    for at in range(1, len(needs)):
        if len(runs[-1]) > 1 and sum(needs[each] for each in runs[-1]) + needs[at] > _TABLE_LETTERS:
            runs.append([0])
        runs[-1].append(at)
    return [
        Table(
            tuple(table.header[at] for at in run),
            tuple(tuple(row[at] for at in run) for row in table.rows),
            "".join(table.align[at] for at in run),
        )
        for run in runs
    ]


def _cut(text: Text) -> Iterator[Text]:
    """At the end of a sentence if there is one in reach, or else between words."""
    piece: list[Span] = []
    room = _MOST_LETTERS
    for span in text:
        rest = span.text
        while len(rest) > room:
            at = rest.rfind(". ", 0, room) + 2
            at = at if at > 1 else rest.rfind(" ", 0, room) + 1 or (0 if piece else room)
            yield (*piece, span._replace(text=rest[:at]))
            piece, room, rest = [], _MOST_LETTERS, rest[at:]
        piece.append(span._replace(text=rest))
        room -= len(rest)
    yield tuple(piece)


def in_columns(part: Part) -> list[list[Block]]:
    columns: list[list[Block]] = [[]]
    for block in (each for whole in (*part.opening, *part.blocks, *part.closing) for each in _flattened(whole)):
        # The title takes up the top of the first page.
        room = _COLUMN_LINES - (7 if len(columns) <= 2 else 0)
        if columns[-1] and sum(map(_height, columns[-1])) + _height(block) > room:
            kept: list[Block] = []
            while len(columns[-1]) > 1 and (
                isinstance(columns[-1][-1], Heading) or getattr(columns[-1][-1], "leads", False)
            ):
                kept.insert(0, columns[-1].pop())
            columns.append(kept)
        columns[-1].append(block)
    return columns


def _flattened(block: Block) -> Iterator[Block]:
    if isinstance(block, Group):
        yield Heading(1 if block.tag == "section" else 2, block.title, tag=block.tag)
        yield from (each for inner in block.blocks for each in _flattened(inner))
    elif isinstance(block, Index):
        yield from (block._replace(entries=block.entries[at : at + 60]) for at in range(0, len(block.entries), 60))
    elif _height(block) > _COLUMN_LINES // 2:
        yield from (
            each._replace(header=block.header) if isinstance(each, Table) and isinstance(block, Table) else each
            for each in pieces(block)
        )
    else:
        yield block


def _height(block: Block) -> float:
    """In lines, generously."""
    listed = getattr(block, "entries", None) or getattr(block, "fields", ())
    letters = [len(plain(line)) for line in lines_of([block])] or [
        sum(len(f"{each[0]}{each[1]}") + 5 for each in listed)
    ]
    lines = sum(count // (_LINE_LETTERS - 14 * isinstance(block, Table)) + 1 for count in letters) + len(
        getattr(block, "bars", ())
    )
    if isinstance(block, Heading):
        return 3.5 if block.level == 1 else 2.5
    return lines + (6 if isinstance(block, StatBlock) else 3 if isinstance(block, Table | Callout) else 0.7)
