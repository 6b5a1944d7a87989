"""Writes docs/api.md from the package's signatures and docstrings."""

import inspect
import re
from functools import cached_property
from itertools import pairwise, takewhile
from pathlib import Path
from types import UnionType
from typing import is_typeddict

import planecut as pc
import planecut.mpl

PAGE = Path(__file__).resolve().parents[1] / "api.md"

# Each section's title, its page in the manual, and its names.
SECTIONS = [
    ("Scenes", "scenes", "load demo Scene Mesh Lines Points ColorScale Material Texture Light Camera"),
    ("Shapes", "shapes", "shapes exact_shapes BezierPatch"),
    ("Pictures", "rendering", "render Picture visible View Drawing Pen display_list progress"),
    ("Annotations", "annotation", "Label Arrow Angle Dimension"),
    ("Lines, sheets and plots", "lines", "edges Edges Plane sheet Sheet Distance Note Detail plot Plot"),
    ("Outlines and assemblies", "cad", "outline section Outline explode"),
    ("Buildings", "buildings", "Building plan elevation sun"),
    ("Pixels", "pixels", "Image Rasterizer compare Comparison"),
    ("Matplotlib", "matplotlib", "mpl"),
    ("Batches", "batches", "batch BatchReport turntable"),
    ("BSP trees", "bsp", "BSPTree"),
    ("Rays and points", "queries", "Index PointIndex index_diagram"),
    ("Solids", "solids", "union difference intersection"),
    ("Motion", "collision", "motion Walker Collider find_path"),
    ("Levels", "dungeons", "dungeon Dungeon doom_map doom_maps DoomMap Level view"),
    ("Image coding", "image-coding", "encode_image decode_image CodedImage"),
    ("The BSP-tree process", "bsp-process", "BSPProcess Partition BSPForestRegressor BSPForestClassifier"),
    ("Errors", "rendering", "Error InputError ReadError WriteError LimitError MissingExtraError"),
]
# Classes that planecut makes and returns, so that their constructors are not public.
RESULTS = (
    "Picture View Edges Outline Sheet Plot Image Comparison BatchReport Dungeon DoomMap Level Partition Path"
)
RESULTS += " Building Impact Penetration Separation Shape DepthAxes"
# A class's member is public if the manual names it, or if it is among these.
UNMENTIONED = "recolored is_orthographic focal_length to_svg channels cell_count predict_proba"
# Names that serve planecut's other modules, although the manual has the word or a public module the class.
INTERNAL = (
    "ExactShape Item Quadric QuadricSet SurfacePoints set_segments uniform topology face_precision of parse"
    " take core"
)
MANUAL = "".join(
    path.read_text(encoding="utf-8")
    for path in PAGE.parent.glob("*.md")
    if path.stem not in ("api", "architecture")
)
PUBLIC = {*re.findall(r"[.`](\w+)", MANUAL), *UNMENTIONED.split()} - set(INTERNAL.split())


class _Long:
    def __repr__(self):
        return "..."


def call(name, item):
    """How it is called, without the annotations, which editors show."""
    is_error = inspect.isclass(item) and issubclass(item, Exception)
    if not callable(item) or is_error or name.rpartition(".")[2] in RESULTS.split():
        return f"`{name}`"
    given = [value for key, value in inspect.signature(item).parameters.items() if key != "self"]
    given = [value.replace(default=_Long()) if len(repr(value.default)) > 45 else value for value in given]
    bare = inspect.Signature([value.replace(annotation=value.empty) for value in given])
    return f"`{name}{bare}`"


def row(name, item):
    if isinstance(item, UnionType):
        return f"- `{name}`: Any of {', '.join(kind.__name__ for kind in item.__args__)}."
    summary = " ".join((item.__doc__ or "").partition("\n\n")[0].split())
    return f"- {call(name, item)}{summary and ': '}{summary}"


def is_ours(item):
    return getattr(item, "__module__", "").startswith("planecut")


def members(kind):
    """Its own, and those of its bases up to one that has an entry itself."""
    bases = takewhile(lambda base: base.__name__ not in pc.__all__, kind.__mro__[1:])
    found = {key: value for base in [*bases, kind] if is_ours(base) for key, value in vars(base).items()}
    for key, value in found.items():
        if key.startswith("_") or key not in PUBLIC:
            continue
        if isinstance(value, property | cached_property):
            yield f"  {row(f'.{key}', value)}"
        elif inspect.isroutine(getattr(kind, key)) and is_ours(getattr(kind, key)):
            yield f"  {row(f'.{key}', getattr(kind, key))}"


def entries(name, item):
    if inspect.ismodule(item):
        own = [key for key, value in vars(item).items() if getattr(value, "__module__", "") == item.__name__]
        for key in getattr(item, "__all__", own):
            value = getattr(item, key)
            if (
                not key.startswith("_")
                and key not in INTERNAL.split()
                and not is_typeddict(value)
                and getattr(pc, key, None) is not value
            ):
                yield from entries(f"{name}.{key}", value)
        return
    yield row(name, item)
    if inspect.isclass(item) and not name.startswith("planecut.mpl"):
        yield from members(item)


def page():
    lines = [
        "# API reference",
        "",
        "Every public name, after `import planecut as pc`. `help(name)` describes the arguments, and each",
        "heading leads to a page with examples. `python docs/figures/api.py` writes this page.",
    ]
    for title, topic, names in SECTIONS:
        lines += ["", f"## [{title}]({topic}.md)", ""]
        for name in names.split():
            lines += entries("planecut.mpl" if name == "mpl" else f"pc.{name}", getattr(planecut, name))
    lines += [
        "",
        "## Limits",
        "",
        " ".join(pc.limits.__doc__.split()),
        "",
        "| `pc.limits.` | Value | Counts |",
    ]
    lines.append("|---|---|---|")
    source = inspect.getsource(pc.limits).splitlines()
    for line, note in pairwise(source):
        if line.startswith("MAX_"):
            key = line.split()[0]
            lines.append(f"| `{key}` | {getattr(pc.limits, key):,} | {note.strip(chr(34))} |")
    return "\n".join(lines) + "\n"


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
