"""`tensorlet batch`."""

from __future__ import annotations

import codecs
import csv
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

import click

from tensorlet.cli.options import device_option, input_options, model_options, note
from tensorlet.cli.text import counted, printable
from tensorlet.core.errors import CancelledError
from tensorlet.core.urls import without_credentials
from tensorlet.tools.batch.request import (
    DATA_FORMATS,
    OUTPUT_FORMATS,
    PART_IMAGES,
    PART_ROWS,
    BatchRequest,
)
from tensorlet.tools.requests import InputSources, ModelChoice


def _columns(context: object, option: object, texts: tuple[str, ...]) -> tuple[Any, ...]:
    found = {}
    for text in texts:
        name, _, columns = text.partition("=")
        if not (name and columns.strip()) or name in found:
            raise click.BadParameter(f"{text!r} must be INPUT=COLUMN, once for each input.")
        found[name] = tuple(next(csv.reader(columns.splitlines(), skipinitialspace=True)))
    return tuple(found.items())


def _encoding(context: object, option: object, name: str) -> str:
    try:
        "".encode(name)
    except LookupError:
        raise click.BadParameter(f"{name!r} is not an encoding, such as cp1252.") from None
    name = codecs.lookup(name).name
    return "utf-8-sig" if name == "utf-8" else name


@click.command("batch")
@model_options
@click.option(
    "--data",
    metavar="PATH_OR_GLOB",
    required=True,
    multiple=True,
    help="A file, folder, URL or quoted pattern: CSV, JSON Lines, Parquet, TFRecord or images.",
)
@click.option("--output", metavar="DIR", required=True, help="The folder for the results.")
@click.option(
    "--format",
    "output_format",
    type=click.Choice(OUTPUT_FORMATS),
    default="parquet",
    help="The format of the results [parquet].",
)
@click.option("--keep", metavar="COLUMN", multiple=True, help="A column to copy to the results.")
@click.option(
    "--column",
    "columns",
    metavar="INPUT=COLUMN,...",
    multiple=True,
    callback=_columns,
    help="Feed an input from a column of another name, or from several as a vector.",
)
@input_options
@click.option("--rejects", metavar="FILE", help="Put bad rows in this .jsonl or .csv, and go on.")
@click.option("--cluster", metavar="ADDRESS", help="Score on this Ray cluster: HOST:PORT or auto.")
@device_option
@click.option(
    "--data-format", type=click.Choice(DATA_FORMATS), help="If the files' names do not tell."
)
@click.option(
    "--encoding",
    metavar="NAME",
    default="utf-8",
    callback=_encoding,
    help="Of CSV and JSON Lines data [utf-8].",
)
@click.option("--decimal-comma", is_flag=True, help="Read a CSV's 1,5 as one and a half.")
@click.option(
    "--batch-size", metavar="N", type=click.IntRange(1), help="Rows in a call [by their size]."
)
@click.option(
    "--unbatched", is_flag=True, help="Call the model once for each row, with no batch axis."
)
@click.option(
    "--part-rows",
    metavar="N",
    type=click.IntRange(1),
    help=f"The most rows in a file of results [{PART_ROWS}, or {PART_IMAGES} images].",
)
def command(model: ModelChoice, sources: InputSources, cluster: str | None, **options: Any) -> None:
    """Score every row of a data set.

    Columns feed the inputs of the same names, and --input gives one the same value for all rows.
    A run that was stopped resumes when it is started again.
    """
    from tensorlet.tools.batch.running import Run
    from tensorlet.tools.devices import on_device

    request, executor = BatchRequest(**options), None
    if cluster is not None:
        from tensorlet.cluster.scoring import score_on_ray

        executor = partial(score_on_ray, cluster)
    try:
        with on_device(None if executor else request.device):  # the workers find their own
            run = Run(model, sources, request, note)
            with _progress_bar(run.weight) as advance:
                summary = run.complete(advance, executor)
    except KeyboardInterrupt:
        raise CancelledError("Interrupted. The same command resumes from here.") from None
    lines = [
        f"{counted(summary.rows, 'row')} in {counted(summary.parts, 'part')}: {request.output}"
    ]
    if summary.rows_resumed:
        lines.append(f"{counted(summary.rows_resumed, 'row')} kept from an earlier run")
    if summary.rejected:
        lines.append(f"{counted(summary.rejected, 'row')} rejected: {request.rejects}")
    click.echo("\n".join(printable(without_credentials(line)) for line in lines))


@contextmanager
def _progress_bar(total: int | None) -> Iterator[Callable[[int, float], None]]:
    if not sys.stderr.isatty():
        yield lambda rows, weight: None
        return
    from rich import progress
    from rich.console import Console

    columns = (
        *(progress.BarColumn(), progress.TaskProgressColumn(), "{task.fields[rows]:,} rows"),
        *(progress.TimeElapsedColumn(), progress.TimeRemainingColumn()),
    )
    with progress.Progress(
        *columns, console=Console(stderr=True), transient=True, refresh_per_second=4
    ) as bar:
        task, done = bar.add_task("", total=total, rows=0), 0

        def advance(rows: int, weight: float) -> None:
            nonlocal done
            done += rows
            bar.update(task, advance=weight, rows=done)

        yield advance
