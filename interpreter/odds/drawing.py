"""The odds of drawing from a bag, without putting back."""

from collections import Counter
from math import comb

from ..model import Bag
from .budget import Budget, multiplying
from .chances import Weighted


def hands(bag: Bag, count: int, budget: Budget) -> Weighted[Bag]:
    """Each name is taken in turn, asking how many of it are drawn."""
    budget.spend(len(bag) / 10)
    total = comb(len(bag), count)
    so_far: dict[tuple[str, ...], int] = {(): 1}
    later = len(bag)
    for name, copies in Counter(bag).items():
        later -= copies
        grown: dict[tuple[str, ...], int] = {}
        for hand, weight in so_far.items():
            wanted = count - len(hand)
            choices = range(max(0, wanted - later), min(wanted, copies) + 1)
            budget.spend(0.5 + len(choices) * (0.5 + count / 40 + multiplying(total.bit_length(), total.bit_length())))
            for taken in choices:
                grown[hand + (name,) * taken] = weight * comb(copies, taken)
        so_far = grown
        budget.hold(len(so_far) * (120 + 8 * count + total.bit_length() / 8))
    return {Bag(hand): weight for hand, weight in so_far.items()}, total
