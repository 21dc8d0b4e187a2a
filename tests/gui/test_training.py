import threading

import numpy as np
import pytest
from PySide6.QtCore import Qt

from evenpoint.base import progress
from evenpoint.data.edits import MapClasses
from evenpoint.data.sample import sample_inputs
from evenpoint.project import training

CORPUS, SVM = (file.path for file in sample_inputs().files[:2])


def names(window):
    return [result.name for result in window.state.analysis.results]


def test_a_corpus_alone_gets_the_built_in_model_which_follows_a_merge(window, settle):
    window.open_paths([CORPUS])
    settle()
    assert names(window) == ["built-in"]
    first, second = window.state.original.classes[:2]
    window.state.record("corpus", [MapClasses(((first, second),))])
    settle()
    settle()
    (result,) = window.state.analysis.results
    assert (len(result.classes), window.state.snapshot.trained.corpus.classes) == (5, result.classes)
    assert sum(column.values for column in result.model.scores.columns.values()) == pytest.approx(
        np.ones(300), abs=1e-4
    )
    window.state.close()


def test_beside_the_users_models_it_waits_to_be_asked(window, settle, qtbot):
    window.open_paths([CORPUS, SVM])
    settle()
    assert (names(window), window.state.snapshot.trained) == (["svm"], None)
    qtbot.mouseClick(window.workspace.sidebar.built_in, Qt.MouseButton.LeftButton)
    settle()
    assert names(window) == ["svm", "built-in"]


def test_a_corpus_that_is_not_learnt_by_itself_asks_for_predictions_again(window, settle, monkeypatch):
    monkeypatch.setattr(training, "is_quick_to_train", lambda corpus: bool(threading.Event().wait(0.3)))
    window.state.opened.connect(lambda: window.show_tab("metrics"))
    window.open_paths([CORPUS])
    settle()
    assert "Add a prediction file" in window.workspace.metrics.page.blocks[0].text


def test_training_holds_up_no_tab_and_stays_cancelled(window, settle, qtbot, monkeypatch):
    def endless(*_arguments, **_options):
        while True:
            progress.step("Training")
            threading.Event().wait(0.01)

    monkeypatch.setattr(training, "built_in_model", endless)
    window.open_paths([CORPUS])
    qtbot.waitUntil(lambda: bool(window.workspace.dataset.page.blocks) and window.status.training.isVisible())
    window.show_tab("metrics")
    qtbot.waitUntil(lambda: "being trained" in "".join(block.text for block in window.workspace.metrics.page.blocks))
    assert not window.workspace.sidebar.built_in.isVisible()
    qtbot.mouseClick(window.status.training.cancel, Qt.MouseButton.LeftButton)
    window.state.change(beta=2.0)
    settle()
    assert (names(window), window.state.background.busy) == ([], False)
    assert window.workspace.sidebar.built_in.isVisible()
