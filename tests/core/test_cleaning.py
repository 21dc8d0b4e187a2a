import json

import pandas as pd
import pytest

import evenpoint
from evenpoint.cli.main import run
from evenpoint.data.inputs import InputFile, Inputs
from evenpoint.project.project import Project
from evenpoint.project.setup import Setup
from evenpoint.project.snapshot import Snapshot
from evenpoint.review import repairs
from loaded import write

CORPUS = """编号,类别,文本,数据集,备注
1,体育,进球,训练集,x
2,体育,进球,训练集,
3,财经,降息,训练集,
4,金融,降息,测试集,y
5,,新歌,测试集,
"""


@pytest.fixture
def clean(capsys):
    def command(*words):
        status = run(["clean", "--lang", "en", *map(str, words)], None)
        printed = capsys.readouterr()
        return printed.out if status == 0 else (status, printed.err)

    return command


def test_the_copy_differs_only_where_it_was_repaired(clean, tmp_path):
    source, copy, changes = write(tmp_path, "a.csv", CORPUS), tmp_path / "b.csv", tmp_path / "changes.csv"
    labels = write(tmp_path, "li.csv", "id,label\n5,体育\n9,体育\n")
    options = "--labels", labels, "--rename", "金融=财经", "--drop", "leaks,duplicates", "--changes", changes
    found = json.loads(clean("--corpus", source, *options, "--out", copy, "--json"))
    assert (
        copy.read_text("utf-8")
        == "编号,类别,文本,数据集,备注\n1,体育,进球,训练集,x\n4,财经,降息,测试集,y\n5,体育,新歌,测试集,\n"
    )
    assert (found["dropped"], found["labelled"], found["counts"]) == (2, 1, {"体育": 2, "财经": 1})
    assert ["li.csv, row 3" in warning for warning in found["warnings"]] == [True]
    assert list(pd.read_csv(changes)["Status"]) == ["changed", "renamed", "dropped", "dropped"]
    assert source.read_text("utf-8") == CORPUS


def test_saved_work_is_written_out_and_left_as_it_is(clean, tmp_path):
    project, work = Project(tmp_path / "drafts"), tmp_path / "work.evenpoint"
    project.adopt(Snapshot.read(Setup(Inputs(InputFile(write(tmp_path, "a.csv", CORPUS))))))
    project.record("corpus", repairs.drop(project.snapshot.corrections(), [0]).edits)
    project.save(work)
    project.close()
    saved = work.read_bytes()
    clean(work, "--drop", "leaks", "--out", tmp_path / "b.csv")
    assert (list(pd.read_csv(tmp_path / "b.csv")["编号"]), work.read_bytes()) == ([2, 4, 5], saved)
    assert list(evenpoint.clean(work)["id"]) == ["2", "3", "4", "5"]


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["--rename", "娱乐=体育"], "no class “娱乐”"),
        (["--make-splits", "8"], "such as 8,1,1"),
        (["--make-splits", "1,0,0"], "two splits"),
        (["--drop", "all"], "duplicates"),
        (["--changes", "x.pdf"], ".xlsx or .csv"),
        (["--changes", "a.csv"], "input files"),
    ],
)
def test_a_refusal_writes_nothing(clean, tmp_path, monkeypatch, words, cause):
    monkeypatch.chdir(tmp_path)
    status, message = clean("--corpus", write(tmp_path, "a.csv", CORPUS), *words, "--out", "b.csv")
    assert (status, cause in message, [path.name for path in tmp_path.iterdir()]) == (2, True, ["a.csv"])


def test_a_frame_comes_back_under_its_index_without_copies_that_new_splits_bring_together():
    texts = [f"{n * 7919:x}" for n in (0, *range(20))]
    frame = pd.DataFrame(
        {"text": texts, "label": ["a", *"ab" * 10], "split": ["test", *["train"] * 20]}, range(100, 121)
    )
    cleaned = evenpoint.clean(frame, drop="duplicates", make_splits=(3, 1), rename={"b": "c"})
    assert (list(cleaned.index), cleaned.attrs["counts"]) == ([100, *range(102, 121)], {"a": 10, "c": 10})
    assert set(cleaned["split"]) == {"train", "test"}


@pytest.mark.parametrize(("name", "separator"), [("c.csv", ","), ("c.tsv", "\t")])
def test_a_lone_column_gains_another_with_the_separator_that_its_ending_names(tmp_path, name, separator):
    source, copy = tmp_path / name, tmp_path / f"copy-{name}"
    source.write_text("text\ngood film here\nbad film there\nnice one indeed\nan awful thing\n")
    evenpoint.clean(source, copy, make_splits=(1, 1))
    assert pd.read_csv(copy, sep=separator)["split"].value_counts().to_dict() == {"train": 2, "test": 2}


def test_new_splits_of_a_folder_whose_json_files_hold_one_list_or_several(clean, tmp_path):
    records = [{"text": f"{number}{'xyz'[number % 3] * number}", "label": "ab"[number % 2]} for number in range(40)]
    (source := tmp_path / "source").mkdir()
    write(source, "train.json", json.dumps(records[:20]))
    write(source, "z.json", json.dumps({"dev": records[20:30], "test": records[30:]}))
    clean("--corpus", source, "--only", "*.json", "--make-splits", "60,20,20", "--out", copy := tmp_path / "copy")
    written = [record for path in copy.iterdir() for record in json.loads(path.read_text("utf-8"))]
    assert sorted(written, key=records.index) == records
