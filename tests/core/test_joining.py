import os

import pytest
from hypothesis import given
from hypothesis import strategies as st

from evenpoint.base.progress import Cancelled, watched_by
from evenpoint.data.evaluation import Join
from evenpoint.data.inputs import InputFile, Inputs
from evenpoint.joining.loading import ReadFiles, load, with_files
from loaded import GOLD, findings, gold, inputs_of, loaded, predicted, refusal, scores, write

ANSWERS = ["finance", "finance", "sport", "finance"]
SPLIT = "id,text,label,split\n1,one,a,training\n2,two,b,training\n3,three,a,training\n1,one,b,Test\n2,four,a,Test\n"


@pytest.mark.parametrize(
    ("content", "on"),
    [
        ("id,prediction\nd4,finance\n d3 ,sport\nd2,finance\nd1,finance\n", "id"),
        ("id,label\nd4,finance\nd3,sport\nd2,finance\nd1,finance\n", "id"),
        ("d4\tfinance\nd3\tsport\nd2\tfinance\nd1\tfinance\n", "id"),
        ("text,prediction\nbonds  rise,finance\ncup final ,sport\nrates fall,finance\nlate goal,finance\n", "text"),
        ("finance\tbonds rise\nsport\tcup final\nfinance\trates fall\nfinance\tlate goal\n", "text"),
        ("finance\nfinance\nsport\nfinance\n\n\n", "row"),
        ("finance\n\nfinance\n\nsport\n\nfinance\n", "row"),
        (",prediction\n3,finance\n2,finance\n1,sport\n0,finance\n", "row"),
        (",0\n0,finance\n1,finance\n2,sport\n3,finance\n", "row"),
        ("key,prediction\nd1,finance\nd2,finance\nd3,sport\nd4,finance\n", "row"),
        ("d3,sport\nd4,finance\nd2,finance\nd1,finance\n", "id"),
        ("index\tprediction\n0\tfinance\n1\tfinance\n2\tsport\n3\tfinance\n", "row"),
    ],
)
def test_ways_to_join(tmp_path, content, on):
    result = loaded(tmp_path, content, corpus=GOLD)
    assert (predicted(result), result.models[0].join) == (ANSWERS, Join(on, 4, 4))


@pytest.mark.parametrize(
    ("corpus", "keys", "role"),
    [
        (GOLD, ["d1", "d2", "d4", "d3"], "id"),
        (GOLD, ["late goal", "rates fall", "bonds rise", "cup final"], "text"),
        ("key,label\n1,sport\n2,finance\n3,sport\n4,finance\n", ["1", "2", "4", "3"], "id"),
    ],
)
def test_a_column_of_any_name_shows_that_the_rows_are_in_another_order(tmp_path, corpus, keys, role):
    answers = ["finance", "finance", "finance", "sport"]
    content = "key,prediction\n" + "".join(f"{key},{label}\n" for key, label in zip(keys, answers, strict=True))
    assert f"line 4: “{keys[2]}” in the column “key”" in refusal(tmp_path, content, corpus=corpus).cause
    assert predicted(loaded(tmp_path, content, corpus=corpus, **{role: "key"})) == ANSWERS
    assert predicted(loaded(tmp_path, content, corpus=corpus, join="row")) == answers


def test_texts_show_that_ids_were_numbered_afresh(tmp_path):
    content = (
        "id,text,prediction\nd1,late goal,finance\nd2,cup final,sport\nd3,bonds rise,finance\nd4,rates fall,finance\n"
    )
    assert "line 3: “cup final” in the column “text”" in refusal(tmp_path, content, corpus=GOLD).cause
    assert predicted(loaded(tmp_path, content, corpus=GOLD, join="text")) == ANSWERS
    assert loaded(tmp_path, content, corpus=GOLD, join="id").models[0].join.on == "id"


def test_texts_that_were_edited_do_not_stop_a_join_on_id(tmp_path):
    content = "id,text,prediction\nd1,LATE,finance\nd2,,finance\nd3,cup  final,sport\nd4,bond ris,finance\n"
    assert predicted(loaded(tmp_path, content, corpus=GOLD)) == ANSWERS


