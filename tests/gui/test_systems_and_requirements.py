"""Seeds, scales and requirements, by clicking."""

import numpy as np
import pandas as pd
import pytest
from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QDialog

from evenpoint.data.inputs import InputFile, Inputs
from evenpoint_gui.tabs import compare

WORDS = np.array(["low", "mid", "high"])


@pytest.fixture
def seeds(window, settle, tmp_path):
    random, gold = np.random.default_rng(0), np.arange(300) % 3
    runs = {
        f"pred_{name}_seed{seed}": WORDS[np.where(random.random(300) < skill, gold, (gold + 1) % 3)]
        for name, skill in (("good", 0.9), ("poor", 0.6))
        for seed in range(3)
    }
    pd.DataFrame({"label": WORDS[gold], **runs}).to_csv(tmp_path / "runs.csv", index=False)
    window.state.open(Inputs(None, (InputFile(tmp_path / "runs.csv"),)))
    settle()
    window.workspace.show_tab("compare")
    settle()
    return window


@pytest.fixture
def click(qtbot, settle):
    def widget(control):
        qtbot.mouseClick(control, Qt.MouseButton.LeftButton)
        settle()

    return widget


def dialog_of(window):
    return next(each for each in window.findChildren(QDialog) if each.isVisible())


def text_of(window, key):
    return window.workspace.tabs["compare"].page._shown[key].text


def listed(models):
    return [models.item(row).text() for row in range(models.count()) if not models.item(row).isHidden()]


def test_runs_are_listed_under_their_system_and_can_be_renamed_and_moved(seeds, settle):
    models = seeds.workspace.sidebar.models
    assert listed(models) == ["good · 3 runs", "good_seed0", "good_seed1", "good_seed2", "poor · 3 runs"]
    for row, action, answer in ((0, models.rename, "BERT"), (1, models.rename, "first"), (3, models.regroup, "")):
        models.setCurrentRow(row)
        QTimer.singleShot(0, lambda answer=answer: (dialog_of(seeds).setTextValue(answer), dialog_of(seeds).accept()))
        action.trigger()
        settle()
    systems = seeds.state.analysis.comparison.systems
    assert {each.name: len(each.runs) for each in systems} == {"BERT": 2, "good_seed2": 1, "poor": 3}
    assert systems[0].members[0].name == "first"
    models.item(0).setCheckState(Qt.CheckState.Unchecked)
    settle()
    assert text_of(seeds, "verdict") == "good_seed2 is best on macro F1 and beats poor."


def test_requirements_are_stated_judged_and_removed(seeds, qtbot, click):
    tab = seeds.workspace.tabs["compare"]
    click(tab.requirements)
    dialog = dialog_of(seeds)
    qtbot.keyClicks(dialog.rows[0].limit, "80")
    click(dialog.ok)
    assert "end in %" in dialog.problem.text()
    qtbot.keyClicks(dialog.rows[0].limit, "%")
    click(dialog.ok)
    assert text_of(seeds, "acceptance") == "Fail: poor misses a requirement. Pass: good meets every requirement."
    click(tab.requirements)
    assert dialog_of(seeds).rows[0].rule == "macro_f1>=0.8"
    click(dialog_of(seeds).rows[0].remove)
    click(dialog_of(seeds).ok)
    assert "acceptance" not in tab.page.views


def test_classes_are_put_on_a_scale(seeds, click):
    click(seeds.workspace.sidebar.order)
    dialog = dialog_of(seeds)
    click(dialog.classes.down)
    click(dialog.sort["name"])
    assert dialog.classes.names == ("high", "low", "mid")
    dialog.classes.list.setCurrentRow(0)
    click(dialog.classes.down)
    click(dialog.classes.down)
    dialog.scale.click()
    click(dialog.ok)
    assert seeds.state.analysis.evaluation.classes == tuple(WORDS)
    assert "low < mid < high" in seeds.workspace.sidebar.facts.text()
    assert text_of(seeds, "verdict") == "good is best on quadratic kappa and beats poor."


def test_the_table_for_a_paper_is_saved(seeds, click, monkeypatch, tmp_path):
    monkeypatch.setattr(compare, "ask_where_to_save", lambda *_arguments: tmp_path / "table.tex")
    tab = seeds.workspace.tabs["compare"]
    click(tab.view.buttons[2])
    assert "paper" in tab.page.views
    click(tab.save)
    assert r"good & \textbf{" in (tmp_path / "table.tex").read_text("utf-8")
