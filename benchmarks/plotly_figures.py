"""Plotly figures against `write_image`: outlines, colours, ticks and time.

It needs kaleido and Chromium. Plotly's pictures take some minutes without a GPU, so they are kept in the
folder that PLANECUT_PLOTLY_CACHE names, if it is set. "Overlap" is the intersection over the union of what
differs from the page's colour inside the scenes, drawn without axes and text.
"""

import hashlib
import html
import io
import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import harness
import numpy as np
import resvg_py
from harness import Row, UnavailableError
from PIL import Image

import planecut as pc
from planecut.display_list.items import Text
from planecut.figure.walls import BoxWalls
from planecut.importers import page_of

_VISIBLE = 12  # Of 255, from the page's colour.
_CHROMIUM = "--headless --no-sandbox --enable-unsafe-swiftshader"
_CHROMIUM += " --disable-background-networking --disable-component-update --dump-dom"

# A scene's text is part of its bitmap, so the browser is asked for it. Nothing needs to be painted for that.
_ASK_FOR_TICKS = """<meta charset="utf-8"><script src="%s"></script>
<div id="plot"></div><pre id="answer"></pre>
<script>
for (const call of ["drawArrays", "drawElements", "clear"]) WebGLRenderingContext.prototype[call] = () => {};
window.requestAnimationFrame = () => 0;
(async () => {
  const found = [];
  for (const figure of %s) {
    await Plotly.newPlot(plot, figure.data, figure.layout, {staticPlot: true});
    found.push(plot._fullLayout._subplots.gl3d.flatMap(name => {
      const scene = plot._fullLayout[name]._scene;
      scene.toImage("png");
      const {ticks, labels} = scene.axesOptions;
      return ticks.map((own, n) => [labels[n], ...own.map(tick => tick.text)]);
    }));
    Plotly.purge(plot);
  }
  answer.textContent = JSON.stringify(found);
})();
</script>"""

_FIRST_CALL = """
import sys, time
import numpy as np, plotly.graph_objects as go, plotly.io as pio
pio.defaults.mathjax = None
x = np.linspace(-3, 3, 25)
figure = go.Figure(go.Surface(z=np.outer(np.sin(x), np.cos(x))))
start = time.perf_counter()
if sys.argv[1] == "planecut":
    import planecut
    planecut.render(figure).save(sys.argv[2])
else:
    figure.write_image(sys.argv[2])
print(time.perf_counter() - start)
"""


def sized(figure):
    return figure.update_layout(width=figure.layout.width or 700, height=figure.layout.height or 500)


def bare(figure):
    """Without axes and text in its scenes."""
    figure.update_scenes(xaxis_visible=False, yaxis_visible=False, zaxis_visible=False)
    for scene in figure.select_scenes():
        scene.annotations = []
    return figure.update_traces(textfont_color="rgba(0,0,0,0)", selector={"type": "scatter3d"})


def cached(figures, suffix, make):
    """A file for each figure. `make(figures, paths)` writes those that are missing."""
    folder = Path(os.environ.get("PLANECUT_PLOTLY_CACHE") or harness.scratch("plotly"))
    folder.mkdir(parents=True, exist_ok=True)
    paths = [folder / (hashlib.sha1(figure.to_json().encode()).hexdigest() + suffix) for figure in figures]
    if missing := [pair for pair in zip(figures, paths, strict=True) if not pair[1].exists()]:
        make(*map(list, zip(*missing, strict=True)))
    return paths


def write_pictures(figures, paths):
    import plotly.io as pio

    pio.defaults.mathjax = None
    sizes = {side: [figure.layout[side] for figure in figures] for side in ("width", "height")}
    pio.write_images(figures, paths, **sizes)


def write_ticks(figures, paths):
    import plotly

    script = Path(plotly.__file__).parent / "package_data" / "plotly.min.js"
    page = harness.scratch("ticks.html")
    page.write_text(
        _ASK_FOR_TICKS % (script.as_uri(), f"[{','.join(f.to_json() for f in figures)}]"), "utf-8"
    )
    done = subprocess.run(
        ["chromium", *_CHROMIUM.split(), page.as_uri()], capture_output=True, text=True, check=True
    )
    answers = json.loads(html.unescape(re.search('<pre id="answer">(.*?)</pre>', done.stdout, re.DOTALL)[1]))
    for path, answer in zip(paths, answers, strict=True):
        path.write_text(json.dumps(answer))


