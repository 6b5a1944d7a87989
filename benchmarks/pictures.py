"""Speed, size and memory of exact vector pictures, against gl2ps."""

from statistics import geometric_mean

import gl2ps_peer
import harness
import numpy as np
from harness import Row
from oracles.hard_scenes import fanned_cylinder, subdivided

import planecut as pc
from planecut.demos import demo
from planecut.geometry.topology import weld

_FROM_ARRAYS = """
import sys, numpy as np, planecut as pc
arrays = np.load(sys.argv[1])
scene = pc.Scene(pc.Mesh(arrays["vertices"], arrays["faces"]), up=arrays["up"])
pc.render(scene, pc.Camera.fit(scene)).save(sys.argv[2])
"""


def rows():
    bunny = pc.load(harness.model("stanford-bunny.obj"))
    ours, peer = _to_svg(bunny), gl2ps_peer.measure(bunny, pc.Camera.fit(bunny))
    yield from _against_gl2ps(ours, peer)
    yield Row("Bunny, SVG size", ours.file_size, peer.file_size, unit="B", against="gl2ps", at_most=0.25)
    flat = _to_svg(bunny, shading="flat")
    yield Row("Bunny, shaded flat", flat.seconds, peer.seconds, against="gl2ps", speedup=50)
    yield from _large(bunny, ours)
    for closed, state in ((True, "closed"), (False, "one face removed")):
        seconds = _to_svg(pc.Scene(fanned_cylinder(20_000, closed))).seconds
        what = f"Fanned cylinder, 20,000 faces, {state}"
        yield Row(what, seconds, ours.seconds, against="the bunny", at_most=12.5)

    command = ("-m", "planecut", "render", harness.model("teapot.obj"), "-o", harness.scratch("teapot.svg"))
    whole, bare = harness.process_time(*command), harness.process_time("-c", "import numpy")
    yield Row("Whole process, teapot to SVG", whole, bare, against="import numpy", at_most=3)


def _against_gl2ps(our_bunny, peer_bunny):
    scenes = {
        "Teapot": pc.load(harness.model("teapot.obj")),
        "Fandisk": pc.load(harness.model("fandisk.obj")),
        "Crossing height fields": demo("crossing"),
        "300 crossing triangles": demo("triangles"),
    }
    times = [(our_bunny.seconds, peer_bunny.seconds)]
    yield Row("Bunny, arrays to SVG, one thread", *times[0], against="gl2ps", speedup=25)
    for name, scene in scenes.items():
        times.append((_to_svg(scene).seconds, gl2ps_peer.measure(scene, pc.Camera.fit(scene)).seconds))
        yield Row(name, *times[-1], against="gl2ps", speedup=4)
    means = map(geometric_mean, zip(*times, strict=True))
    yield Row("Geometric mean of the five", *means, against="gl2ps", speedup=10)


def _large(bunny, small):
    vertices, faces = subdivided(*subdivided(bunny.vertices, bunny.triangle_vertices))
    scene = pc.Scene(pc.Mesh(vertices, faces), up=bunny.up)
    (one, size), (two, _) = (_to_svg(scene, threads) for threads in (1, 2))
    yield Row("1.1M faces, SVG size", size, small.file_size, unit="B", against="the bunny", at_most=2)
    yield Row("Bunny subdivided to 1.1M faces", one, small.seconds, against="the bunny", at_most=20)
    yield Row("1.1M faces, two threads", two, one, against="one thread", speedup=1.7)
    flat = (_to_svg(scene, threads, shading="flat").seconds for threads in (2, 1))
    yield Row("1.1M faces, two threads, shaded flat", *flat, against="one thread", speedup=1.7)

    yield Row("1.1M faces, peak memory of the process", _peak_memory(scene), unit="B", at_most=1e9)

    huge = pc.Scene(pc.Mesh(*subdivided(*subdivided(*_in_ninths(bunny.triangles)))), up=bunny.up)
    # Against a million, which is 0.9 of what was measured.
    million = one * 1e6 / scene.face_count
    seconds, size = _to_svg(huge)
    yield Row("10M faces, SVG size", size, small.file_size, unit="B", against="the bunny", at_most=2)
    yield Row("Bunny subdivided to 10M faces", seconds, million, against="1M faces", at_most=12)
    yield Row("10M faces, peak memory of the process", _peak_memory(huge), unit="B", at_most=8e9)


def _in_ninths(triangles):
    weights = [(3 - i - j, i, j) for i in range(4) for j in range(4 - i)]
    place = {weight[1:]: number for number, weight in enumerate(weights)}
    corners = [[(i, j), (i + 1, j), (i, j + 1)] for i, j in place if i + j < 3]
    corners += [[(i + 1, j), (i + 1, j + 1), (i, j + 1)] for i, j in place if i + j < 2]
    points = (np.array(weights)[:, :, None] * triangles[:, None]).sum(axis=2) / 3
    vertices, numbers = weld(points.reshape(-1, 3))
    pattern = [[place[corner] for corner in triangle] for triangle in corners]
    return vertices, numbers.reshape(len(triangles), -1)[:, pattern].reshape(-1, 3)


def _peak_memory(scene):
    arrays = harness.scratch("large.npz")
    np.savez(arrays, vertices=scene.vertices, faces=scene.triangle_vertices, up=scene.up)
    return harness.peak_memory("-c", _FROM_ARRAYS, arrays, harness.scratch("large.svg"))


def _to_svg(scene, threads=1, **options):
    """Each run starts from bare arrays, since a scene keeps what it has derived."""
    camera, path = pc.Camera.fit(scene), harness.scratch("planecut.svg")
    arrays = [(mesh.vertices, mesh.faces, _colors(mesh), mesh.name) for mesh in scene.meshes]

    def draw():
        pc.render(pc.Scene([pc.Mesh(*given) for given in arrays]), camera, threads=threads, **options).save(
            path
        )

    return gl2ps_peer.Result(harness.best_time(draw, repeats=7, budget=25), path.stat().st_size)


def _colors(mesh):
    return mesh.colors[0] if (mesh.colors == mesh.colors[0]).all() else mesh.colors


if __name__ == "__main__":
    harness.main(rows)
