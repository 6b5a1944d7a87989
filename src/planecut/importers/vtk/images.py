"""A `vtkImageSlice` as a textured quad."""

import numpy as np

from planecut.base.arrays import Floats
from planecut.base.colors import to_bytes
from planecut.importers.vtk.arrays import (
    Vtk,
    input_of,
    matrix_of,
    numbers_of,
)
from planecut.importers.vtk.colors import built, texels_through
from planecut.importers.vtk.materials import as_rgba
from planecut.importers.vtk.renderer_view import RendererView
from planecut.scene.materials import Material
from planecut.scene.mesh import Mesh
from planecut.scene.objects import Geometry
from planecut.scene.textures import Texture
from planecut.scene.transforms import transformed_points


def image_slice(actor: Vtk, matrix: Floats, view: RendererView) -> list[Geometry]:
    mapper, style = actor.GetMapper(), actor.GetProperty()
    if mapper is None or (image := input_of(mapper)) is None:
        return []
    if not mapper.IsA("vtkImageSliceMapper"):
        view.omissions.leave_out(f"a {mapper.GetClassName()}")
        return []
    first, last = np.reshape(image.GetExtent(), (3, 2)).T
    low, high = np.reshape(mapper.GetCroppingRegion(), (3, 2)).T if mapper.GetCropping() else (first, last)
    low, high, normal = np.maximum(low, first), np.minimum(high, last), mapper.GetOrientation()
    low[normal] = high[normal] = np.clip(mapper.GetSliceNumber(), first[normal], last[normal])
    array = image.GetPointData().GetScalars()
    least, window = style.GetColorLevel() - style.GetColorWindow() / 2, style.GetColorWindow()
    if style.GetLookupTable() is None:
        texels = as_rgba(to_bytes(((numbers_of(array) - least) / (window or 1)).clip(0, 1)))
    else:
        table = built(style.GetLookupTable())
        if not style.GetUseLookupTableScalarRange():
            table.SetRange(least, least + window)
        texels = texels_through(table, array)
    region = tuple(slice(a, b + 1) for a, b in zip(low - first, high - first, strict=True))
    texels = texels.reshape(*(last - first + 1)[::-1], 4)[region[::-1]].squeeze(2 - normal)
    border, across = mapper.GetBorder() / 2, np.delete(np.arange(3), normal)
    square, positions = np.array([(0, 0), (1, 0), (1, 1), (0, 1)]), np.tile(low, (4, 1)).astype(float)
    positions[:, across] += square * (high - low + 2 * border)[across] - border
    whole = matrix @ matrix_of(image.GetIndexToPhysicalMatrix())
    view.interpolations.append(style.GetInterpolationType() > 0)
    material = Material(Texture(texels[::-1].copy(), "clamp"), emission=1)
    uv = (positions - low + 0.5)[:, across] / (high - low + 1)[across]
    corners = transformed_points(positions, whole)
    return [Mesh(corners, [[0, 1, 2, 3]], (1, 1, 1, style.GetOpacity()), uv=uv, material=material)]
