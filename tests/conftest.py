from pathlib import Path

import pytest
from PIL import Image

SHARED = Path(__file__).resolve().parents[2] / "shared"


@pytest.fixture(scope="session")
def shared():
    """The folder of real and awkward files beside the checkout."""
    if not SHARED.is_dir():
        pytest.skip("no shared folder beside the checkout")
    return SHARED


@pytest.fixture
def duck(tmp_path, monkeypatch):
    """A textured tetrahedron in the current folder."""
    monkeypatch.chdir(tmp_path)
    Image.new("RGB", (4, 4), "gold").save("duck.png")
    Path("duck.mtl").write_text("newmtl m\nKd 1 1 1\nmap_Kd duck.png\n")
    Path("duck.obj").write_text(
        "mtllib duck.mtl\nv 0 0 0\nv 1 0 0\nv 0 1 0\nv 0 0 1\nvt 0 0\nusemtl m\n"
        "f 1/1 3/1 2/1\nf 1/1 2/1 4/1\nf 1/1 4/1 3/1\nf 2/1 3/1 4/1\n"
    )
    return Path("duck.obj")
