import datetime
import gzip
import json
import zipfile
from dataclasses import replace

import numpy as np
import openpyxl
import pandas as pd
import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from openpyxl.chart import BarChart, Reference
from openpyxl.styles import Font
from openpyxl.worksheet.datavalidation import DataValidation
from pyarrow import parquet

from desk_data import corpus_of
from evenpoint.base.errors import Refusal
from evenpoint.data.inputs import InputFile, Inputs, Reading
from evenpoint.data.splits import in_split_order
from evenpoint.joining.loading import load
from evenpoint.report.writers.corpus_copy import prepare_copy
from evenpoint.review.queue import names_of
from loaded import write

PLAIN = "plain table"


def edit(corpus, labels=None, rename=None, drop=(), splits=None):
    names = [(labels or {}).get(row, list(names_of(corpus, row))) for row in range(len(corpus))]
    names = [[(rename or {}).get(name, name) for name in each] * (row not in drop) for row, each in enumerate(names)]
    edited = corpus_of(names)
    splits = pd.Categorical(splits.split(), in_split_order(splits.split())) if splits else corpus.splits
    dropped = np.isin(np.arange(len(corpus)), drop)
    return replace(corpus, classes=edited.classes, gold=edited.gold, splits=splits, dropped=dropped)


def copied(source, reading=None, suffix=None, **edits):
    """The copy's path, and what it said that it could not keep."""
    reading = reading or Reading()
    corpus = load(Inputs(InputFile(source, reading))).corpus
    before = contents(source)
    copy = prepare_copy(corpus, edit(corpus, **edits), reading, suffix)
    copy.save(target := source.with_name(f"copy{copy.suffix}"), [source])
    assert contents(source) == before
    return target, " ".join(copy.losses)


def contents(path):
    if path.is_file():
        return path.read_bytes()
    return {each.relative_to(path).as_posix(): each.read_bytes() for each in path.rglob("*") if each.is_file()}


@pytest.mark.parametrize("encoding", ["gb18030", "utf-8", "utf-8-sig", "utf-16"])
def test_a_table_keeps_its_bytes_where_it_is_not_edited(tmp_path, encoding):
    source = (
        '标注结果（三月）\r\n\r\n编号;内容;类别;划分;分数\r\n01;"甲;\n""乙""";体育;训练集;0,50\r\n'
        '02;丙;"财经";训练集;1,0\r\n\r\n03;"丁\r\n戊";体育 ;测试集;\r\n04;己;财经;测试集;2'
    )
    path = write(tmp_path, "语料.csv", source.encode(encoding))
    reading = Reading(encoding=encoding)
    assert copied(path, reading)[0].read_bytes() == path.read_bytes()
    edits = {"labels": {0: ["财经"], 1: ["=a;b"]}, "drop": [2], "splits": "train train test dev"}
    target, losses = copied(path, reading, **edits)
    wanted = (
        '标注结果（三月）\r\n\r\n编号;内容;类别;划分;分数\r\n01;"甲;\n""乙""";财经;训练集;0,50\r\n'
        '02;丙;"\'=a;b";训练集;1,0\r\n\r\n04;己;财经;验证集;2'
    )
    assert (target.read_bytes(), losses) == (wanted.encode(encoding), "")


