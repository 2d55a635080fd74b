"""Cuts the core's statements into stages for the weigher.

Statements that roll no dice are gathered into runs, which are compiled like any others. Each stage knows which
variables it leaves `dead`, as nothing reads them afterwards. Forgetting those is what lets states merge.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable
from functools import cache, partial
from itertools import takewhile
from typing import assert_never

from ...grammar import Span, node
from ..core import primitives as p
from ..core.footprint import Footprints, account, variables_of
from ..core.lists import all_rows
from ..core.pools import is_inspected
from ..runtime.running import Piece, function_of

Variables = tuple[p.Variable, ...]
# The variables that may yet be read.
Live = frozenset[p.Variable]


@node
class Run:
    """`variables` are all that a stage reads from a state or puts there."""

    piece: Piece
    variables: Variables
    dead: Variables


@node
class Draw:
    """Statements that roll dice and work on what was rolled, such as by finding its band. They are traced together.

    A roll may have hundreds of totals that come to a few results, so only the `outputs` are put in states. If they look
    at the dice of a pool, they go on as far as the last that does, and `apart` plans them one by one instead.
    """

    statements: p.Block
    inputs: Variables
    outputs: Variables
    apart: Callable[[], Stages] | None
    variables: Variables
    dead: Variables


@node
class Enter:
    invoke: p.Invoke
    variables: Variables
    dead: Variables


@node
class Try:
    body: Stages
    span: Span | None
    forgiving: bool
    variables: Variables
    dead: Variables


@node
class Test:
    """An expression that states are sorted by."""

    expression: p.Expression
    function: p.Function
    variables: Variables


@node
class Fork:
    test: Test
    then: Stages
    otherwise: Stages
    variables: Variables


@node
class ForEach:
    """`variable` is None if nothing reads it."""

    items: Test
    variable: p.Variable | None
    body: Stages
    variables: Variables


@node
class Loop:
    """`counter` is None if nothing reads it."""

    source: p.While
    test: Test
    body: Stages
    counter: p.Variable | None
    variables: Variables


@node
class Forget:
    variables: Variables


# What one of these comes to is worked out once for each set of values that it reads.
Move = Run | Draw | Enter | Try
Stage = Move | Fork | ForEach | Loop | Forget
Stages = tuple[Stage, ...]


def _live_before(block: Iterable[p.Statement], after: Live) -> Live:
    live = after
    for statement in reversed(list(block)):
        own = account(statement)
        if isinstance(statement, p.Branch):
            live = _live_before(statement.then, live) | _live_before(statement.otherwise, live)
        elif own.blocks:
            # A loop may make no pass, and an attempt may be taken back.
            live = (live | _live_before(own.blocks[0], live)).difference(own.binds)
        else:
            live = live.difference(own.binds)
        live = live.union(variables_of(own.operands).read)
    return live


def _used(stages: Stages, *others: Iterable[p.Variable]) -> Variables:
    groups = (*others, *(stage.variables for stage in stages))
    return tuple(dict.fromkeys(variable for group in groups for variable in group))


def _test(expression: p.Expression) -> Test:
    function = function_of(expression)
    return Test(expression, function, function.body.parameters)


def _forget(variables: Iterable[p.Variable], live: Live) -> Stages:
    dead = tuple(variable for variable in variables if variable not in live)
    return (Forget(dead),) if dead else ()


def _draw(statements: p.Block, before: Live, after: Live, apart: Callable[[], Stages] | None) -> Draw:
    read, bound = variables_of(statements)
    inputs = tuple(variable for variable in read | bound if variable in before)
    outputs = tuple(variable for variable in bound if variable in after)
    dead = tuple(variable for variable in inputs if variable not in after)
    return Draw(statements, inputs, outputs, apart, _used((), inputs, outputs), dead)


class Planner:
    def __init__(self) -> None:
        self.footprints = Footprints()
        self._procedures: dict[p.Procedure, tuple[Stages, Live]] = {}

    def procedure(self, procedure: p.Procedure) -> tuple[Stages, Live]:
        """Its stages, and the parameters that they read."""
        if procedure not in self._procedures:
            body = procedure.body
            results = frozenset(body.results)
            self._procedures[procedure] = self.plan(body.statements, results), _live_before(body.statements, results)
        return self._procedures[procedure]

    def is_plain(self, statement: p.Statement) -> bool:
        """Whether it rolls no dice and is sure to end."""
        footprint = self.footprints.of(statement)
        return not (footprint.rolls or footprint.may_never_end)

    def plan(self, block: p.Block, after: Live, follows_pools: bool = True) -> Stages:
        """It works back from the end, as what is live depends on what comes later."""
        stages: Stages = ()
        live = after
        for statements, has_pools in reversed(self._groups(block, follows_pools)):
            before = _live_before(statements, live)
            if has_pools:
                apart = cache(partial(self.plan, statements, live, follows_pools=False))
                stages = (_draw(statements, before, live, apart), *stages)
            elif self.is_plain(statements[0]):
                stages = self._run(statements, before, live) + stages
            else:
                stages = self._rolling(statements, before, live) + stages
            live = before
        return stages

    def _groups(self, block: p.Block, follows_pools: bool) -> list[tuple[p.Block, bool]]:
        """The statements of each stage, and whether they are all those that look at some pools.

        Any other is a run of plain statements, a roll with the arithmetic that follows it, or one statement by itself.
        """
        groups: list[tuple[p.Block, bool]] = []
        while block:
            if plain := tuple(takewhile(self.is_plain, block)):
                groups.append((plain, False))
                block = block[len(plain) :]
            elif follows_pools and (length := self._while_pools_are_read(block)):
                groups.append((block[:length], True))
                block = block[length:]
            elif isinstance(block[0], p.Bind):
                sequel, rest = self._split_off_arithmetic(block[1:])
                groups.append(((block[0], *sequel), False))
                block = rest
            else:
                groups.append((block[:1], False))
                block = block[1:]
        return groups

    def _while_pools_are_read(self, block: p.Block) -> int:
        """How many statements it takes to finish with a pool that the first rolls, and any rolled meanwhile."""
        pools: set[p.Variable] = set()
        length = 0
        for place, statement in enumerate(block):
            if self.footprints.of(statement).may_never_end or (place and not pools):
                break
            if not pools.isdisjoint(self.footprints.variables(statement).read):
                length = place + 1
            # Each step of a scenario is an attempt.
            for each in statement.body if isinstance(statement, p.Attempt) else [statement]:
                if isinstance(each, p.Bind) and (each.value in pools or self._is_a_pool(each.value)):
                    pools.add(each.variable)
        return length

    def _is_a_pool(self, value: p.Expression) -> bool:
        """Whether it is some dice that are looked at, or a list of rolls."""
        parts = value.arguments if isinstance(value, p.Apply) and value.operation is all_rows else [value]
        return is_inspected(value) or any(
            isinstance(each, p.Collect) and self.footprints.of(each).rolls for each in parts
        )

    def _is_arithmetic(self, primitive: p.Primitive) -> bool:
        """Whether it works only on variables."""
        footprint = self.footprints.of(primitive)
        touches_game = footprint.reads or footprint.writes or footprint.refuses or footprint.consults
        return not (touches_game or footprint.rolls or footprint.may_never_end)

    def _split_off_arithmetic(self, block: p.Block) -> tuple[p.Block, p.Block]:
        """Two blocks that do the same as this one, of which the first is all the arithmetic that can come first."""
        first: list[p.Statement] = []
        # Arithmetic can go before a write, unless it changes a variable that the write reads.
        passed: list[p.Statement] = []
        for place, statement in enumerate(block):
            if passed and variables_of([statement]).bound.keys() & variables_of(passed).read.keys():
                return tuple(first), (*passed, *block[place:])
            if self._is_arithmetic(statement):
                first.append(statement)
            elif isinstance(statement, p.Write):
                passed.append(statement)
            else:
                early, late = self._split_branch(statement)
                return (*first, *early), (*passed, late, *block[place + 1 :])
        return tuple(first), tuple(passed)

    def _split_branch(self, statement: p.Statement) -> tuple[p.Block, p.Statement]:
        """A branch on variables can be taken twice: once for the arithmetic that its blocks open with, and again."""
        if not isinstance(statement, p.Branch) or not self._is_arithmetic(statement.condition):
            return (), statement
        then, later_then = self._split_off_arithmetic(statement.then)
        otherwise, later_otherwise = self._split_off_arithmetic(statement.otherwise)
        if not then and not otherwise:
            return (), statement
        holds = p.Variable()
        early = (p.Bind(holds, statement.condition), p.Branch(holds, then, otherwise))
        return early, p.Branch(holds, later_then, later_otherwise)

    def _run(self, statements: p.Block, before: Live, after: Live) -> Stages:
        read, bound = variables_of(statements)
        inputs = [variable for variable in read | bound if variable in before]
        if all(isinstance(statement, p.Spend) for statement in statements):
            # The weigher counts its own work.
            return _forget(inputs, after)
        outputs = [variable for variable in bound if variable in after]
        dead = tuple(variable for variable in inputs if variable not in after)
        return (Run(Piece(statements, inputs, outputs), _used((), inputs, outputs), dead),)

    def _rolling(self, statements: p.Block, before: Live, after: Live) -> Stages:
        statement = statements[0]
        read, bound = variables_of(statements)
        inputs = tuple(variable for variable in read | bound if variable in before)
        dead = tuple(variable for variable in inputs if variable not in after)
        match statement:
            case p.Bind():
                return (_draw(statements, before, after, None),)
            case p.Invoke():
                unread = tuple(result for result in statement.results if result not in after)
                return (Enter(statement, _used((), inputs, statement.results), dead + unread),)
            case p.Attempt():
                body = self.plan(statement.body, after)
                return (Try(body, statement.span, statement.forgiving, _used(body, inputs), dead),)
            case p.Branch():
                then, otherwise = (self._arm(arm, inputs, after) for arm in (statement.then, statement.otherwise))
                return (Fork(_test(statement.condition), then, otherwise, _used(then + otherwise, inputs)),)
            case p.Each():
                again = (after | _live_before(statement.body, after)) - {statement.variable}
                is_read = statement.variable in _live_before(statement.body, again)
                body = self.plan(statement.body, again)
                stage = ForEach(
                    _test(statement.items), statement.variable if is_read else None, body, _used(body, inputs)
                )
                return (stage, *_forget(inputs, after))
            case p.While():
                body = self.plan(statement.body, before)
                counters = [statement.counter] if statement.counter and statement.counter in after else []
                counter = counters[0] if counters else None
                loop = Loop(statement, _test(statement.condition), body, counter, _used(body, inputs, counters))
                return (loop, *_forget(inputs, after))
            case p.Write() | p.Refuse() | p.Note() | p.Spend():
                raise AssertionError("Lowering has put dice outside a Bind.")
            case _:
                assert_never(statement)

    def _arm(self, block: p.Block, inputs: Iterable[p.Variable], after: Live) -> Stages:
        return _forget(inputs, _live_before(block, after)) + self.plan(block, after)
