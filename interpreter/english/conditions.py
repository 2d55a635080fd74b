"""Conditions as phrases. A negation is carried inwards, so that it never doubles and its reach is never in doubt."""

from dataclasses import replace
from typing import Protocol, assert_never

from ..model import Definition, Entry
from ..model import nodes as m
from . import phrases as p
from .phrases import Phrase
from .quiet import is_modified
from .sorts import is_a_bag, is_a_source, is_member, is_the_game, kind_of, topic_of
from .words import is_adjective, is_plural

_OPPOSITES = {"above": "at most", "below": "at least", "at least": "below", "at most": "above"}
_OF_A_COUNT = {"above": "more than", "below": "fewer than", "is": "exactly"}


class Nouns(Protocol):
    """What a condition needs of a voice: words for the things that it is about."""

    def known(self, formula: m.Formula) -> object: ...

    def value(self, formula: m.Formula) -> Phrase: ...

    def compared(self, formula: m.Formula) -> Phrase: ...

    def name(self, formula: m.Formula) -> Phrase: ...

    def who(self, formula: m.Formula) -> Phrase: ...

    def members(self, formula: m.Formula) -> Phrase: ...

    def text(self, template: m.Template) -> p.Quote: ...

    def meaning(self, definition: Definition, holds: bool) -> p.Quote | None: ...

    def worded(self, formula: m.Formula) -> p.Quote | None: ...


def condition(voice: Nouns, formula: m.Formula, holds: bool) -> Phrase:
    """A statement that is true just when the formula's value is `holds`."""
    match formula:
        case m.Not():
            return condition(voice, formula.condition, not holds)
        case m.Logic():
            conjunction = "and" if (formula.operator == "and") == holds else "or"
            return _sharing_subject(p.logic(conjunction, (condition(voice, each, holds) for each in formula.operands)))
        case m.Compare():
            return _comparison(voice, formula, holds)
        case m.Between():
            low, high = p.inside(voice.value(formula.low)), p.inside(voice.value(formula.high))
            return _value_is(voice, formula.value, p.words("from", low, "to", high), holds)
        case m.State():
            return _state(voice, formula, holds)
        case m.Filled():
            return _filled(voice, formula.cell, holds)
        case m.OfKind():
            return _member_is(voice, formula.subject, p.Indefinite(p.term(formula.kind)), holds)
        case m.Under():
            return _quality(voice, formula.owner, formula.effect, holds)
        case m.Read() if quote := voice.worded(formula):
            return _as_stated(quote, holds)
        case m.Read() if is_the_game(formula.owner) and not formula.arguments:
            applies = p.Clause(p.term(formula.entry), "apply", negated=not holds)
            return voice.meaning(formula.entry, holds) or applies
        case m.Read() if formula.owner and not formula.arguments:
            return _quality(voice, formula.owner, formula.entry, holds)
        case m.Read() | m.Local():
            return voice.meaning(formula.entry, holds) or p.Clause(voice.name(formula), "apply", negated=not holds)
        case m.Template():
            return _as_stated(voice.text(formula), holds)
        case m.Constant():
            return "always" if formula.value is holds else "never"
        case (
            m.Actor() | m.Cap() | m.Everyone() | m.Group() | m.Cell() | m.Rank() | m.Stepped() | m.Picked()
            | m.Unrolled() | m.Sum() | m.Arithmetic() | m.Rounded() | m.Conditional() | m.Filter() | m.Aggregate()
            | m.Dice() | m.Counted() | m.Mention() | m.TheGame() | m.Acting() | m.Copies() | m.Occurrences()
            | m.Sorted() | m.TableRolls() | m.Column() | m.Extreme() | m.Sifted() | m.ScaleDie() | m.Mixed()
            | m.Totals() | m.Faces() | m.Without() | m.DieOf() | m.LargestSet() | m.Doubled() | m.Unique()
        ):  # fmt: skip
            return _value_is(voice, formula, p.Amount(holds), True)
        case _:
            assert_never(formula)


def _as_stated(quote: p.Quote, holds: bool) -> Phrase:
    return quote if holds else p.Words(("it is not so that", quote), ending="condition")


def _sharing_subject(logic: p.Logic) -> Phrase:
    """ "Sky is Rain or Storm", in place of two clauses."""
    clauses = [each for each in logic.conditions if isinstance(each, p.Clause) and each.topic]
    if len(clauses) < len(logic.conditions) or len({clause.topic for clause in clauses}) > 1:
        return logic
    first, last = clauses[0], clauses[-1]
    if logic.conjunction == "and" and len(clauses) == 2 and first.negated and last.negated:
        complement = p.words("neither", first.complement, "nor", last.complement)
    elif any(clause.negated for clause in clauses[:-1]):
        return logic
    else:
        ending = p.words("not", last.complement) if last.negated else last.complement
        complement = p.listing([*(clause.complement for clause in clauses[:-1]), ending], logic.conjunction)
    return replace(first, complement=complement, negated=False, topic=None)


def _value_is(voice: Nouns, subject: m.Formula, complement: Phrase, holds: bool) -> p.Clause:
    return p.Clause(p.inside(voice.compared(subject)), "be", complement, not holds, topic=topic_of(subject))


def _member_is(voice: Nouns, subject: m.Formula, complement: Phrase, holds: bool) -> p.Clause:
    return p.Clause(voice.who(subject), "be", complement, not holds, topic=topic_of(subject))


