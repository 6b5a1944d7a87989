import re
from pathlib import Path

import numpy as np
import pytest
from click.testing import CliRunner
from oracles.pictures import rasterize, worst_error
from PIL import Image

from planecut.cli import main


@pytest.fixture(autouse=True)
def photo(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    y, x = np.mgrid[:40, :60]
    pixels = np.dstack([4 * x, 6 * y, 200 * (np.hypot(x - 25, y - 20) < 12)]).astype(np.uint8)
    Image.fromarray(pixels).save("photo.png")
    return pixels


def run(line, code=0):
    result = CliRunner().invoke(main, ["image", *line.split()], catch_exceptions=False)
    assert result.exit_code == code, result.output
    return result.output


def test_encodes_decodes_and_prints_the_true_size_and_psnr(photo):
    printed = run("photo.png --bytes 150 -o photo.BSPI")
    run("photo.BSPI -o back.png")
    length = Path("photo.BSPI").stat().st_size
    error = np.mean((np.asarray(Image.open("back.png").convert("RGB"), float) - photo) ** 2)
    assert 140 < length <= 150
    assert re.match(
        rf"60 x 40, \d+ cells, {length} bytes.*PSNR {10 * np.log10(255**2 / error):.2f} dB", printed
    )
    run("photo.BSPI -o large.jpg --size 300x100")
    assert Image.open("large.jpg").size == (300, 100)


def test_draws_the_cells(photo):
    assert "40 cells" in run("photo.png --cells 40 -o art.svg -o art.pdf")
    for name in ("art.svg", "art.pdf"):
        assert np.abs(255 * rasterize(Path(name), (60, 40))[..., :3] - photo).mean() < 10
        assert worst_error(255 * rasterize(Path(name), (60, 40))[..., :3], photo, 2) <= 36
    run("photo.png --cells 3 -o art.svg --size 90x60mm")
    assert 'width="90mm"' in Path("art.svg").read_text()


def test_flat_cells_have_one_colour_each():
    run("photo.png --cells 5 --flat -o flat.png")
    assert len(Image.open("flat.png").getcolors()) == 5


def test_exif_rotation(photo):
    exif = Image.Exif()
    exif[0x0112] = 6  # To be turned clockwise.
    Image.fromarray(photo).save("turned.jpg", exif=exif, quality=98)
    run("turned.jpg --bytes 300 -o upright.png")
    assert np.abs(np.asarray(Image.open("upright.png"), float)[..., :3] - np.rot90(photo, -1)).mean() < 6


def test_alpha_reaches_pixels_and_drawings(photo):
    Image.fromarray(np.dstack([photo, photo[..., 2]])).save("disc.png")
    run("disc.png --cells 30 -o out.png -o out.svg")
    for alpha in (
        np.asarray(Image.open("out.png"))[..., 3],
        255 * rasterize(Path("out.svg"), (60, 40))[..., 3],
    ):
        assert alpha[2, 55] == 0
        assert abs(int(alpha[20, 25]) - 200) < 5
    Image.new("RGBA", (9, 9)).save("clear.png")
    run("clear.png -o clear.svg")
    assert not rasterize(Path("clear.svg"), (9, 9)).any()


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("missing.png -o kept.png", "missing.png: no such file"),
        ("notes.txt -o kept.png", "notes.txt: not an image"),
        ("short.png -o kept.png", "short.png: the image cannot be decoded"),
        ("short.bspi -o kept.png", "short.bspi: the coded image is damaged"),
        ("photo.png -o out.xyz", "suffix"),
        ("kept.png -o ./kept.png", "would replace"),
        ("photo.png --bytes 5 -o kept.png", "29"),
        ("photo.png --size 9x9 -o out.bspi", "--size"),
        ("good.bspi --size 60000x60000 -o kept.png", "limit"),
        ("good.bspi --bytes 50 -o kept.png", "already coded"),
    ],
)
def test_a_refusal_is_one_line_and_destroys_nothing(line, message):
    original = Path("photo.png").read_bytes()
    run("photo.png --cells 2 -o good.bspi")
    Path("kept.png").write_bytes(original)
    Path("notes.txt").write_text("no picture")
    Path("short.png").write_bytes(original[:100])
    Path("short.bspi").write_bytes(Path("good.bspi").read_bytes()[:-1])
    assert re.fullmatch(f"Error: .*({message}).*", run(line, code=1).splitlines()[-1])
    assert Path("kept.png").read_bytes() == original
