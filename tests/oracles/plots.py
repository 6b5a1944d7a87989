"""Plots that Matplotlib's own order gets wrong. Each function draws on a 3D axes."""

import numpy as np
from matplotlib.patches import FancyArrowPatch
from mpl_toolkits.mplot3d import proj3d
from mpl_toolkits.mplot3d.art3d import Poly3DCollection

VIEWS = [((30, -60), "persp"), ((14, 150), "persp"), ((-25, 35), "ortho")]


class Arrow(FancyArrowPatch):
    """A 3D arrow, as users and libraries make one."""

    def __init__(self, tail, tip, **options):
        looks = {"arrowstyle": "-|>", "mutation_scale": 25, "linewidth": 4, "color": "red"}
        super().__init__((0, 0), (0, 0), **looks | options)
        self.ends = np.array([tail, tip], float)

    def do_3d_projection(self):
        *place, depths = proj3d.proj_transform(*self.ends.T, self.axes.M)
        self.set_positions(*np.transpose(place))
        return depths.min()


def grid(count, reach=1.0):
    return np.meshgrid(*[np.linspace(-reach, reach, count)] * 2)


def wave(x, y):
    return 0.4 * np.sin(3 * x) * np.cos(2.5 * y)


def crossing_quads(ax):
    for slope, color in ((1, "tab:red"), (-1, "tab:blue")):
        corners = [(x, y, slope * x) for x, y in ((-1, -1), (1, -1), (1, 1), (-1, 1))]
        ax.add_collection3d(Poly3DCollection([corners], facecolors=color))
    ax.set(xlim=(-1, 1), ylim=(-1, 1), zlim=(-1, 1))


def crossing_waves(ax):
    x, y = grid(40)
    ax.plot_surface(x, y, wave(x, y), color="tab:orange")
    ax.plot_surface(x, y, 0.3 * np.cos(3 * y + x), color="tab:blue")


def rising_bars(ax):
    x, y = np.indices((8, 8)).reshape(2, -1)
    colors = np.column_stack([x / 7, 0.3 + 0.6 * ((x + y) % 2), y / 7])
    ax.bar3d(x, y, 0, 1, 1, 1 + x + y, color=colors)


def ringed_sphere(ax, alpha=1.0):
    u, v = np.meshgrid(np.linspace(0, 2 * np.pi, 41), np.linspace(0, np.pi, 21))
    ax.plot_surface(np.cos(u) * np.sin(v), np.sin(u) * np.sin(v), np.cos(v), color="gold", alpha=alpha)
    t = np.linspace(0, 2 * np.pi, 200)
    ax.plot(1.4 * np.cos(t), 1.4 * np.sin(t), 0.4 * np.cos(t), color="crimson", linewidth=4)
    ax.set_aspect("equal")


def ringed_glass(ax):
    ringed_sphere(ax, alpha=0.5)


def dotted_sheet(ax):
    x, y = grid(30)
    ax.plot_surface(x, y, wave(x, y), color="lightsteelblue")
    x, y = (part.ravel() for part in grid(7, 0.85))
    above = np.arange(len(x)) % 2 == 0
    for chosen, lift, color in ((above, 0.03, "crimson"), (~above, -0.03, "navy")):
        z = wave(x[chosen], y[chosen]) + lift
        ax.scatter(x[chosen], y[chosen], z, color=color, s=30, depthshade=False)


def curve_on_sheet(ax):
    x, y = grid(30)
    ax.plot_surface(x, y, wave(x, y), color="lightsteelblue")
    t = np.linspace(0, 1, 400)
    x, y = 0.95 * t * np.cos(14 * t), 0.95 * t * np.sin(14 * t)
    ax.plot(x, y, wave(x, y), color="darkgreen", linewidth=3)


def sheet_through_voxels(ax):
    filled = np.zeros((4, 4, 6), bool)
    filled[1:3, 1:3] = True
    ax.voxels(filled, facecolors="tab:green", edgecolors="black", linewidth=0.5)
    x, y = np.meshgrid([0.0, 4.0], [0.0, 4.0])
    ax.plot_surface(x, y, 2.1 + 0.45 * x, color="tab:purple", shade=False)


def contour_floor(ax):
    x, y = grid(40)
    ax.contourf(x, y, np.hypot(x, y) + 0.3 * wave(x, y), levels=6, zdir="z", offset=0, cmap="YlGnBu")
    x, y = grid(4, 0.7)
    ax.quiver(x, y, 0 * x, -y, x, 0 * x, length=0.35, color="black", linewidth=2)
    x, y, z = np.random.default_rng(1).uniform((-0.9, -0.9, 0.05), (0.9, 0.9, 0.5), (25, 3)).T
    ax.scatter(x, y, z, color="crimson", s=30, depthshade=False)
    ax.set_zlim(0, 1)


def clipped_curtain(ax):
    t = np.linspace(0, 1, 14)
    top = np.column_stack([3 * t - 1.5, 0.7 * np.sin(7 * t), 0.9 + 0.4 * np.cos(9 * t)])
    bottom = top * (1, 1, 0) + (0, 0, 0.1)
    quads = np.stack([bottom[:-1], bottom[1:], top[1:], top[:-1]], axis=1)
    curtain = Poly3DCollection(quads, facecolors="tab:cyan", shade=True)
    curtain._axlim_clip = True  # The keyword came with 3.10.
    ax.add_collection3d(curtain)
    ax.plot([-1, 1], [0, 0], [0.5, 0.5], color="crimson", linewidth=3)
    ax.set(xlim=(-1, 1), ylim=(-1, 1), zlim=(0, 1))


def everything(ax):
    x, y = grid(50)
    surface = ax.plot_surface(x, y, wave(x, y) + 0.3, cmap="viridis")
    ax.plot_surface(x, y, 0.45 * x + 0.2 + 0.1 * np.cos(4 * y), color="tab:orange", label="slope")
    t = np.linspace(0, 1, 300)
    ax.plot(
        0.5 * np.cos(25 * t), 0.5 * np.sin(25 * t), 2.2 * t - 1, color="crimson", linewidth=3, label="helix"
    )
    x, y, z = np.random.default_rng(0).uniform(-1, 1, (3, 60))
    ax.scatter(x, y, z, color="black", s=25, depthshade=False, label="samples")
    ax.bar3d([-0.9, 0, 0.7], [-0.9, -0.9, -0.9], -1, 0.2, 0.2, [1.5, 1.8, 2], color="tab:blue")
    ax.legend(loc="upper left")
    ax.figure.colorbar(surface, ax=ax, shrink=0.6, pad=0.1)


PLOTS = {
    plot.__name__: plot
    for plot in (
        crossing_quads,
        crossing_waves,
        rising_bars,
        ringed_sphere,
        ringed_glass,
        dotted_sheet,
        curve_on_sheet,
        sheet_through_voxels,
        contour_floor,
        clipped_curtain,
        everything,
    )
}
