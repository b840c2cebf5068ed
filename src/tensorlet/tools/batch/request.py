"""What a user asks of `tensorlet batch`, as plain data that costs nothing to import."""

from __future__ import annotations

from typing import NamedTuple

DATA_FORMATS = ("csv", "jsonl", "parquet", "tfrecord", "images")
OUTPUT_FORMATS = ("parquet", "jsonl", "csv")
PART_ROWS, PART_IMAGES = 16_384, 128


class BatchRequest(NamedTuple):
    data: tuple[str, ...]
    output: str
    output_format: str = "parquet"
    keep: tuple[str, ...] = ()
    columns: tuple[tuple[str, tuple[str, ...]], ...] = ()  # inputs, each with those that feed it
    rejects: str | None = None
    data_format: str | None = None
    encoding: str = "utf-8-sig"
    decimal_comma: bool = False
    batch_size: int | None = None
    unbatched: bool = False
    part_rows: int | None = None
    device: str | None = None
