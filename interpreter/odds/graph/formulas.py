"""Traces the core's expressions: each gives a plain value if that is certain, and a node if the dice decide it."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import cache
from typing import assert_never

from ...core import lists, pools
from ...core import operations as ops
from ...core import primitives as p
from ...core.data import ABSENT, DiceValue, Member
from ...core.footprint import Footprints, variables_of
from ...core.primitives import Value
from ...runtime import World
from ...runtime.compiler import code_of
from ...runtime.running import Bindings
from ..chances import Weighted
from .building import Entries, Graph, only_total, with_total
from .nodes import HAND, HANDFUL, TOTAL, Chance, Guard, Node, Solving, Untraceable, is_of
from .solver import Solver

# A value of the game: its owner, if it has one, and its store and key.
Cell = tuple[Member | None, p.Store, str]
_WORK_FOR_A_PRIMITIVE = 0.8


class FormulaTracer:
    """`cells` has what has been written, over a `world` that is never changed.

    `guard` has the conditions on which play comes to this point. `checks` has each node that may fail, with its guard.
    """

    def __init__(self, world: World, solver: Solver, footprints: Footprints, variables: Bindings) -> None:
        self.world = world
        self.solver = solver
        self.footprints = footprints
        self.graph = Graph(solver.budget)
        self.variables = variables
        self.cells: dict[Cell, Value] = {}
        self.guard: Guard = ()
        self.checks: list[tuple[Node, Guard]] = []
        self.is_whole_scenario = False
        self.may_create = False
        # In a scenario, nothing can tell a field that has a plain default from one that has been given that value.
        self._defaults: dict[Cell, Value] = {}
        # What has been worked out since the last change, and under this guard.
        self.memo: dict[tuple[Value, ...], Value] = {}
        # While an Inspect is being traced: the pools that were rolled for it, each with its guard.
        self._rolled: list[tuple[Value, Guard]] | None = None
        self._each_die = False
        self._rolls = 0
        self._calling: list[p.Function] = []
        # What is put off may read only what is certain.
        self._is_put_off = False
        self._spend = solver.budget.spend

    def odds(self, value: Value) -> Weighted[Value]:
        """Raises whatever error play might come to, whether or not the value rests on that."""
        odds = self.solver.odds(value)
        self.check()
        return odds

    def check(self) -> None:
        self.solver.odds(self.checked(self.checks))

    def checked(self, checks: Iterable[tuple[Node, Guard]]) -> Value:
        """It is 0, unless any of the checks fails."""
        unproved = [(node, guard) for node, guard in checks if node not in self.solver.sound]
        zeros = [self.graph.choice(self.holds(guard), self.graph.node(_zero, node), 0) for node, guard in unproved]
        return self.graph.sum(zeros)

    def holds(self, guard: Guard) -> Value:
        result: Value = True
        for condition, wanted in reversed(guard):
            sides = (result, False) if wanted else (False, result)
            result = self.graph.choice(condition, *sides)
        return result

    def decided(self, condition: Value) -> Value:
        """A plain yes or no, if the condition is certain here."""
        if type(condition) is Node:
            for known, holds in self.guard:
                if known is condition:
                    return holds
        return condition

    def stored(self, cell: Cell) -> Value:
        if cell in self.cells:
            return self.cells[cell]
        owner, store, key = cell
        return self.world.read(getattr(owner or self.world, store), key, self._defaults.get(cell, ABSENT))

    def value(self, expression: p.Expression) -> Value:
        match expression:
            case p.Const():
                return expression.value
            case p.Variable():
                return self.variables.get(expression, ABSENT)
            case p.Apply():
                return self._apply(expression)
            case p.Load():
                return self._load(expression)
            case p.Call():
                return self._call(expression.function, [self.value(each) for each in expression.arguments])
            case p.IfElse():
                return self._if_else(expression)
            case p.Let():
                return self._with(expression.variable, self.value(expression.value), expression.result)
            case p.Collect():
                return self._collect(expression)
            case p.Roll():
                return self._roll(self.value(expression.pool))
            case p.Hold():
                arguments = self.graph.apply(ops.pack, *map(self.value, expression.arguments))
                return self.graph.apply(_held, expression.text, expression.function, arguments)
            case p.Throw():
                held = self.value(expression.held)
                if isinstance(held, DiceValue):
                    return self._call(held.function, list(held.arguments))
                known = p.Variable()
                return self._put_off(p.Throw(known), known, held)
            case p.Inspect():
                return self._inspect(expression)
            case p.Create():
                name, kind = self.value(expression.name), self.value(expression.kind)
                if self.guard or not self.may_create or Node in (type(name), type(kind)):
                    raise Untraceable
                return self.world.create(name, kind, expression.origin)
            case p.Consult():
                return getattr(self.world.referee, expression.question)(expression.subject)
            case p.Noted():
                return self.value(expression.value)
            case _:
                assert_never(expression)

    def _apply(self, expression: p.Apply) -> Value:
        self._spend(_WORK_FOR_A_PRIMITIVE * 2)
        operation = expression.operation
        if operation is lists.drawn_from_bag:
            # All that the places come to is which names are drawn.
            bag, count = self.value(expression.arguments[0]), self.value(expression.arguments[1])
            return Node(HAND, (bag, count), self.guard)
        arguments = [self.value(each) for each in expression.arguments]
        if not self.guard and Node not in map(type, arguments):
            return self.graph.worked_out(operation, arguments)
        result = self.graph.apply(operation, *arguments)
        if operation.fails and is_of(result, operation):
            self.checks.append((result, self.guard))
        return result

    def _load(self, load: p.Load) -> Value:
        self._spend(_WORK_FOR_A_PRIMITIVE * 2)
        place = load.place
        owner = self.value(place.owner) if place.owner else None
        if place.owner and type(owner) is not Member:
            known = p.Variable()
            return self._put_off(p.Load(replace(place, owner=known), load.default), known, owner)
        cell = (owner, place.store, place.key)
        if self.is_whole_scenario and place.store == "values" and load.default is not ABSENT:
            self._defaults[cell] = load.default
        value = self.stored(cell)
        if type(value) is not Node:
            return load.default if value is ABSENT else value
        if self._is_put_off:
            raise Untraceable
        return self.graph.with_default(value, load.default)

    def _if_else(self, choice: p.IfElse) -> Value:
        self._spend(_WORK_FOR_A_PRIMITIVE)
        condition = self.decided(self.value(choice.condition))
        if type(condition) is not Node:
            return self.value(choice.then if condition else choice.otherwise)
        then = self._under(condition, True, lambda: self.value(choice.then))
        return self.graph.choice(condition, then, self._under(condition, False, lambda: self.value(choice.otherwise)))

    def _under(self, condition: Value, holds: bool, work: Callable[[], Value]) -> Value:
        if type(condition) is not Node:
            return work()
        outside = self.guard, self.memo
        self._spend(len(self.guard) / 10 + len(self.memo) / 50)
        self.guard, self.memo = (*self.guard, (condition, holds)), dict(self.memo)
        value = work()
        self.guard, self.memo = outside
        return value

    def _with(self, variable: p.Variable, value: Value, expression: p.Expression) -> Value:
        outside = self.variables.get(variable, ABSENT)
        self.variables[variable] = value
        result = self.value(expression)
        self.variables[variable] = outside
        return result

    # Lists

    def entries(self, items: Value) -> Entries | None:
        """So many passes are as many as there may be, each on the condition that there are enough."""
        if not is_of(items, ops.passes, pools.passes_of_rolls):
            return self.graph.entries(items)
        count = items.arguments[0]
        counts, _ = self.solver.odds(self.graph.choice(self.holds(self.guard), count, 0))
        return ((self.graph.apply(ops.below, number, count), number) for number in range(max(counts)))

    def _collect(self, collect: p.Collect) -> Value:
        items = self.value(collect.items)
        entries = self.entries(items)
        if entries is not None:
            return self.graph.list_of([self._element(collect, *entry) for entry in entries])
        known = p.Variable()
        return self._put_off(replace(collect, items=known), known, items)

    def _element(self, collect: p.Collect, is_there: Value, item: Value) -> tuple[Value, Value]:
        self._spend(_WORK_FOR_A_PRIMITIVE * 3)
        if is_there is False:
            return False, None
        is_wanted = self._under(is_there, True, lambda: self._with(collect.variable, item, collect.condition))
        is_there = self.graph.both(is_there, is_wanted)
        if type(is_there) is not Node and not is_there:
            return False, None
        return is_there, self._under(is_there, True, lambda: self._with(collect.variable, item, collect.element))

    # Calls

    def _call(self, function: p.Function, arguments: list[Value]) -> Value:
        self._spend(_WORK_FOR_A_PRIMITIVE * 3)
        if not function.remembered:
            return self._call_with_dice(function, arguments)
        key = (function, *arguments)
        if key not in self.memo:
            # Over a game that is as it was, compiled code is far quicker. It is not worth compiling for a new one.
            is_plain = not (self.is_whole_scenario or self.cells or self.guard or Node in map(type, arguments))
            if is_plain:
                self.memo[key] = code_of(function)(self.world, *arguments)
            else:
                self.memo[key] = self._inline(function, arguments)
        return self.memo[key]

    def _call_with_dice(self, function: p.Function, arguments: list[Value]) -> Value:
        """A function that stands by itself is weighed once for each set of its arguments."""
        footprint = self.footprints.of_routine(function)
        stands_alone = not (footprint.reads or footprint.throws)
        is_worth_it = (stands_alone or not self.cells) and self._rolled is None
        if not footprint.rolls or not (is_worth_it or function in self._calling):
            return self._inline(function, arguments)
        known = self.solver.known if stands_alone else self.memo
        key = (function, self._rolled is not None, self._each_die)
        if key not in known:
            known[key] = self._later(function.body.result, function.body.parameters, self._rolled is not None)
        return self._chance(known[key], arguments, self._rolled is not None, footprint.fails or footprint.throws)

    def _inline(self, function: p.Function, arguments: list[Value]) -> Value:
        body, outside = function.body, self.variables
        self.variables = dict(zip(body.parameters, arguments, strict=True))
        self._calling.append(function)
        result = self.value(body.result)
        self._calling.pop()
        self.variables = outside
        return result

    def _put_off(self, expression: p.Expression, variable: p.Variable, value: Value) -> Value:
        """For an expression that cannot be traced until one of its variables, which has this value, is known."""
        if type(value) is not Node:
            # Play would never have such a value here.
            raise Untraceable
        others = [other for other in variables_of([expression]).read if other is not variable]
        is_inspected = self._rolled is not None and self.footprints.of_all([expression]).rolls
        later = self._later(expression, (variable, *others), is_inspected)
        return self._chance(later, [value, *map(self.value, others)], is_inspected, may_fail=True)

    def _later(self, expression: p.Expression, parameters: tuple[p.Variable, ...], is_inspected: bool) -> Chance:
        """It is traced when the solver comes to it, in the game as it is now."""
        cells, calling = dict(self.cells), self._calling[:]
        self._spend(5 + len(cells) / 50)
        memo = self.memo if not (cells or self.guard) else {}
        traced = p.Inspect(expression, self._each_die) if is_inspected else expression

        @cache
        def odds(solver: Solving, *values: Value) -> Weighted[Value]:
            tracer = FormulaTracer(self.world, self.solver, self.footprints, dict(zip(parameters, values, strict=True)))
            tracer.cells, tracer.memo, tracer._calling, tracer._is_put_off = cells, memo, calling, True
            found = tracer.odds(tracer.value(traced))
            solver.budget.spend(40)
            solver.budget.keep(400 + len(found[0]) * (100 + found[1].bit_length() / 8))
            return found

        return Chance(odds)

    def _chance(self, chance: Chance, arguments: list[Value], is_inspected: bool, may_fail: bool) -> Value:
        node = Node(chance, tuple(arguments), self.guard)
        if may_fail:
            self.checks.append((node, self.guard))
        if not is_inspected:
            return node
        assert self._rolled is not None
        self._rolled.append((node, self.guard))
        return self.graph.total_of(node)

    # Dice

    def _roll(self, pool: Value) -> Value:
        self._spend(4)
        self._rolls += 1
        self.solver.budget.hold(self._rolls * 300)
        node = Node(HANDFUL if self._each_die else TOTAL, (pool,), self.guard)
        if self._rolled is not None:
            self._rolled.append((node if self._each_die else self.graph.node(only_total, node), self.guard))
        return self.graph.total_of(node) if self._each_die else node

    def _inspect(self, inspect: p.Inspect) -> Value:
        graph, outside, each_die = self.graph, self._rolled, self._each_die
        rolled: list[tuple[Value, Guard]] = []
        self._rolled, self._each_die = rolled, each_die or inspect.each_die
        total = self.value(inspect.value)
        self._rolled, self._each_die = outside, each_die
        if outside is not None:
            outside += rolled
        parts = [graph.choice(self.holds(guard[len(self.guard) :]), roll, pools.NO_DICE) for roll, guard in rolled]
        dice = parts[0] if len(parts) == 1 else graph.apply(pools.added, *parts)
        return dice if graph.total_of(dice) is total else graph.apply(with_total, dice, total)


_held = p.Operation(DiceValue)


@ops.operation()
def _zero(_checked: Value) -> int:
    return 0
