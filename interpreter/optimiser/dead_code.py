"""Dead code elimination: drops the bindings that nothing reads, and the branches and loops that are left empty.

Lowering works out all that a rule might ask about, such as the margin of each roll, and what to blame a refusal on.
"""

from collections.abc import Iterable

from ..core import primitives as p
from ..core.footprint import account
from .summaries import Summaries


def without_dead_code(
    block: p.Block, results: Iterable[p.Variable], mutable: set[p.Variable], summaries: Summaries
) -> p.Block:
    """It goes backwards. Only a `mutable` variable can be read before it is bound, by the next pass of a loop."""
    read = set(results)

    def live_part(block: p.Block) -> p.Block:
        kept: list[p.Statement] = []
        for statement in reversed(block):
            if live := live_version(statement):
                kept.append(live)
                read.update(*(summaries.of(operand).variables for operand in account(live).operands))
        return tuple(reversed(kept))

    def live_version(statement: p.Statement) -> p.Statement | None:
        if isinstance(statement, p.Each | p.While):
            read.update(summaries.of(statement).variables & mutable)
        match statement:
            case p.Bind():
                return statement if statement.variable in read or summaries.of(statement).matters else None
            case p.Branch():
                then, otherwise = live_part(statement.then), live_part(statement.otherwise)
                is_live = then or otherwise or summaries.of(statement.condition).matters
                return p.Branch(statement.condition, then, otherwise) if is_live else None
            case p.Each():
                body = live_part(statement.body)
                is_live = body or statement.variable in read or summaries.of(statement.items).matters
                return p.Each(statement.variable, statement.items, body) if is_live else None
            case p.While():
                return p.While(statement.condition, live_part(statement.body), statement.sure_to_end, statement.counter)
            case p.Attempt():
                return p.Attempt(live_part(statement.body), statement.span, statement.forgiving)
            case _:
                return statement

    return live_part(block)
