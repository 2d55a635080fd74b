"""Makes nodes. What is certain is worked out at once, and the rest is put in the form that is easiest to solve.

Lists are taken apart, so that a count or a total over members becomes a sum with a term for each. What both sides of
a branch have in common is taken out of it, so that a tally becomes a sum too.
"""

from collections.abc import Callable, Iterable, Sequence
from functools import reduce

from ...core import lists, pools
from ...core import operations as ops
from ...core.data import ABSENT, Inspected
from ...core.primitives import Operation, Value
from ...model import Bag
from ..budget import Budget
from ..independent import COMPARISONS
from .columns import work_for
from .nodes import CHOOSE, HANDFUL, MISHAPS, TOTAL, Node, is_of

# Each item of a list, after the condition on which it is there.
Entries = Iterable[tuple[Value, Value]]
_WORK_FOR_A_NODE = 3


@ops.operation()
def _lowered(number: int, amount: int, low: int) -> int:
    return min(number, max(number - amount, low))


@ops.operation()
def _raised(number: int, amount: int, high: int) -> int:
    return max(number, min(number + amount, high))


# A loss or a gain that stops at a limit. Its amount is never negative.
MOVES = (_lowered, _raised)
_SUMS = (ops.add, ops.subtract)
_NUMBERS = (*_SUMS, *MOVES, ops.multiply, ops.floor_divide, ops.larger, ops.smaller, ops.bounded, TOTAL)
# The natural result of these is their total.
_POOLS = (HANDFUL, pools.together, pools.sifted, pools.uncancelled, pools.one_die, pools.of_totals)
_CONDITIONS = (*COMPARISONS, ops.same, ops.not_same, ops.negation)
_MISSING = object()


@ops.operation(scans=True)
def _present(*items: Value) -> tuple[Value, ...]:
    return tuple(item for item in items if item is not _MISSING)


@ops.operation()
def only_total(total: int) -> Inspected:
    """One pool, whose dice are not looked at."""
    return Inspected(total, total, None)


@ops.operation()
def with_total(dice: Inspected, total: int) -> Inspected:
    return dice._replace(total=total)


def are_same(first: Value, second: Value) -> bool:
    """True and 1 are equal, but not the same."""
    return first is second or (type(first) is type(second) and first == second)


