"""The consensus against the majority, and whether the scorecards keep their promises.

python tests/benchmarks/annotators.py [FOLDER...]

Without folders, on simulated teams. A folder holds `NAME.csv`, a row per annotation, and `NAME-truth.csv`.
"""

import sys
import time
from pathlib import Path

import numpy as np

from evenpoint.data.annotation_options import AnnotationOptions
from evenpoint.data.inputs import InputFile
from evenpoint.metrics.agreement import Votes
from evenpoint.metrics.annotator_errors import find_confusions, weak_annotators
from evenpoint.metrics.consensus import find_consensus
from evenpoint.review.annotation_files import read_annotations

REPEATS = 200
# Documents, annotators, votes a document, classes' shares, accuracy.
TEAMS = {
    "3 on 60 documents": (60, 3, 3, [1] * 3, 0.85),
    "3 on 500, 13 classes": (500, 3, 3, [1] * 13, 0.8),
    "3 on 1,000, a rare class": (1000, 3, 3, [19, 1], 0.93),
    "5 on 300, 2 classes": (300, 5, 5, [1, 1], 0.75),
    "6 in pairs on 900": (900, 6, 2, [3, 2, 1, 1], 0.85),
    "200 in fives on 1,000": (1000, 200, 5, [1] * 4, 0.75),
}


def simulate(random, documents, people, each, shares, accuracy, hardness=0.0):
    """`accuracy` may be by annotator. With `hardness`, documents differ in how often everyone gets them wrong."""
    classes = len(shares)
    truth = random.choice(classes, documents, p=np.divide(shares, sum(shares)))
    who = np.sort(random.random((documents, people)).argsort(axis=1)[:, :each], axis=1).ravel()
    rows = np.repeat(np.arange(documents), each)
    slip = (1 - np.broadcast_to(accuracy, people)[who]) * random.uniform(1 - hardness, 1 + hardness, documents)[rows]
    codes = (truth[rows] + (random.random(len(rows)) < slip) * random.integers(1, classes, len(rows))) % classes
    return Votes(documents, classes, rows, who, codes), truth


def right_by_majority(votes, truth):
    """A tie counts as often as a coin would get it right."""
    rows, codes, counts = votes.tally
    top = counts == votes.majority[1][rows]
    credit = (top & (codes == truth[rows])) / np.bincount(rows, top)[rows]
    return credit.sum() / np.count_nonzero((truth >= 0) & (votes.per_document > 0))


def simulated():
    print(f"{'':26}false alarms  weak found  coverage  ties right  ties left")
    for name, (documents, people, each, shares, accuracy) in TEAMS.items():
        random, unknown, figures = np.random.default_rng(0), np.full(documents, -1), []
        for _repeat in range(REPEATS):
            alike, _truth = simulate(random, documents, people, each, shares, accuracy, hardness=1)
            alarm = len(weak_annotators(alike, unknown)) or find_confusions(alike, unknown).beyond_chance.any()
            own = np.append(accuracy - 0.2, accuracy + random.uniform(-0.05, 0.05, people - 1))
            votes, truth = simulate(random, documents, people, each, shares, own)
            consensus, tied = find_consensus(votes, unknown), votes.majority[0] < 0
            covered = np.mean((consensus.intervals[:, 0] <= own) & (own <= consensus.intervals[:, 1]))
            ties = [tied.sum(), (consensus.codes == truth)[tied].sum(), (consensus.codes < 0).sum()]
            figures.append([bool(alarm), 0 in weak_annotators(votes, unknown), covered, *ties])
        alarms, found, coverage, tied, right, left = np.mean(figures, axis=0)
        ties = f"{right / (tied - left):12.1%}{left / tied:11.1%}" if tied else ""
        print(f"{name:26}{alarms:12.1%}{found:12.1%}{coverage:10.1%}{ties}")


def real(folder):
    print(f"{'':14}majority  consensus  mean confidence  CPU seconds")
    for key in sorted(folder.glob("*-truth.csv")):
        file = key.with_name(key.name.replace("-truth", ""))
        annotations = read_annotations([InputFile(file)], AnnotationOptions(InputFile(key)))
        votes, truth, start = annotations.votes, annotations.known.codes, time.process_time()
        consensus = find_consensus(votes, np.full(votes.documents, -1))
        seconds, known = time.process_time() - start, (truth >= 0) & (votes.per_document > 0)
        right, sure = (consensus.codes == truth)[known].mean(), consensus.confidence[known].mean()
        print(f"{file.stem:14}{right_by_majority(votes, truth):8.3f}{right:11.3f}{sure:17.3f}{seconds:13.2f}")


if __name__ == "__main__":
    for folder in sys.argv[1:]:
        real(Path(folder))
    if not sys.argv[1:]:
        simulated()
