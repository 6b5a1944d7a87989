"""Exploded views: an assembly's parts moved apart, with trails back to where they belong."""

from collections.abc import Mapping

import numpy as np
from numpy.typing import ArrayLike

from planecut.base.arguments import as_flag, check_type
from planecut.base.arrays import as_direction, as_number, as_vector
from planecut.scene.lines import Lines
from planecut.scene.scene import Scene, SceneLike, as_scene

_TRAIL_COLOR = (0.45, 0.45, 0.45)


def explode(
    scene: SceneLike,
    amount: float = 1,
    *,
    along: ArrayLike | None = None,
    moves: Mapping[str, ArrayLike] | None = None,
    trails: bool = True,
) -> Scene:
    """A copy in which each part has moved away from the largest, which stays.

    Args:
        scene: the assembly. Parts that have the same centre stay together, unless `moves` parts them.
        amount: how far, as a multiple of the distance between their centres.
        along: a direction that the moves keep to.
        moves: for the parts that fit each pattern, such as "bolt*", an offset in place of that.
        trails: whether lines named "trails" join each part's centre to where it was.
    """
    whole: Scene = as_scene(scene)
    amount = as_number(amount, "amount", 0)
    check_type("moves", moves, Mapping | None, "a dict from patterns to offsets")
    count = len(whole.part_names)
    lows, highs = np.full((count, 3), np.inf), np.full((count, 3), -np.inf)
    for part, item in zip(whole.object_parts, whole.objects, strict=True):
        if len(points := Scene(item).used_vertices):
            lows[part] = np.minimum(lows[part], points.min(axis=0))
            highs[part] = np.maximum(highs[part], points.max(axis=0))
    is_there = np.isfinite(lows[:, :1])
    if not is_there.any():
        return whole
    lows, highs = np.where(is_there, lows, 0), np.where(is_there, highs, 0)
    centres, sides = (lows + highs) / 2, highs - lows
    largest = (sides * np.roll(sides, 1, axis=1)).sum(axis=1).argmax()  # By area, since a plate is a base.
    offsets = amount * (centres - centres[largest]) * is_there
    if along is not None:
        way = as_direction(along, "along")
        offsets = np.outer(offsets @ way, way)
    for pattern, offset in (moves or {}).items():
        chosen = np.isin(whole.part_names, whole.select(pattern).part_names)
        offsets[chosen] = as_vector(offset, f"moves[{pattern!r}]")
    pairs = zip(whole.named_objects(), whole.object_parts, strict=True)
    objects = [item.named(name).translated(offsets[part]) for (name, item), part in pairs]
    has_moved = np.linalg.norm(offsets, axis=1) > 1e-6 * sides.max()
    for item, part in zip(objects, whole.object_parts, strict=True):
        item.is_exploded |= bool(has_moved[part])
    if as_flag(trails, "trails") and has_moved.any():
        ends = np.stack([centres, centres + offsets], axis=1)[has_moved]
        objects.append(Lines(list(ends), _TRAIL_COLOR, "trails", hidden=False))
    return whole.with_objects(objects)
