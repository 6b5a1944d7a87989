"""Drafts of a level from only the faces that the eye's cell can see."""

import os
import sys
from contextlib import suppress
from threading import Event, Thread, get_native_id
from typing import Any

import numpy as np

from planecut.base import jobs
from planecut.base.arrays import Bytes, Indices
from planecut.errors import LimitError
from planecut.levels.level import Level
from planecut.options.settings import settings_of
from planecut.raster.frames import Frame, Order, Pieces, Rule
from planecut.raster.images import painted
from planecut.scene.camera import Camera
from planecut.scene.scene import Scene
from planecut.trees.bsp import BSP
from planecut.trees.bsp.visible_sets import VisibleSets

_NICENESS = 15  # Frames go first.


class _StoppedError(Exception):
    """The window has closed."""


class Culler:
    """Finds a level's visible sets on one thread, while the walk goes on without them."""

    def __init__(self, level: Level) -> None:
        self.sets: VisibleSets | None = None
        self._stopped = Event()
        self.thread = Thread(target=self._find, args=(level,), name="visible sets")
        self.thread.start()

    def _find(self, level: Level) -> None:
        def listen(_stage: str, _fraction: float) -> None:
            if self._stopped.is_set():
                raise _StoppedError

        if sys.platform == "linux":  # Elsewhere a thread has no priority of its own to give.
            with suppress(OSError):
                os.setpriority(os.PRIO_PROCESS, get_native_id(), _NICENESS)
        with suppress(_StoppedError, LimitError), jobs.progress(listen):
            self.sets = BSP(level, threads=1).pvs()

    def stop(self) -> None:
        self._stopped.set()
        self.thread.join()


def draw_faces(scene: Scene, camera: Camera, faces: Indices, options: dict[str, Any]) -> Bytes:
    """A z-buffer's frame of just these faces."""
    is_drawn = np.zeros(scene.face_count, bool)
    is_drawn[faces] = True
    pieces = Pieces.of(scene).take(np.flatnonzero(is_drawn[scene.triangle_faces]))
    return painted(Frame(scene, camera, settings_of(options), lambda: Order(pieces, Rule.NEARER, 0))).rgba
