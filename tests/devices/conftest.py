import pytest

import tensorlet as tf


@pytest.fixture
def devices():
    """The full names of two logical CPUs besides the host."""
    (cpu,) = tf.config.list_physical_devices("CPU")
    tf.config.set_logical_device_configuration(cpu, [tf.config.LogicalDeviceConfiguration()] * 3)
    yield [f"/job:localhost/replica:0/task:0/device:CPU:{index}" for index in (1, 2)]
    tf.config.set_logical_device_configuration(cpu, [tf.config.LogicalDeviceConfiguration()])
