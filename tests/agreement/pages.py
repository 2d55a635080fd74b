"""Checks that two rules which play differently print differently.

Printing is the cheaper test, so a pair is played only if some document, or `diff`, shows no difference.
"""

import re
from difflib import unified_diff
from functools import cached_property
from itertools import islice

from agreement.odds import shown, spelled
from agreement.pairs import block_end, changed_rules, depth
from agreement.playing import Failure, Move, every_end, game_with, moves_of, rule_file
from retinue.docgen import Style, render
from retinue.docgen.changes import diff
from retinue.interpreter import RetinueError, load_rules

# A quiet value or procedure is spelled out where it is used. Any other quiet or worded line is its author's business.
SPELLED_OUT = re.compile(r"\s*(?:replace )?quietly (?:procedure (\w+)|(\w+)(?: is |\[))")
MODIFIES_ATTACK = re.compile(r"\s*([-+].* to|(dis)?advantage on) (Pals' )?Attack")
IN_A_VALUE = re.compile(r"(?m)^ *((replace )?(Guard is(:(\n.*)+)?|\w+: )|[-+]|.* becomes ).*\bReach")
RESTATED = re.compile(r"(quietly )?(action|procedure|effect|trait|table|event|turn order|on|as soon as|when) ")
OFF_THE_PAGE = re.compile(r'\s*(replace )?quietly |.*\bworded "')


def printed(source, document, member=None):
    return render(source, "markdown", document, Style(charts=False, only=member)).decode()


def text_of(lines):
    return "".join(f"{line}\n" for line in lines)


def as_on_the_page(lines):
    """The same rules, in which all that their author keeps off the page does nothing."""
    kept, at = [], 0
    while at < len(lines):
        line = lines[at]
        end = block_end(lines, at)
        indent = " " * depth(line)
        if re.match(r"\s*(replace )?Guard is", line) and "worded" in "".join(lines[at:end]):
            kept.append(line.partition("Guard")[0] + "Guard is 1")
        elif line.startswith("  Days = "):
            kept.append("  Days = 0")
        elif SPELLED_OUT.match(line) or not OFF_THE_PAGE.match(line):
            kept.append(line)
            end = at + 1
        elif "Days:" in line:
            kept.append(f"{indent}quietly Days: number = 0")
        elif re.match(r"\s*(quietly )?[-+]", line):
            kept.append(f"{indent}> Nothing.")
        else:
            kept.append(f"{indent}nothing happens")
        at = end
    return kept


def definition_at(lines, at):
    """The first line of the definition that holds a line. Each thing under a kind is a definition of its own."""
    heads = [at]
    for above in reversed(range(at)):
        if depth(lines[above]) < depth(lines[heads[-1]]):
            heads.append(above)
    if len(heads) > 1 and lines[heads[-1]].startswith(("kind ", "every ")):
        return heads[-2]
    return heads[-1]


def is_part_of_act(lines, at):
    """Whether a line is in the action, in something that is spelled out there, or in what replaces such a thing."""
    lines_in_act = []
    names = {"Act", "Drill"}
    while True:
        wider = [each for each in range(len(lines)) if spelled_out_as(lines, definition_at(lines, each)) in names]
        if wider == lines_in_act:
            return at in wider
        lines_in_act = wider
        on_the_page = as_on_the_page([lines[each] for each in wider])
        names.update(re.findall(r"\w+", text_of(on_the_page)))


def spelled_out_as(lines, at):
    head = lines[at]
    replaced = re.match(r"\s*replace (?:procedure )?(\w+)", head)
    if replaced and re.search(rf"quietly (procedure )?{replaced[1]}\b(?!:)", text_of(lines)):
        return replaced[1]
    found = SPELLED_OUT.match(head) or re.match(r"action (Act)|procedure (Drill)", head)
    return found and (found[1] or found[2])


