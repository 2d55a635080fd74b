"""Rewrites a cone so that what is added up is one sum, however it was written."""

from collections.abc import Mapping

from ...core import operations as ops
from ...core.primitives import Value
from ..budget import Budget
from ..chances import Weighted, mixed
from ..independent import added
from .building import MOVES
from .nodes import CHOOSE, Node, SignedSum, is_read_once, linked

_SIGNS = {ops.add: (1, 1), ops.subtract: (1, -1)}
# A count of rolls is a digit in this base, above a plain number. With so few digits, it is within the limit on size.
_BASE = 2**9
_PLAIN = 2**40
_MOST_SORTS = 6


def with_sums_flattened(nodes: list[Node]) -> list[Node]:
    """Each addition or subtraction becomes a SignedSum, which takes in those that nothing else reads."""
    nodes = _with_moves_joined(nodes)
    inner: set[Node] = set()
    for node in reversed(nodes):
        if node.operation not in _SIGNS or node in inner or not node.operands:
            continue
        signs: list[int] = []
        terms: list[Value] = []
        pending: list[tuple[int, Value]] = [(1, node)]
        while pending:
            sign, term = pending.pop()
            if term is node or (is_read_once(term) and term.operation in _SIGNS and term.operands):
                inner.add(term)
                first, second = _SIGNS[term.operation]
                pending += [(sign * second, term.arguments[1]), (sign * first, term.arguments[0])]
            else:
                signs.append(sign)
                terms.append(term)
        node.operation = SignedSum(signs)
        node.take(tuple(terms))
    return linked(nodes[-1]) if inner else nodes


def _with_moves_joined(nodes: list[Node]) -> list[Node]:
    """Two losses in a row, with the same floor, are one loss of their sum. Likewise gains."""
    has_changed = False
    for node in nodes:
        if node.operation not in MOVES:
            continue
        before, amount, limit = node.arguments
        if is_read_once(before) and before.operation is node.operation and before.arguments[2] is limit:
            total = Node(ops.add, (before.arguments[1], amount))
            total.number = node.number - 0.25
            node.take((before.arguments[0], total if total.operands else sum(total.arguments), limit))
            has_changed = True
    return linked(nodes[-1]) if has_changed else nodes


class Tally:
    """Rewrites a sum of rolls that are made only on some conditions, so that it just counts how many of each sort are.

    The conditions then need no column of running totals, and the rolls are added up afterwards, by convolution.
    """

    def __init__(self, sources: Mapping[Node, Weighted[Value]]) -> None:
        self._sources = sources
        self._sorts: list[Weighted[int]] = []
        self._arguments: dict[Node, tuple[Value, ...]] = {}
        self._terms = 0

    def rewrite(self, total: Node) -> bool:
        """False if it is not such a sum, and so is left as it was."""
        if self._counting(total, 1) is not total or not self._sorts:
            return False
        for node, arguments in self._arguments.items():
            node.take(arguments)
        return True

    def _counting(self, node: Node, sign: int) -> Value:
        """What takes the place of a sum or a choice, or None if nothing can."""
        if isinstance(node.operation, SignedSum):
            signs, kept = node.operation.signs, ()
        else:
            signs, kept = (1, 1), node.arguments[:1]
        terms = [self._term(term, sign * own) for own, term in zip(signs, node.arguments[len(kept) :], strict=True)]
        if None in terms:
            return None
        if not kept and Node not in map(type, terms):
            return sum(own * term for own, term in zip(signs, terms, strict=True))
        self._arguments[node] = (*kept, *terms)
        return node

    def _term(self, term: Value, sign: int) -> Value:
        self._terms += 1
        if self._terms >= _BASE:
            return None
        if type(term) is int:
            return term if abs(term) < _PLAIN // (2 * _BASE) else None
        if not is_read_once(term):
            return None
        if term not in self._sources:
            return (
                self._counting(term, sign)
                if term.operation is CHOOSE or isinstance(term.operation, SignedSum)
                else None
            )
        weights, total = self._sources[term]
        if set(map(type, weights)) != {int} or sum(weights.values()) != total:
            return None
        sort = {sign * value: weight for value, weight in weights.items()}, total
        if sort not in self._sorts:
            self._sorts.append(sort)
        return sign * _PLAIN * _BASE ** self._sorts.index(sort) if len(self._sorts) <= _MOST_SORTS else None

    def totals(self, counts: Weighted[int], budget: Budget) -> Weighted[int]:
        """From the odds of the rewritten sum."""
        # So many of each sort, from the first sort on, are added up only once.
        plain_parts: dict[int, dict[int, int]] = {}
        for number, weight in counts[0].items():
            digits, plain = divmod(number + _PLAIN // 2, _PLAIN)
            plain_parts.setdefault(digits, {})[plain - _PLAIN // 2] = weight
        return self._added_up(plain_parts, self._sorts, counts[1], budget)

    def _added_up(
        self, parts: dict[int, dict[int, int]], sorts: list[Weighted[int]], total: int, budget: Budget
    ) -> Weighted[int]:
        """By Horner's rule: those with most of the first sort get one such roll, and join those with one fewer."""
        if not sorts:
            return parts[0], total
        by_count: dict[int, dict[int, dict[int, int]]] = {}
        for digits, plain in parts.items():
            by_count.setdefault(digits % _BASE, {})[digits // _BASE] = plain
        so_far: list[Weighted[int]] = []
        for count in range(max(by_count), -1, -1):
            so_far = [added([(each, 1), (sorts[0], 1)], budget) for each in so_far]
            if count in by_count:
                so_far.append(self._added_up(by_count[count], sorts[1:], total, budget))
            if len(so_far) > 1:
                so_far = [mixed([(1, each) for each in so_far], 1, budget)]
        return so_far[0]
