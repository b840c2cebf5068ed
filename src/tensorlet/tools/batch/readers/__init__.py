"""One reader for each format. Cutting a source into chunks is cheap, and parsing comes later."""

from __future__ import annotations

from tensorlet.tools.batch.readers.base import Reader
from tensorlet.tools.batch.readers.csv_files import CsvReader
from tensorlet.tools.batch.readers.images import ImageReader
from tensorlet.tools.batch.readers.json_lines import JsonReader
from tensorlet.tools.batch.readers.parquet import ParquetReader
from tensorlet.tools.batch.readers.tfrecords import RecordReader

READERS: dict[str, type[Reader]] = {
    "csv": CsvReader,
    "jsonl": JsonReader,
    "parquet": ParquetReader,
    "tfrecord": RecordReader,
    "images": ImageReader,
}
