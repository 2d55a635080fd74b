"""Turns a routine of the core into a Python function, whose first parameter is the world.

The tree is built with `ast`. Variables become numbered slots (v0, v1, ...), and every value goes in a numbered table
of constants (k0, k1, ...), which is the function's globals. So nothing from a rule file ever becomes code, or even a
name in it. "Lose 1 HP" comes out much like this:

    def routine(w, v0):
        v1 = w.read(v0.values, k0, k1)
        v2 = k2(v1, k3, k4, k5)
        if v2 != v1:
            w.write(v0, v0.values, k0, v2)
"""

import ast
from collections.abc import Callable, Iterable
from functools import cache
from typing import assert_never

from ...grammar import RetinueError, Span
from ..core import operations as ops
from ..core import primitives as p
from ..core.data import ABSENT, DiceValue
from ..core.footprint import variables_of
from ..core.primitives import Value
from . import python as py
from .world import World

Code = Callable[..., Value]
_ARITHMETIC: dict[p.Operation, ast.operator] = {
    ops.add: ast.Add(),
    ops.subtract: ast.Sub(),
    ops.multiply: ast.Mult(),
    ops.floor_divide: ast.FloorDiv(),
    ops.remainder: ast.Mod(),
}
_COMPARISONS: dict[p.Operation, ast.cmpop] = {
    ops.equal: ast.Eq(),
    ops.unequal: ast.NotEq(),
    ops.above: ast.Gt(),
    ops.below: ast.Lt(),
    ops.at_least: ast.GtE(),
    ops.at_most: ast.LtE(),
    ops.same: ast.Is(),
    ops.not_same: ast.IsNot(),
}
# Python allows 20 loops inside one another in a function. Deeper ones go in a function of their own.
_DEEPEST_LOOP = 16
_WORLD = py.name("w")


def code_of(routine: p.Routine) -> Code:
    if routine.code is None:
        routine.code = Compiler().routine(routine)
    return routine.code


def is_operator(operation: p.Operation) -> bool:
    """Whether it is written in Python's own syntax, with no call."""
    return operation in _ARITHMETIC or operation in _COMPARISONS or operation in (ops.negation, ops.item, ops.pack)


def throw(world: World, held: DiceValue) -> int:
    return code_of(held.function)(world, *held.arguments)


@cache
def _world(attribute: str) -> ast.expr:
    return py.attribute(_WORLD, attribute)


