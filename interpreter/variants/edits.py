"""Carries out a variant's `replace`, `remove` and `change`, and what it adds."""

from dataclasses import replace
from typing import NamedTuple

from ...grammar import Diagnostic, RetinueError, Source, Span, error, fold, lines, suggest
from ...grammar.expressions import Name
from ...grammar.lines import Line, unwrapped
from .layers import Layer
from .matching import name_of
from .missing import not_found
from .restating import check_columns, is_pasted_heading, with_restated
from .tree import Book, Node, matches

_FOR_A_KIND = (lines.Action, lines.Effect, lines.Handler, lines.Reaction, lines.TurnOrder)
_DESCRIPTIONS = (lines.Prose, lines.Note, lines.Detail)
_OPENING_STEPS = (*_DESCRIPTIONS, lines.Takes, lines.Once, lines.Ask, lines.Require)


class Touch(NamedTuple):
    """A variant changed a node, with the line at `span`."""

    node: Node
    layer: Layer
    span: Span


class Editor:
    """Edits the book for one `layer` at a time, and keeps in `touches` who changed what."""

    def __init__(self, book: Book, layer: Layer) -> None:
        self.book = book
        self.layer = layer
        self.problems: list[Diagnostic] = []
        self.touches: list[Touch] = []
        self._waiting: list[tuple[Node, Line]] = []
        self._is_retrying = False
        self._layers_touching: dict[Node, set[Layer]] = {}
        # The first line of each file that replaces a node, or anything inside it.
        self._replaced: dict[tuple[Node, Source], Span] = {}

    def attempt(self, container: Node, line: Line) -> None:
        try:
            self._carry_out(container, line)
        except RetinueError as mistake:
            self.problems += mistake.diagnostics

    def finish_layer(self) -> None:
        """An edit may come before the line that it means, so those that found nothing are tried again."""
        self._is_retrying = True
        for container, line in self._waiting:
            self.attempt(container, line)
        self._waiting, self._is_retrying = [], False

    def _carry_out(self, container: Node, line: Line) -> None:
        if isinstance(line, lines.Amendment):
            self._edit(container, line)
        elif isinstance(container.head, lines.Header):
            self._add_at_top(container, line)
        else:
            self._add_inside(container, line)

    def _touch(self, node: Node, span: Span) -> None:
        if self.layer.below:
            self.touches.append(Touch(node, self.layer, span))
            self._layers_touching.setdefault(node, set()).add(self.layer)

    def _is_contested(self, node: Node) -> bool:
        """Whether a variant that this one knows nothing of has changed the node. That is reported as a clash."""
        known = {self.layer, *self.layer.below}
        return any(not self._layers_touching.get(around, set()) <= known for around in node.lineage())

    # Adding

    def _add_at_top(self, section: Node, line: Line) -> None:
        # `Leader's Paladin: yes or no` is short for the same under `every Leader:`.
        if isinstance(line, lines.Field | lines.Value | lines.Setting) and line.owner:
            line = lines.Kind(line.span, line.owner, None, reopens=True, body=(replace(line, owner=None),))
        if not _reopens(line):
            self.book.add(section, line)
            return
        block = self.book.add(section, replace(line, body=()))
        for inner in line.body:
            if isinstance(inner, lines.Amendment):
                self.attempt(block, inner)
            else:
                block.add(inner)

    def _add_inside(self, container: Node, line: Line) -> None:
        goes_in_a_roll = isinstance(line, lines.Band) or (isinstance(line, lines.Modifier) and not line.targets)
        if goes_in_a_roll and not isinstance(container.head, lines.Roll | lines.Kind | lines.Effect):
            container = _only_roll(container, line)
        self._touch(container.add(line, _place_for(container, line)), line.span)

    # Replacing, removing and changing

    def _edit(self, container: Node, edit: lines.Amendment) -> None:
        selector = edit.line
        if isinstance(selector, lines.Amendment):
            raise error(f'"{selector.verb}" cannot follow "{edit.verb}".', selector.span)
        if isinstance(selector, lines.Field | lines.Value | lines.Setting | lines.BareName) and selector.owner:
            container = self._block_for(selector.owner, selector, container)
            selector = replace(selector, owner=None)
            edit = replace(edit, line=selector)
        if isinstance(selector, lines.Kind):
            selector = replace(selector, reopens=False)
        found = matches(selector, self._candidates(container, selector)) or self._copy_inherited(container, edit)
        if not found:
            self._put_off(container, edit)
            return
        node = _only_one(found, edit)
        if node.removed and edit.verb != "replace" and not self._is_contested(node):
            raise error("This has already been removed.", selector.span, "", ("It was removed here.", node.removed))
        if edit.verb == "change":
            self._change(node, selector)
        elif edit.verb == "remove":
            self._remove(node, selector)
        else:
            self._replace(node, selector)

    def _block_for(self, owner: Name, selector: Line, container: Node) -> Node:
        """Where to look for `Owner's Name`."""
        presets = [node for node in self.book.named(owner.key) if isinstance(node.head, lines.Preset)]
        if presets and matches(selector, presets[0].children):
            return presets[0]
        if blocks := self.book.blocks_of(owner.key):
            return blocks[0]
        if presets and isinstance(container.head, lines.Header):
            return self.book.add(container, lines.Kind(owner.span, owner, None, reopens=True))
        kinds = [node.head.name.text for node in self.book.top_level() if isinstance(node.head, lines.Kind)]
        raise error(f'There is no kind "{owner.text}".', owner.span, suggest(owner.text, kinds))

    def _candidates(self, container: Node, selector: Line, for_a_hint: bool = False) -> list[Node]:
        """The nodes that an edit in this container can reach."""
        head = container.head
        if isinstance(head, lines.Kind):
            return [node for block in self.book.blocks_of(head.name.key) for node in block.descendants()]
        if not isinstance(head, lines.Header):
            return list(container.descendants())
        if isinstance(selector, lines.Prose):
            return container.children
        top_level = self.book.top_level() if for_a_hint else self.book.like(selector)
        nodes = [node for node in top_level if not _reopens(node.head)]
        # The values of the whole game are named with no owner, like those of the ruleset.
        game = self.book.blocks_of(fold(lines.GAME))
        if isinstance(selector, lines.Kind) and selector.name.text == lines.GAME:
            return game[:1]
        if isinstance(selector, lines.Field | lines.Value | lines.Setting | lines.BareName):
            nodes += [inner for block in game for inner in block.children]
        # A handler that is written inside its kind is found from outside too.
        if isinstance(selector, lines.Handler | lines.Reaction):
            blocks = self.book.blocks_of(selector.kind.key) if selector.kind else self.book.top_level()
            nodes += [inner for block in blocks if isinstance(block.head, lines.Kind) for inner in block.children]
        if isinstance(selector, lines.Note):
            # A named note is found wherever it is.
            for outer in self.book.top_level():
                if outer.parent:
                    nodes += [inner for inner in outer.descendants() if name_of(inner.line)]
        return nodes

    def _copy_inherited(self, container: Node, edit: lines.Amendment) -> list[Node]:
        """For an edit to an action or a handler that a kind only inherits: a copy of its own for that kind."""
        selector = edit.line
        if not isinstance(selector, lines.Action | lines.Handler) or not selector.kind or edit.verb == "remove":
            return []
        if not isinstance(container.head, lines.Header):
            return []
        for ancestor in self.book.ancestors(selector.kind.key):
            wanted = replace(selector, kind=Name(selector.kind.span, ancestor))
            for node in matches(wanted, self.book.like(wanted)):
                original = unwrapped(node.frozen())
                if not node.removed and isinstance(original, lines.Action | lines.Handler):
                    copy = replace(original, span=selector.span, kind=selector.kind)
                    return [self.book.add(container, lines.Amendment(edit.span, "replace", copy))]
        return []

    def _put_off(self, container: Node, edit: lines.Amendment) -> None:
        """An edit that finds nothing may be for what a kind or an action inherits, once its parent is final."""
        head, selector = container.head, edit.line
        inherits_values = isinstance(head, lines.Kind) and edit.verb == "replace" and self.book.ancestors(head.name.key)
        inherits_steps = isinstance(head, lines.Action) and head.parent
        if self._is_contested(container):
            self._touch(container, selector.span)
        elif isinstance(head, lines.Header) and not self._is_retrying:
            self._waiting.append((container, edit))
        elif inherits_values or inherits_steps:
            node = container.add(edit)
            self._touch(node, selector.span)
            if edit.verb == "replace":
                self._note_replaced(node, selector.span)
        else:
            candidates = [node for node in self._candidates(container, selector, for_a_hint=True) if not node.removed]
            raise not_found(self.book, container, edit, candidates, alone=not self.layer.below)

    def _change(self, node: Node, selector: Line) -> None:
        if node.removed:
            self._touch(node, selector.span)
        if (head := with_restated(node.head, selector)) is not node.head:
            self._touch(node, selector.span)
            node.line = replace(node.line, line=head) if isinstance(node.line, lines.Amendment) else head
        for inner in selector.body:
            if is_pasted_heading(inner):
                check_columns(inner, (child.head for child in node.children if not child.removed))
            else:
                self.attempt(node, inner)

    def _remove(self, node: Node, selector: Line) -> None:
        self._touch(node, selector.span)
        node.removed = selector.span
        if isinstance(node.head, lines.Kind | lines.Preset):
            for block in self.book.blocks_of(node.head.name.key):
                block.removed = selector.span

    def _replace(self, node: Node, new: Line) -> None:
        source = new.span.source
        # With no body of its own, the new line keeps what is under the old one, edits and all.
        first = self._replaced.get((node, source))
        if first and (new.body or node.head.span.source is source):
            related = ("It is first replaced here.", first)
            raise error("This file replaces the same thing twice.", new.span, "Keep just one of them.", related)
        self._note_replaced(node, new.span)
        self._touch(node, new.span)
        old_children = node.children
        new = _keeping_the_unsaid(node.head, new)
        node.become(replace(node.line, line=new) if isinstance(node.line, lines.Amendment) else new)
        if not new.body:
            node.children = [child for child in old_children if not _speaks_of_the_old_value(child.head)]

    def _note_replaced(self, node: Node, span: Span) -> None:
        for around in node.lineage():
            self._replaced.setdefault((around, span.source), span)


