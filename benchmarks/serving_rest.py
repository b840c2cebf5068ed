"""REST requests a second: tensorlet's server, against the same HTTP stack calling TensorFlow.

    python benchmarks/serving_rest.py CASE [--seconds 8]

It needs wrk, which shares the machine's cores. The baseline is one process of uvicorn, httptools,
uvloop and orjson that calls the signature directly, at the better of two thread settings. It exits
1 unless tensorlet, with its default flags, answers 3 times as many.
"""

import argparse
import json
import re
import subprocess
import sys
import tempfile
import urllib.request

import numpy as np
from serving_common import free_port, listening, read_case, rest_server, verdict

CONNECTIONS, TARGET = 64, 3


def serve_tensorflow(path, port):
    import orjson
    import tensorflow as tf
    import uvicorn

    model = tf.saved_model.load(path)
    signature = model.signatures["serving_default"]
    [(name, spec)] = signature.structured_input_signature[1].items()
    dtype = spec.dtype.as_numpy_dtype

    async def application(scope, receive, send):
        body = b""
        while (event := await receive()).get("more_body"):
            body += event["body"]
        rows = np.array(orjson.loads(body + event["body"])["instances"], dtype)
        [output] = signature(**{name: tf.constant(rows)}).values()
        reply = orjson.dumps({"predictions": output.numpy()}, option=orjson.OPT_SERIALIZE_NUMPY)
        headers = [(b"content-type", b"application/json"), (b"content-length", b"%d" % len(reply))]
        await send({"type": "http.response.start", "status": 200, "headers": headers})
        await send({"type": "http.response.body", "body": reply})

    off = dict.fromkeys(["access_log", "proxy_headers", "server_header", "date_header"], False)
    stack = {"loop": "uvloop", "http": "httptools", "ws": "none", "lifespan": "off"}
    uvicorn.run(application, port=port, log_level="critical", **stack, **off)


def cpu_seconds(server):
    return np.array([sum(each.cpu_times()[:2]) for each in [server, *server.children()]])


def measure(title, server, port, body, seconds):
    """Prints a line. Gives the rate, and the server's answer."""
    url = f"http://127.0.0.1:{port}/v1/models/m:predict"
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    answer = json.load(direct.open(url, body.encode()))["predictions"]
    with tempfile.NamedTemporaryFile("w", suffix=".lua") as script:
        print(f"wrk.method = 'POST'\nwrk.body = '{body}'", file=script, flush=True)
        wrk = ["wrk", "-t1", f"-c{CONNECTIONS}", "--latency", "-s", script.name, url]
        subprocess.check_output([*wrk, "-d1"])
        before = cpu_seconds(server)
        report = subprocess.check_output([*wrk, f"-d{seconds}"], text=True)
        used = cpu_seconds(server) - before
    if "Non-2xx" in report:
        sys.exit(f"Some requests failed:\n{report}")
    count, rate, slowest = (
        re.search(pattern, report)[1]
        for pattern in (r"(\d+) requests in", r"Requests/sec:\s+(\S+)", r" 99%\s+(\S+)")
    )
    cpu = " + ".join(f"{each / int(count) * 1e6:.0f}" for each in used)
    print(f"{title:28} {float(rate):8,.0f} requests/s, 99% within {slowest}, CPU {cpu} us each")
    return float(rate), answer


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("case")
    parser.add_argument("--seconds", type=int, default=8)
    parser.add_argument("--be-baseline", type=int, metavar="PORT", help=argparse.SUPPRESS)
    options = parser.parse_args()
    path, inputs = read_case(options.case)
    if options.be_baseline:
        return serve_tensorflow(path, options.be_baseline)
    [rows] = inputs.values()
    port = free_port()
    load = port, json.dumps({"instances": rows.tolist()}), options.seconds
    baseline = [sys.executable, __file__, options.case, f"--be-baseline={port}"]
    one_thread = ["env", "TF_NUM_INTRAOP_THREADS=1", "TF_NUM_INTEROP_THREADS=1"]
    theirs = 0
    for title, prefix in (("TensorFlow", []), ("TensorFlow, one thread", one_thread)):
        with listening([*prefix, *baseline], port) as server:
            rate, expected = measure(title, server, *load)
        theirs = max(theirs, rate)
    ratios = []
    for flags in ([], ["--enable_batching"]):
        with rest_server(path, port, *flags) as server:
            ours, answer = measure(" ".join(["tensorlet", *flags]), server, *load)
        np.testing.assert_allclose(answer, expected, rtol=1e-4, atol=1e-6)
        ratios.append(ours / theirs)
    print("{:.2f} times TensorFlow's rate, and {:.2f} with batching.".format(*ratios))
    verdict(ratios[0] >= TARGET)


if __name__ == "__main__":
    main()
