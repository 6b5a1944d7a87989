import warnings

import numpy as np
import pytest
from mpl_toolkits.mplot3d.art3d import Poly3DCollection
from oracles.axes import figure_of, pixels_of

import planecut.mpl

LETTERS = dict(zip("kbgcrmyw", np.ndindex(2, 2, 2), strict=True))


class Stage:
    """A bare axes from -1 to 1, seen from the front (from -y) without perspective."""

    def __init__(self, projection="planecut", view=(0, -90)):
        self.ax = figure_of(lambda _: None, projection, view, "ortho")
        self.ax.set(xlim=(-1, 1), ylim=(-1, 1), zlim=(-1, 1))
        self.figure = self.ax.figure

    def wall(self, y, color, left=-0.5, right=0.5, tilt=0.0, **options):
        corners = [(x, y + tilt * x, z) for x, z in ((left, -0.5), (right, -0.5), (right, 0.5), (left, 0.5))]
        wall = Poly3DCollection([corners], facecolors=color, **options)
        self.ax.add_collection(wall, autolim=False)
        return wall

    def place(self, x, z=0.0, y=0.0):
        """Display coordinates."""
        projected = self.ax.get_proj() @ (x, y, z, 1)
        return self.ax.transData.transform(projected[:2] / projected[3])

    def draw(self):
        self.image = pixels_of(self.ax)
        return self.image

    def color(self, x, z=0.0, y=0.0):
        column, row = self.place(x, z, y)
        return self.image[int(len(self.image) - row), int(column)]

    def names(self, *xs, z=0.0):
        """Draws, and spells the colours at these places with Matplotlib's letters; ? for any other."""
        self.draw()
        return "".join(_letter(self.color(x, z)) for x in xs)


def _letter(color):
    return next((letter for letter, rgb in LETTERS.items() if np.allclose(color, rgb, atol=0.1)), "?")


@pytest.fixture
def stage():
    return Stage()


@pytest.fixture
def new_stage():
    return Stage


@pytest.fixture(autouse=True)
def _starts_disabled():
    with planecut.mpl.disable(), warnings.catch_warnings():
        warnings.filterwarnings("error", "planecut draws")  # Or a bug would pass for stock order.
        yield
