"""A dungeon as a map for the Tiled editor, in its XML (.tmx) or JSON (.tmj) form, format version 1.8."""

import json
from pathlib import Path
from typing import Any
from xml.etree import ElementTree
from xml.etree.ElementTree import Element, SubElement

import numpy as np

from planecut.base.atomic import write_atomically
from planecut.base.colors import as_color
from planecut.levels.dungeons import grid
from planecut.levels.dungeons.floorplan import Floorplan
from planecut.levels.dungeons.plan import COLORS

TILESET_IMAGE = "planecut-tiles.png"
_TILE = 16
_KINDS = (grid.WALL, grid.ROOM, grid.CORRIDOR)  # A kind is its global tile number, and 0 is no tile.
_TILE_SIZE = {"tilewidth": _TILE, "tileheight": _TILE}

Record = dict[str, Any]


def write_map(dungeon: Floorplan, path: Path) -> None:
    record = _map(dungeon)
    as_json = path.suffix.lower() == ".tmj"
    write_atomically(path, json.dumps(record).encode() + b"\n" if as_json else _xml(record))
    # Few engines read an embedded image. Whoever has repainted the tiles keeps them.
    if not (image := path.with_name(TILESET_IMAGE)).exists():
        write_atomically(image, _tileset_image())


def _map(dungeon: Floorplan) -> Record:
    """The map in its JSON form."""
    size = {"width": dungeon.width, "height": dungeon.height}
    rooms, corridors = _rooms(dungeon), _corridors(dungeon)
    layers: list[Record] = [
        {"type": "tilelayer", "name": "tiles", **size, "data": dungeon.tiles.ravel().tolist()},
        {"type": "objectgroup", "name": "rooms", "draworder": "topdown", "objects": rooms},
        {"type": "objectgroup", "name": "corridors", "draworder": "topdown", "objects": corridors},
    ]
    shown = {"x": 0, "y": 0, "opacity": 1, "visible": True}
    return {
        "type": "map",
        "version": "1.8",
        "tiledversion": "1.8.2",  # Optional, yet some readers fail without it.
        "orientation": "orthogonal",
        "renderorder": "right-down",
        **size,
        **_TILE_SIZE,
        "infinite": False,
        "backgroundcolor": COLORS[grid.ROCK],
        "nextlayerid": len(layers) + 1,
        "nextobjectid": len(rooms) + len(corridors) + 1,
        "properties": [_property("seed", "string", str(dungeon.seed))],  # An int would have 32 bits.
        "tilesets": [_tileset()],
        "layers": [{"id": number, **layer, **shown} for number, layer in enumerate(layers, 1)],
    }


def _tileset() -> Record:
    tiles = [
        {
            "id": kind - 1,
            "type": grid.NAMES[kind],
            "properties": [_property("solid", "bool", kind == grid.WALL)],
        }
        for kind in _KINDS
    ]
    return {
        "firstgid": 1,
        "name": "dungeon",
        **_TILE_SIZE,
        "tilecount": len(tiles),
        "columns": len(tiles),
        "margin": 0,
        "spacing": 0,
        "image": TILESET_IMAGE,
        "imagewidth": _TILE * len(tiles),
        "imageheight": _TILE,
        "tiles": tiles,
    }


def _rooms(dungeon: Floorplan) -> list[Record]:
    return [
        _object(number + 1, "room", number, *(cells * _TILE for cells in room))
        for number, room in enumerate(dungeon.rooms)
    ]


def _corridors(dungeon: Floorplan) -> list[Record]:
    records = []
    for number, ((first, second), path) in enumerate(dungeon.corridors):
        centres = np.array(path) * _TILE + _TILE // 2
        record = _object(len(dungeon.rooms) + number + 1, "corridor", number, *centres[0].tolist(), 0, 0)
        record["properties"] = [_property("from", "object", first + 1), _property("to", "object", second + 1)]
        record["polyline"] = [{"x": x, "y": y} for x, y in (centres - centres[0]).tolist()]
        records.append(record)
    return records


def _object(identity: int, kind: str, number: int, *box: int) -> Record:
    place = dict(zip(("x", "y", "width", "height"), box, strict=True))
    return {"id": identity, "name": f"{kind} {number}", "type": kind, **place, "rotation": 0, "visible": True}


def _property(name: str, kind: str, value: object) -> Record:
    return {"name": name, "type": kind, "value": value}


def _xml(record: Record) -> bytes:
    root = _element("map", record, "type")
    for tileset in record["tilesets"]:
        root.append(element := _element("tileset", tileset, "image", "imagewidth", "imageheight"))
        size = {side: str(tileset[f"image{side}"]) for side in ("width", "height")}
        SubElement(element, "image", size, source=tileset["image"])
        element.extend(_element("tile", tile) for tile in tileset["tiles"])
    root.extend(_xml_layer(layer) for layer in record["layers"])
    ElementTree.indent(root, " ")
    return bytes(ElementTree.tostring(root, "UTF-8", xml_declaration=True)) + b"\n"


def _xml_layer(layer: Record) -> Element:
    element = _element("layer" if "data" in layer else "objectgroup", layer, "type", "x", "y")
    if "data" in layer:
        cells, width = layer["data"], layer["width"]
        rows = (",".join(map(str, cells[start : start + width])) for start in range(0, len(cells), width))
        SubElement(element, "data", encoding="csv").text = "\n" + ",\n".join(rows) + "\n"
    for item in layer.get("objects", ()):
        element.append(child := _element("object", item))
        if "polyline" in item:
            SubElement(child, "polyline", points=" ".join(f"{p['x']},{p['y']}" for p in item["polyline"]))
    return element


def _element(tag: str, record: Record, *left_out: str) -> Element:
    """An element with the record's single values as attributes, and its properties."""
    element = Element(tag)
    for name, value in record.items():
        if name not in left_out and not isinstance(value, list):
            element.set(name, str(int(value) if isinstance(value, bool) else value))
    if "properties" in record:
        properties = SubElement(element, "properties")
        for item in record["properties"]:
            # Unlike an attribute, a property spells out true and false.
            SubElement(properties, "property", item | {"value": str(item["value"]).lower()})
    return element


def _tileset_image() -> bytes:
    from planecut.writers.pixels import png_of

    colors = np.array([as_color(COLORS[kind])[:3] for kind in _KINDS]).repeat(_TILE, axis=0)
    shade = np.ones((_TILE, _TILE * len(_KINDS), 1))
    shade[-1] = shade[:, _TILE - 1 :: _TILE] = 0.88
    return png_of(np.round(colors * shade * 255).astype(np.uint8))
