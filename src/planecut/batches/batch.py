"""Many models by many views, into one folder, going on from where an earlier run stopped."""

import hashlib
import logging
import os
import pickle
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Executor
from contextlib import suppress
from dataclasses import dataclass, field, replace
from importlib import metadata
from itertools import chain, islice
from pathlib import Path
from typing import Any, NamedTuple, TypeVar, Unpack

from planecut.base import jobs, workers
from planecut.base.arguments import as_flag, as_list, check_path
from planecut.base.atomic import PathLike, check_outputs, protecting
from planecut.base.files import reading
from planecut.batches import turntables
from planecut.batches.ledger import Ledger, Stamps, open_ledger, path_from, stamps_of
from planecut.errors import Error, InputError, WriteError, check_choice
from planecut.options.declaration import takes_options
from planecut.options.lines import with_section_of
from planecut.options.settings import Settings
from planecut.options.viewpoint import Size, Triple, ViewName, Viewpoint
from planecut.picture import FORMATS, render
from planecut.readers import FORMATS as MODEL_FORMATS
from planecut.readers import load, roots_of
from planecut.scene.camera import VIEWS
from planecut.scene.lights import Light
from planecut.scene.scene import Scene

_log = logging.getLogger("planecut")

Result = TypeVar("Result")


@dataclass
class BatchReport:
    """What a `batch` did. A picture is one view of one model in one format, with all its frames.

    Attributes:
        drawn: the number of pictures that were drawn.
        skipped: the number that an earlier run had finished.
        failures: why each bad model was not drawn, by the name that it was given under.
    """

    drawn: int = 0
    skipped: int = 0
    failures: dict[str, str] = field(default_factory=dict)


class _Request(NamedTuple):
    """What all pictures of a batch share."""

    viewpoint: Viewpoint
    lights: tuple[Light, ...]
    frames: int | None
    fps: float
    options: dict[str, Any]

    def digest(self) -> str:
        options = sorted(item for item in self.options.items() if item[0] != "threads")
        return hashlib.sha256(pickle.dumps((_version(), *self[:-1], options))).hexdigest()


class _ModelJob(NamedTuple):
    given: str
    source: str
    folder: Path
    pictures: dict[str, str | None]
    """The view of each file name."""
    request: _Request
    root: Path | None

    def paths(self, file: str) -> list[Path]:
        """What is written for one of the pictures."""
        path, frames = self.folder / file, self.request.frames
        return [path] if frames is None else turntables.frame_paths(path, frames)


@takes_options
def batch(
    models: Iterable[PathLike],
    folder: PathLike,
    views: ViewName | Sequence[ViewName] = (),
    formats: Sequence[str] = ("svg",),
    *,
    size: tuple[int, int] | str | Size | None = None,
    fov: float | None = None,
    ortho: bool = False,
    up: Triple | None = None,
    lights: Iterable[Light] = (),
    turntable: int | None = None,
    fps: float = 20,
    root: PathLike | None = None,
    executor: Executor | None = None,
    **options: Unpack[Settings],
) -> BatchReport:
    """Draw every model from every view, as `folder/NAME-VIEW.FORMAT`. A bad model is logged and passed over.

    A picture is skipped if it is there, and its model, the files that the model names and the options are all
    unchanged. A model whose name another has is called NAME-2, in this run and in later ones.

    Files are compared by size and time, and names that differ only in letter case count as one. A model whose
    picture would replace a file that any of the models reads is a bad one, unless the batch wrote that file
    itself. If the batch is killed, its workers end too. Dask hands a dead worker's models to another.

    Args:
        models: anything that `load` takes, and folders, which are searched to any depth for every format but
            TOML.
        views: named views. By default a scene's own camera, or else iso, as `NAME-view`.
        size, fov, ortho, up: as for `Camera.fit`. The size may also be one on paper, such as "90x60mm".
        lights: in place of each scene's own.
        formats: the suffixes of the files.
        turntable, fps: make each picture a turn of this many frames; see `turntable`.
        root: as for `load`.
        executor: runs one task for each model, and must see the same files. By default, processes on this
            machine do, `threads` of them.
        folder: for the pictures, and for the record of what was drawn. It takes one batch at a time.
    """
    names: list[Any] = [str(view).lower() for view in _as_list(views, "views")]
    suffixes = [str(suffix).lower().removeprefix(".") for suffix in _as_list(formats, "formats")]
    sized = None if size is None else Size.parse(size) if isinstance(size, str | Size) else Size(size)
    request = _Request(
        Viewpoint(up=up, fov=fov, ortho=as_flag(ortho, "ortho") or None, size=sized),
        Scene(lights=lights).lights,
        turntable,
        fps,
        {name: value for name, value in options.items() if value is not None},
    )
    _check(request, names, suffixes)
    turntables.check_executor(executor)
    check_path("folder", folder)
    models = _as_list(models, "models")
    for model in models:
        check_path("a model", model)
    sources = [source for model in models for source in _sources(os.fspath(model))]
    allowed = next(iter(roots_of(root)), None)
    output = Path(os.path.realpath(folder))
    try:
        output.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise WriteError(f"cannot make the folder {folder}: {error.strerror}") from error

    pictures = {f"-{view or 'view'}.{suffix}": view for view in names or [None] for suffix in suffixes}
    with open_ledger(output) as ledger:
        run = _Run(ledger, output, request, len(sources), executor)
        run.draw(run.tasks(sources, pictures, allowed))
    return run.report


