"""The window, used by clicking."""

import csv
import threading
from dataclasses import replace

import pypdfium2
import pytest
from PySide6.QtCore import QMimeData, QPoint, QPointF, QRectF, Qt, QUrl
from PySide6.QtGui import QDragEnterEvent, QDropEvent, QGuiApplication
from PySide6.QtWidgets import QApplication, QDialog, QFileDialog, QListView, QMessageBox, QPushButton, QToolButton

from evenpoint.base import progress
from evenpoint_gui.importing.dialog import ImportDialog
from evenpoint_gui.shell import appearance
from evenpoint_gui.shell.export import ExportDialog
from evenpoint_gui.shell.menus import Menus
from evenpoint_gui.shell.start import StartPage
from evenpoint_gui.views.chart_dialog import ChartDialog
from evenpoint_gui.widgets import theme

LEFT = Qt.MouseButton.LeftButton
# Asymmetric on purpose: gold a is taken for b three times, and b for a never.
ROWS = [("a", "a", 0.9), ("a", "b", 0.4), ("a", "b", 0.3), ("a", "b", 0.2), ("b", "b", 0.35), ("b", "b", 0.1)]


def cell_rect(matrix, row, column):
    return matrix._layout(QRectF(matrix.rect())).cell(row, column)


@pytest.fixture
def files(tmp_path):
    corpus, model = tmp_path / "corpus.csv", tmp_path / "model.csv"
    lines = [f"d{n},<b>text {n}</b>,{gold}" for n, (gold, _, _) in enumerate(ROWS)]
    corpus.write_text("\n".join(["id,text,label", *lines]), encoding="utf-8")
    lines = [f"d{n},{predicted},{score}" for n, (_, predicted, score) in enumerate(ROWS)]
    model.write_text("\n".join(["id,prediction,score_a", *lines]), encoding="utf-8")
    return corpus, model


@pytest.fixture
def drop(window, settle):
    def dropping(*paths):
        data = QMimeData()
        data.setUrls([QUrl.fromLocalFile(path) for path in paths])
        for kind in (QDragEnterEvent, QDropEvent):
            event = kind(QPoint(9, 9), Qt.DropAction.CopyAction, data, LEFT, Qt.KeyboardModifier.NoModifier)
            QApplication.sendEvent(window, event)
        settle()

    return dropping


@pytest.fixture
def go_to(qtbot, window, settle):
    def going(key):
        workspace = window.workspace
        qtbot.mouseClick(workspace.bar, LEFT, pos=workspace.bar.tabRect(list(workspace.tabs).index(key)).center())
        settle()
        return workspace.tabs[key]

    return going


@pytest.fixture
def click(qtbot, settle):
    def clicking(widget, at=None):
        qtbot.mouseClick(widget, LEFT, pos=at or widget.rect().center())
        settle()

    return clicking


def cell(table, row, column):
    return table.model().index(row, column)


def texts(table, column):
    return [cell(table, row, column).data() for row in range(table.model().rowCount())]


def listed(window):
    return texts(window.workspace.documents.table, 0)


def test_the_sample_opens_from_the_start_page_and_fills_every_tab(window, click, go_to):
    click(window.start.sample)
    assert window.workspace.metrics.isVisible()
    assert window.workspace.sidebar.models.count() == 3
    assert "300 of 300" in window.status.join.text()
    for key, view in {"dataset": "class-sizes", "metrics": "classes", "confusion": "matrix", "curves": "roc"}.items():
        assert go_to(key).page.views[view].isVisible()


def test_a_corpus_alone_shows_its_dataset_and_the_other_tabs_say_what_they_need(window, drop, files, go_to):
    drop(files[0])
    assert window.workspace.dataset.page.views["verdict"].text().startswith("Unbalanced")
    for key in ("metrics", "confusion", "curves"):
        assert "Add a prediction file" in go_to(key).page.views["needs"].text()
    drop(files[1])
    assert window.workspace.metrics.page.views["headline"].tiles[1].value.text() == "0.500"


def test_a_refusal_names_the_file_and_leaves_the_open_work(window, drop, files, tmp_path):
    drop(*files)
    before = window.state.analysis
    (bad := tmp_path / "bad.csv").write_text("id,score_a\nd0,0.5\nd1,oops\n", encoding="utf-8")
    drop(bad)
    assert "bad.csv" in window.findChild(QMessageBox).text()
    assert window.state.analysis is before


