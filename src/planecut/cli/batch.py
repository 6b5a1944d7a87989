"""`planecut batch`."""

from contextlib import nullcontext
from typing import IO, Any

import click

from planecut.base.atomic import protecting
from planecut.base.workers import cluster
from planecut.batches.batch import batch
from planecut.cli import common
from planecut.errors import InputError, ReadError
from planecut.scene.camera import VIEWS


@click.command("batch")
@click.argument("models", nargs=-1)
@click.option(
    "--list",
    "listing",
    type=click.File(encoding="utf-8-sig", errors="surrogateescape"),
    help="A file with a model on each line; - is standard input.",
)
@click.option(
    "-o", "--output", required=True, metavar="FOLDER", help="Gets NAME-VIEW.FORMAT for each picture."
)
@click.option("--view", "views", multiple=True, metavar="NAME", help=f"One or more of {', '.join(VIEWS)}.")
@click.option(
    "--format",
    "formats",
    multiple=True,
    default=["svg"],
    metavar="SUFFIX",
    help="One or more.  [default: svg]",
)
@common.lens_options
@common.render_options
@common.turntable_options
@click.option(
    "--scheduler", metavar="ADDRESS", help="Run on this Dask cluster, which must see the same files."
)
@common.root_option
def command(
    models: tuple[str, ...],
    listing: IO[str] | None,
    output: str,
    views: tuple[str, ...],
    formats: tuple[str, ...],
    scheduler: str | None,
    **options: Any,
) -> None:
    """Draw many MODELS, or folders of them. Run it again to go on where it stopped.

    Without --view, each scene's own camera, or else iso, gives NAME-view. A bad model is reported and passed
    over, and the exit status is then 1.
    """
    listed = [line.strip().strip('"') for line in listing or () if line.strip()]
    if listing and any("\0" in line for line in listed):
        raise ReadError(f"{listing.name} is not UTF-8 text; it may have been saved as UTF-16")
    if not models and not listed:
        raise InputError("name the models, or a file that lists them with --list")
    with (
        protecting([listing.name] if listing else []),
        cluster(scheduler) if scheduler else nullcontext() as executor,
    ):
        report = batch(
            [*models, *listed],
            output,
            _split(views),
            _split(formats),
            executor=executor,
            **common.given(options),
        )
    click.echo(
        f"{report.drawn:,} pictures drawn, {report.skipped:,} already there,"
        f" {len(report.failures):,} models failed"
    )
    if report.failures:
        raise SystemExit(1)


def _split(values: tuple[str, ...]) -> list[Any]:
    return [item.strip() for value in values for item in value.split(",")]
