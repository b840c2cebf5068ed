import shutil

import pytest
import tensorflow

from tests.saved_model import models


@pytest.fixture(scope="session")
def their_model(tmp_path_factory):
    return models.save_module(tensorflow, tmp_path_factory.mktemp("theirs"))


@pytest.fixture(scope="session")
def their_answers(their_model):
    return models.use_module(tensorflow, tensorflow.saved_model.load(their_model))


@pytest.fixture
def model_copy(their_model, tmp_path):
    return shutil.copytree(their_model, tmp_path / "model")


@pytest.fixture(scope="session", params=[False, True], ids=["ref", "resource"])
def tf1_model(request, tmp_path_factory):
    return models.save_tf1(tensorflow, tmp_path_factory.mktemp("tf1"), request.param)
