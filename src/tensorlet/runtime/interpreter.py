"""Runs a prepared body, one kernel after another."""

from __future__ import annotations

import weakref
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from operator import itemgetter
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from tensorlet.compiler.passes.functions import REGION, STRUCTURED
from tensorlet.core.dtypes import Array
from tensorlet.core.errors import KERNEL_FAULTS, at_node
from tensorlet.graph import registry
from tensorlet.graph.context import entered
from tensorlet.graph.graph import Body, Function, Node
from tensorlet.graph.registry import BoundKernel
from tensorlet.graph.site import Resources, Site
from tensorlet.graph.tensor import EagerTensor

# What stateful nodes keep from run to run, by node name.
States: TypeAlias = dict[str, dict[str, Any]]
_Picker: TypeAlias = Callable[[list[Any]], Sequence[Array]]
LIVE_INTERPRETERS: weakref.WeakSet[Interpreter] = weakref.WeakSet()


class _Step(NamedTuple):
    kernel: BoundKernel
    operands: _Picker
    results: slice
    last_uses: list[int]
    node: Node


class Interpreter:
    """A prepared body as a callable on flat arrays. Any number of threads may call it at once.

    Its results may be its constants, its arguments or variables' values: nobody may change them.
    """

    def __init__(self, body: Body, resources: Resources, states: States | None = None) -> None:
        self._resources, self._states = resources, {} if states is None else states
        self._input_count = len(body.inputs)
        slots = {tensor: slot for slot, tensor in enumerate(body.inputs)}
        self._initial: list[Array | None] = []  # the slots that follow the inputs
        self._steps: list[_Step] = []
        last_step: dict[int, _Step] = {}
        for node in body.graph.nodes.values():
            if node.outputs and node.outputs[0] in slots:
                continue
            start = self._input_count + len(self._initial)
            produced = range(start, start + len(node.outputs))
            slots.update(zip(node.outputs, produced))
            if node.type == "Const":
                self._initial.append(node.attrs["value"])
                continue
            self._initial += [None] * len(produced)
            used = [slots[tensor] for tensor in node.inputs]
            step = _Step(self._bind(node), _picker(used), slice(start, produced.stop), [], node)
            self._steps.append(step)
            last_step.update(
                dict.fromkeys([*produced, *filter(last_step.__contains__, used)], step)
            )
        returned = [slots[tensor] for tensor in body.outputs]
        for slot in last_step.keys() - returned:
            last_step[slot].last_uses.append(slot)
        self._results = _picker(returned)
        LIVE_INTERPRETERS.add(self)

    def __call__(self, *arrays: Array) -> list[Array]:
        if len(arrays) != self._input_count:
            raise TypeError(f"the function takes {self._input_count} tensors, not {len(arrays)}")
        with np.errstate(all="ignore"):
            return self.run(*arrays)

    def run(self, *arrays: Array) -> list[Array]:
        """Call it from within a kernel, where NumPy's warnings are silenced already."""
        slots = [*arrays, *self._initial]
        try:
            for kernel, operands, results, last_uses, node in self._steps:  # noqa: B007
                slots[results] = kernel(*operands(slots))
                for slot in last_uses:
                    slots[slot] = None
        except KERNEL_FAULTS as fault:
            raise at_node(fault, node.name, node.type) from None
        return list(self._results(slots))

    @contextmanager
    def wrapping(self, wrap: Callable[[BoundKernel, Node], BoundKernel]) -> Iterator[None]:
        """Run other kernels for a while, as a profiler does."""
        plain = self._steps
        self._steps = [step._replace(kernel=wrap(step.kernel, step.node)) for step in plain]
        try:
            yield
        finally:
            self._steps = plain

    def _bind(self, node: Node) -> BoundKernel:
        if node.type == REGION:
            return node.attrs["kernel"]
        op = node.definition or registry.lookup(node.type)
        if op.kernel is None and op.expand:
            return _expanding_eagerly(node, self._resources)
        if node.type in STRUCTURED:
            return op.bind(node.attrs, Site(node.name, self._resources, self._interpret))
        state = self._states.setdefault(node.name, {}) if op.effects else {}
        try:
            return op.bind(node.attrs, Site(node.name, self._resources, self._prepare, state))
        except KERNEL_FAULTS as fault:
            raise at_node(fault, node.name, node.type) from None

    def _interpret(self, function: Function) -> BoundKernel:
        return Interpreter(function.body, self._resources, self._states).run

    def _prepare(self, function: Function) -> BoundKernel:
        from tensorlet.runtime.program import Program

        return Program(function, self._resources)


def _picker(slots: list[int]) -> _Picker:
    if len(slots) > 1:
        return itemgetter(*slots)
    return itemgetter(slice(slots[0], slots[0] + 1) if slots else slice(0))


def _expanding_eagerly(node: Node, resources: Resources) -> BoundKernel:
    """The kernel of a composite that could not be expanded without its operands' values."""
    from tensorlet.runtime.eager import EagerContext

    op, context = registry.lookup(node.type), EagerContext()
    context.resources = resources

    def kernel(*arrays: Array) -> list[Array]:
        operands = [EagerTensor(array, t.dtype) for array, t in zip(arrays, node.inputs)]
        with entered(context, observers=()):
            return [np.asarray(t) for t in context.run(op, list(operands), node.attrs, node.name)]

    return kernel
