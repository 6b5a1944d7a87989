"""STEP, IGES and BREP files, read by Open CASCADE into named and coloured parts."""

from collections.abc import Iterator
from itertools import product
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import OCP
from OCP.BinTools import BinTools
from OCP.BRep import BRep_Builder
from OCP.BRepBuilderAPI import BRepBuilderAPI_Sewing
from OCP.BRepTools import BRepTools
from OCP.IFSelect import IFSelect_RetDone
from OCP.IGESCAFControl import IGESCAFControl_Reader
from OCP.Quantity import Quantity_TOC_sRGB
from OCP.STEPCAFControl import STEPCAFControl_Reader
from OCP.STEPConstruct import STEPConstruct_ExternRefs
from OCP.TCollection import TCollection_ExtendedString
from OCP.TDataStd import TDataStd_Name
from OCP.TDocStd import TDocStd_Document
from OCP.TopLoc import TopLoc_Location
from OCP.TopoDS import TopoDS_Shape
from OCP.XCAFDoc import XCAFDoc_DocumentTool, XCAFDoc_ShapeTool
from OCP.XCAFPrs import XCAFPrs, XCAFPrs_DocumentExplorer, XCAFPrs_DocumentExplorerFlags_OnlyLeafNodes

from planecut.base.arrays import Floats
from planecut.base.colors import Color
from planecut.base.files import warn
from planecut.errors import ReadError
from planecut.scene.cad.meshing import copy_of, meshes_of
from planecut.scene.cad.subshapes import Shape, box_of, matrix_of, size_of, subshapes
from planecut.scene.mesh import Mesh

_DAMAGED = "it holds no surfaces, or is damaged"
_GAP = 1e-5  # Of a part's size: loose faces this close are sewn together.


class Instance(NamedTuple):
    name: str | None
    matrix: Floats
    meshes: list[Mesh]
    """The instances of one part share them."""


class _Leaf(NamedTuple):
    part: tuple[str, Color | None]
    """What instances with the same meshes have in common."""
    label: Any
    name: str | None
    matrix: Floats
    location: Any


def instances_in(files: list[str], most: int) -> list[Instance]:
    """Of the first file, in millimetres; no more than `most`. It may refer only to the other files."""
    if files[0].endswith(".brep"):
        return [Instance(None, np.eye(4), meshes_of(_brep(files[0]), None))]
    document = TDocStd_Document(TCollection_ExtendedString("XCAF"))
    XCAFDoc_DocumentTool.SetLengthUnit_s(document, 0.001)
    is_iges = files[0].endswith(".iges")
    reader = _opened(IGESCAFControl_Reader(), files[0]) if is_iges else [_step(f, files) for f in files][0]  # noqa: RUF015
    if not reader.Transfer(document):
        raise ReadError(_DAMAGED)
    leaves = [leaf for leaf, _ in zip(_leaves_of(document), range(most), strict=False)]
    labels = {leaf.part: leaf for leaf in leaves}
    shapes = {part: XCAFDoc_ShapeTool.GetShape_s(leaf.label) for part, leaf in labels.items()}
    boxes = {
        part: np.array(list(product(*box_of(subshapes(shape, "FACE")).T))).reshape(-1, 3)
        for part, shape in shapes.items()
    }
    corners = [boxes[leaf.part] @ leaf.matrix[:3, :3].T + leaf.matrix[:3, 3] for leaf in leaves]
    whole = size_of(np.concatenate([np.empty((0, 3)), *corners]))
    for part, leaf in labels.items():
        if not any(True for _ in subshapes(shapes[part], "VERTEX")):
            warn(f"the part {leaf.name!r} is empty, or is kept in a file that is not STEP")
    if is_iges:
        return _sewn(leaves, shapes, whole)
    meshes = {
        part: meshes_of(shapes[part], leaf.name, whole, _paints(leaf, shapes[part]))
        for part, leaf in labels.items()
    }
    return [Instance(leaf.name, leaf.matrix, meshes[leaf.part]) for leaf in leaves]


def _opened(reader: Any, file: str) -> Any:
    if reader.ReadFile(file) != IFSelect_RetDone:
        raise ReadError(_DAMAGED)
    return reader


def _step(file: str, allowed: list[str]) -> Any:
    """A reader of the file. It is asked what else it would open, in case it finds names where we do not."""
    reader = _opened(STEPCAFControl_Reader(), file)
    references = STEPConstruct_ExternRefs(reader.Reader().WS())
    references.LoadExternRefs()
    for number in range(references.NbExternRefs()):
        if (name := references.FileName(number + 1)) and name not in allowed:
            raise ReadError(f"it refers to {name!r} in a way that is not read; export it as one file")
    return reader


