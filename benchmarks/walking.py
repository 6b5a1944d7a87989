"""Walkers on their paths, and what a query costs after a small edit."""

import itertools
import time

import harness
import numpy as np
from harness import Row, best_time
from motion import doom

import planecut as pc
from planecut.motion import GroundPlanner, Planner, overlaps

PATHS, EDITS = 100, 40


def gait_of(level):
    body = level.body
    return {"radius": body.radius, "height": body.height, "step": body.step}


def reachable_places(tree, start, gait, rng):
    """Where walkers get to by wandering without a fall. No planner has a say in it."""
    crowd, stride = pc.Walker(tree, np.tile(start, (PATHS + 1, 1)), **gait), gait["radius"] / 2
    for _ in range(16):
        angles = rng.uniform(0, 2 * np.pi, PATHS + 1)
        ways = np.column_stack([np.cos(angles), np.sin(angles), 0 * angles])
        for _ in range(30):
            before = crowd.position
            crowd.move(ways * stride * 60, 1 / 60)
            if not crowd.grounded.all():
                crowd.position = np.where(crowd.grounded[:, None], crowd.position, before)
    return crowd.position


def completes(tree, path, gait, seconds):
    if path is None:
        return False
    walker, speed = pc.Walker(tree, path.points[0], **gait), 15 * gait["radius"]
    frames = int(1.5 * path.length / speed / seconds) + 10
    return any(walker.follow(path, speed, seconds) for _ in range(frames))


def follow_rows():
    rng, house = np.random.default_rng(0), pc.demo("building")
    worlds = [("the house", house, np.array([(6.5, -3, -0.125), (7.5, 4, 3)]), {"radius": 0.3})]
    for name, level in (("a dungeon", pc.load("dungeon:7")), ("Freedoom MAP01", doom("MAP01")[0])):
        worlds.append((name, level.obstacles, [level.start], gait_of(level)))
    for name, scene, starts, gait in worlds:
        tree = pc.BSPTree(scene)
        places = np.concatenate([reachable_places(tree, start, gait, rng) for start in starts])
        places, planner = rng.permutation(places)[: PATHS + 1], GroundPlanner(tree, **gait)
        paths = [planner.path(*pair) for pair in itertools.pairwise(places)]
        done = sum(completes(tree, path, gait, rng.choice([1 / 60, 1 / 24, 1 / 7])) for path in paths)
        yield Row(f"Paths that a walker completes, of {PATHS}, in {name}", done, unit="", at_least=PATHS)


def find_all(planner, pairs):
    assert all(planner.path(*pair) is not None for pair in pairs)


def dungeon_rows():
    level = pc.dungeon(64, 48, seed=1).scene()
    tree, gait, rng = pc.BSPTree(level.obstacles, threads=1), gait_of(level), np.random.default_rng(1)
    places = np.column_stack([rng.uniform(*level.bounds[:, :2], (2000, 2)), np.full(2000, level.start[2])])
    lift = (0, 0, gait["height"] / 2)
    floors = tree.cast(places + lift, (0, 0, -1)).t < gait["height"]
    pairs = places[floors & ~overlaps(tree, places + lift, 2 * gait["radius"])][: 2 * PATHS].reshape(-1, 2, 3)

    plan = pc.dungeon(64, 48, seed=1)
    cells = rng.choice(np.argwhere(plan.floor)[:, ::-1] + 0.5, (PATHS, 2))
    jobs = {
        "a disc": lambda: (Planner(pc.BSPTree(plan.segments, threads=1), gait["radius"]), cells),
        "a sphere": lambda: (Planner(pc.BSPTree(level.obstacles, threads=1), gait["radius"]), pairs + lift),
        "a walker": lambda: (GroundPlanner(tree, **gait), pairs),
    }
    for body, job in jobs.items():
        seconds = best_time(lambda job=job: find_all(*job()), 3)
        what = f"{PATHS} paths of {body} through a 64 x 48 dungeon, with a new planner"
        yield Row(what, seconds, at_most=0.68 if body == "a disc" else None)
    crowd, wishes = pc.Walker(tree, np.repeat(pairs[:, 0], 10, axis=0), **gait), rng.normal(size=(1000, 3))
    yield Row("A frame of 1,000 walkers, 1 thread", best_time(lambda: crowd.move(wishes, 1 / 60)))


def edit_rows():
    level = doom("MAP12")[0]
    tree, point = pc.BSPTree(level.obstacles, threads=1), np.add(level.start, (0, 0, 30))
    door = tree.insert(pc.shapes.box_between(*np.add(level.start, [(100, -64, 0), (116, 64, 128)])))
    queries = {"order": lambda: tree.order(level.camera), "overlaps": lambda: overlaps(tree, point, 14)}
    for name, ask in queries.items():
        still, edited = best_time(ask, EDITS), []
        for _ in range(EDITS):
            tree.move(door, (0, 0, 1))
            start = time.perf_counter()
            ask()
            edited.append(time.perf_counter() - start)
        yield Row(f"`{name}` after moving a door in MAP12", min(edited), still, against="unedited", at_most=3)


def rows():
    for part in (edit_rows, dungeon_rows, follow_rows):
        yield from part()


if __name__ == "__main__":
    harness.main(rows)
