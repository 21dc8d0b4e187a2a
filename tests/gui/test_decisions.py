import csv

import pytest
from PySide6.QtCore import Qt

from evenpoint_gui.tabs import thresholds as thresholds_tab
from evenpoint_gui.tabs.guide import GuideDialog

LEFT = Qt.MouseButton.LeftButton
GOLD = ["ill" if place in (0, 1, 3, 6, 8) else "well" for place in range(12)]
SCORES = [0.95, 0.88, 0.81, 0.74, 0.67, 0.6, 0.53, 0.46, 0.39, 0.32, 0.25, 0.18]


@pytest.fixture
def show(window, settle):
    def tab(key):
        window.workspace.show_tab(key)
        settle()
        return window.workspace.tabs[key]

    return tab


@pytest.fixture
def choose(settle):
    def option(choice, title):
        choice.setCurrentIndex(index := choice.findText(title))
        assert index >= 0
        choice.activated.emit(index)
        settle()

    return option


@pytest.fixture
def enter(qtbot, settle):
    def text(field, typed):
        field.selectAll()
        qtbot.keyClicks(field, typed)
        qtbot.keyClick(field, Qt.Key.Key_Return)
        settle()

    return text


@pytest.fixture
def click(qtbot, settle):
    def button(widget):
        qtbot.mouseClick(widget, LEFT)
        settle()

    return button


@pytest.fixture
def screening(window, settle, show, tmp_path):
    """The Thresholds tab, on twelve documents of dev and the same, scored a little lower, of test."""
    lines = [
        f"{split},{gold},{score - lower:.2f}"
        for split, lower in (("dev", 0), ("test", 0.1))
        for gold, score in zip(GOLD, SCORES, strict=True)
    ]
    (path := tmp_path / "p.csv").write_text("\n".join(["split,label,score_ill", *lines]), encoding="utf-8")
    window.open_paths([path])
    settle()
    return show("thresholds")


def block(tab, key):
    return tab.page._shown[key]


def two_by_two(tab):
    (tp, fn), (fp, tn) = (column.values for column in block(tab, "threshold-table").columns[1:])
    return tp, fp, fn, tn


def test_the_verdict_follows_the_metric(sample, show, choose):
    tab = show("compare")
    assert "on macro F1" in block(tab, "verdict").text
    choose(tab.judged_on, "Accuracy")
    assert "on accuracy" in block(tab, "verdict").text
    assert "McNemar" in block(tab, "grounds").text


def test_two_models_in_detail_lead_to_the_documents_only_one_gets_right(qtbot, sample, show, choose, click):
    tab = show("compare")
    click(tab.view.buttons[1])
    first, second = tab.first.value, tab.second.value
    choose(tab.first, second)
    assert (tab.first.value, tab.second.value) == (second, first)

    table = tab.page.views["agreement"].table
    qtbot.mouseClick(table.viewport(), LEFT, pos=table.visualRect(table.model().index(0, 1)).center())
    right, wrong = (sample.state.analysis.result(name).right for name in (second, first))
    assert sample.state.selection.find().tolist() == sample.state.analysis.evaluation.rows[right & ~wrong].tolist()


def test_an_answer_in_the_guide_sets_the_headline_metric(sample, show, click):
    tab = show("compare")
    click(tab.guide)
    click(tab.findChild(GuideDialog).options["Macro F2"])
    assert (sample.state.settings.metric, sample.state.settings.beta) == ("macro_f_beta", 2)
    assert "macro F2" in block(tab, "verdict").text


