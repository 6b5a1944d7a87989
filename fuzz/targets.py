"""What is done with a file of each kind. It is used as well as read, since the core trusts what was read."""

import re
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from unittest import mock

import numpy as np

import planecut as pc
from planecut.readers import mesher
from planecut.readers.plotly_json import read_figure

_MOST_DRAWN = 200
_STEP_STRING = rb"'(?:[^']|'')*+'"


def use_model(path: Path) -> None:
    scene = pc.load(path)
    assert np.isfinite(scene.triangles).all()
    assert np.isfinite(scene.corner_uv).all()
    assert np.isfinite(scene.corner_normals).all()
    assert ((scene.face_colors >= 0) & (scene.face_colors <= 1)).all()
    if len(scene.triangles) <= _MOST_DRAWN:
        picture = pc.render(scene, scene.camera or pc.Camera.fit(scene, size=(96, 72)), threads=1)
        picture.save(path.with_suffix(".svg"))
        picture.save(path.with_suffix(".png"))


def use_material_file(path: Path) -> None:
    model = path.with_suffix(".obj")
    names = [line[6:] for line in path.read_bytes().splitlines() if line.startswith(b"newmtl")]
    faces = b"".join(b"usemtl%s\nf 1/1 2/2 3/1\n" % name for name in names)
    model.write_bytes(
        b"mtllib %s\nv 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\nvt 9 9\n%s" % (path.name.encode(), faces)
    )
    use_model(model)


def use_cad_file(path: Path) -> None:
    """As far as the mesher, which is not ours and has a process of its own."""
    path.with_name("part.step").write_bytes(b"ISO-10303-21;END-ISO-10303-21;")
    with mock.patch.object(mesher, "run", _check_copies):
        pc.load(path)


def _check_copies(_program: str, files: dict[str, bytes], _path: Path) -> None:
    """A STEP file may name only the copies beside it."""
    for data in (data for name, data in files.items() if name.endswith(".step")):
        for name in re.findall(_STEP_STRING + rb"|\bDOCUMENT_FILE\s*\(\s*'([^']*)'", data):
            assert not name or name.decode("latin-1") in files
    raise pc.ReadError("not meshed")


def use_plotly_figure(path: Path) -> None:
    pc.render(read_figure(path), size=(240, 180), threads=1).save(path.with_suffix(".svg"))


def use_tree(path: Path) -> None:
    tree = pc.BSPTree.load(path, threads=1)
    points = np.random.default_rng(0).uniform(-2, 2, (8, tree.dimensions))
    uses: list[Callable[[], object]] = [
        lambda: tree.order(points[0]),
        lambda: tree.classify(points),
        lambda: tree.cast(points, -points),
        lambda: tree.sweep(points, -points, 0.1),
        lambda: tree.slide(points, -points, 0.1),
        lambda: tree.cells(),
        lambda: tree.pvs().faces(points[0]),
        lambda: tree.volume,
        lambda: tree.remove(
            tree.insert(pc.shapes.box() if tree.dimensions == 3 else points.reshape(-1, 2, 2))
        ),
        lambda: tree.remove(0),
    ]
    for use in uses:
        with suppress(pc.Error):
            use()


def use_coded_image(path: Path) -> None:
    image = pc.CodedImage(path.read_bytes())
    assert image.pixels().shape[1::-1] == image.size
    image.pixels((7, 5))
    image.drawing()


USES = {".mtl": use_material_file, ".bsp": use_tree, ".bspi": use_coded_image, ".json": use_plotly_figure}
USES |= dict.fromkeys((".step", ".iges", ".ifczip"), use_cad_file)


def use(path: Path) -> None:
    USES.get(path.suffix, use_model)(path)
