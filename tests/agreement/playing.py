"""Plays a game once for every way that the dice can fall. This is the oracle, so it never asks for odds.

Play is given no dice at first. Each time that it says which die it lacks, it is tried again with each face of that die.
"""

import hashlib
import re
from collections import Counter, deque
from contextlib import contextmanager
from fractions import Fraction
from pathlib import Path
from typing import NamedTuple

from retinue.interpreter import Game, Refused, RetinueError, new_game

DIE_NEEDED = re.compile(r"Too few dice: .*d(\d+|F|\[[-\d, ]+\])")
# Exploding dice never run out of ways to fall, so whatever is left after so many plays stays unexplored.
MOST_PLAYS = 64
WHOLE_GAME = "The Game"


class Failure(NamedTuple):
    """Play was refused, or stopped with an error."""

    message: str
    is_refusal: bool = False


class Played(NamedTuple):
    """`outcome` and each member's entry in `sheets` are as in JSON. `text` is the game file afterwards."""

    outcome: dict
    sheets: dict
    text: str


class Tree(NamedTuple):
    """Each end that play came to, with its chance, and the chance of the rolls that were not followed to an end."""

    ends: list
    unexplored: Fraction

    def errors(self):
        return {end.message for end, _ in self.ends if isinstance(end, Failure) and not end.is_refusal}

    def chances(self, value_of):
        found = Counter()
        for end, chance in self.ends:
            found[value_of(end)] += chance
        return found


class Move(NamedTuple):
    """An action, an event, or with no `action` a wait."""

    member: str | None = None
    action: str | None = None
    answers: dict | None = None
    time: str = ""

    def make(self, game, **options):
        if self.time:
            return game.wait(self.time, **options)
        return game.do(self.member, self.action, self.answers, **options)

    def __str__(self):
        if self.time:
            return f"wait {self.time}"
        return f"do {self.action} for {self.member or 'everyone'} with {self.answers or {}}"


def message_of(error):
    return error.diagnostics[0].message


def faces_of(die):
    if die == "F":
        return [-1, 0, 1]
    if die.isdigit():
        return list(range(1, int(die) + 1))
    return [int(face) for face in die.strip("[]").split(",")]


def every_roll(play):
    """`play` takes the faces to show, and gives an end."""
    ends = []
    pending = deque([((), Fraction(1))])
    for _ in range(MOST_PLAYS):
        if not pending:
            break
        shown, chance = pending.popleft()
        try:
            ends.append((play(shown), chance))
        except RetinueError as error:
            needed = DIE_NEEDED.match(message_of(error))
            if not needed:
                ends.append((Failure(message_of(error), isinstance(error, Refused)), chance))
                continue
            faces = faces_of(needed[1])
            for face, count in Counter(faces).items():
                pending.append(((*shown, face), chance * Fraction(count, len(faces))))
    return Tree(ends, sum((chance for _, chance in pending), Fraction(0)))


def sheets_of(game):
    """The whole game has one too, with the order of turns among its values."""
    whole = game.show(None).to_json()
    whole["values"] |= {"Turns": str(game.turns), "Whose turn": game.turns and game.turns.acting}
    return {WHOLE_GAME: whole} | {sheet.name: sheet.to_json() for sheet in game.show_all()}


def every_end(text, move, with_sheets=True):
    """All that a move can come to in the game whose file is `text`."""
    game = Game(text)

    def play(faces):
        # A move that fails changes nothing, so only one that goes through uses the game up.
        nonlocal game
        outcome = move.make(game, dice=faces)
        played, game = game, Game(text)
        return Played(outcome.to_json(), sheets_of(played) if with_sheets else {}, played.text)

    return every_roll(play)


def game_with(path, cast):
    game = new_game(path)
    for member in cast:
        game.add(member.kind, member.name, member.values, force=True)
    for member in cast:
        if member.effects:
            game.set(member.name, member.effects, force=True)
    if cast[-1].is_fighting:
        game.do(None, "Opening", seed=1)
        # If that has retired her, the cast is of no use.
        game.member("Ada")
    return game


def moves_of(case):
    """The generated action, any event that has a handler, and the actions that themes add."""
    moves = [Move("Ada", "Act", case.answers)]
    if "on Bell" in case.rules:
        moves.append(Move(None, "Bell"))
    if "\non Dawn" in case.rules:
        moves.append(Move("Bo", "Dawn"))
    if "turn order" in case.rules and "action Pass" in case.rules:
        moves += [Move(None, "Opening"), Move("Ada", "Pass")]
    moves += [Move("Ada", action) for action in ("Shove", "Lash") if f"action {action}" in case.rules]
    return moves


@contextmanager
def rule_file(text):
    """The name of a file in the current folder that holds the text, for as long as the block lasts."""
    path = Path(f"r{hashlib.sha256(text.encode()).hexdigest()[:12]}.rules")
    is_new = not path.exists()
    path.write_text(text, encoding="utf-8")
    try:
        yield path.name
    finally:
        if is_new:
            path.unlink()