def test_numbers_that_happen_to_be_ids_do_not_stop_a_join_by_row(tmp_path):
    result = loaded(tmp_path, "words,prediction\n3,a\n1,b\n2,b\n", corpus="id,label\n1,a\n2,b\n3,a\n")
    assert predicted(result) == ["a", "b", "b"]


@given(st.permutations(range(8)), st.sets(st.integers(0, 7), max_size=6), st.sampled_from(["wrong", "skip"]))
def test_every_answer_reaches_its_document(tmp_path_factory, order, absent, missing):
    corpus = "id,label\n" + "".join(f"{at},{'abc'[at % 3]}\n" for at in range(8))
    content = "id,prediction,score_a,note\n" + "".join(
        f"{at}.0,{'ab'[at % 2]},{at}.5,n{at}\n" for at in order if at not in absent
    )
    result = loaded(tmp_path_factory.mktemp("join"), content, corpus=corpus, missing=missing)
    kept = [at for at in range(8) if missing == "wrong" or at not in absent]
    assert result.rows.tolist() == kept
    assert predicted(result) == ["" if at in absent else "ab"[at % 2] for at in kept]
    assert scores(result)["a"] == [None if at in absent else at + 0.5 for at in kept]
    assert list(result.columns["note"]) == ["" if at in absent else f"n{at}" for at in kept]


def test_ids_that_look_like_words_without_a_header(tmp_path):
    corpus = "id,label\nann,x\nbob,z\ncy,x\n"
    assert predicted(loaded(tmp_path, ("p.txt", "cy\tz\nbob\tz\nann\tx\n"), corpus=corpus)) == ["x", "z", "z"]


def test_a_blank_line_is_a_document_if_the_count_needs_it(tmp_path):
    assert predicted(loaded(tmp_path, ("p.txt", "\nsport\nsport\n\n\n"), corpus=GOLD)) == ["", "sport", "sport", ""]


def test_the_join_can_be_overruled(tmp_path):
    content = "id,prediction\n0,finance\n0,finance\n2,sport\n3,finance\n"
    assert refusal(tmp_path, content, corpus=GOLD).question.option == "join"
    assert predicted(loaded(tmp_path, content, corpus=GOLD, join="row")) == ANSWERS
    assert "on text" in str(refusal(tmp_path, content, corpus=GOLD, join="text"))


def test_equal_texts_pair_off_in_order(tmp_path):
    corpus = "text,label\nsame,a\nother,b\nsame,b\n"
    assert predicted(loaded(tmp_path, "text,pred\nother,b\nsame,b\nsame,a\n", corpus=corpus)) == ["b", "b", "a"]
    assert "line 5" in str(refusal(tmp_path, "text,pred\nother,b\nsame,b\nsame,a\nsame,a\n", corpus=corpus))


@pytest.mark.parametrize(
    "content",
    [
        "id,prediction\n2,a\n1,a\n",
        "text,prediction\nfour,a\none,a\n",
        "prediction\na\na\n",
        "id,split,pred\n2,test,a\n1,test,a\n",
        "id,split,pred\n1,train,\n2,train,\n3,train,\n2,test,a\n1,test,a\n",
    ],
)
def test_keys_that_recur_across_splits(tmp_path, content):
    result = loaded(tmp_path, content, corpus=SPLIT)
    assert (result.rows.tolist(), result.split_names) == ([3, 4], ("test",))


def test_a_split_that_cannot_be_told_is_asked_for(tmp_path):
    corpus = "id,label,split\n1,a,dev\n2,b,dev\n1,b,test\n2,a,test\n"
    for content in ("id,prediction\n1,a\n2,a\n", "a\na\n"):
        assert refusal(tmp_path, content, corpus=corpus).question.choices == ("dev", "test")
        assert loaded(tmp_path, content, corpus=corpus, splits=("validation",)).rows.tolist() == [0, 1]
    assert loaded(tmp_path, "a\na\nb\nb\n", corpus=corpus, splits=("test",)).rows.tolist() == [2, 3]
    assert "“train”" in str(refusal(tmp_path, corpus=corpus, splits=("train",)))