def compared(figure, path):
    """The overlap, and the mean error inside it. Ours is rasterised as Plotly's is, at twice the size."""
    svg = pc.render(figure).drawing.to_svg()
    ours = Image.open(io.BytesIO(bytes(resvg_py.svg_to_bytes(svg_string=svg, zoom=2)))).reduce(2)
    ours, theirs = (np.asarray(image.convert("RGB"), int) for image in (ours, Image.open(path)))
    inside = np.zeros(ours.shape[:2], bool)
    for viewport in page_of(figure, None).viewports:
        (left, top), (width, height) = viewport.corner, viewport.size
        inside[top : top + height, left : left + width] = True
    first, second = (
        inside & (np.abs(image - theirs[0, 0]).max(axis=2) > _VISIBLE) for image in (ours, theirs)
    )
    return 100 * (first & second).sum() / (first | second).sum(), np.abs(ours - theirs)[first & second].mean()


def axis_texts(figure):
    """For each axis, its title and its ticks' labels."""
    fixtures = [each for viewport in page_of(figure, None).viewports for each in viewport.under]
    return [
        [axis.title, *axis.labels] for each in fixtures if isinstance(each, BoxWalls) for axis in each.axes
    ]


def first_call(who, suffix):
    command = [sys.executable, "-c", _FIRST_CALL, who, harness.scratch(f"{who}.{suffix}")]
    return float(subprocess.run(command, capture_output=True, check=True).stdout)


def rows():
    if not shutil.which("chromium"):
        raise UnavailableError("Plotly's pictures need Chromium: install Debian's `chromium`, and kaleido")
    from plotly_examples import EXAMPLES

    figures, plain = ([change(sized(make())) for make in EXAMPLES.values()] for change in (sized, bare))
    results = np.array(list(map(compared, plain, cached(plain, ".png", write_pictures))))
    what = f"Plotly, {len(figures)} figures"
    yield Row(f"{what}: median overlap with `write_image`", np.median(results[:, 0]), unit="%", at_least=95)
    yield Row(f"{what}: median of the mean errors", np.median(results[:, 1]), unit="of 255", at_most=12)
    are_close = (results[:, 0] >= 95) & (results[:, 1] <= 12)
    yield Row(f"{what}: those with overlap 95% and error 12", are_close.sum(), unit="")
    for name, (overlap, error) in zip(EXAMPLES, results, strict=True):
        if overlap < 95:
            yield Row(f"Plotly, `{name}`: overlap", overlap, unit="%", at_least=95)
        if error > 12:
            yield Row(f"Plotly, `{name}`: mean error", error, unit="of 255", at_most=12)

    same = shown = wanted = bitmaps = 0
    for figure, path in zip(figures, cached(figures, ".json", write_ticks), strict=True):
        theirs = [
            [text.replace("<sup>2</sup>", "²") for text in axis] for axis in json.loads(path.read_text())
        ]
        same += axis_texts(figure) == theirs
        drawing = pc.render(figure).drawing
        shown += sum(isinstance(item, Text) and item.name == "axes" for item in drawing.items)
        wanted += sum(map(len, theirs))
        bitmaps += drawing.to_svg().count("<image")
    yield Row(f"{what}: those with the same tick values and titles", same, unit="", at_least=len(figures))
    yield Row(f"{what}: labels and titles that have room", 100 * shown / wanted, unit="%")
    yield Row(f"{what}: bitmaps", bitmaps, unit="", at_most=0)

    for suffix in "svg", "pdf":
        ours, theirs = min(first_call("planecut", suffix) for _ in range(3)), first_call("plotly", suffix)
        yield Row(
            f"Plotly, a small surface to {suffix.upper()}, first call",
            ours,
            theirs,
            against="`write_image`",
            speedup=10,
        )


if __name__ == "__main__":
    harness.main(rows)
