"""TF1 models: one graph, from which the restore op, the init op and each signature are cut."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from typing import Any

from tensorlet.core import dtypes
from tensorlet.core.dtypes import DType
from tensorlet.core.errors import require
from tensorlet.core.shapes import Dims
from tensorlet.formats.messages import parse
from tensorlet.formats.model_pb2 import MetaGraphDef, TensorInfo, VariableDef
from tensorlet.formats.tensors import decode_dims, decode_dtype, decode_tensor
from tensorlet.graph.decoder import CONTROL, Decoder, index_nodes, split_name
from tensorlet.graph.graph import Body, Function, Graph, Node, SymbolicTensor, ancestors
from tensorlet.graph.library import Library
from tensorlet.graph.site import Resources
from tensorlet.graph.specs import SparseTensorSpec, TensorSpec, TypeSpec
from tensorlet.graph.support import unsupported_ops
from tensorlet.graph.tensor import Tensor
from tensorlet.ops.variables import Cell
from tensorlet.runtime.variable import Variable
from tensorlet.saved_model.reading import Export
from tensorlet.saved_model.signatures import Signature, flat_specs, prepared
from tensorlet.saved_model.structures import decode_type_spec

Feeds = Sequence[tuple[str, DType, Dims]]  # each tensor's name, dtype and shape


def variable_defs(meta_graph: MetaGraphDef, key: str) -> list[VariableDef]:
    listed = meta_graph.collection_def.get(key)
    encoded = listed.bytes_list.value if listed else ()
    return [parse(VariableDef, each, f"the collection '{key}'") for each in encoded]


def restores_variables(export: Export) -> bool:
    """An export without variables may have a saver all the same, and no checkpoint."""
    ops = (node_def.op for node_def in export.meta_graph.graph_def.node)
    return bool(export.meta_graph.saver_def.restore_op_name) and any(
        op.startswith("Restore") or op.endswith("PartitionedCall") for op in ops
    )


class ModelGraph:
    """A meta graph's GraphDef, of which only the parts that get used are decoded."""

    def __init__(self, export: Export, resources: Resources) -> None:
        self.export, self.resources, self.meta_graph = export, resources, export.meta_graph
        self.node_defs = index_nodes(self.meta_graph.graph_def.node)
        self.library = Library(self.meta_graph.graph_def)
        self._paths = {
            asset.tensor_info.name: export.asset_path(asset) for asset in export.assets()
        }
        # Steps of the set-up that need ops which tensorlet lacks, by the resources they touch.
        self._skipped: dict[str, str] = {}

    def cut(
        self,
        feeds: Feeds,
        fetches: Sequence[tuple[str, DType]],
        targets: Iterable[str],
        library: Library,
    ) -> Body:
        """A new graph with just what lies between the feeds and the fetches and targets."""
        decoder = Decoder(self.node_defs, library, Graph())
        for name, path in self._paths.items():
            asset = decoder.graph.constant(dtypes.box(path), dtypes.string, self._stand_in(name))
            decoder.replaced[split_name(name)] = asset
        inputs = [self._feed(decoder, *feed) for feed in feeds]
        outputs = [decoder.tensor(name, dtype) for name, dtype in fetches]
        nodes = list(map(decoder.node, targets))
        needed = [step for name, step in self._skipped.items() if name in decoder.decoded]
        return Body(decoder.graph, inputs, outputs, nodes + list(map(decoder.node, needed)))

    def _stand_in(self, tensor_name: str) -> str:
        """A node name that no node of the file has, since resources go by theirs."""
        name = "{}/fed_{}".format(*split_name(tensor_name))
        while name in self.node_defs:
            name += "_"
        return name

    def _feed(self, decoder: Decoder, name: str, dtype: DType, dims: Dims) -> SymbolicTensor:
        node, index = split_name(name)
        placeholder = decoder.graph.placeholder(dtype, dims, self._stand_in(name))
        decoder.replaced[node, index] = placeholder
        if node in self.node_defs and self.node_defs[node].op.startswith("Placeholder"):
            decoder.replaced[node, CONTROL] = placeholder
        return placeholder

    def restore(self) -> None:
        saver = self.meta_graph.saver_def
        if restores_variables(self.export):
            self._set_up([saver.restore_op_name], {saver.filename_tensor_name: self._prefix()})
        self._set_up(self.export.init_nodes(), {})

    def _prefix(self) -> bytes:
        return self.export.checkpoint_prefix().encode(errors="surrogateescape")

    def _set_up(self, targets: list[str], strings: Mapping[str, bytes]) -> None:
        """Run the targets, but for those of their steps that need unsupported ops."""
        if not targets:
            return
        body = self.cut([(name, dtypes.string, ()) for name in strings], [], targets, self.library)
        if unsupported_ops(ancestors(body.targets)):
            body = body._replace(targets=self._supported_steps(body.targets))
        program = prepared(Function("set_up", body), self.resources, "Setting up the model")
        program(*map(dtypes.box, strings.values()))

    def _supported_steps(self, targets: Sequence[Node]) -> list[Node]:
        groups = ancestors(targets, lambda node: node.control_inputs if node.type == "NoOp" else ())
        supported = []
        for step in (node for node in groups if node.type != "NoOp"):
            nodes = ancestors([step])
            if not unsupported_ops(nodes):
                supported.append(step)
            else:
                self._skipped.update((n.name, step.name) for n in nodes if "shared_name" in n.attrs)
        return supported

    @cached_property
    def _described(self) -> Decoder:
        return Decoder(self.node_defs, self.library, Graph())

    def _dtype(self, name: str, stated: int | DType) -> DType:
        """A tensor's dtype. The graph's word counts for more than the signature's."""
        tensor = self._described.tensor(name)
        is_known = tensor.node.definition is not None and tensor.node.type != "_Invalid"
        if is_known or not stated or tensor.dtype is not dtypes.variant:
            return tensor.dtype
        return stated if isinstance(stated, DType) else decode_dtype(stated)

    def _spec(self, info: TensorInfo, key: str) -> tuple[TypeSpec, list[str]]:
        """What a signature's input or output is, and the names of its flat tensors."""
        dims = decode_dims(info.tensor_shape) if info.HasField("tensor_shape") else None
        if info.HasField("coo_sparse"):
            sparse = info.coo_sparse
            values = sparse.values_tensor_name
            names = [sparse.indices_tensor_name, values, sparse.dense_shape_tensor_name]
            return SparseTensorSpec(dims, self._dtype(values, info.dtype)), names
        if info.HasField("composite_tensor"):
            spec = decode_type_spec(info.composite_tensor.type_spec)
            names = [component.name for component in info.composite_tensor.components]
            require(len(names) == len(flat_specs(spec)), "'{}' lacks some components", key)
            return spec, names
        return TensorSpec(dims, self._dtype(info.name, info.dtype), key), [info.name]

    def signature(self, name: str) -> Signature:
        declared = self.meta_graph.signature_def[name]
        inputs, groups, feeds = {}, {}, {}
        for key, info in sorted(declared.inputs.items()):
            spec, names = self._spec(info, key)
            groups[key] = _component_keys(key, spec, len(names))
            for part, part_spec, tensor in zip(groups[key], flat_specs(spec), names):
                inputs[part], feeds[part] = TensorSpec.from_spec(part_spec, part), tensor
        outputs: dict[str, TypeSpec | None] = {}
        fetches, targets = [], []
        for key, info in sorted(declared.outputs.items()):
            if info.name and not info.dtype and ":" not in info.name:  # an op, run for its effect
                outputs[key] = None
                targets.append(info.name)
            else:
                outputs[key], names = self._spec(info, key)
                fetches += zip(names, [each.dtype for each in flat_specs(outputs[key])])
        fed = [(feeds[key], spec.dtype, spec.dims) for key, spec in inputs.items()]
        defaults = {k: decode_tensor(v) for k, v in declared.defaults.items() if k in inputs}
        return Signature(name, inputs, outputs, Cut(self, fed, fetches, targets), defaults, groups)

    @cached_property
    def variables(self) -> dict[str, Variable]:
        """The graph's global variables, by the names of their nodes."""
        trainable = {v.variable_name for v in variable_defs(self.meta_graph, "trainable_variables")}
        found = {}
        for saved in variable_defs(self.meta_graph, "variables"):
            node = self._described.node(saved.variable_name)
            key = ("variable", node.attrs.get("container"), node.attrs.get("shared_name"))
            if isinstance(cell := self.resources.shared.get(key), Cell):
                is_trainable = saved.variable_name in trainable
                found[node.name] = Variable.from_cell(cell, node.name, is_trainable)
        return found


