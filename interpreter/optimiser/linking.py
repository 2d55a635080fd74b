"""Linking: holds what the compiled routines of one scenario share, and compiles each when it is first called."""

from collections.abc import Callable, Iterable
from fractions import Fraction
from functools import cache, cached_property, partial

from ...grammar import Span
from ..core import primitives as p
from ..core.data import DiceValue
from ..core.footprint import Footprints
from ..core.primitives import Value
from ..dice import Pool
from ..runtime import python as py
from ..runtime.compiler import Code, code_of
from .compiler import Mode, TrialCompiler
from .inlining import Inliner
from .rollers import Rollers
from .tabulation import Preparing, Table
from .world import Cell, TrialWorld, is_of_members

Memo = dict[object, Value]
# A write clears each memo that rests on it, so there must not be many.
_MOST_MEMOS = 8
_MOST_ROLLERS = 1_000
_MOST_RESULTS_IN_A_TABLE = 20_000
_STEPS_TO_COMPILE_A_PRIMITIVE = 30
_STEPS_TO_COMPILE_A_ROUTINE = 100
_STEPS_FOR_A_MISS = 3


class _Throwers:
    """The ways to throw some held dice. Each is compiled when it is first used."""

    def __init__(self, thrower: Callable[[Mode], Code]) -> None:
        self._thrower = thrower

    @cached_property
    def total(self) -> Code:
        return self._thrower(Mode())

    @cached_property
    def recorded(self) -> Code:
        return self._thrower(Mode(records=True))


class Linker:
    """`work` is that of compiling, which counts towards no trial's limit."""

    def __init__(self, world: TrialWorld, inliner: Inliner) -> None:
        self.world = world
        self.work = 0
        self.summaries = inliner.folder.summaries
        self.preparing = Preparing(p.Operation(self._rollers), p.Operation(self._throwers))
        self._kept_rollers: dict[Pool, Rollers] = {}
        self._inliner = inliner
        self._stores_fractions = any(Fraction in map(type, each.values.values()) for each in world.founders)
        self._memos: dict[p.Function, Memo] = {}
        self._memos_reading: dict[Cell, dict[int, Memo]] = {}
        self._share_out_memos(each for made, each in inliner.functions.items() if made is each)
        self.code = cache(self._code)

    @property
    def has_fractions(self) -> bool:
        return self._stores_fractions or self._inliner.folder.has_fractions

    def _count_compiling(self, size: int) -> None:
        self.work += _STEPS_TO_COMPILE_A_ROUTINE + size * _STEPS_TO_COMPILE_A_PRIMITIVE

    def _code(self, routine: p.Routine, mode: Mode) -> Code:
        self._count_compiling(self.summaries.routines[routine].size)
        return TrialCompiler(self, routine, mode).routine(routine)

    def _rollers(self, pool: Pool, span: Span) -> Rollers:
        rollers = self._kept_rollers.get(pool)
        if rollers is None:
            is_kept = len(self._kept_rollers) < _MOST_ROLLERS and not pool.avoiding
            rollers = Rollers(self.world, pool, span, is_kept)
            if is_kept:
                self._kept_rollers[pool] = rollers
        return rollers

    def _throwers(self, held: DiceValue) -> _Throwers:
        def thrower(mode: Mode) -> Code:
            return partial(self.code(self._inliner.function(held.function), mode), self.world, *held.arguments)

        return _Throwers(thrower)

    def table(self, table: Table) -> tuple[dict[Value, Value], Code]:
        world = self.world
        results: dict[Value, Value] = {}
        size = self.summaries.of(table.body.result).size
        kept = 0

        def find(*keys: Value) -> Value:
            nonlocal kept
            if table.code is None:
                self._count_compiling(size)
            world.spend(_STEPS_FOR_A_MISS + size // 8)
            world.memo = {}
            result = code_of(table)(world, *keys)
            if kept < _MOST_RESULTS_IN_A_TABLE and world.has_room_for(keys, result):
                kept += 1
                level = results
                for key in keys[:-1]:
                    level = level.setdefault(key, {})
                level[keys[-1]] = result
            return result

        return results, find

    # Functions that are remembered until what they read is changed

    def _share_out_memos(self, functions: Iterable[p.Function]) -> None:
        footprints = Footprints()
        numbers: dict[frozenset[Cell], int] = {}
        memos = self.world.memos
        for function in functions:
            if not function.remembered:
                continue
            reads = frozenset(footprints.of_routine(function).reads & self._inliner.folder.changing)
            number = numbers.setdefault(reads, min(len(numbers), _MOST_MEMOS - 1))
            if number == len(memos):
                memos.append({})
            self._memos[function] = memos[number]
            for cell in reads:
                self._memos_reading.setdefault(cell, {})[number] = memos[number]

    def memo_of(self, function: p.Function) -> Memo | None:
        return self._memos.get(function)

    def memos_reading(self, cell: Cell) -> list[Memo]:
        return list(self._memos_reading.get(cell, {}).values())

    # Between trials

    def resetter(self, of_members: bool) -> Code:
        """Puts back all that a trial can change, of the members or of the game: `for o, o.a0, o.a1 in rows: pass`."""
        world = self.world
        cells = sorted(cell for cell in self._inliner.folder.changing if is_of_members(cell) == of_members)
        places = [py.attribute(py.name("o"), world.attribute(cell), stored=True) for cell in cells]
        owners = world.founders if of_members else [world]
        rows = [(owner, *(world.at_start(owner, cell) for cell in cells)) for owner in owners]
        loop = py.for_loop(py.tuple_of([py.target("o"), *places], stored=True), py.name("rows"), [])
        return py.compiled([], [loop], {"rows": rows})