def _reopens(line: Line) -> bool:
    return isinstance(line, lines.Kind) and line.reopens


def _only_roll(container: Node, line: Line) -> Node:
    rolls = [node for node in container.descendants() if isinstance(node.head, lines.Roll) and not node.removed]
    rolls = [node for node in rolls if node.parent is container] or rolls
    if len(rolls) != 1:
        hint = 'Put this line under "change roll NAME:".' if rolls else "It has no roll to add this to."
        raise error("It is not clear which roll this belongs to.", line.span, hint)
    return rolls[0]


def _place_for(container: Node, line: Line) -> int | None:
    """Requirements, asks and costs go with those at the top of an action; other lines go last."""
    is_cost = isinstance(line, lines.Adjust) and line.verb == "spend"
    if not isinstance(container.head, lines.Action) or not (is_cost or isinstance(line, _OPENING_STEPS)):
        return None
    goes_after = _DESCRIPTIONS if isinstance(line, _DESCRIPTIONS) else (*_OPENING_STEPS, lines.Value)
    for index, child in enumerate(container.children):
        if not isinstance(child.head, goes_after):
            return index
    return None


def _only_one(found: list[Node], edit: lines.Amendment) -> Node:
    node, *others = found
    are_one = (edit.verb == "replace" and _are_rivals(found)) or (edit.verb != "change" and _share_a_heading(found))
    if others and not are_one:
        span = edit.line.span
        hint = 'Write the line out in full, or go step by step, as with "change roll NAME:".'
        places = [("It could mean this.", each.head.span) for each in found[:4]]
        raise error(f'"{span.text}" could mean more than one thing.', span, hint, *places)
    for rival in others:
        rival.removed = edit.span
    return node


