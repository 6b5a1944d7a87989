"""A damaged file is a ReadError, and a bug in a reader is not."""

import io
import json
import re
import zipfile

import numpy as np
import pytest
from levels import wads

import planecut as pc


def broken(*_, **__):
    raise IndexError("a bug")


def test_a_bug_in_a_reader_is_not_blamed_on_the_file(tmp_path, monkeypatch):
    pc.BSPTree(pc.shapes.box()).save(tmp_path / "a.bsp")
    monkeypatch.setattr("planecut.bsp_tree.storage._core_of", broken)
    with pytest.raises(IndexError, match="a bug"):
        pc.BSPTree.load(tmp_path / "a.bsp")
    monkeypatch.setattr("planecut.levels.wad.read_map", broken)
    with pytest.raises(IndexError, match="a bug"):
        pc.load(wads.two_rooms().save(tmp_path / "a.wad"))


@pytest.mark.parametrize(
    ("field", "value"),
    [("x", '"a"'), ("v1", "0.5"), ("sidefront", '"a"'), ("sector", "0.5"), ("texturefloor", "1")],
)
def test_a_field_of_a_text_map_with_the_wrong_type(tmp_path, field, value):
    lumps = dict(wads.two_rooms().lumps(form="udmf"))
    pattern, wrong = rf"(?i)\b{field}\s*=[^;]*;".encode(), f"{field}={value};".encode()
    lumps["TEXTMAP"] = re.sub(pattern, wrong, lumps["TEXTMAP"])
    (tmp_path / "a.wad").write_bytes(wads.pack(list(lumps.items())))
    with pytest.raises(pc.ReadError, match="in place of"):
        pc.load(tmp_path / "a.wad")


@pytest.mark.parametrize("change", [{"objects": 1}, {"objects": [[]]}, {"options": {}}, {"objects": [{}]}])
def test_a_tree_with_a_header_of_the_wrong_shape(tmp_path, change):
    pc.BSPTree(pc.shapes.box()).save(tmp_path / "a.bsp")
    with zipfile.ZipFile(tmp_path / "a.bsp") as old, zipfile.ZipFile(tmp_path / "b.bsp", "w") as new:
        header = json.loads(np.load(io.BytesIO(old.read("header.npy"))).tobytes()) | change
        np.save(saved := io.BytesIO(), np.frombuffer(json.dumps(header).encode(), np.uint8))
        for name in old.namelist():
            new.writestr(name, saved.getvalue() if name == "header.npy" else old.read(name))
    with pytest.raises(pc.ReadError, match="damaged"):
        pc.BSPTree.load(tmp_path / "b.bsp")
