"""Input past a limit is refused before it is parsed."""

import csv
import gzip
import io
import json
import random

import pytest

from evenpoint.base import limits
from evenpoint.readers.io.counting import running_counts
from loaded import loaded, refusal


@pytest.mark.parametrize("seed", range(20))
def test_records_are_counted_whatever_their_texts_hold(seed):
    chance = random.Random(seed)
    rows = [["".join(chance.choices('a"\n,{}[]', k=chance.randint(1, 9))), "b"] for _ in range(chance.randint(1, 30))]
    records = [{"text": text + "\\", "nested": [{"label": label}, {}]} for text, label in rows]
    csv.writer(table := io.StringIO(), lineterminator="\n\n").writerows(rows)
    lines = "".join(json.dumps(record) + "\n" for record in records)
    for text in (table.getvalue(), lines, json.dumps(records), json.dumps(records, indent=1)):
        cut = text.encode().find(b"b") + 1
        *_, count = running_counts([text.encode()[:cut], text.encode()[cut:]], json=text != table.getvalue())
        assert count == len(rows)


@pytest.mark.parametrize("packed", [False, True])
def test_too_many_records_are_refused_unparsed(tmp_path, monkeypatch, packed):
    monkeypatch.setattr(limits.DOCUMENTS, "most", 15_000)
    monkeypatch.setattr(json.JSONDecoder, "raw_decode", None)
    data = b'{"label": "a"}\n' * 20_000
    file = ("c.jsonl.gz", gzip.compress(data)) if packed else ("c.jsonl", data)
    assert "15,000 documents" in str(refusal(tmp_path, corpus=file))


def test_a_whole_json_export_may_be_a_longer_line_than_a_row(tmp_path, monkeypatch):
    monkeypatch.setattr(limits.LINE, "most", 100)
    assert "a line of more than" in str(refusal(tmp_path, corpus="label,text\na," + "x" * 200))
    export = ("c.json", json.dumps([{"label": "a"}] * 20))
    assert len(loaded(tmp_path, corpus=export)) == 20
    monkeypatch.setattr(limits.JSON_LINE, "most", 200)
    assert "a line of more than" in str(refusal(tmp_path, corpus=export))


@pytest.mark.parametrize(
    "file",
    [
        ("c.csv", "label,a,b,c\nx,1,2,3\n"),
        ("c.txt", "0.1 0.2 0.3 0.4\n"),
        ("c.json", '[{"label": "x", "a": 1, "b": 2, "c": 3}]'),
        ("c.arff", "@relation r\n" + "".join(f"@attribute {name} {{x}}\n" for name in "abcd") + "@data\n{}\n"),
    ],
    ids=lambda file: file[0],
)
def test_too_many_columns(tmp_path, monkeypatch, file):
    monkeypatch.setattr(limits.COLUMNS, "most", 3)
    assert "3 columns" in str(refusal(tmp_path, corpus=file))


def test_a_packed_file_that_is_cut_short(tmp_path):
    assert "cut short" in str(refusal(tmp_path, corpus=("c.csv.gz", gzip.compress(b"label\na\nb\n")[:-9])))
