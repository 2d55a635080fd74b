"""Carries every state that a game can be in through some statements together, each with its exact chance.

States are integers (packing.py), and equal ones merge after each stage (stages.py). A branch sorts the states between
its two blocks, and joins what comes out. Any other stage is a move, which takes one state to several.

A move is worked out only once for each set of values that it reads. What it reads is not guessed but watched, as it
runs. So a blow that reads only its target's HP is weighed once for each HP, however many states there are, and after
that it costs a lookup and an addition for each way that it can go.

What is refused drops out, so the chances that come out of a block may add up to less than went in.
"""

import math
from collections.abc import Callable, Collection, Iterable, Sized
from fractions import Fraction
from functools import partial
from typing import TypeVar, assert_never, cast

from ...grammar import RetinueError, limits
from ..core import operations as ops
from ..core import primitives as p
from ..core.primitives import Value
from ..runtime.compiler import code_of
from ..runtime.running import Bindings, call_with
from ..runtime.world import Refusal, StepFailed, TooLong
from . import stages as s
from .budget import STEP, TooLarge, multiplying
from .chains import ENDLESS, Graph
from .chances import Weighted, certain, joined, mapped, merged, reduced
from .graph.nodes import Untraceable
from .graph.solver import Solver
from .graph.tracing import Tracer
from .loops import Loops
from .packing import PackedWorld

Chances = Weighted[int]
Found = TypeVar("Found")
# What a move adds to a state, for each way that it can go, with the weight of that way; and the total of the weights.
Ways = tuple[list[tuple[int, int]], int]
_NEVER = Fraction(0)
_DEEPEST = 120
_PRIMITIVES_IN_A_UNIT = 25
_ITEMS_IN_A_UNIT = 50
# So many ways are taken between counts of the work.
_BATCH = 20_000
# If one pass of a loop leads from one state to very many, each of those leads to as many again, and it is hopeless.
_WORK_FOR_EACH_OF_MANY = 150


class _Known:
    """What a stage came to, by the bits of the game that it has been seen to read."""

    __slots__ = ("by_bits", "mask")

    def __init__(self) -> None:
        self.mask = 0
        self.by_bits: dict[int, Value] = {}


class _Memo:
    """A stage reads different parts of the game for different members, so it has a _Known for each set of variables.

    `mask` has the bits of those variables, and `kept` all bits but those of the variables that it leaves dead.
    """

    __slots__ = ("by_variables", "kept", "mask")

    def __init__(self, mask: int, kept: int) -> None:
        self.mask = mask
        self.kept = kept
        self.by_variables: dict[int, _Known] = {}


