"""Scenes of any size in which the boxes of most faces overlap: stacks, glass and slivers."""

import itertools

import numpy as np

import planecut as pc

S = pc.shapes
GLASS = (0.2, 0.4, 0.8, 0.05)


def plates(n):
    return [S.box((1, 1, 0.5 / n)).translated((0, 0, i / n)) for i in range(n)]


def fins(n):
    return [S.box((0.3 / n, 1, 0.5)).translated((i / n, 0, 0)).rotated(20, (1, 2, 3)) for i in range(n)]


def twisted(n):
    """A stack that turns and widens, so that each plate hides a little more than the last."""
    return [
        plate.scaled((1 + i / n, 1 + i / n, 1)).rotated(60 * i / n, (0, 0, 1))
        for i, plate in enumerate(plates(n))
    ]


def panes(n):
    corners = [[(0, 0, i / n), (1, 0, i / n), (1, 1, i / n), (0, 1, i / n)] for i in range(n)]
    return [pc.Mesh(own, [[0, 1, 2, 3]], colors=GLASS) for own in corners]


def spheres(n):
    return [S.sphere(0.2 + i / n, segments=32, colors=GLASS) for i in range(n)]


def voxels(n):
    cube, side = S.box((0.8, 0.8, 0.8), colors=GLASS), round(n ** (1 / 3))
    return [cube.translated(place) for place in itertools.product(range(side), repeat=3)]


def holes(n):
    k = round(n**0.5)
    circles = [S.circle(0.3, center=(i + 0.5, j + 0.5), segments=24) for i in range(k) for j in range(k)]
    return S.extrude([(0, 0), (k, 0), (k, k), (0, k)], 0.2, holes=circles)


def fan(n):
    """Two cones, one over the other."""
    angles = np.linspace(0, 2 * np.pi, n, endpoint=False)
    rim = np.column_stack([np.cos(angles), np.sin(angles), np.zeros(n)])
    cone = pc.Mesh([*rim, (0, 0, 0.3)], [[i, (i + 1) % n, n] for i in range(n)])
    return [cone, cone.translated((0.2, 0.1, -0.3))]


def jagged(n):
    angles, radii = np.linspace(0, 2 * np.pi, n, endpoint=False), np.random.default_rng(0).uniform(0.9, 1, n)
    return S.extrude(np.column_stack([np.cos(angles), np.sin(angles)]) * radii[:, None], 0.2)


def pipes(n):
    n //= 2
    pipe = S.cylinder(0.3, n, segments=64)
    lower = [pipe.rotated(90, (1, 0, 0)).translated((i - n / 2, 0, 0)) for i in range(n)]
    return lower + [pipe.rotated(90, (0, 1, 0)).translated((0, i - n / 2, 1)) for i in range(n)]


def grating(n):
    """Bars that pass through each other."""
    n //= 2
    bars = [S.box((0.2, n, 0.5)).translated((i - n / 2 + 0.5, 0, 0)) for i in range(n)]
    return bars + [bar.scaled((1, 1, 0.6)).rotated(90, (0, 0, 1)) for bar in bars]


def grass(n):
    random = np.random.default_rng(0)
    feet = random.random((n, 3)) * (1, 1, 0)
    tips = feet + random.normal(size=(n, 3)) * 0.05 + (0, 0, 0.3)
    corners = np.stack([feet, feet + random.normal(size=(n, 3)) * (0.003, 0.003, 0), tips], axis=1)
    return pc.Mesh(corners.reshape(-1, 3), np.arange(3 * n).reshape(-1, 3))


def leaves(n, size=0.1, mode="mask", color="forestgreen", seed=0, **material):
    """A ball of squares, of which a texture leaves five lobes."""
    x, y = (np.indices((64, 64)) - 31.5) / 32
    edge = 0.6 + 0.25 * np.abs(np.cos(2.5 * np.arctan2(y, x))) - np.hypot(x, y)
    pixels = np.dstack([0.85 + 0.15 * x] * 3 + [np.clip(0.5 + 32 * edge, 0, 1)])
    random = np.random.default_rng(seed)
    centres, u, v = random.normal(size=(3, n, 3))
    centres, u, v = (way / np.linalg.norm(way, axis=1)[:, None] for way in (centres, u, np.cross(u, v)))
    centres *= 2 * random.random((n, 1)) ** (1 / 3)
    corners = centres[:, None] + size * np.stack([-u - v, u - v, u + v, v - u], axis=1)
    return pc.Mesh(
        corners.reshape(-1, 3),
        np.arange(4 * n).reshape(-1, 4),
        color,
        uv=np.tile([(0, 0), (1, 0), (1, 1), (0, 1)], (n, 1)),
        material=pc.Material(pc.Texture(pixels), alpha_mode=mode, **material),
    )


