"""Tests of any two devices besides the host. Modules with a fixture `devices` import them."""

import copy
import threading

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import tensorlet as tf

HOST = "/job:localhost/replica:0/task:0/device:CPU:0"
rng = np.random.default_rng(0)


def on(name, function, *arguments, **options):
    with tf.device(name):
        return function(*arguments, **options)


def normal(*shape):
    return rng.standard_normal(shape, np.float32)


@pytest.mark.parametrize(
    "value",
    [normal(3), normal(300, 300), np.array([b"a\0", b""], object), np.zeros((0, 2)), np.int64(7)],
    ids=["small", "large", "strings", "empty", "scalar"],
)
def test_values_travel_unchanged(devices, value):
    first = on(devices[0], tf.constant, value)
    second = on(devices[1], tf.identity, on(devices[0], tf.identity, first))
    assert [first.device, second.device, tf.identity(second).device] == [*devices, HOST]
    assert second.shape == value.shape
    for found in (first, second, copy.deepcopy(second)):
        assert_array_equal(found.numpy(), value, strict=True)


def test_an_error_names_its_op_and_spoils_nothing(devices):
    with tf.device(devices[0]):
        x = tf.constant([1.0, 2.0])
        with pytest.raises(tf.errors.InvalidArgumentError, match="GatherV2"):
            tf.gather(x, [2])
        with pytest.raises(tf.errors.InvalidArgumentError, match="GatherV2"):
            tf.function(tf.gather)(x, tf.constant([2]))
        assert_array_equal(x + 1, [2, 3])


def test_seeds_give_the_hosts_numbers(devices):
    def draw():
        tf.random.set_seed(3)
        return [
            tf.random.uniform([2], seed=1),
            tf.random.uniform([2], seed=1),
            tf.random.normal([2]),
        ]

    try:
        assert_array_equal([on(devices[0], draw), on(devices[0], draw)], [draw()] * 2)
    finally:
        tf.random.set_seed(None)


def test_variables_are_written_where_they_live(devices, tmp_path):
    v = on(devices[0], tf.Variable, [1.0, 2.0, 3.0])
    on(devices[1], v.assign_add, [1.0, 1.0, 1.0])
    v[1:].assign([5.0, 6.0])
    v.scatter_add(tf.IndexedSlices([1.0], [0]))
    tf.function(lambda: v.assign(v * 2))()
    assert (v.device, v.read_value().device) == (devices[0], devices[0])
    assert_array_equal(v, [6, 10, 12])
    path = tf.train.Checkpoint(v=v).save(tmp_path / "state")
    v.assign([0.0, 0.0, 0.0])
    tf.train.Checkpoint(v=v).restore(path)
    assert_array_equal(on(devices[0], tf.function(lambda: v + 0)), [6, 10, 12])


def test_a_function_sees_each_change_of_the_hosts_variables_and_tables(devices):
    scale, calls = tf.Variable(2.0), tf.Variable(0)
    words = tf.lookup.StaticHashTable(tf.lookup.KeyValueTensorInitializer(["a"], [10.0]), 0.0)

    @tf.function
    def function(word):
        calls.assign_add(1)
        return (words.lookup(word) + tf.cast(calls, tf.float32)) * scale

    for count, factor in enumerate([2.0, 2.0, 3.0, 5.0], 1):
        if factor != scale:
            scale.assign(factor)
        result = on(devices[0], function, tf.constant("a"))
        assert (result.device, result.numpy()) == (devices[0], (10 + count) * factor)


def test_reads_and_writes_keep_their_order_across_devices(devices):
    a, b = (on(name, tf.Variable, 1.0) for name in devices)

    @tf.function
    def function():
        before = a + 0
        on(devices[1], lambda: a.assign(b * 10))
        on(devices[0], lambda: b.assign(a + before))
        return before, a + 0, b + 0

    assert_array_equal([function(), function()], [[1, 10, 11], [10, 110, 120]])


def test_a_failed_assertion_stops_later_writes_elsewhere(devices):
    v = on(devices[1], tf.Variable, 0.0)

    @tf.function
    def function(x):
        on(devices[0], tf.debugging.assert_positive, x)
        v.assign_add(1.0)

    function(tf.constant(1.0))
    with pytest.raises(tf.errors.InvalidArgumentError):
        function(tf.constant(-1.0))
    assert v.numpy() == 1


