import os
import random
import sys
import zipfile
from contextlib import suppress

import numpy as np
import pytest

from evenpoint.base.errors import Refusal
from evenpoint.data.inputs import Reading
from evenpoint.readers.formats.class_list import class_names
from evenpoint.readers.io.storage import open_path
from evenpoint.readers.registry import read_table

NEWS = "主队在补时阶段头球破门，以二比一逆转对手。"
linux_only = pytest.mark.skipif(sys.platform != "linux", reason="needs links or names that are bytes")


def make(root, files):
    """`files` maps paths to contents, or lists paths that are their own contents."""
    for name, content in (files if isinstance(files, dict) else {name: name for name in files}).items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return root


def read(root, **reading):
    return read_table(root, Reading(**reading))


def places(table):
    ids, labels = (table.columns[name].to_pylist() for name in ("id", "label"))
    splits = table.columns["split"].to_pylist() if "split" in table.columns else [""] * len(ids)
    return dict(zip(ids, zip(splits, labels, strict=True), strict=True))


LAYOUTS = {
    "plain": {"a/1": ("", "a"), "b/1": ("", "b")},
    "wrapped twice": {"x/y/a/1": ("", "a"), "x/y/b/1": ("", "b")},
    "splits": {"x-train/a/1": ("train", "a"), "验证集/a/1": ("dev", "a"), "test_corpus/b/1": ("test", "b")},
    "answer": {"train/a/1": ("train", "a"), "answer/b/2": ("test", "b")},
    "lone split": {"test/a/1": ("test", "a"), "test/b/1": ("test", "b")},
    "wrapper named like a split": {"my-test/train/a/1": ("train", "a"), "my-test/test/b/1": ("test", "b")},
    "unpacked into itself": {"train/train/a/1": ("train", "a"), "test/a/2": ("test", "a"), "test/b/2": ("test", "b")},
    "splits under classes": {"a/train/1": ("train", "a"), "a/test/2": ("test", "a"), "b/train/3": ("train", "b")},
    "classes named like splits": {"train/1": ("", "train"), "bus/1": ("", "bus"), "test/1": ("", "test")},
    "unlabelled test": {"train/a/1": ("train", "a"), "train/b/1": ("train", "b"), "test/2": ("test", "")},
    "another split": {"train/a/1": ("train", "a"), "test/a/2": ("test", "a"), "extra/a/3": ("extra", "a")},
    "folds are no classes": {"a/fold1/1": ("", "a"), "a/fold2/2": ("", "a"), "b/fold1/3": ("", "b")},
    "two levels": {"p/a/1": ("", "p>a"), "p/b/1": ("", "p>b"), "p/2": ("", "p"), "q/1": ("", "q")},
    "one parent in a split": {
        "train/p/a/1": ("train", "p>a"),
        "train/q/b/1": ("train", "q>b"),
        "test/p/a/2": ("test", "p>a"),
    },
}


@pytest.mark.parametrize("layout", LAYOUTS.values(), ids=LAYOUTS)
def test_layouts_as_folders_and_as_archives(tmp_path, layout):
    table = read(make(tmp_path / "c", list(layout)))
    assert places(table) == layout
    assert table.texts.take(np.arange(len(table))) == table.columns["id"].to_pylist()
    assert not table.ordered
    with zipfile.ZipFile(tmp_path / "c.zip", "w") as archive:
        for name in layout:
            archive.writestr(name, name)
    assert places(read(tmp_path / "c.zip")) == layout


def test_notes_and_hidden_files_are_no_documents_but_an_empty_file_is(tmp_path):
    notes = ["README.md", "数据说明.txt", "p/readme.txt", ".git/x/y", "b/.DS_Store", "b/Thumbs.db", "stray.txt"]
    table = read(make(tmp_path, {"p/a/1": "", "b/cats.txt": "On cats"} | dict.fromkeys(notes, "note")))
    assert list(places(table)) == ["b/cats.txt", "p/a/1"]
    [finding] = table.findings
    assert finding.text.endswith(": stray.txt.")


def test_splits_without_class_folders_go_by_the_names_of_their_files(tmp_path):
    table = read(make(tmp_path, ["train/pos1", "train/neg2", "test/pos3", "test/neg4"]))
    assert set(places(table).values()) == {(split, name) for split in ("train", "test") for name in ("pos", "neg")}


def test_folders_of_tables_are_not_classes(tmp_path):
    with pytest.raises(Refusal, match=r"data/gold\.csv and runs/svm\.csv\. Open one of"):
        read(make(tmp_path, ["data/gold.csv", "runs/svm.csv"]))


def test_copies_need_the_same_name_bytes_and_split(tmp_path):
    files = {"train/a/1": "x", "train/b/1": "x", "train/b/2": "x", "test/c/1": "x", "train/a/0": "", "train/b/0": ""}
    table = read(make(tmp_path, files))
    assert {name: labels for name, (_split, labels) in places(table).items()} == {
        "test/c/1": ["c"],
        "train/a/0": ["a"],
        "train/a/1": ["a", "b"],
        "train/b/0": ["b"],
        "train/b/2": ["b"],
    }
    assert table.findings[0].documents.find().tolist() == [2]
    assert [text for batch in table.texts.batches() for text in batch.to_pylist()] == ["x", "", "x", "", "x"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "gb18030"])
def test_encodings_and_line_ends(tmp_path, encoding):
    table = read(make(tmp_path, {f"{name}/1": f"{NEWS}\r\n{name}".encode(encoding) for name in "ab"}))
    assert table.texts.take(np.arange(2)) == [f"{NEWS}\na", f"{NEWS}\nb"]
    assert not table.findings + table.texts.findings()


