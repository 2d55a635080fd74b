"""What one line can see."""

from __future__ import annotations

from collections.abc import Callable, Hashable
from dataclasses import dataclass, field

from ...grammar.expressions import Expr
from ..model import Definition, Effect, Entry, Kind, Type
from ..model import nodes as m
from .context import Context

Typed = tuple[m.Formula, Type]


@dataclass(eq=False)
class WholeRule:
    """What one action or script has named so far, in or out of sight.

    `judged` holds the keys of its rolls that have a target, and `pools` the locals that were given dice.
    `results` are the locals that other actions reported to
    it. `waits` holds the sort of each `once per` that it has.
    """

    locals: dict[str, Entry] = field(default_factory=dict[str, Entry])
    rolls: dict[str, Entry] = field(default_factory=dict[str, Entry])
    judged: set[str] = field(default_factory=set[str])
    pools: set[Entry] = field(default_factory=set[Entry])
    results: set[Entry] = field(default_factory=set[Entry])
    waits: set[type] = field(default_factory=set[type])


@dataclass(eq=False)
class Scope:
    """`user` is the definition that the line is in, and `kind` the kind of the member whose rule it is.
    It may be `within` a trait or an effect.

    `no_dice` says why dice may not be rolled here, if they may not. `items` are the members, names or rows being
    tested by `whose` or `among`, innermost last. `proven` is what the enclosing conditions say of a name. `prose` is
    printed text, which may name anything.

    `check_formula` is how the checks of each sort of formula, in their several files, reach one another.
    """

    context: Context
    check_formula: Callable[[Scope, Expr, Type | None], Typed]
    user: Definition | None = None
    kind: Kind | None = None
    within: Effect | None = None
    no_dice: str = ""
    locals: dict[str, Entry] = field(default_factory=dict[str, Entry])
    whole: WholeRule = field(default_factory=WholeRule)
    items: tuple[Entry, ...] = ()
    proven: dict[Hashable, Type] = field(default_factory=dict[Hashable, Type])
    prose: bool = False

    def infer(self, expr: Expr, want: Type | None = None) -> Typed:
        """The checked formula and its type. `want` only helps to read names."""
        return self.check_formula(self, expr, want)

    def copy(self) -> Scope:
        """Several times quicker than `dataclasses.replace`, and nearly every formula needs one."""
        return Scope(**vars(self))

    def inner(self) -> Scope:
        """The scope of a block, whose names end with it."""
        scope = self.copy()
        scope.locals, scope.proven = dict(self.locals), dict(self.proven)
        return scope

    def without_dice(self, why: str) -> Scope:
        if why == self.no_dice:
            return self
        scope = self.copy()
        scope.no_dice = why
        return scope

    def with_dice(self) -> Scope:
        return self.without_dice("")

    def bring_into_sight(self, local: Entry) -> None:
        self.locals[local.key] = local
        self.whole.locals[local.key] = local

    def use(self, used: Definition, name: Expr) -> None:
        """Prose only mentions a term, so nothing depends on that."""
        self.context.use(None if self.prose else self.user, used, name.span)

    @property
    def user_name(self) -> str:
        return self.user.name if self.user else ""
