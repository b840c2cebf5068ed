"""How TensorFlow's ops are written in the compiler's primitives, one file to a family."""

from tensorlet.compiler.lowering import (  # noqa: F401
    elementwise,
    gathering,
    lists,
    moves,
    products,
    reductions,
    windows,
)
from tensorlet.compiler.lowering.table import LOWERINGS

__all__ = ["LOWERINGS"]
