"""Times tensorlet on a GPU beside JAX and PyTorch. A wrong answer or a missed target fails it.

`make gpu-check` runs this. With `--device CPU` it tries out the script itself, and sets no target.
"""

import argparse
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
from networks import NETWORKS

HERE = Path(__file__).resolve().parent
ENGINES = {
    "tensorlet": "tensorlet",
    "jax": "JAX",
    "pytorch": "PyTorch",
    "pytorch_graph": "PyTorch, as a graph",
}
# By batch: the least that the faster peer's time may be, over tensorlet's.
TARGETS = {1: 1.0, 64: 0.9}


def run_once(engine, name, batch, device):
    """Each in a process of its own, which has the device to itself."""
    with tempfile.TemporaryDirectory() as folder:
        answer = Path(folder, "answer.npy")
        command = [sys.executable, HERE / "engines.py", engine, name, str(batch), device, answer]
        done = subprocess.run(command, stdout=subprocess.PIPE, text=True)
        if done.returncode:
            sys.exit(f"{ENGINES[engine]} failed on {name} at batch {batch}")
        return float(done.stdout.split()[-1]), np.load(answer)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--device", choices=["GPU", "CPU"], default="GPU")
    parser.add_argument("--batches", type=int, nargs="+", default=list(TARGETS))
    arguments, problems = parser.parse_args(), []
    print("| Network | Batch |", ", ms | ".join(ENGINES.values()) + ", ms | Lead |")
    print("|---" + "|--:" * (len(ENGINES) + 2) + "|")
    for name in NETWORKS:
        for batch in arguments.batches:
            seconds, answers = zip(*(run_once(e, name, batch, arguments.device) for e in ENGINES))
            lead, where = min(seconds[1:]) / seconds[0], f"{name} at batch {batch}"
            cells = [name, batch, *(f"{each * 1e3:.3g}" for each in seconds), f"{lead:.2f}"]
            print("|", " | ".join(map(str, cells)), "|", flush=True)
            for title, answer in zip(ENGINES.values(), answers):
                if not np.linalg.norm(answer - answers[0]) < 1e-4 * np.linalg.norm(answer):
                    problems.append(f"{where}: the answers of tensorlet and {title} differ")
            if arguments.device == "GPU" and lead < TARGETS.get(batch, 0):
                problems.append(f"{where}: the lead is under its target of {TARGETS[batch]}")
    sys.exit("\n".join(problems) or None)


if __name__ == "__main__":
    main()
