"""Random small graphs, in which views, shared nodes and loops meet the fusion and memory plans.

A graph grows by trying steps eagerly on the arguments of every call, and keeping those that work.
"""

import os
from functools import partial
from unittest import mock

import numpy as np

import tensorlet as tf
from tests.compiler.drawing import Draw, Example

raw = tf.raw_ops
_MOST_ELEMENTS = 30_000


def _axis(draw, x):
    return draw.between(0, max(x.ndim - 1, 0))


def _unary(draw, x):
    return draw.pick(
        *(tf.tanh, tf.sigmoid, tf.nn.relu, tf.abs, tf.negative, tf.nn.softplus, tf.nn.softmax),
        lambda x: x * 0.5 + 1,
        lambda x: tf.sin(x) * tf.cos(x * 2),
        lambda x: tf.where(x > 0.25, x, 0.25),
        lambda x: tf.cast(tf.cast(x, tf.float64) * 0.75, tf.float32),
    )


def _binary(draw, x):
    return draw.pick(tf.add, tf.subtract, tf.multiply, tf.maximum, tf.minimum)


def _with_constant(draw, x):
    constant = draw.normal(*(size if draw.chance() else 1 for size in x.shape))
    return partial(_binary(draw, x), constant)


def _transposition(draw, x):
    return partial(tf.transpose, perm=draw.order(x.ndim))


def _reshaping(draw, x):
    axis, factor = _axis(draw, x), draw.pick(1, 2, 3, 4)
    middle, after = draw.pick(([-1], axis + 2), ([-1, factor], axis + 1), ([factor, -1], axis + 2))
    return lambda x: tf.reshape(x, tf.concat([tf.shape(x)[:axis], middle, tf.shape(x)[after:]], 0))


def _slicing(draw, x):
    items = (
        *(slice(None), slice(None), slice(None), slice(1, None), slice(None, -1), slice(None, 3)),
        *(slice(None, None, 2), slice(None, None, -1), slice(-2, None, -3), slice(-4, None), 0, -1),
    )
    index = tuple(draw.pick(*items) for _ in x.shape)
    return lambda x: x[index]


def _padding(draw, x):
    margins = [[draw.pick(0, 0, 1, 2), draw.pick(0, 0, 1, 3)] for _ in x.shape]
    mode = draw.pick("CONSTANT", "CONSTANT", "REFLECT", "SYMMETRIC")
    return lambda x: tf.pad(x, margins, mode, 1.5 if mode == "CONSTANT" else 0)


def _tiling(draw, x):
    return partial(tf.tile, multiples=[draw.pick(1, 1, 2, 3) for _ in x.shape])


def _splitting(draw, x):
    axis, count = _axis(draw, x), draw.pick(2, 3)
    return lambda x: tf.add_n(tf.split(x, count, axis)[-2:])


def _joining(draw, x):
    axis, join = _axis(draw, x), draw.pick(tf.concat, tf.concat, tf.stack)
    join = join if x.ndim else tf.stack
    return lambda x, y: join([x, y], axis)


def _reduction(draw, x):
    fold = draw.pick(tf.reduce_mean, tf.reduce_mean, tf.reduce_max, tf.reduce_min)
    axes, keep = draw.pick([-1], draw.subset(max(x.ndim, 1))), draw.chance(0.7)
    return draw.pick(lambda x: fold(x, axes, keep), lambda x: x - fold(x, axes, True))


def _dense(draw, x):
    depth = x.shape[-1] if x.ndim else 1
    weights = draw.normal(depth, draw.pick(depth, draw.size(1, 40))) / np.float32(depth**0.5)
    return lambda x: raw.Einsum(inputs=[x, weights], equation="...i,ij->...j")


def _product(draw, x):
    flips = {"adj_x": draw.chance(), "adj_y": draw.chance()}
    return lambda x, y: tf.tanh(raw.BatchMatMulV2(x=x, y=y, **flips) / 16)


def _window(draw, x):
    depth, stride = x.shape[-1] if x.ndim else 1, draw.pick(1, 1, 2)
    filters = draw.normal(3, 3, depth, draw.pick(1, min(depth, 20))) / np.float32(3 * depth**0.5)
    return draw.pick(
        lambda x: tf.nn.conv2d(x, filters, stride, "SAME"),
        lambda x: tf.nn.depthwise_conv2d(x, filters[..., :1], [1, stride, stride, 1], "SAME"),
        lambda x: tf.nn.max_pool2d(x, 2, stride, "SAME"),
        lambda x: tf.nn.avg_pool2d(x, 3, stride, "SAME"),
    )


