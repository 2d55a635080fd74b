"""Reports what stopped a command: a mistake, a refusal, or an ask and how to go on from there."""

from ...interpreter import Refused, RetinueError, Unanswered
from ...interpreter.service.terms import question_for
from .terminal import emit, say, tell_of


def tell_of_failure(mistake: RetinueError, as_json: bool) -> None:
    if isinstance(mistake, Unanswered):
        _tell_of_need(mistake, as_json)
        return
    if as_json:
        emit({"refused": isinstance(mistake, Refused), "errors": [each.to_json() for each in mistake.diagnostics]})
    if isinstance(mistake, Refused):
        say(str(mistake), colour="yellow", err=True)
    else:
        tell_of(mistake.diagnostics)


def _tell_of_need(need: Unanswered, as_json: bool) -> None:
    same_dice = ["--seed", str(need.seed)] if need.seed is not None else []
    if as_json:
        question = question_for(need.ask)
        needs = {
            "ask": question.name,
            "takes": question.takes,
            "answer_as": need.answer_as,
            "faces": need.faces,
            "story": need.story,
            "go_on_with": same_dice,
        }
        emit({"refused": False, "errors": [each.to_json() for each in need.diagnostics], "needs": needs})
    if need.faces:
        say("\n".join(need.story), err=True)
    tell_of(need.diagnostics)
    if need.faces and same_dice:
        say(f"Nothing was saved. To go on with the same dice, also add {' '.join(same_dice)}", err=True)
