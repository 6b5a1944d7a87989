"""Choosing a method, files, animation, and the commands."""

import gc
import pickle
import weakref

import numpy as np
import pytest
from click.testing import CliRunner
from oracles.hard_scenes import SQUARE, soup
from oracles.pictures import worst_error
from oracles.rays import RayOracle, pixel_centres
from PIL import Image

import planecut as pc
from planecut.cli import main
from planecut.comparison.methods import METHODS, ExactFaces
from planecut.scene.exact_shapes import Sphere
from planecut.scene.transforms import rotation, scaling, translation

BOX = pc.Scene(pc.shapes.box(colors="tomato"))
CAMERA = pc.Camera.fit(BOX, size=(48, 36))
TEXTURED = pc.Mesh(
    SQUARE, [(0, 1, 2, 3)], uv=SQUARE[:, :2], normals=SQUARE + 2, material=pc.Material(np.eye(4))
)


def run(*arguments):
    return CliRunner().invoke(main, [str(argument) for argument in arguments], catch_exceptions=False)


def pixels_of(path):
    with Image.open(path) as image:
        return np.asarray(image)


@pytest.mark.parametrize(
    ("scene", "options", "method"),
    [
        (BOX, {}, "zbuffer"),
        (BOX, {"order": "bsp"}, "zbuffer"),
        (BOX, {"order": "centre"}, "painter"),
        (BOX, {"subdivision": True}, "warnock"),
        (BOX, {"bounces": 0}, "ray"),
        (BOX, {"shadows": True, "samples": 1}, "ray"),
        (BOX, {"outline": True}, "exact"),
        (BOX, {"style": "lines", "line_algorithm": "midpoint"}, "zbuffer"),
        (TEXTURED, {"outline": True}, "zbuffer"),
        (TEXTURED, {"shadows": True}, "ray"),
        (TEXTURED, {"style": "lines"}, "exact"),
    ],
)
def test_the_options_pick_the_method(scene, options, method):
    assert pc.render(scene, CAMERA, **options).stats["method"] == method


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [
        (
            "a.png",
            {"method": "zbuffer", "shadows": True},
            "zbuffer method does not take the option shadows: use",
        ),
        ("a.png", {"method": "warnock", "style": "lines"}, "the style lines"),
        ("a.png", {"method": "painter", "slices": 3}, "the option slices: use exact"),
        ("a.png", {"method": "exact", "samples": 4}, "the option samples"),
        ("a.png", {"method": "zbuffer", "order": "centre"}, "the order centre: use painter"),
        ("a.png", {"subdivision": True, "bounces": 1}, "no method takes all"),
        ("a.png", {"style": "lines", "shading": "smooth"}, "concerns faces"),
        ("a.png", {"samples": 0}, "samples must be a whole number"),
        ("a.png", {"samples": 2.5}, "samples must be a whole number"),
        ("a.png", {"antialias": "fxaa"}, "unknown antialias"),
        ("a.svg", {"method": "zbuffer"}, "gives only pixels"),
        ("a.pdf", {"method": "ray"}, "gives only pixels"),
        ("a.svg", {"antialias": "jitter"}, "applies only to pixels"),
        ("a.svg", {"method": "painter", "outline": True}, "the option outline: use exact or zbuffer$"),
        ("a.xyz", {}, "suffix must be one of"),
    ],
)
def test_no_option_is_ignored(tmp_path, name, options, message):
    with pytest.raises(pc.InputError, match=message):
        pc.render(BOX, CAMERA, **options).save(tmp_path / name)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("size", [(40_000, 10), (20_000, 20_000)])
def test_too_many_pixels(size):
    with pytest.raises(pc.LimitError, match="past the limit"):
        _ = pc.render(BOX, pc.Camera.fit(BOX, size=size)).rgba


@pytest.mark.parametrize("suffix", ["png", "PNG", "webp", "tif", "tga"])
def test_formats_with_alpha_lose_nothing(tmp_path, suffix):
    picture = pc.render(BOX, CAMERA)
    picture.save(tmp_path / f"a.{suffix}")
    saved, seen = pixels_of(tmp_path / f"a.{suffix}"), picture.rgba[..., 3] > 0
    assert (saved[seen] == picture.rgba[seen]).all()
    assert not saved[~seen, 3].any()


@pytest.mark.parametrize("suffix", ["jpg", "jpeg", "bmp", "ppm", "gif"])
def test_other_formats_are_on_white(tmp_path, suffix):
    pc.render(BOX, CAMERA).save(tmp_path / f"a.{suffix}")
    with Image.open(tmp_path / f"a.{suffix}") as image:
        saved = np.asarray(image.convert("RGBA"), int)
    truth = pc.render(BOX, CAMERA, background="white").rgba
    assert np.abs(saved - truth).mean() < 2
    assert worst_error(saved, truth) <= (20 if "jp" in suffix else 0)


