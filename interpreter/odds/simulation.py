"""Estimates odds by playing many times with random dice."""

from collections.abc import Callable, Hashable
from typing import Generic, TypeVar

from ...grammar import Diagnostic, RetinueError, error, limits
from ..dice import RandomDice
from ..runtime import World
from .budget import STEP, Allowance, Options, TooMuchWork

Ending = TypeVar("Ending", bound=Hashable)
USUAL_TRIALS = 10_000
_FEWEST_TRIALS = 30
_STEPS_IN_A_TRIAL = limits.STEPS // 5
# A question aims to use this much of its share, so that there is some over for those whose trials are long.
_PART_OF_SHARE = 0.7
# Optimising pays only if there is much left to do. It may take a part of what plain trials would, up to a limit.
_WORK_BEFORE_OPTIMISING = 5_000
_WORTH_OPTIMISING = 60_000
_PART_FOR_OPTIMISING = 0.4
_MOST_FOR_OPTIMISING = 2_000_000
_TRIALS_IN_A_BATCH = 64

# Takes the most steps allowed. Gives the ending, or None if only a plain trial can tell, and the steps that it took.
QuickTrial = Callable[[int], tuple[Ending | None, float]]
# Takes the dice and the most steps allowed. Gives a quick trial if it can, and the steps that it took.
Optimiser = Callable[[RandomDice, int], tuple[QuickTrial[Ending] | None, int]]


class Simulated(Generic[Ending]):
    """How often each ending came about. A trial that was stopped is `unfinished`."""

    def __init__(self) -> None:
        self.counts: dict[Ending, int] = {}
        self.trials = 0
        self.unfinished = 0

    def add(self, ending: Ending) -> None:
        self.counts[ending] = self.counts.get(ending, 0) + 1
        self.trials += 1


class _Simulation(Generic[Ending]):
    """Unless so many trials are `wanted`, it stops when it has done its `share` of the work."""

    def __init__(self, seed: int, wanted: int | None, share: float, most: float) -> None:
        self.simulated = Simulated[Ending]()
        self.dice = RandomDice(seed)
        self.spent = 0.0
        self._wanted = wanted
        self._share = share
        self._most = most

    def is_enough(self, uncounted: int = 0) -> bool:
        trials = self.simulated.trials + uncounted
        if self._wanted:
            return trials == self._wanted
        fewest = 1 if self.simulated.unfinished else _FEWEST_TRIALS
        has_had_share = self.spent >= self._share and trials >= fewest
        return has_had_share or trials == USUAL_TRIALS or self.spent >= self._most

    @property
    def part_done(self) -> float:
        trials = self.simulated.trials
        return trials / self._wanted if self._wanted else max(trials / USUAL_TRIALS, min(1, self.spent / self._share))

    def play(self, world: World, trial: Callable[[], Ending]) -> None:
        simulated = self.simulated
        world.dice, world.rolled, world.steps_left = self.dice, [], _STEPS_IN_A_TRIAL
        try:
            simulated.add(trial())
        except RetinueError:
            if world.steps_left >= 0:
                raise
            simulated.unfinished += 1
            simulated.trials += 1
        steps = _STEPS_IN_A_TRIAL - max(0, world.steps_left)
        # Each die is a step, but a pool of plain ones is rolled all at once, far more quickly.
        plain_dice = sum(rolled.pool.size - 1 for rolled in world.rolled if rolled.pool.size and rolled.pool.is_plain)
        thrown_again = sum(len(rolled.faces) for rolled in world.rolled if rolled.pool.avoiding)
        self.spent += STEP * (10 + max(steps / 8, steps - plain_dice * 7 / 8) + len(world.rolled) + 4 * thrown_again)

    def optimised(self, optimiser: Optimiser[Ending]) -> QuickTrial[Ending] | None:
        work_left = self.spent / self.part_done - self.spent
        if work_left < _WORTH_OPTIMISING or self.simulated.unfinished:
            return None
        quick, steps = optimiser(self.dice, int(min(work_left * _PART_FOR_OPTIMISING, _MOST_FOR_OPTIMISING) / STEP))
        self.spent += STEP * steps
        return quick

    def play_batch(self, quick: QuickTrial[Ending]) -> bool:
        """False if a trial gave up. Then none of the batch counts, and the dice are put back for plain trials."""
        before = self.dice.generator.getstate()
        endings: list[Ending] = []
        while len(endings) < _TRIALS_IN_A_BATCH and not self.is_enough(len(endings)):
            ending, steps = quick(_STEPS_IN_A_TRIAL)
            self.spent += STEP * (5 + steps)
            if ending is None:
                self.dice.generator.setstate(before)
                return False
            endings.append(ending)
        for ending in endings:
            self.simulated.add(ending)
        return True


def simulate(
    title: str,
    world: World,
    trial: Callable[[], Ending],
    seed: int,
    options: Options,
    allowance: Allowance,
    sharers: int,
    optimiser: Optimiser[Ending] | None = None,
) -> Simulated[Ending]:
    """Work is counted, and a quick trial ends as a plain one would. So a seed repeats."""
    share = max(1.0, allowance.simulation * _PART_OF_SHARE / sharers)
    simulation = _Simulation[Ending](seed, options.get("trials"), share, allowance.simulation)
    simulated, progress = simulation.simulated, options.get("progress")
    quick: QuickTrial[Ending] | None = None
    while not simulation.is_enough():
        if optimiser and simulation.spent >= _WORK_BEFORE_OPTIMISING:
            quick, optimiser = simulation.optimised(optimiser), None
        elif quick is None:
            simulation.play(world, trial)
        elif not simulation.play_batch(quick):
            quick = None
        if progress and (quick or simulated.trials % 16 == 0):
            progress(simulation.part_done)
    allowance.simulation -= simulation.spent
    if not simulated.trials:
        hint = "Ask about fewer cases at a time, or say how many trials to make."
        message = f'"{title}" is too large for exact odds, and there is too much to simulate in one go.'
        raise TooMuchWork(Diagnostic(message, None, hint))
    if simulated.unfinished == simulated.trials:
        message = f'"{title}" is too large for exact odds, and no trial of it ended within {_STEPS_IN_A_TRIAL:,} steps.'
        raise error(message, None, "It may never end.")
    return simulated
