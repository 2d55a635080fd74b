"""What differs between two sets of rules.

Whether something has changed is decided from its checked nodes. Its words on the page are then used to show how. For
the GM, a change that those words do not show is told by the lines of the rule file.
"""

from collections import Counter
from collections.abc import Hashable, Iterable, Mapping
from dataclasses import field, replace
from difflib import SequenceMatcher
from textwrap import indent
from typing import NamedTuple

from ..grammar import RetinueError, Span, record
from ..interpreter import load_rules, run_examples
from ..interpreter.english import phrases as p
from ..interpreter.english.rolls import standing
from ..interpreter.english.words import join, possessive
from ..interpreter.model import (
    Action,
    Definition,
    Entry,
    Handler,
    Item,
    Kind,
    Modifier,
    Passage,
    Rule,
    Rules,
    traversal,
)
from ..interpreter.model import nodes as m
from .alignment import aligned
from .fingerprints import Fingerprint, Fingerprinter
from .model import Text, lines_of, plain, words
from .play import sample_of, traits_of
from .writers.actions import write_rule
from .writers.book import Book
from .writers.effects import effect_blocks
from .writers.page import TURNS, Page, Space, kind_name
from .writers.tables import preset_block, table_blocks

Pairs = list[tuple[Text, Text]]
_LIKE_ENOUGH = 0.45
_LINES_AHEAD = 6


class Difference(NamedTuple):
    """Each pair is an old line and the new line in its place. Either may be empty.

    `is_prose` is for the loose text of a section. A preset has a line for each of its values.
    """

    name: str
    verdict: str
    pairs: Pairs
    is_prose: bool = False
    is_preset: bool = False


class Diff(NamedTuple):
    """`through` names, for each thing that changes only through others, those others."""

    old: str
    new: str
    differences: list[Difference]
    through: dict[str, list[str]]
    examples: dict[str, str]

    def lines(self) -> list[str]:
        found = [f"From {self.old} to {self.new}"]
        for difference in self.differences:
            found += ["", f"{difference.name}: {difference.verdict}"]
            labels = ("was: ", "now: ") if difference.verdict == "changed" else ("", "")
            for pair in difference.pairs:
                found += [f"  {label}{plain(text)}" for label, text in zip(labels, pair, strict=True) if text]
        if self.through:
            found += ["", "These change only through others:"]
            found += [f"  {name}, through {join(causes)}" for name, causes in self.through.items()]
        if self.examples:
            found += ["", f"These examples of {self.old} now come out differently:"]
            found += [indent(f'"{name}": {why}', "  ") for name, why in self.examples.items()]
        return found if self.differences else [*found, "Nothing differs."]

    def to_json(self) -> dict[str, object]:
        differences = [
            {"name": name, "change": verdict, "lines": [{"old": plain(old), "new": plain(new)} for old, new in pairs]}
            for name, verdict, pairs, *_ in self.differences
        ]
        return {**self._asdict(), "differences": differences}


@record
class _Topic:
    """The items that are compared under one name. `facts` are what else must be the same, as plain values.

    It `is_shown` unless all of it is kept from the reader.
    """

    name: str
    book: Book
    is_prose: bool = False
    is_shown: bool = False
    items: list[Item] = field(default_factory=lambda: [])
    prints: list[Fingerprint] = field(default_factory=lambda: [])
    facts: list[object] = field(default_factory=lambda: [])

    def own(self) -> object:
        return [each.own for each in self.prints]

    def whole(self) -> object:
        return [each.whole for each in self.prints], self.facts

    def is_preset(self) -> bool:
        return any(isinstance(item, Kind) and item.preset for item in self.items)

    def lines(self) -> list[Text]:
        if not self.items:
            return lines_of(self.book.time_note())
        return [line for item in self.items for line in _lines(self.book, item)]

    def source(self) -> list[Text]:
        return _source_lines(span for each in self.prints for span in each.spans)

    def modified(self) -> list[Definition]:
        """The values and rolls that its modifiers reach."""
        modifiers = [item for item in self.items if isinstance(item, Modifier)]
        modifiers += [each for item in self.items if isinstance(item, m.Effect) for each in item.modifiers]
        return [target.root for modifier in modifiers for _, target in modifier.reaches]


def diff(old: Rules, new: Rules, gm: bool = True) -> Diff:
    """Without `gm`, nothing that is for the GM alone or off the page is told."""
    before, after = _topics(old, gm), _topics(new, gm)
    differences: list[Difference] = []
    changed: list[_Topic] = []
    unlisted: list[_Topic] = []
    for key in after | before:
        was, now = before.get(key), after.get(key)
        topic = now or before[key]
        pairs = _pairs(was, now, gm)
        if pairs and any(each and each.is_shown for each in (was, now)):
            verdict = "changed" if was and now else ("added" if now else "removed")
            differences.append(Difference(topic.name, verdict, pairs, topic.is_prose, topic.is_preset()))
        elif now and now.is_shown:
            unlisted.append(now)
        if pairs and now:
            changed.append(now)
    return Diff(old.title, new.title, differences, _through(unlisted, changed), _examples(old, new) if gm else {})


