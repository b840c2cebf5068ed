"""The time of one Predict over gRPC, against the same call in process.

    python benchmarks/serving_grpc.py CASE

The client is TF Serving's. Its time includes serializing the request and parsing the reply. It
exits 1 if gRPC takes over 15% longer.
"""

import sys

import grpc
import numpy as np
import tensorflow as tf
from serving_common import TENSORLET, alternating_medians, free_port, listening, read_case, verdict
from tensorflow_serving.apis import predict_pb2, prediction_service_pb2_grpc

import tensorlet

TARGET = 1.15


def main(case):
    (path, inputs), port = read_case(case), free_port()
    signature = tensorlet.saved_model.load(path).signatures["serving_default"]
    expected = signature(**inputs)
    protos = {name: tf.make_tensor_proto(array) for name, array in inputs.items()}
    request = predict_pb2.PredictRequest(model_spec={"name": "m"}, inputs=protos)
    command = [*TENSORLET, "serve", path, "--model_name=m", f"--port={port}", "--rest_api_port=0"]
    with listening(command, port), grpc.insecure_channel(f"127.0.0.1:{port}") as channel:
        predict = prediction_service_pb2_grpc.PredictionServiceStub(channel).Predict
        outputs = predict(request).outputs
        for name, tensor in expected.items():
            np.testing.assert_allclose(tf.make_ndarray(outputs[name]), tensor, rtol=1e-4, atol=1e-6)
        calls = [lambda: signature(**inputs), lambda: predict(request)]
        local, remote = alternating_medians(calls, rounds=10, calls=10)
    print(f"In process {local:.2f} ms, over gRPC {remote:.2f} ms: {remote / local - 1:+.1%}.")
    verdict(remote <= TARGET * local)


if __name__ == "__main__":
    main(*sys.argv[1:])
