"""The window at a million documents: `python tests/benchmarks/responsiveness.py`, on a display or under xvfb-run.

A timer that should fire every 2 ms shows how long the event loop was blocked.
"""

import os
import random
import sys
import tempfile
import threading
import time
from contextlib import contextmanager
from itertools import pairwise
from pathlib import Path

from evenpoint.cli.main import prepare_process

prepare_process()  # as the program does when it starts

import numpy as np
import workloads
from PySide6.QtCore import QEventLoop, QPoint, QSettings, QStandardPaths, Qt, QTimer
from PySide6.QtTest import QTest

from evenpoint.data.inputs import Inputs
from evenpoint.report.compose import Draft, Focus
from evenpoint.review.repairs import drop, relabel
from evenpoint_gui.desktop.qt import application
from evenpoint_gui.pdf.document import PdfReport
from evenpoint_gui.review.repair_dialogs import SplitsDialog
from evenpoint_gui.review.repairing import apply_repair, undo_last
from evenpoint_gui.shell import app
from evenpoint_gui.shell.export import ExportDialog

MILLION = 1_000_000


def wait(seconds=0.0, until=lambda: True):
    loop, end = QEventLoop(), time.perf_counter() + seconds
    timer = QTimer(interval=2)
    timer.timeout.connect(lambda: time.perf_counter() >= end and until() and loop.quit())
    timer.start()
    loop.exec()


def settle():
    for _ in range(2):
        wait(0.03, lambda: not (window.state.worker.busy or window.state.hints.busy))


@contextmanager
def watched(doing):
    ticks = [time.perf_counter()]
    timer = QTimer(interval=2, timerType=Qt.TimerType.PreciseTimer)
    timer.timeout.connect(lambda: ticks.append(time.perf_counter()))
    timer.start()
    yield
    settle()
    timer.stop()
    longest = max(after - before for before, after in pairwise(ticks))
    print(f"  {doing:<44}{ticks[-1] - ticks[0]:6.2f} s   longest block {longest * 1000:5.0f} ms", flush=True)


def frames_a_second(doing, step, frames=120):
    """A frame counts once its result is painted."""
    start = time.perf_counter()
    for frame in range(frames):
        step(frame)
        while window.state.worker.busy:
            application().processEvents(QEventLoop.ProcessEventsFlag.WaitForMoreEvents)
        application().processEvents()
        application().processEvents()
    print(f"  {doing:<44}{frames / (time.perf_counter() - start):6.0f} frames a second", flush=True)


def show(tab):
    window.workspace.show_tab(tab)
    return window.workspace.tabs[tab]


def visit_every_tab():
    for tab in window.workspace.tabs:
        with watched(f"tab {tab}"):
            show(tab)


def write_pdf():
    path, start = Path(scratch) / "report.pdf", time.perf_counter()
    document = PdfReport(Draft.of(window.state.analysis, Focus()).report())
    document.save(path)
    size, pages = path.stat().st_size / 1e6, len(document.pages)
    print(f"  {'PDF':<44}{time.perf_counter() - start:6.2f} s   {pages} pages, {size:.1f} MB", flush=True)
    wait(2)  # its charts are freed now, which must not be put down to whatever is measured next


def a_million_documents():
    """1,000,000 documents with texts × 20 classes, two models"""
    state, documents = window.state, window.workspace.documents
    files = [workloads.corpus_with_texts(MILLION), *(workloads.dense(MILLION, 20, model) for model in range(2))]
    with watched("loading"):
        window.open_anew(files)
    visit_every_tab()
    for tab in ("metrics", "curves", "thresholds"):
        show(tab).refresh()
        settle()
        with watched(f"another class, on {tab}"):
            state.focus(label=random.choice(state.original.classes[1:]))
        with watched(f"another model, on {tab}"):
            state.focus(model=next(each.name for each in state.original.models[::-1] if each.name != state.model))
    show("metrics")
    with watched("listing all documents"):
        state.select(None)
        documents.set_open(True)
    for position, field in enumerate(documents.rows.fields):
        with watched(f"sorting by {field}"):
            documents.table.horizontalHeader().setSortIndicator(position, Qt.SortOrder.DescendingOrder)
    documents.table.horizontalHeader().setSortIndicator(-1, Qt.SortOrder.AscendingOrder)
    with watched("searching"):
        QTest.keyClicks(documents.search, "word123")
        wait(0.3)

    tab = show("thresholds")
    settle()
    canvas = next(card.chart.canvas for card in tab.page.views.values() if hasattr(card, "chart")).viewport()
    QTest.mousePress(canvas, Qt.MouseButton.LeftButton, pos=QPoint(80, 40))
    frames_a_second("dragging a threshold", lambda frame: QTest.mouseMove(canvas, QPoint(80 + frame, 40 + frame)))
    QTest.mouseRelease(canvas, Qt.MouseButton.LeftButton)
    settle()
    documents.set_open(False)
    with watched("opening Export"):
        window.export()
    window.findChild(ExportDialog).reject()
    write_pdf()


