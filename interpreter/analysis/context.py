"""What the checker knows of the whole ruleset, and the work that it has left to do."""

from collections.abc import Callable, Iterable, Mapping
from fractions import Fraction
from functools import cached_property
from itertools import count
from typing import NamedTuple, TypeVar

from ...grammar import Diagnostic, Mend, RetinueError, Span, error, nearest, suggest
from ...grammar.expressions import Name
from ...grammar.lines import Line
from ...grammar.tokens import as_name
from ..english.words import plural
from ..model import Action, Definition, Effect, Entry, Event, Item, Kind, Ruleset
from ..model import nodes as m
from ..model.traversal import is_constant
from .evaluator import Evaluator
from .index import Index

Found = TypeVar("Found", bound=Definition)
Work = Callable[[], None]


class AlreadyReported(RetinueError):
    """A line cannot be checked because of a mistake elsewhere."""


class Pending(NamedTuple):
    """The work that checks a definition, and the line that it is written in."""

    work: Work
    line: Line


class Context:
    """A definition is declared first, and checked when it is first needed. Until then it is `pending`.

    Other work waits in `after_values`, `after_actions` or `last`. `needs` is who uses whom, and where;
    `leads_to` is the like where coming round in a circle is allowed. `appliers` has the kinds whose rules apply each
    effect, by its key. `made` holds what each line became, and for which kind, for laying out the book.
    `failures` counts the times that checking has
    had to skip something, so that a caller can tell whether it was handed a stand-in.
    """

    def __init__(self, ruleset: Ruleset, removed: Mapping[str, Span], evaluator: Evaluator) -> None:
        self.ruleset = ruleset
        self.removed = removed
        self.evaluator = evaluator
        self.problems: list[Diagnostic] = []
        self.failures = 0
        self.index = Index()
        self.pending: dict[Definition, Pending] = {}
        self.after_values: list[Work] = []
        self.after_actions: list[Work] = []
        self.last: list[Work] = []
        self.needs: dict[Definition, dict[Definition, Span]] = {}
        self.leads_to: dict[Definition, list[Definition]] = {}
        self.appliers: dict[str, list[Kind]] = {}
        self.made: dict[Line, tuple[Item, Kind | None]] = {}
        self._numbers = count()
        self._unusable: set[Definition] = set()

    # Mistakes

    def reporting(self) -> "_Reporting":
        """Note a mistake and carry on after this block."""
        return _Reporting(self)

    def warn(self, message: str, span: Span, hint: str = "") -> None:
        self.ruleset.warnings.append(Diagnostic(message, span, hint, severity="warning"))

    # Checking definitions on demand

    def finish(self, definition: Definition) -> None:
        pending = self.pending.pop(definition, None)
        if pending is None:
            return
        failures = self.failures
        if not _is_stored(definition):
            self._unusable.add(definition)
        with self.reporting():
            pending.work()
        # An action with a bad step can still be called.
        if self.failures == failures or isinstance(definition, Action):
            self._unusable.discard(definition)

    def discard(self, definition: Definition) -> None:
        self._unusable.add(definition)

    def require_usable(self, definition: Definition) -> None:
        if definition in self._unusable:
            raise AlreadyReported

    def depend(self, user: Definition | None, used: Definition, span: Span) -> None:
        if user:
            self.needs.setdefault(user.root, {}).setdefault(used.root, span)

    def lead(self, user: Definition, used: Definition) -> None:
        self.leads_to.setdefault(user, []).append(used)

    def use(self, user: Definition | None, used: Definition, span: Span) -> None:
        """Make sure that a definition is checked. One that is still being checked is in a cycle, reported later."""
        self.depend(user, used, span)
        # A field's type is known from its declaration, and that is all that a user of it needs.
        if not _is_stored(used):
            self.finish(used)
        self.require_usable(used)

    def hidden_local(self, name: str, span: Span, type_: m.Type = m.NUMBER) -> Entry:
        """A local that no author can name, or clash with."""
        return Entry(f"{name}#{next(self._numbers)}", span, "local", type_)

    # Values that are the same in every game

    def fixed(self, formula: m.Formula) -> m.Scalar:
        if not is_constant(formula):
            raise error("This must be a fixed number, the same in every game.", formula.span)
        return self.evaluator.value(formula)

    def fixed_whole_number(self, formula: m.Formula) -> int:
        value = self.fixed(formula)
        if not isinstance(value, int):
            raise error("This must be a whole number.", formula.span)
        return int(value)

    def number_if_fixed(self, formula: m.Formula | None) -> int | Fraction | None:
        if formula is None or not is_constant(formula):
            return None
        value = self.evaluator.value(formula)
        return value if isinstance(value, int | Fraction) else None

    # Finding definitions by name. `user` is the name of what wants one, for messages.

    @cached_property
    def actions_and_events(self) -> dict[str, Definition]:
        """Of every kind. Steps are checked only once all are declared."""
        found: dict[str, Definition] = dict(self.ruleset.events)
        for kind in self.ruleset.kinds.values():
            found.update(kind.actions)
        return found

    @cached_property
    def effects(self) -> dict[str, Effect]:
        return {key: effect for kind in self.ruleset.kinds.values() for key, effect in kind.effects.items()}

    def find(self, name: Name, among: Mapping[str, Found], what: str, user: str = "", hint: str = "") -> Found:
        found = among.get(name.key)
        if found is None:
            candidates = [each.name for each in among.values()]
            raise self.unknown(name, f'There is no {what} "{name.text}".', candidates, user, hint)
        self.index.add(name, found)
        return found

    def kind(self, name: Name, user: str = "") -> Kind:
        """It may be named in the plural."""
        kinds = self.ruleset.kinds
        if name.key not in kinds:
            for kind in kinds.values():
                if name.text in (plural(kind.name), f"{kind.name}s"):
                    self.index.add(name, kind)
                    return kind
        hint = "" if kinds else f'Define it first, with "kind {name.text}:".'
        return self.find(name, kinds, "kind", user, hint)

    def event(self, name: Name, user: str) -> Event:
        return self.find(name, self.ruleset.events, "event", user, f'Declare it with "event {name.text}".')

    def unknown(
        self, name: Name, message: str, candidates: Iterable[str], user: str = "", hint: str = ""
    ) -> RetinueError:
        """The error for a name that means nothing here. `hint` is for when no candidate is near it."""
        if removal := self.removed.get(name.key):
            by = f' by "{removal.source.variant}"' if removal.source.variant else ""
            message = f'"{name.text}" was removed{by}, but {user or "this line"} still uses it.'
            return error(message, name.span, "Remove or replace this too.", ("It was removed here.", removal))
        candidates = list(candidates)
        likeliest = nearest(name.text, candidates)
        mend = Mend(name.written, as_name(likeliest)) if likeliest and name.written else None
        return error(message, name.span, suggest(name.text, [likeliest] if likeliest else candidates, hint), mend=mend)


class _Reporting:
    """A class, as it is entered for every formula, and one made by `contextmanager` takes three times as long."""

    def __init__(self, context: Context) -> None:
        self._context = context

    def __enter__(self) -> None:
        pass

    def __exit__(self, _sort: object, mistake: BaseException | None, _traceback: object) -> bool:
        if not isinstance(mistake, RetinueError):
            return False
        self._context.problems += mistake.diagnostics
        self._context.failures += 1
        return True


def _is_stored(definition: Definition) -> bool:
    return isinstance(definition, Entry) and definition.stored
