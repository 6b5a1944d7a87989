"""Fields and corner colours in saved files, against a ray cast; and the size of those files."""

from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import harness
import numpy as np
from harness import Row
from oracles.fields import errors, true_colors
from oracles.pictures import on_white, rasterize

import planecut as pc

VIEWERS = {"svg": "SVG in resvg", "pdf": "PDF in PDFium"}


def rows():
    random, cube = np.random.default_rng(0), pc.Scene(pc.shapes.box())
    box, close = (cube.vertices, cube.triangle_vertices), pc.Camera((1.6, -1.3, 1.1), (0, 0, 0), fov=50)
    yield from _judged("A field on a 12-triangle box", pc.Mesh(*box, scalars=random.random(8)), close)
    colored = pc.Mesh(*box, vertex_colors=random.random((8, 3)))
    yield from _judged("Corner colours on a 12-triangle box", colored, close)
    spot = pc.load(harness.model("spot.obj"))
    x, y, z = spot.vertices.T
    mesh = spot.meshes[0].colored_by(np.sin(4 * x) + 2 * y + np.cos(5 * z))
    yield from _judged("Spot with a field, under light", mesh, pc.Camera.fit(spot), most_bytes=300_000)
    picture, times = pc.render(mesh, colorbar=False), []
    for transparency in None, True:
        picture.save(path := harness.scratch("field.pdf"), transparency=transparency)
        times.append(harness.best_time(partial(rasterize, path, picture.camera.size), 3))
    yield Row("Spot with a field, PDF shown in PDFium", *times, against="with transparency", at_most=1.5)


def _judged(what, mesh, camera, most_bytes=None):
    picture, (truth, away) = pc.render(mesh, camera, colorbar=False), true_colors(mesh, camera)
    with TemporaryDirectory() as folder:
        for suffix, viewer in VIEWERS.items():
            path = Path(folder, f"picture.{suffix}")
            picture.save(path)
            mean, most, _ = errors(on_white(rasterize(path, camera.size)), truth, away)
            yield Row(f"{what}, {viewer}: mean error", mean, unit="/ 255", at_most=2)
            yield Row(f"{what}, {viewer}: 99th percentile", most, unit="/ 255", at_most=5)
            yield Row(f"{what}: size as {suffix.upper()}", path.stat().st_size, unit="B", at_most=most_bytes)


if __name__ == "__main__":
    harness.main(rows)
