"""CSV as programs and spreadsheets save it."""

from __future__ import annotations

import csv
import re
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import suppress
from itertools import chain, islice
from typing import NamedTuple

from tensorlet.core import limits
from tensorlet.core.errors import InvalidArgumentError
from tensorlet.tools.batch.chunks import Cells, Chunk, Faults, chunked
from tensorlet.tools.batch.naming import folded, positions
from tensorlet.tools.batch.readers.base import NOT_TEXT, Reader, is_text, numbered_lines
from tensorlet.tools.batch.sources import Source

Lines = Iterator[tuple[int, str]]

_SEPARATORS = ",;\t|"
_HEADER_WITHIN = 30  # lines from the top
_TOTALS, _SUM = re.compile(r"(Grand |GRAND )?(Totals?|TOTALS?):?"), re.compile(r"-?[\d.,]+")


class _Header(NamedTuple):
    last_line: int
    first_line: int
    names: list[str]
    separator: str
    is_padded: bool  # with a space after each separator, which is then no part of a cell

    def split(self, lines: Iterator[str]) -> list[str]:
        """The cells of the next record, which takes as many lines as it needs."""
        options = {"delimiter": self.separator, "skipinitialspace": self.is_padded}
        return next(csv.reader(lines, strict=True, **options))  # type: ignore[arg-type]


class CsvReader(Reader):
    has_header = holds_text = True

    def columns(
        self, source: Source, wanted: Collection[str], note: Callable[[str], None]
    ) -> list[str] | None:
        header, _ = self._open(source, wanted)
        if header and header.first_line > 1:
            note(f"{source.name}: the header is on line {header.first_line}, so data starts below")
        return header and header.names

    def chunks(self, source: Source, columns: Sequence[str], most_rows: int) -> Iterator[Chunk]:
        header, lines = self._open(source, columns)
        if header is None:
            return chunked(source, (), most_rows)
        layout = header, positions(columns, header.names, source.name)
        return chunked(source, _records(lines, header), most_rows, layout)

    def _open(self, source: Source, wanted: Collection[str]) -> tuple[_Header | None, Lines]:
        csv.field_size_limit(limits.ROW_BYTES.value)
        lines = numbered_lines(source, self.request.encoding)
        top = list(islice(lines, _HEADER_WITHIN))
        header = _header([line for _, line in top], set(map(folded, wanted)))
        if header is None:
            if any(line.strip() for _, line in chain(top, lines)):
                raise InvalidArgumentError(f"{source.name} has no header near its top.")
            return None, lines
        if not is_text(text := "".join(header.names)) or "\0" in text:
            raise InvalidArgumentError(f"{source.name} {NOT_TEXT}.")
        return header, chain(top[header.last_line :], lines)

    def parse(
        self, chunk: Chunk, records: list[str], columns: Sequence[str], faults: Faults
    ) -> dict[str, Cells]:
        csv.field_size_limit(limits.ROW_BYTES.value)
        header, found = chunk.layout
        width = len(header.names)
        named = max(position for position, name in enumerate(header.names, 1) if name.strip())
        rows: list[Sequence[str | None]] = []
        for index, record in enumerate(records):
            try:
                cells = _cells(record, header)
                if len(cells) < named or (len(cells) > width and "".join(cells[width:]).strip()):
                    raise ValueError(f"it has {len(cells)} cells, where the header has {named}")
                rows.append(cells)
            except ValueError as error:
                faults[index] = str(error)
                rows.append([None] * width)
        if chunk.is_last and records[-1] is chunk.records[-1] and _is_totals(rows[-1]):
            faults[len(rows) - 1] = "it seems to be a row of totals, and not data"
        return {name: [row[position] for row in rows] for name, position in found.items()}


def _cells(record: str, header: _Header) -> list[str]:
    if not (record.isascii() or is_text(record)):
        raise ValueError(f"it {NOT_TEXT}")
    if '"' not in record and not header.is_padded:
        return record.rstrip("\r\n").split(header.separator)
    try:
        return header.split(iter([record]))
    except csv.Error:
        raise ValueError("a quote in it is not closed, or text follows the closing one") from None


def _is_totals(cells: Sequence[str | None]) -> bool:
    label, *sums = [cell.strip() for cell in cells if cell and cell.strip()] or [""]
    return bool(_TOTALS.fullmatch(label) and sums and all(map(_SUM.fullmatch, sums)))


def _header(top: list[str], wanted: set[str]) -> _Header | None:
    """The first record that names the most wanted columns, under the separator that suits it."""

    def merit(header: _Header) -> tuple[int, bool, int, int]:
        names = set(map(folded, header.names)) - {""}
        # A title may be the very name of the only wanted column, but it stands alone.
        return len(wanted & names), len(names) > 1, -header.first_line, len(names)

    candidates = []
    for start, line in enumerate(top):
        for separator in _SEPARATORS:
            if separator in line or separator == _SEPARATORS[0]:
                is_padded = line.count(f"{separator} ") == line.count(separator) > 0
                reader = csv.reader(top[start:], delimiter=separator, skipinitialspace=is_padded)
                with suppress(csv.Error):
                    names = next(reader)
                    if "".join(names).strip(f"{_SEPARATORS} "):
                        end = start + reader.line_num
                        candidates.append(_Header(end, start + 1, names, separator, is_padded))
    if not candidates:
        return None
    best = max(candidates, key=merit)
    # Where lines of one cell come first, they are a title only if the next wider one is the header.
    first = max(candidates, key=lambda each: (merit(each)[0], *merit(each)[2:]))
    between = top[first.last_line : best.first_line - 1]
    is_title = not any(line.strip(f"{_SEPARATORS} \r\n") for line in between)
    return best if is_title or not merit(best)[0] else first


def _records(lines: Lines, header: _Header) -> Lines:
    """Each record that is not empty, after its first line's number."""
    # In a file of one column, two quotes are how an empty value is told from an empty line.
    blank = f"{header.separator} \t\r\n" + '"' * (len(header.names) > 1)
    most = limits.ROW_BYTES.value
    for number, line in lines:
        while '"' in line:
            taken = [line]
            try:
                header.split(chain([line], _noted(lines, taken, most)))
            except csv.Error:
                # An open quote spoils its own line, and not the good ones that it swallowed.
                *spoilt, line = taken
                yield from (each for each in enumerate(spoilt, number) if each[1].strip(blank))
                number += len(spoilt)
                if spoilt:
                    continue
            else:
                line = "".join(taken)
            break
        if line.strip(blank):
            yield number, line


def _noted(lines: Lines, taken: list[str], most: int) -> Iterator[str]:
    for _, line in lines:
        taken.append(line)
        if (most := most - len(line)) < 0:
            return
        yield line
