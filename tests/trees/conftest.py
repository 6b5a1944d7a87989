from functools import partial

import pytest

from planecut import Index
from planecut.comparison.indexes import EVERY_KIND


@pytest.fixture(params=EVERY_KIND)
def index_of(request):
    """Builds each kind of index in turn."""
    return partial(Index, **EVERY_KIND[request.param])
