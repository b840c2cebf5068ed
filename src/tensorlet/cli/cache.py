"""`tensorlet cache`."""

from __future__ import annotations

import click

from tensorlet.cli.text import columns, printable


@click.group("cache")
def command() -> None:
    """Inspect or empty the cache of compiled models."""


@command.command("info")
def info() -> None:
    """Show the cache's folder, size and limit."""
    from tensorlet.storage.cache import usage

    found = usage()
    rows = [
        ("Folder", found.folder),
        ("Entries", f"{found.entries:,}"),
        ("Size", _megabytes(found.size)),
        ("Limit", _megabytes(found.limit)),
    ]
    click.echo("\n".join(columns(rows, "")))
    if not found.usable:
        click.echo("It is ignored: it must be your own folder, to which nobody else can write.")


@command.command("clean")
def clean() -> None:
    """Remove every entry."""
    from tensorlet.formats.files import op_errors
    from tensorlet.storage import cache

    before = cache.usage()
    with op_errors(before.folder):
        cache.clean()
    click.echo(printable(f"Removed {_megabytes(before.size)} from {before.folder}"))


def _megabytes(size: int) -> str:
    return f"{size / 1e6:,.1f} MB"
