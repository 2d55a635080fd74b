"""The builders are called by name, which Pyright cannot follow, so their nodes are held to their annotations here."""

import dataclasses
import types
import typing
from functools import cache
from random import Random

from fuzzing import derived
from retinue.grammar import Source, Span, expressions, lines, tables
from retinue.grammar.line_builder import LineBuilder
from retinue.grammar.reader import parse

# Chance seldom gets this deep into the grammar.
FORMULAS = [
    "this Hero's Table[1] + cap of HP - chosen Skill * 2 rounded up",
    "total HP among every Hero whose HP is from 1 to 2 and not Foe is a Hero or Foe is given",
    "4d6 rerolling 1 exploding treating 1 as 2 keeping lowest counting 3 or more if Roll counting 6 is 1",
    "highest of (d4, d6) + 2nd lowest die of Red + largest set in Red + twice the dice of Blow",
    "4d6 rerolling duplicates of all but 2 repeatedly",
    "2 Torch and 1d4 Ration",
]
hints_of = cache(typing.get_type_hints)


def fits(value, annotation, seen):
    origin, arguments = typing.get_origin(annotation), typing.get_args(annotation)
    if origin in (types.UnionType, typing.Union):
        return any(fits(value, each, seen) for each in arguments)
    if origin is typing.Literal:
        return value in arguments
    if origin is tuple:
        if type(value) is not tuple:
            return False
        wanted = [arguments[0]] * len(value) if arguments[-1] is ... else arguments
        return len(value) == len(wanted) and all(fits(*pair, seen) for pair in zip(value, wanted, strict=True))
    if not isinstance(value, annotation):
        return False
    if dataclasses.is_dataclass(value) and not isinstance(value, Span | Source):
        seen.add(type(value))
        for field in dataclasses.fields(value):
            assert fits(getattr(value, field.name), hints_of(type(value))[field.name], seen), (value.__dict__, field)
    return True


def test_every_rule_of_the_grammar_has_a_builder():
    builder = LineBuilder(Source("", ""))
    for rule in tables.make_parser().rules:
        name = str(rule.alias or rule.origin.name)
        is_inlined = name.startswith("_") or (rule.options.expand1 and not rule.alias and len(rule.expansion) == 1)
        holds_one_part = rule.options.expand1 and not rule.alias and name in ("amount", "dice_count", "integer")
        assert is_inlined or holds_one_part or builder.is_wording(name) or builder.builder_of(name)


def test_every_node_is_what_its_annotations_say():
    random, seen = Random(1), set()
    texts = [derived(random, "line") for _ in range(6000)]
    texts += [f"table Sizes:\n  {derived(random, 'row')}" for _ in range(300)]
    texts += [f"Size is {formula}" for formula in FORMULAS]
    for text in texts:
        for line in parse("", text).lines:
            assert fits(line, lines.Line, seen), text
    assert seen >= {*typing.get_args(lines.Line), *typing.get_args(expressions.Expr)}
