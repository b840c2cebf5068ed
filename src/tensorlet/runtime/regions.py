"""A stretch of a graph that runs as one native call, compiled when it first meets its inputs."""

from __future__ import annotations

import threading
import time
from collections.abc import Callable, Hashable, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any, TypeAlias

from tensorlet.compiler.cpu.pool import pool
from tensorlet.compiler.cpu.target import current_target
from tensorlet.compiler.executable import Executable, Recipe, load_recipe, numbers_of
from tensorlet.core import settings
from tensorlet.core.dtypes import Array
from tensorlet.core.errors import ResourceExhaustedError
from tensorlet.storage import cache

if TYPE_CHECKING:
    from tensorlet.graph.graph import Body

_Runner: TypeAlias = Callable[..., "list[Array] | None"]

_MOST_PLANS = 64
# Sizes as a rule share one executable. A region that needs more than this is not worth compiling.
_MOST_EXECUTABLES = 16
_MOST_SPLITS = 8  # of a region around nodes that turned out not to compile


def with_regions(body: Body, refused: Sequence[str] = (), splits: int = 0) -> Body:
    """A prepared body in which whatever is worth compiling has become regions."""
    from tensorlet.compiler.partition import partition

    if current_target() is None:
        return body
    return partition(body, lambda part, valued: Region(lambda: part, valued, splits), refused)


class Region:
    """A kernel on flat arrays. `valued` lists the inputs whose values decide shapes.

    Given its `fingerprint`, it asks for its body only if the cache cannot serve a call.
    """

    def __init__(
        self,
        body: Callable[[], Body],
        valued: Sequence[int],
        splits: int = 0,
        fingerprint: str | None = None,
    ) -> None:
        self._body, self.valued, self._splits = body, valued, splits
        self._fingerprint = fingerprint
        self._plans: dict[Hashable, _Runner] = {}
        self._executables: list[Executable] = []
        self._without: dict[str, _Runner] = {}  # by the node that they leave to the host
        self._refusals = 0
        self._arenas: list[Array] = []
        self._lock = threading.RLock()

    def __call__(self, *arrays: Array) -> list[Array]:
        key: Any = [array.shape for array in arrays]
        if self.valued:
            key += numbers_of(arrays, self.valued)
        results = (self._plans.get(key := tuple(key)) or self._plan(key, arrays))(*arrays)
        # The NumPy kernels meet the same fault, and can say what it is.
        return self._interpreted(*arrays) if results is None else results

    @cached_property
    def body(self) -> Body:
        return self._body()

    @property
    def fingerprint(self) -> str:
        if self._fingerprint is None:
            from tensorlet.compiler.fingerprints import fingerprint

            self._fingerprint = fingerprint(self.body)
        return self._fingerprint

    @cached_property
    def _interpreted(self) -> Callable[..., list[Array]]:
        return _interpreter(self.body)

    def _plan(self, key: Hashable, arrays: Sequence[Array]) -> _Runner:
        with self._lock:
            plan = self._bind(arrays)
            if len(self._plans) >= _MOST_PLANS:
                del self._plans[next(iter(self._plans))]
            self._plans[key] = plan
        return plan

    def _bind(self, arrays: Sequence[Array]) -> _Runner:
        numbers = numbers_of(arrays, self.valued)
        try:
            for executable in self._executables:
                if values := executable.recipe.values_for(numbers):
                    return executable.bind(values, self._arenas)
            if len(self._executables) + self._refusals >= _MOST_EXECUTABLES:
                return next(iter(self._without.values()), None) or self._interpreted
            found = self._load_or_compile(arrays, numbers)
            if not isinstance(found, Executable):
                return found
            self._executables.append(found)
            return found.bind(found.recipe.values_for(numbers) or [], self._arenas)
        except ResourceExhaustedError:
            return self._interpreted  # which names the tensor that is too large, if one is

    def _load_or_compile(self, arrays: Sequence[Array], numbers: list[int]) -> Executable | _Runner:
        target, threads = current_target(), pool().threads
        assert target
        for number in range(_MOST_EXECUTABLES):
            action = cache.action_id(self.fingerprint, self.valued, target.name, threads, number)
            recipe: Recipe | None = load_recipe(action)
            if recipe is None:
                break
            if recipe.values_for(numbers):
                if executable := Executable.load(recipe):
                    return executable
                break

        from tensorlet.compiler.ir import CannotCompile
        from tensorlet.compiler.pipeline import compile_region

        started = time.perf_counter()
        try:
            executable = compile_region(self.body, self.valued, arrays, target, threads)
        except CannotCompile as refusal:
            settings.debug(settings.TIMINGS, lambda: f"left to NumPy: {refusal}")  # noqa: F821
            self._refusals += 1
            return self._split(refusal.node and refusal.node.name, arrays)
        executable.save(action)
        seconds, count = time.perf_counter() - started, len(executable.recipe.launches)
        settings.debug(settings.TIMINGS, lambda: f"compiled {count} steps in {seconds:.3f} s")
        return executable

    def _split(self, node: str | None, arrays: Sequence[Array]) -> _Runner:
        is_empty = any(not array.size for array in arrays)
        if node is None or is_empty or self._splits >= _MOST_SPLITS:
            return self._interpreted
        if node not in self._without:
            self._without[node] = _interpreter(with_regions(self.body, [node], self._splits + 1))
        return self._without[node]


def _interpreter(body: Body) -> Callable[..., list[Array]]:
    from tensorlet.graph.site import Resources
    from tensorlet.runtime.interpreter import Interpreter

    return Interpreter(body, Resources())
