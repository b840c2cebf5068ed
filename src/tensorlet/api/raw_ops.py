"""`tf.raw_ops`: every op in the registry as a function of keyword arguments."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from tensorlet.api.wrappers import named_outputs, python_name
from tensorlet.graph import registry
from tensorlet.graph.context import apply
from tensorlet.graph.registry import Op
from tensorlet.graph.signature import REQUIRED


def _function_for(op: Op) -> Callable[..., Any]:
    inferred = {name for arg in op.inputs for name in (arg.type_attr, arg.count_attr)}
    inputs = [python_name(arg.name) for arg in op.inputs]
    attrs = {python_name(name): name for name in op.attrs if name not in inferred}
    required = {*inputs, *(key for key in attrs if op.attrs[attrs[key]].default is REQUIRED)}
    allowed = {*inputs, *attrs}

    def call(*positional: Any, name: str | None = None, **given: Any) -> Any:
        if positional:
            raise TypeError(f"{op.name} only takes keyword arguments: {sorted(allowed)}")
        if not required <= given.keys():
            raise TypeError(f"{op.name} is missing the arguments {sorted(required - set(given))}")
        if not given.keys() <= allowed:
            raise TypeError(f"{op.name} got unexpected arguments {sorted(set(given) - allowed)}")
        operands = [given.pop(key) for key in inputs]
        result = apply(op.name, *operands, name=name, **{attrs[key]: given[key] for key in given})
        return named_outputs(op.name, result)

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
