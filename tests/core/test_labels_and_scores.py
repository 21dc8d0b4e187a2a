"""Column roles, label spellings, several labels, and whose a score is."""

import pytest

from evenpoint.data.splits import split_of
from evenpoint.readers.formats.class_list import class_names_in
from loaded import GOLD, findings, gold, loaded, predicted, refusal, scores, texts, write


@pytest.mark.parametrize(
    "header",
    [
        "y_true,y_pred",
        "truth,estimate",
        "Category,Predicted Category",
        "真实标签,预测",
        "标注,模型预测",
        "Actual,Output",
        "ＬＡＢＥＬ,pred_bert",
        "true_label,label",
        "类别,预测结果",
        "goldLabel,predLabel",
    ],
)
def test_usual_names(tmp_path, header):
    result = loaded(tmp_path, f"{header}\na,b\nb,b\n")
    assert (gold(result), predicted(result), result.models[0].name) == (["a", "b"], ["b", "b"], "p")


def test_roles_by_hand_need_be_in_one_file_only(tmp_path):
    corpus = "key,words,verdict,label\nk1,one,a,x\nk2,two,b,x\n"
    options = {"corpus": corpus, "id": "key", "text": "words", "gold": "Verdict"}
    result = loaded(tmp_path, "key,mine\nk2,a\nk1,a\n", predicted=("mine",), **options)
    assert (gold(result), predicted(result), texts(result)) == (["a", "b"], ["a", "a"], ["one", "two"])
    assert list(result.corpus.columns) == ["label"]
    assert "“yours”" in str(refusal(tmp_path, "key,mine\nk2,a\nk1,a\n", predicted=("yours",), **options))


@pytest.mark.parametrize("header", ["label,label", "topic,sentiment", "label,reference", "first,second"])
def test_the_gold_column_is_not_guessed(tmp_path, header):
    assert refusal(tmp_path, corpus=f"id,{header}\n1,a,b\n2,b,c\n").question.option == "gold"


def test_a_column_that_could_be_predictions_is_asked_about(tmp_path):
    assert refusal(tmp_path, "label,bert\na,a\nb,a\n").question.option == "predicted"
    assert not loaded(tmp_path, GOLD).models
    assert (
        predicted(loaded(tmp_path, "id,bert\nd1,sport\nd2,sport\nd3,sport\nd4,sport\n", corpus=GOLD)) == ["sport"] * 4
    )


def test_spellings(tmp_path):
    result = loaded(
        tmp_path, "label,prediction\nsport,SPORT\nsport,\u3000sport\nSport ,+1\nＩＴ,1.00\nIT,01\nIT,'-x\n1,1.10\n"
    )
    assert result.corpus.classes == ("1", "IT", "sport")
    assert predicted(result) == ["sport", "sport", "1", "1", "01", "-x", "1.10"]
    assert "labels-merged" in findings(result)


def test_spellings_that_stay_apart(tmp_path):
    rows = "US,us,0.5,0.5\nus,us,0.1,0.9\n"
    assert set(gold(loaded(tmp_path, "label,prediction,p_US,p_us\n" + rows))) == {"US", "us"}
    assert set(gold(loaded(tmp_path, "label,prediction,x,z\n" + rows, classes=("us", "US")))) == {"US", "us"}
    assert set(gold(loaded(tmp_path, "label,prediction,x,z\n" + rows, exact_labels=True))) == {"US", "us"}


def test_natural_order(tmp_path):
    assert loaded(tmp_path, corpus="label\nC10\nc2\na b>x\na>y\na>x\n").classes == ("a>x", "a>y", "a b>x", "c2", "C10")
    assert loaded(tmp_path, corpus="label\n10\n-1\n2\n").classes == ("-1", "2", "10")


def test_class_lists(tmp_path):
    result = loaded(tmp_path, "label,prediction\n0,LABEL_1\n1,1.000000000000000000e+00\n", classes=("neg", "pos"))
    assert (gold(result), predicted(result)) == (["neg", "pos"], ["pos", "pos"])
    assert predicted(loaded(tmp_path, "label,prediction\n1,1\n2,2\n3,3\n", classes=("1", "2", "3"))) == ["1", "2", "3"]
    assert "label 2" in str(refusal(tmp_path, "label,prediction\n0,1\n2,2\n", classes=("a", "b")))
    write(tmp_path, "class.txt", "world\nsport\n")
    assert predicted(loaded(tmp_path, "label,prediction\n0,1\n1,1\n")) == ["sport", "sport"]
    assert predicted(loaded(tmp_path, "label,prediction\n1,1\n2,1\n")) == ["world", "world"]
    assert predicted(loaded(tmp_path, "label,prediction\n1,1\n3,3\n")) == ["1", "3"]


