import numpy as np
import pandas as pd
import pytest

import evenpoint
from evenpoint.analysis.analysis import Analysis
from evenpoint.base.cache import Cache
from evenpoint.data.settings import Settings

SPLITS = ["train"] * 4 + ["dev"] * 2 + ["test"] * 2
CORPUS = pd.DataFrame({"id": list("stuvwxyz"), "label": list("abababab"), "split": SPLITS})


def predictions(rows):
    return CORPUS.iloc[list(rows)][["id"]].assign(prediction="a")


def judged(results):
    return results.analysis.evaluation.rows.tolist(), {each["code"] for each in results.json["findings"]}


@pytest.mark.parametrize(
    ("covered", "options", "rows", "left_out"),
    [
        (range(8), {}, [6, 7], True),
        (range(6), {}, [4, 5], True),
        (range(4), {}, [0, 1, 2, 3], False),
        (range(4, 8), {}, [4, 5, 6, 7], False),
        (range(8), {"split": "all"}, list(range(8)), False),
        (range(8), {"split": "training"}, [0, 1, 2, 3], False),
    ],
)
def test_a_model_is_not_judged_on_its_training_documents_unless_asked(covered, options, rows, left_out):
    found, codes = judged(evenpoint.evaluate(predictions(covered), corpus=CORPUS, **options))
    assert (found, "train-left-out" in codes) == (rows, left_out)


def test_a_model_that_covers_only_the_test_split_lacks_nothing():
    results = evenpoint.evaluate({"all": predictions(range(8)), "test": predictions([6, 7])}, corpus=CORPUS)
    assert judged(results)[0] == [6, 7]
    assert "missing-predictions" not in judged(results)[1]


@pytest.mark.parametrize("missing", ["skip", "wrong"])
def test_a_hidden_model_changes_nothing_for_the_others(missing):
    models = {"whole": predictions([6, 7]), "patchy": predictions([4, 5, 6])}
    loaded = evenpoint.evaluate(models, corpus=CORPUS, missing=missing).analysis.loaded
    both, alone = (Analysis(loaded, Settings(hidden_models=hidden)) for hidden in ((), ("patchy",)))
    assert len(both.evaluation) == {"skip": 1, "wrong": 4}[missing]
    join = alone.results[0].model.join
    assert (alone.evaluation.rows.tolist(), join.joined, join.wanted, alone.evaluation.findings) == ([6, 7], 2, 2, ())


def test_what_a_setting_leaves_untouched_is_not_computed_again():
    frame = CORPUS.assign(score_b=np.linspace(0.1, 0.9, 8))
    loaded, cache = evenpoint.evaluate(frame).analysis.loaded, Cache()
    first, other, narrowed = (
        Analysis(loaded, each, cache) for each in (Settings(), Settings(beta=2), Settings(split="dev"))
    )
    assert first.results[0].ranking is other.results[0].ranking is not narrowed.results[0].ranking
    assert narrowed.documents.tolist() == [split == "dev" for split in SPLITS]
