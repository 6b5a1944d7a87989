"""Smooth light in saved files: its error against ray casts, and the size that it takes."""

import harness
import numpy as np
from harness import Row
from oracles.smooth import errors, smooth_picture

import planecut as pc

MODELS = {"Spot": "spot.obj", "Teapot": "teapot.obj", "Bunny": "stanford-bunny.obj"}
LAMPS = {
    "warm and cool white": [(1, 0.9, 0.8), (0.8, 0.9, 1)],
    "orange and blue": [(1, 0.5, 0.2), (0.2, 0.5, 1)],
}


def rows():
    scenes = {name: pc.load(harness.model(file)) for name, file in MODELS.items()}
    for name, (first, second) in LAMPS.items():
        lamps = [pc.Light((4, -3, 5), color=first), pc.Light((-1, -5, 2), color=second)]
        scenes[f"Spot under {name} lamps"] = pc.Scene(scenes["Spot"].meshes, lights=lamps)
    for name, scene in scenes.items():
        camera = pc.Camera.fit(scene)
        picture, (truth, away) = pc.render(scene, camera), smooth_picture(scene, camera)
        for suffix, viewer in ("svg", "resvg"), ("pdf", "PDFium"):
            path = harness.scratch(f"smooth.{suffix}")
            picture.save(path)
            found, what = errors(path, truth, away), f"{name} in {viewer}"
            yield Row(f"{what}, mean error", float(found.mean()), unit="of 255", at_most=1.5)
            yield Row(f"{what}, 99th percentile", float(np.percentile(found, 99)), unit="of 255", at_most=4)
            most = 400e3 if (name, suffix) == ("Bunny", "svg") else None
            yield Row(f"{name}, {suffix.upper()} size", path.stat().st_size, unit="B", at_most=most)


if __name__ == "__main__":
    harness.main(rows)
