"""Writing a stream of small tables to a file, in each format."""

from __future__ import annotations

import csv
import io
import json
import re
from collections.abc import Callable, Iterable, Iterator
from typing import IO, Any, TypeAlias

import pyarrow as pa
import pyarrow.parquet as pq

from tensorlet.core.errors import InvalidArgumentError
from tensorlet.tools.batch.chunks import Cells
from tensorlet.tools.values import text_or_binary

Table: TypeAlias = dict[str, Cells]

_ROW_GROUP_BYTES = 8 << 20
_FORMULA = re.compile(r"[\t\r\n]|\s*[-=+@\uff0d\uff1d\uff0b\uff20]")
_NUMBER = re.compile(r" *[-+]([0-9]+([.,][0-9]*)?|[.,][0-9]+)([eE][-+]?[0-9]+)? *")


def _json_form(value: Any) -> Any:
    return text_or_binary(value) if isinstance(value, bytes) else str(value)


json_text = json.JSONEncoder(ensure_ascii=False, default=_json_form).encode


def json_rows(table: Table) -> Iterator[str]:
    return (json_text(dict(zip(table, row))) for row in zip(*map(_values, table.values())))


def _values(cells: Cells) -> list[Any]:
    if isinstance(cells, list):
        return cells
    is_time = pa.types.is_temporal(cells.type)  # Python's own types lack nanoseconds
    return (cells.cast(pa.string()) if is_time else cells).to_pylist()


def _encoded(text: str) -> bytes:
    """Half a surrogate pair, which JSON can spell and UTF-8 cannot, stays as JSON spells it."""
    return text.encode(errors="backslashreplace")


def jsonl_pieces(tables: Iterable[Table]) -> Iterator[bytes]:
    return (_encoded("".join(f"{row}\n" for row in json_rows(table))) for table in tables)


def csv_pieces(tables: Iterable[Table]) -> Iterator[bytes]:
    for number, table in enumerate(tables):
        text = io.StringIO()
        # With all text in quotes, a semicolon within it starts no new cell.
        writer = csv.writer(text, quoting=csv.QUOTE_NONNUMERIC, lineterminator="\n")
        if number == 0:
            writer.writerow(map(_csv_cell, table))
        writer.writerows(zip(*(map(_csv_cell, _values(cells)) for cells in table.values())))
        yield _encoded(text.getvalue())


def _csv_cell(value: Any) -> Any:
    if value is None or isinstance(value, int | float):
        return value
    if not isinstance(value, str | list | dict):
        value = _json_form(value)
    if not isinstance(value, str):
        return json_text(value)
    return f"'{value}" if _FORMULA.match(value) and not _NUMBER.fullmatch(value) else value


def _write_parquet(tables: Iterable[Table], file: IO[bytes]) -> None:
    groups = _row_groups(tables)
    if (group := next(groups, None)) is not None:
        with pq.ParquetWriter(file, group.schema, use_dictionary=False) as writer:
            while group is not None:
                writer.write_table(group)
                group = next(groups, None)


def _row_groups(tables: Iterable[Table]) -> Iterator[Any]:
    held, size, schema = [], 0, None
    for batch in map(pa.record_batch, tables):
        if not batch.schema.equals(schema := schema or batch.schema):
            raise InvalidArgumentError(
                "An output's rank differs from row to row, which Parquet cannot hold. "
                "Pass --format jsonl."
            )
        held.append(batch)
        if (size := size + batch.nbytes) >= _ROW_GROUP_BYTES:
            yield pa.Table.from_batches(held)
            held, size = [], 0
    if held:
        yield pa.Table.from_batches(held)


WRITERS: dict[str, Callable[[Iterable[Table], IO[bytes]], None]] = {
    "parquet": _write_parquet,
    "jsonl": lambda tables, file: file.writelines(jsonl_pieces(tables)),
    "csv": lambda tables, file: file.writelines(csv_pieces(tables)),
}
