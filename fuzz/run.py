"""Fuzz one kind of file: `run.py CORPUS KIND [libFuzzer's options]`. See README.md."""

import logging
import os
import resource
import signal
import sys
import tempfile
import traceback
import warnings
from contextlib import suppress
from pathlib import Path
from random import Random

import atheris
import mutations

MUTATIONS = {
    "obj": mutations.text,
    "mtl": mutations.text,
    "stl": mutations.text_or_bytes,
    "ply": mutations.text_or_bytes,
    "off": mutations.text,
    "gltf": mutations.text,
    "glb": mutations.glb,
    "3mf": mutations.in_archive(mutations.text),
    "dae": mutations.text,
    "wad": mutations.wad,
    "toml": mutations.text,
    "json": mutations.text,
    "step": mutations.text,
    "iges": mutations.text,
    "ifczip": mutations.in_archive(mutations.text),
    "bsp": mutations.in_archive(mutations.array),
    "bspi": mutations.coded_image,
}
_CPU_SECONDS = 3
_WARM_UPS = 8
_LONGEST_MESSAGE = 2000
_MEMORY_JUMP_KB = 200_000
_ADDRESS_SPACE = 4 << 30


class Hang(BaseException):
    """Not an Exception, which a reader might catch."""


def main(corpus: Path, kind: str, options: list[str]) -> None:
    atheris.instrument_imports(include=["planecut"]).__enter__()  # For good: modules load on first use.
    import targets

    from planecut import Error, limits

    # With low limits, whatever is still slow or large has escaped them.
    limits.MAX_FACES, limits.MAX_OBJECTS, limits.MAX_PIXELS = 20_000, 1000, 1 << 18
    if "asan" not in os.environ.get("LD_PRELOAD", ""):  # The sanitizer reserves terabytes.
        resource.setrlimit(resource.RLIMIT_AS, (_ADDRESS_SPACE, _ADDRESS_SPACE))
    signal.signal(signal.SIGVTALRM, _raise_hang)
    logging.disable()
    (findings := corpus / "findings").mkdir(exist_ok=True)
    path = Path(tempfile.mkdtemp(dir=corpus, prefix="scratch")) / f"input.{kind}"
    for seed in sorted((corpus / kind).iterdir())[
        :_WARM_UPS
    ]:  # Instrumenting a module would pass for a hang.
        path.write_bytes(seed.read_bytes())
        with suppress(Exception):
            targets.use(path)
    warnings.simplefilter("error")
    warnings.filterwarnings("ignore", category=DeprecationWarning, module="(?!planecut)")

    def check() -> None:
        before = _peak_memory()
        signal.setitimer(signal.ITIMER_VIRTUAL, _CPU_SECONDS)
        message = ""
        try:
            targets.use(path)
        except Error as error:
            message = str(error)
        finally:
            signal.setitimer(signal.ITIMER_VIRTUAL, 0)
        assert message.isprintable(), f"not one line: {message!r}"
        assert len(message) < _LONGEST_MESSAGE, "a flood of text"
        assert _peak_memory() - before < _MEMORY_JUMP_KB, "memory out of proportion"

    def run(data: bytes) -> None:
        path.write_bytes(data)
        try:
            check()
        except (Exception, Hang) as error:  # Keep one file for each place, and go on.
            frames = traceback.extract_tb(error.__traceback__)
            last = ([frame for frame in frames if "planecut" in Path(frame.filename).parts] or frames)[-1]
            file = findings / f"{type(error).__name__}-{Path(last.filename).stem}-{last.lineno}.{kind}"
            if not file.exists():
                file.write_bytes(data)
                print(f"FINDING {file}: {str(error)[:400]}", flush=True)

    def mutate(data: bytes, most: int, seed: int) -> bytes:
        random = Random(seed)
        try:
            return MUTATIONS[kind](data, random)[:most]
        except Exception:  # An earlier mutation broke the container.
            return mutations.any_bytes(data, random)[:most]

    defaults = ["-max_len=40000", "-timeout=60", f"-artifact_prefix={findings}/{kind}-"]
    atheris.Setup([sys.argv[0], *defaults, *options, str(corpus / kind)], run, custom_mutator=mutate)
    atheris.Fuzz()


def _peak_memory() -> int:
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss


def _raise_hang(*_: object) -> None:
    raise Hang(f"over {_CPU_SECONDS} CPU seconds")


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2], sys.argv[3:])
