"""Checks that the odds of an action, a scenario and some dice are those of play over every roll."""

import re
from collections import Counter
from fractions import Fraction
from functools import partial

from agreement.playing import (
    WHOLE_GAME,
    Failure,
    Played,
    every_end,
    every_roll,
    game_with,
    message_of,
    moves_of,
    rule_file,
    sheets_of,
)
from agreement.staging import REFUSED, Stage
from retinue.interpreter import Refused, RetinueError, action_odds, dice_odds, load_rules, roll, scenario_odds

# Exact odds may leave out this much, where dice explode or a loop has no longest length.
LEFT_OUT = Fraction(1, 10**8)
# Following exploding dice any further is slow. The odds say how much that cuts off for each roll, of at most so many.
DEPTH = 7
MOST_ROLLS = 20
TRIALS = 6


def spelled(value):
    """One spelling for a value in play's JSON, and for the same as a key of the odds' outcomes."""
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, dict):
        value = value["text"]
    if isinstance(value, list | tuple):
        value = ", ".join(map(spelled, value))
    if value in (None, "", "nobody", "nothing"):
        return "none"
    return str(value).replace(" and ", ", ")


def outcomes_of(measure):
    return {spelled(value): Fraction(chance) for value, chance in measure["outcomes"].items()}


def shown(chances):
    return ", ".join(f"{value}: {chance}" for value, chance in sorted(chances.items()))


def agree(weighed, played, unexplored=0, left_out=LEFT_OUT):
    """With all explored they must be equal. Otherwise, what was not explored may have gone to any value."""
    if not unexplored:
        return +Counter(weighed) == +played
    gaps = [weighed.get(value, 0) - played.get(value, 0) for value in {*weighed, *played}]
    return all(-left_out <= gap <= unexplored + left_out for gap in gaps)


class Comparison:
    """One question, put both to play and to the odds. `sort` says what it is about."""

    def __init__(self, findings, sort, question, tree):
        self.findings, self.sort, self.question, self.tree = findings, sort, question, tree

    def disagree(self, sort, *details):
        self.findings.disagree(f"{self.sort}: {sort}", self.question, *details)

    def ask(self, odds_of):
        """The odds as JSON, or None if they end as play does, in an error or a refusal, or cannot be compared."""
        errors = self.tree.errors()
        try:
            odds = odds_of().to_json()
        except RetinueError as error:
            self.check_error(error, errors)
            return None
        if errors and odds["exact"]:
            self.disagree("odds are given where play can fail", *errors)
        return None if errors else odds

    def simulate(self, odds_of):
        """An estimate as JSON, or None if its few trials are all refused or meet an error."""
        try:
            return odds_of(trials=TRIALS, seed=1).to_json()
        except Refused:
            return None
        except RetinueError as error:
            self.check_error(error, self.tree.errors())
            return None

    def check_error(self, error, errors):
        message = message_of(error)
        if isinstance(error, Refused):
            is_played = all(isinstance(end, Failure) and end.is_refusal for end, _ in self.tree.ends)
        else:
            is_played = message in errors or (message.startswith(REFUSED) and REFUSED in errors)
            is_played = is_played or self.tree.unexplored > 0
        if not is_played:
            self.disagree("odds fail where play does not, or not so", f"odds: {message}", f"play: {errors}")

    def check(self, odds, name, played, sort):
        """An estimate may only give what play can. Exact odds must be play's."""
        measure = odds["measures"][name]
        weighed = outcomes_of(measure)
        if odds["exact"]:
            left_out = LEFT_OUT + MOST_ROLLS * Fraction(odds.get("cut off", 0))
            is_right = agree(weighed, played, self.tree.unexplored, left_out)
        else:
            sort = f"simulated {sort}"
            is_right = self.tree.unexplored or weighed.keys() <= played.keys()
        if not is_right:
            self.disagree(f"{sort} differs", name, f"odds: {shown(weighed)}", f"play: {shown(played)}")
        elif odds["exact"] and not self.tree.unexplored and "mean" in measure and "unit" not in measure:
            self.check_mean(name, Fraction(measure["mean"]), played)

    def check_mean(self, name, mean, played):
        numbers = {"yes": 1, "no": 0}
        right = sum(Fraction(numbers.get(value, value)) * chance for value, chance in played.items())
        if mean != right:
            self.disagree("a mean differs", name, f"odds: {mean}", f"play: {right}")

    def count(self, odds):
        if odds and not odds["exact"]:
            how = "only estimated"
        elif self.tree.unexplored:
            how = "weighed within bounds"
        else:
            how = "weighed exactly"
        self.findings.counts[f"{self.sort}s {how}"] += 1


