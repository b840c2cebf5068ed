"""A function made ready to run on arrays."""

from __future__ import annotations

import numpy as np

from tensorlet.core.dtypes import Array
from tensorlet.core.errors import KERNEL_FAULTS, at_node
from tensorlet.graph.context import entered
from tensorlet.graph.graph import Function, ancestors
from tensorlet.graph.site import Resources
from tensorlet.graph.tensor import EagerTensor
from tensorlet.runtime.eager import EagerContext


class Program:
    """Runs a function: flat arrays of the right dtypes in, flat arrays out."""

    def __init__(self, function: Function, resources: Resources) -> None:
        self.function, self.resources = function, resources

    def __call__(self, *arrays: Array) -> list[Array]:
        body, context = self.function.body, EagerContext()
        context.resources = self.resources
        values = {t: EagerTensor(array, t.dtype) for t, array in zip(body.inputs, arrays)}
        roots = [t.node for t in body.outputs if t not in values] + list(body.targets)
        order = ancestors(
            roots, lambda n: [t.node for t in n.inputs if t not in values] + n.control_inputs
        )
        with entered(context, observers=()), np.errstate(all="ignore"):
            for node in order:
                try:
                    inputs = [values[t] for t in node.inputs]
                    results = context.run(node.definition, inputs, node.attrs, node.name)
                except KERNEL_FAULTS as fault:
                    raise at_node(fault, node.name, node.type) from None
                for tensor, result in zip(node.outputs, results):
                    values.setdefault(tensor, result)
        return [values[t].array for t in body.outputs]
