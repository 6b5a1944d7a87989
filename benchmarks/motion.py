"""Sweeps, slides and paths against brute force, and mesh against mesh beside python-fcl."""

from functools import cache

import harness
import numpy as np
from harness import Row, best_time
from oracles import sweeps as oracle

import planecut as pc
from planecut.base.arrays import normalized
from planecut.motion import Box, Capsule, Sphere, penetration
from planecut.motion.bodies import GAP, Bodies

BODIES, MOVES_EACH = 1_700, 50  # For each of 4 shapes in 3 worlds: just over a million moves.
TRIED = 20  # Short moves that test for being stuck, for each body at the end.


def doom(name):
    try:
        return pc.load(f"freedoom2.wad:{name}"), pc.doom_map("freedoom2.wad", name)
    except pc.Error as error:
        raise harness.UnavailableError(f"{error}; install Debian's freedoom") from None


@cache
def worlds():
    """Each world's name, scene and the radius of a person in it."""
    levels = {"dungeon": pc.load("dungeon:7"), "Freedoom MAP12": doom("MAP12")[0]}
    house = [("house", pc.demo("building"), 0.3)]
    return house + [(name, level.obstacles, level.body.radius) for name, level in levels.items()]


def shapes_of(radius, rng):
    """Each shape, with the radius of a ball inside it."""
    turn = oracle.random_rotations(rng, 1)[0]
    box = Box(np.array([1, 1.5, 2]) * radius, turn)
    return [
        (Sphere(0), 0),
        (Sphere(radius), radius),
        (Capsule(radius / 2, 2 * radius), radius / 2),
        (box, radius / 2),
    ]


def places_near_faces(tree, shape, radius, rng):
    """Free places a little in front of random faces."""
    triangles = tree.triangles[rng.integers(len(tree.triangles), size=20 * BODIES)]
    normals = np.cross(triangles[:, 1] - triangles[:, 0], triangles[:, 2] - triangles[:, 0])
    places = triangles.mean(axis=1) + 2 * radius * normalized(normals)
    # A point that lies on a face has no side for the judge to hold it to.
    on_face = pc.motion.overlaps(tree, places, radius / 100)
    return places[~(on_face | pc.motion.overlaps(tree, places, shape))][:BODIES]


def random_moves(count, size, rng):
    """From a millionth of the world's size to a thousand times it. A third are level, and some on an axis."""
    moves = rng.normal(size=(count, 3)) * size * 10 ** rng.uniform(-6, 3, (count, 1))
    return moves * (rng.random((count, 3)) > 1 / 3)


def wander(tree, index, shape, inner, places, rng):
    """Counts of each fault in a series of slides. A hierarchy that shares no code with sweeps judges them."""
    counts = dict.fromkeys(["moves", "crossed", "stuck", "short", "slowed"], 0)
    size = np.ptp(tree.bounds, axis=0).max()
    noise, outer = 1e-11 * np.abs(tree.bounds).max(), 3 * inner + 1e-9 * size
    for _ in range(MOVES_EACH):
        moves = random_moves(len(places), size, rng)
        impact, reached = tree.sweep(places, places + moves, shape), tree.slide(places, places + moves, shape)
        crossed = (impact.position != places).any(axis=1)
        crossed[crossed] = index.blocked(places[crossed], (impact.position - places)[crossed], far=1)
        crossed |= index.closest(reached, within=outer).distances < inner - noise
        crossed |= penetration(tree, reached, shape).depth > 0
        if tree.is_solid:
            crossed |= tree.classify(reached, tolerance=0) != tree.classify(places, tolerance=0)

        roomy = index.closest(places).distances > np.linalg.norm(moves, axis=1) + outer
        short = (roomy | ~impact.hit) & (reached != places + moves).any(axis=1)

        # Where nothing else is in the way, a slide must end where the first wall alone would send it.
        rest = places + moves - impact.position
        along = impact.position + rest - impact.normal * (rest * impact.normal).sum(axis=1, keepdims=True)
        one_wall = impact.hit & ~tree.sweep(impact.position, along, shape).hit
        slowed = one_wall & (
            np.linalg.norm(reached - along, axis=1) > noise + 1e-9 * np.linalg.norm(moves, axis=1)
        )

        # A body that has stopped must be able to go back the way it came. If it rested a rounding of float32
        # deep in a face, that way ends on the face.
        stopped = (impact.fraction > 0) & impact.hit & ~impact.started_inside
        back = tree.slide(impact.position[stopped], places[stopped], shape)
        bodies, (starts,) = Bodies.placed(tree, shape, None, position=places[stopped])
        sunk = -bodies.deepest(starts, strict=True)[:, GAP]
        counts["stuck"] += np.count_nonzero(np.linalg.norm(back - starts, axis=1) > noise + sunk)
        counts["stuck"] += np.count_nonzero(impact.started_inside)
        for name, faults in (("crossed", crossed), ("short", short), ("slowed", slowed)):
            counts[name] += np.count_nonzero(faults)
        counts["moves"] += len(places)
        # One that flew off out of doors starts again.
        gone = (reached != reached.clip(*tree.bounds)).any(axis=1)
        places = np.where(gone[:, None], impact.position if tree.is_solid else places, reached)
    tries = places[:, None] + rng.normal(size=(TRIED, 3)) * 1e-6 * size
    freed = np.linalg.norm(tree.slide(places[:, None], tries, shape) - places[:, None], axis=2) > 1e-9 * size
    counts["stuck"] += np.count_nonzero(~freed.any(axis=1))
    return counts


