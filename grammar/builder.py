"""Turns Lark's tree for one line into syntax nodes."""

from collections.abc import Callable
from dataclasses import replace
from fractions import Fraction
from typing import Any

from lark import Token

from . import expressions as e
from . import limits, lines
from .diagnostics import error
from .source import Source, Span
from .tokens import NOTATION

# Rules whose children are, in order, the fields of their node.
_DIRECT: dict[str, Callable[..., object]] = {
    "kind": lines.Kind,
    "handler": lines.Handler,
    "effect": lines.Effect,
    "preset": lines.Preset,
    "table": lines.Table,
    "note": lines.Note,
    "if_line": lines.If,
    "for_each": lines.ForEach,
    "band": lines.Band,
    "header": lines.Header,
    "bonus_type": lines.BonusType,
    "event": lines.Event,
    "setting": lines.Setting,
    "mark": lines.Detail,
    "require": lines.Require,
    "ask": lines.Ask,
    "adjust": lines.Adjust,
    "assign": lines.Assign,
    "apply": lines.Apply,
    "end": lines.End,
    "report": lines.Report,
    "expect": lines.Expect,
    "wait": lines.Wait,
    "measure": lines.Measure,
    "columns": lines.Columns,
    "closed_range": lines.Range,
    "word_type": lines.TypeName,
    "conditional": e.Conditional,
    "not_": e.Not,
    "result": e.State,
    "rounded": e.Rounded,
    "cap": e.Cap,
    "chosen": e.Chosen,
    "possessive": e.Possessive,
    "this": e.This,
    "every": e.Every,
    "local": e.Name,
}
Predicate = Callable[[Span, e.Expr], e.Expr]


