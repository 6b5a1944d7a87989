"""A vector picture: fills, strokes, markers and text, in the order that they are painted."""

from importlib import import_module
from pathlib import Path
from typing import Self

from planecut.base.atomic import PathLike, protecting, write_atomically
from planecut.display_list.backend import check_items
from planecut.display_list.items import DisplayList, is_opaque
from planecut.display_list.page import Length, ModelSpace, PageSize
from planecut.writers import PIXEL_FORMATS, VECTOR_FORMATS, check_transparency, format_of


class Drawing(DisplayList):
    """A vector picture, with its origin at the top left and y down.

    Args:
        size: width and height in the picture's units.
        background: a colour, or None for a clear page.
        unit: what one of the picture's units measures on paper: "px", "pt", "mm", "cm" or "in".

    Attributes:
        items: a list, in the order of painting, to read or change. `planecut.display_list` has their kinds.
        sources: the files that it was made from, which `save` does not write over.
        model_space: if it has one, the coordinates of a DXF that is given no size.
    """

    sources: frozenset[Path] = frozenset()
    model_space: ModelSpace | None = None

    def made_from(self, sources: frozenset[Path]) -> Self:
        """This drawing, with these among its `sources`."""
        self.sources |= sources
        return self

    def save(
        self,
        path: PathLike,
        *,
        width: Length | None = None,
        height: Length | None = None,
        transparency: bool | None = None,
        threads: int | None = None,
    ) -> None:
        """Write the format that the suffix names, whole or not at all.

        Args:
            path: such as a .svg, .pdf, .eps, .dxf or .png file.
            width, height: the size on paper, such as "90mm" or "3.5in". One follows from the other; with
                both, the picture is centred in that box.
            transparency: False turns what is translucent into opaque cells, as on white paper; EPS always
                does. True lets an opaque picture's PDF use masks and blend modes, which makes it smaller.
            threads: how many cores to use. By default all that the process may.
        """
        page = PageSize.fitting(self.size, self.unit, width, height)
        if width is None and height is None:
            page = page._replace(model=self.model_space)
        suffix = format_of(path, VECTOR_FORMATS + PIXEL_FORMATS)
        check_transparency(transparency, suffix)
        with protecting(self.sources):
            if suffix in PIXEL_FORMATS:
                from planecut.writers.canvas import write_pixels

                write_pixels(self, path, page)
                return
            check_items(self.items)
            drawing = self._for_format(suffix)
            if (transparency is False or suffix == "eps") and not is_opaque(self):
                from planecut.writers.flattening import flattened_drawing

                drawing = flattened_drawing(drawing, threads)
            writer = import_module(f"planecut.writers.{suffix}")
            if suffix == "pdf_tex":
                writer.write(drawing, path, page, threads, bool(transparency))
            else:
                options = {"transparency": True} if transparency and suffix == "pdf" else {}
                write_atomically(path, writer.encode(drawing, page, threads, **options))

    def _for_format(self, suffix: str) -> DisplayList:
        return self

    def to_svg(self) -> str:
        """The text of the SVG file that `save` would write."""
        from planecut.writers import svg

        return b"".join(svg.encode(self, PageSize.fitting(self.size, self.unit), None)).decode()

    def _repr_svg_(self) -> str:
        """On white unless it has a background: black lines would vanish in a dark notebook."""
        background = (1, 1, 1) if self.background is None else self.background
        return Drawing(self.size, self.items, background=background, unit=self.unit).to_svg()

    def __repr__(self) -> str:
        width, height = self.size
        return f"<{type(self).__name__}: {width:g} x {height:g} {self.unit}, {len(self.items):,} items>"
