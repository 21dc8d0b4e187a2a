"""What Evenpoint is measured against: `python peers.py NAME FILE` prints the figures as JSON.

Each computes the confusion matrix, the class report, and AUC and average precision per class and micro, on
integer-coded labels.
"""

import json
import os
import sys


def scikit_learn(path):
    import numpy as np
    import pandas as pd
    from sklearn import metrics

    frame = pd.read_csv(path)
    columns = [name for name in frame.columns if name.startswith("score_")]
    classes = [name.removeprefix("score_") for name in columns]
    gold, predicted = (pd.Categorical(frame[name], classes).codes for name in ("label", "prediction"))
    scores, is_gold = frame[columns].to_numpy(), gold[:, None] == np.arange(len(classes))
    matrix = metrics.confusion_matrix(gold, predicted)
    report = metrics.classification_report(gold, predicted, output_dict=True)
    figures = {"roc_auc": metrics.roc_auc_score, "average_precision": metrics.average_precision_score}
    return {
        "accuracy": matrix.trace() / matrix.sum(),
        "micro": {name: figure(is_gold.ravel(), scores.ravel()) for name, figure in figures.items()},
        "classes": {
            label: {
                "f1": report[str(code)]["f1-score"],
                **{name: figure(is_gold[:, code], scores[:, code]) for name, figure in figures.items()},
            }
            for code, label in enumerate(classes)
        },
    }


def rapidstats(path):
    import polars as pl
    from rapidstats import metrics

    frame = pl.read_csv(path)
    classes = [name.removeprefix("score_") for name in frame.columns if name.startswith("score_")]
    gold, predicted = (frame[name].cast(pl.Enum(classes)).to_physical() for name in ("label", "prediction"))
    matrix = pl.DataFrame([gold, predicted]).group_by("label", "prediction").len()
    is_gold, scores = [gold == code for code in range(len(classes))], [frame[f"score_{name}"] for name in classes]
    figures = {"roc_auc": metrics.roc_auc, "average_precision": metrics.average_precision}
    return {
        "accuracy": matrix.filter(pl.col("label") == pl.col("prediction"))["len"].sum() / len(frame),
        "micro": {name: figure(pl.concat(is_gold), pl.concat(scores)) for name, figure in figures.items()},
        "classes": {
            label: {
                "f1": metrics.confusion_matrix(is_gold[code], predicted == code).fbeta,
                **{name: figure(is_gold[code], scores[code]) for name, figure in figures.items()},
            }
            for code, label in enumerate(classes)
        },
    }


def read_bytes(path):
    """The least that opening a folder corpus can cost."""
    total = 0
    for folder, _, names in os.walk(path):
        for name in names:
            with open(os.path.join(folder, name), "rb") as file:  # noqa: PTH118, PTH123  (pathlib would slow the yardstick)
                total += len(file.read())
    return {"bytes": total}


if __name__ == "__main__":
    print(json.dumps(globals()[sys.argv[1]](sys.argv[2])))
