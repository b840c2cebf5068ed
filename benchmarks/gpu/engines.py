"""Times one network on one engine, in full float32: engines.py ENGINE NETWORK BATCH DEVICE ANSWER

The input is on the device already, and each call is waited for. It prints the median in seconds,
and saves the result as ANSWER.
"""

import statistics
import sys
import time
from types import SimpleNamespace

import numpy as np
from networks import NETWORKS, Weights, example

SECONDS, WARM_UP, EPSILON = 2, 4, 1e-3


def tensorlet(network, x, device):
    import tensorlet as tf

    def padded(margin):
        return [[0, 0], [margin] * 2, [margin] * 2, [0, 0]]

    def layer_norm(x, scale, shift):
        mean, variance = tf.nn.moments(x, [2], keepdims=True)
        return (x - mean) * tf.math.rsqrt(variance + EPSILON) * scale + shift

    def attend(q, k, v, heads):
        shape = q.shape.as_list()
        q, k, v = (tf.reshape(each, [*shape[:2], heads, -1]) for each in (q, k, v))
        scores = tf.einsum("bthd,bshd->bhts", q * (shape[2] // heads) ** -0.5, k)
        return tf.reshape(tf.einsum("bhts,bshd->bthd", tf.nn.softmax(scores), v), shape)

    layers = SimpleNamespace(
        images=lambda x: x,
        convolve=lambda x, w, stride, margin: tf.nn.conv2d(x, w, stride, padded(margin)),
        batch_norm=lambda x, scale, shift, mean, variance: tf.nn.batch_normalization(
            x, mean, variance, shift, scale, EPSILON
        ),
        max_pool=lambda x: tf.nn.max_pool2d(x, 3, 2, padded(1)),
        average=lambda x: tf.reduce_mean(x, [1, 2]),
        dense=lambda x, w, bias: x @ w + bias,
        relu=tf.nn.relu,
        gelu=tf.nn.gelu,
        embed=tf.gather,
        layer_norm=layer_norm,
        attend=attend,
    )
    weights = Weights(lambda array: array)
    function = tf.function(lambda x: network(layers, weights.restart(), x))
    with tf.device(device):
        x = tf.constant(x)
        yield lambda: function(x), np.asarray


def jax(network, x, device):
    import jax
    import jax.numpy as jnp

    jax.config.update("jax_default_matmul_precision", "highest")
    place = jax.devices(device.lower())[0]

    def layer_norm(x, scale, shift):
        centred = x - x.mean(-1, keepdims=True)
        return centred * jax.lax.rsqrt(x.var(-1, keepdims=True) + EPSILON) * scale + shift

    def attend(q, k, v, heads):
        split = (each.reshape(*q.shape[:2], heads, -1) for each in (q, k, v))
        return jax.nn.dot_product_attention(*split).reshape(q.shape)

    layers = SimpleNamespace(
        images=lambda x: x,
        convolve=lambda x, w, stride, margin: jax.lax.conv_general_dilated(
            x, w, (stride,) * 2, [(margin,) * 2] * 2, dimension_numbers=("NHWC", "HWIO", "NHWC")
        ),
        batch_norm=lambda x, scale, shift, mean, variance: (
            (x - mean) * (scale * jax.lax.rsqrt(variance + EPSILON)) + shift
        ),
        max_pool=lambda x: jax.lax.reduce_window(
            x, -np.inf, jax.lax.max, (1, 3, 3, 1), (1, 2, 2, 1), [(0, 0), (1, 1), (1, 1), (0, 0)]
        ),
        average=lambda x: x.mean((1, 2)),
        dense=lambda x, w, bias: x @ w + bias,
        relu=jax.nn.relu,
        gelu=lambda x: jax.nn.gelu(x, approximate=False),
        embed=lambda table, tokens: jnp.asarray(table)[tokens],
        layer_norm=layer_norm,
        attend=attend,
    )
    # As constants, so that XLA may fold them as tensorlet does.
    weights, x = Weights(lambda array: array), jax.device_put(x, place)
    function = jax.jit(lambda x: network(layers, weights.restart(), x))
    yield lambda: function(x).block_until_ready(), np.asarray


def pytorch(network, x, device, as_graph=False):
    import torch
    from torch.nn import functional

    torch.backends.cuda.matmul.allow_tf32 = torch.backends.cudnn.allow_tf32 = False
    torch.backends.cudnn.benchmark = True
    torch.set_grad_enabled(False)
    place = "cuda" if device == "GPU" else "cpu"

    def parameter(array):
        """Filters in PyTorch's own order."""
        array = array.transpose(3, 2, 0, 1) if array.ndim == 4 else array
        return torch.from_numpy(np.ascontiguousarray(array)).to(place)

    def attend(q, k, v, heads):
        split = (each.unflatten(2, (heads, -1)).transpose(1, 2) for each in (q, k, v))
        return functional.scaled_dot_product_attention(*split).transpose(1, 2).flatten(2)

    layers = SimpleNamespace(
        images=lambda x: x.permute(0, 3, 1, 2).contiguous(),
        convolve=lambda x, w, stride, margin: functional.conv2d(x, w, None, stride, margin),
        batch_norm=lambda x, scale, shift, mean, variance: functional.batch_norm(
            x, mean, variance, scale, shift, eps=EPSILON
        ),
        max_pool=lambda x: functional.max_pool2d(x, 3, 2, 1),
        average=lambda x: x.mean((2, 3)),
        dense=lambda x, w, bias: functional.linear(x, w.T, bias),
        relu=torch.relu_,
        gelu=functional.gelu,
        embed=lambda table, tokens: functional.embedding(tokens, table),
        layer_norm=lambda x, scale, shift: functional.layer_norm(
            x, scale.shape, scale, shift, EPSILON
        ),
        attend=attend,
    )
    weights, x = Weights(parameter), torch.from_numpy(x).to(place)
    graph = torch.cuda.CUDAGraph() if as_graph and place == "cuda" else None

    def run():
        return network(layers, weights.restart(), x)

    if graph:
        with torch.cuda.stream(torch.cuda.Stream()):
            for _ in range(WARM_UP):
                run()
        with torch.cuda.graph(graph):
            recorded = run()

    def call():
        result = (graph.replay(), recorded)[1] if graph else run()
        getattr(torch, place).synchronize()
        return result

    yield call, lambda result: result.cpu().numpy()


def pytorch_graph(network, x, device):
    """Replayed as a CUDA graph, which spares PyTorch its cost for each op."""
    return pytorch(network, x, device, as_graph=True)


def measure(engine, name, batch, device, answer):
    for call, fetch in globals()[engine](NETWORKS[name], example(name, int(batch)), device):
        for _ in range(WARM_UP):
            result = call()
        np.save(answer, fetch(result))
        stamps = [time.perf_counter()]
        while len(stamps) < 6 or stamps[-1] - stamps[0] < SECONDS:
            call()
            stamps.append(time.perf_counter())
    return statistics.median(np.diff(stamps))


if __name__ == "__main__":
    print(measure(*sys.argv[1:]))
