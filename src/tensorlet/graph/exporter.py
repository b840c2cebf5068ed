"""From graphs and functions to the messages that TensorFlow imports."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable

from tensorlet.core import dtypes
from tensorlet.core.errors import STATUS_BY_CODE, UnimplementedError
from tensorlet.formats.graph_pb2 import (
    AttrValue,
    FunctionDef,
    FunctionDefLibrary,
    GraphDef,
    NodeDef,
)
from tensorlet.formats.tensors import encode_dims
from tensorlet.graph import attributes
from tensorlet.graph.decoder import INVALID
from tensorlet.graph.graph import Function, Graph, Node, SymbolicTensor

# The GraphDef version of TensorFlow 2.21, and the oldest consumer that has functions.
PRODUCER, MIN_CONSUMER = 2474, 12
# Private attributes that TensorFlow knows; the rest are tensorlet's own notes.
_EXPORTED_PRIVATE = frozenset(["_gradient_op_type", "_num_original_outputs"])


def export_graph(graph: Graph, *, add_shapes: bool = False) -> GraphDef:
    """A graph's nodes with all the functions that they refer to."""
    exporter = Exporter()
    exporter.add_nodes(graph.nodes.values(), add_shapes=add_shapes)
    return exporter.finish()


class Exporter:
    """Collects nodes and functions in one GraphDef, giving each function a name of its own."""

    def __init__(self) -> None:
        self.graph_def = GraphDef(versions={"producer": PRODUCER})
        self._names: dict[Function, str] = {}
        self._function_names = _Names()
        self._pending: list[Function] = []

    def add_nodes(self, nodes: Iterable[Node], *, add_shapes: bool = False) -> None:
        for node in nodes:
            node_def = self.graph_def.node.add(name=node.name, device=node.device)
            node_def.input.extend(t.name if t.index else t.node.name for t in node.inputs)
            self._fill(node_def, node, lambda earlier: earlier.name)
            if add_shapes and node.outputs:
                node_def.attr["_output_shapes"].CopyFrom(_shapes_of(node.outputs))

    def add_function(self, function: Function) -> str:
        """The name under which the function will be in the library."""
        if function not in self._names:
            self._names[function] = self._function_names.fresh(_legal(function.name))
            self._pending.append(function)
        return self._names[function]

    def finish(self) -> GraphDef:
        library: FunctionDefLibrary = self.graph_def.library
        while self._pending:
            self.graph_def.versions.min_consumer = MIN_CONSUMER
            function = self._pending.pop()
            self._write_function(library.function.add(), function)
            if gradient := function.attrs.get("_gradient_function"):
                name = self.add_function(gradient)
                library.gradient.add(function_name=self._names[function], gradient_func=name)
        return self.graph_def

    def _fill(self, node_def: NodeDef, node: Node, name_of: Callable[[Node], str]) -> None:
        if node.type == INVALID:
            error = STATUS_BY_CODE[node.attrs["code"]].exception
            raise error(f"node '{node.name}' cannot be exported: {node.attrs['message']}")
        node_def.op = node.type
        node_def.input.extend(f"^{name_of(earlier)}" for earlier in node.control_inputs)
        declared = node.definition.attrs if node.definition else {}
        dtype = node.attrs["dtype"] if node.type == "Const" else None
        for name, value in node.attrs.items():
            if name.startswith("_") and name not in _EXPORTED_PRIVATE:
                continue
            encoded = attributes.encode(value, declared.get(name), self.add_function, dtype)
            if encoded is not None:
                node_def.attr[name].CopyFrom(encoded)
        if "_gradient_function" in node.attrs and "_gradient_op_type" in node_def.attr:
            self._register(node_def.attr["_gradient_op_type"].s, node.attrs["_gradient_function"])

    def _register(self, op_type: bytes, gradient: Function) -> None:
        if gradient not in self._names:
            self.graph_def.library.registered_gradients.add(
                registered_op_type=op_type.decode(), gradient_func=self.add_function(gradient)
            )

    def _write_function(self, written: FunctionDef, function: Function) -> None:
        body, declared = function.body, written.signature
        declared.name, declared.is_stateful = self._names[function], bool(function.effects)
        for name, value in function.attrs.items():
            if not isinstance(value, Function):
                encoded = attributes.encode(value, None, self.add_function)
                if encoded is not None:
                    written.attr[name].CopyFrom(encoded)
        names = _Names()
        arguments: dict[SymbolicTensor, str] = {}
        for position, tensor in enumerate(body.inputs):
            arguments[tensor] = names.fresh(_legal(tensor.node.name).lower())
            declared.input_arg.add(name=arguments[tensor], type=tensor.dtype.as_datatype_enum)
            if tensor.dtype is not dtypes.resource:
                written.arg_attr[position].attr["_output_shapes"].CopyFrom(_shapes_of([tensor]))
        # A node may wait for an argument, which then keeps its place but not its placeholder.
        node_names = {t.node: name for t, name in arguments.items() if not t.node.inputs}
        nodes = [node for node in function.nodes if node not in node_names]
        node_names.update((node, names.fresh(node.name)) for node in nodes)

        def reference(tensor: SymbolicTensor) -> str:
            return arguments.get(tensor) or f"{node_names[tensor.node]}:{_output_name(tensor)}"

        for node in nodes:
            node_def = written.node_def.add(name=node_names[node])
            node_def.input.extend(map(reference, node.inputs))
            self._fill(node_def, node, node_names.__getitem__)
        for tensor in body.outputs:
            name = names.fresh("output")
            declared.output_arg.add(name=name, type=tensor.dtype.as_datatype_enum)
            written.ret[name] = reference(tensor)
        for node in dict.fromkeys(body.targets):
            declared.control_output.append(node_names[node])
            written.control_ret[node_names[node]] = node_names[node]


class _Names:
    def __init__(self) -> None:
        self._counts: dict[str, int] = {}

    def fresh(self, name: str) -> str:
        candidate = name
        while candidate in self._counts:
            self._counts[name] += 1
            candidate = f"{name}_{self._counts[name]}"
        self._counts[candidate] = 0
        return candidate


def _legal(name: str) -> str:
    word = re.sub(r"\W", "_", name, flags=re.ASCII)
    return word if word[:1].isalpha() or word.startswith("__") else f"x{word}"


def _shapes_of(tensors: Iterable[SymbolicTensor]) -> AttrValue:
    return AttrValue(list={"shape": [encode_dims(tensor.dims) for tensor in tensors]})


def _output_name(tensor: SymbolicTensor) -> str:
    """`output:k`, where k counts within the op's named output."""
    node, index = tensor.node, tensor.index
    for arg in node.definition.outputs if node.definition else ():
        count = len(arg.dtypes(node.attrs))
        if index < count:
            return f"{arg.name}:{index}"
        index -= count
    raise UnimplementedError(f"node '{node.name}' cannot be exported: {node.type} is not supported")
