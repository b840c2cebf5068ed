"""Forms of convolution and pooling that TensorFlow's plain CPU kernels refuse.

Each is compared with an equivalent that they do run.
"""

import numpy as np
import pytest
import tensorflow as tf

import tensorlet
from tests.ops.harness import assert_same, upstream
from tests.ops.table import normal


def with_gradients(library, function, *arrays):
    sources = [library.constant(array) for array in arrays]
    with library.GradientTape() as tape:
        tape.watch(sources)
        result = function(*sources)
    seed = library.constant(upstream(0, result.shape, result.dtype))
    return [result, *tape.gradient(result, sources, seed)]


def assert_equivalent(ours, theirs, *arrays):
    found = with_gradients(tensorlet, ours, *arrays), with_gradients(tf, theirs, *arrays)
    for got, want in zip(*found, strict=True):
        assert_same(got, want)


@pytest.mark.parametrize(
    ("op", "shapes"),
    [
        ("Conv2D", [(2, 6, 5, 3), (3, 2, 3, 4)]),
        ("DepthwiseConv2dNative", [(2, 6, 5, 3), (3, 2, 3, 2)]),
        ("Conv3D", [(2, 4, 5, 3, 2), (2, 3, 2, 2, 4)]),
        *((op, [(2, 6, 5, 3)]) for op in ("MaxPool", "MaxPoolV2", "AvgPool")),
        *((op, [(2, 4, 5, 3, 2)]) for op in ("MaxPool3D", "AvgPool3D")),
    ],
)
def test_channels_first(op, shapes):
    rank = len(shapes[0])
    first, names = [0, rank - 1, *range(1, rank - 1)], ["value" if op == "AvgPool" else "input"]
    window = {"strides": [1, 2, 2, 1, 1][:rank]}
    if "Pool" in op:
        window["ksize"] = [1, 3, 2, 1, 1][:rank]

    def call(library, *operands, **attrs):
        inputs = dict(zip([*names, "filter"], operands))
        return getattr(library.raw_ops, op)(**inputs, padding="SAME", **attrs)

    def ours(x, *w):
        attrs = {name: [values[axis] for axis in first] for name, values in window.items()}
        layout = "NCHW" if rank == 4 else "NCDHW"
        y = call(tensorlet, tensorlet.transpose(x, first), *w, data_format=layout, **attrs)
        return tensorlet.transpose(y, np.argsort(first))

    arrays = [normal(*shape) for shape in shapes]
    assert_equivalent(ours, lambda *operands: call(tf, *operands, **window), *arrays)


def spread(w, rates):
    """A filter with zeros between its taps."""
    for axis, rate in enumerate(rates):
        rows = np.eye((w.shape[axis] - 1) * rate + 1, dtype=np.float32)[:, ::rate]
        w = tf.experimental.numpy.moveaxis(tf.tensordot(rows, w, [1, axis]), 0, axis)
    return w


@pytest.mark.parametrize("padding", ["SAME", "VALID"])
@pytest.mark.parametrize(
    ("op", "rates"), [("Conv2D", [3, 1]), ("DepthwiseConv2dNative", [2, 3]), ("Conv3D", [2, 1, 3])]
)
def test_dilations(op, rates, padding):
    attrs = {"strides": [1, *[2] * len(rates), 1], "padding": padding}
    assert_equivalent(
        lambda x, w: getattr(tensorlet.raw_ops, op)(
            input=x, filter=w, dilations=[1, *rates, 1], **attrs
        ),
        lambda x, w: getattr(tf.raw_ops, op)(input=x, filter=spread(w, rates), **attrs),
        normal(2, *[8, 7, 6][: len(rates)], 3),
        normal(*[3, 2, 2][: len(rates)], 3, 2),
    )


@pytest.mark.parametrize(("groups", "outputs"), [(2, 4), (6, 6), (6, 12)])
@pytest.mark.parametrize("op", ["Conv2D", "Conv3D"])
def test_groups(op, groups, outputs):
    spatial = int(op[4])
    attrs = {"strides": [1, *[2] * spatial, 1], "padding": "SAME"}

    def theirs(x, w):
        pairs = zip(tf.split(x, groups, -1), tf.split(w, groups, -1))
        return tf.concat(
            [getattr(tf.raw_ops, op)(input=a, filter=b, **attrs) for a, b in pairs], -1
        )

    assert_equivalent(
        lambda x, w: getattr(tensorlet.raw_ops, op)(input=x, filter=w, **attrs),
        theirs,
        normal(2, *[5] * spatial, 6),
        normal(*[2] * spatial, 6 // groups, outputs),
    )