def _brep(file: str) -> Shape:
    shape = TopoDS_Shape()
    with Path(file).open("rb") as opened:
        is_binary = b"Open CASCADE Topology" in opened.read(64)
    is_read = BinTools.Read_s(shape, file) if is_binary else BRepTools.Read_s(shape, file, BRep_Builder())
    if not is_read or shape.IsNull():
        raise ReadError(_DAMAGED)
    return copy_of(shape)


def _leaves_of(document: Any) -> Iterator[_Leaf]:
    explorer = XCAFPrs_DocumentExplorer(document, XCAFPrs_DocumentExplorerFlags_OnlyLeafNodes)
    while explorer.More():
        node = explorer.Current()
        above = [explorer.Current(depth).RefLabel for depth in reversed(range(explorer.CurrentDepth()))]
        name = next(filter(None, map(_name_of, [node.RefLabel, node.Label, *above])), None)
        location = TopLoc_Location().Multiplied(node.Location)
        entry = OCP.TCollection.TCollection_AsciiString()
        OCP.TDF.TDF_Tool.Entry_s(node.RefLabel, entry)
        label = OCP.TDF.TDF_Label()  # The node's own is overwritten at the next step.
        OCP.TDF.TDF_Tool.Label_s(document.GetData(), entry, label)
        yield _Leaf((entry.ToCString(), _color_of(node.Style)), label, name, matrix_of(location), location)
        explorer.Next()


def _name_of(label: Any) -> str | None:
    """Open CASCADE makes up names for what has none."""
    attribute = TDataStd_Name()
    if not label.IsAttribute(TDataStd_Name.GetID_s()):
        return None
    label.FindAttribute(TDataStd_Name.GetID_s(), attribute)
    name: str = attribute.Get().ToExtString().strip()
    is_made_up = name in ("COMPOUND", "SOLID", "SHELL", "FACE", "ASSEMBLY")
    return None if is_made_up or name.startswith(("=>", "Open CASCADE STEP translator")) else name


def _color_of(style: Any) -> Color | None:
    if not style.IsSetColorSurf():
        return None
    return (*style.GetColorSurf().Values(Quantity_TOC_sRGB), style.GetColorSurfRGBA().Alpha())


def _paints(leaf: _Leaf, shape: Shape) -> list[tuple[Shape, Color]]:
    """The colour of a face wins over that of its solid, and both over that of the instance."""
    if hasattr(OCP.XCAFPrs, "XCAFPrs_IndexedDataMapOfShapeStyle"):  # Before version 8.
        styles = OCP.XCAFPrs.XCAFPrs_IndexedDataMapOfShapeStyle()
    else:
        styles = OCP.collections.IndexedDataMap_TopoDS_Shape_XCAFPrs_Style_TopTools_ShapeMapHasher()
    XCAFPrs.CollectStyleSettings_s(leaf.label, TopLoc_Location(), styles)
    own = [(styles.FindKey(i + 1), _color_of(styles.FindFromIndex(i + 1))) for i in range(styles.Extent())]
    own.sort(key=lambda paint: paint[0].ShapeType().value)
    return [(some, color) for some, color in [(shape, leaf.part[1]), *own] if color is not None]


def _sewn(leaves: list[_Leaf], shapes: dict[Any, Shape], whole: float) -> list[Instance]:
    """IGES mostly holds loose faces, each of which would get points of its own along an edge."""
    sewing, instances, paints = BRepBuilderAPI_Sewing(_GAP * whole), [], []
    for leaf in leaves:
        shape = shapes[leaf.part]
        own = _paints(leaf, shape)
        if any(True for _ in subshapes(shape, "SOLID")):
            instances.append(Instance(leaf.name, leaf.matrix, meshes_of(shape, leaf.name, whole, own)))
            continue
        for face in subshapes(shape, "FACE"):
            sewing.Add(face.Moved(leaf.location))
        paints += [
            (face.Moved(leaf.location), color) for some, color in own for face in subshapes(some, "FACE")
        ]
    sewing.Perform()
    if not (sewn := sewing.SewedShape()).IsNull():
        paints = [(sewing.Modified(face), color) for face, color in paints]
        instances.append(Instance(None, np.eye(4), meshes_of(sewn, None, whole, paints)))
    return instances
