from datetime import UTC, datetime, timedelta

import numpy as np
import pytest
from astral import Observer
from astral.sun import zenith_and_azimuth
from click.testing import CliRunner

import planecut as pc
from planecut.cli import main

TIME = "2025-06-21T15:00:00+02:00"


def test_it_stands_where_astral_has_it():
    random, errors = np.random.default_rng(0), []
    for latitude, longitude, years in random.uniform((-85, -180, 0), (85, 180, 150), (400, 3)):
        time = datetime(1950, 1, 1, tzinfo=UTC) + timedelta(seconds=int(years * 3.15e7))
        zenith, azimuth = np.radians(zenith_and_azimuth(Observer(latitude, longitude), time, False))
        if zenith < 1.57:
            true = np.sin(zenith) * np.sin(azimuth), np.sin(zenith) * np.cos(azimuth), np.cos(zenith)
            errors.append(np.degrees(np.linalg.norm(pc.sun(latitude, longitude, time).direction - true)))
    assert len(errors) > 150
    assert max(errors) < 0.03


def test_it_turns_with_north_and_up():
    east, north, up = pc.sun(48, 11, TIME).direction
    assert pc.sun(48, 11, TIME, north=(1, 0, 0)).direction == pytest.approx((north, -east, up))
    assert pc.sun(48, 11, TIME, up=(0, 1, 0)).direction == pytest.approx((east, up, -north))


@pytest.mark.parametrize(
    ("latitude", "time", "message"),
    [
        (48, "2025-06-21T15:00", "time zone"),
        (48, "noon", "such as"),
        (-80, TIME, "below the horizon"),
        (91, TIME, "latitude"),
    ],
)
def test_mistakes_are_named(latitude, time, message):
    with pytest.raises(pc.InputError, match=message):
        pc.sun(latitude, 11, time)


def test_the_command_and_a_scene_file_have_the_same_sun(tmp_path):
    (tmp_path / "box.toml").write_text('[[objects]]\nshape = "box"')
    (tmp_path / "lit.toml").write_text(
        f'include = "box.toml"\n[[lights]]\ntime = {TIME}\nlatitude = 48\nlongitude = 11'
    )
    lit = pc.load(tmp_path / "lit.toml")
    assert lit.lights[0].direction == pytest.approx(pc.sun(48, 11, TIME).direction)
    arguments = f"render {tmp_path}/box.toml --time {TIME} --place 48 11 -o {tmp_path}/a.svg".split()
    assert CliRunner().invoke(main, arguments).exit_code == 0
    assert (tmp_path / "a.svg").read_text() == pc.render(lit).drawing.to_svg()
