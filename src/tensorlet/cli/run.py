"""`tensorlet run`."""

from __future__ import annotations

import click

from tensorlet.cli.options import device_option, input_options, model_options, note
from tensorlet.cli.text import printable
from tensorlet.tools.requests import InputSources, ModelChoice


@click.command("run")
@model_options
@input_options
@device_option
@click.option("--output", metavar="FILE", help="Write the outputs to a .npz or .json file.")
@click.option(
    "--daemon/--no-daemon",
    envvar="TENSORLET_DAEMON",
    help="Keep the model loaded in a background process, for the next run.",
)
def command(
    model: ModelChoice, sources: InputSources, device: str | None, output: str | None, daemon: bool
) -> None:
    """Run a SavedModel or a frozen graph once.

    Without --output, it prints a summary of each output.
    """
    if daemon and device is None:
        from tensorlet.daemon import command_line

        if command_line.can_forward(model, sources):
            lines = command_line.run(model, sources, output, note)
            if output is None:
                click.echo("\n".join(map(printable, lines)))
            return

    from tensorlet.tools.calls import open_call
    from tensorlet.tools.devices import on_device
    from tensorlet.tools.outputs import summary, writer_for

    write = None if output is None else writer_for(output)
    with on_device(device):
        outputs = open_call(model, sources, note).run()
    if write:
        write(outputs)
    else:
        click.echo("\n".join(map(printable, summary(outputs))))
