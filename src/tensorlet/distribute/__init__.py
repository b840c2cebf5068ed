"""Synchronous data-parallel training: TensorFlow's `tf.distribute`."""

from tensorlet import _namespaces

_namespaces.attach(__name__)
