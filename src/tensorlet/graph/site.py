"""What a stateful kernel may know of where it runs."""

from __future__ import annotations

import os
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, TypeVar

from tensorlet.core import urls
from tensorlet.core.errors import PermissionDeniedError

if TYPE_CHECKING:
    from tensorlet.graph.graph import Function
    from tensorlet.graph.registry import BoundKernel

T = TypeVar("T")


@dataclass(eq=False)
class Resources:
    """The variables, tables and file rights of one loaded model, session or eager context.

    `readable` and `writable` list the folders that file ops may reach; None allows any.
    """

    readable: tuple[str, ...] | None = ()
    writable: tuple[str, ...] | None = ()
    shared: dict[Any, Any] = field(default_factory=dict)

    def get(self, key: Any, create: Callable[[], T]) -> T:
        """The resource shared under `key`, made on first use."""
        if key not in self.shared:
            self.shared.setdefault(key, create())
        return self.shared[key]

    def check_path(self, path: bytes | str, *, write: bool = False) -> str:
        """The path as text, if a file op may touch it."""
        text = os.fsdecode(path)
        folders = self.writable if write else self.readable
        if folders is None:
            return text
        whole = urls.absolute(text)
        for folder in () if urls.is_remote(whole) else map(os.path.abspath, folders):
            # Links are not followed: hub caches and mounted volumes link a model's own files.
            if os.path.commonpath([folder, whole]) == folder:
                return whole
        raise PermissionDeniedError(
            f"the model may not {'write' if write else 'read'} {text!r}; "
            f"pass allow_files{'=True' if urls.is_remote(text) else ''} to permit it"
        )


@dataclass(eq=False)
class Site:
    """One node's surroundings. `state` lasts from run to run, as a random op's counter must."""

    name: str
    resources: Resources
    prepare: Callable[[Function], BoundKernel]  # makes a function attribute callable on arrays
    state: dict[str, Any] = field(default_factory=dict)