class Compiler:
    def __init__(self) -> None:
        self._constants: dict[str, Value] = {}
        self._constant_names: dict[int, ast.Name] = {}
        self._slots: dict[p.Variable, str] = {}
        self._loop_depth = 0

    def routine(self, routine: p.Routine) -> Code:
        parameters = [self._slot(parameter) for parameter in routine.body.parameters]
        if isinstance(routine, p.Function):
            statements = self._function(routine, parameters)
        else:
            statements = self._procedure(routine.body, parameters)
        return py.compiled(["w", *parameters], statements, self._constants)

    def _function(self, function: p.Function, parameters: list[str]) -> list[ast.stmt]:
        body = function.body
        spending = self._spend(self._constant(body.cost.steps), body.cost.span) if body.cost else []
        result = self._expression(body.result)
        if not function.remembered:
            return [*spending, py.give(result)]
        return self._remembering(function, parameters, _world("memo"), spending, result)

    def _remembering(
        self, function: p.Function, parameters: list[str], memo: ast.expr, working: list[ast.stmt], result: ast.expr
    ) -> list[ast.stmt]:
        key = py.name("key")
        return [
            py.assign([py.target("key")], py.tuple_of([self._constant(function), *map(py.name, parameters)])),
            py.if_statement(py.comparison(key, ast.In(), memo), [py.give(py.subscript(memo, key))], []),
            *working,
            py.assign([py.target("result"), py.subscript(memo, key, stored=True)], result),
            py.give(py.name("result")),
        ]

    def _procedure(self, body: p.ProcedureBody, parameters: list[str]) -> list[ast.stmt]:
        statements = self._block(body.statements)
        statements.append(py.give(py.tuple_of([self._expression(result) for result in body.results])))
        unbound = [py.target(slot) for slot in self._slots.values() if slot not in parameters]
        if unbound:
            statements.insert(0, py.assign(unbound, self._constant(ABSENT)))
        return statements

    # Names

    def _slot(self, variable: p.Variable) -> str:
        if variable not in self._slots:
            self._slots[variable] = f"v{len(self._slots)}"
        return self._slots[variable]

    def _target(self, variable: p.Variable) -> ast.Name:
        return py.target(self._slot(variable))

    def _constant(self, value: Value) -> ast.Name:
        if id(value) not in self._constant_names:
            name = f"k{len(self._constant_names)}"
            self._constants[name] = value
            self._constant_names[id(value)] = py.name(name)
        return self._constant_names[id(value)]

    def _call(self, routine: p.Routine, arguments: Iterable[p.Expression]) -> ast.expr:
        code = self._constant(routine.code) if routine.code else self._on_first_call(lambda: code_of(routine))
        return py.call(code, _WORLD, *self._expressions(arguments))

    def _on_first_call(self, compiled: Callable[[], Code]) -> ast.Name:
        """The name of a routine that is compiled when it is first called."""
        constants = self._constants

        def compile_first(*values: Value) -> Value:
            code = constants[name.id] = compiled()
            return code(*values)

        name = self._constant(compile_first)
        return name

    def _store(self, place: p.Place) -> ast.expr:
        if place.owner is None:
            return _world(place.store)
        return py.attribute(self._expression(place.owner), place.store)

    # Expressions

    def _expressions(self, expressions: Iterable[p.Expression]) -> list[ast.expr]:
        return [self._expression(expression) for expression in expressions]

    def _expression(self, expression: p.Expression) -> ast.expr:
        match expression:
            case p.Variable():
                return py.name(self._slot(expression))
            case p.Const():
                return self._constant(expression.value)
            case p.Apply():
                return self._apply(expression)
            case p.Load():
                key, default = self._constant(expression.place.key), self._constant(expression.default)
                return py.call(_world("read"), self._store(expression.place), key, default)
            case p.Call():
                return self._call(expression.function, expression.arguments)
            case p.IfElse():
                parts = (expression.condition, expression.then, expression.otherwise)
                return py.if_else(*map(self._expression, parts))
            case p.Let():
                inside = py.lambda_of(self._slot(expression.variable), self._expression(expression.result))
                return py.call(inside, self._expression(expression.value))
            case p.Collect():
                return self._collect(expression)
            case p.Roll():
                return py.call(_world("roll"), self._expression(expression.pool), self._constant(expression.span))
            case p.Hold():
                arguments = py.tuple_of(self._expressions(expression.arguments))
                text, function = self._constant(expression.text), self._constant(expression.function)
                return py.call(self._constant(DiceValue), text, function, arguments)
            case p.Throw():
                return py.call(self._constant(throw), _WORLD, self._expression(expression.held))
            case p.Inspect():
                value = self._expression(expression.value)
                return py.call(_world("inspect"), self._pools_rolled(), value, self._constant(expression.each_die))
            case p.Create():
                name, kind = self._expression(expression.name), self._expression(expression.kind)
                return py.call(_world("create"), name, kind, self._constant(expression.origin))
            case p.Consult():
                return py.call(py.attribute(_world("referee"), expression.question), self._constant(expression.subject))
            case p.Noted():
                value, record = self._expression(expression.value), self._constant(expression.record)
                details = map(self._expression, expression.details)
                return py.call(_world("noted"), self._pools_rolled(), value, record, *details)
            case _:
                assert_never(expression)

    def _pools_rolled(self) -> ast.expr:
        return py.call(self._constant(len), _world("rolled"))

    def _apply(self, expression: p.Apply) -> ast.expr:
        operation = expression.operation
        arguments = self._expressions(expression.arguments)
        if operation in _COMPARISONS:
            return py.comparison(arguments[0], _COMPARISONS[operation], arguments[1])
        if operation in _ARITHMETIC:
            return py.arithmetic(arguments[0], _ARITHMETIC[operation], arguments[1])
        if operation is ops.negation:
            return py.negation(arguments[0])
        if operation is ops.item:
            return py.subscript(arguments[0], arguments[1])
        if operation is ops.pack:
            return py.tuple_of(arguments)
        if operation.scans:
            arguments = [py.call(_world("scan"), argument) for argument in arguments]
        return py.call(self._constant(operation.function), *arguments)

    def _collect(self, collect: p.Collect) -> ast.expr:
        steps, span = self._constant(collect.cost.steps), self._constant(collect.cost.span)
        items = py.call(_world("spend_on_each"), self._expression(collect.items), steps, span)
        element, condition = self._expression(collect.element), self._expression(collect.condition)
        elements = py.list_comprehension(element, self._slot(collect.variable), items, condition)
        return py.call(self._constant(tuple), elements)

    # Statements

    def _block(self, block: p.Block) -> list[ast.stmt]:
        return [compiled for statement in block for compiled in self._statement(statement)]

    def _statement(self, statement: p.Statement) -> list[ast.stmt]:
        match statement:
            case p.Bind():
                return [py.assign([self._target(statement.variable)], self._expression(statement.value))]
            case p.Branch():
                condition = self._expression(statement.condition)
                return [py.if_statement(condition, self._block(statement.then), self._block(statement.otherwise))]
            case p.Write():
                place = statement.place
                owner = self._expression(place.owner) if place.owner else self._constant(None)
                value = self._expression(statement.value)
                return [py.do(py.call(_world("write"), owner, self._store(place), self._constant(place.key), value))]
            case p.Invoke():
                call = self._call(statement.procedure, statement.arguments)
                if not statement.results:
                    return [py.do(call)]
                return [py.assign([py.tuple_of([*map(self._target, statement.results)], stored=True)], call)]
            case p.Each() | p.While():
                return self._loop(statement)
            case p.Attempt():
                return self._attempt(statement)
            case p.Refuse():
                return [py.do(py.call(_world("refuse"), self._expression(statement.reason)))]
            case p.Note():
                return [py.do(py.call(py.attribute(_world("referee"), "note"), self._expression(statement.record)))]
            case p.Spend():
                return self._spend(self._expression(statement.steps), statement.span)
            case _:
                assert_never(statement)

    def _spend(self, steps: ast.expr, span: Span | None) -> list[ast.stmt]:
        return [py.do(py.call(_world("spend"), steps, self._constant(span)))]

    def _loop(self, loop: p.Each | p.While) -> list[ast.stmt]:
        if self._loop_depth == _DEEPEST_LOOP:
            return self._in_own_function(loop)
        self._loop_depth += 1
        body = self._block(loop.body)
        self._loop_depth -= 1
        if isinstance(loop, p.Each):
            return [py.for_loop(self._target(loop.variable), self._expression(loop.items), body)]
        if loop.counter is None:
            return [py.while_loop(self._expression(loop.condition), body)]
        counter = self._target(loop.counter)
        body.append(py.update(counter, ast.Add(), self._constant(1)))
        return [py.assign([counter], self._constant(0)), py.while_loop(self._expression(loop.condition), body)]

    def _in_own_function(self, loop: p.Each | p.While) -> list[ast.stmt]:
        outer_depth, self._loop_depth = self._loop_depth, 0
        statements = self._loop(loop)
        self._loop_depth = outer_depth
        if bound := [self._slot(variable) for variable in variables_of([loop]).bound]:
            statements.insert(0, py.non_local(bound))
        return [py.function("inner", [], statements), py.do(py.call(py.name("inner")))]

    def _attempt(self, attempt: p.Attempt) -> list[ast.stmt]:
        mark = py.name("mark") if attempt.forgiving else self._constant(None)
        recovery = py.call(_world("recover"), py.name("mistake"), self._constant(attempt.span), mark)
        tried = py.try_except(self._block(attempt.body), self._constant(RetinueError), "mistake", py.do(recovery))
        if not attempt.forgiving:
            return [tried]
        return [py.assign([py.target("mark")], py.call(_world("mark"))), tried]
