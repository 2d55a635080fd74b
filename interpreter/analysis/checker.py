"""Goes through a layered ruleset: declares every name, then checks what each one stands for."""

from collections.abc import Mapping
from functools import partial
from typing import NamedTuple, TypeVar

from ...grammar import Diagnostic, RetinueError, in_order, lines
from ...grammar.expressions import Name
from ...grammar.lines import Line
from ..model import Action, Definition, Event, Kind, Ruleset, Script, Section, Table
from ..variants import Layered
from .context import Context, Pending, Work
from .cycles import check_cycles, mark_recurring_handlers, named_first
from .entries import make_scale
from .evaluator import Evaluator
from .formulas import new_scope
from .index import Index
from .kinds import complete_kinds, declare_kinds
from .lengths import restate_units
from .placement import duplicate, misplaced
from .prose import check_passage, describe_all
from .scripts import check_chart, check_script
from .tables import check_table, own_scale
from .timing import declare_asks, declare_turn_order, time_event
from .units import make_units
from .values import declare_entry

Declared = TypeVar("Declared", bound=Definition)


class Checked(NamedTuple):
    """`problems` holds every mistake that does not follow from another. With any, the ruleset cannot be played."""

    ruleset: Ruleset
    problems: list[Diagnostic]
    terms: Index


def check(layered: Layered, evaluator: Evaluator) -> Checked:
    checker = _Checker(layered, evaluator)
    context = checker.context
    try:
        checker.run()
    except RecursionError:
        context.problems.append(Diagnostic("These rules are nested too deeply to check.", layered.sections[0].span))
    checker.lay_out()
    return Checked(context.ruleset, in_order(context.problems), context.index)


class _Checker:
    """`tables` and `after_names` hold the work that has to wait until every name at the left margin is known."""

    def __init__(self, layered: Layered, evaluator: Evaluator) -> None:
        self.layered = layered
        self.ruleset = Ruleset(layered.title, layered.based_on)
        self.context = Context(self.ruleset, layered.removed, evaluator)
        self.lines = [line for section in layered.sections for line in section.body]
        self.tables: list[Work] = []
        self.after_names: list[Work] = []
        self.newest_generation = max(layered.generations.values())

    def run(self) -> None:
        context = self.context
        for line in self.lines:
            with context.reporting():
                self.declare(line)
        self.attempt(self.tables)
        self.attempt(self.after_names)
        declare_kinds(context, self.lines, self.layered.generations)
        restate_units(context, [line for line in self.lines if isinstance(line, lines.UnitLength)])
        self.finish([each for each in context.pending if not isinstance(each, Action)])
        self.attempt(context.after_values)
        self.finish(list(context.pending))
        self.attempt(context.after_actions)
        self.attempt(context.last)
        check_cycles(context)
        mark_recurring_handlers(context)
        if not context.problems:
            complete_kinds(context)
        for user in dict.fromkeys((*context.needs, *context.leads_to)):
            used = (*context.needs.get(user, ()), *context.leads_to.get(user, ()))
            self.ruleset.needs[user] = tuple(dict.fromkeys(used))

    def finish(self, definitions: list[Definition]) -> None:
        for definition in named_first(self.context, definitions):
            self.context.finish(definition)

    def attempt(self, work: list[Work]) -> None:
        for each in work:
            with self.context.reporting():
                each()

    def declare(self, line: Line) -> None:
        """A line at the left margin. What belongs to a kind is left until all the kinds are known."""
        context, ruleset = self.context, self.ruleset
        scope = new_scope(context)
        match line:
            case lines.Prose() | lines.Note():
                context.made[line] = check_passage(scope, line), None
            case lines.Scale():
                scale = self.enter(
                    line,
                    line.name,
                    make_scale(context, line.name, line.values),
                    ruleset.scales,
                    ruleset.kinds,
                    ruleset.amounts,
                )
                describe_all(scope, scale, line)
            case lines.BonusType():
                bonus_type = Definition(line.name.text, line.name.span)
                describe_all(scope, self.enter(line, line.name, bonus_type, ruleset.bonus_types), line)
            case lines.Event():
                event = self.enter(line, line.name, Event(line.name.text, line.name.span), ruleset.events)
                described = tuple(inner for inner in line.body if not isinstance(inner, lines.Ask))
                describe_all(scope, event, lines.with_body(line, described))
                self.after_names.append(partial(declare_asks, context, event, line))
                context.after_values.append(partial(time_event, context, event, line))
            case lines.Units():
                units = make_units(context, line)
                describe_all(
                    scope, self.enter(line, line.name, units, ruleset.amounts, ruleset.scales, ruleset.kinds), line
                )
            case lines.TurnOrder():
                self.after_names.append(partial(declare_turn_order, context, line))
            case lines.Kind() if line.name.text == lines.GAME:
                ruleset.game = ruleset.game or Kind("The Game", line.span, ruleset, is_game=True)
            case lines.Kind(reopens=False) | lines.Preset():
                kind = Kind(line.name.text, line.name.span, ruleset, preset=isinstance(line, lines.Preset))
                self.enter(line, line.name, kind, ruleset.kinds, ruleset.scales, ruleset.amounts)
            case lines.Table():
                table = self.enter(
                    line, line.name, Table(line.name.text, line.name.span), ruleset.tables, ruleset.values
                )
                context.pending[table] = Pending(partial(check_table, context, table, line), line)
                self.tables.append(partial(self.declare_own_scale, table, line))
            case lines.Value():
                context.made[line] = declare_entry(context, None, line, replacing=False), None
            case lines.Script():
                self.declare_script(line)
            case lines.Chart():
                context.last.append(partial(check_chart, context, line, self.is_inherited(line)))
            case lines.Kind() | lines.Effect() | lines.Action() | lines.Handler() | lines.Amendment():
                pass
            case lines.Reaction() | lines.UnitLength():
                pass
            case _:
                raise misplaced(line)

    def enter(
        self, line: Line, name: Name, made: Declared, space: dict[str, Declared], *rivals: Mapping[str, Definition]
    ) -> Declared:
        """Put a definition into its namespace, unless that or one of its `rivals` already has the name."""
        for other in (space, *rivals):
            if name.key in other:
                raise duplicate(name, other[name.key])
        made.quiet = line.quiet
        space[name.key] = made
        self.context.made[line] = made, None
        self.context.index.add(name, made)
        return made

    def declare_script(self, line: lines.Script) -> None:
        script = Script(line.name.text, line.name.span, line.sort)
        if line.sort == "example":
            self.enter(line, line.name, script, self.ruleset.examples)
            inherited = self.layered.borrowed_examples
        else:
            self.enter(line, line.name, script, self.ruleset.scenarios)
            inherited = self.is_inherited(line)
        self.context.after_actions.append(partial(check_script, self.context, script, line, inherited))

    def is_inherited(self, line: Line) -> bool:
        """Whether it is from a parent, whose author could not know what a variant would change."""
        return self.layered.generations[line.span.source] < self.newest_generation

    def declare_own_scale(self, table: Table, line: lines.Table) -> None:
        try:
            if scale := own_scale(self.context, table, line):
                self.ruleset.scales[scale.key] = scale
        except RetinueError:
            del self.context.pending[table]
            self.context.discard(table)
            raise

    def lay_out(self) -> None:
        """Put what each line became into its section of the book."""
        made = self.context.made
        for header in self.layered.sections:
            section = Section(header.name.text)
            for line in header.body:
                inside = line.body if isinstance(line, lines.Kind | lines.Effect) else ()
                section.items += [made[each] for each in (line, *inside) if each in made]
            self.ruleset.sections.append(section)
