import re
import sys

import meshio
import numpy as np
import pytest
import pyvista as pv
from click.testing import CliRunner

import planecut as pc
from planecut.cli import main
from planecut.scene.mesh_edges import mesh_edges
from planecut.scene.section import cut

SLOPE = np.array([1.0, 2, 3])


def block(kind="tetra"):
    """The unit cube, with a linear field."""
    grid = pv.ImageData(dimensions=(4, 4, 4), spacing=(1 / 3,) * 3).cast_to_unstructured_grid()
    if kind == "hexahedron":
        grid = pv.StructuredGrid(*np.mgrid[0:1:4j, 0:1:4j, 0:1:4j]).cast_to_unstructured_grid()
    elif kind.startswith("tetra"):
        grid = grid.triangulate()
    if kind == "tetra10":
        from vtkmodules.vtkFiltersGeometry import vtkLinearToQuadraticCellsFilter

        raised = vtkLinearToQuadraticCellsFilter()
        raised.SetInputData(grid)
        raised.Update()
        grid = pv.wrap(raised.GetOutput())
    grid.clear_data()
    grid.cell_data["height"] = grid.cell_centers().points[:, 2]
    grid.point_data["other"] = np.zeros(grid.n_points)
    grid.point_data["stress"] = grid.points @ SLOPE
    grid.set_active_scalars("stress")
    return grid


def area(mesh):
    a, b, c = pc.Scene(mesh).triangles.transpose(1, 0, 2)
    return np.linalg.norm(np.cross(b - a, c - a), axis=1).sum() / 2


@pytest.mark.parametrize("kind", ["tetra", "tetra10", "voxel", "hexahedron"])
@pytest.mark.parametrize("source", ["a.vtu", "a.vtk", "pyvista"])
def test_the_surface_and_the_cut_show_the_field(tmp_path, kind, source):
    grid = block(kind)
    if source != "pyvista":
        grid.save(tmp_path / source)
    scene = pc.Scene(grid) if source == "pyvista" else pc.load(tmp_path / source)
    assert source == "a.vtk" or scene.color_scales[0].label == "stress"
    scene = scene.colored_by("stress").translated((5, 0, 0))
    assert area(scene) == pytest.approx(6)
    assert np.linalg.det(scene.triangles).sum() / 6 == pytest.approx(1, abs=1e-5)
    for height in (0.4, 1 / 3):
        body, cap = cut(scene, pc.Plane((0, 0, height), (0, 0, 1))).capped.meshes
        assert area(cap) == pytest.approx(1, abs=1e-5)
        assert cap.color_scale == body.color_scale
        assert np.allclose(cap.scalars, (cap.vertices - (5, 0, 0)) @ SLOPE, atol=1e-4)
    cap = cut(scene.colored_by("height"), pc.Plane((0, 0, 0.9), (0, 0, 1))).capped.meshes[1]
    assert cap.face_scalars.min() > 2 / 3


def small():
    points = np.vstack([np.zeros(3), np.eye(3), [3, 3, 3]])
    cells = [("line", [[0, 1], [1, 4]]), ("triangle", [[0, 1, 2]]), ("tetra", [[0, 1, 2, 3]])]
    return meshio.Mesh(points, cells, {"t": points @ SLOPE})


def test_a_meshio_object_keeps_its_beams_and_drops_its_boundary():
    scene = pc.Scene(small())
    assert scene.face_count == 4
    assert scene.lines[0].scalars.tolist() == [1, 18]
    assert [scale.label for scale in scene.color_scales] == ["t"]


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("a.msh", {"file_format": "gmsh22", "binary": False}),
        ("a.vtk", {"binary": False}),
        ("a.vtu", {"binary": False}),
        ("a.inp", {}),
        ("a.bdf", {}),
    ],
)
def test_text_as_people_save_it_and_cut_short(tmp_path, name, options):
    path = tmp_path / name
    small().write(path, **options)
    data = re.sub(rb"np\.float64\((.*?)\)", rb"\1", path.read_bytes())  # As meshio's Gmsh writer spells them.
    path.write_bytes(data)
    clean = pc.load(path)
    assert clean.face_count == 4
    for variant in (data.replace(b"\n", b"\r\n"), b"\xef\xbb\xbf" + data, data + b"\n\n"):
        path.write_bytes(variant)
        assert np.array_equal(pc.load(path).triangles, clean.triangles)
    outcomes = set()
    for length in range(1, len(data), 13):
        path.write_bytes(data[:length])
        try:
            outcomes.add(type(pc.load(path)))
        except pc.ReadError as error:
            outcomes.add(type(error))
    assert pc.ReadError in outcomes


