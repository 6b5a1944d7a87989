"""Rays, closest points and nearest neighbours on one thread, beside Embree, libigl, SciPy and pykdtree."""

import ctypes
import importlib
import os
import subprocess
from pathlib import Path

import harness
import numpy as np
from harness import Row, best_time

import planecut as pc
from planecut.comparison.indexes import EVERY_KIND
from planecut.scene import shapes

# The peers read these when they are first imported.
os.environ["OMP_NUM_THREADS"] = os.environ["IGL_NUM_THREADS"] = "1"

MILLION = 1_000_000


class Embree:
    """benchmarks/embree_loop.cpp over a scene. It gets float32 arrays, converted outside the timing."""

    def __init__(self, scene):
        self.library = _compiled_loop()
        self.library.open_device.restype = self.library.build.restype = ctypes.c_void_p
        self.device = ctypes.c_void_p(self.library.open_device())
        self.vertices, self.triangles = scene.vertices.astype(np.float32), scene.triangle_vertices
        self.scene = self.build()

    def build(self):
        arrays = (self.vertices, self.triangles)
        arguments = [value for array in arrays for value in (array.ctypes, ctypes.c_size_t(len(array)))]
        return ctypes.c_void_p(self.library.build(self.device, *arguments))

    def cast(self, origins, directions):
        t, triangles = np.empty(len(origins), np.float32), np.empty(len(origins), np.int32)
        count = ctypes.c_size_t(len(origins))
        self.library.cast(self.scene, origins.ctypes, directions.ctypes, count, t.ctypes, triangles.ctypes)
        return triangles


def _compiled_loop():
    source, library = Path(__file__).with_name("embree_loop.cpp"), harness.scratch("embree_loop.so")
    for version in (4, 3):
        command = ["c++", "-O3", "-shared", "-fPIC", source, "-o", library, f"-lembree{version}"]
        try:
            subprocess.run(command, check=True, capture_output=True)
        except (OSError, subprocess.CalledProcessError):
            continue
        return ctypes.CDLL(str(library))
    raise harness.UnavailableError("the Embree peer needs a C++ compiler and Embree (Debian: libembree-dev)")


def _peer(module, package):
    try:
        return importlib.import_module(module)
    except ImportError:
        raise harness.UnavailableError(f"a peer is missing: pip install {package}") from None


def coherent_rays(scene):
    """Through the pixel centres of a 1000 x 1000 view that the model fills, row by row."""
    pixels = np.indices((1000, 1000))[::-1].reshape(2, -1).T + 0.5
    return pc.Camera.fit(scene, "front", margin=0).rays(pixels)


def random_rays(scene):
    """From anywhere in the bounding box, in any direction."""
    random = np.random.default_rng(0)
    return random.uniform(*scene.bounds, (MILLION, 3)), random.normal(size=(MILLION, 3))


def ray_rows(bunny):
    embree, index = Embree(bunny), pc.Index(bunny, threads=1)
    yield Row(
        "Bunny, building the BVH",
        best_time(lambda: pc.Index(bunny, threads=1), 20),
        best_time(lambda: embree.library.release(embree.build()), 20),
        against="Embree",
        at_most=2,
    )
    for name, rays in (("coherent", coherent_rays(bunny)), ("random", random_rays(bunny))):
        narrow = [np.ascontiguousarray(array, np.float32) for array in rays]
        ours = best_time(lambda rays=rays: index.cast(*rays).faces, 10)
        theirs = best_time(lambda narrow=narrow: embree.cast(*narrow), 10)
        yield Row(
            f"Bunny, 1M {name} rays", 1 / ours, 1 / theirs, unit="Mrays/s", against="Embree", at_least=0.8
        )
        others = np.count_nonzero(index.cast(*rays).triangles != embree.cast(*narrow))
        yield Row(f"Of those {name} rays, hits that differ from Embree's float32 ones", others, unit="rays")


def escape_rows():
    knot = pc.Scene(shapes.torus(segments=96, tube_segments=40).rotated(31, (1, 2, 3)))
    solids = [(knot, pc.Points([(1, 0, 0)]).rotated(31, (1, 2, 3)).vertices[0])]
    for name in ("spot.obj", "fandisk.obj"):
        scene = pc.load(harness.model(name))
        solids.append((scene, _deep_inside(scene)))
    escaped = total = 0
    for scene, inside in solids:
        middles = (scene.triangles + np.roll(scene.triangles, 1, axis=1)).reshape(-1, 3) / 2
        targets = np.vstack([scene.used_vertices, np.unique(middles, axis=0)])
        for options in EVERY_KIND.values():
            escaped += np.count_nonzero(~pc.Index(scene, **options).cast(inside, targets - inside).found)
            total += len(targets)
    what = f"Rays that escape closed meshes, of {total:,} at vertices and edge midpoints, every kind"
    yield Row(what, escaped, unit="rays", at_most=0)


def _deep_inside(scene):
    index, points = pc.Index(scene), np.random.default_rng(0).uniform(*scene.bounds, (200, 3))
    points = points[index.cast_all(points, (0.3, 0.5, 0.8)).counts % 2 == 1]
    return points[index.closest(points).distances.argmax()]


def closest_rows(bunny):
    igl, random = _peer("igl", "libigl"), np.random.default_rng(1)
    vertices, triangles = np.array(bunny.vertices), bunny.triangle_vertices.astype(np.int64)
    tree, index = igl.AABB(), pc.Index(bunny, threads=1)
    tree.init(vertices, triangles)
    size, count = np.ptp(bunny.bounds, axis=0).max(), 100_000
    near = random.choice(bunny.used_vertices, count) + random.normal(0, size / 200, (count, 3))
    for name, points in (
        ("in its box", random.uniform(*bunny.bounds, (count, 3))),
        ("near its surface", near),
    ):
        theirs = np.sqrt(tree.squared_distance(vertices, triangles, points)[0])
        np.testing.assert_allclose(index.closest(points).distances, theirs, atol=size * 1e-12)
        yield Row(
            f"Bunny, closest points to 100,000 {name}",
            best_time(lambda points=points: index.closest(points)),
            best_time(lambda points=points: tree.squared_distance(vertices, triangles, points), 3),
            against="libigl",
            speedup=2,
        )


def neighbour_rows():
    points, queries = np.random.default_rng(2).random((2, MILLION, 3))
    trees = {
        "cKDTree": _peer("scipy.spatial", "scipy").cKDTree,
        "pykdtree": _peer("pykdtree.kdtree", "pykdtree").KDTree,
    }
    trees["planecut"] = lambda data: pc.PointIndex(data, threads=1)
    answers, times = {}, {}
    for name, tree in trees.items():
        times[name] = best_time(
            lambda name=name, tree=tree: answers.update({name: tree(points).query(queries)}), 3, 8
        )
    ours = times.pop("planecut")
    fastest = min(times, key=times.get)
    what = "1M points and 1M nearest-neighbour queries in 3D, build plus query"
    yield Row(what, ours, times[fastest], against=fastest, speedup=2)
    others = sum(np.count_nonzero(answers[name][1] != answers["planecut"][1]) for name in times)
    yield Row("Of those, neighbours that differ from either peer's", others, unit="points", at_most=0)


def rows():
    bunny = pc.load(harness.model("stanford-bunny.obj"))
    yield from ray_rows(bunny)
    yield from escape_rows()
    yield from closest_rows(bunny)
    yield from neighbour_rows()


if __name__ == "__main__":
    harness.main(rows)
