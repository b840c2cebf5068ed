"""The columns of a product, cut into panels that are as wide as a register tile."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager

import numpy as np

from tensorlet.compiler.cpu.expression import Expression, Row
from tensorlet.compiler.cpu.kernel import Kernel, Lanes
from tensorlet.compiler.cpu.llvm import Int, Value, Variable
from tensorlet.compiler.cpu.target import Target
from tensorlet.compiler.cpu.tile import Job, TileShape, tallest_tile, tile_function, widest_tile
from tensorlet.compiler.symbolic import Size, ceil_div, hint, is_static, minimum, same
from tensorlet.core.dtypes import Array
from tensorlet.core.memory import aligned_empty


def even_share(total: Size, most: Size) -> Size:
    """The size of the fewest, most equal parts that are no larger than `most`."""
    return ceil_div(total, ceil_div(total, most))


def choose_vectors(target: Target, columns: Size) -> int:
    """The panel width, in vectors, at which the columns cost least."""
    needed, widest = -(-hint(columns) // target.lanes), widest_tile(target)
    if needed <= widest and is_static(columns):
        return needed
    # A last panel of one vector would load as often as it multiplies.
    narrower = widest > 3 and needed % widest and (needed % (widest - 1) == 0 or needed == 5)
    return widest - 1 if narrower else widest


def pack_panels(weights: Array, panel: int, lanes: int) -> Array:
    """[batch, depth, columns] as panels of whole rows; the last is padded only to a vector."""
    batch, depth, columns = weights.shape
    packed = aligned_empty(batch * depth * -(-columns // lanes) * lanes, np.float32)
    by_batch = packed.reshape(batch, -1)
    for start in range(0, columns, panel):
        source = weights[:, :, start : start + panel]
        width = -(-source.shape[2] // lanes) * lanes
        target = by_batch[:, start * depth : (start + width) * depth].reshape(batch, depth, width)
        target[:, :, : source.shape[2]] = source
        target[:, :, source.shape[2] :] = 0
    return packed


class Panels:
    def __init__(
        self, kernel: Kernel, columns: Size, packed: bool, strided: bool = False, vectors: int = 0
    ) -> None:
        self.kernel, self.columns = kernel, columns
        vectors = vectors or choose_vectors(kernel.target, columns)
        self.shape = TileShape(
            tallest_tile(kernel.target, vectors), vectors, packed, False, strided
        )
        self.width = vectors * kernel.lanes
        self.height = kernel.argument(self.shape.rows)
        self.count = ceil_div(columns, self.width)
        # The common case has its epilogue unrolled. All others share their code.
        self.is_plain = same(columns % self.width, 0) and vectors == widest_tile(kernel.target)
        self.step = self.width if self.is_plain else kernel.size(self.width)

    def at(self, column: Int) -> tuple[Int, Value, Int]:
        """A panel's end, its tile function, and the width of its sums."""
        kernel, shape, left = self.kernel, self.shape, self.columns % self.width
        if self.is_plain:
            return column + self.width, self._routine(shape), self.width
        end = kernel.minimum(column + self.step, kernel.size(self.columns))
        vectors = -(-int(left or self.width) // kernel.lanes) if is_static(left) else shape.vectors
        masked = not shape.packed and not (is_static(left) and left % kernel.lanes == 0)
        last = self._routine(shape._replace(vectors=vectors, masked=masked))
        is_full = kernel.index(end - column).equals(self.step)
        full = last if same(self.count, 1) else self._routine(shape)
        return (
            end,
            is_full.select(full, last),
            is_full.select(self.step, kernel.size(vectors * kernel.lanes)),
        )

    def _routine(self, shape: TileShape) -> Value:
        return self.kernel.routine(tile_function(self.kernel.target, shape))

    def fill(self, job: Value, fields: Mapping[Job, Int]) -> None:
        for name, value in fields.items():
            job.at(int(name), "i64").store(self.kernel.index(value))

    @contextmanager
    def each_tile(self, rows: Int) -> Iterator[tuple[Int, Int, Int]]:
        """Loop over a block's tiles, giving each one's number, first row and height."""
        kernel, number = self.kernel, Variable(self.kernel.index(0))
        with kernel.loop(0, rows, self.height) as row:
            yield number.get(), row, kernel.minimum(rows - row, self.height)
            number.set(number.get() + 1)

    def prefetch(self, job: Value, width: Int, depth: Int, tile: Int, tiles: Size) -> None:
        """Have one of a block's tiles fetch its share of the next `depth` of the panel."""
        kernel = self.kernel
        # Spread over all the tiles, so that memory is busy for as long as the processor is.
        pace = kernel.argument(minimum(ceil_div(self.width, tiles), min(16, self.width)))
        ahead = (width + kernel.minimum(tile * pace, width - pace)) * depth
        self.fill(job, {Job.AHEAD: ahead, Job.PACE: pace})

    def finish(self, expression: Expression, row: Row, sums: Value, start: Int, stop: Int) -> None:
        """Run the epilogue over one row of a panel's sums."""
        kernel, anchor = self.kernel, expression.group.anchor
        assert anchor

        def finish(vectors: Sequence[Lanes]) -> None:
            for lanes in vectors:
                total = sums.at(lanes.column - start).load(kernel.floats)
                expression.finish(row, lanes, {anchor: total})

        if self.is_plain:
            finish([Lanes(start + offset) for offset in range(0, self.width, kernel.lanes)])
        else:
            kernel.each_vector(start, stop, None, finish)
