"""Time reading, batching and parsing Examples under tensorlet and under tf.data.

    python benchmarks/input_pipeline.py [--batch 32 256] [--rounds 5] [--clock wall|cpu]

Exits with 1 if tensorlet needs more than twice tf.data's time. Each figure is the best of several
alternating passes. CPU time counts all threads, and is the one to trust on a busy machine.
"""

import argparse
import os
import sys
import tempfile
import time

os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3")

import numpy as np
import tensorflow

import tensorlet

TARGET = 2.0
KINDS = {"int64": "int64_list", "float32": "float_list", "string": "bytes_list"}
rng = np.random.default_rng(0)


def words(count):
    return [b"word%d" % n for n in rng.integers(10**5, size=count)]


# Each workload has a number of records, and for each feature its dtype, shape and sampler.
WORKLOADS = {
    "tabular": (
        20_000,
        {f"x{n}": ("float32", [], lambda: [rng.random()]) for n in range(6)}
        | {f"id{n}": ("int64", [], lambda: [rng.integers(10**6)]) for n in range(3)}
        | {f"word{n}": ("string", [], lambda: words(1)) for n in range(3)},
    ),
    "tokens": (
        20_000,
        {
            "ids": ("int64", [128], lambda: rng.integers(30_000, size=128)),
            "tags": ("string", None, lambda: words(rng.integers(6))),
            "label": ("int64", [], lambda: [rng.integers(2)]),
        },
    ),
    "embeddings": (
        20_000,
        {
            "vector": ("float32", [256], lambda: rng.random(256)),
            "label": ("int64", [], lambda: [rng.integers(1000)]),
        },
    ),
    "images": (
        4_000,
        {
            "image": ("string", [], lambda: [rng.bytes(rng.integers(10_000, 30_000))]),
            "label": ("int64", [], lambda: [rng.integers(1000)]),
        },
    ),
}


def write(path, count, features):
    with tensorlet.io.TFRecordWriter(path) as writer:
        for _ in range(count):
            values = {
                k: {KINDS[dtype]: {"value": make()}} for k, (dtype, _, make) in features.items()
            }
            writer.write(tensorlet.train.Example(features={"feature": values}).SerializeToString())


def pipeline(tf, path, features, batch):
    wanted = {
        key: tf.io.VarLenFeature(dtype) if shape is None else tf.io.FixedLenFeature(shape, dtype)
        for key, (dtype, shape, _) in features.items()
    }
    return tf.data.TFRecordDataset(path).batch(batch).map(lambda x: tf.io.parse_example(x, wanted))


def one_pass(dataset):
    wall, cpu = time.perf_counter(), time.process_time()
    for _ in dataset:
        pass
    return time.perf_counter() - wall, time.process_time() - cpu


def flat(tf, element):
    return [tensor.numpy() for tensor in tf.nest.flatten(element, expand_composites=True)]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--batch", type=int, nargs="+", default=[32, 256])
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--clock", choices=["wall", "cpu"], default="wall", help="what to judge")
    options = parser.parse_args()
    print("microseconds for each record: tensorlet / tf.data = ratio")
    worst = 0.0
    for name, (count, features) in WORKLOADS.items():
        with tempfile.TemporaryDirectory() as folder:
            write(path := os.path.join(folder, "records"), count, features)
            for batch in options.batch:
                ours, theirs = (
                    pipeline(tf, path, features, batch) for tf in (tensorlet, tensorflow)
                )
                np.testing.assert_equal(
                    flat(tensorlet, next(iter(ours))), flat(tensorflow, next(iter(theirs)))
                )
                times = [[one_pass(ours), one_pass(theirs)] for _ in range(options.rounds)]
                best = dict(zip(["wall", "cpu"], np.min(times, axis=0).T * 1e6 / count))
                shown = [
                    f"{clock} {a:5.1f} / {b:5.1f} = {a / b:4.2f}" for clock, (a, b) in best.items()
                ]
                print(f"{name:11} batch {batch:<5}", *shown, sep="   ", flush=True)
                worst = max(worst, np.divide(*best[options.clock]))
    return int(worst > TARGET)


if __name__ == "__main__":
    sys.exit(main())
