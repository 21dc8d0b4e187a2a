import json

import numpy as np
import openpyxl
import pytest

from desk_data import corpus_of, evaluation_of
from evenpoint.analysis.listing import Listing
from evenpoint.analysis.selections import of_corpus
from evenpoint.base.errors import Refusal
from evenpoint.base.i18n import set_language
from evenpoint.data.inputs import InputFile, Inputs
from evenpoint.joining.loading import load
from evenpoint.report.documents import predictions_table
from evenpoint.report.writers.corpus_copy import write_corpus, write_table
from evenpoint.report.writers.queue_workbook import deal_queue, write_queue
from evenpoint.review.annotation_files import read_annotations
from evenpoint.review.class_names import ClassNames
from evenpoint.review.corrections import Corrections
from evenpoint.review.queue import Queue, names_of
from evenpoint.review.repairs import rename_classes
from evenpoint.review.returned_workbook import read_returned_workbook
from evenpoint.review.spot_check import error_rate, spot_check
from evenpoint.review.suspects import LabelQuality, suspects

TEXTS = ["=1+1", ' two\r\nlines, "quoted" ', "中文\u2028😀\ttab", "", "007", "bell\x07 _x000D_ <r>x</r>", "<r>y</r>"]
IDS = ["01", "1", "-a", "x y", "1e5", "NA", "z"]


def read(path):
    corpus = load(Inputs(InputFile(path))).corpus
    rows = np.arange(len(corpus))
    return corpus.ids_of(rows), corpus.texts.take(rows), [names_of(corpus, row) for row in rows]


def decided(corrections, row, labels, note=""):
    return corrections.then([corrections.draft(row, labels, "me", "suspects", note)])


@pytest.mark.parametrize("suffix", [".jsonl", ".xlsx", ".csv"])
@pytest.mark.parametrize(
    "labels", [["a", "01", None, "=b", "NA", "a, b", "a"], [["a", "b|c"], [], ["a"], ["中"], ["a"], ["a"], ["中", "a"]]]
)
def test_the_export_loads_as_the_corrected_corpus(tmp_path, suffix, labels):
    corrected = decided(Corrections.of(corpus_of(labels, TEXTS, IDS)), 4, ["新"]).corpus
    write_corpus(corrected, tmp_path / f"out{suffix}")
    ids, texts, loaded = read(tmp_path / f"out{suffix}")
    assert (ids, loaded) == (IDS, [names_of(corrected, row) for row in range(7)])
    assert loaded[4] == ("新",)
    if suffix == ".csv":
        assert texts[0] == "'=1+1"
    else:
        assert texts == TEXTS


def test_splits_and_other_columns_are_handed_on(tmp_path):
    (tmp_path / "in.csv").write_text("内容,类别,split,site,x\nt,a,train,web,0.5\nu,b,test,tv,\n", encoding="utf-8")
    write_corpus(load(Inputs(InputFile(tmp_path / "in.csv"))).corpus, tmp_path / "out.jsonl")
    first = json.loads((tmp_path / "out.jsonl").read_text(encoding="utf-8").splitlines()[0])
    assert first == {"text": "t", "label": "a", "split": "train", "site": "web", "x": "0.5"}


def test_a_text_too_long_for_a_cell_goes_on_in_the_next_and_the_source_is_never_replaced(tmp_path):
    corpus = corpus_of("ab", ["short", long := "x" * 40_000 + "😀" * 20_000])
    write_corpus(corpus, path := tmp_path / "out.xlsx")
    header, _short, (first, _label, *rest) = openpyxl.load_workbook(path).active.values
    assert (header[:3], "".join([first, *rest])) == (("text", "label", "text, part 2"), long)
    assert max(len(part.encode("utf-16-le")) for part in (first, *rest)) <= 2 * 32_767
    path.unlink()
    (source := tmp_path / "in.csv").write_bytes(b"source")
    with pytest.raises(Refusal, match="input files"):
        write_corpus(corpus, source, [source])
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [b"source"]


