import os

import numpy as np
import pytest
from readers.samples import RED_OVER_BLUE, SQUARE, TRIANGLES, VERTICES, Gltf, area

import planecut as pc
from planecut.readers import load

QUARTER_TURN = [0, 0, 0.5**0.5, 0.5**0.5]


@pytest.fixture
def scene_of(read):
    return lambda model: read("a.glb", model.binary())


@pytest.mark.parametrize(("mode", "indices"), [(4, [0, 1, 2, 0, 2, 3]), (5, [0, 1, 3, 2]), (6, None)])
def test_triangles_strips_and_fans(scene_of, mode, indices):
    scene = scene_of(Gltf().mesh(SQUARE, indices, mode=mode))
    assert area(scene) == 1
    assert scene.face_normals.tolist() == [[0, 0, 1]] * 2


@pytest.mark.parametrize(
    ("mode", "runs"), [(1, [[0, 1], [2, 3]]), (2, [[0, 1, 2, 3, 0]]), (3, [[0, 1, 2, 3]])]
)
def test_lines(scene_of, mode, runs):
    (lines,) = scene_of(Gltf().mesh(SQUARE, None, mode=mode)).objects
    assert np.array_equal(lines.polylines, np.array(SQUARE)[runs])


def test_points_with_colours_in_bytes(scene_of):
    model = Gltf()
    colors = model.array([[255, 0, 55, 0]] * 4, "u1", normalized=True)
    (points,) = scene_of(model.mesh(SQUARE, None, {"COLOR_0": colors}, mode=0)).objects
    assert np.allclose(points.colors, [1, 0, 0.5, 1], atol=0.003)


def test_instances_under_nested_transforms(scene_of):
    model = Gltf().mesh()
    mirror = np.diag([-1, 1, 1, 1.0])
    mirror[2, 3] = 5
    model.json["nodes"] = [
        {"children": [1, 2], "translation": [10, 0, 0], "rotation": QUARTER_TURN},
        {"mesh": 0, "name": "wheel", "scale": [2, 1, 1]},
        {"mesh": 0, "name": "wheel", "matrix": mirror.T.ravel().tolist()},
        {"mesh": 0, "name": "in another scene"},
    ]
    model.json["scenes"] = [{"nodes": [0]}, {"nodes": [3]}]
    scene = scene_of(model)
    assert scene.part_names == ("wheel", "wheel (2)")
    assert np.allclose(scene.meshes[0].vertices, [[10 - y, 2 * x, z] for x, y, z in VERTICES])
    assert np.allclose(scene.meshes[1].vertices, [[10 - y, -x, z + 5] for x, y, z in VERTICES])


def test_instancing_extension(scene_of):
    model = Gltf().mesh()
    attributes = {"TRANSLATION": model.array([[0, 0, 0], [4, 0, 0]])}
    model.json["nodes"][0]["extensions"] = {"EXT_mesh_gpu_instancing": {"attributes": attributes}}
    assert np.array_equal(scene_of(model).triangles, [*TRIANGLES, *np.add(TRIANGLES, [4, 0, 0])])


def test_interleaved_and_sparse_accessors(scene_of):
    model = Gltf().mesh()
    padded = np.column_stack([VERTICES, np.full(4, 9)]).astype("<f4")
    padded[1, 0] = 77
    model.json["accessors"][0]["bufferView"] = model.view(padded.tobytes(), byteStride=16)
    model.json["accessors"][0]["sparse"] = {
        "count": 1,
        "indices": {"bufferView": model.view(b"\1"), "componentType": 5121},
        "values": {"bufferView": model.view(np.array(VERTICES[1], "<f4").tobytes())},
    }
    assert np.array_equal(scene_of(model).triangles, TRIANGLES)


def test_morph_weights_and_skins_give_the_pose(scene_of):
    model = Gltf()
    skin = {"JOINTS_0": model.array([[0] * 4] * 4, "u1"), "WEIGHTS_0": model.array([[1, 0, 0, 0]] * 4)}
    model.mesh(attributes=skin, targets=[{"POSITION": model.array([[0, 0, 2]] * 4)}])
    model.json["meshes"][0]["weights"] = [0.5]
    model.json["nodes"] = [{"mesh": 0, "skin": 0, "scale": [9, 9, 9]}, {"translation": [3, 0, 0]}]
    bind = [[1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, -1, 0, 0, 1]]
    model.json["skins"] = [{"joints": [1], "inverseBindMatrices": model.array(bind)}]
    assert np.array_equal(scene_of(model).triangles, np.add(TRIANGLES, [2, 0, 1]))


