import hashlib
import json
import subprocess
import sys

import pandas as pd
import pytest

import evenpoint
from evenpoint.base.i18n import set_language
from evenpoint.report.sections.appendix import inputs_section
from evenpoint_gui.launch import main


@pytest.fixture
def run(capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "p.csv").write_text("label,prediction\n体育,体育\n体育,财经\n财经,财经\n教育,财经\n", encoding="utf-8")

    def running(*words):
        return main(["--lang", "en", *words]), *capsys.readouterr()

    yield running
    set_language("en")


def test_json_has_null_for_what_is_undefined(run):
    status, out, err = run("report", "p.csv", "--json", "--beta", "2")
    model = json.loads(out)["models"][0]
    assert (status, err, model["name"], model["accuracy"]) == (0, "", "p", 0.5)
    assert model["classes"]["教育"]["precision"] is None
    assert model["classes"]["体育"]["f_beta"] == pytest.approx(5 / 9)
    assert model["confusion"] == {"体育": {"体育": 1, "财经": 1}, "教育": {"财经": 1}, "财经": {"财经": 1}}


def test_the_summary_is_readable(run):
    _, out, _ = run("report", "p.csv")
    assert "never predicts the class 教育" in out
    assert "Macro average" in out


def test_classes_may_come_from_a_file(run, tmp_path):
    (tmp_path / "q.csv").write_text("label,prediction\nb,0\na,1\n", encoding="utf-8")
    (tmp_path / "names").write_text("b\na\n", encoding="utf-8")
    for classes in ("names", "b, a"):
        assert json.loads(run("report", "q.csv", "--classes", classes, "--json")[1])["models"][0]["accuracy"] == 1


def test_out_may_repeat(run, tmp_path):
    assert run("report", "p.csv", "--out", "tables", "--out", "r.xlsx")[0] == 0
    assert {"index.csv", "confusion-matrix.csv"} <= {path.name for path in (tmp_path / "tables").iterdir()}
    assert (tmp_path / "r.xlsx").exists()


@pytest.mark.parametrize(
    ("words", "named"),
    [
        (["report"], "--corpus"),
        (["report", "absent.csv"], "absent.csv"),
        (["report", "p.csv", "--beta", "0"], "--beta"),
        (["report", "p.csv", "--beta", "nan"], "--beta"),
        (["report", "p.csv", "--beta", "two"], "two"),
        (["report", "p.csv", "--level", "0"], "--level"),
        (["report", "p.csv", "--map", "nothing"], "FROM=TO"),
        (["report", "p.csv", "--exclude", "typo"], "typo"),
        (["report", "p.csv", "--metric", "speed"], "speed"),
        (["report", "p.csv", "--wrong"], "--wrong"),
        (["report", "--corpus", "p.csv", "--corpus", "q.csv"], "--corpus can be given only once"),
        (["report", "p.csv", "--threshold", "0.5", "--best", "youden"], "--threshold and --best"),
        (["report", "p.csv", "--gold"], "--gold needs 1 value"),
        (["report", "p.csv", "--join", "luck"], "id|text|row"),
        (["report", "p.csv", "--sections", "metrics,jokes"], "confusion"),
        (["report", "p.csv", "--out", "p.csv"], "input files"),
        (["report", "p.csv", "--out", "x.csv"], "folder"),
        (["report", "p.csv", "--out", "absent/x.xlsx"], "x.xlsx"),
    ],
)
def test_a_refusal_is_one_line_with_status_two(run, words, named):
    status, out, err = run(*words)
    assert (status, out, err.count("\n")) == (2, "", 1)
    assert named in err


def test_a_report_without_a_pdf_loads_no_qt():
    code = "import sys; from evenpoint_gui.launch import main; main(['report', '--sample']); "
    code += "sys.exit('PySide6' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], capture_output=True).returncode == 0


def test_the_report_never_gives_the_hash_of_other_bytes_than_it_evaluated(run, tmp_path):
    def hashes():
        return list(inputs_section(analysis).blocks[-1].columns[1].values)

    analysis = evenpoint.evaluate(path := tmp_path / "p.csv").analysis
    assert hashes() == [hashlib.sha256(path.read_bytes()).hexdigest()]
    path.write_bytes(b"something else")
    assert hashes() == ["Changed on disk since it was read"]


def test_a_notebook_can_evaluate_one_split():
    frame = pd.DataFrame({"gold": list("abab"), "predicted": list("baab"), "split": ["train", "train", "test", "test"]})
    assert evenpoint.evaluate(frame, split="test").analysis.evaluation.rows.tolist() == [2, 3]
