import hashlib
import json
from itertools import combinations, pairwise

import networkx
import numpy as np
import pytest
from click.testing import CliRunner
from oracles.pictures import rasterize
from oracles.solids import volume
from scipy import ndimage

import planecut as pc
from planecut.base.arrays import successors_of
from planecut.cli import main
from planecut.levels.dungeons import grid


def varied(count):
    random = np.random.default_rng(1)
    for seed in range(count):
        yield pc.dungeon(
            *random.integers(3, 60, 2),
            seed,
            min_leaf=int(random.integers(3, 12)),
            split_ratio=random.uniform(0, 0.5),
            fill=tuple(np.sort(random.uniform(0.05, 1, 2))),
        )


def coverage(made, rectangles):
    counts = np.zeros(made.floor.shape, int)
    for rectangle in rectangles:
        counts[rectangle.slices] += 1
    return counts


def run(*arguments):
    return CliRunner().invoke(main, ["dungeon", *map(str, arguments)])


def test_every_dungeon_is_connected_and_walled_in():
    for made in varied(1000):
        assert made.floor.shape == (made.height, made.width)
        assert made.floor.dtype == bool
        assert ndimage.label(made.floor)[1] == 1, made.rules
        assert made.floor.sum() == made.floor[1:-1, 1:-1].sum()


def test_leaves_tile_the_map_and_rooms_never_touch():
    for made in varied(500):
        assert (coverage(made, made.leaves) == 1).all()
        rooms = coverage(made, made.rooms)
        assert rooms.max() == 1
        assert ndimage.label(rooms, np.ones((3, 3)))[1] == len(made.rooms)
        for room, leaf in zip(made.rooms, made.leaves, strict=True):
            assert all(set(room.span(axis)) < set(leaf.span(axis)) for axis in (0, 1))
            for side, whole in zip(leaf[2:], (made.width, made.height), strict=True):
                assert min(made.rules.min_leaf, whole) <= side < 2 * made.rules.min_leaf


def test_the_graph_is_a_tree_of_just_the_ways_that_the_floor_has():
    bent = 0
    for made in varied(300):
        assert networkx.is_tree(networkx.Graph(made.graph))
        owner = np.full(made.floor.shape, -1)
        for number, leaf in enumerate(made.leaves):
            owner[leaf.slices] = np.where(made.floor[leaf.slices], number, -1)
        beside = np.vstack([np.dstack([grid[:-1], grid[1:]]).reshape(-1, 2) for grid in (owner, owner.T)])
        ways = {(a, b) for a, b in np.sort(beside).tolist() if 0 <= a < b}
        assert ways == {corridor.rooms for corridor in made.corridors}
        for rooms, path in made.corridors:
            assert [owner[y, x] for x, y in (path[0], path[-1])] == list(rooms)
            assert all(a[0] == b[0] or a[1] == b[1] for a, b in pairwise(path))
            bent += len(path) > 2
    assert bent > 50


@pytest.mark.parametrize(("options", "least", "most"), [({}, 0.7, 0.9), ({"fill": (0.4, 0.55)}, 0.4, 0.55)])
def test_rooms_take_their_share_of_each_side(options, least, most):
    made = [pc.dungeon(80, 60, seed, **options) for seed in range(50)]
    shares = np.vstack([np.array(one.rooms)[:, 2:] / np.array(one.leaves)[:, 2:] for one in made])
    assert shares.min() == pytest.approx(least)
    assert most - 0.01 < shares.max() <= most


def test_the_split_ratio_bounds_each_cut():
    def first_cuts(ratio):
        return {pc.dungeon(39, 5, seed, min_leaf=13, split_ratio=ratio).leaves[-1].x for seed in range(200)}

    assert first_cuts(0.5) == {19, 20}
    assert first_cuts(0.4) == set(range(16, 24))
    assert max(first_cuts(0)) == 39 - 13


def test_a_seed_names_one_dungeon_for_good():
    assert (
        hashlib.sha256(pc.dungeon(64, 48, seed=7).to_text().encode()).hexdigest()[:16] == "bc2650817236da58"
    )
    assert all(a != b for a, b in combinations([str(pc.dungeon(seed=seed)) for seed in range(5)], 2))


@pytest.mark.parametrize(
    "options",
    [
        {"width": 2},
        {"height": 10.5},
        {"seed": -1},
        {"seed": None},
        {"min_leaf": 0},
        {"split_ratio": 0.7},
        {"split_ratio": float("nan")},
        {"fill": (0.9, 0.7)},
        {"fill": 80},
    ],
)
def test_bad_rules_are_named(options):
    with pytest.raises(pc.InputError, match=next(iter(options))):
        pc.dungeon(**options)


def test_a_huge_dungeon_is_refused():
    with pytest.raises(pc.LimitError, match="MAX_DUNGEON_CELLS"):
        pc.dungeon(10**6, 10**6)


