"""Code generation: compiles an optimised routine, as the plain compiler does but for speed alone.

A value of the game is an attribute, a list is made by a loop that stops when enough is known, plain dice are drawn
in place, and work is counted once for each loop. An expression may add statements ahead of the one that it is in.
As ever, nothing from a rule file becomes code or a name. "Lose d6 HP" comes out much like this:

    v1 = k0(k1() * k2) + k3
    try:
        t0 = k4[v0.a0][v1]
    except k5:
        t0 = k6(v0.a0, v1)
    v0.a0 = t0
"""

import ast
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from math import floor
from operator import length_hint
from typing import NamedTuple, Protocol, TypeVar

from ..core import operations as ops
from ..core import primitives as p
from ..core.building import YES
from ..core.data import ABSENT
from ..core.footprint import walk
from ..core.primitives import Value
from ..dice import Pool
from ..runtime import python as py
from ..runtime.compiler import Code, Compiler, is_operator
from .rollers import MOST_SIDES, result_of
from .summaries import Summaries
from .tabulation import Preparing, Table, Tabulator, is_on_dice
from .world import Cell, Refused, TrialWorld, cell_of

Found = TypeVar("Found")
_WORLD = py.name("w")
_TICKS = py.attribute(_WORLD, "ticks")
_UNDO = py.attribute(_WORLD, "undo")
_MOST_DICE_IN_PLACE = 4
_ROLLERS = {None: "total", False: "with_natural", True: "with_each_die"}
# Work of up to so many ticks is counted with what is round it, whether or not it is done.
_LITTLE = 150
_LITTLE_FOR_A_LOOP = 2_000
_TICKS_FOR_A_CALL = 25
_TICKS_FOR_AN_OPERATION = 50
_TICKS_FOR_A_FRACTION = 200
_TICKS_FOR_A_DIE = 10
_TICKS_FOR_AN_ITEM = 20


class Mode(NamedTuple):
    """Inside a `try` that may be refused, changes are journalled. Inside an `Inspect`, each roll is recorded."""

    journals: bool = False
    records: bool = False


class Linker(Protocol):
    """What a routine's code calls on. linking.py has the one implementation."""

    world: TrialWorld
    summaries: Summaries
    preparing: Preparing

    @property
    def has_fractions(self) -> bool: ...

    def code(self, routine: p.Routine, mode: Mode) -> Code: ...

    def table(self, table: Table) -> tuple[dict[Value, Value], Code]:
        """Its results so far, by each argument in turn, and what finds one that is missing."""
        ...

    def memo_of(self, function: p.Function) -> dict[object, Value] | None: ...

    def memos_reading(self, cell: Cell) -> list[dict[object, Value]]: ...


class _Part(NamedTuple):
    """Some statements, and the ticks that they take but do not count."""

    statements: list[ast.stmt]
    ticks: int


