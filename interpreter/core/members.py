"""Lowers the upkeep of members: joining a game, starting their pools and waits, and trimming pools to their caps."""

from collections.abc import Iterable, Sequence
from functools import cache

from ...grammar import error, fold, limits
from ..model import nodes as m
from . import operations as ops
from . import primitives as p
from .body import Atom
from .building import ZERO, all_of, apply, branch, family, is_absent, is_present, switch_by_kind
from .data import ABSENT, Cast, Member
from .operations import operation
from .values import Values, place_of
from .waits import marks, start_marks


def check_room(count: int) -> None:
    if count > limits.MEMBERS:
        raise error(f"A game can have at most {limits.MEMBERS:,} members.")


def with_members(cast: Cast, members: Sequence[Member]) -> Cast:
    check_room(len(cast) + len(members))
    return Cast(cast | {fold(member.name): member for member in members})


joined = p.Operation(with_members, scans=True)


@operation()
def numbered_names(name: str, count: int) -> tuple[str, ...]:
    check_room(count)
    return tuple(f"{name} {number}" for number in range(1, count + 1))


def pools_of(kinds: Iterable[m.Kind]) -> tuple[m.Entry, ...]:
    """The roots of their pools, each after all that its cap rests on, whoever holds those."""
    pools = {pool.root: kind.ruleset for kind in kinds for pool in kind.pools}
    ordered: list[m.Entry] = []
    seen: set[m.Definition] = set()
    for pool, ruleset in pools.items():
        # Depth first, with each definition listed once all that it needs have been.
        pending: list[tuple[m.Definition, bool]] = [(pool, False)]
        while pending:
            definition, needs_are_listed = pending.pop()
            if needs_are_listed and isinstance(definition, m.Entry) and definition in pools:
                ordered.append(definition)
            elif definition not in seen:
                seen.add(definition)
                pending.append((definition, True))
                pending += [(need, False) for need in ruleset.needs.get(definition, ())]
    return tuple(ordered)


def pools_in_play(kinds: Iterable[m.Kind], rulesets: Sequence[m.Ruleset]) -> tuple[m.Entry, ...]:
    """Those of some kinds, of the whole game, and of whatever the rules can create."""
    others = [kind for ruleset in rulesets for kind in (ruleset.game, *ruleset.created) if kind]
    return pools_of(dict.fromkeys([*kinds, *others]))


def _holder(pool: m.Entry) -> m.Kind:
    assert pool.owner
    return pool.owner


class Upkeep:
    def __init__(self, values: Values) -> None:
        self._values = values
        self.trimming = cache(self._trimming_procedure)
        self.trimming_these = cache(self._trimming_these_procedure)
        self._trimming_one = cache(self._trimming_one_procedure)
        self.starting = cache(self._starting_procedure)
        self.marking = cache(self._marking_procedure)

    def caps(self, pools: Iterable[m.Entry]) -> list[p.Expression]:
        """Reads the cap of each pool, for a footprint."""
        return [self._values.cap(p.Variable(), pool) for pool in pools]

    def _trimming_procedure(self, pools: tuple[m.Entry, ...]) -> p.Procedure:
        """Trims everyone's pools to their caps."""

        def lower() -> p.ProcedureBody:
            statements: list[p.Statement] = []
            for pool in pools:
                member, members = p.Variable(), p.Variable()
                statements.append(p.Bind(members, self._values.everyone(_holder(pool))))
                statements.append(p.Spend(apply(ops.count, members), None))
                statements.append(p.Each(member, members, (p.Invoke(self._trimming_one(pool), (member,)),)))
            return p.ProcedureBody((), tuple(statements))

        return p.Procedure(lower)

    def _trimming_these_procedure(self, pools: tuple[m.Entry, ...]) -> p.Procedure:
        """Takes some members, and trims only their pools."""

        def lower() -> p.ProcedureBody:
            members, member = p.Variable(), p.Variable()
            statements: list[p.Statement] = []
            for pool in pools:
                has_pool = apply(ops.is_a, member, p.Const(_holder(pool)))
                statements.append(
                    p.Each(member, members, branch(has_pool, (p.Invoke(self._trimming_one(pool), (member,)),)))
                )
            return p.ProcedureBody((members,), tuple(statements))

        return p.Procedure(lower)

    def _trimming_one_procedure(self, pool: m.Entry) -> p.Procedure:
        def lower() -> p.ProcedureBody:
            member, cap = p.Variable(), p.Variable()
            place = place_of(member, pool)
            points = p.Load(place, ABSENT)
            trimmed = branch(all_of(is_present(points), apply(ops.above, points, cap)), (p.Write(place, cap),))
            # Even an empty pool's cap is worked out, as a game whose cap has no value cannot be saved.
            statements = (p.Bind(cap, self._values.cap(member, pool)), *trimmed)
            return p.ProcedureBody((member,), statements)

        return p.Procedure(lower, for_member=True)

    def _starting_procedure(self, pools: tuple[m.Entry, ...]) -> p.Procedure:
        """Takes some members, and writes down those of their pools that have not started yet."""

        def lower() -> p.ProcedureBody:
            members = p.Variable()
            # That of a trait or an effect is not written down until it changes, as most members lack it.
            starting = [each for pool in pools if not pool.within for each in self._start(members, pool)]
            return p.ProcedureBody((members,), tuple(starting))

        return p.Procedure(lower)

    def _start(self, members: Atom, pool: m.Entry) -> p.Block:
        """All are worked out before any is written, as each write makes a large game work its modifiers out again."""
        member, starts, start = p.Variable(), p.Variable(), p.Variable()
        has_pool = apply(ops.is_a, member, p.Const(_holder(pool)))
        is_unstarted = p.IfElse(has_pool, is_absent(p.Load(place_of(member, pool), ABSENT)), p.Const(False))
        with_points = apply(ops.pack, member, self._values.base(member, pool))
        owner, points = apply(ops.item, start, ZERO), apply(ops.item, start, p.Const(1))
        return (
            p.Bind(starts, p.Collect(member, members, is_unstarted, with_points, p.Cost(1, None))),
            p.Each(start, starts, (p.Write(place_of(owner, pool), points),)),
        )

    def _marking_procedure(self, kind: m.Kind) -> p.Procedure:
        """Takes a member of that kind or one that extends it, and starts its waits."""

        def lower() -> p.ProcedureBody:
            member = p.Variable()
            statements = switch_by_kind(
                member,
                family(kind),
                lambda own: tuple((key, entry.root) for key, entry in marks(own).items()),
                lambda waited_on: start_marks(self._values, member, waited_on),
            )
            return p.ProcedureBody((member,), statements)

        return p.Procedure(lower, for_member=True)