def test_a_queue_goes_out_as_a_workbook_and_its_answers_come_back(tmp_path):
    corpus, path = corpus_of("aaaaaabc", "stuvwxyz", "12345678"), tmp_path / "checker.xlsx"
    corrections = decided(Corrections.of(corpus), 7, "c")
    assert write_queue(suspects(LabelQuality(evaluation_of(corpus, svm="bbbbbbaa"))), corrections, 100, path) == 7
    workbook = openpyxl.load_workbook(path)
    sheet = workbook.active
    assert sheet.data_validations.dataValidation[0].formula1 == "'Classes'!$A$1:$A$3"
    answers = {"1": "Ｂ ", "2": "a", "3": "b", "4": "b", "5": "zebra", "6": "c"}
    for row in sheet.iter_rows(min_row=2):
        row[6].value = answers.get(row[0].value)
    sheet.insert_cols(2)
    sheet.insert_rows(1)
    workbook.save(path)

    edited = Corrections.of(corpus_of("aaaaaabc", "stuvw!yz", "12345678"))
    found = read_returned_workbook(path, ours := decided(decided(edited, 2, "c"), 3, "b"))
    assert sorted((row, d.action, d.labels, d.author) for row, d in found.fresh) == [
        (0, "relabel", ("b",), "checker"),
        (1, "keep", ("a",), "checker"),
    ]
    assert (found.repeated, found.fresh[0][1].queue) == (1, "suspects")
    causes = {problem.document: problem.cause for problem in found.problems}
    assert (sorted(causes), causes["3"]) == (["3", "5", "6"], "Conflict: me chose “c”.")
    assert found.conflict_queue(0).advise(0).suggested == ("b",)
    assert not read_returned_workbook(path, ours.then(dict(found.fresh).values())).fresh


@pytest.mark.parametrize(
    ("names", "entered"), [({"b": "x"}, "x"), ({"b": "c"}, "c"), ({"a": "b", "b": "a"}, "a"), ({"a": "x"}, "b")]
)
def test_a_returned_workbook_follows_the_classes_that_were_renamed_meanwhile(tmp_path, names, entered):
    corrections = Corrections.of(corpus := corpus_of("aaaabc", "uvwxyz", "123456"))
    write_queue(
        suspects(LabelQuality(evaluation_of(corpus, svm="baaabc"))), corrections, 9, path := tmp_path / "a.xlsx"
    )
    workbook = openpyxl.load_workbook(path)
    workbook.active["G2"] = "b"
    workbook.save(path)
    returned = read_returned_workbook(path, corrections.then(rename_classes(corrections, names.items()).edits))
    assert [(row, decision.labels) for row, decision in returned.fresh] == [(0, (entered,))]


def test_a_workbook_is_not_read_by_other_names_once_its_renaming_is_undone(tmp_path):
    before, path = Corrections.of(corpus := corpus_of("aaaabc", "uvwxyz", "123456")), tmp_path / "a.xlsx"

    def swapped():
        return before.then(rename_classes(before, [("a", "b"), ("b", "a")]).edits)

    write_queue(suspects(LabelQuality(evaluation_of(corpus, svm="baaabc"))), swapped(), 9, path)
    workbook = openpyxl.load_workbook(path)
    workbook.active["G2"] = "a"
    workbook.save(path)
    with pytest.raises(Refusal, match="rename them in the same way"):
        read_returned_workbook(path, before)
    assert [decision.labels for _row, decision in read_returned_workbook(path, swapped()).fresh] == [("a",)]


def test_the_random_sample_counts_on_past_a_blank_answer(tmp_path):
    corrections = Corrections.of(corpus := corpus_of("a" * 299 + "b"))
    write_queue(spot_check(corpus), corrections, 200, path := tmp_path / "sample.xlsx")
    workbook = openpyxl.load_workbook(path)
    for number, row in enumerate(workbook.active.iter_rows(min_row=2)):
        given = row[3].value
        row[4].value = None if number in (13, 90) else {"a": "b", "b": "a"}[given] if number % 20 == 0 else given
    workbook.save(path)
    returned = dict(read_returned_workbook(path, corrections).fresh)
    rate = error_rate(corrections.then(returned.values()), spot_check(corrections.original))
    assert (rate.checked, rate.wrong, rate.skipped) == (198, 10, 2)


def test_errors_found_elsewhere_weigh_no_more_for_the_blanks_around_them():
    corrections = Corrections.of(corpus := corpus_of("a" * 199 + "b"))
    for place, row in enumerate(spot_check(corpus).rows.tolist()):
        if place % 10 == 0:
            corrections = decided(corrections, row, "c")
        elif place >= 100:
            corrections = corrections.then([corrections.draft(row, corrections.labels(row), "me", "random")])
    assert error_rate(corrections, spot_check(corrections.original)).share == 0.1


