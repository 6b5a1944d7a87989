"""A material's ambient, diffuse and tinted highlights, in every method, against the formula."""

import numpy as np
import pytest

import planecut as pc

COLOR, SUN, TINT = np.array([0.9, 0.6, 0.3]), np.array([0.6, 0, 0.8]), np.array([0.2, 1, 0.5])


@pytest.mark.parametrize("method", ["exact", "zbuffer", "ray"])
@pytest.mark.parametrize(("ambient", "diffuse", "specular"), [(0, 1, 0), (0.2, 0.5, 0.4), (0.7, 0, 0)])
def test_a_ball_is_lit_by_the_formula(method, ambient, diffuse, specular):
    material = pc.Material(
        ambient=ambient, diffuse=diffuse, specular=specular, shininess=8, specular_color=TINT
    )
    ball = pc.exact_shapes.Sphere(colors=COLOR, material=material)
    scene = pc.Scene(ball, lights=pc.Light(direction=SUN, intensity=0.8))
    camera = pc.Camera((0, 0, 5), (0, 0, 0), (0, 1, 0), size=(120, 120), height=2)
    rgb = pc.render(scene, camera, method=method, shadows=False).rgba[..., :3]

    x, y = np.meshgrid(*[(np.arange(120) + 0.5) / 60 - 1] * 2)
    inside = np.hypot(x, y) < 0.85
    normals = np.column_stack([x[inside], -y[inside], np.sqrt(1 - x[inside] ** 2 - y[inside] ** 2)])
    cosines = np.maximum(normals @ SUN, 0)[:, None]
    aligned = np.maximum(2 * cosines * normals[:, 2:] - SUN[2], 0)
    truth = COLOR * (ambient + 0.8 * diffuse * cosines) + 0.8 * specular * TINT * aligned**8
    errors = np.abs(rgb[inside] - 255 * truth.clip(0, 1))
    assert errors.mean() < 1.5
    assert errors.max() < 7


@pytest.mark.parametrize("method", ["exact", "zbuffer", "ray"])
@pytest.mark.parametrize(("saturates", "gain"), [(False, 1.4), (True, 1)])
def test_a_material_that_saturates_is_no_brighter_than_its_colour(method, saturates, gain):
    material = pc.Material(ambient=0.6, saturates=saturates)
    corners = [(-1, -1, 0), (1, -1, 0), (0, 1, 0)]
    normals = SUN + np.outer((1, 0, -1), (0, 0.02, 0))
    face = pc.Mesh(corners, [(0, 1, 2)], COLOR / 2, normals=normals, material=material)
    scene = pc.Scene(face, lights=pc.Light(direction=SUN, intensity=0.8))
    camera = pc.Camera((0, 0, 5), (0, 0, 0), (0, 1, 0), size=(40, 40), height=2)
    rgb = pc.render(scene, camera, method=method, shadows=False).rgba[20, 20, :3]
    np.testing.assert_allclose(rgb, 255 * gain * COLOR / 2, atol=1.5)


@pytest.mark.parametrize("shading", [None, "flat"])
@pytest.mark.parametrize("method", ["exact", "zbuffer", "ray"])
def test_a_spotlight_fades_and_ends_at_its_cone(method, shading):
    spot = pc.Light((0, 0, 1), intensity=1.5, aim=(0, 0, -1), cone=35, focus=3, attenuation=(0.5, 0.25, 1))
    floor = pc.exact_shapes.Plane(4, colors="white", material=pc.Material(ambient=0))
    camera = pc.Camera((0, 0, 5), (0, 0, 0), (0, 1, 0), size=(120, 120), height=2)
    grey = pc.render(pc.Scene(floor, lights=spot), camera, method=method, shading=shading).rgba[..., 0]

    radii = np.hypot(*np.meshgrid(*[(np.arange(120) + 0.5) / 60 - 1] * 2))
    distances, rim = np.hypot(radii, 1), np.tan(np.radians(35))
    truth = (radii < rim) * 1.5 / distances**4 / (0.5 + 0.25 * distances + distances**2)
    assert np.abs(grey - 255 * truth)[abs(radii - rim) > 0.04].max() < 4


@pytest.mark.parametrize(
    "wrong", [{"direction": (0, 0, 1), "aim": (1, 0, 0)}, {"position": (0, 0, 1), "attenuation": (0, 0, 0)}]
)
def test_a_light_that_cannot_be_is_refused(wrong):
    with pytest.raises(pc.InputError, match="attenuation"):
        pc.Light(**wrong)
