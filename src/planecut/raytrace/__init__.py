"""The ray method: shadows, mirrors, glass and exact shapes."""

from collections import Counter
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from threading import Event
from typing import TypeVar

import numpy as np

from planecut.base import jobs
from planecut.base.arrays import Bools, Floats, dots
from planecut.base.colors import as_color, to_bytes
from planecut.base.once import once
from planecut.image import GBuffer, Image, Painted
from planecut.options.settings import Settings
from planecut.raster.ink import draw_ink
from planecut.raster.sampling import CENTRE, DEFAULT_SAMPLES, sample_offsets
from planecut.raytrace.crossings import Intersections
from planecut.raytrace.indirect import IndirectLight
from planecut.raytrace.lamps import GlowingFaces
from planecut.raytrace.tone import ToneMap
from planecut.raytrace.tracer import RAYS_AT_ONCE, Film, Tracer
from planecut.raytrace.world import World
from planecut.scene.camera import Camera
from planecut.scene.scene import Scene
from planecut.scene.shading import lights_of
from planecut.vector.occlusion import Occlusion

BOUNCES = 8
MIN_WEIGHT = 1 / 512
"""Half a step of an 8-bit colour."""

_KEPT_BYTES = 30 << 20
_RUNS_QUEUED = 4096
_REPORT_SECONDS = 0.2

Result = TypeVar("Result")


def draw(scene: Scene, camera: Camera, settings: Settings) -> Image:
    frame = _TracedImage(scene, camera, settings)
    return Image(scene, camera, "ray", frame.paint, frame.trace)


