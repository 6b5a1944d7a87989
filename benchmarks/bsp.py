"""BSP trees: size and speed of builds, point queries beside libigl, edits, and shadows.

`bsp.py --plot FILE` draws the size of random autopartitions instead.
"""

import importlib.util
import math
import subprocess
import sys
from pathlib import Path

import harness
import numpy as np
from harness import Row, best_time
from oracles.hard_scenes import eight_views
from oracles.partitions import area_error, disjoint_segments, wrongly_painted
from oracles.rays import random_points
from oracles.shadows import is_lit, wrongly_lit

import planecut as pc
from planecut.bsp_tree.tree import BSPTree
from planecut.vector.shadows import lit_rings
from planecut.visibility.kernel import Visibility

COUNTS = (10, 30, 100, 300, 1000, 3000, 10_000, 30_000)
REAL = ("teapot.obj", "fandisk.obj", "spot.obj", "stanford-bunny.obj", "AngelHouse_Bauhaus-in-Israel-r2.obj")

# libigl takes its thread count from the environment when it is first used.
_WINDING = """
import os, sys, time
os.environ["IGL_NUM_THREADS"] = "1"
import igl, numpy as np
given = np.load(sys.argv[1])
vertices, triangles, points = given["vertices"], given["triangles"], given["points"]
start = time.perf_counter()
fast = igl.fast_winding_number(vertices, triangles, points)
seconds = time.perf_counter() - start
doubtful = np.flatnonzero((fast > 0.5) != given["ours"])
exact = igl.winding_number(vertices, triangles, points[doubtful]) if len(doubtful) else np.empty(0)
print(seconds, np.count_nonzero((exact > 0.5) != given["ours"][doubtful]))
"""


def load(name):
    return pc.load(harness.model(name))


def build_time(geometry, **options):
    """From the mesh, so that triangulation counts too."""
    return best_time(lambda: BSPTree(list(pc.Scene(geometry).meshes), threads=1, **options))


def exactness():
    scenes = [pc.demo(name) for name in ("cycle", "crossing", "triangles")] + [load(name) for name in REAL]
    wrong, areas, volumes = 0, [], []
    for scene in scenes:
        tree = BSPTree(scene)
        for camera in eight_views(scene)[::3]:
            wrong += len(wrongly_painted(tree, scene, camera, random_points(camera, 20_000)))
        areas.append(area_error(tree, scene))
        if scene in scenes[4:6]:
            true = np.linalg.det(scene.triangles - scene.bounds.mean(axis=0)).sum() / 6
            volumes.append(abs(tree.volume / true - 1))
    yield Row("Painting in BSP order, 8 scenes, 480,000 rays: wrong", wrong, unit="", at_most=0)
    yield Row("A face's fragments against its area, worst", max(areas), unit="", at_most=1e-9)
    yield Row(
        "Convex pieces against the volume, spot and fandisk, worst", max(volumes), unit="", at_most=1e-9
    )


def builds():
    bunny = load("stanford-bunny.obj")
    figures = BSPTree(bunny).statistics
    yield Row("Bunny: fragments a face", figures.fragments / figures.faces, unit="", at_most=2.2)
    yield Row("Bunny: depth", figures.depth, unit="", at_most=64)
    small, large = (build_time(pc.shapes.sphere(segments=segments)) for segments in (142, 448))
    yield Row("Build, sphere of 200k triangles", large, small, against="20k", at_most=15)
    seconds = build_time(bunny)

    tree, random = BSPTree(bunny, threads=1), np.random.default_rng(0)
    mover = pc.shapes.torus(segments=10, tube_segments=10).scaled(0.01).translated((0.08, 0.1, 0))
    number, steps = tree.insert(mover), random.normal(0, 3e-4, (500, 3))
    moving = best_time(lambda: [tree.move(number, step) for step in (*steps, *-steps)], 1) / (2 * len(steps))
    what = f"Move a {mover.face_count}-face object beside the bunny, mean of 1,000"
    yield Row(what, moving, seconds, against="rebuilding", speedup=50)
    yield Row("Build, bunny", seconds)


