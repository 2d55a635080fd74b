"""Our words for the shorthand that looks at the same dice twice, and so needs them named first."""

from collections.abc import Sequence
from string import digits

from ..dialects import AVRAE, ROLL20, ROLLER, UNEQUAL, Known, Option, faces, readings, selects, test_of, written
from ..shorthand import Shorthand, has_dice, has_fractions
from ..tokens import Word
from .phrasebook import COMPARISONS
from .stumble import Stumble
from .wording import Wording, bracketed, free_names

ByProgram = dict[str, Wording]


def with_names(at: Stumble, found: Shorthand) -> ByProgram:
    return _counting_fractions(at, found) or _of_one_pool(at, found) or _keeping_across_a_formula(at, found)


def filled(at: Stumble, found: Shorthand, reading: str) -> str:
    """With its parts as they were typed."""
    first, *pieces = reading.split("@")
    return first + "".join(at.typed(part) + piece for part, piece in zip(found.parts, pieces, strict=False))


def _in_place(at: Stumble, sum_: str) -> str:
    return f"({sum_})" if at.before.among("*", "/", "-") or at.after.among("*", "/", "rounded") else sum_


def _are_tests(options: Sequence[Option]) -> bool:
    return all(option.number.lstrip("-").isdigit() for option in options)


def _programs_with(options: Sequence[Option]) -> tuple[str, ...]:
    return (ROLLER,) if any(option.test in UNEQUAL for option in options) else (ROLL20, ROLLER)


def _failures(hit: Option, miss: Option, program: str) -> str:
    """A die that is a success is no failure, so it is first treated as a face that does not fail."""
    near = [int(option.number) + step for option in (hit, miss) for step in (-1, 0, 1)]
    if program != ROLLER or not any(selects(hit, face, program) and selects(miss, face, program) for face in near):
        return f"Pool counting {faces(miss, program)}"
    safe = next(face for face in near if not selects(miss, face, program))
    return f"Pool treating {faces(hit, program)} as {written(safe)} counting {faces(miss, program)}"


def _of_one_pool(at: Stumble, found: Shorthand) -> ByProgram:
    options, dice = found.options, _count_before(at) + filled(at, found, found.dice)
    if not options or not _are_tests(options):
        return {}
    first, last, programs = options[0], options[-1], _programs_with(options)

    def counted(option: Option, program: str) -> str:
        return f"Pool counting {faces(option, program)}"

    def wording(rolled: str, formula: str) -> Wording:
        return Wording((f"roll {rolled} as Pool",), _in_place(at, formula))

    match [option.letters for option in options]:
        # Successes less failures.
        case ["", "f"]:
            return {
                each: wording(dice, f"{counted(first, each)} - {_failures(first, last, each)}") for each in programs
            }
        # Each further die loses 1, and there is one for each die that explodes.
        case ["!p"] | ["!!p"] if not found.parts:
            rolled = {each: f"{dice} exploding on {faces(first, each)}" for each in programs}
            return {each: wording(rolled[each], f"Pool - {counted(first, each)}") for each in programs}
        # One more die, if any shows the face.
        case ["ra"] if not found.parts and not found.readings:
            die = found.dice.lstrip(digits)
            return {AVRAE: wording(dice, f"Pool + ({die} if {counted(first, AVRAE)} is above 0)")}
        # Both ends are kept.
        case ["kh", "kl"] | ["kl", "kh"] if at.word.text[0] != "{" and len(found.parts) != 1:
            kept = {option.letters: option.number for option in options}
            return {AVRAE: wording(dice, f"Pool - Pool dropping highest {kept['kh']} dropping lowest {kept['kl']}")}
        case _:
            return {}


def _count_before(at: Stumble) -> str:
    """That of `(Level)d10>7f1` stands outside the shorthand."""
    is_counted = at.before.among(")") and at.before.end == at.word.start
    count = bracketed(at.words[at.position - 1 :: -1]) if is_counted else ()
    return at.typed(count[::-1]) if count else ""


def _counting_fractions(at: Stumble, found: Shorthand) -> ByProgram:
    """`{4d6, 20/2d10}>10`. A die shows a whole number, so each part is compared by itself."""
    options, names = found.options, free_names(at)
    is_count = [option.letters for option in options] in ([""], ["", "f"]) and _are_tests(options)
    if not is_count or not any(map(has_fractions, found.parts)) or len(found.parts) > len(names):
        return {}
    typed = [at.typed(part) for part in found.parts]

    def holds(part: str, option: Option, program: str) -> str:
        return f"{part} {COMPARISONS[test_of(option, program)]} {option.number}"

    def wording(program: str) -> Wording:
        if len(options) == 1:
            return Wording(
                (), _in_place(at, " + ".join(f"(1 if {holds(part, options[0], program)})" for part in typed))
            )
        hit, miss = options
        named = dict(zip(names, typed, strict=False))
        scores = [f"(1 if {holds(name, hit, program)} otherwise -1 if {holds(name, miss, program)})" for name in named]
        return Wording(tuple(f"{name} is {part}" for name, part in named.items()), _in_place(at, " + ".join(scores)))

    return {program: wording(program) for program in _programs_with(options)}


def _keeping_across_a_formula(at: Stumble, found: Shorthand) -> ByProgram:
    """`{4d10 * 5d6}d2` drops the lowest two of all nine dice, and then multiplies."""
    phrases = readings(found.options, Known()).phrases.get(ROLLER, [])
    keeps_once = len(phrases) == 1 and phrases[0].startswith(("keeping", "dropping"))
    if at.word.text[0] != "{" or len(found.parts) != 1 or ROLLER in found.readings or not keeps_once:
        return {}
    (words,), names = found.parts, free_names(at)
    verb, end, count = phrases[0].split()
    dice = [word for word in words if word.sort == "THROW"]
    if not _has_only_plain_dice(at, words) or len(dice) > len(names):
        return {}
    if len(dice) == 1:
        return {ROLLER: Wording((), _replaced(at, words, {dice[0]: f"({dice[0].text} {phrases[0]})"}))}
    named = dict(zip(dice, names, strict=False))
    steps = [f"{name} is {word.text}" for word, name in named.items()]
    other_verb = "dropping" if verb == "keeping" else "keeping"
    steps.append(f"Out is ({', '.join(named.values())}) {other_verb} {end} {count}")
    # Of dice that tie, the earlier counts as the lower.
    drops_lowest = (verb == "dropping") == (end == "lowest")
    left: dict[Word, str] = {}
    out = "Out"
    for word in dice if drops_lowest else reversed(dice):
        left[word] = f"({named[word]} without {out})"
        out = f"({out} without {named[word]})"
    return {ROLLER: Wording(tuple(steps), _replaced(at, words, left))}


def _has_only_plain_dice(at: Stumble, words: Sequence[Word]) -> bool:
    """Whether its dice are each one word, as typed, and keep all that they roll."""
    for before, word in zip([None, *words], words, strict=False):
        is_plain = word.sort == "THROW" and at.typed([word]) == word.text and "k" not in word.text.lower()
        if has_dice([word]) and (not is_plain or (before and before.among(")"))):
            return False
    return True


def _replaced(at: Stumble, words: Sequence[Word], texts: dict[Word, str]) -> str:
    text, done = "", words[0].start
    for word in words:
        if word in texts:
            text += at.source.text[done : word.start] + texts[word]
            done = word.end
    return f"({text}{at.source.text[done : words[-1].end]})"
