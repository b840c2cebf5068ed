"""Orders a region's kernels, each in the outermost loop that it can run in."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Sequence

from tensorlet.compiler import ir
from tensorlet.compiler.cpu.generators import generate
from tensorlet.compiler.cpu.kernel import Machine
from tensorlet.compiler.cpu.loops import update_kernel
from tensorlet.compiler.depth_first import join_products_to_windows
from tensorlet.compiler.fusion import fuse
from tensorlet.compiler.steps import LeaveUnless, Repeat, Step


def schedule(machine: Machine, nodes: Sequence[ir.Node], outputs: Sequence[ir.Node]) -> list[Step]:
    scheduler = _Scheduler(machine, nodes, outputs)
    scheduler.run(scheduler.scopes[None])
    return scheduler.steps


class _Scheduler:
    def __init__(
        self, machine: Machine, nodes: Sequence[ir.Node], outputs: Sequence[ir.Node]
    ) -> None:
        self.machine, self.groups = machine, fuse(nodes, outputs)
        join_products_to_windows(self.groups, nodes, outputs)
        self.steps: list[Step] = []
        self.readers = Counter(view.node for node in nodes for view in node.inputs)
        self.scopes: dict[ir.Loop | None, list[ir.Node]] = defaultdict(list)
        for node in nodes:
            self.scopes[ir.innermost_loop(node)].append(node)

    def run(self, nodes: Sequence[ir.Node]) -> None:
        for node in nodes:
            if node in self.groups:
                self.steps += generate(self.machine, self.groups[node])
            elif isinstance(node, ir.Loop):
                self._loop(node)
            elif isinstance(node, ir.Update):
                self._copy(node.inputs[0], node)
                self.steps.append(update_kernel(self.machine, node))

    def _copy(self, source: ir.View, target: ir.Node) -> None:
        copy = source.copy().node
        self.machine.storage.share(copy, target)
        self.steps += generate(self.machine, fuse([copy], [])[copy])

    def _loop(self, loop: ir.Loop) -> None:
        storage, body = self.machine.storage, self.scopes[loop]
        in_place = {
            following.node: carry
            for carry, following in zip(loop.carries, loop.nexts)
            if isinstance(following.node, ir.Update) and self.readers[following.node] == 1
            if following.node.inputs[0].node is carry
        }
        for carry, first in zip(loop.carries, loop.firsts):
            self._copy(first, carry)
        end, test = Repeat(len(self.steps)), set(ir.in_order([loop.condition.node]))
        self.run([node for node in body if node in test])
        condition = storage.buffer(loop.condition.node)
        self.steps.append(LeaveUnless([(condition, None), (condition, 0)], end))
        self.run([node for node in body if node not in test and node not in in_place])
        # Only now that nothing more will read the carries may they change.
        for update, carry in in_place.items():
            storage.share(update, carry)
            self.steps.append(update_kernel(self.machine, update))
        for carry, following in zip(loop.carries, loop.nexts):
            if following.node not in in_place:
                self._copy(following, carry)
        self.steps.append(end)
