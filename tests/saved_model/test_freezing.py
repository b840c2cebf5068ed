import numpy as np
import pytest
import tensorflow

import tensorlet as tf
from tests.api.both import assert_same
from tests.saved_model.models import X


def run_in_tensorflow(graph_def, fetch, feeds):
    with tensorflow.compat.v1.Session(graph=tensorflow.Graph()) as session:
        theirs = tensorflow.compat.v1.GraphDef.FromString(graph_def.SerializeToString())
        tensorflow.import_graph_def(theirs, name="")
        return session.run(fetch, feeds)


def test_frozen_graphs_run_in_tensorflow(their_model):
    model = tf.saved_model.load(their_model)
    frozen = tf.graph_util.freeze(model.signatures["serving_default"])
    assert_same(run_in_tensorflow(frozen, "output_0:0", {"x:0": X}), model(X).numpy())
    looping = tf.graph_util.freeze(model.power)
    got = run_in_tensorflow(looping, "output_0:0", {"x:0": X[0], "times:0": 3})
    assert_same(got, model.power(X[0], 3).numpy())


@pytest.mark.parametrize("name", ["count", "look_up"])
def test_state_cannot_be_frozen(their_model, name):
    with pytest.raises(tf.errors.UnimplementedError, match="a frozen graph holds neither"):
        tf.graph_util.freeze(getattr(tf.saved_model.load(their_model), name))


def test_freezing_a_session(tf1_model):
    with tf.compat.v1.Session(graph=tf.Graph()) as session:
        tf.compat.v1.saved_model.load(session, ["serve"], tf1_model)
        freeze = tf.compat.v1.graph_util.convert_variables_to_constants
        frozen = freeze(session, session.graph_def, ["y"])
        assert_same(run_in_tensorflow(frozen, "y:0", {"x:0": X}), session.run("y:0", {"x:0": X}))


def test_a_thawed_graph_trains_and_saves(tmp_path):
    with tensorflow.Graph().as_default() as graph:
        x = tensorflow.compat.v1.placeholder("float32", [None, 2], "net/x")
        kernel, ones = tensorflow.constant(X, name="kernel"), np.ones(2, np.float32)
        image = tensorflow.reshape(x @ kernel * 3.0, [-1, 1, 1, 2])
        normalise = tensorflow.compat.v1.nn.fused_batch_norm
        y = normalise(image, ones, ones, ones, ones, is_training=False, name="y")[0]
        (gradient,) = tensorflow.gradients(y, kernel)
    with tensorflow.compat.v1.Session(graph=graph) as session:
        wanted = session.run(gradient, {x: X})
    model = tf.graph_util.thaw(graph.as_graph_def(), "net/x:0", {"y": "y:0"})
    assert (len(model.variables), len(model.trainable_variables)) == (5, 3)
    (kernel,) = [variable for variable in model.variables if variable.name == "kernel:0"]
    with tf.GradientTape() as tape:
        y = model(X)["y"]
    assert_same(tape.gradient(y, kernel).numpy(), wanted)
    kernel.assign_sub(wanted)
    tf.saved_model.save(model, tmp_path)
    theirs = tensorflow.saved_model.load(str(tmp_path))
    assert_same(model(X), theirs(tensorflow.constant(X)))
    assert_same(model(X), theirs.signatures["serving_default"](tensorflow.constant(X)))
    frozen = tf.graph_util.freeze(model)
    assert_same(run_in_tensorflow(frozen, "y:0", {"net/x:0": X}), model(X)["y"].numpy())
