import json
import shutil

import openpyxl
import pytest
from PySide6.QtCore import QEvent, Qt
from PySide6.QtGui import QInputMethodEvent, QKeyEvent
from PySide6.QtWidgets import QApplication, QDialog, QFileDialog, QMessageBox, QPushButton

from evenpoint.project.file import peek
from evenpoint.project.project import drafts_in
from evenpoint.report.sections.work import work_sections
from evenpoint_gui.launch import main
from evenpoint_gui.review import recovery
from evenpoint_gui.review.card import ReviewCard
from evenpoint_gui.review.dealing import DealDialog
from evenpoint_gui.shell.window import Window

Key = Qt.Key
GOLD, SVM, NB = "aaaabbbbcccc", "baaaabbbaccc", "baaaabbbccca"
NAMES = {"a": "arts", "b": "business", "c": "体育"}


def write(path, lines):
    path.write_text("\n".join(lines) + "\n", encoding="utf-8")
    return path


@pytest.fixture
def files(tmp_path):
    (data := tmp_path / "data").mkdir()
    corpus = write(
        data / "corpus.csv", ["id,text,label", *(f"d{n},<b>text {n},{NAMES[x]}" for n, x in enumerate(GOLD))]
    )
    models = [
        write(data / f"{name}.csv", ["id,prediction", *(f"d{n},{NAMES[x]}" for n, x in enumerate(given))])
        for name, given in (("svm", SVM), ("nb", NB))
    ]
    return [corpus, *models]


@pytest.fixture(autouse=True)
def user(monkeypatch, answer_questions):
    """Answers the modal questions: set `.answers` and `.path`, and read `.asked`."""

    class User:
        def __init__(self):
            self.answers, self.asked, self.path = [], [], None

    def choose(_parent, text, **options):
        user.asked.append(text)
        return user.answers.pop(0) if user.answers else "keep" if "keep" in options else list(options)[-1]

    user = User()
    answer_questions(choose)
    monkeypatch.setattr(QFileDialog, "getSaveFileName", lambda *_args: (str(user.path or ""), ""))
    monkeypatch.setattr(QFileDialog, "getOpenFileNames", lambda *_args: ([str(user.path)], ""))
    return user


@pytest.fixture
def wait(settle):
    return lambda: [settle() for _round in range(2)]


@pytest.fixture
def reviewing(window, wait, files):
    window.open_paths(files)
    wait()
    window.show_tab("review")
    wait()
    yield window
    window.state.close()


@pytest.fixture
def press(qtbot, window, wait):
    def send(*keys):
        for key in keys:
            (qtbot.keyClicks if isinstance(key, str) else qtbot.keyClick)(window.focusWidget(), key)
            wait()

    return send


def messages(window):
    boxes = [box for box in window.findChildren(QMessageBox) if box.isVisible()]
    texts = " ".join(box.text() for box in boxes)
    for box in boxes:
        box.accept()
    return texts


def made(window):
    return [(d.action, *d.labels) for step in window.state.snapshot.steps for d in step.edits]


def accuracy(window):
    return round(window.state.analysis.results[0].overall["accuracy"] * len(GOLD))


def test_the_keyboard_alone_accepts_keeps_skips_picks_notes_and_undoes(reviewing, press):
    card = reviewing.review.card
    first, label, suggested = card.row, card.label.text(), card.proposal.text()
    assert card.text.toPlainText() == f"<b>text {first}"
    assert "svm and nb predict" in card.reason.text()
    press(Key.Key_Tab, "not sure", Key.Key_Return, Key.Key_Return)
    assert (made(reviewing), reviewing.state.snapshot.corrections().edits[0].note) == (
        [("relabel", suggested)],
        "not sure",
    )
    press(Key.Key_Left)
    assert (made(reviewing), card.row, card.note.text()) == ([], first, "not sure")
    press(Key.Key_Space, Key.Key_Right, "BUS", Key.Key_Return)
    assert [made(reviewing)[0], made(reviewing)[1][0], made(reviewing)[2]] == [
        ("keep", label),
        "skip",
        ("relabel", "business"),
    ]
    assert reviewing.review.progress.text() == "2 of 4 checked"


def test_a_slip_or_a_held_key_decides_nothing_and_a_new_class_must_be_chosen(reviewing, press):
    held = QKeyEvent(QEvent.Type.KeyPress, Key.Key_Return, Qt.KeyboardModifier.NoModifier, "", autorep=True)
    QApplication.sendEvent(reviewing.review.card.picker, held)
    press("new one", Key.Key_Left, Key.Key_Return)
    assert made(reviewing) == []
    press(Key.Key_Down, Key.Key_Return)
    assert made(reviewing) == [("relabel", "new one")]


