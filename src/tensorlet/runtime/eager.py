"""The default context, which executes each op at once."""

from __future__ import annotations

import numpy as np

from tensorlet.core.dtypes import Array, DType
from tensorlet.core.errors import KERNEL_FAULTS, at_node
from tensorlet.graph.context import Context, entered
from tensorlet.graph.graph import Function
from tensorlet.graph.registry import BoundKernel, Op
from tensorlet.graph.signature import Attrs
from tensorlet.graph.site import Resources, Site
from tensorlet.graph.tensor import EagerTensor, Tensor


class EagerContext(Context):
    executes_eagerly = True

    def __init__(self) -> None:
        # Eager ops are the user's own code, so they may touch any file.
        self.resources = Resources(readable=None, writable=None)

    def constant(self, value: Array, dtype: DType, name: str | None = None) -> Tensor:
        return EagerTensor(value, dtype)

    def run(self, op: Op, inputs: list[Tensor], attrs: Attrs, name: str | None) -> list[Tensor]:
        arrays = [_array_of(tensor) for tensor in inputs]
        try:
            if op.kernel is None and op.expand:
                with entered(self, observers=()):
                    return op.run_rule(op.expand, inputs, attrs)
            kernel = op.bind(attrs, Site(name or op.name, self.resources, self._prepare))
            with np.errstate(all="ignore"):
                results = kernel(*arrays)
        except KERNEL_FAULTS as fault:
            raise at_node(fault, name or op.name, op.name) from None
        return list(map(EagerTensor, results, op.output_dtypes(attrs)))

    def _prepare(self, function: Function) -> BoundKernel:
        from tensorlet.runtime.program import Program

        return Program(function, self.resources)


def _array_of(tensor: Tensor) -> Array:
    if not isinstance(tensor, EagerTensor):
        raise TypeError(f"{tensor!r} belongs to a graph and cannot be used outside it")
    return tensor.array
