"""Opaque drawings as Encapsulated PostScript, of language level 3."""

import base64
import math
import re
import zlib
from collections.abc import Iterable
from typing import TYPE_CHECKING

from planecut.base.arrays import Floats
from planecut.display_list.items import DisplayList, Text
from planecut.display_list.page import PageSize
from planecut.writers.images import Encoded, png_stream
from planecut.writers.notation import Chunks, encoded, number
from planecut.writers.operators import OperatorWriter

if TYPE_CHECKING:
    from planecut.writers.eps_text import EpsTypesetter

_LONGEST_STRING = 60_000  # PostScript's hold 65,535 bytes.
_STRING = rb"(?s).{1,%d}\s" % _LONGEST_STRING

# PDF's operators. Where PostScript has one colour PDF has two, but each is set just before it is used.
_PROLOGUE = """\
/q /gsave load def /Q /grestore load def /cm {6 array astore concat} bind def
/m /moveto load def /l /lineto load def /c /curveto load def /h /closepath load def
/re {4 2 roll moveto 1 index 0 rlineto 0 exch rlineto neg 0 rlineto closepath} bind def
/f /fill load def /S /stroke load def /B {gsave fill grestore stroke} bind def
/W /clip load def /n /newpath load def /rg /setrgbcolor load def /RG /setrgbcolor load def
/w /setlinewidth load def /J /setlinecap load def /j /setlinejoin load def /d /setdash load def
/Do {gsave {cvx exec} forall grestore} bind def
/source {/strings exch def /next 0 def
{next strings length lt {strings next get /next next 1 add def} {()} ifelse}} bind def
"""


def encode(drawing: DisplayList, page: PageSize, threads: int | None) -> bytes:
    return _EpsWriter(drawing, page, threads).document()


class _EpsWriter(OperatorWriter):
    def __init__(self, drawing: DisplayList, page: PageSize, threads: int | None) -> None:
        super().__init__(drawing, page, threads)
        self._typesetter: EpsTypesetter | None = None
        self._procedures: list[bytes] = []

    def document(self) -> bytes:
        width, height = self._page.in_points
        chunks = encoded(self._content())
        content = b"".join([*self._procedures, *chunks])
        return (
            "%!PS-Adobe-3.0 EPSF-3.0\n"
            f"%%BoundingBox: 0 0 {math.ceil(width - 1e-6)} {math.ceil(height - 1e-6)}\n"
            f"%%HiResBoundingBox: 0 0 {number(width)} {number(height)}\n"
            "%%Creator: planecut\n%%LanguageLevel: 3\n%%DocumentData: Clean7Bit\n%%EndComments\n"
            f"save 32 dict begin\n{_PROLOGUE}{self._typesetter.fonts() if self._typesetter else ''}"
            "{currentfile /ASCII85Decode filter dup /FlateDecode filter cvx exec flushfile} exec\n"
            f"{_ascii85(zlib.compress(content, 5))}\n"
            "end restore showpage\n%%EOF\n"
        ).encode()

    def _line(self, text: Text) -> str:
        from planecut.writers.eps_text import EpsTypesetter

        self._typesetter = self._typesetter or EpsTypesetter()
        return self._typesetter.line(text)

    def _defined(self, content: bytes, box: Floats) -> bytes:
        """As strings, since a procedure's length is limited too, and it is built on the stack."""
        name, strings = b"R%d" % len(self._procedures), re.findall(_STRING, content)
        self._procedures.append(b"/%s [(%s)] def\n" % (name, b")(".join(strings)))
        return b"%s Do\n" % name

    def _in_part(self, name: str, content: Iterable[str | bytes]) -> Chunks:
        yield from content

    def _image(self, file: Encoded) -> str:
        (width, height), channels = file.size, 1 if file.is_grey else 3
        data, decoder = file.data, "/DCTDecode"
        if file.format != "JPEG":
            data = png_stream(data)
            decoder = f"<</Predictor 15/Colors {channels}/Columns {width}>>/FlateDecode"
        starts = range(0, len(data), _LONGEST_STRING)
        strings = "".join(f"<{data[start : start + _LONGEST_STRING].hex()}>" for start in starts)
        return (
            f"/Device{'Gray' if file.is_grey else 'RGB'} setcolorspace <</ImageType 1"
            f"/Width {width}/Height {height}/BitsPerComponent 8"
            f"/Decode[{'0 1 ' * channels}]/ImageMatrix[{width} 0 0 {-height} 0 {height}]"
            f"/Interpolate true/DataSource [{strings}] source {decoder} filter>> image"
        )


def _ascii85(data: bytes) -> str:
    """No line starts with a percent sign, which programs that place the file would take for a comment."""
    return base64.a85encode(data, wrapcol=100).decode().replace("\n%", "\n %").join((" ", "~>"))
