"""Gathers one feature of a batch of Examples or SequenceExamples into tensors.

`Lists` holds the feature's values in each record, or at each step of a sequence; None stands for
a feature that is absent or has no kind.
"""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence
from functools import cache
from itertools import chain
from typing import Any, TypeAlias

import numpy as np

from tensorlet.core import dtypes, limits, shapes
from tensorlet.core.dtypes import Array, DType
from tensorlet.core.errors import InvalidArgumentError, require
from tensorlet.core.shapes import Dims
from tensorlet.ops.bytestrings import items, sparse_layout, splits_of

Lists: TypeAlias = list[Any]

_FIELDS = {dtypes.float32: "float_list", dtypes.int64: "int64_list", dtypes.string: "bytes_list"}


@cache
def _schema() -> tuple[Any, type[Exception]]:
    from google.protobuf.message import DecodeError

    from tensorlet.formats import example_pb2

    return example_pb2, DecodeError


def parse_records(serialized: Array, message: str) -> list[Any]:
    require(serialized.ndim <= 1, "serialized must be a scalar or vector, not {}", serialized.shape)
    module, damage = _schema()
    try:
        return list(map(getattr(module, message).FromString, items(serialized)))
    except damage:
        raise InvalidArgumentError(f"could not parse the input as {message} records") from None


def value_lists(features: Iterable[Any], key: str, dtype: DType) -> Lists:
    field = _FIELDS[dtype]
    found: Lists = []
    for feature in features:
        values = None if feature is None else getattr(feature, field).value[:]
        if values == []:
            kind = feature.WhichOneof("kind")
            require(kind in (None, field), "feature {} holds a {}, not {}", key, kind, dtype.name)
            values = kind and values
        found.append(values)
    return found


def _flat(lists: Lists, dtype: DType) -> tuple[Array, list[int]]:
    lengths = [len(values) if values else 0 for values in lists]
    flat = chain.from_iterable(filter(None, lists))
    return np.fromiter(flat, dtype.numpy, sum(lengths)), lengths


def sparse(lists: Lists, dtype: DType, batched: bool) -> tuple[Any, ...]:
    values, lengths = _flat(lists, dtype)
    indices, shape = sparse_layout(lengths)
    return (indices, values, shape) if batched else (indices[:, 1:], values, shape[1:])


def ragged(lists: Lists, dtype: DType) -> tuple[Any, ...]:
    values, lengths = _flat(lists, dtype)
    return values, splits_of(lengths)


def _padded(rows: Sequence[Any], stride: int, inner: Any, padding: Any, dtype: DType) -> Array:
    """Rows of whole blocks of shape `inner`, padded to the longest."""
    longest = max(map(len, rows), default=0)
    shape = limits.checked_shape((len(rows), longest // (stride or 1), *inner), dtype.size)
    padded = np.full((len(rows), longest), padding, dtype.numpy)
    for target, row in zip(padded, rows):
        target[: len(row)] = row
    return padded.reshape(shape)


def dense(lists: Lists, key: str, dtype: DType, dims: Any, default: Array) -> Array:
    """The batch of a feature of fixed shape, or of one whose first size varies."""
    if dims is None or None in dims[1:]:
        raise InvalidArgumentError(f"feature {key} has the unknown shape {shapes.show(dims)}")
    if dims and dims[0] is None:
        stride, rows = math.prod(dims[1:]), [values or [] for values in lists]
        require(default.size == 1, "the padding of feature {} must be one value", key)
        is_whole = not any(len(row) % stride if stride else row for row in rows)
        require(is_whole, "feature {} must have a multiple of {} values", key, stride)
        return _padded(rows, stride, dims[1:], default.reshape(()), dtype)
    size = math.prod(dims)
    if default.size and default.shape != dims:
        raise InvalidArgumentError(f"the default of {key} has shape {default.shape}, not {dims}")
    flat: list[Any] = []
    for values in lists:
        if values is None:
            require(default.size, "feature {} ({}) is required but missing", key, dtype.name)
            limits.checked_shape((len(lists), size), dtype.size)
            values = items(default)
        if len(values) != size:
            raise InvalidArgumentError(f"feature {key} has {len(values)} values, not {size}")
        flat += values
    return np.fromiter(flat, dtype.numpy, len(flat)).reshape(len(lists), *dims)


def sparse_steps(sequences: list[Lists], dtype: DType, batched: bool) -> tuple[Any, ...]:
    values, lengths = _flat(list(chain.from_iterable(sequences)), dtype)
    steps, outer_shape = sparse_layout(list(map(len, sequences)))
    inner, inner_shape = sparse_layout(lengths)
    indices = np.concatenate([steps[inner[:, 0]], inner[:, 1:]], axis=1)
    shape = [*outer_shape, inner_shape[1]]
    return (indices, values, shape) if batched else (indices[:, 1:], values, shape[1:])


def ragged_steps(sequences: list[Lists], dtype: DType) -> tuple[Any, ...]:
    values, inner = ragged(list(chain.from_iterable(sequences)), dtype)
    return values, splits_of(list(map(len, sequences))), inner


def dense_steps(sequences: list[Lists], key: str, dtype: DType, dims: Dims) -> tuple[Array, Array]:
    """The padded batch of a feature list whose steps have one shape, and each list's length."""
    size = shapes.element_count(dims)
    if size is None:
        raise InvalidArgumentError(f"feature list {key} has the shape {shapes.show(dims)}")
    is_even = all(len(values or ()) == size for steps in sequences for values in steps)
    require(is_even, "each step of feature list {} must have {} values", key, size)
    rows = [list(chain.from_iterable(filter(None, steps))) for steps in sequences]
    padded = _padded(rows, size, dims, dtypes.zeros((), dtype), dtype)
    return padded, np.array(list(map(len, sequences)), np.int64)
