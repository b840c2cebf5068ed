"""The time of a repeated `tensorlet run --daemon`, against the inference itself.

    python benchmarks/serving_daemon.py CASE

It uses a daemon of its own, and exits 1 if the command takes over 100 ms more than the inference.
"""

import compileall
import os
import subprocess
import sys
import tempfile

from serving_common import TENSORLET, alternating_medians, read_case, verdict

import tensorlet

TARGET_MS = 100


def main(case):
    compileall.compile_dir(tensorlet.__path__[0], quiet=1)  # as an installer does
    path, inputs = read_case(case)
    signature = tensorlet.saved_model.load(path).signatures["serving_default"]
    run = [*TENSORLET, "run", path, "--input", "x=" + os.path.join(case, "x.npy")]
    calls = [
        lambda: signature(**inputs),
        lambda: subprocess.check_output([*run, "--daemon"]),
        lambda: subprocess.check_output([*run, "--no-daemon"]),
    ]
    with tempfile.TemporaryDirectory(dir="/tmp") as os.environ["XDG_RUNTIME_DIR"]:
        try:
            inference, warm, plain = alternating_medians(calls, rounds=4, calls=5)
        finally:
            subprocess.check_output([*TENSORLET, "daemon", "stop"])
    print(f"Inference {inference:.1f} ms; run --daemon {warm:.1f} ms, {warm - inference:.1f} more.")
    print(f"Without the daemon, and with a warm cache: {plain:.1f} ms.")
    verdict(warm - inference <= TARGET_MS)


if __name__ == "__main__":
    main(*sys.argv[1:])
