"""Formulas as phrases."""

import re
from dataclasses import replace
from typing import assert_never

from ..model import Definition, Entry, Event, Kind
from ..model import nodes as m
from . import conditions
from . import phrases as p
from .amounts import amount_of, is_whole, unit_of, without_idle_floor
from .dice import dice_phrase, is_plain_dice
from .phrases import Phrase, Tightness
from .quiet import QuietValues
from .sorts import (
    alone,
    is_a_bag,
    is_a_source,
    is_a_table_roll,
    is_member,
    is_the_game,
    kind_in_collective,
    lone_table_roll,
    whole_list,
)
from .texts import filled_in
from .words import is_adjective, plural

_DEEPEST_QUOTE = 3


class Voice:
    """Speaks to "you", and knows no values. Subclasses change who is spoken of, and what is given as a number.

    `formula`, `condition` and `template` first spell out any quiet values. The other methods take what has been
    through `quiet.spell_out` already. `kind` is the actor's own, where that is known.
    """

    def __init__(self, actor: Phrase = p.YOU, kind: Kind | None = None) -> None:
        self.actor = actor
        self.kind = kind
        self.quiet = QuietValues(self.keeps_name, kind)
        # The members under test by `whose` and `among`, innermost last.
        self._items: list[str] = []
        self._quoting = 0

    def formula(self, formula: m.Formula) -> Phrase:
        return self.value(self.quiet.spell_out(formula))

    def condition(self, formula: m.Formula, holds: bool = True) -> Phrase:
        """A statement that is true just when the formula's value is `holds`."""
        return self.statement(self.quiet.spell_out(formula), holds)

    def template(self, template: m.Template) -> p.Quote:
        spelled = self.quiet.spell_out(template)
        assert isinstance(spelled, m.Template)
        return self.text(spelled)

    def wording(self, formula: m.Formula) -> Phrase:
        """A formula where text is read as it stands, such as in a table's cell."""
        if isinstance(formula, m.Template):
            roll = lone_table_roll(formula)
            return self.formula(roll) if roll else self.template(formula)
        return self.formula(formula)

    # What subclasses change

    def known(self, formula: m.Formula) -> object:
        """Its value, if this voice may give that in place of its words. Otherwise None."""
        return formula.value if isinstance(formula, m.Constant) else None

    def keeps_name(self, read: m.Read) -> bool:
        """Whether a quiet value needs no spelling out."""
        return self.known(read) is not None

    def is_implied(self, owner: m.Formula) -> bool:
        """Whether a value's name says enough without this owner."""
        return isinstance(owner, m.Actor) and not self._items

    def reading(self, formula: m.Read | m.Local) -> Phrase:
        """A named value as it stands in a formula."""
        value = self.known(formula)
        return self.name(formula) if value is None else amount_of(value, formula.entry.type, formula.entry)

    def compared(self, formula: m.Formula) -> Phrase:
        """A value that is being tested."""
        return self.value(formula)

    def cited(self, formula: m.Formula) -> Phrase:
        """What `{Term}` stands for in an author's text."""
        if is_a_table_roll(formula):
            return p.Aside("", self.value(formula))
        if isinstance(formula, m.Read) and is_the_game(formula.owner) and self.is_named(formula):
            # The author has written any article.
            return self.name(replace(formula, owner=None))
        return self.who(formula) if is_member(formula) else self.value(formula)

    def text_value(self, template: m.Template) -> Phrase:
        """Text that is a value in a rule, and no part of our sentence."""
        return filled_in(self, template)

    def picked(self, formula: m.Picked) -> Phrase:
        selector = self.known(formula.selector)
        if isinstance(selector, str) and (option := dict(formula.options).get(selector)):
            return self.value(option)
        owners = [option.owner for _, option in formula.options if isinstance(option, m.Read) and option.owner]
        choice = p.words("chosen", p.Operand(self.name(formula.selector), Tightness.NAME))
        if owners and (self._items or not isinstance(owners[0], m.Actor)):
            return p.Possessive(self.who(owners[0]), choice)
        return p.words("the", choice)

    # Values

    def statement(self, formula: m.Formula, holds: bool = True) -> Phrase:
        return conditions.condition(self, formula, holds)

    def value(self, formula: m.Formula) -> Phrase:
        match formula:
            case m.Constant():
                return "nobody" if formula.value is None else p.Amount(formula.value)
            case m.Read() | m.Local():
                return self.worded(formula) or self.reading(formula)
            case m.Sum():
                return self._sum(formula)
            case m.Arithmetic():
                return self._arithmetic(formula)
            case (
                m.Dice() | m.Sifted() | m.ScaleDie() | m.Mixed() | m.Totals() | m.Faces() | m.Without() | m.DieOf()
                | m.LargestSet() | m.Doubled() | m.Counted() | m.Unique()
            ):  # fmt: skip
                return dice_phrase(self, formula)
            case m.Template():
                roll = lone_table_roll(formula)
                return self.value(roll) if roll else self.text_value(formula)
            case m.Mention():
                return p.term(formula.target, formula.text)
            case m.Actor() | m.TheGame():
                return "the game" if is_the_game(formula) else self.actor
            case m.Acting():
                return p.words("the acting", p.term(formula.kind))
            case m.Cap():
                return p.words("the cap on", self.name(formula.pool))
            case m.Picked():
                return self.picked(formula)
            case m.Cell():
                return self._cell(formula)
            case m.Rank():
                return self.value(formula.value)
            case m.Stepped():
                steps = self.steps(formula, "above", "below")
                start = p.Operand(self.value(formula.start), Tightness.NAME)
                return p.Words((steps, start), tightness=Tightness.QUALIFIED, ending="value")
            case m.Unrolled():
                return self.value(formula.dice)
            case m.Rounded():
                way = "off (a half goes up)" if formula.direction == "to nearest" else formula.direction
                unit = p.words("to whole", formula.units.units[-1].plural) if formula.units else ""
                return p.Qualified(self.value(formula.value), p.words("rounded", way, unit), "rounding")
            case m.Extreme():
                return self._extreme(formula)
            case m.Conditional():
                return self._cases(formula, p.Amount(0))
            case m.Everyone():
                return p.words("every", p.term(formula.kind))
            case m.Group():
                return self._group(formula)
            case m.Copies():
                item = self._item(formula.item)
                return self.so_many(formula.count, item if self.known(formula.item) else p.words("copies of", item))
            case m.Occurrences():
                return p.words("the number of", self._item(formula.item), "in", p.inside(self.who(formula.group)))
            case m.Sorted():
                return self.the_members(formula)
            case m.TableRolls():
                return self._table_rolls(formula)
            case m.Column():
                return self._column(formula)
            case m.Filter() if is_a_bag(whole_list(formula)):
                return self.the_members(formula)
            case m.Filter():
                return self._filter(formula, self.value(formula.group), is_plural=False)
            case m.Aggregate():
                return self._aggregate(formula)
            case m.Compare() | m.Between() | m.State() | m.Not() | m.Logic() | m.Under() | m.OfKind() | m.Filled():
                return p.Words(("whether", self.statement(formula)), tightness=Tightness.QUALIFIED, ending="condition")
            case _:
                assert_never(formula)

    def number(self, formula: m.Formula) -> Phrase:
        """A value as one number, if it can be worked out: "5d6", and not "(3 + 2)d6"."""
        phrase = self.value(formula)
        known = self.known(formula)
        if is_whole(known) and not isinstance(phrase, p.Amount):
            return p.Amount(known)
        return phrase

    def so_many(self, count: m.Formula, things: Phrase) -> Phrase:
        """ "1d4 Wolves", or "a number of Wolves equal to Level"."""
        number = p.Operand(self.number(count), Tightness.NAME, followed=True)
        if self.known(count) is not None or is_plain_dice(self, count):
            return p.words(number, things)
        return p.open_ended("a number", p.words("of", things) if things else "", "equal to", number)

    def addend(self, formula: m.Formula) -> Phrase:
        """A value that is added to another, where "otherwise 0" goes without saying."""
        if isinstance(formula, m.Conditional):
            return self._cases(formula, None)
        return self.value(formula)

    def signed(self, formula: m.Formula) -> Phrase:
        return p.signed(self.addend(formula))

    def text(self, template: m.Template) -> p.Quote:
        self._quoting += 1
        parts: list[Phrase] = []
        for part, following in zip(template.parts, [*template.parts[1:], ""], strict=False):
            if not isinstance(part, str):
                parts.append(p.words(self._slot(part, following, is_first=not parts)))
            elif parts and not isinstance(parts[-1], str) and part.startswith(("'s", "’s")):
                owner = parts.pop()
                assert isinstance(owner, p.Words)
                parts += [p.Possessive(owner.parts[0], ""), part[2:]]
            elif part:
                parts.append(part)
        self._quoting -= 1
        return p.Quote(tuple(parts))

    def meaning(self, definition: Definition, holds: bool) -> p.Quote | None:
        """The author's words for a yes or a no. They are not used inside other such words, or they might never end."""
        means = definition.means or definition.root.means
        index = 0 if holds else 1
        return self.template(means[index]) if index < len(means) and not self._quoting else None

    def worded(self, formula: m.Formula) -> p.Quote | None:
        """The author's words for a quiet value. They may name other such values, but not without end."""
        wording = self.quiet.wording(formula) if self._quoting < _DEEPEST_QUOTE else None
        return wording and self.text(wording)

    def _slot(self, formula: m.Formula, following: str | m.Formula, is_first: bool) -> Phrase:
        has_verb = isinstance(following, str) and re.match(r" \w+s\b", following)
        if isinstance(formula, m.Actor) and self.actor is p.YOU and has_verb:
            # The author's verb agrees with a third person.
            return p.words("The" if is_first else "the", formula.kind.name)
        return self.cited(formula)

    # Names

    def name(self, formula: m.Formula, singular: bool = False) -> Phrase:
        """A value's name with its owner, and never its number."""
        if isinstance(formula, m.Local):
            return self._local(formula.entry, singular)
        if not isinstance(formula, m.Read):
            return self.value(formula)
        name: Phrase = p.term(formula.entry, formula.entry.singular if singular else "")
        if formula.arguments:
            name = p.open_ended(name, "for", self._arguments(formula.arguments))
        if is_the_game(formula.owner):
            return p.words("the", name)
        if formula.owner and formula.entry.within and is_a_source(formula):
            bearer = "" if self.is_implied(formula.owner) else p.words("on", self.who(formula.owner))
            return p.open_ended("the source of", p.term(formula.entry.within), bearer)
        if formula.owner and is_a_source(formula.owner):
            return p.open_ended("the", p.Operand(name, Tightness.NAME, followed=True), "of", self.who(formula.owner))
        if formula.owner is None or self.is_implied(formula.owner):
            return name
        return p.Possessive(self.who(formula.owner), name)

    def is_named(self, formula: m.Formula) -> bool:
        """Whether a value is told by its name alone, with no number."""
        if not isinstance(formula, m.Read | m.Local) or (formula.entry.quiet and formula.entry.worded):
            return False
        return self.known(formula) is None

    def who(self, formula: m.Formula) -> Phrase:
        """A member or a list, as the subject or object of a sentence."""
        if isinstance(formula, m.Local):
            name = self.name(formula)
            takes_no_article = formula.entry.proper or "#" in formula.entry.name
            return name if takes_no_article else p.words("the", name)
        if worded := self.worded(formula):
            return worded
        if isinstance(formula, m.Read) and (is_the_game(formula.owner) or is_a_source(formula)):
            return self.name(formula)
        if isinstance(formula, m.Read) and formula.owner and self.is_implied(formula.owner):
            return p.Possessive(self.actor, self.name(formula))
        if isinstance(formula, m.Conditional | m.Aggregate):
            return p.inside(self.value(formula))
        return self.name(formula)

    def definite(self, formula: m.Formula) -> Phrase:
        """Any value. A lone ask or named value has its article."""
        return self.who(formula) if isinstance(formula, m.Local) or is_member(formula) else self.value(formula)

    def members(self, formula: m.Formula, counted: bool = False) -> Phrase:
        """A list as a plural noun, with no article. A Warband that is `counted` is "Soldiers in your Warband"."""
        if isinstance(formula, m.Group) and formula.repeats:
            formula = alone(formula)
        if isinstance(formula, m.Filter):
            return self._filter(formula, self.members(formula.group, counted), is_plural=True)
        if isinstance(formula, m.Sorted):
            first = "highest first" if formula.highest_first else "lowest first"
            order = p.Aside("", p.separated([p.words("by", self._measure(formula.key, formula.slot)), first], ", "))
            return p.words(p.Operand(self.members(formula.group), Tightness.SUM, followed=True), order)
        if is_a_bag(formula):
            return p.words("items in", self.who(formula))
        if counted and (kind := kind_in_collective(formula)):
            return p.words(p.term(kind, plural(kind.name)), "in", self.who(formula))
        if isinstance(formula, m.Read) and is_the_game(formula.owner) and not formula.arguments:
            return self.worded(formula) or p.term(formula.entry)
        if isinstance(formula, m.Everyone):
            return p.term(formula.kind, plural(formula.kind.name))
        return self.worded(formula) or self.name(formula)

    def the_members(self, formula: m.Formula) -> Phrase:
        """A list as a plural noun, with "the" if it has no owner or article of its own."""
        whole = whole_list(formula)
        is_bare = is_a_bag(whole) or isinstance(whole, m.Everyone | m.Local)
        if isinstance(whole, m.Read) and isinstance(whole.owner, m.Actor | m.TheGame | None) and not whole.arguments:
            is_bare = is_bare or isinstance(self.members(whole), p.Term)
        return p.words("the" if is_bare else "", p.inside(self.members(formula)))

    def _local(self, entry: Entry, singular: bool) -> Phrase:
        if entry.key in self._items:
            levels_out = self._items[::-1].index(entry.key)
            return p.IT if levels_out == 0 else p.words("the", *["outer"] * levels_out, "one")
        if entry.name.startswith("margin#"):
            return "the margin"
        return entry.singular if singular and entry.singular else entry.name

    def _arguments(self, arguments: tuple[m.Formula, ...]) -> Phrase:
        last = len(arguments) - 1
        values = (self.who(each) if is_member(each) else self.value(each) for each in arguments)
        return p.listing(p.Operand(value, Tightness.NAME, followed=at < last) for at, value in enumerate(values))

    def _cell(self, cell: m.Cell) -> Phrase:
        table = cell.table
        if (known := self.known(cell)) is not None:
            return amount_of(known, table.types[cell.column or 0], table)
        key = p.Operand(self.who(cell.key) if self.is_named(cell.key) else self.value(cell.key), Tightness.NAME)
        if cell.column is None:
            return p.open_ended("the total of the", p.term(table), "row for", key)
        if table.columns and table.key_type.scale and table.key_type.scale.table is table:
            return self._of(cell.key, p.term(table, table.columns[cell.column]))
        if len(table.columns) > 1:
            return p.open_ended("the", table.columns[cell.column], "that", p.term(table), "gives for", key)
        return p.open_ended("the", p.term(table), "for", key)

    def _column(self, cell: m.Column) -> Phrase:
        if len(cell.table.types) == 1:
            return self.value(cell.row)
        return self._of(cell.row, cell.table.columns[cell.column])

    def _of(self, row: m.Formula, column: Phrase) -> Phrase:
        """ "Its Price", or "the Price of the Item"."""
        whose = self.who(row) if self.is_named(row) else self.value(row)
        if whose is p.IT:
            return p.Possessive(whose, column)
        return p.open_ended("the", column, "of", p.Operand(whose, Tightness.NAME))

    def _table_rolls(self, rolls: m.TableRolls) -> Phrase:
        if rolls.count is None or self.known(rolls.count) == 1:
            return p.words("a roll on", p.term(rolls.table))
        different = "different" if rolls.different else ""
        return self.so_many(rolls.count, p.words(different, "rolls on", p.term(rolls.table)))

    # Arithmetic

    def _extreme(self, formula: m.Extreme) -> Phrase:
        last = len(formula.values) - 1
        values = [p.Operand(self.value(each), Tightness.PRODUCT, at < last) for at, each in enumerate(formula.values)]
        end = formula.end.replace("est", "er") if len(values) == 2 else formula.end
        return p.open_ended("the", end, "of", p.listing(values))

    def _sum(self, formula: m.Sum) -> Phrase:
        terms = formula.terms
        if [sign for sign, _ in terms] == [1, -1] and all(isinstance(term, m.Rank) for _, term in terms):
            high, low = (p.Operand(self.value(term), Tightness.NAME) for _, term in terms)
            return p.open_ended("the steps by which", high, "exceeds", low)
        return p.Sum(tuple((sign, self.addend(term)) for sign, term in terms))

    def _arithmetic(self, formula: m.Arithmetic) -> Phrase:
        if formula.operator == "*" and (unit := unit_of(formula.right)):
            return p.words(p.Operand(self.value(formula.left), Tightness.NAME, followed=True), unit)
        if formula.operator == "*" or formula.operator == "/":
            return p.Product(self.value(formula.left), formula.operator, self.value(formula.right))
        bounds: list[Phrase] = []
        core: m.Formula = formula
        while isinstance(core, m.Arithmetic) and core.operator in ("minimum", "maximum"):
            limit = "at least" if core.operator == "minimum" else "at most"
            bounds.insert(0, p.words(limit, p.inside(self.value(core.right))))
            core = core.left
        return p.Qualified(self.value(core), p.listing(bounds), "bounds")

    def _cases(self, formula: m.Conditional, zero: Phrase | None) -> Phrase:
        """`zero` is what is said for a missing `otherwise`."""
        cases: list[tuple[Phrase, Phrase]] = []
        rest: m.Formula | None = formula
        while isinstance(rest, m.Conditional):
            cases.append((self.value(rest.value), self.statement(rest.condition)))
            rest = rest.otherwise
        return p.Cases(tuple(cases), self.value(rest) if rest else zero)

    def steps(self, formula: m.Stepped, up: str, down: str) -> Phrase:
        """Such as "2 steps up"."""
        sign, count = p.split_sign(self.number(without_idle_floor(formula.steps)))
        is_one = isinstance(count, p.Amount) and count.value == 1
        distance = p.Operand(count, Tightness.NAME, followed=True)
        return p.words(distance, "step" if is_one else "steps", up if sign > 0 else down)

    # Lists

    def _group(self, group: m.Group) -> Phrase:
        if group.scale and not group.repeats:
            return p.words("every", p.term(group.scale))
        if not group.members:
            return "nothing" if group.repeats else "nobody"
        return p.listing(map(self.who, group.members))

    def _item(self, item: m.Formula) -> Phrase:
        return p.Operand(self.definite(item), Tightness.NAME, followed=True)

    def _for_each(self, value: m.Formula, slot: str) -> Phrase:
        """A value that is worked out for each of a list."""
        self._items.append(slot)
        phrase = self.value(value)
        self._items.pop()
        return phrase

    def _measure(self, key: m.Formula, slot: str) -> Phrase:
        """What a list is sorted by: "Speed" where that says enough, and not "its Speed"."""
        value = self._for_each(key, slot)
        return value.thing if isinstance(value, p.Possessive) and value.owner is p.IT else p.inside(value)

    def _filter(self, formula: m.Filter, group: Phrase, is_plural: bool) -> Phrase:
        self._items.append(formula.slot)
        condition = self.statement(formula.condition)
        self._items.pop()
        if isinstance(group, p.Relative):
            return p.Relative(group.noun, p.logic("and", [group.condition, condition]), is_plural)
        return p.Relative(group, condition, is_plural)

    def _aggregate(self, formula: m.Aggregate) -> Phrase:
        if formula.operator == "number":
            return p.words("the number of", p.inside(self.members(formula.group, counted=True)))
        if formula.operator == "random":
            return self._random(formula.group)
        if formula.operator == "first" and formula.value is None and isinstance(ranked := formula.group, m.Sorted):
            key = p.words("highest" if ranked.highest_first else "lowest", self._measure(ranked.key, ranked.slot))
            group = p.Operand(self.the_members(ranked.group), Tightness.NAME, followed=True)
            return p.open_ended("whichever of", group, "has the", key)
        group = self.the_members(formula.group)
        if formula.operator == "first":
            first = p.words("the first of", group)
            if formula.value is None:
                return first
            return p.Qualified(first, p.words("up to", p.inside(self.value(formula.value))))
        assert formula.value
        value = self._for_each(formula.value, formula.slot)
        if isinstance(value, p.Possessive) and value.owner is p.IT:
            return p.open_ended("the", formula.operator, value.thing, "among", group)
        return p.open_ended("the", formula.operator, "of", p.Operand(value, Tightness.NAME, True), "among", group)

    def _random(self, group: m.Formula) -> Phrase:
        if isinstance(group, m.Group) and group.scale and not group.repeats:
            return p.words("a random", p.term(group.scale))
        return p.open_ended("one picked at random from", self.the_members(group))

    # Parts of steps that the table speaks of too

    def when(self, condition: m.Formula | None, word: str = "if") -> Phrase:
        """The tail of a bonus, such as "with Hot Meal"."""
        if condition is None:
            return ""
        if isinstance(condition, m.Local) and not condition.entry.means:
            return p.words(word if is_adjective(condition.entry.name) else "with", condition.entry.name)
        return p.Words((word, self.statement(condition)), ending="condition")

    def length(self, length: m.Length) -> Phrase:
        amount = self.quiet.spell_out(length.amount)
        unit = length.unit if self.known(amount) == 1 else f"{length.unit}s"
        return p.words(p.Operand(self.number(amount), Tightness.PRODUCT, followed=True), unit)

    def limit(self, step: m.Once) -> Phrase:
        """Such as "once per day"."""
        per = step.per
        if isinstance(per, Event):
            return p.words("once, then not again until", p.term(per))
        if isinstance(per, Entry) and step.gained:
            return p.words("once for each", p.term(per), "gained")
        if isinstance(per, Entry):
            return p.words("once each time", p.term(per), "changes")
        if self.known(per.amount) == 1:
            return p.words("once per", per.unit)
        return p.words("once every", self.length(per))
