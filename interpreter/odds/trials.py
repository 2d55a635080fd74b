"""Plays a scenario with random dice, for an estimate of its odds."""

from collections.abc import Callable, Mapping
from fractions import Fraction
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
from .chances import Weighted
from .results import Measure
from .simulation import QuickTrial, Simulated

Found = TypeVar("Found")


def plain_value(value: Value) -> Value:
    return value.name if isinstance(value, Member) else value


def measure_of(step: m.Let, values: Weighted[Value], mean: Fraction | None = None, trials: int = 0) -> Measure:
    type_ = step.entry.type
    units = type_.units.units if type_.units else ()
    return Measure(step.entry.name, *values, type_.scale, mean, trials, units)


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
        self.given = given
        self._measures = measures

    def __call__(self) -> tuple[Value, ...]:
        self.world.empty()
        found: Bindings = dict(self.given)
        in_words(self.world, lambda: self._whole.run(self.world, found))
        return tuple(plain_value(found[variable]) for variable in self._whole.outputs)

    def optimised(self, dice: RandomDice, steps: int) -> tuple[QuickTrial[tuple[Value, ...]] | None, int]:
        from ..optimiser import optimise

        trial, spent = optimise(self.world.rules, self._whole, self.given, dice, steps)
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
            measures[step.entry.name] = measure_of(step, (counts, simulated.trials), trials=simulated.trials)
        return measures