def _component_keys(key: str, spec: TypeSpec, count: int) -> list[str]:
    if isinstance(spec, TensorSpec):
        return [key]
    if isinstance(spec, SparseTensorSpec):
        return [f"{key}_indices", f"{key}_values", f"{key}_dense_shape"]
    return [f"{key}_component_{number}" for number in range(count)]


class Cut:
    """The part of a model's graph that one signature runs."""

    def __init__(
        self, model: ModelGraph, feeds: Feeds, fetches: list[tuple[str, DType]], targets: list[str]
    ) -> None:
        self.model, self.resources = model, model.resources
        self.feeds, self.fetches, self.targets = feeds, fetches, targets

    def closed(self, dims: Sequence[Dims]) -> Function:
        feeds = [(name, dtype, each) for (name, dtype, _), each in zip(self.feeds, dims)]
        return self._function(feeds, self.model.library)

    def open(self) -> tuple[Function, list[Tensor]]:
        """Resource variables become arguments, so that a tape can watch them."""
        feeds: list[Any] = [(name, dtype, None) for name, dtype, _ in self.feeds]
        nodes = self._function(feeds, self.model.library).nodes
        variables = self.model.variables
        used = [n.name for n in nodes if n.type == "VarHandleOp" and n.name in variables]
        feeds += [(name, dtypes.resource, ()) for name in used]
        portable = Library(self.model.meta_graph.graph_def, self.resources)
        return self._function(feeds, portable), [variables[name].handle for name in used]

    def _function(self, feeds: Feeds, library: Library) -> Function:
        return Function("pruned", self.model.cut(feeds, self.fetches, self.targets, library))
