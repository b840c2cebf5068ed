"""From StructuredValue messages to nested Python values and specs."""

from __future__ import annotations

from collections import namedtuple
from collections.abc import Callable
from typing import Any

from tensorlet.core.errors import InvalidArgumentError, UnimplementedError
from tensorlet.core.shapes import TensorShape
from tensorlet.formats.model_pb2 import NamedTupleValue, StructuredValue, TypeSpecProto
from tensorlet.formats.tensors import decode_dims, decode_dtype, decode_tensor
from tensorlet.graph.specs import RaggedTensorSpec, SparseTensorSpec, TensorSpec, TypeSpec
from tensorlet.graph.tensor import EagerTensor

_SPEC_CLASSES: dict[int, Callable[..., TypeSpec]] = {
    TypeSpecProto.SPARSE_TENSOR_SPEC: SparseTensorSpec,
    TypeSpecProto.RAGGED_TENSOR_SPEC: RaggedTensorSpec,
}


def decode_structure(value: StructuredValue) -> Any:
    """The recursion is shallow: the protobuf parser bounds a message's depth."""
    kind = value.WhichOneof("kind")
    if kind is None:
        return None
    held = getattr(value, kind)
    return _DECODERS[kind](held) if kind in _DECODERS else held


def decode_type_spec(proto: TypeSpecProto) -> TypeSpec:
    if proto.type_spec_class not in _SPEC_CLASSES:
        name = proto.type_spec_class_name or proto.type_spec_class
        raise UnimplementedError(f"tensorlet does not support values of the type {name}")
    try:
        return _SPEC_CLASSES[proto.type_spec_class](*decode_structure(proto.type_state))
    except (TypeError, ValueError) as error:
        raise InvalidArgumentError(f"a saved type spec is ill-formed: {error}") from None


def _tensor_spec(proto: Any) -> TensorSpec:
    return TensorSpec(decode_dims(proto.shape), decode_dtype(proto.dtype), proto.name or None)


def _named_tuple(proto: NamedTupleValue) -> Any:
    name = proto.name if proto.name.isidentifier() else "Saved"
    kind: Any = namedtuple(name, [pair.key for pair in proto.values], rename=True)  # type: ignore[misc]
    return kind(*[decode_structure(pair.value) for pair in proto.values])


_DECODERS: dict[str, Callable[[Any], Any]] = {
    "none_value": lambda proto: None,
    "tensor_shape_value": lambda proto: TensorShape(decode_dims(proto)),
    "tensor_dtype_value": decode_dtype,
    "tensor_spec_value": _tensor_spec,
    "bounded_tensor_spec_value": _tensor_spec,
    "type_spec_value": decode_type_spec,
    "list_value": lambda proto: list(map(decode_structure, proto.values)),
    "tuple_value": lambda proto: tuple(map(decode_structure, proto.values)),
    "dict_value": lambda proto: {
        k: decode_structure(proto.fields[k]) for k in sorted(proto.fields)
    },
    "named_tuple_value": _named_tuple,
    "tensor_value": lambda proto: EagerTensor(decode_tensor(proto), decode_dtype(proto.dtype)),
    "numpy_value": decode_tensor,
}
