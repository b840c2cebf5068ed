"""Reading and writing whole files, with errors that say what to do next."""

from __future__ import annotations

import errno
import mmap
import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from typing import Any

from tensorlet.core import errors
from tensorlet.core.errors import DataLossError, OpError

_LFS_POINTER = b"version https://git-lfs."
_ERRORS: dict[int | None, type[OpError]] = {
    errno.ENOENT: errors.NotFoundError,
    errno.EACCES: errors.PermissionDeniedError,
    errno.EPERM: errors.PermissionDeniedError,
    errno.EROFS: errors.PermissionDeniedError,
    errno.EEXIST: errors.AlreadyExistsError,
    errno.EISDIR: errors.FailedPreconditionError,
    errno.ENOTDIR: errors.FailedPreconditionError,
    errno.ENAMETOOLONG: errors.InvalidArgumentError,
    errno.ENOSPC: errors.ResourceExhaustedError,
    errno.EDQUOT: errors.ResourceExhaustedError,
    errno.EFBIG: errors.ResourceExhaustedError,
    errno.EMFILE: errors.ResourceExhaustedError,
    errno.ENOMEM: errors.ResourceExhaustedError,
}


@contextmanager
def op_errors(path: str) -> Iterator[None]:
    """Turn the system's errors about `path` into the OpErrors that TensorFlow raises."""
    try:
        yield
    except OSError as error:
        kind = _ERRORS.get(error.errno, errors.UnknownError)
        raise kind(f"{path}: {error.strerror or error}") from None


def damaged(path: str, cause: object) -> DataLossError:
    return DataLossError(f"{path} is truncated or corrupt: {cause}. Download or save it again.")


def read_stored(path: str) -> bytes:
    """The contents of one of a model's files."""
    with op_errors(path), open(path, "rb") as file:
        return _unless_pointer(file.read(), path)


def map_stored(path: str) -> Any:
    """The contents of one of a model's files as a read-only buffer, mapped and not read."""
    with op_errors(path), open(path, "rb") as file:
        if not os.fstat(file.fileno()).st_size:
            return b""
        return _unless_pointer(mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ), path)


def _unless_pointer(data: Any, path: str) -> Any:
    if data[: len(_LFS_POINTER)] == _LFS_POINTER:
        raise DataLossError(
            f"{path} is a Git LFS pointer, not the file itself. Run `git lfs pull` to fetch it."
        )
    return data


def write_whole(path: str, pieces: Iterable[Any]) -> None:
    """Write buffers to a file that appears complete or not at all. Maps of an old one survive."""
    temporary = f"{path}.tempstate{os.urandom(6).hex()}"
    with op_errors(path):
        os.makedirs(os.path.dirname(path) or ".", exist_ok=True)
        try:
            with open(temporary, "xb") as file:
                file.writelines(pieces)
                file.flush()
                os.fsync(file.fileno())
            os.replace(temporary, path)
        finally:
            with suppress(FileNotFoundError):
                os.unlink(temporary)
