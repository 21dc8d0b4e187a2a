"""Whether a reading makes sense, and that the advice of each refusal leads to the right one."""

import json
import re

import openpyxl
import pytest

from evenpoint.analysis.analysis import Analysis
from evenpoint.data.inputs import Inputs
from evenpoint.data.settings import Settings
from evenpoint.joining.inspection import inspect
from evenpoint.joining.loading import ReadFiles, load, with_files
from evenpoint.joining.questions import replies_to
from evenpoint.report.sections.appendix import readings
from loaded import findings, gold, inputs_of, loaded, predicted, refusal, write

CLASSES = ("sport", "money", "school")
TRUTH = [CLASSES[at % 3] for at in range(60)]
GUESS = [CLASSES[(at + (at % 4 == 0)) % 3] for at in range(60)]
IDS, TEXTS = [f"d{at}" for at in range(60)], [f"note number {at}" for at in range(60)]


def table(**columns):
    rows = [columns, *zip(*columns.values(), strict=True)]
    return "".join(",".join(map(str, row)) + "\n" for row in rows)


CORPUS = table(id=IDS, text=TEXTS, label=TRUTH)


@pytest.mark.parametrize("name", ["response", "bert", "模型甲"])
@pytest.mark.parametrize("copy", ["label", "category", "prediction"])
def test_a_copy_of_the_gold_labels_is_not_the_prediction(tmp_path, copy, name):
    result = loaded(tmp_path, table(id=IDS, **{copy: TRUTH, name: GUESS}), corpus=CORPUS)
    assert (predicted(result), result.models[0].label_columns) == (GUESS, (name,))
    assert "predictions-equal-gold" not in findings(result)


def test_other_columns_of_classes_beside_the_gold_labels_are_asked_about(tmp_path):
    assert predicted(follow(inputs_of(tmp_path, table(label=TRUTH, bert=GUESS)), "bert")) == GUESS
    prose = [f"It is surely about {name}." for name in GUESS]
    assert refusal(tmp_path, table(text=TEXTS, label=TRUTH, bert=GUESS, gpt=prose)).question.choices == ("bert", "gpt")


def test_one_line_says_how_each_file_was_read(tmp_path):
    files = (table(id=IDS, pred_a=GUESS, pred_b=GUESS), table(pred=GUESS), table(pred=GUESS))
    assert readings(Analysis(load(inputs_of(tmp_path, *files, corpus=CORPUS)), Settings())) == [
        "p.csv · gold labels in “label” of gold.csv · predictions in “pred_a” and “pred_b” · joined on id · 60 of 60",
        "q.csv and r.csv · gold labels in “label” of gold.csv · predictions in “pred” · joined by row · 60 of 60",
    ]


def test_predictions_that_are_all_right_are_doubted_from_twenty_documents(tmp_path):
    def doubted(count):
        return "predictions-equal-gold" in findings(loaded(tmp_path, table(label=TRUTH[:count], pred=TRUTH[:count])))

    assert (doubted(19), doubted(20)) == (False, True)


