"""Exchanging tensors with other libraries as DLPack capsules. Both directions copy."""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np

from tensorlet.graph.context import convert
from tensorlet.graph.tensor import EagerTensor, Tensor

_CPU = (1, 0)


class _Exporter(NamedTuple):
    """A bare capsule in the form that NumPy takes."""

    capsule: Any

    def __dlpack__(self, **options: Any) -> Any:
        return self.capsule

    def __dlpack_device__(self) -> tuple[int, int]:
        return _CPU


def to_dlpack(tf_tensor: Any) -> Any:
    """A capsule with the tensor's value, which can be consumed once."""
    tensor = convert(tf_tensor)
    if not isinstance(tensor, EagerTensor):
        raise TypeError(f"{tensor!r} has no value to hand over.")
    return tensor.__dlpack__()


def from_dlpack(dlcapsule: Any) -> Tensor:
    """A tensor from a capsule, or from any object on the CPU that has `__dlpack__`."""
    source = dlcapsule if hasattr(dlcapsule, "__dlpack__") else _Exporter(dlcapsule)
    return convert(np.from_dlpack(source))
