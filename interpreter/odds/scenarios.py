"""The odds of a scenario, for one set of the values that it varies."""

import math
from collections.abc import Iterable
from contextlib import suppress
from fractions import Fraction
from functools import cached_property, partial
from typing import NamedTuple

from ...grammar import RetinueError, limits
from ..core import primitives as p
from ..core.body import Audience
from ..core.footprint import size_with_calls
from ..core.primitives import Value
from ..core.program import program_of
from ..model import Rules, Ruleset, Script
from ..model import nodes as m
from ..runtime import World
from ..runtime.running import Bindings, Piece, piece_of, with_room
from .answering import answer
from .budget import STEP, Allowance, Budget, Options, TooLarge
from .chances import certain, mapped
from .graph.likeness import Likenesses
from .graph.solver import Solver
from .graph.tracing import Tracer
from .packing import PackedWorld
from .pools import PoolOdds
from .pruning import Pruner
from .relevance import Cell, Need, Needs
from .results import Measure, Odds
from .stages import Planner, Stages
from .trials import ScenarioTrials, in_words, measure_of, plain_value
from .weigher import Weigher

# About what it takes to plan the carrying of states, and to compile its stages.
_WORK_TO_PLAN = 25_000
_PART_FOR_A_RACE = 0.2


class _Part(NamedTuple):
    """All of the scenario that some measures rest on. `changing` has the keys of what it writes."""

    measures: list[m.Let]
    stages: Stages
    changing: set[str]
    tallies: set[str]


