"""Has Lark make the parser's tables, and keeps them as plain data.

Importing Lark and restoring its parser takes longer than reading most rules, so shapes.py follows the tables itself.
The package's build runs this file on its own, so it imports nothing from Retinue.
"""

import pickle
import zlib
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple, cast

if TYPE_CHECKING:
    from lark import Lark
    from lark.grammar import Rule, Terminal
    from lark.parsers.lalr_analysis import IntParseTable

GRAMMAR = Path(__file__).with_name("rules.lark")
STARTS = ["line", "row", "case", "expr"]
END = "$END"

# One production of the grammar:
# - the rule that it is of, and how many symbols it has
# - the name of the phrase that it makes, or "" if its parts go straight into the phrase around it
# - whether a lone part stands in for that phrase
# - the place of each symbol that is kept as a part, with None for an optional one that it lacks
Production = tuple[str, int, str, bool, tuple[int | None, ...]]


class Tables(NamedTuple):
    """`moves` has, for each state and symbol, the state to go to or the production that is complete.

    `starts` has the first state for each of `STARTS`, and `terminals` the name of each keyword and sign.
    """

    moves: dict[int, dict[str, int | Production]]
    starts: dict[str, int]
    terminals: dict[str, str]


def file_name() -> str:
    """Tables fit only the grammar and the code that made them, so their name depends on both."""
    recipe = GRAMMAR.read_bytes() + Path(__file__).read_bytes()
    return f"rules-{zlib.crc32(recipe):08x}.tables"


def make_parser(cache: Path | None = None) -> "Lark":
    from lark import Lark

    grammar = GRAMMAR.read_text(encoding="utf-8")
    return Lark(grammar, parser="lalr", lexer="basic", start=STARTS, cache=str(cache) if cache else False)


def make_tables(cache: Path | None = None) -> Tables:
    lark = make_parser(cache)
    reading = lark.parse_interactive("", STARTS[0])  # pyright: ignore[reportUnknownMemberType]
    table = cast("IntParseTable", reading.parser_state.parse_conf.parse_table)  # pyright: ignore[reportUnknownMemberType]
    states = cast("dict[int, dict[str, tuple[object, int | Rule]]]", table.states)
    productions = {rule: _production(rule) for rule in lark.rules}
    moves: dict[int, dict[str, int | Production]] = {}
    for number, actions in states.items():
        targets = {str(symbol): target for symbol, (_, target) in actions.items()}
        moves[number] = {symbol: to if isinstance(to, int) else productions[to] for symbol, to in targets.items()}
    # The end of a line is then taken like any other word.
    for end in table.end_states.values():
        moves[end][END] = end
    return Tables(moves, table.start_states, {each.pattern.value: str(each.name) for each in lark.terminals})


def _production(rule: "Rule") -> Production:
    options, origin = rule.options, str(rule.origin.name)
    symbols = enumerate(rule.expansion)
    kept: list[int | None] = []
    for is_lacking in options.empty_indices or [False] * len(rule.expansion):
        if is_lacking:
            kept.append(None)
            continue
        place, symbol = next(symbols)
        if options.keep_all_tokens or not (symbol.is_term and cast("Terminal", symbol).filter_out):
            kept.append(place)
    phrase = "" if origin.startswith("_") else str(rule.alias or options.template_source or origin)
    return origin, len(rule.expansion), phrase, options.expand1 and not rule.alias, tuple(kept)


def save_tables(folder: Path) -> None:
    for outdated in folder.glob("*.tables"):
        outdated.unlink()
    (folder / file_name()).write_bytes(pickle.dumps(tuple(make_tables()), protocol=5))


def load_tables(path: Path) -> Tables:
    return Tables(*pickle.loads(path.read_bytes()))
