"""IFC, in the text form of ISO 10303-21. IfcOpenShell reads it, in a process of its own."""

from codecs import BOM_UTF8
from importlib.util import find_spec
from pathlib import Path

from planecut.base.files import read_bytes
from planecut.errors import ReadError, import_extra
from planecut.readers import mesher
from planecut.readers.archives import open_archive, open_member
from planecut.scene.building import Building


def read(path: Path) -> Building:
    if find_spec("ifcopenshell") is None:
        import_extra("ifcopenshell", extra="ifc", purpose=f"{path}: reading IFC")
    data = _unpacked(path) if path.suffix.lower() == ".ifczip" else read_bytes(path)
    data = data.removeprefix(BOM_UTF8).strip()
    if not data.startswith((b"ISO-10303-21", b"/*")):
        raise ReadError("line 1: not an IFC file, which starts with 'ISO-10303-21' in ASCII or UTF-8")
    if b"END-ISO-10303-21" not in data:
        raise ReadError("the file is cut short: it lacks its last line, 'END-ISO-10303-21;'")
    building: Building = mesher.run(
        "ifcopenshell", "planecut.readers.ifc_elements:read", {"0.ifc": data}, path
    )
    return building


def _unpacked(path: Path) -> bytes:
    with open_archive(path, "ZIP") as archive:
        models = [
            member
            for member in archive.infolist()
            if member.filename.lower().endswith(".ifc") and not member.filename.startswith("__MACOSX/")
        ]
        if len(models) != 1:
            raise ReadError(f"the archive must hold one .ifc file, not {len(models)}")
        return open_member(archive, models[0]).read(models[0].file_size)
