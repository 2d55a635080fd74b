"""Lays out any item of a ruleset, and whole sections of them."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import takewhile
from typing import NamedTuple, assert_never

from ...interpreter.english import phrases as p
from ...interpreter.english.words import join, time_in_words
from ...interpreter.model import (
    Action,
    Definition,
    Entry,
    Handler,
    Item,
    Kind,
    Passage,
    Rule,
    Rules,
    Ruleset,
    traversal,
)
from ...interpreter.model import nodes as m
from ..model import Block, Heading, Paragraph
from ..play import fixed_values
from .actions import triggered_blocks, write_rule
from .charts import chart_blocks
from .context import Context
from .effects import effect_blocks
from .examples import example_blocks
from .page import OURS, TURNS, Page, kind_name
from .tables import preset_block, table_blocks
from .values import ValueWriter, only_adds_to
from .voice import PageVoice


class Laid(NamedTuple):
    """An item with its kind, and the blocks of it and of any that are printed together with it."""

    item: Item
    kind: Kind | None
    blocks: list[Block]


class _Index(NamedTuple):
    """`only_extended` are the procedures that nothing does.

    `versions` has all the versions of each rule that is quiet or belongs to no kind, under its root.
    """

    only_extended: set[Action]
    versions: dict[Definition, list[Entry | Action]]


@lru_cache(maxsize=4)
def _index(ruleset: Ruleset) -> _Index:
    """Many sheets share this."""
    rules = [item for item, _ in ruleset.items if isinstance(item, Rule)]
    calls = (step for each in rules for step in traversal.all_steps(each.steps) if isinstance(step, m.Call))
    called = {action.root for call in calls for action in call.actions}
    actions = [each for each in rules if isinstance(each, Action)]
    parents = {each.parent for each in actions}
    only_extended = {each for each in actions if not each.public and each.name in parents and each.root not in called}
    versions: dict[Definition, list[Entry | Action]] = {}
    for item, _ in ruleset.items:
        if isinstance(item, Action) or (isinstance(item, Entry) and item.sort == "derived"):
            versions.setdefault(item.root, []).append(item)
    quiet = {root: each for root, each in versions.items() if any(version.quiet for version in each)}
    quiet |= {entry: versions[entry] for entry in ruleset.values.values() if entry in versions}
    return _Index(only_extended, quiet)


@lru_cache(maxsize=4)
def _for_others(ruleset: Ruleset) -> set[Definition]:
    """The roots of the rules that may be worked out for another member than the one who acts."""
    pending: list[Definition] = []
    formulas: list[m.Formula | None] = []
    for item, _ in ruleset.items:
        if isinstance(item, Entry):
            formulas += [item.value, item.high]
        if isinstance(item, m.Reaction):
            formulas.append(item.watched)
        for modifier in item.modifiers if isinstance(item, m.Effect) else [item]:
            if isinstance(modifier, m.Modifier):
                formulas += [modifier.amount, modifier.condition]
        for step in traversal.all_steps(item.steps) if isinstance(item, Rule) else ():
            formulas += traversal.formulas_of(step)
            if isinstance(step, m.Call) and not isinstance(step.who, m.Actor):
                pending += [action.root for action in step.actions]
    parts = (part for formula in formulas if formula for part in traversal.walk(formula))
    pending += [part.entry.root for part in parts if isinstance(part, m.Read) and not isinstance(part.owner, m.Actor)]
    found: set[Definition] = set()
    while pending:
        definition = pending.pop()
        if definition not in found:
            found.add(definition)
            pending += ruleset.needs.get(definition, ())
    return found


class Book:
    """One ruleset, as one part of a document."""

    def __init__(
        self, rules: Rules, ruleset: Ruleset, page: Page, gm: bool, terse: bool = False, charts: bool = False
    ) -> None:
        self.rules = rules
        self.ruleset = ruleset
        self.page = page
        self.context = Context(ruleset, page, PageVoice(fixed_values(ruleset)), gm, terse)
        self.values = ValueWriter(self.context)
        self._charts = charts
        self._told_effects: set[Definition] = set()

    def subtitle(self) -> str:
        return f"A variant of {join(self.ruleset.based_on)}" if self.ruleset.based_on else ""

    def is_printed(self, item: Item) -> bool:
        return isinstance(item, Passage) or not (item.quiet or item in _index(self.ruleset).only_extended)

    def quiet_but_named(self) -> Iterator[Entry | Action]:
        """The quiet values and procedures that could not be spelled out, and so must be defined after all."""
        return (version for version in self.versions_named() if version.quiet)

    def versions_named(self, kind: Kind | None = None) -> Iterator[Entry | Action]:
        """Every version of each rule that has been named, and that a card or a sheet has no other place for.

        Laying out one may name others, which then follow.
        A page for one `kind` needs only its own version of a rule that is never worked out for anyone else.
        """
        all_versions = _index(self.ruleset).versions
        told: set[Definition] = set()
        for root in self.page.named:
            if root in told or root not in all_versions:
                continue
            told.add(root)
            versions = all_versions[root]
            is_of_a_kind = isinstance(root, Action) or (isinstance(root, Entry) and root.owner)
            if kind and is_of_a_kind and root not in _for_others(self.ruleset):
                own = (kind.actions if isinstance(root, Action) else kind.entries).get(root.key)
                versions = [each for each in versions if each.quiet and (each is own or own not in versions)]
            yield from versions

    def sections(self) -> list[tuple[m.Section, list[Laid]]]:
        """A fixed number that is spelled out wherever it counts has no line of its own. If terse, nor has an effect."""
        sections = [(section, list(self._section(section.items))) for section in self.ruleset.sections]
        places = {laid.item: laid for _, items in sections for laid in items}
        for item in self.quiet_but_named():
            places[item].blocks.extend(self.blocks(item))
        told = self.page.printed | self._told_effects if self.context.terse else self.page.printed

        def has_a_line(item: Item) -> bool:
            if isinstance(item, m.Effect) and item.given_by:
                return True
            return not isinstance(item, Entry | m.Effect) or item not in told or bool(item.passages) or item.ours

        return [
            (section, [laid for laid in items if laid.blocks and has_a_line(laid.item)]) for section, items in sections
        ]

    def _section(self, items: Sequence[tuple[Item, Kind | None]]) -> Iterator[Laid]:
        at = 0
        while at < len(items):
            item, kind = items[at]
            count, blocks = self._run(item, _of_kind(items, at + 1, kind))
            yield Laid(item, kind, blocks)
            at += 1 + count

    def _run(self, item: Item, following: Iterator[Item]) -> tuple[int, list[Block]]:
        """An item's blocks, and how many of the following items they take in."""
        values = self.values
        if is_told_by_its_effect(item):
            return 0, []
        if not self.is_printed(item):
            return 0, self._prose_of(item) if isinstance(item, Action) and not item.quiet else []
        if isinstance(item, Entry) and values.is_bare(item):
            run = takewhile(self._is_a_bare_field, following)
            fields = [each for each in run if isinstance(each, Entry)]
            return len(fields), [] if self.context.terse else values.bare([item, *fields])
        if isinstance(item, Entry):
            run = takewhile(lambda each: isinstance(each, m.Modifier) and only_adds_to(each, item), following)
            modifiers = [each for each in run if isinstance(each, m.Modifier)]
            return len(modifiers), values.entry(item, modifiers)
        if isinstance(item, m.Require):
            run = takewhile(lambda each: isinstance(each, m.Require), following)
            rules = [each for each in run if isinstance(each, m.Require)]
            return len(rules), values.requirements([item, *rules])
        return 0, self.blocks(item)

    def _is_a_bare_field(self, item: Item) -> bool:
        return isinstance(item, Entry) and not item.quiet and not item.within and self.values.is_bare(item)

    def _prose_of(self, rule: Action | m.Script) -> list[Block]:
        passages = (step.passage for step in rule.steps if isinstance(step, m.Narration))
        return [block for passage in passages for block in self.context.passage(passage)]

    def blocks(self, item: Item) -> list[Block]:
        context, page, values = self.context, self.page, self.values
        match item:
            case Passage():
                # Prose that gives a fixed number is mechanics.
                has_numbers = any(isinstance(part, m.Read) and traversal.is_constant(part) for part in item.text.parts)
                return context.passage(item, is_mechanics=has_numbers)
            case m.Modifier():
                return values.standing(item)
            case m.Require():
                return values.requirements([item])
            case Entry():
                return values.entry(item)
            case Kind() if item.preset:
                return [preset_block(context, item)]
            case Kind():
                tag = f"a kind of {item.parent.name}" if item.parent else ""
                return [Heading(2, page.title(item), page.anchor(item), tag), *context.described(item)]
            case Action() | Handler():
                return self._rule(item)
            case m.Effect():
                return effect_blocks(context, item)
            case m.Reaction():
                return triggered_blocks(context, item)
            case m.TurnOrder():
                return [Heading(2, TURNS, page.anchor(item), item.kind.name), *values.turn_order(item)]
            case m.Units():
                return values.units(item)
            case m.Event():
                return values.event(item)
            case m.Scale():
                return values.scale(item)
            case m.Table():
                return table_blocks(context, item)
            case m.Script():
                return example_blocks(context, item) if item.sort == "example" and not context.terse else []
            case m.Chart():
                return self._chart(item) if self._charts else []
            case Definition():
                return values.term(item, "bonuses do not add up: only the largest counts.")
            case _:
                assert_never(item)

    def _rule(self, rule: Action | Handler) -> list[Block]:
        anchor = self.page.anchor(rule if isinstance(rule, Action) else self.ruleset.events[rule.key])
        written = write_rule(self.context, rule)
        self._told_effects.update(effect for effect, is_told in written.effects.items() if is_told)
        return [Heading(2, self.page.title(rule), anchor, kind_name(rule.kind)), *written.blocks]

    def _chart(self, chart: m.Chart) -> list[Block]:
        described = self._prose_of(chart.scenario)
        lead = [block._replace(leads=True) if isinstance(block, Paragraph) else block for block in described]
        return [Heading(3, chart.name), *lead, *chart_blocks(self.rules, self.ruleset, chart, self.page.space.effort)]

    def time_note(self) -> list[Block]:
        """The units of time that the rules restate."""
        units = self.ruleset.units
        restated: list[p.Phrase] = []
        for unit, length in units.items():
            if length != m.STANDARD_UNITS.get(unit):
                shorter = {name: each for name, each in units.items() if each < length and name != "round"}
                # In one unit: "30 days", and not "4 weeks 2 days".
                exact = {name: each for name, each in shorter.items() if length % each == 0}
                restated.append(p.Clause(p.Indefinite(unit), "last", time_in_words(length, exact or {"second": 1})))
        if not restated:
            return []
        return [Paragraph(self.page.text(p.Sentence(p.words("in these rules,", p.listing(restated)))))]


