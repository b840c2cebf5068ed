"""`tf.raw_ops`: every op in the registry as a function of keyword arguments."""

from __future__ import annotations

import keyword
from collections import namedtuple
from collections.abc import Callable
from typing import Any

from tensorlet.graph import registry
from tensorlet.graph.context import apply
from tensorlet.graph.registry import Op
from tensorlet.graph.signature import REQUIRED


def _parameter(name: str) -> str:
    return f"{name}_" if keyword.iskeyword(name) or name == "name" else name


def _function_for(op: Op) -> Callable[..., Any]:
    inferred = {name for arg in op.inputs for name in (arg.type_attr, arg.count_attr)}
    inputs = [_parameter(arg.name) for arg in op.inputs]
    attrs = {_parameter(name): name for name in op.attrs if name not in inferred}
    required = {*inputs, *(key for key in attrs if op.attrs[attrs[key]].default is REQUIRED)}
    allowed = {*inputs, *attrs}
    fields = [_parameter(arg.name) for arg in op.outputs]
    record: Any = namedtuple(op.name, fields, rename=True) if len(fields) > 1 else None  # type: ignore[misc]

    def call(*positional: Any, name: str | None = None, **given: Any) -> Any:
        if positional:
            raise TypeError(f"{op.name} only takes keyword arguments: {sorted(allowed)}")
        if not required <= given.keys():
            raise TypeError(f"{op.name} is missing the arguments {sorted(required - set(given))}")
        if not given.keys() <= allowed:
            raise TypeError(f"{op.name} got unexpected arguments {sorted(set(given) - allowed)}")
        operands = [given.pop(key) for key in inputs]
        result = apply(op.name, *operands, name=name, **{attrs[key]: given[key] for key in given})
        if record:
            return record._make(result)
        return result if fields else result or None

    call.__name__ = call.__qualname__ = op.name
    call.__doc__ = f"{op.call}\n\n{op.attributes}".strip()
    return call


class RawOps:
    """Each op under its own name, with TensorFlow's argument names."""

    def __getattr__(self, name: str) -> Callable[..., Any]:
        op = None if name.startswith("_") else registry.find(name)
        if op is None:
            raise AttributeError(
                f"tensorlet does not have the op {name}; docs/ops.md lists its ops"
            )
        return vars(self).setdefault(name, _function_for(op))

    def __dir__(self) -> list[str]:
        return [name for name in registry.all_ops() if not name.startswith("_")]


raw_ops = RawOps()
