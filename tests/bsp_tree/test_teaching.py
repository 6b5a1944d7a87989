import pytest

import planecut as pc

LINES = [[(1, 0), (-2, 0)], [(4, -2), (4, 2)], [(2, -2), (2, 2)], [(7, -2), (3, 6)]]
TREE = pc.BSPTree(LINES, "given")


def words(drawing):
    return [item.text for item in drawing.items if hasattr(item, "text")]


def test_the_textbook_example_has_the_textbook_names():
    assert words(TREE.diagram((3, 1)))[-1].endswith(": D1, B1, C1, A, D2, B2, C2, D3")
    assert words(TREE.diagram((3, 1), labels="wxyz"))[-1].endswith(": z1, x1, y1, w, z2, x2, y2, z3")
    with pytest.raises(pc.InputError, match="each of 4 faces"):
        TREE.diagram(labels=["one"])


def test_slides_take_one_step_each():
    assert len(TREE.slides()) == TREE.statistics.nodes
    painted = [words(slide)[0] for slide in TREE.slides((3, 1)) if words(slide)[0].startswith("Paint")]
    assert painted == [f"Paint {name}" for name in ("D1", "B1", "C1", "A", "D2", "B2", "C2", "D3")]
    assert words(TREE.slides(ray=((3, 1), (1, -2.5)))[-1])[0] == "The ray hits B1"
    assert "hits" in words(pc.BSPTree(pc.shapes.box()).slides(ray=((3, 0.1, 0), (-1, 0, 0)))[-1])[0]


@pytest.mark.parametrize(
    "options", [{}, {"kind": "octree"}, {"kind": "kd"}, {"kind": "bih"}, {"bounds": "spheres"}]
)
def test_a_ray_enters_only_some_of_an_index(options):
    index, camera = (
        pc.Index(pc.shapes.torus(segments=12, tube_segments=6), **options),
        pc.Camera((6, 5, 4), (0, 0, 0)),
    )
    whole, walk = (
        pc.index_diagram(index, camera, depth=3, ray=ray) for ray in (None, ((0.9, 0.2, 2), (0, 0, -1)))
    )
    assert len(walk.to_svg()) < len(whole.to_svg())


def test_warnock_takes_a_quad_whole_and_saves_its_squares():
    camera, wall = pc.Camera((0, 0, 5), (0, 0, 0), (0, 1, 0), size=(64, 64)), pc.shapes.box((40, 40, 1))
    ball = pc.shapes.sphere(0.4, segments=8)
    assert pc.render([wall, ball.translated((0, 0, -3))], camera, method="warnock").stats["squares"] == 1
    drawing = pc.render(
        [wall, ball.translated((0, 0, 1))], camera, method="warnock", subdivision=True
    ).drawing
    assert drawing.items[-1].lines.points[:4].tolist() == [[32, 0], [32, 64], [0, 32], [64, 32]]


@pytest.mark.parametrize(
    ("ray", "cause"), [(((3, 0, 0), (0, 0, 0)), "must not be zero"), ((3, 0, 0), "origin and its direction")]
)
def test_a_bad_ray_is_named(ray, cause):
    with pytest.raises(pc.InputError, match=cause):
        pc.BSPTree(pc.shapes.box()).slides(ray=ray)
    with pytest.raises(pc.InputError, match=cause):
        pc.index_diagram(pc.Index(pc.shapes.box()), ray=ray)
