"""Masked, NaN and blanked values leave holes, and move nothing else."""

import numpy as np
import pytest
from oracles.solids import volume

import planecut as pc
from planecut import shapes

NO_DATA = -9999


def masked(values):
    return np.ma.masked_equal(values, NO_DATA)


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(
    "marked",
    [
        masked,
        lambda z: masked(z.astype(np.int16)),
        lambda z: list(masked(z)),
        lambda z: masked(z).filled(np.nan).astype(np.float32),
    ],
)
def test_a_height_field_keeps_just_the_cells_that_are_known(marked, seed):
    random = np.random.default_rng(seed)
    z = np.where(random.random((6, 7)) < 0.1, NO_DATA, random.integers(1, 9, (6, 7))).astype(float)
    colors = random.random((30, 3))
    mesh = shapes.height_field(range(7), range(6), marked(z), colors=colors)
    known = [(row, col) for row, col in np.ndindex(5, 6) if z[row : row + 2, col : col + 2].min() > 0]
    assert mesh.vertices[mesh.faces[:, 0]].tolist() == [[col, row, z[row, col]] for row, col in known]
    assert mesh.colors[:, :3].tolist() == [colors[6 * row + col].tolist() for row, col in known]
    assert mesh.vertices[:, 2].min() > 0


def test_any_coordinate_of_any_grid_may_be_missing():
    x, y = np.meshgrid(np.arange(4.0), np.arange(4.0))
    assert shapes.height_field(masked([0, 1, 2, NO_DATA]), range(4), x).face_count == 6
    points = np.stack([x, y, x * y], axis=-1)
    points[0, 0, 1] = np.nan
    tinted = shapes.grid(points, colors=points.reshape(-1, 3) / 9)
    assert (tinted.face_count, tinted.colors[:, 3].min()) == (8, 1)
    assert shapes.loft(points).face_count == 12 - 2 + 1
    nothing = shapes.grid(np.ma.masked_all((3, 3, 3)))
    assert not pc.render(nothing, pc.Camera.fit(nothing, size=(9, 9))).rgba.any()


def test_a_mesh_loses_the_faces_at_a_masked_vertex():
    vertices = masked([(0, 0, 0), (1, 0, 0), (0, 1, 0), (1, 1, NO_DATA)])
    mesh = pc.Mesh(vertices, [[1, 3, 2], [0, 1, 2]], ["red", "blue"], uv=vertices[:, 1:], normals=vertices)
    assert (mesh.faces.tolist(), mesh.colors.tolist()) == ([[0, 1, 2]], [[0, 0, 1, 1]])
    assert mesh.uv.tolist() == [[0, 0], [0, 0], [1, 0]]
    assert vertices.data[3, 2] == NO_DATA


def test_masks_pad_faces_and_clear_colours():
    faces = masked([[0, 1, 2, NO_DATA], [NO_DATA] * 4, [0, 1, 3, 2]])
    mesh = pc.Mesh(shapes.box().vertices, faces, masked([(1, 0, 0), (0, 1, 0), (NO_DATA, 0, 0)]))
    assert [face.tolist() for face in mesh.faces] == [[0, 1, 2], [0, 1, 3, 2]]
    assert mesh.colors.tolist() == [[1, 0, 0, 1], [0, 0, 0, 0]]


def test_a_masked_point_breaks_its_line_and_has_no_dot():
    path = masked([(x, 0, 0) for x in (NO_DATA, 1, 2, NO_DATA, 4, NO_DATA, 6, 7, 8)])
    for lines in (pc.Lines(path), pc.Lines([path]), pc.Lines(path[None]), pc.Lines(path, offsets=[0, 9])):
        assert [line[:, 0].tolist() for line in lines.polylines] == [[1, 2], [6, 7, 8]]
    assert pc.Lines([path, np.eye(3)], ["red", "blue"]).colors[:, 2].tolist() == [0, 0, 1]
    dots = pc.Points(path, np.outer(range(9), [1, 1, 1]) / 8)
    assert dots.vertices[:, 0].tolist() == (8 * dots.colors[:, 0]).tolist() == [1, 2, 4, 6, 7, 8]


@pytest.mark.parametrize(
    "make",
    [
        lambda points: shapes.tube(points),
        lambda points: shapes.extrude(points[:, :2]),
        lambda points: pc.PointIndex(points),
        lambda points: pc.Camera(points[1], (0, 0, 0)),
        lambda points: pc.Points(points.filled(np.nan)),
        lambda points: pc.Points(points.data * 1j),
    ],
)
def test_what_can_have_no_hole_refuses_a_mask(make):
    with pytest.raises(pc.InputError):
        make(masked([(0.0, 0, 0), (NO_DATA, 0, 0), (1, 1, 0), (0, 1, 0)]))


@pytest.mark.parametrize("kind", ["image", "structured_grid", "unstructured_grid"])
@pytest.mark.parametrize("depth", [1, 4])
@pytest.mark.parametrize(("blank", "lost"), [("cell", 1), ("point", 2), ("nan", 2)])
def test_blanked_and_nan_parts_of_pyvista_grids_leave_holes(kind, depth, blank, lost):
    grid = pytest.importorskip("pyvista").ImageData(dimensions=(4, 4, depth))
    if kind != "image" or blank == "nan":
        grid = getattr(grid, f"cast_to_{kind.replace('image', 'structured_grid')}")()
    if blank == "nan":
        grid.points[1, 2] = np.nan
    else:
        arrays, count, flag = (
            (grid.cell_data, grid.n_cells, 32) if blank == "cell" else (grid.point_data, grid.n_points, 2)
        )
        arrays["vtkGhostType"] = np.uint8(flag * (np.arange(count) == 1))
    names = grid.array_names
    scene = pc.Scene(grid)
    assert scene.face_count == 9 - lost if depth == 1 else volume(scene.meshes[0]) == pytest.approx(27 - lost)
    assert grid.array_names == names


def test_polydata_and_point_sets_lose_what_is_nan_or_hidden():
    pyvista = pytest.importorskip("pyvista")
    points = np.vstack([np.eye(3), [np.nan] * 3])
    data = pyvista.PolyData(
        points, verts=[2, 0, 3], lines=[3, 0, 1, 3], faces=[3, 0, 1, 2, 3, 0, 1, 3, 3, 2, 1, 0]
    )
    data.cell_data["vtkGhostType"] = np.uint8([0, 0, 0, 0, 32])
    mesh, lines, dots, cloud = pc.Scene([data, pyvista.PointSet(points)]).objects
    assert (mesh.face_count, len(lines.vertices), len(dots.vertices), len(cloud.vertices)) == (1, 2, 1, 3)
