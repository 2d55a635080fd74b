"""Goes through formulas and steps."""

from collections.abc import Iterable, Iterator
from typing import assert_never

from . import nodes as m


def _present(*formulas: m.Formula | None) -> list[m.Formula]:
    return [formula for formula in formulas if formula]


def children(formula: m.Formula) -> list[m.Formula]:
    """The formulas directly inside one, in the order written."""
    match formula:
        case m.Constant() | m.Local() | m.Actor() | m.Everyone() | m.Mention() | m.TheGame() | m.Acting():
            return []
        case m.Read():
            return _present(formula.owner, *formula.arguments)
        case m.Sum():
            return [term for _, term in formula.terms]
        case m.Arithmetic() | m.Compare():
            return [formula.left, formula.right]
        case m.Dice():
            faces = [] if isinstance(formula.faces, tuple) else [formula.faces]
            return [formula.count, *faces, *_parts_of_sifting(formula)]
        case m.Sifted():
            return [formula.pool, *_parts_of_sifting(formula)]
        case m.Copies():
            return [formula.count, formula.item]
        case m.Occurrences():
            return [formula.item, formula.group]
        case m.Sorted():
            return [formula.group, formula.key]
        case m.TableRolls():
            return _present(formula.count)
        case m.Column():
            return [formula.row]
        case m.Extreme():
            return list(formula.values)
        case m.ScaleDie():
            return [formula.choice]
        case m.Mixed():
            return list(formula.parts)
        case m.Unique():
            return _present(formula.dice, formula.test and formula.test.face)
        case m.Totals():
            return [formula.count, formula.each]
        case m.Faces():
            return [formula.roll]
        case m.Without():
            return [formula.pool, formula.others]
        case m.DieOf() | m.LargestSet():
            return [formula.pool]
        case m.Cap():
            return [formula.pool]
        case m.Under():
            return [formula.owner]
        case m.OfKind() | m.State():
            return [formula.subject]
        case m.Group():
            return list(formula.members)
        case m.Cell():
            return [formula.key]
        case m.Filled():
            return children(formula.cell)
        case m.Rank() | m.Rounded():
            return [formula.value]
        case m.Stepped():
            return [formula.start, formula.steps]
        case m.Picked():
            return [formula.selector, *(option for _, option in formula.options)]
        case m.Unrolled() | m.Doubled():
            return [formula.dice]
        case m.Between():
            return [formula.value, formula.low, formula.high]
        case m.Not():
            return [formula.condition]
        case m.Logic():
            return list(formula.operands)
        case m.Conditional():
            return _present(formula.value, formula.condition, formula.otherwise)
        case m.Filter():
            return [formula.group, formula.condition]
        case m.Aggregate():
            return _present(formula.value, formula.group)
        case m.Counted():
            return [formula.roll, formula.test.face]
        case m.Template():
            return [part for part in formula.parts if not isinstance(part, str)]
        case _:
            assert_never(formula)


def _parts_of_sifting(dice: m.Dice | m.Sifted) -> list[m.Formula]:
    parts = [test.face for test in (dice.reroll, dice.explode_on) if test]
    if dice.treat:
        test, value = dice.treat
        parts += [test.face, value]
    if dice.keep:
        parts.append(dice.keep[1])
    if dice.counting:
        parts.append(dice.counting.face)
    return parts


def walk(formula: m.Formula) -> Iterator[m.Formula]:
    """A formula and all that is inside it, in the order written."""
    pending = [formula]
    while pending:
        part = pending.pop()
        yield part
        pending += reversed(children(part))


def rolls_dice(formula: m.Formula) -> bool:
    """Whether this node itself rolls, whatever is inside it."""
    if isinstance(formula, m.Read | m.Local):
        return formula.entry.dice
    if isinstance(formula, m.Cell):
        return _is_among(formula, formula.table.random_columns)
    if isinstance(formula, m.Aggregate):
        return formula.operator == "random"
    return isinstance(formula, m.Dice | m.ScaleDie | m.TableRolls)


