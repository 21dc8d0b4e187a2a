from dataclasses import replace
from xml.etree import ElementTree

import numpy as np
import pypdfium2
import pytest
from PySide6.QtGui import QGuiApplication, QTextDocument, QTextTable
from PySide6.QtWidgets import QFileDialog

from evenpoint.report.blocks import Bars, BarSeries, Column, HeatMap, IntervalPlot, Line, Markers, Plot, Table
from evenpoint.report.geometry import SHADES, Shading, round_ticks
from evenpoint_gui.charts.figures import Picture
from evenpoint_gui.views.cards import ChartCard, TableCard
from evenpoint_gui.views.chart_dialog import ChartDialog

ODD = "a\x07\x00\x1b\uffff<b>"
ONE, ENDS = np.array([1]), np.array([0.0, 1])


@pytest.mark.parametrize(
    "chart",
    [
        Bars("bars", ODD, [ODD], [BarSeries(ODD, ONE), BarSeries(ODD, ONE)]),
        HeatMap("matrix", ODD, ODD, ODD, [ODD, "b"], ONE, ONE, ONE),
        IntervalPlot("intervals", ODD, ODD, [ODD], ONE / 2, ENDS[None], [0], (ODD, 0.2)),
        Plot("plot", ODD, ODD, ODD, [Line(ODD, ENDS, ENDS)], [Markers([0.5], [0.5], name=ODD)]),
    ],
    ids=lambda chart: chart.key,
)
def test_control_characters_leave_a_drawing_well_formed(qapp, tmp_path, chart):
    Picture(chart).save(path := tmp_path / "chart.svg")
    assert "a <b>" in "".join(ElementTree.parse(path).getroot().itertext())


def test_a_copied_table_pastes_into_a_word_processor_as_a_table(qtbot):
    qtbot.addWidget(
        card := TableCard(Table("t", "", [Column("Class", ["<体育>"], "text"), Column("F1", [1 / 3])]), list)
    )
    card.actions()[0].trigger()
    document = QTextDocument()
    document.setHtml(QGuiApplication.clipboard().mimeData().html())
    QGuiApplication.clipboard().clear()
    (table,) = document.rootFrame().childFrames()
    assert isinstance(table, QTextTable)
    assert [table.cellAt(1, at).firstCursorPosition().block().text() for at in (0, 1)] == ["<体育>", "0.333"]


def test_a_chart_is_saved_at_the_size_asked_for_with_letters_of_that_size_and_no_title(qtbot, tmp_path, monkeypatch):
    qtbot.addWidget(card := ChartCard(Bars("bars", "Heading", ["sport"], [BarSeries("", ONE)]), list))
    monkeypatch.setattr(QFileDialog, "getSaveFileName", lambda *_: (str(tmp_path / "chart.pdf"), ""))
    card.actions()[1].trigger()
    dialog = card.findChild(ChartDialog)
    for field, value in ((dialog.across, 12.7), (dialog.down, 5.1), (dialog.letters, 11)):
        field.setValue(value)
    dialog.titled.click()
    dialog.ok.click()
    with pypdfium2.PdfDocument((tmp_path / "chart.pdf").read_bytes()) as pdf:
        assert pdf[0].get_size() == pytest.approx((360, 145), abs=1)
        text = pdf[0].get_textpage()
        assert text.get_text_range().split() == ["sport", "1"]
        *_others, letters = pdf[0].get_objects([pypdfium2.raw.FPDF_PAGEOBJ_TEXT])
        size = pypdfium2.raw.FPDFText_GetFontSize(text, 0) * letters.get_matrix().a
        assert size == pytest.approx(11, abs=0.1)


def test_orange_means_worse_and_the_key_ends_at_the_worst_cell():
    rows, columns = np.array([0, 0, 1, 1]), np.array([0, 1, 0, 1])
    matrix = HeatMap("m", "", "", "", "ab", rows, columns, np.array([389, 95, 4, 100]), errors=True)
    shading = Shading.of(matrix)
    assert (shading.largest, shading.key()[0], shading.key()[-1]) == ((389, 95), *shading.cells[[1, 0]])
    change = Shading.of(replace(matrix, values=np.array([40, -40, 3, -3]), diverging=True))
    assert ((change.cells > SHADES).tolist(), change.largest) == ([False, False, True, True], (40, 3))


def test_ticks_have_the_same_decimals():
    assert list(round_ticks(0.785, 0.815, 4).values()) == ["0.79", "0.80", "0.81"]
