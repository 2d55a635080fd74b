"""The GM's screen: formulas, costs, targets and tables on one landscape page."""

from ..interpreter.model import Action, Entry, Handler, Kind, Rules, Table
from .model import Block, Document, Group, Heading, Paragraph, Part, Span, StatBlock, words
from .model import Table as Grid
from .reference import Book
from .voice import OURS


def screen(rules: Rules, gm: bool) -> Document:
    books = [Book(rules, ruleset, gm, terse=True) for ruleset in rules.rulesets]
    parts = tuple(Part(book.ruleset.title, book.subtitle(), blocks=tuple(_panels(book))) for book in books)
    return Document("screen", f"{rules.title}: screen", parts, footer(books))


def footer(books: list[Book]) -> str:
    notes = [f"{OURS} marks what is ours, and not in the original rules."] * any(book.voice.marked for book in books)
    notes += ["The reference has the credits and any licence."] * any(
        book.passages("credit") or book.passages("licence") for book in {book.ruleset: book for book in books}.values()
    )
    return " ".join(notes)


def _panels(book: Book) -> list[Group]:
    panels: list[Group] = []
    owners = dict(book.items)
    actors = {kind for item, kind in book.items if isinstance(item, Action | Handler)}
    for section, items in book.laid_out():
        formulas: list[Block] = []
        rules: list[Group] = []
        owner: Kind | None = None
        presets = [block for _, blocks in items for block in blocks if isinstance(block, StatBlock)]
        for item, blocks in items:
            body = tuple(block for block in blocks if not isinstance(block, Heading))
            if isinstance(item, Action | Handler) and body:
                rules.append(Group(book.rule_title(item) + f" ({item.kind.name})" * (len(actors) > 1), "", body))
            elif isinstance(item, Table):
                rules.append(Group(item.name, "", body))
            elif not isinstance(item, Kind) and not (
                isinstance(item, Entry) and (item in book.voice.printed or not book.values.meaning(item))
            ):
                kind = owners.get(item)
                if body and kind and kind is not owner and len(book.ruleset.kinds) > 1:
                    formulas.append(Paragraph((Span(kind.name, bold=True, italic=True),), "meta", leads=True))
                owner = kind if body else owner
                formulas += body
        panels += (
            [Group(section.title or "Values", "section", tuple(formulas))]
            if formulas or (rules and section.title)
            else []
        )
        panels += [*rules, *([_roster(presets)] if presets else [])]
    return panels


def _roster(presets: list[StatBlock]) -> Group:
    """Stat blocks as a line each, leaving out what they all share."""
    shared = (
        set(presets[0].stats).intersection(*(preset.stats for preset in presets)) if len(presets) > 1 else set[object]()
    )
    rows = tuple(
        (
            words(each.title, bold=True),
            words(", ".join(f"{name} {value}" for name, value in each.stats if (name, value) not in shared)),
        )
        for each in presets
    )
    return Group("Stat blocks", "", (Grid((presets[0].subtitle, "Values"), rows, "lL"),))