@pytest.mark.parametrize(
    ("settings", "alpha"),
    [
        ({}, 1),
        ({"alphaMode": "BLEND"}, 0.4),
        ({"alphaMode": "MASK"}, 0),
        ({"alphaMode": "MASK", "alphaCutoff": 0.3}, 1),
        ({"extensions": {"KHR_materials_transmission": {"transmissionFactor": 0.5}}}, 0.5),
    ],
)
def test_colour_factor_is_linear_and_alpha_follows_its_mode(scene_of, settings, alpha):
    model = Gltf().mesh(material=0)
    model.json["materials"] = [{"pbrMetallicRoughness": {"baseColorFactor": [1, 0.214, 0, 0.4]}, **settings}]
    assert np.allclose(scene_of(model).face_colors, [1, 0.5, 0, alpha], atol=1e-3)


@pytest.mark.parametrize(
    ("shift", "wrap", "rgb"), [(0, 10497, [1, 0, 0]), (0.5, 10497, [0, 0, 1]), (1, 33071, [0, 0, 1])]
)
def test_textures_have_v_down(scene_of, shift, wrap, rgb):
    model = Gltf()
    model.mesh(SQUARE[:3], None, {"TEXCOORD_1": model.array([[0, 0], [1, 0], [1, 0.5]])}, material=0)
    reference = {"index": 0, "texCoord": 1, "extensions": {"KHR_texture_transform": {"offset": [0, shift]}}}
    model.json |= {
        "materials": [{"pbrMetallicRoughness": {"baseColorTexture": reference}}],
        "textures": [{"source": 0, "sampler": 0}],
        "samplers": [{"wrapT": wrap}],
        "images": [{"bufferView": model.view(RED_OVER_BLUE)}],
    }
    assert scene_of(model).face_colors.tolist() == [[*rgb, 1]]


def test_buffers_in_other_files(read, write, tmp_path):
    model = Gltf().mesh()
    write("my data.bin", model.data)
    assert np.array_equal(read("a.gltf", model.text("my%20data.bin")).triangles, TRIANGLES)
    os.mkfifo(tmp_path / "pipe")
    with pytest.raises(pc.ReadError, match="'pipe' was not found"):
        read("a.gltf", model.text("pipe"))
    with pytest.raises(pc.ReadError, match="fetches no URL"):
        read("a.gltf", model.text("made-up://nowhere.invalid/a.bin"))


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (
            {"extensionsRequired": ["EXT_meshopt_compression"]},
            "EXT_meshopt_compression is not supported.*gltfpack",
        ),
        ({"asset": {"version": "1.0"}}, "glTF 1.0"),
        ({"nodes": [{"mesh": 0, "children": [0]}], "scenes": [{"nodes": [0]}]}, "contains itself"),
        ({"nodes": [{"mesh": 1}]}, r"nodes\[0\]: meshes\[1\] is out of range"),
        ({"nodes": [{"mesh": 0, "scale": [1, 1, float("nan")]}]}, "finite"),
    ],
)
def test_errors_in_the_document(scene_of, change, cause):
    model = Gltf().mesh()
    model.json |= change
    with pytest.raises(pc.ReadError, match=cause):
        scene_of(model)


def test_errors_in_the_arrays(scene_of):
    with pytest.raises(pc.ReadError, match=r"primitives\[0\]: vertex index 4"):
        scene_of(Gltf().mesh(indices=[0, 1, 4]))
    model = Gltf().mesh()
    model.json["accessors"][0]["count"] = 10**9
    with pytest.raises(pc.ReadError, match=r"accessors\[0\]: truncated"):
        scene_of(model)


def test_a_billion_instances_are_refused(scene_of):
    model = Gltf().mesh()
    model.json["nodes"] += [{"children": [level, level]} for level in range(30)]
    with pytest.raises(pc.LimitError, match="MAX_OBJECTS"):
        scene_of(model)


def test_nodes_nest_deeper_than_the_call_stack(scene_of):
    model = Gltf().mesh()
    model.json["nodes"] += [{"children": [level], "translation": [1, 0, 0]} for level in range(1500)]
    assert scene_of(model).bounds[0, 0] == 1500


@pytest.mark.parametrize("name", ["CesiumMilkTruck.glb", "AlphaBlendModeTest.glb"])
def test_real_models_agree_with_trimesh(shared, name):
    trimesh = pytest.importorskip("trimesh")
    ours, theirs = load(shared / "models" / name), pc.Scene(trimesh.load(shared / "models" / name))
    assert np.allclose(
        np.sort(ours.triangles.reshape(-1, 3), 0), np.sort(theirs.triangles.reshape(-1, 3), 0), atol=1e-6
    )
    assert np.allclose(np.sort(ours.face_colors[:, 3]), np.sort(theirs.face_colors[:, 3]), atol=0.01)
