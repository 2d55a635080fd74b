"""Packs, users' own templates, and watching."""

import subprocess
import sys
import time
from pathlib import Path

import pytest
from browsing import RETINUE
from helpers import CASES, rules, run, write
from retinue import docgen
from retinue.interpreter import RetinueError

WATCH = CASES / "watch.rules"


def test_a_pack_has_every_document_that_applies():
    documents = ["cards", "reference", "screen", "sheet"]
    docgen.write(WATCH, "pack/")
    files = {file.name: file.read_bytes() for file in Path("pack").iterdir()}
    assert sorted(files) == [f"{name}.{ending}" for name in documents for ending in ("html", "pdf")]
    assert all(data.startswith(b"%PDF" if name.endswith("pdf") else b"<!DOCTYPE") for name, data in files.items())
    run("print minions-elite -o variant/ --format markdown")
    assert {file.name for file in Path("variant").iterdir()} == {f"{name}.md" for name in [*documents, "changes"]}


@pytest.mark.parametrize(
    ("name", "start"), [("a.PDF", b"%PDF"), ("a.png", b"\x89PNG"), ("a.md", b"# The"), ("a.brew.md", b"```metadata")]
)
def test_the_ending_picks_the_format(name, start):
    assert docgen.write(WATCH, name)[0].read_bytes().startswith(start)


@pytest.mark.parametrize(("name", "format"), [("a.pdf", "html"), ("a.html", "png"), ("a.md", "pdf"), ("a.txt", "pdf")])
def test_a_format_that_the_ending_belies_is_refused(name, format):
    with pytest.raises(RetinueError, match=f'cannot hold the format "{format}"'):
        docgen.write(WATCH, name, format=format)
    assert not Path(name).exists()


@pytest.mark.parametrize("name", ["a.md", "a.txt"])
def test_a_text_file_may_hold_homebrewery(name):
    assert docgen.write(WATCH, name, format="homebrewery")[0].read_bytes().startswith(b"```metadata")


def test_another_typesetter_can_stand_in():
    class Echo:
        version = ""

        def marks(self, source):
            return []

        def pdf(self, source):
            return source.encode()

    source = docgen.render(WATCH, "pdf", style=docgen.Style(typesetter=Echo(), charts=False))
    assert b"#set page" in source
    assert b"Keep Watch" in source


def test_png_is_a_file_for_each_page():
    # It has more than 18 actions, at nine to a page.
    assert [file.name for file in docgen.write("leadership", "a.png", "cards")] == ["a.png", "a-2.png", "a-3.png"]


def test_html_needs_no_typst(monkeypatch):
    monkeypatch.setitem(sys.modules, "typst", None)
    monkeypatch.delitem(sys.modules, "retinue.docgen.renderers.installed", raising=False)
    assert b"Keep Watch" in docgen.render(WATCH, "html")
    with pytest.raises(RetinueError, match="need Typst"):
        docgen.render(WATCH, "pdf")


def own(tmp_path, name, text, format):
    write(tmp_path / "own" / name, text)
    return docgen.render(WATCH, format, style=docgen.Style(templates=tmp_path / "own"))


def test_a_template_takes_the_place_of_the_one_of_its_name(tmp_path):
    html = own(tmp_path, "style.css", "h1 { color: teal } /* {{ document.title }} {{ '<' }} */", "html").decode()
    assert "h1 { color: teal } /* The Night Watch &lt; */" in html
    assert "Keep Watch" in html


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("{{ document.__class__.__mro__ }}", "unsafe"),
        ("{% include '../private.txt' %}", "private.txt"),
        ("{{ nothing }}", "'nothing' is undefined"),
        ("\n\n{% if %}", r"page\.md:1"),
    ],
)
def test_a_template_is_sandboxed_and_its_mistakes_are_told(tmp_path, text, message):
    write(tmp_path / "private.txt", "Private")
    with pytest.raises(RetinueError, match=message):
        own(tmp_path, "page.md", text, "markdown")


def test_a_typst_template_cannot_read_the_folder(tmp_path):
    write("private.txt", "Private")
    with pytest.raises(RetinueError, match="file not found"):
        own(tmp_path, "pages.typ", '#read("private.txt")', "pdf")


def test_watch_prints_again_on_each_save_and_outlives_a_mistake():
    def wait_for(file, words):
        deadline = time.monotonic() + 30
        while not (Path(file).exists() and words in Path(file).read_text(encoding="utf-8")):
            assert time.monotonic() < deadline, f"{words} never came."
            time.sleep(0.05)

    write("a.rules", 'ruleset "T"\n> First.\n')
    command = [*RETINUE, "print", "a.rules", "-o", "a.md", "--watch"]
    with Path("errors").open("wb") as errors, subprocess.Popen(command, stderr=errors) as watcher:
        try:
            wait_for("a.md", "First.")
            write("a.rules", 'ruleset "T"\n> {Nothing Known}\n')
            wait_for("errors", "Nothing Known")
            write("a.rules", 'ruleset "T"\n> Second.\n')
            wait_for("a.md", "Second.")
        finally:
            watcher.terminate()


def test_html_is_the_same_whatever_was_printed_before():
    """With a folder of templates, even an empty one, no block is reused."""
    Path("templates").mkdir()
    text = "kind Hero:\n  Might: number = 1\n{}Guard is Might + 2\naction Rest for Hero:\n  gain Guard to Might\n"
    for edited in [text.format("  "), text.format("  quietly "), text.format("  ").replace("2", "3")]:
        afresh = docgen.render(rules(edited), "html", style=docgen.Style(templates="templates"))
        assert docgen.render(rules(edited), "html") == afresh
