"""What can be told of an action before anyone has answered its asks or rolled its dice."""

from functools import lru_cache
from itertools import takewhile

from ...grammar import RetinueError
from ..core import primitives as p
from ..core.body import Audience
from ..core.data import ACTOR
from ..core.primitives import Value
from ..dice import TypedDice
from ..model import Action, Entry
from ..model import nodes as m
from ..play.reasons import Explainer
from ..play.refusals import refused
from ..play.turn import begin
from ..runtime import Member, Referee, World, values
from ..runtime.running import Bindings, Piece, evaluate, piece_of
from ..runtime.world import Refusal

# A page foresees every action of every member that it shows, so each may take only so many steps.
_STEPS = 20_000


def asks_with_defaults(world: World, member: Member, action: Action) -> list[tuple[Entry, Value]]:
    """Those that come before any roll."""
    opening = takewhile(lambda step: not isinstance(step, m.Roll), action.steps)
    asks = [step.entry for step in opening if isinstance(step, m.Ask)]
    return [(ask, values.peek(world, ask.value, {ACTOR: member}) if ask.value else None) for ask in asks]


def certain_refusal(world: World, member: Member, action: Action) -> str:
    """Why it would be refused whatever the answers, or ""."""
    doing = values.program(world).procedures(Audience(at_table=True)).doing(action)
    begin(world, Referee(), TypedDice(()))
    world.steps_left = _STEPS + len(world.members)
    try:
        _Trial(world).call(p.Invoke(doing, (p.Const(member),)), {})
    except Refusal as refusal:
        return refused(Explainer(world, brief=True), refusal.objection).summary
    except (RetinueError, RecursionError):
        pass
    finally:
        world.rewind()
    return ""


class _Trial:
    """Runs the statements that rest on nothing unknown. A variable is known if it is among the bindings.

    Each method gives False once the game might have changed in a way that is not known.
    """

    def __init__(self, world: World) -> None:
        self._world = world
        self._program = values.program(world)

    def call(self, invoke: p.Invoke, outer: Bindings) -> bool:
        body = invoke.procedure.body
        inner: Bindings = {}
        for parameter, argument in zip(body.parameters, invoke.arguments, strict=True):
            if isinstance(argument, p.Const) or argument in outer:
                inner[parameter] = evaluate(self._world, argument, outer)
        for result in invoke.results:
            outer.pop(result, None)
        return self._block(body.statements, inner)

    def _block(self, block: p.Block, known: Bindings) -> bool:
        return all(self._statement(statement, known) for statement in block)

    def _statement(self, statement: p.Statement, known: Bindings) -> bool:
        if isinstance(statement, p.Invoke):
            return self.call(statement, known)
        if isinstance(statement, p.Branch) and self._is_known(statement.condition, known):
            holds = evaluate(self._world, statement.condition, known)
            return self._block(statement.then if holds else statement.otherwise, known)
        if self._is_known(statement, known):
            self._run(statement, known)
            return True
        for variable in self._program.footprints.variables(statement).bound:
            known.pop(variable, None)
        writes = self._program.footprints.of(statement).writes
        return all(store == "results" for store, _ in writes)

    def _is_known(self, primitive: p.Primitive, known: Bindings) -> bool:
        footprint = self._program.footprints.of(primitive)
        if footprint.rolls or footprint.consults:
            return False
        return self._program.footprints.variables(primitive).read.keys() <= known.keys()

    def _run(self, statement: p.Statement, known: Bindings) -> None:
        if isinstance(statement, p.Bind):
            known[statement.variable] = evaluate(self._world, statement.value, known)
        else:
            _piece(statement).run(self._world, known)


@lru_cache(maxsize=1024)
def _piece(statement: p.Statement) -> Piece:
    return piece_of((statement,))
