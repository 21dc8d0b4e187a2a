"""Evenpoint and its peers in turn, as whole processes, on the same files: `python tests/benchmarks/speed.py [PART…]`.

Needs the `benchmark` extra, Linux or macOS, and for the part `scaling` 2 GB of disk and 8 GB of memory.
"""

import argparse
import compileall
import json
import os
import platform
import statistics
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

import workloads

MILLION = 1_000_000
MIB = 2**20 if sys.platform == "darwin" else 2**10  # in the units of `ru_maxrss`
# A process starts with its parent's peak memory, so the parent has to be a small one.
TIMER = """
import resource, subprocess, sys, time
start = time.perf_counter()
subprocess.run(sys.argv[1:], check=True)
print(time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss, file=sys.stderr)
"""


@dataclass
class Run:
    seconds: float
    mebibytes: float
    answer: dict


def evenpoint(*words):
    return [sys.executable, "-m", "evenpoint_gui", "report", *words, "--json"]


def peer(name, path):
    return [options.peer_python, Path(__file__).with_name("peers.py"), name, path]


def run(command):
    finished = subprocess.run([sys.executable, "-c", TIMER, *command], capture_output=True, check=True)
    seconds, peak = map(float, finished.stderr.splitlines()[-1].split())
    return Run(seconds, peak / MIB, json.loads(finished.stdout))


def in_turn(commands):
    """Medians. Taking turns spreads a busy machine's noise over all of them."""
    rounds = [[run(command) for command in commands.values()] for _ in range(options.rounds)]
    medians = {
        name: Run(
            *(statistics.median(getattr(each, what) for each in runs) for what in ("seconds", "mebibytes")),
            runs[0].answer,
        )
        for name, runs in zip(commands, zip(*rounds, strict=True), strict=True)
    }
    first = next(iter(medians.values()))
    for (name, each), runs in zip(medians.items(), zip(*rounds, strict=True), strict=True):
        spread = f"({min(one.seconds for one in runs):.2f} to {max(one.seconds for one in runs):.2f} s)"
        ratios = f"time ×{each.seconds / first.seconds:5.2f}   memory ×{each.mebibytes / first.mebibytes:5.2f}"
        print(f"  {name:<52}{each.seconds:7.2f} s {each.mebibytes:7,.0f} MiB   {ratios}   {spread}", flush=True)
    return list(medians.values())


def largest_difference(theirs, ours):
    if isinstance(theirs, dict):
        return max(largest_difference(value, ours[key]) for key, value in theirs.items())
    return abs(theirs - ours)


def peers():
    """1,000,000 documents × 20 classes"""
    path = workloads.dense(MILLION, 20, 0)
    commands = {"Evenpoint": evenpoint(path), "pandas + scikit-learn": peer("scikit_learn", path)}
    ours, *others = in_turn(commands | {"polars + rapidstats": peer("rapidstats", path)})
    differences = [largest_difference(other.answer, ours.answer["models"][0]) for other in others]
    print("  largest differences from Evenpoint's figures:", ", ".join(f"{each:.1e}" for each in differences))
    assert max(differences) < 1e-9


def scaling():
    """Ten times the documents"""
    sizes = (MILLION, MILLION // 10, 10 * MILLION)
    in_turn({f"{size:,} × 20": evenpoint(workloads.dense(size, 20, 0)) for size in sizes})


def many_classes():
    """Memory follows the scores given; a dense matrix of 100,000 × 1,000 alone is 763 MiB"""
    commands = {"the sample, 300 × 6": evenpoint("--sample")}
    for documents, classes, labels in ((100_000, 1000, 1), (100_000, 1000, 2), (100_000, 10_000, 1)):
        corpus, scores = workloads.sparse_corpus(documents, classes, labels), workloads.top_five(documents, classes)
        commands[f"{documents:,} × {classes:,}, top 5, gold labels each: {labels}"] = evenpoint(
            "--corpus", corpus, scores
        )
    in_turn(commands | {"200,000 × 20,000, labels only": evenpoint(workloads.labels_only(200_000, 20_000))})


def statistics_cost():
    """Intervals and paired tests for three models that are too close to call, at 1,000,000 × 20"""
    paths = [workloads.dense(MILLION, 20, model) for model in range(3)]
    figures_alone = (
        "import sys, evenpoint; from evenpoint.report.writers.json_report import as_json, model_json; "
        "results = evenpoint.evaluate(*sys.argv[1:]).analysis.results; "
        "print(as_json([model_json(each) for each in results]))"
    )
    in_turn(
        {"the figures alone": [sys.executable, "-c", figures_alone, *paths], "the complete report": evenpoint(*paths)}
    )


def folders():
    """80,000 files in class folders, 220 MB of GBK"""
    path = workloads.class_folders(80_000)
    timed = (
        "import sys, time, pathlib; sys.path.append({here!r}); {setup}; start = time.perf_counter(); {work}; "
        "print(time.perf_counter() - start)"
    )
    here = str(Path(__file__).parent)
    reading = timed.format(here=here, setup="import peers", work="peers.read_bytes(sys.argv[1])")
    opening = timed.format(
        here=here,
        setup="from evenpoint.joining.loading import *; from evenpoint.data.inputs import *",
        work="load(Inputs(InputFile(pathlib.Path(sys.argv[1]))), ReadFiles())",
    )
    commands = {
        "reading the bytes": [sys.executable, "-c", reading, path],
        "opening": [sys.executable, "-c", opening, path],
    }
    in_turn(commands | {"the complete report, with the audit": evenpoint("--corpus", path)})
    inside = [[run(command).answer for command in commands.values()] for _ in range(options.rounds)]
    read, opened = map(statistics.median, zip(*inside, strict=True))
    print(f"  without starting Python: reading {read:.2f} s, opening {opened:.2f} s, ×{opened / read:.2f}")


PARTS = {part.__name__: part for part in (peers, scaling, many_classes, statistics_cost, folders)}

if __name__ == "__main__":
    for package in ("core", "gui"):  # as installing does, and has done for the peers
        compileall.compile_dir(Path(__file__).parents[2] / package, quiet=1)
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", help=", ".join(PARTS))
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--peer-python", default=sys.executable, help="an interpreter that has the peers")
    options = parser.parse_args()
    print(f"{platform.platform()}, {os.cpu_count()} cores, Python {platform.python_version()}")
    for name in options.parts or PARTS:
        print(PARTS[name].__doc__)
        PARTS[name]()
