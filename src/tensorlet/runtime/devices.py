"""Devices: places that hold tensors and run whole functions."""

from __future__ import annotations

import importlib
import re
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache
from typing import Any

import numpy as np

from tensorlet.core.dtypes import Array
from tensorlet.graph.graph import Function
from tensorlet.graph.registry import BoundKernel
from tensorlet.graph.site import Resources
from tensorlet.graph.tensor import CPU_NAME


class Device:
    """The host's CPU. Another device overrides these, and its buffers have a `device_name`."""

    name = CPU_NAME

    def put(self, array: Array) -> Any:
        """A buffer on this device with the array's value."""
        return array

    def get(self, buffer: Any) -> Array:
        """The value of one of this device's buffers."""
        return np.asarray(buffer)

    def prepare(self, function: Function, resources: Resources) -> BoundKernel:
        """Make a function ready to run here, from flat buffers to flat buffers."""
        from tensorlet.runtime.program import Program

        return Program(function, resources)


CPU = Device()
# For each further type of device, the module whose `open_device(index)` gives one.
PROVIDERS: dict[str, str] = {}
CHOSEN: ContextVar[Device] = ContextVar("device", default=CPU)

_NAME = re.compile(
    r"(?:/?(?:job|replica|task):\w+)*(?:/?(?:device:)?([A-Za-z_]+)(?::(\d+|\*))?)?/?"
)


@cache
def find(name: str) -> Device:
    """The device that a full or partial name, such as `/cpu:0`, stands for."""
    match = _NAME.fullmatch(name)
    if not match:
        raise ValueError(f"Malformed device name {name!r}; an example of one is '/device:CPU:0'.")
    kind, index = (match[1] or "CPU").upper(), int((match[2] or "0").replace("*", "0"))
    if kind in PROVIDERS:
        return importlib.import_module(PROVIDERS[kind]).open_device(index)
    # An absent device falls back to the CPU, as under TensorFlow's default soft placement.
    return CPU


@contextmanager
def device(device_name: str | None) -> Iterator[None]:
    """Run the functions called inside on the named device, or on the CPU if there is none such."""
    token = CHOSEN.set(find(getattr(device_name, "name", device_name) or ""))
    try:
        yield
    finally:
        CHOSEN.reset(token)