class _TracedImage:
    """One view, traced in runs of pixels that do not depend on the number of threads."""

    def __init__(self, scene: Scene, camera: Camera, settings: Settings) -> None:
        self.scene, self.camera, self.settings = scene, camera, settings
        self.shape = camera.size[1], camera.size[0]
        self.pixel_count = camera.size[0] * camera.size[1]
        given = as_color("none" if settings["background"] is None else settings["background"])
        self.background = np.append(given[:3] * given[3], given[3])  # Premultiplied.
        self._stopped = Event()

    @once
    def world(self) -> World:
        return World(self.scene, self.camera, self.settings)

    def paint(self) -> Painted:
        settings = self.settings
        offsets = sample_offsets(int(settings["samples"] or DEFAULT_SAMPLES), settings["antialias"])
        bounces = BOUNCES if settings["bounces"] is None else settings["bounces"]
        lights = None if settings["style"] == "unlit" else lights_of(self.scene, self.camera)
        glowing = indirect = None
        if lights and any(mesh.material.radiance for mesh in self.scene.meshes):
            glowing = GlowingFaces(self.scene)
            if glowing.is_main_light and not self.scene.lights:
                lights, indirect = (), IndirectLight(self.scene, self.world, glowing, bounces)
        tracer = Tracer(
            world=self.world,
            lights=lights,
            glowing=glowing,
            indirect=indirect,
            sky=self.background[:3] + 1 - self.background[3],
            tone_map=ToneMap(settings["tone_map"] or "clip", float(settings["exposure"] or 1)),
            shadows=bool(settings["shadows"]),
            occlusion=Occlusion(self.scene, self.camera, settings) if settings["ambient_occlusion"] else None,
            cull=settings["cull"],
            bounces=bounces,
            min_weight=MIN_WEIGHT if settings["min_weight"] is None else float(settings["min_weight"]),
        )
        rgba = np.empty((self.pixel_count, 4), np.uint8)

        def paint_run(pixels: slice, positions: Floats) -> Counter[str]:
            # A pixel's samples take one run of the sequence, and each pixel another.
            starts = np.random.default_rng(pixels.start).integers(
                1 << 20, size=len(positions) // len(offsets)
            )
            film = tracer.trace(positions, (np.arange(len(offsets))[:, None] + starts).ravel(), self._stopped)
            rgba[pixels] = to_bytes(self._developed(film, tracer.tone_map, len(offsets)))
            return film.counts

        totals = sum(self._in_runs(offsets, paint_run), Counter[str]())
        picture = rgba.reshape(*self.shape, 4)
        draw_ink(picture, self.scene, self.camera, self.settings)
        counts = {name: totals[name] for name in ("rays", "shadow_rays", "dropped_rays")}
        return Painted(
            picture,
            {"samples": len(offsets), "overdraw": totals["shaded"] / (totals["covered"] or 1)} | counts,
        )

    def _developed(self, film: Film, tone_map: ToneMap, samples: int) -> Floats:
        """(n, 4) with straight alpha. Samples are tone mapped first, or bright edges would be jagged."""
        # A highlight on clear glass must cover what is behind it to be seen.
        alphas = np.clip(np.maximum(1 - film.clear, film.light.max(axis=0)), 0, 1)
        shown = tone_map.shown(film.light / np.where(alphas > 0, alphas, 1)) * alphas
        pixels: Floats = np.vstack([shown, alphas]).reshape(4, samples, -1).mean(axis=1)
        pixels += np.outer(self.background, 1 - pixels[3])
        pixels[:3] /= np.where(pixels[3] > 0.5 / 255, pixels[3], np.inf)
        return np.minimum(pixels.T, 1)

    def trace(self) -> GBuffer:
        faces, depth = np.full(self.pixel_count, -1, np.int32), np.full(self.pixel_count, np.inf)

        def trace_run(pixels: slice, positions: Floats) -> None:
            found = self._nearest(positions)
            faces[pixels][found.rays], depth[pixels][found.rays] = found.faces, found.t

        list(self._in_runs(CENTRE, trace_run))
        return GBuffer(faces.reshape(self.shape), depth.reshape(self.shape), self._normals)

    def _normals(self) -> Floats:
        normals = np.zeros((self.pixel_count, 3))

        def trace_run(pixels: slice, positions: Floats) -> None:
            found = self._nearest(positions)
            directions = self.camera.rays(positions[found.rays])[1]
            away = dots(found.normals, directions) * dots(found.normals, found.smooth) > 0
            normals[pixels][found.rays] = np.where(away[:, None], -found.smooth, found.smooth)

        list(self._in_runs(CENTRE, trace_run))
        return normals.reshape(*self.shape, 3)

    def _nearest(self, positions: Floats) -> Intersections:
        """The nearest face at each picture point that is not a hole there, in no order."""
        world = self.world
        cast = world.cast(*self.camera.rays(positions), self.settings["cull"])
        found = world.first(cast)

        def are_holes(some: Intersections) -> Bools:
            return world.shader.is_hole(some, world.shader.colors_at(some, sharp=True))

        holes = are_holes(found)
        parts = [found.where(~holes)]
        for layers in world.layers(cast, found.rays[holes]):
            solid = layers.where(~are_holes(layers))
            parts.append(solid.where(solid.leading))
        return Intersections.joined(parts)

    def _in_runs(self, offsets: Floats, work: Callable[[slice, Floats], Result]) -> Iterator[Result]:
        """Calls `work` with runs of pixels and their samples' places, offset by offset."""
        self.world  # noqa: B018 - made once, before the threads ask for it.
        # Once it has freed a block this large, glibc keeps the memory of a run's arrays for the next run.
        np.empty(_KEPT_BYTES, np.uint8)
        length = max(RAYS_AT_ONCE // len(offsets), 1)

        def run(start: int) -> Result:
            rows, columns = np.divmod(np.arange(start, min(start + length, self.pixel_count)), self.shape[1])
            positions = offsets[:, None] + np.column_stack([columns, rows])
            return work(slice(start, start + length), positions.reshape(-1, 2))

        starts = range(0, self.pixel_count, length)
        pool = ThreadPoolExecutor(jobs.thread_count(self.settings["threads"]))
        self._stopped.clear()
        try:
            for first in range(0, len(starts), _RUNS_QUEUED):
                waiting = [pool.submit(run, start) for start in starts[first : first + _RUNS_QUEUED]]
                for done, future in enumerate(waiting, first):
                    jobs.report("tracing rays", done / len(starts))
                    while not wait([future], _REPORT_SECONDS).done:
                        jobs.report("tracing rays", done / len(starts))
                    yield future.result()
        except BaseException:
            self._stopped.set()
            raise
        finally:
            pool.shutdown(cancel_futures=True)