def is_read_from_sheets(measure, sheets):
    return "'s " in measure or measure in sheets[WHOLE_GAME]["values"]


def value_in(sheets, measure):
    """A value of an effect or a trait is 0 for a member who lacks that."""
    member, _, term = measure.partition("'s ") if "'s " in measure else (WHOLE_GAME, "", measure)
    sheet = sheets[member]
    if term in sheet["values"]:
        return spelled(sheet["values"][term])
    if "'s " in term:
        return "none" if term.endswith("Source") else "0"
    return spelled(term in sheet["effects"])


def reported(tree, name):
    """A number that was not reported counts as 0."""
    values = [end.outcome["results"][name] for end, _ in tree.ends if name in results_of(end)]
    usual = 0 if all(type(value) is int for value in values) else None
    if values and isinstance(values[0], dict) and "unit" in values[0]:
        # The only amounts that are generated are Money, and none of it is written in the largest unit.
        usual = "0 gp"
    return tree.chances(lambda end: spelled(results_of(end).get(name, usual)))


def results_of(end):
    return end.outcome["results"] if isinstance(end, Played) else {}


def notes_of(end):
    return end.outcome["trace"] if isinstance(end, Played) else []


def bands_among(notes):
    """The band that each roll fell in, as the odds name it."""
    rolls = [note for note in notes if "band" in note]
    return [note["band"] or {True: "Succeed", False: "Fail", None: "Other"}[note["succeeded"]] for note in rolls]


def bands_in(end):
    return bands_among(notes_of(end))


def comings_and_goings(end):
    """How many of each kind joined, and who left, as the odds name those measures."""
    changes = end.outcome["changes"] if isinstance(end, Played) else []
    moves = [change for change in changes if change["member"] and not change["term"]]
    sheets = [end.sheets[change["member"]] for change in moves if change["new"]]
    joined = Counter(f"New {sheet['preset'] or sheet['kind']}" for sheet in sheets)
    left = {f"{change['member']} leaves": "yes" for change in moves if not change["new"]}
    return {name: str(count) for name, count in joined.items()} | left


def check_action(comparison, odds, before):
    """Each measure is the refusal, a member's value, a report or a roll. All that play can do must be among them."""
    tree, left = comparison.tree, dict(odds["measures"])
    refusals = tree.chances(lambda end: spelled(isinstance(end, Failure)))
    if left.pop("Refused", None):
        comparison.check(odds, "Refused", refusals, "the chance of refusal")
    elif refusals["yes"] and odds["exact"]:
        comparison.disagree("a refusal is missing", shown(refusals))
    moved = {name for end, _ in tree.ends for name in comings_and_goings(end)}
    for name in [name for name in left if name.startswith("New ") or name.endswith(" leaves")]:
        del left[name]
        nothing = "0" if name.startswith("New ") else "no"
        played = tree.chances(lambda end, name=name, nothing=nothing: comings_and_goings(end).get(name, nothing))
        comparison.check(odds, name, played, "who joins or leaves")
    if odds["exact"] and moved - odds["measures"].keys():
        comparison.disagree("who joins or leaves is missing", moved, list(odds["measures"]))
    for name in [name for name in left if is_read_from_sheets(name, before)]:
        del left[name]
        # A member who has left has no sheet to compare with.
        if name.partition("'s ")[0] + " leaves" in moved:
            continue
        afterwards = tree.chances(lambda end, name=name: value_in(getattr(end, "sheets", before), name))
        comparison.check(odds, name, afterwards, "a value")
    if odds["exact"] and not tree.unexplored:
        check_changes_listed(comparison, odds, before)
        check_reports(comparison, odds, left)
        check_bands(comparison, left)


def check_changes_listed(comparison, odds, before):
    played = [end for end, _ in comparison.tree.ends if isinstance(end, Played)]
    changes = [change for end in played for change in end.outcome["changes"] if change["direct"] and change["member"]]
    for member, term in sorted({(change["member"], change["term"]) for change in changes}):
        # The values of an effect come and go with it, and that is measured.
        if not term or "'s " in term:
            continue
        if member != "(game)" and (member not in before or f"{member} leaves" in odds["measures"]):
            continue
        name = term if member == "(game)" else f"{member}'s {term}"
        can_change = any(value_in(end.sheets, name) != value_in(before, name) for end in played)
        if can_change and name not in odds["measures"]:
            comparison.disagree("a value that changes is missing", name)


