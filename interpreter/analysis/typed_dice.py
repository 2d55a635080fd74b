"""Checks dice and arithmetic that stand alone, as typed in a command or a game file."""

from ...grammar import RetinueError, Span
from ...grammar.expression_builder import parse_expression
from ..model import NUMBER, Ruleset
from ..model import nodes as m
from .context import Context
from .evaluator import Evaluator
from .formulas import new_scope
from .wanted import typed


def check_dice(span: Span, evaluator: Evaluator) -> m.Formula:
    """Raises RetinueError."""
    context = Context(Ruleset(""), {}, evaluator)
    checked = typed(new_scope(context), parse_expression(span), NUMBER)
    if context.problems:
        raise RetinueError(*context.problems)
    return checked
