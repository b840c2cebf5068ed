"""Input pipelines: TensorFlow's `tf.data`, as streams of arrays."""

from tensorlet import _namespaces

_namespaces.attach(__name__)
