import copy
import json
import pickle
from pathlib import Path

import numpy as np
import pytest
from oracles.partitions import disjoint_segments

import planecut as pc
from planecut.bsp_tree.tree import BSPTree

pytestmark = pytest.mark.core
SAMPLE = Path(__file__).parents[1] / "released" / "tree_3d.bsp"


def edited():
    tree = BSPTree(
        pc.demo("part"), order=np.array([5, 2]), seed=np.int64(3), reserve=[(90, 0, 0), (99, 9, 9)]
    )
    first = tree.insert(pc.shapes.box(30, colors="red", name="crate"))
    tree.insert([pc.shapes.sphere(9, segments=8), pc.Mesh(np.empty((0, 3)), [])])
    tree.move(first, (0, 0, 20))
    tree.remove(tree.insert(pc.shapes.box()))
    return tree


def through_file(tree, folder):
    tree.save(folder / "tree.bsp")
    return BSPTree.load(folder / "tree.bsp")


def rewritten(folder, **changes):
    with np.load(SAMPLE) as archive:
        arrays = dict(archive)
    for name, change in changes.items():
        arrays[name] = change(arrays[name])
    with (folder / "changed.bsp").open("wb") as file:
        np.savez(file, **{name: array for name, array in arrays.items() if array is not None})
    return folder / "changed.bsp"


def with_header(**entries):
    return lambda header: np.frombuffer(json.dumps(json.loads(header.tobytes()) | entries).encode(), np.uint8)


def with_item(place, value):
    def change(array):
        array[place] = value
        return array

    return change


@pytest.mark.parametrize(
    "make", [edited, lambda: BSPTree(disjoint_segments(50, 0), leaf_size=3), lambda: BSPTree([])]
)
@pytest.mark.parametrize(
    "trip",
    [through_file, lambda tree, _: pickle.loads(pickle.dumps(tree)), lambda tree, _: copy.deepcopy(tree)],
)
def test_a_tree_comes_back_the_same_and_can_be_edited(make, trip, tmp_path):
    tree = make()
    back = trip(tree, tmp_path)
    addition = pc.shapes.box(9) if tree.dimensions == 3 else [[(0, 0), (1, 1)]]
    for _ in range(2):
        for name in ("planes", "children", "points", "offsets", "sources", "triangles", "objects"):
            assert np.array_equal(getattr(back, name), getattr(tree, name))
        assert np.array_equal(back.scene.face_colors, tree.scene.face_colors)
        assert back.scene.part_names == tree.scene.part_names
        assert back.scene.unit == tree.scene.unit
        rays = np.random.default_rng(0).normal(size=(2, 99, tree.dimensions))
        assert np.array_equal(back.cast(*rays), tree.cast(*rays))
        assert back.insert(addition) == tree.insert(addition)


def test_one_tree_gives_the_same_bytes(tmp_path):
    edited().save(tmp_path / "a.bsp")
    BSPTree.load(tmp_path / "a.bsp").save(tmp_path / "b.bsp")
    assert (tmp_path / "a.bsp").read_bytes() == (tmp_path / "b.bsp").read_bytes()


def test_the_other_byte_order_opens(tmp_path):
    swapped = dict.fromkeys(("planes", "links"), lambda array: array.astype(array.dtype.newbyteorder()))
    assert BSPTree.load(rewritten(tmp_path, **swapped)).volume == pytest.approx(8.5)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"header": with_header(version=2)}, "version 2.*upgrade"),
        ({"header": with_header(format="other")}, "its format is 'other'"),
        ({"header": with_header(dimensions=2)}, "simplices has shape"),
        ({"header": with_header(objects=7)}, "damaged"),
        ({"header": with_header(reserved_nodes=999)}, "reserved_nodes"),
        ({"planes": lambda _: None}, "lacks 'planes'"),
        ({"planes": with_item((0, 0), np.nan)}, "not finite"),
        ({"links": with_item((0, 0), 0)}, "do not form a tree"),
        ({"links": with_item((0, 1), 9999)}, "do not form a tree"),
        ({"links": with_item((0, 2), 9999)}, "do not match its fragments"),
        ({"links": lambda links: links.astype(float)}, "damaged"),
        ({"fragments": with_item((0, 0), -1)}, "belongs to no triangle"),
        ({"points": lambda points: points[:-1]}, "do not match its points"),
        ({"faces": with_item(0, 6)}, "belongs to no face"),
        ({"corners": with_item(0, 99)}, "damaged"),
        ({"order": lambda _: np.array([{}], object)}, "allow_pickle"),
    ],
)
def test_a_wrong_file_is_refused(tmp_path, changes, message):
    with pytest.raises(pc.ReadError, match=f"changed.bsp: .*{message}"):
        BSPTree.load(rewritten(tmp_path, **changes))


def test_damage_is_refused_or_harmless(tmp_path):
    content, path = SAMPLE.read_bytes(), tmp_path / "damaged.bsp"
    for size in (0, 3, len(content) // 2, len(content) - 1):
        path.write_bytes(content[:size])
        with pytest.raises(pc.ReadError, match=r"not a BSP tree|empty"):
            BSPTree.load(path)
    planes, refused = BSPTree.load(SAMPLE).planes, 0
    for place in range(0, len(content), 131):
        path.write_bytes(content[:place] + bytes([content[place] ^ 0x10]) + content[place + 1 :])
        try:
            assert np.array_equal(BSPTree.load(path).planes, planes)
        except pc.ReadError:
            refused += 1
    assert refused > len(content) / 131 / 2
    with pytest.raises(pc.ReadError, match=r"absent\.bsp"):
        BSPTree.load(tmp_path / "absent.bsp")


def test_what_a_tree_gives_can_go_to_another_process():
    tree = BSPTree(pc.shapes.box())
    volume, impact = tree.shadow_volume(pc.Light((0, 0, 5))), tree.sweep((0, 0, 0), (0, 0, 9))
    volume, impact, collider = pickle.loads(pickle.dumps((volume, impact, pc.Collider(tree.scene))))
    assert volume.is_lit([(0, 0, 2), (0, 0, -2)]).tolist() == [True, False]
    assert impact.hit & impact.started_inside
    assert [collider.touches(collider, (x, 0.1, 0.1)) for x in (0.3, 3)] == [True, False]
