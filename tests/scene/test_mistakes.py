"""A mistake in an argument gives one line that names it."""

import contextlib
import inspect

import numpy as np
import pytest

import planecut as pc
from planecut.options.settings import Settings

BOX = pc.shapes.box(2)
TRIANGLE = np.eye(3), [[0, 1, 2]]
CAMERA = pc.Camera.fit(BOX, size=(8, 8))
GREY = np.zeros((4, 4))


@pytest.mark.parametrize(
    ("message", "make"),
    [
        ("uv must", lambda: pc.Mesh(*TRIANGLE, uv=[[[]]])),
        ("uv must", lambda: pc.Texture(GREY).sample([np.nan, 0])),
        ("uv must", lambda: pc.Texture(GREY).sample([0, 0, 0])),
        ("polylines", lambda: pc.Lines([np.array(3)])),
        ("lights must", lambda: pc.Scene(BOX, lights=[3])),
        ("cameras must", lambda: pc.Scene(BOX, cameras=[1])),
        ("unknown unit", lambda: pc.Scene(BOX, unit=[])),
        ("fov must", lambda: pc.Camera.fit(BOX, fov=1e-320)),
        ("height must", lambda: pc.Camera((1, 1, 1), (0, 0, 0), height=1e-320)),
        ("margin must", lambda: pc.Camera.fit(BOX, margin=None)),
        ("section must", lambda: pc.Camera.fit(BOX, section=1)),
        ("path of a file", lambda: pc.render(BOX).save(None)),
        ("width must", lambda: pc.render(BOX).save("unwritten.pdf", width=1e300)),
        ("line_width must", lambda: pc.render(BOX, line_width=1e308)),
        ("slices must", lambda: pc.render(BOX, slices=np.array([1, 2]))),
        ("unknown kind", lambda: pc.edges(BOX).select(5)),
        ("size must", lambda: pc.Drawing((0, 0))),
        ("unknown unit", lambda: pc.Drawing((9, 9), unit="ft")),
        ("drawing holds", lambda: pc.Drawing((9, 9), [3])),
        ("option 'samples'", lambda: pc.sheet(BOX, samples=4)),
        ("option 'method'", lambda: pc.plot(BOX, method="ray")),
        ("crease needs", lambda: pc.render(BOX, crease=10)),
        ("does not take", lambda: pc.render(BOX, method="ray", outline=True)),
        ("concerns faces", lambda: pc.render(BOX, style="lines", samples=4)),
        ("a section is", lambda: pc.render(BOX, CAMERA, section="no")),
        ("misses the model", lambda: pc.render(BOX, CAMERA, section="x=9")),
        ("threads must", lambda: pc.render(BOX, threads=True)),
        ("merge joins", lambda: pc.shapes.merge([pc.Points(np.eye(3))])),
        ("slice_axis needs", lambda: pc.sheet(BOX, slice_axis=(1, 0, 0))),
        ("hatch_spacing needs", lambda: pc.plot(BOX, hatch_spacing=1)),
        ("shadows need", lambda: pc.plot(BOX, shadows=True)),
        ("pen_width must", lambda: pc.plot(BOX, pen_width=1e-320)),
        ("min_length must", lambda: pc.plot(BOX, min_length=np.zeros(2))),
        ("degree must", lambda: pc.encode_image(GREY, degree=np.zeros(2))),
        ("size must", lambda: pc.decode_image(pc.encode_image(GREY, 10**400), ((1, 2), 3))),
        ("time must", lambda: pc.BSPProcess(1).sample().at(np.nan)),
        ("labels must", lambda: pc.BSPProcess(1).fit_points(np.eye(2), [[1], [1, 2]])),
        ("sample must", lambda: pc.BSPProcess(1).fit_links([[1]], sweeps=1).drawing(99)),
    ],
)
def test_a_mistake_is_named(message, make):
    with pytest.raises(pc.InputError, match=message):
        make()


def calls():
    """Public functions, each with arguments that it takes, and the options behind its `**options`."""
    shapes, motion, tree, index = pc.shapes, pc.motion, pc.BSPTree(BOX), pc.Index(BOX)
    square, place, way = shapes.circle(segments=4) + 2, (5, 5, 5), (-1, -1, -1)
    yield pc.render, (BOX, CAMERA), list(Settings.__annotations__)
    for function, *arguments in [
        *[(make, BOX) for make in (pc.Scene, pc.Camera.fit, pc.sheet, pc.plot, pc.BSPTree, pc.Index)],
        *[(make, BOX, CAMERA) for make in (pc.visible, pc.edges, pc.compare)],
        *[(make, np.eye(3)) for make in (pc.Lines, pc.Points, pc.PointIndex, shapes.tube)],
        *[(make, square) for make in (shapes.polygon, shapes.extrude, shapes.revolve)],
        *[(make,) for make in (pc.Material, pc.Pen, shapes.box, shapes.torus, pc.exact_shapes.Plane)],
        *[(cast, place, way) for cast in (index.cast, index.blocked, index.cast_all, pc.Camera, pc.Plane)],
        *[(move, tree, place, way) for move in (motion.sweep, motion.slide)],
        (pc.Mesh, *TRIANGLE),
        (pc.Texture, GREY),
        (pc.Light, place),
        (pc.Drawing, (9, 9)),
        (pc.Rasterizer, BOX),
        (pc.Collider, BOX),
        (pc.Walker, tree, place),
        (pc.batch, [], "folder"),
        (pc.turntable, BOX, "turn.gif", 2, CAMERA),
        (pc.dungeon, 20, 20),
        (pc.dungeon(20, 20).save, "plan.txt"),
        (pc.encode_image, GREY),
        (shapes.loft, np.zeros((2, 3, 3))),
        (tree.order, place),
        (tree.save, "tree.bsp"),
        (motion.push_out, tree, place),
        (pc.PointIndex(np.eye(3)).query_ball_point, place, 1),
    ]:
        yield function, arguments, []


def test_every_argument_is_checked_at_the_call(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    unchecked = []
    for function, arguments, options in calls():
        signature = inspect.signature(function)
        given = signature.bind(*arguments).arguments
        for name in [*signature.parameters, *options]:
            kind = str(signature.parameters[name].annotation) if name in signature.parameters else "bool"
            for wrong in [object(), *(["no", 2, np.ones(2)] if "bool" in kind and not options else [])]:
                with contextlib.suppress(pc.InputError):
                    function(**given | {name: wrong})
                    unchecked.append((function.__qualname__, name, wrong))
    assert not unchecked


@pytest.mark.parametrize("name", ["outline", "hidden", "cull", "shadows", "subdivision"])
def test_a_flag_takes_only_truth_values(name):
    for wrong in ("no", "False", 2, 0.5, [], np.ones(2)):
        with pytest.raises(pc.InputError, match=f"{name} must be True or False"):
            pc.render(BOX, CAMERA, **{name: wrong})
    assert pc.render(BOX, CAMERA, **{name: np.True_}).settings == pc.render(BOX, CAMERA, **{name: 1}).settings


def test_numbers_read_from_text_serve():
    given, wanted = (pc.render(BOX, style="lines", crease=a, line_width=b) for a, b in (("20", "2"), (20, 2)))
    assert given.drawing.to_svg() == wanted.drawing.to_svg()


def test_an_empty_mesh_takes_an_empty_list_of_colours():
    assert pc.Mesh([], [], colors=[]).colors.shape == (0, 4)