@pytest.mark.parametrize(
    ("name", "source", "edits", "wanted"),
    [
        (
            "a.tsv",
            'text\tlabel\n"open\ta\nshut"\tb\n',
            {"labels": {0: ["b"]}, "splits": "train test"},
            'text\tlabel\tsplit\n"open\tb\ttrain\nshut"\tb\ttest\n',
        ),
        (
            "a.csv",
            "id,label,prediction\n1,a,a\n2,b,b\n",
            {"rename": {"a": "b", "b": "a"}},
            "id,label,prediction\n1,b,a\n2,a,b\n",
        ),
        (
            "a.csv",
            "id,label\n1,a; b\n2,a\n3,b\n",
            {"labels": {1: ["b", "c"], 2: []}},
            "id,label\n1,a; b\n2,b; c\n3,\n",
        ),
        (
            "a.csv",
            "id,label\n1,\"['a', 'b']\"\n2,['a']\n",
            {"labels": {1: ["b", "c"]}},
            "id,label\n1,\"['a', 'b']\"\n2,\"['b', 'c']\"\n",
        ),
        (
            "a.csv",
            "id,labels\n1,[1 0 1]\n2,[0 1 0]\n",
            {"labels": {1: ["0", "1"]}},
            "id,labels\n1,[1 0 1]\n2,[1 1 0]\n",
        ),
        (
            "a.csv",
            "id,text,rude,spam\n1,x,1,1\n2,y,0,1\n",
            {"labels": {1: ["new"]}, "rename": {"rude": "toxic"}},
            "id,text,toxic,spam,new\n1,x,1,1,0\n2,y,0,0,1\n",
        ),
        (
            "a.csv",
            "id,label,label_text\n1,0,sad\n2,1,glad\n3,0,sad\n4,1,glad\n",
            {"labels": {0: ["1"]}},
            "id,label,label_text\n1,1,glad\n2,1,glad\n3,0,sad\n4,1,glad\n",
        ),
        (
            "a.csv",
            "id,text\n1,the first of them\n2,the second\n",
            {"labels": {1: ["a"]}},
            "id,text,label\n1,the first of them,\n2,the second,a\n",
        ),
        (
            "a.txt",
            "__label__a __label__b one  two\nthree __label__b\n",
            {"labels": {0: ["c"], 1: ["a", "c"]}},
            "__label__c one  two\nthree __label__a __label__c\n",
        ),
        (
            "a.jsonl",
            '{"id": 1,  "label": 0, "p": 1.10}\n{"id":2,"label":1,"text":"\\u4e2d"}\n{"id": 3, "label": 1}\n',
            {"labels": {1: ["0"]}, "drop": [2]},
            '{"id": 1,  "label": 0, "p": 1.10}\n{"id": 2, "label": 0, "text": "\\u4e2d"}\n',
        ),
        (
            "a.json",
            json.dumps({"v": 1, "data": [{"id": 1, "label": ["a", "b"]}, {"id": 2, "label": []}]}, indent=1),
            {"labels": {1: ["b"]}},
            json.dumps({"v": 1, "data": [{"id": 1, "label": ["a", "b"]}, {"id": 2, "label": ["b"]}]}, indent=1),
        ),
        (
            "a.json",
            '{"train":[{"id":1,"label":"a"},{"id":2,"label":"b"}],"test":[{"id":3,"label":"a"}]}',
            {"splits": "train dev test"},
            '{"train":[{"id":1,"label":"a"}],"test":[{"id":3,"label":"a"}],"dev":[{"id":2,"label":"b"}]}',
        ),
        (
            "a.json",
            '{"text":{"0":"x","1":"y","2":"z"},"label":{"0":"a","1":"b","2":"a"}}',
            {"labels": {2: ["b"]}, "drop": [1]},
            '{"text":{"0":"x","2":"z"},"label":{"0":"a","2":"b"}}',
        ),
    ],
)
def test_new_values_are_written_as_the_source_writes_them(tmp_path, name, source, edits, wanted):
    assert copied(write(tmp_path, name, source), **edits)[0].read_bytes().decode() == wanted


@settings(max_examples=15)
@given(st.lists(st.tuples(st.text('ab ,"\n\r\t;中', max_size=6), st.sampled_from("xy"), st.booleans()), max_size=5))
def test_any_table_that_pandas_wrote_comes_back_as_pandas_would_write_it(tmp_path_factory, rows):
    frame = pd.DataFrame([("t", "x", False), ("u", "y", False), *rows], columns=["text", "label", "drop"])
    frame.drop(columns="drop").to_csv(
        path := tmp_path_factory.mktemp("copy") / "a.csv", index_label="id", lineterminator="\r\n"
    )
    target, _losses = copied(path, Reading(encoding="utf-8"), rename={"x": "x, z"}, drop=np.flatnonzero(frame["drop"]))
    wanted = frame[~frame.pop("drop")].replace({"label": {"x": "x, z"}})
    assert target.read_bytes().decode() == wanted.to_csv(index_label="id", lineterminator="\r\n")


def test_an_encoding_that_lacks_a_new_label_gives_way_and_says_so(tmp_path):
    path = write(tmp_path, "a.csv.gz", gzip.compress("id,label\n1,café\n2,thé\n".encode("cp1252")))
    target, losses = copied(path, Reading(encoding="cp1252"), labels={1: ["茶"]})
    assert (target.name, gzip.decompress(target.read_bytes()).decode()) == (
        "copy.csv.gz",
        "\ufeffid,label\n1,café\n2,茶\n",
    )
    assert "becomes UTF-8" in losses


