import numpy as np
import pytest

from planecut.base.colors import as_color
from planecut.errors import InputError


@pytest.mark.parametrize("color", [(0, 0.5, 1), (1, 0, 0, 0.25)])
def test_a_tuple_is_the_same_read_only_colour_as_a_list(color):
    rgba = as_color(color)
    assert rgba.tolist() == as_color(list(color)).tolist()
    assert rgba.dtype == np.float64
    assert not rgba.flags.writeable


def test_a_tuple_of_bytes_runs_to_255():
    assert as_color(tuple(np.ones(3, np.uint8))).tolist() == [1 / 255] * 3 + [1]


@pytest.mark.parametrize("color", [(0, 0, 2), (0, -1, 0), (0, 0, np.nan), (0, 0), (0,) * 5])
def test_a_wrong_tuple_is_refused(color):
    with pytest.raises(InputError, match="colour"):
        as_color(color)
