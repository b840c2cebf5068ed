"""Fifty steps on an exported Keras model follow the loss curve that TensorFlow gets."""

import keras
import numpy as np
import pytest
import tensorflow

import tensorlet as tf
from tests.api.both import assert_same

STEPS, BATCH, CLASSES = 50, 8, 3


def conv_net():
    return [
        keras.Input([8, 8, 2]),
        keras.layers.Conv2D(4, 3, padding="same"),
        keras.layers.BatchNormalization(),
        keras.layers.Activation("silu"),
        keras.layers.MaxPooling2D(),
        keras.layers.SeparableConv2D(6, 3, activation="relu"),
        keras.layers.Flatten(),
    ]


def lstm():
    return [keras.Input([5, 4]), keras.layers.LSTM(8)]


def fine_tune(library, optimizer, folder, batches):
    model = library.saved_model.load(folder)
    variables = list(model.trainable_variables)

    @library.function
    def step(x, labels):
        with library.GradientTape() as tape:
            losses = library.nn.sparse_softmax_cross_entropy_with_logits(labels, model.serve(x))
            loss = library.reduce_mean(losses)
        optimizer.apply_gradients(zip(tape.gradient(loss, variables), variables))
        return loss

    return model, np.array([float(step(*batch)) for batch in batches])


@pytest.mark.parametrize("layers", [conv_net, lstm])
def test_the_loss_curve_is_that_of_tensorflow(layers, tmp_path):
    keras.utils.set_random_seed(0)
    original = keras.Sequential([*layers(), keras.layers.Dense(CLASSES)])
    original.export(folder := str(tmp_path), verbose=False)
    inputs = np.random.default_rng(0).normal(size=(5, BATCH, *original.input_shape[1:]))
    labels = inputs.reshape(5, BATCH, -1)[..., :CLASSES].argmax(-1)
    batches = list(zip(inputs.astype(np.float32), labels)) * (STEPS // 5)

    _, wanted = fine_tune(tensorflow, keras.optimizers.Adam(0.01), folder, batches)
    model, losses = fine_tune(tf, tf.optimizers.Adam(0.01), folder, batches)
    print(f"{wanted[0]:.4f} to {wanted[-1]:.4f}, differing by {abs(losses - wanted).max():.1e}")
    assert wanted[-5:].mean() < 0.8 * wanted[:5].mean()
    np.testing.assert_allclose(losses, wanted, rtol=0, atol=1e-3)

    tf.saved_model.save(model, folder)
    x, saved = tensorflow.constant(batches[0][0]), tensorflow.saved_model.load(folder)
    assert_same(model.serve(x.numpy()), saved.serve(x), 1e-4)
    assert_same(model.serve(x.numpy()), saved.signatures["serving_default"](x)["output_0"], 1e-4)
    assert len(saved.trainable_variables) == len(original.trainable_variables)
