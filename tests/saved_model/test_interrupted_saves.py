"""Whenever a save stops, what was saved before can still be loaded, or else the new save can."""

import itertools
import json
import subprocess
import sys

import pytest

# Forking spares each attempt the imports, and needs a process without TensorFlow's threads.
SCRIPT = """
import itertools, json, os, resource, shutil, signal, sys
import numpy as np
import tensorlet as tf

kind, harm, folder = sys.argv[1:]
place, note = f"{folder}/place/saved", f"{folder}/note.txt"


def build():
    with open(note, "w") as file:
        file.write("a note")
    module = tf.Module()
    module.a, module.note = tf.Variable(np.ones(4000, np.float32)), tf.saved_model.Asset(note)
    return module


def save(module):
    if kind == "model":
        tf.saved_model.save(module, place)
    else:
        tf.train.Checkpoint(module).write(place)


def load():
    if kind == "model":
        module = tf.saved_model.load(place)
        assert tf.io.read_file(module.note).numpy() == b"a note"
    else:
        tf.train.Checkpoint(module := build()).read(place).assert_existing_objects_matched()
    return module


def kill_at(step):
    steps = itertools.count()

    def hook(event, arguments):
        if event.startswith(("os.", "open", "ctypes.")) and next(steps) == step:
            os.kill(os.getpid(), signal.SIGKILL)

    sys.addaudithook(hook)


def fill_disk_at(step):
    signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
    resource.setrlimit(resource.RLIMIT_FSIZE, (8**step,) * 2)


for step in itertools.count():
    shutil.rmtree(f"{folder}/place", ignore_errors=True)
    save(build())
    module = load()
    module.a.assign_add(module.a)
    module.b = tf.Variable(0)
    if not (child := os.fork()):
        (kill_at if harm == "kill" else fill_disk_at)(step)
        try:
            save(module)
        except tf.errors.ResourceExhaustedError:
            os._exit(7)
        os._exit(0)
    status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    left = [name for _, a, b in os.walk(folder) for name in a + b if "tempstate" in name]
    print(json.dumps([status, sorted(set(load().a.numpy().tolist())), left]), flush=True)
    if status == 0:
        break
"""


def attempts(kind, harm, folder):
    lines = subprocess.check_output([sys.executable, "-c", SCRIPT, kind, harm, folder], text=True)
    return list(map(json.loads, lines.splitlines()))


@pytest.mark.parametrize("kind", ["model", "checkpoint"])
def test_a_kill_at_each_file_operation(kind, tmp_path):
    statuses, values, _ = zip(*attempts(kind, "kill", tmp_path))
    assert len(statuses) > 10 and set(statuses[:-1]) == {-9}
    assert [value for value, _ in itertools.groupby(values)] == [[1.0], [2.0]]


@pytest.mark.parametrize("kind", ["model", "checkpoint"])
def test_a_full_disk(kind, tmp_path):
    *failed, last = attempts(kind, "full", tmp_path)
    assert failed == [[7, [1.0], []]] * 5
    assert last == [0, [2.0], []]
