import numpy as np
import pytest

import planecut as pc
from planecut.scene.attributes import Attribute
from planecut.scene.interpolation import interpolated, locate
from planecut.scene.section import cut

STRIPES = np.tile([0.0, 1, 1, 0.5], (4, 1))


def field(points, width):
    """Linear in space, so that interpolation must give it exactly."""
    return 0.5 + points @ np.arange(-5, 7).reshape(3, 4)[:, :width] / 60


def painted(shape, **more):
    points = shape.vertices
    return pc.Mesh(
        points,
        shape.corners,
        offsets=shape.offsets,
        vertex_colors=field(points, 4),
        uv=field(points, 2)[shape.corners],
        normals=points[shape.corners],
        **more,
    )


@pytest.mark.parametrize("seed", range(5))
def test_a_section_keeps_every_attribute(seed):
    material = pc.Material(STRIPES, specular=0.4)
    ball = painted(pc.shapes.sphere(segments=16), material=material)
    scene = pc.Scene([pc.shapes.box(), ball, painted(pc.shapes.torus(segments=8, tube_segments=5))])
    section = cut(scene, pc.Plane((0.1, 0, 0), np.random.default_rng(seed).normal(size=3)))
    box, piece, ring = section.body.meshes
    assert box.uv is None
    assert box.normals is None
    assert piece.material is material
    for mesh in (piece, ring):
        points = mesh.vertices[mesh.corners]
        assert np.abs(mesh.uv - field(points, 2)).max() < 1e-12
        assert np.abs(mesh.corner_colors - field(points, 4)).max() < 1e-12
    assert np.allclose(piece.normals, piece.vertices / np.linalg.norm(piece.vertices, axis=1, keepdims=True))
    assert (section.body.face_colors == scene.face_colors[section.faces]).all()
    assert (section.body.face_precision == scene.face_precision[section.faces]).all()


def test_a_cut_exact_shape_is_a_plain_mesh_and_lines_keep_their_pen():
    scene = pc.Scene([pc.exact_shapes.Sphere(), pc.Lines([(-2, 0, 0), (2, 0, 0)], "red")])
    ball, line = cut(scene, pc.Plane((0.5, 0, 0), (1, 0, 0))).body.objects
    assert type(ball) is pc.Mesh
    assert line.vertices[:, 0].tolist() == [-2, 0.5]
    assert not line.has_width


def test_a_new_attribute_needs_only_its_name(monkeypatch):
    monkeypatch.setitem(pc.Mesh.ATTRIBUTES, "heat", Attribute("vertex"))
    monkeypatch.setitem(pc.Mesh.ATTRIBUTES, "tag", Attribute("element"))
    monkeypatch.setitem(pc.Lines.ATTRIBUTES, "heat", Attribute("vertex"))
    for name in ("heat", "tag"):
        monkeypatch.setattr(pc.Mesh, name, None, raising=False)
    box, line = pc.shapes.box(2), pc.Lines([(-1, 0, 0), (1, 0, 0)])
    box.heat, box.tag, line.heat = box.vertices[:, 0], np.arange(6) * 10, line.vertices[:, 0]
    section = cut(pc.Scene([box, line]).scaled((-1, 1, 1)), pc.Plane((0.3, 0, 0), (1, 0, 0)))
    for item in section.body.objects:
        assert np.allclose(item.heat, -item.vertices[:, 0])
    assert (section.body.meshes[0].tag == section.faces * 10).all()


def attribute_at(scene, name, faces, points, absent):
    triangles, weights = locate(scene, faces, points)
    return interpolated(scene.corner_values(name, absent)[scene.triangle_corners[triangles]], weights)


def test_a_point_on_a_face_has_the_interpolated_attributes():
    rng = np.random.default_rng(0)
    concave = pc.shapes.extrude([(0, 0), (2, 0), (2, 1), (1, 1), (1, 2), (0, 2)])
    warped = pc.shapes.height_field(range(3), range(3), rng.random((3, 3)))
    scene = pc.Scene([painted(concave), painted(warped)])
    triangles = np.arange(len(scene.triangles)).repeat(8)
    weights = rng.dirichlet([1, 1, 1], len(triangles))
    weights[::8] = 1, 0, 0
    points, faces = (
        np.einsum("nk,nki->ni", weights, scene.triangles[triangles]),
        scene.triangle_faces[triangles],
    )
    for name, width in (("uv", 2), ("vertex_colors", 4)):
        found = attribute_at(scene, name, faces, points, np.zeros(width))
        assert np.abs(found - field(points, width)).max() < 1e-12


def test_a_visible_piece_goes_back_to_its_surface():
    quad = pc.Mesh(
        [(0, 0, 0), (1, 0, 0), (1, 1, 0), (0, 1, 0)], [range(4)], uv=[(0, 0), (1, 0), (1, 1), (0, 1)]
    )
    scene, camera = pc.Scene(quad), pc.Camera((0.5, -0.5, 0.3), (0.5, 0.5, 0), fov=90)
    origins, ways = camera.rays(camera.project([(0.25, 0.75, 0)])[:, :2])
    points = origins - ways * origins[:, 2:] / ways[:, 2:]
    assert np.allclose(attribute_at(scene, "uv", np.array([0]), points, np.zeros(2)), (0.25, 0.75))
