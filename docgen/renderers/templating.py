"""Fills in the templates. Every value is escaped for its format, so users' text stays text."""

import json
import math
import re
from collections.abc import Callable, Sequence
from functools import cache, lru_cache
from pathlib import Path

from jinja2 import (
    Environment,
    FileSystemBytecodeCache,
    FileSystemLoader,
    StrictUndefined,
    TemplateError,
    TemplateSyntaxError,
    Undefined,
)
from jinja2.sandbox import SandboxedEnvironment
from markupsafe import Markup

from ...grammar import cache_folder, error, printable
from ..model import Block, Span, Table, Text, lines_of, plain
from ..splitting import narrowest
from .homebrewery import in_columns

TEMPLATES = Path(__file__).parent.with_name("templates")
Macro = Callable[[Block], Markup]
_MOST_BLOCKS_KEPT = 5_000
_MARKDOWN = re.compile(r"[\\`*_\[\]<{}$|#~^@]|&(?=[#\w])|(?<=:):|:(?=[^\s*])|(?<=www)\.")
_STARTS_A_BLOCK = re.compile(r"^(?=[-+=:>])(?!\+\S)|^\d+(?=[.)](?: |$))")


def _on_one_line(value: object) -> str:
    """A tab has no width in Typst, and a PDF may hold a word joiner but not a byte order mark."""
    return printable(str(value)).replace("\n", " ").replace("\t", " ").replace("\ufeff", "\u2060")


def _typst(value: object) -> str:
    if value is None or isinstance(value, int | float):
        return "none" if value is None else json.dumps(value)
    return '"' + _on_one_line(value).replace("\\", "\\\\").replace('"', '\\"') + '"'


def _markdown(value: object) -> str:
    return _MARKDOWN.sub(r"\\\g<0>", _on_one_line(value))


# Jinja itself escapes for HTML whatever is not yet Markup.
_ESCAPES: dict[str, Callable[[object], str]] = {
    "typ": lambda value: Markup(_typst(value)),
    "md": lambda value: Markup(_markdown(value)),
    "html": lambda value: printable(str(value)),
    "svg": lambda value: printable(str(value)),
}


def _runs(text: Text) -> list[tuple[str, Span, str]]:
    """Spans of one style joined, each between its outer spaces, as Markdown's emphasis cannot hold those."""
    joined: list[Span] = []
    for span in text:
        if joined and joined[-1][1:] == span[1:]:
            joined[-1] = span._replace(text=joined[-1].text + span.text)
        else:
            joined.append(span)
    return [_between_spaces(span) for span in joined]


def _between_spaces(span: Span) -> tuple[str, Span, str]:
    inner = span.text.strip()
    before, _, after = span.text.partition(inner) if inner else (span.text, "", "")
    return before, span._replace(text=inner), after


def _block_name(block: Block) -> str:
    return type(block).__name__.lower()


def _as_paragraph(markdown: str) -> Markup:
    """Escapes whatever at its start would make it a list, a heading or a quotation."""
    return Markup(_STARTS_A_BLOCK.sub(r"\g<0>\\", markdown.strip(), count=1))


def _unlinked(text: Text) -> Text:
    return tuple(span._replace(link="") for span in text)


def _quoted(text: str) -> Markup:
    """A YAML string that can end neither a code fence nor a script."""
    return Markup(json.dumps(printable(text), ensure_ascii=False).replace("<", "\\u003c").replace("`", "\\u0060"))


def _letters(*blocks: Block) -> int:
    """How much room blocks take, counting what is left empty at the end of each line."""
    return sum(len(plain(line)) + 40 for line in lines_of(blocks))


def _type_size(blocks: Sequence[Block], room: float, least: float, most: float) -> float:
    """A guess at the points that fill `room`, in letters of one point, for HTML cannot measure its text."""
    return round(max(least, min(most, math.sqrt(room / (_letters(*blocks) + 60 * len(blocks) + 1)))), 1)


def _widest(table: Table) -> list[int]:
    """The most letters in a cell of each column, or in its heading."""
    rows = [table.header, *([plain(cell) for cell in row] for row in table.rows)]
    return [max((len(row[at]) for row in rows if row), default=0) for at in range(len(table.align))]


def _each(blocks: Sequence[Block], macro: Macro, *_: object) -> Markup:
    return Markup("".join(f"{macro(block)}\n" for block in blocks))


def _each_reused(blocks: Sequence[Block], macro: Macro, anchors: set[str], layout: str) -> Markup:
    """From one preview to the next, nearly every block is the same. The macro may depend only on what is given."""
    made = _blocks_made(frozenset(anchors), layout)
    if len(made) > _MOST_BLOCKS_KEPT:
        made.clear()
    return _each(blocks, lambda block: made.get(block) or made.setdefault(block, macro(block)))


@lru_cache(maxsize=4)
def _blocks_made(anchors: frozenset[str], layout: str) -> dict[Block, Markup]:
    return {}


@cache
def _environment(syntax: str, folder: Path | None) -> Environment:
    escape = _ESCAPES[syntax]

    def finalize(value: object) -> object:
        return value if isinstance(value, (Markup, Undefined)) else escape(value)

    caches = cache_folder()
    # The sandbox is slow, and only a user's templates need it. Code that is compiled for it is cached apart.
    sort = SandboxedEnvironment if folder else Environment
    pattern = f"template-{sort.__name__}-{syntax}-%s.cache"
    environment = sort(
        loader=FileSystemLoader([folder, TEMPLATES] if folder else TEMPLATES, encoding="utf-8-sig"),
        undefined=StrictUndefined,
        autoescape=True,
        finalize=finalize,
        trim_blocks=True,
        lstrip_blocks=True,
        bytecode_cache=FileSystemBytecodeCache(str(caches), pattern) if caches else None,
    )
    filters: dict[str, Callable[..., object]] = {
        "block_name": _block_name,
        # A user's macro may depend on anything.
        "each": _each if folder else _each_reused,
        "plain": plain,
        "in_columns": in_columns,
        "runs": _runs,
        "as_paragraph": _as_paragraph,
        "unlinked": _unlinked,
        "letters": _letters,
        "type_size": _type_size,
        "quoted": _quoted,
        "widest": _widest,
        "narrowest": narrowest,
    }
    environment.filters.update(filters)  # pyright: ignore[reportUnknownMemberType]
    return environment


def fill(template: str, folder: Path | None, **values: object) -> str:
    """A template of the same name in `folder` takes the place of the bundled one."""
    if folder and not folder.is_dir():
        raise error(f'There is no folder of templates "{folder}".')
    try:
        return _environment(template.rpartition(".")[2], folder).get_template(template).render(values)
    except TemplateSyntaxError as mistake:
        raise error(f"{mistake.filename}:{mistake.lineno}: This template cannot be read: {mistake.message}.") from None
    except (TemplateError, TypeError, ValueError, ArithmeticError, RecursionError) as mistake:
        if not folder:
            raise
        raise error(f'A template in "{folder}" failed: {mistake}.') from None
