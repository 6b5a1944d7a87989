"""What can be said of a line of text without opening a font: its width, and which way its parts run."""

import unicodedata
from itertools import groupby

CAP_HEIGHT = 0.72
"""Of the font size."""

# Helvetica's advances in thousandths of the font size. Arial has the same.
_ADVANCES = {
    191: "'",
    222: "ijl\u2018\u2019",
    260: "|",
    278: " !,./:;I[\\]ft\u00b7",
    333: "()-`r\u00b2\u00b3\u201c\u201d{}",
    355: '"',
    389: "*",
    400: "\u00b0",
    469: "^",
    500: "Jcksvxyz",
    556: "#$0123456789?L_abdeghnopqu\u00b5\u2013\u20ac",
    584: "+<=>~\u00b1\u00d7",
    611: "FTZ\u00df\u00f8",
    667: "&ABEKPSVXY",
    722: "CDHNRUw",
    778: "GOQ\u00d8",
    833: "Mm",
    889: "%",
    944: "W",
    1015: "@",
}
_WIDTHS = {character: advance / 1000 for advance, characters in _ADVANCES.items() for character in characters}
_OTHER_WIDTH = 0.7  # A little over the mean of Greek and Cyrillic letters.


def width_of(text: str) -> float:
    """In font sizes: exact for plain Latin text in Helvetica, and otherwise an estimate."""
    return sum(
        _WIDTHS.get(character, 1.0 if unicodedata.east_asian_width(character) in "WF" else _OTHER_WIDTH)
        for character in unicodedata.normalize("NFD", text)
        if not unicodedata.combining(character) and not "\u1160" <= character <= "\u11ff"  # Hangul's tails.
    )


def is_right_to_left(text: str) -> bool:
    """Whether the first letter belongs to a script such as Arabic or Hebrew."""
    ways = map(unicodedata.bidirectional, text)
    return next((way for way in ways if way in ("L", "R", "AL")), "L") != "L"


def directed_runs(text: str) -> list[tuple[str, bool]]:
    """The line's parts from left to right, and whether each reads from the right.

    This is Unicode's bidirectional algorithm (UAX 9) for text without explicit embeddings.
    """
    pairs = zip(text, _levels(text), strict=True)
    runs = [("".join(pair[0] for pair in run), level) for level, run in groupby(pairs, lambda pair: pair[1])]
    for least in (2, 1):
        stretches = groupby(runs, lambda run: run[1] >= least)  # noqa: B023
        runs = [run for turned, stretch in stretches for run in list(stretch)[:: -1 if turned else 1]]
    return [(run, level == 1) for run, level in runs]


def _levels(text: str) -> list[int]:
    """0 for what runs to the right, 1 for what runs to the left, and 2 for what runs to the right in that."""
    base = int(is_right_to_left(text))
    ways = [unicodedata.bidirectional(character) for character in text]
    levels: list[int | None] = []
    sides = [base]  # How each character that is not neutral pulls its neighbours.
    strong = base
    for place, way in enumerate(ways):
        beside = [other in ("EN", "AN") for other in (["", *ways][place], [*ways, ""][place + 1])]
        if way in ("L", "R", "AL"):
            strong = int(way != "L")
            levels.append(strong or 2 * base)
        elif way in ("EN", "AN") or (way in ("CS", "ES") and all(beside)) or (way == "ET" and any(beside)):
            levels.append(2 if strong or base else 0)
        else:
            levels.append(levels[-1] if way == "NSM" and levels else None)
        if levels[-1] is not None:
            sides.append(strong)
    sides.append(base)

    resolved, seen = [], 0
    for level in levels:
        seen += level is not None
        side = sides[seen] if sides[seen] == sides[seen + 1] else base
        resolved.append((side or 2 * base) if level is None else level)
    return resolved
