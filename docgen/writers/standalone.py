"""For cards and sheets, which have no book around them: a rule with what its reader needs beside it."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import replace

from ...interpreter.english import phrases as p
from ...interpreter.english.lasting import having
from ...interpreter.english.quiet import versions_of
from ...interpreter.english.rolls import effects_applied, standing
from ...interpreter.model import Action, Definition, Effect, Entry, Kind, Modifier, Rule, Table, traversal
from ...interpreter.model import nodes as m
from ..model import Block, Paragraph, Span
from .actions import Columns, write_rule
from .book import Book
from .context import Context
from .effects import does_more_than_add, effect_blocks, with_gifts
from .page import kind_name
from .voice import OtherVoice


def rule_with_effects(
    context: Context, rule: Rule, chances: Mapping[Entry, Columns] | None = None, told: Collection[Effect] = ()
) -> list[Block]:
    """A rule, and then what the effects that it applies mean, unless it says so itself or the page has `told` them."""
    written = write_rule(context, rule, chances)
    untold = with_gifts(effect for effect, is_told in written.effects.items() if effect.passages or not is_told)
    meanings = (effect_blocks(context, effect) for effect in untold if effect not in told)
    return [*written.blocks, *(block for blocks in meanings for block in blocks)]


def modifiers_to_rolls(context: Context, rules: Sequence[Rule]) -> list[Block]:
    """For the card of these rules: all that may be added to their named rolls, but for the effects that they apply."""
    readers: dict[Modifier, Kind] = {}
    for rule in rules:
        steps = context.steps.outliner.rule(rule)
        rolls = [step.shared for step in traversal.all_steps(steps) if isinstance(step, m.Roll) and step.shared]
        told = with_gifts(effects_applied(steps)) if isinstance(rule, Action) else [rule.within]
        for modifier in modifiers_to(context.ruleset.families[rule.kind], rolls):
            if modifier.effect is None or modifier.effect not in told:
                readers[modifier] = rule.kind
    return [block for modifier, kind in readers.items() for block in modifier_from_elsewhere(context, modifier, kind)]


def effects_of(context: Context, rules: Iterable[Rule], told: Collection[Effect] = ()) -> list[Block]:
    """What the effects that these rules apply mean, for those that have no card or section of their own."""
    applied = (effect for rule in rules for effect, is_told in effects_applied(rule.steps).items() if not is_told)
    plain = [effect for effect in with_gifts(applied) if not does_more_than_add(effect) and effect not in told]
    return [block for effect in plain for block in effect_blocks(context, effect)]


def modifiers_to(kinds: Iterable[Kind], rolls: Collection[Entry]) -> list[Modifier]:
    """Those that can reach any of these rolls, as a member of any of these kinds makes it."""
    found = (modifier for kind in kinds for roll in rolls for modifier, _ in kind.modifiers.get(roll, ()))
    return [each for each in dict.fromkeys(found) if not each.quiet and not (each.effect and each.effect.quiet)]


def reaches_others(modifier: Modifier) -> bool:
    return any(through for through, _ in modifier.reaches)


def modifier_from_elsewhere(context: Context, modifier: Modifier, reader: Kind) -> list[Block]:
    """A modifier away from its kind or effect, and so after the words that say when it counts."""
    holder = modifier.holder
    assert holder
    actor = m.Actor(modifier.span, holder)
    voice = context.voice
    conditions: list[m.Formula] = [having(modifier.effect)] if modifier.effect else []
    source: p.Phrase = ""
    if reaches_others(modifier):
        source = "" if holder.is_game else p.words("from each", p.term(holder))
        # An author's own words speak to the holder.
        voice = voice if modifier.worded else OtherVoice(context.ruleset, holder)
        modifier = replace(modifier, reaches=tuple((_spelled(whom), target) for whom, target in modifier.reaches))
    elif not reader.is_a(holder):
        conditions.insert(0, m.OfKind(modifier.span, actor, holder))
    when = p.words("if", p.logic("and", map(voice.condition, conditions))) if conditions else ""
    lead = p.separated([source, when], ", ")
    return [Paragraph(context.page.text(p.Sentence(p.separated([lead, standing(voice, modifier)], ": "))))]


def _spelled(whom: m.Formula | None) -> m.Formula | None:
    """A list by its formula, as its name is defined on the holder's page and not on the reader's."""
    if not isinstance(whom, m.Read) or not isinstance(whom.owner, m.Actor) or whom.arguments:
        return whom
    entry = whom.entry
    return entry.value if entry.sort == "derived" and not entry.worded and len(versions_of(entry)) == 1 else whom


def value_with_owner(book: Book, entry: Entry) -> list[Block]:
    """A quiet value that had to keep its name. It says whose it is, if kinds differ in that."""
    blocks = book.values.entry(entry)
    if entry.owner and len(versions_of(entry.root)) > 1:
        blocks.insert(0, Paragraph((Span(kind_name(entry.owner), bold=True, italic=True),), "meta", leads=True))
    return blocks


def tables_used(book: Book, rules: Iterable[Rule], named: Iterable[Definition]) -> list[Table]:
    """Those that the rules' steps use, and those among the terms that were `named` in laying them out."""
    used = set(named)
    for rule in rules:
        used.update(book.ruleset.needs.get(rule.root, ()), _tables_listed_by(rule))
    pending = [each for each in used if isinstance(each, Table)]
    while pending:
        inside = _tables_in(pending.pop()) - used
        used |= inside
        pending += inside
    return [table for table in book.ruleset.tables.values() if table in used and not table.quiet]


def _tables_listed_by(rule: Rule) -> list[Table]:
    """Those whose rows it takes all together, as in `every Gear`."""
    formulas = (formula for step in traversal.all_steps(rule.steps) for formula in traversal.formulas_of(step))
    groups = (part for formula in formulas for part in traversal.walk(formula) if isinstance(part, m.Group))
    return [group.scale.table for group in groups if group.scale and group.scale.table and not group.repeats]


def _tables_in(table: Table) -> set[Table]:
    """Those that its cells roll on or look up."""
    parts = (part for row in table.rows for cell in row.cells if cell for part in traversal.walk(cell))
    parts = [part.cell if isinstance(part, m.Filled) else part for part in parts]
    return {part.table for part in parts if isinstance(part, m.TableRolls | m.Cell)}
