"""Picks the generator for a fused group."""

from __future__ import annotations

from collections.abc import Sequence

from tensorlet.compiler import ir
from tensorlet.compiler.cpu.bands import BandKernel
from tensorlet.compiler.cpu.kernel import Kernel, Machine
from tensorlet.compiler.cpu.loops import RowKernel, elementwise_kernel, update_kernel
from tensorlet.compiler.cpu.matmul import MatmulKernel
from tensorlet.compiler.cpu.window import WindowKernel
from tensorlet.compiler.cpu.winograd import WinogradKernel
from tensorlet.compiler.fusion import Group
from tensorlet.compiler.schedule import Work
from tensorlet.compiler.steps import Launch


def generate(machine: Machine, stretch: Sequence[Work]) -> list[Launch]:
    return [
        _labelled(machine, work) if isinstance(work, Group) else update_kernel(machine, work)
        for work in stretch
    ]


def _labelled(machine: Machine, group: Group) -> Launch:
    if group.feeder:
        launch = BandKernel(machine, group).launch()
    elif isinstance(group.anchor, ir.Contract):
        launch = MatmulKernel(Kernel(machine), group).launch()
    elif isinstance(group.anchor, ir.Winograd):
        launch = WinogradKernel(machine, group).launch()
    elif isinstance(group.anchor, ir.Window):
        launch = WindowKernel(Kernel(machine), group).launch()
    elif group.columns is not None:
        launch = RowKernel(machine, group).launch()
    else:
        launch = elementwise_kernel(machine, group)
    launch.label = (group.anchor or group.root).label
    return launch
