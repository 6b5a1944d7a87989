"""Who is using a compiled tree, so that an edit knows whether it may change it in place."""

from weakref import WeakSet

from planecut._core import bsp


class Lease:
    """A claim on a compiled tree. It ends with its `with` block or, without one, when it is collected.

    Whatever reads a compiled tree holds a lease, and a new one is only had from a live one. So the holder of
    the sole lease is the only user. A lease that is collected late costs a copy, and nothing worse.
    """

    def __init__(self, core: bsp.Tree, leases: "WeakSet[Lease] | None" = None) -> None:
        self.core = core
        self._leases: WeakSet[Lease] = WeakSet() if leases is None else leases
        self._leases.add(self)

    def another(self) -> "Lease":
        return Lease(self.core, self._leases)

    @property
    def is_sole(self) -> bool:
        return len(self._leases) == 1

    def __enter__(self) -> bsp.Tree:
        return self.core

    def __exit__(self, *_: object) -> None:
        self._leases.discard(self)