class Weigher:
    """If it is `forgiving`, what is refused drops out. If not, a refusal is raised, with the world in that state.

    `tallies` are the keys of values that grow without limit. `mean_passes` has the exact mean of each loop's counter,
    where that is known.
    """

    def __init__(self, world: PackedWorld, planner: s.Planner, solver: Solver, tallies: Collection[str] = ()) -> None:
        self.world = world
        self.budget = solver.budget
        self.forgiving = False
        self.most_states = math.inf
        self.loops = Loops(solver.budget)
        self.mean_passes: dict[p.Variable, Fraction] = {}
        self._planner = planner
        self._solver = solver
        self._tallies = tallies
        self._memos: dict[tuple[s.Move | s.Test, bool], _Memo] = {}
        self._depth = 0

    @property
    def endless(self) -> Fraction:
        """The chance of having been caught in a loop that never ends."""
        return self.loops.endless

    def block(self, stages: s.Stages, chances: Chances) -> Chances:
        self._depth += 1
        if self._depth > _DEEPEST:
            raise TooLarge
        for stage in stages:
            if chances[0]:
                chances = self._stage(stage, chances)
        self._depth -= 1
        return chances

    def _stage(self, stage: s.Stage, chances: Chances) -> Chances:
        match stage:
            case s.Run() | s.Draw() | s.Enter() | s.Try():
                return self._advance(stage, chances)
            case s.Fork():
                sides = self.sort(stage.test, chances)
                results = [self.block(stage.then if holds else stage.otherwise, side) for holds, side in sides.items()]
                return joined(results, self.budget)
            case s.Forget():
                kept = ~self.world.mask_of(stage.variables)
                return mapped(chances, kept.__and__, self.budget)
            case s.ForEach():
                groups = self.sort(stage.items, chances).items()
                return joined([self._for_each(stage, items, group) for items, group in groups], self.budget)
            case s.Loop():
                return self._loop(stage, chances)
            case _:
                assert_never(stage)

    def _loop(self, loop: s.Loop, chances: Chances) -> Chances:
        keeps_tally = any(key in self._tallies for _, key in self._planner.footprints.of(loop.source).writes)
        ends, mean = self.loops.run(_Passes(self, loop, keeps_tally), chances)
        if loop.counter and mean is not None:
            self.mean_passes[loop.counter] = mean
        return ends

    def _for_each(self, stage: s.ForEach, items: Collection[Value], chances: Chances) -> Chances:
        for item in items:
            self.budget.spend(3)
            if stage.variable:
                chances = self.bound(stage.variable, item, chances)
            chances = reduced(self.block(stage.body, chances), self.budget)
            if not chances[0]:
                break
        return chances

    def bound(self, variable: p.Variable, value: Value, chances: Chances) -> Chances:
        """The same states, with a variable given a value."""
        slot = self.world.slot_of(variable)
        kept, bits = ~slot.mask, slot.bits_for(value)
        return mapped(chances, lambda state: state & kept | bits, self.budget)

    def sort(self, test: s.Test, chances: Chances) -> dict[Value, Chances]:
        """The states, by the value that an expression has in them."""
        weights, total = chances
        self.budget.spend(2 + len(weights) * self._lookup_work())
        memo, work_out = self._memo(test), partial(self._value, test)
        groups: dict[Value, dict[int, int]] = {}
        for state, weight in weights.items():
            (value,) = self._recall(memo, state, work_out)
            groups.setdefault(value, {})[state] = weight
        return {value: (group, total) for value, group in groups.items()}

    def _advance(self, move: s.Move, chances: Chances) -> Chances:
        weights, total = chances
        self.budget.spend(2 + len(weights) * self._lookup_work())
        memo = self._memo(move)
        work_out = partial(self._ways, move, memo.kept)
        # The states that it leads to, grouped by the totals of their weights.
        parts: dict[int, dict[int, int]] = {}
        taken = 0
        for state, weight in weights.items():
            ways, out_of = self._recall(memo, state, work_out)
            if part := parts.get(out_of):
                weight_of = part.get
                for change, share in ways:
                    following = state + change
                    part[following] = weight_of(following, 0) + weight * share
            else:
                parts[out_of] = {state + change: weight * share for change, share in ways}
            taken += len(ways)
            if taken > _BATCH:
                self._count(taken, total, parts)
                taken = 0
        self._count(taken, total, parts)
        weights, out_of = merged(parts, self.budget)
        return weights, total * out_of

    def _lookup_work(self) -> float:
        return 0.6 + self.world.width / 4000

    def _count(self, taken: int, total: int, parts: dict[int, dict[int, int]]) -> None:
        bits, more_bits = total.bit_length(), max(parts).bit_length()
        self.budget.spend(taken * (0.2 + (self.world.width + bits) / 5000 + multiplying(bits, more_bits)))
        if taken > _BATCH // 10:
            states = sum(map(len, parts.values()))
            self.budget.hold(states * (130 + (self.world.width + bits + more_bits) / 7))
            if states > self.most_states:
                self.budget.run_out()

    # Remembering

    def _memo(self, stage: s.Move | s.Test) -> _Memo:
        key = (stage, self.forgiving)
        if memo := self._memos.get(key):
            return memo
        dead = () if isinstance(stage, s.Test) else stage.dead
        memo = self._memos[key] = _Memo(self.world.mask_of(stage.variables), ~self.world.mask_of(dead))
        return memo

    def _recall(self, memo: _Memo, state: int, work_out: Callable[[int], Found]) -> Found:
        world = self.world
        known = memo.by_variables.get(state & memo.mask)
        if known is not None and (found := known.by_bits.get(state & known.mask)) is not None:
            world.touched |= known.mask
            return found
        self.budget.spend(6 + world.width / 1000)
        self.budget.keep(500 + world.width / 3)
        touched_outside, world.touched = world.touched, 0
        found = work_out(state)
        known = memo.by_variables.setdefault(state & memo.mask, _Known())
        if world.touched & ~known.mask:
            known.mask |= world.touched
            known.by_bits = {}
        known.by_bits[state & known.mask] = found
        world.touched |= touched_outside
        return found

    # One state at a time

    def _in_state(self, state: int, variables: s.Variables, work: Callable[[Bindings], Found]) -> Found:
        """Runs compiled rules against a state, and counts their steps as work."""
        world = self.world
        world.state, world.memo = state, {}
        world.steps_left = steps = min(limits.STEPS, int(self.budget.left / self._step_work()))
        try:
            found = work({variable: world.slot_of(variable).value_in(state) for variable in variables})
        except (TooLong, StepFailed):
            if world.steps_left >= 0:
                raise
            self.budget.spend(min(self.budget.left, steps * self._step_work()))
            if steps < limits.STEPS:
                self.budget.run_out()
            raise TooLarge from None
        self.budget.spend((steps - world.steps_left) * self._step_work())
        return found

    def _step_work(self) -> float:
        """Reading a packed state is slower than reading a plain one, and slower still if it is long."""
        return STEP * (2 + self.world.width / 2000)

    def _value(self, test: s.Test, state: int) -> tuple[Value]:
        return (self._in_state(state, test.variables, partial(call_with, self.world, test.function)),)

    def _ways(self, move: s.Move, kept: int, state: int) -> Ways:
        weights, total = ends = self._ends(move, state)
        if len(weights) == 1 and total == 1:
            return [((next(iter(weights)) & kept) - state, 1)], 1
        weights, total = reduced(mapped(ends, kept.__and__, self.budget), self.budget)
        self.budget.keep(len(weights) * (130 + (self.world.width + total.bit_length()) / 7))
        return [(end - state, weight) for end, weight in weights.items()], total

    def _ends(self, move: s.Move, state: int) -> Chances:
        match move:
            case s.Run():
                self.budget.spend(move.piece.size / _PRIMITIVES_IN_A_UNIT)
                return self._in_state(state, move.piece.inputs, partial(self._run, move))
            case s.Draw():
                return self._draw(move, state)
            case s.Enter():
                return self._enter(move.invoke, state)
            case s.Try():
                return self._try(move, state)
            case _:
                assert_never(move)

    def _run(self, run: s.Run, bindings: Bindings) -> Chances:
        try:
            outputs = code_of(run.piece.procedure)(self.world, *bindings.values())
        except Refusal:
            if not self.forgiving:
                raise
            return {}, 1
        return certain(self._with_values(self.world.state, run.piece.outputs, outputs))

    def _with_values(self, state: int, variables: Iterable[p.Variable], values: Iterable[Value]) -> int:
        for variable, value in zip(variables, values, strict=True):
            slot = self.world.slot_of(variable)
            state = state & ~slot.mask | slot.bits_for(value)
            if type(value) is tuple:
                self.budget.spend(len(cast("Sized", value)) / _ITEMS_IN_A_UNIT)
        return state

    def _draw(self, draw: s.Draw, state: int) -> Chances:
        try:
            return self._in_state(state, draw.inputs, partial(self._traced, draw))
        except (Untraceable, RetinueError):
            if draw.apart is None:
                raise
        # One by one, the statements can do whatever play can, and an error is blamed on the right step.
        return self.block(draw.apart(), certain(state))

    def _traced(self, draw: s.Draw, bindings: Bindings) -> Chances:
        world, start = self.world, self.world.state
        tracer = Tracer(world, self._solver, self._planner.footprints, bindings)
        tracer.block(draw.statements)
        outputs = [tracer.value(variable) for variable in draw.outputs]
        ending = tracer.graph.apply(ops.pack, *outputs, *tracer.cells.values())
        weights, total = tracer.odds(tracer.graph.choice(tracer.refused, None, ending))
        if None in weights and not self.forgiving:
            raise Untraceable
        self.budget.spend(len(weights) * (0.3 + len(outputs) / 2 + len(tracer.cells)))
        ends: dict[int, int] = {}
        for values, weight in weights.items():
            if values is not None:
                world.state = self._with_values(start, draw.outputs, values[: len(outputs)])
                for (owner, store, key), value in zip(tracer.cells, values[len(outputs) :], strict=True):
                    world.write(owner, getattr(owner or world, store), key, value)
                ends[world.state] = ends.get(world.state, 0) + weight
        return ends, total

    def _enter(self, invoke: p.Invoke, state: int) -> Chances:
        """The caller's variables are set aside meanwhile."""
        world, body = self.world, invoke.procedure.body
        stages, live = self._planner.procedure(invoke.procedure)
        arguments: Bindings = {}
        for parameter, argument in zip(body.parameters, invoke.arguments, strict=True):
            if parameter in live:
                is_constant = isinstance(argument, p.Const)
                arguments[parameter] = argument.value if is_constant else world.slot_of(argument).value_in(state)
        callers = state & world.variable_bits
        ends = self.block(stages, certain(self._with_values(state - callers, arguments, arguments.values())))

        def leave(end: int) -> int:
            results = [world.slot_of(result).value_in(end) for result in body.results]
            return self._with_values(end & ~world.variable_bits | callers, invoke.results, results)

        self.budget.spend(len(ends[0]) * (1 + len(body.results)))
        return mapped(ends, leave, self.budget)

    def _try(self, attempt: s.Try, state: int) -> Chances:
        outside, self.forgiving = self.forgiving, attempt.forgiving
        try:
            weights, total = self.block(attempt.body, certain(state))
        except RetinueError as mistake:
            raise StepFailed(mistake, attempt.span) if attempt.span else mistake from None
        finally:
            self.forgiving = outside
        if refused := total - sum(weights.values()):
            weights = weights | {state: weights.get(state, 0) + refused}
        return weights, total


