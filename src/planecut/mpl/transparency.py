"""Transparency groups: things that are painted opaque, and then made translucent as one.

SVG, PDF, PGF and Cairo all have them, but Matplotlib's renderers offer none, so they are written directly.
"""

import io
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from operator import attrgetter
from typing import Any

from planecut.mpl import internals


def has_groups(renderer: Any) -> bool:
    return _opener_of(renderer) is not None


def check_groups(renderer: Any) -> None:
    """Raise now what opening a group would raise for a missing name."""
    opener, backend = _opener_of(renderer), internals.backend_of(renderer)
    if opener is not None:
        attrgetter(*_NEEDED[opener])(backend)
    if opener is _pdf_group:
        internals.pdf_states(backend.file)


def transparency_group(renderer: Any, opacity: float) -> AbstractContextManager[None]:
    """Holds what is drawn inside the block. Only for a renderer that `has_groups`."""
    opener = _opener_of(renderer)
    assert opener is not None
    return opener(internals.backend_of(renderer), round(opacity, 4))


def _opener_of(renderer: Any) -> Callable[[Any, float], AbstractContextManager[None]] | None:
    # By name, since importing a backend that is not in use takes long.
    openers = {
        "RendererSVG": _svg_group,
        "RendererPdf": _pdf_group,
        "RendererPgf": _pgf_group,
        "RendererCairo": _cairo_group,
    }
    names = (kind.__name__ for kind in type(internals.backend_of(renderer)).__mro__)
    return next((openers[name] for name in names if name in openers), None)


@contextmanager
def _svg_group(renderer: Any, opacity: float) -> Iterator[None]:
    renderer.writer.start("g", opacity=f"{opacity:g}")
    yield
    renderer.writer.end("g")


@contextmanager
def _pgf_group(renderer: Any, opacity: float) -> Iterator[None]:
    opacities = f"\\pgfsetfillopacity{{{opacity:f}}}\\pgfsetstrokeopacity{{{opacity:f}}}"
    renderer.fh.write(f"\\begin{{pgfscope}}{opacities}%\n\\begin{{pgftransparencygroup}}%\n")
    yield
    renderer.fh.write("\\end{pgftransparencygroup}%\n\\end{pgfscope}%\n")


@contextmanager
def _cairo_group(renderer: Any, opacity: float) -> Iterator[None]:
    context = renderer.gc.ctx
    context.save()
    context.push_group()
    yield
    context.pop_group_to_source()
    context.paint_with_alpha(opacity)
    context.restore()


@contextmanager
def _pdf_group(renderer: Any, opacity: float) -> Iterator[None]:
    """The drawing is diverted from the page to a form, which the page then paints."""
    from matplotlib.backends.backend_pdf import Op

    file, content = renderer.file, io.BytesIO()
    _reset_pdf_state(renderer)
    page, file.currentstream = file.currentstream, content
    try:
        yield
        _reset_pdf_state(renderer)
    finally:
        file.currentstream = page
    if not isinstance(file.writeObject, _PdfForms):
        file.writeObject = _PdfForms(file)
    name = file.writeObject.add(content.getvalue(), [0, 0, 72 * renderer.width, 72 * renderer.height])
    alpha = file.alphaState((opacity, opacity))
    file.output(Op.gsave, alpha, Op.setgstate, name, Op.use_xobject, Op.grestore)


_NEEDED: dict[object, list[str]] = {
    _svg_group: ["writer.start", "writer.end"],
    _pgf_group: ["fh"],
    _cairo_group: ["gc.ctx.push_group"],
    _pdf_group: [
        "check_gc",
        *(f"file.{name}" for name in ("currentstream", "alphaState", "XObjectObject", "outputStream")),
    ],
}


def _reset_pdf_state(renderer: Any) -> None:
    """The renderer writes only changes of state, so form and page must agree on one: the initial state."""
    renderer.finalize()
    renderer.check_gc(renderer.new_gc(), (0.0, 0.0, 0.0))


class _PdfForms:
    """Stands in for a PDF file's `writeObject`, to add forms when the file finally lists its own."""

    def __init__(self, file: Any) -> None:
        self._file, self._write_object = file, file.writeObject
        self._forms: dict[str, tuple[bytes, list[float]]] = {}

    def add(self, content: bytes, box: list[float]) -> Any:
        """The name that paints it."""
        name = f"Group{len(self._forms)}"
        self._forms[name] = content, box
        return _pdf_name(name)

    def __call__(self, reference: Any, value: Any) -> None:
        if reference is self._file.XObjectObject:
            # The page's resources would list the forms themselves, and readers refuse such a loop.
            others = self._file.reserveObject("objects for transparency groups")
            self._write_object(others, value)
            resources = {"ExtGState": internals.pdf_states(self._file), "XObject": others}
            value = value | {name: self._write_form(*form, resources) for name, form in self._forms.items()}
        self._write_object(reference, value)

    def _write_form(self, content: bytes, box: list[float], resources: Any) -> Any:
        reference = self._file.reserveObject("transparency group")
        header = {
            "Type": _pdf_name("XObject"),
            "Subtype": _pdf_name("Form"),
            "BBox": box,
            "Group": {"S": _pdf_name("Transparency")},
            "Resources": resources,
        }
        self._file.outputStream(reference, content, extra=header)
        return reference


def _pdf_name(text: str) -> Any:
    from matplotlib.backends.backend_pdf import Name

    return Name(text)  # type: ignore[no-untyped-call]
