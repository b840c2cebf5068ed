"""What all kernel generators share: arguments, addresses, and loops over vectors.

A kernel is `void kernel(frame, arguments, task, thread)`. Its tasks may run in any order, on any
threads. The frame holds the call's fault flag and base pointers; the arguments are integers.
"""

from __future__ import annotations

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from typing import NamedTuple, TypeAlias

from tensorlet.compiler import ir
from tensorlet.compiler.cpu import abi
from tensorlet.compiler.cpu.llvm import I64, PTR, Function, Int, Type, Value, Variable
from tensorlet.compiler.cpu.target import Target
from tensorlet.compiler.layout import Layout
from tensorlet.compiler.memory import Buffer, Storage
from tensorlet.compiler.steps import Argument, Launch
from tensorlet.compiler.symbolic import Size, Sym, key, maximum, product
from tensorlet.core.dtypes import Array, DType

_RECIPROCAL_BITS = 61
_OFFSETS_AT_ONCE = 4
_ELEMENTS = {"float32": "float", "float64": "double", "bool": "i8"}


def element_of(dtype: DType) -> str:
    """The LLVM type of a dtype's elements in memory."""
    return _ELEMENTS.get(dtype.name) or f"i{8 * dtype.size}"


class Lanes(NamedTuple):
    """One vector's worth of columns; `mask` marks those that exist, if not all do."""

    column: Int
    mask: Value | None = None


@dataclass
class Machine:
    """What kernels are generated for."""

    target: Target
    threads: int
    storage: Storage
    build: Callable[[str], object]  # starts compiling a function, while others are generated


VectorBody: TypeAlias = Callable[[Sequence[Lanes]], None]


