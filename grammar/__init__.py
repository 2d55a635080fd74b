"""The rule language's form: syntax nodes with their spans, and diagnostics.

    text -> words (tokens.py) -> lossless tree (outline.py, parser.py) -> syntax nodes (reader.py and the builders)

None of those is imported here, so that a command whose rules are cached does not load them.
"""

from . import limits
from .cache import cache_folder
from .diagnostics import Diagnostic, Mend, RetinueError, error, in_order, nearest, suggest
from .records import node, record
from .source import CONTROLS, Source, Span, fold, printable

__all__ = [
    "CONTROLS",
    "Diagnostic",
    "Mend",
    "RetinueError",
    "Source",
    "Span",
    "cache_folder",
    "error",
    "fold",
    "in_order",
    "limits",
    "nearest",
    "node",
    "printable",
    "record",
    "suggest",
]
