import sys

import numpy as np
import pytest

import planecut as pc
from planecut.vector.edges.features import features_of

pytest.importorskip("OCP")
import cad_parts as cad
from OCP import gp
from OCP.STEPCAFControl import STEPCAFControl_Writer
from OCP.STEPControl import STEPControl_AsIs
from OCP.TCollection import TCollection_ExtendedString
from OCP.TDataStd import TDataStd_Name
from OCP.TDocStd import TDocStd_Document
from OCP.TopLoc import TopLoc_Location
from OCP.XCAFDoc import XCAFDoc_DocumentTool


@pytest.fixture
def assembly(tmp_path):
    """model/top.stp, with plate.stp and two of pin.stp beside it."""
    document = TDocStd_Document(TCollection_ExtendedString("XCAF"))
    tool = XCAFDoc_DocumentTool.ShapeTool_s(document.Main())
    top = tool.NewShape()
    for name, shape, places in (("plate", cad.box(40, 20, 5), [0]), ("pin", cad.cylinder(2, 9), [10, 30])):
        label = tool.AddShape(shape, False)
        TDataStd_Name.Set_s(label, TCollection_ExtendedString(name))
        for x in places:
            move = gp.gp_Trsf()
            move.SetTranslation(gp.gp_Vec(x, x and 10, 0))
            tool.AddComponent(top, label, TopLoc_Location(move))
    tool.UpdateAssemblies()
    (tmp_path / "model").mkdir()
    writer, path = STEPCAFControl_Writer(), tmp_path / "model" / "top.stp"
    writer.Transfer(document, STEPControl_AsIs, "")
    writer.Write(str(path))
    return path


def moved_out(assembly, reference):
    outside = (assembly.parent / "pin.stp").rename(assembly.parents[1] / "pin.stp")
    assembly.write_text(assembly.read_text().replace("'pin.stp'", reference.replace("@", str(outside))))
    return outside


def test_an_assembly_in_several_files_is_read_and_never_overwritten(assembly):
    outside = moved_out(assembly, r"'..\\PIN.stp'")
    scene = pc.load(assembly, root=outside.parent)
    assert scene.part_names == ("plate", "pin", "pin (2)")
    assert scene.bounds.tolist() == [[0, 0, 0], [40, 20, 9]]
    assert {path.name for path in scene.sources} == {"top.stp", "plate.stp", "pin.stp"}
    (link := outside.with_name("out.svg")).symlink_to(outside)
    with pytest.raises(pc.WriteError):
        pc.render(scene).save(link)


@pytest.mark.parametrize(
    "reference",
    ["'../pin.stp'", "'@'", "/* it's */ '../pi\nn.stp'", r"'\X2\002E002E\X0\/pin.stp'", "'link.stp'"],
)
def test_an_assembly_reads_only_within_its_folder(assembly, reference):
    (assembly.parent / "link.stp").symlink_to(moved_out(assembly, reference))
    with pytest.raises(pc.ReadError, match="outside the model's folder"):
        pc.load(assembly)


def test_missing_and_circular_parts_are_errors(assembly):
    part = assembly.with_name("pin.stp")
    part.write_text(assembly.read_text().replace("'pin.stp'", "'top.stp'"))
    with pytest.raises(pc.ReadError, match="contains itself"):
        pc.load(assembly)
    part.unlink()
    with pytest.raises(pc.ReadError, match=r"'pin\.stp' was not found"):
        pc.load(assembly)


def test_a_part_of_another_suffix_is_not_left_out_in_silence(assembly, caplog):
    outside = moved_out(assembly, "'@.dat'")
    outside.rename(f"{outside}.dat")
    assert pc.load(assembly).part_names == ("plate",)
    assert "'pin' is empty" in caplog.text


@pytest.mark.parametrize(("name", "has_ocp"), [("a.igs", True), ("a.brep", True), ("a.step", False)])
def test_each_format_gives_the_true_solid(tmp_path, monkeypatch, name, has_ocp):
    shape, sizes, holes = cad.generated(4)
    cad.save(shape, path := tmp_path / name)
    path.write_bytes(b"\xef\xbb\xbf" + path.read_bytes().replace(b"\n", b"\r\n") + b"\r\n")
    if not has_ocp:
        monkeypatch.setitem(sys.modules, "OCP", None)
    scene = pc.load(path)
    features = features_of(scene)
    assert scene.unit == (None if name == "a.brep" else "mm")
    assert np.ptp(features.bounds(), axis=0) == pytest.approx(sizes, abs=1e-4)
    found = [2 * cylinder.radius for cylinder in features.cylinders if cylinder.is_hole]
    assert sorted(found) == pytest.approx(sorted(hole[2] for hole in holes), abs=1e-4)
    assert {"tangent", "silhouette", "crease"} == set(pc.edges(scene).segments.kinds)


@pytest.mark.parametrize("name", ["a.igs", "a.brep"])
def test_other_content_is_refused(read, name):
    with pytest.raises(pc.ReadError, match="line 1: not a"):
        read(name, "solid cube\n")


def test_objects_of_cad_libraries_keep_labels_colours_and_places():
    """These have the members of build123d's shapes that are read."""
    kind = type(
        "Compound", (), {"__module__": "build123d.topology", "children": (), "label": "", "color": None}
    )
    pin, group, move = kind(), kind(), gp.gp_Trsf()
    move.SetTranslation(gp.gp_Vec(0, 0, 10))
    pin.wrapped, pin.label = cad.box(1, 2, 3), "pin"
    group.wrapped, group.children, group.color = (
        pin.wrapped.Moved(TopLoc_Location(move)),
        (pin, pin),
        (1, 0, 0, 1),
    )
    scene = pc.Scene(group)
    assert (scene.part_names, scene.unit) == (("pin", "pin (2)"), "mm")
    assert scene.bounds.tolist() == [[0, 0, 10], [1, 2, 13]]
    assert (scene.face_colors == (1, 0, 0, 1)).all()


@pytest.mark.parametrize("name", ["conical-surface.step", "extruder-body.stp"])
def test_a_face_that_does_not_mesh_is_mended(shared, caplog, name):
    assert pc.load(shared / "models" / name).topology.closure
    assert not caplog.text


def test_faces_that_disagree_about_a_corner_leave_no_hole(shared):
    closure = pc.load(shared / "models" / "Rotation_Pitch_08i.step").topology.closure
    assert (closure.boundary_edges, closure.balanced) == (0, True)


def test_the_copies_of_a_solid_are_meshed_once():
    from planecut.scene.cad.subshapes import compound_of

    pin, turn = cad.cylinder(2, 9), gp.gp_Trsf()
    turn.SetRotation(gp.gp_Ax1(gp.gp_Pnt(0, 10, 0), gp.gp_Dir(1, 0, 0)), np.pi)
    scene = pc.Scene(compound_of([pin, pin.Moved(TopLoc_Location(turn))]))
    assert scene.meshes[0].brep.body is scene.meshes[1].brep.body
    assert features_of(scene).bounds() == pytest.approx(np.array([(-2, -2, -9), (2, 22, 9)]))


def test_a_cone_whose_seam_leans_by_a_rounding_error_meshes_at_once(shared):
    from OCP.STEPControl import STEPControl_Reader

    from planecut.scene.cad.patches import patches_of, triangulate
    from planecut.scene.cad.subshapes import as_face, subshapes

    reader = STEPControl_Reader()
    reader.ReadFile(str(shared / "models" / "conical-surface.step"))
    reader.TransferRoots()
    triangulate(shape := reader.OneShape(), 0.008)
    assert all(patches_of([*map(as_face, subshapes(shape, "FACE"))]))