def _has(voice: Nouns, owner: m.Formula, *what: Phrase) -> p.Clause:
    return p.Clause(voice.who(owner), "have", p.words(*what))


def _comparison(voice: Nouns, formula: m.Compare, holds: bool) -> Phrase:
    if formula.operator == "includes":
        return _member_is(voice, formula.right, p.words("among", p.inside(voice.who(formula.left))), holds)
    for acting, other in ((formula.left, formula.right), (formula.right, formula.left)):
        # Unless it is of the kind that is asked for, a member's turn does not make it the acting one.
        if isinstance(acting, m.Acting) and (kind := kind_of(other)) and kind.is_a(acting.kind):
            return p.Clause("it", "be", p.Possessive(voice.who(other), "turn"), negated=not holds)
    if is_member(formula.left):
        return _member_is(voice, formula.left, voice.who(formula.right), holds)
    if count := _count(voice, formula, holds):
        return count
    right = p.inside(voice.value(formula.right))
    if formula.operator == "is":
        return _value_is(voice, formula.left, right, holds)
    operator = formula.operator if holds else _OPPOSITES[formula.operator]
    return _value_is(voice, formula.left, p.words(operator, right), True)


def _count(voice: Nouns, formula: m.Compare, holds: bool) -> p.Clause | None:
    """ "You have at least 2 Guards", where a member's count of something is compared with a number."""
    count = formula.left
    if not isinstance(formula.right, m.Constant | m.Read | m.Cell) or voice.known(formula.right) is None:
        return None
    if not isinstance(count, m.Read) or not count.owner or not topic_of(count) or not is_plural(count.entry.name):
        return None
    if is_the_game(count.owner):
        return None
    limit = voice.value(formula.right)
    if not isinstance(limit, p.Amount) or type(limit.value) is not int:
        return None
    if not isinstance(voice.compared(count), p.Term | p.Possessive):
        return None
    entry = count.entry
    operator = formula.operator if holds else _OPPOSITES.get(formula.operator, "is not")
    if limit.value == 0 and _is_never_negative(voice, entry):
        operator = {"is": "at most", "is not": "above"}.get(operator, operator)
    if limit.value == 0 and operator == "above":
        return _has(voice, count.owner, p.term(entry))
    if limit.value == 0 and operator == "at most":
        return _has(voice, count.owner, "no", p.term(entry))
    if operator == "is not" or (limit.value == 1 and not entry.singular):
        return None
    noun = p.term(entry, entry.singular if limit.value == 1 else "")
    return _has(voice, count.owner, _OF_A_COUNT.get(operator, operator), limit, noun)


def _is_never_negative(voice: Nouns, entry: Entry) -> bool:
    if entry.sort == "pool":
        return True
    low = entry.low and voice.known(entry.low)
    return isinstance(low, int) and low >= 0 and not entry.type.optional and not is_modified(entry)


def _filled(voice: Nouns, cell: m.Cell | m.Column, holds: bool) -> Phrase:
    table = cell.table
    column = table.columns[cell.column or 0] if table.columns else "entry"
    what = p.Indefinite(column) if holds else p.words("no", column)
    if isinstance(cell, m.Column):
        return _has(voice, cell.row, what)
    if table.key_type.scale and table.key_type.scale.table is table:
        return _has(voice, cell.key, what)
    return p.Clause(p.term(table), "give", p.words(what, "for", p.last(voice.value(cell.key))))


def _state(voice: Nouns, formula: m.State, holds: bool) -> Phrase:
    subject = formula.subject
    owner = subject.owner if isinstance(subject, m.Read) and not subject.arguments else None
    if is_the_game(owner):
        owner = None
    match formula.state:
        case "empty" if is_a_bag(subject):
            return _member_is(voice, subject, "empty", holds)
        case "given" if isinstance(subject, m.Acting):
            turn = p.Possessive(p.words("some" if holds else "no", p.term(subject.kind)), "turn")
            return p.Clause("it", "be", turn)
        case "given" if is_a_source(subject):
            return p.Clause(voice.name(subject), "be", "in the game", negated=not holds)
        case "empty":
            none = "no" if holds else ""
            if owner and isinstance(subject, m.Read):
                return _has(voice, owner, none, p.term(subject.entry))
            return p.Clause("there", "be", p.words(none, p.inside(voice.members(subject))), plural=True)
        case "given":
            if not isinstance(subject, m.Read | m.Local) or (isinstance(subject, m.Read) and subject.arguments):
                return p.Clause(p.inside(voice.name(subject)), "exist", negated=not holds)
            noun = p.Indefinite(p.term(subject.entry)) if holds else p.words("no", p.term(subject.entry))
            return _has(voice, owner, noun) if owner else p.Clause("there", "be", noun)
        case "succeeded":
            return p.words("the", voice.name(subject), "succeeded" if holds else "did not succeed")
        case "failed":
            return p.words("the", voice.name(subject), "failed" if holds else "did not fail")
        case _:
            assert_never(formula.state)


def _quality(voice: Nouns, owner: m.Formula, quality: Definition, holds: bool) -> Phrase:
    if isinstance(owner, m.Actor) and (meaning := voice.meaning(quality, holds)):
        return meaning
    if is_adjective(quality.name):
        return _member_is(voice, owner, p.term(quality), holds)
    return _has(voice, owner, "" if holds else "no", p.term(quality))
