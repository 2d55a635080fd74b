"""Inlining and constant propagation: copies small routines into their callers, and folds as it goes.

A call is slow in Python, and hides from the routine what its caller knows. Every variable is renamed on the way. One
that is bound once, to a constant or to another such variable, is replaced by that.
"""

from collections.abc import Iterable, Sequence
from typing import assert_never

from ..core import operations as ops
from ..core import primitives as p
from ..core.body import Atom
from ..core.building import NONE, NOT_THERE, THE_CAST
from ..core.data import ABSENT, DiceValue, Member
from ..core.footprint import account
from .dead_code import without_dead_code
from .folding import Changes, Folder
from .refusals import without_exceptions
from .scalars import with_parts_read, writing_parts
from .summaries import Summaries, with_operands, with_owner
from .world import TrialWorld, cell_of

# What stands for each variable of the routine that is being copied.
Names = dict[p.Variable, Atom]
# The sizes up to which routines are inlined. In a `try`, that can save an exception and a journal.
_SMALL_FUNCTION = 80
_SMALL_PROCEDURE = 500
_SMALL_IN_A_TRY = 1_500
_STEPS_FOR_A_PRIMITIVE = 12


class _Bindings:
    """Finds the variables of a procedure that are `rebound`, and those that may be read while still `unbound`."""

    def __init__(self, body: p.ProcedureBody, summaries: Summaries) -> None:
        self.rebound: set[p.Variable] = set()
        self.unbound: dict[p.Variable, None] = {}
        self._summaries = summaries
        self._seen = set(body.parameters)
        bound = set(body.parameters)
        self._block(body.statements, bound)
        self._read(body.results, bound)

    def _read(self, expressions: Iterable[p.Expression], bound: set[p.Variable]) -> None:
        for expression in expressions:
            self.unbound |= dict.fromkeys(self._summaries.of(expression).variables - bound)

    def _block(self, block: p.Block, bound: set[p.Variable]) -> None:
        for statement in block:
            own = account(statement)
            self._read(own.operands, bound)
            self.rebound |= self._seen.intersection(own.binds)
            self._seen.update(own.binds)
            if isinstance(statement, p.While):
                self.rebound.update(own.binds)
            is_sure_to_run = isinstance(statement, p.Attempt) and not statement.forgiving
            for inner in own.blocks:
                self._block(inner, bound if is_sure_to_run else bound.union(own.binds))
            if not isinstance(statement, p.Each):
                bound.update(own.binds)


