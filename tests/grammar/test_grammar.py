import pytest
from helpers import CASES, passes, run, write
from lark import Lark
from retinue.grammar import tables
from retinue.interpreter import load_rules, run_examples


def test_the_grammar_has_no_conflicts():
    assert Lark(
        tables.GRAMMAR.read_text(encoding="utf-8"), parser="lalr", lexer="basic", start=tables.STARTS, strict=True
    ).rules


def test_no_word_shares_a_terminal_with_a_sort_of_token():
    text = tables.GRAMMAR.read_text(encoding="utf-8")
    assert not [name for name in text.partition("%declare")[2].split() if f'"{name.lower()}"' in text]


@pytest.mark.parametrize(("name", "examples"), [("watch", 3), ("harsh-watch", 1), ("duel", 0), ("tour", 1)])
def test_the_sample_files_pass(name, examples):
    assert "no errors" in run(f"check '{CASES / name}.rules'").output
    assert len(run_examples(load_rules(CASES / f"{name}.rules"))) == examples


AS_SAVED = {
    "CRLF": lambda text: text.replace("\n", "\r\n"),
    "old Mac line ends": lambda text: text.replace("\n", "\r"),
    "byte-order mark": lambda text: "\ufeff" + text,
    "no last newline": str.rstrip,
    "tabs": lambda text: text.replace("  ", "\t"),
    "no-break spaces": lambda text: text.replace(" ", "\u00a0"),
    "curly apostrophes": lambda text: text.replace("'", "’"),
    "curly quotes": lambda text: text.replace(' "', " “").replace('"', "”"),
    "typeset arithmetic": lambda text: text.replace(" - ", " − ").replace(" / ", " ÷ "),
    "en dashes": lambda text: text.replace(" - ", " – "),
    "trailing spaces": lambda text: text.replace("\n", "  \n"),
    "capital D": lambda text: text.replace("1d2", "1D2").replace("d20", "D20"),
    "a term in other case": lambda text: text.replace("against Watch DC", "against Watch Dc").replace(
        "lose 1 Guards", "lose 1 GUARDS"
    ),
    "Yes and No": lambda text: text.replace("= no", "= No"),
    "accents": lambda text: text.replace("Presence", "Épée"),
    "decomposed accents": lambda text: text.replace("Presence is", "Épée is").replace("Presence", "E\u0301pe\u0301e"),
    "Cyrillic": lambda text: text.replace("Guards", "Дружина"),
    "letters without case": lambda text: text.replace("Guards", "衛兵").replace("Nerve", "साहस"),
    "all indented": lambda text: "\n".join("  " + line for line in text.split("\n")),
}


@pytest.mark.parametrize("saved", AS_SAVED)
def test_files_as_people_save_them(saved):
    with open("watch.rules", "wb") as file:  # noqa: PTH123
        file.write(AS_SAVED[saved]((CASES / "watch.rules").read_text(encoding="utf-8")).encode())
    assert [result.failure for result in run_examples(load_rules("watch.rules"))] == [None] * 3


@pytest.mark.parametrize("encoding", ["utf-16", "cp1252"])
def test_another_encoding_is_named_as_the_cause(encoding):
    with open("x.rules", "wb") as file:  # noqa: PTH123
        file.write('ruleset "Épée"\n'.encode(encoding))
    assert "is not UTF-8" in run("check x.rules", 1).stderr


def test_every_independent_mistake_is_reported_in_one_run():
    write("x.rules", "kind A\n  B: 1\nC is\nkind D:\n  e is 2\n")
    assert [line.split(":")[1] for line in run("check x.rules", 1).stderr.splitlines() if "error:" in line] == [
        "1",
        "2",
        "3",
        "5",
    ]
    write("y.rules", "kind A:\n  B is Nope + Nada\n  C is B + 1\naction D for A:\n  lose 1 Zilch\n")
    assert run("check y.rules", 1).stderr.count("error:") == 3


def test_long_lines_may_continue():
    passes("""
        Total is 1 +
          2 + (3
          + 4)
        example "x":
          expect Total is 10
            and Total is above 9
    """)
