"""The window, used by keyboard alone."""

import threading

from PySide6.QtCore import Qt

from evenpoint.base import progress


def test_enter_presses_the_focused_button_and_the_tab_key_meets_controls_before_the_page(window, qtbot, settle):
    qtbot.keyClick(window.start.sample, Qt.Key.Key_Return)
    settle()
    assert window.focusWidget() is window.workspace.bar
    qtbot.keyClick(window.workspace.bar, Qt.Key.Key_Tab)
    assert window.focusWidget() is window.workspace.metrics.beta


def test_escape_ends_the_search_and_then_closes_the_documents(sample, qtbot):
    pane = sample.workspace.documents
    qtbot.keyClicks(pane.search, "the")
    qtbot.waitUntil(lambda: pane.is_open)
    qtbot.keyClick(pane.search, Qt.Key.Key_Escape)
    assert (pane.search.text(), pane.is_open) == ("", True)
    qtbot.keyClick(pane.search, Qt.Key.Key_Escape)
    assert not pane.is_open


def test_escape_cancels_long_work_before_it_closes_anything(sample, qtbot):
    pane, stopped = sample.workspace.documents, threading.Event()

    def endless():
        try:
            while not stopped.wait(0.005):
                progress.step("Reading")
        finally:
            stopped.set()

    pane.set_open(True)
    pane.table.setFocus()
    sample.state.worker.submit("open", endless, print)
    qtbot.waitUntil(sample.status.progress.cancel.isVisible)
    qtbot.keyClick(pane.table, Qt.Key.Key_Escape)
    qtbot.waitUntil(stopped.is_set)
    assert pane.is_open


def test_space_hides_a_model_and_delete_takes_its_file_out(sample, qtbot, settle):
    models = sample.workspace.sidebar.models
    models.setFocus()
    for key in (Qt.Key.Key_Down, Qt.Key.Key_Space):
        qtbot.keyClick(models, key)
        settle()
    assert [result.name for result in sample.state.analysis.results] == ["svm", "naive-bayes"]
    qtbot.keyClick(models, Qt.Key.Key_Delete)
    settle()
    assert [models.item(row).text() for row in range(models.count())] == ["svm", "naive-bayes"]
