"""The rasterisers: their faces against the exact view, their speed against llvmpipe, and their overdraw."""

import harness
import numpy as np
from harness import Row, best_time
from llvmpipe_peer import Llvmpipe
from oracles.hard_scenes import HARD_SCENES, SQUARE, hard_scene, soup

import planecut as pc
from planecut.comparison.methods import ExactFaces
from planecut.scene.shading import lights_of

_METHODS = {"zbuffer": "zbuffer", "BSP painter": "painter", "Warnock": "warnock"}
_SHRINK = 3  # Of the hard scenes' pictures.


def rows():
    yield from _against_llvmpipe()
    yield from _stacked_rectangles()
    yield from _against_the_exact_view()


def _against_llvmpipe():
    scene = pc.load(harness.model("stanford-bunny.obj"))
    camera = pc.Camera.fit(scene, size=(1920, 1080))
    llvmpipe = Llvmpipe(scene, camera)
    # OpenGL adds lights as they are, as planecut does a scene's own.
    suns = [pc.Light(direction=sun.direction, intensity=sun.intensity) for sun in lights_of(scene, camera)]
    ours = pc.render(pc.Scene(scene, lights=suns), camera, samples=1).rgba
    difference = np.abs(llvmpipe.draw().astype(int) - ours).mean()
    if difference > 0.1:
        raise RuntimeError(f"llvmpipe drew another picture: it differs by {difference:.2f} in 255")
    peer = best_time(llvmpipe.draw, 15)
    cases = [
        ("one sample a pixel, as the peer", lambda: pc.render(scene, camera, samples=1, threads=1).rgba, 2),
        ("antialiased (the default)", lambda: pc.render(scene, camera, threads=1).rgba, 2),
        (
            "antialiased, a new scene's first frame",
            lambda: pc.render(scene.meshes, camera, threads=1).rgba,
            None,
        ),
    ]
    for what, draw, speedup in cases:
        yield Row(
            f"Bunny, 1080p, smooth light: {what}",
            best_time(draw, 15),
            peer,
            against="llvmpipe",
            speedup=speedup,
        )


def _stacked_rectangles():
    random = np.random.default_rng(0)
    shifts = np.column_stack([random.uniform(-0.3, 0.3, (1000, 2)), random.permutation(1000) / 1000])
    scene = pc.Scene(soup(SQUARE + shifts[:, None], random.random((1000, 3))))
    camera = pc.Camera.fit(scene, "top")

    def draw(method):
        return pc.render(scene, camera, method=method, order="bsp", samples=1, threads=1).stats

    forward, backward = draw("zbuffer"), draw("painter")
    what, against = "1,000 stacked rectangles, front to back", "back to front"
    yield Row(f"{what}: overdraw", forward["overdraw"], unit="", at_most=1)
    yield Row(f"1,000 stacked rectangles, {against}: overdraw", backward["overdraw"], unit="")
    yield Row(
        f"{what}: time",
        best_time(lambda: draw("zbuffer")),
        best_time(lambda: draw("painter")),
        against=against,
    )


def _against_the_exact_view():
    views = []
    for name in HARD_SCENES:
        scene, cameras = hard_scene(name)
        for seen in cameras:
            size = [side // _SHRINK for side in seen.size]
            views.append((scene, pc.Camera(seen.eye, seen.target, seen.up, seen.fov, size, seen.height)))
    for name in ("stanford-bunny.obj", "fandisk.obj", "teapot.obj", "AngelHouse_Bauhaus-in-Israel-r2.obj"):
        scene = pc.load(harness.model(name))
        views.append((scene, pc.Camera.fit(scene)))

    wrong = dict.fromkeys(_METHODS, 0)
    for scene, camera in views:
        truth = ExactFaces(scene, camera)
        for name, method in _METHODS.items():
            wrong[name] += int(truth.wrong(pc.render(scene, camera, method=method).faces).sum())
    for name, count in wrong.items():
        what = f"{name} against the exact view, {len(views)} views: wrong pixels over 0.01 px from a boundary"
        yield Row(what, count, unit="", at_most=0)


if __name__ == "__main__":
    harness.main(rows)