def move_rows():
    rng, totals, timings = np.random.default_rng(0), {}, []
    for name, scene, radius in worlds():
        tree, index = pc.BSPTree(scene), pc.Index(scene)
        for shape, inner in shapes_of(radius, rng):
            places = places_near_faces(tree, shape, radius, rng)
            for fault, count in wander(tree, index, shape, inner, places, rng).items():
                totals[fault] = totals.get(fault, 0) + count
        starts = np.tile(places, (20, 1))
        ends = starts + rng.normal(size=starts.shape) * 4 * radius
        seconds = best_time(lambda: tree.slide(starts, ends, radius / 2, threads=1))  # noqa: B023
        timings.append(Row(f"One slide of a sphere in an array, {name}, 1 thread", seconds / len(starts)))
    yield Row(
        "Random moves in a dungeon, the house and Freedoom MAP12", totals["moves"], unit="", at_least=1e6
    )
    yield Row("... that cross or enter a wall", totals["crossed"], unit="", at_most=0)
    yield Row("... that leave a body stuck", totals["stuck"], unit="", at_most=0)
    yield Row("... that are free but do not arrive", totals["short"], unit="", at_most=0)
    yield Row("... that lose motion along a wall", totals["slowed"], unit="", at_most=0)
    yield from timings


def tree_of(triangles):
    corners = triangles.reshape(-1, 3)
    return pc.BSPTree(pc.Mesh(corners, np.arange(len(corners)).reshape(-1, 3)))


