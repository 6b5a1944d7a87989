"""The lines, heads and text of each annotation, before anything hides them.

A head is a triangle of a fixed size on the page. It is taken back into space, facing the eye at the depth of
its shaft, so that the kernel can cut it like any face.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from planecut.base.arrays import Floats, normalized
from planecut.base.pens import Pen
from planecut.figure.blocks import Block, Theme
from planecut.figure.ticks import plain, with_unit
from planecut.figure.typesetting import typeset
from planecut.geometry.paths import Paths
from planecut.geometry.projection import divisors_of, pixel_sizes
from planecut.scene.annotations import Angle, Annotation, Arrow, Dimension, Label, LineAnnotation
from planecut.scene.camera import Camera

_HEAD_SLOPE = 0.3  # Half its width over its length.
_SHAFT_OVERLAP = 0.15  # Of a head's length.


def head_corners(tips: Floats, directions: Floats, lengths: Floats) -> Floats:
    """(n, 3, 2): clockwise on the page from each tip, given the unit directions in which they point."""
    back = directions * lengths[:, None]
    across = back[:, ::-1] * (-_HEAD_SLOPE, _HEAD_SLOPE)
    return np.stack([tips, tips - back + across, tips - back - across], axis=1)


class AnnotationParts(NamedTuple):
    lines: Paths
    """In space."""
    heads: Floats
    """(n, 3, 3), in space."""
    necks: Floats
    """(n, 2, 3): the stretch of shaft that each head stands for."""
    texts: list[Block]
    pen: Pen


class AnnotationShaper:
    """For one camera. Text is kept within `page`, a (2, 2) box, if there is one."""

    def __init__(self, unit: str | None, camera: Camera, theme: Theme, page: Floats | None) -> None:
        self._unit, self._camera, self._theme, self._page = unit, camera, theme, page

    def parts_of(self, item: Annotation) -> AnnotationParts:
        usual, paper = self._theme, self._theme.paper
        theme = usual._replace(
            font_size=usual.font_size if item.size is None else paper.of(item.size),
            color=usual.color if item.color is None else tuple(item.color.tolist()),
        )
        width = usual.line_width * (1.6 if isinstance(item, Arrow) else 1)
        if isinstance(item, LineAnnotation) and item.width is not None:
            width = paper.of(item.width)
        no_lines = Paths.uniform(np.empty((0, 2, 3)))
        bare = AnnotationParts(
            no_lines, np.empty((0, 3, 3)), np.empty((0, 2, 3)), [], Pen(theme.color, width)
        )
        if isinstance(item, Label):
            return bare._replace(texts=list(self._label(item, theme)))
        if isinstance(item, Angle):
            arc = item.reach
            text = text_of(item, self._unit)
            texts = self._text_beyond(text, item, item.vertices[0], arc[len(arc) // 2], theme)
            return bare._replace(lines=Paths.uniform(arc[None]), texts=list(texts))
        assert isinstance(item, Arrow | Dimension)
        head = max(0.7 * usual.font_size, 5 * width) if item.head is None else paper.of(item.head)
        if isinstance(item, Dimension):
            return self._dimension(item, self._with_shafts(bare, item.vertices[None, 2:], head, True), theme)
        ends = item.vertices.reshape(-1, 2, 3)
        tips = (
            self._text_beyond(item.text, item, start, end, theme)
            for start, end in (ends if item.text else [])
        )
        return self._with_shafts(bare, ends, head, item.both)._replace(texts=[t for tip in tips for t in tip])

    def _with_shafts(self, parts: AnnotationParts, ends: Floats, head: float, both: bool) -> AnnotationParts:
        """Shafts that stop inside their heads, which shrink only where an arrow is too short for them."""
        camera, shafts = self._camera, ends.copy()
        heads, necks = [], []
        for tip in (1, 0) if both else (1,):
            rows = np.flatnonzero(camera.project(ends[:, tip])[:, 2] > 0)
            tips, tails = ends[rows, tip], ends[rows, 1 - tip]
            near, far = divisors_of(camera, tips), divisors_of(camera, tails)
            fractions = np.where(far > 0, 1, 0.999 * near / np.where(far > 0, 1, near - far))
            tails = tips + (tails - tips) * fractions[:, None]  # In front of the eye.
            flat = camera.project(tips)[:, :2]
            steps = flat - camera.project(tails)[:, :2]
            spans = np.hypot(*steps.T)
            seen = spans > 1e-3
            rows, tips, tails, flat, steps, spans = (a[seen] for a in (rows, tips, tails, flat, steps, spans))
            lengths = np.minimum(head, spans * (0.4 if both else 0.8))
            bases = self._along(tips, tails, lengths / spans)
            shafts[rows, tip] = self._along(tips, tails, (1 - _SHAFT_OVERLAP) * lengths / spans)
            origins, directions = camera.rays(head_corners(flat, steps / spans[:, None], lengths))
            depths = camera.project(np.stack([tips, bases, bases], axis=1))[..., 2:]
            heads.append(origins + directions * depths)
            necks.append(np.stack([bases, (bases + 9 * tips) / 10], axis=1))
        shafts = shafts[(ends[:, 0] != ends[:, 1]).any(axis=1)]
        return parts._replace(
            lines=Paths.uniform(shafts), heads=np.concatenate(heads), necks=np.concatenate(necks)
        )

    def _along(self, starts: Floats, ends: Floats, fractions: Floats) -> Floats:
        """The points in space that are these fractions of the way on the page."""
        near, far = (
            divisors_of(self._camera, starts) * fractions,
            divisors_of(self._camera, ends) * (1 - fractions),
        )
        return np.asarray(starts + (ends - starts) * (near / (near + far))[:, None])

    def _dimension(self, item: Dimension, parts: AnnotationParts, theme: Theme) -> AnnotationParts:
        feet, ends, em = item.vertices[:2], item.vertices[2:], theme.font_size
        if (feet != ends).any():
            pixel = pixel_sizes(self._camera, ends)[:, None]
            outward = normalized(ends - feet) * pixel * em
            extensions = Paths.uniform(np.stack([feet + 0.2 * outward, ends + 0.35 * outward], axis=1))
            parts = parts._replace(lines=Paths.joined([parts.lines, extensions]))
        middle, projected = self._in_frame(ends.mean(axis=0)), self._camera.project(item.vertices)[:, :2]
        if middle is None:
            return parts
        x, y = projected[3] - projected[2] if self._camera.project(ends)[:, 2].min() > 0 else (1.0, 0.0)
        angle = round((np.degrees(np.arctan2(-y, x)) + 89) % 180 - 89, 2)  # Read from below or the right.
        up = -np.array([np.sin(np.radians(angle)), np.cos(np.radians(angle))])
        side = -up if up @ (projected[2] - projected[0]) < -1e-6 else up
        words = text_of(item, self._unit)
        rise = typeset(words, theme, "").size[1] / 2 + 0.1 * em
        text = typeset(words, theme, layer_name(item), angle=float(angle)).at(middle + side * rise)
        return parts._replace(texts=[self._on_page(text)])

    def _label(self, item: Label, theme: Theme) -> Iterator[Block]:
        point, em, name = self._in_frame(item.vertices[0]), theme.font_size, layer_name(item)
        if point is None:
            return
        offset = np.zeros(2)
        if item.offset is not None:
            offset = np.array([theme.paper.of(side) for side in item.offset]) * (1, -1)
        elif item.leader:
            offset = np.where(point >= np.divide(self._camera.size, 2), 1.5, -1.5) * em
        anchor = 0.5 if abs(offset[0]) <= abs(offset[1]) / 2 else float(offset[0] < 0)
        text = typeset(item.text or "", theme, name, anchor)
        if not text.items:
            return
        text = text._replace(box=text.box + np.outer((-1, 1), (0.15 * em, 0)))
        yield self._on_page(text.beyond(point + offset, offset) if offset.any() else text.at(point))

    def _text_beyond(
        self, text: str | None, item: Annotation, start: Floats, end: Floats, theme: Theme
    ) -> Iterator[Block]:
        if text and (point := self._in_frame(end)) is not None:
            direction = point - self._camera.project(end + (start - end) / 1000)[:2]
            yield self._on_page(
                typeset(text, theme, layer_name(item)).beyond(point, direction, theme.font_size / 6)
            )

    def _in_frame(self, point: Floats) -> Floats | None:
        pixel, depth = np.split(self._camera.project(point), [2])
        return pixel if depth[0] > 0 and ((pixel >= 0) & (pixel <= self._camera.size)).all() else None

    def _on_page(self, text: Block) -> Block:
        return text if self._page is None else text.within(self._page)


def text_of(item: Annotation, unit: str | None) -> str:
    """Its own, or else what it measures."""
    if item.text is None and isinstance(item, Dimension):
        return with_unit(item.length, unit)
    if item.text is None and isinstance(item, Angle) and not item.is_right:
        return f"{plain(item.degrees, 3)}°"
    return item.text or ""


def layer_name(item: Annotation) -> str:
    return item.name or f"{type(item).__name__.lower()}s"
