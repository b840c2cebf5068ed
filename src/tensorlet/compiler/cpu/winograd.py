"""The kernel for Winograd's convolution.

A task transforms a block of input tiles, multiplies at each point of the transformed tile, and
transforms back, all within its own cache. Opposite points share their even and odd sums.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import cache, partial

import numpy as np
from numpy.polynomial.polynomial import polyfromroots

from tensorlet.compiler import ir
from tensorlet.compiler.cpu.kernel import Kernel, Machine
from tensorlet.compiler.cpu.packing import pack_panels
from tensorlet.compiler.cpu.panels import Panels, even_share
from tensorlet.compiler.cpu.target import Target
from tensorlet.compiler.cpu.tile import Job
from tensorlet.compiler.emit.expression import Expression, Row
from tensorlet.compiler.emit.llvm import I32, I64, PTR, VOID, Function, Int, Type, Value
from tensorlet.compiler.fusion import Group
from tensorlet.compiler.steps import Launch
from tensorlet.compiler.symbolic import ceil_div, hint, minimum
from tensorlet.compiler.winograd import PAIRS, filter_transform

_BLOCK_FLOATS = 128 * 1024  # of transformed input and sums together
_FEWEST_TILES, _MOST_TILES = 18, 60  # in a block, which reads all the weights once


def _dot(coefficients: Iterable[float], values: Iterable[Value]) -> Value:
    terms = [v if c == 1 else v * float(c) for c, v in zip(coefficients, values)]
    return sum(terms[-2::-1], terms[-1])


def _spread(side: int, values: Sequence[Value]) -> list[Value]:
    """The input transform along one axis."""
    squares = [point * point for point in PAIRS[side]]
    results = [_dot(polyfromroots(squares), values[::2])]
    for point in PAIRS[side]:
        others = polyfromroots([square for square in squares if square != point * point])
        even, odd = _dot(others, values[2::2]), _dot(others, values[1::2])
        results += [_dot([point, 1], [odd, even]), _dot([-point, 1], [odd, even])]
    return [*results, _dot(polyfromroots(squares), values[1::2])]


def _gathered(side: int, values: Sequence[Value]) -> list[Value]:
    """The output transform along one axis."""
    pairs = list(zip(values[1:-1:2], values[2:-1:2]))
    results = [
        _dot([p**power for p in PAIRS[side]], [a - b if power % 2 else a + b for a, b in pairs])
        for power in range(side)
    ]
    return [results[0] + values[0], *results[1:-1], results[-1] + values[-1]]


@cache
def _transform(target: Target, side: int, is_input: bool) -> Function:
    """`transform(source, down, across, target, plane, channels)`, of one square tile.

    The target's cells are `plane` apart, and have room for a whole number of vectors.
    """
    function = Function([PTR, I64, I64, PTR, I64, I64])
    source, down, across, result, plane, channels = function.parameters
    along: Callable[[Sequence[Value]], list[Value]]
    along, floats = partial(_spread if is_input else _gathered, side), Type("float", target.lanes)
    numbers = function.constant(floats.of("i32"), list(range(target.lanes)))
    count = side + 2 if is_input else side
    # By way of memory, in loops: unrolled, the addresses alone would spill from the registers.
    between = function.stack(floats, (side + 2) ** 2)
    with function.loop(0, channels, target.lanes) as channel:
        left = (channels - channel).convert("trunc", I32).splat(target.lanes)
        mask = numbers < left if is_input else None
        with function.loop(0, side + 2) as row:
            line = source.at(channel).at(row * down)
            cells = [line.at(across * i if i else 0).load(floats, mask) for i in range(side + 2)]
            for i, value in enumerate(along(cells)):
                between.at((row * count + i) * target.lanes).store(value)
        with function.loop(0, count) as column:
            first = between.at(column * target.lanes)
            cells = [first.at(i * count * target.lanes).load(floats) for i in range(side + 2)]
            for i, value in enumerate(along(cells)):
                result.at(channel).at(column * plane).at(plane * (i * count)).store(value)
    return function


class WinogradKernel:
    def __init__(self, machine: Machine, group: Group) -> None:
        assert isinstance(group.anchor, ir.Winograd)
        self.kernel, self.node, self.side = Kernel(machine), group.anchor, group.anchor.tile
        self.image, self.weights = self.node.inputs
        batch, height, width, channels = self.image.shape
        self.height, self.width, self.channels = height - 2, width - 2, int(channels)
        self.down, self.across = ceil_div(self.height, self.side), ceil_div(self.width, self.side)
        self.tiles, self.points = batch * self.down * self.across, (self.side + 2) ** 2
        self.panels = Panels(
            self.kernel, self.weights.shape[2], self.weights.constant() is not None
        )
        self.expression = Expression(self.kernel, group, self.panels.columns)

        rows, self.pitch = self.panels.shape.rows, -(-self.channels // 16) * 16
        fitting = _BLOCK_FLOATS // (self.points * (self.pitch + self.panels.width))
        self.most = max(min(fitting, _MOST_TILES), _FEWEST_TILES) // rows * rows
        # A line of padding keeps the planes from falling into the same cache sets.
        self.plane, self.sums_plane = (
            self.most * self.pitch + 16,
            self.most * self.panels.width + 16,
        )

    def launch(self) -> Launch:
        kernel, panels, threads = self.kernel, self.panels, self.kernel.machine.threads
        # With few tiles it is the weights that cost most, so those are what the threads divide.
        by_panels = hint(self.tiles) < self.most * threads and hint(panels.count) >= threads
        groups = minimum(panels.count, threads) if by_panels else 1
        rounds = ceil_div(ceil_div(self.tiles, self.most) * groups, threads)
        blocks = ceil_div(self.tiles, self.most) if by_panels else rounds * threads
        each = even_share(self.tiles, ceil_div(self.tiles, blocks))
        blocks, self.row_tiles = ceil_div(self.tiles, each), ceil_div(each, panels.shape.rows)
        panels.height = ceil_div(each, self.row_tiles)

        first = kernel.task % kernel.argument(blocks) * kernel.argument(each)
        count = kernel.minimum(kernel.argument(each), kernel.argument(self.tiles) - first)
        span = kernel.argument(ceil_div(panels.count, groups) * panels.width)
        start = kernel.task // kernel.argument(blocks) * span
        self._task(first, count, start, kernel.minimum(start + span, kernel.size(panels.columns)))
        products = self.channels * panels.columns
        work = self.tiles * self.points * products // kernel.lanes
        return kernel.launch("winograd", blocks * groups, work, 18 * self.node.size * self.channels)

    def _corner(self, tile: Int) -> tuple[Int, tuple[Int, Int], tuple[Int, Int]]:
        """A tile's image, its own corner, and that corner moved back to keep it in the image."""
        kernel, side = self.kernel, self.side
        line, across = kernel.divide(tile, self.across, self.tiles)
        image, down = kernel.divide(line, self.down, self.tiles)
        y, x = down * side, across * side
        top = kernel.minimum(y, kernel.argument(self.height - side))
        left = kernel.minimum(x, kernel.argument(self.width - side))
        return image, (y, x), (top, left)

    def _task(self, first: Value, count: Int, start: Value, stop: Int) -> None:
        kernel, panels = self.kernel, self.panels
        spread = kernel.scratch(self.points * self.plane)
        sums = kernel.scratch(self.points * self.sums_plane)
        plane, sums_plane = kernel.argument(self.plane), kernel.argument(self.sums_plane)
        starts, job = kernel.stack(I64, _MOST_TILES), kernel.stack(I64, len(Job))
        per_image, down, across, _ = map(kernel.argument, self.image.strided()[1])
        channels = kernel.argument(self.channels)
        with kernel.loop(0, count) as index:
            image, _, (top, left) = self._corner(first + index)
            source = kernel.start_of(self.image).at(image * per_image + top * down + left * across)
            starts.at(index, "i64").store(offset := kernel.argument(self.pitch) * index)
            transform = kernel.routine(_transform(kernel.target, self.side, True))
            kernel.call(VOID, transform, source, down, across, spread.at(offset), plane, channels)

        weights, columns = self._weights(), kernel.size(panels.columns)
        panels.fill(job, {Job.LENGTH: channels, Job.RUNS: 1, Job.RESUME: 0})
        with kernel.loop(start, stop, panels.width) as column:
            end, tile, width = panels.at(column)
            panels.fill(job, {Job.PANEL_STRIDE: columns, Job.WIDTH: end - column})
            with kernel.loop(0, self.points) as point:
                if panels.shape.packed:
                    panel = weights.at((column * self.points + point * width) * channels)
                else:
                    panel = weights.at(point * channels * columns + column)
                with panels.each_tile(count) as (position, row, rows):
                    panels.prefetch(job, width, channels, position, self.row_tiles)
                    here, own = sums.at(point * sums_plane + row * width), starts.at(row, "i64")
                    kernel.call(VOID, tile, here, own, spread.at(point * plane), panel, rows, job)
            with kernel.loop(0, count) as index:
                self._finish(first + index, sums.at(index * width), sums_plane, width, column, end)

    def _weights(self) -> Value:
        if (filters := self.weights.constant()) is None:
            return self.kernel.start_of(self.weights)
        # Not through BLAS, whose threads would spin beside ours long after they were done.
        spread = np.einsum("pt,tck->pck", filter_transform(self.side), filters)
        flat = spread.reshape(1, -1, filters.shape[2])
        return self.kernel.constant_array(pack_panels(flat, self.panels.width, self.kernel.lanes))

    def _finish(
        self, tile: Int, sums: Value, plane: Value, width: Int, start: Int, stop: Int
    ) -> None:
        kernel, side = self.kernel, self.side
        pixels = kernel.stack(kernel.floats, side * side * self.panels.shape.vectors)
        transform = kernel.routine(_transform(kernel.target, side, False))
        kernel.call(VOID, transform, sums, plane * (side + 2), plane, pixels, width, width)
        image, (y, x), (top, left) = self._corner(tile)

        @contextmanager
        def rows() -> Iterator[tuple[Row, Value]]:
            with kernel.loop(y, top + side) as row:
                line = image * kernel.argument(self.height) + row
                self.expression.row_in_line(line, self.width, 0, 0)  # out of the inner loop
                with kernel.loop(x, left + side) as column:
                    place = self.expression.row_in_line(line, self.width, column, 0)
                    yield place, pixels.at(((row - top) * side + column - left) * width)

        self.panels.finish(self.expression, rows, start, stop)
