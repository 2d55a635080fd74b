"""How long an exact answer may take before an estimate is given instead."""

from time import perf_counter


class TooLarge(Exception):
    """The exact answer would not be ready in time."""


class Budget:
    def __init__(self, seconds: float) -> None:
        self.deadline = perf_counter() + seconds

    def check(self, about_to_take: float = 0) -> None:
        if perf_counter() + about_to_take > self.deadline:
            raise TooLarge

    def is_spent(self) -> bool:
        return perf_counter() > self.deadline

    def share(self, part: float) -> "Budget":
        return Budget((self.deadline - perf_counter()) * part)
