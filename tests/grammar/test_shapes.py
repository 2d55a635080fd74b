"""Following the tables gives what Lark's own parser does, for sound lines and for spoilt ones."""

from contextlib import suppress
from random import Random

import pytest
from agreement.choosing import case_of
from helpers import CASES
from lark import Lark, Token, Tree, UnexpectedToken
from retinue.grammar import Source, parser, tables
from retinue.grammar.outline import parse_tree
from retinue.grammar.shapes import TERMINALS, Shape, Stuck, shape_of
from retinue.rulesets import FOLDER

SPELLINGS = {terminal: text for text, terminal in TERMINALS.items()}


@pytest.fixture(scope="module")
def lark():
    grammar = tables.GRAMMAR.read_text(encoding="utf-8")
    return Lark(grammar, parser="lalr", lexer="basic", start=tables.STARTS, propagate_positions=True)


def as_part(child):
    if not isinstance(child, Tree):
        return child and child.start_pos
    parts = [as_part(each) for each in child.children]
    if child.data == "add" and getattr(parts[0], "rule", "") == "add":
        parts[:1] = parts[0].parts
    return Shape(child.data, child.meta.start_pos, child.meta.end_pos, tuple(parts))


def by_lark(lark, terminals, start):
    reading, position = lark.parse_interactive("", start), 0
    with suppress(UnexpectedToken):
        for terminal in terminals:
            reading.feed_token(Token(terminal, terminal, position, 1, 1, 1, 1, position))
            position += 1
        return as_part(reading.feed_eof())
    return Stuck(position, {SPELLINGS.get(terminal, terminal) for terminal in reading.accepts()})


def test_every_line_has_the_shape_that_lark_gives_it(lark, monkeypatch):
    runs = {}
    monkeypatch.setattr(parser, "shape_of", lambda *run: runs.setdefault(run, shape_of(*run)))
    texts = [path.read_text(encoding="utf-8") for folder in (FOLDER, CASES) for path in sorted(folder.rglob("*.rules"))]
    for text in [*texts, *(case.rules + case.scenario for case in map(case_of, range(100)))]:
        parse_tree(Source("test", text))
    assert len(runs) > 1000
    for run, shape in runs.items():
        assert shape == by_lark(lark, *run), run
    random = Random(0)
    for terminals, start in random.sample(list(runs), 300):
        place = random.randrange(len(terminals))
        spoilt = (*terminals[:place], random.choice(terminals), *terminals[place + random.randrange(3) :])
        assert shape_of(spoilt, start) == by_lark(lark, spoilt, start), spoilt
