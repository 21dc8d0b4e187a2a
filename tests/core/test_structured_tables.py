"""Workbooks, JSON, Parquet, data frames, and a table for each split."""

import datetime
import gzip
import io
import json
import random
import zipfile
from pathlib import Path

import openpyxl
import pandas as pd
import pyarrow as pa
import pytest
import xlsxwriter
from pyarrow import parquet

from evenpoint.base import limits
from evenpoint.base.errors import Refusal
from evenpoint.data.inputs import Reading
from evenpoint.readers.formats.workbook import sheet_rows
from evenpoint.readers.io.storage import open_path
from evenpoint.readers.registry import read_table
from loaded import GOLD, findings, from_frame, gold, loaded, predicted, refusal, scores, texts, write

FRAME = pd.DataFrame(
    {"id": [7, 8, 9], "label": [1, 2, 2], "prediction": [1.0, 2.0, None], "p_1": [0.9, 0.25, 0], "p_2": [0.1, 0.75, 1]}
)


def workbook(sheets, change=lambda book: None):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    change(book)
    data = io.BytesIO()
    book.save(data)
    return "p.xlsx", data.getvalue()


def as_workbook(frame):
    data = io.BytesIO()
    frame.to_excel(data, startrow=2, startcol=1)
    return data.getvalue()


def nested(shape):
    rows = FRAME.astype(object).where(FRAME.notna(), None).to_dict("records")
    return [
        {"meta": {"id": row["id"]}, "label": row["label"], "prediction": row["prediction"], "scores": shape(row)}
        for row in rows
    ]


BY_NAME = nested(lambda row: {"1": row["p_1"], "2": row["p_2"]})
SHAPES = {
    "lines": ("p.jsonl", FRAME.to_json(orient="records", lines=True)),
    "lines named .txt": ("p.txt", FRAME.to_json(orient="records", lines=True).replace("\n", "\r\n\r\n")),
    **{
        orient: ("p.json", FRAME.to_json(orient=orient, indent=1))
        for orient in ("records", "columns", "index", "split", "table")
    },
    "a list per column": ("p.json", json.dumps(FRAME.to_dict("list"))),
    "scores by name": ("p.json", json.dumps({"version": 1, "data": BY_NAME})),
    "scores in a CSV cell": ("p.csv", FRAME.iloc[:, :3].assign(scores=[row["scores"] for row in BY_NAME]).to_csv()),
    "packed": ("p.jsonl.gz", gzip.compress(FRAME.to_json(orient="records", lines=True).encode("utf-16"))),
    "Parquet": ("p.parquet", FRAME.to_parquet()),
    "Parquet with a range index": (
        "p.parquet",
        FRAME.iloc[:, 1:].set_axis(pd.RangeIndex(7, 10, name="id")).to_parquet(),
    ),
    "nested Parquet": ("p.parquet", pd.DataFrame(BY_NAME).to_parquet()),
    "workbook": ("p.xlsx", as_workbook(FRAME)),
    "workbook by another name": ("p.csv", as_workbook(FRAME)),
}


def check(result):
    assert list(result.corpus.ids) == ["7", "8", "9"]
    assert (gold(result), predicted(result)) == (["1", "2", "2"], ["1", "2", ""])
    assert scores(result) == {"1": [0.9, 0.25, 0], "2": [0.1, 0.75, 1]}


@pytest.mark.parametrize("shape", SHAPES)
def test_one_table_in_every_shape(tmp_path, shape):
    check(loaded(tmp_path, SHAPES[shape]))


def test_a_list_of_scores_is_named_by_the_class_list(tmp_path):
    rows = [{"label": "a", "probs": [0.25, 0.75]}, {"label": "b", "probs": [1, 0.0]}]
    for file in (("p.json", json.dumps(rows)), ("p.parquet", pd.DataFrame(rows).to_parquet())):
        assert "--classes" in str(refusal(tmp_path, file))
        assert scores(loaded(tmp_path, file, classes=("b", "a"))) == {"a": [0.75, 0], "b": [0.25, 1]}


def hugging_face(columns, **features):
    table = pa.table(columns).replace_schema_metadata({"huggingface": json.dumps({"info": {"features": features}})})
    parquet.write_table(table, data := io.BytesIO())
    return "c.parquet", data.getvalue()


