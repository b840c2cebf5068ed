"""The one place that calls LLVM."""

from __future__ import annotations

import threading
from functools import cache
from typing import Any

import llvmlite.binding as llvm

from tensorlet.compiler.cpu.linker import link
from tensorlet.compiler.cpu.target import Target

_lock = threading.Lock()


@cache
def _target_machine(target: Target) -> Any:
    llvm.initialize_all_targets()
    llvm.initialize_all_asmprinters()
    features = "" if target.is_x86 else "+neon,+reserve-x18,-outline-atomics"
    return llvm.Target.from_triple(target.triple).create_target_machine(
        cpu=target.cpu, features=features, opt=2, reloc="pic", codemodel="small"
    )


def _module(text: str, target: Target) -> Any:
    machine = _target_machine(target)
    module = llvm.parse_assembly(text, llvm.create_context())
    module.triple, module.data_layout = target.triple, str(machine.target_data)
    module.verify()
    # The generators have shaped the loops already, and more passes would only cost time.
    passes = llvm.create_new_module_pass_manager()
    passes.add_sroa_pass()
    passes.add_simplify_cfg_pass()
    options = llvm.create_pipeline_tuning_options(speed_level=1)
    passes.run(module, llvm.create_pass_builder(machine, options))
    return module


def compile_function(text: str, target: Target) -> bytes:
    """Code that starts at its first byte and runs from any page boundary."""
    with _lock:
        return link(_target_machine(target).emit_object(_module(text, target)))


def assembly(text: str, target: Target) -> str:
    with _lock:
        return _target_machine(target).emit_assembly(_module(text, target))
