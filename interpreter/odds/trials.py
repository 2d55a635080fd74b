"""Plays a scenario with random dice, for an estimate of its odds."""

from collections.abc import Callable, Mapping
from typing import TypeVar

from ...grammar import limits
from ..core import primitives as p
from ..core.data import Member
from ..core.primitives import Value
from ..dice import RandomDice
from ..model import Rules
from ..model import nodes as m
from ..play.refusals import script_error
from ..runtime import World
from ..runtime.running import Bindings, Piece
from ..runtime.world import StepFailed
from .results import Measure, Units
from .simulation import QuickTrial, Simulated

Found = TypeVar("Found")


def plain_value(value: Value) -> Value:
    return value.name if isinstance(value, Member) else value


def units_of(measure: m.Let) -> Units:
    return measure.entry.type.units.units if measure.entry.type.units else ()


def in_words(world: World, work: Callable[[], Found]) -> Found:
    """A step's failure is put into words while the world is still in the state that it failed in."""
    try:
        return work()
    except StepFailed as failure:
        if world.steps_left < 0:
            raise
        world.steps_left = limits.STEPS
        raise script_error(world, failure) from None


class ScenarioTrials:
    """One case of a scenario. `whole` takes the values that are `given`, and gives one for each of the `measures`."""

    def __init__(self, rules: Rules, whole: Piece, given: Mapping[p.Variable, Value], measures: list[m.Let]) -> None:
        self.world = World(rules)
        self.world.in_transaction = True
        self._whole = whole
        self._given = given
        self._measures = measures

    def __call__(self) -> tuple[Value, ...]:
        self.world.empty()
        found: Bindings = dict(self._given)
        in_words(self.world, lambda: self._whole.run(self.world, found))
        return tuple(plain_value(found[variable]) for variable in self._whole.outputs)

    def optimised(self, dice: RandomDice, steps: int) -> tuple[QuickTrial[tuple[Value, ...]] | None, int]:
        from ..optimiser import optimise

        trial, spent = optimise(self.world.rules, self._whole, self._given, dice, steps)
        if trial is None:
            return None, spent

        def play(steps: int) -> tuple[tuple[Value, ...] | None, float]:
            outputs, taken = trial.play(steps)
            return outputs and tuple(map(plain_value, outputs)), taken

        return play, spent

    def estimate(self, simulated: Simulated[tuple[Value, ...]]) -> dict[str, Measure]:
        measures: dict[str, Measure] = {}
        for place, step in enumerate(self._measures):
            counts: dict[Value, int] = {}
            for ending, count in simulated.counts.items():
                counts[ending[place]] = counts.get(ending[place], 0) + count
            name, trials, units = step.entry.name, simulated.trials, units_of(step)
            measures[name] = Measure(name, counts, trials, step.entry.type.scale, trials=trials, units=units)
        return measures