def test_a_size_on_paper_is_a_resolution(tmp_path):
    picture = pc.render(BOX, CAMERA)
    picture.save(tmp_path / "a.png", width="0.5in")
    with Image.open(tmp_path / "a.png") as image:
        assert image.info["dpi"] == pytest.approx((96, 96), rel=0.001)
    with pytest.raises(pc.InputError, match="give the camera another size"):
        picture.save(tmp_path / "a.png", width=500)
    with pytest.raises(pc.InputError, match="keeps no size on paper"):
        picture.save(tmp_path / "a.webp", width="5cm")


def test_buffers_as_files(tmp_path):
    picture = pc.render(BOX, CAMERA)
    hit = picture.faces >= 0

    def saved(buffer, suffix):
        picture.save(tmp_path / f"{buffer}.{suffix}", buffer=buffer)
        return tmp_path / f"{buffer}.{suffix}"

    with np.load(saved("rgba", "npz")) as bundle:
        for buffer in ("rgba", "depth", "normals", "faces"):
            assert (np.load(saved(buffer, "npy")) == getattr(picture, buffer)).all()
            assert (bundle[buffer] == getattr(picture, buffer)).all()
    assert (pixels_of(saved("depth", "tif")) == picture.depth.astype(np.float32)).all()
    assert (pixels_of(saved("faces", "tif")) == picture.faces).all()
    assert (pixels_of(saved("faces", "png")) @ [1, 256, 65536] - 1 == picture.faces).all()
    normals = pixels_of(saved("normals", "png"))
    np.testing.assert_allclose(normals[hit, :3] / 127.5 - 1, BOX.face_normals[picture.faces[hit]], atol=0.005)
    with Image.open(saved("depth", "png")) as image:
        near, far, greys = float(image.info["near"]), float(image.info["far"]), np.asarray(image)
    np.testing.assert_allclose(near + (far - near) * (greys[hit] / 65534), picture.depth[hit], rtol=1e-5)
    assert (greys[~hit] == 65535).all()
    with pytest.raises(pc.InputError, match="suffix must be one of"):
        saved("depth", "jpg")


def test_notebooks_get_vectors_where_they_can():
    assert pc.render(BOX, CAMERA)._repr_mimebundle_()["image/svg+xml"].startswith("<svg")
    for options in ({"method": "warnock"}, {"samples": 9}, {"style": "lines", "method": "zbuffer"}):
        assert pc.render(BOX, CAMERA, **options)._repr_mimebundle_()["image/png"].startswith(b"\x89PNG")


def test_a_drawn_picture_pickles():
    picture = pc.render(BOX, CAMERA, samples=9)
    assert (picture.rgba == pickle.loads(pickle.dumps(picture)).rgba).all()


@pytest.mark.parametrize("options", [{}, {"method": "painter"}, {"method": "zbuffer", "outline": True}])
def test_caches_do_not_keep_a_scene_alive(options):
    scene = pc.Scene(pc.shapes.box())
    assert pc.render(scene, CAMERA, **options).rgba.any()
    watcher = weakref.ref(scene)
    del scene
    gc.collect()
    assert watcher() is None


@pytest.mark.core
@pytest.mark.parametrize("options", [{}, {"order": "bsp"}, {"cull": True}])
def test_moving_objects_match_a_scene_built_anew(options):
    still = pc.Scene(
        [pc.shapes.box((3, 3, 0.2)), soup([SQUARE], (0, 0, 1, 0.5)).rotated(90, (1, 0, 0))],
        lights=[pc.Light((2, -1, 4))],
    )
    moving = [
        pc.Scene([pc.shapes.cone(0.5, 2, segments=9), pc.Lines([(0, 0, 0), (1, 1, 2)])]),
        pc.Scene(TEXTURED),
    ]
    rasterizer, camera = pc.Rasterizer(still, moving, **options), pc.Camera.fit(still, size=(80, 60))
    for angle, mirror in [(20, 1), (130, -1)]:
        poses = [
            translation((0.3, 0.2, 0.1)) @ rotation(angle, axis) @ scaling((mirror, 1, 0.7))
            for axis in np.eye(3)[:2]
        ]
        image = rasterizer.draw(camera, poses)
        expected = pc.render(
            [still, *map(pc.Scene.transformed, moving, poses)], camera, cull="cull" in options
        )
        assert (image.faces == expected.faces).all()
        assert np.abs(image.rgba.astype(int) - expected.rgba).max() <= 1
        np.testing.assert_allclose(image.normals, expected.normals, atol=2e-7)
    with pytest.raises(pc.InputError, match="a pose for each of 2"):
        rasterizer.draw(camera, poses[:1])


@pytest.mark.core
@pytest.mark.parametrize("method", ["zbuffer", "painter", "warnock"])
def test_a_long_frame_can_be_stopped(method):
    def stop(stage, fraction):
        raise KeyboardInterrupt

    layers = soup([SQUARE + np.array([0, 0, z]) for z in np.linspace(0, 1, 300)], (1, 0, 0, 0.01))
    with pytest.raises(KeyboardInterrupt), pc.progress(stop):
        _ = pc.render(layers, method=method, samples=256).rgba