@pytest.mark.parametrize(
    "content",
    [
        "label,prediction\n1,0\n2,1\n",
        "label,prob_negative\n1,0.2\n0,0.7\n",
        "label,prediction\n0,-1\n1,1\n",
        "label,0,1\n1,0.2,0.8\n2,0.7,0.3\n",
        "label,p_ham,p_spam\n0,0.2,0.8\n1,0.7,0.3\n",
    ],
)
def test_labels_that_cannot_be_the_corpus_s(tmp_path, content):
    assert "--map" in str(refusal(tmp_path, content))
    assert len(loaded(tmp_path, content, exact_labels=True).classes) > 2


@pytest.mark.parametrize(
    "content",
    ["b\na\n", "b，a", "1\ta\n0\tb\n", '["b", "a"]', '{"a": 1, "b": 0}', '{"id2label": {"1": "a", "0": "b"}}'],
)
def test_a_file_of_class_names(tmp_path, content):
    name = "names.json" if content[0] in "[{" else "names.txt"
    assert class_names_in(write(tmp_path, name, content)) == ("b", "a")


def test_mapping(tmp_path):
    content = 'label,prediction\na,It is A.\nb,"a, b"\nb,dunno\nb,dunno\n'
    mapping = (("it is a.", "A"), ("a, b", "b"), ("dunno", ""))
    assert predicted(loaded(tmp_path, content, mapping=mapping)) == ["a", "b", "", ""]
    assert refusal(tmp_path, "label,prediction\na,x\nb,z\nb,z\n").question.choices == ("z", "x")
    both = loaded(tmp_path, "label,p_x,p_z,p_b\na,0.1,0.5,0.4\nb,0.3,0.1,0.6\n", mapping=(("x", "a"), ("z", "a")))
    assert scores(both) == {"a": [0.5, 0.3], "b": [0.4, 0.6]}


@pytest.mark.parametrize(
    "cell",
    ["a|b", "b; a", "a,b", "a，b", "a、b", "#a#b", '["a", "b"]', "['a', 'b']", "['a' 'b']", "('a', 'b')", "A|b|a|"],
)
def test_several_labels_in_a_cell(tmp_path, cell):
    result = loaded(tmp_path, corpus=f"id\tlabel\n1\t{cell}\n2\ta\n3\tb\n4\t\n5\ta\n")
    assert result.multi_label and gold(result) == ["a|b", "a", "b", "", "a"]


def test_a_separator_splits_all_cells_or_none(tmp_path):
    assert gold(loaded(tmp_path, corpus="id,label\n1,a|b\n2,a\n3,b\n4,c|d\n"))[-1] == "c|d"
    assert loaded(tmp_path, corpus="id,label\n1,a|b\n2,a\n3,b\n4,c|d\n").classes == tuple("abcd")
    for labels in (["C#", "C"], ["food, drink", "food"], ["[other]", "(1)"]):
        result = loaded(tmp_path, corpus="id\tlabel\n1\t{}\n2\t{}\n".format(*labels))
        assert not result.multi_label and gold(result) == labels
    assert loaded(tmp_path, corpus="id,label\n1,a/b\n2,c\n", label_separator="/").classes == tuple("abc")
    assert loaded(tmp_path, "label,p_a,p_b\na|b,0.9,0.6\n,0.2,0.5\n").classes == ("a", "b")


def test_several_predicted_labels_make_the_task_multi_label(tmp_path):
    result = loaded(tmp_path, "label,prediction\na,a|b\nb,b\n")
    assert result.multi_label and result.positive is None and "several-predicted" in findings(result)


def test_a_column_or_a_place_per_class(tmp_path):
    corpus = "id,urgent,billing\na,1,TRUE\nb,0,\nc,0.0,1\n"
    result = loaded(tmp_path, "id,urgent,billing\na,1,0\nb,0,0\nc,1,1\n", corpus=corpus)
    assert (gold(result), predicted(result)) == (["billing|urgent", "", "billing"], ["urgent", "", "billing|urgent"])
    assert result.models[0].scores is None
    result = loaded(tmp_path, "id,a,b,pred_a,pred_b,prob_a,prob_b\nx,1,1,1,0,0.4,0.1\ny,0,1,0,1,0.2,0.7\n")
    assert (predicted(result), scores(result)) == (["a", "b"], {"a": [0.4, 0.2], "b": [0.1, 0.7]})
    hot = '{"labels": [1, 0, 1]}\n{"labels": [0, 1, 0]}\n'
    assert gold(loaded(tmp_path, corpus=("c.jsonl", hot), classes=("a", "b", "c"))) == ["a|c", "b"]


