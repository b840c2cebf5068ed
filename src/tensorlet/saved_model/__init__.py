"""Loading, saving and freezing models. To users this package is also `tf.saved_model`."""

from tensorlet import _namespaces

_namespaces.attach(__name__)
