"""A background process that keeps models loaded, for the command line, editors and tools."""

from tensorlet import _namespaces

_namespaces.attach(__name__)
