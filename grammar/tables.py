"""Makes the parser's tables. The package's build runs this file on its own, so it imports nothing from Retinue."""

import zlib
from pathlib import Path

import lark

GRAMMAR = Path(__file__).with_name("rules.lark")
STARTS = ["line", "row", "case", "expr"]
# Typed dice need only a third of the grammar, so that third has tables of its own, which are quicker to load.
PARTS = {"rules": STARTS, "dice": ["expr"]}


def file_name(part: str) -> str:
    """Tables fit only the grammar, the options and the Lark that made them, so their name depends on all three."""
    recipe = GRAMMAR.read_bytes() + Path(__file__).read_bytes()
    return f"{part}-{zlib.crc32(recipe):08x}-{lark.__version__}.tables"


def make_parser(part: str = "rules", cache: Path | None = None) -> lark.Lark:
    grammar = GRAMMAR.read_text(encoding="utf-8")
    cache_file = str(cache) if cache else False
    starts = PARTS[part]
    return lark.Lark(grammar, parser="lalr", lexer="basic", start=starts, propagate_positions=True, cache=cache_file)


def save_tables(folder: Path) -> None:
    for outdated in folder.glob("*.tables"):
        outdated.unlink()
    for part in PARTS:
        with (folder / file_name(part)).open("wb") as file:
            make_parser(part).save(file)  # pyright: ignore[reportUnknownMemberType]


def load_tables(path: Path) -> lark.Lark:
    with path.open("rb") as file:
        return lark.Lark.load(file)  # pyright: ignore[reportUnknownMemberType]
