"""The op library, one module for each family. Importing a family registers its ops."""

from __future__ import annotations

import importlib
import os
import sys
import threading

# Families are imported on demand, in this order and then alphabetically: most models need few.
_COMMONEST = (
    "sources",
    "elementwise",
    "shaping",
    "slicing",
    "joining",
    "reductions",
    "matmul",
    "activations",
    "elementary",
    "casts",
    "comparisons",
    "ranges",
)

_lock = threading.RLock()
_MODULES = sorted(name[:-3] for name in os.listdir(__path__[0]) if name.endswith(".py"))
_pending = [name for name in dict.fromkeys([*_COMMONEST, *_MODULES]) if name in _MODULES]
_pending.remove("__init__")


def load_next_family() -> bool:
    """Import one more family; False if none was left."""
    with _lock:
        if not _pending:
            return False
        name = f"{__name__}.{_pending.pop(0)}"
        if name not in sys.modules:
            importlib.import_module(name)
        return True
