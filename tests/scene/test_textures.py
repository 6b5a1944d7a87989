import io

import numpy as np
import pytest
from PIL import Image

import planecut as pc
from planecut.scene import face_colors
from planecut.scene.materials import Material
from planecut.scene.textures import Texture

SQUARE = np.array([[0, 0, 0], [1, 0, 0], [1, 1, 0], [0, 1, 0.0]])
PADDING = {"repeat": "wrap", "clamp": "edge", "mirror": "symmetric"}


def square(material, colors=None, uv=SQUARE[:, :2]):
    return pc.Mesh(SQUARE, [[0, 1, 2, 3]], colors, uv=uv, material=material)


@pytest.mark.parametrize("wrap", [("repeat", "clamp"), ("clamp", "mirror"), ("mirror", "repeat")])
def test_means_match_the_exact_overlap_with_each_texel(wrap):
    shapely = pytest.importorskip("shapely")
    generator = np.random.default_rng(0)
    pixels = generator.integers(0, 256, (5, 7, 4), np.uint8)
    tiled = (
        np.pad(
            np.pad(pixels, ((0, 0), (14, 14), (0, 0)), PADDING[wrap[0]]),
            ((10, 10), (0, 0), (0, 0)),
            PADDING[wrap[1]],
        )
        / 255
    )
    row, column = np.indices(tiled.shape[:2])
    u, v = column / 7 - 2, 3 - row / 5
    texture = Texture(pixels, wrap)
    assert np.array_equal(texture.sample(np.stack([u + 0.01, v - 0.01], axis=-1)), tiled)

    tiled[..., :3] *= tiled[..., 3:]
    triangles = (
        generator.uniform(-0.5, 1.5, (12, 1, 2))
        + generator.uniform(-1, 1, (12, 3, 2)) * np.geomspace(0.05, 1.4, 12)[:, None, None]
    )
    texels = shapely.box(u, v - 1 / 5, u + 1 / 7, v)
    for triangle, mean in zip(triangles, face_colors.means_under(texture, triangles), strict=True):
        weights = shapely.area(shapely.intersection(texels, shapely.Polygon(triangle)))
        assert np.allclose(mean, np.tensordot(weights, tiled, 2) / weights.sum(), atol=2 / 255)


def test_a_polygon_weighs_its_triangles_by_area():
    points = np.array([[0, 0, 0], [1, 0, 0], [1, 1, 0], [0, 0.5, 0]])
    mesh = pc.Mesh(points, [[0, 1, 2, 3]], uv=points[:, :2], material=Material([[1.0], [0.0]]))
    assert np.allclose(mesh.colors, [1 / 3, 1 / 3, 1 / 3, 1], atol=0.003)


@pytest.mark.parametrize("stripes", [[[0.0, 1.0]], [[0.0], [1.0]]])
def test_a_million_stripes_are_grey(stripes):
    assert np.allclose(square(Material(stripes), uv=SQUARE[:, :2] * 2**20).colors[0, :3], 0.5, atol=0.01)


@pytest.mark.parametrize("corner", [(0.75, 0.25), (1e50, 1e50), (-1e18, 3e17)])
def test_uv_without_area_takes_its_texel(corner):
    image = [[0.2, 0.2], [0.2, 0.6]] if corner[0] == 0.75 else [[0.6]]
    assert np.allclose(square(Material(image), uv=[corner] * 4).colors, [0.6, 0.6, 0.6, 1])


@pytest.mark.parametrize(
    ("mode", "rgba"),
    [("opaque", (0.25, 0, 0.5, 1)), ("blend", (0.4, 0, 0.2, 0.4)), ("mask", (0.5, 0, 0, 0.5))],
)
def test_alpha_modes_and_tint(mode, rgba):
    mesh = square(Material([[[1, 0, 0, 0.8], [0, 0, 1, 0.2]]], alpha_mode=mode), (0.5, 1, 1, 0.8))
    assert np.allclose(mesh.colors, rgba, atol=0.003)
    assert mesh.base_colors.tolist() == [[0.5, 1, 1, 0.8]]


def test_an_opaque_texture_is_exactly_opaque():
    generator = np.random.default_rng(1)
    points, uv = (
        generator.random((300, 3)),
        generator.random((300, 2)) * np.geomspace(1e-9, 1e4, 300)[:, None] + 900,
    )
    mesh = pc.Mesh(
        points, np.arange(300).reshape(-1, 3), uv=uv, material=Material(generator.random((9, 2000, 3)))
    )
    assert (mesh.colors[:, 3] == 1).all()


def test_images_are_decoded_when_needed(tmp_path):
    mesh = square(Material(tmp_path / "late.png")).translated((1, 0, 0))
    with pytest.raises(pc.ReadError, match=r"late\.png: no such"):
        _ = mesh.colors
    Image.fromarray(np.full((2, 2), 0x3333, np.uint16)).save(tmp_path / "late.png")
    assert np.allclose(mesh.colors, [0.2, 0.2, 0.2, 1])


def test_images_in_memory():
    image = Image.effect_noise((64, 64), 50)
    image.save(buffer := io.BytesIO(), "PNG")
    assert np.array_equal(Texture(buffer.getvalue()).pixels, Texture(image).pixels)
    with pytest.raises(pc.ReadError, match="cannot be decoded"):
        _ = Texture(buffer.getvalue()[:500]).pixels


@pytest.mark.parametrize(
    "make",
    [
        lambda: Material(alpha_mode="add"),
        lambda: Material(specular=2),
        lambda: Material(shininess=np.inf),
        lambda: Material(reflectivity=np.nan),
        lambda: Material(refractive_index=0),
        lambda: Material(alpha_cutoff="half"),
        lambda: Material([[2.0]]),
        lambda: Material(np.zeros((2, 2, 5))),
        lambda: Texture([[0.0]], "tile"),
    ],
)
def test_bad_materials(make):
    with pytest.raises(pc.InputError):
        make()


def test_many_textured_meshes_share_one_budget(monkeypatch):
    spans, integrate = [], face_colors._integrated
    monkeypatch.setattr(
        face_colors, "_integrated", lambda *args: spans.append(args[3].sum()) or integrate(*args)
    )
    greys = np.linspace(0.1, 0.9, 300)
    tiles = [square(Material([[grey - 0.1, grey + 0.1]]), uv=SQUARE[:, :2] * 5000) for grey in greys]
    assert np.allclose(pc.Scene(tiles).face_colors[:, 0], greys, atol=0.01)
    assert sum(spans) < 600_000