def _is_among(cell: m.Cell, columns: frozenset[int]) -> bool:
    return bool(columns) if cell.column is None else cell.column in columns


def is_random(formula: m.Formula) -> bool:
    return any(rolls_dice(part) for part in walk(formula))


def is_constant(formula: m.Formula) -> bool:
    """Whether its value is the same in every game."""
    return not any(rolls_dice(part) or _reads_game(part) for part in walk(formula))


def _reads_game(formula: m.Formula) -> bool:
    if isinstance(formula, m.Read):
        return not formula.entry.constant
    if isinstance(formula, m.Cell):
        return _is_among(formula, formula.table.varying_columns)
    return isinstance(formula, m.Actor | m.Local | m.Everyone | m.TheGame | m.Acting)


def formulas_of(step: m.Step) -> list[m.Formula]:
    """Every formula that a step itself works out, leaving aside those of the steps inside it."""
    match step:
        case m.Narration() | m.Vary() | m.DiceShow() | m.NextTurn():
            return []
        case m.Ask():
            return _present(step.entry.value, step.entry.low, step.entry.high)
        case m.Let():
            return [step.value]
        case m.Require():
            return _present(step.condition, step.message)
        case m.Adjust():
            return _present(step.amount, *step.places)
        case m.Assign():
            return _present(step.place, step.value)
        case m.Roll():
            bonuses = [part for bonus in step.bonuses for part in (bonus.amount, bonus.condition)]
            return _present(step.total, step.target, step.opponent, *bonuses)
        case m.Apply():
            return _present(step.who, step.length and step.length.amount, step.until_of, *_given(step.settings))
        case m.End() | m.Retire():
            return [step.who]
        case m.Once():
            return [step.per.amount] if isinstance(step.per, m.Length) else []
        case m.Takes():
            return [step.time.amount if isinstance(step.time, m.Length) else step.time]
        case m.Say():
            return _present(step.text)
        case m.Branch():
            return _present(*(condition for condition, _ in step.cases))
        case m.ForEach():
            return [step.group]
        case m.Repeat():
            return _present(step.times, step.until)
        case m.Call():
            return _present(step.selector, step.who, *_given(step.settings))
        case m.Tell():
            return _present(step.who, *_given(step.settings))
        case m.Create():
            return _present(step.count, step.name, *_given(step.settings))
        case m.Draw():
            return _present(step.count, step.place)
        case m.Given():
            return _present(step.selector, step.count, *_given(step.settings))
        case m.Wait():
            return [step.length.amount]
        case m.Expect():
            return [step.condition]
        case _:
            assert_never(step)


def _given(settings: m.Settings) -> list[m.Formula]:
    return [value for _, value in settings]


def blocks(step: m.Step) -> list[tuple[m.Step, ...]]:
    """The runs of steps directly inside one."""
    match step:
        case m.Branch():
            return [steps for _, steps in step.cases]
        case m.Roll():
            return list(dict.fromkeys(band.steps for band in step.bands))
        case m.ForEach() | m.Repeat():
            return [step.body]
        case (
            m.Narration() | m.Ask() | m.Let() | m.Require() | m.Adjust() | m.Assign() | m.Apply() | m.End() | m.Once()
            | m.Takes() | m.Say() | m.Call() | m.Tell() | m.Vary() | m.Given() | m.Wait() | m.DiceShow() | m.Expect()
            | m.Create() | m.Retire() | m.Draw() | m.NextTurn()
        ):  # fmt: skip
            return []
        case _:
            assert_never(step)


def all_steps(steps: Iterable[m.Step]) -> Iterator[m.Step]:
    """The steps and all that are inside them, in the order written."""
    for step in steps:
        yield step
        for block in blocks(step):
            yield from all_steps(block)


def versions(action: m.Action) -> list[m.Action]:
    """An action, and whatever sub-kinds replace it with."""
    family = action.kind.ruleset.families[action.kind]
    return list(dict.fromkeys(kind.actions[action.key] for kind in family))