@pytest.mark.parametrize("gold_in_rows", [True, False])
def test_the_matrix_is_drawn_the_way_its_axes_say_and_a_cell_lists_its_documents(
    window, drop, files, go_to, click, gold_in_rows
):
    drop(*files)
    tab = go_to("confusion")
    click(tab.gold_in_rows.buttons[not gold_in_rows])
    chart = tab.page.views["matrix"].chart
    full, empty = (cell_rect(chart, *at) for at in [(0, 1), (1, 0)][:: 1 if gold_in_rows else -1])
    picture = chart.grab().toImage()
    shades = [picture.pixelColor((each.topLeft() + QPointF(8, 8)).toPoint()) for each in (full, empty)]
    assert shades[0].name() == theme.LIGHT.bad
    assert shades[1].lightness() > 240
    assert chart.block.row_title == ("Gold" if gold_in_rows else "Predicted")
    assert "75.0% of the gold class" in chart.at(full.center())[0]
    click(chart, full.center().toPoint())
    assert window.workspace.documents.title.text() == "Gold a, predicted b"
    assert listed(window) == ["d1", "d2", "d3"]
    assert window.workspace.documents.reader.toPlainText().startswith("<b>text 1</b>")


def test_the_matrix_normalises_and_zooms(sample, go_to, click, qtbot):
    tab = go_to("confusion")
    click(tab.scale.buttons[1])
    chart = tab.page.views["matrix"].chart
    assert chart.block.values[chart.block.rows == 0].sum() == pytest.approx(1)
    qtbot.keyClick(chart, Qt.Key.Key_Plus)
    assert chart.view.width() == 4
    qtbot.keyClick(chart, Qt.Key.Key_Down)
    assert sample.state.selection.title.startswith("Gold")


def test_a_sorted_table_picks_the_class_that_was_clicked_and_copies_as_shown(sample, click, qtbot):
    page = sample.workspace.metrics.page
    table = page.views["classes"].table
    page.ensureWidgetVisible(table)
    header = table.horizontalHeader()
    click(header.viewport(), QPoint(header.sectionViewportPosition(1) + 20, 10))
    sizes = list(map(int, texts(table, 1)))
    assert sizes == sorted(sizes)
    name = cell(table, 0, 0).data()
    click(table.viewport(), table.visualRect(cell(table, 0, 0)).center())
    assert page.views["two-by-two"].table.block.title == name
    assert len(listed(sample)) == sizes[0]
    assert "TP / (TP + FP)" in cell(table, 0, 2).data(Qt.ItemDataRole.ToolTipRole)
    table.setFocus()
    qtbot.keyClick(table, Qt.Key.Key_C, Qt.KeyboardModifier.ControlModifier)
    copied = [line.split("\t") for line in QGuiApplication.clipboard().text().splitlines()]
    assert [line[0] for line in copied[:2]] == ["Class", name]


