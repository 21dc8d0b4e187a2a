"""Wrong labels from a corpus with no predictions: `python tests/benchmarks/corpus_alone.py DATA [PART…]`.

DATA is described in docs/texts.md. The part `speed` needs the `benchmark` extra, and Linux or macOS.
"""

import argparse
import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd

from evenpoint.data.inputs import InputFile, Inputs
from evenpoint.joining.loading import load
from evenpoint.project.training import Trained, add_built_in
from evenpoint.review.estimate import revise_chances, worth_checking
from evenpoint.review.suspects import LabelQuality, suspects

SETS = ("banking-uniform", "banking-confusable", "csl-uniform", "csl-confusable", "noisyag", "polarity")
MIB = 2**20 if sys.platform == "darwin" else 2**10  # in the units of `ru_maxrss`
# A process starts with its parent's peak memory, so the parent has to be a small one.
METER = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True)
used = resource.getrusage(resource.RUSAGE_CHILDREN)
print(used.ru_utime + used.ru_stime, used.ru_maxrss, file=sys.stderr)
"""


def clean_corpus(name):
    if name.startswith("csl"):
        return pd.read_csv(options.data / "csl/train.txt", sep="\t", names=["label", "text"], quoting=3)
    return pd.read_csv(options.data / "banking77/train.csv").rename(columns={"category": "label"})


def noisy_corpora(name):
    """Each with the columns text, label and truth."""
    if "-" not in name:
        yield pd.read_csv(options.data / f"noisy/{name}.csv", dtype=str, keep_default_na=False)
        return
    for seed in range(3):
        corpus, moved = clean_corpus(name), pd.read_csv(options.data / f"noisy/planted/{name}-{seed}.csv")
        corpus["truth"] = corpus["label"]
        corpus.loc[moved["row"], "label"] = moved["label"].to_numpy()
        yield corpus


def write(corpus):
    corpus[["text", "label"]].to_csv(path := Path(scratch, "corpus.csv"), index_label="id")
    return path


def review(corpus):
    """Checks the queue as a faultless reviewer would, twenty at a time, until it says to stop."""
    evaluation, wrong = load(Inputs(InputFile(write(corpus)))), (corpus["label"] != corpus["truth"]).to_numpy()
    trained = Trained.on(evaluation.corpus, (), asked=True, as_baseline=False)
    queue = suspects(LabelQuality(add_built_in(evaluation, trained, trained.cross_validated)))
    found, places, checked = wrong[queue.rows], np.arange(len(queue)), 0
    while worth_checking(queue.chances, places < checked, found):
        checked += 20
    estimates = [revise_chances(queue.chances, places < done, found).sum() for done in (0, 200, checked)]
    return found[: wrong.sum()].sum() / wrong.sum(), wrong.sum(), *estimates, checked, found[:checked].sum()


def quality():
    columns = ["share found", "wrong", "estimate", "after 200", "at the stop", "checked by then", "found by then"]
    rows = {name: np.mean([review(corpus) for corpus in noisy_corpora(name)], axis=0) for name in SETS}
    table = pd.DataFrame.from_dict(rows, orient="index", columns=columns)
    print(table.round(dict.fromkeys(columns, 0) | {"share found": 3}).to_string())
    print(f"mean share found: {table['share found'].mean():.3f}")


def measure(*command):
    """Seconds on the clock and of the processors, and peak MiB."""
    start = time.perf_counter()
    done = subprocess.run([sys.executable, "-c", METER, *map(str, command)], capture_output=True, check=True)
    assert json.loads(done.stdout)["suspects"]
    busy, peak = map(float, done.stderr.splitlines()[-1].split())
    return time.perf_counter() - start, busy, peak / MIB


def ours(path):
    return measure(sys.executable, "-m", "evenpoint_gui", "suspects", "--corpus", path, "--top", 500, "--json")


def speed():
    peer, rows = (options.peer_python, Path(__file__).with_name("cleanlab_peer.py")), {}
    for name in SETS:
        path = write(next(noisy_corpora(name)))
        rows[name] = (*ours(path)[:2], *measure(*peer, path, 500)[:2])
    table = pd.DataFrame.from_dict(rows, orient="index", columns=["ours", "ours, CPU", "cleanlab", "cleanlab, CPU"])
    print(pd.concat([table, table.sum().to_frame("in all").T]).round(1).to_string())


def spliced_questions(documents):
    """Halves of two BANKING77 questions of one class, with one word replaced."""
    source, random = clean_corpus("banking"), np.random.default_rng(0)
    words, members = source["text"].str.split().tolist(), source.groupby("label").indices
    vocabulary, labels, texts = (
        [word for text in words for word in text],
        source["label"].sample(documents, replace=True, random_state=0),
        [],
    )
    for row, label in labels.items():
        first, second = words[row], words[members[label][random.integers(len(members[label]))]]
        text = first[: len(first) // 2 + 1] + second[len(second) // 2 :]
        text[random.integers(len(text))] = vocabulary[random.integers(len(vocabulary))]
        texts.append(" ".join(text))
    return pd.DataFrame({"text": texts, "label": labels.to_numpy()})


def scaling():
    for documents in (50_000, 200_000):
        seconds, busy, peak = ours(write(spliced_questions(documents)))
        print(f"{documents:,} documents in 77 classes: {seconds:.1f} s, {busy:.1f} s of CPU, {peak:,.0f} MiB")


if __name__ == "__main__":
    parts = {part.__name__: part for part in (quality, speed, scaling)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("parts", nargs="*", default=list(parts), help=", ".join(parts))
    parser.add_argument("--peer-python", default=sys.executable, help="an interpreter that has cleanlab")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        for name in options.parts:
            parts[name]()
