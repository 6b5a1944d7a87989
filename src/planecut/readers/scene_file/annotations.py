"""The labels, arrows, angle marks and dimensions of a scene file."""

from collections.abc import Callable, Iterator

from planecut.readers.scene_file.tables import Reader, TomlTable
from planecut.scene.annotations import Angle, Annotation, Arrow, Dimension, Label

_POINT, _LENGTH, _FLAG = TomlTable.triple, TomlTable.length, TomlTable.flag
_COMMON: dict[str, Reader] = {
    "text": TomlTable.text,
    "color": TomlTable.color,
    "name": TomlTable.text,
    "size": _LENGTH,
}
_PEN: dict[str, Reader] = {"width": _LENGTH, "hidden": _FLAG}

# For each list of tables: the class, the keys that it needs, and the others.
KINDS: dict[str, tuple[Callable[..., Annotation], dict[str, Reader], dict[str, Reader]]] = {
    "labels": (
        Label,
        {"xyz": _POINT, "text": TomlTable.text},
        {
            "offset": TomlTable.lengths,
            "leader": _FLAG,
            "hide": _FLAG,
            "radius": TomlTable.number,
            "background": TomlTable.color,
        },
    ),
    "arrows": (
        Arrow,
        dict.fromkeys(("start", "end"), TomlTable.numbers),
        _PEN | {"head": _LENGTH, "both": _FLAG},
    ),
    "angles": (
        Angle,
        dict.fromkeys(("first", "corner", "second"), _POINT),
        _PEN | {"radius": TomlTable.number},
    ),
    "dimensions": (
        Dimension,
        dict.fromkeys(("start", "end"), _POINT),
        _PEN | {"head": _LENGTH, "offset": _POINT},
    ),
}


def annotations_in(root: TomlTable) -> Iterator[Annotation]:
    for key, (make, required, optional) in KINDS.items():
        readers = required | _COMMON | optional
        for table in root.tables(key):
            table.allow(*readers)
            table.require(*required)
            arguments = table.read(readers)
            with table.blaming():
                yield make(**arguments)