def _pairs(was: _Topic | None, now: _Topic | None, gm: bool) -> Pairs:
    """The lines that show how a topic has changed. There are none if it has not."""
    if was and now and was.whole() == now.whole():
        return []
    pairs = _paired(was.lines() if was else [], now.lines() if now else [])
    if pairs or not gm or (was and now and was.own() == now.own()):
        return pairs
    pairs = _paired(was.source() if was else [], now.source() if now else [])
    return pairs or [((), words("(It is written the same, but its words now name something else.)"))]


def _topics(rules: Rules, gm: bool) -> dict[Hashable, _Topic]:
    topics: dict[Hashable, _Topic] = {}
    space = Space(rules, share=4)
    for ruleset in rules.rulesets:
        book, fingerprinter = Book(rules, ruleset, Page(space), gm), Fingerprinter(ruleset)
        system = ruleset.system if len(rules.rulesets) > 1 else ""
        named = set[Item]() if gm else _quiet_but_printed(rules, ruleset)
        namesakes = _namesakes(ruleset)
        for section in ruleset.sections:
            for item, kind in section.items:
                if not _is_compared(item):
                    continue
                name, key = _identify(item, kind, section.title, namesakes)
                is_prose = isinstance(item, Passage) and not kind and not item.title
                topic = topics.setdefault((system, key), _Topic(name, book, is_prose))
                topic.items.append(item)
                topic.is_shown |= gm or isinstance(item, Passage) or not _is_quiet(item) or item in named
                topic.prints.append(fingerprinter.of(item))
                if isinstance(item, Kind) and (sample := sample_of(item)):
                    topic.facts.append(sample.sheet.to_json())
        topics[system, "time"] = _Topic("Time", book, is_shown=True, facts=[ruleset.units])
    return topics


def _is_quiet(item: Definition | Modifier | m.Require) -> bool:
    """What is inside a quiet effect or trait is off the page with it."""
    within = item.within if isinstance(item, Entry | Handler | m.Reaction) else None
    return item.quiet or bool(within and within.quiet)


def _quiet_but_printed(rules: Rules, ruleset: m.Ruleset) -> set[Item]:
    """The quiet rules that the players' reference has to print under their own names."""
    book = Book(rules, ruleset, Page(Space(rules, share=4)), gm=False)
    book.sections()
    return set(book.quiet_but_named())


def _namesakes(ruleset: m.Ruleset) -> set[Item]:
    """The actions and effects that their names alone do not tell apart."""
    named = [item for item, _ in ruleset.items if isinstance(item, Action | m.Effect)]
    uses = Counter((type(item), item.key) for item in named if item.root is item)
    return {item for item in named if item.root is not item or uses[type(item), item.key] > 1}


def _is_compared(item: Item) -> bool:
    if isinstance(item, Passage):
        return item.sort not in ("credit", "licence")
    return not isinstance(item, m.Chart) and not (isinstance(item, m.Script) and item.sort == "example")


def _identify(item: Item, kind: Kind | None, section: str, namesakes: set[Item]) -> tuple[str, Hashable]:
    """What to call an item, and what it has in common with its other version."""
    owner = f"{possessive(kind.name)} " if kind and not kind.is_game else ""
    if isinstance(item, Modifier):
        reached = join(target.name for _, target in item.reaches)
        return f"Modifiers to {reached}", ("modifiers", owner, reached)
    if isinstance(item, m.Require):
        return f"{owner}requirements", ("requires", owner)
    if isinstance(item, Passage) and kind and not item.title:
        return kind_name(kind), ("text", owner)
    if isinstance(item, Passage):
        return item.title or f"The text of {section or 'the introduction'}", ("text", item.title or section)
    key = (type(item).__name__, owner, item.key)
    if isinstance(item, Action | m.Effect) and item in namesakes:
        return f"{item.name} for {item.kind.name}", key
    if isinstance(item, Handler | m.Reaction):
        whose = "the whole game" if item.kind.is_game else (item.within or item.kind).name
        if isinstance(item, Handler):
            return f"{item.name}, for {whose}", (key, item.within and item.within.key)
        # What sets off a reaction is as likely to change as its steps, so it cannot serve as its name.
        return f"Reactions of {whose}", ("reactions", owner, item.within and item.within.key)
    if isinstance(item, m.TurnOrder):
        return TURNS, "turns"
    if isinstance(item, Entry):
        return item.name if item.within else owner + item.name, key
    if isinstance(item, m.Script):
        return f"The scenario {item.name}", key
    return item.name, key