class Graph:
    """The same operation on the same arguments is one node. Those that are `present` are never ABSENT."""

    def __init__(self, budget: Budget) -> None:
        self.present: set[Node] = set()
        self._budget = budget
        self._nodes: dict[tuple[object, ...], Node] = {}
        self._entries: dict[Node, Entries | None] = {}
        # These keep what their keys name by id, lest something else come to have the same.
        self._simplified: dict[tuple[object, ...], tuple[Value, object]] = {}
        self._defaulted: dict[tuple[Node, int], tuple[Value, Value]] = {}

    def node(self, operation: Operation, *arguments: Value) -> Node:
        key = (operation, *map(id, arguments))
        node = self._nodes.get(key)
        if node is None:
            self._budget.spend(_WORK_FOR_A_NODE + len(arguments) ** 2 / 100)
            if not len(self._nodes) % 1000:
                self._budget.hold(len(self._nodes) * 400)
            node = self._nodes[key] = Node(operation, arguments)
        return node

    def apply(self, operation: Operation, *arguments: Value) -> Value:
        if Node not in map(type, arguments):
            try:
                return self.worked_out(operation, arguments)
            except MISHAPS:
                # It is a mistake only if play reaches it.
                return self.node(operation, *arguments)
        if operation not in _RULES:
            return self.node(operation, *arguments)
        key = (operation, *map(id, arguments))
        if key not in self._simplified:
            self._budget.spend(1)
            simpler = _RULES[operation](self, operation, *arguments)
            self._simplified[key] = (
                self.node(operation, *arguments) if simpler is NotImplemented else simpler,
                arguments,
            )
        return self._simplified[key][0]

    def worked_out(self, operation: Operation, arguments: Sequence[Value]) -> Value:
        if operation.scans:
            self._budget.spend(sum(map(work_for, arguments)))
        return operation.function(*arguments)

    # Choices

    def choice(self, condition: Value, then: Value, otherwise: Value) -> Value:
        if type(condition) is not Node:
            return then if condition else otherwise
        if are_same(then, otherwise):
            return then
        if then is True and otherwise is False and condition.operation in _CONDITIONS:
            return condition
        if condition.operation is ops.unequal and all(map(are_same, condition.arguments, (then, otherwise))):
            return then
        if condition.operation is ops.same and all(map(are_same, condition.arguments, (otherwise, ABSENT))):
            return self.with_default(otherwise, then)
        for simplify in (self._with_common_term, self._with_common_move):
            if simpler := simplify(condition, then, otherwise):
                return simpler
        return self.node(CHOOSE, condition, then, otherwise)

    def _with_common_term(self, condition: Node, then: Value, otherwise: Value) -> Node | None:
        """`A + B if C otherwise A` is `A + (B if C)`."""
        sides: list[Value] = [then, otherwise]
        steps: tuple[list[Node], list[Node]] = ([], [])
        while sides[0] is not sides[1]:
            if type(sides[0]) is not Node or type(sides[1]) is not Node:
                return None
            later = 0 if sides[0].number > sides[1].number else 1
            if sides[later].operation not in _SUMS:
                return None
            self._budget.spend(0.3)
            steps[later].append(sides[later])
            sides[later] = sides[later].arguments[0]
        more = [reduce(self._after_step, reversed(each), 0) for each in steps]
        return self.node(ops.add, sides[0], self.choice(condition, *more))

    def _with_common_move(self, condition: Node, then: Value, otherwise: Value) -> Node | None:
        """`HP after losing B if C otherwise HP` is `HP after losing (B if C)`."""
        moves = [side for side in (then, otherwise) if is_of(side, *MOVES)]
        if not moves:
            return None
        move = max(moves, key=lambda each: each.number)
        start, _, limit = move.arguments
        amounts: list[Value] = []
        for side in (then, otherwise):
            if side is start:
                amounts.append(0)
            elif is_of(side, move.operation) and side.arguments[0] is start and side.arguments[2] is limit:
                amounts.append(side.arguments[1])
            else:
                return None
        return self.node(move.operation, start, self.choice(condition, *amounts), limit)

    def _after_step(self, so_far: Value, step: Node) -> Value:
        return self.apply(step.operation, so_far, step.arguments[1])

    def both(self, first: Value, second: Value) -> Value:
        return first if second is True else self.choice(first, second, False)

    def with_default(self, value: Value, default: Value) -> Value:
        """The default wherever the value is ABSENT."""
        if type(value) is not Node:
            return default if value is ABSENT else value
        if value in self.present or value.operation in _NUMBERS or default is ABSENT:
            return value
        if value.operation is not CHOOSE:
            return self.node(ops.or_else, value, default)
        key = (value, id(default))
        if key not in self._defaulted:
            condition, then, otherwise = value.arguments
            chosen = self.choice(condition, self.with_default(then, default), self.with_default(otherwise, default))
            self._defaulted[key] = chosen, default
        return self._defaulted[key][0]

    def may_be_absent(self, value: Value) -> bool:
        return self.with_default(value, None) is not value

    # Lists

    def sum(self, terms: Iterable[Value]) -> Value:
        return reduce(lambda total, term: self.apply(ops.add, total, term), terms, 0)

    def list_of(self, entries: Entries) -> Value:
        items: list[Value] = []
        for is_there, item in entries:
            if type(is_there) is Node:
                items.append(self.node(CHOOSE, is_there, item, _MISSING))
            elif is_there:
                items.append(item)
        return self.node(_present, *items) if Node in map(type, items) else tuple(items)

    def entries(self, items: Value) -> Entries | None:
        """None if there is no telling what may be in the list."""
        if type(items) is not Node:
            return ((True, item) for item in items) if type(items) in (tuple, Bag, range) else None
        if items.operation in (_present, ops.pack):
            self._budget.spend(len(items.arguments))
            return [_entry(item) for item in items.arguments]
        if items.operation is not CHOOSE:
            return None
        if items not in self._entries:
            self._entries[items] = self._entries_of_choice(*items.arguments)
        return self._entries[items]

    def _entries_of_choice(self, condition: Node, then: Value, otherwise: Value) -> Entries | None:
        entries: list[tuple[Value, Value]] = []
        for holds, side in ((True, then), (False, otherwise)):
            own = self.entries(side)
            if own is None:
                return None
            is_taken = condition if holds else self.node(ops.negation, condition)
            for is_there, item in own:
                self._budget.spend(0.5)
                entries.append((self.both(is_taken, is_there), item))
        return entries

    # Dice that are looked at

    def dice_in(self, roll: Value) -> Value:
        """The same dice, with any total."""
        if is_of(roll, with_total, pools.negated):
            return self.dice_in(roll.arguments[0])
        if is_of(roll, pools.added):
            return self.apply(pools.together, *roll.arguments)
        return roll

    def total_of(self, roll: Value) -> Value:
        return self.apply(ops.item, roll, 0)

    def natural_of(self, roll: Value) -> Value:
        return self.apply(ops.item, roll, 1)


