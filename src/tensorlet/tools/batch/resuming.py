"""Which parts of an earlier run still stand. The rest go before anything new is written."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress

from tensorlet.core.errors import DataLossError, InvalidArgumentError
from tensorlet.tools.batch.folder import OutputFolder, Receipt, origin
from tensorlet.tools.batch.job import Job
from tensorlet.tools.batch.sources import Source


def standing_parts(
    job: Job, sources: Sequence[Source], folder: OutputFolder, note: Callable[[str], None]
) -> list[Receipt]:
    found, key = folder.receipts(), job.key()
    by_origin: dict[str, dict[int, Receipt]] = {}
    for name, receipt in found.items():
        if receipt and receipt.job == key and name == folder.name_of(receipt):
            is_allowed = not receipt.rejected or job.request.rejects is not None
            if is_allowed and folder.is_intact(receipt):
                by_origin.setdefault(receipt.source, {})[receipt.number] = receipt
    pairs = [
        pair
        for source in sources
        for pair in _unchanged(job, source, by_origin.pop(origin(source), {}))
    ]

    folder.mark_unfinished()
    names = {folder.name_of(old) for old, _ in pairs}
    for name in found.keys() - names:
        folder.remove(name)
    standing = []
    for old, new in sorted(pairs, key=_moving_order):
        names.remove(folder.name_of(old))
        if folder.name_of(new) in names:  # the sources have swapped places
            folder.remove(folder.name_of(old))
            continue
        if new != old:
            folder.amend(old, new)
        names.add(folder.name_of(new))
        standing.append(new)
    if found:
        note(f"Of {len(found):,} parts from an earlier run, {len(standing):,} are unchanged.")
    return standing


def _unchanged(
    job: Job, source: Source, receipts: dict[int, Receipt]
) -> Iterator[tuple[Receipt, Receipt]]:
    """Each receipt whose rows the source still has, and what it should say now."""
    now = {"source_number": source.number, "source_stamp": source.stamp}
    if all(old.source_stamp == source.stamp for old in receipts.values()):
        yield from ((old, old._replace(**now)) for old in receipts.values())  # type: ignore[arg-type]
        return
    last = max(receipts)
    with suppress(DataLossError, InvalidArgumentError):  # which scoring will meet and report
        for chunk in job.chunks(source):
            if (old := receipts.get(chunk.number)) and old.chunk_digest == chunk.digest:
                yield old, old._replace(**now, is_last=chunk.is_last)  # type: ignore[arg-type]
            if chunk.number == last:
                return


def _moving_order(pair: tuple[Receipt, Receipt]) -> int:
    """When files are added or removed, the parts of others move, each into a name just vacated."""
    old, new = pair
    return -old.source_number if new.source_number > old.source_number else old.source_number
