"""Makes the nodes of Python's syntax tree. Each needs a line and a column, though no source text exists."""

import ast
from collections.abc import Callable, Sequence
from functools import cache

from ..core.primitives import Value

_LOAD = ast.Load()
_STORE = ast.Store()
_NO_PARAMETERS: list[ast.arg] = []


@cache
def name(text: str) -> ast.Name:
    return ast.Name(text, _LOAD, lineno=1, col_offset=0)


@cache
def target(text: str) -> ast.Name:
    return ast.Name(text, _STORE, lineno=1, col_offset=0)


def attribute(owner: ast.expr, text: str, stored: bool = False) -> ast.Attribute:
    return ast.Attribute(owner, text, _STORE if stored else _LOAD, lineno=1, col_offset=0)


def subscript(owner: ast.expr, index: ast.expr, stored: bool = False) -> ast.Subscript:
    return ast.Subscript(owner, index, _STORE if stored else _LOAD, lineno=1, col_offset=0)


def call(function: ast.expr, *arguments: ast.expr) -> ast.Call:
    return ast.Call(function, list(arguments), [], lineno=1, col_offset=0)


def tuple_of(items: Sequence[ast.expr], stored: bool = False) -> ast.Tuple:
    return ast.Tuple(list(items), _STORE if stored else _LOAD, lineno=1, col_offset=0)


def arithmetic(left: ast.expr, operator: ast.operator, right: ast.expr) -> ast.BinOp:
    return ast.BinOp(left, operator, right, lineno=1, col_offset=0)


def comparison(left: ast.expr, operator: ast.cmpop, right: ast.expr) -> ast.Compare:
    return ast.Compare(left, [operator], [right], lineno=1, col_offset=0)


def negation(condition: ast.expr) -> ast.UnaryOp:
    return ast.UnaryOp(ast.Not(), condition, lineno=1, col_offset=0)


def logic(left: ast.expr, operator: ast.boolop, right: ast.expr) -> ast.BoolOp:
    return ast.BoolOp(operator, [left, right], lineno=1, col_offset=0)


def named(text: str, value: ast.expr) -> ast.NamedExpr:
    return ast.NamedExpr(target(text), value, lineno=1, col_offset=0)


def empty_list() -> ast.List:
    return ast.List([], _LOAD, lineno=1, col_offset=0)


def if_else(condition: ast.expr, then: ast.expr, otherwise: ast.expr) -> ast.IfExp:
    return ast.IfExp(condition, then, otherwise, lineno=1, col_offset=0)


def list_comprehension(element: ast.expr, variable: str, items: ast.expr, condition: ast.expr) -> ast.ListComp:
    loop = ast.comprehension(target(variable), items, [condition], 0)
    return ast.ListComp(element, [loop], lineno=1, col_offset=0)


def _parameters(names: Sequence[str]) -> ast.arguments:
    parameters = [ast.arg(each, lineno=1, col_offset=0) for each in names]
    return ast.arguments(_NO_PARAMETERS, parameters, None, _NO_PARAMETERS, [], None, [])


def lambda_of(parameter: str, result: ast.expr) -> ast.Lambda:
    return ast.Lambda(_parameters([parameter]), result, lineno=1, col_offset=0)


def assign(targets: Sequence[ast.expr], value: ast.expr) -> ast.Assign:
    return ast.Assign(list(targets), value, lineno=1, col_offset=0)


def update(place: ast.Name | ast.Attribute, operator: ast.operator, value: ast.expr) -> ast.AugAssign:
    return ast.AugAssign(place, operator, value, lineno=1, col_offset=0)


def do(value: ast.expr) -> ast.Expr:
    return ast.Expr(value, lineno=1, col_offset=0)


def give(value: ast.expr) -> ast.Return:
    return ast.Return(value, lineno=1, col_offset=0)


def throw(error: ast.expr) -> ast.Raise:
    return ast.Raise(error, None, lineno=1, col_offset=0)


def leave_loop() -> ast.Break:
    return ast.Break(lineno=1, col_offset=0)


def _body(statements: list[ast.stmt]) -> list[ast.stmt]:
    return statements or [ast.Pass(lineno=1, col_offset=0)]


def if_statement(condition: ast.expr, then: list[ast.stmt], otherwise: list[ast.stmt]) -> ast.If:
    return ast.If(condition, _body(then), otherwise, lineno=1, col_offset=0)


def for_loop(variable: ast.expr, items: ast.expr, body: list[ast.stmt]) -> ast.For:
    return ast.For(variable, items, _body(body), [], lineno=1, col_offset=0)


def while_loop(condition: ast.expr, body: list[ast.stmt]) -> ast.While:
    return ast.While(condition, _body(body), [], lineno=1, col_offset=0)


def try_except(body: list[ast.stmt], error: ast.expr, caught_as: str | None, handling: ast.stmt) -> ast.Try:
    handler = ast.ExceptHandler(error, caught_as, [handling], lineno=1, col_offset=0)
    return ast.Try(_body(body), [handler], [], [], lineno=1, col_offset=0)


def non_local(names: Sequence[str]) -> ast.Nonlocal:
    return ast.Nonlocal(list(names), lineno=1, col_offset=0)


def function(text: str, parameters: Sequence[str], body: list[ast.stmt]) -> ast.FunctionDef:
    return ast.FunctionDef(text, _parameters(parameters), _body(body), [], lineno=1, col_offset=0)


def compiled(parameters: Sequence[str], body: list[ast.stmt], constants: dict[str, Value]) -> Callable[..., Value]:
    """A function that can reach nothing but the constants, which are its globals."""
    constants["__builtins__"] = {}
    exec(compile(ast.Module([function("routine", parameters, body)], []), "<rules>", "exec"), constants)
    return constants["routine"]
