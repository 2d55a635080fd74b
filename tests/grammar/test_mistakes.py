"""Mistakes that a newcomer makes. mistakes.txt holds each one, and under it the message that it must give.

To change a message, run this file as a script, which rewrites the snapshots, and read the difference.
"""

import os
import re
import tempfile
from pathlib import Path

import pytest
from retinue.interpreter import RetinueError, load_rules, run_examples

SNAPSHOTS = Path(__file__).with_name("mistakes.txt")
PREAMBLE = """scale Weather: Clear, Rain, Storm
kind Hero:
  Level: number = 1
  Max HP: number = 10
  HP: pool up to Max HP
  Bonus is Level + 1
  Friend: optional Hero
"""
CASES = re.findall(
    r"^=== (.*?)\n(.*?)^---\n(.*?)(?=^===|\Z)", SNAPSHOTS.read_text(encoding="utf-8"), re.MULTILINE | re.DOTALL
)


def message_for(text):
    Path("my.rules").write_text(PREAMBLE + text, encoding="utf-8")
    try:
        rules = load_rules("my.rules")
    except RetinueError as mistake:
        return f"{mistake}\n\n"
    return "".join(
        f"{each}\n\n" for each in (*rules.warnings, *(result.failure for result in run_examples(rules))) if each
    )


@pytest.mark.parametrize(("title", "text", "message"), CASES, ids=[title for title, _, _ in CASES])
def test_the_message(title, text, message):
    assert message_for(text) == message
    assert re.match(r"my\.rules:\d+:\d+: ", message)
    assert not re.search(r"TERM|NUMERAL|STRING|\$END|Token|None\b|Traceback", message)


def test_there_are_plenty():
    assert len(CASES) >= 50


if __name__ == "__main__":
    os.chdir(tempfile.mkdtemp())
    SNAPSHOTS.write_text(
        "".join(f"=== {title}\n{text}---\n{message_for(text)}" for title, text, _ in CASES), encoding="utf-8"
    )
