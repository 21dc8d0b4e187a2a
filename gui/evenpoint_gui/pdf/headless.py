"""The PDF writer that the core is handed. It needs no window, so the commands and Python can use it too."""

import sys
from collections.abc import Sequence
from pathlib import Path

from evenpoint.report.blocks import Report
from evenpoint_gui.desktop.system import require_qt


def write_pdf(report: Report, target: Path, sources: Sequence[Path]) -> None:
    require_qt(window=False)
    from evenpoint_gui.desktop.qt import application, missing_font_notice
    from evenpoint_gui.pdf.document import PdfReport

    application(headless=True)
    if notice := missing_font_notice():
        print(f"evenpoint: {notice}", file=sys.stderr)
    PdfReport(report).save(target, sources)