def test_bars_and_sets_lead_to_their_documents(window, drop, files, go_to, click):
    drop(*files)
    sets = window.workspace.metrics.page.views["overlap"].chart
    click(sets, QPoint(6, sets.height() - 6))
    assert listed(window) == ["d4", "d5"]
    bars = go_to("dataset").page.views["class-sizes"].chart
    click(bars, QPoint(bars.width() // 4, 12))
    assert listed(window) == ["d0", "d1", "d2", "d3"]


def test_documents_are_searched_as_one_types(window, drop, files, qtbot):
    drop(*files)
    qtbot.keyClicks(window.workspace.documents.search, "TEXT 4")
    qtbot.waitUntil(lambda: listed(window) == ["d4"])
    window.state.select(None)  # as a click on a count does, which ends the search and takes its cross away
    qtbot.waitUntil(lambda: not window.workspace.documents.search.findChild(QToolButton).isVisible())


@pytest.mark.parametrize(
    ("entry", "first_row"),
    [("Copy the list", "d0\ta\ta\t"), ("Copy as Markdown", "| d0 | a | a |"), ("Copy as LaTeX", "d0 & a & a &")],
)
def test_documents_copy_like_any_table(window, drop, files, click, settle, entry, first_row):
    drop(*files)
    click(window.workspace.documents.toggle)
    next(action for action in window.workspace.documents.table.actions() if action.text() == entry).trigger()
    settle()
    assert first_row in QGuiApplication.clipboard().text()


def test_no_view_of_any_tab_needs_more_than_a_small_screen(sample, go_to, click):
    for key in sample.workspace.tabs:
        views = getattr(go_to(key), "view", None)
        for each in views.buttons if views and views.isVisible() else ():
            click(each)
        assert sample.size().toTuple() == (1280, 720)
        assert sample.minimumSizeHint().width() < 1200


def test_hovering_over_a_curve_gives_the_threshold_and_counts(window, drop, files, go_to, click, position_of):
    drop(*files)
    tab = go_to("curves")
    roc = tab.page.views["roc"].chart
    said = roc.hover(QPointF(position_of(roc, 0, 0.5)))
    assert "Score ≥ 0.4" in said
    assert "TP 2 · FP 0 · FN 2 · TN 2" in said
    click(tab.eleven, QPoint(8, tab.eleven.height() // 2))
    markers = tab.page.views["pr"].chart.block.markers
    assert 11 in [len(each.x) for each in markers]
    assert ([0.75], [0.75]) in [(list(each.x), list(each.y)) for each in markers]  # the break-even point


def test_unticking_a_model_hides_it_and_the_others_keep_their_colours(sample, go_to, qtbot, settle):
    tab, models = go_to("curves"), sample.workspace.sidebar.models
    qtbot.keyClick(models, Qt.Key.Key_Space)
    settle()
    assert [line.colour for line in tab.page.views["roc"].chart.block.lines] == [1, 2, "muted"]


def test_a_class_is_left_out_of_the_averages(sample, click, qtbot, settle):
    click(sample.workspace.metrics.exclude)
    dialog = sample.workspace.metrics.findChild(QDialog)
    names = dialog.findChild(QListView)
    names.setCurrentIndex(names.model().index(0))
    qtbot.keyClick(names, Qt.Key.Key_Space)
    click(next(each for each in dialog.findChildren(QPushButton) if each.text() == "OK"))
    assert sample.state.analysis.settings.exclude == sample.state.original.classes[:1]


def test_a_changed_file_is_offered_for_reloading(window, drop, files, click):
    drop(*files)
    banner = window.workspace.banner
    banner.check()
    assert banner.isHidden()
    files[1].write_text(
        "\n".join(["id,prediction", *(f"d{n},{row[0]}" for n, row in enumerate(ROWS))]), encoding="utf-8"
    )
    banner.check()
    click(banner.reload)
    assert window.state.analysis.results[0].overall["accuracy"] == 1
    assert banner.isHidden()


def test_opened_files_are_offered_again_as_they_were_read(sample, drop, files, qtbot, settle):
    drop(*files)
    sample.state.open(chosen := replace(sample.state.inputs, positive="b"))
    settle()
    asked = []
    qtbot.addWidget(start := StartPage({}, print, asked.append))
    qtbot.mouseClick(next(each for each in start.findChildren(QPushButton) if "model.csv" in each.text()), LEFT)
    assert asked == [chosen]


def test_cancel_stops_the_work_and_calls_nothing_back(window, qtbot, click):
    stopped, results = threading.Event(), []

    def endless():
        try:
            while not stopped.wait(0.005):
                progress.step("Reading", 0.5)
        finally:
            stopped.set()

    window.state.worker.submit("open", endless, results.append)
    qtbot.waitUntil(window.status.progress.cancel.isVisible)
    click(window.status.progress.cancel)
    assert stopped.wait(10)
    assert results == []


def test_the_newest_request_wins(window, settle):
    results = []
    for number in range(5):
        window.state.worker.submit("same", lambda number=number: number, results.append)
    settle()
    assert results == [4]


@pytest.mark.parametrize("kind", ["pdf", "xlsx", "csv"])
def test_export_with_a_preview(window, drop, files, click, qtbot, monkeypatch, tmp_path, kind):
    drop(*files)
    click(window.workspace.sidebar.export)
    dialog = window.findChild(ExportDialog)
    assert dialog.pages.count() > 2
    dialog.title.setText("评测报告")
    dialog.parts["dataset"].click()
    qtbot.keyClicks(dialog.kind, {"pdf": "P", "xlsx": "E", "csv": "F"}[kind])
    monkeypatch.setattr(QFileDialog, "getSaveFileName", lambda *_: (str(tmp_path / "out"), ""))
    with qtbot.waitSignal(dialog.saved, timeout=30_000):
        click(dialog.ok)
    if kind == "pdf":
        with pypdfium2.PdfDocument(tmp_path / "out.pdf") as pdf:
            words = "".join(page.get_textpage().get_text_range() for page in pdf)
        assert "Confusion matrix" in words
        assert "Documents per class" not in words
    elif kind == "csv":
        with (tmp_path / "out" / "confusion-matrix.csv").open(encoding="utf-8-sig") as file:
            assert list(csv.reader(file))[1:] == [["a", "1", "3"], ["b", "0", "2"]]
    else:
        assert (tmp_path / "out.xlsx").stat().st_size


@pytest.mark.parametrize(("suffix", "start"), [(".png", b"\x89PNG"), (".svg", b"<?xml"), (".pdf", b"%PDF")])
def test_every_chart_copies_and_saves(sample, go_to, monkeypatch, tmp_path, suffix, start):
    for key, view in {"dataset": "class-sizes", "metrics": "overlap", "confusion": "matrix", "curves": "pr"}.items():
        copy, save = go_to(key).page.views[view].actions()
        monkeypatch.setattr(QFileDialog, "getSaveFileName", lambda *_, view=view: (str(tmp_path / (view + suffix)), ""))
        save.trigger()
        go_to(key).page.views[view].findChild(ChartDialog).ok.click()
        assert (tmp_path / (view + suffix)).read_bytes().startswith(start)
    copy.trigger()
    assert QGuiApplication.clipboard().image().width() > 1000
    QGuiApplication.clipboard().clear()


def test_the_dark_theme_redraws_the_charts(sample, go_to):
    tab = go_to("curves")
    try:
        sample.findChild(Menus).themes["dark"].trigger()
        assert tab.page.views["pr"].chart.theme is theme.DARK
    finally:
        appearance.choose("light")


def test_documents_name_their_model_and_do_not_outlast_a_cancelled_request(sample, go_to, click):
    chart, pane = go_to("confusion").page.views["matrix"].chart, sample.workspace.documents
    click(chart, cell_rect(chart, 0, 0).center().toPoint())
    sample.state.focus(model="naive-bayes")
    go_to("confusion")
    assert pane.table.model().headerData(2, Qt.Orientation.Horizontal) == "By svm"
    sample.state.select(None)
    sample.status.progress.cancel.click()
    assert (pane.rows.rowCount(), pane.count.text()) == (0, "")


def test_with_every_model_unticked_a_tab_asks_for_a_tick(window, drop, files, go_to):
    drop(*files)
    window.workspace.sidebar.models.item(0).setCheckState(Qt.CheckState.Unchecked)
    assert go_to("curves").page.views["needs"].text().startswith("Tick a model")


def test_a_reload_drops_only_the_settings_that_no_longer_fit(window, drop, files, settle):
    drop(*files)
    window.state.change(by="length", thresholds=(("model", "a", 0.25),))
    settle()
    lines = [f"d{n},{gold}" for n, (gold, _, _) in enumerate(ROWS)]
    files[0].write_text("\n".join(["id,label", *lines]), encoding="utf-8")
    window.workspace.banner.reload.click()
    settle()
    assert (window.state.settings.by, window.state.settings.thresholds) == (None, (("model", "a", 0.25),))
    assert "no column “length”" in window.findChild(QMessageBox).text()


def test_thresholds_set_by_hand_survive_a_look_at_another_level(window, drop, settle, qtbot, tmp_path):
    path, sidebar = tmp_path / "model.csv", window.workspace.sidebar
    path.write_text("label,A > x,A > y,B > z\nA > x,.6,.3,.1\nA > y,.2,.7,.1\nB > z,.1,.1,.8\n", encoding="utf-8")
    drop(path)
    window.state.change(thresholds=(("model", "A > x", 0.15),))
    for key, in_use in ((Qt.Key.Key_Down, False), (Qt.Key.Key_Up, True)):
        qtbot.keyClick(sidebar.level, key)
        settle()
        assert ("thresholds are in use" in sidebar.facts.text()) == in_use


def test_scores_alone_show_no_tiles_of_dashes(window, drop, tmp_path):
    (path := tmp_path / "model.csv").write_text("gold,score\n1,9.5\n0,2.5\n1,5.5\n0,6.5\n", encoding="utf-8")
    drop(path)
    tiles = window.workspace.metrics.page.views["headline"].tiles
    assert {tile.title.text(): tile.value.text() for tile in tiles} == {"AUC": "0.750", "BEP": "0.500", "AP": "0.833"}


def test_saved_work_whose_files_now_raise_a_question_opens_once_it_is_answered(window, drop, files, click, settle):
    drop(*files)
    window.state.change(beta=2.0)
    settle()
    path, setup = window.state.close()
    files[0].write_text(files[0].read_text(encoding="utf-8") + "\nd9,one more,a", encoding="utf-8")
    window.work_files.resume(path, setup)
    settle()
    dialog = window.findChild(ImportDialog)
    click(dialog.replies[0])
    click(dialog.ok)
    assert (len(window.state.original.corpus), len(window.state.analysis.results)) == (7, 1)
    assert window.state.settings.beta == 2
