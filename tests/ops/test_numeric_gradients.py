"""What the op table cannot show of the numeric ops: gradients in graphs that know little of their
shapes, and those of decompositions whose signs are free."""

import importlib

import numpy as np
import pytest
import tensorflow as tf

from tensorlet.core import dtypes
from tensorlet.graph import registry
from tensorlet.graph.context import convert, current, entered, raw
from tensorlet.graph.graph import Body, Function, Graph
from tensorlet.graph.site import Resources
from tensorlet.runtime.program import Program
from tests.ops import harness
from tests.ops.table import normal


def differentiable_cases(*families):
    return [
        each
        for family in families
        for each in importlib.import_module(f"tests.ops.cases.{family}").CASES
        if each.differentiate and not (each.fails or each.observe)
        if each.op != "Qr"  # as in TensorFlow, its gradient needs known sizes
    ]


LAYERS = ("convolution", "pooling", "normalization", "sequences", "images", "signals")
CASES = differentiable_cases("reductions", "matmul", "segments", "sorting", "linalg")
CASES += {each.op: each for each in reversed(differentiable_cases(*LAYERS))}.values()  # one of each


def backward(op, forward, seeds):
    found = registry.lookup(op).gradient(forward, *seeds)
    return [
        convert(g) for g in (found if isinstance(found, list | tuple) else [found]) if g is not None
    ]


@pytest.mark.parametrize("rank_is_known", [False, True])
def test_gradients_need_no_static_shapes(rank_is_known, monkeypatch):
    monkeypatch.setenv("TENSORLET_JIT", "0")
    for each in CASES:
        if registry.lookup(each.op).gradient not in (None, registry.no_gradient):
            check_in_graph(each, rank_is_known)


def check_in_graph(each, rank_is_known):
    results = harness.run_ours(each)
    if not any(map(harness.is_differentiable, results)):
        return
    graph, forward, feeds = Graph(), harness.Recorder(), {}

    def fed(array):
        dims = (None,) * array.ndim if rank_is_known else None
        placeholder = graph.placeholder(dtypes.from_numpy(array.dtype), dims)
        feeds[placeholder] = np.asarray(array)
        return placeholder

    with entered(graph, observers=(forward,)):
        harness.run_ours(each, fed)
    if not any(map(harness.is_differentiable, feeds)):
        return
    with entered(graph):
        seeds = [
            fed(harness.upstream(i, y.dims, y.dtype)) if harness.is_differentiable(y) else None
            for i, y in enumerate(results)
        ]
        outputs = backward(each.op, forward, seeds)
    program = Program(Function(each.op, Body(graph, list(feeds), outputs, [])), Resources())
    want = [g for g in harness.our_gradients(each) if g is not None]
    for ours, eager in zip(program(*feeds.values()), want, strict=True):
        harness.assert_same(ours, eager, f"{each.op} {each.arguments}")


def sign_free_seeds(op, outputs):
    """The output gradients of a loss that no choice of signs, phases or order changes."""
    values, *vectors = (np.asarray(each) for each in outputs)
    if not vectors[0].ndim:
        return [values, *vectors]
    if op != "Svd":
        rows = np.arange(vectors[0].shape[-2])[:, None]
        return [values, vectors[0] * (rows + 1) * np.abs(vectors[0]) ** 2]
    (u, v), count = vectors, values.shape[-1]
    weights = normal(u.shape[-2], v.shape[-2], dtype=u.dtype)
    du, dv = u * np.abs(u) ** 2, v * np.abs(v) ** 2
    du[..., :count] += weights @ v[..., :count]
    dv[..., :count] += weights.conj().T @ u[..., :count]
    return [values, du, dv]


@pytest.mark.parametrize("dtype", [np.float64, np.complex128])
@pytest.mark.parametrize(
    ("op", "shape", "attrs"),
    [
        *(("Svd", (2, *size), {}) for size in [(3, 3), (2, 4), (4, 2)]),
        *(("Svd", size, {"full_matrices": True}) for size in [(2, 3), (3, 2)]),
        ("Svd", (3, 2), {"compute_uv": False}),
        *(("SelfAdjointEigV2", (2, 3, 3), {"compute_v": flag}) for flag in (False, True)),
        *(("Eig", (2, 3, 3), {"compute_v": flag, "Tout": "complex128"}) for flag in (False, True)),
    ],
)
def test_decomposition_gradients(op, shape, attrs, dtype):
    x = normal(*shape, dtype=dtype)
    with tf.GradientTape() as tape:
        source = tf.constant(x)
        tape.watch(source)
        theirs = getattr(tf.raw_ops, op)(input=source, **attrs)
    want = tape.gradient(list(theirs), source, list(map(tf.constant, sign_free_seeds(op, theirs))))

    forward = harness.Recorder()
    with entered(current(), observers=(forward,)):
        ours = getattr(raw, op)(x, **attrs)
    (got,) = backward(op, forward, map(convert, sign_free_seeds(op, ours)))
    harness.assert_same(got, want)
