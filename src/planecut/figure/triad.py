"""Three small arrows that show how the axes point."""

from collections.abc import Sequence
from itertools import count

import numpy as np

from planecut.base.arrays import normalized
from planecut.display_list.items import Pen
from planecut.figure.annotation_parts import head_corners
from planecut.figure.blocks import Block, Theme, box_of, filled, stroked
from planecut.figure.typesetting import typeset
from planecut.scene.camera import Camera

_TRIAD = "triad"


def triad(camera: Camera, titles: Sequence[str], theme: Theme) -> Block:
    """An axis that points at the eye, or away from it, is left out."""
    em, origin = theme.font_size, np.zeros(2)
    pairs = zip(camera.axes[:2].T * 2.6 * em, titles, strict=True)
    tips = [(tip, title) for tip, title in pairs if np.hypot(*tip) >= 0.6 * em]
    blocks: list[Block] = []
    taken = [Block([], box_of(point, 0.2 * em)) for tip, _ in tips for point in np.linspace(origin, tip, 9)]
    for tip, title in tips:
        unit, text = normalized(tip), typeset(title, theme, _TRIAD)
        head = head_corners(tip[None], unit[None], np.array([0.6 * em]))
        shaft = stroked([[origin, tip - unit * 0.5 * em]], Pen(theme.color, 1.4 * theme.line_width), _TRIAD)
        # Straight ahead if that is free, or else to a side, or farther out.
        across = unit[::-1] * (1, -1)
        ways = unit, unit + across, unit - across, across, -across
        positions = (text.beyond(tip, way, step * em / 4) for step in count(1) for way in ways)
        taken.append(next(position for position in positions if not any(map(position.meets, taken))))
        blocks += [shaft, filled(head, theme.color, _TRIAD), taken[-1]]
    return Block.of(blocks)
