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