def test_all_models_are_judged_on_the_same_documents(tmp_path):
    files = ("text,pred\nfour,a\none,a\n", "pred\na\na\na\na\na\n")
    assert [model.join for model in load(inputs_of(tmp_path, *files, corpus=SPLIT)).models] == [
        Join("text", 2, 2),
        Join("row", 2, 2),
    ]
    result = loaded(tmp_path, *files, corpus=SPLIT, missing="skip")
    assert result.rows.tolist() == [3, 4]
    assert findings(result)["missing-predictions"].documents.find().tolist() == [0, 1, 2]


def test_unknown_and_repeated_ids(tmp_path):
    known = "id,prediction\nd1,sport\nd2,sport\nd3,sport\nd4,sport\n"
    for missing in (None, "wrong"):
        assert "line 6: the id “d9”" in str(refusal(tmp_path, known + "d9,sport\n", corpus=GOLD, missing=missing))
    assert "unknown-documents" in findings(loaded(tmp_path, known + "d9,sport\n", corpus=GOLD, missing="skip"))
    assert "line 6: the id “d2” is repeated" in str(
        refusal(tmp_path, known + "d2,sport\n", corpus=GOLD, missing="skip")
    )
    assert "gold.csv, line 6" in str(refusal(tmp_path, known, corpus=GOLD + "d1,again,sport\n"))


def test_an_unlabelled_document_needs_no_prediction(tmp_path):
    result = loaded(tmp_path, "id,prediction\n1,a\n3,a\n", corpus="id,label\n1,a\n2, \n3,b\n")
    assert (result.rows.tolist(), findings(result)["unlabelled"].documents.find().tolist()) == ([0, 2], [1])


def test_runs(tmp_path):
    corpus = "id,label\n1,a\n2,b\n"
    runs = "id,run,prediction\n1,x,a\n2,x,a\n2,z,b\n1,z,b\n"
    result = loaded(tmp_path, runs, "id,prediction\n2,b\n1,a\n", corpus=corpus, by="run")
    assert (result.rows.tolist(), list(result.columns["run"])) == ([0, 0, 1, 1], list("xzxz"))
    assert (predicted(result, 0), predicted(result, 1)) == (list("abab"), list("aabb"))
    assert predicted(loaded(tmp_path, "run,pred\nx,a\nx,a\nz,b\nz,b\n", corpus=corpus, by="run")) == list("abab")
    own = "id,run,label,prediction\n1,x,a,a\n1,z,a,b\n2,z,b,b\n"
    result = loaded(tmp_path, own, "id,run,prediction\n2,z,a\n1,z,a\n1,x,b\n", by="run")
    assert (predicted(result, 1), list(result.columns["run"])) == (list("baa"), list("xzz"))


def test_a_file_s_own_gold_labels_check_the_join(tmp_path):
    corpus = "id,label\n" + "".join(f"{at},{'ab'[at % 2]}\n" for at in range(10))

    def content(wrong):
        return "id,y_true,y_pred\n" + "".join(f"{at},{'ab'[(at + (at < wrong)) % 2]},a\n" for at in range(10))

    result = loaded(tmp_path, content(1), corpus=corpus)
    assert (gold(result)[0], findings(result)["gold-differs"].documents.find().tolist()) == ("a", [0])
    assert "2 of 10" in str(refusal(tmp_path, content(2), corpus=corpus))
    assert "1 of 10" in str(refusal(tmp_path, content(1), corpus=corpus, join="row"))


