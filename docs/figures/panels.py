"""Three Matplotlib panels, for a page of two columns."""

import matplotlib.pyplot as plt
import numpy as np

import planecut as pc
import planecut.mpl

plt.rcParams.update({"font.size": 8, "axes.titlesize": 8, "axes.linewidth": 0.6, "svg.hashsalt": "panels"})
figure = plt.figure(figsize=(7.1, 2.3), layout="constrained")
left, middle = figure.add_subplot(1, 3, 1), figure.add_subplot(1, 3, 2)
right = figure.add_subplot(1, 3, 3, projection="planecut")

# Lamé's stresses in a thick ring, over the pressure in its bore.
radii = np.linspace(1, 2, 30)
left.plot(radii, (1 + 4 / radii**2) / 3, label="hoop")
left.plot(radii, (1 - 4 / radii**2) / 3, "--", label="radial")
left.set(title="(a) Stress round the bore", xlabel="$r/a$", ylabel=r"$\sigma/p$")
left.legend(frameon=False)

part = pc.load("demo:part")
picture = pc.render(part, section="x", outline=True, size=(540, 540), ortho=True)
shown = planecut.mpl.show(picture, middle)
shown.annotate("bore", (-6, 21, 49), (30, 4))
middle.set_title("(b) The bracket, cut in half")
middle.set_anchor("N")

r, turn = np.meshgrid(radii[::4], np.linspace(0, 1.5 * np.pi, 37))
surface = right.plot_surface(
    r * np.cos(turn), r * np.sin(turn), (1 + 4 / r**2) / 3, clim=(0.65, 1.7), cmap="viridis"
)
bar = figure.colorbar(planecut.mpl.smooth(surface), shrink=0.7, pad=0.1, label=r"$\sigma_\theta/p$")
bar.solids.set(rasterized=False, edgecolor="face")
right.set(title="(c) Hoop stress", xticks=[-2, 0, 2], yticks=[-2, 0, 2], zticks=[1, 1.5])
right.set_anchor("N")
right.tick_params(pad=-2)

figure.savefig("panels.svg", metadata={"Date": None})