def test_indices_stay_indices_and_documents_move_between_split_files(tmp_path):
    files = {
        "train.txt": "第一篇文章的标题\t0\n第二篇文章的标题\t1\n第三篇文章的标题\t0\n",
        "test.txt": "第四篇文章的标题\t1",
    }
    for name, content in (files | {"class.txt": "体育\n财经\n", "README.md": "about"}).items():
        write(tmp_path, f"data/{name}", content)
    edits = {"labels": {0: ["财经"], 1: ["教育"]}, "rename": {"体育": "运动"}, "splits": "train test dev test"}
    target, losses = copied(tmp_path / "data", Reading(encoding="utf-8"), **edits)
    assert {name: data.decode() for name, data in contents(target).items()} == {
        "train.txt": "第一篇文章的标题\t1\n",
        "dev.txt": "第三篇文章的标题\t0\n",
        "test.txt": "第四篇文章的标题\t1\n第二篇文章的标题\t2",
        "class.txt": "运动\n财经\n教育\n",
        "README.md": "about",
    }
    assert not losses
    target, losses = copied(tmp_path / "data" / "train.txt", Reading(encoding="utf-8"), rename={"体育": "运动"})
    assert (target.read_bytes().decode(), "0 = 运动" in losses) == (files["train.txt"], True)


def test_parquet_keeps_its_types_and_its_class_names(tmp_path):
    about = {"info": {"features": {"label": {"names": ["neg", "pos"], "_type": "ClassLabel"}}}}
    columns = {"id": [1, 2, 3], "label": pa.array([0, 1, 0], pa.int8()), "day": [datetime.date(2024, 1, 2)] * 3}
    table = pa.table(columns, metadata={"huggingface": json.dumps(about)})
    parquet.write_table(table, path := tmp_path / "a.parquet", compression="zstd")
    target, losses = copied(path, labels={0: ["mixed"]}, rename={"pos": "good"}, splits="train train test")
    copy = parquet.read_table(target)
    assert (copy.schema.types[:3], copy["label"].to_pylist(), losses) == (table.schema.types, [2, 1, 0], "")
    corpus = load(Inputs(InputFile(target))).corpus
    assert ([names_of(corpus, row)[0] for row in range(3)], corpus.split_names) == (
        ["mixed", "good", "neg"],
        ("train", "test"),
    )


def team_workbook(path):
    book = openpyxl.Workbook()
    sheet = book.active
    sheet.title = "数据"
    sheet.append(["三月标注"])
    sheet.merge_cells("A1:F1")
    sheet.append(["日期", "类别", "编号", "内容", "划分", "字数"])
    for row, (label, split) in enumerate(
        zip(["体育", None, "财经", "财经"], ["训练集"] * 3 + ["测试集"], strict=True), 3
    ):
        sheet.append([datetime.datetime(2024, 3, row), label, row, f"第{row}篇", split, f"=LEN(D{row})"])
    sheet.merge_cells("B3:B4")
    sheet["D6"].font, sheet["D6"].hyperlink, sheet.row_dimensions[6].height = Font(bold=True), "https://example.org", 40
    sheet.auto_filter.ref = "A2:F6"
    sheet.add_data_validation(DataValidation("list", '"体育,财经"', sqref="B3:B6"))
    notes = book.create_sheet("说明")
    notes["A1"] = "=COUNTA(数据!B:B)"
    (chart := BarChart()).add_data(Reference(notes, 1, 1, 1, 1))
    notes.add_chart(chart)
    book.save(path)
    return path


def test_a_workbook_keeps_all_around_the_table_and_marks_what_changed(tmp_path):
    edits = {"labels": {1: ["=新"]}, "drop": [2], "splits": "train train train dev"}
    target, losses = copied(team_workbook(tmp_path / "a.xlsx"), **edits)
    book = openpyxl.load_workbook(target)
    sheet = book["数据"]
    assert list(sheet.values)[1:] == [
        ("日期", "类别", "编号", "内容", "划分", "字数"),
        (datetime.datetime(2024, 3, 3), "体育", 3, "第3篇", "训练集", "=LEN(D3)"),
        (datetime.datetime(2024, 3, 4), "=新", 4, "第4篇", "训练集", "=LEN(D4)"),
        (datetime.datetime(2024, 3, 6), "财经", 6, "第6篇", "验证集", "=LEN(D5)"),
    ]
    assert [cell.coordinate for row in sheet for cell in row if cell.fill.fill_type] == ["B4", "E5"]
    assert (sheet["A1"].value, str(sheet.merged_cells), sheet["B4"].data_type) == ("三月标注", "A1:F1", "s")
    assert (sheet["D5"].font.bold, sheet["D5"].hyperlink.target, sheet.row_dimensions[5].height) == (
        True,
        "https://example.org",
        40,
    )
    assert (sheet.auto_filter.ref, str(sheet.data_validations.dataValidation[0].sqref)) == ("A2:F5", "B3:B5")
    assert book["说明"]["A1"].value == "=COUNTA(数据!B:B)"
    assert "merged" in losses
    assert "Charts" in losses


