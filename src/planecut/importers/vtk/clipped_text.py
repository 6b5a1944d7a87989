"""Text that ends at the sides of its subplot, as it does in VTK."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from planecut.display_list.items import Item, Text
from planecut.display_list.lettering import baseline_of, is_right_to_left, width_of
from planecut.figure.blocks import Block
from planecut.figure.fixtures import Caption, DrawingContext, Fixture
from planecut.importers.vtk.renderer_view import RendererView


class _ClippedCaption(NamedTuple):
    caption: Caption
    left: float
    right: float

    def drawn(self, context: DrawingContext) -> Block:
        block = self.caption.drawn(context)
        if context.is_sized or (self.left <= block.box[0, 0] and block.box[1, 0] <= self.right):
            return block
        items = [part for item in block.items for part in self._within(item)]
        return Block(items, block.box.clip((self.left, -np.inf), (self.right, np.inf)))

    def _within(self, item: Item) -> Iterator[Item]:
        """Whole letters, so that it stays text."""
        if not isinstance(item, Text) or item.angle or item.is_math or is_right_to_left(item.text):
            yield item
            return
        (start, y), indices = baseline_of(item)[0].tolist(), range(len(item.text) + 1)

        def x_of(index: int) -> float:
            return float(start + item.size * width_of(item.text[:index], item.font))

        first, end = (
            bisect_left(indices, self.left, key=x_of),
            bisect_right(indices, self.right, key=x_of) - 1,
        )
        if first == 0 and end == len(item.text):
            yield item
        elif words := item.text[first : max(end, 0)].strip():
            yield item._replace(text=words, position=(x_of(item.text.index(words, first)), y), anchor=0.0)


def clipped(fixture: Fixture, view: RendererView) -> Fixture:
    """Only a caption is cut, and only where a subplot ends inside the page."""
    if not isinstance(fixture, Caption) or view.size[0] == view.page[0]:
        return fixture
    is_first, is_last = view.corner[0] <= 0, view.corner[0] + view.size[0] >= view.page[0]
    return _ClippedCaption(fixture, -np.inf if is_first else 0, np.inf if is_last else view.size[0])
