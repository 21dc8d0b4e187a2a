from xml.etree import ElementTree

import numpy as np
import pytest
from PySide6.QtGui import QGuiApplication, QTextDocument, QTextTable

from evenpoint.report.blocks import Bars, BarSeries, Column, HeatMap, IntervalPlot, Line, Markers, Plot, Table
from evenpoint_gui.charts.figures import Figure
from evenpoint_gui.views.cards import TableCard

ODD = "a\x07\x00\x1b\uffff<b>"
ONE, ENDS = np.array([1]), np.array([0.0, 1])


@pytest.mark.parametrize(
    "chart",
    [
        Bars("bars", ODD, [ODD], [BarSeries(ODD, ONE), BarSeries(ODD, ONE)]),
        HeatMap("matrix", ODD, ODD, ODD, [ODD, "b"], [ODD, "b"], ONE, ONE, ONE),
        IntervalPlot("intervals", ODD, ODD, [ODD], ONE / 2, ENDS[None], [0], (ODD, 0.2)),
        Plot("plot", ODD, ODD, ODD, [Line(ODD, ENDS, ENDS)], [Markers([0.5], [0.5], label=ODD)]),
    ],
    ids=lambda chart: chart.key,
)
def test_control_characters_leave_a_drawing_well_formed(qapp, tmp_path, chart):
    Figure(chart).save(path := tmp_path / "chart.svg")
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