def editing():
    """Filtering, reviewing and repairing those 1,000,000 documents"""
    state = window.state
    window.open_anew([workloads.corpus_with_texts(MILLION), workloads.dense(MILLION, 20, 0)])
    show("metrics")
    settle()
    for where in ("length>100", "text~word123"):
        with watched(f"filtering by {where}"):
            state.change(where=(where,))
    state.change(where=())
    card = show("review").card
    settle()
    for _ in range(3):
        with watched("a decision"):
            QTest.keyClick(card.focusWidget(), Qt.Key.Key_Return)
    show("metrics")
    rows = np.arange(0, MILLION, 10)
    repairs = {
        "relabelling 100,000": lambda corrections: relabel(corrections, rows, state.original.classes[:1]),
        "dropping 100,000": lambda corrections: drop(corrections, rows + 1),
    }
    for doing, make in repairs.items():
        with watched(doing):
            apply_repair(state, window, make)
    for doing in reversed(repairs):
        with watched(f"undoing {doing}"):
            undo_last(state, window)
    while state.snapshot.steps:
        state.undo()
        settle()


def splitting():
    """Making splits of 1,000,000 documents. Their texts are all alike, the worst case for near-duplicates"""
    window.open_anew([workloads.corpus_with_texts(MILLION), workloads.dense(MILLION, 20, 0)])
    settle()
    with watched("the preview"):
        (dialog := SplitsDialog(window.state, window)).open()
    with watched("making them"):
        dialog.ok.click()
    with watched("undoing them"):
        undo_last(window.state, window)


def training():
    """50,000 documents alone, until the built-in model is there"""
    with watched("loading and training"):
        window.open_anew([workloads.corpus_with_texts(50_000)])
        wait(until=lambda: window.state.snapshot.trained)
    visit_every_tab()


def a_thousand_classes():
    """1,000,000 documents × 1,000 classes, labels only: a quarter of the matrix is filled"""
    with watched("loading"):
        window.open_anew([workloads.labels_only(MILLION, 1000)])
    with watched("tab confusion"):
        tab = show("confusion")
    matrix = tab.page.views["matrix"].chart
    frames_a_second("zooming the matrix", lambda frame: matrix.zoom(0.8 if frame // 20 % 2 else 1.25))
    write_pdf()


def twenty_thousand_classes():
    """200,000 documents × 20,000 classes, labels only"""
    with watched("loading"):
        window.open_anew([workloads.labels_only(200_000, 20_000)])
    visit_every_tab()
    write_pdf()


def cancelling():
    """100 rounds of load and cancel, then Close while loading"""
    worker, path, slowest, threads = window.state.worker, workloads.dense(MILLION, 20, 2), 0, threading.active_count()
    show("dataset")
    for _ in range(100):
        window.state.files.keep_only(Inputs())
        window.open_anew([path])
        wait(random.uniform(0, 0.9))
        start = time.perf_counter()
        worker.cancel()
        wait(until=lambda: threading.active_count() == threads)
        slowest = max(slowest, time.perf_counter() - start)
    print(f"  slowest cancel {slowest:.2f} s; threads left behind: {threading.active_count() - threads}")
    window.open_anew([workloads.dense(MILLION, 20, 1)])
    wait(0.4)
    start = time.perf_counter()
    window.close()
    print(f"  Close {time.perf_counter() - start:.2f} s")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        QStandardPaths.setTestModeEnabled(True)
        QSettings.setDefaultFormat(QSettings.Format.IniFormat)
        QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, scratch)
        random.seed(0)
        session = app.start("en")
        sys.excepthook = sys.__excepthook__
        window = session.window
        wait(1)
        print(f"{application().platformName()}, {window.width()} × {window.height()}, {os.cpu_count()} cores")
        large = a_million_documents, editing, splitting, training
        for part in (*large, a_thousand_classes, twenty_thousand_classes, cancelling):
            if part.__name__ in sys.argv[1:] or len(sys.argv) == 1:
                print(part.__doc__)
                part()
        window.close()
