import inspect

import pytest
import tensorflow

import tensorlet as tf


@pytest.mark.parametrize("name", ["SaveOptions", "LoadOptions"])
def test_the_parameters_are_tensorflows(name):
    def defaults(library):
        parameters = inspect.signature(getattr(library.saved_model, name)).parameters
        return [(key, parameter.default) for key, parameter in parameters.items()]

    assert defaults(tf) == defaults(tensorflow)


def test_options_are_honoured_or_refused(tmp_path):
    model, saved_model = tf.Module(), tf.saved_model
    model.v = tf.Variable(3.0)
    options = saved_model.SaveOptions(experimental_io_device="/job:localhost", extra_tags=["gpu"])
    saved_model.save(model, tmp_path, options=options)
    assert tensorflow.saved_model.load(str(tmp_path), ["serve", "gpu"]).v.numpy() == 3
    options = saved_model.LoadOptions(experimental_io_device="/job:localhost")
    assert saved_model.load(tmp_path, options=options).v.numpy() == 3

    with pytest.raises(tf.errors.UnimplementedError, match="experimental_skip_checkpoint"):
        saved_model.load(tmp_path, None, saved_model.LoadOptions(experimental_skip_checkpoint=True))
    options = saved_model.SaveOptions(experimental_image_format=True)
    with pytest.raises(tf.errors.UnimplementedError, match="experimental_image_format"):
        saved_model.save(model, tmp_path, options=options)
