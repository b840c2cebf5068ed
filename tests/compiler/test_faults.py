"""Bad indices, divisors and sizes raise in compiled code what they raise in NumPy kernels."""

import numpy as np
import pytest

import tensorlet as tf
from tests.compiler.comparing import assert_close, run_natively, traced

TABLE = np.arange(5 * 19, dtype=np.float32).reshape(5, 19)
OUTSIDE = [-1, 5, 2**31 - 1, -(2**31)]


def reading_a_list(table, last):
    rows = tf.TensorArray(tf.float32, 5).unstack(table)
    step = lambda i, total: (i + 1, total + rows.read(i) @ tf.ones([19, 3]))  # noqa: E731
    return tf.while_loop(lambda i, _: i <= last[-1], step, (0, tf.zeros([1, 3])))


def writing_a_list(table, places):
    step = lambda i, rows: (i + 1, rows.write(places[i], table[0] * 2))  # noqa: E731
    rows = tf.TensorArray(tf.float32, 5, element_shape=[19])
    return tf.while_loop(lambda i, _: i < 37, step, (0, rows))[1].stack()


def cropping(table, boxes, owners):
    images = table[:, :, None, None]
    return tf.raw_ops.CropAndResize(image=images, boxes=boxes, box_ind=owners, crop_size=[2, 2])


# A function of TABLE and 37 integers, and values that the last of those may not have.
FAULTS = {
    "rows": (lambda x, i: tf.gather(x, i) + 1, OUTSIDE),
    "one row": (lambda x, i: tf.gather(x, i[-1]) + 1, OUTSIDE),
    "indexing": (lambda x, i: x[i[-1]] + 1, [5, -6, -(2**31)]),
    "columns": (lambda x, i: tf.gather(tf.transpose(x), i, axis=1), OUTSIDE),
    "wide indices": (lambda x, i: tf.gather(x, tf.cast(i // 5, tf.int64) * 2**32), [5, -5]),
    "an embedding": (lambda x, i: tf.gather(TABLE, i) @ tf.transpose(x), OUTSIDE),
    "a uniform table": (lambda x, i: tf.gather(tf.ones_like(x), i), OUTSIDE),
    "a result partly used": (lambda x, i: tf.gather(x, i)[:2] + 1, OUTSIDE),
    "two indices": (lambda x, i: tf.gather_nd(x, tf.stack([i * 0, i], 1)), [-1, 19]),
    "a box's image": (lambda x, i: cropping(x, tf.ones([37, 4]), i), OUTSIDE),
    "a box": (lambda x, i: cropping(x, 1 / tf.cast(tf.stack([i] * 4, 1), tf.float32), i), [0]),
    "Div": (lambda x, i: tf.raw_ops.Div(x=100, y=i), [0]),
    "FloorDiv": (lambda x, i: 100 // i, [0]),
    "FloorMod": (lambda x, i: tf.reduce_sum(100 % i), [0]),
    "reading a list": (lambda x, i: reading_a_list(x[:, None], i), [5, 2**31 - 2]),
    "writing a list": (writing_a_list, OUTSIDE),
}
# These decide shapes, so each is refused when the code is bound or compiled.
BAD_SIZES = {
    "Reshape": (lambda x, n: tf.reshape(x, [n, -1]) + 1, 5, [2, -1, -5, 2**31 - 1]),
    "Slice": (lambda x, n: tf.slice(x, [n, 0], [2, 3]) + 1, 2, [4, -1, 2**31 - 1]),
    "StridedSlice": (lambda x, n: x[n] + 1, 2, [5, -6]),
    "Tile": (lambda x, n: tf.tile(x, [n, 1]) + 1, 2, [-1, 2**31 - 1]),
    "Pad": (lambda x, n: tf.pad(x, [[n, 0], [0, n]]) + 1, 2, [-1, 2**31 - 1]),
    "MirrorPad": (lambda x, n: tf.pad(x, [[n, 0], [0, 0]], "REFLECT") + 1, 2, [-1, 5]),
    "Fill": (lambda x, n: tf.fill([n, n, 19], 1.0) + x[0], 2, [-1, 2**21]),
    "BroadcastTo": (lambda x, n: tf.broadcast_to(x, [n, 19]) + 1, 5, [1, 6]),
    "SplitV": (lambda x, n: tf.split(x + 1, tf.stack([n, 2]), num=2), 3, [2, 4, -2]),
    "AddV2": (lambda x, n: x + x[:n], 5, [2, 4]),
    "MatMul": (lambda x, n: x[:, :n] @ TABLE, 5, [1, 6]),
    "ConcatV2": (lambda x, n: tf.concat([x, x[:n]], 1) + 1, 5, [1, 4]),
}


def assert_same_errors(function, good, bads):
    reference, compiled = (traced(function, [good], jit) for jit in (0, 2))
    run_natively(compiled, good)
    for bad in bads:
        with pytest.raises(tf.errors.OpError) as wanted:
            reference(*bad)
        with pytest.raises(type(wanted.value)) as raised:
            compiled(*bad)
        assert raised.value.message == wanted.value.message
    assert_close(compiled(*good), reference(*good))


@pytest.mark.parametrize("name", FAULTS)
def test_bad_values(name):
    function, values = FAULTS[name]
    good = np.arange(37, dtype=np.int32) % 4 + 1
    bads = [[TABLE, np.append(good[:-1], np.int32(value))] for value in values]
    assert_same_errors(function, [TABLE, good], bads)


@pytest.mark.parametrize("name", BAD_SIZES)
def test_bad_sizes(name):
    function, good, bads = BAD_SIZES[name]

    calls = [[TABLE, np.array(n, np.int32)] for n in (good, *bads)]
    assert_same_errors(function, calls[0], calls[1:])