class _Passes:
    """The passes of one loop, for loops.py."""

    def __init__(self, weigher: Weigher, loop: s.Loop, keeps_tally: bool) -> None:
        self.sure_to_end = loop.source.sure_to_end
        self.is_counted = self.wants_mean = loop.counter is not None
        self.keeps_tally = keeps_tally
        self._weigher = weigher
        self._loop = loop
        self._most_states = weigher.budget.left / _WORK_FOR_EACH_OF_MANY

    def split(self, chances: Chances) -> tuple[Chances, Chances]:
        sides = self._weigher.sort(self._loop.test, chances)
        return sides.get(False, ({}, 1)), sides.get(True, ({}, 1))

    def after_one(self, chances: Chances) -> Chances:
        return self._weigher.block(self._loop.body, chances)

    def from_each(self, states: Collection[int]) -> Graph:
        return {state: self._from_one(state) for state in states}

    def _from_one(self, state: int) -> Chances:
        """A loop inside it that never ends leads to ENDLESS."""
        loops = self._weigher.loops
        outside, loops.endless = loops.endless, _NEVER
        most_states, self._weigher.most_states = self._weigher.most_states, self._most_states
        try:
            ends = self.after_one(certain(state))
        finally:
            self._weigher.most_states = most_states
        stuck, loops.endless = loops.endless, outside
        if not stuck:
            return ends
        return joined([ends, ({ENDLESS: stuck.numerator}, stuck.denominator)], self._weigher.budget)

    def counted(self, passes: int, chances: Chances) -> Chances:
        assert self._loop.counter
        return self._weigher.bound(self._loop.counter, passes, chances)
