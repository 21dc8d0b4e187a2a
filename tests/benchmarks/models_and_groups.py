"""How CPU time grows with the models and the groups, at 20,000 documents × 20 classes. Linux or macOS.

python tests/benchmarks/models_and_groups.py
"""

import resource
import subprocess
import sys

import numpy as np
import pandas as pd
import workloads

DOCUMENTS = 20_000
ROUNDS = 3


@workloads.kept(".csv")
def grouped(path, with_scores):
    table = pd.read_csv(workloads.dense(DOCUMENTS, 20, 0))
    table = table if with_scores else table[["id", "label", "prediction"]]
    random = np.random.default_rng(0)
    table.assign(few=random.integers(5, size=DOCUMENTS), many=random.integers(500, size=DOCUMENTS)).to_csv(
        path, index=False
    )


def cpu_seconds(words):
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    subprocess.run([sys.executable, "-m", "evenpoint_gui", "report", *words], stdout=subprocess.DEVNULL, check=True)
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - sum(before[:2])


def main():
    models = [workloads.dense(DOCUMENTS, 20, model) for model in range(30)]
    runs = {"30 models against 5": (models, models[:5])}
    for title, path in (("labels", grouped(False)), ("scores", grouped(True))):
        runs[f"500 groups against 5, with {title}"] = [path, "--by", "many"], [path, "--by", "few"]
    for title, commands in runs.items():
        for output, options in (("summary", []), ("JSON", ["--json"])):
            rounds = [[cpu_seconds([*words, *options]) for words in commands] for _ in range(ROUNDS)]
            many, few = np.median(rounds, axis=0)
            print(f"{title + ', ' + output:<46}{many:6.2f} s /{few:5.2f} s = {many / few:.1f}", flush=True)


if __name__ == "__main__":
    main()
