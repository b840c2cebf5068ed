"""Times tensorlet beside its peers, and rewrites the table and the chart of docs/performance.md.

`make bench` installs the peers and runs this. It needs Linux and an otherwise idle machine.
"""

import argparse
import json
import os
import re
import subprocess
import sys
import tempfile
import time
from importlib.metadata import version
from pathlib import Path
from statistics import geometric_mean

HERE = Path(__file__).resolve().parent
DOCS = HERE.parents[1] / "docs"
NETWORKS = "resnet50 resnet50_batch8 mobilenet_v2 efficientnet_b0 encoder lstm mlp".split()
PEERS = {
    "tensorflow": "TensorFlow",
    "xla": "XLA",
    "onnxruntime": "ONNX Runtime",
    "openvino": "OpenVINO",
}
# Each column of figures: its title, and the engine and environment that give it.
RUNS = {
    "tensorlet": ("tensorlet", {}),
    **{title: (engine, {}) for engine, title in PEERS.items()},
    "AVX2": ("tensorlet", {"TENSORLET_CPU": "x86-64-v3"}),
}


def run_once(engine, folder, settings):
    command = [sys.executable, HERE / "engines.py", engine, folder, str(time.time())]
    done = subprocess.run(command, env=os.environ | settings, capture_output=True, text=True)
    return None if done.returncode else json.loads(done.stdout.splitlines()[-1])


def time_network(folder, rounds):
    """The engines take turns, and each keeps its best figures. Round one has an empty cache."""
    seen = {title: [] for title in RUNS}
    with tempfile.TemporaryDirectory() as cache:
        for _ in range(rounds):
            for title, (engine, settings) in RUNS.items():
                if result := run_once(engine, folder, settings | {"TENSORLET_CACHE": cache}):
                    seen[title].append(result)
    if len(seen["tensorlet"]) < rounds:
        sys.exit(f"tensorlet failed on {folder.name}")
    return {
        title: {key: (max if key == "peak" else min)(r[key] for r in each) for key in each[0]}
        | {"cold": each[0]["launch"]}
        for title, each in seen.items()
        if each
    }


def lead(figures):
    best = min(figures[peer]["latency"] for peer in PEERS.values() if peer in figures)
    return best / figures["tensorlet"]["latency"]


def row(name, figures):
    def cell(title, key, scale=1):
        return f"{figures[title][key] * scale:.3g}" if title in figures else "fails"

    ours = figures["tensorlet"]
    launches = [cell("tensorlet", "launch"), cell("tensorlet", "cold")]
    return [
        name,
        *(cell(title, "latency", 1e3) for title in RUNS),
        f"**{lead(figures):.2f}**",
        f"{ours['flops'] / ours['latency'] / ours['peak']:.0%}",
        " / ".join(launches + [cell(peer, "launch") for peer in ("ONNX Runtime", "TensorFlow")]),
        f"{ours['memory'] / 1e6:.0f}",
    ]


def report(results):
    titles = ["Model", *RUNS, "Lead", "Of FMA peak", "Launch, s", "Memory, MB"]
    rows = [titles, ["---", *["--:"] * (len(titles) - 1)], *map(row, results, results.values())]
    cpu = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    peak = max(figures["tensorlet"]["peak"] for figures in results.values()) / 1e9
    packages = ["tensorflow-cpu", "onnxruntime", "openvino", "llvmlite"]
    mean = geometric_mean(map(lead, results.values()))
    return (
        "\n".join(f"| {' | '.join(cells)} |" for cells in rows)
        + f"\n\nThe lead's geometric mean is **{mean:.2f}**. "
        + f"Measured on {len(os.sched_getaffinity(0))} cores of {cpu and cpu[1]} "
        + f"(FMA peak {peak:.0f} GFLOP/s),\nwith "
        + ", ".join(f"{package} {version(package)}" for package in packages)
        + "."
    )


def draw(results, path):
    import matplotlib.pyplot as plt

    plt.rcParams |= {"svg.fonttype": "none", "svg.hashsalt": "tensorlet"}
    figure, axes = plt.subplots(figsize=(9, 3.6), layout="constrained")
    colours = ["#0b6bcb", "#c9c9c9", "#a3a3a3", "#e9a23b", "#5aa469"]
    for place, (title, colour) in enumerate(zip(["tensorlet", *PEERS.values()], colours)):
        speeds = [
            each["tensorlet"]["latency"] / each[title]["latency"] if title in each else 0
            for each in results.values()
        ]
        positions = [number + (place - 2) * 0.17 for number in range(len(results))]
        axes.bar(positions, speeds, 0.16, label=title, color=colour)
    axes.set_xticks(range(len(results)), results)
    axes.set_ylabel("Speed, as a share of tensorlet's")
    axes.spines[["top", "right"]].set_visible(False)
    figure.legend(ncols=5, loc="outside upper center", frameon=False)
    figure.savefig(path, metadata={"Date": None, "Creator": None})


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="where the exported networks are kept")
    parser.add_argument("--rounds", type=int, default=3, choices=range(2, 10))
    arguments = parser.parse_args()
    if missing := [name for name in NETWORKS if not (arguments.folder / name / "y.npy").exists()]:
        subprocess.check_call([sys.executable, HERE / "networks.py", arguments.folder, *missing])
    results = {name: time_network(arguments.folder / name, arguments.rounds) for name in NETWORKS}
    print(text := report(results))
    page = DOCS / "performance.md"
    marked = r"(?s)(?<=<!-- make bench -->\n).*(?=\n<!-- end -->)"
    page.write_text(re.sub(marked, lambda _: text, page.read_text()))
    draw(results, DOCS / "performance.svg")


if __name__ == "__main__":
    main()
