"""Textures in saved files, in resvg and PDFium, against a ray cast."""

from pathlib import Path
from tempfile import TemporaryDirectory

import harness
import numpy as np
from accuracy import VIEWERS
from harness import Row
from oracles.pictures import rasterize
from oracles.textures import errors_inside, textured_picture

import planecut as pc

SIZE = (640, 480)


def rows():
    truck = pc.load(harness.model("CesiumMilkTruck.glb"))
    corners = np.array([(0, 0, 0), (1, 0, 0), (1, 1, 0), (0, 1, 0)])
    texture = next(filter(None, (mesh.material.texture for mesh in truck.meshes)))
    quad = pc.Scene(pc.Mesh(corners, [[0, 1, 2, 3]], uv=corners[:, :2], material=pc.Material(texture)))
    views = {
        "one quad in steep perspective": (
            quad,
            pc.Camera((0.5, -0.15, 0.15), (0.5, 0.3, 0), fov=70, size=SIZE),
        ),
        "the milk truck": (truck, pc.Camera.fit(truck, size=SIZE)),
    }
    for name, (scene, camera) in views.items():
        picture, truth = pc.render(scene, camera), textured_picture(scene, camera)
        with TemporaryDirectory() as folder:
            for suffix, viewer in VIEWERS.items():
                path = Path(folder, f"picture.{suffix}")
                picture.save(path)
                errors = errors_inside(rasterize(path, SIZE), truth, scene, camera)
                yield Row(
                    f"A texture on {name}, {viewer}: mean error", errors.mean(), unit="/ 255", at_most=2
                )
                yield Row(f"The same as {suffix.upper()}: size", path.stat().st_size, unit="B")


if __name__ == "__main__":
    harness.main(rows)
