"""Traces the core's statements.

Where the dice decide a branch, both of its blocks are traced, and each value that they leave different becomes a choice
between the two. A refusal is one more such value, by which a `try` chooses between the game before it and after it.
"""

from collections.abc import Callable, Collection, Hashable, Mapping
from typing import NamedTuple, TypeVar, assert_never

from ...core import operations as ops
from ...core import primitives as p
from ...core.data import ABSENT, Member
from ...core.footprint import Footprints
from ...core.primitives import Value
from ...runtime import World
from ...runtime.running import Bindings
from .building import are_same
from .formulas import Cell, FormulaTracer
from .loops import Pass, Repetition
from .nodes import GIVEN, Node, Untraceable, cone
from .solver import Solver

Key = TypeVar("Key", bound=Hashable)
_Held = p.Variable | Cell
_WORK_FOR_A_STATEMENT = 1.0
_FEW_PASSES = 4
_FEW_VALUES = 3


class _State(NamedTuple):
    variables: Bindings
    cells: dict[Cell, Value]
    refused: Value


class Tracer(FormulaTracer):
    """`refused` is whether the `try` that is being traced has been. `unlimited` has the keys of open-ended counts."""

    def __init__(
        self, world: World, solver: Solver, footprints: Footprints, variables: Bindings, unlimited: Collection[str] = ()
    ) -> None:
        super().__init__(world, solver, footprints, variables)
        self.refused: Value = False
        self._unlimited = unlimited

    def block(self, block: p.Block) -> None:
        for statement in block:
            if self.refused is True:
                return
            self._spend(_WORK_FOR_A_STATEMENT)
            self._statement(statement)

    def _statement(self, statement: p.Statement) -> None:
        match statement:
            case p.Bind():
                self.variables[statement.variable] = self.value(statement.value)
            case p.Branch():
                self._branch(self.value(statement.condition), statement.then, statement.otherwise)
            case p.Spend() | p.Note():
                # The tracer counts its own work, and tells no story.
                pass
            case p.Write():
                self._write(statement)
            case p.Invoke():
                self._invoke(statement)
            case p.Attempt():
                self._attempt(statement)
            case p.Each():
                self._each(statement)
            case p.While():
                self._while(statement)
            case p.Refuse():
                if not self.world.referee.forces or self.stored((None, p.TRYING.store, p.TRYING.key)) is True:
                    self.refused = True
            case _:
                assert_never(statement)

    def _write(self, write: p.Write) -> None:
        place = write.place
        owner = self.value(place.owner) if place.owner else None
        if place.owner and type(owner) is not Member:
            raise Untraceable
        value = self.cells[owner, place.store, place.key] = self.value(write.value)
        if place.store == "values" and type(value) is Node:
            # A value is cleared only by writing NOT_THERE.
            self.graph.present.add(value)
        self.memo = {}

    def _invoke(self, invoke: p.Invoke) -> None:
        body, outside = invoke.procedure.body, self.variables
        self._spend(2 + len(invoke.arguments) / 2)
        self.variables = dict(zip(body.parameters, map(self.value, invoke.arguments), strict=True))
        self.block(body.statements)
        outside.update(zip(invoke.results, map(self.value, body.results), strict=True))
        self.variables = outside

    # Branches

    def _state(self) -> _State:
        return _State(self.variables, self.cells, self.refused)

    def _go_on_from(self, state: _State) -> None:
        """With a copy, so that the state stays as it is."""
        self._spend(1 + (len(state.variables) + len(state.cells)) / 60)
        self.variables, self.cells, self.refused = dict(state.variables), dict(state.cells), state.refused
        self.memo = {}

    def _branch(self, condition: Value, then: p.Block, otherwise: p.Block) -> None:
        condition = self.decided(condition)
        if type(condition) is not Node:
            self.block(then if condition else otherwise)
            return
        start, guard = self._state(), self.guard
        ends: list[_State] = []
        for holds, block in ((True, then), (False, otherwise)):
            if block:
                self._go_on_from(start)
                self.guard = (*guard, (condition, holds))
                self.block(block)
            ends.append(self._state() if block else start)
        self.guard = guard
        self._choose(condition, *ends)
        if type(self.refused) is Node and self.refused is not start.refused:
            self.guard = (*guard, (self.refused, False))

    def _choose(self, condition: Value, then: _State, otherwise: _State) -> None:
        """Whatever was refused will be taken back, so its values do not matter."""
        self.refused, self.memo = self.graph.choice(condition, then.refused, otherwise.refused), {}
        if then.refused is True or otherwise.refused is True:
            self.variables, self.cells, _ = otherwise if then.refused is True else then
            return
        self.cells = {}
        self.variables = self._merged(condition, then.variables, otherwise.variables, lambda _: ABSENT)
        self.cells = self._merged(condition, then.cells, otherwise.cells, self.stored)

    def _merged(
        self, condition: Value, then: dict[Key, Value], otherwise: dict[Key, Value], unwritten: Callable[[Key], Value]
    ) -> dict[Key, Value]:
        merged = otherwise | then
        self._spend(1 + len(merged) / 10)
        for key in [key for key in merged if then.get(key, merged) is not otherwise.get(key, merged)]:
            sides = [side[key] if key in side else unwritten(key) for side in (then, otherwise)]
            merged[key] = self.graph.choice(condition, *sides)
        return merged

    def _attempt(self, attempt: p.Attempt) -> None:
        start, guard = self._state(), self.guard
        if attempt.forgiving:
            self._go_on_from(start)
        self.refused = False
        self.block(attempt.body)
        refused, self.refused, self.guard = self.refused, start.refused, guard
        if refused is False:
            return
        if attempt.forgiving:
            self._choose(refused, start, self._state())
        else:
            self.checks.append((self.graph.node(_allowed, refused), guard))

    # Loops

    def _each(self, each: p.Each) -> None:
        items = self.value(each.items)
        if isinstance(items, range) and items[_FEW_PASSES:] and self._is_a_short_chain(each.body):
            self._repetition(each.body, p.Const(True), times=items.stop)
            return
        entries = self.entries(items)
        if entries is None:
            raise Untraceable
        for is_there, item in entries:
            if self.refused is True:
                return
            self._spend(_WORK_FOR_A_STATEMENT)
            self.variables[each.variable] = item
            self._branch(is_there, each.body, ())

    def _is_a_short_chain(self, body: p.Block) -> bool:
        """Whether passes will come round to the same few states. Tallies and like members are better kept apart."""
        footprint = self.footprints.of_all(body)
        if not footprint.rolls or len(footprint.writes) > _FEW_VALUES:
            return False
        if any(key in self._unlimited for _, key in footprint.writes):
            return False
        start, guard, checks, may_create = self._state(), self.guard, len(self.checks), self.may_create
        self._go_on_from(start)
        self.may_create = False
        try:
            self.block(body)
            changed = [key for key in self._changed_since(start) if isinstance(key, tuple)]
            return self.refused is start.refused and len(changed) <= _FEW_VALUES
        except Untraceable:
            return False
        finally:
            self._go_on_from(start)
            self.guard, self.may_create = guard, may_create
            del self.checks[checks:]

    def _while(self, loop: p.While) -> None:
        passes = 0
        while type(goes_on := self.value(loop.condition)) is not Node and goes_on and loop.sure_to_end:
            self._spend(_WORK_FOR_A_STATEMENT)
            self.block(loop.body)
            passes += 1
            if self.refused is True:
                return
        more = self._repetition(loop.body, loop.condition, loop.sure_to_end) if goes_on else 0
        if loop.counter:
            self.variables[loop.counter] = self.graph.apply(ops.add, passes, more)

    def _repetition(
        self, body: p.Block, condition: p.Expression, sure_to_end: bool = True, times: int | None = None
    ) -> Node:
        """Gives its number of passes."""
        start, guard, checks, may_create = self._state(), self.guard, self.checks, self.may_create
        self.guard, self.may_create = (), False
        carried, one_pass = self._whole_pass(body, condition, start)
        self._go_on_from(start)
        self.guard, self.checks, self.may_create = guard, checks, may_create
        outer = one_pass.given[len(carried) :]
        repetition = Repetition(one_pass._replace(sure_to_end=sure_to_end, times=times))
        ends = Node(repetition, (*map(self._held, carried), *outer), guard)
        for place, key in enumerate(carried):
            last = self.graph.node(ops.item, ends, place)
            self._hold(key, last)
            if one_pass.given[place] in self.graph.present:
                self.graph.present.add(last)
        # Even if nothing is read of it, it must be seen to end.
        self.checks.append((ends, guard))
        return self.graph.node(ops.item, ends, len(one_pass.given))

    def _whole_pass(self, body: p.Block, condition: p.Expression, start: _State) -> tuple[list[_Held], Pass]:
        """It is traced again and again, until it is known what it changes, and which of those it may leave ABSENT."""
        carried: list[_Held] = []
        absent: set[_Held] = set()
        while True:
            self._go_on_from(start._replace(refused=False))
            absent.update(key for key in carried if self.graph.may_be_absent(self._held(key)))
            given = {key: Node(GIVEN, ()) for key in carried}
            for key, node in given.items():
                self._hold(key, node)
            self.graph.present.update(node for key, node in given.items() if key not in absent)
            before, since = self._state(), Node(GIVEN, ()).number
            self._go_on_from(before)
            goes_on, checked = self._one_pass(body, condition)
            changed = [key for key in self._changed_since(before) if key not in given]
            cleared = {key for key in carried if key not in absent and self.graph.may_be_absent(self._held(key))}
            if not changed and not cleared:
                break
            carried += changed
            absent |= cleared
        results = [self._held(key) for key in carried]
        inside = set(given.values())
        read = cone(Node(ops.pack, (*results, goes_on, checked)), since)
        outer = [node for node in read if node.number < since and node not in inside]
        unlimited = {place for place, key in enumerate(carried) if isinstance(key, tuple) and key[2] in self._unlimited}
        return carried, Pass([*given.values(), *outer], results + outer, goes_on, checked, since, unlimited)

    def _one_pass(self, body: p.Block, condition: p.Expression) -> tuple[Value, Value]:
        """Whether it goes on, and what fails if its body does."""
        self.checks = []
        goes_on = self.value(condition)
        if self.checks:
            # The condition is also worked out where no pass follows it.
            goes_on = self.graph.choice(self.checked(self.checks), None, goes_on)
        self.checks = []
        self.block(body)
        if self.refused is not False:
            raise Untraceable
        return goes_on, self.checked(self.checks)

    def _held(self, key: _Held) -> Value:
        return self.stored(key) if isinstance(key, tuple) else self.variables.get(key, ABSENT)

    def _hold(self, key: _Held, value: Value) -> None:
        if isinstance(key, tuple):
            self.cells[key] = value
        else:
            self.variables[key] = value

    def _changed_since(self, before: _State) -> list[_Held]:
        now = self._state()
        self.variables, self.cells = before.variables, before.cells
        values: Mapping[_Held, Value] = {**now.variables, **now.cells}
        changed = [key for key, value in values.items() if not are_same(value, self._held(key))]
        self.variables, self.cells = now.variables, now.cells
        return changed


@ops.operation(fails=True)
def _allowed(is_refused: bool) -> None:
    if is_refused:
        raise ValueError("A step that must be allowed is refused.")
