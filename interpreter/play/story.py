"""Gathers the records that rules note down into a trace.

A roll is explained as soon as it is made, as the values that went into it may change straight afterwards.
"""

from collections.abc import Sequence
from typing import NamedTuple, assert_never

from ...grammar import limits
from ..core import notes
from ..core.data import ACTOR, Member, Scope
from ..core.operations import counting_bonuses
from ..core.rolls import verdict
from ..english import phrases as p
from ..english.rendering import plain
from ..english.words import possessive, spell, time_in_words
from ..model import nodes as m
from ..model.traversal import is_random, walk
from ..runtime import World
from .faces import faces_in_words, pool_in_words
from .reasons import Explainer, Reason
from .refusals import refused, why
from .trace import (
    AmountNote,
    CutShort,
    ForcedNote,
    Heading,
    NoNatural,
    Note,
    RollNote,
    Trace,
    TryNote,
)

# A story stops once it has looked at so many values and dice, which takes a second or two.
_MOST_EFFORT = 60_000


class Bonus(NamedTuple):
    """One that the GM gives."""

    amount: int
    reason: str


class _Try(NamedTuple):
    opened_before: int
    told_before: int


class _Open(NamedTuple):
    """A heading's place in the trace, or None if it was left out. Unless it is `kept`, it goes if it is empty."""

    place: int | None
    kept: bool
    is_unbidden: bool = False
    handling: notes.HandlerBegun | None = None