def test_a_sheet_per_split_gets_a_sheet_for_a_new_one(tmp_path):
    with pd.ExcelWriter(path := tmp_path / "a.xlsx") as book:
        for name, ids in {"训练集": [1, 2, 3], "测试集": [4]}.items():
            pd.DataFrame({"id": ids, "label": [f"c{each % 2}" for each in ids]}).to_excel(
                book, sheet_name=name, index=False
            )
    sheets = pd.read_excel(copied(path, labels={0: ["c0"]}, splits="dev train test test")[0], None, engine="openpyxl")
    assert {name: frame.to_numpy().tolist() for name, frame in sheets.items()} == {
        "训练集": [[2, "c0"]],
        "测试集": [[4, "c0"], [3, "c1"]],
        "验证集": [[1, "c0"]],
    }


@pytest.mark.parametrize("packed", [False, True])
def test_class_folders_come_back_as_folders(tmp_path, packed):
    files = {"train/a/1.txt": b"one\r\n", "train/a/2.txt": b"two", "train/b/1.txt": b"three", "test/b/4.txt": b"four"}
    with zipfile.ZipFile(tmp_path / "c.zip", "w") as archive:
        for name, data in (files | {"test/a/5.txt": b"five", "README": b"about"}).items():
            archive.write(write(tmp_path, f"c/{name}", data), name)
    edits = {"labels": {2: ["b"], 3: ["../x"]}, "drop": [0], "splits": "test dev train train train"}
    target, losses = copied(tmp_path / ("c.zip" if packed else "c"), **edits)
    if packed:
        with zipfile.ZipFile(target) as archive:
            archive.extractall(target := tmp_path / "unpacked")
    assert contents(target) == {
        "README": b"about",
        "dev/b/4.txt": b"four",
        "train/b/1.txt": b"three",
        "train/b/1-2.txt": b"one\r\n",
        "train/．.／x/2.txt": b"two",
    }
    assert "new ids" in losses
    with pytest.raises(Refusal, match="not empty" if not packed else "must end in"):
        copied(tmp_path / ("c.zip" if packed else "c"), suffix=".pdf" if packed else None)


def test_another_ending_or_a_changed_source_gives_a_plain_table(tmp_path):
    path = write(tmp_path, "a.csv", "编号,类别\n1,a\n2,b\n")
    target, losses = copied(path, suffix=".jsonl", drop=[0])
    assert (target.read_text(), PLAIN in losses) == ('{"id": "2", "label": "b"}\n', True)
    corpus = load(Inputs(InputFile(path))).corpus
    path.write_text("编号,类别\n2,a\n1,b\n", encoding="utf-8")
    assert PLAIN in " ".join(prepare_copy(corpus, corpus, Reading()).losses)
    with pytest.raises(Refusal, match="input files"):
        prepare_copy(corpus, corpus, Reading()).save(path, [path])


def test_a_format_without_columns_gets_a_file_for_each_new_split(tmp_path):
    lines = [f"__label__{'ab'[row % 2]} some words of text number {row}\n" for row in range(12)]
    target, _losses = copied(write(tmp_path, "all.test.txt", "".join(lines)), splits="train " * 6 + "test " * 6)
    assert contents(target) == {"train.txt": "".join(lines[:6]).encode(), "test.txt": "".join(lines[6:]).encode()}


def test_a_new_class_gets_the_next_code_in_a_folders_class_list(tmp_path):
    for name, data in {
        "C008/1.txt": "one",
        "C008/3.txt": "three",
        "C010/2.txt": "two",
        "ClassList.txt": "C008\tmoney\nC010\tsport\n",
    }.items():
        write(tmp_path, f"c/{name}", data)
    assert contents(copied(tmp_path / "c", labels={0: ["travel"]}, rename={"sport": "games"})[0]) == {
        "C011/1.txt": b"one",
        "C008/3.txt": b"three",
        "C010/2.txt": b"two",
        "ClassList.txt": b"C008\tmoney\nC010\tgames\nC011\ttravel\n",
    }
