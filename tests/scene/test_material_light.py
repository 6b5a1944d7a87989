"""A material's ambient, diffuse and tinted highlights, in every method, against the formula."""

import numpy as np
import pytest

import planecut as pc

COLOR, SUN, TINT = np.array([0.9, 0.6, 0.3]), np.array([0.6, 0, 0.8]), np.array([0.2, 1, 0.5])


@pytest.mark.parametrize("method", ["exact", "zbuffer", "ray"])
@pytest.mark.parametrize(
    ("ambient", "diffuse", "specular", "saturates"),
    [(0, 1, 0, False), (0.2, 0.5, 0.4, False), (0.7, 0, 0, False), (0.8, 0.5, 0.1, True)],
)
def test_a_ball_is_lit_by_the_formula(method, ambient, diffuse, specular, saturates):
    material = pc.Material(
        ambient=ambient,
        diffuse=diffuse,
        specular=specular,
        shininess=8,
        specular_color=TINT,
        saturates=saturates,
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
    light = np.minimum(ambient + 0.8 * diffuse * cosines, 1 if saturates else np.inf)
    truth = COLOR * light + 0.8 * specular * TINT * aligned**8
    errors = np.abs(rgb[inside] - 255 * truth.clip(0, 1))
    assert errors.mean() < 1.5
    assert errors.max() < 7