@pytest.mark.parametrize("spans", [False, True])
def test_loops_and_branches_and_their_gradients(devices, spans):
    def run(first, second):
        w = on(first, tf.Variable, 1.5)

        def body(i, x):
            x = on(first, lambda: x * w)
            return i + 1, tf.cond(i % 2 == 0, lambda: on(second, tf.sin, x), lambda: x + 1)

        looped = tf.function(lambda x: tf.while_loop(lambda i, x: i < 3, body, [0, x])[1])

        def differentiated(x):
            with tf.GradientTape() as tape:
                y = looped(x)
            return y, tape.gradient(y, w)

        with tf.device(first):
            x = tf.constant(0.5)
            return looped(x), *differentiated(x), *tf.function(differentiated)(x)

    assert_allclose(run(devices[0], devices[spans]), run(HOST, HOST), 1e-5)


def test_gradients_cross_devices_to_the_second_order(devices):
    x = tf.constant(3.0)
    for wrap in (lambda function: function, tf.function):
        cubed = wrap(lambda x: on(devices[1], tf.multiply, on(devices[0], tf.square, x), x))
        with tf.GradientTape() as outer:
            outer.watch(x)
            with tf.GradientTape() as inner:
                inner.watch(x)
                y = cubed(x)
            slope = inner.gradient(y, x)
        assert_array_equal([y, slope, outer.gradient(slope, x)], [27, 27, 18])


def test_each_device_uses_its_own_component(devices):
    packed = tf.cluster.pack([on(name, tf.constant, n) for n, name in enumerate(devices, 1)])
    counts = tf.cluster.pack([on(name, tf.Variable, 10) for name in devices])

    def function(x):
        return [on(name, lambda: counts.assign_add(x) + packed) for name in devices]

    assert_array_equal(function(packed), [12, 14])
    results = tf.function(function)(packed)
    assert_array_equal(results, [13, 16])
    assert [each.device for each in results] == devices
    assert [each.numpy() for each in tf.cluster.unpack(counts)] == [12, 14]
    assert [each.device for each in tf.cluster.unpack(packed)] == devices
    assert "packed on" in str(packed)
    for misuse in (packed.numpy, lambda: packed + 1):
        with pytest.raises(tf.errors.InvalidArgumentError, match="packed tensor"):
            misuse()
    with pytest.raises(ValueError, match="a device of its own"):
        tf.cluster.pack([1, 2])
    with pytest.raises(ValueError, match="one dtype and shape"):
        tf.cluster.pack([on(devices[0], tf.constant, [1]), 2])


def test_a_session_follows_the_scopes(devices):
    with tf.Graph().as_default(), tf.compat.v1.Session() as session:
        x = tf.compat.v1.placeholder(tf.float32, [None])
        with tf.device(devices[0]):
            v = tf.Variable(2.0)
            y = x * v
        step = v.assign_add(on(devices[1], tf.reduce_sum, y))
        session.run(v.initializer)
        assert [session.run(step, {x: [1, 2]}) for _ in range(2)] == [8, 32]
        assert y.device == devices[0]


def test_asynchronous_errors_come_at_a_read_or_a_wait(devices):
    v = on(devices[1], tf.Variable, 0.0)
    with tf.experimental.async_scope():
        bad = on(devices[0], tf.gather, [1.0], 3)
        with pytest.raises(tf.errors.InvalidArgumentError, match="GatherV2"):
            v.assign(on(devices[1], tf.negative, bad))
            tf.experimental.async_wait()
        with pytest.raises(tf.errors.InvalidArgumentError, match="GatherV2"):
            bad.numpy()
        tf.experimental.async_clear_error()
        for _ in range(100):
            v.assign_add(1.0)
    assert v.numpy() == 100


def test_threads_have_scopes_and_errors_of_their_own(devices):
    v, seen = on(devices[0], tf.Variable, 0), {}

    def work(name):
        with tf.device(name):
            for _ in range(10):
                v.assign_add(1)
                with pytest.raises(tf.errors.InvalidArgumentError):
                    tf.gather([1], [1])
            seen[name] = tf.negative(1).device

    threads = [threading.Thread(target=work, args=[name]) for name in devices]
    for step in (threading.Thread.start, threading.Thread.join):
        list(map(step, threads))
    assert (v.numpy(), seen) == (20, {name: name for name in devices})