def test_dragging_moves_the_other_marker_the_table_and_the_documents(qtbot, window, screening, position_of):
    chart = screening.page.views["threshold-roc"].chart
    viewport = chart.canvas.viewport()
    qtbot.mousePress(viewport, LEFT, pos=position_of(chart, 0.5, 0.9))
    qtbot.mouseMove(viewport, target := position_of(chart, 0, 0.3))
    qtbot.mouseRelease(viewport, LEFT, pos=target)
    assert (screening.threshold.text(), two_by_two(screening)) == ("0.85", (3, 0, 7, 14))
    (marker,) = block(screening, "threshold-pr").markers
    assert (marker.x, marker.y) == ([0.3], [1])
    qtbot.waitUntil(lambda: window.state.selection is not None)
    assert len(window.state.selection.find()) == 7
    assert not window.state.settings.thresholds


def test_a_typed_threshold_counts_everywhere_once_applied(window, screening, enter, click):
    enter(screening.threshold, "0,7")
    enter(screening.threshold, "high")
    assert (screening.threshold.text(), two_by_two(screening)) == ("0.7", (5, 2, 5, 12))
    click(screening.apply)
    result = window.state.analysis.results[0]
    assert (result.model.thresholds, result.overall["accuracy"]) == ({0: 0.7}, 17 / 24)
    assert not screening.apply.isEnabled()


def test_a_preset_sets_the_threshold_and_rarer_positives_move_only_the_pr_curve(screening, choose, enter):
    choose(screening.preset.rule, "Precision at least")
    enter(screening.preset.floor, "1")
    assert screening.threshold.text() == "0.85"
    pr, roc = (block(screening, key).lines[-1].y for key in ("threshold-pr", "threshold-roc"))
    enter(screening.share, "1")
    assert block(screening, "threshold-pr").lines[-1].y[-1] == pytest.approx(0.01) != pr[-1]
    assert (block(screening, "threshold-roc").lines[-1].y == roc).all()


def test_a_target_that_cannot_be_met_says_so(window, settle, show, choose, tmp_path):
    (path := tmp_path / "p.csv").write_text("label,score_ill\nwell,0.9\nill,0.8\nwell,0.1\n", encoding="utf-8")
    window.open_paths([path])
    settle()
    tab = show("thresholds")
    choose(tab.preset.rule, "Precision at least")
    assert "the most is 0.500" in block(tab, "unmet").items[0].text


def test_thresholds_chosen_on_dev_are_exported_and_come_back(
    window, screening, choose, enter, click, tmp_path, monkeypatch
):
    click(screening.view.buttons[1])
    choose(screening.rule.rule, "Recall at least")
    enter(screening.rule.floor, "0.8")
    assert block(screening, "applied-findings").items[0].code == "threshold-optimistic"
    choose(screening.tune_on, "dev")
    assert window.state.analysis.evaluation.split_names == ("test",)

    path = tmp_path / "thresholds.csv"
    monkeypatch.setattr(thresholds_tab, "ask_where_to_save", lambda *_arguments: path)
    monkeypatch.setattr(thresholds_tab, "ask_for_files", lambda *_arguments: [path])
    click(screening.export)
    with path.open(encoding="utf-8-sig", newline="") as file:
        assert list(csv.reader(file)) == [["model", "class", "threshold"], ["p", "ill", "0.53"]]
    click(screening.reset)
    assert window.state.analysis.results[0].model.thresholds == {0: 0.5}
    click(screening.load)
    assert window.state.analysis.results[0].model.thresholds == {0: 0.53}


def test_calibration_shows_its_diagram(screening, show, click):
    click((curves := show("curves")).view.buttons[1])
    assert sum(block(curves, "bins").columns[1].values) == 24
    assert [line.name for line in block(curves, "reliability").lines] == ["Perfect", "p"]


def test_groups_come_weakest_first(sample, show, choose):
    tab = show("groups")
    choose(tab.by, "fold")
    names, sizes, figures = (list(column.values) for column in block(tab, "groups-each").columns[:3])
    assert (sum(sizes), figures) == (len(sample.state.analysis.evaluation), sorted(figures))
    assert names[0] in block(tab, "groups-matrix").title
    choose(tab.group, names[-1])
    assert names[-1] in block(tab, "groups-matrix").title
