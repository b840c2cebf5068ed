"""Work on a Ray cluster: its workers as devices, input pipelines, and batch scoring."""

from tensorlet import _namespaces

_namespaces.attach(__name__)
