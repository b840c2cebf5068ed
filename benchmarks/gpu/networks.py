"""ResNet-50 and the speed suite's encoder, written once over the layers that `engines` supplies.

Weights are seeded, so every engine builds the same network, and nothing need be exported.
"""

import numpy as np


class Weights:
    """Hands out the same arrays in the same order at every pass through a network."""

    def __init__(self, convert):
        self._convert, self._random, self._made = convert, np.random.default_rng(7), []
        self._next = 0

    def restart(self):
        self._next = 0
        return self

    def normal(self, *shape, mean=0.0, deviation=1.0):
        if self._next == len(self._made):
            values = self._random.standard_normal(shape, np.float32) * deviation + mean
            self._made.append(self._convert(values.astype(np.float32)))
        self._next += 1
        return self._made[self._next - 1]

    def matrix(self, *shape):
        return self.normal(*shape, deviation=np.prod(shape[:-1]) ** -0.5)

    def near(self, mean, size):
        return self.normal(size, mean=mean, deviation=0.05)


def resnet50(layers, weights, images):
    def unit(x, taps, inputs, outputs, stride=1):
        x = layers.convolve(x, weights.matrix(taps, taps, inputs, outputs), stride, taps // 2)
        # The scale, shift, mean and variance.
        return layers.batch_norm(x, *(weights.near(mean, outputs) for mean in (1, 0, 0, 1)))

    x, inputs = layers.max_pool(layers.relu(unit(layers.images(images), 7, 3, 64, 2))), 64
    for width, count, stride in [(64, 3, 1), (128, 4, 2), (256, 6, 2), (512, 3, 2)]:
        for step in [stride] + [1] * (count - 1):
            y = layers.relu(unit(x, 1, inputs, width, step))
            y = unit(layers.relu(unit(y, 3, width, width)), 1, width, 4 * width)
            x = x if inputs == 4 * width else unit(x, 1, inputs, 4 * width, step)
            x, inputs = layers.relu(x + y), 4 * width
    return layers.dense(layers.average(x), weights.matrix(inputs, 1000), weights.near(0, 1000))


def encoder(layers, weights, tokens, width=384, heads=12):
    def dense(x, inputs=width, outputs=width):
        return layers.dense(x, weights.matrix(inputs, outputs), weights.near(0, outputs))

    def normalised(x):
        return layers.layer_norm(x, weights.near(1, width), weights.near(0, width))

    x = normalised(layers.embed(weights.normal(30522, width), tokens))
    for _ in range(6):
        x = normalised(x + dense(layers.attend(dense(x), dense(x), dense(x), heads)))
        x = normalised(x + dense(layers.gelu(dense(x, width, 4 * width)), 4 * width))
    return x


def example(name, batch):
    random = np.random.default_rng(batch)
    if name == "encoder":
        return random.integers(0, 30522, (batch, 128), np.int32)
    return random.standard_normal((batch, 224, 224, 3), np.float32)


NETWORKS = {"resnet50": resnet50, "encoder": encoder}
