"""A run from start to finish, wherever its parts are scored."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import closing
from itertools import islice
from typing import Any, NamedTuple, TypeAlias

from tensorlet.core import urls
from tensorlet.core.errors import InternalError, InvalidArgumentError
from tensorlet.formats.files import write_whole
from tensorlet.storage.filesystem import is_folder
from tensorlet.tools.batch.chunks import Chunk
from tensorlet.tools.batch.folder import OutputFolder, Receipt, Reject
from tensorlet.tools.batch.job import Job
from tensorlet.tools.batch.planning import plan
from tensorlet.tools.batch.readers.base import compression
from tensorlet.tools.batch.request import BatchRequest
from tensorlet.tools.batch.resuming import standing_parts
from tensorlet.tools.batch.scoring import Advance
from tensorlet.tools.batch.sources import PART_NAME, Source
from tensorlet.tools.batch.writers import Table, csv_pieces, jsonl_pieces
from tensorlet.tools.requests import InputSources, ModelChoice

_REJECTS_AT_A_TIME = 256


class Task(NamedTuple):
    """A source that has parts still to be written."""

    source: Source
    written: frozenset[int]

    def chunks(self, job: Job) -> Iterator[Chunk]:
        return (chunk for chunk in job.chunks(self.source) if chunk.number not in self.written)


# Writes the parts of the tasks somewhere else, and gives their receipts in any order.
Executor: TypeAlias = Callable[[Job, Sequence[Task]], Any]


class Summary(NamedTuple):
    rows: int
    parts: int
    rows_resumed: int
    rejected: int


class Run:
    """Making one checks the model against the data, and writes nothing."""

    def __init__(
        self,
        model: ModelChoice,
        given: InputSources,
        request: BatchRequest,
        note: Callable[[str], None],
    ) -> None:
        _check_rejects(request.rejects)
        self._job, self._sources, self._scorer = plan(model, given, request, note)
        self._folder = OutputFolder(self._job.request.output, request.output_format)
        self._note = note

    @property
    def weight(self) -> int | None:
        """What the weights that `advance` is told add up to, about. Compression hides that."""
        is_known = all(source.size and not compression(source) for source in self._sources)
        return sum(source.size for source in self._sources) if is_known else None

    def complete(self, advance: Advance, executor: Executor | None = None) -> Summary:
        job, folder = self._job, self._folder
        with folder.claimed():
            resumed = standing_parts(job, self._sources, folder, self._note)
            advance(sum(r.rows + r.rejected for r in resumed), sum(r.weight for r in resumed))
            receipts = {folder.name_of(each): each for each in resumed}
            tasks = _unfinished(self._sources, resumed)
            if executor is None:
                for chunk in (chunk for task in tasks for chunk in task.chunks(job)):
                    receipt = self._scorer.write_part(chunk, advance)
                    receipts[folder.name_of(receipt)] = receipt
            elif tasks:
                with closing(executor(job, tasks)) as written:
                    for receipt in written:
                        if folder.name_of(receipt) not in receipts:
                            advance(receipt.rows + receipt.rejected, receipt.weight)
                        receipts[folder.name_of(receipt)] = receipt
            done = [receipts[name] for name in sorted(receipts)]
            if left := _unfinished(self._sources, done):
                raise InternalError(f"Parts of {left[0].source.name} are missing. Run this again.")
            return self._finish(done, sum(each.rows for each in resumed))

    def _finish(self, receipts: list[Receipt], rows_resumed: int) -> Summary:
        rows, rejected = sum(r.rows for r in receipts), sum(r.rejected for r in receipts)
        if path := self._job.request.rejects:
            pieces = csv_pieces if path.lower().endswith(".csv") else jsonl_pieces
            write_whole(path, pieces(_tables(self._rejects(receipts))))
        if rejected and not rows:
            first = next(self._rejects(receipts)).text(self._job.reader.unit)
            raise InvalidArgumentError(f"Every row is bad. The first is {first}\nSee {path}.")
        self._folder.mark_finished()
        return Summary(rows, sum(r.rows > 0 for r in receipts), rows_resumed, rejected)

    def _rejects(self, receipts: list[Receipt]) -> Iterator[Reject]:
        return (each for r in receipts if r.rejected for each in self._folder.rejects(r))


def _check_rejects(path: str | None) -> None:
    """It is written last, which would be a late time to fail."""
    if path and (urls.is_web(path) or is_folder(path) or PART_NAME.search(path)):
        raise InvalidArgumentError(f"--rejects needs a file of its own to write, not {path}.")


def _unfinished(sources: Sequence[Source], receipts: Collection[Receipt]) -> list[Task]:
    written: list[set[int]] = [set() for _ in sources]
    for receipt in receipts:
        written[receipt.source_number].add(receipt.number)
    counts = {each.source_number: each.number + 1 for each in receipts if each.is_last}
    return [
        Task(source, frozenset(numbers))
        for source, numbers in zip(sources, written)
        if len(numbers) != counts.get(source.number)
    ]


def _tables(rejects: Iterator[Reject]) -> Iterator[Table]:
    yield {field: [] for field in Reject._fields}  # a header, even if nothing follows
    while some := list(islice(rejects, _REJECTS_AT_A_TIME)):
        yield dict(zip(Reject._fields, map(list, zip(*some))))