def _are_rivals(nodes: list[Node]) -> bool:
    """Whether different variants each added the very same thing."""
    sources = {node.head.span.source for node in nodes}
    are_the_same = len({node.keys[0] for node in nodes}) == 1
    return are_the_same and len(sources) == len(nodes) and all(source.variant for source in sources)


def _share_a_heading(nodes: list[Node]) -> bool:
    """Whether one file has several handlers or reactions that no edit could tell apart."""
    if not all(isinstance(node.head, lines.Handler | lines.Reaction) for node in nodes):
        return False
    traits = [node.parent if node.parent and isinstance(node.parent.head, lines.Effect) else None for node in nodes]
    return len({(node.keys[0], node.head.span.source, trait) for node, trait in zip(nodes, traits, strict=True)}) == 1


def _keeping_the_unsaid(old: Line, new: Line) -> Line:
    """The new line keeps what it does not restate: an action's kind, a roll's name, an ask's type."""
    if isinstance(new, _FOR_A_KIND) and isinstance(old, _FOR_A_KIND):
        return replace(new, kind=new.kind or old.kind)
    if isinstance(new, lines.Roll) and isinstance(old, lines.Roll):
        return replace(new, name=new.name or old.name, opponent=new.opponent or old.opponent)
    if isinstance(new, lines.Ask) and isinstance(old, lines.Ask):
        return replace(new, type=new.type or old.type)
    return new


def _speaks_of_the_old_value(line: Line) -> bool:
    return isinstance(line, lines.Detail) and line.word in ("ours", "means", "worded")
