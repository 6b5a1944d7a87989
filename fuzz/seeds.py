"""Fill a folder with first inputs: the files that the tests write, those in samples/, and some made here."""

import hashlib
import json
import shutil
import sys
import tempfile
import zipfile
from pathlib import Path

import numpy as np
import pytest

import planecut as pc

_TESTS = ["readers", "levels/test_wad.py", "levels/test_doom_looks.py", "figure/test_annotations.py"]
_LARGEST = 1 << 15


def write_test_files(folder: Path) -> None:
    tests = Path(__file__).parents[1] / "tests"
    chosen = [str(tests / name) for name in _TESTS]
    pytest.main([*chosen, "-q", "-k", "not (step or damage_gives or shared)", f"--basetemp={folder}"])


def write_own_samples(folder: Path) -> None:
    shutil.copytree(Path(__file__).with_name("samples"), folder / "samples")
    with zipfile.ZipFile(folder / "packed.ifczip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("a.ifc", "ISO-10303-21;\nEND-ISO-10303-21;\n")
    sections = {"S": "", "G": "1H,,1H;,1Ha,1Hb,1Hc,1Hd,32,38,6,308,15,1He,1.,2,2HMM;", "T": ""}
    (folder / "header.iges").write_text(
        "".join(f"{text:72}{kind}      1\n" for kind, text in sections.items())
    )
    figures = json.loads((folder / "samples" / "plotly.json").read_text())
    for number, trace in enumerate(figures["data"]):
        (folder / f"{number}.json").write_text(json.dumps({**figures, "data": [trace]}, indent=0))

    solids = [pc.shapes.box(), pc.shapes.cone(segments=4)]
    outline = np.array([[0, 0], [1, 0], [1, 1], [0.5, 0.3], [0, 1]])
    segments = np.stack([outline, np.roll(outline, -1, axis=0)], axis=1)
    pc.BSPTree(solids).save(folder / "solids.bsp")
    pc.BSPTree(solids, "axis", leaf_size=4, reserve=[[0, 0, 0], [2, 2, 2]]).save(folder / "buckets.bsp")
    pc.BSPTree(segments).save(folder / "outline.bsp")
    for name, tree in ("rooms", pc.BSPTree(segments[::-1, ::-1])), ("yard", pc.BSPTree(solids)):
        tree.pvs()
        tree.save(folder / f"{name}.bsp")

    y, x = np.mgrid[:24, :32]
    pixels = np.dstack([x * 8, y * 10, (x > y) * 255, (x + y > 9) * 255]).astype(np.uint8)
    for channels in range(1, 5):
        coded = pc.encode_image(pixels[..., :channels], 60 + 20 * channels, degree=int(channels != 2))
        (folder / f"{channels}.bspi").write_bytes(coded)


def main(corpus: Path) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        write_test_files(Path(scratch))
        write_own_samples(Path(scratch))
        for file in Path(scratch).rglob("*.*"):
            if file.is_file() and 0 < file.stat().st_size <= _LARGEST:
                (folder := corpus / file.suffix[1:].lower()).mkdir(parents=True, exist_ok=True)
                shutil.copy(file, folder / hashlib.sha1(file.read_bytes()).hexdigest())


if __name__ == "__main__":
    main(Path(sys.argv[1]))
