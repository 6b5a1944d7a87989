"""Pictures with each kind of paint, and the programs that a journal runs on them."""

import re
import shutil
import subprocess
from xml.etree import ElementTree

import numpy as np
import pypdfium2
from PIL import Image
from scipy.ndimage import binary_dilation, binary_erosion

import planecut as pc
from oracles.pictures import rasterize

_TRANSPARENCY = re.compile(rb"/(SMask|BM|ca|CA|Group)\b")


def _field():
    x, y = np.meshgrid(*[np.linspace(-1, 1, 30)] * 2)
    mesh = pc.shapes.height_field(x[0], x[0], 0.3 * np.sin(3 * x) * np.cos(2 * y))
    return pc.Mesh(mesh.vertices, mesh.faces, scalars=mesh.vertices[:, 0] + mesh.vertices[:, 2], name="field")


def _atoms():
    places = [(0, 0, 0), (1, 0.2, 0.1), (-0.6, 0.8, 0), (0, -0.7, 0.7), (2, 2, -1), (-2, -2, 0.5)]
    sizes, colors = (0.6, 0.45, 0.4, 0.3, 0.15, 0.1), ("red", "white", "blue", "green", "orange", "gray")
    atoms = [
        pc.shapes.sphere(radius=size, colors=color, name=color).translated(place)
        for place, size, color in zip(places, sizes, colors, strict=True)
    ]
    return [*atoms, pc.shapes.cylinder(radius=0.08, height=3, colors="gray", name="bond")]


def _textured(alpha=255):
    pixels = np.full((32, 32, 4), 255, np.uint8)
    pixels[..., 0], pixels[..., 1] = np.indices((32, 32)) * 8
    pixels[8:24, 8:24, 3] = alpha
    mesh = _field()
    material = pc.Material(texture=pc.Texture(pixels))
    return pc.Mesh(mesh.vertices, mesh.faces, uv=mesh.vertices[:, :2] / 2 + 0.5, material=material)


def _glass(radius):
    return pc.shapes.sphere(radius=radius, colors=(0.2, 0.5, 0.9, 0.4), name="glass")


PICTURES = {
    "flat": lambda: (pc.demo("part"), {"shading": "flat"}),
    "smooth": lambda: (pc.demo("part"), {"outline": True, "background": "white"}),
    "field": lambda: (_field(), {"colorbar": False}),
    "atoms": lambda: (_atoms(), {}),
    "texture": lambda: (_textured(), {}),
    "glass": lambda: (pc.demo("glass"), {"outline": True}),
    "orbital": lambda: ([*_atoms(), _glass(1.1)], {}),
    "floor": lambda: ([pc.shapes.box(), _glass(0.7)], {"floor": True, "outline": True, "hidden": True}),
    "cut-out": lambda: ([_textured(60), _glass(0.5).translated((1, -1, 0))], {}),
}
OPAQUE = ("flat", "smooth", "field", "atoms", "texture")
TEXTURED = ("texture", "cut-out")


def picture(name, size):
    scene, options = PICTURES[name]()
    return pc.render(scene, size=size, **options)


def missing(*programs):
    return [program for program in programs if shutil.which(program) is None]


def run(*command, folder=None):
    """All that it prints."""
    result = subprocess.run(list(map(str, command)), capture_output=True, cwd=folder, check=True, timeout=120)
    return (result.stdout + result.stderr).decode(errors="replace")


def uses_transparency(path):
    return bool(_TRANSPARENCY.search(re.sub(rb"(?s)\nstream\n.*?endstream", b"", path.read_bytes())))


def ghostscript(path, suffix, device, *options):
    output = path.with_name(path.name + suffix)
    run("gs", "-q", "-dEPSCrop", f"-sDEVICE={device}", *options, "-o", output, path)
    return output


def as_pdf(path):
    """An EPS file, as epstopdf converts it."""
    return ghostscript(path, ".pdf", "pdfwrite", "-dAutoRotatePages=/None")


def bitmaps_after_conversion(path):
    """How many images Ghostscript's PDF/A-1 and its EPS of a file hold."""
    rules = "-dPDFA=1", "-sColorConversionStrategy=RGB", "-dPDFACompatibilityPolicy=1"
    count = 0
    for converted in (
        ghostscript(path, ".a.pdf", "pdfwrite", *rules),
        as_pdf(ghostscript(path, ".eps", "eps2write")),
    ):
        with pypdfium2.PdfDocument(converted) as document:
            count += len(list(document[0].get_objects([pypdfium2.raw.FPDF_PAGEOBJ_IMAGE])))
    return count


def drawn_by(program, path, size):
    """(height, width, 3): a PDF on white, in "mutool" or "pdftoppm"."""
    output = path.with_name(f"{path.stem}-{program}.png")
    if program == "mutool":
        run("mutool", "draw", "-q", "-w", size[0], "-h", size[1], "-o", output, path)
    else:
        sides = "-scale-to-x", size[0], "-scale-to-y", size[1]
        run("pdftoppm", "-png", "-singlefile", *sides, path, output.with_suffix(""))
    return np.asarray(Image.open(output).convert("RGB")) / 255


def part_of(group):
    return group.get("{http://www.inkscape.org/namespaces/inkscape}label", group.get("id"))


def edited(svg, name, attribute=None):
    """A copy in which a part's groups have this (name, value), or else are deleted."""
    tree = ElementTree.parse(svg)
    groups = [own for own in tree.getroot() if part_of(own) == name]
    assert groups
    for group in groups:
        group.set(*attribute) if attribute else tree.getroot().remove(group)
    tree.write(path := svg.with_name("edited.svg"))
    return path


def left_behind(picture, name, svg, attribute=None):
    """How many pixels remain where a part was, more than two from any other part."""
    picture.save(svg)
    faces, scene = picture.faces, picture.scene
    is_other = (faces >= 0) & (scene.face_parts[faces] != scene.part_names.index(name))
    alpha = rasterize(edited(svg, name, attribute), picture.camera.size)[..., 3]
    assert (alpha[binary_erosion(is_other, iterations=2)] > 0.9).all()
    return int((alpha[~binary_dilation(is_other, np.ones((5, 5)))] > 0).sum())


def assembly(size, **options):
    """Parts that cross and hide each other: flat, smooth, round, with a field and with a texture."""
    parts = [
        pc.shapes.box(colors="red", name="box"),
        pc.shapes.torus(colors="gold", name="ring"),
        pc.exact_shapes.Sphere(0.4, name="ball").translated((0.5, -0.5, 0.6)),
        _field().translated((0.4, -0.4, -0.6)),
        _textured().translated((1, 1, -0.2)),
    ]
    return pc.render(parts, size=size, colorbar=False, **options)