def test_the_command_writes_a_picture_and_its_buffers(tmp_path):
    buffers = [
        part for name in ("depth", "normals", "faces") for part in (f"--{name}", tmp_path / f"{name}.npy")
    ]
    options = [
        "--size",
        "60x40",
        "--samples",
        9,
        "--antialias",
        "jitter",
        "--shading",
        "smooth",
        "--sun",
        1,
        0,
        1,
    ]
    assert run("render", "demo:part", "-o", tmp_path / "a.png", *options, *buffers).exit_code == 0
    scene = pc.Scene(pc.demo("part"), lights=[pc.Light(direction=(1, 0, 1))])
    picture = pc.render(
        scene, pc.Camera.fit(scene, size=(60, 40)), samples=9, antialias="jitter", shading="smooth"
    )
    assert (pixels_of(tmp_path / "a.png") == picture.rgba).all()
    for name in ("depth", "normals", "faces"):
        np.testing.assert_allclose(np.load(tmp_path / f"{name}.npy"), getattr(picture, name), atol=1e-9)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--depth", "a.png"], "a file of their own"),
        (["--normals", "n.tif"], "suffix"),
        (["--depth", "d.npy", "--turntable", 3], "for one picture"),
    ],
)
def test_the_command_checks_buffers_before_it_writes(tmp_path, monkeypatch, options, message):
    monkeypatch.chdir(tmp_path)
    result = run("render", "demo:part", "-o", "a.png", *options)
    assert (result.exit_code, message in result.output, list(tmp_path.iterdir())) == (1, True, [])


def test_the_exact_faces_that_methods_are_compared_with():
    scene = pc.demo("triangles")
    camera = pc.Camera.fit(scene, size=(70, 50))
    truth, faces = (
        ExactFaces(scene, camera),
        RayOracle(scene, camera).first(pixel_centres(camera.size))[0].reshape(50, 70),
    )
    assert not truth.wrong(faces).any()
    assert truth.wrong(faces + 1).mean() > 0.97


def test_a_comparison_marks_the_wrong_pixels():
    scene = pc.demo("cycle")
    comparison = pc.compare(scene, pc.Camera.fit(scene, size=(80, 80)))
    wrong = {name: int(trial.wrong.sum()) for name, trial in comparison.trials.items()}
    assert {name: count > 0 for name, count in wrong.items()} == {name: ", by " in name for name in METHODS}
    assert np.count_nonzero((comparison.rgba[:-200] == (225, 20, 40, 255)).all(axis=2)) >= sum(wrong.values())
    assert {"bvh", "kd", "octree", "bsp", "bih"} <= {row.kind for row in comparison.indexes}


def test_a_comparison_goes_on_past_a_methods_limit(monkeypatch):
    from planecut.raster import painter

    def refuse(*_):
        raise pc.LimitError("too many cuts")

    monkeypatch.setattr(painter, "in_tree_order", refuse)
    comparison = pc.compare(BOX, CAMERA)
    assert "painter, BSP order: too many cuts" in str(comparison)
    assert len(comparison.trials) == len(METHODS) - 1
    assert comparison.rgba[..., 3].all()


def test_the_compare_command_writes_over_no_file_unasked(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "compare.png").write_text("mine")
    result = run("compare", "demo:cycle", "--size", "60x50")
    assert all(word in result.output for word in ("warnock", "overdraw", "octree", "wrote compare-2.png"))
    assert (tmp_path / "compare.png").read_text() == "mine"
    assert pixels_of(tmp_path / "compare-2.png").shape[1] > 3 * 60


def test_exact_shapes_are_compared_as_meshes():
    ball = Sphere(segments=8)
    assert not pc.compare(ball, pc.Camera.fit(ball, size=(40, 40))).trials["ray"].wrong.any()


@pytest.mark.parametrize("options", [{"samples": np.array([4])}, {"subdivision": "no"}, {"bounces": 1.5}])
def test_an_option_of_the_wrong_type_is_named(options):
    with pytest.raises(pc.InputError, match=next(iter(options))):
        pc.render(BOX, **options)


def test_the_longest_side_is_a_limit(monkeypatch):
    monkeypatch.setattr(pc.limits, "MAX_PIXEL_SIDE", 10)
    with pytest.raises(pc.LimitError, match="MAX_PIXEL_SIDE"):
        _ = pc.render(BOX, pc.Camera.fit(BOX, size=(11, 1))).rgba


@pytest.mark.parametrize(
    ("words", "cause"),
    [("render demo:part --fps 3", "--turntable"), ("compare demo:part --size 9x6cm", "pixels")],
)
def test_the_commands_ignore_no_option(tmp_path, words, cause):
    result = CliRunner().invoke(main, [*words.split(), "-o", str(tmp_path / "a.png")])
    assert result.exit_code != 0
    assert cause in result.output