class Scenario:
    """What is worked out here serves every case of a sweep. `given` has the keys of the values that a case gives."""

    def __init__(self, ruleset: Ruleset, script: Script, given: tuple[str, ...]) -> None:
        self._rules = Rules((ruleset,))
        self._script = script
        self._lowered = program_of(self._rules.rulesets).procedures(Audience()).script(script, given)
        self._statements = tuple(statement for block in self._lowered.blocks for statement in block)
        self._measures = [step for step in script.steps if isinstance(step, m.Let) and step.use == "measured"]
        self._planner = Planner()
        self._parts: list[_Part] | None = None
        self._likenesses = Likenesses()
        self._too_little_to_trace = 0.0
        self._work_to_trace = 0.0
        self._has_raced = False

    @property
    def size(self) -> int:
        return size_with_calls(self._statements)

    def odds(
        self, given: dict[str, Value], pools: PoolOdds, options: Options, allowance: Allowance, sharers: int
    ) -> Odds:
        trials = self.trials(given)

        def exact(budget: Budget) -> Odds:
            return with_room(lambda: self._exact(dict(trials.given), pools, budget, sharers))

        return answer(
            self._script.name,
            exact,
            trials.world,
            trials,
            trials.estimate,
            options,
            allowance,
            sharers,
            trials.optimised,
        )

    def _variable(self, entry: m.Entry) -> p.Variable:
        variable = self._lowered.formulas.local(entry)
        assert isinstance(variable, p.Variable)
        return variable

    # Simulation

    def trials(self, given: dict[str, Value]) -> ScenarioTrials:
        bindings = {self._lowered.given[key]: value for key, value in given.items()}
        return ScenarioTrials(self._rules, self._whole, bindings, self._measures)

    @cached_property
    def _whole(self) -> Piece:
        measured = [self._variable(step.entry) for step in self._measures]
        return Piece(self._statements, self._lowered.given.values(), measured)

    # Exact odds

    @cached_property
    def _opening_length(self) -> int:
        """Up to the first roll there is only one state, so the opening is simply played."""
        plain = map(self._planner.is_plain, self._statements)
        return next((place for place, is_plain in enumerate(plain) if not is_plain), len(self._statements))

    @cached_property
    def _opening(self) -> Piece:
        return piece_of(self._statements[: self._opening_length])

    def _play_opening(self, bindings: Bindings, budget: Budget) -> World:
        world = World(self._rules)
        world.in_transaction = True
        world.steps_left = steps = min(limits.STEPS, int(budget.left / STEP))
        try:
            in_words(world, lambda: self._opening.run(world, bindings))
        except RetinueError:
            if world.steps_left >= 0:
                raise
            raise TooLarge from None
        finally:
            budget.spend(STEP * (steps - max(0, world.steps_left)))
        return world

    def _exact(self, bindings: Bindings, pools: PoolOdds, budget: Budget, cases_left: int) -> Odds:
        """Tracing is tried first. Over a long sweep, carrying states gets a turn too, and the quicker goes on."""
        work_to_trace = self._work_to_trace
        work_for_race = min(work_to_trace * cases_left * _PART_FOR_A_RACE, budget.left / 3)
        if work_for_race > _WORK_TO_PLAN and not self._has_raced:
            self._has_raced = True
            with suppress(TooLarge), budget.part(min(work_for_race, _WORK_TO_PLAN + 2 * work_to_trace)) as part:
                self._plan(part)
                before = part.left
                odds = self._carried(dict(bindings), pools, part)
                if before - part.left < work_to_trace:
                    self._too_little_to_trace = math.inf
                return odds
        if (work := budget.left / 2) > self._too_little_to_trace:
            # Carrying states can do whatever play can, and blames an error on the right step.
            with budget.part(work) as part, suppress(TooLarge, RetinueError, RecursionError):
                odds = self._traced(dict(bindings), pools, part)
                self._work_to_trace = work - part.left
                return odds
            self._too_little_to_trace = work if part.has_run_out else math.inf
        return self._carried(bindings, pools, budget)

    def _traced(self, bindings: Bindings, pools: PoolOdds, budget: Budget) -> Odds:
        pools.forget_cut_off()
        solver = Solver(pools, budget, self._likenesses)
        tracer = Tracer(World(self._rules), solver, self._planner.footprints, bindings, self._unlimited)
        tracer.is_whole_scenario = tracer.may_create = True
        tracer.block(self._statements)
        if tracer.refused is not False:
            raise TooLarge
        measures: dict[str, Measure] = {}
        for step in self._measures:
            value = tracer.value(self._variable(step.entry))
            values = mapped(solver.odds(value), plain_value, budget)
            measures[step.entry.name] = measure_of(step, values, solver.exact_mean(value))
        tracer.check()
        return Odds(self._script.name, measures, cut_off=pools.cut_off)

    def _carried(self, bindings: Bindings, pools: PoolOdds, budget: Budget) -> Odds:
        start = self._play_opening(bindings, budget)
        measures: dict[str, Measure] = {}
        endless = Fraction(0)
        pools.forget_cut_off()
        for part in self._plan(budget):
            world = PackedWorld(start, part.changing, bindings)
            weigher = Weigher(world, self._planner, Solver(pools, budget, self._likenesses), part.tallies)
            ends = in_words(world, partial(weigher.block, part.stages, certain(0)))
            endless = max(endless, weigher.endless)
            for step in part.measures:
                budget.spend(len(ends[0]))
                slot = world.slot_of(self._variable(step.entry))
                values = mapped(ends, lambda state, slot=slot: plain_value(slot.value_in(state)), budget)
                measures[step.entry.name] = measure_of(step, values, self._mean_passes(step, weigher))
        in_order = {step.entry.name: measures[step.entry.name] for step in self._measures}
        return Odds(self._script.name, in_order, endless, pools.cut_off)

    def _mean_passes(self, measure: m.Let, weigher: Weigher) -> Fraction | None:
        """The mean length of a loop is known exactly, though the longest lengths are left out."""
        if weigher.endless or not isinstance(measure.value, m.Local):
            return None
        return weigher.mean_passes.get(self._variable(measure.value.entry))

    def _plan(self, budget: Budget) -> list[_Part]:
        if self._parts is None:
            self._parts = self._find_parts(budget)
        return self._parts

    def _find_parts(self, budget: Budget) -> list[_Part]:
        """Measures that rest on the same dice and changes share a part. Others are weighed apart."""
        opening, rest = self._statements[: self._opening_length], self._statements[self._opening_length :]
        needs = Needs(opening, rest, self._planner.footprints, budget)
        deciding = needs.reached_from(needs.always)
        counters = {(needs.top, each.counter) for each in rest if isinstance(each, p.While)}
        varying = needs.written | needs.rolling | counters
        groups: dict[frozenset[Need], tuple[list[m.Let], set[Need]]] = {}
        for step in self._measures:
            needed = needs.reached_from([*needs.always, (needs.top, self._variable(step.entry))])
            measures, all_needed = groups.setdefault(frozenset(needed & varying), ([], set()))
            measures.append(step)
            all_needed |= needed
        # Ranks matter only to one who joins a fight after it has begun.
        footprints = self._planner.footprints
        is_begun = (p.TURNS.store, p.TURNS.key) in footprints.of_all(opening).writes
        keeps_ranks = is_begun or needs.creates
        parts: list[_Part] = []
        for measures, needed in groups.values():
            budget.spend(10 * len(needed))
            statements = Pruner(needed, keeps_ranks).block(needs.top, rest)
            stages = self._planner.plan(statements, frozenset(self._variable(step.entry) for step in measures))
            changing = {key for _, key in self._planner.footprints.of_all(statements).writes}
            undeciding = (needed & needs.written) - deciding
            parts.append(_Part(measures, stages, changing, self._tallies(needs, undeciding)))
        return parts

    @cached_property
    def _unlimited(self) -> set[str]:
        """The keys of the fields that are numbers with no limit."""
        kinds = self._rules.rulesets[0].kinds_and_game
        fields = (each for kind in kinds for each in kind.entries.values() if each.sort == "field")
        return {each.key for each in fields if each.type.sort == "number" and not (each.low and each.high)}

    def _tallies(self, needs: Needs, cells: Iterable[Need]) -> set[str]:
        """The keys of those that are counts with no limit."""
        values = (cell for cell in cells if isinstance(cell, Cell) and cell.store == "values")
        return {cell.key for cell in values if cell.key in self._unlimited and needs.rests_on_itself(cell)}
