"""Exception elimination: a refusal at the top of a `try` becomes a plain branch round the rest.

Most actions test what they require before they change anything. Then there is nothing to take back, and so no need
for an exception, or for a journal of the changes.
"""

from ..core import primitives as p
from .summaries import Summaries


def without_exceptions(block: p.Block, summaries: Summaries) -> p.Block:
    """What to run in place of a `try` of the block."""
    if not summaries.of_all(block).refuses:
        return block
    parts = map(summaries.of, block)
    place = next(place for place, part in enumerate(parts) if part.refuses or part.writes)
    before, statement, rest = block[:place], block[place], block[place + 1 :]
    if isinstance(statement, p.Refuse):
        return before
    if isinstance(statement, p.Branch):
        arms = statement.then, statement.otherwise
        if not rest or any(map(_ends_in_refusal, arms)):
            then, otherwise = (
                without_exceptions(arm if _ends_in_refusal(arm) else arm + rest, summaries) for arm in arms
            )
            return (*before, p.Branch(statement.condition, then, otherwise))
    return (*before, p.Attempt(block[place:], None, forgiving=True))


def _ends_in_refusal(block: p.Block) -> bool:
    return bool(block) and isinstance(block[-1], p.Refuse)
