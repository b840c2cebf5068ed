"""What a new shape costs, and whether memory stays flat: shapes.py ENCODER_FOLDER

The folder is the `encoder` that `make bench` exports. Run it twice, to see a warm cache's figures.
"""

import gc
import itertools
import statistics
import sys
import time

import numpy as np

import tensorlet as tf


def megabytes():
    with open("/proc/self/statm") as file:
        return int(file.read().split()[1]) * 4096 / 1e6


def milliseconds(serve, shape):
    tokens, started = np.ones(shape, np.int32), time.perf_counter()
    serve(x=tokens)
    return (time.perf_counter() - started) * 1e3


def main():
    load, before = tf.saved_model.load, megabytes()
    serve = load(f"{sys.argv[1]}/model").signatures["serving_default"]
    milliseconds(serve, (1, 128))
    extra = [
        milliseconds(serve, shape) - statistics.median(milliseconds(serve, shape) for _ in range(3))
        for shape in itertools.product([1, 2], range(5, 125, 7))
    ]
    print(f"a new shape's first call takes {statistics.median(extra):.1f} ms more, as a rule")
    shapes = sorted(itertools.product(range(1, 200), repeat=2), key=np.prod)[:1000]
    for count, shape in enumerate(reversed(shapes), 1):
        milliseconds(serve, shape)
        if count in (100, 1000):
            print(f"after {count} shapes: {megabytes():.0f} MB")
    del serve
    gc.collect()
    print(f"before loading: {before:.0f} MB; after dropping the model: {megabytes():.0f} MB")


if __name__ == "__main__":
    main()
