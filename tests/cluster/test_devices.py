"""Workers on two nodes as devices. The tests that any devices must pass run here too."""

import gc
import time

import numpy as np
import psutil
import pytest
import ray
from numpy.testing import assert_array_equal

import tensorlet as tf
from tensorlet.runtime.device_list import find
from tests.devices.on_any_devices import *  # noqa: F403
from tests.devices.on_any_devices import Network, assert_trains_as_one_process, on


@pytest.fixture(scope="module")
def cluster(started_nodes):
    started_nodes.replenish()
    with tf.cluster.connect(started_nodes.address, workers=2) as connected:
        yield connected


@pytest.fixture
def devices(cluster):
    return cluster.devices


def state(name):
    return ray.get(find(name).actor.describe.remote())


def eventually(condition):
    deadline = time.monotonic() + 10
    while not condition() and time.monotonic() < deadline:
        time.sleep(0.02)
    return condition()


def test_workers_are_listed_and_spread_over_the_nodes(devices, nodes):
    assert devices == [f"/job:worker/replica:0/task:{n}/device:CPU:0" for n in range(2)]
    assert [each.name for each in tf.config.list_logical_devices("CPU")][1:] == devices
    assert list(tf.distribute.MirroredStrategy().devices) == devices
    assert on("/job:worker", on, "/task:1", tf.negative, 1).device == devices[1]
    pids = {state(name)["pid"] for name in devices}
    for node in nodes.workers:
        assert len(pids & {process.pid for process in nodes.processes(node)}) == 1
    with pytest.raises(tf.errors.FailedPreconditionError, match="connected already"):
        tf.cluster.connect(nodes.address)


def test_values_stay_on_their_worker_until_dropped(devices):
    def megabytes(process):
        return process.memory_info().rss / 2**20

    here, there = psutil.Process(), psutil.Process(state(devices[0])["pid"])
    fill = tf.function(lambda x: tf.fill([25 << 20], x))
    on(devices[0], fill, tf.constant(0.0))
    time.sleep(0.2)
    before = megabytes(here), megabytes(there)
    large = [on(devices[0], fill, tf.constant(float(n))) for n in range(2)]
    assert on(devices[0], tf.reduce_max, large[1]).numpy() == 1
    assert megabytes(here) - before[0] < 50 and megabytes(there) - before[1] > 150
    del large
    assert eventually(lambda: megabytes(there) - before[1] < 50)


def test_variables_and_functions_are_freed_too(devices):
    gc.collect()
    time.sleep(0.2)
    before = state(devices[1])["held"]
    own, lent = on(devices[1], tf.Variable, np.ones(5000)), tf.Variable(np.ones(5000))
    result = on(devices[1], tf.function(lambda a, b: a + b), own, lent)
    assert state(devices[1])["held"] >= before + 2
    del own, lent, result
    gc.collect()
    assert eventually(lambda: state(devices[1])["held"] <= before)


def test_a_deep_graph_is_sent_whole(devices):
    def deep(x):
        for _ in range(1200):
            x = tf.strings.strip(x)
        return x

    assert on(devices[0], tf.function(deep), tf.constant(" a ")).numpy() == b"a"


def pipelines():
    numbers, table = tf.data.Dataset.range(300), tf.lookup.KeyValueTensorInitializer(["3"], [7])
    words, offset = tf.lookup.StaticHashTable(table, -1), tf.Variable(5, dtype=tf.int64)
    squares = numbers.map(lambda n: n * n + offset).filter(lambda n: n % 3 > 0)
    return {
        "chain": squares.shuffle(50, seed=1).batch(7).map(tf.reduce_sum),
        "zip": tf.data.Dataset.zip(squares, numbers.map(tf.strings.as_string).map(words.lookup)),
        "nested": numbers.take(3).interleave(lambda n: numbers.take(9).map(lambda m: m + n), 2),
        "endless": squares.repeat().take(450),
    }


@pytest.mark.parametrize("name", ["chain", "zip", "nested", "endless"])
def test_a_distributed_dataset_gives_the_same_elements_in_each_epoch(cluster, name):
    local, spread = pipelines()[name], cluster.distribute(pipelines()[name])
    for _ in range(2):
        assert list(spread.as_numpy_iterator()) == list(local.as_numpy_iterator())


def test_each_element_is_processed_once_and_every_worker_takes_part(cluster):
    def process(n):
        return n, tf.io.matching_files("/proc/self/task/*")

    found = list(cluster.distribute(tf.data.Dataset.range(200).map(process)).as_numpy_iterator())
    assert [n for n, _ in found] == list(range(200))
    threads = {int(path.rpartition(b"/")[2]) for _, paths in found for path in paths}
    assert {state(name)["pid"] for name in cluster.devices} <= threads
    assert psutil.Process().pid not in threads


def test_random_and_writing_stages_keep_their_meaning(cluster):
    count, numbers = tf.Variable(0), tf.data.Dataset.range(40)
    noise = numbers.map(lambda n: tf.random.uniform([], seed=1, dtype=tf.float64))
    spread = cluster.distribute(noise.map(lambda x: (x, count.assign_add(1))))
    assert len({x for _ in range(2) for x, _ in spread.as_numpy_iterator()}) == count.numpy() == 80


def test_the_elements_before_a_bad_one_are_given(cluster):
    found = []
    with pytest.raises(tf.errors.InvalidArgumentError, match="GatherV2"):
        for x in cluster.distribute(
            tf.data.Dataset.range(99).map(lambda n: tf.gather(tf.range(40), n))
        ):
            found.append(x)
    assert_array_equal(found, range(40))


def test_trainers_consume_what_the_workers_process(cluster):
    process = cluster.distribute
    assert_trains_as_one_process(cluster.devices, Network, "function around", process=process)
