"""Open CASCADE in a process of its own: it cannot be interrupted, prints, and may crash on a damaged file.

It takes a second to start, so a process waits a little for more work. A job is a folder: it holds the call
and its files, and gets what the call prints and returns.
"""

import atexit
import logging
import os
import pickle
import pkgutil
import re
import subprocess
import sys
import tempfile
import threading
import time
from collections import defaultdict
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from planecut import limits
from planecut.base import jobs
from planecut.errors import LimitError

_WARNING = "planecut: "
_COMPLAINT = re.compile(r"(?:[ *]*(?=ERR|Error)|[\w.]+Error: )(.*?)[ *]*$")
_LIFE, _REUSE = 40, 30  # Idle seconds after which a process ends, and after which it gets no more work.
_POLLS = 0.0005, 0.05  # Seconds.
_USUAL_SPEED = 1e6  # Bytes a second. Open CASCADE reports no progress, so it is estimated.


class Outcome(NamedTuple):
    value: Any
    """None if the call failed."""
    warnings: list[str]
    complaints: list[str]


class _Worker:
    def __init__(self) -> None:
        paths = os.pathsep.join(str(Path(entry).absolute()) for entry in sys.path)
        self.process = subprocess.Popen(
            [sys.executable, "-P", "-c", f"from {__name__} import serve; serve()"],
            env={**os.environ, "PYTHONPATH": paths},
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            bufsize=0,
        )
        self.last_used = time.time()

    def do(self, folder: Path, usual_seconds: float) -> None:
        start = time.monotonic()
        with suppress(BrokenPipeError):
            pickle.dump(folder, self.process.stdin)  # type: ignore[arg-type]
        while True:
            elapsed = time.monotonic() - start
            jobs.report("meshing", elapsed / (elapsed + usual_seconds))
            if (folder / "result").exists() or self.process.poll() is not None:
                break
            time.sleep(min(max(elapsed / 20, _POLLS[0]), _POLLS[1]))
        self.last_used = time.time()

    def end(self) -> None:
        with self.process:
            self.process.kill()


# By our process, since a fork may not share them, and by library, since each brings its own Open CASCADE.
_idle: defaultdict[tuple[int, str], list[_Worker]] = defaultdict(list)


@atexit.register
def _end_all() -> None:
    for (owner, _), workers in _idle.items():
        while owner == os.getpid() and workers:
            workers.pop().end()


def _free_worker(idle: list[_Worker]) -> _Worker:
    while True:
        try:
            worker = idle.pop()
        except IndexError:
            return _Worker()
        if worker.process.poll() is None and time.time() - worker.last_used < _REUSE:
            return worker
        worker.end()


def run(library: str, function: str, *arguments: Any, files: Mapping[str, bytes] = {}) -> Outcome:
    """Call "module:name" among these files. A `LimitError`, or an error that it returns, is raised."""
    with tempfile.TemporaryDirectory(prefix="planecut-") as name:
        folder, own_limits = Path(name), {key: getattr(limits, key) for key in dir(limits) if key.isupper()}
        for file, data in {
            **files,
            "log": b"",
            "call": pickle.dumps((function, arguments, own_limits)),
        }.items():
            (folder / file).write_bytes(data)
        idle = _idle[os.getpid(), library]
        worker, is_sound = _free_worker(idle), False
        try:
            worker.do(folder, 1 + sum(map(len, files.values())) / _USUAL_SPEED)
            value = pickle.loads((folder / "result").read_bytes()) if (folder / "result").exists() else None
            output = re.sub(r"\x1b\[[\d;]*m", "", (folder / "log").read_text(errors="replace")).splitlines()
            complaints = [" ".join(match[1].split()) for line in output if (match := _COMPLAINT.match(line))]
            if isinstance(value, Exception):
                raise value
            is_sound = value is not None and not complaints
        finally:
            if is_sound:
                idle.append(worker)
            else:
                worker.end()
    warnings = [line.removeprefix(_WARNING) for line in output if line.startswith(_WARNING)]
    return Outcome(value, warnings, complaints)


def serve() -> None:
    """What the other process does, until its input ends."""
    logging.basicConfig(format=f"\n{_WARNING}%(message)s")
    while True:
        (timer := threading.Timer(_LIFE, os._exit, [0])).start()
        try:
            folder = pickle.load(sys.stdin.buffer)
        finally:
            timer.cancel()
        _enter(folder, folder / "log")
        function, arguments, own_limits = pickle.loads(Path("call").read_bytes())
        vars(limits).update(own_limits)
        try:
            Path("draft").write_bytes(pickle.dumps(pkgutil.resolve_name(function)(*arguments)))
        except LimitError as error:
            Path("draft").write_bytes(pickle.dumps(error))
        _enter(folder.parent, Path(os.devnull))  # Windows deletes nothing that is in use.
        (folder / "draft").rename(folder / "result")


def _enter(folder: Path, log: Path) -> None:
    os.chdir(folder)
    with log.open("wb") as file:
        for stream in (sys.stdout, sys.stderr):
            stream.flush()
            os.dup2(file.fileno(), stream.fileno())