def impact_rows():
    rng = np.random.default_rng(1)
    soup = rng.uniform(-3, 3, (30, 1, 3)) + rng.normal(size=(30, 3, 3))
    cases = {
        "random triangles": [soup],
        "wedges of 1 to 90 degrees": [oracle.wedge(a) for a in (1, 2, 10, 90)],
    }
    for name, scenes in cases.items():
        worst = 0.0
        for triangles in scenes:
            turn, size = oracle.random_rotations(rng, 1)[0], rng.uniform(0.02, 0.5, 3)
            for shape, radius, arms in (
                (Sphere(0), 0, ()),
                (Sphere(size[0]), size[0], ()),
                (Capsule(size[0], 2 * size[1], turn[:, 0]), size[0], turn[:, 0] * size[1]),
                (Box(2 * size), 0, np.diag(size)),
                (Box(2 * size, turn), 0, (turn * size).T),
            ):
                starts, ends = rng.normal(size=(2, 16_000 // len(triangles), 3)) * (3, 1, 3)
                impact = tree_of(triangles).sweep(starts, ends, shape)
                free = ~impact.started_inside
                expected = oracle.impact_times(triangles, starts[free], ends[free], radius, arms)
                worst = max(worst, np.abs(impact.fraction[free] - expected).max())
        yield Row(f"Largest error in the time of impact, {name}", worst, unit="", at_most=1e-6)


def mesh_rows():
    try:
        import fcl
    except ImportError:
        raise harness.UnavailableError("python-fcl is not installed: use the group 'bench'") from None
    bunny, rng = pc.load(harness.model("stanford-bunny.obj")), np.random.default_rng(2)

    def build_peer():
        model = fcl.BVHModel()
        model.beginModel(len(bunny.vertices), len(bunny.triangle_vertices))
        model.addSubModel(bunny.vertices, bunny.triangle_vertices)
        model.endModel()
        return model

    collider, model, request = pc.Collider(bunny), build_peer(), fcl.CollisionRequest()
    centre, size = bunny.bounds.mean(axis=0), np.ptp(bunny.bounds, axis=0).max()
    poses = np.tile(np.eye(4), (2000, 1, 1))
    poses[:, :3, :3] = oracle.random_rotations(rng, len(poses))
    poses[:, :3, 3] = centre - poses[:, :3, :3] @ centre + rng.uniform(-size, size, (len(poses), 3))
    # The peer gets its objects ready placed, so only its test is timed.
    fixed = fcl.CollisionObject(model, fcl.Transform())
    placed = np.array(
        [fcl.CollisionObject(model, fcl.Transform(pose[:3, :3], pose[:3, 3])) for pose in poses]
    )

    def ours(some):
        return [collider.touches(collider, pose) for pose in some]

    def peers(some):
        return [fcl.collide(fixed, other, request, fcl.CollisionResult()) > 0 for other in some]

    hits = np.array(peers(placed))
    yield Row(
        "Bunny against bunny: answers unlike fcl's, of 2,000", (ours(poses) != hits).sum(), unit="", at_most=0
    )
    for name, chosen in (("hit", hits), ("miss", ~hits)):
        own, others = list(poses[chosen]), list(placed[chosen])
        seconds = best_time(lambda: ours(own)), best_time(lambda: peers(others))  # noqa: B023
        yield Row(
            f"Bunny against bunny, a {name}", *np.divide(seconds, len(own)), against="python-fcl", speedup=1
        )
    seconds = best_time(lambda: pc.Collider(bunny, threads=1)), best_time(build_peer, 2)
    yield Row("Preparing the bunny, 1 thread", *seconds, against="python-fcl", speedup=1)


def path_rows():
    rng, doom_map = np.random.default_rng(3), doom("MAP12")[1]
    thicket = rng.uniform(0, 20, (200, 1, 2)) + rng.normal(size=(200, 2, 2)) * 0.7
    cases = [
        ("a dungeon", pc.dungeon(80, 50, seed=7).segments, (0, 0.25, 0.49), 0.1),
        ("random segments", thicket, (0.1, 0.3, 0.5), 0.025),
        ("Freedoom MAP12", doom_map.segments[doom_map.blocking], (31, 16), 4),
        ("the house, in 3D", pc.demo("building"), (0.45, 0.3), 0.125),
    ]
    asked = missed = blocked = 0
    timings = []
    for name, geometry, radii, spacing in cases:
        tree = pc.BSPTree(geometry)
        for radius in radii:
            points, parts = oracle.grid_parts(tree.triangles, radius, tree.bounds, spacing)
            # Starts are beside walls, or most would be in the open round the scene.
            near = np.flatnonzero(penetration(tree, points[::7], 2 * radius + 2 * spacing).depth > 0) * 7
            planner, pairs = pc.motion.Planner(tree, radius), []
            for start in rng.choice(near, 20):
                pairs.append((points[start], points[rng.choice(near[parts[near] == parts[start]])]))
                path = planner.path(*pairs[-1])
                asked, missed = asked + 1, missed + (path is None)
                if path is not None:
                    clearance = oracle.path_clearance(tree.triangles, path.points, radius + 1e-9)
                    blocked += clearance <= max(radius - 1e-9, 0)
        seconds = best_time(lambda: [planner.path(*pair) for pair in pairs], 1)  # noqa: B023
        timings.append(Row(f"One path through {name}, with a planner kept", seconds / len(pairs)))
    yield Row(f"Paths not found, of {asked} that a fine grid finds", missed, unit="", at_most=0)
    yield Row("Paths not clear for their radius", blocked, unit="", at_most=0)
    yield from timings


def rows():
    for part in (impact_rows, move_rows, path_rows, mesh_rows):
        yield from part()


if __name__ == "__main__":
    harness.main(rows)