SCENES = {
    make.__name__: make
    for make in (plates, panes, spheres, voxels, holes, fan, jagged, fins, twisted, pipes, grating, grass)
}


def _grid(k):
    return np.meshgrid(*[np.linspace(-1, 1, k)] * 2)


def _ball(k):
    u, v = np.meshgrid(np.linspace(0, 2 * np.pi, k), np.linspace(0, np.pi, k))
    return np.array([np.cos(u) * np.sin(v), np.sin(u) * np.sin(v), np.cos(v)])


def slices(ax, random, n=30):
    x, y = _grid(60)
    for z in np.linspace(-1, 1, n):
        ax.contourf(x, y, np.sin(4 * x + z) * np.cos(3 * y - 2 * z), 15, zdir="z", offset=z, alpha=0.3)
    ax.set_zlim(-1, 1)


def spectra(ax, random, n=30):
    from mpl_toolkits.mplot3d.art3d import Poly3DCollection

    x = np.linspace(0, 1, 500)
    for i in range(n):
        z = np.exp(-((x - random.random()) ** 2) * 50) + random.random(500) * 0.1
        outline = np.column_stack([[0, *x, 1], np.full(502, i), [0, *z, 0]])
        ax.add_collection3d(Poly3DCollection([outline], facecolors=f"C{i}", alpha=0.5))
    ax.set(xlim=(0, 1), ylim=(0, n), zlim=(0, 1.1))


def tetrahedra(ax, random, n=12):
    """A jittered lattice of n^3 points, with six tetrahedra in each cell."""
    from mpl_toolkits.mplot3d.art3d import Poly3DCollection

    points = np.indices((n, n, n)).reshape(3, -1).T + random.uniform(-0.2, 0.2, (n**3, 3))
    origins = np.arange(n**3).reshape(n, n, n)[:-1, :-1, :-1].ravel()
    walks = np.array([np.cumsum([0, *steps]) for steps in itertools.permutations([1, n, n * n])])
    faces = (origins[:, None, None] + walks)[..., list(itertools.combinations(range(4), 3))]
    triangles = points[np.unique(faces.reshape(-1, 3), axis=0)]
    ax.add_collection3d(Poly3DCollection(triangles, facecolors=random.random((len(triangles), 3)), alpha=0.1))
    ax.set(xlim=(0, n), ylim=(0, n), zlim=(0, n))


def nested(ax, random, n=50):
    for i in range(n):
        ax.plot_surface(*_ball(40) * (0.2 + i / n), alpha=0.15)


def scattered(ax, random, n=200):
    for centre in random.random((n, 3, 1, 1)):
        ax.plot_surface(*_ball(16) * 0.06 + centre, alpha=0.3)


def cubes(ax, random, n=20):
    ax.bar3d(*np.indices((n, n, n)).reshape(3, -1), 0.8, 0.8, 0.8, alpha=0.1)


def noisy(ax, random, n=100):
    ax.plot_surface(*_grid(n), random.normal(size=(n, n)), rstride=1, cstride=1, cmap="viridis", alpha=0.5)


def dots(ax, random, n=200_000):
    for _ in range(5):
        ax.plot(*random.normal(size=(3, n // 5)), ".", ms=2)


def lorenz(ax, random, n=20_000):
    for start in (1.0, 1.1):
        points = [(start, 1.0, 20.0)]
        for _ in range(n):
            x, y, z = points[-1]
            points.append((x + 0.1 * (y - x), y + 0.01 * (x * (28 - z) - y), z + 0.01 * (x * y - 8 / 3 * z)))
        ax.plot(*np.transpose(points), lw=0.5)


PLOTS = {
    draw.__name__: draw
    for draw in (slices, spectra, tetrahedra, nested, scattered, cubes, noisy, dots, lorenz)
}
