"""Visible faces against ray casts, and saved files in resvg and PDFium against supersampled pictures."""

from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from tempfile import TemporaryDirectory

import harness
from harness import Row
from oracles.hard_scenes import HARD_SCENES, eight_views, hard_scene
from oracles.pictures import bleed, color_error, interior
from oracles.rays import random_points
from oracles.views import wrong_points

import planecut as pc
from planecut.demos import demo

POINTS = 100_000
MODEL_SUFFIXES = {".3mf", ".dae", ".glb", ".obj", ".off", ".ply", ".step", ".stl"}
OPAQUE = ["stanford-bunny.obj", "teapot.obj", "fandisk.obj", "crossing", "triangles", "part"]
TRANSLUCENT = ["glass", "building"]
VIEWERS = {"svg": "SVG in resvg", "pdf": "PDF in PDFium"}
BLEED_LIMITS = {1: 0.1, 0.5: 0.5, 4: 0.5}


def rows():
    with ProcessPoolExecutor() as pool:
        yield from _wrong_faces(pool, "hard scenes", list(HARD_SCENES))
        models = [
            path.name for path in harness.models_folder().iterdir() if path.suffix.lower() in MODEL_SUFFIXES
        ]
        yield from _wrong_faces(pool, "real models", sorted(models))
        files = dict(zip(OPAQUE + TRANSLUCENT, pool.map(_check_files, OPAQUE + TRANSLUCENT), strict=True))

    for suffix, viewer in VIEWERS.items():
        for scale, limit in BLEED_LIMITS.items():
            worst, name = max((files[name][suffix, scale], name) for name in OPAQUE)
            yield Row(
                f"Background bleed, {viewer} at {scale}x (worst: {name})", worst, unit="%", at_most=limit
            )
        for kind, names in (("opaque", OPAQUE), ("translucent", TRANSLUCENT)):
            worst, name = max((files[name][suffix, "error"], name) for name in names)
            what = f"Mean colour error of drawn pixels, {viewer}, {kind} (worst: {name})"
            yield Row(what, worst, unit="/ 255", at_most=1)


def _wrong_faces(pool, kind, names):
    counts = dict(zip(names, pool.map(_count_wrong, names), strict=True))
    culprits = "".join(f"; {name}: {count:,}" for name, count in counts.items() if count)
    what = f"Wrong faces at {POINTS:,} points in each of 8 views of {len(names)} {kind}{culprits}"
    yield Row(what, sum(counts.values()), unit="", at_most=0)


def _two_sided(scene):
    """The oracle sees every face from both sides."""
    bare = (
        pc.Mesh(m.vertices, m.corners, offsets=m.offsets).with_precision(m.precision) for m in scene.meshes
    )
    return pc.Scene(list(bare), up=scene.up)


def _count_wrong(name):
    scene, cameras = (
        hard_scene(name) if name in HARD_SCENES else (scene := _two_sided(_load(name)), eight_views(scene))
    )
    return sum(
        len(wrong_points(pc.visible(scene, camera), scene, camera, random_points(camera, POINTS, seed)))
        for seed, camera in enumerate(cameras)
    )


def _check_files(name):
    scene = _load(name)
    camera = pc.Camera.fit(scene)
    picture, results = pc.render(scene, camera, shading="flat"), {}
    inside = interior(scene, camera) if name in OPAQUE else None
    with TemporaryDirectory() as folder:
        for suffix in VIEWERS:
            path = Path(folder, f"picture.{suffix}")
            picture.save(path)
            results[suffix, "error"] = color_error(path, scene, camera, samples=8)
            if inside is not None:
                results |= {(suffix, scale): 100 * bleed(path, inside, scale) for scale in BLEED_LIMITS}
    return results


def _load(name):
    return pc.load(harness.model(name)) if "." in name else demo(name)


if __name__ == "__main__":
    harness.main(rows)
