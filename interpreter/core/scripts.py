"""Lowers examples and scenarios, whose every step is a transaction of its own."""

from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from math import lcm

from ..model import nodes as m
from ..model.traversal import all_steps
from . import operations as ops
from . import primitives as p
from .body import Body
from .building import THE_CLOCK, ZERO, apply, check, family
from .footprint import Footprint, Footprints
from .members import pools_in_play, pools_of
from .steps import Library, Steps


class ScriptSteps(Steps):
    """After a step, pools are trimmed. A refusal is dealt with as its `do`, `try` or `refuse` says."""

    def __init__(
        self, body: Body, library: Library, script: m.Script, rulesets: Sequence[m.Ruleset], footprints: Footprints
    ) -> None:
        super().__init__(body, library)
        self._script = script
        self._footprints = footprints
        self._pools = pools_in_play(_kinds_given(script), rulesets)

    def opening(self) -> p.Block:
        """Starts the pools of the whole game."""
        games = [pool.owner for pool in self._pools if pool.owner and pool.owner.is_game]
        if not games:
            return ()
        members = p.Variable()
        starting = p.Invoke(self.library.upkeep.starting(pools_of(games)), (members,))
        return p.Bind(members, self.body.values.everyone(games[0])), starting

    def attempt(self, step: m.Call | m.Tell, emit: Callable[[], None]) -> None:
        """Each step of a script is an attempt already."""
        emit()

    def lower(self, step: m.Step) -> None:
        if isinstance(step, m.Narration | m.Branch | m.ForEach | m.Repeat | m.Roll):
            super().lower(step)
            return
        body = self.body
        statements = body.block(lambda: Steps.lower(self, step))
        statements += self._afterwards(step, statements)
        mode = step.mode if isinstance(step, m.Call | m.Tell) else "do"
        if mode == "refuse":
            message = p.Const("It expects this to be refused, but it was allowed.")
            statements += check(p.Apply(ops.fail, (message, p.Const(step.span))))
        body.emit(p.Attempt(statements, step.span, forgiving=mode != "do"))

    @cached_property
    def _caps(self) -> Footprint:
        return self._footprints.of_all(self.library.upkeep.caps(self._pools))

    def _afterwards(self, step: m.Step, statements: p.Block) -> p.Block:
        if isinstance(step, m.Let | m.Vary | m.Expect | m.DiceShow):
            # These change nothing in the game.
            return ()
        # As with `retinue add`, nothing reacts to what a new member does to the caps of others.
        trim = self.library.upkeep.trimming if isinstance(step, m.Given) else self.library.trimming
        trimming = p.Invoke(trim(self._pools), ())
        if self._script.sort == "example":
            # An example is played only once, so it is quicker to trim than to find out whether it must.
            return (trimming,) if self._pools else ()
        writes = self._footprints.of_all(statements).writes
        afterwards: list[p.Statement] = []
        if writes & self._caps.reads:
            afterwards.append(trimming)
        if (p.CLOCK.store, p.CLOCK.key) in writes:
            # No rule can read the clock but by an event recurring, so states that differ by whole cycles are alike.
            cycle = lcm(*(event.every for event in self.library.clock.recurring))
            afterwards.append(p.Write(p.CLOCK, apply(ops.remainder, THE_CLOCK, p.Const(cycle)) if cycle > 1 else ZERO))
        return tuple(afterwards)


def _kinds_given(script: m.Script) -> Iterable[m.Kind]:
    for step in all_steps(script.steps):
        if isinstance(step, m.Given):
            yield from family(step.kind)
