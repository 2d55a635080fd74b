"""Optimises a scenario, and plays trials of what comes out.

The opening, up to the first roll, is played once. The rest goes through inlining.py, which calls on folding.py,
refusals.py and dead_code.py. That may show that less can change than it seemed, so it is done again. Then each
routine goes through tabulation.py and compiler.py.
"""

from collections.abc import Mapping

from ...grammar import RetinueError
from ..core import primitives as p
from ..core.footprint import Footprints
from ..core.primitives import Value
from ..dice import RandomDice
from ..model import Rules
from ..runtime.running import Piece, piece_of
from .compiler import Mode
from .folding import Changes, Folder
from .inlining import Inliner
from .linking import Linker
from .scalars import CELLS_OF_TURNS, split_turns
from .world import TICKS_IN_A_STEP, Refused, TrialWorld, cell_of

_MOST_ROUNDS = 3
# Python raises a SyntaxError for loops that are nested too deeply, and an OverflowError for the length of a vast one.
_GIVING_UP = (RetinueError, Refused, RecursionError, SyntaxError, OverflowError)


class OptimisedTrial:
    def __init__(self, world: TrialWorld, inliner: Inliner, procedure: p.Procedure) -> None:
        self.world = world
        self._linker = Linker(world, inliner)
        self._reset_members = self._linker.resetter(of_members=True)
        self._reset_game = self._linker.resetter(of_members=False)
        self._ticks_to_reset = len(world.founders) * (1 + len(inliner.folder.changing))
        self._code = self._linker.code(procedure, Mode())

    def play(self, steps: int) -> tuple[tuple[Value, ...] | None, float]:
        """The scenario's outputs, or None if it gives up; and the steps that it took. It may take so many `steps`."""
        world, ticks = self.world, steps * TICKS_IN_A_STEP
        world.rolled, world.steps_left = [], steps
        world.begin(ticks - self._ticks_to_reset)
        self._reset_members()
        self._reset_game()
        try:
            outputs = self._code(world)
        except _GIVING_UP:
            outputs = None
        compiling, self._linker.work = self._linker.work, 0
        return outputs, steps - max(0, world.steps_left) + (ticks - max(0, world.ticks)) / TICKS_IN_A_STEP + compiling


def optimise(
    rules: Rules, whole: Piece, given: Mapping[p.Variable, Value], dice: RandomDice, steps: int
) -> tuple[OptimisedTrial | None, int]:
    """The trial, or None if it cannot be made in so many `steps`; and the steps that it took."""
    world = TrialWorld(rules, dice)
    world.steps_left = steps
    try:
        trial = OptimisedTrial(world, *_optimised(world, whole, given))
    except _GIVING_UP:
        trial = None
    return trial, steps - max(0, world.steps_left)


def _optimised(world: TrialWorld, whole: Piece, given: Mapping[p.Variable, Value]) -> tuple[Inliner, p.Procedure]:
    statements, footprints = whole.procedure.body.statements, Footprints()
    length = next((place for place, each in enumerate(statements) if footprints.of(each).rolls), len(statements))
    bindings = dict(given)
    piece_of(statements[:length]).run(world, bindings)
    known = [p.Bind(variable, p.Const(value)) for variable, value in bindings.items()]
    procedure = Piece((*known, *statements[length:]), (), whole.outputs).procedure

    written = footprints.of_all(statements[length:]).writes
    if cell_of(p.TURNS) in written:
        written |= CELLS_OF_TURNS
    split_turns(world)
    kinds = {kind for ruleset in world.rules.rulesets for kind in ruleset.kinds.values()}
    changes = Changes(written, written, kinds if cell_of(p.CAST) in written else set())
    rounds = 0
    while True:
        inliner = Inliner(world, Folder(world, changes))
        procedure = inliner.procedure(procedure)
        rounds += 1
        if rounds == _MOST_ROUNDS or inliner.changes == changes:
            return inliner, procedure
        changes = inliner.changes
