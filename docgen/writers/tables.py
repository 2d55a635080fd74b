"""Lays out tables and stat blocks."""

from ...interpreter import model
from ...interpreter.english import phrases as p
from ...interpreter.english.amounts import amount_of
from ...interpreter.english.rendering import TYPESET
from ...interpreter.english.words import row_key, spoken_name
from ...interpreter.model import Effect, Entry, Kind, traversal
from ...interpreter.model import nodes as m
from ..model import Block, Heading, Paragraph, StatBlock, Table, Text, words
from ..play import Subject, sample_of, traits_of
from ..splitting import split_by_width
from .context import Context
from .effects import effect_blocks
from .page import SPACE_PER_TABLE

_LONG_TABLE = 12
_NOT_INSIDE_ITSELF = "If a row comes up again while you are rolling for that row, roll again."
Stats = tuple[tuple[str, str], ...]


def table_blocks(context: Context, table: model.Table, heading: bool = True, split: bool = True) -> list[Block]:
    """With `split`, one that is too wide for a column is given in parts."""
    page = context.page
    page.space.take(SPACE_PER_TABLE)
    grid = Table((_key_heading(context, table), *(table.columns or [table.name])), _rows(context, table), _align(table))
    if heading and len(grid.rows) > _LONG_TABLE and grid.align == "CC":
        grid = _side_by_side(grid)
    described = context.described(table)
    return [
        *([Heading(3, page.title(table), page.anchor(table))] if heading else []),
        *(block._replace(leads=True) for block in described if isinstance(block, Paragraph)),
        *(split_by_width(grid) if split else [grid]),
        *([Paragraph(words(_NOT_INSIDE_ITSELF), "small")] if _rolls_on_itself(table) else []),
        *(block for block in described if not isinstance(block, Paragraph)),
    ]


def _rolls_on_itself(table: model.Table) -> bool:
    parts = (part for row in table.rows for cell in row.cells if cell for part in traversal.walk(cell))
    return any(isinstance(part, m.TableRolls) and part.table is table for part in parts)


def _key_heading(context: Context, table: model.Table) -> str:
    if table.dice:
        return context.page.plain(context.voice.formula(table.dice))
    scale = table.key_type.scale
    return table.heading or (scale.name if scale else "")


def _rows(context: Context, table: model.Table) -> tuple[tuple[Text, ...], ...]:
    # If the author gave any cell a sign, all of its column has one.
    columns = zip(*(row.cells for row in table.rows), strict=True)
    are_signed = [
        type_.sort != "text" and any(cell and cell.span.text.startswith(("+", "-", "−")) for cell in column)
        for column, type_ in zip(columns, table.types, strict=True)
    ]

    def cell_text(cell: m.Formula | None, is_signed: bool) -> Text:
        if cell is None:
            return words("—")
        phrase = context.voice.wording(cell)
        return context.page.text(p.signed(phrase) if is_signed else phrase)

    return tuple(
        (words(row_key(table, row, TYPESET.minus, TYPESET.dash)), *map(cell_text, row.cells, are_signed))
        for row in table.rows
    )


def _align(table: model.Table) -> str:
    cells = "".join("L" if type_.sort in ("text", "choice") else "C" for type_ in table.types)
    if any(type_.units for type_ in table.types):
        # In columns of equal width, an amount would be squeezed until it wraps.
        cells = cells.replace("C", "c")
    if table.key_type.scale:
        return ("L" if cells.islower() else "l") + cells
    return ("c" if "L" in cells else "C") + cells


def _side_by_side(table: Table) -> Table:
    """The second half of its rows beside the first."""
    half = (len(table.rows) + 1) // 2
    blank: tuple[Text, ...] = ((), ())
    pairs = zip(table.rows[:half], [*table.rows[half:], blank], strict=False)
    return Table(table.header * 2, tuple(left + right for left, right in pairs), table.align * 2)


def preset_block(context: Context, preset: Kind) -> StatBlock:
    sample = sample_of(preset)
    described = (*context.described(preset), *trait_blocks(context, traits_of(preset, sample)))
    stats = _preset_stats(context, preset, sample)
    return StatBlock(preset.name, preset.base.name, stats, described, context.page.anchor(preset))


def trait_blocks(context: Context, traits: list[Effect]) -> list[Block]:
    """A repeat of their definitions, which keep the anchors."""
    with context.page.without_anchors():
        return [block for trait in traits for block in effect_blocks(context, trait, "rules")]


def _preset_stats(context: Context, preset: Kind, sample: Subject | None) -> Stats:
    stated = [entry for entry in preset.entries.values() if entry.owner and entry.owner.preset]
    if sample:
        stats = dict(member_stats(context, sample))
        for entry in stated:
            if not entry.quiet and (rule := _rule_behind(context, entry, sample)):
                stats[spoken_name(entry)] = context.page.plain(p.Aside(stats.get(spoken_name(entry), "0"), rule))
        return tuple(stats.items())
    values = {spoken_name(entry): entry.value for entry in stated if not entry.root.trait}
    return tuple((name, context.page.plain(context.voice.formula(value))) for name, value in values.items() if value)


def _rule_behind(context: Context, entry: Entry, sample: Subject) -> p.Phrase:
    """What a preset says of a value, if a member of it in some other game could come out unlike the sample."""
    if entry.value is None or entry.dice or not entry.stored:
        return ""
    known = context.voice.known(entry.value)
    if known is None:
        return context.voice.formula(entry.value) if not traversal.is_constant(entry.value) else ""
    is_cut_down = isinstance(known, int) and known > sample.sheet.caps.get(entry.name, known)
    return p.words(p.Amount(known), "if the cap allows") if is_cut_down else ""


def member_stats(context: Context, subject: Subject) -> Stats:
    """The values worth a line in a stat block. A pool that is not full is such as "2 of 6"."""
    sheet = subject.sheet
    stats: list[tuple[str, str]] = []
    for name, value in sheet.values.items():
        entry, cap = sheet.entries[name], sheet.caps.get(name, value)
        if entry.quiet or entry.root.trait or not _is_worth_a_line(entry, value or cap, subject):
            continue
        amount = shown_amount(entry, value)
        shown = amount if cap == value else p.words(amount, "of", amount_of(cap, entry.type))
        stats.append((label_of(entry), context.page.plain(shown)))
    return tuple(stats)


def label_of(entry: Entry) -> str:
    """Among a member's other values, one that comes and goes with an effect has to say which."""
    return f"{entry.within.name} {entry.short_name}" if entry.within and not entry.within.flag else spoken_name(entry)


def shown_amount(entry: Entry, value: object) -> p.Phrase:
    return amount_of(value, entry.type) if entry.type.units else p.Amount(value, entry.signed)


def _is_worth_a_line(entry: Entry, value: object, subject: Subject) -> bool:
    """Not one that is empty, nor a 0 or a yes or no that nobody has stated."""
    if value in (None, (), ""):
        return False
    is_stated = entry.key in subject.stated or bool(entry.owner and entry.owner.preset)
    return is_stated or (bool(value) and not isinstance(value, bool))
