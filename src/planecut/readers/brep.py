"""Open CASCADE's own format, as text or binary. It states no unit."""

from codecs import BOM_UTF8
from pathlib import Path

from planecut.base.files import read_bytes
from planecut.errors import ReadError
from planecut.readers import mesher
from planecut.scene.scene import Scene


def read(path: Path) -> Scene:
    mesher.check_installed(path, "BREP", needs_ocp=True)
    data = read_bytes(path).removeprefix(BOM_UTF8)
    if b"CASCADE Topology" not in data[:256]:
        raise ReadError("line 1: not a BREP file, which starts with 'CASCADE Topology'")
    if b"Open CASCADE Topology" not in data[:256]:  # It is text.
        data = b"\n".join(data.splitlines()) + b"\n"
    return mesher.scene_of({"0.brep": data}, path, None)