class Inliner:
    """It notes the `changes` that are left in what it makes."""

    def __init__(self, world: TrialWorld, folder: Folder) -> None:
        self.folder = folder
        self.changes = Changes(set(), set(), set())
        self.functions: dict[p.Function, p.Function] = {}
        self._world = world
        self._summaries = folder.summaries
        self._procedures: dict[p.Procedure, p.Procedure] = {}
        self._those_left: dict[tuple[Member, ...], p.Function] = {}
        self._recursive: set[p.Routine] = set()
        self._bindings: dict[p.ProcedureBody, _Bindings] = {}
        # Of the variables that it makes: those that are bound more than once, and those that hold a list of one.
        self._mutable: set[p.Variable] = set()
        self._only_item: dict[p.Expression, Atom] = {}

    # Routines

    def function(self, function: p.Function) -> p.Function:
        if function not in self.functions:
            made = self.functions[function] = p.Function(lambda: body, remembered=function.remembered)
            names: Names = {parameter: p.Variable() for parameter in function.body.parameters}
            parameters = tuple(name for name in names.values() if isinstance(name, p.Variable))
            body = p.FunctionBody(parameters, self._expression(function.body.result, names), function.body.cost)
            self._summaries.routines[made] = self._summaries.of(body.result)
        return self.functions[function]

    def procedure(self, procedure: p.Procedure) -> p.Procedure:
        if procedure not in self._procedures:
            made = self._procedures[procedure] = p.Procedure(lambda: body)
            parameters = tuple(p.Variable() for _ in procedure.body.parameters)
            results = tuple(p.Variable() for _ in procedure.body.results)
            statements: list[p.Statement] = []
            statements += map(p.Bind, results, self._copy(procedure.body, parameters, statements))
            live = without_dead_code(tuple(statements), results, self._mutable, self._summaries)
            body = p.ProcedureBody(parameters, live, results)
            self._summaries.routines[made] = self._summaries.of_all(live)
        return self._procedures[procedure]

    def _is_small(self, routine: p.Routine, size: int) -> bool:
        """One that is called while it is still being made has come round to itself, and is never inlined."""
        if routine not in self._summaries.routines:
            self._recursive.add(routine)
        return routine not in self._recursive and self._summaries.routines[routine].size <= size

    def _copy(self, body: p.ProcedureBody, arguments: Sequence[Atom], made: list[p.Statement]) -> list[Atom]:
        """Adds a procedure's statements to those being `made`, and gives its results."""
        if body not in self._bindings:
            self._bindings[body] = _Bindings(body, self._summaries)
        bindings = self._bindings[body]
        mutable = {variable: p.Variable() for variable in (*bindings.rebound, *bindings.unbound)}
        self._mutable.update(mutable.values())
        made += (p.Bind(mutable[variable], NOT_THERE) for variable in bindings.unbound)
        names: Names = {**mutable}
        for parameter, argument in zip(body.parameters, arguments, strict=True):
            if parameter in mutable:
                made.append(p.Bind(mutable[parameter], argument))
            else:
                names[parameter] = argument
        self._fill(body.statements, names, made)
        return [names.get(result, NOT_THERE) for result in body.results]

    # Expressions

    def _expression(self, expression: p.Expression, names: Names) -> p.Expression:
        self._world.spend(_STEPS_FOR_A_PRIMITIVE)
        match expression := with_parts_read(expression):
            case p.Variable():
                return names.get(expression, NOT_THERE)
            case p.IfElse():
                condition = self._expression(expression.condition, names)
                if isinstance(condition, p.Const):
                    return self._expression(expression.then if condition.value else expression.otherwise, names)
                then, otherwise = (self._expression(each, names) for each in (expression.then, expression.otherwise))
                return self.folder.fold(p.IfElse(condition, then, otherwise))
            case p.Let():
                value = self._expression(expression.value, names)
                return self._let([expression.variable], [value], expression.result, names)
            case p.Collect():
                return self._collect(expression, names)
            case _:
                return self._finished(with_operands(expression, lambda operand: self._expression(operand, names)))

    def _finished(self, expression: p.Expression) -> p.Expression:
        match expression:
            case p.Call():
                return self._call(expression.function, expression.arguments)
            case p.Throw(held=p.Const(value=DiceValue() as held)):
                return self._call(held.function, tuple(map(p.Const, held.arguments)))
            case p.Apply(ops.first | ops.first_few | ops.negation as operation, (p.Call() as call, *others)):
                return self.folder.fold(p.Apply(operation, (self._start_of(call), *others)))
            case p.Apply(ops.still_in, (p.Const() as members, p.Load())):
                return p.Call(self._still_in(members.value), ())
            case p.Create(kind=p.Const() as kind):
                self.changes.recruited.add(kind.value)
            case p.Create():
                self.changes.recruited.update(
                    kind for each in self._world.rules.rulesets for kind in each.kinds.values()
                )
            case _:
                pass
        return self.folder.fold(expression)

    def _start_of(self, call: p.Call) -> p.Expression:
        """Where only the start of a member's list is needed, a loop that stops there is quicker than a memo."""
        function = call.function
        if call.arguments and self._is_small(function, _SMALL_FUNCTION):
            return self._let(function.body.parameters, call.arguments, function.body.result, {})
        return call

    def _still_in(self, members: tuple[Member, ...]) -> p.Function:
        """Who is left of a fixed list is worth remembering, as it is read far more often than anyone leaves."""
        if members not in self._those_left:
            body = p.FunctionBody((), p.Apply(ops.still_in, (p.Const(members), THE_CAST)))
            function = self._those_left[members] = p.Function(lambda: body, remembered=True)
            self.functions[function] = function
            self._summaries.routines[function] = self._summaries.of(body.result)._replace(loops=True)
        return self._those_left[members]

    def _let(
        self, variables: Sequence[p.Variable], values: Sequence[p.Expression], result: p.Expression, names: Names
    ) -> p.Expression:
        atoms = [value if isinstance(value, Atom) else p.Variable() for value in values]
        result = self._expression(result, names | dict(zip(variables, atoms, strict=True)))
        for atom, value in reversed(list(zip(atoms, values, strict=True))):
            if atom is not value and isinstance(atom, p.Variable):
                result = self.folder.fold(p.Let(atom, value, result))
        return result

    def _collect(self, collect: p.Collect, names: Names) -> p.Expression:
        items, item = self._expression(collect.items, names), p.Variable()
        inside = names | {collect.variable: item}
        condition, element = self._expression(collect.condition, inside), self._expression(collect.element, inside)
        return self.folder.fold(p.Collect(item, items, condition, element, collect.cost))

    def _call(self, function: p.Function, arguments: tuple[p.Expression, ...]) -> p.Expression:
        """One that goes through a list is quicker remembered than inlined."""
        function = self.function(function)
        if self._is_small(function, _SMALL_FUNCTION) and not (
            function.remembered and self._summaries.routines[function].loops
        ):
            return self._let(function.body.parameters, arguments, function.body.result, {})
        self.functions[function] = function
        return self.folder.fold(p.Call(function, arguments))

    # Statements

    def _block(self, block: p.Block, names: Names, in_try: bool = False) -> p.Block:
        made: list[p.Statement] = []
        self._fill(block, names, made, in_try)
        return tuple(made)

    def _fill(self, block: p.Block, names: Names, made: list[p.Statement], in_try: bool = False) -> None:
        for statement in block:
            self._world.spend(_STEPS_FOR_A_PRIMITIVE)
            self._statement(statement, names, made, in_try)

    def _statement(self, statement: p.Statement, names: Names, made: list[p.Statement], in_try: bool) -> None:
        match statement:
            case p.Bind():
                self._bind(statement.variable, self._expression(statement.value, names), names, made)
            case p.Write(p.TURNS):
                self._fill(writing_parts(statement.value), names, made)
            case p.Write():
                self._write(statement, names, made)
            case p.Branch():
                condition = self._expression(statement.condition, names)
                if isinstance(condition, p.Const):
                    self._fill(statement.then if condition.value else statement.otherwise, names, made, in_try)
                else:
                    then, otherwise = (self._block(each, names, in_try) for each in account(statement).blocks)
                    made.append(p.Branch(condition, then, otherwise))
            case p.Each():
                self._each(statement, names, made)
            case p.While():
                counter = statement.counter and self._target(statement.counter, names)
                condition, body = self._expression(statement.condition, names), self._block(statement.body, names)
                made.append(p.While(condition, body, statement.sure_to_end, counter))
            case p.Invoke():
                self._invoke(statement, names, made, _SMALL_IN_A_TRY if in_try else _SMALL_PROCEDURE)
            case p.Attempt() if statement.forgiving:
                made += without_exceptions(self._block(statement.body, names, in_try=True), self._summaries)
            case p.Attempt():
                self._fill(statement.body, names, made)
            case p.Refuse():
                made.append(p.Refuse(NONE))
            case p.Note() | p.Spend():
                # Nobody hears a note, and the work of what is left is counted afresh when it is compiled.
                pass
            case _:
                assert_never(statement)

    def _target(self, variable: p.Variable, names: Names) -> p.Variable:
        """The new variable to bind in place of an old one."""
        target = names.get(variable)
        if not (isinstance(target, p.Variable) and target in self._mutable):
            target = names[variable] = p.Variable()
        return target

    def _is_settled(self, value: p.Expression) -> bool:
        return isinstance(value, Atom) and value not in self._mutable

    def _bind(self, variable: p.Variable, value: p.Expression, names: Names, made: list[p.Statement]) -> None:
        target = self._target(variable, names)
        if target not in self._mutable and isinstance(value, Atom) and self._is_settled(value):
            names[variable] = value
            return
        made.append(p.Bind(target, value))
        if target not in self._mutable:
            self.folder.ranges.note(target, value)
        match value:
            case p.Apply(operation=ops.pack, arguments=(p.Variable() as item,)):
                if self._is_settled(item) and self._is_settled(target):
                    self._only_item[target] = item
            case _:
                pass

    def _write(self, write: p.Write, names: Names, made: list[p.Statement]) -> None:
        place = with_owner(write.place, lambda owner: self._expression(owner, names))
        cell, value = cell_of(place), self._expression(write.value, names)
        at_start = self.folder.at_start(cell) if isinstance(value, p.Const) else None
        if not (at_start and isinstance(value, p.Const) and at_start.value is value.value):
            self.changes.written.add(cell)
        if isinstance(value, p.Const) and value.value is ABSENT:
            self.changes.cleared.add(cell)
        if cell in self.folder.changing:
            made.append(p.Write(place, value))
        elif place.owner:
            made.append(p.Bind(p.Variable(), place.owner))

    def _each(self, each: p.Each, names: Names, made: list[p.Statement]) -> None:
        items = self._expression(each.items, names)
        only = self._only_item.get(items)
        if isinstance(items, p.Const) and not items.value[1:]:
            if not items.value:
                return
            only = p.Const(items.value[0])
        if only:
            self._bind(each.variable, only, names, made)
            self._fill(each.body, names, made)
        else:
            made.append(p.Each(self._target(each.variable, names), items, self._block(each.body, names)))

    def _invoke(self, invoke: p.Invoke, names: Names, made: list[p.Statement], small: int) -> None:
        procedure = self.procedure(invoke.procedure)
        arguments = [names.get(each, NOT_THERE) if isinstance(each, p.Variable) else each for each in invoke.arguments]
        if self._is_small(procedure, small):
            for variable, result in zip(invoke.results, self._copy(procedure.body, arguments, made), strict=False):
                self._bind(variable, result, names, made)
        else:
            self._procedures[procedure] = procedure
            results = tuple(self._target(variable, names) for variable in invoke.results)
            made.append(p.Invoke(procedure, tuple(arguments), results))
