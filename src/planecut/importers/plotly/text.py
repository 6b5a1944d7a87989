"""Plotly's text, which may hold a few HTML tags or be TeX, and its fonts."""

import html
import re
from html.entities import html5

from planecut import limits
from planecut.display_list.lettering import as_font, width_of
from planecut.errors import InputError
from planecut.figure.fixtures import TextStyle
from planecut.figure.ticks import MINUS, SUPERSCRIPTS
from planecut.figure.typesetting import as_text
from planecut.importers.plotly.omissions import left_out
from planecut.importers.plotly.spec import Spec

LINE_HEIGHT = 1.3  # Of the font size.

_SHIFTED = re.compile(r"<(sup|sub)>(.*?)</\1>", re.IGNORECASE)
_TAG = re.compile(r"</?(b|i|em|strong|u|s|a|span|sup|sub)(\s[^<>]*)?>", re.IGNORECASE)
_ENTITY = re.compile(r"&(#?\w{1,32};)")
_DIGITS = {
    "sup": str.maketrans(f"0123456789-{MINUS}", SUPERSCRIPTS + SUPERSCRIPTS[-1]),
    "sub": str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉"),
}
# Plotly's default list, and the names that stand for the font that planecut ships.
_USUAL_FONTS = ("open sans", "arial", "helvetica", "sans-serif", "liberation sans")
_GENERIC_FONTS = {"serif": "Liberation Serif", "monospace": "Liberation Mono"}
_SAME_WIDTHS = {"times new roman": "Liberation Serif", "courier new": "Liberation Mono"}


def text_of(markup: str) -> str:
    """As `typeset` takes it."""
    if re.fullmatch(r"\$.+\$", markup.strip(), re.DOTALL):
        return as_text(markup.strip())
    text = re.sub(r"<br\s*/?>", "\n", markup.replace("\n", " ").replace("$", "&#36;"), flags=re.IGNORECASE)
    if re.search(r"<(b|i|em|strong|u|s|span)[\s>]", text, re.IGNORECASE):
        left_out("bold, italic and other styles within text")
    return _ENTITY.sub(_character, _TAG.sub("", _SHIFTED.sub(_shifted, text)))


def _character(entity: re.Match[str]) -> str:
    """A dollar sign starts no math. A name needs its semicolon, and must be whole: "a&region" stays."""
    text = html.unescape(entity[0]) if entity[1][0] == "#" else html5.get(entity[1], entity[0])
    return text.replace("$", "\\$")


def _shifted(match: re.Match[str]) -> str:
    kind, inner = match[1].lower(), _ENTITY.sub(_character, _TAG.sub("", match[2]))
    if all(ord(letter) in _DIGITS[kind] for letter in inner):
        return inner.translate(_DIGITS[kind])
    if not re.fullmatch(rf"[\w{MINUS}+\-.,/()=*]{{1,12}}", inner) or re.search(
        "[_\u0530-\u2211\u2213-\U0010ffff]", inner
    ):
        return match[2]  # A phrase, as in a subtitle, or letters that the math font lacks.
    return f"${{}}{'^' if kind == 'sup' else '_'}{{\\mathrm{{{inner}}}}}$\u200b"


def text_style_of(font: Spec, usual: TextStyle, factor: float = 1.0) -> TextStyle:
    """What it leaves unsaid is as usual, with the size times this factor."""
    styles = ("weight", "style", "variant", "textcase", "lineposition", "shadow")
    if any(font.get(key, "normal") not in ("normal", "none", 400) for key in styles):
        left_out("bold, italic and other styles within text")
    size = font.number("size", round((usual.size or 12) * factor), 1, limits.MAX_PICTURE_SIDE)
    color = tuple(font.color("color", "#444" if usual.color is None else usual.color).tolist())
    return TextStyle(size, color, font_of(font.text("family")) if font.has("family") else usual.font)


def font_of(families: str) -> str | None:
    """The first of the list that is there."""
    for family in (name.strip(" '\"") for name in families.split(",")):
        if family.lower() in _USUAL_FONTS:
            return None
        for name in filter(None, (family, (_GENERIC_FONTS | _SAME_WIDTHS).get(family.lower()))):
            # A family is a name: a saved figure must not choose which file is read.
            if re.fullmatch(r"[\w \-]+", name):
                try:
                    return as_font(name)
                except InputError:
                    continue
    left_out(f"the font {families!r:.60}, which is not installed")
    return None


def text_size(text: str, text_style: TextStyle) -> tuple[float, float]:
    """The width and height that Plotly leaves for it."""
    lines, size = text.replace("\\$", "$").splitlines(), text_style.size or 0
    width = max((width_of(line, text_style.font) for line in lines), default=0)
    return width * size, len(lines) * LINE_HEIGHT * size
