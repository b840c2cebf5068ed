"""Graphs, their nodes and edges, and functions."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from typing import Any, NamedTuple

from tensorlet.core import dtypes, shapes
from tensorlet.core.dtypes import Array, DType
from tensorlet.core.errors import InvalidArgumentError
from tensorlet.core.shapes import Dims
from tensorlet.graph import registry
from tensorlet.graph.context import Context, entered
from tensorlet.graph.registry import Op
from tensorlet.graph.signature import Attrs
from tensorlet.graph.tensor import EagerTensor, Tensor


class SymbolicTensor(Tensor):
    """One output of a node."""

    __slots__ = ("index", "node")

    def __init__(self, node: Node, index: int, dtype: DType) -> None:
        self.node, self.index, self.dtype = node, index, dtype

    @property
    def dims(self) -> Dims:
        return self.node.output_dims()[self.index]

    @property
    def name(self) -> str:
        return f"{self.node.name}:{self.index}"

    @property
    def op(self) -> Node:
        return self.node

    @property
    def graph(self) -> Graph:
        return self.node.graph

    def set_shape(self, shape: Any) -> None:
        super().set_shape(shape)
        self.node.output_dims()[self.index] = shapes.merge(self.dims, shapes.as_dims(shape))

    def __bool__(self) -> bool:
        raise TypeError(
            f"The symbolic tensor '{self.name}' has no value yet, so Python's `if` and `while` "
            "cannot test it. Use tf.cond or tf.while_loop."
        )

    def __array__(self, dtype: Any = None, copy: Any = None) -> Array:
        raise NotImplementedError(f"The symbolic tensor '{self.name}' has no NumPy value.")

    def __repr__(self) -> str:
        return f"<tf.Tensor '{self.name}' shape={self.shape} dtype={self.dtype.name}>"


class Node:
    """An op applied to flat inputs. `definition` is None if tensorlet lacks the op."""

    __slots__ = (
        "attrs",
        "control_inputs",
        "definition",
        "device",
        "graph",
        "inferred",
        "inputs",
        "name",
        "outputs",
        "type",
    )

    def __init__(self, graph: Graph, name: str, type: str, attrs: Attrs) -> None:
        self.graph, self.name, self.type, self.attrs = graph, name, type, attrs
        self.definition = registry.find(type)
        self.device = ""
        self.inputs: list[SymbolicTensor] = []
        self.control_inputs: list[Node] = []
        self.inferred: list[Dims] | None = None
        produced = self.definition.output_dtypes(attrs) if self.definition else []
        self.outputs = [SymbolicTensor(self, index, dtype) for index, dtype in enumerate(produced)]

    def output(self, index: int) -> SymbolicTensor:
        """An output by position. An unknown op has as many variants as are asked of it."""
        while self.definition is None and len(self.outputs) <= index < _MOST_UNKNOWN_OUTPUTS:
            self.outputs.append(SymbolicTensor(self, len(self.outputs), dtypes.variant))
            self.inferred = None
        if not 0 <= index < len(self.outputs):
            raise InvalidArgumentError(f"node '{self.name}' ({self.type}) has no output {index}")
        return self.outputs[index]

    def output_dims(self) -> list[Dims]:
        """The outputs' partial shapes, inferred when first asked for."""
        if self.inferred is None:
            from tensorlet.graph.inference import infer_with_ancestors

            return infer_with_ancestors(self)
        return self.inferred

    def predecessors(self) -> list[Node]:
        return [tensor.node for tensor in self.inputs] + self.control_inputs

    def get_attr(self, name: str) -> Any:
        return self.attrs[name]

    def __repr__(self) -> str:
        return f"<tf.Operation '{self.name}' type={self.type}>"


_MOST_UNKNOWN_OUTPUTS = 1 << 16


