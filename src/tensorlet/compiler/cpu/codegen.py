"""The one place that calls LLVM."""

from __future__ import annotations

import ctypes
from typing import Any

import llvmlite.binding as llvm
from llvmlite.binding import ffi

from tensorlet.compiler.cpu.linker import link
from tensorlet.compiler.cpu.target import Target
from tensorlet.core.errors import InternalError

llvm.initialize_all_targets()
llvm.initialize_all_asmprinters()


def _target_machine(target: Target) -> Any:
    features = "" if target.is_x86 else "+neon,+reserve-x18,-outline-atomics"
    return llvm.Target.from_triple(target.triple).create_target_machine(
        cpu=target.cpu, features=features, opt=2, reloc="pic", codemodel="small"
    )


def _module(text: str, target: Target, machine: Any) -> Any:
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
    machine = _target_machine(target)
    module = _module(text, target, machine)
    # llvmlite puts one lock around all of LLVM. This, the long call, can go round it, because the
    # module has a context and a target machine to itself, which is all that LLVM asks of threads.
    with ffi.OutputString() as error:
        buffer = ffi.lib.LLVMPY_TargetMachineEmitToMemory._cfn(machine, module, 1, error)
        if not buffer:
            raise InternalError(f"LLVM could not compile a kernel: {error}")
    start, size = ffi.lib.LLVMPY_GetBufferStart(buffer), ffi.lib.LLVMPY_GetBufferSize(buffer)
    elf = ctypes.string_at(start, size)
    ffi.lib.LLVMPY_DisposeMemoryBuffer(buffer)
    return link(elf)


def assembly(text: str, target: Target) -> str:
    machine = _target_machine(target)
    return machine.emit_assembly(_module(text, target, machine))
