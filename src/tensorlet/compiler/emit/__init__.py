"""Writing LLVM IR: what the generators for the CPU and for CUDA share."""
