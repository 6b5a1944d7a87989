"""What each kind of index costs on one scene."""

import math
import time
from typing import Any, NamedTuple

import numpy as np

from planecut.errors import LimitError
from planecut.scene.camera import Camera
from planecut.scene.scene import Scene
from planecut.trees.index import KINDS, Index

EVERY_KIND: dict[str, dict[str, Any]] = {kind: {"kind": kind} for kind in KINDS} | {
    "spheres": {"kind": "bvh", "bounds": "spheres"}
}
"""The arguments of `Index` for each row of the table."""

_MOST_RAYS = 1 << 16


class IndexFigures(NamedTuple):
    kind: str
    build_seconds: float
    bytes: int
    nodes_per_ray: float
    triangles_per_ray: float
    rays_per_second: float


def index_figures(scene: Scene, camera: Camera, threads: int | None = None) -> list[IndexFigures]:
    """Each kind, built and then asked for first hits on a grid of the camera's rays.

    A kind that is past a limit on this scene is left out.
    """
    width, height = camera.size
    step = max(math.sqrt(width * height / _MOST_RAYS), 1)
    across, down = (np.arange(min(step, side) / 2, side, step) for side in camera.size)
    origins, directions = camera.rays(np.stack(np.meshgrid(across, down), axis=-1))
    count = len(across) * len(down)
    Index(scene, threads=threads)  # Triangulating is not the first kind's work.
    figures = []
    for name, options in EVERY_KIND.items():
        start = time.perf_counter()
        try:
            index = Index(scene, **options, threads=threads)
        except LimitError:
            continue
        built = time.perf_counter()
        hits = index.cast(origins, directions)
        rate = count / (time.perf_counter() - built)
        nodes, triangles = hits.nodes_visited / count, hits.triangles_tested / count
        figures.append(IndexFigures(name, built - start, index.nbytes, nodes, triangles, rate))
    return figures
