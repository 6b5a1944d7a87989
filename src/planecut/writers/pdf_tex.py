"""A drawing as a PDF without its text, and LaTeX that places it and sets the text in the document's font."""

import math
import re
import unicodedata
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from planecut.base.atomic import PathLike, check_outputs, write_atomically
from planecut.base.colors import INK_COLOR, as_color
from planecut.display_list.items import DisplayList, Text, is_translucent
from planecut.display_list.lettering import baseline_of
from planecut.display_list.page import PageSize
from planecut.errors import InputError, WriteError
from planecut.writers import pdf
from planecut.writers.notation import number, printable

_ESCAPES = str.maketrans(
    {sign: f"\\{sign}" for sign in "#$%&_{}"}
    | {"\\": r"\textbackslash{}", "^": r"\textasciicircum{}", "~": r"\textasciitilde{}", "|": r"\textbar{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "`": r"\textasciigrave{}", "'": r"\textquotesingle{}"}
    | {'"': r"\texttt{\char34}", "-": "-{}", ",": ",{}", " ": "\\ ", "\u2212": r"\ensuremath{-}"}
)
# What pdfLaTeX sets with no package, once accents are split off.
_SETTABLE = re.compile("[ -~°µ±\xd7·ßøØæÆ²³\u2013\u2014\u2212]*")
_ACCENTS = re.compile("(?<=[A-Za-z])[\u0300-\u0303\u0308\u030a\u0327]")
_STRUCTURE = {"left", "right", "middle", "begin", "end", "limits", "big", "Big", "bigg", "Bigg"}
_DEFINITIONS = {"def", "newcommand", "newenvironment", "DeclareMathOperator", "href", "verb"}


def write(
    drawing: DisplayList, path: PathLike, page: PageSize, threads: int | None, transparency: bool
) -> None:
    """`name.pdf_tex`, and `name-tex.pdf` beside it."""
    graphic = Path(path).with_name(f"{Path(path).stem}-tex.pdf")
    if not re.fullmatch(r"[\w .,+=()-]+", graphic.name):
        raise WriteError(f"cannot write {path}: LaTeX needs a name of letters, digits, spaces and .,+=()-_")
    check_outputs([path, graphic])
    texts = [item for item in drawing.items if isinstance(item, Text) and _is_settable(item)]
    left = {id(text) for text in texts}
    items = [item for item in drawing.items if id(item) not in left]
    rest = DisplayList(drawing.size, items, background=drawing.background, unit=drawing.unit)
    source = "".join(_picture(texts, drawing.size, page, graphic.name))
    write_atomically(graphic, pdf.encode(rest, page, threads, transparency))
    write_atomically(path, source.encode())


def _is_settable(text: Text) -> bool:
    """If not, it stays in the PDF."""
    if is_translucent(text):
        return False
    if text.is_math:
        return _is_plain_math(text.text)
    letters = unicodedata.normalize("NFC", printable(text.text))
    plain = _ACCENTS.sub("", unicodedata.normalize("NFD", letters))
    return max(letters, default="") <= "\u2212" and bool(_SETTABLE.fullmatch(plain))


def _is_plain_math(source: str) -> bool:
    """Whether it has only commands that draw math: no label may read a file or end the formula."""
    from planecut.display_list.formulas import formula_of

    bare = re.sub(r"\\[^A-Za-z]", "", source[1:-1])
    depths = np.cumsum([0, *((sign == "{") - (sign == "}") for sign in bare)])
    if not source.isascii() or re.search(r"\^\^|[$%#\x00-\x1f]|\\$", bare) or depths.min() < 0 or depths[-1]:
        return False
    names = set(re.findall(r"\\([A-Za-z]+)", source)) - _STRUCTURE
    environments = re.findall(r"\\(?:begin|end)\b\s*(?:\{(\w*)\})?", source)
    if (
        names & _DEFINITIONS
        or "^^" in source
        or not all(re.fullmatch(".?matrix|cases|array", e) for e in environments)
    ):
        return False
    try:
        for own in source, *(f"$\\{name}{{x}}{{x}}$" for name in names):
            formula_of(own)
    except InputError:
        return False
    return source[0] == source[-1] == "$"


def _picture(texts: list[Text], size: tuple[float, float], page: PageSize, graphic: str) -> Iterator[str]:
    across, down = page.in_points
    scale = min(across / size[0], down / size[1])
    yield "% Needs graphicx, and xcolor for coloured text.\n\\begingroup\\setlength{\\unitlength}{1bp}%\n"
    yield f"\\begin{{picture}}({number(across)},{number(down)})%\n"
    yield f"\\put(0,0){{\\includegraphics[width={number(across)}bp]{{{graphic}}}}}%\n"
    for line in _lines(texts):
        first, (x, y), anchor = line[0], line[0].position, line[0].anchor
        if len(line) > 1:
            (x, y), anchor = (baseline_of(first)[0] + baseline_of(line[-1])[1]) / 2, 0.5
        words = "".join(
            run.text if run.is_math else unicodedata.normalize("NFC", printable(run.text)).translate(_ESCAPES)
            for run in line
        )
        rgb, height = as_color(first.color)[:3], f"{number(first.size * scale, 2)}bp"
        color = "" if np.allclose(rgb, INK_COLOR[:3]) else f"\\color[rgb]{{{','.join(map(number, rgb))}}}"
        font = f"\\fontsize{{{height}}}{{{height}}}\\selectfont{color}{{}}"
        if share := max(run.smallest for run in line):
            ratios = (f"\\def\\default{level}ratio{{{share:.3f}}}" for level in ("script", "scriptscript"))
            font = "".join(ratios) + font
        box = f"\\smash{{\\makebox[0pt][{'lcr'[round(2 * anchor)]}]{{{font}{words}}}}}"
        if first.angle:
            box = f"\\rotatebox{{{number(first.angle)}}}{{{box}}}"
        place = across / 2 + (x - size[0] / 2) * scale, down / 2 - (y - size[1] / 2) * scale
        yield f"\\put({number(place[0], 2)},{number(place[1], 2)}){{{box}}}%\n"
    yield "\\end{picture}\\endgroup%\n"


def _lines(texts: list[Text]) -> list[list[Text]]:
    """Runs of words and math that touch are set as one, since LaTeX's are not as wide as ours."""
    lines: list[list[Text]] = []
    for text in texts:
        last = lines[-1][-1] if lines else None
        if (
            last
            and last.is_math != text.is_math
            and math.dist(baseline_of(last)[1], baseline_of(text)[0]) < text.size / 50
        ):
            lines[-1].append(text)
        else:
            lines.append([text])
    return lines