class Kernel(Function):
    def __init__(self, machine: Machine) -> None:
        super().__init__([PTR, PTR, I64, I64])
        self.machine, self.target, self.lanes = machine, machine.target, machine.target.lanes
        self.floats = Type("float", self.lanes)
        self._frame, self._table, self.task, self.thread = self.parameters
        self.local: dict[ir.Node, Value] = {}  # where the values that stay in the kernel start
        self._arguments: list[Argument] = []
        self._loaded: dict[Hashable, Value] = {}

    def launch(self, kind: str, tasks: Size, work: Size, flops: Size = 0) -> Launch:
        """The finished kernel. `work` is its cost, roughly in vector instructions."""
        text = self.text()
        for source in [text, *self._arguments]:
            if isinstance(source, str):
                self.machine.build(source)
        return Launch(kind, text, self._arguments, tasks, work, flops)

    def _load_argument(self, type: Type, argument: Argument) -> Value:
        text = f"getelementptr i64, {self._table}, i64 {len(self._arguments)}"
        self._arguments.append(argument)
        return self.emit(type, f"load {type}, {self.emit(PTR, text, at_entry=True)}", at_entry=True)

    def argument(self, size: Size) -> Value:
        """A size that arrives at run time, so that one piece of code serves all its values."""
        if not isinstance(size, Sym):
            return self._load_argument(I64, size)
        if key(size) not in self._loaded:
            self._loaded[key(size)] = self._load_argument(I64, size)
        return self._loaded[key(size)]

    def size(self, size: Size) -> Int:
        """An argument, unless it is 0 or 1. Layers that differ only in size thus share code."""
        return int(size) if key(size) in (0, 1) else self.argument(size)

    def fixed(self, size: Size) -> Int:
        """A size as a constant if it is one, where that is worth a kernel of its own."""
        return self.argument(size) if isinstance(size, Sym) else int(size)

    def divide(self, index: Int, size: Size, bound: Size) -> tuple[Int, Int]:
        """The quotient and remainder of an index below `bound`, by way of a reciprocal."""
        if index == 0:
            return index, 0
        ir.expect(bound * size < 1 << _RECIPROCAL_BITS, "too large")
        reciprocal = self.argument((1 << _RECIPROCAL_BITS) // maximum(size, 1) + 1)
        a, b = (self.index(each).convert("zext", Type("i128")) for each in (index, reciprocal))
        quotient = (a * b).binary("lshr", _RECIPROCAL_BITS).convert("trunc", I64)
        return quotient, index - quotient * self.argument(size)

    def routine(self, function: Function) -> Value:
        """The address of a function that is compiled once for all the kernels that call it."""
        return self._load_argument(PTR, function.text())

    def pointer(self, buffer: Buffer, offset: Size = 0) -> Value:
        """The address of a byte in a buffer."""
        slot = self._load_argument(I64, (buffer, None))
        start = self._load_argument(I64, (buffer, offset))
        for_slots = f"getelementptr ptr, {self._frame}, i64 {abi.FRAME_SLOTS}"
        slots = self.emit(PTR, for_slots, at_entry=True)
        entry = self.emit(PTR, f"getelementptr ptr, {slots}, {slot}", at_entry=True)
        base = self.emit(PTR, f"load ptr, {entry}", at_entry=True)
        return self.emit(PTR, f"getelementptr i8, {base}, {start}", at_entry=True)

    def start_of(self, view: ir.View) -> Value:
        if view.node in self.local:
            return self.local[view.node]
        return self.pointer(self.machine.storage.buffer(view.node), view.offset * view.dtype.size)

    def constant_array(self, array: Array) -> Value:
        return self.pointer(self.machine.storage.constant(array))

    def scratch(self, floats: Size) -> Value:
        """Memory that is this thread's own while the kernel runs."""
        size = (floats + 15) // 16 * 64
        buffer = self.machine.storage.temporary(size * self.machine.threads)
        return self.pointer(buffer).at(self.thread * self.argument(size), "i8")

    def fault_if(self, condition: Value) -> None:
        """Flag the call as failed. The kernel goes on, and must stay within its buffers."""
        with self.when(condition):
            self._frame.at(abi.FRAME_FAULT, "i64").store(self.index(1))

    def offset(self, layout: Layout, index: Int) -> Int:
        """Where a layout puts the element with this row-major index."""
        total: Int = 0
        bound = product(size for size, _ in layout)
        for depth, (size, stride) in reversed(list(enumerate(layout))):
            index, position = self.divide(index, size, bound) if depth else (0, index)
            if key(stride) != 0:
                total += position * self.size(stride)
        return total

    def offsets(self, layout: Layout, first: Int, count: Int, most: int) -> Value:
        """A table of where a layout puts `count` elements, at most `most`, from number `first`."""
        table, type = self.stack(I64, most + _OFFSETS_AT_ONCE), Type("i64", _OFFSETS_AT_ONCE)
        (length, stride), done = layout[-1] if layout else (1, 0), Variable(self.index(0))
        steps = self.constant(type, list(range(type.lanes))) * self.argument(stride).splat(
            type.lanes
        )
        with self.forever() as finished:
            start = done.get()
            _, position = self.divide(start + first, length, product(size for size, _ in layout))
            stop = self.minimum(start + self.argument(length) - position, count)
            base = self.offset(layout, start + first) - start * self.argument(stride)
            with self.loop(start, stop, type.lanes) as index:
                offset = self.index(base + index * self.argument(stride))
                table.at(index, "i64").store(offset.splat(type.lanes) + steps)
            done.set(stop)
            with self.when(self.index(stop) >= count):
                self.jump(finished)
        return table

    def lane_numbers(self, element: str = "i32") -> Value:
        return self.constant(Type(element, self.lanes), list(range(self.lanes)))

    def first_lanes(self, count: Int) -> Value:
        """The mask of the first `count` lanes; `count` is small, and may be negative."""
        if isinstance(count, int):
            return self.constant(Type("i1", self.lanes), [i < count for i in range(self.lanes)])
        return self.lane_numbers() < count.convert("trunc", Type("i32")).splat(self.lanes)

    def each_vector(
        self, start: Int, stop: Int, total: Size | None, body: VectorBody, unroll: int = 1
    ) -> None:
        """Run `body` over some of `total` columns, up to `unroll` vectors at a time.

        `start` is a multiple of `unroll` vectors, and so is `stop` unless it is the end. A fixed
        `total` spares the code for remainders that cannot occur.
        """
        fixed = total if isinstance(total, int) else None
        for count in dict.fromkeys([unroll, 1]):
            step = count * self.lanes
            end = start + (stop - start) // step * step
            if fixed is None or fixed >= step:
                with self.loop(start, end, step) as column:
                    body([Lanes(column + vector * self.lanes) for vector in range(count)])
            start, fixed = end, None if fixed is None else fixed % step
        if isinstance(start, int) and isinstance(stop, int):
            if start < stop:
                body([Lanes(start, self.first_lanes(stop - start))])
        elif fixed != 0:
            with self.when(self.index(start) < stop):
                body([Lanes(start, self.first_lanes(stop - start))])

    def load_columns(self, row: Value, stride: Size, type: Type, lanes: Lanes) -> Value:
        """A vector from a row whose columns are `stride` elements apart."""
        if key(stride) == 0:
            return row.load(Type(type.element)).splat(self.lanes)
        return self._columns(row, stride, type, lanes).load(type, lanes.mask)

    def store_columns(self, row: Value, stride: Size, value: Value, lanes: Lanes) -> None:
        if key(stride) == 0:
            row.store(value.lane(0))
        else:
            self._columns(row, stride, value.type, lanes).store(value, lanes.mask)

    def _columns(self, row: Value, stride: Size, type: Type, lanes: Lanes) -> Value:
        first = row.at(lanes.column * self.size(stride), type.element)
        if key(stride) == 1:
            return first
        # A gather with 32-bit offsets takes a whole vector at once.
        if isinstance(stride, int) and abs(stride) < 1 << 24:
            steps = [lane * stride for lane in range(self.lanes)]
            return first.at(self.constant(type.of("i32"), steps), type.element)
        steps_apart = self.index(self.size(stride)).splat(self.lanes)
        return first.at(self.lane_numbers("i64") * steps_apart, type.element)