def test_a_file_reads_no_other_and_unpacks_within_bounds(tmp_path):
    (tmp_path / "a.inp").write_text("*Include, input=../b.inp\n")
    with pytest.raises(pc.ReadError, match="INCLUDE is not followed"):
        pc.load(tmp_path / "a.inp")
    meshio.Mesh(np.zeros((500_000, 3)), [("line", [[0, 1]])]).write(tmp_path / "a.vtu")
    with pytest.raises(pc.LimitError, match="unpacks to"):
        pc.load(tmp_path / "a.vtu")
    assert len(meshio.read(tmp_path / "a.vtu").points) == 500_000


def test_the_command_and_scene_files_choose_a_field(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    block().save("a.vtu")
    (tmp_path / "s.toml").write_text(
        '[[objects]]\nmodel = "a.vtu"\nscalars = "height"\ncmap = "gray"\nclim = [0, 2]\nlevels = 4\n'
    )
    flags = ["--scalars", "height", "--cmap", "gray", "--clim", "0", "2", "--levels", "4"]
    for words in (["a.vtu", "-o", "a.svg", *flags], ["s.toml", "-o", "s.svg"]):
        assert CliRunner().invoke(main, ["render", *words, "--style", "unlit"]).exit_code == 0
    assert (tmp_path / "a.svg").read_text() == (tmp_path / "s.svg").read_text()
    assert pc.load("s.toml").color_scales == (pc.ColorScale("gray", (0, 2), 4, label="height"),)
    failed = CliRunner().invoke(main, ["render", "a.vtu", "-o", "b.svg", "--scalars", "strain"])
    assert "'stress'" in failed.output


def test_a_scene_file_gives_values_and_an_opacity(tmp_path):
    (tmp_path / "s.toml").write_text(
        '[[objects]]\nshape = "mesh"\nvertices = [[0,0,0],[1,0,0],[0,1,0]]\nfaces = [[0,1,2]]\n'
        'scalars = [1, 2, 3]\ncmap = ["red", "blue"]\nmaterial = { opacity = 0.5, specular = 0.3 }\n'
    )
    (mesh,) = pc.load(tmp_path / "s.toml").meshes
    assert mesh.scalars.tolist() == [1, 2, 3]
    assert np.allclose(mesh.colors, (0.5, 0, 0.5, 0.5), atol=0.01)


def test_ply_properties_are_fields(tmp_path):
    (tmp_path / "a.ply").write_text(
        "ply\nformat ascii 1.0\nelement vertex 3\nproperty float x\nproperty float y\nproperty float z\n"
        "property float quality\nelement face 1\nproperty list uchar int vertex_indices\nproperty int zone\n"
        "end_header\n0 0 0 5\n1 0 0 6\n0 1 0 7\n3 0 1 2 9\n"
    )
    scene = pc.load(tmp_path / "a.ply")
    assert (scene.field_names, scene.color_scales) == (("quality", "zone"), ())
    assert scene.colored_by("quality").meshes[0].scalars.tolist() == [5, 6, 7]
    assert scene.colored_by("zone").meshes[0].face_scalars.tolist() == [9]


def edge_length(scene, planes):
    """Of the mesh edges on each mesh that a section leaves."""
    capped = cut(scene.with_edges(), planes).capped
    found = mesh_edges(capped, pc.Camera.fit(capped), pc.Pen(), False)
    return [np.linalg.norm(np.diff(own.ends, axis=1), axis=2).sum() for own in found]


@pytest.mark.parametrize("has_field", [True, False])
@pytest.mark.parametrize("source", ["a.vtu", "pyvista"])
def test_a_cut_shows_the_edges_of_the_cells(tmp_path, source, has_field):
    grid = block("hexahedron")
    if not has_field:
        grid.clear_data()
    grid.save(tmp_path / "a.vtu")
    scene = pc.Scene(grid) if source == "pyvista" else pc.load(tmp_path / source)
    for height in 0.5, 2 / 3:  # Through cells, and along their walls.
        assert edge_length(scene, pc.Plane((0, 0, height), (0, 0, 1)))[1] == pytest.approx(8, abs=1e-4)
    notch = pc.Plane((0.5, 0.5, 0), (1, 0, 0)), pc.Plane((0.5, 0.5, 0), (0, -1, 0))
    assert edge_length(scene, notch) == pytest.approx([31, 5, 5], abs=1e-4)
    picture = pc.render(
        scene.with_edges("red"), section="z=0.5", view="top", ortho=True, size=(90, 90), colorbar=False
    )
    x, y, _ = picture.project((1 / 3, 0.5, 0.5))
    assert np.ptp(picture.rgba[int(y), int(x) - 2 : int(x) + 3, 1]) > 20


def test_a_quadratic_cell_shows_only_its_own_edges(tmp_path):
    lengths = []
    for kind in "tetra", "tetra10":
        block(kind).save(tmp_path / "a.vtu")
        lengths.append(edge_length(pc.load(tmp_path / "a.vtu"), pc.Plane((0, 0, 0.5), (0, 0, 1))))
    assert lengths[1] == pytest.approx(lengths[0], rel=1e-4)


def of_kind(suffix):
    image = pv.ImageData(dimensions=(3, 3, 3), spacing=(0.5,) * 3)
    image["stress"] = image.points @ SLOPE
    return {
        "vti": lambda: image,
        "vts": image.cast_to_structured_grid,
        "vtr": image.cast_to_rectilinear_grid,
        "vtp": lambda: image.extract_surface(algorithm="dataset_surface"),
        "vtu": lambda: of_kind("vtp").triangulate().strip().cast_to_unstructured_grid(),
    }[suffix]()


@pytest.mark.parametrize("is_legacy", [False, True])
@pytest.mark.parametrize("suffix", ["vtp", "vti", "vts", "vtr", "vtu"])
def test_what_meshio_cannot_read_of_vtk(tmp_path, suffix, is_legacy, capfd):
    of_kind(suffix).save(path := tmp_path / f"a.{'vtk' if is_legacy else suffix}", binary=False)
    data = path.read_bytes()
    for variant in data, data.replace(b"\n", b"\r\n"), b"\xef\xbb\xbf" + data:
        path.write_bytes(variant)
        (mesh,) = pc.load(path).meshes
        assert (mesh.name, area(mesh)) == ("a", pytest.approx(6))
        assert mesh.scalars == pytest.approx(mesh.vertices @ SLOPE)
    path.write_bytes(data[: data.index(b"stress") + 50])
    with pytest.raises(pc.ReadError, match="cannot read it"):
        pc.load(path)
    assert capfd.readouterr() == ("", "")


def test_a_vtk_file_names_its_extra_and_may_not_claim_too_much(tmp_path, monkeypatch):
    (path := tmp_path / "a.vtk").write_text(
        "# vtk DataFile Version 3.0\nx\nASCII\nDATASET STRUCTURED_POINTS\nDIMENSIONS 9000 9000 9000\n"
    )
    with pytest.raises(pc.LimitError):
        pc.load(path)
    monkeypatch.setitem(sys.modules, "pyvista", None)
    with pytest.raises(pc.MissingExtraError, match=r"STRUCTURED_POINTS needs pyvista.*planecut\[pyvista\]"):
        pc.load(path)