class Graph(Context):
    """A set of named nodes. As the current context, it gains a node for each op applied."""

    def __init__(self) -> None:
        self.nodes: dict[str, Node] = {}
        self._name_counts: dict[str, int] = {}

    def unique_name(self, name: str) -> str:
        candidate = name
        while candidate in self.nodes:
            count = self._name_counts[name] = self._name_counts.get(name, 0) + 1
            candidate = f"{name}_{count}"
        return candidate

    def add_node(
        self,
        type: str,
        inputs: Iterable[SymbolicTensor],
        attrs: Attrs,
        name: str | None = None,
        control_inputs: Iterable[Node] = (),
    ) -> Node:
        """Add a node as given, with complete attributes: nothing is checked or inferred."""
        node = Node(self, self.unique_name(name or type), type, attrs)
        node.inputs, node.control_inputs = list(inputs), list(control_inputs)
        self.nodes[node.name] = node
        return node

    def placeholder(self, dtype: DType, dims: Dims, name: str | None = None) -> SymbolicTensor:
        return self.add_node("Placeholder", [], {"dtype": dtype, "shape": dims}, name).outputs[0]

    def constant(self, value: Array, dtype: DType, name: str | None = None) -> SymbolicTensor:
        return self.add_node("Const", [], {"value": value, "dtype": dtype}, name).outputs[0]

    def capture(self, tensor: Tensor) -> SymbolicTensor:
        """The edge of this graph that stands for `tensor`."""
        if isinstance(tensor, EagerTensor):
            return self.constant(tensor.array, tensor.dtype)
        if not isinstance(tensor, SymbolicTensor) or tensor.graph is not self:
            raise ValueError(f"{tensor!r} belongs to another graph")
        return tensor

    def run(self, op: Op, inputs: list[Tensor], attrs: Attrs, name: str | None) -> list[Tensor]:
        from tensorlet.graph.inference import infer

        node = self.add_node(op.name, [self.capture(tensor) for tensor in inputs], attrs, name)
        try:
            node.inferred = infer(node)
        except InvalidArgumentError as error:
            del self.nodes[node.name]
            raise ValueError(error.message) from None
        return list(node.outputs)

    @contextmanager
    def as_default(self) -> Iterator[Graph]:
        with entered(self):
            yield self

    def get_operations(self) -> list[Node]:
        return list(self.nodes.values())

    def get_operation_by_name(self, name: str) -> Node:
        if name not in self.nodes:
            raise KeyError(f"The name '{name}' refers to an Operation not in the graph.")
        return self.nodes[name]

    def get_tensor_by_name(self, name: str) -> SymbolicTensor:
        node, _, index = name.rpartition(":")
        if not (node and index.isdecimal()):
            raise ValueError(f"'{name}' is not a tensor name, which has the form 'node:0'.")
        try:
            return self.get_operation_by_name(node).output(int(index))
        except InvalidArgumentError as error:
            raise KeyError(error.message) from None


class Body(NamedTuple):
    """What a function computes: `outputs` and `targets` from `inputs`, which cut the graph.

    Inputs are usually placeholders, but may be any tensors, as a session's feeds are.
    """

    graph: Graph
    inputs: Sequence[SymbolicTensor]
    outputs: Sequence[SymbolicTensor]
    targets: Sequence[Node] = ()  # run for their effects


class Function:
    """A named computation on flat tensors, whose body may be decoded only when first needed."""

    def __init__(
        self, name: str, body: Body | Callable[[], Body], attrs: Attrs | None = None
    ) -> None:
        self.name, self._body, self.attrs = name, body, attrs or {}

    @cached_property
    def body(self) -> Body:
        return self._body if isinstance(self._body, Body) else self._body()

    def __repr__(self) -> str:
        return f"<Function {self.name}>"


def ancestors(
    roots: Iterable[Node], predecessors: Callable[[Node], Iterable[Node]] = Node.predecessors
) -> list[Node]:
    """The roots and all that they depend on, each after its predecessors, cycles aside."""
    ordered: list[Node] = []
    seen: set[Node] = set()
    stack: list[tuple[Node | None, Iterator[Node]]] = [(None, iter(roots))]
    while stack:
        node, pending = stack[-1]
        for earlier in pending:
            if earlier not in seen:
                seen.add(earlier)
                stack.append((earlier, iter(predecessors(earlier))))
                break
        else:
            stack.pop()
            if node is not None:
                ordered.append(node)
    return ordered