def test_a_neutral_label_beside_scores(tmp_path):
    corpus = "id,label\n1,a\n2,b\n"
    assert predicted(loaded(tmp_path, "id,label,p_a,p_b\n1,a,0.1,0.9\n2,b,0.2,0.8\n", corpus=corpus)) == ["b", "b"]
    assert predicted(loaded(tmp_path, "id,label,p_a,p_b\n1,a,0.1,0.9\n2,a,0.2,0.8\n", corpus=corpus)) == ["a", "a"]
    assert predicted(loaded(tmp_path, corpus, corpus=corpus)) == ["a", "b"]
    assert refusal(tmp_path, "id,y_true\n1,a\n2,b\n", corpus=corpus).question.option == "predicted"
    first, shuffled = "label,p_a\na,0.9\nb,0.2\n", "label,p_a\nb,0.2\na,0.9\n"
    assert "another order" in str(refusal(tmp_path, first, shuffled))


def test_a_column_named_for_one_side_does_not_spoil_the_other(tmp_path):
    for options in ({"gold": "label"}, {"predicted": ("label",)}):
        assert predicted(loaded(tmp_path, "id,label\n1,b\n2,b\n", corpus="id,label\n1,a\n2,b\n", **options)) == [
            "b",
            "b",
        ]


def test_class_folders(tmp_path):
    for name in ("a/1.txt", "a/2.txt", "b/1.txt"):
        write(tmp_path, f"c/news/{name}", name)
    corpus = tmp_path / "c"
    for lead in ("news/", "", "D:\\data\\c\\news\\", "./elsewhere/"):
        content = f"path,prediction\n{lead}b/1.txt,a\n{lead}a/2.txt,b\n{lead}a/1.txt,a\n"
        assert predicted(loaded(tmp_path, content, corpus=corpus)) == ["a", "b", "a"]
    assert "no order" in str(refusal(tmp_path, "a\na\nb\n", corpus=corpus, join="row"))
    assert predicted(loaded(tmp_path, "label,pred\na,b\na,b\nb,b\n", corpus=corpus)) == ["b"] * 3


def test_models_get_different_names(tmp_path):
    content = "label,prediction\na,a\nb,b\n"
    files = [("x/p.csv", content), ("z/p.csv", content), ("q.csv", content), ("q.tsv", content)]
    assert [model.name for model in loaded(tmp_path, *files).models] == ["x/p", "z/p", "q.csv", "q.tsv"]
    assert [model.name for model in loaded(tmp_path, files[2], files[2]).models] == ["q", "q (2)"]


def test_files_are_read_again_only_when_they_change(tmp_path):
    inputs, read = inputs_of(tmp_path, "\n".join(ANSWERS), corpus=GOLD), ReadFiles()
    first = load(inputs, read)
    changed = write(tmp_path, "p.csv", "\n".join(reversed(ANSWERS)))
    os.utime(changed, (1, 1))
    second = load(inputs, read)
    assert second.corpus.texts is first.corpus.texts
    assert predicted(second) == ANSWERS[::-1]


def test_loading_can_be_cancelled(tmp_path):
    def cancel(doing, done):
        if done:
            raise Cancelled

    with watched_by(cancel), pytest.raises(Cancelled):
        loaded(tmp_path, corpus=GOLD)


def test_dropped_files_find_their_places(tmp_path):
    corpus, other = write(tmp_path, "news.csv", GOLD), write(tmp_path, "more.txt", "a\tsome text\nb\tmore text\n")
    lines, table = (
        write(tmp_path, "a.txt", "\n".join(ANSWERS)),
        write(tmp_path, "b.csv", "text,pred\nlate goal,sport\n"),
    )
    classes, broken = write(tmp_path, "class.txt", "x\nz\n"), write(tmp_path, "broken.xlsx", b"PK\3\4")
    opened = with_files(Inputs(), [lines, classes, corpus, table])
    assert opened == Inputs(InputFile(corpus), (InputFile(lines), InputFile(table)))
    assert with_files(opened, [lines]) == opened
    assert with_files(opened, [broken]).predictions[2:] == (InputFile(broken),)
    assert with_files(opened, [other]) == Inputs(InputFile(other))
    alone = with_files(Inputs(), [table])
    assert alone.corpus is None
    assert with_files(alone, [corpus]) == Inputs(InputFile(corpus), (InputFile(table),))
