"""Turntables: a camera's way around a scene, as numbered frames or one animated file."""

import io
import math
import re
from collections.abc import Iterable, Iterator
from concurrent.futures import Executor
from functools import partial
from pathlib import Path
from typing import Any, Unpack, cast

import numpy as np

from planecut import limits
from planecut.base import jobs
from planecut.base.arguments import refuse
from planecut.base.arrays import Bytes, Floats, as_direction, as_number, as_whole
from planecut.base.atomic import PathLike, check_outputs, write_atomically
from planecut.base.files import warn
from planecut.display_list.page import PageSize
from planecut.errors import WriteError
from planecut.options.declaration import declared, takes_options
from planecut.options.settings import Settings
from planecut.options.viewpoint import CameraOptions, Viewpoint, viewpoint_for
from planecut.picture import FORMATS, render
from planecut.scene.camera import Camera, check_camera
from planecut.scene.lines import Points
from planecut.scene.scene import Scene, SceneLike, as_scene
from planecut.scene.transforms import rotation
from planecut.writers import format_of

ANIMATED_FORMATS = ("gif", "webp")
TURNTABLE_FORMATS = tuple(dict.fromkeys(FORMATS + ANIMATED_FORMATS))

_BANDS, _SPOKES = 64, 72  # Of the solid that a turning scene sweeps: it is then framed to within 1%.
_PALETTE_SAMPLES = 1 << 18


def check_frames(frames: int, fps: float) -> None:
    limits.check("MAX_FRAMES", as_whole(frames, "a turntable's frames"), "frames")
    as_number(fps, "fps", 0.1, 50)  # Viewers slow down anything faster.


def check_executor(executor: object) -> None:
    if executor is not None and not hasattr(executor, "submit"):
        refuse("executor", "a concurrent.futures.Executor", executor)


def first_camera(scene: Scene, viewpoint: Viewpoint) -> Camera:
    """The camera asked for. If it is to frame the scene, it frames all of the turn."""
    own_up = scene.camera.up if scene.camera else scene.up
    return viewpoint.camera(_swept(scene, as_direction(viewpoint.up, "up") if viewpoint.up else own_up))


def _swept(scene: Scene, up: Floats) -> Scene:
    """Points that enclose the scene however it is turned about its upright axis."""
    centre = scene.bounds.mean(axis=0)
    offsets = scene.used_vertices - centre if len(scene.used_vertices) else np.zeros((1, 3))
    heights = offsets @ up
    radii = np.linalg.norm(offsets - heights[:, None] * up, axis=1)
    levels = np.linspace(heights.min(), heights.max(), _BANDS + 1)
    widest = np.zeros(_BANDS + 1)
    bands = np.minimum(np.searchsorted(levels, heights, side="right") - 1, _BANDS - 1)
    for side in (0, 1):
        np.maximum.at(widest, bands + side, radii)
    spoke = Camera((0, 0, 0), up, up).axes[0] / np.cos(np.pi / _SPOKES)
    spokes = np.array([rotation(360 * step / _SPOKES, up)[:3, :3] @ spoke for step in range(_SPOKES)])
    points = centre + levels[:, None, None] * up + widest[:, None, None] * spokes
    return Scene(Points(points.reshape(-1, 3)), up=up, camera=scene.camera)


def orbit(camera: Camera, frames: int, centre: Floats) -> list[Camera]:
    """The camera at even steps around the upright line through `centre`: the scene turns anticlockwise."""
    turns = (rotation(-360 * frame / frames, camera.up)[:3, :3] for frame in range(frames))
    return [
        Camera(
            centre + turn @ (camera.eye - centre),
            centre + turn @ (camera.target - centre),
            camera.up if abs(camera.axes[2] @ camera.up) < 0.999 else turn @ -camera.axes[1],
            camera.fov,
            camera.size,
            camera.height,
        )
        for turn in turns
    ]


def frame_paths(path: PathLike, frames: int) -> list[Path]:
    """The files of a turntable: one if it is animated, or else spin-000.svg, spin-001.svg and so on."""
    suffix, whole = format_of(path, TURNTABLE_FORMATS), Path(path)
    if suffix in ANIMATED_FORMATS:
        return [whole]
    digits = max(3, len(str(frames - 1)))
    return [whole.with_stem(f"{whole.stem}-{frame:0{digits}}") for frame in range(frames)]


class TurntableOptions(CameraOptions, Settings, total=False):
    pass