def reachable_steps(steps: tuple[m.Step, ...]) -> Iterator[m.Step]:
    """The steps, and those of every action, handler and reaction that they may lead to."""
    seen: set[m.Rule] = set()
    pending = [all_steps(steps)]
    while pending:
        step = next(pending[-1], None)
        if step is None:
            pending.pop()
            continue
        yield step
        unseen = [rule for rule in _led_to(step) if rule not in seen]
        seen.update(unseen)
        pending += [all_steps(rule.steps) for rule in reversed(unseen)]


def _led_to(step: m.Step) -> list[m.Rule]:
    if isinstance(step, m.Tell):
        return [handler for event in events_told(step.event) for handler in event.handlers]
    if isinstance(step, m.NextTurn):
        return [handler for event in turn_events(step.order) for handler in event.handlers]
    if isinstance(step, m.Call):
        return [version for action in step.actions for version in versions(action)]
    changed = _changed_by(step)
    kind = next((each.kind if isinstance(each, m.Effect) else each.owner for each in changed), None)
    if kind is None:
        return []
    return [reaction for reaction in kind.ruleset.reactions if _may_notice(reaction, changed)]


def turn_events(order: m.TurnOrder) -> list[m.Event]:
    return [event for event in (order.turn_ends, order.turn_starts) if event]


def events_told(event: m.Event) -> list[m.Event]:
    """An event, and the one that starts the first turn if it opens a turn order."""
    order = event.opens
    return [event, order.turn_starts] if order and order.turn_starts else [event]


def _changed_by(step: m.Step) -> list[m.Entry | m.Effect]:
    if isinstance(step, m.Adjust):
        return [place.entry for place in step.places]
    if isinstance(step, m.Assign | m.Draw):
        return [step.place.entry]
    if isinstance(step, m.Apply | m.End):
        return [step.effect]
    return []


def _may_notice(reaction: m.Reaction, changed: list[m.Entry | m.Effect]) -> bool:
    """A fair guess, for what may be asked. Play itself goes by what the core reads and writes."""
    if any(isinstance(each, m.Effect) or each.trait for each in changed):
        return True
    needs = reaction.kind.ruleset.needs
    pending = [part.entry.root for part in walk(reaction.watched) if isinstance(part, m.Read)]
    seen: set[m.Definition] = set(pending)
    while pending:
        for used in needs.get(pending.pop(), ()):
            if used not in seen and isinstance(used, m.Entry):
                seen.add(used)
                pending.append(used)
    return any(each.root in seen for each in changed)


def adjustable(scenario: m.Script) -> dict[str, m.Entry]:
    """The values of a scenario that can be given from outside it."""
    found: dict[str, m.Entry] = {}
    for step in scenario.steps:
        if isinstance(step, m.Vary) or (isinstance(step, m.Let) and step.use == "named"):
            found[step.entry.key] = step.entry
    return found


def asks_in(steps: tuple[m.Step, ...]) -> dict[str, m.Entry]:
    """What the table may be asked, directly or by what the steps lead to, leaving out what `with` answers."""
    reached = list(reachable_steps(steps))
    always_answered: dict[m.Entry, bool] = {}
    for call in (step for step in reached if isinstance(step, m.Call)):
        given = {entry.key for entry, _ in call.settings}
        for version in (version for action in call.actions for version in versions(action)):
            for entry in version.settable.values():
                always_answered[entry] = always_answered.get(entry, True) and entry.key in given
    # An action that comes round again is answered then, but not the first time.
    own = set(all_steps(steps))
    asks: dict[str, m.Entry] = {}
    for step in reached:
        if isinstance(step, m.Ask) and (step in own or not always_answered.get(step.entry)):
            asks.setdefault(step.entry.key, step.entry)
        elif isinstance(step, m.Tell):
            answered = dict(step.settings)
            asks |= {key: ask for key, ask in step.event.asks.items() if ask not in answered and key not in asks}
    return asks