class TrialCompiler(Compiler):
    def __init__(self, linker: Linker, routine: p.Routine, mode: Mode) -> None:
        super().__init__()
        self._linker = linker
        self._mode = mode
        contents = (routine.body.result,) if isinstance(routine, p.Function) else routine.body.statements
        self._tabulated = Tabulator(contents, linker.summaries, linker.preparing).tabulated
        self._times_bound = Counter(variable for _, own in walk(contents) for variable in own.binds)
        self._made: list[ast.stmt] = []
        self._ticks = 0
        self._temporaries = 0

    def _function(self, function: p.Function, parameters: list[str]) -> list[ast.stmt]:
        part, result = self._apart(lambda: self._expression(self._tabulated(function.body.result)))
        working = self._counted(part, checked=True)
        memo = self._linker.memo_of(function)
        if memo is None:
            return [*working, py.give(result)]
        return self._remembering(function, parameters, self._constant(memo), working, result)

    def _procedure(self, body: p.ProcedureBody, parameters: list[str]) -> list[ast.stmt]:
        statements = self._counted(self._part(body.statements), checked=True)
        return [*statements, py.give(py.tuple_of(self._expressions(body.results)))]

    # Statements that are being made, and their work

    def _apart(self, make: Callable[[], Found]) -> tuple[_Part, Found]:
        outer = self._made, self._ticks
        self._made, self._ticks = [], 0
        found = make()
        part = _Part(self._made, self._ticks)
        self._made, self._ticks = outer
        return part, found

    def _part(self, block: p.Block) -> _Part:
        return self._apart(lambda: [self._emit(statement) for statement in block])[0]

    def _count(self, ticks: ast.expr, checked: bool) -> list[ast.stmt]:
        counting = py.update(py.attribute(_WORLD, "ticks", stored=True), ast.Sub(), ticks)
        is_over = py.comparison(_TICKS, ast.Lt(), self._constant(0))
        check = py.if_statement(is_over, [py.do(py.call(py.attribute(_WORLD, "give_up")))], [])
        return [counting, check] if checked else [counting]

    def _counted(self, part: _Part, checked: bool) -> list[ast.stmt]:
        return [*self._count(self._constant(part.ticks + 3), checked), *part.statements]

    def _arms(self, *arms: _Part) -> list[list[ast.stmt]]:
        """Of which only one is run."""
        self._ticks += max(arm.ticks if arm.ticks <= _LITTLE else 0 for arm in arms)
        return [arm.statements if arm.ticks <= _LITTLE else self._counted(arm, checked=False) for arm in arms]

    def _temporary(self) -> str:
        self._temporaries += 1
        return f"t{self._temporaries}"

    def _assign(self, name: str, value: ast.expr) -> ast.Name:
        self._made.append(py.assign([py.target(name)], value))
        return py.name(name)

    def _bind(self, variable: p.Variable, value: ast.expr) -> None:
        """A temporary that holds the value already can be the slot of a variable that is bound nowhere else."""
        is_new = variable not in self._slots and self._times_bound[variable] <= 1
        if is_new and isinstance(value, ast.Name) and value.id.startswith("t"):
            self._slots[variable] = value.id
        else:
            self._assign(self._slot(variable), value)

    def _named(self, value: ast.expr) -> ast.Name:
        return value if isinstance(value, ast.Name) else self._assign(self._temporary(), value)

    # Expressions

    def _expressions(self, expressions: Iterable[p.Expression]) -> list[ast.expr]:
        """Dice must be drawn in order, so those before one that adds statements are worked out ahead of them."""
        values: list[ast.expr] = []
        for expression in expressions:
            part, value = self._apart(lambda expression=expression: self._expression(expression))
            if part.statements:
                values = [self._named(earlier) for earlier in values]
            self._made += part.statements
            self._ticks += part.ticks
            values.append(value)
        return values

    def _expression(self, expression: p.Expression) -> ast.expr:
        self._ticks += not isinstance(expression, p.Const | p.Variable)
        match expression:
            case p.Load():
                return self._load(expression)
            case p.IfElse():
                return self._if_else(expression, self._expression)
            case p.Let():
                self._bind(expression.variable, self._expression(expression.value))
                return self._expression(expression.result)
            case p.Call(function=Table() as table):
                return self._look_up(table, expression.arguments)
            case p.Throw():
                self._ticks += _TICKS_FOR_A_CALL
                throwers = self._expression(expression.held)
                return py.call(py.attribute(throwers, "recorded" if self._mode.records else "total"))
            case p.Roll():
                return self._roll(expression, None)
            case p.Inspect(value=p.Roll() as roll) if not self._mode.records:
                return self._roll(roll, expression.each_die)
            case p.Inspect():
                return self._inspect(expression)
            case p.Create():
                name, kind = self._expressions((expression.name, expression.kind))
                return py.call(py.attribute(_WORLD, "recruit"), name, kind, self._constant(expression.origin))
            case p.Hold():
                self._ticks += _TICKS_FOR_AN_OPERATION
                return super()._expression(expression)
            case _:
                return super()._expression(expression)

    def _condition(self, condition: p.Expression) -> ast.expr:
        """Only its truth has to be right."""
        match condition:
            case p.IfElse():
                self._ticks += 1
                return self._if_else(condition, self._condition)
            case p.Collect() if self._can_stop_early(condition):
                return self._first(condition, lambda _: self._constant(True), False)
            case _:
                return self._expression(condition)

    def _if_else(self, choice: p.IfElse, compiled: Callable[[p.Expression], ast.expr]) -> ast.expr:
        condition = self._condition(choice.condition)
        then_part, then = self._apart(lambda: compiled(choice.then))
        other_part, otherwise = self._apart(lambda: compiled(choice.otherwise))
        before_then, before_otherwise = self._arms(then_part, other_part)
        if before_then or before_otherwise:
            result = self._temporary()
            before_then.append(py.assign([py.target(result)], then))
            before_otherwise.append(py.assign([py.target(result)], otherwise))
            self._made.append(py.if_statement(condition, before_then, before_otherwise))
            return py.name(result)
        if compiled == self._condition and isinstance(choice.otherwise, p.Const) and not choice.otherwise.value:
            is_true = isinstance(choice.then, p.Const) and choice.then.value
            return condition if is_true else py.logic(condition, ast.And(), then)
        if compiled == self._condition and isinstance(choice.then, p.Const) and choice.then.value:
            return py.logic(condition, ast.Or(), otherwise)
        return py.if_else(condition, then, otherwise)

    def _owner(self, place: p.Place) -> ast.expr:
        return self._expression(place.owner) if place.owner else _WORLD

    def _load(self, load: p.Load) -> ast.expr:
        cell, world = cell_of(load.place), self._linker.world
        if load.default is ABSENT or not self._linker.summaries.is_changing(cell):
            return py.attribute(self._owner(load.place), world.attribute(cell, load.default))
        value = py.attribute(self._owner(load.place), world.attribute(cell))
        kept = self._temporary()
        is_there = py.comparison(py.named(kept, value), ast.IsNot(), self._constant(ABSENT))
        return py.if_else(is_there, py.name(kept), self._constant(load.default))

    def _call(self, routine: p.Routine, arguments: Iterable[p.Expression]) -> ast.expr:
        self._ticks += _TICKS_FOR_A_CALL
        mode = self._mode if isinstance(routine, p.Procedure) else self._mode._replace(journals=False)
        code = self._on_first_call(lambda: self._linker.code(routine, mode))
        call = py.call(code, _WORLD, *self._expressions(arguments))
        memo = self._linker.memo_of(routine) if isinstance(routine, p.Function) else None
        self._ticks += 0 if memo is None else 2 * _TICKS_FOR_A_CALL
        if memo is None or routine.body.parameters:
            return call
        return py.logic(py.call(py.attribute(self._constant(memo), "get"), self._constant((routine,))), ast.Or(), call)

    def _look_up(self, table: Table, arguments: Sequence[p.Expression]) -> ast.expr:
        self._ticks += len(arguments) * (_TICKS_FOR_A_FRACTION if self._linker.has_fractions else 2)
        keys = [self._named(key) for key in self._expressions(arguments)]
        results, find = self._linker.table(table)
        known: ast.expr = self._constant(results)
        for key in keys:
            known = py.subscript(known, key)
        result = self._temporary()
        looking, finding = (
            py.assign([py.target(result)], each) for each in (known, py.call(self._constant(find), *keys))
        )
        self._made.append(py.try_except([looking], self._constant(KeyError), None, finding))
        return py.name(result)

    def _apply(self, expression: p.Apply) -> ast.expr:
        operation, arguments = expression.operation, expression.arguments
        if self._linker.has_fractions:
            self._ticks += _TICKS_FOR_A_FRACTION
        match arguments:
            case (condition,) if operation is ops.negation:
                return py.negation(self._condition(condition))
            case (items,) if operation is ops.first and not isinstance(items, p.Collect):
                named = self._named(self._expression(items))
                return py.if_else(named, py.subscript(named, self._constant(0)), self._constant(None))
            case (p.Collect() as collect,) if operation is ops.first and self._can_stop_early(collect):
                return self._first(collect, lambda element: element, None)
            case (p.Collect() as collect, p.Const(value=1)) if operation is ops.first_few and self._can_stop_early(
                collect
            ):
                return self._first(collect, lambda element: py.tuple_of([element]), ())
            case (p.Collect() as collect,) if operation is ops.count and self._can_stop_early(collect):
                return self._added_up(collect, lambda _: self._constant(1))
            case (p.Collect() as collect,) if operation is ops.total and not self._linker.has_fractions:
                return self._added_up(collect, lambda element: element)
            case (items,) if operation is ops.count:
                return py.call(self._constant(len), self._expression(items))
            case _ if operation.scans and not is_on_dice(operation):
                return self._scan(operation, arguments)
            case _:
                self._ticks += 0 if is_operator(operation) else _TICKS_FOR_AN_OPERATION * (1 + operation.scans)
                return super()._apply(expression)

    # Lists

    def _scan(self, operation: p.Operation, arguments: Sequence[p.Expression]) -> ast.expr:
        values = [self._named(value) for value in self._expressions(arguments)]
        is_search = operation is ops.includes
        for argument, value in zip(arguments[:1] if is_search else arguments, values, strict=False):
            if isinstance(argument, p.Const):
                self._ticks += length_hint(argument.value) * _TICKS_FOR_AN_ITEM
            else:
                self._count_each(py.call(self._constant(length_hint), value), _TICKS_FOR_AN_ITEM)
        if is_search:
            return py.comparison(values[1], ast.In(), values[0])
        self._ticks += 2 * _TICKS_FOR_AN_OPERATION
        return py.call(self._constant(operation.function), *values)

    def _count_each(self, length: ast.expr, ticks: int) -> None:
        self._made += self._count(py.arithmetic(length, ast.Mult(), self._constant(ticks)), checked=True)

    def _loop_over(self, variable: p.Variable, items: p.Expression, one_pass: Callable[[], object]) -> None:
        values = self._named(self._expression(items))
        part, _ = self._apart(one_pass)
        ticks = part.ticks + 1
        if isinstance(items, p.Const) and len(items.value) * ticks <= _LITTLE_FOR_A_LOOP:
            self._ticks += len(items.value) * ticks
        else:
            self._count_each(py.call(self._constant(len), values), ticks)
        self._made.append(py.for_loop(self._target(variable), values, part.statements))

    def _for_each_element(self, collect: p.Collect, use: Callable[[ast.expr], list[ast.stmt]]) -> None:
        def one_pass() -> None:
            condition = self._condition(collect.condition)
            part, element = self._apart(lambda: self._expression(collect.element))
            using = [*self._arms(part)[0], *use(element)]
            self._ticks += 1
            self._made += using if collect.condition is YES else [py.if_statement(condition, using, [])]

        self._loop_over(collect.variable, collect.items, one_pass)

    def _collect(self, collect: p.Collect) -> ast.expr:
        self._ticks += _TICKS_FOR_A_CALL
        elements = self._assign(self._temporary(), py.empty_list())
        self._for_each_element(collect, lambda element: [py.do(py.call(py.attribute(elements, "append"), element))])
        return py.call(self._constant(tuple), elements)

    def _added_up(self, collect: p.Collect, amount_for: Callable[[ast.expr], ast.expr]) -> ast.expr:
        total = self._assign(self._temporary(), self._constant(0))
        self._for_each_element(
            collect, lambda element: [py.update(py.target(total.id), ast.Add(), amount_for(element))]
        )
        return total

    def _can_stop_early(self, collect: p.Collect) -> bool:
        return not self._linker.summaries.of_all((collect.condition, collect.element)).matters

    def _first(self, collect: p.Collect, result_for: Callable[[ast.expr], ast.expr], if_none: Value) -> ast.expr:
        result = self._assign(self._temporary(), self._constant(if_none))
        self._for_each_element(
            collect, lambda element: [py.assign([py.target(result.id)], result_for(element)), py.leave_loop()]
        )
        return result

    # Dice

    def _roll(self, roll: p.Roll, each_die: bool | None) -> ast.expr:
        roller = "recorded" if self._mode.records else _ROLLERS[each_die]
        if not isinstance(roll.pool, p.Const):
            self._ticks += _TICKS_FOR_A_CALL
            return py.call(py.attribute(self._expression(roll.pool), roller))
        pool: Pool = roll.pool.value
        is_added_up = pool.keep is None and each_die is None
        is_few = pool.size == 1 or (is_added_up and 0 < pool.size <= _MOST_DICE_IN_PLACE)
        if self._mode.records or not (pool.is_plain and is_few and len(pool.faces) <= MOST_SIDES):
            self._ticks += _TICKS_FOR_A_CALL
            return py.call(
                py.attribute(self._constant(self._linker.preparing.rollers.function(pool, roll.span)), roller)
            )
        self._ticks += _TICKS_FOR_A_DIE * pool.size
        self._linker.world.spend(5 * len(pool.faces))
        results = self._constant(tuple(result_of(pool, [face], each_die) for face in pool.faces))
        random = py.call(self._constant(self._linker.world.random))
        side = py.call(self._constant(floor), py.arithmetic(random, ast.Mult(), self._constant(float(len(pool.faces)))))
        total = die = py.subscript(results, side)
        for _ in range(pool.size - 1):
            total = py.arithmetic(total, ast.Add(), die)
        return total

    def _inspect(self, inspect: p.Inspect) -> ast.expr:
        self._ticks += 10 * _TICKS_FOR_AN_OPERATION
        outer, self._mode = self._mode, self._mode._replace(records=True)
        start = self._named(self._pools_rolled())
        total = self._expression(inspect.value)
        self._mode = outer
        return py.call(py.attribute(_WORLD, "inspect"), start, total, self._constant(inspect.each_die))

    # Statements

    def _emit(self, statement: p.Statement) -> None:
        self._ticks += 1
        match statement:
            case p.Bind():
                self._bind(statement.variable, self._expression(self._tabulated(statement.value)))
            case p.Write():
                self._write(statement)
            case p.Branch():
                condition = self._condition(self._tabulated(statement.condition))
                then, otherwise = self._arms(self._part(statement.then), self._part(statement.otherwise))
                self._made.append(py.if_statement(condition, then, otherwise))
            case p.Each():
                items = self._tabulated(statement.items)
                self._loop_over(statement.variable, items, lambda: [self._emit(each) for each in statement.body])
            case p.While():
                self._while(statement)
            case p.Attempt():
                self._try(statement)
            case p.Refuse():
                self._made.append(py.throw(self._constant(Refused)))
            case _:
                statements = self._statement(statement)
                self._made += statements

    def _write(self, write: p.Write) -> None:
        cell = cell_of(write.place)
        owner, name = self._named(self._owner(write.place)), self._linker.world.attribute(cell)
        value = self._expression(self._tabulated(write.value))
        if self._mode.journals:
            self._ticks += _TICKS_FOR_A_CALL
            entry = py.tuple_of([owner, self._constant(name), py.attribute(owner, name)])
            self._made.append(py.do(py.call(py.attribute(_UNDO, "append"), entry)))
        self._made.append(py.assign([py.attribute(owner, name, stored=True)], value))
        for memo in self._linker.memos_reading(cell):
            self._ticks += 3
            self._made.append(py.do(py.call(py.attribute(self._constant(memo), "clear"))))

    def _while(self, loop: p.While) -> None:
        def one_pass() -> None:
            for statement in loop.body:
                self._emit(statement)
            if loop.counter:
                self._made.append(py.update(self._target(loop.counter), ast.Add(), self._constant(1)))

        if loop.counter:
            self._assign(self._slot(loop.counter), self._constant(0))
        test, goes_on = self._apart(lambda: self._condition(self._tabulated(loop.condition)))
        body, _ = self._apart(one_pass)
        self._ticks += test.ticks
        counted = self._counted(_Part(body.statements, test.ticks + body.ticks), checked=True)
        testing = [*test.statements, py.if_statement(py.negation(goes_on), [py.leave_loop()], [])]
        self._made.append(py.while_loop(self._constant(True), [*testing, *counted]))

    def _try(self, attempt: p.Attempt) -> None:
        mark = self._named(py.call(self._constant(len), _UNDO))
        outer, self._mode = self._mode, self._mode._replace(journals=True)
        (body,) = self._arms(self._part(attempt.body))
        self._mode = outer
        taking_back = py.do(py.call(py.attribute(_WORLD, "take_back"), mark))
        self._made.append(py.try_except(body, self._constant(Refused), None, taking_back))