def test_hugging_face_names_its_classes(tmp_path):
    names, other = ({"_type": "ClassLabel", "names": list(letters)} for letters in ("ba", "xy"))
    corpus = hugging_face({"fine": [0, 0, 1], "label": [1, 0, -1]}, fine=other, label=names)
    result = loaded(tmp_path, ("p.txt", "0\n0\n1\n"), corpus=corpus)
    assert (gold(result)[:2], predicted(result)[:2]) == (["a", "b"], ["b", "b"])
    assert result.corpus.labelled.tolist() == [True, True, False]
    assert gold(loaded(tmp_path, corpus=corpus, gold="fine")) == ["x", "x", "y"]
    assert loaded(tmp_path, corpus=corpus, classes=("m", "n")).corpus.classes == ("m", "n")
    for feature in ([names], {"_type": "List", "feature": names}):
        assert gold(loaded(tmp_path, corpus=hugging_face({"labels": [[0, 1], [0]]}, labels=feature))) == ["a|b", "b"]


def test_a_parquet_column_of_pipeline_answers(tmp_path):
    answers = [[{"label": "a", "score": 0.75}, {"label": "b", "score": 0.25}], [{"label": "b", "score": 1.0}]]
    for kept in (2, 1):
        frame = pd.DataFrame({"label": ["a", "b"], "prediction": [some[:kept] for some in answers]})
        result = loaded(tmp_path, ("p.parquet", frame.to_parquet()))
        assert predicted(result) == ["a", "b"] and scores(result)["b"] == [0.25, 1]


def test_data_frames():
    check(from_frame(FRAME.set_index("id")))
    mixed = pd.DataFrame({"mine": pd.Categorical(["a", "1"]), "theirs": ["a", 1]})
    assert predicted(from_frame(mixed, Reading(gold="mine", predicted=("theirs",)))) == ["a", "1"]
    assert gold(from_frame(pd.DataFrame({"labels": [["a", "b"], []], "pred": [["a"], ["b"]]}))) == ["a|b", ""]
    with pytest.raises(Refusal):
        from_frame(FRAME.iloc[:0])


@pytest.mark.parametrize(
    "content",
    ['["sport", "sport", "finance", "sport"]', '{"d4": "sport", "d1": "sport", "d2": "sport", "d3": "finance"}'],
)
def test_bare_json_answers(tmp_path, content):
    assert predicted(loaded(tmp_path, ("p.json", content), corpus=GOLD)) == ["sport", "sport", "finance", "sport"]


def test_json_keeps_long_ids_and_survives_half_an_emoji(tmp_path):
    content = '{"id": 9007199254740993, "text": "\\ud83d", "label": true}\n{"id": 2, "label": null}\n'
    result = loaded(tmp_path, corpus=("c.jsonl", content))
    assert (result.corpus.ids[0], gold(result), texts(result)) == ("9007199254740993", ["true"], ["\ufffd"])
    assert "unlabelled" in findings(result)


@pytest.mark.parametrize(
    ("content", "said"),
    [
        ('{"label": "a"}\n{"label": "b', "line 2"),
        ('[{"label": "a"},\n {"label": "b"}', "line 2"),
        ('[{"label": "a"}, 3]', "record 2"),
        ('{"label": "a", "x": ' + "[" * 64 + "]" * 64 + "}", "64 deep"),
        ("[" * 100_000, "64 deep"),
        ("[]", "no documents"),
        ('[{"label": "a", "score_a": 0.5}, {"label": "b", "score_a": NaN}]', "not a number"),
        ('[{"label": "a", "scores": {"a": 0.5}}, {"label": "b", "scores": {"a": "high"}}]', "high"),
        ('[{"gold": "a", "out": {"label": "a", "score": 0.5}}, {"out": {"label": "a", "score": "high"}}]', "high"),
    ],
    ids=lambda value: value[:20],
)
def test_broken_json(tmp_path, content, said):
    assert said in str(refusal(tmp_path, ("p.json", content)))


