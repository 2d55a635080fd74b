"""Prints rules as handouts. Everything on the page is made from the checked rules that are played."""

from typing import TYPE_CHECKING

from ..interpreter.on_demand import on_demand
from .service import DocgenPrinter

if TYPE_CHECKING:
    from .printing import DOCUMENTS, FORMATS, Style, log_markdown, render, write, write_file
else:
    __getattr__ = on_demand(
        __name__, {".printing": ["DOCUMENTS", "FORMATS", "Style", "log_markdown", "render", "write", "write_file"]}
    )

__all__ = ["DOCUMENTS", "FORMATS", "DocgenPrinter", "Style", "log_markdown", "render", "write", "write_file"]