def autopartitions():
    """For each of COUNTS, the mean size of a random autopartition of so many disjoint segments."""
    for count in COUNTS:
        segments = disjoint_segments(count, seed=count)
        yield np.mean([len(BSPTree(segments, "random", seed=seed).sources) for seed in range(20)])


def bound(count):
    return count + 2 * count * math.log(count)


def growth():
    for count, size in list(zip(COUNTS, autopartitions(), strict=True))[2::2]:
        what = f"Random autopartition of {count:,} disjoint segments: mean size"
        yield Row(what, size, bound(count), unit="", against="n + 2n ln n", at_most=1)


def plot_growth(path):
    from matplotlib import rc_context
    from matplotlib.figure import Figure

    counts = np.array(COUNTS)
    figure = Figure(figsize=(5.6, 3.2), layout="constrained")
    axes = figure.add_subplot(xscale="log", xlabel="disjoint segments, n", ylabel="fragments / n")
    axes.plot(
        counts, [bound(count) / count for count in counts], "--", color="0.45", label="bound, 1 + 2 ln n"
    )
    axes.plot(counts, list(autopartitions()) / counts, "o-", label="random autopartition, mean of 20 seeds")
    axes.set_ylim(bottom=0)
    axes.legend(frameon=False)
    axes.spines[["top", "right"]].set_visible(False)
    with rc_context({"svg.fonttype": "none", "svg.hashsalt": ""}):
        figure.savefig(path, metadata={"Date": None})


def containment(name):
    if not importlib.util.find_spec("igl"):
        raise harness.UnavailableError("libigl is missing: pip install libigl")
    scene = load(f"{name}.obj")
    points = np.random.default_rng(0).uniform(*scene.bounds, (1_000_000, 3))
    ours = best_time(lambda: BSPTree(list(scene.meshes), threads=1).contains(points))
    path = harness.scratch("points.npz")
    triangles = scene.triangle_vertices.astype(np.int64)
    np.savez(
        path,
        vertices=scene.vertices,
        triangles=triangles,
        points=points,
        ours=BSPTree(scene).contains(points),
    )
    output = subprocess.run([sys.executable, "-c", _WINDING, path], check=True, capture_output=True).stdout
    seconds, wrong = map(float, output.split())
    yield Row(f"`contains`, {name}, 1M points, with the build", ours, seconds, against="libigl", speedup=10)
    yield Row(f"`contains`, {name}: differences from libigl's winding number", wrong, unit="", at_most=0)


def shadows():
    bunny = load("stanford-bunny.obj")
    floor = pc.shapes.box_between((-0.2, 0.03, -0.2), (0.2, 0.033, 0.2))
    lights = [pc.Light(direction=(-1, 2, 1), intensity=0.3), pc.Light((0.2, 0.4, 0.05), intensity=0.3)]
    scene = pc.Scene([bunny, floor], lights=lights)
    camera = pc.Camera.fit(scene)
    rings, pixels = Visibility(scene, camera).rings(), random_points(camera, 50_000)

    def cut(method):
        return lit_rings(scene, camera, rings, method=method, threads=1)

    wrong = sum(len(wrongly_lit(cut(way), scene, camera, lights, pixels)) for way in ("kernel", "volume"))
    yield Row(
        "Shadows in the picture, bunny, 2 lights, both methods: wrong of 100,000", wrong, unit="", at_most=0
    )
    tree, points = BSPTree(scene), np.random.default_rng(0).uniform(*bunny.bounds, (50_000, 3))
    wrong = sum(
        np.sum(tree.shadow_volume(one).is_lit(points) != is_lit(scene, one, points)) for one in lights
    )
    yield Row("`is_lit`, bunny, against shadow rays: wrong of 100,000", wrong, unit="", at_most=0)
    kernel, volume = best_time(lambda: cut("kernel"), 3), best_time(lambda: cut("volume"), 1)
    yield Row("Those shadows through the kernel", kernel, volume, against="shadow volumes", speedup=1)


def rows():
    yield from exactness()
    yield from growth()
    yield from shadows()
    yield from builds()
    for name in ("spot", "fandisk"):
        yield from containment(name)


if __name__ == "__main__":
    if sys.argv[1:2] == ["--plot"]:
        plot_growth(Path(sys.argv[2]))
    else:
        harness.main(rows)