class Network(tf.Module):
    """An embedding, for the sake of sparse gradients, and two dense layers."""

    def __init__(self):
        draw = np.random.default_rng(1).standard_normal
        sizes = [(6, 4), (4, 8), (8,), (8, 3)]
        self.weights = [tf.Variable(draw(size, np.float32)) for size in sizes]

    @tf.function(input_signature=[tf.TensorSpec([None, 4]), tf.TensorSpec([None], tf.int64)])
    def __call__(self, x, word):
        table, first, bias, second = self.weights
        return tf.nn.tanh((x + tf.gather(table, word)) @ first + bias) @ second


@pytest.fixture
def saved(tmp_path):
    network = Network()
    tf.saved_model.save(network, tmp_path, network.__call__.get_concrete_function())
    return tmp_path


def test_a_loaded_model_runs_where_it_is_called_and_lives_where_it_was_loaded(devices, saved):
    inputs = {"x": normal(2, 4), "word": np.array([1, 5])}
    wanted = Network()(**inputs)
    for place in (HOST, devices[0]):
        model = on(place, tf.saved_model.load, saved)
        assert {weight.device for weight in model.weights} == {place}
        signature = model.signatures["serving_default"]
        for name in (HOST, *devices):
            for result in (on(name, model, **inputs), *on(name, signature, **inputs).values()):
                assert result.device == name
                assert_allclose(result, wanted, 1e-4, 1e-5)
        model.weights[-1].assign(tf.zeros([8, 3]))
        for name in (HOST, devices[0]):
            assert not np.any(*on(name, signature, **inputs).values())


# The last batch has one row, so one replica's part of it is empty.
EXAMPLES = normal(17, 4), rng.integers(0, 6, 17), rng.integers(0, 3, 17)


def trained(strategy, make_network, style, process=lambda dataset: dataset):
    with strategy.scope():
        network, optimizer = make_network(), tf.optimizers.AdamW(0.05, global_clipnorm=0.5)

    def step(x, word, label):
        with tf.GradientTape() as tape:
            losses = tf.nn.sparse_softmax_cross_entropy_with_logits(label, network(x, word))
            loss = tf.nn.compute_average_loss(losses, global_batch_size=8)
        weights = list(network.weights)
        optimizer.apply_gradients(zip(tape.gradient(loss, weights), weights))
        return loss

    replicated = tf.function(step) if style == "function inside" else step

    def whole_step(batch):
        return strategy.reduce("SUM", strategy.run(replicated, batch), None)

    run = tf.function(whole_step) if style == "function around" else whole_step
    dataset = tf.data.Dataset.from_tensor_slices(EXAMPLES).map(lambda x, *rest: (x / 2, *rest))
    batches = strategy.experimental_distribute_dataset(process(dataset.batch(8)))
    losses = [run(batch) for _ in range(2) for batch in batches]
    return losses, [strategy.experimental_local_results(each) for each in network.weights]


def assert_trains_as_one_process(devices, make_network, style, **options):
    wanted_losses, wanted = trained(tf.distribute.get_strategy(), Network, "eager")
    losses, found = trained(tf.distribute.MirroredStrategy(devices), make_network, style, **options)
    assert_allclose(losses, wanted_losses, 1e-4)
    for copies, (weight,), initial in zip(found, wanted, Network().weights):
        assert [each.device for each in copies] == devices
        assert_array_equal(copies[0], copies[1])
        assert_allclose(copies[0], weight, 1e-4, 1e-5)
        assert not np.allclose(weight, initial)


def test_a_mirrored_model_is_saved_and_restored_as_a_plain_one(devices, tmp_path):
    strategy, inputs = tf.distribute.MirroredStrategy(devices), (normal(2, 4), np.array([1, 5]))
    with strategy.scope():
        mirrored = Network()
    plain = Network()
    plain.weights[2].assign(normal(8))
    path = tf.train.Checkpoint(model=plain).save(tmp_path / "state")
    tf.train.Checkpoint(model=mirrored).restore(path)
    for each in strategy.experimental_local_results(mirrored.weights[2]):
        assert_array_equal(each, plain.weights[2])
    tf.saved_model.save(mirrored, tmp_path / "model")
    for model in (mirrored, tf.saved_model.load(tmp_path / "model")):
        assert_allclose(model(*inputs), plain(*inputs), 1e-4, 1e-5)


def test_data_parallel_fine_tuning_matches_one_process(devices, saved):
    assert_trains_as_one_process(devices, lambda: tf.saved_model.load(saved), "function around")