def test_a_blind_queue_stays_blind_and_other_files_are_refused(tmp_path):
    corrections = Corrections.of(corpus_of("ab", "xy"))
    write_queue(Queue("random", np.arange(2), ""), corrections, 9, tmp_path / "blind.xlsx")
    assert "Suggestion" not in next(openpyxl.load_workbook(tmp_path / "blind.xlsx").active.values)
    write_corpus(corrections.corpus, tmp_path / "corpus.xlsx")
    (tmp_path / "cut.xlsx").write_bytes((tmp_path / "blind.xlsx").read_bytes()[:500])
    for name, cause in {"corpus.xlsx": "needs a column of ids", "cut.xlsx": "damaged"}.items():
        with pytest.raises(Refusal, match=cause):
            read_returned_workbook(tmp_path / name, corrections)


@pytest.mark.parametrize("language", ["en", "zh"])
def test_a_queue_is_dealt_with_an_overlap_on_which_agreement_is_measured(tmp_path, language):
    set_language(language)
    corrections = Corrections.of(corpus := corpus_of("ab" * 20, [f"the text of number {row}" for row in range(40)]))
    queue = suspects(LabelQuality(evaluation_of(corpus, svm="ba" * 20)))
    paths = deal_queue(queue, corrections, 31, ["甲", "../B", "C"], 10, tmp_path / "dealt")
    assert sorted((tmp_path / "dealt").iterdir()) == sorted(paths)
    hands = []
    for path in paths:
        workbook = openpyxl.load_workbook(path)
        assert workbook.active.max_column == 5  # no label and no suggestion to lean on
        hands.append({row[0].value for row in workbook.active.iter_rows(min_row=2)})
        for row in workbook.active.iter_rows(min_row=2):
            row[3].value = "ab"[(int(row[0].value) + (path.stem == "C")) % 2]
        workbook.save(path)
    assert (list(map(len, hands)), len(set.intersection(*hands)), len(set.union(*hands))) == ([17] * 3, 10, 31)
    votes = read_annotations([InputFile(path) for path in paths]).votes
    assert (votes.compared, votes.observed) == (10, pytest.approx(1 / 3))
    assert {decision.author for _row, decision in read_returned_workbook(paths[0], corrections).fresh} == {"甲"}
    with pytest.raises(Refusal):  # they may have been filled in
        deal_queue(queue, corrections, 31, ["甲"], 0, tmp_path / "dealt")


def test_a_plain_table_of_ids_and_labels_is_accepted_back(tmp_path):
    corrections = Corrections.of(corpus_of("aabb", ["one", "two", "three", "four"], ["01", "02", "03", "04"]))
    rows = "编号,文本,标签,备注\n01,one,B,why\n02,two,,\n03,other,a,\n04,,b,\n09,nine,a,\n"
    (path := tmp_path / "checker.csv").write_text(rows, encoding="utf-8")
    found = read_returned_workbook(path, corrections)
    assert [(row, each.action, each.note) for row, each in found.fresh] == [(0, "relabel", "why"), (3, "keep", "")]
    assert [(problem.line, problem.document) for problem in found.problems] == [(4, "03"), (6, "09")]


def test_a_list_goes_out_as_a_table_with_every_model_and_comes_back(tmp_path):
    corpus = corpus_of(["a", None, "b", "b"], "wxyz")
    evaluation = evaluation_of(corpus, svm="aab", bert="bbb")
    listing = Listing.of(evaluation, of_corpus("", np.array([2, 1])), None)
    write_table(predictions_table(evaluation, evaluation.models, listing), path := tmp_path / "list.xlsx")
    workbook = openpyxl.load_workbook(path)
    assert [[cell or "" for cell in row] for row in workbook.active.values] == [
        ["Id", "Gold", "Predicted: svm", "Predicted: bert", "Text"],
        ["3", "b", "a", "b", "y"],
        ["2", "", "", "", "x"],
    ]
    workbook.active["B3"] = "a"
    workbook.save(path)
    fresh = read_returned_workbook(path, Corrections.of(corpus)).fresh
    assert [(row, decision.action) for row, decision in fresh] == [(2, "keep"), (1, "relabel")]


def test_classes_as_typed():
    names = ClassNames(("comp.graphics", "misc.autos", "autos-old", "Autos", "体育"), several=True)
    assert names.matching("ａｕｔ") == ["autos-old", "Autos", "misc.autos"]
    assert names.matching("")[:3] == ["comp.graphics", "misc.autos", "autos-old"]
    assert names.matching("autos")[0] == "Autos"
    assert names.matching("comp。g") == ["comp.graphics"]
    assert [names.named(typed) for typed in ("体育；AUTOS", "-", "体育|x")] == [("体育", "Autos"), (), None]
