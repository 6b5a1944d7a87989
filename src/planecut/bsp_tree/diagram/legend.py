"""What the two halves of a diagram share: each node's letter and colour, and the marks that show them."""

import colorsys
from collections.abc import Iterator, Sequence
from string import ascii_uppercase
from typing import NamedTuple

import numpy as np

from planecut.base.arguments import as_list
from planecut.base.arrays import Floats, Indices, groups_of, normalized, owners_of
from planecut.display_list.items import Item, Markers, Text
from planecut.errors import InputError
from planecut.trees.bsp.tree import BSP

INK, FAINT, SOLID = "#22262b", "#aab0b8", "#e4e8ee"
UNFILED = np.array([0.72, 0.74, 0.77, 1.0])
_GOLDEN = 0.381966  # Of a turn: hues taken in steps of this stay apart.


class Panel(NamedTuple):
    """A rectangle of the sheet."""

    left: float
    top: float
    width: float
    height: float

    def divided(self, gap: float) -> tuple["Panel", "Panel"]:
        half = self._replace(width=(self.width - gap) / 2)
        return half, half._replace(left=self.left + half.width + gap)


class Legend:
    """A tree's nodes, level by level.

    Attributes:
        nodes: those with a plane, in the order that the diagram adds them.
        turns: each node's index in `nodes`. A leaf's is past the end.
        pieces: each fragment's name: its face's, with a number if that is cut.
        names: each node's: that of its first fragment, or p1, p2... for a plane that holds none.
        holders: the node that holds each fragment.
    """

    def __init__(self, tree: BSP, labels: Sequence[str] | None = None) -> None:
        self.tree = tree
        self.nodes = [] if tree.layout.is_leaf[0] else [0]
        for node in self.nodes:
            self.nodes += [child for child in tree.children[node].tolist() if not tree.layout.is_leaf[child]]
        self.pieces = _piece_names(tree, labels)
        self.names: dict[int, str] = {}
        bare = 0
        for node in self.nodes:
            own = self.pieces[slice(*tree.node_offsets[node : node + 2])]
            bare += not own
            self.names[node] = own[0] + "+" * (len(own) > 1) if own else f"p{bare}"
        self.turns = np.full(len(tree.children), len(self.nodes))
        self.turns[self.nodes] = np.arange(len(self.nodes))
        self.colors = np.vstack([palette(len(self.nodes)), UNFILED])[self.turns]
        self.holders = owners_of(tree.node_offsets)

    def holders_of(self, fragments: Indices) -> list[int]:
        """In order of first appearance."""
        return list(dict.fromkeys(self.holders[fragments].tolist()))


def palette(count: int) -> Floats:
    """(count, 4): colours that are dark enough for white letters."""
    hues = (0.59 + _GOLDEN * np.arange(count)) % 1
    lights = [0.38 if 0.1 < hue < 0.53 else 0.5 for hue in hues]  # Yellow, green and cyan look lighter.
    colors = [(*colorsys.hls_to_rgb(hue, light, 0.6), 1) for hue, light in zip(hues, lights, strict=True)]
    return np.array(colors).reshape(-1, 4)


def badges(centres: Floats, colors: Floats, texts: Sequence[str], size: float, name: str) -> Iterator[Item]:
    """Discs of this diameter, each with a white rim and a short white text."""
    if not len(centres):
        return
    yield Markers(centres, np.ones_like(colors), size + 2.5, name)
    yield Markers(centres, colors, size, name)
    for (x, y), text in zip(centres.tolist(), texts, strict=True):
        height = size * (0.62 if len(text) == 1 else min(0.52, 1.45 / max(len(text), 1)))
        yield Text(text, (x, y + 0.36 * height), height, name, anchor=0.5, color="white")


def spread(centres: Floats, size: float) -> Floats:
    """The centres of discs of this size, pushed apart where they would cover each other."""
    centres = centres + 1e-3 * np.arange(len(centres))[:, None]  # Equal ones need a way to go.
    for _ in range(8):
        offsets = centres[:, None] - centres
        overlaps = np.maximum(size - np.linalg.norm(offsets, axis=2, keepdims=True), 0)
        centres += 0.4 * (normalized(offsets) * overlaps).sum(axis=1)
    return centres


def _letters(turn: int) -> str:
    lead, last = divmod(turn, len(ascii_uppercase))
    return (_letters(lead - 1) if lead else "") + ascii_uppercase[last]


def _piece_names(tree: BSP, labels: Sequence[str] | None) -> list[str]:
    """A segment's pieces are numbered from its start, and a polygon's from its first corner."""
    whole = tree.table.whole
    given = list(map(_letters, range(whole.face_count))) if labels is None else labels
    faces = [str(label) for label in (given if isinstance(given, str) else as_list(given, "labels", "names"))]
    if len(faces) != whole.face_count:
        raise InputError(f"labels must name each of {whole.face_count:,} faces, not {len(faces):,}")
    names = [faces[face] for face in tree.sources.tolist()]
    for face, own in groups_of(tree.sources):
        start = whole.simplices[np.searchsorted(whole.faces, face), 0]
        distances = [np.linalg.norm(tree.fragments[piece].mean(axis=0) - start) for piece in own]
        for rank, piece in enumerate(own[np.argsort(distances)] if len(own) > 1 else ()):
            names[piece] += "." * names[piece][-1:].isdigit() + str(rank + 1)
    return names