def test_a_fold_is_not_taken_for_the_predictions_of_a_perfect_model(tmp_path):
    truth = [at % 2 for at in range(30)]
    result = loaded(tmp_path, table(y_true=truth, y_pred=truth, fold=[at // 15 for at in range(30)]))
    assert predicted(result) == gold(result)


def test_unused_classes_and_scores_are_named(tmp_path):
    content = table(label=TRUTH, prediction=GUESS, earlier=GUESS[::-1], source=["web"] * 60, copy=TRUTH)
    text = findings(loaded(tmp_path, content))["left-out"].text
    assert re.findall("“(.*?)”", text) == ["earlier"]
    assert "“prediction” and “earlier”" in findings(loaded(tmp_path, corpus=content))["left-out"].text
    assert "left-out" not in findings(loaded(tmp_path, content, ignored=("earlier",)))


def test_empty_predictions(tmp_path):
    result = loaded(tmp_path, table(label=TRUTH, prediction=["", "", *TRUTH[2:]]))
    assert list(findings(result)) == ["empty-predictions"]
    assert findings(result)["empty-predictions"].documents.find().tolist() == [0, 1]
    assert "“pred_b”" in refusal(tmp_path, table(label=TRUTH, pred_a=GUESS, pred_b=[""] * 60)).cause
    book = openpyxl.Workbook()
    for row in (("label", "prediction"), ("a", "=A2"), ("b", "=A3")):
        book.active.append(row)
    book.save(tmp_path / "p.xlsx")
    assert "formulas" in refusal(tmp_path, tmp_path / "p.xlsx").cause


@pytest.mark.parametrize("labels", [TEXTS, ["It was fine on the whole.", "I would not buy it again!"] * 30])
def test_texts_are_no_classes_even_when_named(tmp_path, labels):
    content = table(id=IDS, label=labels)
    assert "no classes" in refusal(tmp_path, corpus=content, gold="label").cause
    assert gold(loaded(tmp_path, corpus=content, exact_labels=True)) == labels
    assert gold(loaded(tmp_path, corpus=content, classes=tuple(dict.fromkeys(labels)))) == labels


def test_a_long_tail_of_classes_is_no_text(tmp_path):
    labels = TRUTH + [f"rare {at}" for at in range(20)]
    assert gold(loaded(tmp_path, corpus=table(id=range(80), label=labels))) == labels


def test_tables_are_no_documents(tmp_path):
    for name in ("news/part1.txt", "news/part2.txt", "forum/part1.txt"):
        write(
            tmp_path,
            f"c/{name}",
            "".join(f"{label}\t{name} {text}\n" for label, text in zip(TRUTH, TEXTS, strict=True)),
        )
    assert "“forum”" in refusal(tmp_path, corpus=tmp_path / "c").cause


def test_hundreds_of_labels_are_no_document(tmp_path):
    records = [{"id": key, "labels": [f"{key} {at}" for at in range(200)]} for key in ("aa", "bb")]
    assert "“aa”" in refusal(tmp_path, corpus=("c.json", json.dumps(records))).cause


def test_repeated_ids_are_only_reported_where_nothing_is_joined_on_them(tmp_path):
    corpus = table(id=["d1", *IDS[1:]], label=TRUTH)
    assert findings(loaded(tmp_path, table(pred=GUESS), corpus=corpus))["repeated-ids"].documents.find().tolist() == [
        0,
        1,
    ]
    assert "“d1” is repeated" in refusal(tmp_path, table(id=IDS, pred=GUESS), corpus=corpus).cause


def test_the_answer_beside_a_prediction_is_the_gold_label(tmp_path):
    result = loaded(tmp_path, table(question=TEXTS, answer=TRUTH, predicted=GUESS))
    assert (gold(result), predicted(result)) == (TRUTH, GUESS)
    assert "--gold" not in str(refusal(tmp_path, table(id=IDS, predicted=GUESS)))


def runs(*names, column="run", **columns):
    marks = {column: [name for name in names for _ in range(60)]} if column else {}
    return table(**{name: values * len(names) for name, values in columns.items()}, **marks)


@pytest.mark.parametrize(
    ("content", "corpus", "column"),
    [
        (runs(1, 2, 3, id=IDS, label=TRUTH, pred=GUESS), None, "run"),
        (runs(1, 2, 3, column="seed", text=TEXTS, label=TRUTH, pred=GUESS), None, "seed"),
        (runs(1, 2, 3, label=TRUTH, pred=GUESS), None, "run"),
        (runs(1, 2, 3, column=None, id=IDS, label=TRUTH, pred=GUESS), None, "run"),
        (runs(1, 2, 3, column=None, id=IDS, pred=GUESS), CORPUS, "run"),
        (runs(1, 2, 3, column=None, text=TEXTS, pred=GUESS), CORPUS, "run"),
        (runs(1, 2, 3, column="trial", pred=GUESS), CORPUS, "trial"),
    ],
    ids=range(7),
)
def test_rows_that_answer_the_same_document_share_it(tmp_path, content, corpus, column):
    result = loaded(tmp_path, content, corpus=corpus)
    assert (len(result.corpus), result.rows.tolist()) == (60, [row for row in range(60) for _ in range(3)])
    assert predicted(result) == [label for label in GUESS for _ in range(3)]
    assert (result.run_column, list(result.columns[column])) == (column, ["1", "2", "3"] * 60)


def test_files_beside_a_table_of_runs(tmp_path):
    own = runs(1, 2, id=IDS, label=TRUTH, pred=TRUTH)
    others = (runs(41, 42, id=IDS, pred=GUESS), table(id=IDS, pred=GUESS), table(pred=GUESS * 2))
    result = loaded(tmp_path, own, *others)
    assert {tuple(predicted(result, model)) for model in (1, 2, 3)} == {tuple(x for x in GUESS for _ in range(2))}


def test_repeats_that_are_no_runs(tmp_path):
    folds = table(id=[*range(30)] * 2, fold=[0] * 30 + [1] * 30, label=TRUTH[:30] + TRUTH[1:31], pred=GUESS)
    assert len(loaded(tmp_path, folds, by="fold").corpus) == 60
    each_label = table(id=IDS * 2, pred=["sport"] * 60 + ["money"] * 60)
    assert "Keep one row" in refusal(tmp_path, each_label, corpus=CORPUS).cause
    slip = runs(1, 2, id=IDS, label=TRUTH, pred=GUESS).replace("d0,sport", "d0,money", 1)
    assert "line 62" in refusal(tmp_path, slip).cause


JOINED = [
    f"{one}@{other}" if at % 2 else one
    for at, (one, other) in enumerate(zip(TRUTH, TRUTH[1:] + TRUTH[:1], strict=True))
]
SCORED = table(target=[1, 1, 0, 0] * 2, Label=[1, 0, 0, 0] * 2, Score=[0.9, 0.6, 0.7, 0.8] * 2)
ADVICE = {
    "row numbers": (
        table(index=range(60), prediction=GUESS),
        table(id=range(1, 61), label=TRUTH),
        "--join row",
        "Row by row",
    ),
    "other ids": (table(id=range(60), text=TEXTS[::-1], pred=GUESS[::-1]), CORPUS, "--join text", "On text"),
    "ids under any name": (table(key=IDS[::-1], pred=GUESS[::-1]), CORPUS, "--id key", "key"),
    "texts under any name": (table(zzz=TEXTS[::-1], pred=GUESS[::-1]), CORPUS, "--text zzz", "zzz"),
    "ids of no use": (table(id=[1] * 60, label=TRUTH, pred=GUESS), None, "--join row", "Row by row"),
    "two models": (table(id=IDS, label=TRUTH, bert=GUESS, svm=GUESS[::-1]), CORPUS, "--predicted", "bert"),
    "relabelled": (
        table(id=IDS[::-1], truth=GUESS[::-1], pred=GUESS[::-1]),
        CORPUS,
        "--ignore truth",
        "Do not use “truth”",
    ),
}


@pytest.mark.parametrize(("content", "corpus", "advice", "answer"), ADVICE.values(), ids=ADVICE)
def test_the_first_advice_leads_to_the_right_reading(tmp_path, content, corpus, advice, answer):
    inputs = inputs_of(tmp_path, content, corpus=corpus)
    found = inspect(inputs, ReadFiles())
    assert re.search("--.*", str(found.refusal).replace(str(tmp_path), ""))[0].startswith(advice)
    title, answered = next(iter(replies_to(inputs, found).items()))
    result = load(answered)
    assert (title, gold(result), predicted(result)) == (answer, TRUTH, GUESS)


def follow(inputs, title):
    return load(replies_to(inputs, inspect(inputs, ReadFiles()))[title])


def test_row_numbers_are_asked_about_even_where_rows_may_be_skipped(tmp_path):
    content, corpus, *_ = ADVICE["row numbers"]
    assert refusal(tmp_path, content, corpus=corpus, missing="skip").question.choices == ("row", "id")
    assert len(loaded(tmp_path, content, corpus=corpus, missing="skip", join="id")) == 59


def test_labels_joined_by_an_unusual_sign(tmp_path):
    inputs = inputs_of(tmp_path, corpus=table(id=IDS, label=JOINED))
    assert follow(inputs, "Part at “@”").corpus.classes == tuple(sorted(CLASSES))
    assert gold(follow(inputs, "Keep the labels as they are")) == JOINED


def test_a_label_beside_the_target_may_be_the_model_s(tmp_path):
    assert predicted(follow(inputs_of(tmp_path, SCORED), "target")) == list("1000" * 2)


@pytest.mark.parametrize("keys", [{"id": IDS * 2}, {"text": TEXTS * 2}, {}], ids=["id", "text", "row"])
def test_a_long_table_holds_a_model_for_each_value_of_its_column(tmp_path, keys):
    content = table(**keys, model=["svm"] * 60 + ["bert"] * 60, label=TRUTH * 2, pred=GUESS + GUESS[::-1])
    for corpus in (None, CORPUS):
        result = loaded(tmp_path, content, corpus=corpus)
        assert ([model.name for model in result.models], len(result.corpus)) == (["svm", "bert"], 60)
        assert (predicted(result, 0), predicted(result, 1)) == (GUESS, GUESS[::-1])


def test_a_column_of_the_models_that_wrote_the_documents_names_no_classifiers(tmp_path):
    assert len(loaded(tmp_path, table(id=IDS, model=["a", "b"] * 30, label=TRUTH, pred=GUESS)).models) == 1


def test_repeats_under_an_unknown_column_are_not_pooled_unasked(tmp_path):
    inputs = inputs_of(tmp_path, runs(1, 2, column="epoch", id=IDS, label=TRUTH, pred=GUESS))
    assert len(follow(inputs, "epoch").corpus) == 60


def test_an_answer_carries_to_files_of_the_same_shape(tmp_path):
    alike = table(id=IDS, label=TRUTH, bert=GUESS, svm=GUESS[::-1])
    inputs = inputs_of(tmp_path, alike, table(id=IDS, pred=TRUTH), alike, corpus=CORPUS)
    assert [model.label_columns for model in follow(inputs, "svm").models] == [("svm",), ("pred",), ("svm",)]


def test_a_dropped_file_of_answers_is_a_model_and_one_of_survey_responses_a_corpus(tmp_path):
    answers = write(tmp_path, "a.csv", table(label=TRUTH, response=[f"It is surely about {name}." for name in GUESS]))
    survey = write(
        tmp_path, "b.csv", table(label=TRUTH, response=[f"I have a good deal to say on {at}." for at in IDS])
    )
    result = load(with_files(Inputs(), [answers]))
    assert (predicted(result), result.corpus.texts) == (GUESS, None)
    result = load(with_files(Inputs(), [survey]))
    assert (result.models, len(result.corpus.texts)) == ((), 60)