def test_the_files_that_are_not_ascii_decide_the_encoding(tmp_path):
    table = read(make(tmp_path, {"a/1": "plain words " * 20_000, "b/1": (NEWS * 3).encode("gbk")}))
    assert table.texts.take(np.array([1])) == [NEWS * 3]


def test_broken_bytes_are_found_and_lead_to_their_document(tmp_path):
    files = {f"a/{number}": NEWS.encode("gbk") for number in range(3)} | {"b/9": NEWS.encode("gbk") + b"\x81"}
    table = read(make(tmp_path, files | {"b/8": "written \ufffd".encode("gb18030")}), encoding="gb18030")
    [finding] = table.texts.findings()
    assert finding.code == "undecodable-bytes"
    assert table.texts.take(finding.documents.find()) == [NEWS + "\ufffd"]


@linux_only
def test_names_unpacked_from_a_windows_archive(tmp_path):
    names = ["体育新闻/比赛结果.txt", "财经新闻/股票市场.txt"]
    table = read(make(tmp_path, {os.fsdecode(name.encode("gbk")): name for name in names}))
    assert places(table) == {name: ("", name[:4]) for name in names}
    assert table.texts.take(np.arange(2)) == table.columns["id"].to_pylist()


@linux_only
@pytest.mark.parametrize("target", ["..", "gone", "link"])
def test_bad_links_are_refused_by_name(tmp_path, target):
    (make(tmp_path, ["a/1", "b/1"]) / "a" / "link").symlink_to(target)
    with pytest.raises(Refusal, match="link"):
        read(tmp_path)


@linux_only
def test_an_unreadable_file_is_refused_by_name(tmp_path):
    (locked := make(tmp_path, ["a/1", "b/locked"]) / "b" / "locked").chmod(0)
    if os.access(locked, os.R_OK):
        pytest.skip("this user reads everything")
    with pytest.raises(Refusal, match="locked"):
        read(tmp_path)


def test_texts_stay_on_disk(tmp_path):
    table = read(make(tmp_path, ["a/1", "b/gone"]))
    (tmp_path / "b" / "gone").unlink()
    with pytest.raises(Refusal, match="gone"):
        table.texts.take(np.array([1]))


@pytest.mark.parametrize("opened", [".", "Sample"])
def test_a_class_list_names_the_folders(tmp_path, opened):
    make(
        tmp_path,
        {"ClassList.txt": "C08\t财经\r\nC10\t体育\r\n".encode("gbk"), "Sample/C08/1": "x", "Sample/C10/1": "y"},
    )
    assert read(tmp_path / opened).class_names == {"C08": "财经", "C10": "体育"}


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("sport\nreal estate\n\n", {"0": "sport", "1": "real estate"}),
        ("1 sport\n2 real estate\n", {"1": "sport", "2": "real estate"}),
        ("sport\t1\nreal estate\t0\n", {"1": "sport", "0": "real estate"}),
        ("体育:0\n财经:1\n", {"0": "体育", "1": "财经"}),
        ("0,sport\n1,finance\n", {"0": "sport", "1": "finance"}),
        ("sport 0\nfinance 1\n", {"0": "sport", "1": "finance"}),
        ("1\tsport\n2\tfinance\n3\tsport\n", {}),
        ("sport\nfinance\nsport\n", {}),
        ("1\n0\n2\n", {}),
    ],
)
def test_class_lists(tmp_path, text, names):
    assert class_names(open_path(make(tmp_path, {"labels.txt": text}) / "labels.txt")) == names


@pytest.mark.parametrize("opened", [".", "reuters", "reuters/cats.txt"])
def test_cats_txt_holds_the_classes(tmp_path, opened):
    cats = "test/7 grain wheat\r\n\r\ntraining/1 acq\r\n"
    make(tmp_path / "reuters", {"cats.txt": cats, "README": "", "test/7": "seven", "training/1": "one", "test/8": ""})
    table = read(tmp_path / opened)
    assert table.columns["id"].to_pylist() == ["test/7", "training/1"]
    assert table.columns["topics"].to_pylist() == [["grain", "wheat"], ["acq"]]
    assert table.texts.take(np.arange(2)) == ["seven", "one"]
    assert "test/8" in table.findings[0].text


def test_a_document_that_cats_txt_lists_must_exist(tmp_path):
    with pytest.raises(Refusal, match=r"line 2.*test/9"):
        read(make(tmp_path, {"cats.txt": "test/7 grain\ntest/9 acq\n", "test/7": "seven"}))


def test_any_tree_gives_a_table_or_a_refusal(tmp_path):
    generator = random.Random(0)
    folders = ["train", "test", "answer", "a", "b", "体育"]
    names = ["1", "2.txt", "README", "cats.txt", "class.txt", "ohsumed.87", "x.sgm", "ann.jsonl"]
    contents = [b"", b"a/1 x y\n", b"a\t\xff\nb\tz", b".I 1\n.U\n", b"<REUTERS >", b'{"id": 1, "text": "", "label": [']
    tables = 0
    for number in range(300):
        paths = [[*generator.choices(folders, k=generator.randrange(4)), generator.choice(names)] for _ in range(5)]
        with suppress(Refusal):
            table = read(make(tmp_path / str(number), {"/".join(path): generator.choice(contents) for path in paths}))
            assert {len(column) for column in table.columns.values()} == {len(table.texts or table)}
            tables += 1
    assert tables > 100
