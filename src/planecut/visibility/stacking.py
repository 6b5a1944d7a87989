"""The order of lines and markers among themselves.

They have a width on the page and none in space, so they are painted in turn rather than cut. Painting all by
depth would take one call for each marker and each bit of a line. Instead they are painted artist by artist,
in levels, and a thing rises to the next level only when it would otherwise go under something behind it.
Where two touch in space, a marker lies on a line, and a later line on an earlier one.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from planecut._core.lines import buried, stacked
from planecut.base.arrays import Bools, Floats, Ints

# Fewer are ordered sooner than the buried ones are found. Dots take more levels than lines do.
_FEW_SAMPLES, _FEW_DOTS = 50_000, 2000


class DepthSamples(NamedTuple):
    """Markers, and short pieces of lines, in the picture."""

    centres: Floats
    """(n, 3): x, y and depth."""
    halves: Floats
    """(n, 3): from the centre of a piece to its end, and zero for a marker."""
    thicknesses: Floats
    """What comes this close in space touches it."""
    reaches: Floats
    """All its ink is this close to it, along and across."""
    solids: Floats
    """All that is this close to it is inked."""
    opacities: Floats
    """The least of that ink."""
    layers: Ints
    artists: Ints
    """Within a level, samples are painted by this number, then by turn, and then from the back."""
    turns: Ints
    follows: Bools
    """Whether each continues the line of the one before it."""

    def take(self, chosen: Ints) -> "DepthSamples":
        return DepthSamples._make(column.take(chosen, axis=0) for column in self)


def levels_of(samples: DepthSamples, covers: Sequence[DepthSamples] = ()) -> Ints:
    """Each sample's level. A line changes its level as seldom as it can.

    Args:
        covers: more of the samples' ink than their solid middles.
    """
    marks = np.column_stack(samples[:6])
    turns = samples.artists * (samples.turns.max(initial=0) + 1) + samples.turns
    keys = np.column_stack([samples.layers, turns, samples.follows])
    if len(marks) <= _FEW_SAMPLES and np.count_nonzero(~samples.follows) <= _FEW_DOTS:
        return stacked(marks, keys)
    ink = np.concatenate([marks, *(np.column_stack(own[:6]) for own in covers)])
    order = np.argsort(ink[:, 2])
    order = order[
        np.argsort(np.concatenate([own.layers for own in (samples, *covers)])[order], kind="stable")
    ]
    # What cannot be seen needs no order, and in a dense cloud that is most.
    is_shown = buried(ink, order)[: len(marks)] == 0
    keys[1:, 2] &= is_shown[:-1]
    levels = np.zeros(len(marks), np.int64)
    levels[is_shown] = stacked(marks[is_shown], keys[is_shown]) + (not is_shown.all())
    return levels