def is_table_on_a_card(lines, head):
    """Cards hold actions and procedures, and so only the tables that those read."""
    table = re.match(r"table (\w+)", head)
    readers = [at for at, line in enumerate(lines) if table and depth(line) and table[1] in line]
    return any(is_part_of_act(lines, at) or lines[definition_at(lines, at)].startswith("procedure ") for at in readers)


def modifies_a_roll_in_act(lines, at):
    """Whoever rolls from a sheet or a card has to know all that bears on the roll."""
    rolls = [each for each, line in enumerate(lines) if re.search(r"roll .* as Attack", line)]
    return bool(MODIFIES_ATTACK.match(lines[at])) and any(is_part_of_act(lines, each) for each in rolls)


def is_for_other_sheets(lines):
    """A Captain's sheet gives a named procedure with a Captain's Reach, though another may be made to do it."""
    heads = [lines[definition_at(lines, at)] for at, line in enumerate(lines) if "Reach" in line]
    return any("replace" in head for head in heads) and any(head.startswith("procedure ") for head in heads)


def documents_showing(lines, at):
    """The reference shows everything. The action is on all the rest too, and a few other things are on some."""
    head = lines[definition_at(lines, at)].strip()
    if head.startswith("quietly Reach is") and is_for_other_sheets(lines):
        return ["reference", "screen"]
    if is_part_of_act(lines, at) or modifies_a_roll_in_act(lines, at):
        # Cards do not give a kind's values, and play may differ only through those.
        moves_a_value = "Reach is" in head and IN_A_VALUE.search(text_of(lines))
        return ["reference", "screen", "sheet"] if moves_a_value else ["reference", "screen", "cards", "sheet"]
    if head.startswith("procedure ") or is_table_on_a_card(lines, head):
        return ["reference", "screen", "cards"]
    if head.startswith(("table ", "on ", "as soon as ", "when ", "turn order", "Guard is", "+", "-")):
        return ["reference", "screen"]
    return ["reference"]


def summary(end):
    """What a move came to, in all that matters to later play."""
    if isinstance(end, Failure):
        return "refused" if end.is_refusal else "an error"
    clock = [str(change["new"]) for change in end.outcome["changes"] if not change["member"]]
    results = {name: spelled(value) for name, value in end.outcome["results"].items()}
    facts = [*clock, *(f"{name}={value}" for name, value in sorted(results.items()))]
    for member, sheet in end.sheets.items():
        facts += [f"{member}'s {fact}" for fact in facts_on(sheet)]
    return f"[{'; '.join(facts)}]"


def facts_on(sheet):
    """A quiet derived value matters only through what uses it."""
    facts = [f"{term}={spelled(value)}" for term, value in sheet["values"].items() if term != "Reach"]
    for part in ("caps", "effects", "waits"):
        facts += [f"{part} {term}={value}" for term, value in sheet[part].items()]
    return sorted(facts)


class Pair:
    """Two versions of a case's rules, by the names of their files."""

    def __init__(self, case, old, new):
        self.case, self.paths = case, (old, new)

    def games(self):
        """For each cast that both versions allow, a game under each."""
        for cast in self.case.casts:
            try:
                yield [game_with(path, cast) for path in self.paths]
            except RetinueError:
                continue

    def difference(self, games, moves):
        """How play differs between two games, or None if it was not seen to."""
        for move in moves:
            old, new = (every_end(game.text, move) for game in games)
            before, after = old.chances(summary), new.chances(summary)
            # What was not explored may have made up for a gap, but only for so much of one.
            gaps = [abs(before[end] - after[end]) for end in before | after]
            if max(gaps, default=0) > max(old.unexplored, new.unexplored):
                was, now = shown(before - after), shown(after - before)
                return f"{games[0].text}{move}\nwas: {was}\nnow: {now}"
        return None

    @cached_property
    def any_difference(self):
        moves = moves_of(self.case)
        if "event Dawn" in self.case.rules:
            moves.append(Move(time="2 days"))
        return next(filter(None, (self.difference(games, moves) for games in self.games())), None)

    def difference_unseen_on(self, document):
        """How play differs, if the document does not."""
        if document != "sheet":
            old, new = (printed(load_rules(path), document) for path in self.paths)
            return self.any_difference if old == new else None
        for games in islice(self.games(), 1):
            # A chance that moves with a modifier does not tell the player to add it.
            old, new = (re.sub(r"\d+%", "", printed(game, "sheet", "Ada")) for game in games)
            if old == new:
                return self.difference_for_ada()
        return None

    def difference_for_ada(self):
        """How her action differs in the first cast. Bo's own values are for his sheet, so they must start the same."""
        for games in islice(self.games(), 1):
            old, new = (facts_on(game.show("Bo").to_json()) for game in games)
            if old == new:
                return self.difference(games, moves_of(self.case)[:1])
        return None