def test_keys_meant_for_an_input_method_decide_nothing(reviewing, press):
    picker = reviewing.review.card.picker
    QApplication.sendEvent(picker, QInputMethodEvent("tiyu", []))
    press(Key.Key_Left, Key.Key_Return)
    commit = QInputMethodEvent()
    commit.setCommitString("体")
    QApplication.sendEvent(picker, commit)
    assert made(reviewing) == []
    press(Key.Key_Return)
    assert made(reviewing) == [("relabel", "体育")]


def test_several_labels_are_switched_on_and_off(window, wait, press, tmp_path):
    lines = ["id,text,label,prediction", "1,t,x|y,x|y", "2,u,x,y", "3,v,y,y", "4,w,z,z"]
    window.open_paths([write(tmp_path / "multi.csv", lines)])
    wait()
    window.show_tab("review")
    wait()
    window.review.card.picker.setFocus()
    before = set(window.review.card.proposal.text().split(", "))
    press("z", Key.Key_Return, Key.Key_Return)
    assert set(made(window)[0][1:]) == before | {"z"}
    window.state.close()


def test_the_switch_changes_every_figure_and_brings_the_caveat(reviewing, press, wait, qtbot):
    controls = reviewing.controls
    assert not controls.switch.isVisible()
    press(Key.Key_Return)
    assert accuracy(reviewing) == 9
    qtbot.mouseClick(controls.switch.buttons[1], Qt.MouseButton.LeftButton)
    qtbot.mouseClick(reviewing.review.view.buttons[1], Qt.MouseButton.LeftButton)
    wait()
    assert accuracy(reviewing) == 10
    table = next(
        block for block in work_sections(reviewing.state.snapshot)[0].blocks if block.key == "before-and-after"
    )
    assert [column.values[-1] * 12 for column in table.columns[2:]] == pytest.approx([9, 10, 1])
    assert "before-and-after" in reviewing.review.page.views
    reviewing.show_tab("confusion")
    assert controls.banner.isVisible()


def test_the_random_sample_hides_the_predictions_and_estimates(reviewing, press, wait):
    reviewing.review.queues.set_value("random")
    reviewing.review.refresh()
    wait()
    assert not reviewing.review.card.proposal.isVisible()
    assert not reviewing.workspace.documents.isVisible()
    press(Key.Key_Return, Key.Key_Space, Key.Key_Space, "new", Key.Key_Down, Key.Key_Return)
    assert reviewing.review.about.text().startswith("1 of 3 random labels were wrong")


def test_any_listed_document_can_be_relabelled(reviewing, wait, qtbot):
    reviewing.show_tab("metrics")
    reviewing.workspace.documents.relabel_requested.emit(1)
    picker = reviewing.findChild(QDialog).findChild(ReviewCard).picker
    qtbot.keyClicks(picker, "bus")
    qtbot.keyClick(picker, Key.Key_Return)
    wait()
    assert (made(reviewing), accuracy(reviewing)) == ([("relabel", "business")], 8)


def test_unsaved_work_outlives_other_files_and_is_offered_back(reviewing, press, wait, user, files):
    press(Key.Key_Return)
    reviewing.open_anew(files[:2])
    wait()
    assert len(reviewing.state.snapshot.corrections().changed) == 1
    reviewing.open_sample()
    wait()
    assert "are kept" in messages(reviewing)
    assert made(reviewing) == []
    user.answers = ["resume"]
    reviewing.open_anew(files)
    wait()
    assert len(reviewing.state.snapshot.corrections().changed) == 1


def test_closing_asks_and_the_next_start_offers_the_work(reviewing, press, user, qtbot):
    press(Key.Key_Return)
    user.answers = ["stay", "save", "keep", "resume"]  # the Save dialog is cancelled
    assert [reviewing.close() for _attempt in range(3)] == [False, False, True]
    qtbot.addWidget(later := Window())
    qtbot.waitUntil(lambda: bool(later.state.snapshot.corrections()))
    assert len(later.state.snapshot.corrections().changed) == 1
    later.state.close()


def test_saved_work_is_offered_back_only_after_a_crash(reviewing, press, user, tmp_path):
    press(Key.Key_Return)
    user.path = tmp_path / "w.evenpoint"
    reviewing.work_files.save()
    drafts = reviewing.state.project.drafts
    assert not drafts_in(drafts)
    reviewing.state.project.file.close()  # all that a crash does
    assert [work.path for work in recovery.waiting(drafts)] == [user.path]
    reviewing.state.close()
    assert not recovery.waiting(drafts)


