"""Resident memory over 10,000 training steps, taken eagerly, around a function and inside one.

python benchmarks/eager_memory.py
"""

import resource

import numpy as np

import tensorlet as tf

WARM_UP, STEPS = 500, 10_000


def peak_kib():
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss


def growth_kib(wrap_model, wrap_step):
    rng = np.random.default_rng(0)
    weights = [tf.Variable(rng.standard_normal((16, 16), np.float32)) for _ in range(2)]
    model = wrap_model(lambda x: tf.nn.relu(x @ weights[0]) @ weights[1])
    optimizer = tf.optimizers.Adam()

    @wrap_step
    def step(x):
        with tf.GradientTape() as tape:
            loss = tf.reduce_mean(tf.square(model(x)))
        optimizer.apply_gradients(zip(tape.gradient(loss, weights), weights))

    def peak_after(count):
        for _ in range(count):
            step(rng.standard_normal((8, 16), np.float32))
        return peak_kib()

    warm = peak_after(WARM_UP)
    return peak_after(STEPS) - warm


def plain(function):
    return function


if __name__ == "__main__":
    for name, wraps in {
        "eager": (plain, plain),
        "tape around a function": (tf.function, plain),
        "tape inside a function": (plain, tf.function),
    }.items():
        print(f"{name}: peak memory grew by {growth_kib(*wraps)} KiB over {STEPS} steps")
