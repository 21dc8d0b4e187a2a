"""The Chinese catalogue is complete and sound, and what is written in one language is read in the other."""

import json
import locale
import re
import runpy
from pathlib import Path
from string import Formatter

import openpyxl
import polib
import pytest

from desk_data import corpus_of, evaluation_of
from evenpoint.analysis.metric import Metric
from evenpoint.base.i18n import join_names, join_sentences, set_language
from evenpoint.data.inputs import InputFile, Inputs
from evenpoint.joining.loading import load
from evenpoint.report.writers.corpus_copy import write_corpus
from evenpoint.report.writers.queue_workbook import write_queue
from evenpoint.review.corrections import Corrections
from evenpoint.review.queue import names_of
from evenpoint.review.returned_workbook import LABEL_MARK, read_returned_workbook
from evenpoint.review.suspects import LabelQuality, suspects
from evenpoint_gui.launch import main

UPDATER = runpy.run_path(str(Path(__file__).parents[2] / "resources" / "update_catalogue.py"))
CATALOGUE = polib.pofile(str(UPDATER["CATALOGUE"]))
TEXTS = [(entry.msgid_plural or entry.msgid, entry.msgstr or entry.msgstr_plural.get(0, "")) for entry in CATALOGUE]
HAN = "[\u4e00-\u9fff]"
PROPER_NAMES = {"Evenpoint", "ARFF", "spaCy cats", "Reuters SGML", "Hand-Till AUC", "McNemar p", "DeLong p"}
PROPER_NAMES |= {"Krippendorff's alpha", "Fleiss's kappa", "Cohen's kappa", "BEP {value}", "{model} ({chance:.0%})"}
DIRECTIONS = [("zh", "zh"), ("zh", "en"), ("en", "zh")]


