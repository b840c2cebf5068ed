"""Replacing the files of a folder all at once."""

from __future__ import annotations

import os
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

from tensorlet.core import urls
from tensorlet.formats.files import op_errors

_AT_FDCWD, _EXCHANGE = -100, 2  # the flag has one value on Linux and macOS


@contextmanager
def replacing(folder: str, marker: str, is_stale: Callable[[str], bool]) -> Iterator[str]:
    """Give an empty folder to fill, whose files then become those of `folder`.

    The file `marker` says that a folder is complete. Old files stay unless a new one has their
    name or `is_stale` holds for their relative path.
    """
    if urls.is_remote(folder):
        from tensorlet.storage.publishing import publishing

        with publishing(folder, marker, is_stale) as staged:
            yield staged
        return
    folder = os.path.realpath(urls.plain(folder))
    name = f".{os.path.basename(folder)[:64]}.tempstate{os.urandom(6).hex()}"
    staged = os.path.join(folder, name)
    with op_errors(folder):
        os.makedirs(staged)
        try:
            yield staged
            _sync_folders(staged)
            beside = os.path.join(os.path.dirname(folder), name)
            has_old = os.path.exists(os.path.join(folder, marker))
            if not (has_old and _swap(staged, beside, folder, is_stale)):
                _move_in(staged, folder, marker, is_stale)
        finally:
            shutil.rmtree(staged, ignore_errors=True)


def _swap(staged: str, beside: str, folder: str, is_stale: Callable[[str], bool]) -> bool:
    """Exchange the two folders in one step. False where the system cannot, as at a mount point."""
    is_current = os.path.samefile(folder, ".")
    try:
        shutil.copymode(folder, staged)
        os.rename(staged, beside)
    except OSError:
        return False
    if not _exchange(beside, folder):
        os.rename(beside, staged)
        return False
    if is_current:
        os.chdir(folder)
    _keep_others(beside, folder, "", is_stale)
    _sync(os.path.dirname(folder))
    shutil.rmtree(beside, ignore_errors=True)
    return True


def _exchange(first: str, second: str) -> bool:
    import ctypes

    if os.name != "posix":
        return False
    system, a, b = ctypes.CDLL(None), os.fsencode(first), os.fsencode(second)
    if hasattr(system, "renameat2"):
        return not system.renameat2(_AT_FDCWD, a, _AT_FDCWD, b, _EXCHANGE)
    return hasattr(system, "renamex_np") and not system.renamex_np(a, b, _EXCHANGE)


def _keep_others(old: str, new: str, inside: str, is_stale: Callable[[str], bool]) -> None:
    for name in os.listdir(os.path.join(old, inside)):
        path = os.path.join(inside, name)
        source, target = os.path.join(old, path), os.path.join(new, path)
        if not os.path.lexists(target):
            if not is_stale(path):
                os.rename(source, target)
        elif os.path.isdir(source) and os.path.isdir(target) and not os.path.islink(source):
            _keep_others(old, new, path, is_stale)


def _move_in(staged: str, folder: str, marker: str, is_stale: Callable[[str], bool]) -> None:
    """File by file, without the marker meanwhile, so that no reader sees a mixture."""
    with suppress(FileNotFoundError):
        os.unlink(os.path.join(folder, marker))
    for source, _, names in os.walk(staged):
        inside = source[len(staged) + 1 :]
        os.makedirs(os.path.join(folder, inside), exist_ok=True)
        for name in os.listdir(os.path.join(folder, inside)):
            if is_stale(os.path.join(inside, name)):
                os.unlink(os.path.join(folder, inside, name))
        for name in names:
            if inside or name != marker:
                os.replace(os.path.join(source, name), os.path.join(folder, inside, name))
        _sync(os.path.join(folder, inside))
    os.replace(os.path.join(staged, marker), os.path.join(folder, marker))
    _sync(folder)


def _sync_folders(top: str) -> None:
    for folder, _, _ in os.walk(top):
        _sync(folder)


def _sync(folder: str) -> None:
    with suppress(OSError):  # not every system can
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