class Builder:
    """Each method builds the grammar's rule of the same name from its span and its children."""

    def __init__(self, source: Source, template: Callable[[Span], e.Template]) -> None:
        self.source = source
        self.template = template

    def build(self, tree: Any, depth: int = 0) -> Any:
        if not hasattr(tree, "children"):
            return tree
        span = Span(self.source, tree.meta.start_pos, tree.meta.end_pos)
        rule = str(tree.data)
        if rule == "add":
            return self._sum(span, tree, depth)
        if depth > 2 * limits.NESTING:
            raise error("This line is nested too deeply.", span, "Give its parts names.")
        children = [self.build(child, depth + 1) for child in tree.children]
        if rule.endswith("_word") or rule in ("outcome", "direction", "sign", "side"):
            return " ".join(children)
        return (_DIRECT.get(rule) or getattr(self, rule))(span, *children)

    def _sum(self, span: Span, tree: Any, depth: int) -> e.Sum:
        """A long sum is one node, not a deep tree."""
        terms: list[tuple[int, e.Expr]] = []
        while getattr(tree, "data", None) == "add":
            tree, sign, term = tree.children
            terms.append((-1 if self.build(sign) == "-" else 1, self.build(term, depth + 1)))
        first = self.build(tree, depth + 1)
        terms.append(first.terms[0] if isinstance(first, e.Sum) and len(first.terms) == 1 else (1, first))
        return e.Sum(span, tuple(reversed(terms)))

    def several(self, _: Span, *items: object) -> tuple[object, ...]:
        return items

    def all(self, _: Span) -> None:
        return None

    def name(self, span: Span, token: Token) -> e.Name:
        if token.type == "TERM":
            return e.Name(span, str(token))
        if not token[1:-1].strip():
            raise error("There is nothing between these quotes.", span)
        return e.Name(span, token[1:-1].strip(), quoted=True)

    def text(self, span: Span, *_: object) -> e.Template:
        return self.template(Span(self.source, span.start + 1, span.end - 1))

    def worded(self, _: Span, line: lines.Line, text: e.Template) -> lines.Line:
        return replace(line, worded=text)

    def block(self, _: Span, head: lines.Line, inline: lines.Line | None) -> lines.Line:
        return replace(head, body=(inline,) if inline else ())

    def worded_block(self, span: Span, head: lines.Line, text: e.Template, inline: lines.Line | None) -> lines.Line:
        return self.block(span, replace(head, worded=text), inline)

    def quietly(self, _: Span, line: lines.Line) -> lines.Line:
        return replace(line, quiet=True)

    def replace(self, span: Span, line: lines.Line) -> lines.Edit:
        return lines.Edit(span.to(line.span), "replace", line)

    def remove(self, span: Span, line: lines.Line) -> lines.Edit:
        return lines.Edit(span, "remove", line)

    def change(self, span: Span, head: lines.Line, inline: lines.Line | None) -> lines.Edit:
        return lines.Edit(span.to(head.span), "change", self.block(span, head, inline))

    def more_kind(self, span: Span, name: e.Name) -> lines.Kind:
        return lines.Kind(span, name, None, reopens=True)

    def action(self, span: Span, word: str, name: e.Name, kind: e.Name | None, parent: e.Name | None) -> lines.Action:
        return lines.Action(span, name, kind, parent, public=word == "action")

    def story(self, span: Span, sort: Any, name: e.Name) -> lines.Story:
        return lines.Story(span, name, sort)

    def row_note(self, span: Span, sort: Any, name: e.Name | None, inline: lines.Line | None) -> lines.Line:
        return self.block(span, lines.Note(span, sort, name), inline)

    def otherwise(self, span: Span, condition: e.Expr | None) -> lines.If:
        return lines.If(span, condition, continues=True)

    def repeat_times(self, span: Span, times: e.Expr) -> lines.Repeat:
        return lines.Repeat(span, times, None, None)

    def repeat_until(self, span: Span, until: e.Expr, name: e.Name | None) -> lines.Repeat:
        return lines.Repeat(span, None, until, name)

    def roll(self, span: Span, total: Any, target: Any, name: Any, opponent: Any) -> lines.Roll:
        comparison, number = target or (None, None)
        return lines.Roll(span, total, comparison, number, name, opponent)

    def roll_on(self, span: Span, table: e.Name, name: e.Name | None) -> lines.Roll:
        return lines.Roll(span, None, None, None, name, None, table)

    def natural_band(self, span: Span, faces: lines.Range) -> lines.Band:
        return lines.Band(span, "natural", faces)

    def total_band(self, span: Span, totals: lines.Range) -> lines.Band:
        return lines.Band(span, "total", totals)

    def prose(self, span: Span, token: Token) -> lines.Prose:
        start = span.start + (2 if token[1:2].isspace() else 1)
        return lines.Prose(span, self.template(Span(self.source, start, span.end)))

    def unit_length(self, span: Span, unit: Token, length: lines.Duration) -> lines.UnitLength:
        return lines.UnitLength(span, str(unit), length)

    def scale(self, span: Span, name: e.Name, values: tuple[e.Name, ...] | None) -> lines.Scale:
        return lines.Scale(span, name, values or ())

    def reference(self, span: Span, first: e.Name, second: e.Name | None) -> lines.Reference:
        return lines.Reference(span, second, first) if second else lines.Reference(span, first)

    def field(self, span: Span, term: lines.Reference, type_name: lines.TypeName, default: Any) -> lines.Field:
        return lines.Field(span, term.name, type_name, default, term.owner)

    def value(self, span: Span, term: lines.Reference, parameters: Any, value: e.Expr | None = None) -> lines.Value:
        return lines.Value(span, term.name, parameters or (), value, owner=term.owner)

    def dice_value(self, span: Span, value: lines.Value) -> lines.Value:
        return replace(value, span=span, dice=True)

    def parameter(self, _: Span, name: e.Name, type_name: lines.TypeName | None) -> lines.Parameter:
        return lines.Parameter(name, type_name)

    def singular(self, span: Span, name: e.Name) -> lines.Detail:
        return lines.Detail(span, "singular", (e.Template(name.span, (name.text,)),))

    def short_for(self, span: Span, name: e.Name) -> lines.Detail:
        return replace(self.singular(span, name), word="short for")

    def wording(self, span: Span, text: e.Template) -> lines.Detail:
        return lines.Detail(span, "worded", (text,))

    def means(self, span: Span, if_yes: e.Template, if_no: e.Template | None) -> lines.Detail:
        return lines.Detail(span, "means", (if_yes, if_no) if if_no else (if_yes,))

    def modifier(self, span: Span, amount: e.Expr, targets: Any, type_name: Any, condition: Any) -> lines.Modifier:
        return lines.Modifier(span, amount, targets or (), type_name, condition)

    def warn(self, span: Span, message: e.Template, condition: e.Expr) -> lines.Require:
        return lines.Require(span, e.Not(condition.span, condition), message, mild=True)

    def clear(self, span: Span, place: e.Expr) -> lines.Assign:
        return lines.Assign(span, place, None)

    def once(self, span: Span, per: Token | lines.Duration | e.Name) -> lines.Once:
        return lines.Once(span, self.period(span, None, per) if isinstance(per, Token) else per)

    def once_gained(self, span: Span, name: e.Name) -> lines.Once:
        return lines.Once(span, name, gained=True)

    def takes(self, span: Span, time: lines.Duration | e.Name) -> lines.Takes:
        if isinstance(time, e.Name):
            return lines.Takes(span, self.text(time.span) if time.quoted else e.Template(time.span, (time.text,)))
        return lines.Takes(span, time)

    def do(self, span: Span, mode: Any, action: e.Name, who: e.Expr | None, settings: Any) -> lines.Do:
        return lines.Do(span, mode, action, who, settings or ())

    def say(self, span: Span, text: e.Template | None = None) -> lines.Say:
        return lines.Say(span, text)

    def given(self, span: Span, name: e.Name, kind: e.Name, settings: Any) -> lines.Given:
        return lines.Given(span, name, None, kind, settings or ())

    def given_many(self, span: Span, name: e.Name, count: e.Expr | None, kind: e.Name, settings: Any) -> lines.Given:
        if count is None:
            raise error("Say how many there are.", span, f"For example: given {name.text} are 5 {kind.text}")
        return lines.Given(span, name, count, kind, settings or ())

    def vary(self, span: Span, name: e.Name, values: tuple[e.Expr, ...] | None) -> lines.Vary:
        return lines.Vary(span, name, values or ())

    def vary_range(
        self, span: Span, name: e.Name, low: e.Constant, high: e.Constant, by: e.Constant | None
    ) -> lines.Vary:
        first, last, step = self._whole((low, high, by or e.Constant(span, 1)))
        if not step or not 0 <= (last - first) // step < limits.SWEEP:
            raise error(f"A sweep runs upwards, through at most {limits.SWEEP} values.", span)
        return lines.Vary(span, name, tuple(e.Constant(span, value) for value in range(first, last + 1, step)))

    def chart(self, span: Span, name: e.Name, settings: Any) -> lines.Chart:
        return lines.Chart(span, name, settings or ())

    def dice_show(self, span: Span, faces: tuple[e.Constant, ...]) -> lines.DiceShow:
        return lines.DiceShow(span, self._whole(faces))

    def duration(self, span: Span, amount: e.Expr, unit: Token) -> lines.Duration:
        return lines.Duration(span, amount, str(unit))

    def period(self, span: Span, amount: e.Expr | None, unit: Token) -> lines.Duration:
        return self.duration(span, amount or e.Constant(span, 1), unit)

    def number_type(self, span: Span, low: e.Expr | None, high: e.Expr | None) -> lines.TypeName:
        return lines.TypeName(span, "number", low=low, high=high)

    def flag_type(self, span: Span) -> lines.TypeName:
        return lines.TypeName(span, "flag")

    def pool_type(self, span: Span, cap: e.Expr) -> lines.TypeName:
        return lines.TypeName(span, "pool", high=cap)

    def list_type(self, span: Span, kind: e.Name) -> lines.TypeName:
        return lines.TypeName(span, "list", (kind,))

    def choice_type(self, span: Span, names: tuple[e.Name, ...]) -> lines.TypeName:
        return lines.TypeName(span, "choice", names)

    def named_type(self, span: Span, name: e.Name) -> lines.TypeName:
        return lines.TypeName(span, "named", (name,))

    def optional_type(self, span: Span, inner: lines.TypeName) -> lines.TypeName:
        return replace(inner, span=span, optional=True)

    def range(self, span: Span, bound: e.Expr, side: str | None) -> lines.Range:
        return lines.Range(span, None if side == "or less" else bound, None if side == "or more" else bound)

    def table_row(self, span: Span, key: lines.Range, cells: tuple[e.Expr | None, ...] | None) -> lines.Row:
        return lines.Row(span, key, cells or ())

    def last_case(self, _: Span, value: e.Expr) -> e.Expr:
        return value

    def filter(self, span: Span, group: e.Expr, condition: e.Expr) -> e.Expr:
        if isinstance(group, e.Aggregate):
            return replace(group, span=span, group=e.Filter(group.group.span.to(span), group.group, condition))
        return e.Filter(span, group, condition)

    def either(self, span: Span, *operands: e.Expr) -> e.Logic:
        return e.Logic(span, "or", operands)

    def both(self, span: Span, *operands: e.Expr) -> e.Logic:
        return e.Logic(span, "and", operands)

    def holds(self, span: Span, subject: e.Expr, predicate: Predicate) -> e.Expr:
        return predicate(span, subject)

    def holds_not(self, span: Span, subject: e.Expr, predicate: Predicate) -> e.Expr:
        return e.Not(span, predicate(span, subject))

    def compared(self, _: Span, order: Any, right: e.Expr) -> Predicate:
        return lambda span, left: e.Compare(span, order or "is", left, right)

    def between(self, _: Span, low: e.Expr, high: e.Expr) -> Predicate:
        return lambda span, value: e.Between(span, value, low, high)

    def is_a(self, _: Span, kind: e.Name) -> Predicate:
        return lambda span, subject: e.IsA(span, subject, kind)

    def state(self, _: Span, state: Any) -> Predicate:
        return lambda span, subject: e.State(span, subject, state)

    def includes(self, span: Span, group: e.Expr, member: e.Expr) -> e.Expr:
        return e.Compare(span, "includes", group, member)

    def has(self, span: Span, member: e.Expr, name: e.Name) -> e.Expr:
        return e.Compare(span, "has", member, name)

    def has_no(self, span: Span, member: e.Expr, name: e.Name) -> e.Expr:
        return e.Not(span, self.has(span, member, name))

    def arithmetic(self, span: Span, left: e.Expr, operator: Any, right: e.Expr) -> e.Expr:
        return e.Arithmetic(span, operator, left, right)

    def signed(self, span: Span, sign: str, value: e.Expr) -> e.Expr:
        if isinstance(value, e.Constant) and type(value.value) is int:
            return e.Constant(span, -value.value if sign == "-" else value.value)
        return e.Sum(span, ((-1, value),)) if sign == "-" else value

    def negative(self, span: Span, value: e.Expr) -> e.Expr:
        return self.signed(span, "-", value)

    def count(self, span: Span, group: e.Expr) -> e.Expr:
        return e.Aggregate(span, "number", None, group)

    def row_total(self, span: Span, row: e.Expr) -> e.Expr:
        return e.Aggregate(span, "total", None, row)

    def aggregate(self, span: Span, operator: Any, value: e.Expr | None, group: e.Expr) -> e.Expr:
        return e.Aggregate(span, operator, value, group)

    def lookup(self, span: Span, subject: e.Expr, *keys: e.Expr) -> e.Expr:
        return e.Lookup(span, subject, keys)

    def brackets(self, span: Span, inner: e.Expr) -> e.Expr:
        return replace(inner, span=span)

    def nobody(self, span: Span) -> e.Expr:
        return e.Constant(span, None)

    def truth(self, span: Span, word: Token) -> e.Expr:
        return e.Constant(span, word == "yes")

    def number(self, span: Span, digits: str) -> e.Constant:
        if len(digits) > limits.DIGITS:
            raise error(f"This number has more than {limits.DIGITS} digits.", span)
        value = Fraction(digits)
        return e.Constant(span, value.numerator if value.denominator == 1 else value)

    def face_test(self, _: Span, face: e.Expr, side: Any) -> e.FaceTest:
        return e.FaceTest(face, side)

    def rerolling(self, span: Span, dice: e.Expr, test: e.FaceTest) -> e.Expr:
        return self._option(span, dice, "rerolling", "reroll", test)

    def exploding(self, span: Span, dice: e.Expr, word: str) -> e.Expr:
        return self._option(span, dice, word, "explode", word)

    def treating(self, span: Span, dice: e.Expr, test: e.FaceTest, value: e.Expr) -> e.Expr:
        return self._option(span, dice, "treating", "treat", (test, value))

    def keeping(self, span: Span, dice: e.Expr, end: str, count: e.Expr | None) -> e.Expr:
        return self._option(span, dice, "keeping", "keep", (end, count or e.Constant(span, 1)))

    def counting(self, span: Span, dice: e.Expr, test: e.FaceTest) -> e.Expr:
        if isinstance(dice, e.Name):
            return e.Counted(span, dice, test)
        return self._option(span, dice, "counting", "counting", test)

    def _option(self, span: Span, dice: e.Expr, word: str, option: str, value: object) -> e.Expr:
        if not isinstance(dice, e.Dice):
            raise error(f'"{word}" must follow dice.', dice.span, "Write the dice just before it, such as 4d6.")
        if getattr(dice, option):
            raise error(f'These dice already say how they are "{word}".', span, "Say it once.")
        return replace(dice, span=span, **{option: value})

    def notation(self, span: Span, token: Token) -> e.Dice:
        parts = NOTATION.fullmatch(token)
        assert parts
        if parts["rolled"]:
            keep = ("highest", self.number(span, parts["best"]))
            return e.Dice(
                span, self.number(span, parts["rolled"]), e.Constant(span, 10), None, "compounding", None, keep
            )
        sides = parts["sides"].lower()
        faces = (-1, 0, 1) if sides == "f" else self.number(span, "100" if sides == "%" else sides)
        dice = e.Dice(span, self.number(span, parts["count"] or "1"), faces)
        if parts["explode"]:
            dice.explode = "exploding" if parts["explode"] == "!" else "compounding"
        if parts["end"] is not None:
            dice.keep = (
                "lowest" if parts["end"].lower() == "l" else "highest",
                self.number(span, parts["kept"] or "1"),
            )
        return dice

    def counted_notation(self, span: Span, count: e.Expr, token: Token) -> e.Dice:
        if token[0].isdigit():
            raise error("These dice are counted twice.", span, "Write (Level)d6, or (Level) * 2d6.")
        return replace(self.notation(span, token), count=count)

    def sided_dice(self, span: Span, count: e.Expr | None, faces: e.Expr | tuple[e.Constant, ...]) -> e.Dice:
        return e.Dice(span, count or e.Constant(span, 1), self._whole(faces) if isinstance(faces, tuple) else faces)

    def _whole(self, faces: tuple[e.Constant, ...]) -> tuple[int, ...]:
        whole: list[int] = []
        for face in faces:
            value = getattr(face, "value", None)
            if not isinstance(value, int):
                raise error("This must be a whole number.", face.span)
            whole.append(value)
        return tuple(whole)
