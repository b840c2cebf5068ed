"""Running a dataset's `map` and `filter` stages on workers, a run of elements at a time."""

from __future__ import annotations

import itertools
import time
from collections import deque
from collections.abc import Callable, Sequence
from typing import Any

from tensorlet.cluster import worker
from tensorlet.cluster.remote import Reference, RemoteDevice, Reply
from tensorlet.cluster.shipping import loads, size_of
from tensorlet.core.errors import OpError
from tensorlet.data.dataset import Dataset
from tensorlet.data.elements import Row
from tensorlet.data.functions import Scope
from tensorlet.data.stages import Rows

# A run grows until it takes this long, or its elements or results are this large.
_RUN_SECONDS, _RUN_BYTES = 0.02, 4 << 20
_MOST_GROWTH = 4  # from one run to the next
_RUNS_AHEAD = 2  # for each worker

_Stage = tuple[Callable[..., Rows], list[Any]]  # and the values of its operands


def distributed(dataset: Dataset, devices: Sequence[RemoteDevice]) -> Dataset:
    if not isinstance(dataset, Dataset):
        raise TypeError(f"Expected a Dataset, not {type(dataset).__name__}")
    spread = _Spreader(devices).processed

    def rows(scope: Scope) -> Rows:
        return dataset._start(Scope(scope.values, scope.states, spread))

    return Dataset(dataset.element_spec, rows, (), dataset._size, [dataset])


class _Spreader:
    def __init__(self, devices: Sequence[RemoteDevice]) -> None:
        self._turns, self._ahead = itertools.cycle(devices), _RUNS_AHEAD * len(devices)
        # Kept from pass to pass, so that each worker prepares a function once.
        self._functions: dict[tuple[RemoteDevice, Callable[..., Rows]], Reference] = {}

    def _send(self, device: RemoteDevice, stages: list[_Stage]) -> list[tuple[Any, Any]]:
        for function, _ in stages:
            if (device, function) not in self._functions:
                self._functions[device, function] = device.hold(function)
        return [(self._functions[device, stage], device.hold(values)) for stage, values in stages]

    def processed(self, rows: Rows, stages: list[_Stage]) -> Rows:
        """Each row goes to one worker, and the results are given in the rows' order."""
        sent: dict[RemoteDevice, list[Any]] = {}
        started: deque[tuple[Reply, int]] = deque()
        length, failure = 1, None
        while True:
            while len(started) < self._ahead and failure is None:
                run, failure = _next_run(rows, length)
                if not run:
                    break
                if (device := next(self._turns)) not in sent:
                    sent[device] = self._send(device, stages)
                started.append((device.ask(_process, sent[device], run), len(run)))
            if not started:
                break
            reply, count = started.popleft()
            results, error, seconds = loads(data := reply.result())
            yield from results
            if error:
                raise error
            fill = max(seconds / _RUN_SECONDS, size_of(data) / _RUN_BYTES)
            length = max(1, int(count / max(fill, 1 / _MOST_GROWTH)))
        if failure:
            raise failure


def _next_run(rows: Rows, length: int) -> tuple[list[Row], Exception | None]:
    """The rows before a failure still count, so the failure comes beside them."""
    run, size = [], 0
    try:
        for row in itertools.islice(rows, length):
            run.append(row)
            size += sum(len(x) if type(x) is bytes else getattr(x, "nbytes", 8) for x in row)
            if size >= _RUN_BYTES:
                break
    except Exception as failure:
        return run, failure
    return run, None


def _process(stages: list[_Stage], run: list[Row]) -> tuple[list[Row], OpError | None, float]:
    started, rows, results = time.perf_counter(), iter(run), list[Row]()
    try:
        for stage, values in stages:
            rows = stage(rows, *values)
        for row in rows:
            results.append(row)
    except OpError as error:
        return results, worker.as_op_error(error), 0
    return results, None, time.perf_counter() - started