def test_excel_habits(tmp_path):
    def change(book):
        sheet = book["结果"]
        sheet.merge_cells("A1:D1")
        sheet.merge_cells("C4:C5")
        sheet["A4"].number_format = "000"
        sheet["D4"].number_format = "0%"
        sheet["H20"].number_format = "0.00"

    rows = [
        ["十二月评测"],
        [],
        ["编号", "文本", "标签", "P(TRUE)"],
        [7, datetime.datetime(2024, 1, 2), True, 0.9],
        [8.0, "a_x000D_b", None, "0,5"],
        [],
        ["x", 1.5, False, 0],
    ]
    result = loaded(tmp_path, workbook({"说明": [["Read me first"], ["Thanks"]], "结果": rows, "empty": []}, change))
    assert result.corpus.source.sheet == "结果"
    assert (list(result.corpus.ids), texts(result)) == (["007", "8", "x"], ["2024-01-02", "a\rb", "1.5"])
    assert (gold(result), scores(result)["TRUE"]) == (["TRUE", "TRUE", "FALSE"], [0.9, 0.5, 0])


def test_sheets(tmp_path):
    first, second = [["text", "label"], ["one", "a"]], [["text", "label"], ["two", "b"], ["three", "b"]]
    book = workbook({"old": first, "new": second})
    assert refusal(tmp_path, corpus=book).question.choices == ("old", "new", "*")
    assert gold(loaded(tmp_path, corpus=book, sheet="*", gold="sheet")) == ["old", "new", "new"]
    assert gold(loaded(tmp_path, corpus=book, sheet="NEW")) == ["b", "b"]
    assert "newer" in str(refusal(tmp_path, corpus=workbook({"old": first}), sheet="newer"))
    splits = loaded(tmp_path, corpus=workbook({"训练集": first, "测试集": second})).corpus.splits
    assert list(splits) == ["train", "test", "test"]


@pytest.mark.parametrize("suffix", ["xls", "ods"])
def test_other_workbooks(tmp_path, suffix):
    result = loaded(tmp_path, Path(__file__).parents[2] / "resources" / "packaging" / f"smoke_table.{suffix}")
    assert result.corpus.source.format == suffix.upper()
    assert (gold(result)[:3], predicted(result)[:3]) == (["体育", "财经", "体育"], ["体育", "财经", "财经"])


def test_rows_and_columns_keep_their_places_on_the_sheet(tmp_path):
    path = write(tmp_path, *workbook({"s": [[], [], [None, "id", "label"], [None, 1, "a"], [], [None, 2.5, "#N/A"]]}))
    table = read_table(path, Reading())
    assert (table.lines.tolist(), table.columns["label"].to_pylist()) == ([4, 6], ["a", ""])
    assert sheet_rows(open_path(path))["s"][2:4] == [["", "id", "label"], ["", "1", "a"]]


def test_a_stray_cell_far_away_costs_nothing_and_is_kept(tmp_path, monkeypatch):
    monkeypatch.setattr(limits.CELLS, "most", 1000)
    rows = [["id", "label"], *([number, "ab"[number % 2]] for number in range(99))]
    path = write(tmp_path, *workbook({"s": rows}, lambda book: book["s"].cell(3, 16384, "stray")))
    columns = [column.to_pylist()[:2] for column in read_table(path, Reading()).columns.values()]
    assert columns == [["0", "1"], ["a", "b"], ["", "stray"]]
    assert "1,000 cells" in str(refusal(tmp_path, workbook({"s": [list(range(30)), *rows]})))


def open_document(*rows):
    spaces = " ".join(f'xmlns:{n}="urn:oasis:names:tc:opendocument:xmlns:{n}:1.0"' for n in ("office", "table", "text"))
    cell = '<table:table-cell office:value-type="string"><text:p>{}</text:p></table:table-cell>'.format
    body = "".join(
        f"<table:table-row>{''.join(one if '<' in one else cell(one) for one in row)}</table:table-row>" for row in rows
    )
    with zipfile.ZipFile(data := io.BytesIO(), "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest/>")
        archive.writestr(
            "content.xml",
            f'<office:document-content {spaces}><office:body><office:spreadsheet><table:table table:name="s">{body}'
            "</table:table></office:spreadsheet></office:body></office:document-content>",
        )
    return "p.ods", data.getvalue()


def test_open_document_habits(tmp_path):
    gap = '<table:table-cell table:number-columns-repeated="16382"/>'
    book = open_document(["id", "text", "label"], ["1", gap, "stray"], ["2", "t", "a"])
    assert gold(loaded(tmp_path, corpus=book)) == ["a"]
    assert len(sheet_rows(open_path(write(tmp_path, *book)))["s"][0]) < 50
    merged = open_document(["id", "label"], ["1", '<table:table-cell table:number-rows-spanned="2"/>'])
    assert "merged" in str(refusal(tmp_path, corpus=merged))


