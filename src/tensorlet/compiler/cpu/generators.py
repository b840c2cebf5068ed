"""Picks the generator for a fused group."""

from __future__ import annotations

from tensorlet.compiler import ir
from tensorlet.compiler.cpu.bands import BandKernel
from tensorlet.compiler.cpu.kernel import Kernel, Machine
from tensorlet.compiler.cpu.loops import RowKernel, elementwise_kernel
from tensorlet.compiler.cpu.matmul import MatmulKernel
from tensorlet.compiler.cpu.window import WindowKernel
from tensorlet.compiler.cpu.winograd import WinogradKernel
from tensorlet.compiler.fusion import Group
from tensorlet.compiler.steps import Launch


def generate(machine: Machine, group: Group) -> list[Launch]:
    if group.feeder:
        launches = [BandKernel(machine, group).launch()]
    elif isinstance(group.anchor, ir.Contract):
        launches = [MatmulKernel(Kernel(machine), group).launch()]
    elif isinstance(group.anchor, ir.Winograd):
        launches = [WinogradKernel(machine, group).launch()]
    elif isinstance(group.anchor, ir.Window):
        launches = [WindowKernel(Kernel(machine), group).launch()]
    elif group.columns is not None:
        launches = [RowKernel(machine, group).launch()]
    else:
        launches = [elementwise_kernel(machine, group)]
    for launch in launches:
        launch.label = (group.anchor or group.root).label
    return launches
