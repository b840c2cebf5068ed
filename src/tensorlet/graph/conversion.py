"""From Python and NumPy values to arrays, by TensorFlow's dtype rules."""

from __future__ import annotations

from typing import Any

import numpy as np

from tensorlet.core import dtypes
from tensorlet.core.dtypes import Array, DType

# The kinds of dtype that Python values of each NumPy kind may become.
_WIDENS_TO = {"b": "biufcV", "i": "iufcV", "u": "iufcV", "f": "fcV", "c": "c"}
_LARGEST_FLOAT32 = 3.4e38


def to_array(
    value: Any, dtype: DType | None = None, hint: DType | None = None, *, copy: bool = True
) -> tuple[Array, DType]:
    """An array and its dtype. `dtype` is required of the value; `hint` is used if it fits."""
    if type(value) is float and (dtype or hint or dtypes.float32) is dtypes.float32:
        if abs(value) < _LARGEST_FLOAT32:  # so that NumPy has no overflow to warn of
            return np.array(value, np.float32), dtypes.float32
    elif (
        type(value) is int
        and (dtype or hint or dtypes.int32) is dtypes.int32
        and abs(value) < 2**31
    ):
        return np.array(value, np.int32), dtypes.int32
    array = np.asarray(value)
    if array.dtype.kind in "OSUT":
        if dtype not in (None, dtypes.string):
            raise TypeError(f"Cannot convert text or objects to a tensor of dtype {dtype}")
        return _byte_strings(value), dtypes.string
    typed = hasattr(value, "dtype") or _leads_with_array(value)
    if dtype is None:
        natural = dtypes.from_numpy(array.dtype) if typed else _python_dtype(array)
        dtype = hint if hint is not None and _fits(array, hint) else natural
    elif not (_fits(array, dtype) or (typed and dtype.numpy.kind != "O")):
        raise TypeError(f"Cannot convert {_brief(value)} to a tensor of dtype {dtype.name}")
    with np.errstate(all="ignore"):
        return array.astype(dtype.numpy, copy=copy and typed), dtype


def _leads_with_array(value: Any) -> bool:
    while isinstance(value, list | tuple) and value:
        value = value[0]
    return hasattr(value, "dtype")


def _fits(array: Array, dtype: DType) -> bool:
    return array.size == 0 or dtype.numpy.kind in _WIDENS_TO.get(array.dtype.kind, "fV")


def _python_dtype(array: Array) -> DType:
    if array.dtype.kind == "i" and np.array_equal(array, array.astype(np.int32)):
        return dtypes.int32
    return dtypes.float32 if array.dtype.kind == "f" else dtypes.from_numpy(array.dtype)


def _byte_strings(value: Any) -> Array:
    source = np.array(value, object)
    if {bytes}.issuperset(map(type, source.flat)):
        return source
    strings = np.empty(source.size, object)
    for index, item in enumerate(source.flat):
        if not isinstance(item, bytes | str):
            raise ValueError(f"Cannot convert {_brief(item)} to an element of a tensor")
        strings[index] = item.encode() if isinstance(item, str) else bytes(item)
    return strings.reshape(source.shape)


def _brief(value: Any) -> str:
    import reprlib

    return reprlib.repr(value)
