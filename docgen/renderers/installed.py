"""The typesetter that is installed with Retinue."""

import json
import tempfile
from collections.abc import Generator
from contextlib import contextmanager
from functools import cache
from pathlib import Path

import typst

from .fitting import Mark
from .typesetting import TypesettingError

_MARKS = "query(<mark>).map(m => { let at = m.location().position(); (..m.value, at.page, at.x / 1pt, at.y / 1pt) })"
_PIXELS_PER_INCH = 144


@cache
def _fonts(system: bool) -> typst.Fonts:
    return typst.Fonts(include_system_fonts=system)


class InstalledTypst:
    """Its built-in fonts lay out the same everywhere, so the system's are used only for what they lack."""

    def __init__(self, system_fonts: bool = False) -> None:
        self._system_fonts = system_fonts

    @property
    def version(self) -> str:
        return "" if self._system_fonts else str(Path(typst.__file__).stat().st_mtime_ns)

    def marks(self, source: str) -> list[Mark]:
        with self._compiler(source) as compiler:
            return [Mark(*each) for each in json.loads(compiler.eval(_MARKS))]

    def pdf(self, source: str) -> bytes:
        with self._compiler(source) as compiler:
            pdf = compiler.compile(format="pdf", pdf_standards=["ua-1"])
        assert isinstance(pdf, bytes)
        return pdf

    def png(self, source: str) -> list[bytes]:
        # Only the strict standard for PDF makes a missing character an error.
        self.pdf(source)
        with self._compiler(source) as compiler:
            pages = compiler.compile(format="png", ppi=_PIXELS_PER_INCH)
        assert pages is not None
        return [pages] if isinstance(pages, bytes) else pages

    def with_more_fonts(self) -> "InstalledTypst | None":
        return None if self._system_fonts else InstalledTypst(system_fonts=True)

    @contextmanager
    def _compiler(self, source: str) -> Generator[typst.Compiler]:
        # Typst may read any file under its root, so the root holds only the source. That has to be a file, and of the
        # same name each time, for Typst to reuse what it laid out in earlier passes.
        with tempfile.TemporaryDirectory() as root:
            file = Path(root, "handout.typ")
            file.write_bytes(source.encode())
            try:
                yield typst.Compiler(str(file), root=root, font_paths=_fonts(self._system_fonts))
            except RuntimeError as mistake:
                raise TypesettingError(str(mistake)) from None
