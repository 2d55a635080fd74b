"""Lays out an action or a handler: a header line of costs and requirements, then sentences and tables."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import groupby
from typing import Literal, NamedTuple

from ...interpreter.english import asks, lasting, rolls, updates
from ...interpreter.english import phrases as p
from ...interpreter.english.outline import Steps, reads_game
from ...interpreter.english.phrases import Phrase
from ...interpreter.english.rendering import TYPESET
from ...interpreter.english.words import band_label
from ...interpreter.model import Action, Effect, Entry, Handler, Reaction, Rule, traversal
from ...interpreter.model import nodes as m
from ..model import Block, Bullets, Paragraph, Table, Text, words
from .context import Context
from .page import SPACE_PER_LIST, SPACE_PER_TABLE

# Columns of chances by their headings, each with a chance for every band.
Columns = Mapping[str, Sequence[str]]


class WrittenRule(NamedTuple):
    """`effects` are those that it applies, each with whether it has told their modifiers.

    `cost` is what it spends, or else how long it takes.
    """

    blocks: list[Block]
    effects: dict[Effect, bool]
    cost: Phrase


def write_rule(
    context: Context, rule: Rule, chances: Mapping[Entry, Columns] | None = None, all_tables: bool = False
) -> WrittenRule:
    """`chances` are by the `margin` of their roll. With `all_tables`, no roll has its bands told in a sentence."""
    steps = context.steps.outliner.rule(rule)
    if isinstance(rule, Action) and rule.within:
        steps = (m.Require(rule.span, lasting.having(rule.within), None), *steps)
    header = _header(steps, bool(context.ruleset.reactions))
    writer = _Writer(context, chances or {}, all_tables, rule)
    costs, times = writer.costs(header), writer.times(header)
    if rule.worded:
        blocks: list[Block] = [Paragraph(context.page.text(p.Sentence(context.voice.template(rule.worded))))]
        return WrittenRule(blocks, dict.fromkeys(rolls.effects_applied(steps), False), costs or times)
    blocks = writer.blocks(tuple(step for step in steps if step not in header))
    if header:
        blocks.insert(0, Paragraph(context.page.text(writer.facts(header, costs, times)), "meta", leads=bool(blocks)))
    for step in traversal.all_steps(steps):
        if isinstance(step, m.Narration) and step.passage.sort != "paragraph":
            blocks += context.passage(step.passage)
    return WrittenRule(blocks, rolls.effects_applied(steps), costs or times)


def triggered_blocks(context: Context, rule: Handler | Reaction) -> list[Block]:
    """A rule with no heading, after the words that say what sets it off."""
    blocks = write_rule(context, rule).blocks
    if not blocks or (isinstance(rule, Reaction) and rule.worded):
        return blocks
    lead, steps = context.steps.trigger(rule), context.steps.outliner.rule(rule)
    is_one_sentence = len(blocks) == 1 and isinstance(blocks[0], Paragraph) and blocks[0].style == "body"
    if is_one_sentence and len(steps) <= 2 and not rule.worded and not any(map(_has_parts, steps)):
        sentence = p.Sentence(p.Governed(lead, p.Series(tuple(context.steps.phrases(steps)))))
        return [Paragraph(context.page.text(sentence))]
    context.page.space.take(SPACE_PER_LIST)
    return [Paragraph(context.page.text(p.Sentence(p.glued(lead, ":"))), leads=True), Bullets((tuple(blocks),))]


@lru_cache(maxsize=4)
def _always_given(ruleset: m.Ruleset) -> dict[m.Definition, set[str]]:
    """For each action that some rule does, the keys of the asks that every such rule answers."""
    given: dict[m.Definition, set[str]] = {}
    for rule, _ in ruleset.items:
        for step in traversal.all_steps(rule.steps) if isinstance(rule, Rule) else ():
            if isinstance(step, m.Call):
                keys = {entry.key for entry, _ in step.settings}
                given |= {action.root: given.get(action.root, keys) & keys for action in step.actions}
    return given


def _header(steps: Steps, has_reactions: bool) -> dict[m.Step, None]:
    """The steps to tell in the header. Its requirements and time are judged first, and then its costs are paid.

    A step is moved there only if that cannot change what it comes to.
    """
    header: dict[m.Step, None] = {}
    has_paid = has_read = False
    for step in steps:
        if not isinstance(step, m.Adjust | m.Require | m.Takes | m.Once | m.Ask | m.Narration):
            break
        is_of_game = _waits_on_a_value(step) or any(map(reads_game, traversal.formulas_of(step)))
        if _is_cost(step) and not has_read:
            has_paid = True
        elif isinstance(step, m.Adjust) or (has_paid and is_of_game):
            break
        if isinstance(step, m.Ask | m.Narration) or _stays_in_place(step):
            has_read = has_read or is_of_game
        else:
            header[step] = None
    for step in steps:
        if isinstance(step, m.Takes | m.Once) and not step.worded and not _waits_on_a_value(step):
            parts = (part for formula in traversal.formulas_of(step) for part in traversal.walk(formula))
            if not any(isinstance(part, m.Local) or reads_game(part) for part in parts):
                header[step] = None
    # Other rules may move the clock, or come round to this action again, so a limit that follows them stays there.
    setting_off = m.Call | m.Tell | m.NextTurn
    if has_reactions:
        setting_off |= m.Adjust | m.Assign | m.Apply | m.End | m.Draw | m.Create | m.Retire
    has_set_off = False
    for step in steps:
        if has_set_off and isinstance(step, m.Once):
            header.pop(step, None)
        has_set_off = has_set_off or any(isinstance(each, setting_off) for each in traversal.all_steps((step,)))
    return header


def _stays_in_place(step: m.Step) -> bool:
    return step.mild if isinstance(step, m.Require) else bool(step.worded)


def _waits_on_a_value(step: m.Step) -> bool:
    return isinstance(step, m.Once) and isinstance(step.per, Entry)


def _is_cost(step: m.Step) -> bool:
    if not isinstance(step, m.Adjust) or step.verb != "spend" or step.worded:
        return False
    return all(isinstance(place.owner, m.Actor | m.TheGame) for place in step.places)


def _has_parts(step: m.Step) -> bool:
    has_bonuses = isinstance(step, m.Roll) and bool(step.bonuses)
    return not step.worded and (has_bonuses or any(traversal.blocks(step)))


def _paragraphs(steps: Iterable[m.Step]) -> Iterator[Steps]:
    """A paragraph ends with a roll whose last result has several steps, as the next would seem one more of them."""
    together: list[m.Step] = []
    for step in steps:
        together.append(step)
        results = [band.steps for band in step.bands if band.steps] if isinstance(step, m.Roll) else []
        if results and len(results[-1]) > 1 and not step.worded:
            yield tuple(together)
            together = []
    yield tuple(together)


class _Writer:
    def __init__(self, context: Context, chances: Mapping[Entry, Columns], all_tables: bool, rule: Rule) -> None:
        self.context = context
        self.voice = context.voice
        self.text = context.page.text
        self.chances = chances
        self.all_tables = all_tables
        self.is_public = not isinstance(rule, Action) or rule.public
        self.given = _always_given(context.ruleset).get(rule.root, set())

    def costs(self, header: Mapping[m.Step, None]) -> Phrase:
        costs = [p.inside(updates.quantity(self.voice, step)) for step in header if isinstance(step, m.Adjust)]
        return p.listing(costs) if costs else ""

    def times(self, header: Mapping[m.Step, None]) -> Phrase:
        times = [self.context.steps.time(step) for step in header if isinstance(step, m.Takes)]
        return p.listing(times) if times else ""

    def facts(self, header: Mapping[m.Step, None], costs: Phrase, times: Phrase) -> Phrase:
        limits = [self.voice.limit(step) for step in header if isinstance(step, m.Once)]
        needs = [self.context.steps.required(step) for step in header if isinstance(step, m.Require)]
        facts = {
            "Time:": times,
            "Cost:": costs,
            "Limit:": p.listing(limits) if limits else "",
            "Requires:": p.separated(needs, "; ") if needs else "",
        }
        return p.separated((p.words(p.Strong(label), fact) for label, fact in facts.items() if fact), " · ")

    def blocks(self, steps: Steps) -> list[Block]:
        blocks: list[Block] = []
        for layout, run in groupby(steps, key=self._layout):
            if layout == "asks":
                blocks += self._asks([step.entry for step in run if isinstance(step, m.Ask)])
            elif layout == "sentences":
                for together in _paragraphs(run):
                    blocks += self._paragraph(self.context.steps.phrases(together))
            else:
                blocks += [block for step in run for block in self._apart(step)]
        return blocks

    def _paragraph(self, phrases: Sequence[Phrase], leads: bool = False) -> list[Block]:
        return [Paragraph(self.text(p.sentences(phrases)), leads=leads)] if phrases else []

    def _layout(self, step: m.Step) -> Literal["asks", "sentences", "apart"]:
        if step.worded:
            return "sentences"
        if isinstance(step, m.Ask):
            return "asks"
        if isinstance(step, m.Roll):
            return "apart" if self._needs_a_table(step) else "sentences"
        blocks = traversal.blocks(step)
        most_steps = 2 if isinstance(step, m.Branch) and len(blocks) == 1 else 1
        is_involved = any(len(block) > most_steps or any(map(_has_parts, block)) for block in blocks)
        return "apart" if is_involved or isinstance(step, m.Narration) else "sentences"

    def _apart(self, step: m.Step) -> list[Block]:
        if isinstance(step, m.Narration):
            return self.context.passage(step.passage) if step.passage.sort == "paragraph" else []
        if isinstance(step, m.Roll):
            return [*self._paragraph(rolls.roll_parts(self.voice, step), leads=True), self._bands(step)]
        assert isinstance(step, m.Branch | m.ForEach | m.Repeat)
        blocks: list[Block] = []
        for lead, inside in self.context.steps.parts(step):
            self.context.page.space.take(SPACE_PER_LIST)
            blocks += self._paragraph([p.glued(lead, ":")], leads=True)
            blocks.append(Bullets((tuple(self.blocks(inside) or self._paragraph(["nothing happens"])),)))
        return blocks

    def _asks(self, entries: list[Entry]) -> list[Block]:
        """One paragraph for those that need no describing, then one for each that its author describes."""
        undescribed: list[Entry] = []
        blocks: list[Block] = []
        for entry in entries:
            about = self.context.described(entry)
            if about and isinstance(first := about[0], Paragraph):
                about[0] = Paragraph((*self.text(self._introduction(entry)), *words(" "), *first.text), "term")
            else:
                undescribed.append(entry)
            blocks += about
        phrases: list[Phrase | None] = []
        # A procedure is told the bare ones, and its members, by whatever does it.
        told = [entry for entry in undescribed if self.is_public or not self._is_handed_in(entry)]
        for _, run in groupby(told, key=lambda entry: asks.likeness(self.voice, entry)):
            alike = list(run)
            phrases.append(asks.note(self.voice, alike) if len(alike) > 1 else asks.ask_phrase(self.voice, alike[0]))
        return [*self._paragraph([phrase for phrase in phrases if phrase]), *blocks]

    def _is_handed_in(self, ask: Entry) -> bool:
        return asks.is_bare(self.voice, ask) or (ask.type.sort == "member" and ask.required and ask.key in self.given)

    def _introduction(self, ask: Entry) -> Phrase:
        if not asks.is_plain_value(ask):
            return p.Sentence(asks.ask_phrase(self.voice, ask) or "")
        if asks.has_limits(self.voice, ask) or asks.usually(self.voice, ask):
            return p.glued(p.Aside(p.Strong(ask.name), asks.facts(self.voice, ask)), ":")
        return p.Strong(f"{ask.name}:")

    def _needs_a_table(self, step: m.Roll) -> bool:
        """A plain success or failure reads better as a sentence, unless its chances are to be shown."""
        if self.all_tables or step.margin in self.chances:
            return bool(step.bands)
        return any(not band.whole or len(band.steps) > 2 or any(map(_has_parts, band.steps)) for band in step.bands)

    def _bands(self, step: m.Roll) -> Table:
        self.context.page.space.take(SPACE_PER_TABLE)
        columns = self.chances.get(step.margin, {})
        repeats = rolls.repeated_bands(step)
        rows: list[tuple[Text, ...]] = []
        for at, band in enumerate(step.bands):
            effect = p.words("As for", _label(repeats[band])) if band in repeats else self._effect(band.steps)
            chances = [words(column[at]) for column in columns.values()]
            rows.append((words(_label(band)), self.text(effect), *chances))
        return Table(("Result", "Effect", *columns), tuple(rows), "lL" + "c" * len(columns))

    def _effect(self, steps: Steps) -> Phrase:
        phrases = self.context.steps.phrases(tuple(step for step in steps if not _does_nothing(step)))
        if len(phrases) > 1:
            return p.sentences(phrases)
        return p.Sentence(phrases[0], stop=False) if phrases else "No change"


def _does_nothing(step: m.Step) -> bool:
    return isinstance(step, m.Say) and not step.text and not step.worded


def _label(band: m.Band) -> str:
    return band_label(band, TYPESET.minus, TYPESET.dash)
