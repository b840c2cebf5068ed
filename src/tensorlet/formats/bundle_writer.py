"""Writing tensor bundles. `formats.checkpoint` describes the format."""

from __future__ import annotations

import os
import struct
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

import numpy as np

from tensorlet.core import dtypes, shapes
from tensorlet.core.dtypes import Array, DType
from tensorlet.core.errors import InvalidArgumentError, OpError, UnimplementedError, require
from tensorlet.formats import slices
from tensorlet.formats.checkpoint import Bundle, length_bytes, shard_path
from tensorlet.formats.checkpoint_pb2 import BundleEntryProto, BundleHeaderProto
from tensorlet.formats.files import op_errors, write_whole
from tensorlet.formats.locations import checkpoint_to_write
from tensorlet.formats.messages import parse
from tensorlet.formats.table import checksum, write_table
from tensorlet.formats.tensors import encode_dims, varint

# Padding, which readers skip, lets every tensor be used where it is mapped.
_ALIGNMENT = 64


class Item(NamedTuple):
    """A tensor to save, or with a shape-and-slice `spec` such as `4 2 0,2:-`, a part of one."""

    name: str
    value: Array
    dtype: DType
    spec: bytes = b""


def write_bundle(prefix: str, items: Iterable[Item]) -> None:
    """Write a bundle of one shard. One that has this prefix stays whole until the new one is."""
    with checkpoint_to_write(prefix) as local:
        _replace_bundle(local, items)


def _replace_bundle(prefix: str, items: Iterable[Item]) -> None:
    """An index and its data cannot be replaced together, but the names of shards hold their count.
    So the new data first goes in under a count that the old bundle does not use.
    """
    entries: dict[bytes, BundleEntryProto] = {}
    old_count = _shard_count(prefix)
    count = 2 if old_count == 1 else 1
    write_whole(shard_path(prefix, 0, count), _shard_contents(items, entries))
    if count == 1:
        _write_index(prefix, entries, 1)
        _remove_shards(prefix, old_count)
        return
    write_whole(shard_path(prefix, 1, 2), [])
    _write_index(prefix, entries, 2)
    _remove_shards(prefix, 1)
    with suppress(OSError, OpError):  # without links or room, the bundle is good as it is
        os.link(shard_path(prefix, 0, 2), shard_path(prefix, 0, 1))
        _write_index(prefix, entries, 1)
        _remove_shards(prefix, 2)


def _shard_count(prefix: str) -> int:
    try:
        return Bundle(prefix).header.num_shards
    except OpError:
        return 0


def _remove_shards(prefix: str, count: int) -> None:
    with suppress(OSError):
        for shard in range(count):
            os.unlink(shard_path(prefix, shard, count))


def _shard_contents(items: Iterable[Item], entries: dict[bytes, BundleEntryProto]) -> Iterator[Any]:
    """The pieces of a shard, noting each tensor's place in `entries` as it goes."""
    offset = 0
    for item in items:
        key = item.name.encode(errors="surrogateescape")
        require(key, "a saved tensor needs a name")
        if item.spec:
            key = _note_part(key, item, entries)
        data, crc = _encoded(item)
        padding = -offset % (_ALIGNMENT if len(data) >= _ALIGNMENT else item.dtype.size)
        entry = _entry(item.dtype, item.value.shape)
        entry.offset, entry.size, entry.crc32c = offset + padding, len(data), crc
        _add(entries, key, entry)
        offset += padding + len(data)
        yield from (bytes(padding), data)


def _entry(dtype: DType, shape: tuple[int, ...]) -> BundleEntryProto:
    number: Any = dtype.as_datatype_enum
    return BundleEntryProto(dtype=number, shape=encode_dims(shape))


def _note_part(key: bytes, item: Item, entries: dict[bytes, BundleEntryProto]) -> bytes:
    """List a part in its tensor's entry, and return the key for the part's own."""
    shape, extents = slices.parse_spec(item.spec)
    require(
        slices.part_shape(extents, shape) == item.value.shape,
        "the slice {!r} does not describe a tensor of shape {}",
        item.spec,
        shapes.show(item.value.shape),
    )
    if item.value.shape == shape:
        return key
    whole = _entry(item.dtype, shape)
    whole.slices.append(slices.encode_extents(extents))
    _add(entries, key, whole)
    return slices.part_key(key, extents)


def _add(entries: dict[bytes, BundleEntryProto], key: bytes, entry: BundleEntryProto) -> None:
    first = entries.setdefault(key, entry)
    if first is entry:
        return
    if not (first.slices and entry.slices) or (first.dtype, first.shape) != (
        entry.dtype,
        entry.shape,
    ):
        raise InvalidArgumentError(f"the checkpoint would hold the key {key!r} twice")
    first.slices.extend(entry.slices)


def _encoded(item: Item) -> tuple[Any, int]:
    if item.dtype is dtypes.variant or item.dtype is dtypes.resource:
        raise UnimplementedError(f"tensorlet cannot save the {item.dtype.name} '{item.name}'")
    if item.dtype is not dtypes.string:
        data = np.ravel(np.asarray(item.value, item.dtype.numpy)).view(np.uint8)
        return data, checksum(data)
    strings = item.value.ravel().tolist()
    lengths = list(map(len, strings))
    counted = length_bytes(lengths)
    rest = b"".join([struct.pack("<I", checksum(counted)), *strings])
    return b"".join(map(varint, lengths)) + rest, checksum(counted, rest)


def _write_index(prefix: str, entries: dict[bytes, BundleEntryProto], shard_count: int) -> None:
    header = BundleHeaderProto(num_shards=shard_count, version={"producer": 1})
    table = {key: entry.SerializeToString() for key, entry in entries.items()}
    write_whole(f"{prefix}.index", [write_table({b"": header.SerializeToString(), **table})])


def merge_bundles(prefixes: Sequence[str], destination: str) -> None:
    """Make one bundle of several by moving their shards and joining their indexes."""
    entries: dict[bytes, BundleEntryProto] = {}
    shards: dict[str, int] = {}
    for bundle in map(Bundle, prefixes):
        for key, encoded in bundle.entries.items():
            entry = parse(BundleEntryProto, encoded, bundle.path)
            if not entry.slices:
                path = shard_path(bundle.prefix, entry.shard_id, bundle.header.num_shards)
                entry.shard_id = shards.setdefault(path, len(shards))
            _add(entries, key, entry)
    with op_errors(destination):
        os.makedirs(os.path.dirname(destination) or ".", exist_ok=True)
        for path, shard in shards.items():
            os.replace(path, shard_path(destination, shard, len(shards)))
        _write_index(destination, entries, len(shards))
        for prefix in set(prefixes) - {destination}:
            os.unlink(f"{prefix}.index")