def _entry(item: Value) -> tuple[Value, Value]:
    if is_of(item, CHOOSE) and item.arguments[2] is _MISSING:
        return item.arguments[0], item.arguments[1]
    return True, item


def is_whole_list(items: Value) -> bool:
    """Whether it is a list whose items are its arguments, and are all sure to be there."""
    return is_of(items, _present) and all(_entry(item)[0] is True for item in items.arguments)


# Each rule is for an operation with a node among its arguments. It gives a simpler value, or NotImplemented.


def _adding(graph: Graph, operation: Operation, first: Value, second: Value) -> Value:
    if are_same(second, 0):
        return first
    return second if operation is ops.add and are_same(first, 0) else NotImplemented


def _moving(graph: Graph, operation: Operation, start: Value, limited: Value) -> Value:
    """Finds the formula of a loss or a gain that stops at a limit."""
    is_loss = operation is ops.smaller
    if not is_of(limited, ops.larger if is_loss else ops.smaller):
        return NotImplemented
    moved, limit = limited.arguments
    if not is_of(moved, ops.subtract if is_loss else ops.add) or moved.arguments[0] is not start:
        return NotImplemented
    amount = moved.arguments[1]
    is_never_negative = amount >= 0 if type(amount) is int else is_of(amount, ops.larger) and amount.arguments[0] == 0
    if not is_never_negative:
        return NotImplemented
    return graph.node(_lowered if is_loss else _raised, start, amount, limit)


def _bounded(graph: Graph, operation: Operation, number: Value, span: Value) -> Value:
    """The solver checks every sum itself."""
    return number if is_of(number, *_SUMS, TOTAL) else NotImplemented


def _sameness(graph: Graph, operation: Operation, first: Value, second: Value) -> Value:
    is_never_absent = second is ABSENT and not graph.may_be_absent(first)
    is_never_none = second is None and is_of(first, *_NUMBERS)
    return operation is ops.not_same if is_never_absent or is_never_none else NotImplemented


def _over_list(graph: Graph, operation: Operation, items: Value, *others: Value) -> Value:
    entries = graph.entries(items)
    if entries is None:
        return NotImplemented
    if operation is ops.total:
        return graph.sum(graph.choice(is_there, item, 0) for is_there, item in entries)
    if operation is ops.first:
        return reduce(lambda later, entry: graph.choice(*entry, later), reversed(list(entries)), None)
    if others:
        entries = [(graph.both(is_there, graph.apply(ops.equal, item, *others)), item) for is_there, item in entries]
    count = graph.sum(graph.choice(is_there, 1, 0) for is_there, _ in entries)
    if operation is ops.count:
        return count
    return graph.apply(ops.equal if operation is ops.negation else ops.unequal, count, 0)