class _Run:
    def __init__(
        self, ledger: Ledger, folder: Path, request: _Request, models: int, executor: Executor | None
    ) -> None:
        self._ledger, self._folder, self._request, self._models = ledger, folder, request, models
        self._digest = request.digest()
        self._executor, self._done = executor, 0
        self._finished: list[str] = []
        self._failed: list[_ModelJob] = []
        self.report = BatchReport()

    def tasks(
        self, sources: list[str], pictures: dict[str, str | None], root: Path | None
    ) -> Iterator[_ModelJob]:
        """One for each model that has pictures left to draw."""
        seen = set()
        for given in sources:
            source, key, stem = _identify(given, self._folder)
            name = self._ledger.name_for(key, stem)
            files = {} if name in seen else {name + ending: view for ending, view in pictures.items()}
            seen.add(name)
            wanted = {
                file: view for file, view in files.items() if not self._ledger.is_current(file, self._digest)
            }
            self.report.skipped += len(files) - len(wanted)
            self._finished += files.keys() - wanted.keys()
            if wanted:
                yield _ModelJob(given, source, self._folder, wanted, self._request, root)
            else:
                self._advance()

    def draw(self, tasks: Iterator[_ModelJob]) -> None:
        """A file in a picture's way may be another model's texture, so that picture waits for the rest."""
        waiting: list[_ModelJob] = []

        def is_clear(task: _ModelJob) -> bool:
            if any(self._ledger.is_in_the_way(file, task.paths(file)) for file in task.pictures):
                waiting.append(task)
                return False
            return True

        self._draw_all(filter(is_clear, tasks))
        if waiting:
            with protecting(self._files_read(waiting + self._failed)):
                harmless = list(filter(self._may_write, waiting))
            self._draw_all(iter(harmless))

    def _draw_all(self, tasks: Iterator[_ModelJob]) -> None:
        for task, outcome in self._outcomes(_draw, tasks):
            self._finish(task, outcome)

    def _files_read(self, unrecorded: list[_ModelJob]) -> set[Path]:
        """By all models. The ledger knows those of finished pictures, and the others are loaded to see."""
        files = {
            self._folder / path
            for file in self._finished
            for path in self._ledger.stamps(file)
            if path != file and not turntables.is_frame_of(Path(path), Path(file))
        }
        for task, outcome in self._outcomes(_files_of, iter(unrecorded)):
            files |= {Path(task.source)} if isinstance(outcome, BaseException) else outcome
        return files

    def _may_write(self, task: _ModelJob) -> bool:
        try:
            check_outputs(path for file in task.pictures for path in task.paths(file))
        except WriteError as error:
            self._finish(task, error)
            return False
        return True

    def _outcomes(
        self, work: Callable[[_ModelJob], Result], tasks: Iterator[_ModelJob]
    ) -> Iterator[tuple[_ModelJob, Result | BaseException]]:
        threads = self._request.options.get("threads")
        if self._executor:
            return workers.on_executor(
                work, (_on_threads(task, threads or 1) for task in tasks), self._executor
            )
        cores = jobs.thread_count(threads)
        first = list(islice(tasks, cores))
        if not first:
            return iter(())
        # Fewer models than cores share out the cores.
        return workers.on_this_machine(
            work, (_on_threads(task, cores // len(first)) for task in chain(first, tasks)), len(first)
        )

    def _finish(self, task: _ModelJob, outcome: dict[str, Stamps] | BaseException) -> None:
        if isinstance(outcome, BaseException):
            if isinstance(outcome, MemoryError):
                outcome = Error("out of memory")
            self._failed.append(task)
            text = str(outcome) if isinstance(outcome, Error) else f"{type(outcome).__name__}: {outcome}"
            cause = self.report.failures[task.given] = " ".join(text.removeprefix(f"{task.source}: ").split())
            _log.error("%s: %s", task.given, cause)
        else:
            for file, stamps in outcome.items():
                self._ledger.record(file, self._digest, stamps)
            self._finished += outcome
            self.report.drawn += len(outcome)
        self._advance()

    def _advance(self) -> None:
        self._done += 1
        jobs.report("models", self._done / self._models)


def _identify(given: str, folder: Path) -> tuple[str, str, str]:
    """What a worker is to load, what tells this model from all others, and its pictures' stem."""
    path, choice = Path(given), ""
    if not os.path.lexists(path) and ":" in path.name:  # As in "doom.wad:MAP01" and "demo:part".
        name, _, choice = path.name.partition(":")
        path, choice = path.with_name(name or "_"), f":{choice}"
    stem = re.sub(r'[\x00-\x1f<>:"/\\|?*]', "-", path.stem + choice)
    if not path.suffix or not os.path.lexists(path):
        return given, given, stem
    source = Path(os.path.realpath(path.parent), path.name)
    return f"{source}{choice}", path_from(folder, source) + choice, stem


def _on_threads(task: _ModelJob, threads: int) -> _ModelJob:
    return task._replace(request=task.request._replace(options=task.request.options | {"threads": threads}))


def _draw(task: _ModelJob) -> dict[str, Stamps]:
    """Runs on a worker. For each picture, returns the state of the files that it was made from and into."""
    request = task.request
    with reading() as read:
        scene = load(task.source, task.root)
    sources = stamps_of(read.consulted, task.folder)
    if request.lights:
        scene = Scene(scene, lights=request.lights, camera=scene.camera)
    made = {}
    for file, view in task.pictures.items():
        viewpoint, paths = replace(request.viewpoint, view=view), [task.folder / file]
        if request.frames is None:
            camera = viewpoint.camera(
                scene,
                section=with_section_of(scene, request.options)["section"],
                floor=bool(request.options.get("floor")),
            )
            render(scene, camera, **request.options).save(paths[0], **viewpoint.paper)
        else:
            camera = turntables.first_camera(scene, viewpoint)
            paths = turntables.turntable(
                scene, paths[0], request.frames, camera, fps=request.fps, **viewpoint.paper, **request.options
            )
        made[file] = sources | stamps_of(paths, task.folder)
    return made


def _files_of(task: _ModelJob) -> frozenset[Path]:
    """Runs on a worker. The files that the model reads, as far as it can be read."""
    with reading() as read, suppress(Error):
        load(task.source, task.root)
    return read.sources


def _check(request: _Request, views: list[str], suffixes: list[str]) -> None:
    """A mistake in the options is one error, not one for every model."""
    render(Scene(), request.viewpoint.camera(Scene()), **request.options)
    for view in views:
        check_choice("view", view, tuple(VIEWS))
    if not suffixes:
        raise InputError("a batch needs at least one format")
    turntables.check_frames(1 if request.frames is None else request.frames, request.fps)
    for suffix in suffixes:
        check_choice("format", suffix, FORMATS if request.frames is None else turntables.TURNTABLE_FORMATS)


def _sources(model: str) -> Iterator[str]:
    """The model itself, or those in a folder. Hidden files are left out, and TOML: it is rarely a scene."""
    if not Path(model).is_dir():
        yield model
        return
    suffixes = MODEL_FORMATS.keys() - {"toml"}
    for parent, folders, files in os.walk(model):
        folders[:] = sorted(name for name in folders if not name.startswith("."))
        for name in sorted(files):
            if not name.startswith(".") and name.rpartition(".")[2].lower() in suffixes:
                yield str(Path(parent, name))


def _as_list(items: Any, what: str) -> list[Any]:
    return [items] if isinstance(items, str | os.PathLike) else as_list(items, what, "names")


def _version() -> str:
    return next((package.version for package in metadata.distributions(name="planecut")), "")