@pytest.fixture
def run(capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("p.csv").write_text("label,prediction\n体育,体育\n体育,财经\n财经,财经\n教育,财经\n", encoding="utf-8")
    return lambda *words: (main(words), *capsys.readouterr())


def test_the_catalogue_has_the_messages_of_the_source_and_no_others():
    source = {(key, entry.msgid_plural) for key, entry in UPDATER["messages"]().items()}
    known = {(entry.msgid_with_context, entry.msgid_plural) for entry in CATALOGUE}
    assert source == known, "run resources/update_catalogue.py"


def test_every_message_is_translated():
    assert [entry.msgid for entry in CATALOGUE if not entry.translated()] == []
    assert {english for english, chinese in TEXTS if english == chinese} <= PROPER_NAMES


def placeholders(text):
    named = {field[1:] for field in Formatter().parse(text) if field[1] is not None}
    return named, sorted(re.findall(r"%(?:\(\w+\))?[sr]", text))


def options(text):
    return set(re.findall(r"--[a-z-]+", text))


def mnemonics(text):
    return re.findall(r"&(\w)", text.upper())


@pytest.mark.parametrize("kept", [placeholders, options, mnemonics])
def test_a_translation_keeps(kept):
    assert [english for english, chinese in TEXTS if kept(english) != kept(chinese)] == []


def test_the_ambiguous_word_for_accuracy_never_stands_alone():
    alone = re.compile(r"准确率(?! \(Accuracy\))")
    assert [chinese for _english, chinese in TEXTS if alone.search(chinese)] == []


def test_chinese_is_set_apart_from_latin_and_has_its_own_punctuation():
    cramped = re.compile(rf"{HAN}[A-Za-z0-9,.;:?!]|[A-Za-z0-9]{HAN}")
    assert [chinese for _english, chinese in TEXTS if cramped.search(chinese)] == []


def test_what_is_put_together_has_no_stray_spaces():
    assert join_sentences(["One.", "", "Two."]) == "One. Two."
    set_language("zh")
    assert (join_sentences(["一。", "二。"]), join_names(["甲", "乙", "丙"])) == ("一。二。", "甲、乙、丙")
    titles = [Metric.named(name, two_classes=False).title() for name in ("macro_f1", "macro_recall")]
    assert titles == ["宏平均 F1", "宏平均召回率"]


def test_findings_refusals_and_help_are_chinese(run, capsys):
    assert "p 有 1 个类别从未预测过：教育。" in run("report", "p.csv", "--lang", "zh")[1]
    status, out, err = run("--lang", "zh", "report", "p.csv", "--gold", "x")
    assert (status, out, "没有“x”列" in err) == (2, "", True)
    assert "没有选项 --nonsense" in run("--lang", "zh", "report", "p.csv", "--nonsense")[2]
    assert "需要 2 个值" in run("--lang", "zh", "report", "p.csv", "--pair", "p")[2]
    assert "文件或文件夹不存在" in run("--lang", "zh", "report", "p.csv", "--out", "absent/r.xlsx")[2]
    with pytest.raises(SystemExit):
        run("report", "--help", "--lang", "zh")
    assert re.match("evenpoint report .*评估语料库和预测结果.*真实标签所在的列", capsys.readouterr().out, re.S)


def without_sentences(value):
    """The guide's `if` is one too, though it has no full stop."""
    if isinstance(value, dict):
        return {key: without_sentences(item) for key, item in value.items() if key != "if"}
    if isinstance(value, list):
        return list(map(without_sentences, value))
    return None if isinstance(value, str) and value.endswith((".", "。")) else value


@pytest.mark.parametrize(
    "words", [["report", "--sample", "--by", "fold", "--best", "f-beta"], ["suspects", "--sample"]]
)
def test_json_differs_only_in_its_sentences(run, words):
    english, chinese = (json.loads(run(*words, "--json", "--lang", code)[1]) for code in ("en", "zh"))
    assert english != chinese
    assert without_sentences(english) == without_sentences(chinese)


@pytest.mark.parametrize(
    ("environment", "system", "words", "expected"),
    [
        ({"LANG": "zh_CN.UTF-8"}, "C", [], "宏平均"),
        ({}, "Chinese (Simplified)_China.936", [], "宏平均"),
        ({"LANG": "zh_CN.UTF-8", "LC_ALL": "de_DE.UTF-8"}, "C", [], "Macro average"),
        ({"LANG": "zh_CN.UTF-8"}, "C", ["--lang", "en"], "Macro average"),
    ],
)
def test_the_system_language_is_followed(run, monkeypatch, environment, system, words, expected):
    for name in ("LANGUAGE", "LC_ALL", "LC_MESSAGES", "LANG"):
        monkeypatch.setenv(name, environment.get(name, ""))
    monkeypatch.setattr(locale, "setlocale", lambda *_args: system)
    assert expected in run("report", "p.csv", *words)[1]


@pytest.mark.parametrize(("written_in", "read_in"), DIRECTIONS)
def test_exported_thresholds_load_again(run, written_in, read_in):
    def f1s(*words):
        return [model["macro"]["f1"] for model in json.loads(run("report", "--sample", "--json", *words)[1])["models"]]

    tuned = f1s("--best", "f-beta", "--sections", "thresholds", "--out", "tables", "--lang", written_in)
    assert f1s("--thresholds", "tables/thresholds.csv", "--lang", read_in) == tuned != f1s()


@pytest.mark.parametrize(("written_in", "read_in"), DIRECTIONS)
@pytest.mark.parametrize("suffix", [".csv", ".xlsx", ".jsonl"])
def test_an_exported_corpus_loads_again(tmp_path, suffix, written_in, read_in):
    set_language(written_in)
    write_corpus(corpus_of(["体育", None, "财经"], "甲乙丙", "123"), path := tmp_path / f"语料{suffix}")
    set_language(read_in)
    corpus = load(Inputs(InputFile(path))).corpus
    assert [names_of(corpus, row) for row in range(3)] == [("体育",), (), ("财经",)]


@pytest.mark.parametrize(("written_in", "read_in"), DIRECTIONS)
def test_a_filled_in_queue_loads_again(tmp_path, written_in, read_in):
    corrections, path = Corrections.of(corpus := corpus_of("甲甲乙", "xyz", "123")), tmp_path / "待复核.xlsx"
    set_language(written_in)
    write_queue(suspects(LabelQuality(evaluation_of(corpus, svm="甲乙乙"))), corrections, 1, path)
    workbook = openpyxl.load_workbook(path)
    heading = next(cell for cell in workbook.active[1] if cell.value.startswith(LABEL_MARK))
    assert heading.value.endswith({"zh": "正确标签", "en": "Correct label"}[written_in])
    heading.offset(row=1).value = "乙"
    workbook.save(path)
    set_language(read_in)
    assert [(row, decision.labels) for row, decision in read_returned_workbook(path, corrections).fresh] == [
        (1, ("乙",))
    ]


def test_splits_and_the_basis_of_a_final_label_are_chinese_but_not_for_programs(run):
    Path("c.csv").write_text("id,label,pred,split\n1,a,a,train\n2,b,b,train\n3,a,b,test\n4,b,b,test\n")
    assert run("report", "c.csv", "--lang", "zh", "--out", "tables")[0] == 0
    written = "".join(path.read_text("utf-8-sig") for path in Path("tables").rglob("*.csv"))
    assert ("训练集" in written, "测试集" in written, re.findall("(?:train|test)[^-]", written)) == (True, True, [])

    Path("a.csv").write_text("id,a1,a2,a3\n1,x,x,x\n2,x,x,y\n3,y,y,y\n")
    assert run("agreement", "a.csv", "--lang", "zh", "--final", "f.csv", "--consensus", "k.csv")[0] == 0
    assert [Path(name).read_text("utf-8-sig").count("全票一致") for name in ("f.csv", "k.csv")] == [2, 0]
    assert Path("k.csv").read_text("utf-8-sig").count("unanimous") == 2
