"""Tensors, graphs, functions, the op registry and `apply()`."""