class Story:
    def __init__(self, world: World, bonuses: Sequence[Bonus] = ()) -> None:
        self.trace: Trace = []
        self.warnings: list[str] = []
        self._explainer = Explainer(world)
        self._bonuses = bonuses
        self._open: list[_Open] = []
        self._depth = 0
        self._terms: list[notes.TermAdded] = []
        self._offered: list[notes.BonusOffered] = []
        self._edges: Sequence[tuple[m.Modifier, Scope]] = ()
        # Where in `_open` each `try` that is running stands.
        self._tries: list[_Try] = []
        self._is_cut_short = False

    def note(self, record: notes.Record) -> None:
        if self._is_cut_short:
            return
        if len(self.trace) >= limits.STORY_NOTES or self._explainer.effort > _MOST_EFFORT:
            self._add(CutShort())
            self._is_cut_short = True
            return
        self._hear(record)

    def _hear(self, record: notes.Record) -> None:
        match record:
            case notes.ActionBegun():
                self._begin_action(record)
            case notes.EventTold():
                self.open(Heading(str(record.member or ""), record.event.name), kept=True)
            case notes.EventRecurred():
                time = time_in_words(record.clock, self._explainer.world.rules.units)
                self.open(Heading(f"{record.event.name}, at {time}"), kept=False)
            case notes.HandlerBegun():
                within = record.handler.within
                self.open(Heading(_name_of(record.member), within.name if within else ""), False, within is not None)
                self._open[-1] = self._open[-1]._replace(handling=record)
            case notes.ReactionBegun():
                self._begin_reaction(record)
            case notes.TurnEnded():
                self.open(Heading(f"{possessive(record.member.name)} turn ends"), kept=True)
            case notes.TurnBegun():
                self.open(Heading(f"{possessive(record.member.name)} turn"), kept=True)
            case notes.TryBegun():
                self._tries.append(_Try(len(self._open), len(self.trace)))
                self._open.append(_Open(None, kept=False))
            case notes.TryRefused():
                self._end_try(record.objection)
            case notes.EffectSet():
                # What an action was asked to do is plain from its changes, but a reaction comes unbidden.
                if any(each.is_unbidden for each in self._open):
                    self._add(record)
            case notes.EdgesOffered():
                self._edges = record.edges
            case notes.CellRolled():
                if record.rolls:
                    self._count_dice(record)
                    self._add(AmountNote("", "the row's own dice", record.rolls, record.value))
            case notes.PassBegun():
                self.open(Heading(record.entry.name, str(record.item)), kept=False)
            case notes.Closed():
                self._close()
            case notes.AmountRolled():
                self._amount(record)
            case notes.TermAdded():
                self._terms.append(record)
            case notes.BonusOffered():
                self._offered.append(record)
            case notes.RollMade():
                self._roll(record)
            case notes.Unmet():
                self._explainer.effort += 1
                self.warnings.append(why(self._explainer, record)[0])
            case notes.Forced():
                self._add(ForcedNote(refused(self._explainer, record.objection).summary))
            case notes.Said() | notes.Reported():
                # A text can be long, so it counts by its length.
                self._explainer.effort += (
                    len(record.text if isinstance(record, notes.Said) else str(record.value)) // 50
                )
                self._add(record)
            case (
                notes.Answered() | notes.TimeTaken() | notes.Adjusted() | notes.AlreadyListed() | notes.FormulaLeft()
                | notes.EffectEnded() | notes.Drew() | notes.Joined() | notes.Left() | notes.OrderFound()
                | notes.RoundBegun() | notes.Skipped()
            ):  # fmt: skip
                self._add(record)
            case _:
                assert_never(record)

    def _add(self, note: Note) -> None:
        self.trace.append((self._depth, note))

    def where_it_stopped(self) -> str:
        """Nobody asked for what a handler does, so a refusal of that has to say where it comes from."""
        for each in reversed(self._open[:-1]):
            if begun := each.handling:
                rule = f"{possessive(begun.member.name)} rule for {begun.handler.name}"
                return f'This is done by {rule}. With "try" there in place of "do", the rest would go on.'
        return ""

    # Headings

    def open(self, heading: Heading, kept: bool, is_unbidden: bool = False) -> None:
        self._open.append(_Open(len(self.trace), kept, is_unbidden))
        self._add(heading)
        self._depth += 1

    def _begin_action(self, begun: notes.ActionBegun) -> None:
        action, is_own = begun.action, begun.caller is begun.member
        if action.quiet and is_own:
            self._open.append(_Open(None, kept=False))
        else:
            self.open(Heading(begun.member.name, action.name), kept=action.public or not (action.quiet or is_own))

    def _begin_reaction(self, begun: notes.ReactionBegun) -> None:
        reaction, member = begun.reaction, begun.member
        voice = self._explainer.voice({ACTOR: member}, numbers=False)
        if reaction.sort == "holds":
            cause = p.words("now that", voice.condition(reaction.watched))
        else:
            cause = p.words(voice.formula(reaction.watched), reaction.sort, "by", spell(begun.amount))
        detail = plain(p.separated([reaction.within.name if reaction.within else "", cause], ", "))
        self.open(Heading(_name_of(member), detail), kept=False, is_unbidden=True)

    def _end_try(self, objection: notes.Objection) -> None:
        """What had happened stays in the story, as its dice were rolled, but is said not to count."""
        summary = refused(self._explainer, objection).summary
        start, told_before = self._tries[-1]
        opened = [each.place for each in self._open[start:] if each.place is not None]
        has_happened = len(self.trace) - told_before > len(opened)
        if opened and not has_happened:
            del self.trace[opened[0] :]
        self._depth -= len(opened)
        del self._open[start:]
        self._tries.pop()
        self._terms, self._offered, self._edges = [], [], ()
        self._add(TryNote(summary, has_happened))

    def _close(self) -> None:
        place, kept, *_ = self._open.pop()
        if self._tries and self._tries[-1].opened_before == len(self._open):
            self._tries.pop()
        if place is None:
            return
        self._depth -= 1
        if not kept and place == len(self.trace) - 1:
            self.trace.pop()

    # Rolls

    def _count_dice(self, record: notes.AmountRolled | notes.CellRolled | notes.TermAdded | notes.BonusOffered) -> None:
        self._explainer.effort += sum(len(rolled.faces) for rolled in record.rolls) // 4

    def _amount(self, amount: notes.AmountRolled) -> None:
        if amount.rolls:
            self._count_dice(amount)
            words = plain(self._explainer.voice(amount.scope).formula(amount.formula))
            self._add(AmountNote(amount.name, words, amount.rolls, amount.value, _is_a_pick(amount.formula)))

    def _roll(self, roll: notes.RollMade) -> None:
        step = roll.step
        terms = [term for term in self._terms if term.side == "total"]
        parts = self._explained(terms) + self._edge_reasons(roll) + self._bonus_reasons(roll)
        if roll.announced is not None:
            parts.append(Reason("announced", spell(roll.announced)))
        for amount, reason in self._bonuses if roll.overruled else ():
            parts.append(Reason(f"from the GM: {reason}" if reason else "from the GM", spell(amount, signed=True)))
        if any(band.sort == "natural" for band in step.bands) and not any(term.rolls for term in terms):
            self._add(NoNatural())
        succeeded = margin = None
        if roll.lead is not None:
            succeeded, margin = verdict(step, roll.lead, roll.band)
        self._add(RollNote(step, roll.total, tuple(parts), self._target(roll), succeeded, margin, roll.band))
        self._terms, self._offered, self._edges = [], [], ()

    def _edge_reasons(self, roll: notes.RollMade) -> list[Reason]:
        sorts = {modifier.sort for modifier, _ in self._edges}
        outcome = (
            "which is cancelled" if len(sorts) > 1 else f"so the {'better' if 'advantage' in sorts else 'worse'} stands"
        )
        reasons: list[Reason] = []
        for modifier, scope in self._edges:
            label = p.separated(
                [p.words(modifier.sort, self._explainer.source_of(modifier, scope, roll.roller)), outcome], ", "
            )
            reasons.append(Reason(plain(label), "+0", variant=modifier.span.source.variant, is_bonus=True))
        return reasons

    def _target(self, roll: notes.RollMade) -> Reason | None:
        if roll.step.target is None:
            return None
        if not is_random(roll.step.target):
            return self._explainer.formula(roll.step.target, roll.scope, "Target", spell(roll.target))
        parts = self._explained([term for term in self._terms if term.side == "target"])
        return Reason("Opposing roll", spell(roll.target), "", tuple(parts))

    def _explained(self, terms: list[notes.TermAdded]) -> list[Reason]:
        return [self._term(term, spell(term.value, signed=place > 0)) for place, term in enumerate(terms)]

    def _term(self, term: notes.TermAdded, value: str) -> Reason:
        formula = term.formula
        if not term.rolls:
            return self._explainer.formula(formula, term.scope, "", value)
        self._count_dice(term)
        voice = self._explainer.voice(term.scope)
        pools = " and ".join(pool_in_words(rolled.pool) for rolled in term.rolls)
        label = f"{pools} showing {faces_in_words(term.rolls)}"
        named = formula.choice if isinstance(formula, m.ScaleDie) else formula
        if isinstance(named, m.Read | m.Local) and not named.entry.quiet:
            label = f"{plain(voice.name(named))}: {label}"
        rest = abs(term.value) - abs(sum(rolled.total for rolled in term.rolls))
        is_named = isinstance(formula, m.Read | m.Local | m.Conditional | m.ScaleDie)
        if rest and is_named and len(term.rolls) == 1:
            label += f", then {spell(rest, signed=True)}"
        elif rest and not (is_named or isinstance(formula, m.Dice)):
            label += f", in {plain(voice.formula(formula))}"
        return Reason(label, value)

    def _bonus_reasons(self, roll: notes.RollMade) -> list[Reason]:
        """Dice that were rolled are told even if they do not count, so that every face is accounted for."""
        counting = counting_bonuses([(bonus.modifier.type, bonus.value) for bonus in self._offered])
        reasons: list[Reason] = []
        for place, bonus in enumerate(self._offered):
            counts = place in counting
            is_worth_telling = counts and (bonus.value or bonus.modifier.condition)
            if not is_worth_telling and not bonus.rolls:
                continue
            self._count_dice(bonus)
            label = [self._explainer.source_of(bonus.modifier, bonus.scope, roll.roller)]
            if bonus.rolls:
                label.append(f"showing {faces_in_words(bonus.rolls)}")
            if not counts:
                label.append("which is not the largest of its type")
            amount = spell(bonus.value if counts else 0, signed=True)
            variant = bonus.modifier.span.source.variant
            reasons.append(Reason(plain(p.separated(label, ", ")), amount, variant=variant, is_bonus=True))
        return reasons


def _name_of(member: Member) -> str:
    return "The game" if member.kind.is_game else member.name


def _is_a_pick(formula: m.Formula) -> bool:
    picks = (part for part in walk(formula) if isinstance(part, m.TableRolls | m.Template | m.Aggregate))
    return any(not isinstance(part, m.Aggregate) or part.operator == "random" for part in picks)
