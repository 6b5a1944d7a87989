"""Visibility polygons, visible sets, signed distance and convex pieces."""

import time
from pathlib import Path

import harness
import numpy as np
import shapely
from harness import Row, best_time
from oracles.partitions import unblocked

import planecut as pc

WAD = Path("/usr/share/games/doom/freedoom2.wad")
MAPS = ("MAP01", "MAP02", "MAP05", "MAP12", "MAP15")
MODELS = ("stanford-bunny.obj", "spot.obj", "teapot.obj", "fandisk.obj", "suzanne.obj")


def sight_rows(random):
    plans = {name: pc.doom_map(WAD, name) for name in MAPS[:2]}
    plans = {name: plan.segments[plan.sides == 1] for name, plan in plans.items()}
    for name, segments in (plans | {"a dungeon": pc.dungeon(seed=7).segments}).items():
        tree, wrong = pc.BSPTree(segments), 0
        for eye in random.uniform(*tree.bounds, (40, 2)):
            points = np.clip(eye + random.normal(0, np.ptp(tree.bounds) / 10, (500, 2)), *tree.bounds)
            points += (eye - points) * 1e-3  # Off the outer walls.
            true, polygon = unblocked(segments, eye, points), shapely.Polygon(tree.visible_from(eye))
            wrong += np.sum(shapely.contains_xy(polygon, *points.T) != true)
            wrong += np.sum(tree.shadow_volume(eye).is_lit(points) != true)
        yield Row(f"Wrong points of visibility polygons and shadows, {name}", wrong, unit="", at_most=0)


def pvs_rows(random):
    for name in MAPS:
        level, start = pc.load(f"{WAD}:{name}"), time.perf_counter()
        sets = pc.BSPTree(level).pvs()
        yield Row(f"Visible sets of {name}, built", time.perf_counter() - start, at_most=60)
        index, places = pc.Index(level), random.uniform(*level.bounds, (200_000, 3))
        places = places[index.cast(places, (0, 0, -1)).normals[:, 2] > 0.5][:1000]
        lost = kept = 0
        for eye in places:
            faces, met = sets.faces(eye), index.cast(eye, random.normal(size=(1000, 3))).faces
            lost, kept = lost + len(np.setdiff1d(met[met >= 0], faces)), kept + len(faces)
        yield Row(f"Faces lost from {len(places):,} places, {name}", lost, unit="", at_most=0)
        yield Row(
            f"Faces kept, {name}", 100 * kept / len(places) / level.face_count, unit="%", at_most=100 / 3
        )


def distance_rows(random, name):
    import igl

    scene = pc.load(harness.model(name))
    points, vertices = random.uniform(*scene.bounds, (100_000, 3)), np.array(scene.vertices)
    triangles, kind = scene.triangle_vertices.astype(np.int64), igl.SIGNED_DISTANCE_TYPE_FAST_WINDING_NUMBER
    ours = best_time(lambda: pc.Index(scene).signed_distance(points), 2)
    peer = best_time(lambda: igl.signed_distance(points, vertices, triangles, kind), 2)
    yield Row(f"100,000 signed distances, {name}", ours, peer, against="libigl", speedup=2)
    numbers = igl.winding_number(vertices, triangles, points[:3000])
    differ = (pc.Index(scene).signed_distance(points[:3000]) < 0) != (numbers > 0.5)
    yield Row(
        f"Signs unlike libigl's, {name}", np.sum(differ[np.abs(numbers - 0.5) > 0.1]), unit="", at_most=0
    )


def solid_rows(random):
    spot = pc.BSPTree(pc.load(harness.model("spot.obj")))
    volume = spot.convex_pieces(max_pieces=32).volumes.sum()
    yield Row(
        "Volume of spot in 32 convex pieces", volume, spot.volume, unit="", against="spot", at_most=1.15
    )
    for name in MODELS:
        yield from distance_rows(random, name)


def rows():
    random = np.random.default_rng(0)
    yield from solid_rows(random)
    if not WAD.is_file():
        raise harness.UnavailableError(f"there is no {WAD}: install Freedoom")
    yield from sight_rows(random)
    yield from pvs_rows(random)


if __name__ == "__main__":
    harness.main(rows)
