import json

import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFileDialog

from evenpoint import agreement
from evenpoint_gui.review.annotation_dialogs import ColumnsDialog, OrderDialog


@pytest.fixture
def user(window, settle, monkeypatch, tmp_path):
    """Triggers actions, and picks a file in whichever dialog they open."""

    class User:
        def writes(self, name, *lines):
            (tmp_path / name).write_text("\n".join(lines) + "\n", encoding="utf-8")
            return tmp_path / name

        def picks(self, run, *paths):
            names = list(map(str, paths))
            monkeypatch.setattr(QFileDialog, "getOpenFileNames", lambda *_args: (names, ""))
            monkeypatch.setattr(QFileDialog, "getSaveFileName", lambda *_args: (names[0], ""))
            monkeypatch.setattr(QFileDialog, "getExistingDirectory", lambda *_args: names[0])
            run()
            settle()
            settle()

        def sees(self, key):
            return next(block for block in window.agreement.page.blocks if getattr(block, "key", "") == key)

    yield User()
    window.state.close()


def test_from_columns_through_saved_work_to_a_final_corpus(window, user, qtbot, tmp_path):
    actions = window.controls.annotators
    user.picks(actions.open.trigger, user.writes("v.csv", "p,q,r,s", "x,x,hot,hot", "y,x,hot,cold", "y,y,cold,cold"))
    dialog = window.findChild(ColumnsDialog)
    for at in (0, 1):
        assert not dialog.ok.isEnabled()
        dialog.list.item(at).setCheckState(Qt.CheckState.Checked)
    user.picks(dialog.ok.click)
    user.picks(window.agreement.view.buttons[2].click)
    assert window.agreement.page.views["pairs"].isVisible()
    user.picks(window.agreement.settle.click)
    assert window.review.card.row == 1
    for key in (Qt.Key.Key_Down, Qt.Key.Key_Return):
        user.picks(lambda key=key: qtbot.keyClick(window.focusWidget(), key))
    user.picks(window.work_files.save, saved := tmp_path / "w.evenpoint")
    window.state.close()
    assert agreement(saved).scorecards()["settled_accuracy"].tolist() == [1, 0]
    user.picks(lambda: window.open_paths([saved]))
    user.picks(actions.final.trigger, final := tmp_path / "final.jsonl")
    records = [json.loads(line) for line in final.read_text(encoding="utf-8").splitlines()]
    assert [record["label"] + record["q"] for record in records] == ["xx", "yx", "yy"]
    user.picks(actions.feedback.trigger, tmp_path)
    assert (tmp_path / "feedback-q.xlsx").exists()


def test_the_roles_of_a_row_per_annotation_and_check_questions(window, user):
    actions = window.controls.annotators
    lines = [f"w{who}\titem{row}\t{'xy'[(row + (who == 2)) % 2]}" for row in range(20) for who in range(3)]
    user.picks(actions.open.trigger, user.writes("v.txt", *lines))
    dialog = window.findChild(ColumnsDialog)
    dialog.shape.buttons[1].click()
    for choice, index in zip(dialog.roles, (1, 2, 3), strict=True):
        choice.setCurrentIndex(index)
        choice.activated.emit(index)
    user.picks(dialog.ok.click)
    assert user.sees("verdict").text == "w2 is right least often."
    user.picks(actions.checks.trigger, user.writes("checks.csv", "id,label", "item0,x", "item1,y"))
    columns = {column.title: column.values for column in user.sees("scorecards").columns}
    assert columns["On check questions"].tolist() == [1, 1, 0]
    user.picks(lambda: window.agreement.pick(user.sees("scorecards").documents(2, 0)))
    assert len(window.review.card.queue) == 20


def test_files_are_matched_on_text_and_a_scale_is_put_in_order(window, user, answer_questions):
    answer_questions(lambda *_args, **choices: next(iter(choices)))
    first = user.writes("a.csv", "id,text,label", "1,one,bad", "2,two,good", "3,three,so-so")
    second = user.writes("b.csv", "id,text,label", "1,three,good", "2,one,bad", "3,two,good")
    user.picks(window.controls.annotators.open.trigger, first, second)
    assert window.state.snapshot.annotations.disputed.tolist() == [False, False, True]
    user.picks(window.controls.annotators.ordered.trigger)
    dialog = window.findChild(OrderDialog)
    dialog.order.list.setCurrentRow(2)
    dialog.order.up.click()
    user.picks(dialog.ok.click)
    assert window.state.snapshot.annotations.votes.steps.tolist() == [0, 2, 1]
    assert user.sees("figures").items[0].title == "Ordinal alpha"
    assert window.controls.annotators.ordered.isChecked()
