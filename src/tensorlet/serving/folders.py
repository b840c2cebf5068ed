"""Every look that the server's own process takes at a base path. These may block."""

from __future__ import annotations

import os
from collections.abc import Hashable

from tensorlet.core.errors import InvalidArgumentError, NotFoundError
from tensorlet.formats.files import op_errors
from tensorlet.tools.stamps import stamp

_GRAPH_FILES = {"saved_model.pb", "saved_model.pbtxt"}


def version_folders(base_path: str) -> dict[int, str]:
    """The numbered folders in a base path. A lone SavedModel is its own version 1."""
    if os.path.isfile(base_path):
        raise InvalidArgumentError(f"{base_path} is a file. Serve a SavedModel's folder.")
    with op_errors(base_path):
        names = sorted(os.listdir(base_path))
    numbered = {int(n): os.path.join(base_path, n) for n in names if n.isascii() and n.isdigit()}
    found = {n: path for n, path in numbered.items() if n < 1 << 63 and os.path.isdir(path)}
    if not found and _GRAPH_FILES.isdisjoint(names):
        raise NotFoundError(f"{base_path} holds neither a SavedModel nor numbered version folders.")
    return found or {1: base_path}


def folder_stamp(folder: str) -> Hashable:
    """A value that changes for as long as a version is being copied."""
    return stamp(folder)
