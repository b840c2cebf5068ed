"""Run, differentiate and save TensorFlow models without TensorFlow."""

from tensorlet import _namespaces
from tensorlet.core.version import __version__ as __version__

_namespaces.attach(__name__)
_namespaces.enable_imports()
