"""The user's functions in a pipeline, each traced once, and the scope in which a pipeline runs.

The function given to `interleave` builds a dataset out of symbolic tensors. Tracing it gives that
dataset and a program that computes those tensors; each input then runs it in a Scope of their
values.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any

from tensorlet.core.dtypes import Array
from tensorlet.data import elements
from tensorlet.data.elements import Row
from tensorlet.graph.context import eager_context
from tensorlet.graph.function_graph import FunctionGraph, repack
from tensorlet.graph.registry import Effect
from tensorlet.graph.tensor import Tensor
from tensorlet.runtime.eager import array_of


@dataclass
class Scope:
    """The values of symbolic tensors, and what the datasets made of them remember.

    `spread(rows, stages)`, if given, takes over the stages that treat each row by itself.
    """

    values: dict[Tensor, Array] = field(default_factory=dict)
    states: dict[object, dict[str, Any]] = field(default_factory=dict)
    spread: Callable[..., Iterator[Row]] | None = None

    def value(self, tensor: Tensor) -> Array:
        return self.values[tensor] if tensor in self.values else array_of(tensor)


class Traced:
    """A function of one element. A plain tuple is spread over its arguments."""

    def __init__(self, function: Callable[..., Any], spec: Any) -> None:
        graph = FunctionGraph(getattr(function, "__name__", "dataset_function"))
        element = repack(spec, list(map(graph.add_argument, elements.components(spec))))
        self.result = graph.trace(function, *(element if type(spec) is tuple else [element]))
        self.captures = list(graph.captures)
        self._function, self._arrays = graph.to_function(), elements.array_maker(spec)

    @property
    def writes(self) -> bool:
        return Effect.WRITE in self._function.effects

    def __getstate__(self) -> dict[str, Any]:
        """Only what `bind` needs: the rest may be of the user's own classes."""
        return {"_function": self._function, "_arrays": self._arrays}

    def bind(self, captured: Iterable[Array]) -> Callable[[Row], list[Array]]:
        """The function on rows, given the values of its `captures`."""
        program, arrays, last = eager_context().prepare(self._function), self._arrays, [*captured]
        return lambda row: program(*arrays(row), *last)