def _extreme(graph: Graph, operation: Operation, items: Value, which: str, span: Value) -> Value:
    if not is_whole_list(items):
        return NotImplemented
    pick = ops.larger if which == "highest" else ops.smaller
    return reduce(lambda best, item: graph.apply(pick, best, item), items.arguments)


def _joining(graph: Graph, operation: Operation, *arguments: Value) -> Value:
    parts = [graph.entries(part) for part in (arguments[1:] if operation is lists.all_rows else arguments)]
    if None in parts:
        return NotImplemented
    return graph.list_of(entry for part in parts for entry in part or ())


def _on_dice(graph: Graph, operation: Operation, roll: Value, *others: Value) -> Value:
    """For what looks only at the dice of its first argument."""
    if is_of(roll, CHOOSE):
        condition, *sides = roll.arguments
        return graph.choice(condition, *(graph.apply(operation, side, *others) for side in sides))
    return graph.node(operation, graph.dice_in(roll), *others)


def _on_all_dice(graph: Graph, operation: Operation, *rolls: Value) -> Value:
    return graph.node(operation, *map(graph.dice_in, rolls))


def _item(graph: Graph, operation: Operation, whole: Value, place: Value) -> Value:
    if type(whole) is not Node or type(place) is not int:
        return NotImplemented
    if whole.operation is ops.pack:
        return whole.arguments[place]
    if whole.operation is CHOOSE:
        condition, *sides = whole.arguments
        return graph.choice(condition, *(graph.apply(ops.item, side, place) for side in sides))
    return _total(graph, whole) if place == 0 else _natural(graph, whole)


def _total(graph: Graph, roll: Node) -> Value:
    operation, arguments = roll.operation, roll.arguments
    if operation in (only_total, with_total, pools.no_dice, pools.one_die):
        return arguments[-1]
    if operation is pools.added:
        return graph.sum(map(graph.total_of, arguments))
    if operation is pools.negated:
        return graph.apply(ops.subtract, 0, graph.total_of(arguments[0]))
    if operation is pools.better:
        direction, totals = arguments[0], [graph.total_of(each) for each in arguments[1:3]]
        is_higher = graph.apply(ops.above, direction, 0)
        return graph.choice(is_higher, graph.apply(ops.larger, *totals), graph.apply(ops.smaller, *totals))
    return NotImplemented


def _natural(graph: Graph, roll: Node) -> Value:
    operation, arguments = roll.operation, roll.arguments
    if _is_one_pool(roll):
        return graph.total_of(roll)
    if operation in (pools.no_dice, pools.named_dice):
        return None
    if operation in (with_total, pools.negated):
        return graph.natural_of(arguments[0])
    if operation is pools.added:
        with_dice = (term for term in arguments if graph.natural_of(term) is not None)
        first = next(with_dice, None)
        if first is None or _is_one_pool(first):
            return first and graph.natural_of(first)
    return NotImplemented


def _is_one_pool(roll: Value) -> bool:
    """Whether its natural result is sure to be its total."""
    if is_of(roll, pools.better):
        return all(map(_is_one_pool, roll.arguments[1:3]))
    if is_of(roll, CHOOSE):
        return all(is_of(side, pools.better, only_total, *_POOLS) and _is_one_pool(side) for side in roll.arguments[1:])
    return is_of(roll, only_total, *_POOLS)


_RULES: dict[Operation, Callable[..., Value]] = {
    **dict.fromkeys(_SUMS, _adding),
    **dict.fromkeys([ops.same, ops.not_same], _sameness),
    **dict.fromkeys([ops.total, ops.first, ops.count, ops.negation, ops.includes], _over_list),
    **dict.fromkeys([ops.chain, ops.listed, lists.all_rows], _joining),
    **dict.fromkeys([pools.named_dice, pools.sifted, pools.count_faces, pools.die_at, pools.largest_set], _on_dice),
    **dict.fromkeys([pools.together, pools.uncancelled], _on_all_dice),
    **dict.fromkeys([ops.larger, ops.smaller], _moving),
    ops.bounded: _bounded,
    ops.extreme: _extreme,
    ops.item: _item,
}
