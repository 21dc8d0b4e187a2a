"""From the tools' files and the classic corpora all the way to an evaluation."""

import json
import tarfile

import numpy as np
import pytest

from evenpoint.analysis.audit import audit
from evenpoint.data.inputs import InputFile, Inputs, Reading
from evenpoint.data.sample import sample_inputs
from evenpoint.joining.loading import load


@pytest.fixture
def evaluate(tmp_path):
    def evaluate(files, corpus, predictions, **reading):
        for name, text in files.items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_text(text, encoding="utf-8")
        corpus, predictions = (InputFile(tmp_path / name, Reading(**reading)) for name in (corpus, predictions))
        return load(Inputs(corpus, (predictions,)))

    return evaluate


def named(evaluation, labels):
    return ["+".join(evaluation.classes[code] for code in labels.of(row)) for row in range(len(evaluation))]


def predicted(evaluation):
    return named(evaluation, evaluation.models[0].predicted)


SINGLE = "__label__a one\n__label__b two\n__label__b three\n"
SEVERAL = "__label__a __label__b one\n__label__b two\n__label__b three\n"


@pytest.mark.parametrize(
    ("corpus", "output", "expected"),
    [
        (SINGLE, "__label__a\n\n__label__b\n", ["a", "", "b"]),
        (SINGLE, "__label__a __label__b\n__label__b\n__label__b\n", ["a+b", "b", "b"]),
        (SINGLE, "__label__a 0.6\n\n__label__b 0.9\n", ["a", "", "b"]),
        (SEVERAL, "__label__b __label__a\n\n__label__a\n", ["a+b", "", "a"]),
        (SEVERAL, "__label__a 0.9 __label__b 0.6\n__label__b 0.4 __label__a 0.1\n\n", ["a+b", "", ""]),
    ],
)
def test_fasttext_predictions(evaluate, corpus, output, expected):
    assert predicted(evaluate({"c.txt": corpus, "p.txt": output}, "c.txt", "p.txt")) == expected


def test_a_pipelines_best_label_scores_both_of_two_classes(evaluate):
    answers = [{"label": f"LABEL_{index}", "score": score} for index, score in [(0, 0.75), (1, 0.875), (0, 0.625)]]
    evaluation = evaluate({"c.txt": SINGLE, "p.json": json.dumps(answers)}, "c.txt", "p.json", classes=("a", "b"))
    assert predicted(evaluation) == ["a", "b", "a"]
    assert evaluation.models[0].scores.column(1).values.tolist() == [0.25, 0.875, 0.375]


def test_wekas_cut_names_meet_the_arff_classes(evaluate):
    files = {
        "c.arff": "@relation r\n@attribute c {comp.sys.ibm,comp.sys.mac,rec.autos}\n@data\ncomp.sys.ibm\nrec.autos\n",
        "p.txt": " inst#     actual  predicted error distribution\n"
        "     1 1:comp.sys 2:comp.sys   +   0.2,*0.7,0.1\n     2 3:rec.auto 3:rec.auto       0.1,0.1,*0.8\n",
    }
    evaluation = evaluate(files, "c.arff", "p.txt")
    assert predicted(evaluation) == ["comp.sys.mac", "rec.autos"]
    assert evaluation.models[0].scores.column(evaluation.classes.index("rec.autos")).values.tolist() == [0.1, 0.8]


@pytest.mark.parametrize("prefix", ["Sample/", "", "D:\\data\\SogouC\\Sample\\"])
def test_folder_predictions_by_code_or_name(evaluate, prefix):
    files = {
        "SogouC/ClassList.txt": "C08\t财经\nC10\t体育\n",
        "SogouC/Sample/C08/1.txt": "x",
        "SogouC/Sample/C10/1.txt": "y",
        "p.csv": f"id,prediction\n{prefix}C10/1.txt,C08\n{prefix}C08/1.txt,体育\n",
    }
    evaluation = evaluate(files, "SogouC", "p.csv")
    assert named(evaluation, evaluation.gold) == ["财经", "体育"]
    assert predicted(evaluation) == ["体育", "财经"]


def test_the_sample_opens_cleanly():
    evaluation = load(sample_inputs())
    assert [model.scores.are_probabilities for model in evaluation.models] == [False, True, True]
    assert len(evaluation) == len(evaluation.corpus)
    assert not evaluation.findings + evaluation.corpus.findings


def test_fudan_reads_as_chinese_and_shows_its_leak(real_data, tmp_path):
    with tarfile.open(real_data / "fudan" / "train-test-2class-slice.tar.gz") as archive:
        archive.extractall(tmp_path, filter="data")
    corpus = load(Inputs(InputFile(tmp_path))).corpus
    assert "文献号" in corpus.texts.take(np.array([0]))[0]
    assert len(audit(corpus).leaked) == 40