def differs_on_the_page(case, old_lines, new_lines, document):
    """Whether play still differs, without the lines that the author keeps off the page."""
    old_shown, new_shown = as_on_the_page(old_lines), as_on_the_page(new_lines)
    if (old_shown, new_shown) == (old_lines, new_lines):
        return True
    with rule_file(text_of(old_shown)) as old, rule_file(text_of(new_shown)) as new:
        pair = Pair(case, old, new)
        if document == "sheet":
            return bool(pair.difference_for_ada())
        return bool(pair.any_difference)


def compare_pair(findings, pair, at, new_lines):
    old_lines = pair.case.rules.splitlines()
    change = "\n".join(marked_change(old_lines, new_lines))
    findings.counts["pairs compared in print"] += 1
    if not diff(*map(load_rules, pair.paths)).to_json()["differences"]:
        findings.counts["pairs that diff calls the same, and so were played"] += 1
        if pair.any_difference:
            findings.disagree("diff sees no change", change, pair.any_difference)
    for document in documents_showing(old_lines, at):
        difference = pair.difference_unseen_on(document)
        if difference and differs_on_the_page(pair.case, old_lines, new_lines, document):
            findings.disagree(f"the {document} is the same for rules that play differently", change, difference)
            return


def compare_changes_page(findings, pair, at, new_lines):
    """A variant that restates the changed definition must not have the page of one that restates it as it was."""
    old_lines = pair.case.rules.splitlines()
    head = definition_at(old_lines, at)
    # Those that share a heading are replaced together.
    if head == at or not RESTATED.match(old_lines[head]) or old_lines.count(old_lines[head]) > 1:
        return
    # This is slow, and that page is made from `diff`, so a share is enough, but for quiet rules, which it may hide.
    if pair.case.choice % 5 and not old_lines[head].startswith("quietly"):
        return
    pages = []
    for lines in (old_lines, new_lines):
        restated = text_of(lines[head : block_end(lines, head)])
        with rule_file(f'ruleset "House"\nextends "{pair.paths[0]}"\nreplace {restated}') as variant:
            # Naming the rules that rest on a change does not say what it is.
            pages.append(printed(load_rules(variant), "changes").partition("## What follows")[0].strip())
    findings.counts["pairs compared as variants"] += 1
    if pages[0] == pages[1] and pair.any_difference and differs_on_the_page(pair.case, old_lines, new_lines, "changes"):
        change = marked_change(old_lines, new_lines)
        findings.disagree("a variant's changes are not on its page", *change, pair.any_difference)


def marked_change(old_lines, new_lines):
    return list(unified_diff(old_lines, new_lines, lineterm="", n=1))[2:]


def compare_with_a_change(findings, case, path):
    for at, new_lines in islice(changed_rules(case), 3):
        with rule_file(text_of(new_lines)) as new:
            try:
                load_rules(new)
            except RetinueError:
                continue
            pair = Pair(case, path, new)
            compare_pair(findings, pair, at, new_lines)
            compare_changes_page(findings, pair, at, new_lines)
            return
