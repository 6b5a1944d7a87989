"""A batch's workers, and paths between drives."""

import ntpath
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

import pytest

import planecut as pc
from planecut.base.workers import cluster


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


@pytest.mark.skipif(sys.platform == "win32", reason="needs signals")
@pytest.mark.parametrize("name", ["SIGTERM", "SIGKILL"])
def test_no_process_outlives_a_batch(tmp_path, name):
    psutil = pytest.importorskip("psutil")
    command = [sys.executable, "-m", "planecut", "batch", "-o", tmp_path, "--threads", "1"]
    with subprocess.Popen(
        [*command, *(f"dungeon:{seed}" for seed in range(999))], stdout=subprocess.PIPE
    ) as batch:
        wait_until(lambda: any(tmp_path.glob("*.svg")))
        children = psutil.Process(batch.pid).children(recursive=True)
        batch.send_signal(getattr(signal, name))

        def is_gone(child):
            with suppress(psutil.NoSuchProcess):
                return child.status() == psutil.STATUS_ZOMBIE
            return True

        try:
            assert children
            wait_until(lambda: all(map(is_gone, children)))
        finally:
            for child in children:
                with suppress(psutil.NoSuchProcess):
                    child.kill()


def test_a_scheduler_without_workers_is_told_of(caplog):
    distributed = pytest.importorskip("distributed")
    with (
        distributed.LocalCluster(n_workers=0, processes=False, dashboard_address="127.0.0.1:0") as empty,
        cluster(empty.scheduler_address),
    ):
        wait_until(lambda: "waiting for workers" in caplog.text)


def test_models_and_pictures_on_different_drives(duck, monkeypatch):
    def relpath(path, start):
        return ntpath.relpath(f"{'D' if 'out' in Path(path).parts else 'C'}:{path}", f"D:{start}")

    monkeypatch.setattr("os.path.relpath", relpath)
    with ThreadPoolExecutor(1) as executor:
        reports = [pc.batch([duck], "out", executor=executor) for _ in range(2)]
    assert [(report.drawn, report.skipped) for report in reports] == [(1, 0), (0, 1)]
