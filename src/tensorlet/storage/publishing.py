"""Uploading a set of files so that readers see all of it or none."""

from __future__ import annotations

import os
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

from tensorlet.core import urls
from tensorlet.core.errors import OpError, UnimplementedError
from tensorlet.storage.failures import op_errors
from tensorlet.storage.filesystem import find
from tensorlet.storage.stores import Store


@contextmanager
def publishing(folder: str, marker: str, is_stale: Callable[[str], bool]) -> Iterator[str]:
    """Give an empty local folder to fill, whose files then become those of a remote one.

    The file `marker` says that the set is complete, so it comes last. Old files stay unless a new
    one has their name or `is_stale` holds for their relative path.
    """
    if urls.is_web(folder):
        raise UnimplementedError(f"{folder}: files on the web can be read, but not changed")
    store = Store(folder)
    with op_errors(folder), tempfile.TemporaryDirectory(prefix="tensorlet-") as staged:
        yield staged
        paths = [os.path.join(top, name) for top, _, names in os.walk(staged) for name in names]
        names = sorted((os.path.relpath(path, staged) for path in paths), key=marker.__eq__)
        has_old = find(urls.join(folder, marker)) is not None
        # An earlier save stays whole during the upload, and goes only for moves within the store.
        suffix = f".tempstate{os.urandom(6).hex()}" if has_old else ""
        try:
            for name in names:
                if name == marker and not has_old:
                    _remove_stale(store, folder, names, is_stale)
                store.put(urls.join(folder, name + suffix), os.path.join(staged, name))
        except BaseException:
            for name in names if has_old else ():
                with suppress(OSError, OpError):
                    store.remove(urls.join(folder, name + suffix))
            raise
        if has_old:
            store.remove(urls.join(folder, marker))
            _remove_stale(store, folder, [name + suffix for name in names], is_stale)
            for name in names:
                store.rename(urls.join(folder, name + suffix), urls.join(folder, name))


def _remove_stale(
    store: Store, folder: str, new: list[str], is_stale: Callable[[str], bool]
) -> None:
    for inside in {os.path.dirname(name) for name in new}:
        with suppress(FileNotFoundError):
            for name, entry in store.entries(urls.join(folder, inside)).items():
                path = os.path.join(inside, name)
                if path not in new and is_stale(path) and not entry.is_folder:
                    store.remove(urls.join(folder, path))
