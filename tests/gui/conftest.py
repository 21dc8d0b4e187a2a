import pytest
from PySide6.QtCore import QPointF, QSettings, QStandardPaths
from PySide6.QtWidgets import QApplication

from evenpoint_gui.desktop.qt import application
from evenpoint_gui.review import annotators, recovery, work_files
from evenpoint_gui.shell.menus import Menus
from evenpoint_gui.shell.window import Window
from evenpoint_gui.widgets import theme


@pytest.fixture(scope="session")
def qapp():
    app = application()
    theme.apply(app, theme.LIGHT)
    return app


@pytest.fixture(autouse=True)
def private_preferences(tmp_path_factory, monkeypatch):
    """No test reads or changes the user's own preferences and drafts."""
    folder = str(tmp_path_factory.mktemp("preferences"))
    QSettings.setDefaultFormat(QSettings.Format.IniFormat)
    QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, folder)
    monkeypatch.setattr(QStandardPaths, "writableLocation", lambda location: folder)


@pytest.fixture
def window(qtbot):
    window = Window()
    Menus(window)
    qtbot.addWidget(window)
    window.resize(1280, 720)
    window.show()
    qtbot.waitExposed(window)
    window.activateWindow()
    yield window
    window.state.background.stop()
    window.state.hints.stop()
    window.state.worker.stop()


@pytest.fixture
def settle(qtbot, window):
    """Call it to wait until the background work is done and shown."""

    def wait():
        for _round in range(2):  # a layout may ask for more
            qtbot.waitUntil(lambda: not (window.state.worker.busy or window.state.background.busy), timeout=60_000)
            QApplication.processEvents()

    return wait


@pytest.fixture
def sample(window, settle):
    """The window with the built-in sample open."""
    window.open_sample()
    settle()
    return window


@pytest.fixture
def position_of():
    """Where a plot's canvas shows a point."""
    return lambda plot, x, y: plot.canvas.mapFromScene(plot.canvas.getViewBox().mapViewToScene(QPointF(x, y)))


@pytest.fixture
def answer_questions(monkeypatch):
    """Call it with what is to stand in for `choose`."""
    return lambda choose: [monkeypatch.setattr(each, "choose", choose) for each in (annotators, recovery, work_files)]
