import openpyxl

import evenpoint
from evenpoint.data.sample import sample_inputs
from evenpoint_gui.launch import main


def test_the_command_and_python_deal_alike(tmp_path, capsys):
    words = ["--sample", "--queue", "random", "--people", "甲，乙", "--top", "9", "--overlap", "3"]
    assert main(["deal", *words, "--folder", str(tmp_path / "one")]) == 0
    options = {"queue": "random", "people": ["甲", "乙"], "top": 9, "overlap": 3}
    second = evenpoint.deal(corpus=sample_inputs().corpus.path, folder=tmp_path / "two", **options)
    for paths in zip(capsys.readouterr().out.splitlines(), second, strict=True):
        one, other = (list(openpyxl.load_workbook(path).active.values) for path in paths)
        assert (one, len(one)) == (other, 7)


def test_a_corpus_alone_is_dealt_the_labels_that_suspects_lists(tmp_path):
    corpus = sample_inputs().corpus.path
    assert main(["deal", "--corpus", str(corpus), "--people", "A", "--top", "5", "--folder", str(tmp_path / "a")]) == 0
    for path in (tmp_path / "a" / "A.xlsx", *evenpoint.deal(corpus=corpus, people="B", top=5, folder=tmp_path / "b")):
        dealt = [row[0] for row in openpyxl.load_workbook(path).active.values][1:]
        assert dealt == evenpoint.suspects(corpus=corpus, top=5)["id"].tolist()