def test_a_language_switch_carries_the_work_over_without_asking(reviewing, press, user, qtbot):
    press(Key.Key_Return)
    path, setup = reviewing.state.close()
    assert reviewing.close()
    qtbot.addWidget(other := Window())
    other.take_over_from(reviewing, path, setup)
    qtbot.waitUntil(lambda: bool(other.state.snapshot.corrections()))
    assert (len(other.state.snapshot.corrections().changed), user.asked) == (1, [])
    other.state.close()


def test_moved_and_changed_sources(reviewing, press, wait, user, tmp_path, files, capsys):
    row = reviewing.review.card.row
    press(Key.Key_Return, Key.Key_Return)
    reviewing.state.change(beta=2.0)
    reviewing.state.use_corrected(True)
    user.path = saved = tmp_path / "w.evenpoint"
    reviewing.work_files.save()
    wait()
    reviewing.state.close()
    assert main(["report", str(saved), "--json", "--out", str(tmp_path / "csv")]) == 0
    assert json.loads(capsys.readouterr().out)["models"][0]["accuracy"] == 11 / 12
    assert (tmp_path / "csv" / "review" / "before-and-after.csv").exists()

    user.path = shutil.move(files[0].parent, tmp_path / "moved") / "corpus.csv"
    write(user.path, user.path.read_text(encoding="utf-8").replace(f"text {row},", "edited,").splitlines())
    user.answers = ["file"]
    reviewing.open_paths([saved])
    wait()
    said = messages(reviewing)
    assert "1 decision was made on a document that has since changed" in said
    assert "last open: corpus.csv" in said
    assert (accuracy(reviewing), reviewing.state.settings.beta) == (10, 2)
    reviewing.state.close()
    assert (len(peek(saved).edits), peek(saved).setup.missing()) == (2, [])


def test_a_decision_that_cannot_be_written_does_not_move_on(reviewing, press, user):
    press(Key.Key_Space)
    card = reviewing.review.card
    row = card.row
    reviewing.state.project.file._database.execute("PRAGMA max_page_count = 1")
    card.note.setText("long " * 5000)
    press(Key.Key_Return)
    assert (card.row, len(made(reviewing))) == (row, 1)
    assert "disk is full" in user.asked[-1]


def test_a_damaged_file_leaves_the_open_work(reviewing, press, tmp_path):
    press(Key.Key_Return)
    reviewing.open_paths([write(tmp_path / "bad.evenpoint", ["x" * 200])])
    assert "damaged" in messages(reviewing)
    assert len(made(reviewing)) == 1


def test_a_workbook_round_trip_shows_conflicts(reviewing, press, wait, user, tmp_path):
    user.path = tmp_path / "helper.xlsx"
    (exports := reviewing.controls.exports).deal(*exports.current)
    reviewing.findChild(DealDialog).ok.click()
    wait()
    assert "was written" in messages(reviewing)
    workbook = openpyxl.load_workbook(user.path)
    for row in workbook.active.iter_rows(min_row=2):
        row[6].value = row[4].value
    workbook.save(user.path)
    reviewing.review.card.keep.click()
    reviewing.controls.exports.take_back()
    wait()
    assert [action for action, _label in made(reviewing)] == ["keep", "relabel", "relabel", "relabel"]
    next(each for each in reviewing.findChildren(QPushButton) if each.text() == "Settle the conflicts").click()
    wait()
    press(Key.Key_Return)
    assert len(reviewing.state.snapshot.corrections().changed) == 4


def test_the_commands(files, tmp_path, capsys):
    assert (
        main(["suspects", "--corpus", *map(str, files), "--top", "2", "--json", "--out", str(tmp_path / "s.xlsx")]) == 0
    )
    found = json.loads(capsys.readouterr().out)["suspects"]
    assert sorted((each["id"], each["label"], each["suggested"]) for each in found) == [
        ("d0", "arts", "business"),
        ("d4", "business", "arts"),
    ]
    assert main(["agreement", *map(str, files[1:]), "--out", str(tmp_path / "a.pdf")]) == 0
    assert "Krippendorff's alpha" in capsys.readouterr().out
    assert (tmp_path / "a.pdf").read_bytes().startswith(b"%PDF")
    assert main(["agreement", str(files[0])]) == 2
    assert "--annotator" in capsys.readouterr().err
