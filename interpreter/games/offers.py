"""What can be told of an action before anyone has answered its asks or rolled its dice."""

from typing import Any, NamedTuple

from ...grammar import RetinueError, lines
from ...grammar.expressions import walk
from ...grammar.lines import Line
from ..dice import TypedDice
from ..model import Action, Entry
from ..model import resolved as r
from ..model import steps as s
from ..running import Frame, Member, Play, Refused, World
from ..running.reasons import TableVoice
from ..running.steps import compile_step


class Offer(NamedTuple):
    """`refusal` is why it would be refused whatever the answers. `asks` come before any roll, each with its default."""

    action: Action
    refusal: str
    asks: list[tuple[Entry, Any]]


def offer(world: World, member: Member, action: Action) -> Offer:
    world.play, world.dice, world.journal = Play(), TypedDice(()), []
    world.play.doing = action.name
    frame = Frame(world, member)
    opening: list[Entry] = []
    for step in action.steps:
        if isinstance(step, s.Rolling):
            break
        opening += [step.entry] if isinstance(step, s.Asking) else []
    asks = [(entry, entry.value and TableVoice(frame).peek(entry.value)) for entry in opening]
    try:
        _try_conditions(frame, action.steps)
    except Refused as refusal:
        return Offer(action, refusal.message.partition("\n")[0], asks)
    except RetinueError:
        pass
    finally:
        world.rewind()
    return Offer(action, "", asks)


def _try_conditions(frame: Frame, steps: tuple[Line, ...]) -> bool:
    """Run the requirements, limits and costs that rest on nothing unknown. False once anything else could happen."""
    frame.given, frame.reports = {}, {}
    for step in steps:
        if isinstance(step, s.Asking | s.Narration | s.Taking | lines.Say):
            continue
        parts = [part for expr in s.expressions_of(step) for part in walk(expr)]
        unknown = any(
            r.rolls_dice(p) or (isinstance(p, r.Local) and p.entry.key not in frame.locals and "#" not in p.entry.key)
            for p in parts
        )
        if isinstance(step, s.Call) and isinstance(step.who, r.Actor) and not step.settings and not step.selector:
            if not _try_conditions(Frame(frame.world, frame.me), frame.me.kind.actions[step.actions[0].key].steps):
                return False
        elif not isinstance(step, lines.Require | s.Let | s.Limit | lines.Adjust | lines.Assign | s.Applying):
            return False
        elif not unknown:
            compile_step(step)(frame)
        elif not isinstance(step, lines.Require | s.Let):
            return False
    return True