def is_told_by_its_effect(item: Item) -> bool:
    """An action has a heading of its own, even inside an effect or a trait."""
    return isinstance(item, Entry | Handler | m.Reaction) and item.within is not None


def _of_kind(items: Sequence[tuple[Item, Kind | None]], start: int, kind: Kind | None) -> Iterator[Item]:
    """The items from `start` on, for as long as they belong to a kind."""
    for at in range(start, len(items)):
        if items[at][1] is not kind:
            return
        yield items[at][0]


def passages_of(ruleset: Ruleset, sort: str) -> list[Passage]:
    return [passage for passage in _all_passages(ruleset) if passage.sort == sort]


@lru_cache(maxsize=4)
def _all_passages(ruleset: Ruleset) -> list[Passage]:
    """Wherever they are written."""
    found: list[Passage] = []
    for item, _ in ruleset.items:
        if isinstance(item, Passage):
            found.append(item)
        elif isinstance(item, Definition):
            found += item.passages
    for item, _ in ruleset.items:
        if isinstance(item, Rule | m.Script):
            found += [step.passage for step in traversal.all_steps(item.steps) if isinstance(step, m.Narration)]
    return found


def footer(books: Sequence[Book]) -> str:
    """For the documents that have no room for credits."""
    notes: list[str] = []
    if any(book.page.marked for book in books):
        notes.append(f"{OURS} marks what is ours, and not in the original rules.")
    if any(passages_of(each, "credit") or passages_of(each, "licence") for each in {book.ruleset for book in books}):
        notes.append("The reference has the credits and any licence.")
    return " ".join(notes)
