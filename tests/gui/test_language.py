import pandas as pd
import pytest
from PySide6.QtCore import QLocale, QSettings, Qt
from PySide6.QtWidgets import QDialogButtonBox

from evenpoint_gui.shell import app
from evenpoint_gui.shell.help import PAGES, page_path
from evenpoint_gui.shell.menus import Menus
from topical import topical_texts


@pytest.fixture
def session(qtbot):
    session = app.Session("en")
    yield session
    session.window.findChild(Menus).languages["en"].trigger()  # takes Qt's translator out again
    settle(qtbot, session.window)
    session.window.state.close()
    session.window.state.worker.stop()
    session.window.deleteLater()


def settle(qtbot, window):
    for _round in range(4):
        qtbot.waitUntil(lambda: not window.state.worker.busy, timeout=60_000)
        qtbot.wait(1)


def cancel_button():
    buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Cancel)
    return buttons.buttons()[0].text()


def test_the_menu_rebuilds_the_window_in_chinese_and_keeps_the_work(session, qtbot):
    english = session.window
    english.open_sample()
    settle(qtbot, english)
    english.state.change(beta=2.0)
    english.show_tab("review")
    settle(qtbot, english)
    qtbot.keyClick(english.focusWidget(), Qt.Key.Key_Return)
    settle(qtbot, english)
    changed = set(english.state.snapshot.corrections().changed)
    assert len(changed) == 1

    english.findChild(Menus).languages["zh"].trigger()
    window = session.window
    settle(qtbot, window)
    assert (window.isVisible(), window.windowTitle()) == (True, "示例 – Evenpoint")
    assert window.menuBar().actions()[0].text() == "文件(&F)"
    assert window.workspace.bar.tabText(window.workspace.bar.currentIndex()) == "复核"
    assert (window.state.settings.beta, len(window.state.analysis.results)) == (2, 3)
    assert set(window.state.snapshot.corrections().changed) == changed
    assert window.findChild(Menus).languages["zh"].isChecked()


def test_the_tab_and_the_model_stay_over_a_switch(session, qtbot):
    session.window.open_sample()
    settle(qtbot, session.window)
    session.window.show_tab("confusion")
    session.window.state.focus(model="naive-bayes")
    session.window.findChild(Menus).languages["zh"].trigger()
    settle(qtbot, session.window)
    workspace = session.window.workspace
    assert (workspace.front, workspace.confusion.state.model) == ("confusion", "naive-bayes")


def test_the_built_in_model_and_the_splits_are_shown_in_chinese_under_their_own_names(session, qtbot, tmp_path):
    texts, truth = topical_texts(90)
    pd.DataFrame({"text": texts, "label": truth, "split": ["train", "train", "test"] * 30}).to_csv(
        path := tmp_path / "corpus.csv", index=False
    )
    session.window.findChild(Menus).languages["zh"].trigger()
    window, state = session.window, session.window.state
    window.open_paths([path])
    qtbot.waitUntil(lambda: bool(state.analysis and state.analysis.results), timeout=60_000)
    state.change(split="all", by="split")
    window.show_tab("groups")
    settle(qtbot, window)
    assert window.workspace.sidebar.models.item(0).text() == "内置模型"
    sentence, plot = window.workspace.tabs["groups"].page.blocks[:2]
    assert "内置模型" in sentence.text and not any(name.isascii() for name in plot.names)
    assert (list(state.analysis.groups), sorted(state.analysis.group_names)) == (["built-in"], ["test", "train"])


def test_qts_own_buttons_follow_the_switch(session):
    session.window.findChild(Menus).languages["zh"].trigger()
    assert cancel_button().startswith("取消")
    session.window.findChild(Menus).languages["en"].trigger()
    assert cancel_button().replace("&", "") == "Cancel"


def test_every_page_of_the_manual_has_its_title_in_both_languages(session):
    for code in ("zh", "en"):
        session.window.findChild(Menus).languages[code].trigger()
        headings = [page_path(name).read_text(encoding="utf-8").partition("\n")[0] for name in PAGES]
        assert [heading.isascii() for heading in headings] == [code == "en"] * len(PAGES)


@pytest.mark.parametrize(("system", "expected"), [("zh_CN", "zh"), ("zh_TW", "zh"), ("de_DE", "en")])
def test_the_system_language_is_followed_until_another_is_chosen(monkeypatch, session, system, expected):
    monkeypatch.setattr(QLocale, "system", lambda: QLocale(system))
    assert (QSettings().value("language"), app._preferred_language()) == (None, expected)
    session.window.findChild(Menus).languages["zh"].trigger()
    assert app._preferred_language() == "zh"
    session.window.findChild(Menus).languages["en"].trigger()
    assert app._preferred_language() == "en"