def test_segments_outline_the_floor():
    made = pc.dungeon(40, 30, 3, fill=(0.3, 0.6))
    (x0, y0), (x1, y1) = made.segments.transpose(1, 2, 0)
    assert (x0 * y1 - x1 * y0).sum() / 2 == (~made.floor).sum()
    centres = np.argwhere(np.ones_like(made.floor))[:, ::-1] + 0.5
    crossed = (centres[:, :1] < x0) & ((y0 < centres[:, 1:]) != (y1 < centres[:, 1:]))
    assert np.array_equal(crossed.sum(axis=1) % 2, ~made.floor.ravel())


def test_the_scene_is_a_closed_solid_with_the_floor_where_the_array_has_it():
    for made in varied(60):
        scene = made.scene(cell=1.5, wall_height=3)
        assert scene.topology.closure, made.rules
        built, walls = (made.tiles > 0).sum(), (made.tiles == 1).sum()
        assert volume(pc.shapes.merge(scene.meshes)) == pytest.approx(1.5**2 * (built * 1.5 / 4 + walls * 3))
        rows, columns = np.indices(made.floor.shape).reshape(2, -1)
        above = np.column_stack([(columns + 0.5) * 1.5, (made.height - rows - 0.5) * 1.5, 10 + 0 * rows])
        index = pc.Index(scene)
        assert np.array_equal(np.isclose(index.cast(above, (0, 0, -1)).t, 10), made.floor.ravel())
        chest = scene.start + np.array([0, 0, 1])
        assert index.cast(chest, (0, 0, -1)).t == pytest.approx(1)
        assert index.closest(chest).distances > scene.body.radius


def test_load_takes_dungeons_by_seed():
    assert np.array_equal(pc.load("demo:dungeon").triangles, pc.load("dungeon:0").triangles)
    assert np.array_equal(pc.load("dungeon:5:30X20").triangles, pc.dungeon(30, 20, 5).scene().triangles)
    with pytest.raises(pc.InputError, match="dungeon:SEED"):
        pc.load("dungeon:large")


def test_the_command_prints_text():
    result = run("--size", "30x20", "--seed", 4, "--min-leaf", 5, "--split-ratio", 0.2, "--fill", 0.5, 0.6)
    made = pc.dungeon(30, 20, 4, min_leaf=5, split_ratio=0.2, fill=(0.5, 0.6))
    assert np.array_equal(np.array([list(row) for row in result.stdout.splitlines()]) == ".", made.floor)


def test_the_command_writes_every_format(tmp_path):
    names = ["a.txt", "a.json", "a.npy", "a.svg", "a.PDF", "a.png", "a.obj", "a.ply"]
    result = run("--size", "30x20", *(word for name in names for word in ("-o", tmp_path / name)))
    assert (result.exit_code, result.stdout) == (0, "")
    made = pc.dungeon(30, 20)
    assert (tmp_path / "a.txt").read_text() == made.to_text()
    assert np.array_equal(np.load(tmp_path / "a.npy"), made.floor)
    record = json.loads((tmp_path / "a.json").read_text())
    assert [tuple(room.values()) for room in record["rooms"]] == list(made.rooms)
    for name in ("a.svg", "a.PDF"):
        cells = rasterize(tmp_path / name, (480, 320))[8::16, 8::16]
        assert np.array_equal(cells[..., 0] > 0.6 * cells.max(), made.floor)
    scene = made.scene()
    for model in (pc.load(tmp_path / "a.ply"), pc.load(tmp_path / "a.obj").rotated(90, (1, 0, 0))):
        assert model.topology.closure
        assert model.face_count == scene.face_count
        assert np.allclose(model.bounds, scene.bounds)
        assert np.allclose(model.face_colors.mean(axis=0), scene.face_colors.mean(axis=0), atol=0.003)


def test_the_partition_is_drawn_on_request(tmp_path):
    assert run("--partition", "-o", tmp_path / "a.svg", "-o", tmp_path / "a.txt").exit_code == 0
    assert "partition" in (tmp_path / "a.svg").read_text()
    assert "partition" not in pc.dungeon()._repr_svg_()
    assert "<svg" in pc.dungeon(3, 3).drawing(partition=True).to_svg()
    assert "needs a picture" in run("--partition").stderr


def test_a_wrong_suffix_stops_the_command_before_it_writes(tmp_path):
    result = run("-o", tmp_path / "a.txt", "-o", tmp_path / "a.doc")
    assert ".tmx" in result.stderr
    assert not list(tmp_path.iterdir())


def test_a_tree_of_the_segments_finds_the_walls_solid():
    made = pc.dungeon(40, 30, 3)
    cells = np.argwhere(made.tiles > 0)
    assert np.array_equal(
        pc.BSPTree(made.segments).contains(cells[:, ::-1] + 0.5), ~made.floor[tuple(cells.T)]
    )


@pytest.mark.parametrize("density", [0, 0.3, 0.6, 1])
def test_rings_run_along_each_piece_of_the_outline_once(density):
    cells = np.random.default_rng(1).random((9, 14)) < density
    rings = grid.rings(cells)
    found = np.stack([rings.points, rings.points[successors_of(rings.offsets)]], axis=1)
    assert sorted(found.tolist()) == sorted(grid.outline(cells).tolist())
    assert np.linalg.det(found).sum() / 2 == pytest.approx(cells.sum())
