"""Checks that the numbers and chances on sheets and cards are those of play."""

import re

from agreement.odds import bands_in
from agreement.pages import printed
from agreement.playing import WHOLE_GAME, Failure, Played, every_roll, game_with, rule_file, sheets_of
from retinue.interpreter import RetinueError, new_game

NUMBER = r"[-+−]?\d+"
CHANCE_ROW = re.compile(r"(?m)^ *\| ([^|]+) \|.*\| (\d+)% \|$")
# Where rules reach other members, a sheet may need their kinds' rules too.
OTHER_MEMBERS = re.compile(r"'s? |Foe|Pal|among|whose")


def check_numbers(findings, where, text, sheet):
    """Wherever a term is followed by a bare number, or a pool by "2 of 6", those are the member's own."""
    text = re.sub(r"[*|▣☐]", "", text)
    for term, value in sheet["values"].items():
        found = re.search(rf"(?m)(?:^|·|^>? ?-) *{term} +({NUMBER})(?: of ({NUMBER}))? *(?:$|·)", text)
        if not found or type(value) is not int:
            continue
        findings.counts["numbers compared on sheets and cards"] += 1
        numbers = [int(number.replace("−", "-")) for number in found.groups() if number]
        right = [value, sheet["caps"].get(term)]
        if numbers != right[: len(numbers)]:
            findings.disagree(
                f"a number on {where} is not that of play", f"{term}: {numbers}, and in play {right}", text
            )


def check_chances(findings, case, game, text):
    """Where the rules have just one roll, the chances beside its bands are those of the first time that it is made."""
    rows = CHANCE_ROW.findall(text)
    # A roll of a chosen value has a column for each choice.
    if not rows or re.search(r"% \| \d+% \|", text) or len(re.findall(r"\broll ", case.rules)) != 1:
        return
    tree = every_roll(lambda faces: bands_if_forced(game, case, faces))
    rolled = [(bands[0], chance) for bands, chance in tree.ends if bands and not isinstance(bands, Failure)]
    if tree.unexplored or tree.errors() or not rolled:
        return
    findings.counts["rolls whose chances on a sheet were compared"] += 1
    for band, percent in rows:
        band = band.replace("–", "-").replace("−", "-")
        of_all = 100 * sum(chance for each, chance in rolled if each == band)
        once_rolled = of_all / sum(chance for _, chance in rolled)
        # Where the roll may not be made at all, a chance is true read either way.
        if abs(int(percent) - of_all) >= 1 and abs(int(percent) - once_rolled) >= 1:
            findings.disagree("a chance on a sheet is not that of play", game.text, text, f"{band}: {float(of_all)}%")


def bands_if_forced(game, case, faces):
    """Forced, as an action that is refused in the end does not tell what it rolled."""
    outcome = game.do("Ada", "Act", case.answers, dice=faces, force=True, dry_run=True)
    return bands_in(Played(outcome.to_json(), {}, ""))


def check_replaced_rule(findings, rules):
    """A Captain's sheet must not give a Fighter's Reach in place of a Captain's, so that is made easy to spot."""
    if not re.search(r"replace (quietly )?Reach", rules) or OTHER_MEMBERS.search(rules):
        return
    with rule_file(re.sub(r"(?m)^  quietly Reach is .*", "  quietly Reach is 7777", rules)) as path:
        try:
            game = new_game(path)
            game.add("Captain", "Ada", force=True)
        except RetinueError:
            return
        page = printed(game, "sheet", "Ada")
    findings.counts["sheets of a sub-kind that replaces a quiet rule"] += 1
    if re.search("7,?777", page):
        findings.disagree("a sheet gives a rule that its member's kind replaces", page)


def section_on(name, page):
    return "".join(re.findall(rf"(?ms)^#+ {name}\b.*?(?=^#|\Z)", page))


def compare_numbers(findings, case, path):
    check_replaced_rule(findings, case.rules)
    try:
        game = game_with(path, case.casts[0])
    except RetinueError:
        return
    cards = printed(game, "cards")
    sheets = sheets_of(game)
    page = printed(game, "sheet", "Ada")
    check_numbers(findings, "a sheet", page.split("\n#")[0], sheets["Ada"])
    check_chances(findings, case, game, section_on("Act", page))
    del sheets[WHOLE_GAME]
    for name, sheet in sheets.items():
        # One that was created with no name has that of its preset, which has a card too.
        title = f"{name} · {name}" if name == sheet["preset"] else name
        check_numbers(findings, "a member's card", section_on(title, cards), sheet)
    if "preset Veteran" in case.rules:
        alone = new_game(path)
        alone.add("Veteran", "Cy", force=True)
        check_numbers(findings, "a preset's card", section_on("Veteran", cards), alone.show("Cy").to_json())
