"""Python functions as ops: eagerly, traced, in pipelines and in sessions."""

import numpy as np
import pytest

import tensorlet
from tests.api.both import same, same_error
from tests.api.scripts import ARRAYS
from tests.api.test_v1 import session_of

X = ARRAYS["x"]


def calls(tf, x):
    @tf.numpy_function(Tout=tf.float32)
    def halved(array):
        return array / 2

    rows = tf.RaggedTensor.from_row_lengths(x[0], [1, 3])
    spec = tf.RaggedTensorSpec([2, None], tf.float32)
    return [
        halved(x),
        tf.numpy_function(lambda a, n: (a.argmax(1) * n, "é"), [x, 2], [tf.int64, tf.string]),
        tf.py_function(lambda a: a.numpy().tolist() if a[0, 0] > 0 else a, [x], tf.float32),
        tf.py_function(lambda s: (len(s.numpy()), s), ["abc"], [tf.float64, tf.string]),
        tf.py_function(lambda a: a + 1, [x], [tf.float32]),
        tf.py_function(lambda r: r * 2, [rows], spec),
    ]


def test_eagerly_and_traced():
    same(lambda tf: calls(tf, tf.constant(X)))
    same(lambda tf: tf.function(lambda x: calls(tf, x))(X))


def test_writing_to_an_array_leaves_its_tensor_alone():
    def clearing(x):
        tensorlet.numpy_function(lambda array: array.fill(0), [x], [])
        return x + 0

    for run in [clearing, tensorlet.function(clearing)]:
        np.testing.assert_array_equal(run(tensorlet.constant(X)), X)


def test_each_call_runs_once_and_in_order():
    def script(tf):
        seen = []

        @tf.function
        def noting():
            for number in [1, 1, 2]:
                tf.py_function(lambda n: seen.append(int(n)), [number], [])

        return noting(), noting(), seen

    same(script)


@pytest.mark.parametrize("wrapping", ["none", "inner", "outer"])
def test_gradients(wrapping):
    def script(tf):
        count = []

        def either(x, power):
            count.append(1)
            return x ** float(power) if power > 1 else x

        def loss(x):
            return tf.reduce_sum(tf.py_function(either, [tf.sin(x), 3.0], tf.float32) * x)

        def gradient(x):
            with tf.GradientTape() as tape:
                tape.watch(x)
                y = (tf.function(loss) if wrapping == "inner" else loss)(x)
            return tape.gradient(y, x)

        run = tf.function(gradient) if wrapping == "outer" else gradient
        return run(tf.constant(X)), run(tf.constant(X + 1)), len(count)

    same(script)


def test_the_gradient_of_each_turn_of_a_loop():
    def gradient(square):
        x = tensorlet.constant([0.5, 1.1])

        def powers(x):
            return tensorlet.while_loop(lambda n, y: n < 3, lambda n, y: (n + 1, square(y)), (0, x))

        with tensorlet.GradientTape() as tape:
            tape.watch(x)
            y = tensorlet.function(powers)(x)[1]
        return tape.gradient(y, x)

    def square(y):
        return tensorlet.ensure_shape(tensorlet.py_function(tensorlet.square, [y], y.dtype), [2])

    np.testing.assert_allclose(gradient(square), 8 * np.array([0.5, 1.1]) ** 7, 1e-5)


def test_in_a_pipeline():
    def script(tf):
        def length(word):
            return tf.numpy_function(lambda w: np.int32(len(w.decode())), [word], tf.int32)

        return list(tf.data.Dataset.from_tensor_slices(["é", "abc"]).map(length).batch(2))

    same(script)


def test_in_a_session():
    def script(tf):
        with session_of(tf) as (v1, session):
            x, seen = v1.placeholder(tf.float32), []
            y = v1.py_func(np.sinh, [x], tf.float32)
            z = tf.py_function(tf.square, [x], tf.float32)
            session.run(v1.py_func(seen.append, [x], []), {x: 3.0})
            exported = session.graph_def.node[1]
            return session.run([y, tf.gradients(z, x)], {x: X}), y.shape, seen, exported.op

    same(script)


@pytest.mark.parametrize(
    "function",
    [lambda: 1.0, lambda: int("x"), lambda: {}[0], lambda: next(iter(())), lambda: (1, 2)],
)
def test_failures(function):
    same_error(lambda tf: tf.function(lambda: tf.numpy_function(function, [], tf.int64))())


def test_an_imported_graph_calls_no_python():
    with session_of(tensorlet) as (v1, session):
        v1.py_func(lambda: 1.0, [], tensorlet.float64, name="call")
        graph_def = session.graph_def
    for op in ["PyFunc", "_PyFunc"]:
        graph_def.node[0].op = op
        with session_of(tensorlet) as (v1, session):
            tensorlet.import_graph_def(graph_def, name="")
            with pytest.raises(tensorlet.errors.UnimplementedError):
                session.run("call:0")