def test_the_zeros_that_stand_for_uncalculated_formulas_are_no_predictions(tmp_path):
    with xlsxwriter.Workbook(path := tmp_path / "p.xlsx") as book:
        sheet = book.add_worksheet()
        for at, row in enumerate([["label", "prediction"], [1, "=A2"], [0, "=A3"]]):
            sheet.write_row(at, 0, row)
    assert read_table(path, Reading()).columns["prediction"].to_pylist() == ["", ""]


def test_an_office_file_that_is_no_open_workbook(tmp_path):
    assert "password" in str(refusal(tmp_path, ("p.xlsx", b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + bytes(900))))
    assert "no workbook" in str(refusal(tmp_path, ("p.xls", "<html><table><tr><td>label</td></tr>\n</table></html>")))


def test_a_folder_of_split_tables(tmp_path):
    write(tmp_path, "c/README.md", "About")
    write(tmp_path, "c/class.txt", "finance\nsport\n")
    write(tmp_path, "c/train.csv", "id,text,label\n1,late goal,1\n2,rates fall,0\n")
    write(tmp_path, "c/validation.jsonl", '{"ID": 1, "sentence": "cup final", "category": 1}\n')
    write(tmp_path, "c/test.tsv.gz", gzip.compress(b"id\ttext\n1\tbonds rise\n"))
    result = loaded(tmp_path, corpus=tmp_path / "c")
    assert (result.corpus.name, list(result.corpus.splits)) == ("c", ["train", "train", "dev", "test"])
    assert (gold(result), texts(result)) == (["sport", "finance", "sport"], ["late goal", "rates fall", "cup final"])
    write(tmp_path, "c/train.csv", "id,text,label\n1,late goal,1\n1,rates fall,0\n")
    assert "train.csv, line 3" in str(refusal(tmp_path, "id,pred\n1,sport\n", corpus=tmp_path / "c"))
    write(tmp_path, "c/train2.csv", "id,label\n1,1\n")
    write(tmp_path, "c/train1.csv", "id,label\n1,1\n")
    (tmp_path / "c/train.csv").unlink()
    assert "train1.csv, train2.csv" in str(refusal(tmp_path, corpus=tmp_path / "c"))


def mutated(data, chance):
    data = bytearray(data)
    for _round in range(chance.randint(1, 4)):
        at = chance.randrange(len(data) + 1)
        pieces = [b"", b'"', b",", b"\t", b"\n", b"[", b"]", b"{}", b"null", b"1e999", b"|", b"\xff", b"\0", b"-", b";"]
        piece = chance.choice([*pieces, data[chance.randrange(len(data) + 1) :][:9]])
        data[at : at + chance.choice([0, 0, 1, 1, 5, 12, len(data)])] = piece
    return bytes(data)


SEEDS = SHAPES | {
    "CSV": (
        "p.csv",
        'id,split,label,pred_a,score_x,score_y\n1,dev,x|y,"[""x""]",0.5,1\n2,test,x,y,,7%\n3,test,y,y,1,0\n',
    ),
    "lone score": (
        "p.csv",
        "id;label;prediction;score\nd1;sport;sport;0,9\nd2;finance;sport;0,6\nd3;sport;;\nd4;;;1\n",
    ),
    "lines": ("p.txt", "d1\tsport\nd2\tsport\nd3\tfinance\nd4\tsport\n"),
    "matrix": ("p.txt", "0.2 0.8\n0.9 0.1\n0 1\n0.6 0.4\n"),
}


@pytest.mark.parametrize("seed", SEEDS)
def test_a_mutated_file_gives_a_result_or_a_refusal(tmp_path, seed, rounds=25):
    name, content = SEEDS[seed]
    chance = random.Random(seed)
    for _round in range(rounds):
        file = (name, mutated(content if isinstance(content, bytes) else content.encode(), chance))
        options = chance.choice([{}, {"corpus": GOLD}, {"corpus": file, "missing": "skip"}, {"classes": ("a", "b")}])
        try:
            assert len(loaded(tmp_path, file, **options))
        except Refusal as error:
            assert error.cause
