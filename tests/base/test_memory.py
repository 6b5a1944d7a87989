"""A job past a limit is refused before its memory is spent."""

import tracemalloc
from pathlib import Path

import numpy as np
import pytest
from click.testing import CliRunner

import planecut as pc
from planecut import limits
from planecut.cli import main
from planecut.readers.scene_file.shapes import ShapeRequest
from planecut.readers.scene_file.tables import TomlTable

MANY = 49_999_999
SQUARE = [[1, 0], [2, 0], [2, 1], [1, 1]]
PATCH = np.indices((4, 4, 1)).reshape(3, 4, 4).T.tolist()


def assert_refused_cheaply(job):
    tracemalloc.start()
    try:
        with pytest.raises(pc.LimitError):
            job()
        assert tracemalloc.get_traced_memory()[1] < 10e6
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize(
    "job",
    [
        lambda: pc.shapes.sphere(segments=MANY),
        lambda: pc.shapes.cylinder(segments=MANY),
        lambda: pc.shapes.cone(segments=MANY + 1),
        lambda: pc.shapes.torus(tube_segments=MANY),
        lambda: pc.shapes.revolve(SQUARE, segments=MANY),
        lambda: pc.shapes.tube(np.eye(3), segments=MANY),
        lambda: pc.shapes.grid(np.broadcast_to(0.0, (9000, 9000, 3))),
        lambda: pc.exact_shapes.Sphere(segments=MANY),
    ],
)
def test_shapes(job):
    assert_refused_cheaply(job)


@pytest.mark.parametrize(
    "text",
    [
        '[[objects]]\nshape = "sphere"\nsegments = 7000\n' * 3,
        '[[objects]]\nshape = "torus"\nsegments = 5000\ntube_segments = 4000\n' * 3,
        '[[objects]]\nmodel = "big.toml"\n' * 3,
        '[[objects]]\nmodel = "cloud.toml"\ntranslate = [1, 0, 0]\n' * 300,
    ],
    ids=["spheres", "tori", "files", "points"],
)
def test_scene_files(tmp_path, text):
    (tmp_path / "big.toml").write_text('[[objects]]\nshape = "cylinder"\nsegments = 20_000_000\n')
    (tmp_path / "cloud.obj").write_text("v 0 0 0\n" * 2000)
    (tmp_path / "cloud.toml").write_text('[[objects]]\nmodel = "cloud.obj"\n' * 100)
    (tmp_path / "s.toml").write_text(text)
    assert_refused_cheaply(lambda: pc.load(tmp_path / "s.toml"))


@pytest.mark.parametrize("segments", [{}, {"segments": 7}])
@pytest.mark.parametrize(
    "shape",
    [
        *({"shape": name} for name in ("sphere", "cylinder", "cone", "torus", "box")),
        {"shape": "patch", "control_points": PATCH},
        {"shape": "revolve", "profile": SQUARE},
        {"shape": "tube", "path": np.eye(3).tolist(), "closed": True},
    ],
)
def test_the_count_of_a_shape_is_what_is_built(shape, segments):
    request = ShapeRequest(TomlTable(shape | segments), "segments")
    assert request.counts.faces == request.objects[0].face_count


def test_textures_count_together_and_by_their_headers(duck, monkeypatch):
    Path("s.toml").write_text(
        '[[objects]]\nmodel = "duck.obj"\n[[objects]]\nshape = "box"\nmaterial = { texture = "duck.png" }\n'
    )
    monkeypatch.setattr(limits, "MAX_TEXTURE_PIXELS", 31)
    assert "pixels" not in vars(pc.load(duck).meshes[0].material.texture)
    with pytest.raises(pc.LimitError, match="MAX_TEXTURE_PIXELS"):
        pc.load("s.toml")


def test_running_out_of_memory_is_one_line(monkeypatch):
    monkeypatch.setattr("planecut.cli.info.load", lambda *_, **__: np.empty(1 << 60, np.uint8))
    result = CliRunner().invoke(main, ["info", "demo:part"])
    assert (result.exit_code, result.output.count("\n")) == (1, 1)
    assert "out of memory" in result.output
