"""The package's public face: its names, their reference, and what importing them costs."""

import re
import runpy
import subprocess
import sys
from pathlib import Path

import pytest

import planecut as pc

DOCS = Path(__file__).resolve().parents[1] / "docs"


def test_the_reference_names_everything():
    text = "".join(page.read_text(encoding="utf-8") for page in DOCS.glob("reference/*.md"))
    assert set(pc.__all__) - set(re.findall(r"(?m)^::: planecut\.(\w+)", text)) == set()


def test_every_name_loads_in_a_fresh_process():
    script = "import planecut as pc; pc.shapes.box, pc.limits.MAX_FRAMES; from planecut import *"
    subprocess.run([sys.executable, "-c", script], check=True)


def test_an_unknown_name_is_an_attribute_error():
    with pytest.raises(AttributeError, match="rendre"):
        _ = pc.rendre


def test_the_main_job_loads_nothing_heavy(tmp_path):
    (tmp_path / "face.obj").write_text("v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n")
    script = "import sys; from planecut.cli import main; main(standalone_mode=False); print(*sys.modules)"
    script += "; import gc; assert gc.isenabled()"
    command = [sys.executable, "-c", script, "render", "face.obj", "-o", "face.svg"]
    loaded = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=True).stdout.split()
    assert "planecut.writers.svg" in loaded
    assert not {"PIL", "loky", "matplotlib", "pydyf", "tqdm", "uharfbuzz", "planecut.trees"} & set(loaded)


def test_the_picture_of_the_layers_is_current():
    drawing = runpy.run_path(str(DOCS / "figures" / "layers.py"))["drawing"]()
    shown = re.findall(r">([\w ]+)</text>", (DOCS / "images" / "layers.svg").read_text(encoding="utf-8"))
    assert shown == [item.text for item in drawing.items[1::2]], "run docs/figures/layers.py"
