"""Dungeons, the 2D trees of Freedoom's maps against zdbsp, and walking the largest map in the viewer.

Needs Debian's freedoom and zdbsp.
"""

import os
import re
import shutil
import subprocess
import time

import harness
import numpy as np
from harness import Row
from scipy import ndimage

import planecut as pc
from planecut.levels.doom.directory import Wad
from planecut.levels.wad import locate

DUNGEONS = 10_000
FRAMES = 600
SEG_BYTES = 12


def dungeon_rows():
    random = np.random.default_rng(0)
    broken = overlapping = 0
    for seed in range(DUNGEONS):
        rules = {
            "min_leaf": int(random.integers(3, 16)),
            "split_ratio": random.uniform(0, 0.5),
            "fill": tuple(np.sort(random.uniform(0.2, 1, 2))),
        }
        made = pc.dungeon(*random.integers(10, 100, 2), seed, **(rules if seed % 2 else {}))
        broken += ndimage.label(made.floor)[1] != 1
        cover = np.zeros(made.floor.shape, int)
        for room in made.rooms:
            cover[room.slices] += 1
        overlapping += cover.max() > 1
    yield Row(f"Of {DUNGEONS:,} dungeons, not connected", broken, unit="", at_most=0)
    yield Row(f"Of {DUNGEONS:,} dungeons, with rooms that overlap", overlapping, unit="", at_most=0)
    yield Row("One 64 x 48 dungeon", harness.best_time(lambda: pc.dungeon().floor, 50))


def freedoom():
    try:
        return locate("freedoom2.wad")
    except pc.ReadError:
        raise harness.UnavailableError("freedoom2.wad is not installed: apt install freedoom") from None


def zdbsp(wad):
    """For each map, the segments that zdbsp makes, and the least of the seconds that it reports."""
    if not shutil.which("zdbsp"):
        raise harness.UnavailableError("zdbsp is not installed: apt install zdbsp")
    built, seconds = harness.scratch("built.wad"), {}
    for _ in range(3):
        command = ["zdbsp", "--empty-blockmap", "--no-reject", f"--output={built}", str(wad)]
        report = subprocess.run(command, check=True, capture_output=True, text=True).stdout
        for name, taken in re.findall(r"----(\w+)----.*?([\d.]+) seconds", report, re.DOTALL):
            seconds[name] = min(float(taken), seconds.get(name, np.inf))
    result = Wad(built)
    return {name: (len(result.map_lumps(name)["SEGS"].data) // SEG_BYTES, seconds[name]) for name in seconds}


def farthest_from_its_wall(tree, segments):
    start, end = segments[np.repeat(tree.sources, np.diff(tree.offsets))].transpose(1, 0, 2)
    way = end - start
    along = np.clip(((tree.points - start) * way).sum(axis=1) / (way * way).sum(axis=1), 0, 1)
    return np.linalg.norm(tree.points - start - along[:, None] * way, axis=1).max()


def tree_rows(maps, wad):
    peer = zdbsp(wad)
    ours, stray = {}, 0.0
    for name, level in maps.items():
        segments = level.side_segments
        seconds = harness.best_time(lambda segments=segments: pc.BSPTree(segments, threads=1), 3)
        tree = pc.BSPTree(segments)
        ours[name] = len(tree.sources), seconds
        stray = max(stray, farthest_from_its_wall(tree, segments))
    (count, seconds), (peer_count, peer_seconds) = (
        np.sum([of[n] for n in maps], axis=0) for of in (ours, peer)
    )
    what = f"2D trees of {len(maps)} freedoom2 maps"
    yield Row(f"{what}: segments", count, peer_count, unit="", against="zdbsp", at_most=1)
    yield Row(f"{what}: time, one thread", seconds, peer_seconds, against="zdbsp", at_most=2)
    worst = max(maps, key=lambda name: ours[name][0] / peer[name][0])
    yield Row(f"Segments of the worst map, {worst}", ours[worst][0], peer[worst][0], unit="", against="zdbsp")
    # Coordinates reach 32,768, where doubles are 7e-12 apart.
    yield Row("Farthest split point from its wall", stray, unit="map units", at_most=1e-10)


def walking_rows(name):
    """The viewer's whole loop but for the display itself: input, collision, drawing, sky and overlay."""
    os.environ.update(SDL_VIDEODRIVER="dummy", PYGAME_HIDE_SUPPORT_PROMPT="1")
    import pygame

    from planecut.viewer.screen import Screen
    from planecut.viewer.window import controls_for

    controls = controls_for(f"freedoom2.wad:{name}", threads=2)
    walk, random, times = controls.walk, np.random.default_rng(0), []
    floors = [
        m.vertices[face].mean(axis=0) for m in controls.scene.meshes if m.name == "floors" for face in m.faces
    ]
    with Screen(controls, "benchmark") as window:
        pygame.event.post(pygame.event.Event(pygame.KEYDOWN, key=pygame.K_w, scancode=pygame.KSCAN_W, mod=0))
        window.step(1 / 60)
        for frame in range(FRAMES):
            if frame % 20 == 19:  # All over the map, and not only near its start.
                walk.walker.position = floors[random.integers(len(floors))]
            start = time.perf_counter()
            controls.drag((20, 0))
            window.step(1 / 60)
            times.append(time.perf_counter() - start)
    what = f"Walking {name} ({len(controls.scene.triangles):,} triangles), 720p, two threads"
    yield Row(what, len(times) / sum(times), unit="frames/s", at_least=60)
    yield Row("The slowest frame in a hundred", np.quantile(times, 0.99))


def rows():
    yield from dungeon_rows()
    wad = freedoom()
    maps = {name: pc.doom_map(wad, name) for name in pc.doom_maps(wad)}
    yield from tree_rows(maps, wad)
    largest = max(maps, key=lambda name: len(maps[name].lines))
    yield Row(f"Loading {largest} as a scene", harness.best_time(lambda: pc.load(f"{wad}:{largest}"), 3))
    yield from walking_rows(largest)


if __name__ == "__main__":
    harness.main(rows)
