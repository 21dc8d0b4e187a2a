import openpyxl
import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFileDialog, QMessageBox

from evenpoint.analysis.listing import Listing
from evenpoint_gui.review.dealing import DealDialog
from loaded import write

CORPUS = "类别,内容\r\n" + "".join(f"{'甲乙'[row % 2]},第{row}篇\r\n" for row in range(8))


@pytest.fixture
def exports(window, settle, tmp_path, monkeypatch):
    window.open_paths([write(tmp_path, "语料.csv", CORPUS), write(tmp_path, "svm.csv", "prediction\n" + "甲\n" * 8)])
    settle()
    window.show_tab("review")
    settle()
    monkeypatch.setattr(QFileDialog, "getSaveFileName", lambda *_: (str(tmp_path / "out"), ""))
    return window.controls.exports


def test_the_corrected_corpus_is_the_users_own_file(window, exports, settle, tmp_path):
    window.state.record("corpus", [window.state.snapshot.corrections().draft(1, ["丙"], "me", "suspects")])
    exports.corpus()
    settle()
    window.state.close()
    assert (tmp_path / "out.csv").read_bytes().decode() == CORPUS.replace("乙,第1篇", "丙,第1篇")


def test_what_cannot_be_kept_is_said_before_anything_is_written(window, exports, settle, tmp_path, monkeypatch):
    asked = []
    monkeypatch.setattr(QMessageBox, "exec", lambda box: asked.append(box.text()))
    write(tmp_path, "语料.csv", CORPUS + "甲,又一篇\r\n")
    exports.corpus()
    settle()
    assert "plain table" in asked[-1]
    assert not list(tmp_path.glob("out*"))


def test_a_queue_is_dealt_to_the_people_named(window, exports, settle, qtbot, tmp_path):
    exports.deal(*exports.current)
    dialog = window.findChild(DealDialog)
    assert not dialog.overlap.isVisible()
    qtbot.keyClicks(dialog.names, "A, B")
    qtbot.keyClick(dialog.overlap, Qt.Key.Key_Up)
    qtbot.mouseClick(dialog.ok, Qt.MouseButton.LeftButton)
    settle()
    sizes = {path.name: openpyxl.load_workbook(path).active.max_row - 1 for path in (tmp_path / "out").iterdir()}
    assert sizes == {"A.xlsx": 3, "B.xlsx": 2}


def test_a_list_of_documents_is_exported_with_its_predictions(window, exports, settle, tmp_path):
    exports.documents(Listing.of(window.state.analysis.evaluation, None, None).matching("第3"))
    settle()
    assert list(openpyxl.load_workbook(tmp_path / "out.xlsx").active.values)[1:] == [("4", "乙", "甲", "第3篇")]
