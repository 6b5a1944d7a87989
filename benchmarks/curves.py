"""Exact shapes in vector files: how round, how small and how quick."""

import harness
import numpy as np
from harness import Row
from oracles.round_shapes import first_path, lattice_molecule, outline_errors, svg_points

import planecut as pc


def rows():
    for name, camera in {
        "parallel": pc.Camera((4, -3, 2), (0, 0, 0), height=2.5),
        "in perspective, off centre": pc.Camera((4, -2, 1.7), (0.1, 0.2, 0)),
    }.items():
        points = svg_points(first_path(pc.render(pc.exact_shapes.Sphere(), camera).drawing.to_svg()))
        worst = outline_errors(points, camera, np.zeros(3), 1).max()
        yield Row(f"Outline of a sphere 800 px across, {name}", worst, unit="px", at_most=0.05)

    picture = pc.render(lattice_molecule(), view=(1, -1.7, 0.8))
    for suffix in "svg", "pdf":
        picture.save(path := harness.scratch(f"molecule.{suffix}"))
        yield Row(f"64 atoms with bonds, {suffix.upper()}", path.stat().st_size, unit="B", at_most=200_000)

    random = np.random.default_rng(0)
    centres, colors = random.random((2, 10_000, 3))
    for name, radius in {"mostly apart": 0.01, "crossing": 0.025}.items():

        def draw(radius=radius):
            crowd = pc.exact_shapes.spheres(centres, radius, colors)
            pc.render(crowd, threads=1).save(harness.scratch("crowd.svg"))

        yield Row(f"10,000 spheres, {name}, arrays to SVG, one thread", harness.best_time(draw, 3), at_most=2)


if __name__ == "__main__":
    harness.main(rows)
