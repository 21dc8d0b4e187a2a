"""Make the manual's screenshots from the sample: `python resources/make_screenshots.py`."""

import tempfile
from dataclasses import replace
from pathlib import Path

from PySide6.QtCore import QEventLoop, QSettings, QStandardPaths, QTimer
from PySide6.QtWidgets import QWidget

from evenpoint.analysis.selections import in_cell
from evenpoint.base.i18n import LANGUAGES
from evenpoint.data.sample import sample_inputs
from evenpoint_gui.desktop.qt import application
from evenpoint_gui.shell import app
from evenpoint_gui.shell.export import ExportDialog
from evenpoint_gui.shell.window import Window

IMAGES = Path(__file__).parents[1] / "docs" / "images"
TABS = ("metrics", "curves", "compare", "review")


def pause() -> None:
    """Not with `QTest.qWait`, which holds the interpreter and so starves the worker."""
    loop = QEventLoop()
    QTimer.singleShot(100, loop.quit)
    loop.exec()


def settle(window: Window) -> None:
    pause()
    while window.state.worker.busy or window.state.background.busy:
        pause()
    pause()


def photograph(window: Window, language: str) -> None:
    def save(name: str, widget: QWidget = window) -> None:
        settle(window)
        assert widget.grab().save(str(IMAGES / f"{name}-{language}.png"), quality=0)

    window.resize(1280, 768)
    window.state.open(replace(sample_inputs(), predictions=()))
    save("dataset")
    window.open_sample()
    settle(window)
    for tab in TABS:
        window.show_tab(tab)
        save(tab)

    window.show_tab("confusion")
    assert window.state.analysis
    result = window.state.analysis.results[0]
    confusion = result.confusion
    assert confusion
    worst = confusion.worst_first()[0]
    window.state.select(in_cell(result, confusion.gold[worst], confusion.predicted[worst]))
    save("confusion")

    window.export()
    settle(window)
    dialog = window.findChild(ExportDialog)
    assert dialog
    save("export", dialog)
    dialog.reject()

    window.controls.annotators.read(list(sample_inputs().predictions))
    settle(window)
    window.show_tab("agreement")
    save("agreement")


def main() -> None:
    IMAGES.mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory() as preferences:
        QStandardPaths.setTestModeEnabled(True)
        QSettings.setDefaultFormat(QSettings.Format.IniFormat)
        QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, preferences)
        application()
        for language in LANGUAGES:
            window = app.start(language).window
            photograph(window, language)
            window.close()


if __name__ == "__main__":
    main()
