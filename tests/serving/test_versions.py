import shutil
import threading
from concurrent.futures import ThreadPoolExecutor

import grpc
import pytest
import tensorflow as tf
from google.protobuf import text_format
from tensorflow_serving.apis import model_management_pb2, prediction_log_pb2

from tests.serving.harness import eventually, has_ended, predict_request, serving

AVAILABLE, ENDED = ("AVAILABLE", "OK"), ("END", "OK")


def publish(source, target):
    shutil.copytree(source, staged := target.with_name("staged"))
    staged.rename(target)


def scale(server, path):
    status, reply = server.ask(f"/{path}:predict", {"inputs": [1]})
    return reply["outputs"][0] if status == 200 else status


def write_warm_up(folder, **inputs):
    log = prediction_log_pb2.PredictionLog(predict_log={"request": predict_request("", **inputs)})
    (folder / "assets.extra").mkdir(exist_ok=True)
    with tf.io.TFRecordWriter(str(folder / "assets.extra/tf_serving_warmup_requests")) as writer:
        writer.write(log.SerializeToString())


def test_no_request_fails_while_versions_come_broken_and_whole(exports, tmp_path):
    publish(exports / "times1", tmp_path / "1")
    answers, finished = [], threading.Event()

    def keep_asking():
        while not finished.wait(0.01):
            answers.append(scale(server, "default"))

    flags = [f"--model_base_path={tmp_path}", "--file_system_poll_wait_seconds=0.05"]
    with serving(*flags) as server, ThreadPoolExecutor() as pool:
        [first_worker], asking = server.workers(), pool.submit(keep_asking)
        try:
            shutil.copytree(exports / "times2", staged := tmp_path / "staged")
            data = "variables/variables.data-00000-of-00001"
            (staged / data).write_bytes(bytes((staged / data).stat().st_size))
            second = staged.rename(tmp_path / "00000002")
            eventually(lambda: server.states("default").get(2) == ("END", "DATA_LOSS"))
            assert "variables.data" in str(server.ask("/default/versions/2"))

            write_warm_up(second, wrong=[1.0])
            shutil.copy(exports / "times2" / data, second / data)
            eventually(lambda: server.states("default")[2] == ("END", "INVALID_ARGUMENT"))
            assert set(answers) == {1}

            write_warm_up(second, x=[1.0])
            eventually(lambda: server.states("default") == {1: ENDED, 2: AVAILABLE})
            eventually(lambda: answers[-1] == 2)
        finally:
            finished.set()
        asking.result()
        assert answers == sorted(answers) and set(answers) == {1, 2}
        assert has_ended(first_worker) and scale(server, "default/versions/1") == 404


def test_policies_labels_and_reloading(exports, tmp_path):
    for number in (1, 2, 3):
        publish(exports / f"times{number}", tmp_path / str(number))

    def config(policy, stable, name="m"):
        return f"""model_config_list {{ config {{
            name: "{name}" base_path: "{tmp_path}" model_platform: "tensorflow"
            model_version_policy {{ {policy} }} version_labels {{ key: "stable" value: {stable} }}
        }} }}"""

    def reload(text):
        request = model_management_pb2.ReloadConfigRequest()
        text_format.Parse(text, request.config)
        return server.models.HandleReloadConfigRequest(request).status.error_code

    (file := tmp_path / "models.config").write_text(config("specific { versions: [1, 2] }", 1))
    flags = ["--enable_config_reload", "--model_config_file_poll_wait_seconds=0.05"]
    with serving(f"--model_config_file={file}", *flags) as server:
        assert [scale(server, path) for path in ("m", "m/labels/stable", "m/versions/3")] == [
            2,
            1,
            404,
        ]

        file.write_text(config("latest { num_versions: 2 }", 2))
        eventually(lambda: server.states("m") == {1: ENDED, 2: AVAILABLE, 3: AVAILABLE})
        request = predict_request("m", x=[1.0])
        request.model_spec.version_label = "stable"
        assert server.prediction.Predict(request).model_spec.version.value == 2

        file.write_text("model_config_list { conf")
        with pytest.raises(grpc.RpcError, match="not available"):
            reload(config("all {}", 7))
        assert reload(config("all {}", 1)) == 0
        assert [scale(server, path) for path in ("m", "m/labels/stable")] == [3, 1]

        assert reload("model_config_list {}") == 0
        assert set(server.states("m").values()) == {ENDED}
        assert scale(server, "m") == 404 and not server.workers()
