"""Train the demo's model with real TensorFlow, and write digits/ and digit.png beside this file.

    .venv/dev/bin/python examples/train_digits.py      # `make test` builds that environment

The data is scikit-learn's copy of "Optical Recognition of Handwritten Digits" by E. Alpaydin,
from the UCI Machine Learning Repository: 1,797 pictures of 8x8 pixels.
"""

from pathlib import Path

import keras
import numpy as np
import tensorflow as tf
from PIL import Image
from sklearn.datasets import load_digits

HERE = Path(__file__).parent
HELD_OUT = 360
BRIGHTEST = 16  # of the data's pixels


def build_network():
    return keras.Sequential(
        [
            keras.Input((8, 8, 1)),
            keras.layers.Conv2D(16, 3, padding="same", activation="relu"),
            keras.layers.Conv2D(16, 3, padding="same", activation="relu"),
            keras.layers.MaxPooling2D(),
            keras.layers.Flatten(),
            keras.layers.Dense(10, activation="softmax"),
        ]
    )


def export(network, folder):
    """Save `model(images)`, which gives probabilities, and a signature that also picks a digit."""
    spec = tf.TensorSpec([None, 8, 8, 1], name="image")

    @tf.function(input_signature=[spec])
    def classify(image):
        probabilities = network(image)
        return {"digit": tf.argmax(probabilities, 1), "probabilities": probabilities}

    model = tf.train.Checkpoint()  # a plain container of things to save
    model.trainable_variables = [variable.value for variable in network.trainable_variables]
    model.__call__ = tf.function(lambda image: network(image), input_signature=[spec])
    tf.saved_model.save(model, folder, signatures=classify)


def main():
    keras.utils.set_random_seed(0)
    digits = load_digits()
    images = (digits.images[..., None] / BRIGHTEST).astype(np.float32)
    labels = digits.target

    network = build_network()
    network.compile("adam", "sparse_categorical_crossentropy", metrics=["accuracy"])
    network.fit(images[:-HELD_OUT], labels[:-HELD_OUT], epochs=30, verbose=0)
    _, accuracy = network.evaluate(images[-HELD_OUT:], labels[-HELD_OUT:], verbose=0)
    print(f"accuracy on {HELD_OUT} held-out pictures: {accuracy:.3f}")
    export(network, HERE / "digits")

    seven = images[-HELD_OUT:][labels[-HELD_OUT:] == 7][0, ..., 0]
    picture = Image.fromarray(np.round(seven * 255).astype(np.uint8))
    picture.resize((128, 128), Image.Resampling.NEAREST).save(HERE / "digit.png")


if __name__ == "__main__":
    main()