def _gathering(draw, x):
    axis, picks = _axis(draw, x), draw.integers(0, 99, *draw.pick((), (5,), (19,), (2, 3)))
    return lambda x: tf.gather(x, picks % tf.shape(x)[axis], axis=axis)


def _indexing(draw, x):
    """At a position that only the data decide."""
    before, after = (
        [slice(None, None, draw.pick(1, -1, 2))] * _axis(draw, x),
        draw.pick((), (None,)),
    )
    return lambda x: x[(*before, -tf.cast(tf.reduce_max(x) < 99, tf.int32), *after)]


def _scattering_back(draw, x):
    slicing = _slicing(draw, x)

    def gradient(x):
        with tf.GradientTape() as tape:
            tape.watch(x)
            y = slicing(x)
        return tape.gradient(y, x, y) + tf.reshape(y, [-1])[0]  # which rules out an empty slice

    return gradient


def _counting(draw, x):
    axis = _axis(draw, x)
    spread = [-1, *[1] * (x.ndim - axis - 1)]
    return lambda x: x + tf.reshape(tf.cast(tf.range(tf.shape(x)[axis]) % 3, tf.float32), spread)


def _scanning(draw, x):
    """A recurrence along the first axis, which reads one list and fills another."""
    mix, reverse = _binary(draw, x), draw.chance(0.3)
    inner = _same_shaped(draw, x[0] if x.ndim else x)
    return lambda x: tf.scan(
        lambda state, row: tf.tanh(mix(inner(state), row)), x, x[0] / 2, reverse=reverse
    )


def _mapping(draw, x):
    inner = draw.pick(*_OF_ONE)(draw, x[0] if x.ndim else x)
    return lambda x: tf.map_fn(inner, x)


def _repeating(draw, x):
    """A loop whose variables trade places, and which reads values from outside."""
    count = draw.between(0, 3)
    inner = _same_shaped(draw, x) if count else tf.nn.relu

    def repeat(x):
        def step(i, a, b):
            return i + 1, b, tf.tanh(inner(a) + x * tf.sigmoid(x))

        _, a, b = tf.while_loop(lambda i, a, b: i < count, step, (0, x, -x))
        return a + b / 2

    return repeat


def _same_shaped(draw, x):
    """A step for inside a loop, which may be a loop itself."""
    step = draw.pick(_unary, _with_constant, _dense, _repeating, _scanning, _counting)(draw, x)
    return lambda x: tf.reshape(step(x), tf.shape(x))


_OF_ONE = (
    *(_unary, _unary, _with_constant, _transposition, _reshaping, _slicing, _padding, _tiling),
    *(_splitting, _reduction, _reduction, _dense, _window, _gathering, _counting),
    *(_indexing, _scattering_back),
)
_OF_TWO = (_binary, _binary, _binary, _binary, _joining, _joining, _product)
_LOOPS = (_scanning, _scanning, _mapping, _repeating)


def _is_usable(result):
    return 0 < result.size < _MOST_ELEMENTS and result.ndim < 6 and abs(result).max() < 50


def _grow(seed, length, of_one):
    draws = [Draw(seed, call) for call in range(3)]
    calls = [
        [draw.normal(*shape), draw.normal(*shape[draw.between(0, len(shape)) :])]
        for draw in draws
        for shape in [draw.shape(draw.between(1, 4), 2000)]
    ]
    draw, values, steps = draws[0], [list(arrays) for arrays in calls], []
    while len(steps) < length:
        count = len(values[0])
        operands = [draw.between(max(count - 3, 0), count - 1)]
        operands += [draw.between(0, count - 1)] * draw.chance(0.5)
        make = draw.pick(*(of_one, _OF_TWO)[len(operands) - 1])
        step = make(draw, values[0][operands[0]])
        try:
            results = [np.asarray(step(*(tf.constant(of[i]) for i in operands))) for of in values]
        except (tf.errors.OpError, ValueError, IndexError):
            continue
        if all(map(_is_usable, results)):
            steps.append((step, operands))
            for of_call, result in zip(values, results):
                of_call.append(result)
    read = {operand for _, operands in steps for operand in operands}
    returned = [i for i in range(len(values[0])) if i not in read or draw.chance(0.1)]

    def function(*tensors):
        tensors = list(tensors)
        for step, operands in steps:
            tensors.append(step(*map(tensors.__getitem__, operands)))
        return [*map(tensors.__getitem__, returned), tensors[-1] + 1]

    return Example(function, calls, floor=1)


@mock.patch.dict(os.environ, TENSORLET_JIT="0")
def straight(seed):
    return _grow(seed, 12, _OF_ONE)


@mock.patch.dict(os.environ, TENSORLET_JIT="0")
def looping(seed):
    return _grow(seed, 5, _OF_ONE + _LOOPS * 8)
