"""`tensorlet compile`."""

from __future__ import annotations

import functools

import click

from tensorlet.cli.options import input_options, model_options, note
from tensorlet.cli.text import counted, printable
from tensorlet.core import settings
from tensorlet.tools.requests import InputSources, ModelChoice


@click.command("compile")
@model_options
@input_options
@click.option("--emit", "folder", metavar="DIR", help="Write each kernel's IR and assembly there.")
def command(model: ModelChoice, sources: InputSources, folder: str | None) -> None:
    """Compile a model ahead of time, into the cache."""
    from tensorlet.tools.calls import open_call
    from tensorlet.tools.compiling import emit, fill_cache

    note_once = functools.cache(note)

    def trial() -> None:
        open_call(model, sources, note_once).run()

    count = fill_cache(trial)
    outcome = f"Compiled {counted(count, 'step')} into" if count else "Nothing new to compile for"
    click.echo(printable(f"{outcome} the cache {settings.cache_folder()}"))
    if folder is not None:
        click.echo(printable(f"Wrote {counted(emit(trial, folder), 'kernel')} to {folder}"))
