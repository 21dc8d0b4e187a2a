import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QInputDialog, QMessageBox

from evenpoint.review.repairs import rename_classes
from evenpoint_gui.shell.filter_bar import ConditionPopup

LEFT = Qt.MouseButton.LeftButton


@pytest.fixture
def click(qtbot, settle):
    return lambda widget, **where: (qtbot.mouseClick(widget, LEFT, **where), settle())


def choose(qtbot, choice, title):
    choice.setCurrentIndex(choice.findText(title) - 1)
    qtbot.keyClick(choice, Qt.Key.Key_Down)


def test_a_filter_is_built_by_clicking_obeyed_and_kept_as_a_slice(sample, qtbot, click, settle, monkeypatch):
    bar, state = sample.workspace.filter, sample.state
    click(bar.add)
    popup = bar.findChild(ConditionPopup)
    choose(qtbot, popup.field, "Gold")
    settle()
    popup.value.setCurrentText("体育 Sport")
    click(popup.ok)
    assert (bar.count.text(), len(state.analysis.evaluation), bar.property("active")) == ("81 of 300", 81, True)
    assert bar.chips.itemAt(0).widget().text().startswith("Gold is “体育 Sport”")
    sample.show_tab("review")
    settle()
    corpus = state.original.corpus
    assert {corpus.classes[code] for code in corpus.gold.single[sample.review.card.queue.rows]} == {"体育 Sport"}

    monkeypatch.setattr(QInputDialog, "getText", lambda *_args, **_options: ("sport", True))
    click(bar.keep)
    assert (len(state.analysis.evaluation), sample.workspace.front) == (300, "groups")
    table = next(block for block in sample.workspace.tabs["groups"].page.blocks if block.key == "slices-1")
    assert [column.values[0] for column in table.columns[:2]] == ["sport", 81]


def test_words_filter_a_chip_removes_them_and_words_that_occur_nowhere_change_nothing(sample, qtbot, click, settle):
    bar = sample.workspace.filter
    qtbot.keyClicks(bar.words, "THE\r")
    settle()
    texts = sample.state.original.corpus.texts.take(sample.state.original.rows)
    assert len(sample.state.analysis.evaluation) == sum("the" in text.lower() for text in texts) > 0
    qtbot.keyClicks(bar.words, "zzzz\r")
    settle()
    assert "no document" in sample.findChild(QMessageBox).text()
    sample.findChild(QMessageBox).accept()
    assert sample.state.settings.where == ("text~THE",)
    click(bar.chips.itemAt(0).widget())
    assert (len(sample.state.analysis.evaluation), bar.count.isVisible()) == (300, False)


def test_a_chip_follows_a_renamed_class_and_still_removes_its_condition(sample, click, settle):
    bar, state = sample.workspace.filter, sample.state
    state.change(where=("gold=体育 Sport",))
    state.record("corpus", rename_classes(state.snapshot.edited, [("体育 Sport", "Games")]).edits)
    settle()
    chip = bar.chips.itemAt(0).widget()
    assert (chip.text().startswith("Gold is “Games”"), len(state.analysis.evaluation)) == (True, 81)
    click(chip)
    state.undo()
    settle()
    assert len(state.analysis.evaluation) == 300


def test_the_point_on_the_coverage_curve_is_dragged_and_applied(sample, qtbot, click, settle):
    sample.show_tab("thresholds")
    tab = sample.workspace.tabs["thresholds"]
    click(tab.view.buttons[2])
    before = tab.page.blocks[0].text
    canvas = tab.page.views["unsure-plot"].chart.canvas.viewport()
    click(canvas, pos=QPoint(canvas.width() // 2, 30))
    assert "go to people" in before != tab.page.blocks[0].text
    tried = tab.page.blocks[0].text
    click(tab.unsure.apply)
    assert (tab.page.blocks[0].text, sample.state.settings.abstain_below) == (tried, tab.unsure.threshold.value)
    tab.unsure.accuracy.setFocus()
    qtbot.keyClicks(tab.unsure.accuracy, "95\r")
    settle()
    assert sample.state.analysis.abstaining.figures(sample.state.analysis.results[0])["abstaining"]["accuracy"] >= 0.95


def test_a_copied_table_states_the_filter(sample, settle):
    sample.state.change(where=("length>30",))
    settle()
    sample.workspace.metrics.page.views["classes"].actions()[0].trigger()
    assert QGuiApplication.clipboard().text().startswith("Class (Length is above 30)\t")
    QGuiApplication.clipboard().clear()
