"""Matrix products and convolutions: blocking, weight packing, and the epilogue.

A task takes a block of rows through some panels of columns. A panel too deep for the cache is
taken in several passes, with the block's partial sums kept on the stack.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from tensorlet.compiler import ir
from tensorlet.compiler.cpu.expression import Expression
from tensorlet.compiler.cpu.kernel import Kernel, Lanes, Machine
from tensorlet.compiler.cpu.llvm import I64, PTR, VOID, Int, Value
from tensorlet.compiler.cpu.target import Target
from tensorlet.compiler.cpu.tile import Job, TileShape, tallest_tile, tile_function, widest_tile
from tensorlet.compiler.fusion import Group
from tensorlet.compiler.steps import Launch
from tensorlet.compiler.symbolic import Size, ceil_div, hint, is_static, maximum, minimum, same
from tensorlet.core.dtypes import Array
from tensorlet.core.memory import aligned_empty

_PASS_FLOATS = 32 * 1024  # of a panel: it and the next, being prefetched, share the L2 cache
_BLOCK_FLOATS = 64 * 1024  # of A, which every panel reads again
_MOST_TILES = 24  # in a block
_TASKS_PER_THREAD = 8  # so that one task more or less does not leave a thread idle for long


def choose_vectors(target: Target, columns: Size) -> int:
    """The panel width, in vectors, at which the columns cost least."""
    needed, widest = -(-hint(columns) // target.lanes), widest_tile(target)
    if needed <= widest and is_static(columns):
        return needed
    return widest - 1 if widest > 3 and needed % widest and needed % (widest - 1) == 0 else widest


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


class Passes(NamedTuple):
    """How the depth, `outer` x `runs` x `length`, is cut: a pass takes some of the last two."""

    outer: Size
    runs: Size
    length: Size
    runs_each: Size
    length_each: Size

    @property
    def total(self) -> Size:
        return self.outer * self.run_blocks * self.length_blocks

    @property
    def run_blocks(self) -> Size:
        return ceil_div(self.runs, self.runs_each)

    @property
    def length_blocks(self) -> Size:
        return ceil_div(self.length, self.length_each)


def even_share(total: Size, most: Size) -> Size:
    """The size of the fewest, most equal parts that are no larger than `most`."""
    return ceil_div(total, ceil_div(total, most))


class MatmulKernel:
    def __init__(self, machine: Machine, group: Group) -> None:
        assert isinstance(group.anchor, ir.Contract)
        self.kernel, self.node, target = Kernel(machine), group.anchor, machine.target
        self.a, self.b = self.node.inputs
        (self.batch, self.rows, self.depth), self.columns = self.a.shape, self.b.shape[2]
        self.expression = Expression(self.kernel, group, self.columns)
        self.a_batches, self.a_rows, steps = self.a.axis_loops
        *outer, (runs, self.run_stride), (length, self.step) = [(1, 0), (1, 1), *steps]
        self.a_outer = tuple(outer[2:])

        vectors, self.weights = choose_vectors(target, self.columns), self.b.constant()
        self.panel = vectors * target.lanes
        self.shape = TileShape(
            tallest_tile(target, vectors),
            vectors,
            packed=self.weights is not None,
            strided=not same(self.step, 1),
        )
        most = _PASS_FLOATS // self.panel
        runs_each = even_share(runs, maximum(most // length, 1))
        outer_count = self.depth // (runs * length) if self.a_outer else 1
        self.passes = Passes(outer_count, runs, length, runs_each, even_share(length, most))

    def launch(self) -> Launch:
        kernel, height = self.kernel, self.shape.rows
        tiles, panels = ceil_div(self.rows, height), ceil_div(self.columns, self.panel)
        wanted = kernel.machine.threads * _TASKS_PER_THREAD
        # Whichever operand is larger is divided among the threads, and read only once.
        rows_outermost = hint(self.rows) > hint(self.columns)
        most = max(min(_BLOCK_FLOATS // (height * hint(self.depth)), _MOST_TILES), 4)
        shares = self.batch if rows_outermost else self.batch * panels
        if not rows_outermost:
            most, wanted = _MOST_TILES, wanted // 2
        block_tiles = even_share(tiles, minimum(ceil_div(tiles, ceil_div(wanted, shares)), most))
        blocks = ceil_div(tiles, block_tiles)

        groups = 1 if rows_outermost else panels
        block = kernel.task % kernel.argument(blocks)
        rest = kernel.task // kernel.argument(blocks)
        batch: Int = 0 if same(self.batch, 1) else rest // kernel.argument(groups)
        block_rows = kernel.argument(block_tiles * height)
        first = block * block_rows
        count = kernel.minimum(block_rows, kernel.argument(self.rows) - first)
        per_task = kernel.argument(self.panel * (panels if rows_outermost else 1))
        column = rest % kernel.argument(groups) * per_task
        stop = kernel.minimum(column + per_task, kernel.size(self.columns))
        self._task(batch, first, count, column, stop)

        vectors = self.batch * ceil_div(self.columns, kernel.lanes)
        work = vectors * (maximum(self.rows, 4) * self.depth + self.rows * self.expression.cost)
        flops = 2 * self.batch * self.rows * self.depth * self.columns
        return kernel.launch("matmul", self.batch * blocks * groups, work, flops)

    def _task(self, batch: Int, first: Value, count: Int, start: Value, stop: Int) -> None:
        kernel, height = self.kernel, self.shape.rows
        several = not same(self.passes.total, 1)
        starts = kernel.stack(PTR, _MOST_TILES * height)
        sums = kernel.stack(kernel.floats, (_MOST_TILES if several else 1) * height * 4)
        job = kernel.stack(I64, len(Job))
        a = kernel.start_of(self.a).at(kernel.offset(self.a_batches, batch))
        with kernel.loop(0, count) as row:
            starts.at(row, "ptr").store(a.at(kernel.offset(self.a_rows, first + row)))
        output_row = first + batch * kernel.argument(self.rows) if batch != 0 else first

        with kernel.loop(start, stop, self.panel) as column:
            end = kernel.minimum(column + self.panel, kernel.size(self.columns))
            tile, width = self._tile_for(kernel.index(end - column))
            weights, stride = self._panel(batch, column, width)
            total = kernel.argument(self.passes.total) if several else 1
            with kernel.loop(0, total) as number:
                shift, done, size = self._begin_pass(job, number, stride, end - column)
                with kernel.loop(0, count, height) as row:
                    here = sums.at(row * self.panel if several else 0)
                    rows = kernel.minimum(count - row, height)
                    # The block's first tiles each fetch a share of the next pass's weights.
                    share = kernel.minimum(row // height, (self.panel - 1) // 16)
                    job.at(int(Job.AHEAD), "i64").store(kernel.index((width + share * 16) * size))
                    panel = weights.at(done * stride)
                    kernel.call(VOID, tile, here, starts.at(row, "ptr"), shift, panel, rows, job)
                    with kernel.when(kernel.index(number + 1).equals(total)):
                        self._epilogue(here, width, output_row + row, rows, column, end)

    def _tile_for(self, columns: Value) -> tuple[Value, Int]:
        """The tile function for a panel, and the width of its sums."""
        kernel, shape = self.kernel, self.shape
        full = kernel.routine(tile_function(kernel.target, shape))
        left = self.columns % self.panel
        if same(left, 0):
            return full, self.panel
        vectors = -(-int(left) // kernel.lanes) if is_static(left) else shape.vectors
        masked = not shape.packed and not same(left, vectors * kernel.lanes)
        last = tile_function(kernel.target, shape._replace(vectors=vectors, masked=masked))
        is_full = columns.equals(self.panel)
        width = is_full.select(self.panel, vectors * kernel.lanes)
        return is_full.select(full, kernel.routine(last)), width

    def _panel(self, batch: Int, column: Int, width: Int) -> tuple[Value, Int]:
        """Where a panel of B starts, and the distance between its rows."""
        kernel = self.kernel
        if self.weights is None:
            batches, steps, _ = self.b.axis_loops
            start = kernel.start_of(self.b).at(kernel.offset(batches, batch) + column)
            return start, kernel.argument(steps[0][1] if steps else 1)
        packed = pack_panels(self.weights, self.panel, kernel.lanes)
        start = kernel.pointer(kernel.machine.storage.constant(packed))
        each = kernel.argument(packed.size // len(self.weights))
        return start.at(batch * each + column * kernel.argument(self.depth)), width

    def _begin_pass(self, job: Value, number: Int, stride: Int, width: Int) -> tuple[Int, Int, Int]:
        """Fill in `job`. Gives the pass's start within a row of A, and its first depth and size."""
        kernel, passes = self.kernel, self.passes
        runs, length, runs_each, length_each = map(kernel.argument, passes[1:])
        outer: Int = 0
        run: Int = 0
        skipped: Int = 0
        if isinstance(number, Value):
            length_blocks, run_blocks = map(
                kernel.argument, (passes.length_blocks, passes.run_blocks)
            )
            skipped = number % length_blocks * length_each
            run = number // length_blocks % run_blocks * runs_each
            outer = number // length_blocks // run_blocks
        run_stride, step = kernel.argument(self.run_stride), kernel.argument(self.step)
        fields = {
            Job.LENGTH: kernel.minimum(length_each, length - skipped),
            Job.RUNS: kernel.minimum(runs_each, runs - run),
            Job.RUN_STRIDE: run_stride,
            Job.STEP: step,
            Job.PANEL_STRIDE: stride,
            Job.WIDTH: width,
            Job.RESUME: number,
        }
        for name, value in fields.items():
            job.at(int(name), "i64").store(kernel.index(value))
        shift = kernel.offset(self.a_outer, outer) + run * run_stride + skipped * step
        return shift, (outer * runs + run) * length + skipped, fields[Job.LENGTH] * fields[Job.RUNS]

    def _epilogue(
        self, sums: Value, width: Int, first: Int, rows: Int, start: Int, stop: Int
    ) -> None:
        kernel, expression = self.kernel, self.expression
        with kernel.loop(0, rows) as index:
            row, source = expression.row(first + index), sums.at(index * width - start)

            def finish(vectors: Sequence[Lanes]) -> None:
                for lanes in vectors:
                    total = source.at(lanes.column).load(kernel.floats)
                    expression.finish(row, lanes, {self.node: total})

            if same(self.columns % self.panel, 0):
                finish([Lanes(start + offset) for offset in range(0, self.panel, kernel.lanes)])
            else:
                kernel.each_vector(start, stop, self.columns, finish)
