"""Deep, translucent and sliver-rich scenes: ten times the input.

All times are processor time on one thread.
"""

import time

import harness
from harness import Row
from oracles.deep_scenes import SCENES, leaves

import planecut as pc

STYLES = {
    "flat": {"shading": "flat"},
    "outlined": {"shading": "flat", "outline": True},
    "shadows": {"shading": "flat", "shadows": True},
    "technical": {"style": "technical"},
}
# The smaller input of each scene. Those in `CROSSING` may also grow with their output.
SIZES = {
    "plates": 100,
    "panes": 100,
    "spheres": 5,
    "voxels": 216,
    "holes": 100,
    "fan": 500,
    "jagged": 500,
    "fins": 100,
    "twisted": 100,
    "pipes": 4,
    "grating": 10,
    "grass": 200,
}
CROSSING = {"pipes", "grating", "grass"}
TRANSLUCENT = {"panes", "spheres", "voxels"}
BESIDE_BUNNY = {"plates": 1000, "panes": 300, "holes": 3025, "pipes": 200}


def cost(geometry, **options):
    """Seconds to an SVG, and its bytes."""
    scene = pc.Scene(geometry)
    start = time.process_time()
    size = len(pc.render(scene, threads=1, **options).drawing.to_svg())
    return time.process_time() - start, size


def peak_memory(name, size):
    code = f"import sys; sys.path[:0] = [{str(harness.FOLDER)!r}]; from scaling import SCENES, cost"
    code += f"; cost(SCENES[{name!r}]({size}))"
    return harness.peak_memory("-c", code)


def growth_rows():
    for name, size in SIZES.items():
        small, large = SCENES[name](size), SCENES[name](10 * size)
        for style, options in STYLES.items():
            if style == "shadows" and name in TRANSLUCENT:
                continue  # Until faint glass shuts out the light, n faces cast n shadows on each other.
            (before, fewer), (after, more) = (
                min(cost(small, **options) for _ in range(2)),
                cost(large, **options),
            )
            allowed = 1.5 * max(10, more / fewer if name in CROSSING else 0)
            what = f"{name}, {style}: {10 * size:,}"
            yield Row(what, after, before, against=f"{size:,}", at_most=round(allowed))
        peaks = [peak_memory(name, count) for count in (10 * size, size)]
        yield Row(f"{name}, memory: {10 * size:,}", *peaks, unit="B", against=f"{size:,}", at_most=15)


def foliage_rows():
    (before, fewer), (after, more) = cost(leaves(2000)), cost(leaves(20_000))
    yield Row("cut-out leaves: 20,000", after, before, against="2,000", at_most=15)
    yield Row("cut-out leaves, SVG: 20,000", more, fewer, unit="B", against="2,000", at_most=2)


def rows():
    yield from growth_rows()
    yield from foliage_rows()
    bunny = pc.load(harness.model("stanford-bunny.obj"))
    for shading in "flat", "smooth":
        usual, _ = min(cost(bunny, shading=shading) for _ in range(3))
        for name, size in BESIDE_BUNNY.items():
            seconds, _ = cost(SCENES[name](size), shading=shading)
            yield Row(f"{size:,} {name}, {shading}", seconds, usual, against=f"{shading} bunny", at_most=10)


if __name__ == "__main__":
    harness.main(rows)
