"""Batches: names, reruns, bad models, and workers that die."""

import os
import signal
import sqlite3
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import pytest
from click.testing import CliRunner

import planecut as pc
from planecut.base import workers
from planecut.batches.ledger import FILE_NAME, open_ledger
from planecut.cli import main


def model(path, height=1):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f"mtllib paint.mtl\nusemtl paint\nv 0 0 0\nv 1 0 0\nv 0 {height} 0\nf 1 2 3\n")
    return path


def batch(*arguments, **options):
    with ThreadPoolExecutor(2) as executor:
        return pc.batch(*arguments, executor=executor, **options)


def pictures(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir() if not path.name.startswith(".")}


def drawn(path, view="iso"):
    scene = pc.load(path)
    return pc.render(scene, pc.Camera.fit(scene, view)).drawing.to_svg().encode()


def test_the_command_draws_models_by_views_and_goes_on_past_a_bad_one(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    model(Path("models/deep/wedge.OBJ"))
    Path("models/bad.stl").write_text("solid\nfacet normal 0 0 1\nouter loop\nvertex 0 0")
    Path("models/notes.txt").write_text("not a model")
    Path("list.txt").write_bytes(b'\xef\xbb\xbfdemo:cycle\r\n\r\n "missing.obj"\t\r\n')
    command = "batch models --list list.txt -o out --view front,Top --format svg --format pdf"
    for summary in ("8 pictures drawn, 0 already there", "0 pictures drawn, 8 already there"):
        result = CliRunner().invoke(main, command)
        assert (result.exit_code, result.stdout) == (1, f"{summary}, 2 models failed\n")
    files = pictures(Path("out"))
    assert len(files) == 8
    assert files["wedge-front.svg"] == drawn("models/deep/wedge.OBJ", "front")
    assert files["demo-cycle-top.svg"] == drawn("demo:cycle", "top")


def test_a_failure_names_its_model_and_cause(tmp_path, caplog):
    report = batch([tmp_path / "gone.obj", "demo:cycle"], tmp_path / "out")
    assert (report.drawn, report.failures) == (1, {str(tmp_path / "gone.obj"): "no such file"})
    assert f"{tmp_path / 'gone.obj'}: no such file" in caplog.text


def test_models_of_one_name_keep_their_own_files_from_run_to_run(tmp_path):
    names = ["a/part.obj", "b/part.obj", "c/PART.obj", "d/part-2.obj"]
    paths = [model(tmp_path / name, height) for height, name in enumerate(names, 1)]
    batch([paths[1]], tmp_path / "out", "iso")
    report = batch([*paths, paths[0], tmp_path / "b/../a/part.obj"], tmp_path / "out", "iso")
    assert (report.drawn, report.skipped) == (3, 1)
    stems = ["part-2", "part", "PART-3", "part-2-2"]
    assert pictures(tmp_path / "out") == {
        f"{stem}-iso.svg": drawn(path) for stem, path in zip(stems, paths, strict=True)
    }


def test_a_rerun_redraws_just_what_changed(tmp_path):
    path, out = model(tmp_path / "part.obj"), tmp_path / "out"
    assert [batch([path], out, threads=threads).drawn for threads in (1, 2)] == [1, 0]
    for change in (
        lambda: model(path, 22),
        lambda: (tmp_path / "paint.mtl").write_text("newmtl paint\nKd 1 0 0\n"),
        lambda: (tmp_path / "paint.mtl").write_text("newmtl paint\nKd 0 0.5 0\n"),
        lambda: (out / "part-view.svg").unlink(),
        lambda: (out / "part-view.svg").write_text("<svg"),
        lambda: batch([path], out, background="red"),
    ):
        change()
        assert [batch([path], out).drawn for _ in range(2)] == [1, 0]
        assert pictures(out) == {"part-view.svg": drawn(path)}


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"views": "above"}, "above"),
        ({"formats": "doc"}, "doc"),
        ({"fov": 200}, "fov"),
        ({"style": "oil"}, "oil"),
    ],
)
def test_a_mistake_in_the_options_is_one_error(tmp_path, options, cause):
    with pytest.raises(pc.InputError, match=cause):
        pc.batch(["demo:cycle"], tmp_path / "out", **options)
    assert not (tmp_path / "out").exists()


def test_a_busy_or_newer_folder_is_refused(tmp_path):
    with open_ledger(tmp_path), pytest.raises(pc.WriteError, match="another batch"):
        batch(["demo:cycle"], tmp_path)
    with closing(sqlite3.connect(tmp_path / FILE_NAME)) as database:
        database.execute("PRAGMA user_version = 2")
    with pytest.raises(pc.WriteError, match="newer"):
        batch(["demo:cycle"], tmp_path)


def test_a_task_that_kills_its_worker_fails_alone():
    def work(number):
        return os._exit(1) if number == 3 else number**2

    outcomes = dict(workers.on_this_machine(work, iter(range(9)), 2))
    assert "died" in str(outcomes.pop(3))
    assert outcomes == {number: number**2 for number in range(9) if number != 3}


def test_a_cluster_finishes_though_a_worker_is_killed_midway(tmp_path):
    distributed = pytest.importorskip("distributed")
    paths = [model(tmp_path / "models" / f"part{height}.obj", height) for height in range(1, 61)]
    out, at_the_kill = tmp_path / "out", []

    def kill_a_worker(victim):
        while not out.exists() or len(pictures(out)) < 3:
            time.sleep(0.002)
        os.kill(victim, signal.SIGKILL)
        at_the_kill.append(len(pictures(out)))

    with distributed.LocalCluster(
        n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None
    ) as local:
        killer = threading.Thread(target=kill_a_worker, args=[local.workers[0].pid], daemon=True)
        killer.start()
        arguments = [
            "batch",
            tmp_path / "models",
            "-o",
            out,
            "--view",
            "iso",
            "--scheduler",
            local.scheduler_address,
        ]
        result = CliRunner().invoke(main, list(map(str, arguments)))
        killer.join(10)
    assert result.stdout == "60 pictures drawn, 0 already there, 0 models failed\n"
    assert at_the_kill[0] < 60
    assert pictures(out) == {f"{path.stem}-iso.svg": drawn(path) for path in paths}


def test_each_map_of_a_wad_is_a_model(tmp_path):
    if not Path("/usr/share/games/doom/freedoom2.wad").exists():
        pytest.skip("Freedoom is not installed")
    batch(["freedoom2.wad:MAP01", "freedoom2.wad:MAP30"], tmp_path, size=(60, 40))
    files = pictures(tmp_path)
    assert sorted(files) == ["freedoom2-MAP01-view.svg", "freedoom2-MAP30-view.svg"]
    assert len(set(files.values())) == 2