def _lines(book: Book, item: Item) -> list[Text]:
    context = book.context
    if isinstance(item, m.Script):
        steps = [step for step in traversal.all_steps(item.steps) if not isinstance(step, m.Narration)]
        return [words(" ".join(step.span.text.split())) for step in steps] if context.gm else []
    if isinstance(item, m.Scale):
        return [words(", ".join(item.values)), *lines_of(context.described(item))]
    if isinstance(item, Action | Handler):
        lines = lines_of(write_rule(context, item, all_tables=True).blocks)
    elif isinstance(item, m.Table):
        # Each row is one line, however the page lays it out.
        lines = lines_of(table_blocks(context, item, heading=False, split=False))
        if item.dice:
            lines.insert(0, book.page.text(p.words("Roll", context.voice.formula(item.dice))))
    elif isinstance(item, m.Effect):
        # Its values and rules are compared by themselves.
        lines = lines_of(effect_blocks(context, item, "none"))
    elif isinstance(item, Kind) and item.preset:
        # So are its traits.
        lines = lines_of([preset_block(context, item)._replace(blocks=tuple(context.described(item)))])
        lines += [words(f"Has {trait.name}") for trait in traits_of(item, sample_of(item))]
    else:
        lines = lines_of(book.blocks(item))
    for phrase in _off_the_page(book, item) if context.gm else ():
        lines.append(book.page.text(p.glued("(Off the page: ", phrase, ".)")))
    return lines


def _off_the_page(book: Book, item: Item) -> list[p.Phrase]:
    """Bookkeeping stays off the page, but a homebrewer needs to know that it has changed."""
    voice, steps = book.context.voice, book.context.steps
    if isinstance(item, Entry) and item.worded and item.value:
        return [voice.formula(item.value)]
    if isinstance(item, m.Require) and (item.quiet or item.worded):
        return [voice.condition(item.condition)]
    if isinstance(item, Modifier) and (item.quiet or item.worded):
        return [standing(voice, replace(item, worded=None))]
    if not isinstance(item, Rule):
        return []
    hidden = (step for step in traversal.all_steps(item.steps) if step.quiet or step.worded)
    phrases = (steps.phrase(steps.outliner.step(replace(step, worded=None))) for step in hidden)
    return [phrase for phrase in phrases if phrase]


def _source_lines(spans: Iterable[Span]) -> list[Text]:
    """The lines of the rule files that hold these spans, each once. Their indents are kept, as those have meaning."""
    lines: dict[tuple[object, int], str] = {}
    for span in spans:
        text = span.source.text
        start = text.rfind("\n", 0, span.start) + 1
        if (span.source, start) not in lines:
            end = text.find("\n", span.start)
            lines[span.source, start] = text[start : len(text) if end < 0 else end].rstrip()
    return [words(line) for line in lines.values()]


def _paired(old: list[Text], new: list[Text]) -> Pairs:
    pairs: Pairs = []
    for stretch in aligned(list(map(plain, old)), list(map(plain, new))):
        if not stretch.is_same:
            pairs += _side_by_side(old[stretch.old], new[stretch.new])
    return pairs


def _side_by_side(old: list[Text], new: list[Text]) -> Pairs:
    """Each old line goes beside the likest of the next few new ones. Those before that one are additions."""
    if len(old) == len(new) == 1:
        return [(old[0], new[0])]
    pairs: Pairs = []
    for line in old:
        likeness = [_likeness(line, each) for each in new[:_LINES_AHEAD]]
        if max(likeness, default=0) <= _LIKE_ENOUGH:
            pairs.append((line, ()))
            continue
        at = likeness.index(max(likeness))
        pairs += [((), each) for each in new[:at]]
        pairs.append((line, new[at]))
        new = new[at + 1 :]
    return [*pairs, *(((), line) for line in new)]


def _likeness(old: Text, new: Text) -> float:
    """The share of their words that they have in common."""
    return SequenceMatcher(None, plain(old).split(), plain(new).split()).quick_ratio()


def _through(unlisted: list[_Topic], changed: list[_Topic]) -> dict[str, list[str]]:
    """For each rule that reads as it did, the changes that it rests on."""
    redefined = {item.root: topic.name for topic in changed for item in topic.items if isinstance(item, Definition)}
    modified = {target: topic.name for topic in changed for target in topic.modified()}
    through: dict[str, list[str]] = {}
    for topic in unlisted:
        rule = topic.items[-1] if topic.items else None
        if isinstance(rule, Entry | Action | Handler | m.TurnOrder):
            # A sub-kind's version of the same value is no cause of a change in this one, but a modifier to it is.
            causes = _causes(rule.root, topic.book.ruleset.needs, redefined | modified)
            causes |= {modified[rule.root]} if rule.root in modified else set()
            if causes:
                through[topic.name] = sorted(causes)
    return through


def _causes(
    rule: Definition, needs: Mapping[Definition, tuple[Definition, ...]], changed: Mapping[Definition, str]
) -> set[str]:
    causes: set[str] = set()
    seen = {rule}
    pending = list(needs.get(rule, ()))
    while pending:
        needed = pending.pop()
        if needed in seen:
            continue
        seen.add(needed)
        if needed in changed:
            causes.add(changed[needed])
        else:
            pending += needs.get(needed, ())
    return causes


def _examples(old: Rules, new: Rules) -> dict[str, str]:
    """Why each example that the old rules pass fails under the new."""
    passed = {result.name for result in run_examples(old) if not result.failure}
    if not passed:
        return {}
    try:
        results = run_examples(load_rules(new.names, examples_of=old.title))
    except RetinueError:
        return {}
    return {result.name: result.cause.message for result in results if result.cause and result.name in passed}
