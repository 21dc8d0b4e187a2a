import runpy
from pathlib import Path

import pandas as pd
import pytest

from evenpoint.data.sample import sample_inputs

INPUTS = sample_inputs()
CORPUS = pd.read_csv(INPUTS.corpus.path, encoding="utf-8")


def test_the_corpus_is_bilingual_unbalanced_and_without_copies():
    counts = CORPUS["label"].value_counts()
    assert len(counts) == 6
    assert counts.max() > 2 * counts.min()
    assert CORPUS["id"].is_unique
    assert CORPUS["text"].is_unique
    assert CORPUS["text"].map(str.isascii).groupby(CORPUS["label"]).mean().between(0.3, 0.7).all()


@pytest.mark.parametrize("path", [file.path for file in INPUTS.predictions], ids=lambda path: path.stem)
def test_the_predictions_are_what_the_script_makes(path):
    script = runpy.run_path(str(Path(__file__).parents[2] / "resources" / "make_sample.py"))
    made = script["predictions"](CORPUS, *script["CLASSIFIERS"][path.stem])
    pd.testing.assert_frame_equal(pd.read_csv(path, encoding="utf-8"), made, check_dtype=False, atol=1e-3)
