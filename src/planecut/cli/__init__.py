"""The `planecut` command. Each subcommand is a module here that defines `command`."""

import errno
import gc
import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from importlib import import_module
from types import ModuleType
from typing import Any

import click

from planecut.errors import Error

_COMMANDS = (
    "render",
    "info",
    "convert",
    "sheet",
    "outline",
    "plot",
    "plan",
    "elevation",
    "tree",
    "compare",
    "view",
    "dungeon",
    "image",
    "batch",
)
_NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)


def _imported(name: str) -> ModuleType:
    """A module of this package. What importing makes is there to stay, so the collector is spared it."""
    module = f"{__name__}.{name}"
    if module in sys.modules or not gc.isenabled():
        return import_module(module)
    gc.disable()
    try:
        return import_module(module)
    finally:
        gc.freeze()
        gc.enable()


@contextmanager
def _unwinding_on_terminate() -> Iterator[None]:
    """SIGTERM then ends child processes and removes drafts, as Ctrl-C does."""
    is_ours = threading.current_thread() is threading.main_thread()
    if not is_ours or signal.getsignal(signal.SIGTERM) != signal.SIG_DFL:
        yield
        return
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    try:
        yield
    finally:
        signal.signal(signal.SIGTERM, signal.SIG_DFL)


class _Commands(click.Group):
    """Imports a subcommand when it is called, and shows whatever is no bug of planecut's as one line."""

    def main(self, *args: Any, **options: Any) -> Any:
        try:
            with _unwinding_on_terminate():
                return super().main(*args, **options)
        except MemoryError:
            cause = "out of memory: try a smaller model or picture, or fewer --threads"
        except OSError as error:
            if error.errno not in _NO_ROOM:
                raise
            cause = f"cannot write the output: {error.strerror}"
            with suppress(OSError):  # Or Python would try again as it exits, and complain again.
                sys.stdout.close()
        click.ClickException(cause).show()
        raise SystemExit(1)

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        return _imported(cmd_name).command if cmd_name in _COMMANDS else None

    def invoke(self, ctx: click.Context) -> Any:
        try:
            with _imported("progress").progress_bar():
                return super().invoke(ctx)
        except Error as error:
            raise click.ClickException(" ".join(str(error).splitlines())) from error


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="planecut")
def main() -> None:
    """Exact pictures of 3D models, with no GPU."""
