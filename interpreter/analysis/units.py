"""Declares types of amount, such as Money, and finds their units."""

from fractions import Fraction
from math import lcm

from ...grammar import Mend, error, lines, suggest
from ...grammar import expressions as e
from ..english.words import is_plural, plural
from ..model import Unit, Units
from .context import Context


def make_units(context: Context, line: lines.Units) -> Units:
    """`1 gp = 10 sp = 100 cp` makes a gp 100 of the smallest unit."""
    counts: dict[str, Fraction] = {}
    plurals: dict[str, str] = {}
    for count, name in line.equal:
        if not isinstance(count, e.Constant) or not isinstance(count.value, int | Fraction) or count.value <= 0:
            raise error("This must be a number above 0.", count.span)
        if name.text in counts or find_unit(context, name.text):
            raise error(f'"{name.text}" is already a unit.', name.span, "Each unit needs a name of its own.")
        # "1 mile = 1760 yards" shows that these are words with plurals.
        singular = name.text.removesuffix("s") if count.value != 1 and _is_a_plural_word(name.text) else name.text
        counts[singular] = Fraction(count.value)
        plurals[singular] = name.text
    if any(singular != written for singular, written in plurals.items()):
        plurals = {
            name: plural(name) if name == written and len(name) > 3 else written for name, written in plurals.items()
        }
    most = max(counts.values())
    if lcm(*((most / count).denominator for count in counts.values())) != 1:
        raise error("Each unit must be a whole number of the smallest.", line.span, "Add a smaller unit.")
    units = [Unit(name, int(most / count), plurals[name]) for name, count in counts.items()]
    return Units(line.name.text, line.name.span, tuple(sorted(units, key=lambda unit: -unit.size)))


def _is_a_plural_word(name: str) -> bool:
    return len(name) > 3 and is_plural(name)


def find_unit(context: Context, name: str) -> tuple[Units, Unit] | None:
    for units in context.ruleset.amounts.values():
        for unit in units.units:
            if name in (unit.name, unit.plural, plural(unit.name)):
                return units, unit
    return None


def unit_named(context: Context, name: e.Name) -> tuple[Units, Unit]:
    if found := find_unit(context, name.text):
        context.index.add(name, found[0])
        return found
    kinds = context.ruleset.kinds_and_game
    terms = [*(scale.spellings.get(name.key) for scale in context.ruleset.scales.values())]
    terms += [kind.entries[name.key].name for kind in kinds if name.key in kind.entries]
    if term := next(filter(None, terms), None):
        message = "Each word of a game term starts with a capital letter."
        raise error(message, name.span, f'Write "{term}".', mend=Mend(name.span, term))
    if not context.ruleset.kinds and not context.ruleset.amounts:
        # Only a mistake needs the advisers loaded.
        from ...grammar.mistakes.dice import for_advantage

        hint = for_advantage(name.text) or f'If it is only a remark, write "# {name.text}".'
        raise error(f'"{name.text}" is not part of the sum.', name.span, hint)
    known = [unit.name for units in context.ruleset.amounts.values() for unit in units.units]
    hint = f'Leave it out, or declare it first, as in "units Distance: 1 {name.text}".'
    raise error(f'There is no unit "{name.text}".', name.span, suggest(name.text, known, hint))
