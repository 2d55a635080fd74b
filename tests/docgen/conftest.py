"""Reads a handout's text back, as its reader would see it."""

import io
import re
import unicodedata
from html.parser import HTMLParser

import pytest
from markdown_it import MarkdownIt
from pypdf import PdfReader
from retinue.docgen import Style, render


class _Shown(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.text = ""
        self.feed(html[max(html.find("<body"), 0) :])
        self.close()

    def handle_data(self, data):
        self.text += data


class Text:
    """Holds a phrase wherever its lines happen to break."""

    def __init__(self, text):
        self.text, self._packed = text, self._pack(text)

    @staticmethod
    def _pack(text):
        return re.sub(r"\s", "", unicodedata.normalize("NFKC", text))

    def __contains__(self, phrase):
        return self._pack(phrase) in self._packed

    def __repr__(self):
        return self.text

    def lacks(self, phrases):
        return [phrase for phrase in phrases if phrase not in self]


def _read(source, format, document="reference", **style):
    data = render(source, format, document, Style(charts=False, **style))
    if format == "pdf":
        return Text("\n".join(page.extract_text() for page in PdfReader(io.BytesIO(data)).pages))
    markdown = MarkdownIt("commonmark").enable(["table", "strikethrough"])
    return Text(_Shown(data.decode() if format == "html" else markdown.render(data.decode())).text)


@pytest.fixture
def read():
    return _read


@pytest.fixture
def pdf():
    def printed(source, document="reference", **style):
        return PdfReader(io.BytesIO(render(source, "pdf", document, Style(**{"charts": False} | style))))

    return printed
