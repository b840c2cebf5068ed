"""Turns the tables in `_names` into modules that import each name when it is first used."""

import sys

from tensorlet._names import NAMESPACES, NOT_IN_V1
from tensorlet.api.names import WRAPPERS

for _key, _table in WRAPPERS.items():
    for _module, _entries in _table.items():
        _merged = NAMESPACES.setdefault(_key, {})
        _merged[_module] = f"{_merged.get(_module, '')} {_entries}"

TYPE_CHECKING = False  # importing `typing` would cost more than all the rest
if TYPE_CHECKING:
    from importlib.machinery import ModuleSpec
    from types import ModuleType

_PACKAGE = "tensorlet"
# Each of these has every name of the top level, unless its own table has one of that spelling.
_VERSIONS = ("compat.v1", "compat.v2")


def _path(module_name: str) -> str:
    return module_name.removeprefix(_PACKAGE).lstrip(".")


def _tables_for(path: str) -> list[str]:
    """The keys of NAMESPACES that a namespace draws on, the later overriding the earlier."""
    for version in _VERSIONS:
        if f"{path}.".startswith(f"{version}."):
            return [path.removeprefix(version).lstrip("."), path]
    return [path]


def _exists(path: str) -> bool:
    return any(table in NAMESPACES for table in _tables_for(path))


def sources(path: str) -> dict[str, tuple[str, str]]:
    """The module and attribute behind each name in a namespace; no attribute means a module."""
    found = {}
    for table in _tables_for(path):
        for module, entries in NAMESPACES.get(table, {}).items():
            for entry in entries.split():
                name, _, attribute = entry.partition("=")
                found[name] = (f"{_PACKAGE}.{module}", attribute or name)
        for parent, _, child in (key.rpartition(".") for key in NAMESPACES if key):
            if parent == table:
                found[child] = (".".join(filter(None, [_PACKAGE, path, child])), "")
    for name in NOT_IN_V1.get(path, "").split():
        del found[name]
    return found


def missing(name: str) -> AttributeError:
    return AttributeError(
        f"{name} is not one of the TensorFlow names that tensorlet has; docs/api.md lists those"
    )


def attach(module_name: str) -> None:
    """Give a module the names of its table, and only those as its public surface."""
    module, names = sys.modules[module_name], sources(_path(module_name))

    def resolve(name: str) -> object:
        if name not in names:
            raise missing(f"{module_name}.{name}")
        source, attribute = names[name]
        __import__(source)
        value = getattr(sys.modules[source], attribute) if attribute else sys.modules[source]
        setattr(module, name, value)
        return value

    vars(module).update(__getattr__=resolve, __dir__=lambda: sorted(names), __all__=sorted(names))


class _Importer:
    """Serves `import tensorlet.nn` and the like, for which there are no files."""

    def find_spec(self, name: str, path: object, target: object = None) -> "ModuleSpec | None":
        if not (name.startswith(f"{_PACKAGE}.") and _exists(_path(name))):
            return None
        from importlib.machinery import ModuleSpec

        return ModuleSpec(name, self, is_package=True)  # type: ignore[arg-type]

    def create_module(self, spec: "ModuleSpec") -> None:
        return None

    def exec_module(self, module: "ModuleType") -> None:
        module.__doc__ = f"TensorFlow's tf.{_path(module.__name__)}."
        attach(module.__name__)


def enable_imports() -> None:
    sys.meta_path.append(_Importer())
