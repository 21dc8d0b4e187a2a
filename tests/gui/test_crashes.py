from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication, QMessageBox

from evenpoint_gui.shell import crashes


def test_an_unexpected_error_shows_a_dialog_and_is_logged(window):
    crashes.report(ValueError, ValueError("surprise"), None)
    assert "unexpected error" in window.findChild(QMessageBox).text()
    assert "surprise" in crashes.log_path().read_text(encoding="utf-8")


def test_an_error_before_the_window_shows_waits_to_be_read(qapp, monkeypatch):
    monkeypatch.setattr(QApplication, "activeWindow", lambda: None)
    monkeypatch.setattr(QApplication, "topLevelWidgets", list)
    read = []

    def dismiss():
        box = QApplication.activeModalWidget()
        read.append(box.detailedText())
        box.accept()

    QTimer.singleShot(0, dismiss)
    crashes.report(ValueError, ValueError("too early"), None)
    assert "too early" in read[0]