def check_reports(comparison, odds, left):
    """Takes each report's measure out of those `left`. Where a roll has the same name, either may be renamed."""
    names = {name for end, _ in comparison.tree.ends for name in results_of(end)} - {"takes"}
    for name in sorted(names):
        played = reported(comparison.tree, name)
        alike = [each for each in left if name in each]
        equal = [each for each in alike if agree(outcomes_of(left[each]), played)]
        if alike:
            chosen = (equal or alike)[0]
            comparison.check(odds, chosen, played, "a report")
            del left[chosen]
        else:
            comparison.disagree("a report is missing", name, list(odds["measures"]))


def check_bands(comparison, measures):
    """However the rolls are named, each band must come up as often, on average, as it does in play."""
    weighed, played, in_doubt = Counter(), Counter(), Counter()
    for measure in measures.values():
        weighed.update(outcomes_of(measure))
    for end, chance in comparison.tree.ends:
        notes = notes_of(end)
        refusals = [at for at, note in enumerate(notes) if note.get("text", "").startswith("None of that counts")]
        last_refusal = max(refusals, default=0)
        for band in bands_among(notes[:last_refusal]):
            in_doubt[band] += chance
        for band in bands_among(notes[last_refusal:]):
            played[band] += chance
    # The story does not say where a `try` began, so the odds may count any part of the rolls before its refusal.
    played += in_doubt & (weighed - played)
    # A roll that has no target and no bands is in the story, but is no measure.
    for ignored in ("Not rolled", "Other"):
        del weighed[ignored], played[ignored]
    if not agree(weighed, played):
        comparison.disagree("the bands differ", f"odds: {shown(weighed)}", f"play: {shown(played)}")


def compare_move(findings, game, move):
    before = sheets_of(game)
    comparison = Comparison(findings, "action", f"{game.text}{move}", every_end(game.text, move))
    odds_of = partial(action_odds, game, move.member, move.action, move.answers, depth=DEPTH)
    odds = comparison.ask(odds_of)
    comparison.count(odds)
    if not odds:
        return
    check_action(comparison, odds, before)
    if estimate := comparison.simulate(odds_of):
        check_action(comparison, estimate, before)
    if sheets_of(game) != before:
        comparison.disagree("asking for odds changes the game")


def compare_actions(findings, case, path):
    # Events are tried with the first cast only. The later casts are for telling a pair apart.
    for cast, moves in zip(case.casts[:2], (moves_of(case), moves_of(case)[:1]), strict=True):
        try:
            game = game_with(path, cast)
        except RetinueError:
            findings.counts["casts that the rules do not allow"] += 1
            continue
        for move in moves:
            compare_move(findings, game, move)


def sizes_in(scenario):
    if "vary Size from 1 to 3 by 2" in scenario:
        return [{"Size": 1}, {"Size": 3}]
    if "vary Size over 0, 2" in scenario:
        return [{"Size": 0}, {"Size": 2}]
    return [{}]


def compare_scenario(findings, case):
    stage = Stage(case)
    with rule_file(case.rules + case.scenario + stage.rules) as path:
        try:
            rules = load_rules(path)
        except RetinueError:
            findings.counts["scenarios not accepted"] += 1
            return
        trees = [(values, stage.play(path, values)) for values in sizes_in(case.scenario)]
        # A sweep fails as a whole, if any of its cases does.
        whole = trees[0][1]._replace(
            ends=[end for _, tree in trees for end in tree.ends], unexplored=max(tree.unexplored for _, tree in trees)
        )
        sweep = Comparison(findings, "scenario", case.scenario, whole)
        odds_of = partial(scenario_odds, rules, "Bout", depth=DEPTH)
        odds = sweep.ask(odds_of)
        sweep.count(odds)
        if not odds:
            return
        for answer in filter(None, [odds, sweep.simulate(odds_of)]):
            for cell, (values, tree) in zip(answer.get("cases", [answer]), trees, strict=True):
                comparison = Comparison(findings, "scenario", f"{case.scenario}{values or ''}", tree)
                for name in re.findall(r"measure (\w+)", case.scenario):
                    played = tree.chances(lambda end, name=name: spelled(end[name]))
                    comparison.check({"exact": answer["exact"], **cell}, name, played, "a measure")


def compare_dice(findings, text):
    tree = every_roll(lambda faces: roll(text, dice=faces).total)
    comparison = Comparison(findings, "dice expression", text, tree)
    odds = comparison.ask(lambda: dice_odds(text))
    comparison.count(odds)
    if odds:
        for answer in filter(None, [odds, comparison.simulate(partial(dice_odds, text))]):
            comparison.check(answer, "Total", tree.chances(spelled), "the total")


def compare_odds(findings, case, path):
    compare_actions(findings, case, path)
    compare_scenario(findings, case)
    compare_dice(findings, case.dice)