@takes_options
def turntable(
    scene: SceneLike,
    path: PathLike,
    frames: int = 36,
    camera: Camera | None = None,
    *,
    fps: float = 20,
    executor: Executor | None = None,
    width: str | None = None,
    height: str | None = None,
    **options: Unpack[TurntableOptions],
) -> list[Path]:
    """Draw one whole turn of the scene about the upright line through its centre, and return the files.

    WebP is lossless and keeps transparency. GIF has 256 colours for all frames together, and is on white
    unless `background` gives another colour. Frames that an earlier, longer turntable left are kept, with a
    warning.

    Args:
        path: a .gif or .webp is one looping animation. Any other format gives numbered frames, such as
            spin-000.svg.
        frames: how many make up the turn.
        camera: that of the first frame. By default the scene's own, or else one that frames all of the turn.
            `view`, `size` and `ortho` stand in place of it.
        executor: draws the frames. By default they are drawn here, one after another, each on all cores.
        width, height: the size of numbered frames on paper.
        fps: frames a second of an animation.
    """
    check_frames(frames, fps)
    paths = frame_paths(path, frames)
    scene = as_scene(scene)
    check_camera(camera)
    check_executor(executor)
    check_outputs(paths, scene.sources)
    viewpoint = viewpoint_for(camera, options)
    camera = camera or first_camera(scene, viewpoint or Viewpoint())
    settings = cast(
        Settings, {name: value for name, value in options.items() if name not in declared(CameraOptions)}
    )
    PageSize.fitting(camera.size, "px", width, height)
    suffix = paths[0].suffix[1:].lower()
    if suffix in ANIMATED_FORMATS:
        limits.check(
            "MAX_ANIMATION_PIXELS", frames * math.prod(camera.size), "pixels", "write numbered frames"
        )
    cameras = orbit(camera, frames, scene.bounds.mean(axis=0))
    run = executor.map if executor else map
    if suffix not in ANIMATED_FORMATS:
        list(_reported(run(partial(_save_frame, scene, settings, width, height), cameras, paths), frames))
        _warn_of_other_frames(Path(path), paths)
        return paths
    if suffix == "gif" and settings.get("background") is None:
        settings["background"] = "white"  # GIF has no partly transparent pixels for the silhouette.
    pictures = list(_reported(run(partial(_pixels_of_frame, scene, settings), cameras), frames))
    _write_animation(pictures, path, suffix, fps)
    return paths


def is_frame_of(file: Path, path: Path) -> bool:
    """Whether a turntable of any length that is written to `path` could have a frame of this name."""
    return bool(re.fullmatch(rf"{re.escape(path.stem)}-\d{{3,}}{re.escape(path.suffix)}", file.name))


def _warn_of_other_frames(path: Path, written: list[Path]) -> None:
    """They may be anyone's files, so they stay. But whatever makes a film of the frames would take them."""
    following = written[-1].with_stem(f"{path.stem}-{len(written):03}")
    longer = (path.with_stem(f"{path.stem}-{0:0{digits}}") for digits in range(3, 7))
    others = [file for file in (following, *longer) if file != written[0] and file.exists()]
    if others:
        warn(
            f"{others[0]} and any frames after it are not of this turntable, which has {len(written)}:"
            " remove them if they are old"
        )


def _save_frame(
    scene: Scene, options: Settings, width: str | None, height: str | None, camera: Camera, path: Path
) -> None:
    render(scene, camera, **options).steadied().save(path, width=width, height=height)


def _pixels_of_frame(scene: Scene, options: Settings, camera: Camera) -> Bytes:
    return render(scene, camera, **options).steadied().rgba


def _reported(results: Iterable[Any], frames: int) -> Iterator[Any]:
    for done, result in enumerate(results, 1):
        jobs.report("turning", done / frames)
        yield result


def _write_animation(pictures: list[Bytes], path: PathLike, suffix: str, fps: float) -> None:
    from PIL import Image

    frames = [Image.fromarray(picture) for picture in pictures]
    if suffix == "gif":
        # One palette for all frames, so that a face keeps its colour.
        step = 1 + len(pictures) * pictures[0][..., 0].size // _PALETTE_SAMPLES | 1
        samples = np.concatenate([picture.reshape(-1, 4)[::step, :3] for picture in pictures])
        palette = Image.fromarray(samples[None]).quantize(256, Image.Quantize.MAXCOVERAGE)
        frames = [
            frame.convert("RGB").quantize(palette=palette, dither=Image.Dither.NONE) for frame in frames
        ]
    file = io.BytesIO()
    try:
        frames[0].save(
            file,
            suffix,
            save_all=True,
            append_images=frames[1:],
            duration=round(1000 / fps),
            loop=0,
            lossless=True,
        )
    except (OSError, ValueError, RuntimeError) as error:
        raise WriteError(f"cannot write {path}: {error}") from error
    write_atomically(path, file.getvalue())