@pytest.mark.parametrize(
    "form",
    [
        "{}",
        "score_{}",
        "prob.{}",
        "P({})",
        ".pred_{}",
        "{}_prob",
        "{} Probability",
        "{}概率",
        "pred_proba_{}",
        "class_{}",
        "bert_score_{}",
    ],
)
@pytest.mark.parametrize("names", [("sport", "Sci_tech", "p.c"), ("topic", "text", "True"), ("0", "1", "2")])
def test_score_columns_are_found_by_name(tmp_path, form, names):
    a, b, c = names
    header = ",".join(form.format(name) for name in (c, a, b))
    result = loaded(tmp_path, f"label,{header}\n{a},0.1,0.7,0.2\n{b},0.5,0.2,0.3\n")
    assert scores(result) == {a: [0.7, 0.2], b: [0.2, 0.3], c: [0.1, 0.5]}
    assert predicted(result) == [a, c]


def test_other_numbers_are_no_scores(tmp_path):
    result = loaded(tmp_path, "label,a,b,seconds,fold\na,0.7,0.3,1.5,1\nb,0.4,0.6,2.5,2\n")
    assert (predicted(result), list(result.corpus.columns["fold"])) == (["a", "b"], ["1", "2"])
    assert set(scores(loaded(tmp_path, "label,score_a,score_b,score_max\na,2.5,-1,2.5\nb,0,1.5,1.5\n"))) == {"a", "b"}
    assert "“c”" in str(refusal(tmp_path, "label,a,b,c\na,2.5,-1,3.5\nb,0.5,1.5,-2\n"))


def test_several_models_with_their_own_scores(tmp_path):
    result = loaded(tmp_path, "label,pred_bert,score_bert,svm_pred,svm_score\n1,1,0.9,0,-0.5\n0,0,0.2,1,1.5\n")
    assert [model.name for model in result.models] == ["bert", "svm"]
    assert (scores(result, 0)["1"], scores(result, 1)["0"]) == ([0.9, 0.2], [0.5, -1.5])
    result = loaded(tmp_path, "label,x_prob_a,x_prob_b,z_prob_a,z_prob_b\na,0.9,0.1,0.2,0.8\nb,0.3,0.7,0.6,0.4\n")
    assert (predicted(result, 0), predicted(result, 1)) == (["a", "b"], ["b", "a"])
    result = loaded(tmp_path, "label,early,late\n1,3,0.5\n0,2,0.1\n", score=("late", "early"))
    assert [(model.name, model.predicted is None) for model in result.models] == [("late", False), ("early", True)]


@pytest.mark.parametrize(
    ("content", "positive"),
    [
        ("label,score_no\nyes,0.1\nno,0.9\n", "no"),
        ("label,prediction\nNeg,Neg\nPos,Neg\nPos,Pos\n", "Pos"),
        ("label,prediction\n是,是\n是,否\n否,否\n", "是"),
        ("label,prediction\ncat,cat\ndog,dog\ndog,cat\n", "cat"),
        ("label,prediction\ncat,cat\ndog,dog\n", "dog"),
        ("label,prediction,score\ncat,cat,0.8\ndog,dog,0.1\n", "cat"),
        ("label,prediction\n0,0\n0,1\n", "1"),
        ("label,score\n0,0.2\n0,0.7\n", "1"),
        ("label,prediction\na,a\nb,b\nc,c\n", None),
    ],
)
def test_the_positive_class(tmp_path, content, positive):
    result = loaded(tmp_path, content)
    assert (None if result.positive is None else result.classes[result.positive]) == positive


def test_a_lone_score(tmp_path):
    confidence = loaded(tmp_path, "label,prediction,score\ncat,cat,0.9\ndog,dog,0.6\n")
    assert scores(confidence) == {"cat": [0.9, 0.4], "dog": [0.1, 0.6]}
    margin = loaded(tmp_path, "label,prediction\n1,1.5\n0,-0.25\n0,0\n")
    assert (predicted(margin), margin.models[0].thresholds, scores(margin)["0"]) == (
        ["1", "0", "1"],
        {1: 0},
        [-1.5, 0.25, 0],
    )
    top = loaded(tmp_path, "label,prediction,confidence\na,a,0.4\nb,c,0.9\nc,c,0.3\n")
    assert scores(top) == {"a": [0.4, None, None], "c": [None, 0.9, 0.3]}
    for unclear in ("label,score\ncat,0.9\ndog,0.2\n", "label,prediction,score\n1,1,0.2\n0,0,0.4\n1,1,0.9\n"):
        assert refusal(tmp_path, unclear).question.option == "positive"
    assert predicted(loaded(tmp_path, "label,score\ncat,0.9\ndog,0.2\n", positive="Dog")) == ["dog", "cat"]
    assert "“cow”" in str(refusal(tmp_path, "label,score\ncat,0.9\ndog,0.2\n", positive="cow"))


