"""The one place where records and text lines are opened as streams of bytes."""

from __future__ import annotations

from typing import BinaryIO, Literal


def open_stream(path: str, mode: Literal["rb", "wb"]) -> BinaryIO:
    """Open a file to be read or written from start to end. Failures are OSErrors."""
    return open(path, mode)
