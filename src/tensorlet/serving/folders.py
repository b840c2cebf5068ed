"""Every look that the server's own process takes at a base path. These may block."""

from __future__ import annotations

from collections.abc import Hashable

from tensorlet.core import urls
from tensorlet.core.errors import InvalidArgumentError, NotFoundError
from tensorlet.formats.locations import is_packed
from tensorlet.storage.filesystem import entries, is_file
from tensorlet.tools.stamps import stamp

_GRAPH_FILES = {"saved_model.pb", "saved_model.pbtxt"}


def version_folders(base_path: str) -> dict[int, str]:
    """The numbered folders in a base path. A lone SavedModel, or its archive, is version 1."""
    if urls.is_web(base_path) or is_file(base_path):
        if urls.is_remote(base_path) or is_packed(base_path):
            return {1: base_path}
        raise InvalidArgumentError(f"{base_path} is a file. Serve a SavedModel's folder.")
    names = entries(base_path)
    numbered = sorted(n for n in names if n.isascii() and n.isdigit() and names[n].is_folder)
    found = {int(n): urls.join(base_path, n) for n in numbered if int(n) < 1 << 63}
    if not found and _GRAPH_FILES.isdisjoint(names):
        raise NotFoundError(f"{base_path} holds neither a SavedModel nor numbered version folders.")
    return found or {1: base_path}


def folder_stamp(folder: str) -> Hashable:
    """A value that changes for as long as a version is being copied."""
    return stamp(folder)
