"""Refuses the pools that cannot be rolled, or would never stop rolling."""

from ...grammar import RetinueError, Span, error, limits
from .pools import AllBut, FaceRange, Pool

_NOT_NEGATIVE = 'A count cannot be negative: add "minimum 0".'
# Past this many sums, a pool's totals are not listed. Rolling it still stops, at the limit on rolls.
_MOST_SUMS = 2_000


def make_pool(span: Span, pool: Pool) -> Pool:
    if pool.size < 0:
        raise error(f"This would roll {pool.size} dice.", span, _NOT_NEGATIVE)
    if pool.size > limits.DICE:
        raise error(f"This would roll {pool.size:,} dice, and the limit is {limits.DICE:,}.", span)
    if not pool.faces:
        raise error("A die needs at least one side.", span)
    if isinstance(pool.faces, range) and pool.faces[-1] > limits.DIE_SIDES:
        raise error(f"This die has {pool.faces[-1]:,} sides, and the limit is {limits.DIE_SIDES:,}.", span)
    if pool.explode and not pool.explode_once and _always_shows(pool, pool.explodes_on):
        if pool.explode_on is None:
            raise error("This die always shows its top face, so it would explode for ever.", span)
        raise error("Every face of this die explodes, so it would explode for ever.", span)
    if pool.repeatedly and pool.reroll and _always_shows(pool, pool.reroll):
        raise error("Every face of this die is rerolled, so it would be rerolled for ever.", span)
    if pool.keep is not None and pool.keep < 0:
        raise error(f"This would {'drop' if pool.dropping else 'keep'} {pool.keep} dice.", span, _NOT_NEGATIVE)
    if pool.avoiding and all(_is_avoided(totals, pool) for totals in _totals(pool)):
        raise nothing_left(span)
    return pool


def nothing_left(span: Span | None) -> RetinueError:
    message = "Everything that these dice can roll has come up already, so they would be rolled again for ever."
    return error(message, span)


def _always_shows(pool: Pool, faces: FaceRange) -> bool:
    if isinstance(faces, AllBut):
        return faces.face not in pool.numbers
    return pool.numbers[0] in faces and pool.top in faces


def _is_avoided(totals: range, pool: Pool) -> bool:
    least_left = totals.start
    for avoided in sorted(pool.avoiding, key=lambda each: each.start):
        if least_left in avoided:
            least_left = avoided.stop
    return least_left >= totals.stop


def _totals(pool: Pool) -> list[range]:
    """Ranges that hold every total of the pool, and as little else as is quick to rule out."""
    numbers, kept = pool.numbers, pool.how_many_kept(pool.size)
    if pool.size == 0:
        return [range(1)]
    if isinstance(numbers, range) and not (pool.treat or pool.counting or pool.repeatedly):
        return [range(kept * numbers[0], limits.LARGEST if pool.explode else kept * pool.top + 1)]
    anything = [range(-limits.LARGEST, limits.LARGEST)]
    if pool.explode or len(numbers) > _MOST_SUMS:
        return anything
    standing = [each for each in numbers if not (pool.repeatedly and pool.reroll and each in pool.reroll)]
    one_die = pool._replace(keep=None)
    scores = {one_die.score([pool.treated(each)]) for each in standing}
    totals, sums = {0}, 0
    for _ in range(kept):
        sums += len(totals) * len(scores)
        if sums > _MOST_SUMS:
            return anything
        totals = {total + score for total in totals for score in scores}
    return [range(total, total + 1) for total in totals]
