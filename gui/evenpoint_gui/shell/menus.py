"""The menus and their shortcuts."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QObject
from PySide6.QtGui import QAction, QActionGroup, QKeySequence
from PySide6.QtWidgets import QApplication, QMenu

from evenpoint.base.i18n import LANGUAGES, _, language
from evenpoint_gui.desktop import file_type
from evenpoint_gui.shell import appearance, double_click
from evenpoint_gui.shell.help import Manual, show_about, show_licences
from evenpoint_gui.shell.recent import described, recent
from evenpoint_gui.shell.window import Window
from evenpoint_gui.tabs.guide import GuideDialog
from evenpoint_gui.widgets.controls import Run, Shortcut, make_action

Keys = QKeySequence.StandardKey


class Menus(QObject):
    """Fills a window's menu bar, and lives as long as the window does."""

    def __init__(self, window: Window) -> None:
        super().__init__(window)
        self.window = window
        self._need_corpus = QActionGroup(self)
        self._need_anything = QActionGroup(self)  # annotations will do
        bar = window.menuBar()
        self.file, self.edit = bar.addMenu(_("&File")), bar.addMenu(_("&Edit"))
        self.view, self.help = bar.addMenu(_("&View")), bar.addMenu(_("&Help"))
        self._fill_file()
        self._fill_edit()
        self._fill_view()
        self._fill_help()
        window.state.edited.connect(self._enable)
        self._enable()

    def add(self, menu: QMenu, title: str, run: Run, keys: Shortcut = "", group: QActionGroup | None = None) -> QAction:
        menu.addAction(added := make_action(menu, title, run, keys))
        return group.addAction(added) if group else added

    def _fill_file(self) -> None:
        window, add = self.window, partial(self.add, self.file)
        add(_("&Open…"), window.choose_corpus, Keys.Open)
        add(_("Open a &folder…"), window.choose_folder, "Ctrl+Shift+O")
        add(_("Add &predictions…"), window.choose_predictions, "Ctrl+Shift+P")
        self.file.addAction(window.controls.annotators.open)
        self._recent = self.file.addMenu(_("Open &recent"))
        self.file.aboutToShow.connect(self._fill_recent)
        add(_("&Try the sample"), window.open_sample)
        self.file.addSeparator()
        add(_("&How files are read…"), window.show_reading, "Ctrl+I", group=self._need_corpus)
        add(_("Re&load"), lambda: window.state.open(window.state.inputs), Keys.Refresh, group=self._need_corpus)
        self.file.addSeparator()
        self.file.addActions(window.controls.file_actions)
        self.file.addSeparator()
        add(_("&Export the report…"), window.export, "Ctrl+E", self._need_anything)
        self.file.addMenu(window.controls.export_menu)
        self.file.addSeparator()
        add(_("&Quit"), window.close, "Ctrl+Q").setMenuRole(QAction.MenuRole.QuitRole)

    def _fill_recent(self) -> None:
        self._recent.clear()
        for inputs in recent():
            self.add(self._recent, described(inputs).replace("&", "&&"), partial(self.window.open_again, inputs))
        self._recent.setEnabled(not self._recent.isEmpty())

    def _fill_edit(self) -> None:
        self.edit.addAction(self.window.controls.undo)
        self.edit.addSeparator()
        workspace, add = self.window.workspace, partial(self.add, self.edit, group=self._need_corpus)
        add(_("&Copy") + "\t" + QKeySequence(Keys.Copy).toString(QKeySequence.SequenceFormat.NativeText), _copy)
        add(_("&Find in documents"), workspace.documents.search.setFocus, Keys.Find)
        add(_("F&ilter"), workspace.filter.add.click, "Ctrl+L")
        self.edit.addSeparator()
        self.edit.addActions(self.window.controls.edit_actions)

    def _fill_view(self) -> None:
        window, workspace = self.window, self.window.workspace
        for index, key in enumerate(workspace.tabs):
            group = self._need_anything if key in ("review", "agreement") else self._need_corpus
            self.add(self.view, workspace.bar.tabText(index), partial(window.show_tab, key), f"Ctrl+{index + 1}", group)
        self.view.addSeparator()
        self.add(self.view, _("&Documents"), workspace.documents.toggle.click, "Ctrl+D", group=self._need_corpus)
        self.view.addSeparator()
        themes = {"system": _("As the system"), "light": _("Light"), "dark": _("Dark")}
        self.themes = self._one_of(self.view.addMenu(_("&Theme")), themes, appearance.preferred(), appearance.choose)
        # In both languages, for someone who cannot read the present one.
        self.languages = self._one_of(
            self.view.addMenu("&Language / 语言"), LANGUAGES, language(), window.language_chosen.emit
        )

    def _fill_help(self) -> None:
        window, add = self.window, partial(self.add, self.help)
        add(_("&Manual"), lambda: Manual("tour", window).show(), "F1")
        add(_("&Six classic corpora"), lambda: Manual("corpora", window).show())
        add(_("&Which metric should I use?"), lambda: GuideDialog(window.state, window).open(), group=self._need_corpus)
        self.help.addSeparator()
        if file_type.IS_OFFERED:
            add(_("Open saved work by &double-click"), partial(double_click.register, window))
            window.work_files.saved_anew.connect(partial(double_click.offer_once, window))
        add(_("Third-party &licences"), partial(show_licences, window))
        add(_("A&bout Evenpoint"), partial(show_about, window)).setMenuRole(QAction.MenuRole.AboutRole)

    def _one_of(
        self, menu: QMenu, titles: dict[str, str], chosen: str, choose: Callable[[str], object]
    ) -> dict[str, QAction]:
        group = QActionGroup(menu)
        actions = {key: self.add(menu, title, partial(choose, key), group=group) for key, title in titles.items()}
        for key, action in actions.items():
            action.setCheckable(True)
            action.setChecked(key == chosen)
        return actions

    def _enable(self) -> None:
        snapshot = self.window.state.snapshot
        self._need_corpus.setEnabled(snapshot.loaded is not None)
        self._need_anything.setEnabled(bool(snapshot.anchors))


def _copy() -> None:
    """What Ctrl+C would: the table, chart or text that has the focus."""
    widget = QApplication.focusWidget()
    while widget and not hasattr(widget, "copy"):
        if action := next((each for each in widget.actions() if each.shortcut() == QKeySequence(Keys.Copy)), None):
            action.trigger()
            return
        widget = widget.parentWidget()
    if widget:
        widget.copy()  # type: ignore[attr-defined]