def test_labels_from_scores_in_a_multi_label_task(tmp_path):
    result = loaded(tmp_path, "label,p_a,p_b\na|b,0.5,0.7\na,0.49,\n")
    assert (predicted(result), result.models[0].thresholds) == (["a|b", ""], {0: 0.5, 1: 0.5})
    assert loaded(tmp_path, "label,p_a,p_b\na|b,5.5,7\na,4.5,1\n").models[0].predicted is None


def test_names_of_splits():
    named = {
        "training": "train",
        "20news-bydate-test": "test",
        "test_corpus": "test",
        "Validation": "dev",
        "训练集": "train",
    }
    assert {name: split_of(name) for name in named} == named
    assert [split_of(name) for name in ("contest", "train_test", "answer", "value", "软件开发工具")] == [None] * 5
    assert split_of("answer", ["train"]) == "test"


def test_a_header_may_write_the_gaps_in_a_class_otherwise(tmp_path):
    result = loaded(tmp_path, "label,p_sci_space,p_very.good,p_x\nsci.space,.8,.1,.1\nvery good,.2,.7,.1\nx,.3,.3,.4\n")
    assert predicted(result) == gold(result) == ["sci.space", "very good", "x"]


def test_a_header_that_names_both_spellings_keeps_them_apart(tmp_path):
    result = loaded(tmp_path, "label,p_a.b,p_a_b,p_x\na.b,.2,.7,.1\nx,.3,.3,.4\n")
    assert (scores(result)["a.b"], predicted(result)) == ([0.2, 0.3], ["a_b", "x"])


def test_a_class_may_be_called_id(tmp_path):
    result = loaded(tmp_path, "label,en,id,fr\nen,0.8,0.1,0.1\nid,0.1,0.8,0.1\nfr,0.2,0.1,0.7\n")
    assert predicted(result) == ["en", "id", "fr"]
    assert loaded(tmp_path, corpus="id,label\n1.1,a\n1.2,b\n").corpus.ids.tolist() == ["1.1", "1.2"]


def test_a_nul_after_a_label_is_not_part_of_it(tmp_path):
    lines = '{"label": "a\\u0000", "pred": "a"}\n{"label": "b", "pred": "b\\u0000"}\n'
    result = loaded(tmp_path, ("p.jsonl", lines))
    assert predicted(result) == gold(result) == ["a", "b"]


def test_chinese_names_may_put_the_role_last(tmp_path):
    result = loaded(tmp_path, "标签（预测）,标签（真实）\n甲,甲\n甲,乙\n")
    assert (gold(result), predicted(result)) == (["甲", "乙"], ["甲", "甲"])


@pytest.mark.parametrize("form", ["score_{}", "prob{}", "p-{}", ".pred_{}", "bert_{}", "{}_score", "P({})"])
@pytest.mark.parametrize("classes", [("-1", "0", "1"), ("A-", "A", "_A")])
def test_a_sign_that_belongs_to_a_class_is_no_gap(tmp_path, form, classes):
    if form == "prob{}" and "A" in classes:
        form = "prob: {}"
    rows = [f"{name},{','.join('0.8' if name == other else '0.1' for other in classes)}" for name in classes]
    result = loaded(tmp_path, "\n".join(["label," + ",".join(map(form.format, classes)), *rows]))
    assert predicted(result) == gold(result) == list(classes)


def test_a_class_list_of_numbers_is_applied_once(tmp_path):
    corpus = "label\n0\n1\n2\n"
    matrix = "0.1,0.8,0.1\n0.1,0.1,0.8\n0.8,0.1,0.1\n"
    assert predicted(loaded(tmp_path, matrix, corpus=corpus, classes=("2", "0", "1"))) == ["0", "1", "2"]
    result = loaded(tmp_path, "label,prediction\n-1,-1\n0,0\n1,1\n", classes=("-1", "0", "1"))
    assert predicted(result) == ["-1", "0", "1"]


@pytest.mark.parametrize(("form", "base"), [("score_{}", 100), ("bert_{}", 0)])
def test_the_scores_of_a_class_called_id_are_no_ids(tmp_path, form, base):
    rows = [f"{'id' if n > 5 else 'en'},{base + 1 - n / 11.5:.3f},{base + n / 11.5:.3f}" for n in range(12)]
    result = loaded(tmp_path, "\n".join([f"label,{form.format('en')},{form.format('id')}", *rows]))
    assert (result.corpus.ids, predicted(result)) == (None, gold(result))
