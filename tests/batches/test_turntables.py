"""Turntables, as frames and as animations."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from oracles.pictures import rasterize
from PIL import Image, ImageSequence

import planecut as pc
from planecut.batches.turntables import first_camera, orbit
from planecut.options.viewpoint import Size, Viewpoint

SIZE = (120, 90)
SCENE = pc.Scene(
    [pc.shapes.box((4, 1, 1), colors="tomato"), pc.shapes.box(colors="teal").translated((1.5, 0, 1))]
)
CAMERA = first_camera(SCENE, Viewpoint(size=Size(SIZE)))


@pytest.mark.parametrize("view", ["iso", "front", "top"])
@pytest.mark.parametrize("ortho", [False, True])
def test_every_frame_is_the_scene_turned_and_holds_all_of_it(view, ortho):
    scene = SCENE.translated((7, -3, 2))
    centre = scene.bounds.mean(axis=0)
    first = first_camera(scene, Viewpoint(view=view, ortho=ortho, size=Size(SIZE)))
    seen = np.array([camera.project(scene.vertices) for camera in orbit(first, 24, centre)])
    turned = [scene.translated(-centre).rotated(15 * frame).translated(centre) for frame in range(24)]
    assert seen == pytest.approx(np.array([first.project(frame.vertices) for frame in turned]))
    reach = np.abs(seen[..., :2] / SIZE - 0.5).max()
    assert 0.43 < reach < 0.451


def test_view_and_size_stand_in_place_of_a_camera(tmp_path):
    pc.turntable(SCENE, tmp_path / "asked.png", 1, view="front", size=(40, 30), ortho=True)
    camera = first_camera(SCENE, Viewpoint("front", ortho=True, size=Size((40, 30))))
    pc.render(SCENE, camera).save(tmp_path / "expected.png")
    assert (tmp_path / "asked-000.png").read_bytes() == (tmp_path / "expected.png").read_bytes()
    with pytest.raises(pc.InputError, match="either a camera or size="):
        pc.turntable(SCENE, tmp_path / "both.png", 1, CAMERA, size=(40, 30))


def test_numbered_frames(tmp_path):
    with ThreadPoolExecutor(2) as executor:
        paths = pc.turntable(SCENE, tmp_path / "spin.svg", 3, CAMERA, executor=executor)
    assert [path.name for path in paths] == ["spin-000.svg", "spin-001.svg", "spin-002.svg"]
    assert len({rasterize(path, SIZE).tobytes() for path in paths}) == 3


@pytest.mark.parametrize(("suffix", "background", "error"), [("gif", "white", 1), ("webp", None, 0)])
def test_an_animation_has_the_frames_of_single_pictures(tmp_path, suffix, background, error):
    (path,) = pc.turntable(SCENE, tmp_path / f"spin.{suffix}", 5, CAMERA, fps=10)
    with Image.open(path) as animation:
        frames = [np.array(frame.convert("RGBA"), float) for frame in ImageSequence.Iterator(animation)]
        assert (animation.info["duration"], animation.info["loop"]) == (100, 0)
    for frame, camera in zip(frames, orbit(CAMERA, 5, SCENE.bounds.mean(axis=0)), strict=True):
        single = pc.render(SCENE, camera, background=background).rgba
        assert (frame[..., 3] == single[..., 3]).all()
        assert np.abs(frame - single)[single[..., 3] > 0].mean() <= error
        assert np.abs(frame - single)[single[..., 3] > 0].max() <= 8 * error


def test_a_batch_of_turntables_is_skipped_only_when_every_frame_is_there(tmp_path):
    def run():
        with ThreadPoolExecutor(1) as executor:
            return pc.batch(
                ["demo:cycle"], tmp_path, "iso", ["svg", "gif"], size=SIZE, turntable=3, executor=executor
            )

    assert [run().drawn, run().drawn] == [2, 0]
    (tmp_path / "demo-cycle-iso-001.svg").unlink()
    assert run().drawn == 1


@pytest.mark.parametrize(
    ("frames", "options", "error"),
    [
        (0, {}, pc.InputError),
        (2.5, {}, pc.InputError),
        (3, {"fps": 90}, pc.InputError),
        (5000, {}, pc.LimitError),
    ],
)
def test_bad_requests_write_nothing(tmp_path, frames, options, error):
    with pytest.raises(error):
        pc.turntable(SCENE, tmp_path / "spin.gif", frames, **options)
    assert not list(tmp_path.iterdir())
