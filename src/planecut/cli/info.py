"""`planecut info`: what a model holds."""

import json
from typing import Any

import click
import numpy as np

from planecut.base import jobs
from planecut.cli import common
from planecut.readers import load
from planecut.scene.objects import Geometry
from planecut.scene.scene import Scene
from planecut.scene.stitching import closure_of

_LISTED_PARTS = 20


@click.command("info")
@click.argument("model")
@click.option(
    "--all", "every_part", is_flag=True, help=f"List every part, not only the first {_LISTED_PARTS}."
)
@click.option("--json", "as_json", is_flag=True, help="Print JSON, with every part.")
@common.root_option
def command(model: str, every_part: bool, as_json: bool, root: str | None) -> None:
    """Show MODEL's parts, faces and bounds, and whether it is closed.

    MODEL is a file, or demo:NAME.

    A model is closed if it is as a whole, or if each part is, once seams as narrow as rounding are stitched.
    Where solids overlap, their volumes add up. An open model has boundary edges, non-manifold edges or
    inconsistent winding.
    """
    facts = describe(load(model, root))
    click.echo(json.dumps(facts, indent=2) if as_json else "\n".join(_lines(facts, every_part)))


def describe(scene: Scene) -> dict[str, Any]:
    """The scene is closed if it is as a whole, or if each part is: an assembly's solids may touch."""
    members: dict[str, list[Geometry]] = {name: [] for name in scene.part_names}
    for item, number in zip(scene.objects, scene.object_parts.tolist(), strict=True):
        members[scene.part_names[number]].append(item)
    parts: list[dict[str, Any]] = []
    for name, objects in members.items():
        jobs.report("checking parts", len(parts) / len(members))
        parts.append({"name": name, **_counts(scene if len(members) == 1 else Scene(objects))})
    facts = _counts(scene)
    if scene.face_count and all(part["closed"] for part in parts if part["faces"]):
        facts |= {"closed": True, "not_closed_because": None}

    a, b, c = scene.vertices[scene.triangle_vertices.T] - scene.bounds.mean(axis=0)
    doubled = np.cross(b - a, c - a)
    return facts | {
        "triangles": len(doubled),
        "vertices": len(scene.topology.vertices),
        "bounds": (scene.bounds + 0.0).tolist(),
        "unit": scene.unit,
        "up": (scene.up + 0.0).tolist(),
        "area": float(np.linalg.norm(doubled, axis=1).sum() / 2),
        "volume": float(np.vdot(a, doubled) / 6) if facts["closed"] else None,
        "fields": list(scene.field_names),
        "parts": parts,
    }


def _counts(scene: Scene) -> dict[str, Any]:
    closure = closure_of(scene)
    return {
        "faces": scene.face_count,
        "lines": sum(len(lines.offsets) - 1 for lines in scene.lines),
        "points": sum(len(points.vertices) for points in scene.points),
        "closed": bool(closure),
        "not_closed_because": closure.reason,
    }


def _lines(facts: dict[str, Any], every_part: bool) -> list[str]:
    def numbers(values: list[float], between: str = " ") -> str:
        return between.join(f"{value:.7g}" for value in values)

    low, high = facts["bounds"]
    volume = facts["volume"]
    rows = {
        "faces": f"{facts['faces']:,} ({facts['triangles']:,} triangles, {facts['vertices']:,} vertices)",
        "lines": facts["lines"] and f"{facts['lines']:,}",
        "points": facts["points"] and f"{facts['points']:,}",
        "bounds": f"{numbers(low)}  to  {numbers(high)}",
        "size": numbers([end - start for start, end in zip(low, high, strict=True)], " x "),
        "unit": facts["unit"],
        "up": numbers(facts["up"]),
        "area": numbers([facts["area"]]),
        "volume": volume is not None and numbers([abs(volume)]) + (" (inside out)" if volume < 0 else ""),
        "closed": "yes" if facts["closed"] else f"no: {facts['not_closed_because']}",
        "fields": ", ".join(name if name.isprintable() else repr(name) for name in facts["fields"]),
        "parts": f"{len(facts['parts']):,}",
    }
    lines = [f"{label:<8}{text}" for label, text in rows.items() if text]
    parts = facts["parts"] if every_part else facts["parts"][:_LISTED_PARTS]
    # A name from a file must not drive the terminal.
    names = [part["name"] if part["name"].isprintable() else repr(part["name"]) for part in parts]
    width = min(max(map(len, names), default=0), 40)
    for name, part in zip(names, parts, strict=True):
        counts = [
            f"{part[kind]:,} {kind[:-1] if part[kind] == 1 else kind}"
            for kind in ("faces", "lines", "points")
            if part[kind]
        ]
        state = ["closed" if part["closed"] else "open"] if part["faces"] else []
        lines.append(f"  {name:<{width}}  {', '.join(counts + state)}")
    if hidden := len(facts["parts"]) - len(parts):
        lines.append(f"  and {hidden:,} more; --all lists them")
    return lines
